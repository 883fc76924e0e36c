"""What a change asks of a maintainer, in words."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.base.text import counted, listed
from tmbot.model.threat_model import CORRECTIONS_PATH
from tmbot.render.report.parts import Item
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import Json

if TYPE_CHECKING:
    from tmbot.change.summary import Change
    from tmbot.job.review import ChangeReview


def review_failures(assessment: Assessment) -> Iterator[str]:
    if _review(assessment).breakages:
        yield "this change breaks files that tmbot needs"
    change = assessment.change
    if not change or change.deletes_model:
        return
    told = {flip.id for flip in change.history.flips if flip.fails}
    if ids := sorted({name for each in change.guarded for name in each.ids} - told):
        yield f"this change edits words that a maintainer tied to {listed(ids)}"
    elif change.needs_review and _review(assessment).is_required and not change.history.fails:
        yield f"{unproven(change)}, and the settings require a review"


def unproven(change: "Change") -> str:
    count = sum(edit.needs_review for edit in change.claims)
    if not count and change.loosenings:
        return f"this change {listed(change.loosenings)}"
    if not count:
        return f"this change edits how it is read, in `{CORRECTIONS_PATH}`"
    return f"this change makes {counted(count, 'edit')} that may weaken it"


def review_steps(assessment: Assessment) -> Iterator[Item]:
    if not assessment.change:
        yield Item("Let tmbot fetch the base, or check out with `fetch-depth: 0`.")
        return
    yield from (Item(f"Mend {breakage}") for breakage in _review(assessment).breakages)
    if renewal := _review(assessment).renewal:
        if folder := assessment.whereabouts.folder:
            renewal = f"cd {shlex.quote(folder)} && {renewal}"
        yield Item(
            f"If the new words still settle those reports, run `{renewal}` and commit the result. "
            "That counts once it is merged, so a maintainer still has to accept this change."
        )
    elif assessment.change.needs_review and not assessment.change.history.fails:
        yield Item("Have a maintainer read the edits: tmbot cannot prove that they are harmless.")


def review_notes(assessment: Assessment) -> Iterator[Item]:
    review = _review(assessment)
    if assessment.change and assessment.change.edits_corrections:
        yield Item(
            f"This change edits `{CORRECTIONS_PATH}`, which can make any passage close reports. "
            "The check used the base's; the edits count once merged."
        )
    if assessment.change and (loosenings := assessment.change.loosenings):
        yield Item(f"Later checks would ask for less: this change {listed(loosenings, len(loosenings))}.")
    if review.merged_into:
        yield Item(
            f"The base has moved on. This is the change merged into {review.merged_into[:12]}, where it "
            "fares worse than where it branched off. Merge or rebase to see the same lines."
        )
    if review.unmerged_because:
        yield Item(f"The base has moved on, and the change was not tried there: {review.unmerged_because}.")


def review_json(assessment: Assessment) -> Json:
    review = _review(assessment)
    return {
        "review": "required" if review.is_required else "advisory",
        "renewal": review.renewal or None,
        "breakages": list(review.breakages),
        "loosenings": list(assessment.change.loosenings) if assessment.change else [],
        "merged_into": review.merged_into or None,
        "unmerged_because": review.unmerged_because or None,
    }


def _review(assessment: Assessment) -> "ChangeReview":
    review: ChangeReview = assessment.stages[Stage.CHANGE].difference
    return review
