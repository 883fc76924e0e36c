"""Asking a maintainer for a ruling on each report in turn."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tmbot.base.errors import InputError
from tmbot.cli.output import print_notice
from tmbot.history.dataset import PastReport
from tmbot.history.ratify_view import proposal_text
from tmbot.history.ratifying import Verdict, closing_claim_at, disposition_named, property_at
from tmbot.history.rulings import RulingKind
from tmbot.history.score import Result
from tmbot.model.threat_model import ThreatModel

_MENU = (
    "  y: agree | b LINE: backed by | x LINE: closed by | d DISPOSITION | c REASON: contested\n"
    "  a REASON: out of scope today | Enter: skip | q: quit"
)


def walk(results: Sequence[Result], model: ThreatModel) -> Iterator[tuple[PastReport, Verdict]]:
    for position, result in enumerate(results, 1):
        print_notice(proposal_text(result, position, len(results)))
        while True:
            print_notice(_MENU)
            line = sys.stdin.readline()
            if not line and position == 1 and not sys.stdin.isatty():
                remedy = "Give an id with --backed-by or another ruling, or use --all-backed."
                raise InputError("there is no terminal to ask on", remedy=remedy)
            if not line or line.strip().lower() in ("q", "quit"):
                return
            try:
                if line.strip():
                    yield result.past, _verdict(line, result, model)
                break
            except InputError as error:
                print_notice(f"  {error}")


def _verdict(answer: str, result: Result, model: ThreatModel) -> Verdict:
    letter, _, rest = answer.strip().partition(" ")
    rest = rest.strip()
    as_read = Verdict.agreeing_with(result.routing, model)
    match letter.lower(), bool(rest):
        case (("y" | "yes"), _) if not result.routing.failure:
            return replace(as_read, reason=rest)
        case "b", True:
            return Verdict(claims=tuple(property_at(model, line) for line in rest.replace(",", " ").split()))
        case "x", True:
            return Verdict(claims=(closing_claim_at(model, rest),))
        case "d", True:
            return Verdict(disposition=disposition_named(model, rest))
        case "c", True:
            return replace(as_read, standing=RulingKind.CONTESTED, reason=rest)
        case "a", True:
            return replace(as_read, standing=RulingKind.ACCEPTED, reason=rest)
    raise InputError(
        f"`{answer.strip()}` is not an answer here", remedy="Type a letter, and what follows it."
    )
