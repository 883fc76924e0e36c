"""The replay of past reports. A change answers for those that it routes differently."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tmbot.base.errors import InputError
from tmbot.base.outcome import Outcome
from tmbot.change.claims import ClaimChange
from tmbot.change.edit_direction import EditEffect
from tmbot.change.flips import Flip, HistoryChange, NewExposure, find_exposures, find_flips
from tmbot.history.dataset import Dataset
from tmbot.history.kind import Kind
from tmbot.history.replay import replay as replay_dataset
from tmbot.history.score import HistoryScore
from tmbot.job.datasets import Cause, Missing
from tmbot.job.options import Need
from tmbot.job.stages import Examined, Job, Results
from tmbot.model.threat_model import ThreatModel
from tmbot.scorecard import Stage, StageResult
from tmbot.triage.builtin import BuiltinReader
from tmbot.triage.reading import Reader
from tmbot.triage.router import MOST_EXPOSURES

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


def run(job: Job, examined: Examined) -> StageResult:
    dataset = job.datasets.of(examined.entry)
    if isinstance(dataset, Missing):
        return _without_dataset(job, dataset)
    score = _Replay(job, dataset).of(examined.model)
    return StageResult(score, Outcome.fail_if(score.outcome is Outcome.FAIL), score.measured)


def compare(job: Job, comparison: "Comparison", earlier: Results) -> StageResult:
    reader = job.options.reader
    if comparison.deletes_model:
        return _moot("the model is deleted")
    if not comparison.edits_model and reader and not reader.is_deterministic:
        return _moot("the model is untouched, so the reader was not asked again")
    dataset = job.datasets.of(comparison.entry)
    if isinstance(dataset, Missing):
        if dataset.cause is Cause.UNREADABLE and _mends_dataset(job, comparison):
            return _unmeasured(f"this change mends the base's unreadable dataset: {dataset.reason}")
        if dataset.cause is not Cause.OUTAGE:
            return _without_dataset(job, dataset)
        # An edit of the model must not be merged unseen, and a change to code alone need not wait.
        return _unable(dataset.reason) if comparison.edits_model else _moot(dataset.reason)
    replay = _Replay(job, dataset)
    score = replay.of(comparison.model)
    if dataset.shortfall and comparison.edits_model:
        score = score._replace(error=score.error or dataset.shortfall)
    difference = _difference(replay, comparison, score) if comparison.edits_model else HistoryChange()
    # A base that fails has been measured, even if the change routes nothing else.
    is_failing = score.outcome is Outcome.FAIL and not score.error
    measured = Outcome.PASS if is_failing else score.measured
    return StageResult(score, Outcome.fail_if(difference.fails), measured, difference)


def _without_dataset(job: Job, missing: Missing) -> StageResult:
    if missing.cause is Cause.UNREADABLE:
        return _unable(f"the base's dataset cannot be read: {missing.reason}")
    if missing.cause is not Cause.NONE_KEPT and job.options.need(Stage.HISTORY) is Need.REQUIRED:
        return _unable(missing.reason)
    return _unmeasured(missing.reason)


def _unmeasured(reason: str) -> StageResult:
    return StageResult(HistoryScore(skipped=reason), measured=Outcome.NOT_MEASURED)


def _moot(reason: str) -> StageResult:
    return _unmeasured(reason)._replace(is_moot=True)


def _unable(reason: str) -> StageResult:
    return StageResult(HistoryScore(error=reason), measured=Outcome.ERROR)


def _mends_dataset(job: Job, comparison: "Comparison") -> bool:
    """Or no change that mends it could pass."""
    path = job.options.history_path_of(comparison.entry)
    if not comparison.edits_dataset(path):
        return False
    try:
        job.datasets.committed(comparison.code.head, path)
    except InputError:
        return False
    return True


class _Replay:
    def __init__(self, job: Job, dataset: Dataset) -> None:
        self.reader: Reader = job.options.reader or BuiltinReader()
        self._job = job
        self._dataset = dataset

    def of(self, model: ThreatModel, *, only: Collection[str] | None = None, repeat: int = 0) -> HistoryScore:
        """`only` picks reports by id."""
        dataset, options = self._dataset, self._job.options
        if only is not None:
            dataset = replace(dataset, reports=tuple(past for past in dataset.reports if past.id in only))
        threshold = options.cry_wolf_threshold
        return replay_dataset(
            model,
            dataset,
            self.reader,
            cry_wolf_threshold=self._job.config.cry_wolf_threshold if threshold is None else threshold,
            repeat=repeat,
            progress=options.progress,
        )


def _difference(replay: _Replay, comparison: "Comparison", now: HistoryScore) -> HistoryChange:
    before, model = comparison.before, comparison.model
    if not before:
        return HistoryChange(new_misses=tuple(now.misses), newly_cries_wolf=now.cries_wolf_too_often)
    was = replay.of(before)
    flips = _confirmed(replay, find_flips(was, now, comparison.claims), before, model)
    if not comparison.claims:
        return HistoryChange(flips=tuple(replace(flip, has_same_words=True) for flip in flips))
    return HistoryChange(
        flips=tuple(sorted(flips, key=lambda flip: not flip.fails)),
        new_misses=tuple(flip.head for flip in flips if flip.confirmed and flip.is_new_miss),
        newly_cries_wolf=now.cries_wolf_too_often and not was.cries_wolf_too_often,
        exposures=tuple(_exposures(replay, now, comparison.claims, model)),
    )


def _exposures(
    replay: _Replay, now: HistoryScore, edits: Sequence[ClaimChange], model: ThreatModel
) -> list[NewExposure]:
    """A ruling lists few claims. Where older ones fill the list, the report is read without those."""
    still_open = [result for result in now.scored(Kind.VULNERABILITY) if not result.is_miss]
    found = list(find_exposures(still_open, edits))
    crowded = {each.past.id for each in still_open if len(each.routing.exposed_to) == MOST_EXPOSURES}
    crowded -= {exposure.result.past.id for exposure in found}
    riskier = {edit.after for edit in edits if edit.effect is EditEffect.CLOSES_MORE and edit.claim.closes}
    if crowded and riskier and replay.reader.is_deterministic:
        claims = tuple(claim for claim in model.claims if claim in riskier or not claim.can_be_cited)
        found += find_exposures(replay.of(model._replace(claims=claims), only=crowded).results, edits)
    return found


def _confirmed(
    replay: _Replay, flips: Sequence[Flip], before: ThreatModel, model: ThreatModel
) -> Sequence[Flip]:
    """A reader whose answers can vary reads each flipped report once more, on both sides."""
    if replay.reader.is_deterministic or not flips:
        return flips
    flipped = {flip.id for flip in flips}
    was, now = (replay.of(side, only=flipped, repeat=1) for side in (before, model))
    again = {(flip.id, flip.head.state) for flip in find_flips(was, now, ())}
    unread = {result.past.id for result in (*was.results, *now.results) if result.routing.failure}
    return [
        replace(flip, confirmed=(flip.id, flip.head.state) in again or flip.id in unread) for flip in flips
    ]
