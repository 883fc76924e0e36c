"""The read-only files of a repository: a folder, a git commit, or either with some files changed."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.files import AbsentContentError, is_lfs_pointer, read_bytes, real_content, too_large
from tmbot.base.git import REFETCH, Git, GitError
from tmbot.base.text import decode

RESULTS_FOLDER = (
    "tmbot-out"  # where results go by default, and so no part of a project unless it is committed
)

_NEVER_SOURCE = frozenset(
    {".git", ".hg", ".svn", ".tox", ".venv", "__pycache__", "node_modules", RESULTS_FOLDER}
)
_UNTRACKED_NOISE = ("--exclude-standard", f"--exclude={RESULTS_FOLDER}/")
_SYMLINK_MODE = "120000"
_SYMLINK_HOPS = 8
_BATCH_BYTES = 32 * limits.MIB


class Revision(NamedTuple):
    """Where a tree stands in git. `prefix` is the tree's folder there: empty, or ending in a slash."""

    git: Git
    commit: str
    prefix: str = ""


class Tree(ABC):
    """Paths are relative, with forward slashes. Nothing outside the tree can be reached through one."""

    @property
    @abstractmethod
    def paths(self) -> frozenset[str]:
        """Every file, less those that git ignores. A set: sort it before its order can show."""

    @property
    @abstractmethod
    def revision(self) -> Revision | None:
        """The commit that these files are, or were last changed from. None outside git."""

    @property
    def unfetched(self) -> frozenset[str]:
        """Those of `paths` that a sparse checkout of a partial clone has no content for."""
        return frozenset()

    @abstractmethod
    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        """Raises InputError if the file is missing, too large, kept elsewhere, or a link out of the tree."""

    def read_text(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> str:
        return decode(self.read(path, limit), path)

    def read_many(
        self, paths: Iterable[str], limit: int = limits.SOURCE_BYTES
    ) -> Iterator[tuple[str, bytes]]:
        """Those of `paths` that can be read, without a process for each."""
        for path in paths:
            with suppress(InputError):
                yield path, self.read(path, limit)

    def object_ids(self) -> dict[str, str]:
        """What git calls the content of each file. Files with the same id are the same."""
        return self._hashed(self.paths)

    def _hashed(self, paths: Iterable[str]) -> dict[str, str]:
        from hashlib import sha1

        return {
            path: sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
            for path, content in self.read_many(paths)
        }

    def is_file(self, path: str) -> bool:
        return posixpath.normpath(path) in self.paths

    def is_folder(self, path: str) -> bool:
        return posixpath.normpath(path) in self._folders

    def files_under(self, folder: str) -> list[str]:
        prefix = f"{posixpath.normpath(folder)}/".removeprefix("./")
        return sorted(path for path in self.paths if path.startswith(prefix))

    @cached_property
    def _folders(self) -> set[str]:
        folders = {"."}
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders


class _Index(NamedTuple):
    """What git knows of a folder."""

    on_disk: Sequence[str] = ()
    left_out: frozenset[str] = frozenset()  # by a sparse checkout
    has_tracked_files: bool = False


class FolderTree(Tree):
    """A folder on disk as it is now, with uncommitted changes, and what a sparse checkout leaves out."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @cached_property
    def paths(self) -> frozenset[str]:
        return self._index.left_out.union(self._index.on_disk) or frozenset(self._walk())

    @cached_property
    def revision(self) -> Revision | None:
        git = Git.around(self.root)
        if not git or not (commit := git.commit_of("HEAD")):
            return None
        prefix = f"{self.root.relative_to(git.folder).as_posix()}/".removeprefix("./")
        # A folder that merely lies in a work tree is no part of its commits.
        return Revision(git, commit, prefix) if not prefix or self._index.has_tracked_files else None

    @cached_property
    def unfetched(self) -> frozenset[str]:
        if not self._index.left_out:
            return frozenset()
        return self._index.left_out & self._committed.unfetched

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        file = self.locate(path)
        if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            return self._read_left_out(file.relative_to(self.root).as_posix(), path, limit)
        try:
            return read_bytes(file, limit)
        except InputError as error:
            raise type(error)(error.problem, place=path, remedy=error.remedy) from error

    def read_many(
        self, paths: Iterable[str], limit: int = limits.SOURCE_BYTES
    ) -> Iterator[tuple[str, bytes]]:
        """Resolving a path costs more than reading a small file, so it is done once for each folder."""
        locate, left_out = cache(self.locate), []
        for path in paths:
            if path in self._index.left_out:
                left_out.append(path)
                continue
            folder, name = posixpath.split(path)
            with suppress(InputError, OSError, ValueError):
                file = f"{locate(folder or '.')}/{name}"
                status = os.lstat(file)
                if S_ISREG(status.st_mode) and status.st_size <= limit and name != ".git":
                    with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
                        content = opened.readall()
                else:
                    content = self.read(path, limit)
                if not is_lfs_pointer(content):
                    yield path, content
        if left_out:
            yield from self._committed.read_many(left_out, limit)

    def is_file(self, path: str) -> bool:
        file = self.root / path
        is_on_disk = _is_inside(path) and (os.path.isfile(file) or os.path.islink(file))  # noqa: PTH113, PTH114
        return is_on_disk or posixpath.normpath(path) in self._index.left_out

    def object_ids(self) -> dict[str, str]:
        known = Git(self.root).untouched_ids() if self._index.has_tracked_files else {}
        return known | self._hashed(self.paths.difference(known))

    def locate(self, path: str) -> Path:
        """Where the file is on disk, for those who write it."""
        if not _is_inside(path):
            raise _outside(path)
        file = Path(os.path.realpath(self.root / path))
        if not file.is_relative_to(self.root) or ".git" in file.relative_to(self.root).parts:
            raise _outside(path)
        return file

    @cached_property
    def _index(self) -> _Index:
        if not Git.around(self.root):
            return _Index()
        try:
            listing = Git(self.root).run("ls-files", "-z", "-t", "--cached", "--others", *_UNTRACKED_NOISE)
        except GitError:
            return _Index()
        tags = {entry[2:]: entry[0] for entry in os.fsdecode(listing).split("\0")[:-1]}
        on_disk = [path for path in tags if os.path.isfile(f"{self.root}/{path}")]  # noqa: PTH113
        left_out = frozenset(path for path, tag in tags.items() if tag == "S").difference(on_disk)
        return _Index(on_disk, left_out, any(tag != "?" for tag in tags.values()))

    @cached_property
    def _committed(self) -> Tree:
        return _FetchedTree(*self.revision) if self.revision else EditedTree(None, {})

    def _read_left_out(self, target: str, path: str, limit: int) -> bytes:
        if target not in self._index.left_out:
            raise _missing(path)
        if target in self.unfetched:
            problem = "this sparse checkout of a partial clone does not have its content"
            raise AbsentContentError(problem, place=path, remedy=REFETCH)
        return self._committed.read(target, limit)

    def _walk(self) -> Iterator[str]:
        for folder, children, names in os.walk(self.root):
            children[:] = [child for child in children if child not in _NEVER_SOURCE]
            relative = f"{Path(folder).relative_to(self.root).as_posix()}/".removeprefix("./")
            yield from (relative + name for name in names if name != ".git")


class GitTree(Tree):
    """A commit, read from git's objects and never checked out."""

    def __init__(self, git: Git, commit: str, prefix: str = "") -> None:
        self._revision = Revision(git, commit, prefix)

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._blobs)

    @property
    def revision(self) -> Revision:
        return self._revision

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        return real_content(self._revision.git.run("cat-file", "blob", self._blob(path, limit)[0]), path)

    def read_many(
        self, paths: Iterable[str], limit: int = limits.SOURCE_BYTES
    ) -> Iterator[tuple[str, bytes]]:
        batch: dict[str, str] = {}
        batch_bytes = 0
        for path in paths:
            with suppress(InputError):
                batch[path], size = self._blob(path, limit)
                batch_bytes += size
            if batch_bytes > _BATCH_BYTES:
                yield from self._read_batch(batch)
                batch, batch_bytes = {}, 0
        if batch:
            yield from self._read_batch(batch)

    def object_ids(self) -> dict[str, str]:
        return {path: object_id for path, (_, object_id, _) in self._blobs.items()}

    @cached_property
    def _blobs(self) -> dict[str, tuple[str, str, int]]:
        """Path to mode, object id and size."""
        listed = self._listed("--long")
        return {path: (mode, name, int(size) if size.isdigit() else 0) for path, (mode, name, size) in listed}

    def _listed(self, *options: str) -> Iterator[tuple[str, list[str]]]:
        git, commit, prefix = self._revision
        listing = git.run("ls-tree", "-r", "-z", *options, "--full-tree", "--end-of-options", commit)
        for entry in os.fsdecode(listing).split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            mode, kind, *rest = facts.split()
            if kind == "blob" and path.startswith(prefix):
                yield path.removeprefix(prefix), [mode, *rest]

    def _blob(self, path: str, limit: int) -> tuple[str, int]:
        target = posixpath.normpath(path)
        for _ in range(_SYMLINK_HOPS):
            if not _is_inside(target):
                raise _outside(path)
            if target not in self._blobs:
                break
            mode, object_id, size = self._blobs[target]
            if size > limit:
                raise too_large(path, limit)
            if mode != _SYMLINK_MODE:
                return object_id, size
            link = os.fsdecode(self._revision.git.run("cat-file", "blob", object_id))
            target = posixpath.normpath(posixpath.join(posixpath.dirname(target), link))
        raise _missing(path)

    def _read_batch(self, batch: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        contents = zip(batch, self._revision.git.contents(list(batch.values())), strict=True)
        return ((path, data) for path, data in contents if data is not None and not is_lfs_pointer(data))


class _FetchedTree(GitTree):
    """Those files of a commit that the clone has. To list a size, git would ask for the others."""

    @cached_property
    def unfetched(self) -> frozenset[str]:
        missing = self._revision.git.missing_objects(self._revision.commit)
        return frozenset(path for path, (_, name) in self._listed() if name in missing)

    @cached_property
    def _blobs(self) -> dict[str, tuple[str, str, int]]:
        git = self._revision.git
        blobs = {path: facts for path, facts in self._listed() if path not in self.unfetched}
        wanted = "\n".join(facts[1] for facts in blobs.values()).encode()
        sizes = git.run("cat-file", "--batch-check=%(objectsize)", stdin=wanted).splitlines()
        return {
            path: (mode, object_id, int(size) if size.isdigit() else 0)
            for (path, (mode, object_id)), size in zip(blobs.items(), sizes, strict=True)
        }


class EditedTree(Tree):
    """A tree with some files replaced, added or (given None) removed, in memory alone."""

    def __init__(self, original: Tree | None, edits: Mapping[str, bytes | None]) -> None:
        self._original = original
        self._edits = dict(edits)

    @cached_property
    def paths(self) -> frozenset[str]:
        kept = self._original.paths.difference(self._edits) if self._original else frozenset()
        return kept.union(path for path, content in self._edits.items() if content is not None)

    @property
    def revision(self) -> Revision | None:
        return self._original.revision if self._original else None

    @property
    def unfetched(self) -> frozenset[str]:
        return self._original.unfetched.difference(self._edits) if self._original else frozenset()

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> bytes:
        path = posixpath.normpath(path)
        if self._original and path not in self._edits:
            return self._original.read(path, limit)
        if (content := self._edits.get(path)) is None:
            raise _missing(path)
        if len(content) > limit:
            raise too_large(path, limit)
        return content

    def read_many(
        self, paths: Iterable[str], limit: int = limits.SOURCE_BYTES
    ) -> Iterator[tuple[str, bytes]]:
        wanted = list(paths)
        yield from super().read_many((path for path in wanted if path in self._edits), limit)
        if self._original:
            yield from self._original.read_many((path for path in wanted if path not in self._edits), limit)

    def is_file(self, path: str) -> bool:
        path = posixpath.normpath(path)
        if self._original and path not in self._edits:
            return self._original.is_file(path)
        return self._edits.get(path) is not None


def _is_inside(path: str) -> bool:
    return "\0" not in path and posixpath.normpath(path).partition("/")[0] not in ("", "..")


def _missing(path: str) -> InputError:
    return InputError("there is no such file", place=path, remedy="Check the path.")


def _outside(path: str) -> InputError:
    remedy = "Keep the file itself in the repository."
    return InputError("this path or link leaves the repository, so it is not read", place=path, remedy=remedy)
