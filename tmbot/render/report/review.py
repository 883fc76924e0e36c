"""What a change asks of a maintainer, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.render.report.parts import Item
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import Json

if TYPE_CHECKING:
    from tmbot.change.review import Review


def review_failures(assessment: Assessment) -> Iterator[str]:
    if _review(assessment).breakages:
        yield "this change breaks files that tmbot needs"


def review_steps(assessment: Assessment) -> Iterator[Item]:
    if not assessment.change:
        yield Item("Let tmbot fetch the base, or check out with `fetch-depth: 0`.")
        return
    yield from (Item(f"Mend {breakage}") for breakage in _review(assessment).breakages)


def review_notes(assessment: Assessment) -> Iterator[Item]:
    review = _review(assessment)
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
        "breakages": list(review.breakages),
        "merged_into": review.merged_into or None,
        "unmerged_because": review.unmerged_because or None,
    }


def _review(assessment: Assessment) -> "Review":
    review: Review = assessment.stages[Stage.CHANGE].difference
    return review
