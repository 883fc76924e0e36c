"""Past reports that a change routes differently, and the edit that did it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tmbot.change.claims import ClaimChange
from tmbot.change.edit_direction import EditEffect
from tmbot.history.kind import Kind
from tmbot.history.score import HistoryScore, Result, RulingState, State
from tmbot.triage.reading import Match


@dataclass(frozen=True)
class Flip:
    base: Result
    head: Result
    cause: ClaimChange | None
    confirmed: bool = True  # False if a second reading did not repeat it
    has_same_words: bool = False  # only their style differs, and with it tmbot's reading

    @property
    def id(self) -> str:
        return self.head.past.id

    @property
    def is_new_miss(self) -> bool:
        return self.head.is_miss and not self.base.is_miss

    @property
    def loses_ratified_backing(self) -> bool:
        was_backed = self.base.ruling_state is RulingState.RATIFIED and self.base.state is State.BACKED
        is_unbacked = self.head.ruling_state is RulingState.LOST or (
            self.head.is_scored and not self.head.routing.backing
        )
        return self.head.past.kind is Kind.VULNERABILITY and was_backed and is_unbacked

    @property
    def counts(self) -> bool:
        return self.confirmed and not self.has_same_words

    @property
    def fails(self) -> bool:
        return self.counts and (self.is_new_miss or self.loses_ratified_backing)


@dataclass(frozen=True)
class NewExposure:
    """A vulnerability that an added or widened claim fits well enough for a person to look."""

    result: Result
    match: Match
    cause: ClaimChange


@dataclass(frozen=True)
class HistoryChange:
    """What a change does to the replay."""

    flips: tuple[Flip, ...] = ()
    new_misses: tuple[Result, ...] = ()
    newly_cries_wolf: bool = False  # it takes the cry-wolf rate over the threshold
    exposures: tuple[NewExposure, ...] = ()

    @property
    def fails(self) -> bool:
        return bool(self.new_misses) or self.newly_cries_wolf or any(flip.fails for flip in self.flips)

    def vulnerabilities_now(self, state: State) -> list[Flip]:
        """The confirmed flips into that state, less those that fail."""
        return [
            flip
            for flip in self.flips
            if flip.head.past.kind is Kind.VULNERABILITY and flip.head.is_scored
            if flip.counts and not flip.fails and flip.head.state is state
        ]


def find_flips(base: HistoryScore, head: HistoryScore, changes: Sequence[ClaimChange]) -> list[Flip]:
    earlier = {result.past.id: result for result in base.results}
    flips = (
        Flip(before, after, _cause(before, after, changes))
        for after in head.results
        if (before := earlier.get(after.past.id))
    )
    return [flip for flip in flips if flip.fails or _is_routed_differently(flip.base, flip.head)]


def find_exposures(results: Iterable[Result], changes: Sequence[ClaimChange]) -> Iterator[NewExposure]:
    riskier = {change.after: change for change in changes if change.effect is EditEffect.CLOSES_MORE}
    for result in results:
        if match := next((match for match in result.routing.exposed_to if match.claim in riskier), None):
            yield NewExposure(result, match, riskier[match.claim])


def _is_routed_differently(before: Result, after: Result) -> bool:
    if State.UNSCORED in (before.state, after.state):
        return False
    return (before.routing.disposition, before.state) != (after.routing.disposition, after.state)


def _cause(before: Result, after: Result, changes: Sequence[ClaimChange]) -> ClaimChange | None:
    """The edit of the claim that routes it now, or else of the one that did before, or of its context."""
    now, then = after.routing.claim, before.routing.claim
    causes = (
        *(change for change in changes if now and change.after == now),
        *(change for change in changes if then and change.before == then),
        *(change for change in changes if then in change.touches),
        *(
            change
            for change in changes
            if change.moves_the_gate and before.routing.status != after.routing.status
        ),
    )
    return causes[0] if causes else None
