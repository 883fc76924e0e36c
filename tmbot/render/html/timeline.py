"""The real vulnerabilities of a history, by state and date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from tmbot.base.certainty import Certainty
from tmbot.history.kind import Kind
from tmbot.history.score import Result, State
from tmbot.scorecard import Assessment
from tmbot.triage.reading import Match

_MOST_PERIODS = 14
_LONGEST_TEXT = 10_000  # characters of one advisory
_EARLIER, _UNDATED = "earlier", "undated"


class Lane(Enum):
    """In the order that they are shown. The first value is a class of the page, and part of an anchor."""

    CLOSED = "closed", "✗", "wrongly closed", "a claim of the model would turn it away", "Would close"
    ESCALATED = "escalated", "▲", "escalated", "the claim against it is unconfirmed or hedged", "Escalates"
    NO_ROUTE = "no-route", "○", "no route", "no promise was found that covers it"
    GUESSED = "guessed", "◐", "perhaps backed", "tmbot guesses that a promise covers it", "Perhaps backs"
    BACKED = "backed", "●", "backed", "a promise of the model covers it", "Backs"
    UNSCORED = "unscored", "?", "unscored", "it has no text, or could not be read"
    SET_ASIDE = "set-aside", "–", "set aside", "it is disputed or out of scope today, and counts in no rate"
    EXPOSED = "exposed", "◆", "exposed", "it stays open, but a claim could be cited against it", "May close"

    def __init__(self, key: str, sign: str, title: str, meaning: str, verb: str = "") -> None:
        self.key, self.sign, self.title, self.meaning = key, sign, title, meaning
        self.verb = verb  # what a claim does to such an advisory; empty if none decides it


@dataclass(frozen=True)
class Advisory:
    number: int  # for its anchor, which an id may not be fit for
    result: Result
    exposed_to: tuple[Match, ...]

    @property
    def lane(self) -> Lane:
        """A backing that is only guessed is not shown in green."""
        if self.result.is_set_aside:
            return Lane.SET_ASIDE
        is_guess = self.result.state is State.BACKED and self.result.certainty is Certainty.GUESSED
        return Lane.GUESSED if is_guess else Lane[self.result.state.name]

    @property
    def name(self) -> str:
        return ": ".join(filter(None, [self.result.past.id, self.result.past.report.title]))

    @property
    def text(self) -> str:
        report = self.result.past.report
        body = "This report is private, so its text is not shown." if report.is_private else report.body
        return body if len(body) <= _LONGEST_TEXT else f"{body[:_LONGEST_TEXT]}… (cut here)"

    @property
    def url(self) -> str:
        past = self.result.past
        return next((url for url in (past.url, past.source) if url.startswith(("https://", "http://"))), "")


@dataclass(frozen=True)
class Mark:
    advisory: Advisory
    lane: Lane
    match: Match | None  # the claim that it leads to
    period: str

    @property
    def anchor(self) -> str:
        """Of its entry in the notes of that claim, or else of the advisory."""
        return f"{self.lane.key}-{self.advisory.number}" if self.match else f"A{self.advisory.number}"


@dataclass(frozen=True)
class Timeline:
    periods: list[str]
    lanes: dict[Lane, list[Mark]]  # the oldest first; none is empty

    def cells(self, lane: Lane) -> dict[str, list[Mark]]:
        cells: dict[str, list[Mark]] = {period: [] for period in self.periods}
        for mark in self.lanes[lane]:
            cells[mark.period].append(mark)
        return cells

    @property
    def marks(self) -> list[Mark]:
        return [mark for marks in self.lanes.values() for mark in marks]


def timeline_of(assessment: Assessment) -> Timeline | None:
    """An exposed vulnerability has two marks, or a lane that is all green would hide it."""
    if not (advisories := _advisories(assessment)):
        return None
    periods = _periods([when for each in advisories if (when := _when(each.result))])
    lanes = defaultdict(list)
    for each in advisories:
        period = _period_of(_when(each.result), periods)
        match = each.result.routing.match if each.lane.verb else None
        lanes[each.lane].append(Mark(each, each.lane, match, period))
        if each.exposed_to:
            lanes[Lane.EXPOSED].append(Mark(each, Lane.EXPOSED, each.exposed_to[0], period))
    used = {mark.period for marks in lanes.values() for mark in marks}
    columns = [each for each in (_EARLIER, *periods, _UNDATED) if each in used or each in periods]
    return Timeline(columns, {lane: lanes[lane] for lane in Lane if lane in lanes})


def _advisories(assessment: Assessment) -> list[Advisory]:
    results = assessment.history.results if assessment.history else ()
    real = [result for result in results if result.past.kind is Kind.VULNERABILITY]
    real.sort(key=lambda result: (_when(result), result.past.date, result.past.id))
    exposed = {result.past.id: result.routing.exposed_to for result in assessment.exposed}
    for new in assessment.change.history.exposures if assessment.change else ():
        others = (fit for fit in exposed.get(new.result.past.id, ()) if fit.claim != new.match.claim)
        exposed[new.result.past.id] = (new.match, *others)
    return [Advisory(number, each, exposed.get(each.past.id, ())) for number, each in enumerate(real, 1)]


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
