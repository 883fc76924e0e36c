"""What a model leaves open. Gaps are a to-do list, and never fail a job."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from tmbot.base.place import Place
from tmbot.base.text import squeeze
from tmbot.model.claim import Claim
from tmbot.model.fields import is_unresolved
from tmbot.model.threat_model import Question, Section, ThreatModel
from tmbot.model.vocabulary import Basis, Dialect, Disposition, Role
from tmbot.triage.gate import CloseStatus, gate

_THIN_CHARACTERS = 40
_NOT_IN_THE_RUBRIC = {Role.HEADER, Role.OUTPUTS, Role.DEPENDENCIES, Role.OPEN_QUESTIONS, Role.COMPANIONS}
_EXPECTED = {
    Dialect.SPEC: set(Role) - {Role.OPEN_QUESTIONS},
    Dialect.RUBRIC: set(Role) - _NOT_IN_THE_RUBRIC,
    # What a triager cannot do without.
    Dialect.FREE_FORM: {
        Role.SCOPE,
        Role.OUT_OF_SCOPE,
        Role.TRUST_BOUNDARIES,
        Role.ADVERSARIES,
        Role.PROPERTIES_PROVIDED,
        Role.PROPERTIES_NOT_PROVIDED,
    },
}
_EXCLUSIONS = (
    Disposition.UNSUPPORTED_COMPONENT,
    Disposition.KNOWN_NON_FINDING,
    Disposition.PROPERTY_DISCLAIMED,
)
_TRUST = (Disposition.TRUSTED_INPUT, Disposition.ADVERSARY_NOT_IN_SCOPE)
# A policy in its own words does the work of a section with claims that license one of these.
_STAND_INS = {
    Role.SCOPE: (Disposition.VALID, *_EXCLUSIONS),
    Role.OUT_OF_SCOPE: _EXCLUSIONS,
    Role.TRUST_BOUNDARIES: _TRUST,
    Role.ADVERSARIES: _TRUST,
    Role.PROPERTIES_PROVIDED: (Disposition.VALID,),
    Role.PROPERTIES_NOT_PROVIDED: _EXCLUSIONS,
}


class OpenQuestion(NamedTuple):
    question: Question
    blocks: tuple[Claim, ...]  # closing claims that name it, and cannot close until it is answered
    waiting: tuple[Claim, ...]  # unconfirmed claims of any kind that name it, or its group
    waiting_for_group: tuple[Claim, ...]  # those of them that name only its group
    bears_on: tuple[Claim, ...]  # unconfirmed closing claims that name neither, in the sections that it names


class DanglingTag(NamedTuple):
    question_id: str
    basis: Basis
    place: Place


class Gaps(NamedTuple):
    provenance: Mapping[Basis, int]  # tags of each kind
    open_questions: tuple[OpenQuestion, ...]  # those that the most claims wait for come first
    unconfirmed: tuple[Claim, ...]  # closing claims that only escalate
    unresolved: tuple[Claim, ...]  # rows of the contract matrix that take no side
    dangling: tuple[DanglingTag, ...]
    missing_sections: tuple[Role, ...]
    thin_sections: tuple[Section, ...]
    unsaid: tuple[Role, ...]  # the missing sections whose work no claim does elsewhere


def find_gaps(model: ThreatModel) -> Gaps:
    kinds = Counter(tag.provenance.basis for tag in model.tags)
    unconfirmed = [
        claim for claim in model.claims if claim.closes and gate(model, claim) is not CloseStatus.CLOSED
    ]
    absent = _EXPECTED[model.dialect] - {section.role for section in model.sections}
    missing = tuple(role for role in Role if role in absent)
    licensed = {claim.disposition for claim in model.claims}
    return Gaps(
        provenance={basis: kinds[basis] for basis in reversed(Basis)},
        open_questions=_open_questions(model, unconfirmed),
        unconfirmed=tuple(unconfirmed),
        unresolved=tuple(claim for claim in model.claims if is_unresolved(claim.fields)),
        dangling=tuple(
            DanglingTag(question_id, tag.provenance.basis, model.place(tag.line))
            for tag in model.tags
            if not tag.provenance.basis.is_confirmed
            for question_id in tag.provenance.questions
            if not model.question(question_id)
        ),
        missing_sections=missing,
        thin_sections=_thin_sections(model),
        unsaid=tuple(role for role in missing if licensed.isdisjoint(_STAND_INS.get(role, ()))),
    )


def _open_questions(model: ThreatModel, unconfirmed: list[Claim]) -> tuple[OpenQuestion, ...]:
    named: dict[Question | None, list[Claim]] = defaultdict(list)
    grouped: dict[str, list[Claim]] = defaultdict(list)
    groups = {question.group for question in model.questions if question.group}
    asking = set()
    for claim in model.claims:
        if not (tag := claim.provenance) or tag.basis.is_confirmed:
            continue
        questions = set(filter(None, map(model.question, tag.questions)))
        # Authors put the group's name inside the tag, or just after it.
        own_groups = (
            [] if questions else [name for name in groups if _names(f"{claim.text} {tag.detail}", name)]
        )
        for question in questions:
            named[question].append(claim)
        for name in own_groups:
            grouped[name].append(claim)
        if questions or own_groups:
            asking.add(claim)
    unasked, is_unconfirmed = defaultdict(list), set(unconfirmed).__contains__
    for claim in unconfirmed:
        if claim not in asking:
            unasked[claim.section].append(claim)
    entries = (
        OpenQuestion(
            question,
            blocks=tuple(filter(is_unconfirmed, named[question])),
            waiting=(*named[question], *grouped[question.group]),
            waiting_for_group=tuple(grouped[question.group]),
            bears_on=tuple(claim for name in question.sections for claim in unasked[name]),
        )
        for question in dict.fromkeys(model.questions)
        if not question.answered
    )
    return tuple(
        sorted(entries, key=lambda each: (-len(each.waiting), -len(each.blocks), -len(each.bears_on)))
    )


def _names(text: str, group: str) -> bool:
    return bool(re.search(rf"\b{re.escape(group)}\b", text, re.IGNORECASE))


def _thin_sections(model: ThreatModel) -> tuple[Section, ...]:
    substantial = {
        section.role
        for section in model.sections
        if section.not_applicable or len(squeeze(section.text)) >= _THIN_CHARACTERS
    }
    wanting = _EXPECTED[model.dialect] - substantial
    thin = (model.section(role) for role in Role if role in wanting)
    return tuple(section for section in thin if section)
