"""One report for each vulnerability, however many databases describe it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tmbot.history.advisories import LeftOut
from tmbot.history.dataset import FILE, PastReport


def merge_aliases(reports: Sequence[PastReport]) -> list[PastReport]:
    """Join the reports that share an id, directly or through others. The fullest text is kept."""
    return [merged(_fullest_first(group)) for group in connected(reports)]


def refreshed(known: Sequence[PastReport], fresh: Sequence[PastReport]) -> list[PastReport]:
    """A report that is known keeps its source, so its text changes only when that source changes it."""
    is_known = set(map(id, known))
    reports = []
    for group in connected([*known, *fresh]):
        old = [past for past in group if id(past) in is_known]
        new = _fullest_first(past for past in group if id(past) not in is_known)
        updates = [past for past in new if old and _same_source(past.source, old[0].source)]
        reports.append(merged([*updates, *old, *new]) if new or len(old) > 1 else old[0])
    return reports


def connected(reports: Sequence[PastReport]) -> list[list[PastReport]]:
    """The connected components under "shares an id", each in the order given."""
    leaders = list(range(len(reports)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[str, int] = {}
    for index, past in enumerate(reports):
        for name in past.ids:
            leaders[leader(index)] = leader(first_with.setdefault(name, index))
    groups: dict[int, list[PastReport]] = {}
    for index, past in enumerate(reports):
        groups.setdefault(leader(index), []).append(past)
    return list(groups.values())


def merged(group: Sequence[PastReport]) -> PastReport:
    """The first of the group that has text, with what the others add to it."""
    best = next((past for past in group if past.report.text), group[0])
    ids = {name.casefold(): name for past in reversed(group) for name in (*past.aliases, past.id)}
    own = {past.id.casefold() for past in group}
    name, *aliases = sorted(ids.values(), key=lambda name: (_rank(name), name.casefold() not in own, name))
    paired = next((past for past in group if past.episode), best)
    fixed = next((past for past in group if past.fix_commit), best)
    is_disputed = any(past.contested and not past.held for past in group)
    held = best.held if all(past.held for past in group) else ""  # one record that is surely its own will do
    return replace(
        best,
        id=name,
        aliases=tuple(sorted(aliases)),
        date=min((past.date for past in group if past.date), key=_earliest, default=""),
        url=best.url or _first(past.url for past in group),
        episode=paired.episode,
        shared_with=paired.shared_with,
        contested=is_disputed or bool(held),
        held=held,
        truth=_first(past.truth for past in group),
        fix_commit=fixed.fix_commit,
        parent_commit=_first(past.parent_commit for past in group if past.fix_commit == fixed.fix_commit),
    )


def without_retracted(reports: Iterable[PastReport], left_out: Iterable[LeftOut]) -> list[PastReport]:
    """A database may withdraw its copy of a real flaw, so a report goes only when its own record does."""
    retracted = [entry for entry in left_out if entry.retracted]
    ids = {entry.id.casefold() for entry in retracted}
    records = {(entry.id.casefold(), entry.source) for entry in retracted}

    def is_retracted(past: PastReport) -> bool:
        best_known = {name for name in past.ids if _rank(name) == _rank(past.id)}
        from_a_service = not past.source.startswith(FILE)  # one file can hold many records
        return best_known <= ids or (
            from_a_service and any((name, past.source) in records for name in past.ids)
        )

    return [past for past in reports if not is_retracted(past)]


def _fullest_first(reports: Iterable[PastReport]) -> list[PastReport]:
    return sorted(reports, key=lambda past: (-len(past.report.text), past.id, past.source))


def _same_source(one: str, other: str) -> bool:
    return one == other or (one.startswith(FILE) and other.startswith(FILE))


def _rank(name: str) -> int:
    """People know a vulnerability by its CVE id, and failing that by GitHub's."""
    return next((rank for rank, prefix in enumerate(("CVE-", "GHSA-")) if name.upper().startswith(prefix)), 2)


def _earliest(date: str) -> str:
    return f"{date}-99"[:10]  # a day says more than its month alone


def _first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")
