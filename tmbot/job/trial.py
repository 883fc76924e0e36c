"""What the replay would make of an edit, before it is written."""

from typing import NamedTuple

from tmbot.base.target import Target
from tmbot.base.tree import Tree
from tmbot.history.score import State
from tmbot.job import CHECK_ONLY, Need, run_job
from tmbot.scorecard import Stage

_WITH_HISTORY = CHECK_ONLY._replace(needs={**CHECK_ONLY.needs, Stage.HISTORY: Need.AUTO})


class Shift(NamedTuple):
    """A past vulnerability that an edit moves to another state."""

    id: str
    before: State
    after: State


def shifts(target: Target, edited: Tree) -> list[Shift] | None:
    """None if there is no past vulnerability to try the edit on."""
    if not (after := _states(target._replace(tree=edited))):
        return None
    before = _states(target)
    return [Shift(key[1], was, after[key]) for key, was in before.items() if after.get(key, was) is not was]


def _states(target: Target) -> dict[tuple[str, str], State]:
    return {
        (assessment.model.path, result.past.id): state
        for assessment in run_job(target, _WITH_HISTORY).assessments
        for state in State
        for result in assessment.vulnerabilities(state)
    }
