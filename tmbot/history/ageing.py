"""What a recorded reading is still worth, now that the model may have changed."""

from dataclasses import dataclass, replace

from tmbot.base.certainty import Certainty
from tmbot.history.readings import StoredReading, digest_of
from tmbot.history.recall import Changes
from tmbot.model.claim import Claim
from tmbot.model.vocabulary import Disposition
from tmbot.triage.checking import check_citations, quotes_its_claim
from tmbot.triage.reading import ClaimReading, Reading, Report
from tmbot.triage.router import route

_PARTIAL = "The model was too long for the LLM's context, so it saw only the claims most like this report."


@dataclass(frozen=True)
class AgedReading:
    reader: str
    reading: Reading  # on today's claims
    open_claims: frozenset[Claim]  # those that the reader never saw as they are, and that could outrank it
    is_stale: bool  # a claim that it cites has changed or is gone


def aged(stored: StoredReading, report: Report, changes: Changes) -> AgedReading | None:
    """None if it is worth nothing: it is of another text, or its quotations fail the check."""
    if stored.report_digest != digest_of(report):
        return None
    if check_citations(stored.citations, report, stored.no_flaw).failure:
        return None
    followed = [(old, _followed(old, changes)) for old in stored.citations]
    kept = [new for _, new in followed if new]
    reading = check_citations(kept, report, stored.no_flaw)
    if reading.failure:
        return None
    unseen = changes.unweighed | changes.reframed
    is_stale = len(kept) < len(followed) or any(citation.claim in unseen for citation in kept)
    if is_stale:
        guesses = (replace(match, certainty=Certainty.GUESSED) for match in reading.applies)
        reading = replace(reading, applies=tuple(guesses), certainty=Certainty.GUESSED)
    if stored.truncated:
        reading = replace(reading, notes=(*reading.notes, _PARTIAL))
    # A claim that was only doubted may since have been widened until it fits.
    unseen -= {match.claim for match in reading.applies}
    return AgedReading(stored.reader, reading, _outranking(unseen, reading, changes), is_stale)


def _followed(citation: ClaimReading, changes: Changes) -> ClaimReading | None:
    """On the claim that its own has become, if that still has the words that it quotes."""
    if citation.claim is None:
        return citation
    moved = citation._replace(claim=changes.successors.get(citation.claim))
    return moved if quotes_its_claim(moved) else None


def _outranking(claims: frozenset[Claim], reading: Reading, changes: Changes) -> frozenset[Claim]:
    """A new property is nothing to a report that is already backed or closed. A new close always may be."""
    now = route(changes.model, reading).disposition or Disposition.MODEL_GAP
    return frozenset(
        claim for claim in claims if claim.closes or (claim.disposition or now).precedence < now.precedence
    )
