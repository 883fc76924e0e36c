"""The outcome of a change as a whole: whether a person has to look, and whether it may be merged at all."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.errors import InputError
from tmbot.base.outcome import Outcome
from tmbot.base.target import Target
from tmbot.change.summary import Change
from tmbot.config import HISTORY_FOLDER, ReviewPolicy, read_config
from tmbot.history.score import RulingState
from tmbot.job.selection import existing_model
from tmbot.job.stages import Job
from tmbot.model.threat_model import CORRECTIONS_PATH
from tmbot.scorecard import StageResult

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison


class ChangeReview(NamedTuple):
    """What a change asks of a maintainer, and what stands in the way of merging it."""

    is_required: bool = False  # by the settings
    renewal: str = ""  # the command that renews the rulings on the claims that it edits
    breakages: tuple[str, ...] = ()  # what no run could read once the change is merged
    merged_into: str = ""  # the tip of the base, if the change fares worse there than where it branched off
    unmerged_because: str = ""  # why it could not be tried there


def reviewed(job: Job, comparison: "Comparison", change: Change) -> StageResult:
    is_required = job.config.review is ReviewPolicy.REQUIRED
    review = ChangeReview(is_required, _renewal(job, comparison, change), tuple(_breakages(job, comparison)))
    if review.breakages:  # every later run would stop at it, so it is not for anyone to accept
        return StageResult(change, Outcome.FAIL, Outcome.ERROR, review)
    if change.guarded or (change.needs_review and is_required):
        return StageResult(change, Outcome.FAIL, difference=review)
    return StageResult(
        change, Outcome.NOT_MEASURED if change.needs_review else Outcome.PASS, difference=review
    )


def _renewal(job: Job, comparison: "Comparison", change: Change) -> str:
    """To be run at the top of the change's checkout. A ruling whose claim is gone cannot be renewed."""
    lost = {flip.id for flip in change.history.flips if flip.head.ruling_state is RulingState.LOST}
    lost.update(
        name
        for each in change.guarded
        if each.edit.before in each.edit.touches and not each.edit.after
        for name in each.ids
    )
    if not (ids := sorted({name for each in change.guarded for name in each.ids} - lost)):
        return ""
    command = ["tmbot", "history", "ratify", *ids, "--renew"]
    if (
        existing_model(Target(comparison.code.head, ""), read_config(comparison.code.head))
        != comparison.model.path
    ):
        command += ["--model", comparison.model.path]
    if job.options.history_path:
        command += ["--history", job.options.history_path]
    return shlex.join(command)


def _breakages(job: Job, comparison: "Comparison") -> Iterator[str]:
    for read in _reads_after_merging(job, comparison):
        try:
            read()
        except InputError as error:
            yield str(error)


def _reads_after_merging(job: Job, comparison: "Comparison") -> Iterator[Callable[[], object]]:
    """The check takes these files from the base, so nothing else would open the change's own."""
    code, head = comparison.code, comparison.code.head
    config, edits_settings = read_config(head), comparison.edits_settings
    if edits_settings:
        yield from (partial(head.read, entry.path) for entry in config.models)
    if code.edits(CORRECTIONS_PATH) and head.is_file(CORRECTIONS_PATH):
        from tmbot.model.corrections import parse_corrections

        yield lambda: parse_corrections(head.read_text(CORRECTIONS_PATH))
    if comparison.deletes_model:
        return
    entry = comparison.entry_after
    dataset = job.options.history_path_of(entry)
    if edits_settings or comparison.edits_dataset(dataset):
        from tmbot.history.loading import load_dataset

        if entry.history != HISTORY_FOLDER or head.is_file(dataset) or head.is_folder(dataset):
            yield partial(load_dataset, head, dataset)
    if edits_settings or code.edits(entry.evals):
        from tmbot.evaluation.retrieval.loading import load_rows

        yield partial(load_rows, head, config, entry)
