"""The eval rows that a repository keeps, against its model's claims."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tmbot.base.errors import InputError
from tmbot.base.outcome import Outcome
from tmbot.evaluation.retrieval.claims import ClaimRetriever
from tmbot.evaluation.retrieval.loading import load_rows
from tmbot.evaluation.retrieval.scoring import Retrieval, evaluate
from tmbot.job.stages import Examined, Job, Results
from tmbot.scorecard import StageResult

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult | None:
    rows = load_rows(job.trusted, job.config, examined.entry)
    return _result(evaluate(rows, ClaimRetriever(examined.model))) if rows else None


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult | None:
    before, after = comparison.before, comparison.after
    if not (before and after):  # the base's rows were written for its own models
        return None
    try:
        rows = load_rows(job.trusted, job.config, comparison.entry._replace(path=before.path))
    except InputError as error:  # or no change that mends them could pass
        return _result(Retrieval("", skipped=f"the base's rows cannot be read: {error}"))
    if not rows:
        return None
    was, now = evaluate(rows, ClaimRetriever(before)), evaluate(rows, ClaimRetriever(after, before))
    pairs = zip(was.scores, now.scores, strict=True)
    failed_base = frozenset(new.row.name for old, new in pairs if new.is_no_worse_than(old))
    return _result(replace(now, failed_base=failed_base))


def _result(retrieval: Retrieval) -> StageResult:
    return StageResult(retrieval, Outcome.fail_if(retrieval.broken), retrieval.measured)
