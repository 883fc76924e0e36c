"""What the `history` commands share: which dataset they work on, and saving it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.base.stored import ignored_warning, locked
from tmbot.base.target import Target
from tmbot.cli.output import print_notice, print_result
from tmbot.config import HISTORY_FOLDER, read_config
from tmbot.history.dataset import Dataset
from tmbot.history.layout import EPISODES, RULINGS, SOURCES
from tmbot.history.loading import FLAT, load_local_dataset
from tmbot.history.storing import dataset_files, write_dataset
from tmbot.history.update import Update, update_json, update_text


def add_dataset_folder(parser: ArgumentParser) -> None:
    text = f"the dataset's folder (default: the configured one, or {HISTORY_FOLDER})"
    parser.add_argument("--history", "--out", type=Path, metavar="FOLDER", help=text)


def add_dataset(parser: ArgumentParser) -> None:
    """For a command that only reads the reports, and so takes them in any form."""
    text = f"the dataset (default: the configured one, or {HISTORY_FOLDER})"
    parser.add_argument("--history", type=Path, metavar="PATH", help=text)


def dataset_path(named: Path | None, target: Target) -> Path:
    if named:
        return named
    models = read_config(target.tree).models
    entries = [entry for entry in models if target.file in ("", entry.path)]
    path = target.folder.locate(entries[0].history if entries else HISTORY_FOLDER)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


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
