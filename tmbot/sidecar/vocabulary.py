"""The fixed words of a v2 sidecar."""

import re
from enum import StrEnum

from tmbot.model.vocabulary import Basis

SCHEMA_FAMILY = "threat-model-sidecar"
SCHEMA = f"{SCHEMA_FAMILY}/v2"
EXTENSION_PREFIX = "x-"
ALL_IN_SCOPE = "all-in-scope"

TALLY_ORDER = (Basis.DOCUMENTED, Basis.MAINTAINER, Basis.INFERRED, Basis.ASSUMPTION)
DETAIL_KEYS = {
    Basis.DOCUMENTED: "source",
    Basis.MAINTAINER: "date",
    Basis.ASSUMPTION: "question_id",
    Basis.INFERRED: "question_id",
}
MONTH = r"\d{4}-(?:0[1-9]|1[0-2])"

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
    CREDENTIAL = "credential"
    PRINCIPAL = "principal"


class Dimension(StrEnum):
    NUMERIC_DOMAIN = "numeric-domain"
    FAILURE_ATOMICITY = "failure-atomicity"
    RECURSIVE_CYCLIC_TOPOLOGY = "recursive-cyclic-topology"
    CALLBACK_EXECUTION = "callback-execution"
    SERIALIZATION_RECONSTRUCTION = "serialization-reconstruction"
    REFERENCE_LIFECYCLE = "reference-lifecycle"
    CONCURRENCY_REENTRANCY = "concurrency-reentrancy"
    RESOURCE_COMPLEXITY = "resource-complexity"
    AUTHORIZATION_SCOPE = "authorization-scope"


# A later version of the format added the other, so a matrix is whole with it or without.
REQUIRED_DIMENSIONS = tuple(one for one in Dimension if one is not Dimension.AUTHORIZATION_SCOPE)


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


class EffectOnProperty(StrEnum):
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
    AUTHORIZATION = "authorization"
    CORRECTNESS = "correctness"


def is_obligation(caller_must_enforce: str) -> bool:
    """Whether the text asks something of the caller."""
    return bool(re.match(r"(?!(none|nothing|no caller obligation)\b)\S", caller_must_enforce, re.IGNORECASE))
