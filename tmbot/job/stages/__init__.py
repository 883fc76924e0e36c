"""Taking a model through the table of stages. A plain run and a change go through the same one."""

from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from tmbot.base.tree import Tree
from tmbot.config import NAMED, Config, ModelEntry, Selected
from tmbot.job.options import JobOptions, Need
from tmbot.model.threat_model import ThreatModel
from tmbot.scorecard import Assessment, Stage, StageResult, Whereabouts

if TYPE_CHECKING:
    from tmbot.job.comparison import Comparison
    from tmbot.job.datasets import Datasets


class Job:
    """What every model of a job is measured against: the settings and the past of a trusted tree."""

    def __init__(self, trusted: Tree, config: Config, options: JobOptions) -> None:
        self.trusted = trusted
        self.config = config
        self.options = options

    @cached_property
    def datasets(self) -> "Datasets":
        from tmbot.job.datasets import Datasets

        return Datasets(self.trusted, self.config, self.options)


class Examined(NamedTuple):
    """A model, where it was read, and what the settings say of it."""

    model: ThreatModel
    tree: Tree
    entry: ModelEntry


Results = Mapping[Stage, StageResult]


class StageModule(Protocol):
    """A module of this package. Either function returns None if the stage has nothing to do."""

    def run(self, job: Job, examined: Examined) -> StageResult | None: ...

    def compare(self, job: Job, comparison: "Comparison", earlier: Results) -> StageResult | None:
        """It objects only to what the change has made worse. `earlier` is from the stages before it."""


def assess(job: Job, tree: Tree, selected: Selected) -> Assessment:
    examined = Examined(selected.read(tree), tree, selected.entry)
    results = _each_stage(job, lambda stage, _: stage.run(job, examined), {})
    return _assessment(job, examined.model, selected, results)


def assess_change(job: Job, comparison: "Comparison", known: Results | None = None) -> Assessment:
    """The stages that are `known` are not run again."""
    results = _each_stage(job, lambda stage, earlier: stage.compare(job, comparison, earlier), known or {})
    return _assessment(job, comparison.model, comparison.selected, results)


def _assessment(job: Job, model: ThreatModel, selected: Selected, results: Results) -> Assessment:
    options = job.options
    is_given = options.dataset and not options.refresh  # from a place that a shared result must not name
    whereabouts = Whereabouts(
        model=model.path if selected.reason == NAMED or job.config.models[1:] else "",
        dataset=options.history_path or ("PATH" if is_given else ""),
        is_fetched=options.refresh or bool(options.sources and not job.datasets.kept(selected.entry)),
    )
    return Assessment(
        model, selected.reason, results, job.config.fail_on, selected.others, whereabouts=whereabouts
    )


def _each_stage(
    job: Job, measure: Callable[[StageModule, Results], StageResult | None], known: Results
) -> Results:
    results: dict[Stage, StageResult] = {}
    for stage in Stage:
        if job.options.need(stage) is not Need.OFF:
            module = cast(StageModule, import_module(f"{__name__}.{stage}"))
            if result := known.get(stage) or measure(module, results):
                results[stage] = result
    return results
