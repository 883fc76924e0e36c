"""The services that know a project's advisories, behind one interface, and one fetch's questions to them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

from tmbot.base.data import Data
from tmbot.base.errors import InputError, StageError
from tmbot.base.progress import Progress
from tmbot.base.retry import RetryPolicy, TransientError
from tmbot.base.shapes import Value
from tmbot.history.advisories import Advisory, LeftOut, read_advisory
from tmbot.history.dataset import Asked, PastReport
from tmbot.history.project import OwnProject


class AdvisoryService(Protocol):
    """One place to ask, with what it is to be asked."""

    @property
    def name(self) -> str: ...

    @property
    def blind_spot(self) -> str:
        """Completes "It cannot know ..."."""

    @property
    def is_required(self) -> bool:
        """Whether the user counts on it, so that a fetch fails without its answer."""

    def advisories(self) -> Iterable[Advisory]:
        """Raises StageError if the service refuses, is down, or answers nonsense."""


class NothingListedError(StageError):
    """The service keeps no list for this project, which is not the same as an empty one."""


class Inquiry:
    """Asks services in turn. One that fails costs only its own advisories."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.asked: list[Asked] = []
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []
        self.incomplete = ""
        self.unanswered = ""
        self.failure = ""  # of any service that keeps a list

    def ask(self, service: AdvisoryService) -> list[PastReport] | None:
        """None unless it gave its whole answer."""
        asked = Asked(service.name, service.blind_spot)
        try:
            reports = self.collect(service.name, service.advisories())
        except StageError as error:
            self.asked.append(replace(asked, failure=str(error)))
            failure = f"{service.name} could not be asked, so advisories may be missing: {error}"
            if isinstance(error, TransientError):
                self.incomplete = self.incomplete or failure
            if not isinstance(error, NothingListedError):
                self.failure = self.failure or failure
                if service.is_required:
                    self.unanswered = self.unanswered or failure
            return None
        self.asked.append(replace(asked, count=len(reports)))
        return reports

    def collect(self, task: str, advisories: Iterable[Advisory]) -> list[PastReport]:
        """An unpublished advisory goes no further than this, not even as a count."""
        reports, left_out = [], []
        for advisory in advisories:
            if isinstance(advisory, PastReport):
                reports.append(advisory)
                self.progress(task, len(reports), None)
            elif isinstance(advisory, LeftOut):
                left_out.append(advisory)
        if left_out and not reports and all(entry.is_unreadable for entry in left_out):
            raise StageError(
                f"no record of its answer can be read, as {left_out[0]}", remedy="Check the address."
            )
        self.left_out += left_out
        return reports

    @contextmanager
    def extra(self, what: str, *, needed: bool = False) -> Iterator[None]:
        """For what adds to the advisories. A failure is noted, and what has been fetched is still used."""
        try:
            yield
        except InputError as error:  # a malformed answer is the service's fault, and no input of the user's
            self.notes.append(f"{what}: the answer cannot be read: {error.problem}.")
        except StageError as error:
            self.notes.append(f"{what}: {error}")
            if needed and isinstance(error, TransientError):
                self.incomplete = self.incomplete or self.notes[-1]


def advisory_in(reply: Any, project: OwnProject, source: str = "") -> Advisory:
    """One record of a service's reply."""
    advisory = read_advisory(Value.of(Data("", reply)), source, project)
    return advisory or LeftOut("", "is in no known format", is_unreadable=True)


def briefly(retry: RetryPolicy) -> RetryPolicy:
    """For a service that nobody asked for by name, and so nobody should wait for."""
    return replace(retry, attempts=min(retry.attempts, 2))
