"""One project's use of another."""

import re
from dataclasses import dataclass
from functools import cached_property

from tmbot.base.place import Place
from tmbot.base.text import fold
from tmbot.sidecar.records import Dependency, Sidecar

_SAYS_NOTHING = frozenset(
    {"and", "api", "core", "for", "from", "lib", "library", "not", "that", "the", "with"}
)


@dataclass(frozen=True)
class Project:
    name: str
    sidecar: Sidecar | None
    why_not: str = ""  # why it has no sidecar


@dataclass(frozen=True)
class Edge:
    consumer: Project
    dependency: Project
    via: str  # the name of the consumer's record for the dependency, if it is given
    place: Place

    def __str__(self) -> str:
        return f"{self.consumer.name} -> {self.dependency.name}"

    @cached_property
    def reliances(self) -> tuple[Dependency, ...]:
        """The consumer's records of the dependency: by `via`, by its name, or by a word of its name."""
        records = self.consumer.sidecar.dependencies if self.consumer.sidecar else ()
        named = tuple(one for one in records if fold(one.name) == fold(self.via or self.dependency.name))
        if named or self.via:
            return named
        return tuple(one for one in records if tokens(one.name) & tokens(self.dependency.name))


def tokens(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", text.lower())) - _SAYS_NOTHING
