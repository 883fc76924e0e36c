"""The first line of a report, and one line for each stage.

Neither says "passed" beside something that a maintainer should worry about. What fails no job and still
needs work is "to do".
"""

from typing import NamedTuple

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, listed
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, State
from tmbot.render.report.commands import command
from tmbot.render.report.gaps import left_open
from tmbot.render.report.parts import (
    NOTHING_READ,
    VULNERABILITIES,
    as_sure_as,
    closed_controls,
    view_of,
    would,
)
from tmbot.render.report.review import unproven
from tmbot.scorecard import Assessment, Stage

_RESULTS = {
    Outcome.PASS: "passed",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not run",
    Outcome.NOT_MEASURED: "not measured",
}


class Row(NamedTuple):
    stage: Stage
    outcome: Outcome | None  # None for what fails nothing, and is no pass either
    result: str
    summary: str


def verdict(assessment: Assessment) -> str:
    """Completes "Threat model ...", without a full stop."""
    if not _is_a_first_reading(assessment):
        return _finding(assessment)
    review = command(assessment, "review")
    fails_otherwise = assessment.outcome is Outcome.FAIL and not assessment.own_misses  # which is no guess
    subject = "the replay" if fails_otherwise else "this"
    return f"{_finding(assessment)}; {subject} is a first reading, to confirm with {review}"


def shown_outcome(assessment: Assessment) -> Outcome | None:
    """That of the first line: None for a job that passes with something to worry about."""
    return None if assessment.outcome is Outcome.PASS and _reservation(assessment) else assessment.outcome


def rows(assessment: Assessment) -> list[Row]:
    return [_row(assessment, stage, outcome) for stage, outcome in assessment.outcomes.items()]


def _is_a_first_reading(assessment: Assessment) -> bool:
    """A change answers for how the history is read only where the replay is what fails it."""
    history, change = assessment.history, assessment.change
    return bool(history and history.certainties().are_guesses_alone and (not change or assessment.own_misses))


def _finding(assessment: Assessment) -> str:
    if assessment.outcome is Outcome.FAIL:
        return f"failed: {listed(_failures(assessment))}"
    measured = {stage: result.measured for stage, result in assessment.stages.items()}
    worst = Outcome.worst(measured.values())
    lacking = [stage.value for stage, outcome in measured.items() if outcome is worst]
    shortfall = "" if worst is Outcome.PASS else f"; {listed(lacking)} {_RESULTS[worst]}"
    if assessment.change and assessment.change.needs_review:
        return f"needs review: {_new_risk(assessment) or unproven(assessment.change)}{shortfall}"
    if not assessment.model.can_settle_a_report:
        return f"not measured: {NOTHING_READ} in it"
    if shortfall:
        return (_allowed_errors(assessment) or _no_error(assessment)) + shortfall
    return _reservation(assessment) or f"passed: {_assurance(assessment)}"


def _row(assessment: Assessment, stage: Stage, outcome: Outcome) -> Row:
    summary = view_of(stage).summary(assessment)
    if stage is Stage.GAPS:
        return Row(stage, None, "to do" if left_open(assessment) else "none", summary)
    if assessment.stages[stage].objection is Outcome.NOT_MEASURED:
        return Row(stage, outcome, "needs review", summary)
    reservation = {Stage.VALIDATION: _allowed_errors, Stage.HISTORY: _doubt_of_history}.get(stage)
    if outcome is Outcome.PASS and reservation and reservation(assessment):
        return Row(stage, None, "to do", summary)
    return Row(stage, outcome, _RESULTS[outcome], summary)


def _failures(assessment: Assessment) -> list[str]:
    """What happens to reports comes before what is wrong with the document."""
    failing = [stage for stage, outcome in assessment.outcomes.items() if outcome is Outcome.FAIL]
    failing.sort(key=lambda stage: stage is Stage.VALIDATION)
    return [failure for stage in failing for failure in view_of(stage).failures(assessment)]


def _no_error(assessment: Assessment) -> str:
    return "has no new error" if assessment.change else "has no error"


def _assurance(assessment: Assessment) -> str:
    history = assessment.history
    if assessment.change or not history:
        return f"it {_no_error(assessment)}"
    if not history.catch.total:
        return f"there is no vulnerability to replay, and {closed_controls(history)}"
    return _coverage(assessment, history)


def _reservation(assessment: Assessment) -> str:
    """Why a job that passes is not called passed. Completes "Threat model ..."."""
    return _allowed_errors(assessment) or _doubt_of_history(assessment)


def _allowed_errors(assessment: Assessment) -> str:
    errors = sum(finding.severity is Severity.ERROR for finding in assessment.own_findings)
    return f"has {counted(errors, 'error')}, which the settings allow" if errors else ""


def _doubt_of_history(assessment: Assessment) -> str:
    history = assessment.history
    if not history or not history.catch.total:
        return ""
    if assessment.change:
        if risk := _new_risk(assessment):
            return f"needs a look: {risk}"
        if misses := history.misses:
            closes = would(misses, f"still wrongly close {counted(len(misses), *VULNERABILITIES)}")
            return f"has an older fault: it {closes}"
        return ""
    if history.is_constant and not assessment.uncovered:  # else what is left without a route is the news
        return "needs a look: the reader gave one constant answer, which shows little"
    if any(result.routing.uncited for result in history.results):
        total = counted(history.catch.total, *VULNERABILITIES)
        return f"needs a look: the reader closes none of {total}, though it cites no claim"
    is_open = assessment.exposed or assessment.vulnerabilities(State.ESCALATED) or assessment.uncovered
    if is_open or history.certainties().guessed:
        return f"needs a look: {_coverage(assessment, history)}"
    return ""


def _new_risk(assessment: Assessment) -> str:
    """What a change does to real vulnerabilities, short of closing them."""
    if not (change := assessment.change):
        return ""
    flips = change.history.vulnerabilities_now(State.ESCALATED)
    waiting = {flip.id for flip in flips if flip.base.state is not State.CLOSED}
    at_risk = waiting | {exposure.result.past.id for exposure in change.history.exposures}
    return f"this change might be cited to close {counted(len(at_risk), *VULNERABILITIES)}" if at_risk else ""


def _coverage(assessment: Assessment, history: HistoryScore) -> str:
    """It leads with what is covered: that nothing was closed says little of a model that says little."""
    total = counted(history.catch.total, *VULNERABILITIES)
    if history.only_closes:
        closes = as_sure_as(history.scored(Kind.VULNERABILITY), f"closes none of {total}")
        return f"tmbot found no promise in it, and it {closes}"
    covers = f"its promises cover {history.backed.count:,} of {total}"
    if history.certainties().are_guesses_alone:
        return f"tmbot guesses that {covers}"
    guessed = history.certainties().guessed
    near = len(assessment.exposed) + len(assessment.vulnerabilities(State.ESCALATED))
    clauses = (
        as_sure_as(assessment.vulnerabilities(State.BACKED), covers),
        f"a claim might be cited to close {near:,}" if near else "",
        f"{counted(guessed, 'result')} {'is' if guessed == 1 else 'are'} only guessed" if guessed else "",
    )
    return "; ".join(filter(None, clauses))
