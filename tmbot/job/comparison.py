"""The job with a base: each model beside what it was, under the base's settings."""

from dataclasses import dataclass
from functools import cached_property

from tmbot.base.errors import InputError
from tmbot.base.target import Target
from tmbot.base.tree import Tree
from tmbot.change.claims import ClaimChange, changed_claims
from tmbot.change.code import CodeChange
from tmbot.config import Config, ModelEntry, Selected, read_config
from tmbot.job.options import JobOptions
from tmbot.job.selection import pair_models
from tmbot.job.stages import Job, assess_change
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.scorecard import Assessment


@dataclass(frozen=True)
class Comparison:
    """One model on both sides of a change."""

    code: CodeChange
    selected: Selected
    before: ThreatModel | None  # None if the change brings it
    model: ThreatModel  # as the change leaves it, or as it was if the change deletes it
    deletes_model: bool = False

    @property
    def entry(self) -> ModelEntry:
        return self.selected.entry

    @property
    def after(self) -> ThreatModel | None:
        return None if self.deletes_model else self.model

    @cached_property
    def edits_model(self) -> bool:
        return not (self.before and self.after) or _files(self.before) != _files(self.after)

    @cached_property
    def claims(self) -> tuple[ClaimChange, ...]:
        return changed_claims(self.before, self.after) if self.edits_model else ()


def assess_changes(target: Target, own_config: Config, base: Tree, options: JobOptions) -> list[Assessment]:
    trusted = options.trusted or base
    job = Job(trusted, _config_or_defaults(trusted), options)
    code = CodeChange(base, target.tree)
    pairs = pair_models(base, job.config, target.tree, own_config, target.file)
    return [assess_change(job, each) for was, now in pairs if (each := _comparison(code, was, now))]


def _comparison(code: CodeChange, was: Selected | None, now: Selected | None) -> Comparison | None:
    before = _model_or_none(code.base, was)
    if now:
        return Comparison(code, now, before, read_model(code.head, now.entry.path))
    return Comparison(code, was, before, before, deletes_model=True) if was and before else None


def _config_or_defaults(tree: Tree) -> Config:
    """Or no change that mends broken settings could pass."""
    try:
        return read_config(tree)
    except InputError:
        return Config()


def _model_or_none(tree: Tree, selected: Selected | None) -> ThreatModel | None:
    try:
        return read_model(tree, selected.entry.path) if selected else None
    except InputError:
        return None


def _files(model: ThreatModel) -> list[object]:
    """Line ends that differ only because of how a checkout was made are no edit."""
    companions = (companion.raw.split() for companion in (model.sidecar, model.export) if companion)
    return [model.path, model.text, *companions]
