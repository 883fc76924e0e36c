"""A maintainer's answer to a question: what waits for it, when it is refused, and what it states."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from tmbot.authoring.in_step import EditedModel
from tmbot.authoring.style import NewClaim
from tmbot.base.errors import InputError
from tmbot.base.text import fold
from tmbot.model.claim import Claim, Provenance
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, Role
from tmbot.sidecar import names

_YES_OR_NO = re.compile(r"\W*(yes|no)(?:$|[,.;:!]| [—–-])", re.IGNORECASE)


class AnswerKind(StrEnum):
    """On the proposed answer, and so on the guesses that wait for the question."""

    ACCEPT = "accept"
    REWORD = "reword"  # it holds, and the text says it better
    REJECT = "reject"  # without a text, the question stays open


class Stating(StrEnum):
    """What the answer is written into the model as, beside being recorded."""

    PROPERTY = "property"
    DISCLAIMER = "disclaimer"
    NOTHING = "nothing"


class MaintainerAnswer(NamedTuple):
    question: Question
    decision: AnswerKind
    month: str  # YYYY-MM
    text: str = ""
    stating: Stating | None = None  # by default a property, if the question lands there and none waits
    confirming: tuple[Claim, ...] = ()  # further guesses that it confirms, whose tags name no question
    withdrawing: tuple[Claim, ...] = ()  # guesses that it shows to be wrong, whatever the decision


class Answered(NamedTuple):
    edited: EditedModel  # its `files` are what to write
    confirmed: tuple[Claim, ...]  # as they are after the edit
    added: tuple[Claim, ...]
    withdrawn: tuple[Claim, ...]  # as they were before it
    left: tuple[Claim, ...]  # guesses that still wait for the question, for a person to correct
    notes: tuple[str, ...]


def waiting_for(model: ThreatModel, question: Question) -> list[Claim]:
    """One claim for each place."""
    ids, by_place = ids_of(model, question), {}
    for claim in sorted(model.claims, key=lambda claim: claim.closes):
        if claim.provenance and waits(claim.provenance, ids):
            by_place[claim.place] = claim
    return sorted(by_place.values(), key=lambda claim: claim.place)


def lands_unstated(model: ThreatModel, question: Question, role: Role) -> bool:
    """Whether its answer belongs in that section, where no claim stands for it yet."""
    landing = (one.role for number in question.lands_in for one in model.sections if one.number == number)
    return next(landing, None) is role and all(
        claim.role is not role for claim in waiting_for(model, question)
    )


def check_answer(model: ThreatModel, answer: MaintainerAnswer) -> None:
    question, text = answer.question, answer.text

    def refuse(problem: str, remedy: str) -> InputError:
        return InputError(problem, place=question.place, remedy=remedy)

    waiting = waiting_for(model, question)
    is_needed = waiting or answer.confirming or answer.withdrawing or answer.stating
    if question.answered and not is_needed:
        raise refuse(f"{question.id} is answered, and no claim waits for it", "To change it, edit the model.")
    if not text and answer.decision is AnswerKind.REWORD:
        raise refuse("the answer is empty", "Say it in a sentence.")
    if (
        not text
        and not question.proposed_answer
        and not (question.answered and answer.decision is AnswerKind.ACCEPT)
    ):
        raise refuse(f"{question.id} proposes no answer", "Give yours: --reword TEXT, or --reject TEXT.")
    if not text and answer.stating is Stating.DISCLAIMER:
        raise refuse("a disclaimer closes reports, so it needs your own words", "Give them with --reword.")
    if answer.decision is AnswerKind.REWORD and _may_contradict(text, question, waiting):
        problem = f"this answer says {_opening(text)}, and rewording would confirm the claims that wait"
        raise refuse(problem, "Give it with --reject, and name any claim that still holds with --confirm.")
    for claim in (*answer.confirming, *answer.withdrawing):
        if not is_guess(claim):
            remedy = "Name a claim that is tagged inferred or assumed."
            raise InputError("this claim is no guess", place=claim.place, remedy=remedy)


def _may_contradict(text: str, question: Question, waiting: Sequence[Claim]) -> bool:
    said, proposed = _opening(text), _opening(question.proposed_answer)
    if said and proposed:
        return said != proposed and bool(waiting)
    return said == "no" and any(claim.closes for claim in waiting)


def new_claim(model: ThreatModel, answer: MaintainerAnswer) -> NewClaim | None:
    """Only a property is added unasked, since a wrong one closes nothing."""
    question, text, stating = answer.question, answer.text or answer.question.proposed_answer, answer.stating
    if not stating:
        agrees = _opening(text) in ("", _opening(question.proposed_answer) or "yes")
        is_promise = agrees and answer.decision is not AnswerKind.REJECT
        if not is_promise or not lands_unstated(model, question, Role.PROPERTIES_PROVIDED):
            return None
    elif stating is Stating.NOTHING or (answer.decision is AnswerKind.REJECT and not answer.text):
        return None
    text = as_sentence(text[:1].upper() + text[1:])
    if not (stating and answer.text):  # it may make no sense without its question
        text = f"{question.text} {text}"
    namer = names.Namer()
    for claim in model.claims:
        namer.unique(claim.name)
    name = namer.unique(f"{names.slug(question.id)}-{stating or Stating.PROPERTY}")
    disposition = Disposition.PROPERTY_DISCLAIMED if stating is Stating.DISCLAIMER else Disposition.VALID
    return NewClaim(disposition, name, text, f"{Basis.MAINTAINER}, {answer.month}")


def ids_of(model: ThreatModel, question: Question) -> frozenset[str]:
    """Several ids may share one text. Where two questions share an id, a tag means the first."""
    together = (one for one in model.questions if one.place == question.place)
    return frozenset(fold(one.id) for one in together if model.question(one.id) == one)


def waits(provenance: Provenance, ids: frozenset[str]) -> bool:
    return not provenance.basis.is_confirmed and not ids.isdisjoint(map(fold, provenance.questions))


def is_guess(claim: Claim) -> bool:
    return bool(claim.provenance and not claim.provenance.basis.is_confirmed)


def _opening(text: str) -> str:
    said = _YES_OR_NO.match(text)
    return said[1].lower() if said else ""


def as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
