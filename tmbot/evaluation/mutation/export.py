"""Defects in an export, which is derived afresh from the sidecar."""

from collections.abc import Callable
from functools import partial

from tmbot.base.data import to_json
from tmbot.evaluation.mutation.case import Case, first
from tmbot.evaluation.mutation.mutant import Family
from tmbot.evaluation.mutation.sidecar import sidecar_path
from tmbot.evaluation.mutation.values import Fields, copy_of, put, records
from tmbot.model.companions import EXPORT
from tmbot.sidecar import sidecar_of
from tmbot.sidecar.export import vocabulary
from tmbot.sidecar.export.building import build_export
from tmbot.sidecar.export.stamp import Stamp
from tmbot.sidecar.links import links_of
from tmbot.sidecar.vocabulary import Presence

_STAMP = Stamp("https://example.invalid/made-up", "1" * 40, "2000-01-01")
# With a tier of its own: a derived sidecar may have none, and a copy of that lack is a second defect.
_MADE_UP_PROPERTY = {"property": "made-up", "severity_tier": "correctness"}


def with_export(case: Case) -> Case:
    links = first([links_of(case.model)], "standard sidecar")
    return case.writing({case.beside(EXPORT): to_json(build_export(links, _STAMP))})


def _edited(edit: Callable[[Fields], object], case: Case) -> Case:
    root = copy_of(case.model.export)
    edit(root)
    return case.writing({case.beside(EXPORT): to_json(root)})


mutant = Family(with_export)


@mutant("The export has no sidecar beside it", "JSON.requires-sidecar")
def json_without_sidecar(case: Case) -> Case:
    return case.writing({sidecar_path(case): None})


@mutant("A component touches what the sidecar says that it leaves alone", "JSON.touches-grounded")
def json_touches_ungrounded(case: Case) -> Case:
    sidecar = first([sidecar_of(case.model)], "standard sidecar")
    absent = (
        (row["name"], touch)
        for row in records(copy_of(case.model.export), "components")
        for touch in vocabulary.TOUCHES
        if vocabulary.stances(sidecar, row["name"], touch) == {Presence.ABSENT}
    )
    name, touch = first(absent, "side effect that is recorded as absent")
    return _edited(put("components.touches", [touch], name=name), case)


def _launder(root: Fields) -> None:
    rows = (row for key in ("out_of_scope", "properties_not_provided") for row in records(root, key))
    guess = first(
        (row for row in rows if row.get("provenance") == "inferred"), "inferred record that closes reports"
    )
    guess["provenance"] = "documented"


def _add(name: str, description: str, rules: str, edit: Callable[[Fields], object]) -> None:
    owners = (f"JSON.{rule}" for rule in rules.split())
    mutant.add(f"json-{name}", description, *owners, plant=partial(_edited, edit))


_add("wrong-type", "The version is a word", "schema-valid", put("spec_version", "one"))
_add(
    "disposition-missing",
    "A disposition is gone",
    "dispositions-complete schema-valid",
    put("dispositions", lambda old: old[:-1]),
)
_add(
    "conditional-on-nothing",
    "An operand is conditional, with no condition",
    "conditional-has-condition",
    put("entry_points.attacker_controllable", "conditional", attacker_controllable="yes"),
)
_add("commit-placeholder", "The commit is forty zeros", "commit-present", put("commit", "0" * 40))
_add("provenance-raised", "A guess is passed off as documented", "provenance-fail-safe", _launder)
_add(
    "tally-drift",
    "A count is one too high",
    "confidence-matches",
    put("confidence.documented", lambda old: old + 1),
)
_add(
    "component-excluded",
    "A component is put out of scope",
    "components-match",
    put("components.in_scope", False),
)
_add(
    "property-invented",
    "A property is not the sidecar's",
    "properties-match",
    put("properties_provided", lambda old: [*old, old[0] | _MADE_UP_PROPERTY]),
)
_add(
    "tier-demoted",
    "A critical property is demoted",
    "tier-maps",
    put("properties_provided.severity_tier", "correctness", severity_tier="security"),
)
_add(
    "trusts-the-attacker",
    "An attacker's operand is trusted",
    "entry-points-match",
    put("entry_points.attacker_controllable", "no", attacker_controllable="yes"),
)
_add(
    "non-finding-unscoped",
    "A non-finding names no component",
    "non-finding-scoped",
    put("known_non_findings.why_safe", "It is fine."),
)
_add(
    "stale",
    "A condition is no longer the sidecar's",
    "up-to-date",
    put("properties_provided.conditions", lambda old: f"{old}, on Sundays"),
)
