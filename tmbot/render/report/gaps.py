"""The gaps part of a report."""

from collections.abc import Iterator, Sequence

from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.base.text import capitalized, counted, listed
from tmbot.gaps import Gaps, OpenQuestion
from tmbot.history.score import State
from tmbot.model.claim import Claim
from tmbot.model.fields import field
from tmbot.model.vocabulary import Disposition, ModelStatus
from tmbot.render.report.parts import Group, Item, StageView, cited, excerpt, quoted, role_name
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import (
    Json,
    question_json,
)


def _groups(assessment: Assessment) -> Iterator[Group]:
    gaps = assessment.gaps
    is_notable = not assessment.history  # then the gaps are much of what was asked for
    title = "Open questions, by the claims that wait for each"
    yield Group(Stage.GAPS, title, _questions(gaps.open_questions), is_notable=is_notable)
    asked = {claim for entry in gaps.open_questions for claim in entry.waiting}
    unasked = [
        Item(f"{capitalized(cited(claim))}: {quoted(claim, 110)}", claim.place)
        for claim in gaps.unconfirmed
        if claim not in asked
    ]
    yield Group(Stage.GAPS, "Unconfirmed claims that would close reports, and wait for no question", unasked)
    unresolved = [Item(_unresolved_row(claim), claim.place) for claim in gaps.unresolved]
    yield Group(Stage.GAPS, "Unresolved rows of the contract matrix", unresolved, is_notable=is_notable)
    dangling = [
        Item(f"This tag names {tag.question_id}, which is not asked.", tag.place) for tag in gaps.dangling
    ]
    yield Group(Stage.GAPS, "Dangling tags", dangling, is_notable=is_notable)
    yield Group(
        Stage.GAPS, "Missing and thin sections", list(_sections(gaps)), counted=False, is_notable=is_notable
    )


def provenance_mix(assessment: Assessment) -> str:
    counts = [f"{count:,} {basis}" for basis, count in assessment.gaps.provenance.items() if count]
    return f"Provenance tags: {', '.join(counts)}." if counts else "It has no provenance tags."


def weight(entry: OpenQuestion) -> str:
    """Why a question ranks where it does. Empty if nothing is known to wait for it."""
    if waiting := len(entry.waiting):
        waits = f"{counted(waiting, 'claim')} {'waits' if waiting == 1 else 'wait'} for it"
        by_group = len(entry.waiting_for_group)
        some = "" if by_group == waiting else f"{by_group:,} "
        return f"{waits}, {some}tagged with its group, {entry.question.group}" if by_group else waits
    sections = listed(list(dict.fromkeys(claim.section for claim in entry.bears_on)))
    return sections and f"it names {sections}, with {counted(len(entry.bears_on), 'unconfirmed claim')}"


def _questions(entries: Sequence[OpenQuestion]) -> list[Item]:
    """Several ids may share one text, which is shown once."""
    shown: dict[Place, str] = {}
    items = []
    for entry in entries:
        question = entry.question
        first = shown.setdefault(question.place, question.id)
        name = f"{question.id} ({weight(entry)})" if weight(entry) else question.id
        if first != question.id:
            items.append(Item(f"{name}: asked together with {first}.", question.place))
            continue
        answer = excerpt(question.proposed_answer, 240)
        proposed = (Item(f"Proposed: {answer}"),) if answer else ()
        items.append(Item(f"{name}: {excerpt(question.text, 240)}", question.place, proposed))
    return items


def _unresolved_row(row: Claim) -> str:
    return excerpt(
        f"{field(row.fields, 'component') or row.section}: {field(row.fields, '^ dimension')}", 110
    )


def _sections(gaps: Gaps) -> Iterator[Item]:
    if unsaid := [role_name(role) for role in gaps.unsaid]:
        yield Item(f"There is no section on {listed(unsaid, len(unsaid), by='or')}.")
    if elsewhere := [role_name(role) for role in gaps.missing_sections if role not in gaps.unsaid]:
        yield Item(f"Touched on, with no section of their own: {listed(elsewhere, len(elsewhere))}.")
    for section in gaps.thin_sections:
        yield Item(f"“{section.title}” says next to nothing.", section.place)


def left_open(assessment: Assessment) -> list[str]:
    gaps = assessment.gaps
    counts = (
        (len(gaps.open_questions), "open question", ""),
        (len(gaps.unconfirmed), "unconfirmed claim", ""),
        (len(gaps.unresolved), "undecided table row", ""),
        (len(gaps.dangling), "tag that names a missing question", "tags that name a missing question"),
        (len(gaps.unsaid), "missing section", ""),
        (len(gaps.thin_sections), "near-empty section", ""),
        (
            len(assessment.vulnerabilities(State.NO_ROUTE)),
            "vulnerability with no promise found",
            "vulnerabilities with no promise found",
        ),
    )
    return [counted(count, noun, plural) for count, noun, plural in counts if count]


def _summary(assessment: Assessment) -> str:
    status = assessment.model.status
    stated = "approved" if status is ModelStatus.ACCEPTED else status and status.replace("-", " ")
    return "; ".join(
        filter(None, [stated and f"marked {stated}", ", ".join(left_open(assessment)) or "nothing left open"])
    )


def _json(assessment: Assessment) -> Json:
    gaps = assessment.gaps
    results = assessment.history.results if assessment.history else ()
    labels = [result.routing.label for result in results if result.routing.label]
    return {
        "status": assessment.model.status,
        "confidence": dict(gaps.provenance),
        "open_questions": [entry.question.id for entry in gaps.open_questions],
        "questions": [
            question_json(entry.question) | {"blocks": [claim.place.line for claim in entry.blocks]}
            for entry in gaps.open_questions
        ],
        "unconfirmed_closing_claims": [claim.place.line for claim in gaps.unconfirmed],
        "unresolved_rows": [claim.place.line for claim in gaps.unresolved],
        "dangling_inferred": list(dict.fromkeys(tag.question_id for tag in gaps.dangling)),
        "missing_sections": list(gaps.missing_sections),
        "thin_sections": [section.role for section in gaps.thin_sections],
        "validation_errors": len(assessment.validation.of(Severity.ERROR)),
        "validation_warnings": len(assessment.validation.of(Severity.WARNING)),
        "model_gap_findings": sorted(
            result.past.id for result in results if result.routing.disposition is Disposition.MODEL_GAP
        ),
        "triage_summary": {label: labels.count(label) for label in sorted(set(labels))},
    }


VIEW = StageView(_summary, _groups, _json)
