"""Finds the command, imports it alone, and turns errors into exit codes."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser, HelpFormatter, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from tmbot import __version__
from tmbot.base.errors import ExitCode, TmbotError, shortage
from tmbot.base.interrupts import ignore_interrupts, sigterm_as_interrupt
from tmbot.cli.output import print_error

COMMANDS = {
    "run": "validate the model, find its gaps and replay the project's history",
    "check": "validate the model and find its gaps",
    "review": "confirm passages, past reports, proposals and answers on a local page",
    "triage": "say what the model makes of new reports, and draft the replies",
    "mcp": "serve your agent over stdio, so that it can be the reader",
    "init": "set a repository up",
    "explain": "say what a rule means and how to satisfy it",
    "history fetch": "build or refresh the dataset from GitHub and OSV",
    "history import": "add local files of advisories or reports to the dataset",
    "history add": "record a report that you have decided, with its outcome and ruling",
    "history read": "have an LLM read the past reports, and record its readings",
    "history ratify": "record your own ruling on a past report",
    "model claims": "list each passage and how it is read, and correct that",
    "model draft": "write a first model from the source",
    "model propose": "draft the properties and exceptions that past vulnerabilities call for",
    "model answer": "write the answer to an open question into the model",
    "model sidecar": "derive threat-model.yaml, the sidecar, from the model",
    "model export": "write threat-model.json, a flat view for other tools",
    "model judge": "grade a model against the rubric, with an LLM",
    "model compat": "check models against those of their dependencies",
    "eval mutate": "plant defects, and show that the rules catch each",
    "eval backtest": "score dispositions against a labelled corpus",
    "eval replay": "measure a reader on past reports, with repeats",
    "eval suite": "generate, validate, backtest and judge several projects",
    "eval retrieval": "test that a search finds the results that it should",
    "holdout template": "build the cases from past reports, without their outcomes",
    "holdout sheets": "write each reviewer a spreadsheet to label",
    "holdout merge": "read the spreadsheets back, into the file of labels",
    "holdout review": "check the labels, and measure the reviewers' agreement",
    "holdout predict": "run a pinned reader on the frozen cases",
    "holdout attest": "sign labels or predictions",
    "holdout evaluate": "verify both signatures, and score the predictions",
    "fleet plan": "split many repositories into shards",
    "fleet run": "run one shard, or all of them",
    "fleet merge": "join the shards into one table",
}
GROUPS = {
    "history": "build the dataset of past reports, and rule on them",
    "model": "write and grade models",
    "eval": "measure rules, readers and retrievers",
    "holdout": "measure accuracy on signed labels from outsiders",
    "fleet": "check many repositories in one run",
}
_EXIT_CODES = "exit codes: 0 passed, 1 the model failed, 2 bad usage or input, 3 a stage could not run"
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is tmbot's own
        _collect_garbage_seldom()
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        with sigterm_as_interrupt():
            return _dispatch(words)
    except TmbotError as error:
        print_error(error)
        return error.exit_code
    except KeyboardInterrupt:
        if argv is None:
            ignore_interrupts()
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        return ExitCode.COULD_NOT_RUN
    except Exception as error:
        # Left alone this would exit 1, which means that the model failed.
        if os.environ.get("TMBOT_DEBUG"):
            raise
        remedy = "This is a bug in tmbot. Set TMBOT_DEBUG=1 for the traceback, and please report it."
        print_error(
            shortage(error) or TmbotError(f"unexpected {type(error).__name__}: {error}", remedy=remedy)
        )
        return ExitCode.COULD_NOT_RUN


def parser_for(command: str) -> ArgumentParser:
    summary = COMMANDS[command]
    parser = ArgumentParser(
        prog=f"tmbot {command}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_EXIT_CODES,
        allow_abbrev=False,  # an abbreviation that works today would break with tomorrow's flag
        # argparse makes a formatter for each flag, and without a width each imports shutil to ask for one.
        formatter_class=partial(HelpFormatter, width=80),
    )
    module = import_module(f"tmbot.cli.commands.{command.replace(' ', '_')}")
    module.configure(parser)
    parser.formatter_class = HelpFormatter
    parser.set_defaults(run=module.run)
    return parser


def _collect_garbage_seldom() -> None:
    """Nearly all that a command builds lives until it exits, so a search for cycles finds little."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python searches everything again on its way out


def _dispatch(words: list[str]) -> int:
    for length in (2, 1):
        if (command := " ".join(words[:length])) in COMMANDS:
            arguments = parser_for(command).parse_args(words[length:])
            return int(arguments.run(arguments))
    group = words[0] if words and words[0] in GROUPS else ""
    menu = _menu(group)
    menu.parse_args(words[bool(group) :])  # exits for --help, --version and an unknown command
    menu.print_help(sys.stderr)
    return ExitCode.UNUSABLE


def _menu(group: str) -> ArgumentParser:
    if group:
        prefix = f"{group} "
        entries = {
            name.removeprefix(prefix): text for name, text in COMMANDS.items() if name.startswith(prefix)
        }
    else:
        entries = {name: text for name, text in COMMANDS.items() if " " not in name} | GROUPS
    parser = ArgumentParser(
        prog=f"tmbot {group}".strip(),
        description=GROUPS.get(group, "CI for a threat model."),
        epilog=_EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tmbot {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, text in entries.items():
        commands.add_parser(name, help=text)
    return parser
