"""Reading a repository's past, with one git process for any number of files or commits."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tmbot.base import limits
from tmbot.base.text import decode_source
from tmbot.base.tree import Revision

FileAt = tuple[str, str]  # a commit, and a path in the tree


@dataclass(frozen=True)
class FileChanges:
    """How the set of files has changed since a commit."""

    added: frozenset[str]
    removed: frozenset[str]


def blob_ids(revision: Revision, files: Iterable[FileAt]) -> dict[FileAt, str]:
    """The object of each file that is there, and is small enough to read."""
    wanted = [file for file in dict.fromkeys(files) if file[1].isprintable()]
    if not wanted:
        return {}
    names = "".join(f"{commit}:{revision.prefix}{path}\n" for commit, path in wanted)
    answers = revision.git.run("cat-file", "--batch-check", stdin=os.fsencode(names)).splitlines()
    found = {}
    for file, answer in zip(wanted, answers, strict=True):
        object_id, kind, size = (b"", *answer.rsplit(b" ", 2))[-3:]
        if kind == b"blob" and size.isdigit() and int(size) <= limits.SOURCE_BYTES:
            found[file] = object_id.decode()
    return found


def read_blobs(revision: Revision, object_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The text of each object that `blob_ids` found."""
    if not (wanted := list(dict.fromkeys(object_ids))):
        return
    for object_id, content in zip(wanted, revision.git.contents(wanted), strict=True):
        if content is not None:
            yield object_id, decode_source(content)


def differences(revision: Revision, commits: Iterable[str]) -> dict[str, FileChanges]:
    """For each commit, the files that the revision has gained and lost."""
    if not (wanted := sorted(set(commits))):
        return {}
    pairs = "".join(f"{revision.commit} {commit}\n" for commit in wanted)
    options = ("--stdin", "--always", "-r", "-z", "--no-renames", "--name-status", "--diff-filter=AD")
    fields = iter(os.fsdecode(revision.git.run("diff-tree", *options, stdin=pairs.encode())).split("\0")[:-1])
    changes: list[dict[str, set[str]]] = []
    for field in fields:
        if field == revision.commit:
            changes.append({"A": set(), "D": set()})
        elif (path := next(fields)).startswith(revision.prefix):
            changes[-1][field].add(path.removeprefix(revision.prefix))
    return {
        commit: FileChanges(frozenset(change["A"]), frozenset(change["D"]))
        for commit, change in zip(wanted, changes, strict=True)
    }


def paths_at(revision: Revision) -> frozenset[str]:
    """Quicker than a `GitTree`, which also looks up each file's size."""
    listing = revision.git.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", revision.commit)
    paths = os.fsdecode(listing).split("\0")[:-1]
    return frozenset(path.removeprefix(revision.prefix) for path in paths if path.startswith(revision.prefix))


def shallow_commits(revision: Revision) -> frozenset[str]:
    """The commits at which a shallow clone's history is cut off."""
    file = revision.git.folder / revision.git.text("rev-parse", "--git-path", "shallow")
    return frozenset(file.read_text().split()) if file.is_file() else frozenset()


def words_at(revision: Revision, commit: str, words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each file of the commit that has one of the words, with the word."""
    options = (
        "-z",
        "--only-matching",
        "--word-regexp",
        "--fixed-strings",
        "-I",
        "--no-textconv",
        "--no-color",
    )
    plain = ("--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-")
    listed = "\n".join(words).encode()
    found = revision.git.run(
        "grep", *options, *plain, commit, "--", revision.prefix or ".", stdin=listed, allow=1
    )
    for line in os.fsdecode(found).splitlines():
        path, _, word = line.partition("\0")
        yield path.removeprefix(f"{commit}:{revision.prefix}"), word
