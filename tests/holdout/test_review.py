import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.holdout.examples import EXAMPLE, REMOVED, contextsec_labels, edited, load, own_labels, packs, save
from tmbot.base.data import Data
from tmbot.base.schemas import violations
from tmbot.holdout.artifact import Artifact
from tmbot.holdout.review import review as review_artifact
from tmbot.holdout.task import DISPOSITIONS

TWO_CASES = own_labels("a" * 40, "b" * 40)
A, B, CONSENSUS = "cases.0.annotator_a", "cases.0.annotator_b", "cases.0.consensus"
BREACHES = [
    ("status", "template", "must be `complete`"),
    ("sampling_frame.population", " ", "what the cases were drawn from"),
    ("sampling_frame.exclusion_criteria", [], "at least one"),
    ("sampling_frame.freeze_date", "20260105", "YYYY-MM-DD"),
    ("review_policy.conflicts_disclosed", 1, "may not be changed"),
    ("review_policy.minimum_reviewers_per_case", 1, "may not be changed"),
    ("cases.0.commit", "abc1234", "full commit"),
    ("cases.0.repository", "git@example.invalid:a/b", "OWNER/NAME"),
    ("cases.0.license_spdx", "Apache 2", "SPDX"),
    ("cases.0.license_evidence_url", "http://example.invalid/LICENSE", "https://"),
    ("cases.0.selection_rank", True, "a whole number"),
    ("cases.0.selection_rank", 0, "1 or more"),
    ("cases.1.selection_rank", 1, "same rank"),
    ("cases.1.id", "case-1", "same id"),
    ("cases.1.commit", "a" * 40, "same repository and commit"),
    ("cases.0.frozen_at", "2026-01-04", "before the sampling frame"),
    ("cases.0.frozen_at", "2026-02-30", "date that exists"),
    ("cases.0.support_class", "supported", "the evaluator derives it"),
    (f"{A}.labels_frozen_at", "2026-01-05", "before the case"),
    (f"{A}.tmbot_contributor", True, "nobody who has worked on"),
    (f"{A}.conflicts_of_interest", REMOVED, "a list of texts"),
    (f"{A}.labels.bomb", REMOVED, "missing"),
    (f"{A}.labels.bomb", "", "VALID-HARDENING, MODEL-GAP"),
    (f"{A}.tmbot_contributor", None, "true or false"),
    ("cases.0.commit", "", "full commit"),
    (f"{A}.labels.extra", "VALID", "unknown key"),
    (f"{A}.labels.bomb", "VALIDD", "Did you mean VALID?"),
    (f"{B}.reviewer_id", " made-up  REVIEWER a", "same person as annotator_a"),
    (f"{B}.organization", "ｅxample org a.", "also the organization of annotator_a"),
    (f"{B}.reviewer_id", "--", "a name"),
    (B, REMOVED, "keys and values"),
    (f"{CONSENSUS}.adjudicator_id", "MADE-UP REVIEWER B", "same person as annotator_b"),
    (f"{CONSENSUS}.adjudicator_organization", "exampleorgb", "also the organization of annotator_b"),
    (f"{CONSENSUS}.adjudicator_implemented_detectors", "true", "nobody who has worked on"),
    (f"{CONSENSUS}.adjudication_reason", REMOVED, "missing"),
    ("cases.1.annotator_a.organization", "Another Org", "earlier said to be from"),
]


@pytest.fixture
def review(tmbot, tmp_path):
    return lambda labels: tmbot(
        "holdout", "review", save(tmp_path / "labels.json", labels), "--format", "json"
    )


def dotted(remark):
    return remark["field"].replace("[", ".").replace("]", "")


@pytest.mark.parametrize(("field", "value", "message"), BREACHES)
def test_each_breach_is_reported_at_its_field(review, field, value, message):
    run = review(edited(TWO_CASES, {field: value}))
    assert (run.code, run.json["agreement"]) == (1, None)
    assert any(dotted(each) == field and message in each["message"] for each in run.json["breaches"])


def test_all_breaches_are_reported_at_once_with_their_lines(review, tmp_path):
    changes = {"status": "draft", "cases.1.commit": "abc", f"{B}.organization": "EXAMPLE ORG A"}
    breaches = review(edited(own_labels("a" * 40, "b" * 40), changes)).json["breaches"]
    lines = (tmp_path / "labels.json").read_text().splitlines()
    shown = {dotted(breach): lines[breach["line"] - 1] for breach in breaches}
    assert all(json.dumps(value) in shown[field] for field, value in changes.items())


def test_a_report_cannot_count_twice_in_a_case(review):
    again = TWO_CASES["cases"][0]["reports"][0] | {"id": "bomb"}
    assert "same text" in review(edited(TWO_CASES, {"cases.0.reports.1": again})).out


def test_conflicts_and_an_overturned_agreement_are_shown_and_pass(review):
    changes = {f"{A}.conflicts_of_interest": ["Once filed a bug"], f"{CONSENSUS}.labels.demo": "VALID"}
    run = review(edited(TWO_CASES, changes))
    conflict, overturned = (note["message"] for note in run.json["notes"])
    assert run.code == 0
    assert "Once filed a bug" in conflict
    assert "overturns both reviewers" in overturned
    assert run.json["agreement"] == review(TWO_CASES).json["agreement"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_way_it_was_typed_and_saved_changes_nothing(tmbot, review, tmp_path, encoding):
    changes = {f"{A}.labels.bomb": "by design: Property Disclaimed", f"{A}.tmbot_contributor": "false"}
    file = tmp_path / "saved.json"
    file.write_text(json.dumps(edited(TWO_CASES, changes), indent=1), encoding, newline="\r\n")
    run = tmbot("holdout", "review", file, "--format", "json")
    assert run.json | {"digest": ""} == review(TWO_CASES).json | {"digest": ""}


def test_agreement_on_contextsec_labels(review):
    first, second = ["required"] * 4 + ["candidate"] * 2, ["required"] * 3 + ["candidate"] * 2
    found = review(edited(contextsec_labels(packs(*first)), {f"{B}.labels": packs(*second)})).json
    overall = found["agreement"]
    assert (overall["rating_count"], overall["raw_agreement"], overall["cohen_kappa"]) == (16, 0.875, 0.7538)
    assert overall["confusion_counts"]["required"] == {
        "required": 3,
        "candidate": 1,
        "inactive": 0,
        "unknown": 0,
    }
    assert overall["label_prevalence"]["annotator_b"]["required"] == 0.1875
    assert found["per_framework_agreement"] == {"C library": overall}
    assert found["per_pack_agreement"]["foundation"]["cohen_kappa"] is None
    assert found["cases"][0]["disagreement_packs"] == ["payments", "multi-tenant"]


def test_agreement_per_disposition_is_that_label_against_the_rest(review):
    found = review(own_labels()).json["per_disposition_agreement"]
    assert [found[label]["cohen_kappa"] for label in ("VALID", "VALID-HARDENING", "MODEL-GAP")] == [
        1,
        0,
        None,
    ]


def test_frameworks_differ_by_punctuation_and_not_by_case(review):
    names = {
        "cases.0.framework_group": "C",
        "cases.1.framework_group": " c",
        "cases.2.framework_group": "C++",
    }
    found = review(edited(own_labels("a" * 40, "b" * 40, "c" * 40), names)).json["per_framework_agreement"]
    assert {name: block["rating_count"] for name, block in found.items()} == {"C": 8, "C++": 4}


@pytest.mark.parametrize("task", ["dispositions", "packs"])
def test_a_template_has_every_key_and_fails_until_it_is_filled_in(tmbot, review, task):
    def shape(value):
        if isinstance(value, dict):
            return {key: shape(item) for key, item in value.items() if key != "labels"}
        return shape(value[0]) if value and isinstance(value, list) and isinstance(value[0], dict) else None

    blank = tmbot("holdout", "template", "--task", task).json
    assert shape(blank) == shape(own_labels() if task == "dispositions" else contextsec_labels(packs()))
    assert f"{A}.conflicts_of_interest" in map(dotted, review(blank).json["breaches"])


def test_the_template_fits_the_schema_until_it_claims_to_be_complete(tmbot):
    blank = tmbot("holdout", "template").json
    assert not list(violations(Data("", blank), "holdout-labels"))
    assert list(violations(Data("", blank | {"status": "complete"}), "holdout-labels"))


def test_neither_template_nor_review_overwrites_the_labels(tmbot, tmp_path):
    file = save(tmp_path / "labels.json", TWO_CASES)
    assert tmbot("holdout", "template", "--out", file).code == 2
    assert tmbot("holdout", "review", file, "--blind-copy", file).code == 2
    assert load(file) == TWO_CASES


def test_the_example_is_marked_as_made_up_and_fits_the_schema(tmbot):
    assert "marked as made up" in tmbot("holdout", "review", EXAMPLE).out
    assert not list(violations(Data("", load(EXAMPLE)), "holdout-labels"))
    assert list(violations(Data("", edited(TWO_CASES, {"cases.0.support_class": "x"})), "holdout-labels"))


@pytest.mark.parametrize(
    ("value", "message"), [({}, "no holdout file"), (TWO_CASES | {"schema_version": 3}, "Upgrade tmbot")]
)
def test_other_files_are_unusable(review, value, message):
    run = review(value)
    assert (run.code, message in run.err) == (2, True)


def test_text_from_the_manifest_stays_text_in_markdown(tmbot, tmp_path):
    labels = edited(TWO_CASES, {"cases.0.framework_group": "<img src=x> | @someone"})
    out = tmbot("holdout", "review", save(tmp_path / "labels.json", labels), "--format", "markdown").out
    assert r"\<img src=x\> \|" in out
    assert "@someone" not in out


def fields_of(value, prefix=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield f"{prefix}{key}"
        yield from fields_of(item, f"{prefix}{key}.")


@given(
    st.sampled_from([field for field in fields_of(own_labels()) if field not in ("kind", "schema_version")]),
    st.sampled_from([None, {}, [[]], [None], {"a": []}, "", " "]),
)
def test_junk_in_any_field_is_a_breach_and_never_a_crash(field, junk):
    data = Data("labels.json", edited(own_labels(), {field: junk}))
    assert review_artifact(Artifact(data, "", DISPOSITIONS, "labels")).manifest.breaches
