"""Predictions against consensus, over cases of one support class. Here alone the two tasks differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from tmbot.base.stats import Rate
from tmbot.base.text import counted
from tmbot.holdout.manifest import LabelledCase
from tmbot.holdout.metrics import Binary, Confusion
from tmbot.holdout.predicted_case import PredictedCase, Prediction
from tmbot.holdout.task import DISPOSITIONS, PACKS, Task
from tmbot.model.vocabulary import Disposition

_OWN_LABEL = "other"  # a closing label of the model's own
_REQUIRED, _CANDIDATE = "required", "candidate"


@dataclass(frozen=True)
class ScoredLabel:
    name: str  # of the report or pack
    truth: str
    answer: Prediction


@dataclass(frozen=True)
class ScoredCase:
    predicted: PredictedCase
    framework: str
    items: tuple[ScoredLabel, ...]

    @classmethod
    def of(cls, case: LabelledCase, predicted: PredictedCase) -> "ScoredCase":
        items = (
            ScoredLabel(rating.item, rating.consensus, predicted.answers[rating.item])
            for rating in case.ratings
        )
        return cls(predicted, case.framework, tuple(items))

    def items_where(self, test: Callable[[ScoredLabel], bool]) -> list[str]:
        return sorted(item.name for item in self.items if test(item))


@dataclass(frozen=True)
class Aggregate:
    counts: dict[str, int]
    rates: dict[str, Rate]
    classes: dict[str, Binary]
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)  # truth, then prediction
    weaknesses: tuple[str, ...] = ()  # why these figures could not carry a headline

    @property
    def case_count(self) -> int:
        return self.counts["case_count"]

    def as_json(self, task: Task) -> dict[str, object]:
        classes = {label: binary.as_json() for label, binary in self.classes.items()}
        return {
            **self.counts,
            **{name: rate.value for name, rate in self.rates.items()},
            **(classes if task is PACKS else {"per_disposition": classes}),  # as ContextSec lays them out
            "rates": {name: rate.as_json() for name, rate in self.rates.items()},
            **({"confusion_counts": self.confusion} if self.confusion else {}),
        }


def aggregate(task: Task, cases: Sequence[ScoredCase]) -> Aggregate:
    return _packs(cases) if task is PACKS else _dispositions(cases)


def one_pack(pack: str, cases: Sequence[ScoredCase]) -> Aggregate:
    confusion = _confusion(item for case in cases for item in case.items if item.name == pack)
    classes = {label: confusion.binary(label) for label in (_REQUIRED, _CANDIDATE)}
    return Aggregate({"case_count": len(cases)}, {"label_accuracy": confusion.equal}, classes)


def mistakes(task: Task, case: ScoredCase) -> dict[str, list[str]]:
    if task is PACKS:
        predicted = set(case.items_where(lambda item: item.answer.label == _REQUIRED))
        required = set(case.items_where(lambda item: item.truth == _REQUIRED))
        return {
            "false_required_packs": sorted(predicted - required),
            "missed_required_packs": sorted(required - predicted),
        }
    return {
        "wrongly_closed": case.items_where(lambda item: item.answer.closes and not _rejected(item)),
        "cried_wolf": case.items_where(lambda item: _rejected(item) and _alarms(item)),
        "unscored": case.items_where(lambda item: bool(item.answer.failure)),
    }


def _packs(cases: Sequence[ScoredCase]) -> Aggregate:
    def exact(view: Callable[[str], object]) -> Rate:
        return _share(
            all(view(item.truth) == view(item.answer.label) for item in case.items) for case in cases
        )

    items = [item for case in cases for item in case.items]
    confusion = _confusion(items)
    required = confusion.binary(_REQUIRED)
    counts = {
        "case_count": len(cases),
        "false_required_count": required.false_positive,
        "safety_critical_truth_count": required.recall.total,
        "unknown_truth_count": confusion.given("unknown", 0).count,
    }
    rates = {
        "exact_label_set_accuracy": exact(lambda label: label),
        # ContextSec says `inactive` only when told so, where a reviewer says it on seeing nothing.
        "exact_label_set_accuracy_unknown_as_inactive": exact(
            lambda label: label.replace("unknown", "inactive")
        ),
        "exact_required_set_accuracy": exact(lambda label: label == _REQUIRED),
        "exact_candidate_set_accuracy": exact(lambda label: label == _CANDIDATE),
        "safety_critical_required_recall": required.recall,  # all 16 packs are safety-critical
    }
    earned = _confusion(item for item in items if item.name != "foundation")  # which is always required
    classes = {
        _REQUIRED: required,
        "required_without_foundation": earned.binary(_REQUIRED),
        _CANDIDATE: confusion.binary(_CANDIDATE),
    }
    return Aggregate(counts, rates, classes, confusion.table(PACKS.labels))


def _dispositions(cases: Sequence[ScoredCase]) -> Aggregate:
    reports = [item for case in cases for item in case.items]
    items = [item for item in reports if not item.answer.failure]
    valid = [item for item in items if item.truth == Disposition.VALID]
    rejected = [item for item in items if _rejected(item)]
    confusion, unscored = _confusion(items), len(reports) - len(items)
    rates = {
        "accuracy": confusion.equal,
        "accuracy_escalated_as_gap": _share(item.truth == _after_the_gate(item.answer) for item in items),
        "failsafe_rate": _share(item.answer.closes for item in valid),  # violations, as in a backtest
        "catch_rate": _share(not item.answer.closes for item in valid),
        "kept_open_rate": _share(not item.answer.closes for item in items if not _rejected(item)),
        "backed_rate": _share(item.answer.label == Disposition.VALID for item in valid),
        "cry_wolf_rate": _share(map(_alarms, rejected)),
        "rejected_closed_rate": _share(item.answer.closes for item in rejected),
    }
    weaknesses = []
    if unscored:  # or failing on the hard ones would raise every rate
        weaknesses.append(f"{counted(unscored, 'report')} in supported cases went unscored")
    if items and all(item.answer.label == Disposition.MODEL_GAP for item in items):
        weaknesses.append("no report in a supported case was routed to any claim")
    return Aggregate(
        {"case_count": len(cases), "report_count": len(reports), "unscored_count": unscored},
        rates,
        {label: confusion.binary(label) for label in DISPOSITIONS.labels},
        confusion.table((*DISPOSITIONS.labels, _OWN_LABEL)),
        tuple(weaknesses),
    )


def _after_the_gate(answer: Prediction) -> str:
    """As a backtest counts it: an escalated close leaves the report open."""
    return Disposition.MODEL_GAP if answer.escalated else answer.label


def _rejected(item: ScoredLabel) -> bool:
    return Disposition(item.truth).closes


def _alarms(item: ScoredLabel) -> bool:
    return bool(item.answer.label) and Disposition(item.answer.label).alarms


def _confusion(items: Iterable[ScoredLabel]) -> Confusion:
    return Confusion.of((item.truth, item.answer.label or _OWN_LABEL) for item in items)


def _share(outcomes: Iterable[bool]) -> Rate:
    listed = list(outcomes)
    return Rate(sum(listed), len(listed))
