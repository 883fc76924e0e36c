"""A v2 sidecar, typed. A field that is absent or malformed is None or empty; the SC rules report it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from tmbot.base.place import Place
from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Basis, ModelStatus, Policy, Tier
from tmbot.sidecar.node import Node
from tmbot.sidecar.vocabulary import (
    DimensionStatus,
    Effect,
    Presence,
    Scope,
    Support,
    Taint,
    TaintHandling,
    is_obligation,
)


@dataclass(frozen=True, eq=False, repr=False)
class Entry:
    """One record. `node["key"].place` is the line of one of its fields."""

    noun: ClassVar[str] = "record"

    node: Node
    name: str  # its `id`, `name`, `effect` or `channel`
    provenance: Provenance | None

    @property
    def place(self) -> Place:
        return self.node.place

    def __str__(self) -> str:
        return f"{self.noun} `{self.name}`" if self.name else f"unnamed {self.noun}"


@dataclass(frozen=True, eq=False, repr=False)
class Component(Entry):
    noun = "component"

    scope: Scope | None
    reachability_precondition: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class SideEffect(Entry):
    noun = "side effect"

    stance: Presence | None
    components: tuple[str, ...]
    conditions: str


@dataclass(frozen=True, eq=False, repr=False)
class Parameter(Entry):
    noun = "operand"

    entry_point: str
    component: str
    attacker_controllable: bool | None
    control_kinds: tuple[str, ...]
    caller_must_enforce: str
    obligation_id: str

    @property
    def has_obligation(self) -> bool:
        return is_obligation(self.caller_must_enforce)

    def __str__(self) -> str:
        return f"{super().__str__()} of `{self.entry_point}`"


@dataclass(frozen=True, eq=False, repr=False)
class EntryPoint(Entry):
    """It has no provenance of its own; its parameters have."""

    noun = "entry point"

    component: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True, eq=False, repr=False)
class DimensionRow(Entry):
    """Its name is the dimension."""

    noun = "dimension"

    component: str
    status: DimensionStatus | None
    conditions: str
    property_id: str

    def __str__(self) -> str:
        return f"{super().__str__()} of `{self.component}`"


@dataclass(frozen=True, eq=False, repr=False)
class OutputStatement(Entry):
    """An invariant of an output, or something that must not be assumed of it."""

    noun = "output statement"

    statement: str
    property_id: str


@dataclass(frozen=True, eq=False, repr=False)
class Output(Entry):
    """Its provenance is that of its taint."""

    noun = "output"

    component: str
    taint: Taint | None
    invariants: tuple[OutputStatement, ...]
    downstream_must_not_assume: tuple[OutputStatement, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Adversary(Entry):
    noun = "adversary"

    scope: Scope | None
    capabilities: tuple[str, ...]
    excluded_capabilities: tuple[str, ...]
    goals: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class ConsumedOutput(Entry):
    noun = "consumed output"

    taint_handling: TaintHandling | None
    supports_property_id: str


@dataclass(frozen=True, eq=False, repr=False)
class Dependency(Entry):
    noun = "dependency"

    relied_on_for: str
    relied_on_properties: tuple[str, ...]
    caller_obligations_acknowledged: tuple[str, ...]
    adversary_capabilities_forwarded: tuple[str, ...]
    outputs_consumed: tuple[ConsumedOutput, ...]
    covered_here: bool | None


@dataclass(frozen=True, eq=False, repr=False)
class FlagEffect(Entry):
    """Its name is the id of the property."""

    noun = "effect of a flag"

    flag: str
    effect: Effect | None

    def __str__(self) -> str:
        return f"effect of `{self.flag}`"


@dataclass(frozen=True, eq=False, repr=False)
class BuildFlag(Entry):
    noun = "build flag"

    default: str
    security_relevant: bool | None
    maintainer_stance: Support | None
    affects_properties: tuple[FlagEffect, ...]


@dataclass(frozen=True, eq=False, repr=False)
class ClaimedProperty(Entry):
    noun = "property"

    kind: str
    components: tuple[str, ...]
    tier: Tier | None
    conditions: str
    violation_symptoms: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class DisclaimedProperty(Entry):
    noun = "disclaimer"

    components: tuple[str, ...]
    tier: Tier | None
    conditions: str
    false_friend: bool | None


@dataclass(frozen=True, eq=False, repr=False)
class Responsibility(Entry):
    noun = "responsibility"

    component: str
    statement: str
    enforces: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Misuse(Entry):
    noun = "misuse"

    components: tuple[str, ...]  # may hold `all-in-scope`
    pattern: str
    safer_alternative: str


@dataclass(frozen=True, eq=False, repr=False)
class NonFinding(Entry):
    noun = "non-finding"

    components: tuple[str, ...]
    sink: str
    symptom: str
    tool_pattern: str
    conditions: str
    discharged_by: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Declaration(Entry):
    """`dependency_policy` (no runtime dependencies) or `build_policy` (some flag matters to security)."""

    noun = "policy"

    holds: bool | None


@dataclass(frozen=True, eq=False, repr=False)
class Sidecar:
    node: Node
    project: str
    model_status: ModelStatus | None
    triage_policy: Policy | None  # strict if absent, None if malformed
    confidence: Mapping[Basis, int] | None  # all four counts, or None if any is malformed
    components: tuple[Component, ...]
    host_side_effects: tuple[SideEffect, ...]
    entry_points: tuple[EntryPoint, ...]
    contract_dimensions: tuple[DimensionRow, ...]
    outputs: tuple[Output, ...]
    adversaries: tuple[Adversary, ...]
    dependency_policy: Declaration
    dependencies: tuple[Dependency, ...]
    build_policy: Declaration
    build_flags: tuple[BuildFlag, ...]
    properties_claimed: tuple[ClaimedProperty, ...]
    properties_disclaimed: tuple[DisclaimedProperty, ...]
    downstream_responsibilities: tuple[Responsibility, ...]
    known_misuses: tuple[Misuse, ...]
    known_non_findings: tuple[NonFinding, ...]

    @property
    def path(self) -> str:
        return self.node.data.path

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(parameter for entry in self.entry_points for parameter in entry.parameters)

    @cached_property
    def output_statements(self) -> tuple[OutputStatement, ...]:
        return tuple(
            statement
            for output in self.outputs
            for statement in (*output.invariants, *output.downstream_must_not_assume)
        )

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

    def entries(self) -> Iterator[Entry]:
        """Every record that carries a provenance."""
        yield from (*self.components, *self.host_side_effects, *self.parameters, *self.contract_dimensions)
        yield from (*self.outputs, *self.output_statements, *self.adversaries)
        yield from (self.dependency_policy, *self.dependencies, self.build_policy, *self.build_flags)
        yield from (*self.properties_claimed, *self.properties_disclaimed)
        yield from (*self.downstream_responsibilities, *self.known_misuses, *self.known_non_findings)
