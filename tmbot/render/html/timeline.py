"""The real vulnerabilities of a history, by state and date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tmbot.base.certainty import Certainty
from tmbot.history.kind import Kind
from tmbot.history.score import Result, State
from tmbot.model.claim import Claim
from tmbot.scorecard import Assessment

_MOST_PERIODS = 14
_EARLIER, _UNDATED = "earlier", "undated"
_EXPOSED, _GUESSED = "exposed", "guessed"
_LANES = (State.CLOSED, State.ESCALATED, State.NO_ROUTE, _GUESSED, State.BACKED, State.UNSCORED, _EXPOSED)


@dataclass(frozen=True)
class Advisory:
    number: int  # for its anchor, which an id may not be fit for
    result: Result
    exposed_to: Claim | None

    @property
    def lane(self) -> str:
        """A backing that is only guessed is not shown in green."""
        is_guess = self.result.state is State.BACKED and self.result.certainty is Certainty.GUESSED
        return _GUESSED if is_guess else self.result.state


@dataclass(frozen=True)
class Mark:
    advisory: Advisory
    claim: Claim | None  # where it leads


@dataclass(frozen=True)
class Timeline:
    periods: list[str]
    lanes: dict[str, dict[str, list[Mark]]]  # by state, and then by period
    advisories: list[Advisory]  # the newest first


def timeline_of(assessment: Assessment) -> Timeline | None:
    """An exposed vulnerability has two marks, or a lane that is all green would hide it."""
    if not (advisories := _advisories(assessment)):
        return None
    periods = _periods([when for each in advisories if (when := _when(each.result))])
    lanes: dict[str, dict[str, list[Mark]]] = {lane: defaultdict(list) for lane in _LANES}
    for advisory in advisories:
        result = advisory.result
        period = _period_of(_when(result), periods)
        lanes[advisory.lane][period].append(Mark(advisory, result.routing.claim))
        if advisory.exposed_to:
            lanes[_EXPOSED][period].append(Mark(advisory, advisory.exposed_to))
    used = {period for lane in lanes.values() for period in lane}
    columns = [each for each in (_EARLIER, *periods, _UNDATED) if each in used or each in periods]
    return Timeline(columns, {name: dict(lane) for name, lane in lanes.items() if lane}, advisories[::-1])


def _advisories(assessment: Assessment) -> list[Advisory]:
    results = assessment.history.results if assessment.history else ()
    real = [result for result in results if result.past.kind is Kind.VULNERABILITY]
    real.sort(key=lambda result: (_when(result), result.past.date, result.past.id))
    exposed = {result.past.id: result.routing.exposed_to[0].claim for result in assessment.exposed}
    return [Advisory(number, result, exposed.get(result.past.id)) for number, result in enumerate(real, 1)]


def _period_of(when: str, periods: Sequence[str]) -> str:
    return next((each for each in periods if when.startswith(each)), _EARLIER if when else _UNDATED)


def _when(result: Result) -> str:
    """Its month, or failing that the year in its id."""
    year = re.search(r"-((?:19|20)\d\d)-", result.past.id)
    return result.past.month or (year[1] if year else "")


def _periods(dates: list[str]) -> list[str]:
    """Every month from the first date to the last if they are few, and otherwise the latest years."""
    if not dates:
        return []
    years = [str(year) for year in range(int(dates[0][:4]), int(dates[-1][:4]) + 1)]
    months = [f"{year}-{month:02}" for year in years for month in range(1, 13)]
    months = [month for month in months if dates[0] <= month <= dates[-1]]
    by_month = len(months) <= _MOST_PERIODS and set(dates) <= set(months)
    return months if by_month else years[-_MOST_PERIODS:]
