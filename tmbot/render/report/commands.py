"""The commands that a report prints. Each works on the model and the reports that the job did."""

import shlex

from tmbot.scorecard import Assessment

_TAKE_THE_MODEL_AS_A_FLAG = {"model answer", "eval retrieval"}
_TAKE_THE_DATASET = {"review", "model propose"}


def command(assessment: Assessment, name: str, *arguments: str) -> str:
    """As a code span. Reports that the job fetched for itself are stored first, or it would find none."""
    whereabouts = assessment.whereabouts
    line = _line(assessment, name, *arguments)
    if name in _TAKE_THE_DATASET and whereabouts.is_fetched:
        line = f"{_line(assessment, 'history fetch')} && {line}"
    return f"`{line}`"


def _line(assessment: Assessment, name: str, *arguments: str) -> str:
    whereabouts = assessment.whereabouts
    words = ["tmbot", *name.split(), *arguments]
    if target := whereabouts.target:
        words += ["--model", target] if name in _TAKE_THE_MODEL_AS_A_FLAG else [target]
    if whereabouts.dataset and name in (*_TAKE_THE_DATASET, "history fetch"):
        words += ["--history", whereabouts.dataset]
    return shlex.join(words)
