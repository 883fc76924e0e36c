"""From an event to the commits that are to be checked."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tmbot.action.context import Context
from tmbot.action.event import Event
from tmbot.base.data import Data
from tmbot.base.errors import InputError
from tmbot.github.pulls import PullFields, PullRequest
from tmbot.github.repository import Repository

_QUEUE_BRANCH = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


@dataclass(frozen=True)
class Subject:
    head: str  # a commit id, or a ref to fetch
    base: str = ""
    pull: PullRequest | None = None  # gets the comment
    queued: int = 0  # the pull request that a merge queue is about to merge
    check_suffix: str = ""  # ends the names of its checks, so that a push's do not replace a pull request's
    other: Repository | None = None  # someone else's repository, to which nothing is written

    @classmethod
    def of_pull(cls, pull: PullRequest) -> "Subject":
        return cls(pull.head, pull.base, pull)

    def is_commit_of(self, event: Event) -> bool:
        """Whether it is the commit that the workflow runs on, as a whole and not as a change."""
        return self.head == event.commit and not self.base and not self.other


def subjects_of(context: Context) -> list[Subject]:
    """One, except that a workflow run can belong to any number of pull requests."""
    inputs = context.inputs
    if inputs.pull_request:
        return [Subject.of_pull(context.pulls.get(inputs.pull_request))]
    if inputs.repository or inputs.ref:
        other = _other_repository(context)
        head = inputs.ref or ("HEAD" if other else context.event.commit)
        return [Subject(head, check_suffix=context.event.name, other=other)]
    return _FINDERS.get(context.event.name, _own_commit)(context)


def _own_commit(context: Context) -> list[Subject]:
    return [Subject(context.event.commit, check_suffix=context.event.name)]


def _pull_request(context: Context) -> list[Subject]:
    payload = context.event.payload
    pull = payload.record("pull_request")
    numbered = Data(pull.place().path, {"number": payload.fields.get("number"), **pull.fields})
    try:
        return [Subject.of_pull(PullRequest.of(PullFields(numbered)))]
    except InputError as error:
        remedy = "Check that GITHUB_EVENT_PATH is the payload of this event."
        problem = "the event holds no pull request with a number, a head and a base"
        raise InputError(problem, place=pull.place(), remedy=remedy) from error


def _merge_group(context: Context) -> list[Subject]:
    group = context.event.payload.record("merge_group")
    queued = _QUEUE_BRANCH.search(group.text("head_ref", ""))
    return [Subject(group.text("head_sha"), group.text("base_sha"), queued=int(queued[1]) if queued else 0)]


def _workflow_run(context: Context) -> list[Subject]:
    """A fork controls its own job and all that the job leaves behind. These fields are GitHub's own."""
    run = context.event.payload.record("workflow_run")
    if run.text("event") != "pull_request" or "head_repository" not in run:
        return []
    source = run.record("head_repository")
    pulls = context.pulls.with_head(
        source.record("owner").text("login"),
        run.text("head_branch"),
        source.integer("id"),
        run.text("head_sha"),
    )
    return [Subject.of_pull(pull) for pull in pulls]


def _other_repository(context: Context) -> Repository | None:
    own, named = context.event.repository, context.inputs.repository
    if not named:
        return None
    repository = Repository.parse(named, own.host)
    if repository is None or repository.host != own.host:
        problem = f"`repository` must be a repository on {own.host}"
        raise InputError(problem, remedy="Write it as OWNER/NAME.")
    return None if str(repository).lower() == str(own).lower() else repository


_FINDERS: dict[str, Callable[[Context], list[Subject]]] = {
    "pull_request": _pull_request,
    "pull_request_target": _pull_request,
    "merge_group": _merge_group,
    "workflow_run": _workflow_run,
}
