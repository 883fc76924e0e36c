"""Why a security team would call a repository's maintainers, and whom first."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from tmbot.base.certainty import Certainties
from tmbot.base.text import capitalized, counted, listed
from tmbot.fleet.row import Figures, FleetRow, RowStatus
from tmbot.fleet.since import VULNERABILITIES, RowChange

OLD_DAYS = 365


class Concern(StrEnum):
    """The most pressing first."""

    MISSES = "misses"
    NO_ROUTE = "no-route"
    WORSE = "worse"
    ESCALATED = "escalated"
    FAILS = "fails"
    UNREAD = "unread"
    NO_MODEL = "no-model"
    DRAFT = "draft"
    OLD = "old"
    NO_HISTORY = "no-history"
    UNCONFIRMED = "unconfirmed"
    NONE = "none"


class _Reason(NamedTuple):
    concern: Concern
    weight: int  # among those with the same concern
    clause: str


@dataclass(frozen=True)
class Call:
    row: FleetRow
    reasons: tuple[_Reason, ...]  # the most pressing first; never empty
    age: int | None  # days since its model last changed
    change: RowChange
    report: str = ""  # the path of its own page, from the table's folder

    @classmethod
    def of(cls, row: FleetRow, today: date, change: RowChange, report: str = "") -> "Call":
        changed = row.figures.changed if row.figures else None
        age = max((today - changed).days, 0) if changed else None
        found = [*_of_status(row), *(_of_figures(row.figures, age) if row.figures else ())]
        if row.figures and not row.figures.vulnerabilities and row.status is not RowStatus.ERROR:
            found.append(_Reason(Concern.NO_HISTORY, 0, "it has no history to replay"))
        if change.worse:
            clause = f"since the earlier table, {listed(change.worse, len(change.worse))}"
            found.append(_Reason(Concern.WORSE, len(change.worse), clause))
        found.sort(key=lambda reason: list(Concern).index(reason.concern))
        return cls(row, tuple(found or [_at_rest(row)]), age, change, report)

    @property
    def concern(self) -> Concern:
        return self.reasons[0].concern

    @property
    def reason(self) -> str:
        """One sentence. A note, which may be several, ends it."""
        clauses = [each.clause for each in sorted(self.reasons, key=lambda each: each.clause.endswith("."))]
        return capitalized("; ".join(clauses)).rstrip(".") + "."

    @property
    def rank(self) -> tuple[list[tuple[int, int]], str, str]:
        """A tie on one reason goes to the next."""
        ranks = [(list(Concern).index(each.concern), -each.weight) for each in self.reasons]
        return [*ranks, (len(Concern), 0)], self.row.name.casefold(), self.row.name


def age_text(days: int) -> str:
    if days < 61:
        return counted(days, "day")
    return counted(days * 12 // 365, "month") if days < 2 * 365 else counted(days // 365, "year")


def _of_status(row: FleetRow) -> Iterator[_Reason]:
    found = row.figures
    if row.status in (RowStatus.ERROR, RowStatus.MISSING):
        yield _Reason(Concern.UNREAD, 0, f"it could not be measured: {row.note}")
    elif row.status is RowStatus.NO_MODEL:
        yield _Reason(Concern.NO_MODEL, 0, row.note[:1].lower() + row.note[1:])
    elif row.status is RowStatus.FAIL and found and not found.misses:
        yield _Reason(Concern.FAILS, found.errors, f"it fails its check: {row.note}")
    elif found and found.errors:
        yield _Reason(Concern.FAILS, found.errors, f"its model has {counted(found.errors, 'error')}")
    elif found and found.is_detailed and not (found.properties or found.closing_claims):
        yield _Reason(Concern.NO_MODEL, 1, "no property and no closing claim was read in its model")


def _of_figures(found: Figures, age: int | None) -> Iterator[_Reason]:
    vulnerabilities = counted(found.vulnerabilities, *VULNERABILITIES)
    if found.misses:
        verb = "may" if found.misses_certainty.are_guesses_alone else "would"
        clause = f"it {verb} close {listed(found.misses)}{_known_as(found.misses_certainty)}"
        yield _Reason(Concern.MISSES, len(found.misses), clause)
    if count := found.no_route:
        clause = f"{count:,} of {vulnerabilities} {'has' if count == 1 else 'have'} no route"
        is_bare = found.is_detailed and not found.properties
        why = ", as no property was read in its model" if is_bare else _known_as(found.no_route_certainty)
        yield _Reason(Concern.NO_ROUTE, count, clause + why)
    if count := found.escalated:
        yield _Reason(
            Concern.ESCALATED,
            count,
            f"{count:,} may fall under a closing claim that is unconfirmed or hedged",
        )
    if found.is_draft:
        asked = f" with {counted(found.open_questions, 'open question')}" if found.open_questions else ""
        yield _Reason(Concern.DRAFT, found.open_questions, f"its model is a draft{asked}")
    if age and age > OLD_DAYS:
        yield _Reason(Concern.OLD, age, f"its model has not changed for {age_text(age)}")


def _at_rest(row: FleetRow) -> _Reason:
    """For a row with nothing against it. A guess is no reason to leave it alone."""
    if not (found := row.figures) or row.status is not RowStatus.PASS:
        return _Reason(Concern.UNCONFIRMED, 0, row.note or "nothing is known against it")
    backs = f"it backs {found.backed.count:,} of {counted(found.backed.total, *VULNERABILITIES)}"
    if unconfirmed := found.backed.count - found.backed_certainty.confirmed:
        clause = f"{backs}{_known_as(found.backed_certainty)}, with {unconfirmed:,} left to confirm"
        return _Reason(Concern.UNCONFIRMED, unconfirmed, clause)
    return _Reason(Concern.NONE, 0, f"{backs}, as its maintainers confirmed")


def _known_as(counts: Certainties) -> str:
    return " (a guess)" if counts.are_guesses_alone else f" ({counts})" * any(counts)
