"""The validation part of a report."""

from collections.abc import Iterator, Sequence

from tmbot.base import limits
from tmbot.base.finding import Finding
from tmbot.base.place import Place
from tmbot.render.report.parts import Group, Item, listed
from tmbot.scorecard import Assessment, Stage


def finding_groups(assessment: Assessment) -> Iterator[Group]:
    change = assessment.change
    title = "New findings" if change else "Findings"
    yield Group(
        Stage.VALIDATION, title, _items(assessment.own_findings), pressing=bool(assessment.failing_findings)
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
    yield Group(Stage.VALIDATION, "Suppressed findings", suppressed)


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
