"""Cited files as they were at earlier commits, and what has become of them."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from tmbot.base.paths import Resolver, name_of, suffix_of
from tmbot.base.text import decode_source
from tmbot.base.tree import Revision, Tree
from tmbot.rules.source import objects
from tmbot.rules.source.objects import FileAt, FileChanges

_NAMESAKES_TRIED = 16
_SUCCESSORS_TRIED = 200
_SAME_FILE = 0.5  # the share of its lines that a renamed file keeps, as in git


@dataclass(frozen=True)
class OldFile:
    path: str
    text: str
    path_now: str | None  # None if it is gone


class Archive:
    def __init__(self, tree: Tree, revision: Revision, model_path: str, resolver: Resolver) -> None:
        self._tree = tree
        self._revision = revision
        self._model_path = model_path
        self._resolver = resolver
        self._differences: dict[str, FileChanges] = {}

    def files(self, cited: Iterable[FileAt]) -> dict[FileAt, OldFile]:
        """For each commit and path as the model writes it, the one file that it named then."""
        wanted = {file: self._guesses(file[1]) for file in cited}
        found = self._existing(wanted)
        lost = [file for file in wanted if file not in found]
        removed = {
            commit: Resolver(difference.removed, self._model_path, self._revision.prefix)
            for commit, difference in self._since(commit for commit, _ in lost).items()
        }
        found |= self._existing({file: removed[file[0]].candidates(file[1]) for file in lost})
        unique = {file: meant for file, options in found.items() if (meant := self._meant(file[1], options))}
        texts = dict(objects.read_blobs(self._revision, (blob for _, blob in unique.values())))
        then = {(file[0], path): texts[blob] for file, (path, blob) in unique.items()}
        here = {file: file[1] for file in then if self._tree.is_file(file[1])}
        here |= self._successors({file: text for file, text in then.items() if file not in here})
        return {
            file: OldFile(path, texts[blob], here.get((file[0], path)))
            for file, (path, blob) in unique.items()
        }

    def lost_folders(self, cited: Iterable[FileAt]) -> set[FileAt]:
        """Those of the paths under which files have been removed."""
        wanted = list(cited)
        since = self._since(commit for commit, _ in wanted)
        return {
            (commit, path)
            for commit, path in wanted
            if (folders := tuple(f"{reading}/" for reading in self._resolver.readings(path)))
            and any(removed.startswith(folders) for removed in since[commit].removed)
        }

    def _meant(self, cited: str, options: list[tuple[str, str]]) -> tuple[str, str] | None:
        if len(options) > 1:
            options = [option for option in options if option[0] == self._resolver.resolve(cited)]
        elif len(self._resolver.candidates(cited)) > _NAMESAKES_TRIED:
            return None
        return options[0] if options else None

    def _guesses(self, cited: str) -> list[str]:
        namesakes = self._resolver.candidates(cited)[:_NAMESAKES_TRIED]
        return [*self._resolver.readings(cited), self._resolver.resolve(cited) or "", *namesakes]

    def _existing(self, wanted: Mapping[FileAt, list[str]]) -> dict[FileAt, list[tuple[str, str]]]:
        """The paths and objects that each citation could have meant, of the paths suggested for it."""
        asked = ((file[0], path) for file, guesses in wanted.items() for path in guesses if path)
        blobs = objects.blob_ids(self._revision, asked)
        found = {}
        for (commit, cited), guesses in wanted.items():
            there = (path for path in guesses if (commit, path) in blobs)
            if meant := Resolver(there, self._model_path, self._revision.prefix).candidates(cited):
                found[commit, cited] = [(path, blobs[commit, path]) for path in meant]
        return found

    def _since(self, commits: Iterable[str]) -> dict[str, FileChanges]:
        """The files that the tree has gained and lost since each commit, uncommitted changes included."""
        wanted = set(commits)
        for commit, change in objects.differences(self._revision, wanted - self._differences.keys()).items():
            added, removed = (
                change.added | self._uncommitted.added,
                change.removed | self._uncommitted.removed,
            )
            self._differences[commit] = FileChanges(added - self._uncommitted.removed, removed - change.added)
        return {commit: self._differences[commit] for commit in wanted}

    @cached_property
    def _uncommitted(self) -> FileChanges:
        committed = objects.paths_at(self._revision)
        return FileChanges(self._tree.paths - committed, committed - self._tree.paths)

    def _successors(self, lost: Mapping[FileAt, str]) -> dict[FileAt, str]:
        """The new file that holds most of each lost one. git cannot see a rename that is not committed."""
        since = self._since(commit for commit, _ in lost)
        likely = {file: _likeliest(file[1], since[file[0]].added) for file in lost}
        wanted = sorted({path for candidates in likely.values() for path in candidates})
        lines = {path: _lines(decode_source(data)) for path, data in self._tree.read_many(wanted)}
        successors = {}
        for file, text in lost.items():
            old = _lines(text)
            shares = {
                path: len(old & lines[path]) / max(len(old), len(lines[path]), 1)
                for path in likely[file]
                if path in lines
            }
            if shares and shares[best := max(shares, key=shares.__getitem__)] >= _SAME_FILE:
                successors[file] = best
        return successors


def _likeliest(lost: str, added: Iterable[str]) -> list[str]:
    name, folder, suffix = name_of(lost), posixpath.dirname(lost), suffix_of(lost)
    alike = (path for path in added if suffix_of(path) == suffix)
    ranked = sorted(alike, key=lambda path: (name_of(path) != name, posixpath.dirname(path) != folder, path))
    return ranked[:_SUCCESSORS_TRIED]


def _lines(text: str) -> set[str]:
    return set(filter(None, map(str.strip, text.split("\n"))))
