"""A sidecar as a whole: its top-level keys, and whether a file is one. Its records are in `records`."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from tmbot.base.data import Data
from tmbot.base.shapes import ANYTHING, Fault, Value
from tmbot.base.text import fold
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, ModelStatus, Policy, Role
from tmbot.sidecar import vocabulary
from tmbot.sidecar.fields import (
    NAME,
    NAMES,
    Field,
    Listed,
    SidecarEntry,
    Within,
    one_of,
    record_of,
)
from tmbot.sidecar.records import (
    Adversary,
    BuildFlag,
    BuildPolicy,
    ClaimedProperty,
    Component,
    Counts,
    Dependency,
    DependencyPolicy,
    DimensionRow,
    DisclaimedProperty,
    EntryPoint,
    Misuse,
    NonFinding,
    Output,
    Parameter,
    Responsibility,
    SideEffect,
)
from tmbot.sidecar.vocabulary import Scope


class Sidecar(SidecarEntry):
    rule = "SC.top-level-shapes"

    format = Field(ANYTHING, key="schema")
    project = Field(NAME)
    prose_version = Field(ANYTHING)
    model_status = Field(one_of(ModelStatus), rule="SC.status")
    stated_policy = Field(one_of(Policy), key="triage_policy", rule="SC.triage-policy", optional=True)
    counts = Within(record_of(Counts), key="confidence")
    components = Listed(Component, lambda prose: prose.components)
    host_side_effects = Listed(SideEffect, lambda prose: prose.side_effects)
    entry_points = Listed(EntryPoint, lambda prose: prose.entry_points)
    contract_dimensions = Listed(DimensionRow, lambda prose: prose.dimensions)
    outputs = Listed(Output, lambda prose: prose.outputs)
    adversaries = Listed(Adversary, lambda prose: (one for one in prose.adversaries if one.scope))
    dependency_policy = Within(record_of(DependencyPolicy))
    dependencies = Listed(Dependency, lambda prose: prose.named_dependencies)
    build_policy = Within(record_of(BuildPolicy))
    build_flags = Listed(BuildFlag, lambda prose: prose.named_flags)
    properties_claimed = Listed(ClaimedProperty, lambda prose: prose.claimed)
    properties_disclaimed = Listed(DisclaimedProperty, lambda prose: prose.disclaimed)
    downstream_responsibilities = Listed(Responsibility, lambda prose: prose.responsibilities)
    known_misuses = Listed(Misuse, lambda prose: prose.misuses)
    known_non_findings = Listed(NonFinding, lambda prose: prose.non_findings)
    dispositions = Field(NAMES)
    disposition_precedence = Field(NAMES)
    disposition_statuses = Field(ANYTHING, optional=True)
    generation = Field(ANYTHING, optional=True)

    def __init__(self, data: Data) -> None:
        self.faults: list[Fault] = []
        super().__init__(Value.of(data, self.faults))

    def __str__(self) -> str:
        return "the sidecar"

    @property
    def path(self) -> str:
        return self.whole.data.path

    @property
    def triage_policy(self) -> Policy | None:
        """Strict if absent, None if malformed."""
        return self.stated_policy if "triage_policy" in self else Policy.STRICT

    @cached_property
    def confidence(self) -> Mapping[Basis, int] | None:
        """All four counts, or None if any is malformed."""
        counts = {basis: getattr(self.counts, basis) for basis in Basis}
        if Basis.ASSUMPTION not in self.counts:
            counts[Basis.ASSUMPTION] = 0
        return None if None in counts.values() else counts

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(parameter for entry in self.entry_points for parameter in entry.parameters)

    @cached_property
    def scopes(self) -> Mapping[str, Scope | None]:
        """Each component's scope, by name."""
        return {component.name: component.scope for component in self.components}

    @cached_property
    def claimed(self) -> Mapping[str, ClaimedProperty]:
        return {entry.name: entry for entry in self.properties_claimed}

    @cached_property
    def disclaimed(self) -> Mapping[str, DisclaimedProperty]:
        return {entry.name: entry for entry in self.properties_disclaimed}

    @cached_property
    def ids(self) -> frozenset[str]:
        """All that a responsibility may enforce, or a non-finding rest on."""
        statements = (statement.name for output in self.outputs for statement in output.children)
        obligations = (entry.obligation_id for entry in self.parameters)
        return frozenset((*self.claimed, *self.disclaimed, *obligations, *statements))

    def entries(self) -> Iterator[SidecarEntry]:
        """Every record that carries a provenance."""
        return (entry for entry in self.descendants() if "provenance" in entry.table)


LISTS = {key: field for key, field in Sidecar.table.items() if isinstance(field, Listed)}
REQUIRED_KEYS = tuple(field.key for field in Sidecar.table.values() if field.is_required)
# The section that each list indexes. A model can do without dependencies and build flags.
SOURCE_ROLES = {
    key: role
    for key, field in LISTS.items()
    if (role := field.kind.role) not in (Role.DEPENDENCIES, Role.BUILD_VARIANTS)
}


def sidecar_of(model: ThreatModel) -> Sidecar | None:
    """The model's sidecar, or None if it has none, or a broken or home-made one."""
    return model.once(_read_beside)


def read_sidecar(data: Data) -> Sidecar | None:
    """None unless it sets out to be standard. A slip in `schema` alone must not switch the rules off."""
    if not isinstance(data.value, dict):
        return None
    names_schema = fold(str(data.value.get("schema"))).startswith(fold(vocabulary.SCHEMA_FAMILY))
    has_most_keys = 2 * sum(key in data.value for key in REQUIRED_KEYS) > len(REQUIRED_KEYS)
    return Sidecar(data) if names_schema or ("prose_version" in data.value and has_most_keys) else None


def _read_beside(model: ThreatModel) -> Sidecar | None:
    return read_sidecar(model.sidecar.data) if model.sidecar and model.sidecar.data else None
