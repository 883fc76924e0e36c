"""A scorecard as one page."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tmbot.base.text import fold
from tmbot.model.threat_model import Section, ThreatModel
from tmbot.model.vocabulary import Basis
from tmbot.render.annotations import Annotation
from tmbot.render.html.margin import Note, notes_by_line
from tmbot.render.html.timeline import Timeline, timeline_of
from tmbot.render.report.change import change_groups
from tmbot.render.report.outline import Presentation, ReportOutline
from tmbot.render.report.parts import Group, cited
from tmbot.scorecard import Assessment, Stage
from tmbot.views.templates import fill

_PARTS = {Stage.HISTORY: "history", Stage.GAPS: "gaps"}  # the other stages are under "findings"


@dataclass(frozen=True)
class Cell:
    status: str
    line: int


@dataclass(frozen=True)
class Matrix:
    dimensions: list[str]
    components: dict[str, dict[str, Cell]]


@dataclass(frozen=True)
class ModelView:
    model: ThreatModel
    outcome: str
    outline: ReportOutline
    parts: dict[str, list[Group]]  # by the part of the page that lists them
    notes: dict[int, list[Note]]  # by line
    headings: set[int]  # the lines that begin a section
    provenance: list[tuple[Section, Counter[Basis]]]
    bases: list[Basis]  # those that the model uses
    matrix: Matrix | None
    timeline: Timeline | None


def render_html(shown: Presentation) -> str:
    views = [_view(assessment, outline, shown.annotations) for assessment, outline in shown.outlines]
    return fill("render/html/report.html", scorecard=shown.scorecard, views=views, cited=cited)


def _view(assessment: Assessment, outline: ReportOutline, annotations: Iterable[Annotation]) -> ModelView:
    model = assessment.model
    used = {tag.provenance.basis for tag in model.tags}
    return ModelView(
        model,
        assessment.outcome,
        outline,
        _parts(assessment, outline),
        notes_by_line(assessment, annotations),
        {section.lines.start for section in model.sections},
        _provenance(model),
        [basis for basis in reversed(Basis) if basis in used],
        _matrix(model),
        timeline_of(assessment),
    )


def _parts(assessment: Assessment, outline: ReportOutline) -> dict[str, list[Group]]:
    of_change = {group.title for group in change_groups(assessment.change)} if assessment.change else ()
    parts = defaultdict(list)
    for group in outline.groups:
        parts["change" if group.title in of_change else _PARTS.get(group.stage, "findings")].append(group)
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
    for table in model.document.tables:
        columns = [
            next((index for index, title in enumerate(table.columns) if word in fold(title)), None)
            for word in ("component", "dimension", "status")
        ]
        for row in table.rows if None not in columns else ():
            component, dimension, status = (
                row.cells[index].strip("`") for index in columns if index is not None
            )
            components[component][dimension] = Cell(status, row.line)
    dimensions = dict.fromkeys(dimension for cells in components.values() for dimension in cells)
    return Matrix(list(dimensions), dict(components)) if components else None
