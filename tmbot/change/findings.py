"""Which findings a change answers for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tmbot.base.finding import Finding


@dataclass(frozen=True)
class FindingChanges:
    new: tuple[Finding, ...] = ()
    old: tuple[Finding, ...] = ()
    mended: tuple[Finding, ...] = ()  # at their places in the base


def split_findings(base: Sequence[Finding], head: Sequence[Finding]) -> FindingChanges:
    old, new = _partition(head, base)
    return FindingChanges(new, old, mended=_partition(base, head)[1])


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
