"""Trying a draft on a few made-up reports, so that its backtest note says what really happened."""

from collections import Counter

from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.builtin import BuiltinReader
from tmbot.triage.reading import Report
from tmbot.triage.router import route

MARK = "TMBOT-BACKTEST"  # where a generator wants the note

_REPORTS = (
    Report("Heap buffer overflow", "Crafted input causes an out-of-bounds write."),
    Report("Denial of service", "A small crafted input causes memory exhaustion or an infinite loop."),
    Report("Path traversal", "A crafted name makes it write a file outside the intended folder."),
    Report("Command injection", "Untrusted input reaches a shell, which allows remote code execution."),
    Report("Credential leak", "A remote attacker can read a secret that belongs to another user."),
    Report("Crash in a sample", "A program in the examples directory crashes on a long argument."),
)


def note_for(model: ThreatModel) -> str:
    routings = [route(model, reading) for reading in BuiltinReader().read(model, _REPORTS)]
    counts = Counter(routing.disposition for routing in routings)
    shown = (one for one in Disposition if counts[one] or one in (Disposition.VALID, Disposition.MODEL_GAP))
    routes = ", ".join(f"{counts[one]} to `{one}`" for one in shown)
    return (
        f"when this was drafted, a {len(_REPORTS)}-item corpus, all synthesized, was routed: {routes}; "
        f"{sum(routing.closes for routing in routings)} closed. No historically-fixed bug was among them: "
        "`tmbot run --with-history` replays those."
    )
