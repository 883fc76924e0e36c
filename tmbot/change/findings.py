"""Which findings a change answers for."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from tmbot.base.finding import Finding
from tmbot.rules.validation import Validation

_LINES = re.compile(r"(?::L?|#L|\blines? )\d+(?:[-–]L?\d+)?")


@dataclass(frozen=True)
class FindingChanges:
    new: tuple[Finding, ...] = ()
    old: tuple[Finding, ...] = ()
    mended: tuple[Finding, ...] = ()  # at their places in the base
    edits_suppressions: bool = False
    adds_suppression: bool = False  # or widens one to the whole model


def split_findings(base: Validation | None, head: Validation, shifted: Container[str] = ()) -> FindingChanges:
    """`shifted` is the files that have changed under a model that has not."""
    if not base:
        return FindingChanges(head.findings)
    new, gone = _unmatched(head.findings, base.findings), _unmatched(base.findings, head.findings)
    # What is left on both sides may be one fault, at another line.
    new, gone = _unmatched(new, gone, _wherever), _unmatched(gone, new, _wherever)
    still_wrong = {_citation(finding) for finding in head.findings} - {""}
    mended = tuple(
        finding
        for finding in gone
        if _citation(finding) not in still_wrong
        if not (_citation(finding) and not finding.fix and any(at.path in shifted for at in finding.related))
    )
    old = tuple((Counter(head.findings) - Counter(new)).elements())
    before, after = ([(each.rules, each.reason) for each in side.suppressions] for side in (base, head))
    adds = bool(_suppressed(head) - _suppressed(base))
    return FindingChanges(new, old, mended, adds or before != after, adds)


def _suppressed(side: Validation) -> Counter[tuple[str, bool]]:
    return Counter((rule, each.scope is None) for each in side.suppressions for rule in each.rules)


def _unmatched(
    findings: Sequence[Finding],
    others: Sequence[Finding],
    identity: Callable[[Finding], object] = lambda finding: finding.identity,
) -> tuple[Finding, ...]:
    """A second fault of the same kind is not the first."""
    spare = Counter((identity(finding), finding.severity) for finding in others)
    own = []
    for finding in findings:
        key = identity(finding), finding.severity
        spare[key] -= 1
        if spare[key] < 0:
            own.append(finding)
    return tuple(own)


def _wherever(finding: Finding) -> tuple[str, str]:
    rule, subject = finding.identity
    return rule, _LINES.sub("", subject)


def _citation(finding: Finding) -> str:
    """The `file:line` that it is about, if any."""
    first = finding.subject.partition(" ")[0]
    return first if _LINES.search(first) else ""
