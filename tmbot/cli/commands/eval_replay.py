"""`tmbot eval replay`"""

import re
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_files
from tmbot.base.progress import Progress
from tmbot.cli.history_options import add_dataset, dataset_path
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.target import add_target, open_model
from tmbot.cli.values import HARNESS_PROJECTS, add_out_folder, in_harness, positive_number, share
from tmbot.config import HISTORY_FOLDER
from tmbot.evaluation.corpus import PREDICTIONS
from tmbot.evaluation.projects import load_model, load_projects, timestamp
from tmbot.evaluation.replay import (
    NO_MODEL,
    STUB,
    RepeatedReplay,
    ReplayEvaluation,
    StubReader,
    replay_repeatedly,
)
from tmbot.evaluation.replay_view import SCORECARD, SUMMARY, replay_files, replay_json, replay_text
from tmbot.history.dataset import Dataset
from tmbot.history.loading import load_local_dataset
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reader


@dataclass(frozen=True)
class _Subject:
    name: str
    model: ThreatModel
    dataset: Dataset


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add_dataset(parser)
    add("--config", type=Path, metavar="FILE", help="a projects.json, in place of TARGET and --history")
    add("--only", default="", metavar="A,B", help="the projects of --config to replay")
    add(
        "--repeats",
        type=positive_number,
        default=1,
        metavar="N",
        help="passes, which must all pass (default: 1)",
    )
    text = "fail above this share of rejected reports called valid (default: 0)"
    add("--cry-wolf-threshold", type=share, default=0.0, metavar="RATE", help=text)
    add("--ignore-rulings", action="store_true", help="have the reader read ratified reports too")
    text = "stub answers with the dataset's labels, as a wiring check; subprocess runs --command"
    add("--runner", type=str.lower, choices=(STUB, "subprocess"), help=text)
    add_reader_options(parser)
    add("--command", dest="triage_command", metavar="COMMAND", help="the same as --triage-command")
    add_out_folder(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if arguments.target == "." and not (
        arguments.config or arguments.history or Path(HISTORY_FOLDER).exists()
    ):
        arguments.config = in_harness(HARNESS_PROJECTS)
    _refuse_contradictions(arguments)
    # Everything is read first, so that a bad file is found before any reader is paid.
    subjects = _projects(arguments) if arguments.config else [_target(arguments)]
    # An LLM's budget is for the whole run, so its reader is shared. A command is told each project's name.
    shared = None if arguments.triage_command else reader_from(arguments)
    with progress_bar() as progress:
        projects = tuple(
            _replay(arguments, subject, shared or reader_from(arguments, project=subject.name), progress)
            for subject in subjects
        )
    evaluation = ReplayEvaluation(projects, timestamp())
    _write(evaluation, arguments.out)
    print_result(arguments.format, json=replay_json(evaluation), text=replay_text(evaluation))
    print_notice(f"Wrote {SCORECARD} and {SUMMARY} to {arguments.out}.")
    return evaluation.outcome.exit_code


def _write(evaluation: ReplayEvaluation, out: Path) -> None:
    files = {out / name: content for name, content in replay_files(evaluation).items()}
    write_files(files)
    for project in evaluation.projects:  # an earlier run may have had more repeats
        for stale in set((out / project.name).glob(f"repeat-*/{PREDICTIONS}")) - files.keys():
            stale.unlink()


def _refuse_contradictions(arguments: Namespace) -> None:
    if arguments.runner == STUB and (arguments.triager or arguments.triage_command):
        raise InputError("the stub would ignore the reader", remedy="Leave one of them out.")
    if arguments.runner == "subprocess" and not arguments.triage_command:
        raise InputError("--runner subprocess needs a command", remedy="Give it with --command.")
    if arguments.config and (arguments.history or arguments.target != "."):
        raise InputError(
            "--config names its own models and datasets", remedy="Leave TARGET and --history out."
        )
    if arguments.only and not arguments.config:
        raise InputError("--only would be ignored", remedy="Add --config, or leave it out.")


def _target(arguments: Namespace) -> _Subject:
    with open_model(arguments.target) as (target, model):
        dataset = load_local_dataset(dataset_path(arguments.history, target))
    return _Subject(re.sub(r"[^\w.+-]+", "-", target.name).strip(".-") or "project", model, dataset)


def _projects(arguments: Namespace) -> list[_Subject]:
    subjects = []
    for project in load_projects(arguments.config, arguments.only):
        if not (files := project.replay):
            print_notice(f"{project.name} has no `replay`, so it is left out.")
        elif files.model or arguments.runner or arguments.triage_command:
            model = load_model(files.model, files.sidecar) if files.model else NO_MODEL
            subjects.append(_Subject(project.name, model, load_local_dataset(files.episodes)))
        else:
            remedy = "Name one as `model` in its `replay`."
            raise InputError(f"{project.name} has no model", place=str(arguments.config), remedy=remedy)
    if not subjects:
        remedy = "Give a project a `replay` that names its `episodes`."
        raise InputError("there is nothing to replay", place=str(arguments.config), remedy=remedy)
    return subjects


def _replay(arguments: Namespace, subject: _Subject, reader: Reader, progress: Progress) -> RepeatedReplay:
    rulings = () if arguments.ignore_rulings else subject.dataset.rulings
    dataset = replace(subject.dataset, rulings=rulings, readings=())  # those are another reader's work
    if arguments.runner == STUB:
        stub = StubReader.for_dataset(dataset)
        reader, dataset = stub, stub.dataset
    return replay_repeatedly(
        subject.name,
        subject.model,
        dataset,
        reader,
        repeats=arguments.repeats,
        cry_wolf_threshold=arguments.cry_wolf_threshold,
        progress=progress,
    )
