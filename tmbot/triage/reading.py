"""What a reader is given, and what it may say."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from tmbot.base.certainty import Certainty
from tmbot.base.progress import Progress, silent
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel


@dataclass(frozen=True)
class Report:
    """All that a reader sees. Ids, dates and file names would give the outcome away."""

    title: str
    body: str
    is_private: bool = field(default=False, compare=False)  # nothing that quotes it may be cached

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.body}".strip()


@dataclass(frozen=True)
class Match:
    claim: Claim
    evidence: str  # why the claim fits, in a sentence that quotes the report
    certainty: Certainty = Certainty.GUESSED


class Stance(StrEnum):
    """What a reader says of a claim. Only the first can close or back a report."""

    APPLIES = "applies"
    DOUBTFUL = "doubtful"
    EXCEPTION_HOLDS = "exception_holds"
    TO_CHECK = "to_check"


class ClaimReading(NamedTuple):
    stance: Stance
    claim: Claim | None  # None if the model has no such claim
    claim_quote: str
    report_quote: str
    why: str


@dataclass(frozen=True)
class Reading:
    applies: tuple[Match, ...] = ()  # best first
    exposed_to: tuple[Match, ...] = ()  # claims that a person could cite against it; they never close
    bare_label: str = ""  # a disposition that cites no claim, as a user's own command gives
    failure: str = ""  # why the report could not be read; it is then unscored
    unknown_answer: str = ""  # with a failure: what was said in place of a disposition
    notes: tuple[str, ...] = ()  # what limits this reading
    truncated: bool = False  # the reader was shown only part of the model
    certainty: Certainty = Certainty.GUESSED  # of a bare label, or that no claim applies
    exception_holds: tuple[Match, ...] = ()  # claims that would fit, but for an exception of their own
    to_check: tuple[str, ...] = ()  # facts that the report leaves out, and that the answer turns on
    no_flaw: str = ""  # why the report shows no flaw at all, if it does not
    citations: tuple[ClaimReading, ...] = ()  # as checked, so that the reading can be recorded
    tokens: int = 0  # what an LLM charged for it


class Identity(NamedTuple):
    """Which reader this is, beyond tmbot's own code. A holdout signs it, and a recorded reading names it."""

    title: str  # fit to publish
    settings: tuple[object, ...] = ()  # all else that can change a reading; only a digest of it is kept


class Reader(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> Identity: ...

    @property
    def is_deterministic(self) -> bool: ...

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        """One reading for each report, in order. Trouble with one report is that reading's `failure`.

        A different `repeat` asks for an independent reading, not a cached one.
        """
        ...
