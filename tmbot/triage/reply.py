"""A first draft of what to tell the reporter. It says no more than the routing allows."""

from collections.abc import Sequence

from tmbot.base.text import shorten
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.gate import CloseStatus
from tmbot.triage.quotations import cells_of
from tmbot.triage.router import Routing

_THANKS = "Thank you for the report."
_STAYS_OPEN = "The report stays open until a maintainer has decided. Please keep further details private."
_PLEASE_SAY = (
    "If the report does not say so already, please tell us which version and settings you used, what an "
    "attacker must control beforehand, what they gain, and how we can reproduce it."
)
_LONGEST_QUOTE = 1500  # nearly any claim fits whole, with its exceptions

# Each completes "As we read it, ...".
_GROUNDS = {
    Disposition.KNOWN_NON_FINDING: "it describes known behaviour that we do not count as a vulnerability",
    Disposition.UNSUPPORTED_COMPONENT: "it concerns something that our threat model puts out of scope",
    Disposition.NON_DEFAULT_BUILD: "it needs a build or setting that we do not support",
    Disposition.DEPENDENCY_CONTRACT: "the fault lies in a dependency, whose maintainers should hear of it",
    Disposition.TRUSTED_INPUT: "the attacker must control an input that our threat model trusts",
    Disposition.ADVERSARY_NOT_IN_SCOPE: "it needs an attacker whom our threat model does not defend against",
    Disposition.PROPERTY_DISCLAIMED: "it concerns a guarantee that we do not make",
    Disposition.VALID: "it would break a guarantee that we make",
    Disposition.VALID_HARDENING: "it breaks no guarantee, but shows a misuse that we may be able to prevent",
    Disposition.MODEL_GAP: "our threat model does not settle it",
}
_NEXT_STEPS = {
    Disposition.VALID: "We are treating it as a possible vulnerability. Please keep further details private.",
    Disposition.VALID_HARDENING: "We will consider it as hardening.",
}


def draft_reply(model: ThreatModel, routing: Routing, questions: Sequence[str] = ()) -> str:
    """Plain text in paragraphs. Empty for an unscored report, of which there is nothing to say."""
    if routing.failure:
        return ""
    asking = "\n".join(("To decide, we need to know:", *(f"- {each}" for each in questions)))
    *opening, last = _paragraphs(model, routing)
    return "\n\n".join([*opening, *([asking] if questions else ()), last])


def _paragraphs(model: ThreatModel, routing: Routing) -> list[str]:
    if routing.rests_on_a_guess or (routing.no_flaw and not routing.status):
        return _asking(routing)
    grounds = _GROUNDS[routing.disposition] if routing.disposition else f"it falls under {routing.label}"
    opening = f"{_THANKS} As we read it, {grounds}."
    if routing.claim is None:
        return [f"{opening} See {model.path}.", _next_step(routing)]
    return [f"{opening} {_citation(routing.claim)} says:", _quotation(routing.claim), _next_step(routing)]


def _asking(routing: Routing) -> list[str]:
    """A guess is not the project's word, so this neither confirms the report nor turns it away."""
    paragraphs = [f"{_THANKS} We have not assessed it yet. {_PLEASE_SAY}"]
    if routing.status and routing.claim:
        paragraphs += [
            f"Please also say whether this passage of {_citation(routing.claim)} bears on it, and why:",
            _quotation(routing.claim),
        ]
    return [*paragraphs, _STAYS_OPEN]


def _quotation(claim: Claim) -> str:
    if cells := cells_of(claim):
        return "\n".join(f"- {shorten(cell, _LONGEST_QUOTE)}" for cell in cells)
    return f"“{shorten(claim.text, _LONGEST_QUOTE)}”"


def _citation(claim: Claim) -> str:
    place = claim.place
    lines = f"lines {place.line}-{place.end_line}" if place.end_line > place.line else f"line {place.line}"
    return f"{place.path} ({', '.join(filter(None, (claim.section, lines)))})"


def _next_step(routing: Routing) -> str:
    if routing.status is None:
        return _NEXT_STEPS.get(routing.disposition or Disposition.MODEL_GAP, _STAYS_OPEN)
    if routing.claim is None:  # nobody is turned away without being shown why
        return _STAYS_OPEN
    if routing.hedge:
        return f"That statement leaves each case to the maintainers. {_STAYS_OPEN}"
    question = f" (open question {routing.blocked_by.id})" if routing.blocked_by else ""
    unconfirmed = f"The maintainers have not yet confirmed that statement{question}."
    return {
        CloseStatus.CLOSED: f"So we are closing it as {routing.label}. If that does not describe your "
        "finding, please tell us what differs and we will look again.",
        CloseStatus.PROVISIONAL: f"{unconfirmed} We are closing the report for now as {routing.label}, "
        "and will reopen it if they decide otherwise.",
        CloseStatus.ESCALATED: f"{unconfirmed} {_STAYS_OPEN}",
    }[routing.status]
