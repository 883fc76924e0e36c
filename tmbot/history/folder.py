"""One folder of a tree, whose files are named in messages as the user would name them."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.stored import PENDING, ignored_in
from tmbot.base.text import decode
from tmbot.base.tree import FolderTree, Tree


@dataclass(frozen=True)
class Folder:
    tree: Tree
    path: str  # within the tree
    name: str  # for a person

    def shown(self, file: str) -> str:
        return posixpath.normpath(posixpath.join(self.name, file))

    def has(self, file: str) -> bool:
        return self.tree.is_file(self._within_tree(file))

    def files(self) -> list[str]:
        files = (posixpath.relpath(f"/{path}", f"/{self.path}") for path in self.tree.files_under(self.path))
        return [file for file in files if not file.startswith(PENDING)]

    def read(self, file: str) -> bytes:
        try:
            return self.tree.read(self._within_tree(file), limits.DATA_BYTES)
        except InputError as error:
            raise InputError(error.problem, place=self.shown(file), remedy=error.remedy) from error

    def read_text(self, file: str) -> str:
        return decode(self.read(file), self.shown(file))

    def read_all(self, files: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """In as few git processes as can be. Unlike `Tree.read_many`, it says why a file cannot be read."""
        paths = {file: self._within_tree(file) for file in files}
        contents = dict(self.tree.read_many(paths.values(), limits.DATA_BYTES))
        for file, path in paths.items():
            yield file, contents[path] if path in contents else self.read(file)

    def why_ignored(self, files: Sequence[str]) -> str:
        """Empty unless the ignore files of the folder's tree would keep these out of a commit."""
        return ignored_in(self.tree, self.path, files)

    def _within_tree(self, file: str) -> str:
        """On disk, an update that was cut short still counts."""
        pending = posixpath.normpath(posixpath.join(self.path, PENDING, file))
        if isinstance(self.tree, FolderTree) and self.tree.is_file(pending):
            return pending
        return posixpath.normpath(posixpath.join(self.path, file))
