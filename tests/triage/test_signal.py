import json

import pytest

from tests.support.zlib import ZLIB, Zlib
from tmbot.model.vocabulary import Disposition
from tmbot.triage.router import route
from tmbot.triage.signal import read_signal

NEEDS_THE_STREAM = {
    "component": "inflate-core",
    "sink": "inflate",
    "requires_control_of_trusted_operand": "next_in",
    "violates_claimed_property": "decoder-memory-safety",
}


@pytest.fixture
def zlib(tmp_path):
    return Zlib.copy_to(tmp_path)


def routing(model, signal):
    return route(model, read_signal(model, signal))


def items(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def test_the_bundled_corpus_routes_as_labelled_and_cites_the_prose(zlib):
    model, corpus = zlib.model(), items(ZLIB / "corpus.jsonl")
    rulings = [routing(model, item["signal"]) for item in corpus]
    assert [one.disposition for one in rulings] == [item["ground_truth_disposition"] for item in corpus]
    assert {one.disposition for one in rulings} == set(Disposition)
    assert [one.status == "escalated" for one in rulings] == [item["contested"] for item in corpus]
    assert all(one.claim in model.claims for one in rulings if one.disposition is not Disposition.MODEL_GAP)


def test_an_operand_that_only_the_sidecar_trusts_closes_nothing(zlib):
    zlib.set("entry_points.0.parameters.0.attacker_controllable", False)
    result = routing(zlib.model(), NEEDS_THE_STREAM)
    assert result.disposition is Disposition.VALID
    assert "not in the prose" in result.notes[0]


def test_the_gate_takes_the_provenance_of_the_prose(zlib):
    zlib.set("components.4.provenance", {"kind": "documented", "source": "README"})
    result = routing(zlib.model(), {"component": "examples"})
    assert (result.status, result.blocked_by.id) == ("escalated", "Q1")


def test_a_disclaimer_reaches_no_further_than_in_the_prose(zlib):
    zlib.set("properties_disclaimed.0.components.2", "deflate-core")
    signal = {"component": "deflate-core", "concerns_disclaimed_property": "expansion-limit"}
    assert routing(zlib.model(), signal).disposition is Disposition.MODEL_GAP


def test_a_property_may_stand_in_the_sidecar_alone(zlib):
    zlib.set("properties_claimed.3.id", "constant-time")
    result = routing(zlib.model(), {"violates_claimed_property": "constant-time"})
    assert (result.disposition, result.claim.place.path) == (Disposition.VALID, "threat-model.yaml")


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ({}, "MODEL-GAP"),
        ({"matches_known_non_finding": "weak-hash-alert"}, "MODEL-GAP"),
        ({"component": "deflate-core", "matches_known_non_finding": "weak-hash-alert"}, "MODEL-GAP"),
        ({"component": "gz-file", "violates_claimed_property": "decoder-progress"}, "MODEL-GAP"),
        ({"sink": "inflate", "requires_control_of_trusted_operand": "path"}, "MODEL-GAP"),
        ({"requires_build_flag": "BUILDFIXED"}, "MODEL-GAP"),
        ({"requires_adversary_capability": "choose-bytes"}, "MODEL-GAP"),
        ({"is_hardening": "false"}, "MODEL-GAP"),
        ({"is_hardening": True}, "VALID-HARDENING"),
        (NEEDS_THE_STREAM | {"is_hardening": True}, "VALID"),
        ({"component": ["contrib"]}, "unscored"),
    ],
)
def test_only_an_exact_fit_routes(signal, expected):
    assert str(routing(Zlib(ZLIB).model(), signal)) == expected


def test_a_misspelt_key_is_noted(zlib):
    assert "Did you mean component?" in routing(zlib.model(), {"componnet": "contrib"}).notes[0]


def test_without_a_sidecar_a_signal_is_unscored(zlib):
    zlib.sidecar.unlink()
    assert "sidecar" in routing(zlib.model(), NEEDS_THE_STREAM).failure


def test_the_upstream_corpus_routes_as_labelled_or_is_a_gap(corpus):
    model = Zlib(corpus / "upstream/golden-zlib").model()
    for item in items(corpus / "upstream/corpora/zlib/corpus.jsonl"):
        # Some contested labels name a flag, operand or capability that the golden lacks.
        allowed = {item["ground_truth_disposition"], *["MODEL-GAP"] * item["contested"]}
        assert routing(model, item["signal"]).disposition in allowed, item["id"]
