"""What belongs at a line of a file: for check runs, a runner's log and the HTML page."""

from collections.abc import Iterator
from dataclasses import dataclass

from tmbot.base import limits
from tmbot.base.certainty import Certainty
from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.base.text import listed
from tmbot.render.report.parts import cited, titled, would
from tmbot.scorecard import Assessment, Scorecard, Stage


@dataclass(frozen=True)
class Annotation:
    """Plain text, not yet escaped or cut for where it goes."""

    stage: Stage
    severity: Severity
    place: Place
    title: str
    message: str


def annotations_of(scorecard: Scorecard) -> list[Annotation]:
    """Errors first. With a base, only what the change answers for."""
    found = [annotation for assessment in scorecard.assessments for annotation in _annotations(assessment)]
    return sorted(dict.fromkeys(found), key=lambda annotation: annotation.severity.rank)[: limits.FINDINGS]


def _annotations(assessment: Assessment) -> Iterator[Annotation]:
    for miss in assessment.own_misses:
        match = miss.routing.match
        place = match.claim.place if match else assessment.model.place()
        closed = would([miss], f"be closed as {miss.routing.label}")
        message = f"{titled(miss)} is a real vulnerability, and it {closed}."
        title = f"{'May' if miss.certainty is Certainty.GUESSED else 'Would'} close {miss.past.id}"
        yield Annotation(
            Stage.HISTORY,
            Severity.ERROR,
            place,
            title,
            f"{message} {match.evidence if match else ''}".strip(),
        )
    change = assessment.change
    for flip in change.history.flips if change else ():
        if flip.fails and not flip.is_new_miss:
            place = flip.cause.after.place if flip.cause and flip.cause.after else assessment.model.place()
            message = f"{titled(flip.head)} loses the promise that a maintainer tied it to."
            yield Annotation(Stage.HISTORY, Severity.ERROR, place, f"No longer covers {flip.id}", message)
    for guarded in change.guarded if change else ():
        place = guarded.place if guarded.edit.after else assessment.model.place()
        message = f"This edits words that a maintainer tied to {listed(guarded.ids, 5)}."
        yield Annotation(Stage.CHANGE, Severity.ERROR, place, "Edits a confirmed claim", message)
    exposures = (
        [(exposure.result, exposure.match) for exposure in change.history.exposures]
        if change
        else [(result, result.routing.exposed_to[0]) for result in assessment.exposed]
    )
    for result, fit in exposures:
        message = f"This {cited(fit.claim)} may fit {titled(result)}, a real vulnerability. {fit.evidence}"
        yield Annotation(
            Stage.HISTORY,
            Severity.WARNING,
            fit.claim.place,
            f"Might be cited against {result.past.id}",
            message,
        )
    for score in assessment.retrieval.broken if assessment.retrieval else ():
        title, message = f"Eval row {score.row.id}", f"The row fails: {'; '.join(score.failures)}."
        yield Annotation(Stage.RETRIEVAL, Severity.ERROR, score.row.place, title, message)
    for finding in assessment.own_findings:
        message = f"{finding.message} {finding.remedy}"
        yield Annotation(Stage.VALIDATION, finding.severity, finding.place, finding.rule, message)
