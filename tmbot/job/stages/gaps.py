"""What the model leaves open. It informs, and never objects."""

from typing import TYPE_CHECKING

from tmbot.gaps import find_gaps
from tmbot.job.stages import Examined, Job, Results
from tmbot.scorecard import StageResult

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult:
    return StageResult(find_gaps(examined.model))


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult:
    return StageResult(find_gaps(comparison.model))
