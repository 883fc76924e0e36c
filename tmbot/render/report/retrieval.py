"""The eval rows' part of a report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.base.outcome import Outcome
from tmbot.base.text import capitalized, listed
from tmbot.render.report.commands import command
from tmbot.render.report.parts import Group, Item, StageView
from tmbot.scorecard import Assessment, Stage
from tmbot.views.shapes import (
    Json,
)

if TYPE_CHECKING:
    from tmbot.evaluation.retrieval.scoring import RowScore


def _groups(assessment: Assessment) -> Iterator[Group]:
    if not (retrieval := assessment.retrieval):
        return
    title = "Eval rows that this change breaks" if assessment.change else "Eval rows that fail"
    yield Group(Stage.RETRIEVAL, title, [_item(score) for score in retrieval.broken], pressing=True)
    old = [score for score in retrieval.of(Outcome.FAIL) if score.row.name in retrieval.failed_base]
    yield Group(Stage.RETRIEVAL, "Eval rows that fail on the base too", [_item(score) for score in old])
    doubtful = [
        score
        for score in retrieval.scores
        if not score.failures and (score.answer.warnings or score.not_evaluated)
    ]
    yield Group(
        Stage.RETRIEVAL, "Eval rows to look at", [_item(score) for score in doubtful], is_notable=True
    )


def _broken_rows(assessment: Assessment) -> str:
    """`the eval row a`, or nothing if the job answers for none."""
    names = [f"`{score.row.id}`" for score in assessment.retrieval.broken] if assessment.retrieval else []
    noun = "rows" if len(names) > 1 else "row"
    return f"the eval {noun} {listed(names)}" if names else ""


def _steps(assessment: Assessment) -> Iterator[Item]:
    if rows := _broken_rows(assessment):
        where = " on the base branch" if assessment.change else ""
        yield Item(
            f"Make the model meet {rows}, or change what is pinned{where}; "
            f"{command(assessment, 'eval retrieval', '--claims')} lists the fingerprints."
        )


def _item(score: "RowScore") -> Item:
    unevaluated = (f"not evaluated: {reason}" for reason in score.not_evaluated)
    remarks = (*score.failures, *unevaluated, *score.answer.warnings)
    return Item(f"`{score.row.id}`", score.row.place, tuple(Item(capitalized(each)) for each in remarks))


def _json(assessment: Assessment) -> Json | None:
    if not assessment.retrieval:
        return None
    from tmbot.evaluation.retrieval.view import retrieval_json

    return retrieval_json(assessment.retrieval)


VIEW = StageView(
    summary=lambda assessment: assessment.retrieval.summary if assessment.retrieval else "",
    groups=_groups,
    as_json=_json,
    failures=lambda assessment: [f"it {'now ' if assessment.change else ''}fails {_broken_rows(assessment)}"],
    steps=_steps,
)
