"""The flags that choose a generator."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from tmbot.authoring.generator_kinds import COMMAND_SECONDS, PLACEHOLDERS, REPAIR_ATTEMPTS, GeneratorKind
from tmbot.base.commands import without_secrets
from tmbot.base.errors import InputError
from tmbot.cli.llm_options import llm_from
from tmbot.cli.reader_options import skill_dir_for
from tmbot.cli.values import whole_number

if TYPE_CHECKING:
    from tmbot.authoring.drafting import Drafter


def add_generator_options(parser: ArgumentParser, purpose: str) -> None:
    """They go with `add_program_options`, or with `add_reader_options`, which includes those."""
    group = parser.add_argument_group("drafting")
    kinds = [kind.value for kind in GeneratorKind]
    group.add_argument("--generator", type=str.lower, choices=kinds, help=purpose)
    placeholders = " ".join(f"{{{name}}}" for name in PLACEHOLDERS)
    text = f"a program that writes {{outdir}}/threat-model.md; it can take {placeholders}"
    group.add_argument("--command", metavar="COMMAND", help=text)
    group.add_argument(
        "--agent-llm",
        "--agent-model",
        dest="agent_model",
        metavar="NAME",
        help="the LLM for claude, codex or copilot to use",
    )
    repair = group.add_mutually_exclusive_group().add_argument
    text = f"how often a draft with errors goes back to its generator (default: {REPAIR_ATTEMPTS})"
    repair("--max-repair-attempts", type=whole_number, metavar="N", help=text)
    repair("--no-repair", action="store_true", help="never send a draft back")


def generator_kind(arguments: Namespace) -> GeneratorKind | None:
    if arguments.generator:
        return GeneratorKind(arguments.generator)
    return None if arguments.command is None else GeneratorKind.COMMAND


def drafter_from(arguments: Namespace, kind: GeneratorKind, token: str = "") -> "Drafter":
    """No program that it runs gets `token`."""
    from tmbot.authoring.drafting import Drafter
    from tmbot.authoring.drafting.factory import GeneratorSettings, make_generator

    refuse_ignored(arguments, kind)
    if kind is GeneratorKind.COMMAND and arguments.command is None:
        raise InputError("the command generator needs a command", remedy="Give it with --command.")
    settings = GeneratorSettings(
        kind,
        llm=llm_from(arguments) if kind is GeneratorKind.LLM else None,
        command=arguments.command or "",
        agent_model=arguments.agent_model or "",
        timeout=arguments.timeout or COMMAND_SECONDS,
        skill_dir=skill_dir_for(arguments.command, arguments),
    )
    attempts = 0 if arguments.no_repair else arguments.max_repair_attempts
    generator = make_generator(settings, without_secrets(os.environ, [token]))
    return Drafter(generator, REPAIR_ATTEMPTS if attempts is None else attempts)


def optional_drafter(arguments: Namespace, token: str = "") -> "Drafter | None":
    if kind := generator_kind(arguments):
        return drafter_from(arguments, kind, token)
    refuse_ignored(arguments, None)
    return None


def refuse_ignored(arguments: Namespace, kind: GeneratorKind | None) -> None:
    if arguments.command is not None and kind is not GeneratorKind.COMMAND:
        raise InputError(f"the {kind} generator would ignore --command", remedy="Leave one of them out.")
    if arguments.agent_model and not (kind and kind.is_agent):
        agents = ", ".join(each for each in GeneratorKind if each.is_agent)
        raise InputError("--agent-llm would be ignored", remedy=f"It is for {agents}.")
    if not kind and arguments.max_repair_attempts is not None:
        raise InputError("--max-repair-attempts would be ignored", remedy="Add --generator or --command.")
