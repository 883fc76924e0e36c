"""What has changed in a repository's row since an earlier table."""

from collections.abc import Iterator
from typing import NamedTuple

from tmbot.base.text import counted, listed
from tmbot.fleet.row import Figures, FleetRow, RowStatus
from tmbot.model.vocabulary import ModelStatus

VULNERABILITIES = ("vulnerability", "vulnerabilities")
_UNREAD = (RowStatus.ERROR, RowStatus.MISSING)


class RowChange(NamedTuple):
    """Each entry is a clause."""

    worse: tuple[str, ...] = ()
    other: tuple[str, ...] = ()


def compare_rows(before: FleetRow | None, now: FleetRow) -> RowChange:
    if not before:
        return RowChange(other=("it is new in the fleet",))
    if now.status in _UNREAD:
        unread = ["it can no longer be measured"] * (before.status not in _UNREAD)
        lost = _worse_model(before.figures, now.figures) if before.figures and now.figures else ()
        return RowChange(worse=(*unread, *lost))
    if before.figures and now.figures:
        worse = [*_worse_history(before.figures, now.figures), *_worse_model(before.figures, now.figures)]
        if not worse and now.status is RowStatus.FAIL and before.status is not RowStatus.FAIL:
            worse = ["it has begun to fail"]
        return RowChange(tuple(worse), tuple(_other(before.figures, now.figures)))
    if before.status in _UNREAD:
        return RowChange(other=("it could not be measured then, so there is nothing to compare with",))
    return RowChange(
        worse=("its model is gone",) * bool(before.figures), other=("it has a model now",) * bool(now.figures)
    )


def _worse_history(before: Figures, now: Figures) -> Iterator[str]:
    if new := [name for name in now.misses if name not in before.misses]:
        yield f"{listed(new)} would now be closed"
    if before.vulnerabilities and not now.vulnerabilities:
        yield "its history is gone"
    elif now.backed.count < before.backed.count:
        yield f"it backs {counted(now.backed.count, *VULNERABILITIES)}, down from {before.backed.count:,}"
    elif now.backed_certainty.confirmed < (confirmed := before.backed_certainty.confirmed):
        yield f"confirmed backings fell from {confirmed:,} to {now.backed_certainty.confirmed:,}"
    if before.vulnerabilities and before.is_detailed and now.no_route > before.no_route:
        yield f"vulnerabilities with no route rose from {before.no_route:,} to {now.no_route:,}"


def _worse_model(before: Figures, now: Figures) -> Iterator[str]:
    if gone := _lost_properties(before, now, reworded=False):
        yield f"{_properties(gone)} gone"
    if now.errors > before.errors:
        yield f"errors rose from {before.errors:,} to {now.errors:,}"
    if before.model_status is ModelStatus.ACCEPTED and now.is_draft:
        yield "its model is no longer accepted"


def _other(before: Figures, now: Figures) -> Iterator[str]:
    if reworded := _lost_properties(before, now, reworded=True):
        yield f"{_properties(reworded)} reworded"
    if before.properties is not None:
        known = set(before.properties.values())
        now_has = (now.properties or {}).items()
        if added := [title for key, title in now_has if key not in before.properties and title not in known]:
            yield f"{_properties(added)} new"
    if now.vulnerabilities and (mended := [name for name in before.misses if name not in now.misses]):
        yield f"{listed(mended)} would no longer be closed"
    if now.vulnerabilities and not before.vulnerabilities:
        yield "it has a history now"
    elif now.backed.count > before.backed.count:
        yield f"it backs {counted(now.backed.count, *VULNERABILITIES)}, up from {before.backed.count:,}"
    if now.errors < before.errors:
        yield f"errors fell from {before.errors:,} to {now.errors:,}"
    if before.is_draft and now.model_status is ModelStatus.ACCEPTED:
        yield "its model has been accepted"


def _lost_properties(before: Figures, now: Figures, *, reworded: bool) -> list[str]:
    """The titles of those whose words are no longer there. One is reworded if a new one has its title."""
    if before.properties is None or now.properties is None:
        return []
    new_titles = {title for key, title in now.properties.items() if key not in before.properties}
    lost = (title for key, title in before.properties.items() if key not in now.properties)
    return [title for title in lost if (title in new_titles) is reworded]


def _properties(titles: list[str]) -> str:
    named = listed([f"“{title.rstrip('.:')}”" for title in titles])
    return f"the property {named} is" if len(titles) == 1 else f"the properties {named} are"
