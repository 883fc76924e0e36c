"""The table of a v2 sidecar's fields. It drives reading, the checks of shape, deriving and the export.

A field that is absent or malformed reads as None or empty, and the SC rules report it.
"""

from tmbot.base.shapes import Shape, Value, as_choice
from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Disposition, Role, Tier
from tmbot.sidecar import vocabulary
from tmbot.sidecar.fields import (
    COMPONENTS,
    COUNT,
    FLAG,
    NAME,
    NAMES,
    PROVENANCE,
    SOME_NAMES,
    TEXT,
    Field,
    Refers,
    SidecarEntry,
    Within,
    is_known,
    list_of,
    names,
    one_of,
    one_of_or_own,
    single,
)
from tmbot.sidecar.vocabulary import DimensionStatus, Scope, is_obligation

_IN_SCOPE = Refers.COMPONENT_IN_SCOPE
_TO_THE_DEPENDENCY = single(
    f"`{Disposition.DEPENDENCY_CONTRACT}`",
    lambda text: text if as_choice(text, Disposition) is Disposition.DEPENDENCY_CONTRACT else None,
    "",
)


def _name(key: str = "name", rule: str = "") -> Field[str]:
    return Field(NAME, lambda one, _: one.name, key=key, rule=rule)


def _provenance(key: str = "provenance") -> Field[Provenance | None]:
    return Field(PROVENANCE, lambda one, writer: writer.provenance(one.claim.provenance), key=key)


def _component(refers: Refers = _IN_SCOPE) -> Field[str]:
    return Field(TEXT, lambda one, writer: writer.component(one), refers=refers)


def _components(shape: Shape[tuple[str, ...]], refers: Refers) -> Field[tuple[str, ...]]:
    return Field(shape, lambda one, writer: writer.components(one), refers=refers)


def _conditions(export: str = "") -> Field[str]:
    return Field(TEXT, lambda one, _: one.conditions, export=export)


def _empty(*_: object) -> list[object]:
    """For a list that prose has no form for."""
    return []


class Component(SidecarEntry):
    noun, rule, role = "component", "SC.components", Role.SCOPE

    name = _name()
    scope = Field(one_of(Scope), lambda one, _: one.scope)
    reachability_precondition = Field(
        TEXT,
        lambda one, _: one.cell("reachab*"),
        when=lambda entry: entry.scope is Scope.IN,
        export="reachability_precondition",
    )
    reason = Field(
        TEXT, lambda one, _: one.text, when=lambda entry: entry.scope is Scope.OUT, export="reason"
    )
    provenance = _provenance()


class SideEffect(SidecarEntry):
    noun, rule, role = "side effect", "SC.host-side-effects", Role.ENVIRONMENT

    name = _name("effect")
    stance = Field(one_of(vocabulary.Presence), lambda one, _: one.presence)
    components = _components(SOME_NAMES, _IN_SCOPE)
    conditions = _conditions()
    provenance = _provenance()


class Parameter(SidecarEntry):
    noun, rule, role = "operand", "SC.param-enforce", Role.INPUTS
    parent: "EntryPoint"

    name = _name()
    attacker_controllable = Field(
        FLAG, lambda one, _: one.attacker_controllable, export="attacker_controllable"
    )
    control_kinds = Field(
        names(one_of_or_own(vocabulary.ControlKind), least=1),
        lambda one, _: one.control_kinds or None,
        rule="SC.param-control-kinds",
    )
    caller_must_enforce = Field(
        TEXT,
        lambda one, _: one.duty,
        when=lambda entry: entry.attacker_controllable or entry.caller_must_enforce,
        export="caller_must_enforce",
    )
    obligation_id = Field(
        TEXT,
        lambda one, writer: writer.obligation_id(one),
        when=lambda entry: is_obligation(entry.caller_must_enforce),
    )
    provenance = _provenance()

    @property
    def entry_point(self) -> str:
        return self.parent.name

    @property
    def unknown_control_kinds(self) -> list[str]:
        return [kind for kind in self.control_kinds if not is_known(kind, vocabulary.ControlKind)]

    def __str__(self) -> str:
        return f"{super().__str__()} of `{self.entry_point}`"


class EntryPoint(SidecarEntry):
    noun, rule, role = "entry point", "SC.param-enforce", Role.INPUTS

    name = _name("id")
    component = Field(TEXT, lambda one, writer: writer.home(one), refers=_IN_SCOPE)
    parameters = Within(list_of(Parameter), lambda one, writer: writer.parameters(one))


class DimensionRow(SidecarEntry):
    noun, rule, role = "dimension", "SC.contract-dimensions", Role.INPUTS

    component = Field(TEXT, lambda one, _: one.owner, refers=_IN_SCOPE)
    name = Field(one_of_or_own(vocabulary.Dimension), lambda one, _: one.dimension, key="dimension")
    status = Field(one_of(DimensionStatus), lambda one, _: one.status)
    conditions = _conditions()
    property_id = Field(
        TEXT,
        lambda one, writer: writer.route(one),
        when=lambda entry: entry.status in (DimensionStatus.CLAIMED, DimensionStatus.DISCLAIMED),
    )
    provenance = _provenance()

    def __str__(self) -> str:
        return f"{super().__str__()} of `{self.component}`"


class OutputStatement(SidecarEntry):
    """Something that must not be assumed of an output."""

    noun, rule, role = "output statement", "SC.output-contract", Role.OUTPUTS

    name = _name("id")
    statement = Field(TEXT)
    provenance = _provenance()


class Invariant(OutputStatement):
    property_id = Field(TEXT, refers=Refers.CLAIMED_PROPERTY)


class Output(SidecarEntry):
    noun, rule, role = "output", "SC.output-taint", Role.OUTPUTS

    name = _name("channel")
    component = _component()
    taint = Field(one_of(vocabulary.Taint), lambda one, writer: writer.taints[one])
    provenance = _provenance("taint_provenance")
    invariants = Within(list_of(Invariant), _empty)
    downstream_must_not_assume = Within(list_of(OutputStatement), lambda one, writer: writer.warnings(one))


class Adversary(SidecarEntry):
    noun, rule, role = "adversary", "SC.adversaries", Role.ADVERSARIES

    name = _name()
    scope = Field(one_of(Scope), lambda one, _: one.scope)
    capabilities = Field(NAMES, lambda one, _: one.capabilities if one.has_field("capability") else None)
    excluded_capabilities = Field(NAMES, lambda one, _: one.excluded if one.has_field("exclu*") else None)
    goals = Field(NAMES, lambda one, _: one.phrases("goal") if one.has_field("goal") else None)
    provenance = _provenance()


class Declaration(SidecarEntry):
    """A yes or no about a whole list."""

    rule = "SC.policy-provenance"
    holds: Field[bool | None]

    def __str__(self) -> str:
        return f"policy `{self.whole.key}`"


class DependencyPolicy(Declaration):
    holds = Field(FLAG, key="zero_runtime_dependencies")
    provenance = _provenance()


class BuildPolicy(Declaration):
    holds = Field(FLAG, key="security_relevant_flags_present")
    provenance = _provenance()


class ConsumedOutput(SidecarEntry):
    noun, rule = "consumed output", "SC.dependencies"

    name = _name("channel")
    taint_handling = Field(one_of(vocabulary.TaintHandling))
    supports_property_id = Field(TEXT, refers=Refers.CLAIMED_PROPERTY)


class Dependency(SidecarEntry):
    noun, rule, role = "dependency", "SC.dependencies", Role.DEPENDENCIES

    name = _name()
    relied_on_for = Field(TEXT, lambda one, _: one.cell("relied", "trusted for") or one.text)
    relied_on_properties = Field(NAMES, _empty)
    caller_obligations_acknowledged = Field(NAMES, _empty)
    adversary_capabilities_forwarded = Field(NAMES, _empty)
    outputs_consumed = Within(list_of(ConsumedOutput), _empty)
    covered_here = Field(FLAG, lambda *_: False)  # its claim sends the dependency's faults to the dependency
    violation_disposition = Field(_TO_THE_DEPENDENCY, lambda *_: Disposition.DEPENDENCY_CONTRACT)
    provenance = _provenance()


class FlagEffect(SidecarEntry):
    rule = "SC.reference-integrity"

    name = Field(NAME, key="property_id", refers=Refers.CLAIMED_PROPERTY)
    effect = Field(one_of(vocabulary.EffectOnProperty))

    def __str__(self) -> str:
        return f"effect of `{self.parent.name}`"


class BuildFlag(SidecarEntry):
    noun, rule, role = "build flag", "SC.build-flag-stance", Role.BUILD_VARIANTS

    name = _name()
    default = Field(TEXT, lambda one, _: one.cell("default", unless="effect"), export="default")
    security_relevant = Field(FLAG, lambda one, writer: bool(writer.effects(one)) or None)
    maintainer_stance = Field(one_of(vocabulary.Support), lambda one, _: one.support, export="discouraged")
    affects_properties = Within(
        list_of(FlagEffect), lambda one, writer: writer.effects(one) or None, export="effect"
    )
    provenance = _provenance()


class ClaimedProperty(SidecarEntry):
    noun, rule, role = "property", "SC.claimed-tier-symptom", Role.PROPERTIES_PROVIDED

    name = _name("id", "SC.unique-ids")
    kind = Field(one_of_or_own(vocabulary.PropertyKind), lambda one, _: one.kind)
    components = Field(SOME_NAMES, lambda one, writer: writer.protected(one), refers=_IN_SCOPE)
    tier = Field(one_of(Tier), lambda one, _: one.claim.tier, export="severity_tier")
    conditions = _conditions("conditions")
    violation_symptoms = Field(
        SOME_NAMES, lambda one, _: one.named_symptoms or None, export="violation_symptom"
    )
    provenance = _provenance()


class DisclaimedProperty(SidecarEntry):
    noun, rule, role = "disclaimer", "SC.disclaimed-false-friend", Role.PROPERTIES_NOT_PROVIDED

    name = _name("id", "SC.unique-ids")
    components = Field(SOME_NAMES, lambda one, writer: writer.excused(one), refers=_IN_SCOPE)
    conditions = _conditions("reason")
    tier = Field(one_of(Tier), lambda one, _: one.claim.tier, rule="SC.disclaimed-tier")
    false_friend = Field(FLAG, lambda one, _: one.is_false_friend, export="false_friend")
    provenance = _provenance()


class Responsibility(SidecarEntry):
    noun, rule, role = "responsibility", "SC.reference-integrity", Role.DOWNSTREAM

    name = _name("id")
    component = _component(Refers.COMPONENT)
    statement = Field(TEXT, lambda one, _: one.cell("statement", "responsib*", "to do", "must") or one.text)
    enforces = Field(
        NAMES,
        lambda one, writer: writer.properties(one.field("enforce*") or one.claim.text),
        refers=Refers.ANY_ID,
    )
    provenance = _provenance()


class _OfComponents(SidecarEntry):
    def at(self, key: str) -> Value:
        """An older sidecar names one `component`."""
        is_older = key == "components" and self.fields.get(key) is None and "component" in self
        return super().at("component" if is_older else key)


class Misuse(_OfComponents):
    noun, rule, role = "misuse", "SC.reference-integrity", Role.MISUSE

    name = _name("id")
    components = _components(COMPONENTS, Refers.COMPONENT_OR_ALL)
    pattern = Field(TEXT, lambda one, _: one.cell("pattern", "misuse") or one.text, export="pattern")
    safer_alternative = Field(TEXT, lambda one, _: one.cell("safer", "instead"), export="instead")
    provenance = _provenance()


class NonFinding(_OfComponents):
    noun, rule, role = "non-finding", "SC.reference-integrity", Role.NON_FINDINGS

    name = _name("id")
    components = _components(COMPONENTS, Refers.COMPONENT)
    symptom = Field(TEXT, lambda one, _: next(iter(one.named_symptoms), None), rule="SC.non-finding-symptom")
    tool_pattern = Field(TEXT, lambda one, _: one.cell("reported") or one.text, export="reported_as")
    conditions = _conditions("suppression")
    discharged_by = Field(
        SOME_NAMES,
        lambda one, writer: writer.properties(one.field("discharge")) or None,
        refers=Refers.ANY_ID,
    )
    provenance = _provenance()


class Counts(SidecarEntry):
    rule = "SC.confidence-shape"

    documented = Field(COUNT)
    maintainer = Field(COUNT)
    inferred = Field(COUNT)
    assumption = Field(COUNT, optional=True)

    def __str__(self) -> str:
        return "`confidence`"
