"""An LLM's grades. Nothing is paid for a model that a change leaves alone."""

from typing import TYPE_CHECKING

from tmbot.base.outcome import Outcome
from tmbot.job.stages import Examined, Job, Results
from tmbot.scorecard import StageResult

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult | None:
    judgement = job.options.judge and job.options.judge(examined.model)
    return StageResult.of(judgement, judgement.outcome) if judgement else None


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult | None:
    """The difference is whether the judge fails the base too."""
    judge, before = job.options.judge, comparison.before
    if not (judge and comparison.after and comparison.edits_model):
        return None
    judgement = judge(comparison.after)
    if judgement.outcome is Outcome.FAIL and before and judge(before).outcome is Outcome.FAIL:
        return StageResult(judgement, difference=True)
    return StageResult.of(judgement, judgement.outcome)
