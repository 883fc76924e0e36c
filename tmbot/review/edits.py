"""An edit of the model or the settings. It is written only after its diff and its effect have been shown."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from tmbot.authoring.proposing import Offer
from tmbot.base.files import write_files
from tmbot.base.text import decode
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.ratifying import RulingDraft, changing_rulings, to_ruling, with_rulings, without_ruling
from tmbot.history.score import TO_RENEW, Result, RulingState
from tmbot.model.threat_model import ThreatModel
from tmbot.review.diffs import hunks
from tmbot.review.project import ReviewedProject, replayed
from tmbot.review.reports import title_of
from tmbot.review.sitting import Saved, Sitting
from tmbot.views.shapes import Json


class PendingEdit(NamedTuple):
    saved: Saved
    files: Mapping[str, bytes]
    model: ThreatModel | None = None  # as it would be read; None if the edit leaves it alone
    verdicts: tuple[tuple[PastReport, RulingDraft], ...] = ()  # the rulings that go with it
    forgotten: tuple[PastReport, ...] = ()  # whose rulings it does away with
    notes: tuple[str, ...] = ()
    still_offered: Offer | None = None  # afterwards, if that need not be worked out again

    def ruled(self, dataset: Dataset) -> Dataset:
        """The dataset with the rulings that it would have afterwards."""
        if not self.model:
            return dataset
        rulings = [(to_ruling(past, verdict, self.model), past) for past, verdict in self.verdicts]
        return with_rulings(reduce(without_ruling, self.forgotten, dataset), rulings)


def preview_json(project: ReviewedProject, edit: PendingEdit) -> Json:
    tree = project.tree
    files = [
        {
            "path": path,
            "hunks": list(hunks(tree.read_text(path) if tree.is_file(path) else "", decode(content, path))),
            "is_derived": bool(edit.model and path not in edit.model.paths),
        }
        for path, content in edit.files.items()
    ]
    return {
        "files": files,
        "notes": edit.notes,
        "confirms": [title_of(past) for past, _ in edit.verdicts],
        "forgets": [past.id for past in edit.forgotten],
        "replayed": len(project.dataset.reports) if edit.model else None,
        "moves": _moves(project, replayed(edit.model, edit.ruled(project.dataset))) if edit.model else [],
    }


def write_edit(sitting: Sitting, edit: PendingEdit) -> None:
    project = sitting.project
    contents = {project.tree.locate(path): content for path, content in edit.files.items()}
    rulings = [project.rulings_file] if edit.verdicts or edit.forgotten else []
    with sitting.saving(edit.saved, [*contents, *rulings]):
        write_files(contents)
        if rulings:
            changing_rulings(project.history, project.dataset, edit.ruled)
    if edit.still_offered:
        sitting.project.offer = edit.still_offered


def _moves(project: ReviewedProject, after: Mapping[str, Result]) -> list[Json]:
    """Each report whose state would change, or whose ruling would no longer hold. Harm comes first."""
    moves = [
        {
            "id": name,
            "is_vulnerability": now.past.kind is Kind.VULNERABILITY,
            "before": was.state,
            "after": now.state,
            "harm": _harm(was, now),
        }
        for name, was in project.results.items()
        if (now := after[name]).state is not was.state or _harm(was, now)
    ]
    return sorted(moves, key=lambda move: not move["harm"])


def _harm(was: Result, now: Result) -> str:
    if now.is_miss and not was.is_miss:
        return "a miss, which fails the replay"
    if now.cries_wolf and not was.cries_wolf:
        return "you rejected it, and it would be called valid"
    is_unsettled = now.ruling_state in TO_RENEW
    return (
        "its ruling would need renewing" if is_unsettled and was.ruling_state is RulingState.RATIFIED else ""
    )
