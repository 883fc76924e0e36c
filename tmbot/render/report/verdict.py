"""The first line of a report, and one line for each stage."""

from collections.abc import Iterator
from typing import NamedTuple

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted
from tmbot.history.score import HistoryScore, State
from tmbot.render.report.parts import listed
from tmbot.render.report.retrieval import broken_rows
from tmbot.scorecard import Assessment, Stage

_RESULTS = {
    Outcome.PASS: "passed",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not run",
    Outcome.NOT_MEASURED: "not measured",
}
_VULNERABILITIES = ("real vulnerability", "real vulnerabilities")


class Row(NamedTuple):
    stage: Stage
    outcome: Outcome | None  # None for what only informs
    result: str
    summary: str


def verdict(assessment: Assessment) -> str:
    """Completes "Threat model ...", without a full stop."""
    if assessment.outcome is Outcome.FAIL:
        return f"failed: {listed(list(_failures(assessment)))}"
    if assessment.outcome is not Outcome.PASS:
        stages = [
            stage.value for stage, outcome in assessment.outcomes.items() if outcome is assessment.outcome
        ]
        return f"{_validity(assessment)}; {listed(stages)} {_RESULTS[assessment.outcome]}"
    return f"passed: {listed(list(_reservations(assessment))) or _validity(assessment, 'it ')}"


def rows(assessment: Assessment) -> list[Row]:
    outcomes = assessment.outcomes
    summaries = {Stage.VALIDATION: _validation(assessment), Stage.GAPS: _gaps(assessment)}
    if assessment.history:
        summaries[Stage.HISTORY] = _history(assessment, assessment.history)
    if assessment.retrieval:
        summaries[Stage.RETRIEVAL] = assessment.retrieval.summary
    if assessment.judgement:
        is_old = assessment.change and assessment.change.judge_failed_base
        summaries[Stage.JUDGE] = assessment.judgement.summary + ("; the base fails too" if is_old else "")
    gaps = "to do" if _to_do(assessment) else "none"
    return [
        Row(stage, None, gaps, summary)
        if stage is Stage.GAPS
        else Row(stage, outcomes[stage], _RESULTS[outcomes[stage]], summary)
        for stage, summary in summaries.items()
    ]


def _failures(assessment: Assessment) -> Iterator[str]:
    change, history = assessment.change, assessment.history
    if change and change.deletes_model:
        yield "this change deletes it"
        return
    if misses := assessment.own_misses:
        yield f"it would {'now ' if change else ''}close {counted(len(misses), *_VULNERABILITIES)}"
    if change and (lost := [flip for flip in change.flips if flip.fails and not flip.is_new_miss]):
        yield f"it no longer backs {counted(len(lost), *_VULNERABILITIES)}"
    cries_wolf = change.newly_cries_wolf if change else history and history.cries_wolf_too_often
    if cries_wolf:
        yield "it calls too many rejected reports valid"
    if broken := broken_rows(assessment):
        yield f"it {'now ' if change else ''}fails {broken}"
    if assessment.outcomes.get(Stage.JUDGE) is Outcome.FAIL:
        yield "the judge fails it"
    if failing := assessment.failing_findings:
        noun = "error" if all(finding.severity is Severity.ERROR for finding in failing) else "finding"
        yield f"it has {counted(len(failing), f'new {noun}' if change else noun)}"


def _validity(assessment: Assessment, subject: str = "") -> str:
    errors = sum(finding.severity is Severity.ERROR for finding in assessment.own_findings)
    if errors:
        return f"{subject}has {counted(errors, 'error')}, which the settings allow"
    return f"{subject}has no new error" if assessment.change else f"{subject}has no error"


def _reservations(assessment: Assessment) -> Iterator[str]:
    """What a reader who stops at a green first line should still know."""
    change, history = assessment.change, assessment.history
    if change:
        flips = change.vulnerabilities_now(State.ESCALATED)
        if waiting := [flip for flip in flips if flip.base.state is not State.CLOSED]:
            yield f"this change would close {counted(len(waiting), *_VULNERABILITIES)} once it is confirmed"
        if change.exposures:
            yield f"this change exposes {counted(len(change.exposures), *_VULNERABILITIES)} to closing"
        if history and history.misses:
            yield f"it would still close {counted(len(history.misses), *_VULNERABILITIES)}"
    elif history and history.is_constant:
        yield "the reader gave one constant answer, which shows little"
    elif history and any(result.routing.uncited for result in history.results):
        vulnerabilities = counted(history.catch.total, *_VULNERABILITIES)
        yield f"the reader closes none of {vulnerabilities}, though it cites no claim"
    elif history:
        yield f"it backs {history.backed.count} of {counted(history.backed.total, *_VULNERABILITIES)}"
        yield "closes none" + (f" ({len(assessment.exposed)} exposed)" if assessment.exposed else "")


def _validation(assessment: Assessment) -> str:
    validation, change = assessment.validation, assessment.change
    counts = {
        severity: sum(each.severity is severity for each in assessment.own_findings) for severity in Severity
    }
    new = "new " if change else ""
    parts = [counted(count, f"{new}{severity}") for severity, count in counts.items() if count]
    extras = {
        "mended": len(change.findings.mended) if change else 0,
        "old": len(change.findings.old) if change else 0,
        "suppressed": len(validation.suppressed),
        "turned off": validation.turned_off,
    }
    own = ", ".join(parts) or f"no {new}findings"
    return ", ".join([own, *(f"{count:,} {name}" for name, count in extras.items() if count)])


def _to_do(assessment: Assessment) -> list[str]:
    gaps = assessment.gaps
    counts = (
        (len(gaps.open_questions), "open question", ""),
        (len(gaps.unconfirmed), "unconfirmed closing claim", ""),
        (len(gaps.dangling), "dangling tag", ""),
        (len(gaps.unsaid), "missing section", ""),
        (len(gaps.thin_sections), "thin section", ""),
        (
            len(assessment.vulnerabilities(State.NO_ROUTE)),
            "advisory with no route",
            "advisories with no route",
        ),
    )
    return [counted(count, noun, plural) for count, noun, plural in counts if count]


def _gaps(assessment: Assessment) -> str:
    status = assessment.model.status
    stated = status.replace("-", " ") if status else "no status stated"
    return f"{stated}; {', '.join(_to_do(assessment)) or 'nothing left open'}"


def _history(assessment: Assessment, history: HistoryScore) -> str:
    if not history.results:
        return history.error or history.unmeasured_because
    if assessment.outcomes[Stage.HISTORY] is Outcome.NOT_MEASURED:
        return f"{counted(len(history.results), 'report')} read, and {history.unmeasured_because}"
    names = {State.CLOSED: "wrongly closed", State.BACKED: "backed", State.ESCALATED: "escalated"}
    counts = {name: len(assessment.vulnerabilities(state)) for state, name in names.items()} | {
        "with no route": len(assessment.vulnerabilities(State.NO_ROUTE)),
        "unscored": sum(result.state is State.UNSCORED for result in history.results),
    }
    tally = ", ".join(
        f"{count:,} {name}" for name, count in counts.items() if count or name in ("wrongly closed", "backed")
    )
    exposed = f"; {len(assessment.exposed):,} exposed" if assessment.exposed else ""
    return f"{counted(history.catch.total, 'vulnerability', 'vulnerabilities')}: {tally}{exposed}"
