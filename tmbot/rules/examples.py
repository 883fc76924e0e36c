"""The failing and the passing example of each rule. `make docs` derives them from the mutants."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tmbot.base.data import to_json

EXAMPLES = Path(__file__).with_suffix(".json")


class Excerpt(NamedTuple):
    path: str
    lines: tuple[str, ...] = ()
    note: str = ""  # in place of lines; it completes a sentence about the file


class Example(NamedTuple):
    defect: str
    failing: tuple[Excerpt, ...]
    message: str  # what the rule says of that
    passing: tuple[Excerpt, ...]

    def as_json(self) -> dict[str, object]:
        sides = {"failing": self.failing, "passing": self.passing}
        return self._asdict() | {name: [each._asdict() for each in side] for name, side in sides.items()}


def example_of(rule_id: str) -> Example | None:
    """None for the one rule that reports no defect."""
    if not (stored := _stored().get(rule_id)):
        return None
    failing, passing = (
        tuple(Excerpt(each["path"], tuple(each["lines"]), each["note"]) for each in stored[side])
        for side in ("failing", "passing")
    )
    return Example(stored["defect"], failing, stored["message"], passing)


def examples_text(examples: Mapping[str, Example]) -> str:
    """What the file holds."""
    return to_json({rule_id: example.as_json() for rule_id, example in examples.items()})


@cache
def _stored() -> Any:
    return json.loads(EXAMPLES.read_bytes())
