"""The fixed words of the export, and which of the sidecar's each stands for."""

from collections.abc import Iterable, Mapping

from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Basis, Role, Tier
from tmbot.sidecar.records import Sidecar
from tmbot.sidecar.vocabulary import Presence

FILE_NAME = "threat-model.json"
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
