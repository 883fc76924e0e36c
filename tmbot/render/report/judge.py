"""The judge's part of a report."""

from collections.abc import Iterator

from tmbot.render.report.parts import Group, Item, StageView
from tmbot.scorecard import Assessment, Stage


def _groups(assessment: Assessment) -> Iterator[Group]:
    if judgement := assessment.judgement:
        items = [
            Item(
                f"{scores[0].dimension.id} {scores[0].dimension.name}",
                details=tuple(Item(f"Scored {score.points}: {score.why}") for score in scores),
            )
            for scores in zip(*(each.candidate.scores for each in judgement.passes), strict=True)
        ]
        yield Group(Stage.JUDGE, "The judge's scores, in two passes", items, counted=False, is_notable=True)


def _summary(assessment: Assessment) -> str:
    judged = assessment.stages[Stage.JUDGE]
    return f"{judged.found.summary}{'; the base fails too' if judged.difference else ''}"


VIEW = StageView(
    _summary,
    _groups,
    as_json=lambda assessment: assessment.judgement.as_json() if assessment.judgement else None,
    failures=lambda _: ["the judge fails it"],
)
