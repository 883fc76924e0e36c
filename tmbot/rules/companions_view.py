"""What `tmbot model export` and `tmbot model compat` print."""

from collections.abc import Iterable, Iterator, Sequence

from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, squeeze
from tmbot.rules.finding import Finding, Severity
from tmbot.views.shapes import (
    finding_json,
    outcome_json,
)


def compat_text(edges: int, findings: Sequence[Finding]) -> str:
    errors, warnings = (_count(findings, severity) for severity in (Severity.ERROR, Severity.WARNING))
    counts = f"{counted(edges, 'edge')}, {counted(errors, 'error')}, {counted(warnings, 'warning')}"
    return "\n".join([*_lines(findings), "", f"Compatibility {'failed' if errors else 'passed'}: {counts}."])


def compat_json(edges: int, findings: Sequence[Finding]) -> dict[str, object]:
    return {
        "schema_version": 1,
        **outcome_json(outcome_of(findings)),
        "edges": edges,
        "findings": list(map(finding_json, findings)),
    }


def export_text(path: str, findings: Sequence[Finding], *, written: bool) -> str:
    ending = f"Wrote {path}." if written else f"Did not write {path}. Mend the sidecar, or add --force."
    return "\n".join([*_lines(findings, remedies=False), ending])


def export_json(
    path: str, findings: Sequence[Finding], unfilled: Sequence[str], *, written: bool
) -> dict[str, object]:
    return {
        "schema_version": 1,
        **outcome_json(outcome_of(findings)),
        "path": path,
        "written": written,
        "unfilled": list(unfilled),
        "findings": list(map(finding_json, findings)),
    }


def outcome_of(findings: Iterable[Finding]) -> Outcome:
    return Outcome.FAIL if _count(findings, Severity.ERROR) else Outcome.PASS


def _count(findings: Iterable[Finding], severity: Severity) -> int:
    return sum(finding.severity is severity for finding in findings)


def _lines(findings: Iterable[Finding], *, remedies: bool = True) -> Iterator[str]:
    for finding in findings:
        yield squeeze(f"{finding.place}: {finding.severity}: {finding.message} [{finding.rule}]")
        yield from (f"    see {place}" for place in finding.related)
        if remedies and finding.severity is not Severity.NOTE:
            yield f"    {finding.remedy}"
