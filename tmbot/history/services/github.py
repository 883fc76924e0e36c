"""A repository's own advisories on GitHub, and what else GitHub adds to them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tmbot.base.data import Data
from tmbot.base.progress import Progress
from tmbot.base.records import Record
from tmbot.github import advisories as api
from tmbot.github.client import GitHub
from tmbot.github.errors import ForbiddenError, NotFoundError
from tmbot.github.repository import Repository
from tmbot.history.advisories import Advisory
from tmbot.history.controls import QUALIFIERS, as_control
from tmbot.history.dataset import PastReport, date_in, tidy_report
from tmbot.history.project import OwnProject
from tmbot.history.services import NothingListedError, advisory_in


class GitHubAdvisories:
    name = "GitHub"
    blind_spot = "what was published anywhere but this repository's Security tab"
    is_required = True

    def __init__(self, github: GitHub, repository: Repository) -> None:
        self._github = github
        self.repository = repository
        self.is_public = False  # known once its advisories have been asked for

    def advisories(self) -> Iterator[Advisory]:
        private = None
        with suppress(ForbiddenError):
            private = api.is_private(self._github, self.repository)
        self.is_public = private is False
        if private:
            raise NothingListedError(f"GitHub lists no advisories for {self.repository}, which is private")
        try:
            yield from (
                advisory_in(each, OwnProject())
                for each in api.published_advisories(self._github, self.repository)
            )
        except NotFoundError as error:
            raise NothingListedError(
                f"GitHub lists no advisories for {self.repository}, which is private, missing, "
                "or on a server that has none"
            ) from error
        except ForbiddenError as error:  # no permission of a workflow's token covers advisories
            raise NothingListedError(error.problem, remedy="This token may not list them.") from error
        self.is_public = True

    def as_first_reported(self, past: PastReport, issue_url: str) -> PastReport | None:
        """The issue's own words in place of the advisory's. None unless it is a public issue here."""
        number = issue_url.rstrip("/").rpartition("/")[2]
        if not (Repository.parse(issue_url) == self.repository and self.is_public and number.isdecimal()):
            return None
        issue = Record(Data(self.name, self._github.get(f"{self.repository.path}/issues/{number}")))
        report = tidy_report(issue.text("title", ""), issue.text("body", ""))
        date = date_in(issue.text("created_at", "")) or past.date
        return replace(past, report=report, date=date, url=issue_url, source=issue_url)

    def parent_of(self, commit: str) -> str:
        return api.parent_commit(self._github, self.repository, commit)

    def rejected_issues(self, months: Sequence[str], progress: Progress) -> list[PastReport]:
        found: list[PastReport | None] = []
        for qualifier in QUALIFIERS:
            for issue in api.closed_issues(self._github, self.repository, qualifier, months):
                found.append(as_control(Record(Data(self.name, issue))))
                progress("Rejected issues", len(found), None)
        return [past for past in found if past and past.month in months]
