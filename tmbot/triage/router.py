"""Precedence, and then the provenance gate. Whatever a reader says, this is what decides."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from tmbot.base.certainty import Certainty
from tmbot.base.shapes import as_choice
from tmbot.model.claim import Claim
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.gate import CloseStatus, gate, unknown_control_kind
from tmbot.triage.quotations import exceptions_in
from tmbot.triage.reading import Match, Reading

MOST_EXPOSURES = 3

_MOSTLY = r"(?:usually|typically|generally|normally|probably|(?:un)?likely|mostly|ordinarily|rarely|seldom)"
_BETWEEN = r"(?:not|an?|be|is|are|we|do|does|will|going|to|this|it|these|such)"
_JUDGED = r"(?:consider|treat|regard|clos|reject|declin|accept|count|qualif)"
_VERDICT = (
    rf"(?:{_JUDGED}|trusted|out[ -]of|outside|exclu|unsupported|non-|vulnerabilit|security|by[ -]design)"
)
# The doubt has to be about the verdict: "callers typically pass a path" hedges nothing.
_HEDGE = re.compile(
    rf"\b(?:{_MOSTLY},? (?:{_BETWEEN} ){{0,5}}{_VERDICT}\w*"
    rf"|not (?:necessarily|automatically|always) (?:an? )?{_VERDICT}\w*"
    rf"|(?:we (?:may|might)|(?:may|might) (?:not )?be|tends? (?:not )?to(?: be)?) (?:not )?{_JUDGED}\w*"
    rf"|(?:may|might) (?:not )?be (?:an? )?(?:vulnerabilit|out[ -]of[ -])\w*"
    r"|case[ -]by[ -]case|in (?:most|many) cases|chances are|at (?:[\w'’]+ ){1,3}discretion)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Routing:
    disposition: Disposition | None  # None if unscored, or for a label that tmbot cannot class
    label: str = ""  # the disposition in the model's own words
    status: CloseStatus | None = None
    match: Match | None = None  # the claim that licenses it
    blocked_by: Question | None = None  # what an escalated or provisional close waits for
    backing: Match | None = None  # the best property that applies, even if a close outranks it
    exposed_to: tuple[Match, ...] = ()
    uncited: bool = False
    failure: str = ""
    unknown_answer: str = ""  # with a failure: what was said in place of a disposition
    notes: tuple[str, ...] = ()
    certainty: Certainty | None = None  # guessed, read or confirmed; None if unscored
    hedge: str = ""  # the words by which its closing claim does not commit itself
    unknown_word: str = ""  # of the sidecar, on the closing claim
    exception_holds: tuple[Match, ...] = ()
    to_check: tuple[str, ...] = ()
    no_flaw: str = ""

    @property
    def claim(self) -> Claim | None:
        return self.match.claim if self.match else None

    @property
    def closes(self) -> bool:
        return self.status in (CloseStatus.CLOSED, CloseStatus.PROVISIONAL)

    @property
    def rests_on_a_guess(self) -> bool:
        """Whether tmbot guessed that the claim fits, or that it is a closing one."""
        if self.certainty is Certainty.CONFIRMED:
            return False
        is_guessed_close = bool(self.status and self.claim and self.claim.certainty is Certainty.GUESSED)
        return self.certainty is Certainty.GUESSED or is_guessed_close

    @property
    def answer(self) -> str | None:
        """The standard disposition, or else the model's own label. None for an unscored report."""
        return self.disposition or self.label or None

    @property
    def prediction(self) -> str | None:
        """The answer for a file that has no status. An escalated close leaves the report open."""
        return Disposition.MODEL_GAP if self.status is CloseStatus.ESCALATED else self.answer

    def __str__(self) -> str:
        if self.failure:
            return "unscored"
        return f"{self.label} ({self.status})" if self.status else self.label


def route(model: ThreatModel, reading: Reading) -> Routing:
    if reading.failure:
        routing = Routing(None, failure=reading.failure, unknown_answer=reading.unknown_answer)
    elif reading.bare_label:
        routing = _uncited(model, reading.bare_label)
    elif all(_is_in(model, match.claim) for match in (*reading.applies, *reading.exposed_to)):
        routing = _cited(model, reading)
    else:
        routing = Routing(None, failure="the reader cited a claim that is not in the model")
    certainty = None if routing.failure else (routing.match or reading).certainty
    return replace(routing, notes=(*reading.notes, *_caveats(routing)), certainty=certainty)


def _caveats(routing: Routing) -> Iterator[str]:
    match = routing.match
    if (
        routing.status
        and match
        and (match.certainty, match.claim.certainty) == (Certainty.READ, Certainty.GUESSED)
    ):
        yield "That this passage closes reports at all is tmbot's guess. `tmbot model claims` says why."


def _cited(model: ThreatModel, reading: Reading) -> Routing:
    def rank(match: Match) -> tuple[int, int]:
        firmness = list(CloseStatus).index(_status(model, match)) if match.claim.closes else 0
        return (match.claim.disposition or Disposition.MODEL_GAP).precedence, firmness

    fitting = sorted((match for match in reading.applies if match.claim.disposition), key=rank)
    winner = fitting[0] if fitting else None
    disposition = (winner and winner.claim.disposition) or Disposition.MODEL_GAP
    status = _status(model, winner) if winner and disposition.closes else None
    waiting = winner and status in (CloseStatus.ESCALATED, CloseStatus.PROVISIONAL)
    return Routing(
        disposition,
        label=(winner and winner.claim.label) or disposition.value,
        status=status,
        match=winner,
        blocked_by=_open_question(model, winner.claim) if winner and waiting else None,
        backing=next((match for match in fitting if match.claim.disposition is Disposition.VALID), None),
        exposed_to=_exposures((*fitting, *reading.exposed_to), winner),
        hedge=_hedge(winner) if winner and status else "",
        unknown_word=unknown_control_kind(model, winner.claim) if winner else "",
        exception_holds=reading.exception_holds,
        to_check=reading.to_check,
        no_flaw=reading.no_flaw,
    )


def _status(model: ThreatModel, match: Match) -> CloseStatus:
    return CloseStatus.ESCALATED if _hedge(match) else gate(model, match.claim)


def _hedge(match: Match) -> str:
    """A claim that says "usually" leaves each case to a maintainer, unless one has ruled on this one."""
    return "" if match.certainty is Certainty.CONFIRMED else _hedge_of(match.claim)


def _exposures(matches: Iterable[Match], winner: Match | None) -> tuple[Match, ...]:
    firsts: dict[Claim, Match] = {}
    for match in matches:
        if match.claim.can_be_cited and not (winner and match.claim == winner.claim):
            firsts.setdefault(match.claim, match)
    return tuple(firsts.values())[:MOST_EXPOSURES]


def _uncited(model: ThreatModel, text: str) -> Routing:
    disposition = as_choice(text, Disposition)
    if disposition:
        label = disposition.value
    elif own := model.label(text):
        disposition, label = own.disposition, own.text
    else:
        return Routing(None, failure=f"`{text}` is not a disposition of this model", unknown_answer=text)
    # A label that cannot be classed might close the report, and assuming otherwise would hide a miss.
    status = CloseStatus.CLOSED if disposition is None or disposition.closes else None
    return Routing(disposition, label, status, uncited=True)


def _is_in(model: ThreatModel, claim: Claim) -> bool:
    if model.sidecar and claim.place.path == model.sidecar.path:
        return not claim.closes  # the sidecar may add a property, but only the prose can close
    return claim in model.claim_set


def _open_question(model: ThreatModel, claim: Claim) -> Question | None:
    named = map(model.question, claim.provenance.questions if claim.provenance else ())
    return next((question for question in named if question and not question.answered), None)


@lru_cache(maxsize=1024)
def _hedge_of(claim: Claim) -> str:
    """The words that hedge it, if any. A hedge in its exception leaves the rule as firm as it was."""
    text = f"{claim.context}\n\n{claim.text}"
    for found in _HEDGE.finditer(text):
        if not any(start <= found.start() < end for start, end in exceptions_in(text)):
            return found[0]
    return ""
