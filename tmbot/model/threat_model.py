"""A threat model, read."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tmbot.base.place import Place
from tmbot.base.text import fold
from tmbot.model.claim import Claim, Provenance
from tmbot.model.document import Block, Document, Table
from tmbot.model.vocabulary import Dialect, Disposition, ModelStatus, Policy, Role

if TYPE_CHECKING:
    from tmbot.base.data import Data
    from tmbot.base.errors import InputError
    from tmbot.model.outline import Outline

CORRECTIONS_PATH = ".tmbot/claims.yml"

Result = TypeVar("Result")


class Section(NamedTuple):
    """A heading that has a role, and everything under it."""

    role: Role
    title: str
    number: str  # as written, without `§`; empty if it has none
    place: Place  # as far as it is in the file of its heading
    lines: range  # of the whole model, with what it includes
    blocks: tuple[Block, ...] = ()
    tables: tuple[Table, ...] = ()
    not_applicable: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    @property
    def reference(self) -> str:
        return f"§{self.number}" if self.number else self.title


class Tag(NamedTuple):
    """A provenance tag in the body. The legend's samples and tags shown as code are not tags."""

    provenance: Provenance
    line: int


class Tally(NamedTuple):
    """The tag counts that the header states."""

    documented: int
    maintainer: int
    inferred: int
    assumption: int
    line: int
    approximate: bool = False


class Question(NamedTuple):
    id: str  # `Q3`, `Q8a`, `Q-secure`
    text: str
    place: Place
    proposed_answer: str = ""
    answered: bool = False
    sections: tuple[str, ...] = ()  # those that it names, such as `§9`
    lands_in: tuple[str, ...] = ()  # the numbers of those that it says its answer belongs in
    group: str = ""  # the name of the batch that it is listed in, such as `Wave 2`


class Label(NamedTuple):
    """A row of the model's own table of dispositions."""

    text: str
    line: int
    disposition: Disposition | None  # the standard one that it amounts to; None if tmbot cannot tell


class Unapplied(NamedTuple):
    """An entry of .tmbot/claims.yml that corrects nothing, so that the guess stands."""

    place: Place
    words: str
    cause: str


class Companion(NamedTuple):
    """The sidecar or export beside a model. One that does not parse has an `error` in place of `data`."""

    path: str
    raw: bytes
    data: "Data | None" = None
    error: "InputError | None" = None


class _Read(NamedTuple):
    path: str
    raw: bytes
    text: str  # the source, decoded, with `\n` line ends and with its other files in place
    document: Document
    outline: "Outline"
    dialect: Dialect
    title: str = ""
    status: ModelStatus | None = None
    status_line: int | None = None
    policy: Policy = Policy.STRICT
    policy_line: int | None = None
    tally: Tally | None = None
    sections: tuple[Section, ...] = ()  # in order; a role can have several
    tags: tuple[Tag, ...] = ()
    claims: tuple[Claim, ...] = ()  # of the prose
    passages: tuple[Claim, ...] = ()  # the claims and the asides, in order
    questions: tuple[Question, ...] = ()
    labels: tuple[Label, ...] = ()
    unapplied: tuple[Unapplied, ...] = ()
    sidecar: Companion | None = None
    export: Companion | None = None


class ThreatModel(_Read):
    """What was read, and what follows from it. Only a subclass of a named tuple can keep a result."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file of the prose, the main one first."""
        return tuple(dict.fromkeys((self.path, *(origin.path for origin in self.document.origins))))

    @cached_property
    def claim_set(self) -> frozenset[Claim]:
        return frozenset(self.claims)

    @cached_property
    def properties(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.claims if claim.disposition is Disposition.VALID)

    @cached_property
    def closing_claims(self) -> tuple[Claim, ...]:
        return tuple(claim for claim in self.claims if claim.closes)

    @property
    def can_settle_a_report(self) -> bool:
        """False if neither a property nor a closing claim was read."""
        return bool(self.properties or self.closing_claims)

    def place(self, line: int = 1, end_line: int = 0) -> Place:
        return self.document.place(line, end_line)

    def lines_of(self, place: Place) -> range:
        """Where it is in `lines`, counted from 1. In a model of several files, that is not `place.line`."""
        return self.document.lines_of(place)

    def where(self, place: Place) -> str:
        """`line 7`, or with its file if that is not the main one."""
        return f"line {place.line}" if place.path == self.path else str(place)

    def source(self, place: Place) -> list[str]:
        """The lines as they are written there."""
        lines = self.lines_of(place)
        return self.lines[lines.start - 1 : lines.stop - 1] if lines else []

    def headings_above(self, claim: Claim) -> list[str]:
        """Their titles, outermost first."""
        parts = self.outline.parts
        line = self.lines_of(claim.place).start
        index = bisect_right(parts, line, key=lambda part: part.heading.line if part.heading else 0)
        return [part.title for part in parts[index - 1].lineage if part.heading][::-1]

    def once(self, work: "Callable[[ThreatModel], Result]") -> Result:
        """What `work` makes of the model. However many ask, it is worked out once."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    def section(self, role: Role) -> Section | None:
        return next((section for section in self.sections if section.role is role), None)

    def claims_of(self, role: Role) -> list[Claim]:
        return [claim for claim in self.claims if claim.role is role]

    def question(self, question_id: str) -> Question | None:
        return self._questions.get(fold(question_id))

    def label(self, text: str) -> Label | None:
        return next((label for label in self.labels if fold(label.text) == fold(text)), None)

    @cached_property
    def _results(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _questions(self) -> dict[str, Question]:
        return {fold(question.id): question for question in reversed(self.questions)}
