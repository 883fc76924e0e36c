"""A project's past reports, whichever form they were read from."""

import re
from dataclasses import dataclass, replace

from tmbot.base import limits
from tmbot.base.text import counted, squeeze
from tmbot.history.kind import Kind
from tmbot.history.readings import StoredReading
from tmbot.history.rulings import StoredRuling
from tmbot.triage.reading import Report

CONTROLS_PER_EPISODE = 5
FILE, OSV = "file:", "osv:"  # how the source of a report starts, unless it is a URL

_DATE = re.compile(r"(?:19|2[0-9])[0-9]{2}-(?:0[1-9]|1[0-2])(?:-[0-3][0-9])?")
_INVISIBLE = str.maketrans({"\r": "\n", "\u00a0": " ", "\u202f": " ", "\0": None, "\ufeff": None})


@dataclass(frozen=True)
class PastReport:
    id: str
    kind: Kind
    report: Report
    aliases: tuple[str, ...] = ()
    date: str = ""  # YYYY-MM-DD or YYYY-MM, if known
    url: str = ""
    episode: str = ""
    contested: bool = False
    held: str = ""  # why it may be another project's, if that alone is why it is contested
    shared_with: tuple[str, ...] = ()  # further episodes that a control is paired with
    source: str = ""  # where its text came from: a URL, `osv:<id>` or `file:<name>`
    truth: str = ""  # the disposition that the dataset gives it, if any
    fix_commit: str = ""
    parent_commit: str = ""
    close_reason: str = ""
    summary: str = ""  # written with hindsight, so it never stands in for the report

    @property
    def ids(self) -> frozenset[str]:
        """Every id that it goes by, for comparing."""
        return frozenset(name.casefold() for name in (self.id, *self.aliases))

    @property
    def month(self) -> str:
        return self.date[:7]

    @property
    def episodes(self) -> tuple[str, ...]:
        return (self.episode, *self.shared_with) if self.episode else ()

    def held_because(self, doubt: str) -> "PastReport":
        """Held for review, or with no doubt released. One that is disputed stays so either way."""
        is_disputed = self.contested and not self.held
        return self if is_disputed else replace(self, contested=bool(doubt), held=doubt)


@dataclass(frozen=True)
class RequestedAdvisory:
    """An advisory that sources.json asks for, and what the maintainers say of it there."""

    id: str
    report_url: str = ""  # the issue in which it was first reported
    truth: str = ""
    contested: bool = False


@dataclass(frozen=True)
class FetchSpec:
    """What a dataset is built from, so that it can be refreshed."""

    project: str = ""
    repository_url: str = ""
    packages: tuple[str, ...] = ()
    requested: tuple[RequestedAdvisory, ...] = ()
    controls: int = CONTROLS_PER_EPISODE
    note: str = ""


@dataclass(frozen=True)
class Asked:
    """A service that a fetch asked."""

    name: str
    blind_spot: str
    count: int = 0
    failure: str = ""

    def __str__(self) -> str:
        if self.failure:
            return f"{self.name}: no answer, so advisories may be missing. {self.failure}"
        return f"{self.name}: {counted(self.count, 'record')}. It cannot know {self.blind_spot}."


@dataclass(frozen=True)
class Dataset:
    """Published reports only: nothing unpublished is ever put into one."""

    reports: tuple[PastReport, ...]
    origin: str  # where it was read from, for a person
    verified: bool = False  # its manifest's hashes were checked
    notes: tuple[str, ...] = ()  # what was skipped, and why
    rulings: tuple[StoredRuling, ...] = ()
    spec: FetchSpec = FetchSpec()
    readings: tuple[StoredReading, ...] = ()
    fetched_at: str = ""  # when its reports last changed
    searched_months: tuple[str, ...] = ()  # those that were over when they were searched for controls
    asked: tuple[Asked, ...] = ()  # by the fetch that made it
    incomplete: str = ""  # that a service was down, so a later fetch may find more
    unanswered: str = ""  # that a service which the user counts on gave no answer, for whatever reason

    @property
    def shortfall(self) -> str:
        """Why the fetch that made it cannot be called complete, if it cannot."""
        return self.unanswered or self.incomplete

    @property
    def remarks(self) -> tuple[str, ...]:
        """All that a replay should say of where its reports came from."""
        return (*self.notes, *map(str, self.asked))

    def joined_with(self, other: "Dataset") -> "Dataset":
        """Where both have a report, or a ruling or reading of one, this dataset's own counts."""
        known = {name for past in self.reports for name in past.ids}
        return replace(
            self,
            reports=(*self.reports, *(past for past in other.reports if known.isdisjoint(past.ids))),
            origin=f"{self.origin} and {other.origin}",
            verified=self.verified and other.verified,
            notes=(*self.notes, *other.notes),
            rulings=(*other.rulings, *self.rulings),
            readings=(*other.readings, *self.readings),
        )

    def of_kind(self, kind: Kind) -> list[PastReport]:
        return [past for past in self.reports if past.kind is kind]


def tidy_report(title: str, body: str) -> Report:
    """A report as it reads after being stored, so that storing it changes nothing."""
    title, body = (text.replace("\r\n", "\n").translate(_INVISIBLE) for text in (title, body))
    return Report(squeeze(title), body.strip()[: limits.REPORT_CHARACTERS].strip())


def date_in(timestamp: str) -> str:
    """The day or month that a timestamp starts with. Some databases write the year 1 for "unknown"."""
    match = _DATE.match(timestamp)
    return match.group() if match else ""
