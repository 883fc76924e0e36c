"""The first line of a report, and one line for each stage."""

from collections.abc import Iterator
from typing import NamedTuple

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, listed
from tmbot.history.kind import Kind
from tmbot.history.score import State
from tmbot.render.report.gaps import left_open
from tmbot.render.report.parts import NOTHING_READ, VULNERABILITIES, as_sure_as, closed_controls, view_of
from tmbot.render.report.review import unproven
from tmbot.scorecard import Assessment, Stage

_RESULTS = {
    Outcome.PASS: "passed",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not run",
    Outcome.NOT_MEASURED: "not measured",
}
_FIRST_READING = "this is a first reading: firm it up with `tmbot history read` or `ratify`"


class Row(NamedTuple):
    stage: Stage
    outcome: Outcome | None  # None for what only informs
    result: str
    summary: str


def verdict(assessment: Assessment) -> str:
    """Completes "Threat model ...", without a full stop."""
    return _finding(assessment) + (f"; {_FIRST_READING}" if _is_a_first_reading(assessment) else "")


def _is_a_first_reading(assessment: Assessment) -> bool:
    """A change that leaves the model alone does not answer for how its history is read."""
    history, change = assessment.history, assessment.change
    return bool(history and history.certainties().are_guesses_alone and (not change or change.claims))


def _finding(assessment: Assessment) -> str:
    if assessment.outcome is Outcome.FAIL:
        return f"failed: {listed(_failures(assessment))}"
    measured = {stage: result.measured for stage, result in assessment.stages.items()}
    worst = Outcome.worst(measured.values())
    lacking = [stage.value for stage, outcome in measured.items() if outcome is worst]
    shortfall = "" if worst is Outcome.PASS else f"; {listed(lacking)} {_RESULTS[worst]}"
    if assessment.change and assessment.change.needs_review:
        reasons = listed(list(_reservations(assessment))) or unproven(assessment.change)
        return f"needs review: {reasons}{shortfall}"
    if not assessment.model.can_settle_a_report:
        return f"not measured: {NOTHING_READ} in it"
    if shortfall:
        return _validity(assessment) + shortfall
    return f"passed: {listed(list(_reservations(assessment))) or _validity(assessment, 'it ')}"


def rows(assessment: Assessment) -> list[Row]:
    return [_row(assessment, stage, outcome) for stage, outcome in assessment.outcomes.items()]


def _row(assessment: Assessment, stage: Stage, outcome: Outcome) -> Row:
    summary = view_of(stage).summary(assessment)
    if stage is Stage.GAPS:
        return Row(stage, None, "to do" if left_open(assessment) else "none", summary)
    if assessment.stages[stage].objection is Outcome.NOT_MEASURED:
        return Row(stage, outcome, "needs review", summary)
    return Row(stage, outcome, _RESULTS[outcome], summary)


def _failures(assessment: Assessment) -> list[str]:
    """What happens to reports comes before what is wrong with the document."""
    failing = [stage for stage, outcome in assessment.outcomes.items() if outcome is Outcome.FAIL]
    failing.sort(key=lambda stage: stage is Stage.VALIDATION)
    return [failure for stage in failing for failure in view_of(stage).failures(assessment)]


def _validity(assessment: Assessment, subject: str = "") -> str:
    errors = sum(finding.severity is Severity.ERROR for finding in assessment.own_findings)
    if errors:
        return f"{subject}has {counted(errors, 'error')}, which the settings allow"
    return f"{subject}has no new error" if assessment.change else f"{subject}has no error"


def _reservations(assessment: Assessment) -> Iterator[str]:
    """What a reader who stops at a green first line should still know."""
    change, history = assessment.change, assessment.history
    if change:
        flips = change.history.vulnerabilities_now(State.ESCALATED)
        if waiting := [flip for flip in flips if flip.base.state is not State.CLOSED]:
            closes = f"this change would close {counted(len(waiting), *VULNERABILITIES)} once it is confirmed"
            yield as_sure_as((flip.head for flip in waiting), closes)
        if change.history.exposures:
            yield f"this change exposes {counted(len(change.history.exposures), *VULNERABILITIES)} to closing"
        if history and history.misses:
            yield as_sure_as(
                history.misses, f"it would still close {counted(len(history.misses), *VULNERABILITIES)}"
            )
    elif history and not history.catch.total:
        yield closed_controls(history)
        yield "there is no vulnerability to replay"
    elif history and history.is_constant:
        yield "the reader gave one constant answer, which shows little"
    elif history and any(result.routing.uncited for result in history.results):
        vulnerabilities = counted(history.catch.total, *VULNERABILITIES)
        yield f"the reader closes none of {vulnerabilities}, though it cites no claim"
    elif history and history.only_closes:
        closes = f"it closes none of {counted(history.catch.total, *VULNERABILITIES)}"
        exposed = f" ({len(assessment.exposed):,} exposed)" if assessment.exposed else ""
        yield as_sure_as(history.scored(Kind.VULNERABILITY), closes + exposed)
        yield "it has no property to back them"
    elif history:
        backs = f"it backs {history.backed.count} of {counted(history.backed.total, *VULNERABILITIES)}"
        counts, backed = history.certainties(), history.certainties(State.BACKED)
        is_mixed = counts.guessed and not counts.are_guesses_alone
        asides = [f"{counts.guessed:,} only guessed"] if is_mixed else []
        asides += [f"{len(assessment.exposed):,} exposed"] if assessment.exposed else []
        yield (
            f"tmbot guesses that {backs}"
            if counts.are_guesses_alone
            else backs + f" ({backed})" * any(backed)
        )
        yield "closes none" + (f" ({', '.join(asides)})" if asides else "")
