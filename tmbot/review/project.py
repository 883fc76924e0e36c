"""The files that a review works on, as they were when they were last read."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path

from tmbot.authoring.proposing import Offer, Proposer
from tmbot.base.errors import InputError
from tmbot.base.tree import FolderTree
from tmbot.config import CONFIG_PATHS, read_config
from tmbot.history.dataset import Dataset
from tmbot.history.loading import load_local_dataset, readings_path, rulings_path
from tmbot.history.ratifying import report_named, without_ruling
from tmbot.history.replay import replay
from tmbot.history.score import HistoryScore, Result
from tmbot.model.claim import Claim
from tmbot.model.reading import read_model
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.triage.builtin import BuiltinReader

Stamp = tuple[int, int, int] | None


class ReviewedProject:
    def __init__(self, root: Path, model_path: str, history: Path) -> None:
        self.tree, self.history = FolderTree(root), history
        self.config = read_config(self.tree)
        self.model = read_model(self.tree, model_path)
        self.dataset = load_local_dataset(history) if history.exists() else Dataset((), history.as_posix())

    @cached_property
    def results(self) -> dict[str, Result]:
        return replayed(self.model, self.dataset)

    @cached_property
    def offer(self) -> Offer:
        """The proposer is not told that a miss was confirmed, or it would take that for the last word."""
        misses = tuple(result.past for result in self.results.values() if result.is_miss)
        dataset = reduce(without_ruling, misses, self.dataset)
        proposer = self.proposer(dataset)
        results = self.results | replayed(self.model, replace(dataset, reports=misses))
        proposer.score = HistoryScore(results=tuple(results.values()))  # which spares it a replay
        return proposer.offer(ruled_too=True)

    def proposer(self, dataset: Dataset) -> Proposer:
        return Proposer(self.tree, self.model, dataset, self.config.severities)

    def result(self, name: str) -> Result:
        return self.results[report_named(self.dataset, name).id]

    def passage(self, name: str) -> Claim:
        for passage in self.model.passages:
            if passage.id == name:
                return passage
        raise InputError(f"the model has no passage `{name}`", remedy="Reload the page.")

    def take_ruling(self, dataset: Dataset, result: Result) -> None:
        """A ruling moves no report but its own, so the others are not replayed."""
        self.dataset = dataset
        self.results.update(replayed(self.model, replace(dataset, reports=(result.past,))))
        vars(self).pop("offer", None)

    @property
    def rulings_file(self) -> Path:
        return rulings_path(self.history.resolve())

    def files(self) -> list[Path]:
        """All that was read, and those that would be if they existed."""
        companions = (one.path for one in (self.model.sidecar, self.model.export) if one)
        names = (*self.model.paths, *companions, CORRECTIONS_PATH, *CONFIG_PATHS)
        files = [self.tree.root / name for name in names]
        history = self.history.resolve()
        if history.is_file():
            return [*files, history, self.rulings_file, readings_path(history)]
        return [*files, *sorted(Path(folder, name) for folder, _, some in os.walk(history) for name in some)]


def replayed(model: ThreatModel, dataset: Dataset) -> dict[str, Result]:
    """By rulings, then by recorded readings, then by the built-in reader."""
    return {result.past.id: result for result in replay(model, dataset, BuiltinReader()).results}


def stamps_of(files: Iterable[Path]) -> dict[Path, Stamp]:
    """Of those that exist. It differs once a file has been written."""
    return {file: stamp for file in files if (stamp := _stamp(file))}


def _stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
