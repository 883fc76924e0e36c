"""The edits that an answer calls for, and the check that they do no more than that."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tmbot.authoring import wording
from tmbot.authoring.answering.answer import (
    Answered,
    AnswerKind,
    MaintainerAnswer,
    as_sentence,
    ids_of,
    is_guess,
    waiting_for,
    waits,
)
from tmbot.authoring.in_step import EditedModel
from tmbot.authoring.placing import own_places, settle_tiers, settled
from tmbot.authoring.style import NewClaim
from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.base.text import fold, squeeze
from tmbot.base.tree import Tree
from tmbot.model.claim import Claim, Provenance
from tmbot.model.fields import is_unresolved
from tmbot.model.questions import PROPOSAL_LABEL
from tmbot.model.tags import QUESTION_ID
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, Role
from tmbot.rules.validation import Severities
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import DimensionStatus

_PROPOSED = re.compile(rf"{PROPOSAL_LABEL}(?=[*_]*(?: is)? ?[:.—])")
_REJECTED = re.compile(r"Rejected in \d{4}-\d\d")
_WAITING = re.compile(rf"(?:§ ?[\d.]+\w? )?\b{QUESTION_ID}|\b(?:{'|'.join(Basis)})\b")


class AnswerWriter:
    def __init__(
        self, tree: Tree, model: ThreatModel, answer: MaintainerAnswer, severities: Severities | None
    ) -> None:
        self._start = EditedModel(tree, model)
        self._model, self._answer, self._severities = model, answer, severities
        self._ids, self._index = ids_of(model, answer.question), model.questions.index(answer.question)
        self._is_rejected = answer.decision is AnswerKind.REJECT
        # What was rejected once is not confirmed by a later answer, unless that names it.
        was_rejected = _REJECTED.search(" ".join(model.source(answer.question.place)))
        self._confirms = not self._is_rejected and not was_rejected
        self._wrong = {claim.place for claim in answer.withdrawing}
        if self._is_rejected:
            self._wrong |= {claim.place for claim in waiting_for(model, answer.question)}
            self._wrong -= {claim.place for claim in answer.confirming}
        self._matrix = {row.claim.place: row for row in model.once(ProseIndex).dimensions}

    def removable(self) -> list[Claim]:
        """The wrong guesses that route reports, as far as the rest of the model can stand without them."""
        model, named = self._model, {claim.place for claim in self._answer.withdrawing}
        kept = {claim.place for claim in model.claims if not claim.disposition} - named | self._matrix.keys()
        wrong = {
            claim.place: claim
            for claim in model.claims
            if claim.place in self._wrong - kept and (claim.place in named or self._is_a_guess_alone(claim))
        }
        if not wrong or not self.fault(self.edit([*wrong.values()]), [*wrong.values()]):
            return [*wrong.values()]
        removed: list[Claim] = []
        for claim in reversed(wrong.values()):  # what refers to a claim mostly comes after it
            if not self.fault(self.edit([*removed, claim]), [*removed, claim]):
                removed.append(claim)
        return removed

    def edit(self, removed: Sequence[Claim], new: NewClaim | None = None) -> EditedModel:
        model, answer = self._model, self._answer
        edits = [*(wording.remove(model, claim) for claim in removed), *self._reopened_rows()]
        edited = self._start.with_edits([*edits, *wording.retag(model, self._new_tag)])
        if self._confirms:
            edited = edited.with_edits(settle_tiers(edited.model, answer.question.id))
        struck = [*self._strike_proposal(edited.model)] if self._is_rejected else []
        edited = edited.with_edits(struck)
        if answer.text or not self._is_rejected:
            text = answer.text or ("as above" if answer.question.answered else "as proposed")
            rejection = f" Rejected in {answer.month}." if self._is_rejected and not struck else ""
            line = f"Answer: {as_sentence(text)}{rejection} {wording.tag(model, self._provenance)}"
            edited = edited.with_edits([wording.reply(edited.model, self._question(edited.model), line)])
        if new and (edit := next(own_places(edited.model, [new]), None)):
            edited = edited.with_edits([edit])
        confirms_all = self._confirms and not answer.withdrawing
        return edited.in_step(dict.fromkeys(self._ids, answer.month) if confirms_all else {})

    def fault(self, edited: EditedModel, removed: Sequence[Claim], new: NewClaim | None = None) -> str:
        """Read the result back: markup and a person's words may not mean what they seem to."""
        model, answer = edited.model, self._answer
        if [one.id for one in model.questions] != [one.id for one in self._model.questions]:
            return "the questions would be read differently"
        question = self._question(model)
        if (answer.text or not self._is_rejected) and not question.answered:
            return f"{question.id} would still read as open"
        if not question.answered and question.proposed_answer:
            return f"{question.id} would still propose an answer"
        if fold(answer.text) not in fold(" ".join(model.source(question.place))):
            return "the file's encoding or markup cannot hold its text"
        gone = {claim.place for claim in removed}
        lost = _routes([one for one in self._model.claims if one.place not in gone]) - _routes(model.claims)
        gained = [route[0] for route in (_routes(model.claims) - _routes(self._model.claims)).elements()]
        if new and gained != [new.disposition]:
            return "it would not be read as one, or the model has no section for it"
        if lost or (gained and not new):
            return "it would change how other claims are read"
        return edited.breakage(self._severities)

    def outcome(self, edited: EditedModel, notes: Sequence[str]) -> Answered:
        before, after = self._model, edited.model
        was, now = ({claim.id: claim for claim in one.claims} for one in (before, after))
        guessed = Counter(claim.text for claim in before.claims if is_guess(claim))
        settled = guessed - Counter(claim.text for claim in after.claims if is_guess(claim))
        confirmed = {
            one.place: one
            for one in sorted(after.claims, key=lambda one: one.closes)
            if settled[one.text] and not is_guess(one)
        }
        return Answered(
            edited,
            confirmed=tuple(sorted(confirmed.values(), key=lambda claim: claim.place)),
            added=tuple(claim for name, claim in now.items() if name not in was and claim.disposition),
            withdrawn=tuple(
                claim
                for name, claim in was.items()
                if name not in now and claim.place in self._wrong - self._matrix.keys()
            ),
            left=tuple(waiting_for(after, self._question(after))),
            notes=tuple(notes),
        )

    @property
    def _provenance(self) -> str:
        return f"{Basis.MAINTAINER}, {self._answer.month}"

    def _question(self, model: ThreatModel) -> Question:
        return model.questions[self._index]

    def _is_a_guess_alone(self, claim: Claim) -> bool:
        """Whether it is one entry that rests on this question, and on nothing else."""
        lines = self._model.lines_of(claim.place)
        tags = (tag.provenance for tag in self._model.tags if tag.line in lines)
        is_alone = [waits(one, self._ids) and self._ids.issuperset(map(fold, one.questions)) for one in tags]
        return bool(is_alone) and all(is_alone) and self._model.once(ProseIndex).is_entry(claim)

    def _new_tag(self, guess: Provenance, place: Place) -> str | None:
        if any(_holds(wrong, place) for wrong in self._wrong):
            # Under a relaxed policy an assumption would go on closing reports.
            return (
                f"{Basis.INFERRED}, {guess.detail}".rstrip(", ") if guess.basis is Basis.ASSUMPTION else None
            )
        is_named = any(_holds(claim.place, place) for claim in self._answer.confirming)
        takes_no_side = place in self._matrix and is_unresolved(self._matrix[place].claim.fields)
        if takes_no_side or not (is_named or (self._confirms and waits(guess, self._ids))):
            return None
        remark = squeeze(_WAITING.sub("", guess.detail)).strip(" ,.;:/+—–-")
        remark = f"; {remark}" if re.search(r"(?!and\b|see\b)\b\w\w", remark) else ""
        others = [name for name in guess.questions if fold(name) not in self._ids]
        return f"{guess.basis}, {', '.join(others)}{remark}" if others else f"{self._provenance}{remark}"

    def _reopened_rows(self) -> Iterator[Edit]:
        """A row of the matrix cannot be removed, so one that was wrong is unresolved again."""
        question = self._answer.question.id
        for place in self._wrong & self._matrix.keys():
            provenance = wording.tag(self._model, f"{Basis.INFERRED}, {question}")
            route = f"§{Role.OPEN_QUESTIONS.spec_number} {question}"
            cells = {"status": DimensionStatus.UNRESOLVED, "route": route, "provenance": provenance}
            yield from wording.fill_cells(self._model, self._matrix[place].claim, cells)

    def _strike_proposal(self, model: ThreatModel) -> Iterator[Edit]:
        place = self._question(model).place
        if label := _PROPOSED.search("\n".join(model.source(place))):
            yield Edit(place, label[0], f"Rejected in {self._answer.month}")


def _holds(outer: Place, inner: Place) -> bool:
    return outer.path == inner.path and outer.covers(inner.line)


def _routes(claims: Sequence[Claim]) -> Counter[tuple[Disposition, str]]:
    return Counter(
        (claim.disposition, f"{claim.role} {fold(settled(claim.text))}")
        for claim in claims
        if claim.disposition
    )
