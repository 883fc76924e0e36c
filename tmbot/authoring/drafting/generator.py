"""What a generator is given, and what it gives back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from tmbot.authoring.survey import Survey, survey_tree
from tmbot.base.finding import Finding
from tmbot.base.tree import Tree
from tmbot.model.companions import EXPORT, PROSE, SIDECAR

PREDICTIONS = "predictions.jsonl"

Files = Mapping[str, bytes]  # by their standard names; the prose is always there


@dataclass(frozen=True)
class Assignment:
    tree: Tree
    name: str
    url: str = ""
    ref: str = ""
    reports: str = ""  # a corpus without its labels, as JSON Lines

    @cached_property
    def survey(self) -> Survey:
        return survey_tree(self.tree, self.name)


@dataclass(frozen=True)
class Repair:
    """A draft that goes back to its generator."""

    number: int  # from 1
    files: Files
    errors: tuple[Finding, ...]


class Generator(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def can_repair(self) -> bool: ...

    @property
    def needs_source(self) -> bool:
        """False for a command that may fetch the repository itself."""
        ...

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        """Raises StageError if there is no draft."""
        ...


def remove_stale(folder: Path, written: Collection[str]) -> None:
    """In a folder of results, an earlier draft's files would pass for this one's."""
    for name in {PROSE, SIDECAR, EXPORT, PREDICTIONS}.difference(written):
        (folder / name).unlink(missing_ok=True)
