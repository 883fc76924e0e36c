"""`tmbot history import`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.target import open_target
from tmbot.cli.history_options import (
    add_dataset_folder,
    add_outcome,
    dataset_path,
    dataset_to_update,
    save_and_report,
)
from tmbot.cli.output import add_format, print_notice
from tmbot.history.flat import OUTCOMES
from tmbot.history.importing import import_files


def configure(parser: ArgumentParser) -> None:
    text = "files of advisories or reports, folders of them, or another dataset"
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help=text)
    add_outcome(parser, "how the reports ended that do not say so themselves, such as mail")
    add_dataset_folder(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_target(".") as target:
        path = dataset_path(arguments.history, target)
    with dataset_to_update(path) as known:
        dataset, records = import_files(
            arguments.paths, known, OUTCOMES.get(arguments.outcome), allow_private=arguments.allow_private
        )
        if not records:
            for note in dataset.notes:
                print_notice(note)
            raise InputError("there is no published advisory or report to import", remedy="Check the paths.")
        save_and_report(arguments, path, known, dataset)
    return ExitCode.PASSED
