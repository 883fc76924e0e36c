"""What git can tell of the things that a model cites. Where it cannot tell, every answer is empty."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from tmbot.base import paths
from tmbot.base.git import REFETCH, GitError, PartialCloneError
from tmbot.rules.source import objects
from tmbot.rules.source.archive import Archive, OldFile
from tmbot.rules.source.citations import Citation
from tmbot.rules.source.cited_files import CitedFiles
from tmbot.rules.source.objects import FileAt
from tmbot.rules.source.tracing import SourceLines, Trace, trace
from tmbot.rules.source.versions import CitedVersion, ModelHistory

_COMMITS_SEARCHED = 3  # each search reads the whole tree


@dataclass(frozen=True)
class Obstacle:
    cause: str
    remedy: str


_NO_GIT = Obstacle(
    "This folder has no git history", "Run tmbot in a clone that has commits, with git on PATH."
)
_SHALLOW = Obstacle(
    "This clone is shallow", "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
)
_PARTIAL = Obstacle("This is a partial clone", REFETCH)


@dataclass(frozen=True)
class LinesNow:
    """What has become of cited lines since `commit`."""

    commit: str
    file: OldFile
    trace: Trace


@dataclass(frozen=True)
class Loss:
    """A path that named something at `commit`, and names nothing now."""

    commit: str
    path_now: str | None


class GitHistory:
    def __init__(self, cited: CitedFiles) -> None:
        self._cited = cited
        self._failure: GitError | None = None

    @cached_property
    def fates(self) -> dict[Citation, LinesNow]:
        """Of each citation of lines that can be followed from the commit that it was written in."""
        origins = self._origins_of(self._cited.line_citations)
        old = self.files_then(origins)
        old |= self._files(
            (origin.former[0], cited.sought) for cited, origin in origins.items() if origin.former
        )
        now = self._cited.source_lines(file.path_now for file in old.values())
        listings = {file.text: SourceLines(file.text) for file in old.values()}

        def follow(commit: str, citation: Citation) -> LinesNow | None:
            if not (file := old.get((commit, citation.sought))) or file.path_now not in now:
                return None
            traced = trace(listings[file.text], now[file.path_now or ""], *citation.lines)
            if traced and commit in self._cut_off:  # it may have been stale already where the clone begins
                traced = replace(traced, certain=False)
            return LinesNow(commit, file, traced) if traced else None

        fates = {}
        for citation, origin in origins.items():
            fate = follow(origin.written, citation)
            if fate and not fate.trace.intact:
                # To reword a claim is to have read it again. That mends no line number, so a move stands.
                fate = follow(origin.reworded, citation) if origin.reworded else None
            elif fate and fate.trace.lines != citation.lines and origin.former:
                # A correction may have been committed ahead of the change that it allows for.
                earlier = follow(*origin.former)
                fate = earlier if earlier and earlier.trace.lines == citation.lines else fate
            if fate:
                fates[citation] = fate
        return fates

    @cached_property
    def lost(self) -> dict[Citation, Loss]:
        """The citations whose file or folder was there when they were written."""
        cited = self._cited
        origins = self._origins_of([one for one in cited.citations if one.first or cited.is_missing(one)])
        written = {citation: (origin.written, citation.sought) for citation, origin in origins.items()}
        old = self._files(written.values())
        folders: set[FileAt] = set()
        with self._asking_git():
            unknown = [file for citation, file in written.items() if not citation.first and file not in old]
            folders = self._archive.lost_folders(unknown) if unknown else folders
        lost = {citation: Loss(file[0], None) for citation, file in written.items() if file in folders}
        for citation, file in written.items():
            if (then := old.get(file)) and (not then.path_now or cited.is_missing(citation)):
                lost[citation] = Loss(file[0], then.path_now)
        return lost

    def files_then(self, citations: Iterable[Citation]) -> dict[FileAt, OldFile]:
        """The cited files, as they were at each of `commits_of` their citations."""
        return self._files((commit, one.sought) for one in citations for commit in self.commits_of(one))

    def commits_of(self, citation: Citation) -> list[str]:
        """When it was written, and when the words around it last changed."""
        origin = self._origins.get(citation)
        return list(dict.fromkeys(filter(None, (origin.written, origin.reworded)))) if origin else []

    def words_then(self, words: Iterable[str]) -> dict[str, str | None]:
        """For each word that the model has committed: that commit, or None if no source had the word then."""
        found: dict[str, str | None] = {}
        if not (revision := self._cited.tree.revision):
            return found
        with self._asking_git():
            by_commit = defaultdict(set)
            for word in words:
                if (commit := self._versions.first_to_say(word)) and commit not in self._cut_off:
                    by_commit[commit].add(word)
            for commit in sorted(by_commit, key=lambda one: (-len(by_commit[one]), one))[:_COMMITS_SEARCHED]:
                hits = objects.words_at(revision, commit, sorted(by_commit[commit]))
                seen = {word for path, word in hits if paths.is_source(path)}
                found |= {word: commit if word in seen else None for word in by_commit[commit]}
        return found

    @property
    def obstacle(self) -> Obstacle | None:
        if not self._cited.tree.revision:
            return _NO_GIT
        origins = self._origins_of(self._cited.line_citations).values()
        if any(origin.written in self._cut_off for origin in origins):
            return _SHALLOW
        if isinstance(self._failure, PartialCloneError):
            return _PARTIAL
        if self._failure:
            return Obstacle(f"The history cannot be read ({self._failure.problem})", "Run `git fsck`.")
        return None

    def _origins_of(self, citations: Iterable[Citation]) -> dict[Citation, CitedVersion]:
        return {citation: self._origins[citation] for citation in citations if citation in self._origins}

    @cached_property
    def _origins(self) -> dict[Citation, CitedVersion]:
        with self._asking_git():
            if self._cited.tree.revision:
                return self._versions.origins
        return {}

    def _files(self, wanted: Iterable[FileAt]) -> dict[FileAt, OldFile]:
        with self._asking_git():
            if files := list(wanted):
                return self._archive.files(files)
        return {}

    @cached_property
    def _cut_off(self) -> frozenset[str]:
        with self._asking_git():
            if revision := self._cited.tree.revision:
                return objects.shallow_commits(revision)
        return frozenset()

    @cached_property
    def _versions(self) -> ModelHistory:
        assert self._cited.tree.revision
        return ModelHistory(self._cited.tree.revision, self._cited.model.path, self._cited.citations)

    @cached_property
    def _archive(self) -> Archive:
        cited = self._cited
        assert cited.tree.revision
        return Archive(cited.tree, cited.tree.revision, cited.model.path, cited.resolver)

    @contextmanager
    def _asking_git(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            self._failure = error
