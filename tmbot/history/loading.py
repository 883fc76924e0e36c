"""From what `--history` names to a Dataset: a dataset folder, a flat file, or a folder of advisories."""

import posixpath
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.base.files import shareable
from tmbot.base.stored import refuse_left_out
from tmbot.base.text import shorten
from tmbot.base.tree import FolderTree, Tree
from tmbot.history.dataset import Dataset
from tmbot.history.folder import Folder
from tmbot.history.layout import EPISODES, MANIFEST, RULINGS, SOURCES, read_fetch_spec, read_layout
from tmbot.history.readings import READINGS, parse_readings
from tmbot.history.report_files import ImportBatch, Purpose
from tmbot.history.rulings import StoredRuling, parse_rulings
from tmbot.history.syntaxes import holds_data

FLAT = "reports.jsonl"


class _WholeFolder(FolderTree):
    """With the files that git ignores, as it often does an inbox."""

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._walk())


def load_dataset(tree: Tree, path: str) -> Dataset:
    """The dataset at a path of a tree, with the rulings and readings that are stored beside it."""
    path = posixpath.normpath(path)
    if tree.is_file(path):
        parent, file = posixpath.split(path)
        return _load(Folder(tree, parent or ".", parent or "."), file)
    if tree.is_folder(path):
        return _load(Folder(tree, path, path), "")
    raise _missing(path)


def dataset_paths(tree: Tree, path: str) -> list[str]:
    """Where all that `load_dataset` reads is kept."""
    if not tree.is_file(path := posixpath.normpath(path)):
        return [path]
    parent, file = posixpath.split(path)
    return [path, *(posixpath.join(parent, _beside(file, name)) for name in (RULINGS, READINGS))]


def load_local_dataset(path: Path, *, needs_outcomes: bool = True) -> Dataset:
    """Its origin and notes go into results, which are shared, so they name no folder above the dataset."""
    folder, file = local_folder(path)
    dataset, top = _load(folder, file, needs_outcomes), Path(folder.shown(""))
    if not top.is_absolute():
        return dataset
    origin, *notes = (
        text.replace(top.as_posix(), shareable(top)) for text in (dataset.origin, *dataset.notes)
    )
    return replace(dataset, origin=origin, notes=tuple(notes))


def local_folder(path: Path) -> tuple[Folder, str]:
    """The folder that a path is or is in, and the name of the file if it is one."""
    if path.is_dir():
        return Folder(_WholeFolder(path), ".", path.as_posix()), ""
    if not path.is_file():
        refuse_left_out(path)
        raise _missing(str(path))
    file = path.resolve() if path.is_symlink() else path
    return Folder(FolderTree(file.parent), ".", file.parent.as_posix()), file.name


def rulings_path(path: Path) -> Path:
    """Where the rulings on a local dataset are kept."""
    folder, file = local_folder(path)
    return Path(folder.shown(_beside(file, RULINGS)))


def readings_path(path: Path) -> Path:
    folder, file = local_folder(path)
    return Path(folder.shown(_beside(file, READINGS)))


def gather(batch: ImportBatch, folder: Folder, file: str = "") -> None:
    """Add one file to the batch, or every file of the folder that is not tmbot's own."""
    if file:
        batch.add_file(folder, file)
        return
    others = [
        name for name in folder.files() if name not in (SOURCES, MANIFEST, FLAT) and _may_hold_reports(name)
    ]
    if not folder.has(FLAT):
        batch.add_folder(folder, others)
        return
    batch.add_file(folder, FLAT)
    if unread := [name for name in others if holds_data(name) and not name.startswith(".")]:
        batch.notes.append(f"Only {folder.shown(FLAT)} was read, and not {shorten(', '.join(unread), 120)}.")


def rulings_beside(folder: Folder, file: str) -> tuple[StoredRuling, ...]:
    name = _beside(file, RULINGS)
    return parse_rulings(folder.read_text(name), folder.shown(name)) if folder.has(name) else ()


def is_layout(folder: Folder, file: str) -> bool:
    return file.endswith(EPISODES) if file else folder.has(EPISODES)


def _load(folder: Folder, file: str, needs_outcomes: bool = True) -> Dataset:
    if is_layout(folder, file):
        dataset = read_layout(folder, file or EPISODES)
        if not file and folder.has(FLAT):
            dataset = _with_flat_file(dataset, folder)
    else:
        batch = ImportBatch(Purpose.HISTORY if needs_outcomes else Purpose.HOLDOUT)
        gather(batch, folder, file)
        dataset = Dataset(tuple(batch.reports), folder.shown(file), notes=tuple(batch.notes))
        if not file:
            dataset = replace(dataset, spec=read_fetch_spec(folder))
    name = _beside(file, READINGS)
    readings = parse_readings(folder.read_text(name), folder.shown(name)) if folder.has(name) else ()
    return replace(dataset, rulings=rulings_beside(folder, file), readings=readings)


def _with_flat_file(dataset: Dataset, folder: Folder) -> Dataset:
    """A folder that began as a flat file keeps it, and a report that is added there still counts."""
    batch = ImportBatch()
    batch.add_file(folder, FLAT)
    known = {name for past in dataset.reports for name in past.ids}
    added = [past for past in batch.reports if known.isdisjoint(past.ids)]
    return replace(dataset, reports=(*dataset.reports, *added), verified=dataset.verified and not added)


def _may_hold_reports(file: str) -> bool:
    name = posixpath.basename(file)
    return not f".{name}".endswith((f".{RULINGS}", f".{READINGS}"))


def _beside(file: str, name: str) -> str:
    """A folder and its main file are one dataset. Any other file has rulings and readings of its own."""
    return name if file in ("", FLAT, EPISODES) else f"{posixpath.splitext(file)[0]}.{name}"


def _missing(path: str) -> InputError:
    remedy = (
        "Give a dataset folder, a reports.jsonl or a folder of advisories; `tmbot history fetch` builds one."
    )
    return InputError("there is no such file or folder", place=path, remedy=remedy)
