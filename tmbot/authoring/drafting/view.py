"""What came of drafting."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tmbot.base.finding import Severity
from tmbot.base.text import counted, squeeze
from tmbot.views.escape import markdown
from tmbot.views.shapes import (
    finding_json,
    outcome_json,
)

if TYPE_CHECKING:
    from tmbot.authoring.drafting import Draft

DRAFT_FOLDER = "draft"

_MOST_LISTED = 20


def draft_files(draft: "Draft") -> dict[str, str]:
    """For the results of a run."""
    return {f"{DRAFT_FOLDER}/{name}": text for name, text in draft.files.items()}


def draft_summary(draft: "Draft") -> dict[str, object]:
    return {
        "generator": draft.generator,
        **outcome_json(draft.outcome),
        "files": [f"{DRAFT_FOLDER}/{name}" for name in draft.files],
        "fixed": draft.fixed,
        "repair_attempts": draft.repairs,
        "notes": list(draft.notes),
    }


def draft_json(draft: "Draft", written: Sequence[str]) -> dict[str, object]:
    findings = [finding_json(one) for one in draft.validation.shown]
    return {
        "schema_version": 1,
        **draft_summary(draft),
        "files": list(written),
        "open_questions": _open_questions(draft),
        "validation": {"ok": not draft.errors, "findings": findings},
    }


def draft_text(draft: "Draft", written: Sequence[str]) -> str:
    return "\n".join(_lines(draft, written))


def draft_proposal(draft: "Draft") -> str:
    """The body of the pull request."""
    questions = [one for one in draft.model.questions if not one.answered]
    return "\n".join(
        [
            f"tmbot's {draft.generator} generator drafted this threat model. No maintainer has read it yet.",
            "",
            f"{_reach(draft)} It has {counted(len(questions), 'open question')}.",
            "",
            *(f"- [ ] {markdown(f'{one.id}: {one.text[:400]}')}" for one in questions[:_MOST_LISTED]),
        ]
    )


def _lines(draft: "Draft", written: Sequence[str]) -> Iterator[str]:
    listed = [one for one in draft.validation.findings if one.severity is not Severity.NOTE]
    for one in listed[:_MOST_LISTED]:
        yield squeeze(f"{one.place}: {one.severity}: {one.message} [{one.rule}]")
    if len(listed) > _MOST_LISTED:
        yield f"… and {len(listed) - _MOST_LISTED:,} more; `tmbot check` shows them"
    yield from draft.notes
    repaired = f", after {counted(draft.repairs, 'repair attempt')}" if draft.repairs else ""
    yield f"The {draft.generator} generator wrote {', '.join(written)}{repaired}."
    if draft.errors:
        yield f"The draft is not valid: it has {counted(len(draft.errors), 'error')}. It is kept for reading."
        return
    questions = _open_questions(draft)
    yield f"The draft is valid, and has {counted(len(questions), 'open question')}."
    yield _reach(draft)
    step = (
        "answer its questions from the top, with `tmbot model answer Q1`" if questions else "read it through"
    )
    yield f"Next: {step}. `tmbot check` shows what is left."


def _reach(draft: "Draft") -> str:
    if not (closing := draft.closing):
        return "As it stands, it closes no report."
    lines = ", ".join(str(one.place.line) for one in closing[:_MOST_LISTED])
    more = ", …" if len(closing) > _MOST_LISTED else ""
    return f"{counted(len(closing), 'claim')} in it can close a report, so check each (line {lines}{more})."


def _open_questions(draft: "Draft") -> list[str]:
    return [question.id for question in draft.model.questions if not question.answered]
