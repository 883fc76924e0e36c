"""One entry of a model: what it is read as, and why."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.certainty import Certainty
from tmbot.base.digest import fingerprint
from tmbot.base.place import Place
from tmbot.base.text import fold, shorten, squeeze
from tmbot.model.vocabulary import Basis, ClaimKind, Disposition, Role, Tier


class Misquote(NamedTuple):
    """Words that a tag credits to a file which does not have them."""

    words: str
    file: str  # as the tag names it
    file_exists: bool

    def __str__(self) -> str:
        fault = "which does not have it" if self.file_exists else "which is not in the repository"
        return f'"{shorten(self.words, 80)}" is credited to `{self.file}`, {fault}'


class Provenance(NamedTuple):
    basis: Basis
    detail: str = ""  # the source, date or question, as written
    questions: tuple[str, ...] = ()  # the ids that `detail` names
    rests_on_silence: bool = False  # the docs do not say it; they only fail to say otherwise
    misquotes: tuple[Misquote, ...] = ()

    def __str__(self) -> str:
        return f"{self.basis}, {self.detail}" if self.detail else self.basis


class Claim(NamedTuple):
    """A list item with what is nested in it, a table row, a paragraph, or a record of the sidecar."""

    role: Role | None  # None under a heading that has no role
    text: str  # plain, on one line, without its provenance tags
    place: Place
    provenance: Provenance | None = None  # the weakest of its tags
    disposition: Disposition | None = None  # what it licenses, if anything
    label: str = ""  # the model's own name for that disposition, where the claim gives one
    name: str = ""  # its id or bold lead-in
    section: str = ""  # how a person would cite its section: `§9`, or the title
    context: str = ""  # the subheading and sentence that introduce its list or table
    tier: Tier | None = None
    components: tuple[str, ...] = ()
    certainty: Certainty = Certainty.GUESSED  # of its kind and disposition
    duty: bool = False  # it says whose job something is; this counts only if it has no disposition
    unsure: bool = False  # it points both ways, so it was left as background
    aside: bool = False  # it states nothing itself: a lead-in, a legend, or how to send a report
    earlier_copies: int = 0  # passages before it that have the very same text
    # These last two play no part in comparing claims.
    fields: Mapping[str, str] = {}  # by column or label, lower case
    why: str = ""  # the reason for its reading, as a clause

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Claim) and self[:-2] == other[:-2])

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.text, self.place))

    @property
    def id(self) -> str:
        """What a reader names it by: unique in its model, and the same until its words change."""
        digest = _digest(self.text)
        return f"c{digest}-{self.earlier_copies + 1}" if self.earlier_copies else f"c{digest}"

    @property
    def kind(self) -> ClaimKind:
        if self.closes:
            return ClaimKind.CLOSING
        if self.disposition is Disposition.VALID:
            return ClaimKind.PROPERTY
        if self.disposition is Disposition.VALID_HARDENING:
            return ClaimKind.MISUSE
        return ClaimKind.DUTY if self.duty else ClaimKind.BACKGROUND

    @property
    def closes(self) -> bool:
        return self.disposition is not None and self.disposition.closes

    @property
    def can_be_cited(self) -> bool:
        """Whether a person could cite it against a report."""
        return self.kind in (ClaimKind.CLOSING, ClaimKind.DUTY)

    @property
    def title(self) -> str:
        return shorten(self.name or self.text, 80)

    @property
    def fingerprint(self) -> str:
        """The same through rewrapping, reordering, renumbering and a change of provenance."""
        return _fingerprint(self.role, self.text)


@lru_cache(maxsize=limits.CLAIMS)
def _digest(text: str) -> str:
    return fingerprint(squeeze(text))[:10]


@lru_cache(maxsize=limits.CLAIMS)
def _fingerprint(role: Role | None, text: str) -> str:
    return fingerprint(role or "", fold(text))


class Classification(NamedTuple):
    disposition: Disposition | None = None
    why: str = "neither its place nor its words take a side"
    label: str = ""  # the model's own name for the disposition
    unsure: bool = False
    by_section: bool = False  # its section, or a column of that section, says so

    @classmethod
    def both_ways(cls, why: str) -> "Classification":
        return cls(None, why, unsure=True)

    @property
    def closes(self) -> bool:
        return self.disposition is not None and self.disposition.closes
