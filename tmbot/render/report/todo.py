"""What to do next: a short list, the most pressing first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import capitalized, counted, listed
from tmbot.history.score import Result, RulingState, State, certainties_of
from tmbot.model.claim import Claim
from tmbot.model.vocabulary import Role
from tmbot.render.report.gaps import weight
from tmbot.render.report.parts import Item, cited, excerpt, role_name, view_of
from tmbot.scorecard import Assessment

_MOST_STEPS = 6
_GET_A_HISTORY = (
    "Give it a history: name your packages or CVE ids in .github/tmbot.yml, and run `tmbot history fetch`."
)


def next_steps(assessment: Assessment) -> list[Item]:
    """With a base, only what the change answers for: the rest is not its author's to do."""
    own = [step for stage in assessment.stages for step in view_of(stage).steps(assessment)]
    steps = [*_mend_misses(assessment), *_mend_findings(assessment), *_mend_history(assessment)]
    steps = [*steps[: max(_MOST_STEPS - len(own), 1)], *own]
    if change := assessment.change:
        steps += _look_at([(exposure.result, exposure.match.claim) for exposure in change.history.exposures])
    elif assessment.model.can_settle_a_report:  # or validation has said it all
        steps += [*_cover_history(assessment), *_close_gaps(assessment)]
    return steps[:_MOST_STEPS]


def _mend_misses(assessment: Assessment) -> Iterator[Item]:
    misses, change = assessment.own_misses, assessment.change
    for claim, _ in Counter(miss.routing.claim for miss in misses).most_common(2):
        closed = [miss for miss in misses if miss.routing.claim == claim]
        ids = _ids(closed)
        if claim:
            closes = "may close" if certainties_of(closed).are_guesses_alone else "closes"
            advice = "" if change else " `tmbot model propose` drafts the exception."
            yield Item(f"Narrow the {cited(claim)}, which {closes} {ids}.{advice}", claim.place)
        else:
            yield Item(f"Find the claim that closes {ids}, and narrow it.")
    if (
        lost := [flip.head for flip in change.history.flips if flip.fails and not flip.is_new_miss]
        if change
        else []
    ):
        yield Item(f"Restore the properties that backed {_ids(lost)}.")
    if example := next(iter([*misses, *lost]), None):
        yield Item(
            f"Or overrule tmbot{', on the base branch' if change else ''}: "
            f"`tmbot history ratify {example.past.id} --backed-by LINE` if a property covers it, "
            "or `--accepted --reason TEXT` if it is out of scope today."
        )


def _mend_findings(assessment: Assessment) -> Iterator[Item]:
    findings = assessment.own_findings
    if fixable := sum(bool(finding.fix) for finding in findings):
        yield Item(f"Run `tmbot check --fix`, which mends {counted(fixable, 'finding')}.")
    for severity, verb in ((Severity.ERROR, "Mend"), (Severity.WARNING, "Look at")):
        left = [finding for finding in findings if finding.severity is severity and not finding.fix]
        if len(left) == 1:
            yield Item(f"{excerpt(left[0].message, 160)} {left[0].remedy}", left[0].place)
        elif left:
            rules = listed([f"`{rule}`" for rule in dict.fromkeys(finding.rule for finding in left)])
            yield Item(f"{verb} {counted(len(left), severity)}: {rules}.", left[0].place)


def _mend_history(assessment: Assessment) -> Iterator[Item]:
    history = assessment.history
    if not assessment.model.can_settle_a_report:
        return
    if history and history.error and history.results:
        yield Item(capitalized(history.error))
    elif history and history.outcome is Outcome.NOT_MEASURED and not (history.results or assessment.change):
        yield Item(_GET_A_HISTORY)


def _cover_history(assessment: Assessment) -> Iterator[Item]:
    escalated = assessment.vulnerabilities(State.ESCALATED)
    yield from _look_at([(result, result.routing.claim) for result in escalated if result.routing.claim])
    told = {result.routing.claim for result in (*assessment.own_misses, *escalated)}
    exposures = [(result, result.routing.exposed_to[0].claim) for result in assessment.exposed]
    yield from _look_at([(result, claim) for result, claim in exposures if claim not in told])
    unrouted = [each for each in assessment.vulnerabilities(State.NO_ROUTE) if each.wants_a_property]
    if unrouted:
        yield Item(
            f"tmbot found no property that covers {_ids(unrouted)}. `tmbot model propose` drafts what is "
            "missing. Or point to one that it missed: "
            f"`tmbot history ratify {unrouted[0].past.id} --backed-by LINE`."
        )
    if guessed := assessment.history.certainties().guessed if assessment.history else 0:
        yield Item(
            f"Firm up {counted(guessed, 'guess', 'guesses')} with an LLM (`tmbot history read`), "
            "your agent (`tmbot mcp`), or your own rulings (`tmbot history ratify`)."
        )
    results = assessment.history.results if assessment.history else ()
    if outdated := [
        result for result in results if result.ruling_state in (RulingState.STALE, RulingState.LOST)
    ]:
        yield Item(f"Ratify {_ids(outdated)} again: the claims behind those rulings have changed.")


def _look_at(fits: Sequence[tuple[Result, Claim]]) -> Iterator[Item]:
    """The closing claim that fits the most vulnerabilities."""
    for claim, _ in Counter(claim for _, claim in fits).most_common(1):
        ids = _ids([result for result, fitting in fits if fitting == claim])
        yield Item(
            f"Check whether the {cited(claim)} could close {ids}. If it could, narrow it.", claim.place
        )


def _close_gaps(assessment: Assessment) -> Iterator[Item]:
    gaps = assessment.gaps
    blocking = [entry for entry in gaps.open_questions if entry.blocks]
    for entry in blocking[:2] or gaps.open_questions[:1]:
        question = entry.question
        which = f", which {weight(entry)}" if weight(entry) else ""
        asked = f"Answer {question.id}{which}: {excerpt(question.text, 120)}"
        yield Item(f"{asked} `tmbot model answer {question.id}` writes it in.", question.place)
    if gaps.unconfirmed and not blocking:
        claims = counted(len(gaps.unconfirmed), "closing claim")
        yield Item(
            f"Confirm {claims}, with `(maintainer, YYYY-MM)` or `(documented, SOURCE)`: "
            "an unconfirmed one can only escalate a report.",
            gaps.unconfirmed[0].place,
        )
    is_offered = any(each.wants_a_property for each in assessment.vulnerabilities(State.NO_ROUTE))
    if Role.PROPERTIES_PROVIDED in gaps.unsaid and not is_offered:
        yield Item("Say what the project guarantees. Until a claim does, no report can be shown to be valid.")
    if missing := [role_name(role) for role in gaps.unsaid if role is not Role.PROPERTIES_PROVIDED]:
        yield Item(f"Add {'sections' if missing[1:] else 'a section'} on {listed(missing, 5)}.")


def _ids(results: Sequence[Result]) -> str:
    return listed([result.past.id for result in results])
