"""Planting each mutant in a model, and seeing which rules notice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from tmbot.base.finding import Finding
from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.evaluation.mutation.case import Case, NotApplicableError
from tmbot.evaluation.mutation.examining import Compare, findings_in
from tmbot.evaluation.mutation.mutant import Mutant, Step
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.registry import all_rules


class Verdict(StrEnum):
    CAUGHT = "caught"  # by exactly its owners
    SURVIVED = "survived"  # an owner missed it
    SPILLED = "spilled"  # another rule fired too
    NOT_APPLICABLE = "not-applicable"


@dataclass(frozen=True)
class Trial:
    mutant: Mutant
    expected: frozenset[str] = frozenset()  # the owners that this model's dialect owes
    findings: tuple[Finding, ...] = ()  # beyond the baseline's
    case: Case | None = None
    skipped: str = ""  # why it does not apply

    @property
    def fired(self) -> frozenset[str]:
        return frozenset(finding.rule for finding in self.findings)

    @property
    def verdict(self) -> Verdict:
        if self.skipped:
            return Verdict.NOT_APPLICABLE
        if self.expected - self.fired:
            return Verdict.SURVIVED
        return Verdict.SPILLED if self.fired - self.expected else Verdict.CAUGHT


@dataclass(frozen=True)
class Mutation:
    model: ThreatModel
    trials: tuple[Trial, ...]

    def of(self, verdict: Verdict) -> list[Trial]:
        return [trial for trial in self.trials if trial.verdict is verdict]

    @property
    def proven_rules(self) -> list[str]:
        return sorted({rule for trial in self.of(Verdict.CAUGHT) for rule in trial.expected})

    @property
    def outcome(self) -> Outcome:
        if self.of(Verdict.SURVIVED) or self.of(Verdict.SPILLED):
            return Outcome.FAIL
        return Outcome.PASS if self.of(Verdict.CAUGHT) else Outcome.NOT_MEASURED


def mutate(
    model: ThreatModel, mutants: Sequence[Mutant], compare: Compare, progress: Progress = silent
) -> Mutation:
    # An owner that has gone from the registry is still expected, and so its mutant survives.
    excused = {rule.id for rule in all_rules().values() if model.dialect not in rule.severities}
    original = Case.of(model)

    @cache
    def baseline(scene: Step) -> tuple[Case, Sequence[Finding]]:
        case = scene(original)
        return case, findings_in(case, compare)

    def attempt(mutant: Mutant) -> Trial:
        if not (expected := frozenset(mutant.owners) - excused):
            raise NotApplicableError(f"a {model.dialect} model does not owe its rules")
        sound, known = baseline(mutant.scene)
        case = mutant.plant(sound)
        trial = Trial(mutant, expected, _beyond(known, findings_in(case, compare)), case)
        # A rule that reports once, and already does, has nothing left to show.
        if (silent_owners := expected - trial.fired) and silent_owners <= {finding.rule for finding in known}:
            raise NotApplicableError(f"the model already fails {', '.join(sorted(silent_owners))}")
        return trial

    trials = []
    for mutant in mutants:
        try:
            trials.append(attempt(mutant))
        except NotApplicableError as reason:
            trials.append(Trial(mutant, skipped=str(reason)))
        progress("Planting defects", len(trials), len(mutants))
    return Mutation(model, tuple(trials))


def _beyond(known: Sequence[Finding], found: Sequence[Finding]) -> tuple[Finding, ...]:
    added = Counter(finding.identity for finding in found) - Counter(finding.identity for finding in known)
    return tuple(finding for finding in found if finding.identity in added)
