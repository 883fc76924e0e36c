"""What a tool answered for one case, whichever tool it was."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from tmbot.base.records import Record, required
from tmbot.base.shapes import COMMIT, constant
from tmbot.holdout.artifact import REPOSITORY, CaseSource
from tmbot.holdout.breaches import breach
from tmbot.model.vocabulary import Dialect


class SupportClass(StrEnum):
    """Derived by the evaluator from facts about the run, and never taken from either file."""

    SUPPORTED = "supported"
    PARTIAL = "partial"
    UNSUPPORTED = "unsupported"

    @classmethod
    def of(cls, dialect: Dialect | None, *, truncated: bool = False) -> "SupportClass":
        """Of a case of reports, by its model. None stands for no readable model."""
        if not dialect:
            return cls.UNSUPPORTED
        return cls.PARTIAL if truncated or dialect is Dialect.FREE_FORM else cls.SUPPORTED


class SourceProvenance(Record):
    """The tool must have run on the case itself: a clean tree of that repository at that commit."""

    status = required(constant("verified"))
    vcs = required(constant("git"))
    worktree = required(constant("clean"))
    repository = required(REPOSITORY)
    commit = required(COMMIT)

    def check_is_of(self, case: CaseSource) -> None:
        for key in ("repository", "commit"):
            found, expected = getattr(self, key), getattr(case, key)
            if found and expected and found != expected:
                breach(self, key, f"`{expected}`")


@dataclass(frozen=True)
class Prediction:
    label: str = ""  # empty if unscored, or for a closing label that is not one of the standard ones
    closes: bool = False
    escalated: bool = False  # a close that the provenance gate held back
    failure: str = ""


@dataclass(frozen=True)
class PredictedCase:
    source: CaseSource
    support: SupportClass
    answers: Mapping[str, Prediction]  # by report or pack
    facts: Mapping[str, object] = field(default_factory=dict)  # repeated in the report
    reports_digest: str = ""
    declared_present: tuple[str, ...] = ()  # packs that a person told the tool about
    declared_absent: tuple[str, ...] = ()
    scan_limits: str = ""
