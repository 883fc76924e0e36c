import pytest

from tests.holdout.examples import (
    REMOVED,
    contextsec_labels,
    contextsec_predictions,
    edited,
    load,
    packs,
    save,
)

R, C, U = "required", "candidate", "unknown"
PROFILE = "cases.0.profile"


@pytest.fixture
def unsigned(tmbot, tmp_path):
    def evaluate(labels, predictions, form="json"):
        files = save(tmp_path / "l.json", labels) if isinstance(labels, dict) else labels, tmp_path / "p.json"
        save(files[1], predictions)
        return tmbot("holdout", "evaluate", *files, "--allow-unsigned-development", "--format", form)

    return evaluate


def test_every_metric_that_the_protocol_names(unsigned):
    labels = contextsec_labels(packs(R, R, R, C), packs(R, C))
    found = unsigned(labels, contextsec_predictions(labels, packs(R, R, U, C, R, R), packs(R, C, U))).json
    figures = found["supported_aggregate"]
    assert [figures["required"][key] for key in ("precision", "recall", "f1")] == [0.6, 0.75, 0.6667]
    assert figures["required_without_foundation"]["recall"] == 0.5
    assert figures["candidate"]["f1"] == 1
    assert (figures["false_required_count"], figures["safety_critical_required_recall"]) == (2, 0.75)
    assert [figures[f"exact_{kind}_set_accuracy"] for kind in ("label", R, C)] == [0, 0.5, 1]
    assert figures["exact_label_set_accuracy_unknown_as_inactive"] == 0.5
    assert figures["rates"]["exact_required_set_accuracy"]["interval"] == [0.0945, 0.9055]
    assert found["per_pack"]["baseline-web"]["supported"]["label_accuracy"] == 1
    assert found["per_framework"]["C library"]["supported"] == figures
    assert found["cases"][0]["false_required_packs"] == ["multi-tenant", "privacy-pii"]
    assert found["cases"][0]["missed_required_packs"] == ["auth-session"]
    assert (found["status"], found["headline_eligible"]) == ("development-only", False)


def test_the_classes_are_derived_and_never_pooled(unsigned):
    labels = contextsec_labels(*[packs(R)] * 4)
    changes = {
        "cases.1.profile.coverage.status": "partial",
        "cases.2.profile.coverage.language_support": "partial",
        "cases.3.profile.coverage.language_support": "unsupported",
    }
    predictions = edited(contextsec_predictions(labels, packs(R), packs(), packs(), packs(C)), changes)
    found = unsigned(labels, predictions).json["per_support_class"]
    shown = {name: (each["case_count"], each["required"]["recall"]) for name, each in found.items()}
    assert shown == {"supported": (1, 1), "partial": (2, 0), "unsupported": (1, 0)}


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("status", "template", "must be `complete`"),
        ("cases.1", REMOVED, "`case-2` has no predictions"),
        ("cases.1.id", "case-1", "same id"),
        ("cases.1.id", "other", "no case `other`"),
        ("tool.git_commit", "main", "full commit"),
        (f"{PROFILE}.subject.source_provenance.worktree", "dirty", "must be `clean`"),
        (f"{PROFILE}.subject.source_provenance.commit", "9" * 40, "source_provenance.commit"),
        (f"{PROFILE}.subject.catalog_digest", "sha256:" + "0" * 64, "another version"),
        (f"{PROFILE}.subject.component", {"id": "api"}, "whole repository"),
        (f"{PROFILE}.coverage.status", ["complete"], "must be one of"),
        (f"{PROFILE}.routing.5", REMOVED, "no route for multi-tenant"),
        (f"{PROFILE}.routing.5.pack", "payments", "same pack"),
        (f"{PROFILE}.required_packs", [], "does not list"),
        ("cases.0.support_class", "supported", "derives it"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(unsigned, field, value, message):
    labels = contextsec_labels(packs(R), packs(R))
    run = unsigned(labels, edited(contextsec_predictions(labels, packs(R), packs(R)), {field: value}))
    assert (run.code, run.out, message in run.err) == (2, "", True)


def test_predictions_for_another_commit_are_refused(unsigned):
    labels = contextsec_labels(packs(R))
    predictions = contextsec_predictions(edited(labels, {"cases.0.commit": "9" * 40}), packs(R))
    assert "as in the labels" in unsigned(labels, predictions).err


def test_the_figures_for_dispositions(own, unsigned):
    found = unsigned(own.labels, load(own.predictions)).json
    figures = found["supported_aggregate"]
    assert {name: (rate["count"], rate["total"]) for name, rate in figures["rates"].items()} == {
        "accuracy": (3, 4),
        "accuracy_escalated_as_gap": (3, 4),
        "failsafe_rate": (1, 2),
        "catch_rate": (1, 2),
        "kept_open_rate": (1, 2),
        "backed_rate": (1, 2),
        "cry_wolf_rate": (0, 2),
        "rejected_closed_rate": (2, 2),
    }
    assert figures["per_disposition"]["VALID"]["recall_interval"] == [0.0945, 0.9055]
    assert found["cases"][0]["wrongly_closed"] == ["off-by-one"]
    assert "| Catch rate | 1 of 2 (50%, 95% CI" in unsigned(own.labels, load(own.predictions), "markdown").out


@pytest.mark.parametrize(
    ("report", "answer", "figure", "value"),
    [
        ("off-by-one", {"disposition": "KNOWN-NON-FINDING", "status": "escalated"}, "catch_rate", 1),
        ("off-by-one", {"disposition": "KNOWN-NON-FINDING", "status": "provisional"}, "catch_rate", 0.5),
        ("off-by-one", {"disposition": "KNOWN-NON-FINDING"}, "catch_rate", 0.5),
        ("off-by-one", {"disposition": None, "status": "closed"}, "catch_rate", 0.5),
        ("off-by-one", {"disposition": "MODEL-GAP"}, "failsafe_rate", 0),
        ("off-by-one", {"failure": "timed out"}, "unscored_count", 1),
        ("bomb", {"disposition": "VALID-HARDENING"}, "cry_wolf_rate", 0.5),
        ("bomb", {"disposition": "MODEL-GAP"}, "cry_wolf_rate", 0),
    ],
)
def test_how_each_kind_of_answer_counts(own, unsigned, report, answer, figure, value):
    predictions = edited(load(own.predictions), {f"cases.0.predictions.{report}": answer})
    assert unsigned(own.labels, predictions).json["supported_aggregate"][figure] == value


def test_an_escalated_close_is_right_one_way_and_wrong_the_other(own, unsigned):
    predictions = edited(load(own.predictions), {"cases.0.predictions.bomb.status": "escalated"})
    shown = unsigned(own.labels, predictions, "markdown").out
    assert "| Accuracy, escalated closes as labelled | 3 of 4" in shown
    assert "| Accuracy, escalated closes as MODEL-GAP | 2 of 4" in shown


def test_a_small_sample_says_so_before_any_figure(own, unsigned):
    found = unsigned(own.labels, load(own.predictions)).json
    assert (found["headline_size"], found["small_sample"]) == ("4 reports in 1 case", True)
    assert "On 2 VALID reports, the true share closed could be as high as 91%" in found["caveats"][0]
    opening = unsigned(own.labels, load(own.predictions), "markdown").out.partition("\n## ")[0]
    assert "A small sample, of 4 reports in 1 case" in opening


def test_the_report_never_replaces_a_file_that_it_is_about(tmbot, own, tmp_path):
    labels = own.labels.rename(tmp_path / "holdout.json")
    before = labels.read_bytes()
    run = tmbot(
        "holdout", "evaluate", labels, own.predictions, "--allow-unsigned-development", "--out", tmp_path
    )
    assert (run.code, labels.read_bytes()) == (2, before)


def test_a_truncated_model_is_partial(own, unsigned):
    predictions = edited(load(own.predictions), {"cases.0.model.truncated": True})
    assert unsigned(own.labels, predictions).json["cases"][0]["support_class"] == "partial"


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("cases.0.predictions.off-by-one", REMOVED, "but not both: off-by-one"),
        ("cases.0.reports_digest", "sha256:" + "0" * 64, "read other reports"),
        ("labels_digest", "sha256:" + "0" * 64, "for other labels"),
    ],
)
def test_the_reader_must_have_answered_the_reports_that_were_labelled(own, unsigned, field, value, message):
    run = unsigned(own.labels, edited(load(own.predictions), {field: value}))
    assert (run.code, message in run.err) == (2, True)
