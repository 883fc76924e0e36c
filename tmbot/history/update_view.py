"""What `history fetch` and `history import` say."""

from collections.abc import Sequence

from tmbot.base.text import counted, shorten
from tmbot.history.dataset import PastReport
from tmbot.history.kind import Kind
from tmbot.history.update import Update
from tmbot.views.page import aligned

_MOST_LISTED = 20


def update_text(update: Update, path: str) -> str:
    dataset = update.dataset
    vulnerabilities = counted(len(dataset.of_kind(Kind.VULNERABILITY)), "vulnerability", "vulnerabilities")
    lines = [f"{path}: {vulnerabilities} and {counted(len(dataset.of_kind(Kind.CONTROL)), 'control')}."]
    changes = {"Added": update.added, "Changed": update.changed, "Removed": update.removed}
    for heading, reports in changes.items():
        lines += _listing(heading, reports)
    if dataset.notes:
        lines += ["", "Notes:", *(f"  {note}" for note in dataset.notes)]
    if any(changes.values()):
        lines += ["", f"Commit {path}. `tmbot run` replays it, and `tmbot history ratify` records rulings."]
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
