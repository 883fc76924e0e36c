"""The one check of a reading, through `tmbot triage --reading`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.small_model import SMALL_MODEL, read_small_model
from tmbot.triage.quotations import Quotation, exceptions_in

EXTRA = """\
- **Slow inputs.** Slow decoding is not a vulnerability, unless the archive is smaller than a megabyte.
  An endless loop in the header parser remains in scope *(documented, README, "Limits")*.
- **Warnings.** A misleading warning is usually not a vulnerability *(documented, README, "Limits")*.
"""
MODEL = SMALL_MODEL.replace("- **No bound", EXTRA + "- **No bound")
REPORT = (
    "Slow decoding\n\nA crafted archive takes an hour to decode. It does not need a large file of > 10 MB.\n"
    "So I have found a security issue.\n"
)
CLOSED = "BY-DESIGN: property-disclaimed"


@pytest.fixture
def cite(tmp_path):
    model = read_small_model(tmp_path, MODEL)

    def cite(name, claim_quote, report_quote="takes an hour to decode", why="It fits."):
        claim = next(claim for claim in model.passages if name in claim.text)
        return {"claim": claim.id, "claim_quote": claim_quote, "report_quote": report_quote, "why": why}

    return cite


@pytest.fixture
def slow(cite):
    return cite("Slow inputs", "Slow decoding is not a vulnerability")


@pytest.fixture
def triage(tmbot, tmp_path, cite):
    def triage(reading, *flags):
        (tmp_path / "report.txt").write_text(REPORT)
        (tmp_path / "reading.json").write_text(json.dumps(reading, indent=1))
        files = (tmp_path / "report.txt", "--reading", tmp_path / "reading.json")
        return tmbot("triage", *files, "--model", tmp_path / "threat-model.md", "--format", "json", *flags)

    return triage


def test_a_reading_made_elsewhere_is_routed_and_is_never_confirmed(triage, slow):
    run = triage({"applies": [slow | {"certainty": "confirmed"}], "doubtful": [], "certainty": "confirmed"})
    assert (run.code, run.json["disposition"], run.json["status"]) == (0, CLOSED, "closed")
    assert run.json["certainty"] == "read"
    assert "we are closing it" in run.json["reply"]


@pytest.mark.parametrize(
    ("forged", "reason"),
    [
        ({"claim_quote": "is not a", "report_quote": "It does not"}, "too little of the claim"),
        ({"claim_quote": "is not a vulnerability, unless"}, "too little of the claim"),
        ({"report_quote": "found a security issue"}, "too little of the report"),
        ({"report_quote": "It does not"}, "too little of the report"),
        ({"report_quote": "raft … rchiv … ecod"}, "too little of the report"),
        ({"report_quote": "It does … need a large file"}, "left a denial out"),
        ({"report_quote": "an hour … crafted archive"}, "not in the report"),
        ({"claim": "c0123456789"}, "not in the model"),
    ],
)
def test_a_quotation_that_is_false_or_says_nothing_voids_the_reading(triage, slow, forged, reason):
    run = triage({"applies": [slow | forged]})
    assert (run.code, run.json["disposition"], run.json["certainty"]) == (3, None, None)
    assert reason in run.json["failure"]


@pytest.mark.parametrize("quote", ["crafted archive … an hour", "crafted archive [...] an hour"])
def test_an_ellipsis_is_allowed(triage, slow, quote):
    assert triage({"applies": [slow | {"report_quote": quote}]}).json["status"] == "closed"


def test_words_that_the_report_denies_do_not_close_it(triage, slow):
    result = triage({"applies": [slow | {"report_quote": "a large file"}]}).json
    assert (result["disposition"], len(result["exposed_to"])) == ("MODEL-GAP", 1)
    assert "the report denies" in result["notes"][0]


def test_evidence_is_in_the_sources_own_spelling(triage, slow):
    evidence = triage({"applies": [slow | {"report_quote": "not need a LARGE file of < 10 MB"}]}).json[
        "claim"
    ]["evidence"]
    assert "“not need a large file of > 10 MB”" in evidence


@pytest.mark.parametrize(
    "quote", ["the archive is smaller than a megabyte", "endless loop in the header parser"]
)
def test_quoting_a_claims_own_exception_does_not_close(triage, cite, quote):
    result = triage({"applies": [cite("Slow inputs", quote)]}).json
    assert (result["disposition"], len(result["exposed_to"])) == ("MODEL-GAP", 1)
    assert "own exception" in result["notes"][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Unless it is remote, a crash is no bug.", ["Unless it is remote,"]),
        ("Tools (except the signer) are out of scope.", ["(except the signer"]),
        ("We try hard, but denial of service is out of scope.", []),
        ("Crashes are out of scope, but leaks are in scope.", [" leaks are in scope."]),
        ("An uncaught exception is not a vulnerability.", []),
    ],
)
def test_where_an_exception_lies(text, expected):
    assert [text[start:end] for start, end in exceptions_in(text)] == expected


@pytest.mark.parametrize("bad", [{"claim": "nothing"}, {"claim": ["x"]}, 7, "words"])
def test_a_bad_doubtful_entry_is_dropped(triage, cite, bad):
    good = cite("Memory safety", "never writes outside")
    run = triage({"applies": [good], "doubtful": [bad, cite("No bound", "made up")]})
    assert (run.code, run.json["disposition"], run.json["exposed_to"]) == (0, "VALID", [])
    assert "was dropped" in run.json["notes"][0]


@pytest.mark.parametrize("stance", ["doubtful", "exception_holds", "to_check"])
@pytest.mark.parametrize("forged", [{}, {"report_quote": "made up"}])
def test_any_doubt_keeps_a_claim_from_closing_even_if_it_is_badly_quoted(triage, slow, stance, forged):
    result = triage({"applies": [slow], stance: [slow | forged]}).json
    assert (result["disposition"], result["status"]) == ("MODEL-GAP", None)


def test_a_reader_can_say_that_an_exception_holds_or_a_fact_is_wanted_or_no_flaw_is_shown(triage, cite):
    result = triage(
        {
            "applies": [cite("Memory safety", "never writes outside")],
            "exception_holds": [cite("Slow inputs", "smaller than a megabyte")],
            "to_check": [cite("demo programs", "unsupported samples", why="Is the decoder in contrib/?")],
            "no_flaw": "Nothing is measured.",
        }
    ).json
    assert (result["disposition"], result["no_flaw"]) == ("MODEL-GAP", "Nothing is measured.")
    assert result["to_check"] == ["Is the decoder in contrib/?"]
    assert "Slow inputs" in result["exception_holds"][0]["text"]
    assert "how we can reproduce it" in result["reply"]


def test_a_hedged_claim_escalates(triage, cite):
    result = triage({"applies": [cite("Warnings", "A misleading warning")]}).json
    assert (result["disposition"], result["status"]) == (CLOSED, "escalated")
    assert "stays open" in result["reply"]


@pytest.mark.parametrize("reading", [[], {}, {"applies": "yes"}, {"applies": [{"why": "No claim."}]}])
def test_a_file_that_is_no_reading_is_refused_with_its_line(triage, reading):
    run = triage(reading)
    assert (run.code, "reading.json:" in run.err) == (2, True)


def test_a_reader_beside_a_reading_would_be_ignored(triage):
    assert "would ignore --triager" in triage({"applies": []}, "--triager", "builtin").err


@given(st.text(max_size=60), st.integers(0, 60), st.integers(0, 60))
def test_any_part_of_a_text_is_found_in_it_and_can_be_found_again(text, start, length):
    quotation = Quotation.find(text[start : start + length], text)
    assert bool(quotation) is any(map(str.isalnum, text[start : start + length].casefold()))
    assert not quotation or Quotation.find(str(quotation), text)
