"""A scorecard as one page."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tmbot.base.place import Place
from tmbot.base.text import fold
from tmbot.model.threat_model import Section, ThreatModel
from tmbot.model.vocabulary import Basis
from tmbot.render.annotations import Annotation
from tmbot.render.html.listing import SourceListing
from tmbot.render.html.margin import notes_of
from tmbot.render.html.timeline import Lane, Timeline, timeline_of
from tmbot.render.report.change import change_groups
from tmbot.render.report.history import explained, reservations
from tmbot.render.report.outline import Presentation, ReportOutline
from tmbot.render.report.parts import Group, cited, quoted
from tmbot.scorecard import Assessment, Stage
from tmbot.views.templates import fill

_PARTS = {Stage.HISTORY: "history", Stage.GAPS: "gaps"}  # the other stages are under "findings"


@dataclass(frozen=True)
class Cell:
    status: str
    place: Place


@dataclass(frozen=True)
class Matrix:
    """The shorter of its two sides gives the columns."""

    corner: str
    columns: list[str]
    rows: dict[str, dict[str, Cell]]


@dataclass(frozen=True)
class ModelView:
    key: str  # which each of its anchors begins with
    model: ThreatModel
    outline: ReportOutline
    parts: dict[str, list[tuple[str, Group]]]  # by the part of the page that lists them, each with its anchor
    listing: SourceListing
    provenance: list[tuple[Section, Counter[Basis]]]
    bases: list[Basis]  # those that the model uses
    matrix: Matrix | None
    timeline: Timeline | None


def render_html(shown: Presentation) -> str:
    views = [
        _view(f"m{number}", assessment, outline, shown.annotations)
        for number, (assessment, outline) in enumerate(shown.outlines, 1)
    ]
    helpers = {
        "cited": cited,
        "quoted": quoted,
        "explained": explained,
        "reservations": reservations,
        "Lane": Lane,
    }
    return fill("render/html/report.html", scorecard=shown.scorecard, views=views, **helpers)


def _view(
    key: str, assessment: Assessment, outline: ReportOutline, annotations: Iterable[Annotation]
) -> ModelView:
    model, timeline = assessment.model, timeline_of(assessment)
    used = {tag.provenance.basis for tag in model.tags}
    return ModelView(
        key,
        model,
        outline,
        _parts(key, assessment, outline, timeline),
        SourceListing(model, notes_of(assessment, annotations, timeline), key),
        _provenance(model),
        [basis for basis in reversed(Basis) if basis in used],
        _matrix(model),
        timeline,
    )


def _parts(
    key: str, assessment: Assessment, outline: ReportOutline, timeline: Timeline | None
) -> dict[str, list[tuple[str, Group]]]:
    """A group that only lists vulnerabilities is left out, since the page has each of them in full."""
    of_change = {group.title for group in change_groups(assessment.change)} if assessment.change else ()
    shown = {mark.advisory.result.past.id for mark in timeline.marks} if timeline else set()
    parts = defaultdict(list)
    for number, group in enumerate(outline.groups, 1):
        part = "change" if group.title in of_change else _PARTS.get(group.stage, "findings")
        if part != "history" or not all(item.text.split(" ")[0].rstrip(":") in shown for item in group.items):
            parts[part].append((f"{key}-G{number}", group))
    return dict(parts)


def _provenance(model: ThreatModel) -> list[tuple[Section, Counter[Basis]]]:
    starts = [section.lines.start for section in model.sections]
    counts: list[Counter[Basis]] = [Counter() for _ in starts]
    for tag in model.tags:
        if index := bisect_right(starts, tag.line):
            counts[index - 1][tag.provenance.basis] += 1
    return [(section, count) for section, count in zip(model.sections, counts, strict=True) if count]


def _matrix(model: ThreatModel) -> Matrix | None:
    components: dict[str, dict[str, Cell]] = defaultdict(dict)
    dimensions: dict[str, dict[str, Cell]] = defaultdict(dict)
    for table in model.document.tables:
        columns = [
            next((index for index, title in enumerate(table.columns) if word in fold(title)), None)
            for word in ("component", "dimension", "status")
        ]
        for row in table.rows if None not in columns else ():
            component, dimension, status = (
                row.cells[index].strip("`") for index in columns if index is not None
            )
            components[component][dimension] = dimensions[dimension][component] = Cell(
                status, model.place(row.line)
            )
    if len(components) > len(dimensions):
        return Matrix("Component", list(dimensions), dict(components))
    return Matrix("Dimension", list(components), dict(dimensions)) if components else None
