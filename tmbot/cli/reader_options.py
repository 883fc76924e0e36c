"""The flags that choose a reader. Adding them to a parser twice is harmless."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.cli.llm_options import add_llm_options, add_timeout, is_first_time, llm_flags_given, llm_from
from tmbot.triage.factory import COMMAND_SECONDS, ReaderKind, ReaderSettings, make_reader
from tmbot.triage.reading import Reader


def add_command_options(parser: ArgumentParser) -> None:
    """`--timeout` and `--skill-dir`, which a triage command shares with a generator's."""
    add_timeout(parser)
    if is_first_time(parser, "skill_dir"):
        parser.add_argument("--skill-dir", type=Path, metavar="FOLDER", help="a command's {skill_dir}")


def add_reader_options(parser: ArgumentParser) -> None:
    if not is_first_time(parser, "triager"):
        return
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
    add_command_options(parser)
    add_llm_options(parser)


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
        skill_dir=arguments.skill_dir,
        project=project,
    )
    return make_reader(settings, os.environ)


def _refuse_ignored(arguments: Namespace, uses_llm: bool, uses_command: bool) -> None:
    if not uses_llm and (given := llm_flags_given(arguments)):
        raise InputError(f"{given[0]} would be ignored", remedy="Add --triager llm, or leave it out.")
    if not uses_command and arguments.skill_dir:
        raise InputError("--skill-dir would be ignored", remedy="Add --triage-command, or leave it out.")
    if not (uses_llm or uses_command) and arguments.timeout:
        raise InputError("--timeout would be ignored", remedy="It is for an LLM or a command; leave it out.")
