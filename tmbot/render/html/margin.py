"""What the page writes after a passage of a model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tmbot.base.place import Place
from tmbot.base.text import capitalized
from tmbot.render.annotations import Annotation
from tmbot.render.html.timeline import Lane, Mark, Timeline
from tmbot.scorecard import Assessment, Stage

_SEVERITIES = {Lane.CLOSED: "error", Lane.EXPOSED: "warning"}


class NoteKind(NamedTuple):
    """Notes of one kind on one passage are folded together."""

    style: str
    title: str
    part: str  # the anchor of the part of the page that lists it, which is the way back


class Note(NamedTuple):
    place: Place
    kind: NoteKind
    message: str
    mark: Mark | None = None  # if it is about an advisory


def notes_of(
    assessment: Assessment, annotations: Iterable[Annotation], timeline: Timeline | None
) -> list[Note]:
    on_the_model = dict.fromkeys((*_of_annotations(annotations), *_of_change(assessment)))
    return [*on_the_model, *_of_marks(timeline.marks if timeline else ())]


def _of_annotations(annotations: Iterable[Annotation]) -> Iterator[Note]:
    """Those of the history are left to its marks, which know their advisories."""
    for each in annotations:
        if each.stage is not Stage.HISTORY:
            part = "change" if each.stage is Stage.CHANGE else "findings"
            kind = NoteKind(each.severity, f"{capitalized(each.severity)}: {each.title}", part)
            yield Note(each.place, kind, each.message)


def _of_change(assessment: Assessment) -> Iterator[Note]:
    """Its edits, the backings that they cost, and the findings that it does not answer for."""
    if not (change := assessment.change):
        return
    for edit in change.claims:
        if edit.after and edit.effect != "neutral":
            kind = NoteKind(
                "edit", f"{capitalized(edit.kind)}, and {edit.effect.replace('-', ' ')}", "change"
            )
            yield Note(edit.after.place, kind, capitalized("; ".join(edit.reasons)))
    for flip in change.history.flips:
        if flip.fails and not flip.is_new_miss and flip.cause and flip.cause.after:
            yield Note(flip.cause.after.place, NoteKind("error", "No longer backs", "change"), flip.id)
    for old in change.findings.old:
        yield Note(old.place, NoteKind("note", f"Old {old.severity}: {old.rule}", "findings"), old.message)


def _of_marks(marks: Iterable[Mark]) -> Iterator[Note]:
    """Whoever follows a mark of the timeline finds its advisory after the claim."""
    for mark in marks:
        if mark.match:
            kind = NoteKind(_SEVERITIES.get(mark.lane, mark.lane.key), mark.lane.verb, "history")
            yield Note(mark.match.claim.place, kind, mark.match.evidence, mark)
