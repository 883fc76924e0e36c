"""The fourth step: the model's open questions."""

from collections import Counter

from tmbot.authoring.answering import AnswerKind, MaintainerAnswer, Stating, answer_question, waiting_for
from tmbot.authoring.wording import this_month
from tmbot.base.errors import InputError
from tmbot.base.records import Record, optional, required
from tmbot.base.shapes import COUNT, TEXT, TEXTS, one_of
from tmbot.base.text import shorten
from tmbot.review.edits import PendingEdit
from tmbot.review.sitting import Saved, Sitting
from tmbot.views.shapes import Json


class _Said(Record):
    id = required(COUNT, about="Its place among the questions, since two may have one name.")
    decision = required(one_of(AnswerKind))
    words = optional(TEXT)
    stating = optional(one_of(Stating), None)
    exceptions = optional(TEXTS, about="The waiting claims that do not share the proposed answer's fate.")


def questions_json(sitting: Sitting, _: Record) -> Json:
    """First those that past reports wait for, then those that closing claims do."""
    project = sitting.project
    model = project.model
    blocked = Counter(result.routing.blocked_by for result in project.results.values())
    waiting = {question: waiting_for(model, question) for question in model.questions}
    ordered = sorted(
        enumerate(model.questions),
        key=lambda pair: (-blocked[pair[1]], -sum(claim.closes for claim in waiting[pair[1]])),
    )
    items = [
        {
            "id": str(index),
            "title": f"{question.id} {shorten(question.text, 80)}",
            "done": question.answered and not waiting[question],
            "name": question.id,
            "text": question.text,
            "line": model.lines_of(question.place).start,
            "proposed": question.proposed_answer,
            "answered": question.answered,
            "blocks": blocked[question],
            "waiting": [claim.id for claim in waiting[question]],
        }
        for index, question in ordered
    ]
    return {"items": items}


def answering(sitting: Sitting, request: Record) -> PendingEdit:
    said, project = _Said(request.whole), sitting.project
    if said.id >= len(project.model.questions):
        raise InputError("the model has no such question", remedy="Reload the page.")
    question = project.model.questions[said.id]
    answer = MaintainerAnswer(question, said.decision, this_month(), said.words, said.stating)
    exceptions = tuple(map(project.passage, said.exceptions))
    if said.decision is AnswerKind.REJECT:
        answer = answer._replace(confirming=exceptions)
    else:
        answer = answer._replace(withdrawing=exceptions)
    answered = answer_question(project.tree, project.model, answer, project.config.severities)
    left = (f"{claim.place} still waits for it, so correct it by hand." for claim in answered.left)
    saved = Saved("questions", str(said.id), f"the answer to {question.id}")
    return PendingEdit(saved, answered.edited.files, answered.edited.model, notes=(*answered.notes, *left))
