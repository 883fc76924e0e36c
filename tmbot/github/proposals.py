"""Opening a pull request with some files, through the API alone."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from urllib.parse import quote

from tmbot.base.records import Declared, Record, nested, required
from tmbot.base.shapes import SOME_TEXT, list_of
from tmbot.github.client import GitHub, reply_as
from tmbot.github.errors import ForbiddenError, NotFoundError
from tmbot.github.repository import Repository

_CONTENTS = "contents: write"
_PULLS = "pull-requests: write"
_SETTING = 'Turn on "Allow GitHub Actions to create and approve pull requests" in the Actions settings.'


@dataclass(frozen=True)
class ProposedPull:
    branch: str  # tmbot's own; it is reset whenever it has no open pull request
    base_branch: str
    base_commit: str
    title: str
    body: str
    files: Mapping[str, str | None]  # None removes a file


class _GitObject(Record):
    sha = required(SOME_TEXT)


class _Commit(Record):
    tree = required(nested(_GitObject))


class _TreeEntry(_GitObject):
    path = required(SOME_TEXT)
    type = required(SOME_TEXT)


class _GitTree(Record):
    tree = required(list_of(nested(_TreeEntry)))


class _Pull(Record):
    html_url = required(SOME_TEXT)
    head = required(nested(_GitObject))


def propose(github: GitHub, repository: Repository, proposal: ProposedPull) -> str:
    """The URL of the pull request, or nothing if the base already has these files.

    A pull request that is still open gets a commit on top, so that what people pushed to it is kept.
    """
    path = f"{repository.path}/pulls"

    def open_pull() -> _Pull | None:
        query = {
            "state": "open",
            "head": f"{repository.owner}:{proposal.branch}",
            "base": proposal.base_branch,
        }
        return next(github.records(_Pull, path, query, needs=_PULLS), None)

    pull = open_pull()
    store = _Store(github, f"{repository.path}/git")
    commit = store.commit(pull.head.sha if pull else proposal.base_commit, proposal)
    if commit:
        store.point(proposal.branch, commit, force=pull is None)
    if commit and not pull:
        request = {
            "title": proposal.title,
            "body": proposal.body,
            "head": proposal.branch,
            "base": proposal.base_branch,
        }
        try:
            reply = github.write_once("POST", path, request, landed=open_pull, needs=_PULLS)
        except ForbiddenError as error:
            raise ForbiddenError(error.problem, error.status, remedy=error.remedy or _SETTING) from error
        pull = reply if isinstance(reply, _Pull) else reply_as(_Pull, reply, path)
    return pull.html_url if pull else ""


@dataclass(frozen=True)
class _Store:
    github: GitHub
    path: str

    def commit(self, parent: str, proposal: ProposedPull) -> str:
        """A child of `parent` with the files, or nothing if they change nothing."""
        before = self._get(_Commit, f"commits/{parent}").tree.sha
        removed = {path for path, text in proposal.files.items() if text is None}
        present = set(self._present(before, removed)) if removed else set()
        entries = [
            {"path": path, "mode": "100644", "type": "blob"}
            | ({"sha": None} if text is None else {"content": text})
            for path, text in sorted(proposal.files.items())
            if text is not None or path in present
        ]
        after = self._add("trees", {"base_tree": before, "tree": entries}) if entries else before
        if after == before:
            return ""
        return self._add("commits", {"message": proposal.title, "tree": after, "parents": [parent]})

    def point(self, branch: str, commit: str, *, force: bool) -> None:
        def existing() -> Record | None:
            try:
                return self._get(Record, f"ref/heads/{quote(branch)}")
            except NotFoundError:
                return None

        if existing():
            path = f"{self.path}/refs/heads/{quote(branch)}"
            self.github.write("PATCH", path, {"sha": commit, "force": force}, needs=_CONTENTS)
        else:
            request = {"ref": f"refs/heads/{branch}", "sha": commit}
            self.github.write_once("POST", f"{self.path}/refs", request, landed=existing, needs=_CONTENTS)

    def _present(self, tree: str, paths: Set[str], folder: str = "") -> Iterator[str]:
        """Those of `paths` that exist. A folder at a time, because GitHub cuts a recursive listing short."""
        for entry in self._get(_GitTree, f"trees/{tree}").tree:
            path = folder + entry.path
            if path in paths:
                yield path
            elif entry.type == "tree" and any(wanted.startswith(f"{path}/") for wanted in paths):
                yield from self._present(entry.sha, paths, f"{path}/")

    def _get(self, kind: type[Declared], name: str) -> Declared:
        return self.github.record(kind, f"{self.path}/{name}", needs=_CONTENTS)

    def _add(self, kind: str, request: object) -> str:
        path = f"{self.path}/{kind}"
        return reply_as(_GitObject, self.github.write("POST", path, request, needs=_CONTENTS), path).sha
