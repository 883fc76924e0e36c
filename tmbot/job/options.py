"""What a job is asked to do."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.progress import Progress, silent
from tmbot.base.tree import Tree
from tmbot.config import ModelEntry
from tmbot.scorecard import Stage

if TYPE_CHECKING:
    from tmbot.authoring.drafting import Drafter
    from tmbot.authoring.judge.judgement import Judgement
    from tmbot.history.dataset import Dataset
    from tmbot.history.sources import Sources
    from tmbot.model.threat_model import ThreatModel
    from tmbot.triage.reading import Reader


class Need(StrEnum):
    """How much a job wants a stage."""

    AUTO = "auto"  # with nothing to measure it is "not measured", and no failure
    REQUIRED = "required"
    OFF = "off"

    @classmethod
    def required_if(cls, is_asked_for: object) -> "Need":
        return cls.REQUIRED if is_asked_for else cls.AUTO


class JobOptions(NamedTuple):
    name: str = ""  # for the scorecard, in place of the folder's
    needs: Mapping[Stage, Need] = MappingProxyType({})  # a stage that is not named is `auto`
    names_commit: bool = True  # in the scorecard, which takes starting git
    base: Tree | None = None  # the job then answers only for what has changed since
    trusted: Tree | None = None  # has the settings, dataset and rulings, if the base's branch has moved on
    dataset: "Dataset | None" = None  # in place of the repository's own
    added: "Dataset | None" = None  # replayed together with the repository's own
    history_path: str = ""  # where the repository keeps its own, in place of what its settings say
    sources: "Sources | None" = None  # to fetch from if it keeps none, with its settings' packages and ids
    refresh: bool = False  # fetch even if it keeps one
    reader: "Reader | None" = None  # the built-in one by default
    cry_wolf_threshold: float | None = None
    judge: "Callable[[ThreatModel], Judgement] | None" = None
    drafter: "Drafter | None" = None  # writes a model if there is none, and no base
    ref: str = ""  # what the target's commit was asked for as, for the drafter
    progress: Progress = silent

    def need(self, stage: Stage) -> Need:
        return self.needs.get(stage, Need.AUTO)

    def history_path_of(self, entry: ModelEntry) -> str:
        return self.history_path or entry.history


# For a commit hook, which has no time to spare.
CHECK_ONLY = JobOptions(
    needs={stage: Need.OFF for stage in Stage if stage not in (Stage.VALIDATION, Stage.GAPS, Stage.CHANGE)},
    names_commit=False,
)
