"""The ruling on one report: for a terminal, as JSON, and for a comment."""

from collections.abc import Iterator
from textwrap import fill

from tmbot.base.text import shorten
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.gate import CloseStatus
from tmbot.triage.reading import Match
from tmbot.triage.reply import draft_reply
from tmbot.triage.router import Ruling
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


def ruling_text(model: ThreatModel, ruling: Ruling) -> str:
    lines = [str(ruling), ""]
    lines += [_wrapped(text, label.ljust(_MARGIN)) for label, text in _facts(ruling)]
    if reply := draft_reply(model, ruling):
        lines += ["", "Draft reply", *(_wrapped(line, "  ") for line in reply.split("\n"))]
    return "\n".join(lines) + "\n"


def ruling_markdown(model: ThreatModel, ruling: Ruling) -> str:
    """Nothing in it links, pings or forms markup, whatever the model and the report hold."""
    lines = [f"**{markdown(str(ruling))}**", ""]
    lines += [
        f"- **{label}:** {markdown(text)}" if label else f"  - {markdown(text)}"
        for label, text in _facts(ruling)
    ]
    if reply := draft_reply(model, ruling):
        lines += ["", "<details><summary>Draft reply</summary>", "", fenced(reply, "text"), "", "</details>"]
    return "\n".join(lines) + "\n"


def ruling_json(model: ThreatModel, ruling: Ruling, triager: str) -> Json:
    return {
        "schema_version": 1,
        "model": model_json(model),
        "triager": triager,
        "disposition": ruling.answer,
        "label": ruling.label or None,
        "status": ruling.status,
        "uncited": ruling.uncited,
        "claim": match_json(ruling.match) if ruling.match else None,
        "blocked_by": question_json(ruling.blocked_by) if ruling.blocked_by else None,
        "backing": match_json(ruling.backing) if ruling.backing else None,
        "exposed_to": [match_json(match) for match in ruling.exposed_to],
        "failure": ruling.failure or None,
        "notes": list(ruling.notes),
        "reply": draft_reply(model, ruling) or None,
    }


def _facts(ruling: Ruling) -> Iterator[tuple[str, str]]:
    """Labelled lines. One without a label continues the one before."""
    if ruling.failure:
        yield "Reason", ruling.failure
    elif ruling.match:
        yield "Claim", _where(ruling.match.claim)
        yield "", shorten(ruling.match.claim.text, _EXCERPT)
        yield "Provenance", str(ruling.match.claim.provenance or "untagged")
        yield "Evidence", ruling.match.evidence
    elif ruling.uncited:
        yield "Claim", "uncited: the triager gave a bare disposition, which tmbot cannot check"
    else:
        yield "Claim", "none fits, so a person must decide"
    yield from _waiting(ruling)
    if ruling.backing and ruling.backing != ruling.match:
        yield from _aside("Outranks", ruling.backing)
    for match in ruling.exposed_to:
        yield from _aside("Exposed to", match)
    for note in ruling.notes:
        yield "Note", note


def _waiting(ruling: Ruling) -> Iterator[tuple[str, str]]:
    if question := ruling.blocked_by:
        yield "Blocked by", f"{question.id} at {question.place}"
        yield "", shorten(question.text, _EXCERPT)
    elif ruling.status in (CloseStatus.ESCALATED, CloseStatus.PROVISIONAL):
        yield (
            "Blocked by",
            "the claim is not confirmed, and names no open question; a maintainer must confirm it",
        )


def _aside(label: str, match: Match) -> Iterator[tuple[str, str]]:
    yield label, f"{_where(match.claim)}: {match.claim.title}"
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
