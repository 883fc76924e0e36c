"""The pieces that a draft is written with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tmbot.authoring.survey.facts import Survey
from tmbot.model.vocabulary import Role


@dataclass(frozen=True)
class Questions:
    """Numbers the questions in the order that they are asked."""

    items: list[str] = field(default_factory=list)

    def ask(self, question: str, proposal: str, lands_in: Role) -> str:
        """The question's id."""
        name = f"Q{len(self.items) + 1}"
        details = f"  - Proposed answer: {proposal}\n  - Lands in: §{lands_in.spec_number}."
        self.items.append(f"- **{name}** — {question}\n{details}")
        return name

    def guess(self, question: str, proposal: str, lands_in: Role) -> str:
        """The tag for a guess that waits for this question."""
        return inferred(self.ask(question, proposal, lands_in))


def inferred(question_id: str) -> str:
    return f"*(inferred, {question_id})*"


def table(columns: str, rows: Iterable[Sequence[str]]) -> str:
    """`columns` has commas between the names."""
    names = columns.split(", ")
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (names, ["---"] * len(names), *rows))


def spans(things: Iterable[object], most: int = 3) -> str:
    """Names or places as code, and how many more there are."""
    listed = [f"`{thing}`" for thing in things]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def reporting(survey: Survey) -> str:
    if place := survey.security.reporting:
        return f"see `{place}`."
    return "no instructions were found. Say here where to send a report in private."
