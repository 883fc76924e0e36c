"""Grading a model's content with an LLM: blind, calibrated on the golden model, and twice over."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tmbot.authoring.judge import rubric
from tmbot.authoring.judge.blinding import blinded
from tmbot.authoring.judge.judgement import Judgement, Pass
from tmbot.authoring.judge.rubric import BEST_TOTAL, Grades
from tmbot.base.bundled import GOLDEN
from tmbot.base.digest import fingerprint
from tmbot.base.errors import StageError
from tmbot.base.outcome import Outcome
from tmbot.base.tree import FolderTree
from tmbot.llm.prompt import Prompt, quoted
from tmbot.model.companions import PROSE
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel

if TYPE_CHECKING:
    from tmbot.llm.client import Llm

__all__ = ["Judgement", "judge_model"]

_PASSES = 2


class _CannotMeasureError(StageError):
    """Nothing broke, but this judge cannot say anything of this model."""


def judge_model(model: ThreatModel, llm: "Llm | None") -> Judgement:
    if llm is None:
        return Judgement(Outcome.NOT_MEASURED, "no LLM is named to be the judge")
    if llm.missing_key:
        return Judgement(Outcome.NOT_MEASURED, llm.missing_key)
    candidate = blinded(model)
    candidate_id, judge = fingerprint(candidate), llm.settings.model
    try:
        first, second = _passes(candidate, llm)
    except StageError as error:
        outcome = Outcome.NOT_MEASURED if isinstance(error, _CannotMeasureError) else Outcome.ERROR
        return Judgement(outcome, str(error), candidate_id, judge)
    return Judgement.of(first, second, candidate_id=candidate_id, judge=judge)


def _passes(candidate: str, llm: "Llm") -> list[Pass]:
    """Each pass grades the golden and then the candidate, and sees nothing of the other pass."""
    golden = blinded(read_model(FolderTree(GOLDEN), PROSE))
    _require_room(llm, [_prompt(0, candidate)])  # before anything is paid for
    scales = _grade(llm, [_prompt(number, golden) for number in range(_PASSES)])
    if failed := next((scale for scale in scales if not scale.passes), None):
        problem = f"the judge fails the reference model ({failed.total} of {BEST_TOTAL}), so its scale is off"
        raise _CannotMeasureError(problem, remedy="Try a stronger LLM.")
    prompts = [_calibrated(llm, number, candidate, golden, scale) for number, scale in enumerate(scales)]
    return list(map(Pass, scales, _grade(llm, prompts)))


def _calibrated(llm: "Llm", number: int, candidate: str, golden: str, scale: Grades) -> Prompt:
    """The golden itself is shown again if there is room, and the judge's reasons about it in any case."""
    reasons = "\n".join(f"{score.dimension.id}: {score.points}. {score.why}" for score in scale.scores)
    scores = quoted("reference-scores", reasons)
    whole = _prompt(number, candidate, quoted("reference", golden), scores)
    return whole if llm.room_after(whole) >= 0 else _prompt(number, candidate, scores)


def _prompt(number: int, candidate: str, *calibration: str) -> Prompt:
    material = "\n\n".join([*calibration, quoted("candidate", candidate)])
    return Prompt(
        rubric.INSTRUCTIONS,
        material,
        rubric.SCHEMA,
        number,
        objection=rubric.missing_reasons,
    )


def _grade(llm: "Llm", prompts: Sequence[Prompt]) -> list[Grades]:
    _require_room(llm, prompts)
    answers = llm.ask_all(prompts)
    if failure := next((answer.failure for answer in answers if answer.failure), None):
        raise StageError(failure)
    return [Grades.from_answer(answer.value) for answer in answers]


def _require_room(llm: "Llm", prompts: Sequence[Prompt]) -> None:
    """A grade for part of a document would not be a grade for the document."""
    if (over := -min(map(llm.room_after, prompts))) > 0:
        problem = (
            f"the text to grade is about {over:,} tokens too long for a context of {llm.settings.context:,}"
        )
        raise _CannotMeasureError(problem, remedy="Raise the LLM context.")
