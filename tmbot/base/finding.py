"""What a rule found."""

from enum import StrEnum
from typing import NamedTuple

from tmbot.base.digest import fingerprint
from tmbot.base.place import Place


class Severity(StrEnum):
    """Worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Edit(NamedTuple):
    """Replace `old` with `new`, once, within the lines of `place`. With `old` None, the whole file."""

    place: Place
    old: str | None
    new: str


class Finding(NamedTuple):
    rule: str
    severity: Severity
    place: Place
    message: str
    remedy: str
    subject: str = ""
    related: tuple[Place, ...] = ()
    fix: tuple[Edit, ...] = ()

    @property
    def identity(self) -> tuple[str, str]:
        """The same for the same fault, wherever it or its file has moved to."""
        return self.rule, self.subject or self.message

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.place.path, *self.identity)
