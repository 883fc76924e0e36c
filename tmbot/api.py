"""The Python API. These names, imported from `tmbot`, stay as they are; every other module may change."""

import json
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tmbot import job
from tmbot.base.target import base_trees, open_target
from tmbot.history.loading import load_local_dataset
from tmbot.render.outputs import SCORECARD, output_files
from tmbot.render.report.outline import Presentation
from tmbot.scorecard import Stage


@dataclass(frozen=True)
class JobResult:
    outcome: str  # `pass`, `fail`, `not-measured` or `error`
    exit_code: int  # what `tmbot run` would exit with
    scorecard: dict[str, Any]  # as scorecard.json has it
    files: dict[str, str]  # what `tmbot run` would write, by name

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


def run_job(
    target: str | PathLike[str] = ".",
    *,
    ref: str = "",
    base: str = "",
    history: str | PathLike[str] | None = None,
    cry_wolf_threshold: float | None = None,
) -> JobResult:
    """Run the main job with the built-in reader, as `tmbot run` does, and print and write nothing.

    `target` is a folder, a model file or a git URL. Raises TmbotError if the input cannot be used.
    """
    with open_target(fspath(target), ref) as opened:
        parted, tip = base_trees(opened, base) if base else (None, None)
        options = job.JobOptions(
            base=parted,
            trusted=tip,
            dataset=None if history is None else load_local_dataset(Path(history)),
            needs={Stage.HISTORY: job.Need.required_if(history is not None)},
            cry_wolf_threshold=cry_wolf_threshold,
        )
        scorecard = job.run_job(opened, options)
    files = output_files(Presentation(scorecard))
    return JobResult(scorecard.outcome.value, int(scorecard.exit_code), json.loads(files[SCORECARD]), files)
