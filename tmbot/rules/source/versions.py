"""The model's earlier versions, and which of them each citation was written in.

This is `git blame` for citations instead of lines. A line is new whenever its paragraph is rewrapped or a
neighbour is corrected, and blaming it would then forgive a citation that nobody has looked at.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tmbot.base.tree import Revision
from tmbot.rules.source import objects
from tmbot.rules.source.citations import Citation, unplaced

Lines = tuple[int, int]

_RENAMES_FOLLOWED = 5
_VERSIONS_A_READ = 200
_SAME_CLAIM = 0.4  # the share of their words that two passages have in common
_REWORDINGS_COMPARED = 50


@dataclass(eq=False)
class CommittedModel:
    commit: str
    path: str  # in the repository
    parents: list["CommittedModel"] = field(default_factory=list)
    citations: Sequence[Citation] | None = None
    text: str = ""


@dataclass(frozen=True)
class CitedVersion:
    """When a citation came to say what it says."""

    written: str  # the commit that gave it its path and lines
    reworded: str | None  # the last to change the words around it; None if that is not committed yet
    former: tuple[str, Citation] | None  # what it said before, and since which commit


class ModelHistory:
    def __init__(self, revision: Revision, model_path: str, citations: Sequence[Citation]) -> None:
        self._repository = Revision(revision.git, revision.commit)
        self._path = revision.prefix + model_path
        self._citations = citations
        self._unread: list[CommittedModel] = []
        self._pairings: dict[tuple[CommittedModel, CommittedModel], dict[int, int]] = {}

    @cached_property
    def origins(self) -> dict[Citation, CitedVersion]:
        """Of each citation that has been committed as it stands."""
        found = ((citation, self._origin(index)) for index, citation in enumerate(self._citations))
        return {citation: origin for citation, origin in found if origin}

    def first_to_say(self, words: str) -> str | None:
        """The commit since which the model has held these words."""
        version = self._current
        while older := next((one for one in version.parents if words in self._read(one).text), None):
            version = older
        return version.commit or None

    def _origin(self, index: int) -> CitedVersion | None:
        now = self._citations[index]
        written = reworded = former = None
        same_words = True
        for commit, then in self._lineage(index):
            if then.lines == now.lines and not former:
                written = commit
                same_words = same_words and then.passage == now.passage
                reworded = commit if same_words else reworded
            elif written and (not former or then.lines == former[1].lines):
                former = commit, then
            else:
                break
        return CitedVersion(written, reworded, former) if written else None

    def _lineage(self, index: int) -> Iterator[tuple[str, Citation]]:
        """The citation as each version had it, newest first. At a merge, the side that it came from."""
        version, citation = self._current, self._citations[index]
        while True:
            found = [
                (parent, older, self._citations_of(parent)[older])
                for parent in version.parents
                if (older := self._pairing(version, parent).get(index)) is not None
            ]
            if not found:
                return
            lines, passage = citation.lines, citation.passage
            version, index, citation = max(
                found, key=lambda one: (one[2].lines == lines, one[2].passage == passage)
            )
            yield version.commit, citation

    def _pairing(self, version: CommittedModel, parent: CommittedModel) -> dict[int, int]:
        if (version, parent) not in self._pairings:
            self._pairings[version, parent] = pair(self._citations_of(version), self._citations_of(parent))
        return self._pairings[version, parent]

    def _citations_of(self, version: CommittedModel) -> Sequence[Citation]:
        return self._read(version).citations or ()

    def _read(self, version: CommittedModel) -> CommittedModel:
        while version.citations is None:
            batch, self._unread = self._unread[:_VERSIONS_A_READ], self._unread[_VERSIONS_A_READ:]
            ids = objects.blob_ids(self._repository, ((one.commit, one.path) for one in batch))
            texts = dict(objects.read_blobs(self._repository, ids.values()))
            for one in batch:
                one.text = texts.get(ids.get((one.commit, one.path), ""), "")
                one.citations = unplaced(one.text)
        return version

    @cached_property
    def _current(self) -> CommittedModel:
        """The model as it was read, committed or not, with its whole ancestry."""
        current = oldest = CommittedModel("", self._path, citations=self._citations)
        start, path = self._repository.commit, self._path
        for _ in range(_RENAMES_FOLLOWED):
            if not (versions := self._log(start, path)):
                break
            self._unread += versions
            oldest.parents.append(versions[0])
            oldest = versions[-1]
            if not (path := self._renamed_from(oldest)):
                break
            start = f"{oldest.commit}^"
        return current

    def _log(self, start: str, path: str) -> list[CommittedModel]:
        """The commits that changed the file, newest first, each joined to the ones before it."""
        log = self._repository.git.text("rev-list", "--topo-order", "--parents", start, "--", path)
        rows = [line.split() for line in log.splitlines()]
        versions = {commit: CommittedModel(commit, path) for commit, *_ in rows}
        for commit, *parents in rows:
            versions[commit].parents = [versions[parent] for parent in parents if parent in versions]
        return list(versions.values())

    def _renamed_from(self, version: CommittedModel) -> str:
        options = ("-r", "-z", "-M", "--no-commit-id", "--name-status", "--diff-filter=R")
        fields = os.fsdecode(self._repository.git.run("diff-tree", *options, version.commit)).split("\0")
        return dict(zip(fields[2::3], fields[1::3], strict=True)).get(version.path, "")


def pair(newer: Sequence[Citation], older: Sequence[Citation]) -> dict[int, int]:
    """Which citation of the older version each of the newer one is, whatever lines they now give."""
    pairs: dict[int, int] = {}
    before = _by_wording(older)
    for wording, lines in _by_wording(newer).items():
        pairs |= _pair_in_same_words(lines, before.get(wording, {}))
    left: dict[str, list[int]] = defaultdict(list)
    for index in sorted(set(range(len(older))).difference(pairs.values())):
        left[older[index].path].append(index)
    reworded = [
        (*_likeness(citation, older[other]), index, other)
        for index, citation in enumerate(newer)
        if index not in pairs
        for other in left[citation.path][:_REWORDINGS_COMPARED]
    ]
    taken = set()
    for likeness, _, index, other in sorted(reworded, reverse=True):
        if likeness >= _SAME_CLAIM and index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return pairs


def _by_wording(citations: Sequence[Citation]) -> dict[tuple[str, str], dict[int, Lines]]:
    groups: dict[tuple[str, str], dict[int, Lines]] = defaultdict(dict)
    for index, citation in enumerate(citations):
        groups[citation.path, citation.passage][index] = citation.lines
    return groups


def _pair_in_same_words(newer: dict[int, Lines], older: dict[int, Lines]) -> dict[int, int]:
    """By their order, since one's new number may be another's old; by number if added to or shuffled."""
    if len(newer) == len(older) and sorted(newer.values()) != sorted(older.values()):
        return dict(zip(newer, older, strict=True))
    by_lines = {lines: index for index, lines in older.items()}
    return {index: by_lines[lines] for index, lines in newer.items() if lines in by_lines}


def _likeness(one: Citation, other: Citation) -> tuple[float, bool]:
    words, others = set(one.passage.split()), set(other.passage.split())
    shared = len(words & others) / max(min(len(words), len(others)), 1)
    return shared, one.lines == other.lines
