"""The one check of a reading, whoever made it: an LLM, an agent, a file, or a record of one of these.

What is not found in the claim and the report is not believed, and any doubt keeps a claim from closing.
"""

from collections.abc import Iterable, Mapping

from tmbot.base.certainty import Certainty
from tmbot.base.data import Data
from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import SOME_TEXT, TEXT, Fault, list_of
from tmbot.base.text import fold, shorten
from tmbot.model.claim import Claim
from tmbot.triage.quotations import Quotation, exceptions_in, with_headings
from tmbot.triage.reading import ClaimReading, Match, Reading, Report, Stance

_SHOWN = 240  # characters of a quotation or a reason


class CitedClaim(Record):
    claim = required(SOME_TEXT, about="The claim's id.")
    claim_quote = optional(TEXT, about="Words of the claim. An ellipsis may stand for others.")
    report_quote = optional(TEXT, about="Words of the report.")
    why = optional(TEXT, about="One sentence. Under `to_check`, it is the fact to be checked.")


_ENTRIES = list_of(nested(CitedClaim, shorthand="claim"))


class ReadingRecord(Record):
    """What a reader says of one report."""

    applies = required(_ENTRIES, about="The claims that fit, best first.")
    doubtful = optional(
        _ENTRIES, about="Closing claims that might be used against it, but do not clearly fit."
    )
    exception_holds = optional(_ENTRIES, about="Claims that would fit, but for an exception of their own.")
    to_check = optional(_ENTRIES, about="Claims that fit only if a fact holds which the report leaves out.")
    no_flaw = optional(TEXT, about="If the report shows no flaw at all, why not.")


def check_reading(answer: Data, report: Report, claims: Mapping[str, Claim]) -> Reading:
    """`claims` are by the ids that the reader was given. Raises InputError if `answer` is no reading."""
    faults: list[Fault] = []
    record = ReadingRecord(answer, faults)
    for fault in faults:  # an entry that can close nothing may be at fault without harm to the rest
        if len(fault.value.keys) < 2 or fault.value.keys[0] == Stance.APPLIES:
            raise fault
    by_id = {fold(name): claim for name, claim in claims.items()}
    citations = [
        ClaimReading(stance, by_id.get(fold(entry.claim)), entry.claim_quote, entry.report_quote, entry.why)
        for stance in Stance
        for entry in getattr(record, stance)
    ]
    return check_citations(citations, report, record.no_flaw)


def check_citations(citations: Iterable[ClaimReading], report: Report, no_flaw: str = "") -> Reading:
    """A false citation of a claim that applies voids all: without it, a close could pass for a catch."""
    kept, notes, doubts = [], [], []
    for citation in citations:
        if citation.stance is not Stance.APPLIES:
            doubts.append(citation)
        try:
            kept.append(_verified(citation, report))
        except _FalseCitationError as error:
            if citation.stance is Stance.APPLIES:
                return Reading(failure=f"the reader {error}")
            if citation.stance is Stance.TO_CHECK and citation.why:  # the question stands without its claim
                kept.append(ClaimReading(Stance.TO_CHECK, None, "", "", shorten(citation.why, _SHOWN)))
            else:
                notes.append(f"An entry of `{citation.stance}` was dropped: the reader {error}.")
    for position, citation in enumerate(kept):
        if citation.stance is Stance.APPLIES and (reason := _why_not(citation, report, doubts, no_flaw)):
            kept[position] = citation._replace(stance=Stance.DOUBTFUL)
            notes.append(reason)
    return Reading(
        applies=_matches(kept, Stance.APPLIES),
        exposed_to=_matches(kept, Stance.DOUBTFUL, Stance.TO_CHECK),
        exception_holds=_matches(kept, Stance.EXCEPTION_HOLDS),
        to_check=tuple(each.why for each in kept if each.stance is Stance.TO_CHECK and each.why),
        no_flaw=shorten(no_flaw, _SHOWN),
        notes=tuple(dict.fromkeys(notes)),
        certainty=Certainty.READ,
        citations=tuple(kept),
    )


def quotes_its_claim(citation: ClaimReading) -> bool:
    return bool(citation.claim and _in_claim(citation.claim_quote, citation.claim))


class _FalseCitationError(Exception):
    """Its text completes "the reader ..."."""


def _verified(citation: ClaimReading, report: Report) -> ClaimReading:
    """With its quotations as the sources spell them."""
    if (claim := citation.claim) is None:
        raise _FalseCitationError("cited a claim that is not in the model")
    of_claim = _sound(_in_claim(citation.claim_quote, claim), claim.text, f"the claim “{claim.title}”")
    of_report = _sound(Quotation.find(citation.report_quote, report.text), report.text, "the report")
    why = shorten(citation.why, _SHOWN)
    return citation._replace(claim_quote=str(of_claim), report_quote=str(of_report), why=why)


def _sound(quotation: Quotation | None, text: str, source: str) -> Quotation:
    if quotation is None:
        raise _FalseCitationError(f"quoted words that are not in {source}")
    if not quotation.says_something_of(text):
        raise _FalseCitationError(
            f"quoted too little of {source}: it takes two words that say what it is about"
        )
    if quotation.skips_a_denial:
        raise _FalseCitationError(f"left a denial out of a quotation from {source}")
    return quotation


def _in_claim(quote: str, claim: Claim) -> Quotation | None:
    sources = (claim.text, with_headings(claim), f"{claim.context}\n\n{claim.text}")
    return next(filter(None, (Quotation.find(quote, source) for source in sources)), None)


def _why_not(citation: ClaimReading, report: Report, doubts: Iterable[ClaimReading], no_flaw: str) -> str:
    """Why a claim that is said to apply does not, by the reading's own account."""
    claim = citation.claim
    assert claim
    named = f"The claim at {claim.place}"
    if not claim.disposition:
        return f"{named} is read as {claim.kind}, so it routes nothing."
    for doubt in doubts:
        is_blanket = doubt.stance is Stance.TO_CHECK and doubt.claim is None and claim.closes
        if is_blanket or (doubt.claim == claim and (claim.closes or doubt.stance is not Stance.DOUBTFUL)):
            return f"{named} is not applied, since the reading has a doubt of it under `{doubt.stance}`."
    if no_flaw and not claim.closes:
        return f"{named} is not applied, since the reading says that no flaw is shown."
    if claim.closes and _quotes_only_an_exception(citation.claim_quote, claim):
        return f"{named} does not close it, since the words quoted are the claim's own exception."
    if (
        claim.closes
        and (said := Quotation.find(citation.report_quote, report.text))
        and said.follows_a_denial
    ):
        return f"{named} does not close it, since the report denies the words that are quoted from it."
    return ""


def _quotes_only_an_exception(quote: str, claim: Claim) -> bool:
    quotation = _in_claim(quote, claim)
    assert quotation
    return not quotation.says_something_of(claim.text, outside=exceptions_in(quotation.source))


def _matches(citations: Iterable[ClaimReading], *stances: Stance) -> tuple[Match, ...]:
    return tuple(
        Match(each.claim, _evidence(each), Certainty.READ)
        for each in citations
        if each.stance in stances and each.claim and (each.claim.disposition or each.claim.duty)
    )


def _evidence(citation: ClaimReading) -> str:
    report, claim = shorten(citation.report_quote, _SHOWN), shorten(citation.claim_quote, _SHOWN)
    return f"The report says “{report}”, and the claim “{claim}”. {citation.why}".strip()
