"""The words that a later version of the format adds are accepted, and owed by nobody."""

from tmbot.sidecar.deriving import derive_sidecar
from tmbot.triage.gate import CloseStatus
from tmbot.triage.router import route
from tmbot.triage.signal import read_signal

LAST_ROW = "| `gz-file` | resource complexity |"
NEEDS_A_PATH = {"sink": "gzopen", "requires_control_of_trusted_operand": "path"}


def test_a_model_of_the_later_version_has_no_finding(zlib):
    row = "| `gz-file` | authorization scope | N/A | It has no users | — | *(documented, README)* |\n"
    zlib.edit_prose(LAST_ROW, row + LAST_ROW)
    zlib.edit_prose("| no | resource-name |", "| no | credential, principal |")
    zlib.edit_prose("*Kind*: integrity", "*Kind*: authorization")
    derived = derive_sidecar(zlib.model()).text
    zlib.sidecar.write_text(derived)
    assert zlib.findings() == []
    for written in ("dimension: authorization-scope", "[credential, principal]", "kind: authorization"):
        assert written in derived


def test_an_operand_of_an_unknown_control_kind_closes_nothing(zlib):
    def closes(kind):
        zlib.set("entry_points.4.parameters.0.control_kinds", [kind])
        model = zlib.model()
        return route(model, read_signal(model, NEEDS_A_PATH)).disposition.closes

    assert closes("principal")
    assert closes("x-mount-point")
    assert not closes("tenant")
    assert [finding.rule for finding in zlib.findings()] == ["SC.param-control-kinds"]


def test_nor_does_it_close_for_a_reader_that_cites_its_row(zlib):
    zlib.edit_prose(
        "h paths may be opened | *(assumption, Q4)*", "h paths may be opened | *(maintainer, 2026-01)*"
    )
    reading = read_signal(zlib.model(), NEEDS_A_PATH)
    assert route(zlib.model(), reading).status is CloseStatus.CLOSED
    zlib.set("entry_points.4.parameters.0.control_kinds", ["tenant"])
    routing = route(zlib.model(), reading)
    assert (routing.status, routing.unknown_word) == (CloseStatus.ESCALATED, "tenant")


def test_a_row_of_an_unknown_dimension_closes_nothing(zlib):
    before = [claim.text for claim in zlib.model().claims if claim.closes]
    row = "| `gz-file` | tenant isolation | disclaimed | Always | — | *(documented, README)* |\n"
    zlib.edit_prose(LAST_ROW, row + LAST_ROW)
    assert [claim.text for claim in zlib.model().claims if claim.closes] == before
