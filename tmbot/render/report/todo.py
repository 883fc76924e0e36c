"""What to do next: a short list, the most pressing first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import capitalized, counted, listed
from tmbot.config import CONFIG_PATHS
from tmbot.history.score import TO_RENEW, HistoryScore, Result, State, certainties_of
from tmbot.model.claim import Claim
from tmbot.model.vocabulary import Role
from tmbot.render.report.commands import command
from tmbot.render.report.gaps import weight
from tmbot.render.report.parts import Item, cited, excerpt, role_name, view_of
from tmbot.scorecard import Assessment

_MOST_STEPS = 4
_MOST_IDS = 2


def next_steps(assessment: Assessment, *, has_origin: bool) -> list[Item]:
    """With a base, only what the change answers for: the rest is not its author's to do."""
    own = [step for stage in assessment.stages for step in view_of(stage).steps(assessment)]
    steps = [*_mend_misses(assessment), *_fix(assessment), *_mend_findings(assessment, Severity.ERROR)]
    steps = [*steps[: max(_MOST_STEPS - len(own), 1)], *own]
    steps += [*_mend_findings(assessment, Severity.WARNING), *_mend_history(assessment, has_origin)]
    if change := assessment.change:
        steps += _look_at([(exposure.result, exposure.match.claim) for exposure in change.history.exposures])
    elif assessment.model.can_settle_a_report:  # or validation has said it all
        steps += [*_cover_history(assessment), *_close_gaps(assessment)]
    return steps[:_MOST_STEPS]


def _mend_misses(assessment: Assessment) -> Iterator[Item]:
    misses, change = assessment.own_misses, assessment.change
    for claim, _ in Counter(miss.routing.claim for miss in misses).most_common()[:1]:
        closed = [miss for miss in misses if miss.routing.claim == claim]
        if not claim:
            yield Item(f"Find the claim that closes {_ids(closed)}, and narrow it.")
            continue
        closes = "may close" if certainties_of(closed).are_guesses_alone else "closes"
        offer = "" if change else f" {command(assessment, 'model propose')} drafts the exception."
        yield Item(f"Narrow the {cited(claim)}, which {closes} {_ids(closed)}.{offer}", claim.place)
    flips = change.history.flips if change else ()
    if lost := [flip.head for flip in flips if flip.fails and not flip.is_new_miss]:
        yield Item(f"Restore the promise that covered {_ids(lost)}.")
    if misses or lost:
        yield Item(
            "If tmbot has it wrong, or such a report is out of scope today, say so"
            f"{' on the base branch' if change else ''} with {command(assessment, 'review')}."
        )


def _fix(assessment: Assessment) -> Iterator[Item]:
    if fixable := sum(bool(finding.fix) for finding in assessment.own_findings):
        yield Item(f"Run {command(assessment, 'check', '--fix')}, which mends {counted(fixable, 'finding')}.")


def _mend_findings(assessment: Assessment, severity: Severity) -> Iterator[Item]:
    left = [one for one in assessment.own_findings if one.severity is severity and not one.fix]
    if len(left) == 1:
        yield Item(f"{excerpt(left[0].message, 160)} {left[0].remedy}", left[0].place)
    elif left:
        verb = "Mend" if severity is Severity.ERROR else "Look at"
        yield Item(
            f"{verb} {counted(len(left), severity)}. The first: {excerpt(left[0].message, 120)} "
            f"`tmbot explain {left[0].rule}` has an example.",
            left[0].place,
        )


def _mend_history(assessment: Assessment, has_origin: bool) -> Iterator[Item]:
    history = assessment.history
    if not assessment.model.can_settle_a_report:
        return
    if history and history.error and history.results:
        yield Item(capitalized(history.error))
    elif history and history.outcome is Outcome.NOT_MEASURED and not (history.results or assessment.change):
        fetch = command(assessment, "history fetch")
        if has_origin and not assessment.whereabouts.is_fetched:
            yield Item(f"Run {fetch}, so that the model is tested on your published advisories.")
        else:
            yield Item(
                f"Give it past vulnerabilities to be tested on: list their ids under `history.advisories` in "
                f"{CONFIG_PATHS[0]}, then run {fetch}."
            )


def _cover_history(assessment: Assessment) -> Iterator[Item]:
    history, review = assessment.history or HistoryScore(), command(assessment, "review")
    counts = {
        "past report": history.certainties().guessed,
        "passage": len(assessment.guessed_claims),
    }
    guessed = [counted(count, noun) for noun, count in counts.items() if count]
    if guessed and not assessment.own_misses:  # whose step has offered it
        yield Item(f"Confirm or correct what tmbot guessed of {listed(guessed)}, in your browser: {review}.")
    if outdated := [result for result in history.results if result.ruling_state in TO_RENEW]:
        yield Item(f"Decide {_ids(outdated)} again with {review}: the words that you relied on have changed.")
    if assessment.uncovered:
        yield Item(
            f"tmbot found no promise that covers {_ids(assessment.uncovered)}. "
            f"{command(assessment, 'model propose')} drafts what is missing."
        )
    told = {result.routing.claim for result in assessment.own_misses}
    fits = [(result, result.routing.claim) for result in assessment.vulnerabilities(State.ESCALATED)]
    fits += [(result, result.routing.exposed_to[0].claim) for result in assessment.exposed]
    yield from _look_at([(result, claim) for result, claim in fits if claim and claim not in told])


def _look_at(fits: Sequence[tuple[Result, Claim]]) -> Iterator[Item]:
    """The closing claim that fits the most vulnerabilities."""
    for claim, _ in Counter(claim for _, claim in fits).most_common()[:1]:
        ids = _ids([result for result, fitting in fits if fitting == claim])
        yield Item(f"Check whether the {cited(claim)} could close {ids}. If so, narrow it.", claim.place)


def _close_gaps(assessment: Assessment) -> Iterator[Item]:
    gaps = assessment.gaps
    for entry in gaps.open_questions[:1]:
        question, why = entry.question, weight(entry)
        yield Item(
            f"Answer {question.id}{f' ({why})' if why else ''}: “{excerpt(question.text, 80)}” "
            f"Start with {command(assessment, 'model answer', question.id)}.",
            question.place,
        )
    if gaps.unconfirmed and not any(entry.blocks for entry in gaps.open_questions):
        yield Item(
            f"Confirm {counted(len(gaps.unconfirmed), 'claim')} that cannot close a report until you do: "
            "tag each `(maintainer, YYYY-MM)` or `(documented, SOURCE)`.",
            gaps.unconfirmed[0].place,
        )
    if Role.PROPERTIES_PROVIDED in gaps.unsaid and not assessment.uncovered:
        yield Item("Say what the project guarantees. Until a claim does, no report can be shown to be valid.")
    if missing := [role_name(role) for role in gaps.unsaid if role is not Role.PROPERTIES_PROVIDED]:
        yield Item(f"Add {'sections' if missing[1:] else 'a section'} on {listed(missing, 5)}.")


def _ids(results: Sequence[Result]) -> str:
    return listed([result.past.id for result in results], _MOST_IDS)
