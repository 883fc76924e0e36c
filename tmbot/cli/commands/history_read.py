"""`tmbot history read`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from tmbot.base.errors import ExitCode, InputError, StageError
from tmbot.base.stored import ignored_warning
from tmbot.base.text import counted
from tmbot.cli.history_options import add_dataset, dataset_path
from tmbot.cli.llm_options import add_llm_options, llm_from
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.target import add_target, open_model
from tmbot.history.loading import load_local_dataset
from tmbot.history.recording import Recording, record, save
from tmbot.triage.llm import LlmReader
from tmbot.triage.llm_prompt import Listing

_MOST_FAILURES_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    add_target(parser, "--model")
    add_dataset(parser)
    parser.add_argument("--all", action="store_true", help="read every report, whatever is recorded of it")
    parser.add_argument(
        "--triager", type=str.lower, choices=["llm"], help="only an LLM's readings are recorded"
    )
    add_llm_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if (llm := llm_from(arguments)) is None:
        remedy = "Name one with --llm-model. With no key, have your agent read them through `tmbot mcp`."
        raise InputError("there is no LLM to read the reports", remedy=remedy)
    with open_model(arguments.target) as (target, model):
        path = dataset_path(arguments.history, target)
    dataset = load_local_dataset(path)
    if not any(past.report.text for past in dataset.reports):
        raise StageError(
            "there is no report to read", place=dataset.origin, remedy="Run `tmbot history fetch`."
        )
    if not Listing.whole(model).routes_anything:
        remedy = "`tmbot model claims` shows how it is read."
        raise StageError("the model has no claim that routes a report", place=model.path, remedy=remedy)
    if arguments.all:
        dataset = replace(dataset, rulings=(), readings=())
    with progress_bar() as progress:
        recording = record(model, dataset, LlmReader(llm), progress)
    file = save(path, [*recording.made, *recording.renewed])
    if file.exists() and (warning := ignored_warning(file.parent, [file.name])):
        print_notice(warning)
    shown, tokens = file.as_posix(), llm.budget.spent
    print_result(arguments.format, json=_json(recording, shown, tokens), text=_text(recording, shown, tokens))
    return ExitCode.COULD_NOT_RUN if recording.failures else ExitCode.PASSED


def _json(recording: Recording, path: str, tokens: int) -> dict[str, object]:
    return {
        "schema_version": 1,
        "path": path,
        "read": sorted(reading.id for reading in recording.made),
        "unaffected": sorted(reading.id for reading in recording.renewed),
        "current": recording.current,
        "without_text": recording.textless,
        "failures": [{"id": name, "failure": why} for name, why in sorted(recording.failures.items())],
        "tokens_used": tokens,
    }


def _text(recording: Recording, path: str, tokens: int) -> str:
    counts = {
        "Unaffected by the new claims": len(recording.renewed),
        "Already read or ruled on": recording.current,
        "Without text": recording.textless,
        "Could not be read, and will be tried again next time": len(recording.failures),
    }
    lines = [f"Read {counted(len(recording.made), 'report')}, with {counted(tokens, 'token')}."]
    lines += [f"{what}: {count:,}." for what, count in counts.items() if count]
    lines += [f"  {name}: {why}" for name, why in sorted(recording.failures.items())[:_MOST_FAILURES_SHOWN]]
    if recording.made or recording.renewed:
        lines.append(f"Commit {path}. `tmbot run` and pull requests then use it, with no key.")
    return "\n".join(lines)
