"""What a survey saw in a tree, each thing with its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.place import Place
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


@dataclass(frozen=True)
class Topic:
    """Something that code does, which a threat model has to take a stand on."""

    doing: str  # completes "The source ..."
    sign: str  # a pattern
    question: str
    proposal: str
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
class Policy:
    """What SECURITY.md says."""

    path: str
    reporting: Place | None
    statements: tuple[Sighting, ...]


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
    policy: Policy | None
