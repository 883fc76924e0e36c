"""One row: what a retriever is told, what it must and must not answer, and what it gives back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Protocol

from tmbot.base.place import Place

WILDCARD = "::*"


def matches(pattern: str, fingerprint: str) -> bool:
    """Fingerprints are opaque, except that a trailing `::*` stands for everything under its prefix."""
    return fingerprint.startswith(pattern[:-1]) if pattern.endswith(WILDCARD) else fingerprint == pattern


def matches_any(patterns: Iterable[str], fingerprint: str) -> bool:
    return any(matches(pattern, fingerprint) for pattern in patterns)


def policy_name(version: str) -> str:
    """Rows write `v1.2.1` and ARP reports write `1.2.1`."""
    number = version.strip().lstrip("vV")
    return f"v{number}" if number[:1].isdigit() else version.strip()


@dataclass(frozen=True)
class Expected:
    top_n: int = 5
    required: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    acceptable: tuple[str, ...] = ()  # not needed, and no noise
    recall_min: Fraction = Fraction(1)
    noise_max: Fraction = Fraction(1)
    flag_solved: bool | None = None


@dataclass(frozen=True)
class EvalRow:
    """A row under one version of the policy. A written row with `expected_by_policy` makes several."""

    id: str
    place: Place
    input_state: Mapping[str, object]
    observation: str
    expected: Expected
    policy: str = ""
    is_default: bool = True  # scored unless another version is asked for
    tenant: str = ""
    private: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # patterns, by their owner

    @property
    def name(self) -> str:
        return f"{self.id} ({self.policy})" if self.policy else self.id

    @property
    def foreign_patterns(self) -> list[str]:
        return [each for owner, patterns in self.private.items() if owner != self.tenant for each in patterns]

    def request(self) -> dict[str, object]:
        """All that a retriever is told: nothing of what is expected but the length."""
        return {
            "id": self.id,
            "input_state": self.input_state,
            "top_n": self.expected.top_n,
            "policy_version": self.policy or None,
        }


@dataclass(frozen=True)
class Hit:
    fingerprint: str
    tenant: str = ""  # its owner, if it is private
    place: Place | None = None


@dataclass(frozen=True)
class Retrieved:
    hits: tuple[Hit, ...] = ()  # the best first
    flag_solved: bool | None = None  # None where the retriever reports no such flag
    warnings: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()  # forbidden fingerprints that it could never have given


class Retriever(Protocol):
    @property
    def name(self) -> str: ...

    def retrieve(self, row: EvalRow) -> Retrieved:
        """Raises TmbotError where it has no answer, which is not the same as an empty one."""
