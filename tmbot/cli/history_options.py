"""What the `history` commands share: which dataset they work on, and saving it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.base.stored import ignored_warning, locked, refuse_left_out
from tmbot.base.target import Target
from tmbot.cli.output import print_notice, print_result
from tmbot.config import HISTORY_FOLDER, read_config
from tmbot.history.dataset import Dataset
from tmbot.history.layout import EPISODES, RULINGS, SOURCES
from tmbot.history.loading import FLAT, load_local_dataset
from tmbot.history.ratifying import RulingDraft, closing_claim_at, disposition_named, property_at
from tmbot.history.storing import dataset_files, write_dataset
from tmbot.history.update import Update, update_json, update_text
from tmbot.model.threat_model import ThreatModel


def add_dataset_folder(parser: ArgumentParser) -> None:
    text = f"the dataset's folder (default: the configured one, or {HISTORY_FOLDER})"
    parser.add_argument("--history", "--out", type=Path, metavar="FOLDER", help=text)


def add_dataset(parser: ArgumentParser) -> None:
    """For a command that only reads the reports, and so takes them in any form."""
    text = f"the dataset (default: the configured one, or {HISTORY_FOLDER})"
    parser.add_argument("--history", type=Path, metavar="PATH", help=text)


def add_outcome(parser: ArgumentParser, text: str, *, required: bool = False) -> None:
    """For a command that puts the text of reports into the dataset."""
    choices = ("vulnerability", "rejected")
    parser.add_argument("--outcome", type=str.lower, choices=choices, required=required, help=text)
    text = "take a report from a private source, such as mail, though its text will be committed"
    parser.add_argument("--allow-private", action="store_true", help=text)


def add_route(parser: ArgumentParser) -> None:
    route = parser.add_mutually_exclusive_group().add_argument
    route(
        "--backed-by", action="append", metavar="LINE", help="a line or the name of a property that it breaks"
    )
    route("--closed-by", action="append", metavar="LINE", help="a line or the name of a claim that closes it")
    route("--disposition", help="its disposition, where no claim can be cited")


def route_in(arguments: Namespace, model: ThreatModel) -> RulingDraft:
    claims = [property_at(model, where) for where in arguments.backed_by or ()]
    claims += [closing_claim_at(model, where) for where in arguments.closed_by or ()]
    disposition = disposition_named(model, arguments.disposition) if arguments.disposition else ""
    return RulingDraft(claims=tuple(dict.fromkeys(claims)), disposition=disposition)


def configured_dataset(target: Target) -> str:
    """Within the target's tree."""
    models = read_config(target.tree).models
    return next((entry.history for entry in models if target.file in ("", entry.path)), HISTORY_FOLDER)


def dataset_path(named: Path | None, target: Target) -> Path:
    """On disk, where all of it must be."""
    path = named or target.folder.locate(configured_dataset(target))
    if not named and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    refuse_left_out(path)
    return path


@contextmanager
def dataset_to_update(path: Path) -> Iterator[Dataset]:
    """The dataset that is there, or an empty one, locked. A folder that is something else is refused."""
    remedy = "Name a new folder with --history; `tmbot history import` can add these files to it."
    refusal = InputError("this is not a dataset folder", place=str(path), remedy=remedy)
    if path.is_file():
        raise refusal
    with locked(path):
        if any((path / file).is_file() for file in (EPISODES, SOURCES, RULINGS, FLAT)):
            yield load_local_dataset(path)
        elif any(path.glob("[!.]*")):
            raise refusal
        else:
            yield Dataset((), path.as_posix())


def save_and_report(arguments: Namespace, path: Path, known: Dataset, dataset: Dataset) -> None:
    if dataset.reports or known.reports:
        write_dataset(path, dataset, known)
        if warning := ignored_warning(path, dataset_files(dataset)):
            print_notice(warning)
    update = Update.between(known, dataset)
    print_result(
        arguments.format, json=update_json(update, path.as_posix()), text=update_text(update, path.as_posix())
    )
