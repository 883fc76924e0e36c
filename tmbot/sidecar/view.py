"""What `tmbot model sidecar`, `export` and `compat` print."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tmbot.base.finding import Finding, Severity
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, squeeze
from tmbot.model.threat_model import ThreatModel
from tmbot.sidecar.deriving import Derivation, Omission
from tmbot.views.shapes import (
    finding_json,
    model_json,
    outcome_json,
    place_json,
)

_MOST_LINES = 6


def derivation_json(derivation: Derivation, model: ThreatModel, written: str) -> dict[str, object]:
    omissions = [
        {
            **place_json(one.place),
            "key": one.key,
            "name": one.name,
            "fields": one.fields,
        }
        for one in derivation.omissions
    ]
    return {
        "schema_version": 1,
        "model": model_json(model),
        "path": written,
        "records": derivation.records,
        "omissions": omissions,
    }


def derivation_text(derivation: Derivation, model: ThreatModel, written: str) -> str:
    lines = [f"Wrote {written}: {counted(derivation.records, 'record')} from {model.path}."]
    if derivation.omissions:
        lines += ["", "These were not found in the prose, and are left out:"]
        lines += _by_list(derivation.omissions)
        lines += ["", "State them in the prose and derive again with --force, or add them to the sidecar."]
    return "\n".join(lines)


def _by_list(omissions: tuple[Omission, ...]) -> list[str]:
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for omission in omissions:
        for field in omission.fields:
            places[omission.key][field].append(omission.place.line)
    width = max(len(field) for fields in places.values() for field in fields)
    lines = []
    for key, fields in places.items():
        lines += [f"  {key}", *(f"    {field:{width}}  {_lines(at)}" for field, at in fields.items())]
    return lines


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _MOST_LINES} more" if len(numbers) > _MOST_LINES else ""
    noun = "lines" if len(numbers) > 1 else "line"
    return f"{noun} {', '.join(map(str, numbers[:_MOST_LINES]))}{more}"


def compat_text(edges: int, findings: Sequence[Finding]) -> str:
    errors, warnings = (_count(findings, severity) for severity in (Severity.ERROR, Severity.WARNING))
    counts = f"{counted(edges, 'edge')}, {counted(errors, 'error')}, {counted(warnings, 'warning')}"
    return "\n".join(
        [*_finding_lines(findings), "", f"Compatibility {'failed' if errors else 'passed'}: {counts}."]
    )


def compat_json(edges: int, findings: Sequence[Finding]) -> dict[str, object]:
    return {
        "schema_version": 1,
        **outcome_json(outcome_of(findings)),
        "edges": edges,
        "findings": list(map(finding_json, findings)),
    }


def export_text(path: str, findings: Sequence[Finding], *, written: bool) -> str:
    ending = f"Wrote {path}." if written else f"Did not write {path}. Mend the sidecar, or add --force."
    return "\n".join([*_finding_lines(findings, remedies=False), ending])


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


def _finding_lines(findings: Iterable[Finding], *, remedies: bool = True) -> Iterator[str]:
    for finding in findings:
        yield squeeze(f"{finding.place}: {finding.severity}: {finding.message} [{finding.rule}]")
        yield from (f"    see {place}" for place in finding.related)
        if remedies and finding.severity is not Severity.NOTE:
            yield f"    {finding.remedy}"
