"""What the page writes between the lines of a model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tmbot.base.place import Place
from tmbot.base.text import capitalized, counted, listed
from tmbot.history.score import State
from tmbot.render.annotations import Annotation
from tmbot.render.report.edits import direction
from tmbot.render.report.parts import titled
from tmbot.scorecard import Assessment

_ROUTES = {State.BACKED: "Backs", State.ESCALATED: "Escalates"}
_MOST_NAMED = 8


@dataclass(frozen=True)
class Note:
    place: Place
    style: str
    title: str
    message: str


def notes_by_line(assessment: Assessment, annotations: Iterable[Annotation]) -> dict[int, list[Note]]:
    model = assessment.model
    found = (
        Note(each.place, each.severity, f"{capitalized(each.severity)}: {each.title}", each.message)
        for each in annotations
    )
    notes = defaultdict(list)
    for note in (*found, *_of_change(assessment), *_routes(assessment)):
        if lines := model.lines_of(note.place):
            notes[min(lines.start, len(model.lines))].append(note)
    return dict(notes)


def _of_change(assessment: Assessment) -> Iterator[Note]:
    """Its edits, and the findings that it does not answer for."""
    if not (change := assessment.change):
        return
    for edit in change.claims:
        if edit.after and edit.needs_review:
            title = f"{capitalized(edit.kind)}, and {direction(edit)}"
            yield Note(edit.after.place, "edit", title, capitalized("; ".join(edit.reasons)))
    for old in change.findings.old:
        yield Note(old.place, "note", f"Old {old.severity}: {old.rule}", old.message)


def _routes(assessment: Assessment) -> Iterator[Note]:
    """Whoever follows a mark of the timeline finds its advisory beside the claim."""
    for state, verb in _ROUTES.items():
        routed = defaultdict(list)
        for result in assessment.vulnerabilities(state):
            if claim := result.routing.claim:
                routed[claim.place].append(f"{titled(result)} [{result.certainty}]")
        for place, names in routed.items():
            yield Note(
                place,
                state,
                f"{verb} {counted(len(names), 'advisory', 'advisories')}",
                f"{listed(names, _MOST_NAMED)}.",
            )
