"""Writing a maintainer's answer into the model, and settling the claims that waited for it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from tmbot.authoring import wording
from tmbot.authoring.in_step import EditedModel
from tmbot.base.errors import InputError
from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.base.text import fold, squeeze
from tmbot.base.tree import Tree
from tmbot.model.claim import Claim, Provenance
from tmbot.model.fields import is_unresolved
from tmbot.model.tags import QUESTION_ID
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, Role
from tmbot.rules.validation import Severities
from tmbot.sidecar import names
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import DimensionStatus

_YES_OR_NO = re.compile(r"\W*(yes|no)(?:$|[,.;:!]| [—–-])", re.IGNORECASE)
_PROPOSED = re.compile(
    r"\b(?:[Pp]roposed(?: [Aa]nswer)?|(?:Suggested|Draft|Default) answer)(?=[*_]*(?: is)? ?[:.—])"
)
_REJECTED = re.compile(r"Rejected in \d{4}-\d\d")
_WAITING = re.compile(rf"(?:§ ?[\d.]+\w? )?\b{QUESTION_ID}|\b(?:{'|'.join(Basis)})\b")


class Decision(StrEnum):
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
    decision: Decision
    month: str  # YYYY-MM
    text: str = ""
    stating: Stating | None = None  # by default a property, if the question lands there and nothing waits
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
    ids, by_place = _ids(model, question), {}
    for claim in sorted(model.claims, key=lambda claim: claim.closes):
        if claim.provenance and _waits(claim.provenance, ids):
            by_place[claim.place] = claim
    return sorted(by_place.values(), key=lambda claim: claim.place)


def lands_in(model: ThreatModel, question: Question) -> Role | None:
    """The section that the question says its answer belongs in."""
    said = " ".join(model.source(question.place)).lower().partition("lands in")[2]
    named = re.findall(r"§ ?(\d+(?:\.\d+)*[a-z]?)", said)
    return next((one.role for number in named for one in model.sections if one.number == number), None)


def answer_question(
    tree: Tree, model: ThreatModel, answer: MaintainerAnswer, severities: Severities | None = None
) -> Answered:
    """Nothing is written. Raises InputError sooner than leave an error that the model did not have."""
    answer = answer._replace(text=squeeze(answer.text))
    _check(model, answer)
    writer = _Writer(tree, model, answer, severities)
    removed = writer.removable()
    notes = []
    if new := _new_claim(model, answer):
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
    elif (
        lands_in(model, answer.question) is Role.PROPERTIES_NOT_PROVIDED
        and not answer.stating
        and not waiting_for(model, answer.question)
    ):
        notes.append(
            "Nothing is disclaimed by it. To add a disclaimer, give its words with `--as disclaimer`."
        )
    edited = writer.edit(removed)
    if fault := writer.fault(edited, removed):
        remedy = "Reword the answer, or write it into the model by hand."
        raise InputError(f"the answer is not written: {fault}", place=answer.question.place, remedy=remedy)
    return writer.outcome(edited, notes)


class _Writer:
    def __init__(
        self, tree: Tree, model: ThreatModel, answer: MaintainerAnswer, severities: Severities | None
    ) -> None:
        self._start, self._model, self._answer, self._severities = (
            EditedModel(tree, model),
            model,
            answer,
            severities,
        )
        self._ids, self._index = _ids(model, answer.question), model.questions.index(answer.question)
        self._is_rejected = answer.decision is Decision.REJECT
        # What was rejected once is not confirmed by a later answer, unless that names it.
        self._confirms = not self._is_rejected and not _REJECTED.search(
            " ".join(model.source(answer.question.place))
        )
        self._wrong = {claim.place for claim in answer.withdrawing}
        if self._is_rejected:
            self._wrong |= {claim.place for claim in waiting_for(model, answer.question)}
            self._wrong -= {claim.place for claim in answer.confirming}
        self._matrix = {row.claim.place: row for row in model.once(ProseIndex).dimensions}

    def removable(self) -> list[Claim]:
        """The wrong guesses that close reports, as far as the rest of the model can stand without them."""
        model, named = self._model, {claim.place for claim in self._answer.withdrawing}
        kept = {claim.place for claim in model.claims if not claim.closes} - named | self._matrix.keys()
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

    def edit(self, removed: Sequence[Claim], new: wording.NewClaim | None = None) -> EditedModel:
        model, answer = self._model, self._answer
        edits = [*(wording.remove(model, claim) for claim in removed), *self._reopened_rows()]
        edited = self._start.with_edits([*edits, *wording.retag(model, self._new_tag)])
        struck = [*self._strike_proposal(edited.model)] if self._is_rejected else []
        edited = edited.with_edits(struck)
        if answer.text or not self._is_rejected:
            text = answer.text or ("as above" if answer.question.answered else "as proposed")
            rejection = f" Rejected in {answer.month}." if self._is_rejected and not struck else ""
            line = f"Answer: {_sentence(text)}{rejection} {wording.tag(model, self._provenance)}"
            edited = edited.with_edits([wording.reply(edited.model, self._question(edited.model), line)])
        if new and (edit := wording.add_claim(edited.model, new)):
            edited = edited.with_edits([edit])
        is_plain = self._confirms and not answer.withdrawing
        return edited.in_step(dict.fromkeys(self._ids, answer.month) if is_plain else {})

    def fault(
        self, edited: EditedModel, removed: Sequence[Claim], new: wording.NewClaim | None = None
    ) -> str:
        """Read the result back: markup and a person's words may not mean what they seem to."""
        model, answer = edited.model, self._answer
        if [one.id for one in model.questions] != [one.id for one in self._model.questions]:
            return "the questions would be read differently"
        question = self._question(model)
        if (answer.text or not self._is_rejected) and not question.answered:
            return f"{question.id} would still read as open"
        if fold(answer.text) not in fold(" ".join(model.source(question.place))):
            return "the file's encoding or markup cannot hold its text"
        gone = {claim.place for claim in removed}
        lost = _routes([one for one in self._model.claims if one.place not in gone]) - _routes(model.claims)
        gained = [
            disposition for disposition, _ in (_routes(model.claims) - _routes(self._model.claims)).elements()
        ]
        if lost or gained != ([new.disposition] if new else []):
            return (
                "it would not be read as one, or the model has no section for it"
                if new
                else "it would change how other claims are read"
            )
        errors = edited.new_errors(self._severities)
        return f"it would break `{errors[0].rule}`. {errors[0].message.rstrip('.')}" if errors else ""

    def outcome(self, edited: EditedModel, notes: Sequence[str]) -> Answered:
        before, after = self._model, edited.model
        was, now = ({claim.id: claim for claim in one.claims} for one in (before, after))
        guessed = Counter(claim.text for claim in before.claims if _is_guess(claim))
        settled = guessed - Counter(claim.text for claim in after.claims if _is_guess(claim))
        confirmed = {
            one.place: one
            for one in sorted(after.claims, key=lambda one: one.closes)
            if settled[one.text] and not _is_guess(one)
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
        lines = self._model.document.lines_of(claim.place)
        tags = (tag.provenance for tag in self._model.tags if tag.line in lines)
        is_alone = [_waits(one, self._ids) and self._ids.issuperset(map(fold, one.questions)) for one in tags]
        return bool(is_alone) and all(is_alone) and self._model.once(ProseIndex).is_entry(claim)

    def _new_tag(self, guess: Provenance, place: Place) -> str | None:
        if any(_holds(wrong, place) for wrong in self._wrong):
            # Under a relaxed policy an assumption would go on closing reports.
            return (
                f"{Basis.INFERRED}, {guess.detail}".rstrip(", ") if guess.basis is Basis.ASSUMPTION else None
            )
        is_named = any(_holds(claim.place, place) for claim in self._answer.confirming)
        takes_no_side = place in self._matrix and is_unresolved(self._matrix[place].claim.fields)
        if takes_no_side or not (is_named or (self._confirms and _waits(guess, self._ids))):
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


def _check(model: ThreatModel, answer: MaintainerAnswer) -> None:
    question, text = answer.question, answer.text

    def refuse(problem: str, remedy: str) -> InputError:
        return InputError(problem, place=question.place, remedy=remedy)

    waiting = waiting_for(model, question)
    is_needed = waiting or answer.confirming or answer.withdrawing or answer.stating
    if question.answered and not is_needed:
        raise refuse(f"{question.id} is answered, and no claim waits for it", "To change it, edit the model.")
    if not text and answer.decision is Decision.REWORD:
        raise refuse("the answer is empty", "Say it in a sentence.")
    if (
        not text
        and not question.proposed_answer
        and not (question.answered and answer.decision is Decision.ACCEPT)
    ):
        raise refuse(f"{question.id} proposes no answer", "Give yours: --reword TEXT, or --reject TEXT.")
    if not text and answer.stating is Stating.DISCLAIMER:
        raise refuse("a disclaimer closes reports, so it needs your own words", "Give them with --reword.")
    if answer.decision is Decision.REWORD and _may_contradict(text, question, waiting):
        problem = f"this answer says {_opening(text)}, and rewording would confirm the claims that wait"
        raise refuse(problem, "Give it with --reject, and name any claim that still holds with --confirm.")
    for claim in (*answer.confirming, *answer.withdrawing):
        if not _is_guess(claim):
            remedy = "Name a claim that is tagged inferred or assumed."
            raise InputError("this claim is no guess", place=claim.place, remedy=remedy)


def _may_contradict(text: str, question: Question, waiting: Sequence[Claim]) -> bool:
    said, proposed = _opening(text), _opening(question.proposed_answer)
    if said and proposed:
        return said != proposed and bool(waiting)
    return said == "no" and any(claim.closes for claim in waiting)


def _new_claim(model: ThreatModel, answer: MaintainerAnswer) -> wording.NewClaim | None:
    """Only a property is added unasked, since a wrong one closes nothing."""
    question, text, stating = answer.question, answer.text or answer.question.proposed_answer, answer.stating
    if not stating:
        is_promise = answer.decision is not Decision.REJECT and _opening(text) != "no"
        if (
            not is_promise
            or lands_in(model, question) is not Role.PROPERTIES_PROVIDED
            or waiting_for(model, question)
        ):
            return None
    elif stating is Stating.NOTHING or (answer.decision is Decision.REJECT and not answer.text):
        return None
    text = _sentence(text[:1].upper() + text[1:])
    if not (stating and answer.text):  # it may make no sense without its question
        text = f"{question.text} {text}"
    namer = names.Namer()
    for claim in model.claims:
        namer.unique(claim.name)
    name = namer.unique(f"{names.slug(question.id)}-{stating or Stating.PROPERTY}")
    disposition = Disposition.PROPERTY_DISCLAIMED if stating is Stating.DISCLAIMER else Disposition.VALID
    return wording.NewClaim(disposition, name, text, f"{Basis.MAINTAINER}, {answer.month}")


def _ids(model: ThreatModel, question: Question) -> frozenset[str]:
    """Several ids may share one text. Where two questions share an id, a tag means the first."""
    together = (one for one in model.questions if one.place == question.place)
    return frozenset(fold(one.id) for one in together if model.question(one.id) == one)


def _waits(provenance: Provenance, ids: frozenset[str]) -> bool:
    return not provenance.basis.is_confirmed and not ids.isdisjoint(map(fold, provenance.questions))


def _is_guess(claim: Claim) -> bool:
    return bool(claim.provenance and not claim.provenance.basis.is_confirmed)


def _holds(outer: Place, inner: Place) -> bool:
    return outer.path == inner.path and outer.covers(inner.line)


def _routes(claims: Sequence[Claim]) -> Counter[tuple[Disposition, str]]:
    return Counter((claim.disposition, claim.fingerprint) for claim in claims if claim.disposition)


def _opening(text: str) -> str:
    said = _YES_OR_NO.match(text)
    return said[1].lower() if said else ""


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
