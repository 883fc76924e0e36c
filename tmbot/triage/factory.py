"""From what the user asked for to the reader that does it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from tmbot.base.errors import InputError
from tmbot.triage.reading import Reader

if TYPE_CHECKING:
    from tmbot.llm.client import Llm

COMMAND_SECONDS = 300


class ReaderKind(StrEnum):
    BUILTIN = "builtin"
    LLM = "llm"
    COMMAND = "command"


@dataclass(frozen=True)
class ReaderSettings:
    kind: ReaderKind = ReaderKind.BUILTIN
    llm: "Llm | None" = None  # the run's one client, so that every stage shares its budget
    command: str = ""
    timeout: float = COMMAND_SECONDS  # for one run of the command
    skill_dir: Path | None = None
    project: str = ""  # the command's `{name}`; empty: made from the model's title


def make_reader(settings: ReaderSettings, environment: Mapping[str, str]) -> Reader:
    """Only the chosen reader is imported."""
    if settings.command and settings.kind is not ReaderKind.COMMAND:
        problem = f"the {settings.kind} reader would ignore the triage command"
        raise InputError(problem, remedy="Choose the command reader, or give no command.")
    if settings.kind is ReaderKind.LLM:
        from tmbot.triage.llm import LlmReader

        if settings.llm is None:
            raise InputError("the llm reader needs an LLM", remedy="Name one with --llm-model.")
        return LlmReader(settings.llm)
    if settings.kind is ReaderKind.COMMAND:
        from tmbot.triage.command import CommandReader, parse_command

        if not settings.command:
            raise InputError("the command reader needs a command", remedy="Give it with --triage-command.")
        template = parse_command(settings.command)
        return CommandReader(template, environment, settings.timeout, settings.skill_dir, settings.project)
    from tmbot.triage.builtin import BuiltinReader

    return BuiltinReader()
