"""A model's whole report, in the order that it is read."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.outcome import Outcome
from tmbot.base.text import counted, listed
from tmbot.config import CONFIG_PATHS
from tmbot.render.report.gaps import provenance_mix
from tmbot.render.report.parts import Group, Item, view_of
from tmbot.render.report.todo import next_steps
from tmbot.render.report.verdict import Row, rows, shown_outcome, verdict
from tmbot.scorecard import Assessment, Scorecard, Stage

if TYPE_CHECKING:
    from tmbot.render.annotations import Annotation

_MOST_OTHERS = 5


class ReportOutline(NamedTuple):
    verdict: str
    outcome: Outcome | None  # as the verdict puts it: None for what fails nothing, and is no pass either
    consequences: list[Item]
    rows: list[Row]
    steps: list[Item]
    groups: list[Group]  # the pressing ones first; none is empty
    about: str


class Presentation:
    """A scorecard, with what its views share. That is worked out once, however many are drawn."""

    def __init__(self, scorecard: Scorecard) -> None:
        self.scorecard = scorecard

    def as_typed(self, folder: str, dataset: str) -> "Presentation":
        """With commands that work from wherever this one was typed, in place of the repository's top."""
        assessments = tuple(
            each._replace(whereabouts=each.whereabouts._replace(folder=folder, dataset=dataset))
            for each in self.scorecard.assessments
        )
        return Presentation(self.scorecard._replace(assessments=assessments))

    @cached_property
    def outlines(self) -> list[tuple[Assessment, ReportOutline]]:
        has_origin = bool(self.scorecard.repo)
        return [(each, _outline_of(each, has_origin)) for each in self.scorecard.assessments]

    @cached_property
    def annotations(self) -> "list[Annotation]":
        from tmbot.render.annotations import annotations_of

        return annotations_of(self.scorecard)


def _outline_of(assessment: Assessment, has_origin: bool) -> ReportOutline:
    model = assessment.model
    # What the change does is read first, and what is merely left open last.
    stages = sorted(assessment.stages, key=lambda stage: (stage is not Stage.CHANGE, stage is Stage.GAPS))
    groups = [group for stage in stages for group in view_of(stage).groups(assessment)]
    properties, closing = len(model.properties), len(model.closing_claims)
    guessed = len(assessment.guessed_claims)
    by_guess = f" For {guessed:,} of them, that is guessed from the wording." if guessed else ""
    about = (
        f"The model is `{model.path}`, chosen because {assessment.chosen_because}.",
        f"It is in the {model.dialect} dialect, with {counted(properties, 'property', 'properties')} "
        f"and {counted(closing, 'claim')} that could close a report.{by_guess}",
        provenance_mix(assessment),
    )
    return ReportOutline(
        verdict(assessment),
        shown_outcome(assessment),
        [*_reassurance(assessment), *_consequences(assessment), *_other_models(assessment)],
        rows(assessment),
        next_steps(assessment, has_origin=has_origin),
        sorted((group for group in groups if group.items), key=lambda group: not group.pressing),
        " ".join(about),
    )


def _reassurance(assessment: Assessment) -> list[Item]:
    return [] if shown_outcome(assessment) else [Item("Nothing here fails the check.")]


def _consequences(assessment: Assessment) -> list[Item]:
    if not assessment.change:
        return []
    from tmbot.render.report.change import consequences
    from tmbot.render.report.code import closest_fixes
    from tmbot.render.report.review import review_notes

    return [*review_notes(assessment), *consequences(assessment.change), *closest_fixes(assessment.change)]


def _other_models(assessment: Assessment) -> Iterator[Item]:
    if prose := [f"`{other.path}`" for other in assessment.others if not other.tool]:
        yield Item(
            f"Found too, and not checked: {listed(prose, _MOST_OTHERS)}. "
            f"To check more than one model, list them all under `models:` in {CONFIG_PATHS[0]}."
        )
    if unread := [f"`{other.path}` ({other.tool})" for other in assessment.others if other.tool]:
        yield Item(f"Found too, in a format that tmbot does not read: {listed(unread, _MOST_OTHERS)}.")
