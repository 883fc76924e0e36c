"""The judge's scores and reasons, for a terminal."""

from textwrap import fill

from tmbot.authoring.judge.judgement import Judgement
from tmbot.authoring.judge.rubric import BEST_TOTAL, Score

_WIDTH = 100


def judgement_text(judgement: Judgement) -> str:
    lines = [f"{judgement.verdict.replace('-', ' ').capitalize()}: {judgement.summary}"]
    if not judgement.passes:
        return lines[0] + "\n"
    for scores in zip(*(each.candidate.scores for each in judgement.passes), strict=True):
        dimension = scores[0].dimension
        disputed = " (for a person to decide)" if dimension in judgement.disagreements else ""
        lines += ["", f"{dimension.id} {dimension.name}{disputed}", *map(_reason, scores)]
    lines.append("")
    lines += [
        fill(f"Note: {each.candidate.notes}", _WIDTH) for each in judgement.passes if each.candidate.notes
    ]
    scale = " and ".join(str(each.golden.total) for each in judgement.passes)
    lines.append(f"Judged by {judgement.judge}, which gave the reference model {scale} of {BEST_TOTAL}.")
    return "\n".join(lines) + "\n"


def _reason(score: Score) -> str:
    return fill(score.why, _WIDTH, initial_indent=f"  {score.points}  ", subsequent_indent="     ")
