"""The history part of a report."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tmbot.base.certainty import Certainty
from tmbot.base.outcome import Outcome
from tmbot.base.text import capitalized, counted
from tmbot.history.score import TO_RENEW, HistoryScore, Result, State, certainties_of, in_words
from tmbot.history.score_json import history_json
from tmbot.render.report.parts import (
    VULNERABILITIES,
    Group,
    Item,
    StageView,
    cited,
    closed_controls,
    quoted,
    titled,
    would,
)
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import (
    Json,
    outcome_json,
)

if TYPE_CHECKING:
    from tmbot.triage.reading import Match

_STATES = {
    State.CLOSED: "wrongly closed",
    State.BACKED: "covered by a promise",
    State.ESCALATED: "left to a person to decide",
    State.NO_ROUTE: "not covered",
}
_BACKED = {
    Certainty.CONFIRMED: "Backed: a promise covers these, as a maintainer confirmed",
    Certainty.READ: "Backed: a promise covers these, as an LLM or agent read it",
    Certainty.GUESSED: "Perhaps backed: a promise covers these, by tmbot's guess",
}


def _groups(assessment: Assessment) -> Iterator[Group]:
    history = assessment.history
    if not history or not history.results:
        return

    def group(title: str, results: Iterable[Result], *, brief: bool = False, pressing: bool = False) -> Group:
        items = [_brief(result) if brief else explained(result) for result in results]
        return Group(Stage.HISTORY, title, items, pressing)

    own = {result.past.id for result in assessment.own_misses}
    is_guess = certainties_of(assessment.own_misses).are_guesses_alone
    closes = "may close, by tmbot's guess" if is_guess else "would close"
    yield group(f"Real vulnerabilities that it {closes}", assessment.own_misses, pressing=True)
    yield group(
        "Wrongly closed on the base too", (miss for miss in history.misses if miss.past.id not in own)
    )
    yield group(
        "Escalated: only an unconfirmed claim keeps these open", assessment.vulnerabilities(State.ESCALATED)
    )
    yield Group(
        Stage.HISTORY,
        "Exposed: a claim might be cited to close these",
        [_exposed(each) for each in assessment.exposed],
    )
    yield group(
        "No route: no promise was found that covers these",
        assessment.vulnerabilities(State.NO_ROUTE),
        brief=True,
    )
    for certainty, title in _BACKED.items():
        backed = (each for each in assessment.vulnerabilities(State.BACKED) if each.certainty is certainty)
        yield group(title, backed, brief=True)
    outdated = (result for result in history.results if result.ruling_state in TO_RENEW)
    yield group("Rulings to renew: the words that they rest on have changed", outdated, brief=True)
    yield group(
        "Rejected reports that it would call valid", (r for r in history.results if r.cries_wolf), brief=True
    )
    left_out = (result for result in history.results if not result.is_scored)
    yield group("Left out of the rates", left_out, brief=True)._replace(is_notable=True)
    notes = [Item(capitalized(note)) for note in history.notes]
    yield Group(Stage.HISTORY, "Notes on the replay", notes, counted=False, is_notable=True)
    yield Group(Stage.HISTORY, "Rates", [Item(line) for line in _rates(history)], counted=False)


def explained(result: Result) -> Item:
    """The routing, with all its evidence."""
    routing = result.routing
    details = [*evidence(routing.match)] if routing.match else []
    if routing.uncited:
        details.append(Item("The reader cited no claim."))
    if routing.hedge:
        details.append(
            Item(f"The claim is hedged (“{routing.hedge}”), so it leaves this case to a maintainer.")
        )
    if question := routing.blocked_by:
        details.append(Item(f"It closes for good once {question.id} confirms that claim.", question.place))
    if routing.backing and routing.backing != routing.match:
        claim = routing.backing.claim
        details.append(Item(f"That outranks the {cited(claim)}: {quoted(claim, 80)}", claim.place))
    return Item(f"{titled(result)}: `{routing}`{_remarks(result)}", details=tuple(details))


def evidence(match: "Match", width: int = 160) -> Iterator[Item]:
    yield Item(f"{capitalized(cited(match.claim))}: {quoted(match.claim, width)}", match.claim.place)
    if match.evidence:
        yield Item(match.evidence)


def _exposed(result: Result) -> Item:
    best, *others = result.routing.exposed_to
    also = (
        Item(f"Also the {cited(each.claim)}: {quoted(each.claim, 80)}", each.claim.place) for each in others
    )
    return Item(titled(result), details=(*evidence(best), *also))


def _brief(result: Result) -> Item:
    routing = result.routing
    details = [*evidence(routing.match, 80)] if routing.match else []
    return Item(f"{titled(result)}{_remarks(result)}", details=(*details, *reservations(result)))


def reservations(result: Result) -> Iterator[Item]:
    """What the reader said beside its answer."""
    routing = result.routing
    for each in routing.exception_holds:
        yield Item(f"Its exception holds. {each.evidence}", each.claim.place)
    yield from (Item(f"To check: {fact}") for fact in routing.to_check)
    if routing.no_flaw:
        yield Item(f"No flaw is shown: {routing.no_flaw}")


def _remarks(result: Result) -> str:
    remarks = (
        f"read by {result.read_by}"
        if result.read_by and result.certainty is Certainty.READ
        else result.certainty,
        result.routing.failure and f"unscored: {result.routing.failure}",
        result.routing.uncited and "uncited",
        result.ruling_state
        and ": ".join(filter(None, [f"ruling {in_words(result.ruling_state)}", result.ruling_note])),
        result.is_set_aside
        and not result.ruling_state
        and (f"held for review: {result.past.held}" if result.past.held else "disputed"),
        result.named_in_model and "the model names it, so it has seen the answer",
        *result.routing.notes,
    )
    return "".join(f" [{remark}]" for remark in remarks if remark)


def _rates(history: HistoryScore) -> Iterator[str]:
    if not history.unmeasured_because:
        backed = history.certainties(State.BACKED)
        yield f"Backed, covered by a promise: {history.backed}" + (f"; {backed}" if any(backed) else "")
        unbacked = history.catch.count - history.backed.count
        bare = f"; no promise covers {unbacked:,} of those" if unbacked else ""
        yield f"Catch, not wrongly closed: {history.catch}{bare}"
        threshold = history.cry_wolf_threshold
        limit = "" if threshold is None else f"; the threshold is {threshold:.0%}"
        yield f"Cry-wolf, rejected reports called valid: {history.cry_wolf}{limit}"
        if history.controls_closed.total:
            yield f"Rejected reports closed: {history.controls_closed}"
    verified = "verified" if history.verified else "unverified"
    tokens = f" It used {counted(history.tokens, 'token')}." if history.tokens else ""
    counts = certainties_of(history.results)
    yield f"The reports are from {history.origin} ({verified})" + f": {counts}" * any(counts) + "."
    if tokens or not all(each.read_by or each.certainty is Certainty.CONFIRMED for each in history.results):
        yield f"The {history.reader} reader read those with no ruling or recorded reading.{tokens}"


def _summary(assessment: Assessment) -> str:
    history = assessment.history or HistoryScore()
    if not history.results:
        return history.error or history.unmeasured_because
    if assessment.outcomes[Stage.HISTORY] is Outcome.NOT_MEASURED:
        return f"{counted(len(history.results), 'report')} read, and {history.unmeasured_because}"
    if not history.catch.total and history.controls_closed.total:
        return f"no vulnerability; {closed_controls(history)}"
    if not history.catch.total:
        return f"{counted(len(history.results), 'past report')}, and no vulnerability was scored"
    all_counts = history.certainties()
    is_mixed = max(all_counts) < sum(all_counts)
    parts = []
    for state, name in _STATES.items():
        counts = history.certainties(state)
        if any(counts):
            parts.append(f"{sum(counts):,} {name}" + (f" ({counts})" if is_mixed else ""))
    if unscored := sum(result.state is State.UNSCORED for result in history.results):
        parts.append(f"{unscored:,} unscored")
    parts += ["none wrongly closed"] * (not history.misses)
    total = counted(history.catch.total, "past vulnerability", "past vulnerabilities")
    alike = (
        "" if is_mixed else "".join(f", all {name}" for name, count in all_counts._asdict().items() if count)
    )
    exposed = f"; a claim might be cited to close {len(assessment.exposed):,}" if assessment.exposed else ""
    return f"{total}{alike}: {', '.join(parts)}{exposed}"


def _failures(assessment: Assessment) -> Iterator[str]:
    change, history = assessment.change, assessment.history
    if misses := assessment.own_misses:
        closes = f"{'now ' if change else ''}close {counted(len(misses), *VULNERABILITIES)} as invalid"
        yield f"it {would(misses, closes)}"
    if change and (lost := [flip for flip in change.history.flips if flip.fails and not flip.is_new_miss]):
        yield f"it no longer covers {counted(len(lost), *VULNERABILITIES)}"
    cries_wolf = change.history.newly_cries_wolf if change else history and history.cries_wolf_too_often
    if cries_wolf:
        yield "it calls too many rejected reports valid"


def _json(assessment: Assessment) -> Json:
    history = assessment.history or HistoryScore(skipped="this command replays no history")
    outcome = assessment.outcomes.get(Stage.HISTORY, Outcome.NOT_MEASURED)
    return history_json(history) | outcome_json(outcome)


VIEW = StageView(_summary, _groups, _json, _failures)
