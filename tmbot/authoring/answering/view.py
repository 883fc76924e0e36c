"""What `tmbot model answer` prints."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tmbot.authoring.answering import Answered, AnswerKind, MaintainerAnswer, waiting_for
from tmbot.base.text import counted, shorten
from tmbot.history.score import State
from tmbot.model.claim import Claim
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.views.shapes import Json, place_json, question_json

if TYPE_CHECKING:
    from tmbot.job.trial import Shift

_FATES = {AnswerKind.ACCEPT: "Agreed", AnswerKind.REWORD: "Proposed", AnswerKind.REJECT: "Rejected"}


def question_text(model: ThreatModel, question: Question) -> str:
    """All that a person should see before answering."""
    lines = [f"{question.place}: {question.id}: {question.text}"]
    lines += [f"  Proposed: {question.proposed_answer}"] if question.proposed_answer else []
    return "\n".join([*lines, *_group("Waiting for it", waiting_for(model, question))])


def answered_text(
    answer: MaintainerAnswer, answered: Answered, shifts: "list[Shift] | None", *, written: bool
) -> str:
    question = answer.question
    still_open = sum(not one.answered for one in answered.edited.model.questions)
    lines = [f"{question.id}: {question.text}"]
    if question.proposed_answer:
        lines.append(f"  {_FATES[answer.decision]}: {question.proposed_answer}")
    if answer.text:
        lines.append(f"  Answer: {answer.text}")
    return "\n".join(
        [
            *lines,
            *_group(f"Confirmed in {answer.month}", answered.confirmed),
            *_group("Added", answered.added),
            *_group("Withdrawn", answered.withdrawn),
            *_group("Still waiting for it; correct these by hand", answered.left),
            *_replay(shifts),
            *(f"\n{note}" for note in answered.notes),
            "",
            f"{'Wrote' if written else 'Would write'} {', '.join(answered.edited.files) or 'nothing'}."
            f" That leaves {counted(still_open, 'open question')}.",
        ]
    )


def answered_json(
    answer: MaintainerAnswer, answered: Answered, shifts: "list[Shift] | None", patch: str, *, written: bool
) -> Json:
    claims = {key: getattr(answered, key) for key in ("confirmed", "added", "withdrawn", "left")}
    return {
        "schema_version": 1,
        "question": question_json(answer.question),
        "decision": answer.decision,
        "date": answer.month,
        **{key: [_claim_json(claim) for claim in some] for key, some in claims.items()},
        "replay": shifts and [shift._asdict() for shift in shifts],
        "notes": answered.notes,
        "files": list(answered.edited.files),
        "written": written,
        "patch": patch,
    }


def _claim_json(claim: Claim) -> Json:
    return {"id": claim.id, **place_json(claim.place), "text": claim.text, "disposition": claim.disposition}


def _group(title: str, claims: Sequence[Claim]) -> Iterator[str]:
    if claims:
        yield f"\n{title} ({len(claims)})"
    for claim in claims:
        yield f"  {claim.place}: {shorten(claim.text, 90)}" + (
            f" [{claim.disposition}]" if claim.closes else ""
        )


def _replay(shifts: "list[Shift] | None") -> Iterator[str]:
    if shifts is not None:
        yield f"\nReplayed, it moves {counted(len(shifts), 'past vulnerability', 'past vulnerabilities')}."
    for name, before, after in shifts or ():
        miss = ": a miss, which will fail `tmbot run`" if after is State.CLOSED else ""
        yield f"  {name}, from {before} to {after}{miss}"
