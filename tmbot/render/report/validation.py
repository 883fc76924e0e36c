"""The validation part of a report."""

from collections.abc import Iterator, Sequence

from tmbot.base import limits
from tmbot.base.finding import Finding, Severity
from tmbot.base.outcome import Outcome
from tmbot.base.place import Place
from tmbot.base.text import counted, listed
from tmbot.config import CONFIG_PATHS
from tmbot.render.report.commands import command
from tmbot.render.report.parts import NOTHING_READ, Group, Item, StageView
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import (
    Json,
    finding_json,
)


def _groups(assessment: Assessment) -> Iterator[Group]:
    change = assessment.change
    title = "New findings" if change else "Findings"
    yield Group(
        Stage.VALIDATION,
        title,
        _items(assessment.own_findings),
        pressing=bool(assessment.failing_findings),
        is_notable=True,
    )
    if change:
        mended = [Item(f"`{finding.rule}`: {finding.message}") for finding in change.findings.mended]
        yield Group(Stage.VALIDATION, "Mended findings", mended)
        yield Group(Stage.VALIDATION, "Findings that the base has too", _items(change.findings.old))
    suppressed = [
        Item(
            f"`{entry.finding.rule}`: {entry.finding.message}",
            entry.finding.place,
            (Item(f"Reason: {entry.reason}"),),
        )
        for entry in assessment.validation.suppressed
    ]
    yield Group(Stage.VALIDATION, "Suppressed findings", suppressed, is_notable=True)


def _items(findings: Sequence[Finding]) -> list[Item]:
    items = [_item(finding) for finding in findings[: limits.FINDINGS]]
    if beyond := len(findings) - len(items):
        items.append(Item(f"{beyond:,} more are over the limit of {limits.FINDINGS:,}, and are not listed."))
    return items


def _item(finding: Finding) -> Item:
    text = f"{finding.severity} `{finding.rule}`: {finding.message}"
    return Item(text, finding.place, (Item(finding.remedy), *_related(finding.related)))


def _related(places: Sequence[Place]) -> Iterator[Item]:
    """One line for each file."""
    for path in dict.fromkeys(place.path for place in places):
        first, *rest = (place for place in places if place.path == path)
        lines = [str(line) for line in sorted({place.line for place in rest} - {first.line})]
        noun = "lines" if len(lines) > 1 else "line"
        also = f", and {noun} {listed(lines, len(lines))}" if lines else ""
        yield Item(f"See this line too{also}.", first)


def _summary(assessment: Assessment) -> str:
    validation, change = assessment.validation, assessment.change
    counts = {
        severity: sum(each.severity is severity for each in assessment.own_findings) for severity in Severity
    }
    new = "new " if change else ""
    parts = [counted(count, f"{new}{severity}") for severity, count in counts.items() if count]
    extras = {
        "mended": len(change.findings.mended) if change else 0,
        "old": len(change.findings.old) if change else 0,
        "suppressed": len(validation.suppressed),
        "turned off": validation.turned_off,
    }
    own = ", ".join(parts) or f"no {new}findings"
    tally = ", ".join([own, *(f"{count:,} {name}" for name, count in extras.items() if count)])
    return tally if assessment.model.can_settle_a_report else f"{NOTHING_READ}; {tally}"


def _failures(assessment: Assessment) -> Iterator[str]:
    change = assessment.change
    if change and change.deletes_model:
        yield "this change deletes it"
    elif failing := assessment.failing_findings:
        noun = "error" if all(finding.severity is Severity.ERROR for finding in failing) else "finding"
        yield f"it has {counted(len(failing), f'new {noun}' if change else noun)}"


def _steps(assessment: Assessment) -> Iterator[Item]:
    if not assessment.model.can_settle_a_report and not assessment.failing_findings:
        yield Item(
            "Say what the project guarantees, and what is out of scope, each under a heading of its own. "
            f"If it does, correct how it was read with {command(assessment, 'review')}. "
            f"If this is not the model, name the right file under `models:` in {CONFIG_PATHS[0]}.",
            assessment.model.place(),
        )


def _json(assessment: Assessment) -> Json:
    validation = assessment.validation

    def messages(severity: Severity) -> list[str]:
        return [
            f"{finding.rule}: {finding.message}"
            for finding in validation.shown
            if finding.severity is severity
        ]

    return {
        "present": not (assessment.change and assessment.change.deletes_model),
        "ok": assessment.stages[Stage.VALIDATION].objection is Outcome.PASS,
        "findings": [finding_json(finding) for finding in validation.shown],
        "omitted": len(validation.findings) - len(validation.shown),
        "suppressed": [
            finding_json(entry.finding) | {"reason": entry.reason} for entry in validation.suppressed
        ],
        "turned_off": validation.turned_off,
        "errors": messages(Severity.ERROR),
        "warnings": messages(Severity.WARNING),
    }


VIEW = StageView(_summary, _groups, _json, _failures, _steps)
