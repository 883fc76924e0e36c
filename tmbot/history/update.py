"""What a fetch or an import did to a dataset, and how the two commands say it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from tmbot.base.text import counted, shorten
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.views.page import aligned

_MOST_LISTED = 20


@dataclass(frozen=True)
class Update:
    dataset: Dataset
    added: tuple[PastReport, ...]
    changed: tuple[PastReport, ...]  # in their text or their id
    removed: tuple[PastReport, ...]

    @classmethod
    def between(cls, before: Dataset, after: Dataset) -> "Update":
        earlier = {name: past for past in before.reports for name in past.ids}
        later = {name for past in after.reports for name in past.ids}
        pairs = [
            (next((earlier[name] for name in sorted(past.ids) if name in earlier), None), past)
            for past in after.reports
        ]
        return cls(
            after,
            added=tuple(new for old, new in pairs if not old),
            changed=tuple(new for old, new in pairs if old and (old.id, old.report) != (new.id, new.report)),
            removed=tuple(past for past in before.reports if later.isdisjoint(past.ids)),
        )


def update_text(update: Update, path: str) -> str:
    dataset = update.dataset
    vulnerabilities = counted(len(dataset.of_kind(Kind.VULNERABILITY)), "vulnerability", "vulnerabilities")
    lines = [f"{path}: {vulnerabilities} and {counted(len(dataset.of_kind(Kind.CONTROL)), 'control')}."]
    changes = {"Added": update.added, "Changed": update.changed, "Removed": update.removed}
    for heading, reports in changes.items():
        lines += _listing(heading, reports)
    if held := [past for past in dataset.reports if past.held]:
        lines += ["", "Held for review, and in no rate until `tmbot history ratify` has a ruling:"]
        lines += aligned([(past.id, past.held) for past in held], indent="  ")
    if dataset.asked:
        lines += ["", "Sources:", *(f"  {asked}" for asked in dataset.asked)]
    if dataset.notes:
        lines += ["", "Notes:", *(f"  {note}" for note in dataset.notes)]
    if any(changes.values()):
        lines += ["", f"Commit {path}. `tmbot run` replays it, and `tmbot review` has you confirm it."]
    elif dataset.reports:
        lines += ["", "No report was added, changed or removed."]
    return "\n".join(lines)


def update_json(update: Update, path: str) -> dict[str, object]:
    return {
        "schema_version": 1,
        "path": path,
        "vulnerabilities": len(update.dataset.of_kind(Kind.VULNERABILITY)),
        "controls": len(update.dataset.of_kind(Kind.CONTROL)),
        "added": [past.id for past in update.added],
        "changed": [past.id for past in update.changed],
        "removed": [past.id for past in update.removed],
        "held": [{"id": past.id, "reason": past.held} for past in update.dataset.reports if past.held],
        "sources": [asdict(asked) for asked in update.dataset.asked],
        "notes": list(update.dataset.notes),
    }


def _listing(heading: str, reports: Sequence[PastReport]) -> list[str]:
    if not reports:
        return []
    shown = reports[:_MOST_LISTED]
    lines = aligned(
        [(past.id, shorten(past.report.title or past.report.body, 72)) for past in shown], indent="  "
    )
    rest = [f"  and {len(reports) - len(shown):,} more"] if len(reports) > len(shown) else []
    return ["", f"{heading} {len(reports):,}:", *lines, *rest]
