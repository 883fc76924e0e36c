"""Comments on an issue or a pull request: one that is kept up to date, and answers that are sent once."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COUNT, TEXT
from tmbot.github.client import TIME, Account, GitHub
from tmbot.github.errors import NotFoundError
from tmbot.github.repository import Repository

# GitHub's limit is 65,536 characters. Counting bytes is safe, and the rest is room for the marker.
BODY_BYTES = 65_000


@dataclass(frozen=True)
class CommentStamp:
    """Which run wrote a sticky comment. Times are milliseconds since the epoch."""

    head: str
    since: int  # from when the comment has been about this head
    started: int  # when the run began


class IssueComment(Record):
    id = required(COUNT)
    body = optional(TEXT)
    user = optional(nested(Account))
    html_url = optional(TEXT)
    created_at = optional(TIME)
    updated_at = optional(TIME)


@dataclass(frozen=True)
class Conversation:
    github: GitHub
    repository: Repository
    number: int
    is_pull_request: bool = True

    def comments(self) -> list[IssueComment]:
        return list(self.github.records(IssueComment, self._comments, needs=self._needs("read")))

    def own_comments(self, marker: str, among: Sequence[IssueComment] | None = None) -> list[IssueComment]:
        """Oldest first. Anyone can type a marker, so the author counts too."""
        logins = self.github.logins  # asked for first, so that the list is fresh when it is acted on
        comments = self.comments() if among is None else among
        return [item for item in comments if item.body.startswith(marker) and item.user.login in logins]

    def add(self, body: str, landed: Callable[[], Any]) -> Any:
        needs = self._needs("write")
        return self.github.write_once("POST", self._comments, {"body": body}, landed=landed, needs=needs)

    def edit(self, comment_id: int, body: str, landed: Callable[[], Any]) -> None:
        path, needs = self._comment(comment_id), self._needs("write")
        self.github.write_once("PATCH", path, {"body": body}, landed=landed, needs=needs)

    def remove(self, comment_id: int) -> None:
        with suppress(NotFoundError):
            self.github.write("DELETE", self._comment(comment_id), needs=self._needs("write"))

    def react(self, comment_id: int, reaction: str) -> None:
        path = f"{self._comment(comment_id)}/reactions"
        self.github.write("POST", path, {"content": reaction}, needs=self._needs("write"))

    def answer(self, comment_id: int, text: str) -> None:
        """Reply to a comment, unless an earlier attempt at the same job already has."""
        marker = f"<!-- tmbot answers {comment_id} -->\n"

        def earlier() -> Any:
            return next(iter(self.own_comments(marker)), None)

        if earlier() is None:
            self.add(marker + text, earlier)

    @property
    def _comments(self) -> str:
        return f"{self.repository.path}/issues/{self.number}/comments"

    def _comment(self, comment_id: int) -> str:
        return f"{self.repository.path}/issues/comments/{comment_id}"

    def _needs(self, access: str) -> str:
        return f"{'pull-requests' if self.is_pull_request else 'issues'}: {access}"


@dataclass(frozen=True)
class _Version:
    text: str
    stamp: CommentStamp
    id: int = 0
    url: str = ""

    def replaces(self, other: "_Version") -> bool:
        mine, theirs = ((each.text.strip(), each.stamp.head, each.stamp.since) for each in (self, other))
        return mine != theirs and self.stamp.started >= other.stamp.started


@dataclass(frozen=True)
class StickyComment:
    """The one comment that holds the newest result. Jobs with different keys keep different comments."""

    conversation: Conversation
    key: str

    def stamp(self, comments: Sequence[IssueComment]) -> CommentStamp | None:
        return next((version.stamp for version in self._posted(comments)), None)

    def keep(
        self, text: str, stamp: CommentStamp, *, is_current: Callable[[], bool], create: bool = True
    ) -> str:
        """Make it say `text`, unless a later run has spoken or `is_current` fails. Returns its URL.

        GitHub has no conditional write. So the comments are always the last thing read before one, as any
        other request can mean a long wait in which a later run reports.
        """
        if not is_current():
            return ""
        posted = self._posted()
        if posted and posted[0].stamp.head == stamp.head:
            stamp = replace(stamp, since=min(stamp.since, posted[0].stamp.since))
        ours = _Version(text, stamp)
        if not posted and create:
            self.conversation.add(self._body(ours), lambda: (self._posted() or None) if is_current() else [])
            posted = self._posted()  # another run may have added one in the same moment
        if not posted:
            return ""
        kept, *doubles = posted
        newest = max((ours, *posted), key=lambda version: version.stamp.started)

        def settled() -> _Version | None:
            is_wanted = newest is not ours or is_current()
            return None if is_wanted and any(map(newest.replaces, self._posted()[:1])) else kept

        if newest.replaces(kept):
            self.conversation.edit(kept.id, self._body(newest), settled)
        for double in doubles:
            self.conversation.remove(double.id)
        return kept.url

    @property
    def _marker(self) -> str:
        return f"<!-- tmbot comment={self.key} "

    def _body(self, version: _Version) -> str:
        stamp = version.stamp
        return (
            f"{self._marker}head={stamp.head} since={stamp.since} started={stamp.started} -->\n{version.text}"
        )

    def _posted(self, among: Sequence[IssueComment] | None = None) -> list[_Version]:
        versions = []
        for comment in self.conversation.own_comments(self._marker, among):
            # A comment that was edited in the browser comes back with CRLF.
            marker, _, text = comment.body.replace("\r\n", "\n").partition("\n")
            found = re.search(r"head=(\w+) since=(\d+) started=(\d+)", marker)
            stamp = CommentStamp(found[1], int(found[2]), int(found[3])) if found else CommentStamp("", 0, 0)
            versions.append(_Version(text, stamp, comment.id, comment.html_url))
        return versions
