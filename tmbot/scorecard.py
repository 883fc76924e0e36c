"""Everything that a job found, and the one decision that follows from it. Every output is a view of it."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from tmbot.base.certainty import Certainties, Certainty
from tmbot.base.errors import ExitCode
from tmbot.base.finding import Finding
from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.config import FailOn
from tmbot.gaps import Gaps
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, State
from tmbot.model.claim import Claim
from tmbot.model.discovery import OtherModel
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Validation

if TYPE_CHECKING:
    from tmbot.authoring.drafting import Draft
    from tmbot.authoring.judge.judgement import Judgement
    from tmbot.change.summary import Change
    from tmbot.evaluation.retrieval.scoring import Retrieval


class Stage(StrEnum):
    """The table of stages, in the order that they run.

    Each is measured by the module of its name in `job/stages/`, and shown by the one in `render/report/`.
    Neither is imported until it is needed.
    """

    VALIDATION = "validation"
    GAPS = "gaps"
    HISTORY = "history"
    RETRIEVAL = "retrieval"
    JUDGE = "judge"
    CHANGE = "change"


class StageResult(NamedTuple):
    """What a stage holds against the model is kept apart from whether it could measure.

    A maintainer can accept the first, and never the second.
    """

    found: Any  # the stage's own type
    objection: Outcome = Outcome.PASS  # FAIL; or NOT_MEASURED, if only a person can tell
    measured: Outcome = Outcome.PASS  # or NOT_MEASURED, or ERROR
    difference: Any = None  # from the base
    is_moot: bool = False  # the change leaves it nothing to measure, so it cannot be required

    @classmethod
    def of(cls, found: object, outcome: Outcome) -> "StageResult":
        return cls(found, objection=outcome) if outcome is Outcome.FAIL else cls(found, measured=outcome)

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst((self.objection, self.measured))


class Whereabouts(NamedTuple):
    """What a command has to be told, to work on the model and the reports that a job did."""

    model: str = ""  # its path, if a command would choose another
    dataset: str = ""  # its path, if that is not the configured one
    is_fetched: bool = False  # the job fetched the reports, so the repository does not keep them all
    folder: str = ""  # where the repository is, if the command is not typed at its top

    @property
    def target(self) -> str:
        return posixpath.join(self.folder, self.model) if self.model else self.folder


class Assessment(NamedTuple):
    """What a job found about one model."""

    model: ThreatModel
    chosen_because: str
    stages: Mapping[Stage, StageResult]  # those that had something to do
    fail_on: FailOn = FailOn.ERROR
    others: tuple[OtherModel, ...] = ()  # models that were found too, and are not checked
    draft: "Draft | None" = None  # if the job wrote the model itself
    whereabouts: Whereabouts = Whereabouts()

    @property
    def validation(self) -> Validation:
        return cast(Validation, self.found(Stage.VALIDATION))

    @property
    def gaps(self) -> Gaps:
        return cast(Gaps, self.found(Stage.GAPS))

    @property
    def history(self) -> HistoryScore | None:
        return cast("HistoryScore | None", self.found(Stage.HISTORY))

    @property
    def retrieval(self) -> "Retrieval | None":
        return cast("Retrieval | None", self.found(Stage.RETRIEVAL))

    @property
    def judgement(self) -> "Judgement | None":
        return cast("Judgement | None", self.found(Stage.JUDGE))

    @property
    def change(self) -> "Change | None":
        return cast("Change | None", self.found(Stage.CHANGE))

    def found(self, stage: Stage) -> object:
        return self.stages[stage].found if stage in self.stages else None

    @property
    def own_findings(self) -> tuple[Finding, ...]:
        """The findings that this job answers for: with a base, the new ones."""
        return self.change.findings.new if self.change else self.validation.findings

    @property
    def failing_findings(self) -> list[Finding]:
        return self.fail_on.failing(self.own_findings)

    @property
    def own_misses(self) -> list[Result]:
        if self.change:
            return list(self.change.history.new_misses)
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
    def guessed_claims(self) -> list[Claim]:
        """The properties and closing claims that nobody has said are such."""
        claims = (*self.model.properties, *self.model.closing_claims)
        return [claim for claim in claims if claim.certainty is Certainty.GUESSED]

    @property
    def uncovered(self) -> list[Result]:
        """Vulnerabilities that want a property."""
        return [result for result in self.vulnerabilities(State.NO_ROUTE) if result.wants_a_property]

    @property
    def outcomes(self) -> dict[Stage, Outcome]:
        return {stage: result.outcome for stage, result in self.stages.items()}

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst(self.outcomes.values())


class Decision(NamedTuple):
    outcome: Outcome  # of what is left once any acceptance is counted
    exit_code: ExitCode


def worst_first(assessments: Iterable[Assessment]) -> tuple[Assessment, ...]:
    return tuple(sorted(assessments, key=lambda assessment: list(Outcome).index(assessment.outcome)))


class Scorecard(NamedTuple):
    name: str
    assessments: tuple[Assessment, ...]  # one for each model, the worst first
    repo: str = ""
    commit: str = ""
    required: frozenset[Stage] = frozenset()  # asked for, so they have to measure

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

    def certainties(self, state: State | None = None) -> Certainties:
        """Of the vulnerabilities that `pooled` counts, or of those in one state."""
        histories = (each.history for each in self.assessments if each.history)
        counts = (history.certainties(state) for history in histories if not history.unmeasured_because)
        return Certainties(*map(sum, zip(*counts, strict=True)))

    def decide(self, *, accepted: bool = False) -> Decision:
        """The result, for the command line, the action and fleets alike.

        A stage that nobody asked for and that had nothing to measure is no failure. A maintainer who has
        `accepted` the change answers every objection, and cannot stand in for a stage that did not run.
        """
        results = [(stage, result) for each in self.assessments for stage, result in each.stages.items()]
        outcome = Outcome.worst(result.measured if accepted else result.outcome for _, result in results)
        is_wanting = any(
            result.measured is Outcome.NOT_MEASURED and stage in self.required and not result.is_moot
            for stage, result in results
        )
        is_excused = outcome is Outcome.NOT_MEASURED and not is_wanting
        return Decision(outcome, ExitCode.PASSED if is_excused else outcome.exit_code)

    @property
    def has_objection(self) -> bool:
        """Whether there is anything for a maintainer to accept."""
        results = (result for each in self.assessments for result in each.stages.values())
        return any(result.objection is not Outcome.PASS for result in results)

    @property
    def exit_code(self) -> ExitCode:
        return self.decide().exit_code

    @property
    def ok(self) -> bool:
        return self.exit_code is ExitCode.PASSED

    @property
    def concerns_model(self) -> bool:
        """False for a change that has nothing to do with any model, and so needs no comment."""
        changes = (assessment.change for assessment in self.assessments)
        return not self.ok or any(change is None or change.concerns_model for change in changes)
