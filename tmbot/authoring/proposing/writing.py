"""Putting proposals into a model, and reading it back to see that it says that and no more."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

from tmbot.authoring import placing, wording
from tmbot.authoring.in_step import EditedModel
from tmbot.authoring.proposing.proposal import Proposal
from tmbot.authoring.style import SYMPTOM, NewClaim
from tmbot.base.certainty import Certainty
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import fold, shorten
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Dialect, Disposition, Role
from tmbot.rules.prose.properties import MEMORY_SYMPTOM
from tmbot.rules.validation import Severities
from tmbot.sidecar.names import slug


class UnwritableError(InputError):
    def __init__(self, reason: str, model: ThreatModel) -> None:
        super().__init__(
            f"this cannot be written: {reason}", place=model.path, remedy="Reword it, or add it by hand."
        )
        self.reason = reason


class Written(NamedTuple):
    edited: EditedModel
    claims: Mapping[str, Claim]  # by the id of the proposal
    unread: Sequence[Claim]  # guessed to be closing, and no longer once the model has a section for its terms


def write(
    start: EditedModel, proposals: Sequence[Proposal], accepted: str, severities: Severities | None
) -> Written:
    """`accepted` is the month in which a person accepted them. Without it they are tagged as guesses."""
    model = start.model
    for proposal in proposals:
        if proposal.fault:
            raise UnwritableError(proposal.fault, model)
    can_ask = model.section(Role.OPEN_QUESTIONS) and not accepted
    questions = dict(zip(proposals, placing.free_question_ids(model), strict=False)) if can_ask else {}
    try:
        return _Writer(start, proposals, accepted, questions, severities).written()
    except UnwritableError:
        if not questions or model.dialect is Dialect.SPEC:
            raise
    return _Writer(start, proposals, accepted, {}, severities).written()  # its questions take no more


class _Writer:
    def __init__(
        self,
        start: EditedModel,
        proposals: Sequence[Proposal],
        accepted: str,
        questions: Mapping[Proposal, str],
        severities: Severities | None,
    ) -> None:
        self._start, self._model, self._proposals = start, start.model, proposals
        self._accepted, self._questions, self._severities = accepted, questions, severities

    def written(self) -> Written:
        faults = []
        for draft in self._drafts():
            edited = self._asking(draft).in_step()
            claims = {one.id: claim for one in self._proposals if (claim := self._find(one, edited.model))}
            if not (fault := self._fault(edited, claims)):
                return Written(edited, claims, self._reread(edited.model, claims)[0])
            faults.append(fault)
        raise UnwritableError(faults[0], self._model)

    def _drafts(self) -> Iterator[EditedModel]:
        edited = self._start.with_edits(
            wording.amend(self._model, one.narrows, self._tagged(one))
            for one in self._proposals
            if one.narrows
        )
        if properties := [self._property(one) for one in self._proposals if not one.narrows]:
            model = edited.model
            for edit in chain(placing.own_places(model, properties), placing.new_sections(model, properties)):
                yield edited.with_edits([edit])
        else:
            yield edited

    def _property(self, proposal: Proposal) -> NewClaim:
        details, text = {SYMPTOM: proposal.symptom} if proposal.symptom else {}, proposal.text
        if self._model.dialect is Dialect.SPEC:
            if re.search(MEMORY_SYMPTOM, proposal.symptom.lower()):
                # The dialect wants the line of code behind such a symptom, and the reports do not give it.
                details, text = (
                    {SYMPTOM: "a crash, or a sanitizer's report"},
                    f"{text} That rules out {proposal.symptom}.",
                )
            if proposal.category:
                details["Kind"] = proposal.category
            if proposal in self._questions:
                details["Tier"] = placing.provisional_tier(self._questions[proposal])
        components = proposal.components
        return NewClaim(
            Disposition.VALID,
            slug(proposal.title),
            text,
            self._provenance(proposal),
            details,
            components,
            proposal.title,
        )

    def _tagged(self, exception: Proposal) -> str:
        provenance = self._provenance(exception)
        return f"{exception.text} {wording.tag(self._model, provenance)}" if provenance else exception.text

    def _provenance(self, proposal: Proposal) -> str:
        """Once accepted, it has a tag only where others have one, and none that vouches for older words."""
        if not self._accepted:
            return f"{Basis.INFERRED}, {self._questions.get(proposal, 'from past vulnerabilities')}"
        is_tagged = bool(self._model.tags) or self._model.dialect is Dialect.SPEC
        return f"{Basis.MAINTAINER}, {self._accepted}" if is_tagged and not proposal.narrows else ""

    def _asking(self, edited: EditedModel) -> EditedModel:
        section = edited.model.section(Role.PROPERTIES_PROVIDED)
        for is_exception in (False, True) if self._questions else ():
            asked = {
                name: _question(one)
                for one, name in self._questions.items()
                if bool(one.narrows) is is_exception
            }
            lands_in = section.reference if section and section.number and not is_exception else ""
            if asked and (edit := placing.ask(edited.model, asked, lands_in)):
                edited = edited.with_edits([edit])
        return edited

    def _find(self, proposal: Proposal, model: ThreatModel) -> Claim | None:
        disposition = proposal.narrows.disposition if proposal.narrows else Disposition.VALID
        old, words = {claim.id for claim in self._model.claims}, fold(proposal.text)
        new = (claim for claim in model.claims if claim.id not in old and claim.disposition is disposition)
        return next((claim for claim in new if words in fold(claim.text)), None)

    def _fault(self, edited: EditedModel, claims: Mapping[str, Claim]) -> str:
        model = edited.model
        for proposal in self._proposals:
            claim = claims.get(proposal.id)
            if not claim:
                return (
                    f"it would not be read as {'a part of its claim' if proposal.narrows else 'a property'}"
                )
            if not self._accepted and not (claim.provenance and not claim.provenance.basis.is_confirmed):
                return "it would not be read as unconfirmed"
        if len({claim.place for claim in claims.values()}) < len(claims):
            return "two proposals would be read as one"
        lost, gained = self._reread(model, claims)
        if gained or not all(claim.closes and claim.certainty is Certainty.GUESSED for claim in lost):
            return "it would change how other claims are read"
        if any(not (asked := model.question(name)) or asked.answered for name in self._questions.values()):
            return "its question would not be read as open"
        return edited.breakage(self._severities)

    def _reread(self, model: ThreatModel, claims: Mapping[str, Claim]) -> tuple[list[Claim], list[Claim]]:
        """The other claims that are no longer read as they were, and those that are newly read."""
        was = _readings(self._model, {one.narrows.place for one in self._proposals if one.narrows})
        now = _readings(model, {claim.place for claim in claims.values()})
        return [was[key] for key in was if key not in now], [now[key] for key in now if key not in was]


def _readings(model: ThreatModel, but: Set[Place]) -> dict[object, Claim]:
    routing = (claim for claim in model.claims if claim.disposition and claim.place not in but)
    return {(_side(claim), fold(claim.text), claim.provenance): claim for claim in routing}


def _side(claim: Claim) -> object:
    """A new section can change the guess at why a passage closes. It closes all the same."""
    return "closes" if claim.closes and claim.certainty is Certainty.GUESSED else claim.disposition


def _question(proposal: Proposal) -> str:
    if proposal.narrows:
        title = shorten(proposal.narrows.title, 50)
        return f'Does the new exception to "{title}" hold? Without it, a past vulnerability is closed.'
    return f'Does the project promise "{proposal.title}"? It is drawn from past vulnerabilities.'
