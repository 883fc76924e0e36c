from dataclasses import replace

import pytest

from tests.support.advisories import BOUNDS, MODEL, PATHS, SECRECY, NamingReader, model_of
from tmbot.base.errors import InputError
from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.ratifying import RulingDraft, to_ruling
from tmbot.history.replay import replay
from tmbot.history.rulings import RulingKind, parse_rulings, rulings_json
from tmbot.history.score import RulingState, State
from tmbot.triage.reading import Reading, Report

SIZE = "- **Size**: very large archives may exhaust memory or disk.\n"


def dataset_of(*bodies, controls=()):
    reports = [
        PastReport(f"CVE-2099-100{n}", Kind.VULNERABILITY, Report("", b)) for n, b in enumerate(bodies)
    ]
    reports += [PastReport(f"issue-{n}", Kind.CONTROL, Report("", b)) for n, b in enumerate(controls)]
    return Dataset(tuple(reports), "a test")


def ruled(body, *names, model=None, **verdict):
    """A dataset of one report, with a ruling that has been through its file."""
    model, dataset = model or model_of(), dataset_of(body)
    claims = tuple(claim for claim in model.claims if claim.name in names)
    rulings = [to_ruling(dataset.reports[0], RulingDraft(claims=claims, **verdict), model)]
    return replace(dataset, rulings=parse_rulings(rulings_json(rulings), "rulings.json"))


def replayed(dataset, model=MODEL):
    """The one result, and whether the reader was asked."""
    reader = NamingReader()
    (result,) = replay(model_of(model) if isinstance(model, str) else model, dataset, reader).results
    return result, bool(reader.seen)


def test_each_state_is_counted_and_a_miss_fails():
    score = replay(
        model_of(), dataset_of("Bounds", "nothing", "Secrecy", controls=["Paths", "Secrecy"]), NamingReader()
    )
    assert [result.state for result in score.results[:3]] == [State.BACKED, State.NO_ROUTE, State.CLOSED]
    assert (score.catch, score.backed, score.cry_wolf) == (Rate(2, 3), Rate(1, 3), Rate(1, 2))
    assert score.outcome is Outcome.FAIL


@pytest.mark.parametrize(("threshold", "outcome"), [(None, "pass"), (0.5, "pass"), (0.4, "fail")])
def test_crying_wolf_fails_only_above_a_threshold(threshold, outcome):
    dataset = dataset_of("Bounds", controls=["Paths", "Secrecy"])
    assert replay(model_of(), dataset, NamingReader(), cry_wolf_threshold=threshold).outcome == outcome


@pytest.mark.parametrize("bodies", [(), ("",), ("nothing", "else")])
def test_no_reports_no_text_or_no_routes_is_not_measured(bodies):
    assert replay(model_of(), dataset_of(*bodies), NamingReader()).outcome is Outcome.NOT_MEASURED


def test_vulnerabilities_that_cannot_be_scored_are_not_said_to_be_absent():
    assert "has no text" in replay(model_of(), dataset_of(""), NamingReader()).unmeasured_because


def test_a_failure_of_the_reader_is_an_error_and_no_catch():
    score = replay(model_of(), dataset_of("Bounds", "crash-the-reader", ""), NamingReader())
    assert (score.outcome, score.catch) == (Outcome.ERROR, Rate(1, 1))
    assert score.error == "the reader failed on 1 of 2 reports: it crashed"


def test_the_reader_sees_no_advisory_id():
    past = PastReport(
        "GO-2099-0001", Kind.VULNERABILITY, Report("go-2099-0001", "As CVE-2098-12345, GHSA-aaaa-bbbb-cccc.")
    )
    reader = NamingReader()
    replay(model_of(), Dataset((past,), ""), reader)
    assert reader.seen == [Report("[CVE]", "As [CVE], [CVE].")]


def test_a_model_that_names_the_advisory_has_seen_the_answer():
    model = model_of(f"{MODEL}\nSee CVE-2099-1000, and CVE-2099-10015.\n")
    score = replay(model, dataset_of("Bounds", "Paths"), NamingReader())
    assert [result.named_in_model for result in score.results] == [True, False]


@pytest.mark.parametrize(
    ("dataset", "is_constant"),
    [
        (dataset_of("Bounds", controls=["Paths"]), True),
        (dataset_of("Bounds", "Bounds too", "Bounds again"), True),
        (dataset_of("Bounds", "Paths", "Bounds again"), False),
    ],
)
def test_one_constant_answer_is_called_out(dataset, is_constant):
    notes = replay(model_of(), dataset, NamingReader()).notes
    assert any("constant answer, VALID" in note for note in notes) is is_constant


@pytest.mark.parametrize(
    "model",
    [
        MODEL,
        MODEL.replace(BOUNDS + PATHS, PATHS + BOUNDS.replace("decoder read", "decoder\n  read")),
        MODEL.replace("no archive makes", "no archive ever makes").replace(
            "Unpacker extracts", "It\n\nextracts"
        ),
        MODEL.replace(SECRECY, ""),
    ],
)
def test_a_ruling_follows_its_claim_and_overrules_the_reader_without_asking_it(model):
    result, asked = replayed(ruled("Secrecy", "Bounds"), model)
    assert (result.state, result.routing.claim.name, asked) == (State.BACKED, "Bounds", False)
    assert "Bounds" in model.split("\n")[result.routing.claim.place.line - 1]


def test_a_ruling_stays_with_a_report_that_is_given_a_new_id():
    dataset = ruled("Secrecy", "Bounds")
    renamed = replace(dataset.reports[0], id="CVE-2100-0001", aliases=("CVE-2099-1000",))
    assert replayed(replace(dataset, reports=(renamed,)))[0].ruling_state is RulingState.RATIFIED


def test_a_claim_that_is_changed_in_substance_makes_the_ruling_stale():
    result, _ = replayed(
        ruled("text", "Bounds"), MODEL.replace("its buffers.", "its buffers, unless it is huge.")
    )
    assert (result.state, result.ruling_state) == (State.BACKED, RulingState.STALE)


@pytest.mark.parametrize(("body", "state"), [("Paths", State.NO_ROUTE), ("Secrecy", State.CLOSED)])
def test_without_its_claim_a_report_can_be_closed_but_not_backed_by_a_property_passed_over(body, state):
    result, _ = replayed(ruled(body, "Bounds"), MODEL.replace(BOUNDS, ""))
    assert (result.state, result.ruling_state) == (state, RulingState.LOST)
    assert "no longer in the model" in result.ruling_note


def test_a_property_that_becomes_a_disclaimer_closes_the_report():
    result, _ = replayed(ruled("text", "Bounds"), MODEL.replace(BOUNDS, "") + BOUNDS)
    assert (result.is_miss, result.ruling_state) == (True, RulingState.LOST)


@pytest.mark.parametrize(
    ("remaining", "memory"), [("zip-reader", RulingState.LOST), ("tar-reader", RulingState.STALE)]
)
def test_the_backing_is_lost_with_the_component_that_the_report_is_about(remaining, memory):
    def covering(*components):
        model = model_of()
        claims = (c._replace(components=components) if c.name == "Bounds" else c for c in model.claims)
        return model._replace(claims=tuple(claims))

    dataset = ruled("A tar header overflows.", "Bounds", model=covering("tar-reader", "zip-reader"))
    assert replayed(dataset, covering(remaining))[0].ruling_state is memory


@pytest.mark.parametrize(("excluded", "is_miss"), [("tar-reader", True), ("zip-reader", False)])
def test_putting_the_component_of_its_property_out_of_scope_closes_the_report(excluded, is_miss):
    def with_components(text):
        model = model_of(text)
        both = ("tar-reader", "zip-reader")
        return model._replace(
            claims=tuple(c if c.closes else c._replace(components=both) for c in model.claims)
        )

    dataset = ruled("A tar header overflows.", "Bounds", model=with_components(MODEL))
    edited = with_components(f"{MODEL}\n## Out of scope\n\n- **{excluded}**: it is not maintained.\n")
    result, _ = replayed(dataset, edited)
    assert (result.is_miss, result.ruling_state) == (
        is_miss,
        RulingState.LOST if is_miss else RulingState.RATIFIED,
    )


def test_a_new_closing_claim_can_close_or_expose_a_ratified_report():
    assert replayed(ruled("Size", "Bounds"), MODEL + SIZE)[0].is_miss
    result, _ = replayed(ruled("Secrecy maybe-Size", "Bounds"), MODEL + SIZE)
    assert (result.state, result.ruling_state) == (State.BACKED, RulingState.RATIFIED)
    assert [match.claim.name for match in result.routing.exposed_to] == ["Size"]


def test_a_wider_closing_claim_goes_to_the_reader():
    wider = MODEL.replace("their members.", "their members, or change any of them.")
    assert replayed(ruled("Secrecy", "Bounds"), wider)[0].is_miss


def test_a_ruling_does_not_hide_that_a_new_closing_claim_could_not_be_weighed():
    assert (
        replay(model_of(MODEL + SIZE), ruled("crash-the-reader", "Bounds"), NamingReader()).outcome == "error"
    )


@pytest.mark.parametrize(
    ("label", "state"), [("BY-DESIGN: property-disclaimed", "closed"), ("KNOWN-NON-FINDING", "backed")]
)
def test_a_bare_answer_overrules_a_ruling_only_if_the_new_claim_could_license_it(label, state):
    reader = NamingReader()
    reader.read = lambda model, reports, **options: [Reading(bare_label=label)]
    assert replay(model_of(MODEL + SIZE), ruled("text", "Bounds"), reader).results[0].state == state


@pytest.mark.parametrize(
    ("model", "memory", "state"),
    [
        (MODEL, RulingState.RATIFIED, State.BACKED),
        (MODEL.replace(BOUNDS, ""), RulingState.STALE, State.BACKED),
        (MODEL.replace(BOUNDS + PATHS, ""), RulingState.LOST, State.NO_ROUTE),
    ],
)
def test_a_backing_that_cites_no_claim_does_not_outlive_the_properties(model, memory, state):
    result, _ = replayed(ruled("nothing", disposition="VALID"), model)
    assert (result.ruling_state, result.state) == (memory, state)


def test_a_ratified_gap_is_backed_once_the_model_gains_its_property():
    without = MODEL.replace(PATHS, "")
    dataset = ruled("Bounds Paths", model=model_of(without), disposition="MODEL-GAP")
    result, asked = replayed(dataset, without)
    assert (result.state, asked) == (State.NO_ROUTE, False)
    assert replayed(dataset)[0].routing.claim.name == "Paths"


@pytest.mark.parametrize("standing", [RulingKind.CONTESTED, RulingKind.ACCEPTED])
def test_a_report_that_is_set_aside_is_shown_and_is_no_miss(standing):
    result, _ = replayed(ruled("Secrecy", standing=standing, reason="Dropped in 2.0"))
    assert (result.state, result.is_scored, result.ruling_note) == (State.CLOSED, False, "Dropped in 2.0")


def test_the_rulings_file_is_the_same_after_reading_it():
    text = rulings_json(ruled("text", "Bounds", reason="Plainly").rulings)
    assert rulings_json(parse_rulings(text, "rulings.json")) == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "Upgrade tmbot"),
        ('"key": "', '"key": "0', "there is no claim"),
        ('"standing"', '"stading"', "Did you mean standing"),
    ],
)
def test_a_damaged_rulings_file_is_refused(old, new, message):
    with pytest.raises(InputError, match=rf"rulings\.json:\d+: .*{message}"):
        parse_rulings(rulings_json(ruled("text", "Bounds").rulings).replace(old, new), "rulings.json")
