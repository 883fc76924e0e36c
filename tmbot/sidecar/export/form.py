"""The export is whole and well formed."""

import re
from collections.abc import Iterator

from tmbot.base.place import Place
from tmbot.base.schemas import violations
from tmbot.base.text import shorten
from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.threat_model import Companion
from tmbot.sidecar.export.exported import REGENERATE, Exported
from tmbot.sidecar.export.stamp import COMMIT
from tmbot.sidecar.export.vocabulary import DISPOSITIONS


@rule(
    "JSON.requires-sidecar",
    ALWAYS_ERROR,
    summary="An export has the sidecar that it was made from beside it.",
    why="Without the sidecar, nothing shows whether the export still says what the model says.",
    remedy="Restore the sidecar, or derive one with `tmbot model sidecar`, or remove the export.",
)
def requires_sidecar(export: Companion) -> Iterator[Problem]:
    yield Problem(Place(export.path), "There is no standard sidecar to hold this export against.")


@rule(
    "JSON.schema-valid",
    ALWAYS_ERROR,
    summary="The export is valid under its JSON Schema.",
    why="The tools that read it refuse anything else.",
    remedy=REGENERATE,
    fixable=True,
)
def schema_valid(export: Companion) -> Iterator[Problem]:
    if export.data:
        for place, message in violations(export.data, "export"):
            yield Problem(place, f"{message}.")
    elif export.error:
        place = export.error.place if isinstance(export.error.place, Place) else Place(export.path)
        yield Problem(place, f"The export cannot be read: {export.error.problem.rstrip('.')}.", "unreadable")


@rule(
    "JSON.dispositions-complete",
    ALWAYS_ERROR,
    summary="The export lists each of its nine dispositions, and no other.",
    why="A tool that lacks one has to force a report into another.",
    remedy=REGENERATE,
    fixable=True,
)
def dispositions_complete(exported: Exported) -> Iterator[Problem]:
    node = exported.root["dispositions"]
    for name in DISPOSITIONS:
        if name not in node.texts:
            yield Problem(node.place, f"`dispositions` lacks `{name}`.")
    for item in node.items():
        if item.text not in DISPOSITIONS:
            yield Problem(item.place, f"`{shorten(item.text, 60)}` is not a disposition of the export.")


@rule(
    "JSON.conditional-has-condition",
    ALWAYS_ERROR,
    summary="An operand that is `conditional` says on what.",
    why="A reader cannot tell whether an attacker controls it.",
    remedy=REGENERATE,
    fixable=True,
)
def conditional_has_condition(exported: Exported) -> Iterator[Problem]:
    for name, row in exported.operands.rows:
        if row["attacker_controllable"].text == "conditional" and not row["condition"].text:
            yield Problem(row.place, f"`{name}` is conditional, and has no `condition`.")


@rule(
    "JSON.commit-present",
    ALWAYS_ERROR,
    summary="The export names the commit that it describes.",
    why="A model is true of one version of the code, and a placeholder binds it to none.",
    remedy="Run `tmbot model export --commit SHA`.",
)
def commit_present(exported: Exported) -> Iterator[Problem]:
    node = exported.root["commit"]
    if not re.fullmatch(COMMIT, node.text):
        found = f"`{shorten(node.text, 60)}`" if node.text else "nothing"
        yield Problem(node.place, f"`commit` must be the id of a real commit, found {found}.")
