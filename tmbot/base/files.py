"""Reading files within a limit, and writing them whole or not at all."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISFIFO, S_ISREG
from typing import BinaryIO

from tmbot.base import limits
from tmbot.base.errors import InputError, StageError
from tmbot.base.interrupts import uninterrupted
from tmbot.base.text import decode

_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"


class AbsentContentError(InputError):
    """The repository has the file, and its content is kept somewhere else."""


def shareable(path: Path) -> str:
    """A path as a result may name it: results are shared, so they name no folder above the current one."""
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    return path.as_posix()


def is_lfs_pointer(content: bytes) -> bool:
    return len(content) < 1024 and content.replace(b"\r", b"").startswith(_LFS_POINTER)


def real_content(content: bytes, path: str) -> bytes:
    if is_lfs_pointer(content):
        remedy = (
            "Run `git lfs pull`. In a commit tmbot sees only the pointer, so for that keep it out of LFS."
        )
        raise AbsentContentError("this is a Git LFS pointer, and not the file", place=path, remedy=remedy)
    return content


def too_large(path: str, limit: int) -> InputError:
    problem = f"the file is larger than the limit of {limit // limits.MIB} MiB"
    return InputError(problem, place=path, remedy="Check that it is the right file, or split it.")


def read_bytes(path: Path, limit: int = limits.DATA_BYTES) -> bytes:
    try:
        with open(path, "rb", opener=_open_without_waiting) as file:
            data = _read_at_most(file, limit + 1)
    except OSError as error:
        problem = f"cannot read it: {_reason(error)}"
        raise InputError(problem, place=str(path), remedy="Check the path.") from error
    if len(data) > limit:
        raise too_large(str(path), limit)
    return real_content(data, str(path))


def _open_without_waiting(path: str, flags: int) -> int:
    """Opening a named pipe waits for a writer, who may never come."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _read_at_most(file: BinaryIO, most: int) -> bytes:
    status = os.fstat(file.fileno())
    if S_ISFIFO(status.st_mode):  # such as the shell's `<(command)`
        os.set_blocking(file.fileno(), True)
        if data := file.read(most):
            return data
        raise OSError("it is a pipe that nothing was written to")
    if not S_ISREG(status.st_mode):
        raise OSError("it is a device, not a file")
    # `read` allocates all that it is asked for. A file that is growing outruns its size.
    expected = min(status.st_size + 1, most)
    data = file.read(expected)
    return data + file.read(most - expected) if len(data) == expected else data


def read_text(path: Path, limit: int = limits.DATA_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step. It keeps its mode, and a failure leaves the old one as it was."""
    write_files({path: content})


def write_into(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """`write_files`, by names within a folder."""
    write_files({folder / name: content for name, content in contents.items()})


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Files that belong together: none is replaced until the disk has found room for them all."""
    drafts = {path: _scratch_name(path) for path in contents}
    try:
        for path, content in contents.items():
            with writing(path):
                write_draft(drafts[path], path, content)
        with uninterrupted():
            for path, draft in drafts.items():
                with writing(path):
                    draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_draft(draft: Path, path: Path, content: str | bytes) -> None:
    """A new file that is to take the place of `path`."""
    if path.exists() and not path.is_file():  # renaming over /dev/null would remove it
        raise OSError("it is a folder, a pipe or a device")
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
    if path.is_file():
        draft.chmod(path.stat().st_mode)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield a copy of the folder to change. It takes the folder's place only if the block succeeds."""
    import shutil

    draft, previous = _scratch_name(path), _scratch_name(path)
    try:
        with writing(path):
            if path.is_dir():
                shutil.copytree(path, draft, symlinks=True)
            else:
                draft.mkdir(parents=True)
        yield draft
        with uninterrupted(), writing(path):
            try:
                if path.is_dir():
                    path.rename(previous)
                draft.rename(path)
            finally:
                if previous.exists() and not path.exists():
                    previous.rename(path)
            shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _scratch_name(path: Path) -> Path:
    path = path.absolute()
    return path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into an error that names the path."""
    try:
        yield
    except OSError as error:
        remedy = "Check the path, its permissions and the free space."
        raise StageError(f"cannot write it: {_reason(error)}", place=str(path), remedy=remedy) from error


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
