"""Reading pull requests, and who did what to them."""

from dataclasses import dataclass
from urllib.parse import quote

from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COUNT, SOME_TEXT, TEXT, list_of
from tmbot.github.client import TIME, Account, GitHub
from tmbot.github.errors import NotFoundError
from tmbot.github.repository import Repository

_NEEDS = "pull-requests: read"


class _Source(Record):
    id = optional(COUNT, None)  # a fork that has been deleted has none


class _Side(Record):
    sha = optional(TEXT)
    ref = optional(TEXT)
    repo = optional(nested(_Source))


class _Head(_Side):
    sha = required(SOME_TEXT)


class _Label(Record):
    name = required(TEXT)


class PullFields(Record):
    """A pull request, as the API and the events both give it."""

    serial = required(COUNT, key="number")
    head = required(nested(_Head))
    base = required(nested(_Side).where(lambda base: base.sha or base.ref, "a commit or a branch"))
    labels = optional(list_of(nested(_Label)))


class _IssueEvent(Record):
    event = required(TEXT)
    actor = optional(nested(Account))
    label = optional(nested(_Label))
    created_at = required(TIME)


class _Access(Record):
    permission = required(TEXT)


@dataclass(frozen=True)
class PullRequest:
    number: int
    head: str
    base: str  # may lag behind the tip of `base_branch`
    base_branch: str
    is_from_fork: bool
    labels: frozenset[str]  # in lower case, as GitHub compares them

    @classmethod
    def of(cls, pull: PullFields) -> "PullRequest":
        return cls(
            number=pull.serial,
            head=pull.head.sha,
            base=pull.base.sha or pull.base.ref,
            base_branch=pull.base.ref,
            is_from_fork=pull.head.repo.id != pull.base.repo.id,
            labels=frozenset(label.name.lower() for label in pull.labels),
        )


@dataclass(frozen=True)
class LabelEvent:
    login: str
    time: int  # milliseconds since the epoch


@dataclass(frozen=True)
class Pulls:
    github: GitHub
    repository: Repository

    def get(self, number: int) -> PullRequest:
        path = f"{self.repository.path}/pulls/{number}"
        return PullRequest.of(self.github.record(PullFields, path, needs=_NEEDS))

    def latest(self, pull: PullRequest) -> PullRequest:
        """As it is now, or as it was if GitHub will not say."""
        try:
            return self.get(pull.number)
        except NotFoundError:
            return pull

    def with_head(self, owner: str, branch: str, repository_id: int, commit: str) -> list[PullRequest]:
        """The open pull requests whose head is exactly this. Forks share names, so the id counts too."""
        query = {"state": "open", "head": f"{owner}:{branch}"}
        return [
            PullRequest.of(pull)
            for pull in self.github.records(PullFields, f"{self.repository.path}/pulls", query, needs=_NEEDS)
            if (pull.head.sha, pull.head.repo.id) == (commit, repository_id)
        ]

    def last_labelling(self, number: int, label: str) -> LabelEvent | None:
        path = f"{self.repository.path}/issues/{number}/events"
        labellings = [
            LabelEvent(event.actor.login, event.created_at)
            for event in self.github.records(_IssueEvent, path, needs=_NEEDS)
            if event.event == "labeled" and event.label.name.lower() == label.lower()
        ]
        return labellings[-1] if labellings else None


def can_write(github: GitHub, repository: Repository, login: str) -> bool:
    """Asked of the API, because a payload's `author_association` is not a permission."""
    if not login:
        return False
    try:
        access = github.record(_Access, f"{repository.path}/collaborators/{quote(login, safe='')}/permission")
    except NotFoundError:
        return False
    return access.permission in ("admin", "write")
