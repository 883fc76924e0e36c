"""Which findings a change answers for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tmbot.base.finding import Finding
from tmbot.rules.validation import Validation


@dataclass(frozen=True)
class FindingChanges:
    new: tuple[Finding, ...] = ()
    old: tuple[Finding, ...] = ()
    mended: tuple[Finding, ...] = ()  # at their places in the base
    edits_suppressions: bool = False


def split_findings(base: Validation | None, head: Validation) -> FindingChanges:
    if not base:
        return FindingChanges(head.findings)
    old, new = _partition(head.findings, base.findings)
    before, after = ([(each.rules, each.reason) for each in side.suppressions] for side in (base, head))
    return FindingChanges(new, old, _partition(base.findings, head.findings)[1], before != after)


def _partition(
    findings: Sequence[Finding], others: Sequence[Finding]
) -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """Those that `others` has too, and the rest. A second fault of the same kind is not the first."""
    unmatched = Counter((finding.identity, finding.severity) for finding in others)
    shared: list[Finding] = []
    own: list[Finding] = []
    for finding in findings:
        key = finding.identity, finding.severity
        (shared if unmatched[key] > 0 else own).append(finding)
        unmatched[key] -= 1
    return tuple(shared), tuple(own)
