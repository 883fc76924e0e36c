"""One issue that lists what is wrong for as long as anything is."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COUNT, FLAG, TEXT
from tmbot.github.client import Account, GitHub, reply_as
from tmbot.github.errors import NotFoundError
from tmbot.github.repository import Repository

_NEEDS = "issues: write"


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    is_open: bool
    text: str
    items: frozenset[str]  # a word for each thing that it lists, kept in its marker


class _PostedIssue(Record):
    serial = required(COUNT, key="number")
    body = optional(TEXT)
    state = optional(TEXT)
    user = optional(nested(Account))
    html_url = optional(TEXT)


class _Features(Record):
    has_issues = optional(FLAG, True)


def has_issues(github: GitHub, repository: Repository) -> bool:
    """Many projects have a tracker elsewhere, and a fork starts with its issues off."""
    try:
        return github.record(_Features, repository.path).has_issues
    except NotFoundError:
        return True


@dataclass(frozen=True)
class TrackingIssue:
    github: GitHub
    repository: Repository
    key: str

    def find(self) -> Issue | None:
        return self._read(found) if (found := self._search()) else None

    def keep(self, issue: Issue | None, title: str, text: str, items: Set[str]) -> Issue | None:
        """Open, update or close the issue that `find` gave, and write nothing if nothing has changed.

        One that a person closed stays closed until there is something new to list.
        """
        body = f"{self._marker}{' '.join(sorted(items))} -->\n{text}"
        if issue is None:
            if not items:
                return None
            request = {"title": title, "body": body}
            return self._read(
                self.github.write_once("POST", self._path, request, landed=self._search, needs=_NEEDS)
            )
        if items - issue.items or (items and issue.is_open):
            update = {"body": body, "state": "open"}
            if issue.is_open and (issue.items, issue.text.strip()) == (items, text.strip()):
                return issue
        elif issue.is_open:
            update = {"body": body, "state": "closed", "state_reason": "completed"}
        elif items != issue.items:
            update = {"body": body}  # so that what was mended counts as new if it comes back
        else:
            return issue
        return self._read(self.github.write("PATCH", f"{self._path}/{issue.number}", update, needs=_NEEDS))

    @property
    def _path(self) -> str:
        return f"{self.repository.path}/issues"

    @property
    def _marker(self) -> str:
        return f"<!-- tmbot issue={self.key} "

    def _search(self) -> Any:
        issues = (
            issue
            for login in sorted(self.github.logins)
            for issue in self.github.records(
                _PostedIssue, self._path, {"creator": login, "state": "all"}, needs=_NEEDS
            )
            if "pull_request" not in issue and issue.body.startswith(self._marker)
        )
        return next((issue.fields for issue in issues if issue.user.login in self.github.logins), None)

    def _read(self, reply: object) -> Issue:
        issue = reply_as(_PostedIssue, reply, self._path)
        marker, _, text = issue.body.replace("\r\n", "\n").partition("\n")
        items = frozenset(marker.removeprefix(self._marker).removesuffix("-->").split())
        return Issue(issue.serial, issue.html_url, issue.state != "closed", text, items)
