"""Everything that a job found. Every output is a view of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.errors import ExitCode
from tmbot.base.finding import Finding, Severity
from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.config import FailOn
from tmbot.gaps import Gaps
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, State
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Validation

if TYPE_CHECKING:
    from tmbot.authoring.drafting import Draft
    from tmbot.authoring.judge.verdict import Judgement
    from tmbot.change.summary import Change
    from tmbot.evaluation.retrieval.scoring import Retrieval

_FAILING = {
    FailOn.ERROR: {Severity.ERROR},
    FailOn.WARNING: {Severity.ERROR, Severity.WARNING},
    FailOn.NEVER: set(),
}


class Stage(StrEnum):
    VALIDATION = "validation"
    GAPS = "gaps"
    HISTORY = "history"
    RETRIEVAL = "retrieval"
    JUDGE = "judge"


@dataclass(frozen=True)
class Assessment:
    """What a job found about one model."""

    model: ThreatModel
    chosen_because: str
    validation: Validation
    gaps: Gaps
    fail_on: FailOn = FailOn.ERROR
    history: HistoryScore | None = None  # None where the job has no such stage
    retrieval: "Retrieval | None" = None
    judgement: "Judgement | None" = None
    change: "Change | None" = None
    draft: "Draft | None" = None  # if the job wrote the model itself
    required: frozenset[Stage] = frozenset()  # asked for, so they have to measure

    @property
    def own_findings(self) -> tuple[Finding, ...]:
        """The findings that this job answers for: with a base, the new ones."""
        return self.change.findings.new if self.change else self.validation.findings

    @property
    def failing_findings(self) -> list[Finding]:
        return [finding for finding in self.own_findings if finding.severity in _FAILING[self.fail_on]]

    @property
    def own_misses(self) -> list[Result]:
        if self.change:
            return list(self.change.new_misses)
        return self.history.misses if self.history else []

    def vulnerabilities(self, state: State) -> list[Result]:
        scored = self.history.scored(Kind.VULNERABILITY) if self.history else []
        return [result for result in scored if result.state is state]

    @property
    def exposed(self) -> list[Result]:
        """Vulnerabilities that stay open, though a closing claim fits them well enough to look at."""
        still_open = (*self.vulnerabilities(State.NO_ROUTE), *self.vulnerabilities(State.BACKED))
        return [result for result in still_open if result.routing.exposed_to]

    @property
    def outcomes(self) -> dict[Stage, Outcome]:
        """Of each stage that the job has. Gaps never fail."""
        invalid = self.failing_findings or (self.change and self.change.deletes_model)
        outcomes = {Stage.VALIDATION: Outcome.FAIL if invalid else Outcome.PASS, Stage.GAPS: Outcome.PASS}
        if self.history:
            outcomes[Stage.HISTORY] = self._history_outcome(self.history)
        if self.retrieval:
            outcomes[Stage.RETRIEVAL] = self.retrieval.outcome
        if self.judgement:
            is_old = self.change and self.change.judge_failed_base
            outcomes[Stage.JUDGE] = Outcome.PASS if is_old else self.judgement.outcome
        return outcomes

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst(self.outcomes.values())

    @property
    def exit_code(self) -> ExitCode:
        """A stage that nobody asked for and that had nothing to measure is no failure."""
        counted = (
            outcome
            for stage, outcome in self.outcomes.items()
            if outcome is not Outcome.NOT_MEASURED or stage in self.required
        )
        return Outcome.worst(counted).exit_code

    def _history_outcome(self, history: HistoryScore) -> Outcome:
        if self.change and self.change.fails_history:
            return Outcome.FAIL
        if self.change and history.outcome is Outcome.FAIL:  # as it was on the base
            return Outcome.ERROR if history.error else Outcome.PASS
        return history.outcome


def worst_first(assessments: Iterable[Assessment]) -> tuple[Assessment, ...]:
    return tuple(sorted(assessments, key=lambda assessment: list(Outcome).index(assessment.outcome)))


class Scorecard(NamedTuple):
    name: str
    assessments: tuple[Assessment, ...]  # one for each model, the worst first
    repo: str = ""
    commit: str = ""

    @property
    def worst(self) -> Assessment:
        return self.assessments[0]

    @property
    def outcome(self) -> Outcome:
        return self.worst.outcome

    @property
    def outcomes(self) -> dict[Stage, Outcome]:
        """Of each stage, over all the models."""
        each = [assessment.outcomes for assessment in self.assessments]
        return {
            stage: Outcome.worst(outcomes[stage] for outcomes in each if stage in outcomes)
            for stage in Stage
            if any(stage in outcomes for outcomes in each)
        }

    def pooled(self, rate_of: Callable[[HistoryScore], Rate]) -> Rate:
        """One rate of the history, over all the models whose replay measured something."""
        histories = (each.history for each in self.assessments if each.history)
        rates = [history.if_measured(rate_of(history)) for history in histories]
        return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))

    @property
    def exit_code(self) -> ExitCode:
        codes = {assessment.exit_code for assessment in self.assessments} - {ExitCode.PASSED}
        return min(codes, default=ExitCode.PASSED)

    @property
    def ok(self) -> bool:
        return self.exit_code is ExitCode.PASSED

    @property
    def concerns_model(self) -> bool:
        """False for a change that has nothing to do with any model, and so needs no comment."""
        changes = (assessment.change for assessment in self.assessments)
        return not self.ok or any(change is None or change.concerns_model for change in changes)
