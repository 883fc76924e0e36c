"""All that a change does to one model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tmbot.change.claims import ClaimChange
from tmbot.change.findings import FindingChanges
from tmbot.change.flips import HistoryChange
from tmbot.change.guard import GuardedEdit
from tmbot.change.stakes import Stake
from tmbot.change.ties import TouchedClaim, TouchedFix


@dataclass(frozen=True)
class Change:
    base_commit: str = ""
    edits_model: bool = False  # its prose, sidecar or export
    deletes_model: bool = False
    edits_corrections: bool = False  # which say how the model is read
    claims: tuple[ClaimChange, ...] = ()
    guarded: tuple[GuardedEdit, ...] = ()
    stakes: Mapping[ClaimChange, tuple[Stake, ...]] = field(default_factory=dict)
    findings: FindingChanges = field(default_factory=FindingChanges)
    history: HistoryChange = field(default_factory=HistoryChange)
    touched: tuple[TouchedClaim, ...] = ()
    fixes: tuple[TouchedFix, ...] = ()
    ignored_edits: tuple[str, ...] = ()  # what it edits that the check takes from the base
    loosenings: tuple[str, ...] = ()  # how those edits make later checks ask for less

    @property
    def needs_review(self) -> bool:
        edits_check = self.edits_corrections or bool(self.loosenings)
        return edits_check or any(edit.needs_review for edit in self.claims)

    @property
    def concerns_model(self) -> bool:
        return (
            self.edits_model
            or self.edits_corrections
            or any((self.findings.new, self.findings.mended, self.touched, self.fixes, self.ignored_edits))
        )
