"""Proposals as text, as JSON, and as a comment offers them."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill

from tmbot.authoring.proposing import Offer, Proof
from tmbot.base.text import counted, listed, shorten
from tmbot.history.score import Result
from tmbot.views.escape import markdown
from tmbot.views.shapes import Json, place_json

_WIDTH = 100


def summary(offer: Offer) -> str:
    exceptions = sum(bool(proposal.narrows) for proposal in offer.proposals)
    parts = []
    if properties := len(offer.proofs) - exceptions:
        among = counted(offer.routed.total, "vulnerability", "vulnerabilities")
        backs = f"{offer.routed.count:,} of {among} with no route"
        parts.append(f"{counted(properties, 'property', 'properties')} would back {backs}")
    if exceptions:
        misses = counted(len(offer.effect.reopens), "miss", "misses")
        parts.append(f"{counted(exceptions, 'exception')} would keep {misses} open")
    if parts:
        return f"{', and '.join(parts)}. That is the built-in reader's guess."
    if offer.left:
        return "tmbot has nothing to propose."
    return "No past vulnerability wants a property or an exception."


def offer_text(offer: Offer, *, accepted: bool, written: bool) -> str:
    lines = [line for proof in offer.proofs for line in (*_proof_lines(proof), "")]
    lines.append(summary(offer))
    lines += _cautions(offer)
    files = ", ".join(offer.edited.files)
    if written and files:
        lines.append(f"Wrote {files}{'' if accepted else ', with each proposal tagged as unconfirmed'}.")
    elif files:
        lines.append(
            "Nothing is written. `--adopt ID` writes one as your word, `--write` writes all as unconfirmed, "
            "and `--format patch` shows the edit."
        )
    return "\n".join(lines)


def offer_markdown(offer: Offer) -> str:
    """What goes above its patch."""
    rows = (
        f"| {markdown(_heading(proof))} | {len(proof.backs)} | {markdown(_ids(proof.lets_in)) or 'none'} "
        f"| {markdown(listed([f'“{claim.title}”' for claim in proof.contradicts])) or 'none'} |"
        for proof in offer.proofs
    )
    table = [
        "| Proposal | Vulnerabilities | Rejected reports let in | May contradict |",
        "| --- | --- | --- | --- |",
        *rows,
    ]
    return "\n\n".join([markdown(summary(offer)), "\n".join(table), *map(markdown, _cautions(offer))])


def offer_json(offer: Offer, patch: str, *, accepted: bool = False, written: bool = False) -> Json:
    return {
        "schema_version": 1,
        "model": offer.edited.model.path,
        "proposals": [_proof_json(proof) for proof in offer.proofs],
        **{key: _each_id(getattr(offer.effect, key)) for key in ("backs", "reopens", "lets_in", "harms")},
        "left": _each_id(offer.left),
        "notes": list(offer.notes),
        "accepted": accepted,
        "written": written,
        "files": list(offer.edited.files),
        "patch": patch,
    }


def _proof_json(proof: Proof) -> Json:
    proposal = proof.proposal
    return {
        "id": proposal.id,
        "kind": proposal.kind,
        "title": proposal.title,
        "text": proposal.text,
        "symptom": proposal.symptom,
        "worded_by": proposal.worded_by,
        **place_json(proof.claim.place),
        "group": [past.id for past in proposal.reports],
        "backs": _each_id(proof.backs),
        "lets_in": _each_id(proof.lets_in),
        "contradicts": [
            {"id": claim.id, "title": claim.title, **place_json(claim.place)} for claim in proof.contradicts
        ],
    }


def _proof_lines(proof: Proof) -> Iterator[str]:
    proposal = proof.proposal
    yield f"{_heading(proof)}  [{proposal.id}]"
    words = f"{proposal.text} Violation: {proposal.symptom}." if proposal.symptom else proposal.text
    yield fill(words, _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    verb = "Keeps open" if proposal.narrows else "Backs"
    yield f"  {verb} {len(proof.backs):,}: {_ids(proof.backs)}" if proof.backs else f"  {verb} none"
    if proof.lets_in:
        yield f"  Lets in {counted(len(proof.lets_in), 'rejected report')}: {_ids(proof.lets_in)}"
    for claim in proof.contradicts:
        yield f"  May contradict “{shorten(claim.title, 70)}”, which would outrank it"


def _cautions(offer: Offer) -> Iterator[str]:
    yield from offer.notes
    for proof in offer.proofs:
        narrowed, provenance = proof.proposal.narrows, proof.claim.provenance
        if narrowed and provenance and not provenance.basis.is_confirmed:
            yield f"Until its exception is confirmed, “{narrowed.title}” escalates, and closes nothing."
    if harms := offer.effect.harms:
        yield f"It would close, stop backing, or undo the ruling on {_ids(harms)}."
    if left := offer.left:
        yield f"Left for you: {_ids(left)}."


def _heading(proof: Proof) -> str:
    narrows = proof.proposal.narrows
    return f"Exception to “{narrows.title}”" if narrows else proof.proposal.title


def _each_id(results: Iterable[Result]) -> list[str]:
    return [result.past.id for result in results]


def _ids(results: Sequence[Result]) -> str:
    return listed(_each_id(results))
