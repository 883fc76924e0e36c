"""Running a command that the user gave: no shell, a deadline, and none of the runner's credentials."""

import atexit
import os
import re
import shlex
import signal
import subprocess
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import Formatter
from tempfile import TemporaryFile
from typing import IO

from tmbot.base import limits
from tmbot.base.errors import InputError, StageError, suggestion
from tmbot.base.files import shareable
from tmbot.base.interrupts import uninterrupted
from tmbot.base.text import shorten

# Besides tokens, the runner's command files: whoever can write those controls the later steps.
_WITHHELD = re.compile(
    r"(INPUT|ACTIONS|TMBOT)_.*|GIT_CONFIG_.*|(GH|GITHUB)_(.*TOKEN|ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"
)


class CommandError(StageError):
    """The command could not start, failed or hung."""


@dataclass(frozen=True)
class CommandTemplate:
    """Split into arguments before it is filled in, so that a value can never become a second argument."""

    words: tuple[str, ...]

    @classmethod
    def parse(cls, template: str, placeholders: Collection[str]) -> "CommandTemplate":
        try:
            words = shlex.split(template)
            fields = [field for word in words for field in Formatter().parse(word) if field[1] is not None]
        except ValueError as error:
            remedy = "Close every quote, and double a brace that is meant literally."
            raise InputError(f"cannot read the command: {str(error).lower()}", remedy=remedy) from error
        if not words:
            raise InputError("the command is empty", remedy="Give the program and its arguments.")
        for _, name, format_spec, conversion in fields:
            if name not in placeholders or format_spec or conversion:
                known = " ".join(f"{{{known}}}" for known in placeholders)
                remedy = suggestion(name or "", placeholders) or f"Use {known}, or double the braces."
                raise InputError(f"the command has the unknown placeholder {{{name}}}", remedy=remedy)
        return cls(tuple(words))

    def fill(self, **values: object) -> list[str]:
        return [word.format(**values) for word in self.words]


def without_secrets(environment: Mapping[str, str], secrets: Collection[str] = ()) -> dict[str, str]:
    """The environment less GitHub's credentials, and less any variable that holds one of `secrets`."""
    tokens = [value for name, value in environment.items() if _WITHHELD.fullmatch(name) and "TOKEN" in name]
    hidden = [secret for secret in (*secrets, *tokens) if len(secret) > 7]
    return {
        name: value
        for name, value in environment.items()
        if not _WITHHELD.fullmatch(name) and not any(secret in value for secret in hidden)
    }


def run_command(
    arguments: Sequence[str],
    *,
    timeout: float,
    environment: Mapping[str, str],
    folder: Path | None = None,
    stdin: str = "",
) -> str:
    """The end of the command's standard output. Everything that it started is stopped when it ends."""
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        with ExitStack() as cleanup:
            with uninterrupted():  # or the process could start with nobody to stop it
                process = _start(arguments, (given, output, errors), folder, environment)
                # An interrupt reaches only the main thread, and ends the others without their cleanup.
                stop = atexit.register(partial(stop_process, process))
                cleanup.callback(atexit.unregister, stop)
                cleanup.callback(stop)
            try:
                status = process.wait(timeout)
            except subprocess.TimeoutExpired as error:
                problem = f"{arguments[0]} did not finish within {timeout:g} seconds"
                raise CommandError(problem, remedy="Raise the timeout if it needs longer.") from error
        if status:
            last_line = _tail(errors).strip().rpartition("\n")[2]
            raise CommandError(
                f"{arguments[0]} exited with status {status}: {shorten(last_line, 200)}".rstrip(": ")
            )
        return _tail(output)


def _start(
    arguments: Sequence[str],
    streams: Sequence[IO[bytes]],
    folder: Path | None,
    environment: Mapping[str, str],
) -> "subprocess.Popen[bytes]":
    given, output, errors = streams
    try:
        return subprocess.Popen(
            arguments,
            stdin=given,
            stdout=output,
            stderr=errors,
            cwd=folder,
            env=without_secrets(environment),
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise CommandError(
            f"cannot run {shareable(Path(arguments[0]))}: {reason.lower()}", remedy="Check the command."
        ) from error


def stop_process(process: "subprocess.Popen[bytes]") -> None:
    """And all that it started, if it leads a session of its own."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - limits.COMMAND_OUTPUT_BYTES))
    return file.read().decode(errors="replace")
