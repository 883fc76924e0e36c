import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.advisories import write_lines
from tests.support.repository import FIXTURES
from tmbot.base.outcome import Outcome
from tmbot.evaluation.backtest import Backtest, PredictedLabels
from tmbot.evaluation.corpus import CorpusItem
from tmbot.model.vocabulary import Disposition
from tmbot.triage.reading import Report

CLOSE = "KNOWN-NON-FINDING"
LABELS = {"a": "VALID", "b": "VALID", "c": CLOSE, "d": "VALID-HARDENING"}


@pytest.fixture
def backtest(tmbot, tmp_path):
    def run(predictions, labels=LABELS):
        items = [
            {"id": n, "ground_truth_disposition": t, "contested": str(n == "b")} for n, t in labels.items()
        ]
        write_lines(tmp_path / "corpora/one/corpus.jsonl", items)
        pairs = predictions.items() if isinstance(predictions, dict) else predictions
        file = write_lines(tmp_path / "p.jsonl", [{"id": n, "predicted_disposition": p} for n, p in pairs])
        return tmbot("eval", "backtest", file, "--corpus", tmp_path / "corpora", "--format", "json")

    return run


def test_the_card_counts_each_kind_of_mistake(backtest):
    run = backtest({"a": "valid", "b": CLOSE, "c": "VALID", "d": CLOSE})
    card = run.json
    assert (run.code, card["failsafe_violations"]) == (1, [{"id": "b", "truth": "VALID", "pred": CLOSE}])
    assert (card["failsafe_rate"], card["agreement"], card["agreement_excl_contested"]) == (0.5, 0.25, 0.3333)
    assert (card["over_escalations"], card["hardening_missed"]) == (["c"], ["d"])
    assert card["confusion"][f"VALID -> {CLOSE}"] == 1


def test_only_closing_a_real_vulnerability_fails_and_a_constant_answer_is_called_out(backtest):
    run = backtest(dict.fromkeys(LABELS, "VALID"))
    assert run.code == 0
    assert "constant answer" in run.json["notes"][0]


@pytest.mark.parametrize(
    ("predictions", "labels", "code"),
    [
        ({"a": "VALID"}, LABELS, 1),
        (LABELS | {"a": None}, LABELS, 1),
        (LABELS | {"c": "WONTFIX"}, LABELS, 1),
        ({}, {}, 2),
        ([*LABELS.items(), ("a", "VALID")], LABELS, 2),
        (LABELS, LABELS | {"a": "REAL"}, 2),
        (dict.fromkeys(LABELS, "MODEL-GAP"), LABELS, 3),
        ({"c": CLOSE}, {"c": CLOSE}, 3),
    ],
)
def test_missing_unknown_repeated_or_empty_data_never_passes(backtest, predictions, labels, code):
    assert backtest(predictions, labels).code == code


def test_the_reference_is_marked_as_a_wiring_check(tmbot):
    command = ("eval", "backtest", "--reference", "--corpus", FIXTURES)
    assert "Backtest passed, as a wiring check only." in tmbot(*command).out
    assert tmbot(*command, "--format", "json").json["wiring_check"]


def test_signals_go_through_the_router_and_an_escalated_close_counts_as_a_gap(tmbot):
    zlib = FIXTURES / "zlib"
    card = tmbot(
        "eval", "backtest", "--corpus", zlib, "--engine", zlib / "threat-model.yaml", "--format", "json"
    ).json
    assert (card["ok"], card["n_scored"]) == (True, card["n"])
    assert {card["predictions"][name] for name in card["escalated"]} == {"MODEL-GAP"}
    assert card["rates"]["agreement"]["count"] == card["n"] - len(card["escalated"])
    assert card["agreement_escalated_as_labelled"] == 1 > card["agreement"]


def test_a_reader_that_crashes_is_an_error_rather_than_a_failure_of_the_model(tmbot):
    folder = FIXTURES / "sqlite"
    run = tmbot("eval", "backtest", "--corpus", folder, "--model", folder, "--triage-command", "false")
    assert (run.code, "could not finish" in run.out) == (3, True)


@given(st.lists(st.tuples(st.sampled_from(Disposition), st.sampled_from([*Disposition, "", "nonsense"]))))
def test_a_pass_means_that_every_item_was_answered_and_no_real_one_closed(pairs):
    corpus = [CorpusItem(str(n), truth, Report("", "")) for n, (truth, _) in enumerate(pairs)]
    backtest = Backtest(corpus, PredictedLabels({str(n): label for n, (_, label) in enumerate(pairs)}, ""))
    assert sum(backtest.confusion.values()) + len(backtest.missing) == len(pairs)
    if backtest.outcome is Outcome.PASS:
        assert all(isinstance(label, Disposition) for _, label in pairs)
        assert {label.closes for truth, label in pairs if truth is Disposition.VALID} == {False}
