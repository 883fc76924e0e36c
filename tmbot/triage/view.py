"""The routing on one report: for a terminal, as JSON, and for a comment."""

from collections.abc import Iterable, Iterator
from textwrap import fill

from tmbot.base.certainty import Certainty
from tmbot.base.text import shorten
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.gate import CloseStatus
from tmbot.triage.reading import Match
from tmbot.triage.reply import draft_reply
from tmbot.triage.router import Routing
from tmbot.views.escape import fenced, markdown
from tmbot.views.shapes import (
    Json,
    match_json,
    model_json,
    question_json,
)

_WIDTH = 100
_MARGIN = 12
_EXCERPT = 400
_MEANING = {
    Certainty.GUESSED: "nothing here was checked. For a firmer answer, use `--triager llm` or `--reading`.",
    Certainty.READ: "by an LLM or an agent, whose quotations tmbot checked. No maintainer has confirmed it.",
    Certainty.CONFIRMED: "a maintainer has ruled on it.",
}


Line = tuple[str, str]  # a label and a text. One without a label continues the one before.


def routing_text(routing: Routing, facts: Iterable[Line], reply: str) -> str:
    lines = [str(routing), ""]
    lines += [_wrapped(text, label.ljust(_MARGIN)) for label, text in facts]
    if reply:
        lines += ["", "Draft reply", *(_wrapped(line, "  ") for line in reply.split("\n"))]
    return "\n".join(lines) + "\n"


def routing_markdown(routing: Routing, facts: Iterable[Line], reply: str) -> str:
    """Nothing in it links, pings or forms markup, whatever the model and the report hold."""
    lines = [f"**{markdown(str(routing))}**", ""]
    lines += [
        f"- **{label}:** {markdown(text)}" if label else f"  - {markdown(text)}" for label, text in facts
    ]
    if reply:
        lines += ["", "<details><summary>Draft reply</summary>", "", fenced(reply, "text"), "", "</details>"]
    return "\n".join(lines) + "\n"


def routing_json(model: ThreatModel, routing: Routing, reader: str) -> Json:
    return {
        "schema_version": 1,
        "model": model_json(model),
        "triager": reader,
        "disposition": routing.answer,
        "label": routing.label or None,
        "status": routing.status,
        "certainty": routing.certainty,
        "uncited": routing.uncited,
        "claim": match_json(routing.match) if routing.match else None,
        "blocked_by": question_json(routing.blocked_by) if routing.blocked_by else None,
        "backing": match_json(routing.backing) if routing.backing else None,
        "exposed_to": [match_json(match) for match in routing.exposed_to],
        "exception_holds": [match_json(match) for match in routing.exception_holds],
        "to_check": list(routing.to_check),
        "no_flaw": routing.no_flaw or None,
        "failure": routing.failure or None,
        "notes": list(routing.notes),
        "reply": draft_reply(model, routing) or None,
    }


def routing_lines(routing: Routing) -> Iterator[Line]:
    if routing.certainty:
        yield "Certainty", f"{routing.certainty}: {_MEANING[routing.certainty]}"
    if routing.failure:
        yield "Reason", routing.failure
    elif routing.match:
        yield "Claim", _where(routing.match.claim)
        yield "", shorten(routing.match.claim.text, _EXCERPT)
        yield "Provenance", str(routing.match.claim.provenance or "untagged")
        yield "Evidence", routing.match.evidence
    elif routing.uncited:
        yield "Claim", "uncited: the reader gave a bare disposition, which tmbot cannot check"
    else:
        yield "Claim", "none was found to fit, so a person must decide"
    yield from _waiting(routing)
    yield from _asides(routing)


def _asides(routing: Routing) -> Iterator[Line]:
    if routing.backing and routing.backing != routing.match:
        yield from aside("Outranks", routing.backing)
    for match in routing.exposed_to:
        yield from aside("Exposed to", match)
    for match in routing.exception_holds:
        yield from aside("Exception", match)
    for fact in routing.to_check:
        yield "To check", fact
    if routing.no_flaw:
        yield "No flaw", routing.no_flaw
    for note in routing.notes:
        yield "Note", note


def _waiting(routing: Routing) -> Iterator[Line]:
    if routing.hedge:
        yield "Blocked by", f"the claim is hedged (“{routing.hedge}”), so a maintainer must decide this case"
    provenance = routing.claim.provenance if routing.claim and routing.status else None
    if provenance and provenance.misquotes:
        yield "Blocked by", f"its source: {provenance.misquotes[0]}"
    elif routing.unknown_word:
        yield "Blocked by", f"the sidecar's control kind `{routing.unknown_word}`, which tmbot does not know"
    elif question := routing.blocked_by:
        yield "Blocked by", f"{question.id} at {question.place}"
        yield "", shorten(question.text, _EXCERPT)
    elif not routing.hedge and routing.status in (CloseStatus.ESCALATED, CloseStatus.PROVISIONAL):
        yield (
            "Blocked by",
            "the claim is not confirmed, and names no open question; a maintainer must confirm it",
        )


def aside(label: str, match: Match) -> Iterator[Line]:
    yield label, f"{_where(match.claim)}: {match.claim.title} ({match.certainty})"
    yield "", match.evidence


def _where(claim: Claim) -> str:
    place = claim.place
    lines = f"{place}-{place.end_line}" if place.end_line > place.line else str(place)
    return f"{lines} ({claim.section})" if claim.section else lines


def _wrapped(text: str, lead: str) -> str:
    indent = " " * len(lead)
    return fill(
        text,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
