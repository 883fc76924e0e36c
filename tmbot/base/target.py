"""From what a user names (a folder, a file or a git URL) to a tree."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tmbot.base.errors import InputError
from tmbot.base.git import Git, GitError
from tmbot.base.tree import FolderTree, GitTree, Tree

_GIT_URL = r"(https?|ssh|git|file)://\S.*|[\w.-]+@[\w.-]+:\S+"
_LOCAL = r"file:|[/.~]|[A-Za-z]:[\\/]"
_CREDENTIALS = r"^(https?://)[^/]*@"


class Target(NamedTuple):
    tree: Tree
    name: str
    file: str = ""  # the file that was named, within the tree
    url: str = ""  # where it was fetched from, without credentials

    @property
    def folder(self) -> FolderTree:
        """The tree, for a command that writes to it."""
        if not isinstance(self.tree, FolderTree):
            raise InputError(
                "this command writes files, so it needs a folder", remedy="Clone the repository."
            )
        return self.tree

    def commit(self) -> str:
        """Empty outside git, and for a file that was named in a folder which git does not track."""
        revision = self.tree.revision
        if revision and isinstance(self.tree, FolderTree) and "/" in self.file:
            revision = FolderTree((self.tree.root / self.file).parent).revision
        return revision.commit if revision else ""

    def repository_url(self) -> str:
        """The URL that it was fetched from, or the `origin` of the repository whose top it is.

        One on this machine is left out, since results are shared.
        """
        origin, revision = self.url, self.tree.revision
        if not origin and revision and not revision.prefix:
            with suppress(GitError):
                origin = revision.git.text("config", "--get", "remote.origin.url")
        return without_credentials(origin) if ":" in origin and not re.match(_LOCAL, origin) else ""


def is_git_url(location: str) -> bool:
    return ":" in location and bool(re.fullmatch(_GIT_URL, location))


def without_credentials(url: str) -> str:
    return re.sub(_CREDENTIALS, r"\1", url)


@contextmanager
def open_target(location: str, ref: str = "", token: str = "") -> Iterator[Target]:
    """A URL is fetched into a scratch repository, with `token`, and is gone when the block ends."""
    if not is_git_url(location):
        yield _local(Path(location), ref)
        return
    from tempfile import TemporaryDirectory

    url = without_credentials(location)
    with TemporaryDirectory(prefix="tmbot-") as scratch:
        git = Git.scratch(Path(scratch))
        try:
            commit = git.fetch(location, ref or "HEAD", token=token)
        except GitError as error:
            problem = error.problem.replace(location, url)
            raise InputError(problem, place=url, remedy="Check the URL, the ref and your access.") from error
        name = re.split("[/:]", url.rstrip("/"))[-1].removesuffix(".git")
        yield Target(GitTree(git, commit), name, url=url)


def tree_at(tree: Tree, ref: str) -> GitTree:
    """The same folder at another commit of its repository."""
    if not (revision := tree.revision):
        remedy = "Run it in a clone, on a folder that git tracks, with git on PATH."
        raise InputError(f"`{ref}` needs a git repository", remedy=remedy)
    if not (commit := revision.git.commit_of(ref)):
        raise InputError(f"there is no commit `{ref}` here", remedy="Check the name, or fetch it first.")
    return GitTree(revision.git, commit, revision.prefix)


def base_trees(target: Target, base: str, token: str = "") -> tuple[Tree, Tree]:
    """What to compare the target with, and what it would be merged into: another folder, or a commit.

    Of a branch that has moved on, the first is the commit where the two parted, so that the target is not
    blamed for what has landed there since.
    """
    revision = target.tree.revision
    if Path(base).is_dir() and not (revision and revision.git.commit_of(base)):
        folder = FolderTree(Path(base))
        return folder, folder
    if target.url and revision and not revision.git.commit_of(base):
        try:
            base = revision.git.fetch(target.url, base, token=token)
        except GitError as error:
            raise InputError(error.problem, place=target.url, remedy="Check the base's name.") from error
    tip = tree_at(target.tree, base)
    parted = revision and revision.git.merge_base(tip.revision.commit, revision.commit)
    has_moved_on = revision and parted not in (revision.commit, tip.revision.commit)
    return tree_at(tip, parted) if parted and has_moved_on else tip, tip


def _local(path: Path, ref: str) -> Target:
    if path.is_dir() and (bare := Git.bare_at(path)):
        if not (commit := bare.commit_of(ref or "HEAD")):
            problem = f"this bare repository has no commit `{ref or 'HEAD'}`"
            remedy = "Name a branch that it has, or set its default with `git symbolic-ref HEAD`."
            raise InputError(problem, place=str(path), remedy=remedy)
        return Target(GitTree(bare, commit), bare.folder.name.removesuffix(".git") or bare.folder.parent.name)
    if path.is_dir():
        root, file = path.resolve(), ""
    elif path.is_file():
        folder = path.parent.resolve()
        git = Git.around(folder)
        root = git.folder if git else folder
        file = (folder / path.name).relative_to(root).as_posix()
    else:
        remedy = "Give a folder, a model file or a git URL."
        raise InputError("there is no such file or folder", place=str(path), remedy=remedy)
    tree = FolderTree(root)
    return Target(tree_at(tree, ref) if ref else tree, root.name, file)
