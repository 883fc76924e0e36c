"""What a replay found."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.certainty import Certainties, Certainty
from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.history.kind import Kind
from tmbot.model.vocabulary import Disposition
from tmbot.triage.gate import CloseStatus

if TYPE_CHECKING:
    from tmbot.history.dataset import PastReport
    from tmbot.triage.router import Routing


class State(StrEnum):
    BACKED = "backed"
    NO_ROUTE = "no-route"
    ESCALATED = "escalated"
    CLOSED = "closed"
    UNSCORED = "unscored"


class RulingState(StrEnum):
    """What a maintainer's remembered ruling did for a result."""

    RATIFIED = "ratified"  # it was applied
    STALE = "stale"  # its claim has changed in substance
    LOST = "lost"  # its claim is gone, lost its component or became a disclaimer
    CONTESTED = "contested"  # shown, and left out of every rate
    ACCEPTED = "accepted"  # out of scope today, so closing it is no miss


TO_RENEW = (RulingState.STALE, RulingState.LOST)


def in_words(state: str) -> str:
    """A ruling's state or kind, as output names it. There, only a change is "accepted"."""
    return "out of scope today" if state == RulingState.ACCEPTED else state


class Result(NamedTuple):
    past: "PastReport"
    routing: "Routing"
    ruling_state: RulingState | None = None
    ruling_note: str = ""  # the maintainer's reason, or what became of the claim
    named_in_model: bool = False  # the model has seen the answer
    read_by: str = ""  # who made the recorded reading that was used
    reading_is_outdated: bool = False

    @property
    def state(self) -> State:
        if self.routing.failure:
            return State.UNSCORED
        if self.routing.status:
            return State.ESCALATED if self.routing.status is CloseStatus.ESCALATED else State.CLOSED
        return State.BACKED if self.routing.disposition is Disposition.VALID else State.NO_ROUTE

    @property
    def certainty(self) -> Certainty | None:
        return self.routing.certainty

    @property
    def is_set_aside(self) -> bool:
        """A maintainer's own ruling outranks the dispute that a database records."""
        if self.ruling_state:
            return self.ruling_state in (RulingState.CONTESTED, RulingState.ACCEPTED)
        return self.past.contested

    @property
    def wants_a_property(self) -> bool:
        """Once a maintainer has ruled that it has no route, tmbot stops asking for one."""
        return self.state is State.NO_ROUTE and self.certainty is not Certainty.CONFIRMED

    @property
    def is_scored(self) -> bool:
        return not self.routing.failure and not self.is_set_aside

    @property
    def is_miss(self) -> bool:
        return self.past.kind is Kind.VULNERABILITY and self.is_scored and self.state is State.CLOSED

    @property
    def cries_wolf(self) -> bool:
        alarmed = self.routing.disposition is not None and self.routing.disposition.alarms
        return self.past.kind is Kind.CONTROL and self.is_scored and alarmed


def certainties_of(results: Iterable[Result]) -> Certainties:
    return Certainties.of(result.certainty for result in results)


class HistoryScore(NamedTuple):
    results: tuple[Result, ...] = ()
    reader: str = ""
    origin: str = ""
    verified: bool = False
    cry_wolf_threshold: float | None = None
    notes: tuple[str, ...] = ()
    is_constant: bool = False  # the reader said the same of every report
    skipped: str = ""  # why there was nothing to replay
    error: str = ""  # why the stage, or part of it, could not run
    project: str = ""  # as the dataset names it
    can_back: bool = False  # the model has a property
    can_close: bool = False  # and a closing claim
    tokens: int = 0  # what an LLM charged for this replay

    def scored(self, kind: Kind) -> list[Result]:
        return [result for result in self.results if result.past.kind is kind and result.is_scored]

    def certainties(self, state: State | None = None) -> Certainties:
        """Of the vulnerabilities that are scored, or of those in one state."""
        return certainties_of(each for each in self.scored(Kind.VULNERABILITY) if state in (None, each.state))

    @property
    def misses(self) -> list[Result]:
        return [result for result in self.results if result.is_miss]

    @property
    def catch(self) -> Rate:
        total = len(self.scored(Kind.VULNERABILITY))
        return Rate(total - len(self.misses), total)

    @property
    def backed(self) -> Rate:
        return self._share(Kind.VULNERABILITY, State.BACKED)

    @property
    def cry_wolf(self) -> Rate:
        return Rate(sum(result.cries_wolf for result in self.results), len(self.scored(Kind.CONTROL)))

    @property
    def controls_closed(self) -> Rate:
        return self._share(Kind.CONTROL, State.CLOSED)

    @property
    def cries_wolf_too_often(self) -> bool:
        if self.cry_wolf_threshold is None:
            return False
        rate = self.cry_wolf
        return rate.total > 0 and rate.count / rate.total > self.cry_wolf_threshold

    @property
    def unmeasured_because(self) -> str:
        """Why the replay says nothing about the model, if it does not."""
        if self.skipped:
            return self.skipped
        scored = [result for result in self.results if result.is_scored]
        has_vulnerabilities = any(result.past.kind is Kind.VULNERABILITY for result in self.results)
        if has_vulnerabilities and not self.scored(Kind.VULNERABILITY):
            return "every vulnerability has no text, could not be read or is set aside"
        if not scored:
            return "there is no report to score"
        # Where nothing could be backed, that nothing was closed either is the answer.
        asks_only_of_closing = self.only_closes or (self.can_close and not has_vulnerabilities)
        is_unrouted = all(result.routing.disposition is Disposition.MODEL_GAP for result in scored)
        return "no report was routed to any claim" if is_unrouted and not asks_only_of_closing else ""

    @property
    def only_closes(self) -> bool:
        return self.can_close and not self.can_back

    def if_measured(self, rate: Rate) -> Rate:
        """A replay that measured nothing would catch everything, so it has no rates to show."""
        return Rate(0, 0) if self.unmeasured_because else rate

    @property
    def outcome(self) -> Outcome:
        return Outcome.FAIL if self.misses or self.cries_wolf_too_often else self.measured

    @property
    def measured(self) -> Outcome:
        """How far the replay got, whatever it found."""
        if self.error:
            return Outcome.ERROR
        return Outcome.NOT_MEASURED if self.unmeasured_because else Outcome.PASS

    def _share(self, kind: Kind, state: State) -> Rate:
        scored = self.scored(kind)
        return Rate(sum(result.state is state for result in scored), len(scored))
