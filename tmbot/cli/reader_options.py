"""The flags that choose a reader."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.cli.llm_options import add_llm_options, llm_flags_given, llm_from
from tmbot.cli.output import print_notice
from tmbot.cli.values import in_harness
from tmbot.triage.factory import COMMAND_SECONDS, ReaderKind, ReaderSettings, make_reader
from tmbot.triage.reading import Reader


def add_program_options(parser: ArgumentParser, *, cached: bool = True) -> None:
    """The flags of an LLM or a command, which a reader shares with a generator and the judge."""
    add_llm_options(parser, cached=cached)
    text = "a command's {skill_dir} (default: `skills`, in a checkout of the Alpha-Omega harness)"
    parser.add_argument("--skill-dir", type=Path, metavar="FOLDER", help=text)


def skill_dir_for(command: str | None, arguments: Namespace) -> Path | None:
    """An empty argument would let an agent run without its skills, and be scored as if it had them."""
    if not arguments.skill_dir and "{skill_dir}" in (command or ""):
        arguments.skill_dir = in_harness("skills", near=getattr(arguments, "config", None))
        if not arguments.skill_dir:
            problem = "the command takes {skill_dir}, and no folder of skills was found"
            raise InputError(problem, remedy="Name it with --skill-dir.")
        print_notice(f"{{skill_dir}} is {arguments.skill_dir.resolve()}.")
    folder: Path | None = arguments.skill_dir
    return folder


def add_reader_options(parser: ArgumentParser, *, cached: bool = True) -> None:
    parser.add_argument(
        "--triager",
        type=str.lower,
        choices=[kind.value for kind in ReaderKind],
        help="what reads the reports (default: builtin)",
    )
    parser.add_argument(
        "--triage-command",
        metavar="COMMAND",
        help="a program that prints one disposition; it can take {report} {model} {sidecar} {name} {id} "
        "{outdir} {skill_dir}",
    )
    add_program_options(parser, cached=cached)


def reader_from(
    arguments: Namespace, *, project: str = "", other_llm: bool = False, other_command: bool = False
) -> Reader:
    """`other_llm` and `other_command` say that another stage uses those flags, so they are not ignored."""
    implied = ReaderKind.BUILTIN if arguments.triage_command is None else ReaderKind.COMMAND
    kind = ReaderKind(arguments.triager or implied)
    _refuse_ignored(
        arguments, other_llm or kind is ReaderKind.LLM, other_command or kind is ReaderKind.COMMAND
    )
    settings = ReaderSettings(
        kind,
        llm=llm_from(arguments) if kind is ReaderKind.LLM else None,
        command=arguments.triage_command or "",
        timeout=arguments.timeout or COMMAND_SECONDS,
        skill_dir=skill_dir_for(arguments.triage_command, arguments),
        project=project,
    )
    return make_reader(settings, os.environ)


def reader_flags_given(arguments: Namespace) -> list[str]:
    own = ("triager", "triage_command", "skill_dir", "timeout")
    given = [f"--{name.replace('_', '-')}" for name in own if getattr(arguments, name) is not None]
    return [*given, *llm_flags_given(arguments)]


def _refuse_ignored(arguments: Namespace, uses_llm: bool, uses_command: bool) -> None:
    if not uses_llm and (given := llm_flags_given(arguments)):
        raise InputError(f"{given[0]} would be ignored", remedy="Add --triager llm, or leave it out.")
    if not uses_command and arguments.skill_dir:
        raise InputError("--skill-dir would be ignored", remedy="Add --triage-command, or leave it out.")
    if not (uses_llm or uses_command) and arguments.timeout:
        raise InputError("--timeout would be ignored", remedy="It is for an LLM or a command; leave it out.")
