"""Writing a maintainer's answer into the model, and settling the claims that waited for it."""

from tmbot.authoring.answering.answer import (
    Answered,
    AnswerKind,
    MaintainerAnswer,
    Stating,
    check_answer,
    lands_unstated,
    new_claim,
    waiting_for,
)
from tmbot.authoring.answering.writer import AnswerWriter
from tmbot.base.errors import InputError
from tmbot.base.text import squeeze
from tmbot.base.tree import Tree
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.rules.validation import Severities

__all__ = ["AnswerKind", "Answered", "MaintainerAnswer", "Stating", "answer_question", "waiting_for"]


def answer_question(
    tree: Tree, model: ThreatModel, answer: MaintainerAnswer, severities: Severities | None = None
) -> Answered:
    """Nothing is written. Raises InputError sooner than leave an error that the model did not have."""
    answer = answer._replace(text=squeeze(answer.text))
    check_answer(model, answer)
    writer = AnswerWriter(tree, model, answer, severities)
    removed = writer.removable()
    notes = []
    if new := new_claim(model, answer):
        edited = writer.edit(removed, new)
        if not (fault := writer.fault(edited, removed, new)):
            return writer.outcome(edited, ())
        if answer.stating:
            raise InputError(
                f"the {answer.stating} cannot be added: {fault}",
                place=answer.question.place,
                remedy="Reword it, or add it by hand.",
            )
        notes.append(f"The answer is not added as a property: {fault}.")
    elif not answer.stating and lands_unstated(model, answer.question, Role.PROPERTIES_NOT_PROVIDED):
        notes.append("It disclaims nothing. To add a disclaimer, give its words with `--as disclaimer`.")
    edited = writer.edit(removed)
    if fault := writer.fault(edited, removed):
        remedy = "Reword the answer, or write it into the model by hand."
        raise InputError(f"the answer is not written: {fault}", place=answer.question.place, remedy=remedy)
    return writer.outcome(edited, notes)
