"""Closing claims that do not commit themselves: "usually not a vulnerability", "judged case by case"."""

import re
from functools import lru_cache

from tmbot.model.claim import Claim
from tmbot.triage.quotations import exceptions_in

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


@lru_cache(maxsize=1024)
def hedge_of(claim: Claim) -> str:
    """The words that hedge it, if any. A hedge in its exception leaves the rule as firm as it was."""
    text = f"{claim.context}\n\n{claim.text}"
    for found in _HEDGE.finditer(text):
        if not any(start <= found.start() < end for start, end in exceptions_in(text)):
            return found[0]
    return ""
