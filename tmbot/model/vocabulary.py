"""The fixed words of the threat-model format."""

from collections.abc import Mapping
from enum import StrEnum


class Dialect(StrEnum):
    SPEC = "spec"
    RUBRIC = "rubric"
    FREE_FORM = "free-form"


class Role(StrEnum):
    """What a section is for, in the order of the spec dialect's §1.1 to §1.19."""

    HEADER = "header"
    SCOPE = "scope"
    OUT_OF_SCOPE = "out_of_scope"
    TRUST_BOUNDARIES = "trust_boundaries"
    ENVIRONMENT = "environment"
    BUILD_VARIANTS = "build_variants"
    INPUTS = "inputs"
    OUTPUTS = "outputs"
    DEPENDENCIES = "dependencies"
    ADVERSARIES = "adversaries"
    PROPERTIES_PROVIDED = "properties_provided"
    PROPERTIES_NOT_PROVIDED = "properties_not_provided"
    DOWNSTREAM = "downstream"
    MISUSE = "misuse"
    NON_FINDINGS = "non_findings"
    CHANGE_CONDITIONS = "change_conditions"
    DISPOSITIONS = "dispositions"
    OPEN_QUESTIONS = "open_questions"
    COMPANIONS = "companions"

    @property
    def spec_number(self) -> str:
        return f"1.{list(Role).index(self) + 1}"


class ModelStatus(StrEnum):
    DRAFT = "draft"
    UNRATIFIED_DRAFT = "unratified-draft"
    UNDER_REVIEW = "under-review"
    ACCEPTED = "accepted"


class Policy(StrEnum):
    """Whether an assumption may close a report for the time being."""

    STRICT = "strict"
    RELAXED = "relaxed"


class Basis(StrEnum):
    """The kind of a provenance tag, weakest first."""

    INFERRED = "inferred"
    ASSUMPTION = "assumption"
    MAINTAINER = "maintainer"
    DOCUMENTED = "documented"

    @property
    def is_confirmed(self) -> bool:
        return self in _CONFIRMED

    @property
    def strength(self) -> int:
        """For comparing. A maintainer's word and a document weigh the same."""
        return 2 if self.is_confirmed else int(self is Basis.ASSUMPTION)


class Tier(StrEnum):
    SECURITY_CRITICAL = "security-critical"
    CORRECTNESS_ONLY = "correctness-only"


class Disposition(StrEnum):
    """The answers to a report, in order of precedence: the first that fits wins."""

    KNOWN_NON_FINDING = "KNOWN-NON-FINDING"
    UNSUPPORTED_COMPONENT = "OUT-OF-MODEL: unsupported-component"
    NON_DEFAULT_BUILD = "OUT-OF-MODEL: non-default-build"
    DEPENDENCY_CONTRACT = "OUT-OF-MODEL: dependency-contract"
    TRUSTED_INPUT = "OUT-OF-MODEL: trusted-input"
    ADVERSARY_NOT_IN_SCOPE = "OUT-OF-MODEL: adversary-not-in-scope"
    PROPERTY_DISCLAIMED = "BY-DESIGN: property-disclaimed"
    VALID = "VALID"
    VALID_HARDENING = "VALID-HARDENING"
    MODEL_GAP = "MODEL-GAP"

    @property
    def closes(self) -> bool:
        return self not in _KEEP_OPEN

    @property
    def alarms(self) -> bool:
        """It asks the maintainers to act, so on a report that they rejected it cries wolf."""
        return self in (Disposition.VALID, Disposition.VALID_HARDENING)

    @property
    def precedence(self) -> int:
        return list(Disposition).index(self)


class ClaimKind(StrEnum):
    """What a passage does for the triage of a report."""

    PROPERTY = "property"  # a report that breaks it is valid
    CLOSING = "closing"
    DUTY = "duty"  # it leaves something to the operator or caller: it closes nothing, yet can be cited
    MISUSE = "misuse"
    BACKGROUND = "background"


# What the entries of a section usually license.
BY_ROLE: Mapping[Role | None, Disposition] = {
    Role.PROPERTIES_PROVIDED: Disposition.VALID,
    Role.PROPERTIES_NOT_PROVIDED: Disposition.PROPERTY_DISCLAIMED,
    Role.OUT_OF_SCOPE: Disposition.UNSUPPORTED_COMPONENT,
    Role.NON_FINDINGS: Disposition.KNOWN_NON_FINDING,
    Role.DEPENDENCIES: Disposition.DEPENDENCY_CONTRACT,
    Role.MISUSE: Disposition.VALID_HARDENING,
}
_CONFIRMED = (Basis.MAINTAINER, Basis.DOCUMENTED)
_KEEP_OPEN = (Disposition.VALID, Disposition.VALID_HARDENING, Disposition.MODEL_GAP)
