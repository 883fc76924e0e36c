"""What a survey saw in a tree, each thing with its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.place import Place
from tmbot.model.vocabulary import Disposition
from tmbot.rules.effects import Effect, Language

_PLAIN_NAME = re.compile(r"[\w@/][\w./@:+*{}-]{0,199}")


def is_plain(name: str) -> bool:
    """Whether a name or path from the repository can stand in a code span of the draft, and only be one."""
    return bool(_PLAIN_NAME.fullmatch(name))


@dataclass(frozen=True)
class Sighting:
    text: str
    place: Place


class EntryKind(StrEnum):
    """The most exposed first."""

    ROUTE = "route"
    LISTENER = "listener"
    FUNCTION = "function"
    PROGRAM = "program"


@dataclass(frozen=True)
class SeenEntryPoint:
    name: str
    kind: EntryKind
    operand: str
    place: Place
    exposure: int = 0  # how much a function looks like one that takes input


@dataclass(frozen=True)
class Topic:
    """Something that code does, which a threat model has to take a stand on."""

    doing: str  # completes "The source ..."
    question: str  # which the promise answers with yes
    title: str
    promise: str
    sign: str = ""  # a pattern
    languages: tuple[Language, ...] = tuple(Language)


@dataclass(frozen=True)
class SeenComponent:
    name: str
    folders: tuple[str, ...]  # the fullest first; the top of the tree is the empty text
    files: tuple[str, ...]
    entry_points: tuple[SeenEntryPoint, ...]
    effects: Mapping[Effect, tuple[Place, ...]]  # the first few places of each
    topics: Mapping[Topic, tuple[Place, ...]]


class AsideKind(StrEnum):
    EXAMPLES = "sample or contributed code"
    TESTS = "tests and benchmarks"
    TOOLING = "build or documentation tooling"
    VENDORED = "vendored code"


@dataclass(frozen=True)
class Aside:
    """A folder of code that is not the project's own product."""

    folder: str
    kind: AsideKind


@dataclass(frozen=True)
class ProjectStatement:
    """A passage of the project's own on security."""

    lead: str  # what introduces its list or table, if it is in one
    words: str  # all of them, fit to quote
    place: Place
    disposition: Disposition | None  # as tmbot reads it there

    @property
    def text(self) -> str:
        return f"{self.lead}: {self.words}" if self.lead else self.words


@dataclass(frozen=True)
class SecurityText:
    """What the project has written on security: its policy, and the sections of its README."""

    places: tuple[Place, ...]
    reporting: Place | None
    statements: tuple[ProjectStatement, ...]


@dataclass(frozen=True)
class Survey:
    name: str
    commit: str
    description: Sighting | None
    languages: Mapping[Language, int]  # files, the most first
    unread: int  # source files that were too many, too large or oddly named
    components: tuple[SeenComponent, ...]  # never empty, the largest first
    asides: tuple[Aside, ...]
    manifests: tuple[str, ...]
    dependencies: tuple[Sighting, ...]
    switches: tuple[Sighting, ...]
    security: SecurityText

    @property
    def entry_points(self) -> list[SeenEntryPoint]:
        """The most exposed first."""
        points = (point for one in self.components for point in one.entry_points)
        return sorted(
            points, key=lambda point: (list(EntryKind).index(point.kind), -point.exposure, len(point.name))
        )
