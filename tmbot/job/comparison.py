"""The job with a base: both sides are measured alike, and the change answers for the difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tmbot.base.errors import InputError
from tmbot.base.outcome import Outcome
from tmbot.base.target import Target
from tmbot.base.tree import Tree
from tmbot.change.claims import ClaimChange, Effect, changed_claims
from tmbot.change.code import CodeChange
from tmbot.change.findings import FindingChanges, split_findings
from tmbot.change.flips import Exposure, Flip, find_exposures, find_flips
from tmbot.change.summary import Change
from tmbot.config import CONFIG_PATHS, Config, ModelEntry, Selected, read_config
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore
from tmbot.job.assessor import Assessor
from tmbot.job.options import JobOptions
from tmbot.job.pins import check_pins_after_change
from tmbot.job.selection import pair_models
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.rules import change as change_rules
from tmbot.rules.validation import Validation, validate
from tmbot.scorecard import Assessment, Stage
from tmbot.triage.duty import can_expose
from tmbot.triage.router import MOST_EXPOSURES


def assess_changes(target: Target, own_config: Config, base: Tree, options: JobOptions) -> list[Assessment]:
    trusted = options.trusted or base
    config = _config_or_defaults(trusted)
    code = CodeChange(base, target.tree)
    comparison = _Comparison(Assessor(trusted, config, options, code), code)
    pairs = pair_models(base, config, target.tree, own_config, target.file)
    return [assessment for before, after in pairs if (assessment := comparison.assess(before, after))]


@dataclass(frozen=True)
class _Comparison:
    assessor: Assessor
    code: CodeChange

    def assess(self, before: Selected | None, after: Selected | None) -> Assessment | None:
        earlier = _model_or_none(self.code.base, before)
        if after:
            return self._edited(earlier, after)
        return self._deleted(earlier, before) if earlier and before else None

    def _deleted(self, earlier: ThreatModel, selected: Selected) -> Assessment:
        findings = tuple(change_rules.model_kept.findings(earlier, earlier.dialect))
        change = Change(
            self.code.base_commit,
            edits_model=True,
            deletes_model=True,
            claims=changed_claims(earlier, None),
            findings=FindingChanges(new=findings),
        )
        assessment = self.assessor.validated(earlier, selected, Validation(findings))
        return replace(assessment, change=change, history=HistoryScore(skipped="the model is deleted"))

    def _edited(self, earlier: ThreatModel | None, selected: Selected) -> Assessment:
        model = read_model(self.code.head, selected.entry.path)
        severities = self.assessor.config.severities
        was = validate(earlier, self.code.base, severities) if earlier else Validation()
        contradictions = self.code.contradictions(model) if earlier else ()
        now = validate(model, self.code.head, severities, base=was if earlier else None, also=contradictions)
        change = Change(
            self.code.base_commit,
            edits_model=not earlier or _files(earlier) != _files(model),
            claims=changed_claims(earlier, model),
            findings=split_findings(was.findings, now.findings),
            touched=self.code.touched_claims(model),
            ignored_edits=tuple(self._ignored_edits(selected.entry, was, now)) if earlier else (),
        )
        assessment = replace(self.assessor.validated(model, selected, now), change=change)
        if self.assessor.options.validate_only:
            return assessment
        assessment = self.assessor.measured(assessment, selected, is_untouched=not change.edits_model)
        judge = self.assessor.options.judge
        if judge and earlier and assessment.outcomes.get(Stage.JUDGE) is Outcome.FAIL:
            change = replace(change, judge_failed_base=judge(earlier).outcome is Outcome.FAIL)
        if assessment.history and change.edits_model:
            change = self._with_history(change, earlier, model, selected.entry, assessment.history)
        trusted, config = self.assessor.trusted, self.assessor.config
        retrieval = check_pins_after_change(trusted, config, selected.entry, earlier, model)
        return replace(assessment, change=change, retrieval=retrieval)

    def _with_history(
        self,
        change: Change,
        earlier: ThreatModel | None,
        model: ThreatModel,
        entry: ModelEntry,
        now: HistoryScore,
    ) -> Change:
        if not earlier:
            return replace(change, new_misses=tuple(now.misses), newly_cries_wolf=now.cries_wolf_too_often)
        was = self.assessor.past.replay(earlier, entry)
        flips = self._confirmed(find_flips(was, now, change.claims), earlier, model, entry)
        return replace(
            change,
            flips=tuple(sorted(flips, key=lambda flip: not flip.fails)),
            new_misses=tuple(flip.head for flip in flips if flip.confirmed and flip.is_new_miss),
            newly_cries_wolf=now.cries_wolf_too_often and not was.cries_wolf_too_often,
            exposures=tuple(self._exposures(now, change.claims, model, entry)),
        )

    def _exposures(
        self, now: HistoryScore, edits: Sequence[ClaimChange], model: ThreatModel, entry: ModelEntry
    ) -> list[Exposure]:
        """A ruling lists few claims. Where older ones fill the list, the report is read without those."""
        past = self.assessor.past
        still_open = [result for result in now.scored(Kind.VULNERABILITY) if not result.is_miss]
        found = list(find_exposures(still_open, edits))
        crowded = {each.past.id for each in still_open if len(each.routing.exposed_to) == MOST_EXPOSURES}
        crowded -= {exposure.result.past.id for exposure in found}
        riskier = {edit.after for edit in edits if edit.effect is Effect.CLOSES_MORE and edit.claim.closes}
        if crowded and riskier and past.reader.is_deterministic:
            claims = tuple(claim for claim in model.claims if claim in riskier or not can_expose(claim))
            found += find_exposures(
                past.replay(replace(model, claims=claims), entry, only=crowded).results, edits
            )
        return found

    def _confirmed(
        self, flips: Sequence[Flip], earlier: ThreatModel, model: ThreatModel, entry: ModelEntry
    ) -> Sequence[Flip]:
        """A reader whose answers can vary reads each flipped report once more, on both sides."""
        past = self.assessor.past
        if past.reader.is_deterministic or not flips:
            return flips
        flipped = {flip.id for flip in flips}
        was, now = (past.replay(side, entry, only=flipped, repeat=1) for side in (earlier, model))
        again = {(flip.id, flip.head.state) for flip in find_flips(was, now, ())}
        unread = {result.past.id for result in (*was.results, *now.results) if result.routing.failure}
        return [
            replace(flip, confirmed=(flip.id, flip.head.state) in again or flip.id in unread)
            for flip in flips
        ]

    def _ignored_edits(self, entry: ModelEntry, was: Validation, now: Validation) -> Iterator[str]:
        dataset = self.assessor.options.history_path_of(entry)
        for name, places in (
            ("settings", CONFIG_PATHS),
            ("dataset or rulings", [dataset]),
            ("eval rows", [entry.evals]),
        ):
            if any(map(self.code.edits, places)):
                yield name
        before, after = ([(each.rules, each.reason) for each in side.suppressions] for side in (was, now))
        if before != after:
            yield "suppressions"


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
