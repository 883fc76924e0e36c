"""The files of a subject, as git objects in a scratch repository. Nothing is checked out or run."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tmbot.action.context import Context
from tmbot.action.subject import Subject
from tmbot.base.errors import InputError, StageError
from tmbot.base.git import Git, GitError
from tmbot.base.retry import RetryPolicy, TransientError
from tmbot.base.shapes import OBJECT_ID
from tmbot.base.target import Target
from tmbot.base.tree import GitTree, Tree

_COMMIT_ID = re.compile(OBJECT_ID)
_CHECKING_OUT_THE_CHANGE = ("pull_request", "merge_group")
_ALL_HISTORY = 2**31 - 1  # the depth that git takes to mean "no longer shallow"
_FINAL = re.compile(
    r"not found|not our ref|couldn't find|could not read|authentication|error: 40", re.IGNORECASE
)


@dataclass(frozen=True)
class Trees:
    target: Target
    commit: str
    base: Tree | None = None  # where the head branched off, so that what landed since is not blamed on it
    trusted: Tree | None = None  # the tip of the base, so that branching from an old commit escapes no rule
    fallback_reason: str = ""  # what is checked in place of the change, if its commits could not be had

    @property
    def blob_url(self) -> str:
        return f"{self.target.url}/blob/{self.commit}"


def trees_of(context: Context, subject: Subject) -> Trees:
    workspace = context.runner.workspace
    checkout = None if subject.other else Git.around(workspace.root)
    # Where the runner has no git, actions/checkout leaves the files alone, without a repository.
    if subject.is_commit_of(context.event) and not checkout and workspace.paths:
        return Trees(_target(context, subject, workspace), subject.head)
    token = "" if subject.other else context.inputs.github_token
    url = context.event.url_of(subject.other or context.event.repository)
    objects = _Objects(_scratch(context.scratch, checkout), checkout, url, token, context.retry)
    try:
        return _from_commits(context, subject, objects)
    except InputError as refusal:
        if trees := _from_checkout(context, subject, objects, refusal):
            return trees
        raise


def _target(context: Context, subject: Subject, tree: Tree) -> Target:
    repository, model = subject.other or context.event.repository, context.inputs.model
    file = posixpath.normpath(model) if model else ""
    return Target(tree, repository.name, file, context.event.url_of(repository))


def _from_commits(context: Context, subject: Subject, objects: "_Objects") -> Trees:
    head = objects.commit(subject.head)
    target = _target(context, subject, GitTree(objects.git, head))
    if not subject.base:
        return Trees(target, head)
    tip = objects.tip(subject, head)
    base = objects.branching_point(tip, head)
    return Trees(target, head, GitTree(objects.git, base), GitTree(objects.git, tip))


def _from_checkout(
    context: Context, subject: Subject, objects: "_Objects", refusal: InputError
) -> Trees | None:
    """The nearest that the checkout can give. On any other event it holds a branch, and not the change."""
    if context.event.name not in _CHECKING_OUT_THE_CHANGE or context.inputs.pull_request or not subject.base:
        return None
    git, workspace = objects.git, context.runner.workspace
    # The test merge comes first, since it differs from the tip of the base by the change alone.
    if commit := git.commit_of(context.event.commit) or git.commit_of(subject.head):
        target = _target(context, subject, GitTree(git, commit))
    elif not objects.checkout and workspace.paths:
        target = _target(context, subject, workspace)
    else:
        return None
    if tip := git.commit_of(subject.base):
        fallback_reason = f"The checkout is compared with the tip of the base, because tmbot {refusal}"
        return Trees(target, subject.head, GitTree(git, tip), fallback_reason=fallback_reason)
    fallback_reason = (
        "The change is not measured. This is the whole model, checked with the settings and dataset "
        f"beside it, because tmbot {refusal}"
    )
    return Trees(target, subject.head, fallback_reason=fallback_reason)


@dataclass(frozen=True)
class _Objects:
    git: Git
    checkout: Git | None
    url: str
    token: str
    retry: RetryPolicy

    def commit(self, ref: str) -> str:
        return (_COMMIT_ID.fullmatch(ref) and self.git.commit_of(ref)) or self._fetch(ref)

    def tip(self, subject: Subject, head: str) -> str:
        """Of the base. A payload can lag behind the branch as the checkout has it."""
        branch = subject.pull.base_branch if subject.pull else ""
        newer = self.checkout.commit_of(f"refs/remotes/origin/{branch}") if self.checkout and branch else None
        named = self.commit(newer if newer and subject.base == branch else subject.base)
        return newer if newer and self._lies_between(named, newer, head) else named

    def branching_point(self, base: str, head: str) -> str:
        if not (point := self.git.merge_base(base, head)) and self.git.is_shallow():
            point = self.git.merge_base(self._fetch(base), self._fetch(head))
        return point or base

    def _lies_between(self, base: str, tip: str, head: str) -> bool:
        """Whether `tip` carries `base` on without having merged `head`, which would leave no change."""
        return self.git.merge_base(base, tip) == base and self.git.merge_base(head, tip) != head

    def _fetch(self, ref: str) -> str:
        return self.retry.call(lambda: self._fetch_once(ref))

    def _fetch_once(self, ref: str) -> str:
        depth = _ALL_HISTORY if self.git.is_shallow() else None
        try:
            return self.git.fetch(self.url + ".git", ref, token=self.token, depth=depth)
        except GitError as error:
            # The checkout may be of a mirror. That gets no token, and an id means the same commit anywhere.
            if self.checkout and _COMMIT_ID.fullmatch(ref):
                with suppress(GitError):
                    origin = self.checkout.text("config", "--get", "remote.origin.url")
                    if origin.removesuffix(".git") != self.url:
                        return self.git.fetch(origin, ref, depth=depth)
            raise _fetch_error(ref, self.url, error) from error


def _fetch_error(ref: str, url: str, error: GitError) -> StageError | InputError:
    problem = f"cannot fetch `{ref}` from {url}: {error.problem}"
    if not _FINAL.search(error.problem):
        return TransientError(problem, remedy="Try again, or check out with `fetch-depth: 0`.")
    return InputError(problem, remedy="Check the name, and that the token has `contents: read`.")


def _scratch(folder: Path, checkout: Git | None) -> Git:
    """It sees the checkout's objects and tags, which saves fetching them, and none of its config."""
    if checkout and not any(checkout.folder.glob(".git/objects/pack/*.promisor")):  # those lack file contents
        try:
            git = Git.scratch(Path(mkdtemp(dir=folder)), checkout)
            tags = checkout.run("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
            git.run("update-ref", "--stdin", stdin=tags)
        except GitError:
            pass  # everything can be fetched instead
        else:
            return git
    return Git.scratch(Path(mkdtemp(dir=folder)))
