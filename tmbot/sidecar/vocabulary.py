"""The fixed words of a v2 sidecar."""

import re
from enum import StrEnum

from tmbot.model.vocabulary import Basis, Role

SCHEMA_FAMILY = "threat-model-sidecar"
SCHEMA = f"{SCHEMA_FAMILY}/v2"
EXTENSION_PREFIX = "x-"
ALL_IN_SCOPE = "all-in-scope"

MAPPING_KEYS = ("confidence", "dependency_policy", "build_policy")
RECORD_LIST_KEYS = (
    "components",
    "host_side_effects",
    "entry_points",
    "contract_dimensions",
    "outputs",
    "adversaries",
    "dependencies",
    "build_flags",
    "properties_claimed",
    "properties_disclaimed",
    "downstream_responsibilities",
    "known_misuses",
    "known_non_findings",
)
WORD_LIST_KEYS = ("dispositions", "disposition_precedence")
REQUIRED_KEYS = (
    "schema",
    "project",
    "prose_version",
    "model_status",
    *MAPPING_KEYS,
    *RECORD_LIST_KEYS,
    *WORD_LIST_KEYS,
)
OPTIONAL_KEYS = ("triage_policy", "disposition_statuses", "generation")
TALLY_ORDER = (Basis.DOCUMENTED, Basis.MAINTAINER, Basis.INFERRED, Basis.ASSUMPTION)
# The section that each list indexes. A model can do without dependencies and build flags.
SOURCE_ROLES = {
    "components": Role.SCOPE,
    "host_side_effects": Role.ENVIRONMENT,
    "entry_points": Role.INPUTS,
    "contract_dimensions": Role.INPUTS,
    "outputs": Role.OUTPUTS,
    "adversaries": Role.ADVERSARIES,
    "properties_claimed": Role.PROPERTIES_PROVIDED,
    "properties_disclaimed": Role.PROPERTIES_NOT_PROVIDED,
    "downstream_responsibilities": Role.DOWNSTREAM,
    "known_misuses": Role.MISUSE,
    "known_non_findings": Role.NON_FINDINGS,
}

SYMPTOMS = (
    "crash",
    "oob-read",
    "oob-write",
    "buffer-overflow",
    "use-after-free",
    "uninitialized-read",
    "info-leak",
    "hang",
    "unbounded-allocation",
    "wrong-output",
    "bad-data-accepted",
    "integrity-bypass",
    "data-race",
)


class Scope(StrEnum):
    IN = "in"
    OUT = "out"


class Presence(StrEnum):
    """Whether the code has a side effect on its host."""

    ABSENT = "absent"
    PRESENT = "present"
    CONDITIONAL = "conditional"


class ControlKind(StrEnum):
    DATA = "data"
    SIZE = "size"
    RATE = "rate"
    TYPE_CLASS = "type-class"
    CALLBACK_CODE = "callback-code"
    OBJECT_TOPOLOGY = "object-topology"
    COLLABORATOR_IMPLEMENTATION = "collaborator-implementation"
    RESOURCE_NAME = "resource-name"
    SERIALIZED_STATE = "serialized-state"


class Dimension(StrEnum):
    NUMERIC_DOMAIN = "numeric-domain"
    FAILURE_ATOMICITY = "failure-atomicity"
    RECURSIVE_CYCLIC_TOPOLOGY = "recursive-cyclic-topology"
    CALLBACK_EXECUTION = "callback-execution"
    SERIALIZATION_RECONSTRUCTION = "serialization-reconstruction"
    REFERENCE_LIFECYCLE = "reference-lifecycle"
    CONCURRENCY_REENTRANCY = "concurrency-reentrancy"
    RESOURCE_COMPLEXITY = "resource-complexity"


class DimensionStatus(StrEnum):
    CLAIMED = "claimed"
    DISCLAIMED = "disclaimed"
    NOT_APPLICABLE = "not-applicable"
    UNRESOLVED = "unresolved"


class Taint(StrEnum):
    SAME_AS_INPUT = "same-as-input"
    SANITIZED = "sanitized"
    CONSTRAINED = "constrained"


class TaintHandling(StrEnum):
    PASSTHROUGH = "passthrough"
    SANITIZED = "sanitized"
    CONSTRAINED = "constrained"


class Support(StrEnum):
    """What the maintainers think of a build flag."""

    SUPPORTED = "supported"
    DEV_ONLY = "dev-only"
    DISCOURAGED = "discouraged"
    UNSUPPORTED = "unsupported"


class Effect(StrEnum):
    """What a build flag does to a property."""

    PRESERVES = "preserves"
    NARROWS = "narrows"
    VOIDS = "voids"


class PropertyKind(StrEnum):
    MEMORY_SAFETY = "memory-safety"
    OUTPUT_SANITIZATION = "output-sanitization"
    RESOURCE_BOUND = "resource-bound"
    AVAILABILITY = "availability"
    CONFIDENTIALITY = "confidentiality"
    INTEGRITY = "integrity"
    AUTHENTICATION = "authentication"
    CORRECTNESS = "correctness"


def is_obligation(caller_must_enforce: str) -> bool:
    """Whether the text asks something of the caller."""
    return bool(re.match(r"(?!(none|nothing|no caller obligation)\b)\S", caller_must_enforce, re.IGNORECASE))
