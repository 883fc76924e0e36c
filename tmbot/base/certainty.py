"""How far a statement can be trusted."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Certainty(StrEnum):
    """Weakest first. Where two statements disagree, the stronger one wins."""

    GUESSED = "guessed"  # by tmbot, from headings and wording
    STATED = "stated"  # of a passage only: the dialect's own section says what it is
    READ = "read"  # by an LLM or an agent, with quotations that tmbot has checked
    CONFIRMED = "confirmed"  # by a maintainer

    def outranks(self, other: "Certainty") -> bool:
        order = list(Certainty)
        return order.index(self) > order.index(other)


class Certainties(NamedTuple):
    """Some results, counted apart."""

    confirmed: int = 0
    read: int = 0
    guessed: int = 0

    @classmethod
    def of(cls, certainties: Iterable[Certainty | None]) -> "Certainties":
        counts = Counter(certainties)
        return cls(counts[Certainty.CONFIRMED], counts[Certainty.READ], counts[Certainty.GUESSED])

    @property
    def are_guesses_alone(self) -> bool:
        return self.guessed > 0 and not (self.confirmed or self.read)

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self._asdict().items() if count)
