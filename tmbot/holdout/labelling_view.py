"""What the organizer is told while the labels are collected."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tmbot.base.text import counted
from tmbot.holdout.breaches import breach_lines, remark_json
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.merge import Reviewed
from tmbot.holdout.predicted_case import SupportClass
from tmbot.holdout.steps_view import notes_section
from tmbot.holdout.task import FORMAT_VERSION
from tmbot.holdout.template import NewCase
from tmbot.views.page import Page, PageSection


def cases_page(cases: Sequence[NewCase]) -> Page:
    rows = [
        [case.frozen.id, str(len(case.frozen.reports)), case.origin.support or "not known", case.source]
        for case in cases
    ]
    counting = sum(
        len(case.frozen.reports) for case in cases if case.origin.support is SupportClass.SUPPORTED
    )
    total = counted(sum(len(case.frozen.reports) for case in cases), "report")
    title = f"{total} in {counted(len(cases), 'case')}; {counting} can count towards a headline"
    remarks = [f"{case.frozen.id}: {remark}" for case in cases for remark in _remarks(case)]
    return [
        PageSection(title, rows=[["Case", "Reports", "Class", "From"], *rows]),
        *_section("Notes", remarks),
    ]


def sheets_page(template: Manifest, files: Sequence[Path]) -> Page:
    first, second, *copy = files
    reports = counted(sum(len(case.frozen.reports) for case in template.cases), "report")
    lines = [
        f"Send {first} to one reviewer and {second} to the other.",
        *(f"{path} has the cases without labels, for `tmbot holdout predict`." for path in copy),
        f"When they are back, run `tmbot holdout merge {template.artifact.path} {first.parent}`.",
    ]
    return [PageSection(f"Wrote two sheets of {reports}", lines), *_still_blank(template)]


def sheets_json(template: Manifest, files: Sequence[Path]) -> dict[str, object]:
    return {"schema_version": FORMAT_VERSION, "files": list(map(str, files)), **_blanks_json(template)}


def waiting_page(reviewed: Reviewed, sheet: Path) -> Page:
    asked = "to settle those" if reviewed.disagreements else "for their declarations"
    lines = [
        f"Send {sheet} to the adjudicator {asked}.",
        "When it is back, merge again with all three sheets.",
    ]
    return [
        PageSection(f"{_agreement(reviewed)}. There is no manifest yet", lines),
        *_still_blank(reviewed.template),
    ]


def merged_page(reviewed: Reviewed, manifest: Manifest) -> Page:
    path = manifest.artifact.path
    lines = [f"{_agreement(reviewed)}.", f"Next, run `tmbot holdout review {path} --blind-copy cases.json`."]
    return [PageSection(f"Wrote {path}", lines), *notes_section(manifest)]


def merge_json(
    reviewed: Reviewed, sheet: Path | None = None, manifest: Manifest | None = None
) -> dict[str, object]:
    return {
        "schema_version": FORMAT_VERSION,
        "report_count": len(reviewed.first.labels),
        "disagreements": reviewed.disagreements,
        "adjudicator_sheet": sheet and str(sheet),
        "manifest": manifest and manifest.artifact.path,
        **_blanks_json(reviewed.template),
    }


def _remarks(case: NewCase) -> Iterator[str]:
    if obstacle := case.origin.obstacle:
        verdict = "cannot count" if case.origin.support else "may not count"
        yield f"It {verdict} towards a headline: {obstacle.rstrip('.')}."
    if not (case.frozen.repository and case.frozen.commit):
        yield "Fill in its `repository` and `commit`: a case is the top of a repository on github.com."
    yield from case.notes


def _agreement(reviewed: Reviewed) -> str:
    total = counted(len(reviewed.first.labels), "report")
    return f"The reviewers disagree on {len(reviewed.disagreements)} of {total}"


def _still_blank(template: Manifest) -> list[PageSection]:
    return _section("Still for you to fill in", list(breach_lines(template.breaches_besides_labels)))


def _blanks_json(template: Manifest) -> dict[str, object]:
    return {"breaches": [remark_json(fault) for fault in template.breaches_besides_labels]}


def _section(title: str, lines: Sequence[str]) -> list[PageSection]:
    return [PageSection(title, lines)] if lines else []
