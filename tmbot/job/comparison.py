"""The job with a base: each model beside what it was, under the base's settings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tmbot.base.errors import InputError, StageError
from tmbot.base.outcome import Outcome
from tmbot.base.target import Target
from tmbot.base.tree import EditedTree, Tree
from tmbot.change.claims import ClaimChange, changed_claims
from tmbot.change.code import CodeChange
from tmbot.config import CONFIG_PATHS, Config, ModelEntry, Selected, read_config
from tmbot.history.loading import dataset_paths
from tmbot.job.options import JobOptions
from tmbot.job.selection import pair_models
from tmbot.job.stages import Job, assess_change
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.scorecard import Assessment, Stage, StageResult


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
    def entry_after(self) -> ModelEntry:
        """What the change's own settings say of the model."""
        entries = read_config(self.code.head).models
        return next((each for each in entries if each.path == self.model.path), ModelEntry(self.model.path))

    @property
    def edits_settings(self) -> bool:
        return any(map(self.code.edits, CONFIG_PATHS))

    def edits_dataset(self, path: str) -> bool:
        """A dataset that is one file has its rulings beside it."""
        return any(map(self.code.edits, dataset_paths(self.code.base, path)))

    def has_models_of(self, other: "Comparison") -> bool:
        sides = ((self.before, other.before), (self.after, other.after))
        return all((one and _files(one)) == (another and _files(another)) for one, another in sides)

    @cached_property
    def edits_model(self) -> bool:
        return not (self.before and self.after) or _files(self.before) != _files(self.after)

    @cached_property
    def claims(self) -> tuple[ClaimChange, ...]:
        return changed_claims(self.before, self.after, self.code) if self.edits_model else ()


def assess_changes(target: Target, own_config: Config, base: Tree, options: JobOptions) -> list[Assessment]:
    trusted = options.trusted or base
    job = Job(trusted, _config_or_defaults(trusted), options)
    code = CodeChange(base, target.tree)
    judged = [(each, assess_change(job, each)) for each in _comparisons(job, code, own_config, target.file)]
    assessments = [assessment for _, assessment in judged]
    parted, tip = base.revision, trusted.revision
    changes = [each.change for each in assessments if each.change]
    matters = any(
        change.edits_model or change.edits_corrections or change.ignored_edits for change in changes
    )
    if not (matters and parted and tip and parted.commit != tip.commit):
        return assessments
    from tmbot.change.merging import merged

    try:
        with merged(code, parted, tip.commit) as (before, after):
            return _worse_of(
                judged, _comparisons(job, CodeChange(before, after), read_config(after), target.file), job
            )
    except StageError as error:
        return [
            _with_review(each, Outcome.NOT_MEASURED, unmerged_because=error.problem) for each in assessments
        ]


def _worse_of(
    judged: Sequence[tuple[Comparison, Assessment]], on_tip: Sequence[Comparison], job: Job
) -> list[Assessment]:
    """Each model as it was judged where the change branched off, unless it fares worse on the tip."""
    assessments = {assessment.model.path: assessment for _, assessment in judged}
    for comparison in on_tip:
        # What depends on the model alone is not paid for again.
        known: dict[Stage, StageResult] = {
            stage: result
            for earlier, assessment in judged
            if earlier.has_models_of(comparison)
            for stage, result in assessment.stages.items()
            if stage in (Stage.HISTORY, Stage.JUDGE)
        }
        merged = assess_change(job, comparison, known)
        if _objections(merged) - _objections(assessments.get(merged.model.path)):
            assessments[merged.model.path] = _with_review(merged, merged_into=comparison.code.base_commit)
    return list(assessments.values())


def _objections(assessment: Assessment | None) -> set[tuple[Stage, Outcome]]:
    results = assessment.stages.items() if assessment else ()
    return {(stage, result.objection) for stage, result in results if result.objection is not Outcome.PASS}


def _with_review(assessment: Assessment, measured: Outcome = Outcome.PASS, **fields: str) -> Assessment:
    result = assessment.stages[Stage.CHANGE]
    result = result._replace(
        measured=Outcome.worst((result.measured, measured)), difference=result.difference._replace(**fields)
    )
    return assessment._replace(stages={**assessment.stages, Stage.CHANGE: result})


def _comparisons(job: Job, code: CodeChange, own_config: Config, named: str) -> list[Comparison]:
    pairs = pair_models(code.base, job.config, code.head, own_config, named)
    return [each for was, now in pairs if (each := _comparison(job, code, was, now))]


def _comparison(job: Job, code: CodeChange, was: Selected | None, now: Selected | None) -> Comparison | None:
    before = None
    with suppress(InputError):  # or no change that mends the model could pass
        before = _read(job.trusted, code.base, was) if was else None
    if now:
        return Comparison(code, now, before, _read(job.trusted, code.head, now))
    return Comparison(code, was, before, before, deletes_model=True) if was and before else None


def _read(trusted: Tree, tree: Tree, selected: Selected) -> ThreatModel:
    """With the trusted tree's corrections, though each side answers for the entries of its own."""
    in_force = _corrections(trusted)
    model = selected.read(EditedTree(tree, {CORRECTIONS_PATH: in_force}))
    if (own := _corrections(tree)) == in_force:
        return model
    return model._replace(unapplied=selected.read(tree).unapplied if own else ())


def _corrections(tree: Tree) -> bytes | None:
    """None too if they cannot be read, which the review holds against the change that did it."""
    if not tree.is_file(CORRECTIONS_PATH):
        return None
    from tmbot.model.corrections import parse_corrections

    try:
        parse_corrections(tree.read_text(CORRECTIONS_PATH))
    except InputError:
        return None
    return tree.read(CORRECTIONS_PATH)


def _config_or_defaults(tree: Tree) -> Config:
    """Or no change that mends broken settings could pass."""
    try:
        return read_config(tree)
    except InputError:
        return Config()


def _files(model: ThreatModel) -> list[object]:
    """Line ends that differ only because of how a checkout was made are no edit."""
    companions = (companion.raw.split() for companion in (model.sidecar, model.export) if companion)
    misquotes = [tag.provenance.misquotes for tag in model.tags]  # so a quoted file can change what closes
    return [model.path, model.text, misquotes, *companions]
