"""Rules about a sidecar that the other rules cannot read."""

from collections.abc import Iterator

from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_NOTE, Problem, rule
from tmbot.model.threat_model import Companion
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar.vocabulary import SCHEMA


@rule(
    "SC.readable",
    ALWAYS_ERROR,
    summary="The sidecar is valid YAML, and a mapping.",
    why="No tool can use a sidecar that does not parse, and a repeated key reads differently in each.",
    remedy="Mend the YAML, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def readable(file: Companion) -> Iterator[Problem]:
    if error := file.error:
        place = error.place if isinstance(error.place, Place) else Place(file.path)
        message = f"The sidecar cannot be read: {error.problem.rstrip('.')}."
        yield Problem(place, message, "unreadable", error.remedy)
    elif file.data and file.data.value is None:
        yield Problem(Place(file.path), "The sidecar is empty.")
    elif file.data and not isinstance(file.data.value, dict):
        found = "a list" if isinstance(file.data.value, list) else "a single value"
        yield Problem(file.data.place(), f"The sidecar is {found}, where keys and values were expected.")


@rule(
    "SC.home-made",
    ALWAYS_NOTE | {Dialect.SPEC: Severity.WARNING},
    summary=f"The sidecar follows `{SCHEMA}`.",
    why="A sidecar in a schema of its own cannot be checked, so it can drift from the prose unseen.",
    remedy="Keep it if a tool of yours reads it. `tmbot model sidecar --out FILE` derives a standard one.",
)
def home_made(file: Companion) -> Iterator[Problem]:
    if file.data and isinstance(file.data.value, dict):
        message = f"The sidecar has a schema of its own, not `{SCHEMA}`. tmbot works from the prose alone."
        yield Problem(file.data.place("schema"), message)
