"""What two passes of the judge come to. Every total and verdict is worked out here, never by the judge."""

from dataclasses import dataclass
from typing import Any

from tmbot.authoring.judge.rubric import BEST_TOTAL, DISAGREEMENT, PASS_MARK, Grades, RubricDimension
from tmbot.base.outcome import Outcome


@dataclass(frozen=True)
class Pass:
    golden: Grades  # what this pass gave the reference model
    candidate: Grades

    def as_json(self) -> dict[str, Any]:
        grades = self.candidate
        return {
            "calibration_golden_total": self.golden.total,
            "scores": {
                score.dimension.id: {"score": score.points, "why": score.why} for score in grades.scores
            },
            "total": grades.total,
            "hard_fail": grades.hard_fail,
            "verdict": "pass" if grades.passes else "fail",
            "notes": grades.notes,
        }


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    summary: str  # one line
    candidate_id: str = ""  # a digest of the text that was graded
    judge: str = ""  # the LLM's name
    passes: tuple[Pass, ...] = ()  # two, or none

    @classmethod
    def of(cls, first: Pass, second: Pass, *, candidate_id: str, judge: str) -> "Judgement":
        return cls(*_decide(first.candidate, second.candidate), candidate_id, judge, (first, second))

    @property
    def disagreements(self) -> list[RubricDimension]:
        return _disagreements(*(each.candidate for each in self.passes)) if self.passes else []

    @property
    def verdict(self) -> str:
        undecided = self.passes and self.outcome is Outcome.NOT_MEASURED
        return "needs-review" if undecided else self.outcome.value

    def as_json(self) -> dict[str, Any]:
        """The scores at the top are those of the stricter pass."""
        unscored = dict.fromkeys(("calibration_golden_total", "scores", "total", "hard_fail", "notes"))
        stricter = min(self.passes, key=_leniency).as_json() if self.passes else unscored
        return {
            "schema_version": 1,
            "outcome": self.outcome.value,
            "ok": self.outcome is Outcome.PASS,
            "summary": self.summary,
            "candidate_id": self.candidate_id or None,
            "judge": self.judge or None,
            **stricter,
            "verdict": self.verdict,
            "disagreements": [dimension.id for dimension in self.disagreements],
            "passes": [each.as_json() for each in self.passes],
        }


def _decide(first: Grades, second: Grades) -> tuple[Outcome, str]:
    totals = f"{first.total} and {second.total} of {BEST_TOTAL}"
    apart = _ids(_disagreements(first, second))
    if not (first.passes or second.passes):
        zeros = _ids([*first.zeros, *second.zeros])
        hard = ", a hard fail" if first.hard_fail or second.hard_fail else ""
        why = f"0 on {zeros}{hard}" if zeros else f"the pass mark is {PASS_MARK}"
        return Outcome.FAIL, f"{totals}; {why}" + (f"; the passes differ on {apart}" if apart else "")
    if apart or first.passes != second.passes:
        return (
            Outcome.NOT_MEASURED,
            f"{totals}; the passes differ on {apart or 'the verdict'}, so a person must decide",
        )
    return Outcome.PASS, f"{totals}; the pass mark is {PASS_MARK}"


def _disagreements(first: Grades, second: Grades) -> list[RubricDimension]:
    pairs = zip(first.scores, second.scores, strict=True)
    return [one.dimension for one, other in pairs if abs(one.points - other.points) >= DISAGREEMENT]


def _leniency(each: Pass) -> tuple[bool, bool, int]:
    return not each.candidate.hard_fail, each.candidate.passes, each.candidate.total


def _ids(dimensions: list[RubricDimension]) -> str:
    return ", ".join(sorted({dimension.id for dimension in dimensions}))
