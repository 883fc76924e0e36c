"""Changing what tmbot keeps, so that neither a second command nor a kill can lose any of it."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tmbot.base.errors import InputError, StageError
from tmbot.base.files import write_draft, write_files, writing
from tmbot.base.git import Git, GitError
from tmbot.base.interrupts import uninterrupted
from tmbot.base.text import counted
from tmbot.base.tree import FolderTree, Tree

PENDING = ".tmbot-update"  # within a folder: files that are already its content, and not yet in their places
_DRAFT = f"{PENDING}.tmp"
_REMOVED = ".removed"  # ends the name of a pending file that stands for a removal
_PATIENCE_SECONDS = 600


@contextmanager
def locked(folder: Path, patience: float = _PATIENCE_SECONDS) -> Iterator[None]:
    """Hold it from before reading a file of the folder until after writing it. It cannot be nested.

    The lock is on the folder itself, so it leaves no file to commit, and ends with its process.
    """
    created = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    deadline = time.monotonic() + patience
    while not (lock := _try_lock(folder)):
        if time.monotonic() > deadline:
            problem = "another tmbot command is still changing this folder"
            raise StageError(problem, place=str(folder), remedy="Run this again when it has ended.")
        time.sleep(0.02)
    with lock:
        try:
            _finish_update(folder)
            yield
        finally:
            with suppress(OSError):  # something was written to it
                for each in created:
                    each.rmdir()


def _try_lock(folder: Path) -> ExitStack | None:
    with writing(folder), suppress(BlockingIOError, FileNotFoundError), ExitStack() as lock:
        folder.mkdir(parents=True, exist_ok=True)
        if sys.platform != "win32":  # which cannot lock a folder
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            lock.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(descriptor), folder.stat()):  # its last holder removed it
                return None
        return lock.pop_all()
    return None


def update_folder(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Write some files of a locked folder, and remove those given None, all or none of them.

    One rename decides it. After a kill, readers see the pending files, and the next lock puts them in place.
    """
    tree, draft = FolderTree(folder), folder / _DRAFT
    try:
        for name, content in contents.items():
            with writing(folder / name):
                file = tree.locate(name)  # it refuses a link that leads out
                if content != (file.read_bytes() if file.is_file() else None):
                    write_draft(draft / (name + _REMOVED * (content is None)), file, content or b"")
        with uninterrupted(), writing(folder):
            if draft.is_dir():
                draft.rename(folder / PENDING)
            _finish_update(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _finish_update(folder: Path) -> None:
    tree, pending = FolderTree(folder), folder / PENDING
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    if pending.is_symlink() or not pending.is_dir():
        return
    with writing(folder):
        for file in sorted(each for each in pending.rglob("*") if each.is_file()):
            place = tree.locate(file.relative_to(pending).as_posix().removesuffix(_REMOVED))
            if file.name.endswith(_REMOVED):
                place.unlink(missing_ok=True)
            else:
                place.parent.mkdir(parents=True, exist_ok=True)
                file.replace(place)
        shutil.rmtree(pending)


def refuse_left_out(path: Path) -> None:
    """What a sparse checkout leaves out would be taken for missing, and then be written over."""
    if not (git := Git.around(path)):
        return
    name = path.resolve().relative_to(git.folder)
    try:
        listing = os.fsdecode(git.run("ls-files", "-z", "-t", "--", name.as_posix()))
    except GitError:
        return
    skipped = [Path(entry[2:]) for entry in listing.split("\0") if entry.startswith("S ")]
    if left_out := [file for file in skipped if not os.path.lexists(git.folder / file)]:
        folder = shlex.quote((name.parent if name in left_out else name).as_posix())
        remedy = f"Run `git sparse-checkout add {folder}` at the top of the repository."
        raise InputError("this sparse checkout leaves it out", place=str(path), remedy=remedy)


def ignored_warning(folder: Path, names: Iterable[str]) -> str:
    """What to say if git would keep any of these files out of a commit, with the lines that mend it."""
    folder = folder.resolve()
    if not (git := Git.around(folder)):
        return ""
    paths = [(folder / name).relative_to(git.folder).as_posix() for name in names]
    if not (rules := _ignore_rules(git, paths)):
        return ""
    # Git does not look inside an ignored folder, so each folder on the way needs a line of its own.
    path, (source, line, pattern) = next(iter(rules.items()))
    here = folder.relative_to(git.folder)
    nearest = Path(source).parent if Path(source).name == ".gitignore" else Path()
    home = nearest if here.is_relative_to(nearest) else here
    above = _ignore_rules(git, [each.as_posix() for each in (here, *here.parents) if home in each.parents])
    steps = [each for each in reversed((here, *here.parents)) if each.as_posix() in above]
    lines = [f"!/{each.relative_to(home).as_posix()}/" for each in steps]
    lines.append(f"!/{(here / '**').relative_to(home).as_posix()}")
    others = f" and {counted(len(rules) - 1, 'other file')}" if len(rules) > 1 else ""
    return (
        f"Git ignores {path}{others}, because of `{pattern}` in {source}:{line}, so a commit would leave "
        f"that out. Add {' and '.join(f'`{each}`' for each in lines)} at the end of "
        f"{(home / '.gitignore').as_posix()}."
    )


def ignored_in(tree: Tree, folder: str, names: Iterable[str]) -> str:
    """`ignored_warning` for any tree. Git reads ignore files only from disk, so it gets a copy of them."""
    from tempfile import TemporaryDirectory

    ignore_files = [(each / ".gitignore").as_posix() for each in (Path(folder), *Path(folder).parents)]
    with TemporaryDirectory(prefix="tmbot-") as scratch, suppress(GitError):
        copy = FolderTree(Path(scratch))
        Git(copy.root).run("init", "--quiet", "--template=")
        write_files({copy.locate(path): content for path, content in tree.read_many(ignore_files)})
        return ignored_warning(copy.locate(folder), names)
    return ""


def _ignore_rules(git: Git, paths: Sequence[str]) -> dict[str, tuple[str, str, str]]:
    """For each path that is ignored and not yet tracked: the file, line and pattern that ignore it."""
    try:
        listing = git.run(
            *("check-ignore", "--verbose", "-z", "--stdin"),
            stdin=os.fsencode("".join(f"./{path}\0" for path in paths)),
            environment={"GIT_LITERAL_PATHSPECS": "0"},  # it refuses that, and expands no pattern anyway
            allow=1,
        )
    except GitError:
        return {}
    parts = iter(os.fsdecode(listing).split("\0"))
    return {
        path.removeprefix("./"): (source, line, pattern)
        for source, line, pattern, path in zip(parts, parts, parts, parts, strict=False)
        if not pattern.startswith("!")
    }
