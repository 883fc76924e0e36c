"""What the replay makes of an edit, and of each proposal in it."""

from collections.abc import Sequence
from typing import NamedTuple

from tmbot.authoring.proposing.proposal import Proposal
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, RulingState, State
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.builtin.lexicon import Weakness
from tmbot.triage.builtin.parsed_claim import ParsedClaim

_SHUT = (State.CLOSED, State.ESCALATED)


class Replays(NamedTuple):
    """Each past report, before an edit and after it. Those that are set aside are left out."""

    pairs: Sequence[tuple[Result, Result]]

    @classmethod
    def between(cls, before: HistoryScore, after: HistoryScore) -> "Replays":
        return cls([pair for pair in zip(before.results, after.results, strict=True) if pair[1].is_scored])

    @property
    def moved(self) -> list[tuple[Result, Result]]:
        return [(was, now) for was, now in self.pairs if was.state is not now.state]

    @property
    def backs(self) -> list[Result]:
        """The vulnerabilities that are newly backed."""
        return [now for _, now in self._moved(Kind.VULNERABILITY) if now.state is State.BACKED]

    @property
    def reopens(self) -> list[Result]:
        """The misses that no closing claim fits any more."""
        return [now for was, now in self.moved if was.is_miss and now.state not in _SHUT]

    @property
    def lets_in(self) -> list[Result]:
        """The rejected reports that are newly valid, or no longer closed."""
        moved = self._moved(Kind.CONTROL)
        return [now for was, now in moved if now.cries_wolf or was.state is State.CLOSED]

    @property
    def harms(self) -> list[Result]:
        """The vulnerabilities that are newly closed or lose their backing, and any ruling that is undone."""
        return [
            now
            for was, now in self.pairs
            if (now.is_miss and not was.is_miss)
            or (
                was.past.kind is Kind.VULNERABILITY
                and was.state is State.BACKED
                and now.state is not State.BACKED
            )
            or (was.ruling_state is RulingState.RATIFIED and now.ruling_state is not RulingState.RATIFIED)
        ]

    def _moved(self, kind: Kind) -> list[tuple[Result, Result]]:
        return [(was, now) for was, now in self.moved if now.past.kind is kind]


class Proof(NamedTuple):
    proposal: Proposal
    claim: Claim  # as it is read once it is written; for an exception, the claim that it narrows
    backs: Sequence[Result]  # for an exception, the misses that it keeps open
    lets_in: Sequence[Result]
    contradicts: Sequence[Claim]


def prove(proposal: Proposal, claim: Claim, model: ThreatModel, effect: Replays) -> Proof:
    """`claim` is of `model`, which has the proposal in it."""
    if proposal.narrows:
        closed = {was.past.id for was, _ in effect.pairs if was.routing.claim == proposal.narrows}
        backs, lets_in = (
            [now for now in some if now.past.id in closed] for some in (effect.reopens, effect.lets_in)
        )
        return Proof(proposal, claim, backs, lets_in, ())
    backs, lets_in = (
        [now for now in some if now.routing.claim == claim] for some in (effect.backs, effect.lets_in)
    )
    return Proof(proposal, claim, backs, lets_in, _contradicted(claim, model, effect))


def _contradicted(claim: Claim, model: ThreatModel, effect: Replays) -> list[Claim]:
    """The closing claims that fit a report which it backs, or that exclude a weakness which it rules out."""
    rivals = set()
    for was, now in effect.pairs:
        if now.routing.backing and now.routing.backing.claim == claim:
            rivals |= {
                each.routing.claim.id for each in (was, now) if each.routing.status and each.routing.claim
            }
    parsed = ParsedClaim.of(claim)
    promised = parsed.symptoms or parsed.main_weaknesses
    for closing, excluded in model.once(_excluded_weaknesses).items():
        if any(one.overlaps(other) for one in promised for other in excluded):
            rivals.add(closing.id)
    return [closing for closing in model.closing_claims if closing.id in rivals]


def _excluded_weaknesses(model: ThreatModel) -> dict[Claim, list[Weakness]]:
    named = {claim: ParsedClaim.of(claim).main_weaknesses for claim in model.closing_claims}
    return {claim: [one for one in some if one.can_close] for claim, some in named.items()}
