"""Proposing the properties and exceptions that a model's past vulnerabilities call for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from tmbot.authoring.in_step import EditedModel
from tmbot.authoring.proposing.grouping import group
from tmbot.authoring.proposing.phrasing import exceptions_for, property_for
from tmbot.authoring.proposing.proof import Proof, Replays, prove
from tmbot.authoring.proposing.proposal import Proposal, ProposalKind
from tmbot.authoring.proposing.writing import UnwritableError, write
from tmbot.base.certainty import Certainty
from tmbot.base.stats import Rate
from tmbot.base.tree import Tree
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.replay import replay
from tmbot.history.score import HistoryScore, Result, State
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.validation import Severities
from tmbot.sidecar.names import Namer
from tmbot.triage.builtin import BuiltinReader

__all__ = ["Offer", "Proof", "Proposal", "ProposalKind", "Proposer", "Replays", "UnwritableError"]


class Offer(NamedTuple):
    """Proposals as one edit, and what the replay makes of it."""

    proofs: Sequence[Proof]
    edited: EditedModel  # its `files` are what to write
    effect: Replays
    notes: tuple[str, ...] = ()

    @property
    def proposals(self) -> list[Proposal]:
        return [proof.proposal for proof in self.proofs]

    @property
    def routed(self) -> Rate:
        """Of the vulnerabilities that have no route, those that would be backed."""
        states = [
            now.state
            for was, now in self.effect.pairs
            if was.past.kind is Kind.VULNERABILITY and was.wants_a_property
        ]
        return Rate(states.count(State.BACKED), len(states))

    @property
    def left(self) -> list[Result]:
        """The vulnerabilities that would still be closed, or have no route."""
        results = (now for _, now in self.effect.pairs if now.past.kind is Kind.VULNERABILITY)
        return [result for result in results if result.is_miss or result.wants_a_property]


class Proposer:
    """It writes no file. Rulings and recorded readings count, and the built-in reader reads the rest."""

    def __init__(
        self, tree: Tree, model: ThreatModel, dataset: Dataset, severities: Severities | None = None
    ) -> None:
        self.model = model
        self._start, self._dataset, self._severities = EditedModel(tree, model), dataset, severities

    @cached_property
    def score(self) -> HistoryScore:
        """Of the model as it is."""
        return replay(self.model, self._dataset, BuiltinReader())

    def offer(self, *, ruled_too: bool = False) -> Offer:
        """All that tmbot can word by itself, less whatever the replay does not bear out.

        With `ruled_too`, also for the vulnerabilities that a maintainer has ruled to have no route.
        """
        exceptions = list(self._exceptions())
        wanted = [
            now.past
            for _, now in self.write(exceptions).effect.pairs
            if now.past.kind is Kind.VULNERABILITY
            and (now.state is State.NO_ROUTE if ruled_too else now.wants_a_property)
        ]
        drafts, notes = [*self._properties(wanted), *exceptions], []
        try:
            offer = self.write(drafts)
        except UnwritableError:
            kept: list[Proposal] = []
            for draft in drafts:
                try:
                    write(self._start, [*kept, draft], "", self._severities)
                    kept.append(draft)
                except UnwritableError as error:
                    notes.append(f"“{draft.title or draft.text}” is left out: {error.reason}.")
            offer = self.write(kept)
        while not all(proof.backs for proof in offer.proofs):
            offer = self.write([proof.proposal for proof in offer.proofs if proof.backs])
        return offer._replace(notes=(*offer.notes, *notes))

    def write(self, proposals: Sequence[Proposal], accepted: str = "") -> Offer:
        """These alone, however they are worded. `accepted` is the month, YYYY-MM, if a person accepts them.

        Raises UnwritableError sooner than have the model say anything else, or gain an error.
        """
        if not proposals:
            return Offer((), self._start, Replays.between(self.score, self.score))
        proposals = [proposal.tidied() for proposal in proposals]
        edited, claims, unread = write(self._start, proposals, accepted, self._severities)
        effect = self.effect(edited.model)
        proofs = [prove(one, claims[one.id], edited.model, effect) for one in proposals]
        notes = (f"tmbot would stop guessing that “{claim.title}” closes reports." for claim in unread)
        return Offer(proofs, edited, effect, tuple(notes))

    def effect(self, edited: ThreatModel) -> Replays:
        """Of any edit of the model."""
        return Replays.between(self.score, replay(edited, self._dataset, BuiltinReader()))

    def _properties(self, reports: Sequence[PastReport]) -> Iterator[Proposal]:
        namer = Namer()
        for each in group(reports):
            if proposal := property_for(each, self.model):
                yield proposal._replace(id=namer.unique(proposal.id))

    def _exceptions(self) -> Iterator[Proposal]:
        """For each claim, the first wording under which it no longer fits its misses."""
        by_claim = defaultdict(list)
        for miss in self.score.misses:
            if miss.routing.claim and miss.certainty is not Certainty.CONFIRMED:
                by_claim[miss.routing.claim].append(miss.past)
        for claim, misses in by_claim.items():
            for exception in exceptions_for(claim, misses):
                with suppress(UnwritableError):
                    edited, claims, _ = write(self._start, [exception], "", self._severities)
                    score = replay(
                        edited.model, replace(self._dataset, reports=tuple(misses)), BuiltinReader()
                    )
                    if all(result.routing.claim != claims[exception.id] for result in score.results):
                        yield exception
                        break
