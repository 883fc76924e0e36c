"""What `history ratify` shows."""

import textwrap
from collections.abc import Sequence

from tmbot.base.certainty import Certainty
from tmbot.base.text import counted, shorten
from tmbot.history.dataset import PastReport
from tmbot.history.kind import Kind
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.history.score import Result, in_words
from tmbot.model.claim import Claim
from tmbot.views.shapes import (
    claim_json,
)

_WIDTH = 100


def proposal_text(result: Result, position: int, total: int) -> str:
    """A report and how it was read, for a maintainer to rule on."""
    past, routing = result.past, result.routing
    lines = [
        "",
        f"[{position}/{total}] {past.id} ({past.kind})  {past.report.title}",
        _indented(shorten(past.report.body, 700)),
        "",
        f"  Unscored: {routing.failure}" if routing.failure else f"  {routing} ({routing.certainty})",
    ]
    if result.ruling_state:
        lines.append(f"  Earlier ruling: {in_words(result.ruling_state)}. {result.ruling_note}".rstrip())
    if routing.claim:
        lines.append(_indented(f"{routing.claim.place}: {shorten(routing.claim.text, 400)}"))
    if routing.match:
        lines.append(_indented(routing.match.evidence))
    lines += [f"  Exposed to {_cited(match.claim)}" for match in routing.exposed_to]
    return "\n".join(lines)


def recorded_text(
    recorded: Sequence[tuple[StoredRuling, PastReport]],
    forgotten: Sequence[str],
    notes: Sequence[str],
    path: str,
) -> str:
    lines = [f"{ruling.id}: {_said(ruling, past.kind)}{_titled(past)}" for ruling, past in recorded]
    lines += [f"{name}: the ruling is forgotten" for name in forgotten]
    changed = counted(len(lines), "ruling")
    ending = (
        f"Changed {changed} in {path}. Commit it with the dataset." if lines else "No ruling was recorded."
    )
    return "\n".join([*lines, *notes, ending])


def recorded_json(
    recorded: Sequence[tuple[StoredRuling, PastReport]],
    forgotten: Sequence[str],
    notes: Sequence[str],
    path: str,
) -> dict[str, object]:
    rulings = [
        {
            "id": ruling.id,
            "standing": ruling.standing,
            "disposition": ruling.claims[0].disposition if ruling.claims else ruling.disposition or None,
            "claims": [claim_json(claim) for claim in ruling.claims],
            "reason": ruling.reason or None,
        }
        for ruling, _ in recorded
    ]
    return {
        "schema_version": 1,
        "path": path,
        "rulings": rulings,
        "forgotten": list(forgotten),
        "notes": list(notes),
    }


def overruled(result: Result) -> list[str]:
    """What a ruling that backs this report takes out of sight."""
    routing = result.routing
    closing = (
        (routing.match,)
        if routing.match and routing.status and routing.certainty is not Certainty.CONFIRMED
        else ()
    )
    return [
        f"{result.past.id} is no longer shown as exposed to {_cited(match.claim)}"
        for match in (*closing, *routing.exposed_to)
    ]


def _titled(past: PastReport) -> str:
    return (
        f"\n  The report: {shorten(past.report.title or past.report.body, _WIDTH)}"
        if past.report.text
        else ""
    )


def _said(ruling: StoredRuling, kind: Kind) -> str:
    if ruling.standing is not RulingKind.RATIFIED:
        return f"{in_words(ruling.standing)}, and left out of every rate: {ruling.reason}"
    if not ruling.claims:
        return f"{ruling.disposition}, citing no claim"
    cited = "; ".join(map(_cited, ruling.claims))
    if not ruling.claims[0].closes:
        return f"{'backed by' if kind is Kind.VULNERABILITY else 'routed to'} {cited}"
    hint = ". If it is out of scope today, use --out-of-scope: a closed vulnerability fails the replay."
    return f"closed by {cited}" + (hint if kind is Kind.VULNERABILITY else "")


def _cited(claim: Claim) -> str:
    return f"{claim.place}, “{claim.title}”"


def _indented(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="    ", subsequent_indent="    ")
