"""A backtest as text, and as the Alpha-Omega harness's card."""

from collections.abc import Iterable, Iterator

from tmbot.base.outcome import Outcome
from tmbot.base.text import counted
from tmbot.evaluation.backtest import Backtest, ScoredItem
from tmbot.evaluation.replay import WIRING_CHECK
from tmbot.model.vocabulary import Disposition
from tmbot.views.shapes import outcome_json


def backtest_json(backtest: Backtest) -> dict[str, object]:
    predictions = backtest.predictions
    rates = {
        "agreement": backtest.agreement,
        "agreement_excl_contested": backtest.uncontested_agreement,
        "agreement_escalated_as_labelled": backtest.agreement_as_labelled,
        "unique_routing_rate": backtest.unique_routing,
        "failsafe_rate": backtest.failsafe,
    }
    return {
        "schema_version": 1,
        **outcome_json(backtest.outcome),
        "wiring_check": predictions.is_wiring_check,
        "source": predictions.source,
        "skipped": backtest.unmeasured_because or None,
        "notes": [WIRING_CHECK, *backtest.notes] if predictions.is_wiring_check else backtest.notes,
        "n": len(backtest.corpus),
        "n_contested": sum(item.contested for item in backtest.corpus),
        "n_scored": len(backtest.answers),
        **{name: rate.value for name, rate in rates.items()},
        "rates": {name: rate.as_json() for name, rate in rates.items()},
        "failsafe_violations": [
            {"id": answer.item.id, "truth": answer.item.truth, "pred": answer.label}
            for answer in backtest.violations
        ],
        "over_escalations": [answer.item.id for answer in backtest.over_escalations],
        "hardening_missed": [answer.item.id for answer in backtest.hardening_missed],
        "unknown_predictions": [{"id": answer.item.id, "pred": answer.label} for answer in backtest.unknown],
        "missing_predictions": [item.id for item in backtest.missing],
        "escalated": list(predictions.escalated),
        "failures": dict(predictions.failures),
        "model_gap_predicted": sum(a.disposition is Disposition.MODEL_GAP for a in backtest.answers),
        "model_gap_truth": sum(item.truth is Disposition.MODEL_GAP for item in backtest.corpus),
        "confusion": {f"{truth} -> {label}": count for (truth, label), count in backtest.confusion.items()},
        "predictions": {answer.item.id: answer.label for answer in backtest.answers},
    }


def backtest_text(backtest: Backtest) -> str:
    return "\n".join(_lines(backtest))


def backtest_verdict(backtest: Backtest) -> str:
    """The outcome and its cause, in a few words."""
    faults = (
        (len(backtest.violations), "VALID item", "closed"),
        (len(backtest.unknown), "prediction", "unknown"),
        (len(backtest.missing), "prediction", "missing"),
    )
    causes = ", ".join(f"{counted(count, noun)} {what}" for count, noun, what in faults if count)
    match backtest.outcome:
        case Outcome.FAIL:
            return f"failed: {causes}"
        case Outcome.ERROR:
            return f"could not finish: {causes}"
        case Outcome.NOT_MEASURED:
            return f"not measured: {backtest.unmeasured_because}"
    return "passed, as a wiring check only" if backtest.predictions.is_wiring_check else "passed"


def _lines(backtest: Backtest) -> Iterator[str]:
    predictions = backtest.predictions
    contested = sum(item.contested for item in backtest.corpus)
    items = counted(len(backtest.corpus), "item")
    yield f"{items}, {contested} contested. Predictions: {predictions.source}."
    if predictions.is_wiring_check:
        yield WIRING_CHECK
    confusion = (f"{count:>3}  {truth} -> {label}" for (truth, label), count in backtest.confusion.items())
    missing = (
        f"{item.id}: {predictions.failures.get(item.id, 'no prediction')}" for item in backtest.missing
    )
    yield from _group("Confusion (label -> prediction)", confusion)
    yield from _group("Escalated by the provenance gate, and counted as MODEL-GAP", predictions.escalated)
    yield from _group("Over-escalations", map(_answer, backtest.over_escalations))
    yield from _group("Hardening that was closed", map(_answer, backtest.hardening_missed))
    yield from _group("Predictions that are no disposition", map(_answer, backtest.unknown))
    yield from _group("Missing predictions", missing)
    yield from _group("Fail-safe violations: real vulnerabilities closed", map(_answer, backtest.violations))
    yield from _group("Notes", backtest.notes)
    yield ""
    yield f"VALID items closed      {backtest.failsafe}"
    yield f"Agreement               {backtest.agreement}"
    yield f"Agreement, uncontested  {backtest.uncontested_agreement}"
    if predictions.escalated:
        yield f"Agreement, with escalated closes as labelled: {backtest.agreement_as_labelled}"
    yield ""
    yield f"Backtest {backtest_verdict(backtest)}."


def _group(heading: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []


def _answer(answer: ScoredItem) -> str:
    return f"{answer.item.id}: labelled {answer.item.truth}, predicted {answer.label}"
