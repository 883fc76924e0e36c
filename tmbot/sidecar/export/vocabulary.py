"""The fixed words of the export, and which of the sidecar's records each of its lists holds."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NamedTuple

from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Basis, Role, Tier
from tmbot.sidecar.fields import Kind
from tmbot.sidecar.file import Sidecar
from tmbot.sidecar.records import Component
from tmbot.sidecar.vocabulary import Presence, Scope

SPEC_VERSION = 1
DOCUMENTED, INFERRED = "documented", "inferred"

# The format has no word for `OUT-OF-MODEL: dependency-contract`.
DISPOSITIONS = (
    "valid",
    "valid_hardening",
    "out_of_model_trusted_input",
    "out_of_model_adversary",
    "out_of_model_unsupported_component",
    "out_of_model_non_default_build",
    "by_design_disclaimed",
    "known_non_finding",
    "model_gap",
)
TIERS = {Tier.SECURITY_CRITICAL: "security", Tier.CORRECTNESS_ONLY: "correctness"}
TOUCHES = {
    "filesystem": ("filesystem",),
    "network": ("network-sockets", "network"),
    "env": ("environment-reads", "env"),
    "child_processes": ("child-processes", "subprocess"),
    "signals": ("signal-handlers", "signals"),
    "global_state": ("global-state", "process-state"),
}
FIELDS = {
    Role.SCOPE: "description",
    Role.OUT_OF_SCOPE: "out_of_scope",
    Role.TRUST_BOUNDARIES: "trust_boundaries",
    Role.ENVIRONMENT: "environment",
    Role.BUILD_VARIANTS: "build_variants",
    Role.INPUTS: "entry_points",
    Role.ADVERSARIES: "adversaries",
    Role.PROPERTIES_PROVIDED: "properties_provided",
    Role.PROPERTIES_NOT_PROVIDED: "properties_not_provided",
    Role.DOWNSTREAM: "downstream_responsibilities",
    Role.MISUSE: "known_misuse",
    Role.NON_FINDINGS: "known_non_findings",
}


class ExportedList(NamedTuple, Generic[Kind]):
    """A list with a row for each of some records. The sidecar's table says which field fills a column."""

    key: str
    records: Callable[[Sidecar], Iterable[Kind]]
    naming: tuple[
        str, ...
    ]  # the columns that name a row; the last is the record's name, unless a field fills it
    columns: tuple[str, ...]
    optional: tuple[str, ...] = ()  # left out where they are empty
    if_empty: str = ""  # the reason that is written in place of an empty list


def _components(scope: Scope) -> Callable[[Sidecar], Iterable[Component]]:
    return lambda sidecar: (one for one in sidecar.components if one.scope is scope)


COMPONENTS = ExportedList(
    "components", _components(Scope.IN), ("name",), ("entry_points", "touches", "in_scope")
)
EXCLUSIONS = ExportedList(
    "out_of_scope", _components(Scope.OUT), ("item",), ("reason",), (), "No component is out of scope."
)
BOUNDARIES = ExportedList(
    "trust_boundaries", _components(Scope.IN), ("component",), ("boundary",), ("reachability_precondition",)
)
OPERANDS = ExportedList(
    "entry_points",
    lambda sidecar: sidecar.parameters,
    ("entry_point", "parameter"),
    ("attacker_controllable",),
    ("component", "caller_must_enforce"),
)
VARIANTS = ExportedList(
    "build_variants",
    lambda sidecar: sidecar.build_flags,
    ("name",),
    ("default", "effect", "discouraged"),
    if_empty="The model records no build flag.",
)
PROPERTIES = ExportedList(
    "properties_provided",
    lambda sidecar: sidecar.properties_claimed,
    ("property",),
    ("violation_symptom", "severity_tier"),
    ("conditions",),
)
DISCLAIMERS = ExportedList(
    "properties_not_provided",
    lambda sidecar: sidecar.properties_disclaimed,
    ("property",),
    ("reason", "false_friend"),
)
MISUSES = ExportedList(
    "known_misuse",
    lambda sidecar: sidecar.known_misuses,
    ("pattern",),
    ("why_unsafe",),
    ("instead",),
    "The model records no misuse.",
)
NON_FINDINGS = ExportedList(
    "known_non_findings",
    lambda sidecar: sidecar.known_non_findings,
    ("reported_as",),
    ("why_safe",),
    ("cites", "suppression"),
)
LISTINGS: tuple[ExportedList[Any], ...] = (
    COMPONENTS,
    EXCLUSIONS,
    BOUNDARIES,
    OPERANDS,
    VARIANTS,
    PROPERTIES,
    DISCLAIMERS,
    MISUSES,
    NON_FINDINGS,
)


def all_confirmed(provenances: Iterable[Provenance | None]) -> bool:
    """Nothing at all confirms nothing."""
    confirmed = [bool(provenance and provenance.basis.is_confirmed) for provenance in provenances]
    return bool(confirmed) and all(confirmed)


def two_counts(counts: Mapping[Basis, int]) -> dict[str, int]:
    confirmed = sum(count for basis, count in counts.items() if basis.is_confirmed)
    return {DOCUMENTED: confirmed, INFERRED: sum(counts.values()) - confirmed}


def stances(sidecar: Sidecar, component: str, touch: str) -> set[Presence | None]:
    """What the sidecar records of one kind of side effect of a component."""
    return {
        effect.stance
        for effect in sidecar.host_side_effects
        if effect.name.lower() in TOUCHES.get(touch, ()) and component in effect.components
    }
