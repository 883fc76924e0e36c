"""How far a statement can be trusted."""

from enum import StrEnum


class Certainty(StrEnum):
    """Weakest first. Where two statements disagree, the stronger one wins."""

    GUESSED = "guessed"  # by tmbot, from headings and wording
    STATED = "stated"  # of a passage only: the dialect's own section says what it is
    READ = "read"  # by an LLM or an agent, with quotations that tmbot has checked
    CONFIRMED = "confirmed"  # by a maintainer

    def outranks(self, other: "Certainty") -> bool:
        order = list(Certainty)
        return order.index(self) > order.index(other)
