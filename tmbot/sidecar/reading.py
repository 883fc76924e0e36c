"""From a parsed file to the typed view. Nothing here fails on a wrong shape."""

from tmbot.base.data import Data
from tmbot.base.text import fold
from tmbot.model.claim import Provenance
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, ModelStatus, Policy, Tier
from tmbot.sidecar import records, vocabulary
from tmbot.sidecar.node import Node
from tmbot.sidecar.vocabulary import Scope

DETAIL_KEYS = {
    Basis.DOCUMENTED: "source",
    Basis.MAINTAINER: "date",
    Basis.ASSUMPTION: "question_id",
    Basis.INFERRED: "question_id",
}


def sidecar_of(model: ThreatModel) -> records.Sidecar | None:
    """The model's sidecar, or None if it has none, or a broken or home-made one."""
    data = model.sidecar.data if model.sidecar else None
    return read_sidecar(data) if data and is_standard(data) else None


def is_standard(data: Data) -> bool:
    """Whether it sets out to be standard. A slip in `schema` alone must not switch the rules off."""
    if not isinstance(data.value, dict):
        return False
    names_schema = fold(str(data.value.get("schema"))).startswith(fold(vocabulary.SCHEMA_FAMILY))
    keys = sum(key in data.value for key in vocabulary.REQUIRED_KEYS)
    return names_schema or ("prose_version" in data.value and keys > len(vocabulary.REQUIRED_KEYS) / 2)


def read_sidecar(data: Data) -> records.Sidecar:
    root = Node(data, (), data.value)
    policy = root["triage_policy"]
    return records.Sidecar(
        node=root,
        project=root["project"].text,
        model_status=root["model_status"].choice(ModelStatus),
        triage_policy=Policy.STRICT if policy.is_absent else policy.choice(Policy),
        confidence=_confidence(root["confidence"]),
        components=tuple(map(_component, root["components"].records())),
        host_side_effects=tuple(map(_side_effect, root["host_side_effects"].records())),
        entry_points=tuple(map(_entry_point, root["entry_points"].records())),
        contract_dimensions=tuple(map(_dimension, root["contract_dimensions"].records())),
        outputs=tuple(map(_output, root["outputs"].records())),
        adversaries=tuple(map(_adversary, root["adversaries"].records())),
        dependency_policy=_declaration(root, "dependency_policy", "zero_runtime_dependencies"),
        dependencies=tuple(map(_dependency, root["dependencies"].records())),
        build_policy=_declaration(root, "build_policy", "security_relevant_flags_present"),
        build_flags=tuple(map(_build_flag, root["build_flags"].records())),
        properties_claimed=tuple(map(_claimed, root["properties_claimed"].records())),
        properties_disclaimed=tuple(map(_disclaimed, root["properties_disclaimed"].records())),
        downstream_responsibilities=tuple(map(_duty, root["downstream_responsibilities"].records())),
        known_misuses=tuple(map(_misuse, root["known_misuses"].records())),
        known_non_findings=tuple(map(_non_finding, root["known_non_findings"].records())),
    )


def components_field(node: Node) -> Node:
    """`components`, or the older `component` where only that is written."""
    older = node["components"].is_absent and not node["component"].is_absent
    return node["component" if older else "components"]


def _provenance(node: Node) -> Provenance | None:
    if not (basis := node["kind"].choice(Basis)):
        return None
    detail = node[DETAIL_KEYS[basis]].text
    return Provenance(basis, detail, (detail,) if detail and not basis.is_confirmed else ())


def _entry(node: Node, name_key: str) -> tuple[Node, str, Provenance | None]:
    return node, node[name_key].text, _provenance(node["provenance"])


def _confidence(node: Node) -> dict[Basis, int] | None:
    counts = {basis: count for basis in Basis if (count := node[basis].count) is not None}
    if node[Basis.ASSUMPTION].is_absent:
        counts[Basis.ASSUMPTION] = 0
    return counts if len(counts) == len(Basis) else None


def _component(node: Node) -> records.Component:
    scope = node["scope"].choice(Scope)
    return records.Component(
        *_entry(node, "name"), scope, node["reachability_precondition"].text, node["reason"].text
    )


def _side_effect(node: Node) -> records.SideEffect:
    stance = node["stance"].choice(vocabulary.Presence)
    return records.SideEffect(
        *_entry(node, "effect"), stance, node["components"].texts, node["conditions"].text
    )


def _entry_point(node: Node) -> records.EntryPoint:
    name, component = node["id"].text, node["component"].text
    parameters = (
        records.Parameter(
            *_entry(item, "name"),
            entry_point=name,
            component=component,
            attacker_controllable=item["attacker_controllable"].flag,
            control_kinds=item["control_kinds"].texts,
            caller_must_enforce=item["caller_must_enforce"].text,
            obligation_id=item["obligation_id"].text,
        )
        for item in node["parameters"].records()
    )
    return records.EntryPoint(node, name, None, component, tuple(parameters))


def _dimension(node: Node) -> records.DimensionRow:
    return records.DimensionRow(
        node,
        name=str(node["dimension"].choice(vocabulary.Dimension) or node["dimension"].text),
        provenance=_provenance(node["provenance"]),
        component=node["component"].text,
        status=node["status"].choice(vocabulary.DimensionStatus),
        conditions=node["conditions"].text,
        property_id=node["property_id"].text,
    )


def _output(node: Node) -> records.Output:
    def statements(key: str) -> tuple[records.OutputStatement, ...]:
        return tuple(
            records.OutputStatement(*_entry(item, "id"), item["statement"].text, item["property_id"].text)
            for item in node[key].records()
        )

    return records.Output(
        node,
        name=node["channel"].text,
        provenance=_provenance(node["taint_provenance"]),
        component=node["component"].text,
        taint=node["taint"].choice(vocabulary.Taint),
        invariants=statements("invariants"),
        downstream_must_not_assume=statements("downstream_must_not_assume"),
    )


def _adversary(node: Node) -> records.Adversary:
    return records.Adversary(
        *_entry(node, "name"),
        scope=node["scope"].choice(Scope),
        capabilities=node["capabilities"].texts,
        excluded_capabilities=node["excluded_capabilities"].texts,
        goals=node["goals"].texts,
    )


def _declaration(root: Node, name: str, flag_key: str) -> records.Declaration:
    node = root[name]
    return records.Declaration(node, name, _provenance(node["provenance"]), node[flag_key].flag)


def _dependency(node: Node) -> records.Dependency:
    consumed = (
        records.ConsumedOutput(
            *_entry(item, "channel"),
            taint_handling=item["taint_handling"].choice(vocabulary.TaintHandling),
            supports_property_id=item["supports_property_id"].text,
        )
        for item in node["outputs_consumed"].records()
    )
    return records.Dependency(
        *_entry(node, "name"),
        relied_on_for=node["relied_on_for"].text,
        relied_on_properties=node["relied_on_properties"].texts,
        caller_obligations_acknowledged=node["caller_obligations_acknowledged"].texts,
        adversary_capabilities_forwarded=node["adversary_capabilities_forwarded"].texts,
        outputs_consumed=tuple(consumed),
        covered_here=node["covered_here"].flag,
    )


def _build_flag(node: Node) -> records.BuildFlag:
    effects = (
        records.FlagEffect(
            *_entry(item, "property_id"), node["name"].text, item["effect"].choice(vocabulary.Effect)
        )
        for item in node["affects_properties"].records()
    )
    return records.BuildFlag(
        *_entry(node, "name"),
        default=node["default"].text,
        security_relevant=node["security_relevant"].flag,
        maintainer_stance=node["maintainer_stance"].choice(vocabulary.Support),
        affects_properties=tuple(effects),
    )


def _claimed(node: Node) -> records.ClaimedProperty:
    return records.ClaimedProperty(
        *_entry(node, "id"),
        kind=str(node["kind"].choice(vocabulary.PropertyKind) or node["kind"].text),
        components=node["components"].texts,
        tier=node["tier"].choice(Tier),
        conditions=node["conditions"].text,
        violation_symptoms=node["violation_symptoms"].texts,
    )


def _disclaimed(node: Node) -> records.DisclaimedProperty:
    return records.DisclaimedProperty(
        *_entry(node, "id"),
        components=node["components"].texts,
        tier=node["tier"].choice(Tier),
        conditions=node["conditions"].text,
        false_friend=node["false_friend"].flag,
    )


def _duty(node: Node) -> records.Responsibility:
    return records.Responsibility(
        *_entry(node, "id"), node["component"].text, node["statement"].text, node["enforces"].texts
    )


def _misuse(node: Node) -> records.Misuse:
    components = components_field(node).texts
    return records.Misuse(
        *_entry(node, "id"), components, node["pattern"].text, node["safer_alternative"].text
    )


def _non_finding(node: Node) -> records.NonFinding:
    return records.NonFinding(
        *_entry(node, "id"),
        components=components_field(node).texts,
        sink=node["sink"].text,
        symptom=node["symptom"].text,
        tool_pattern=node["tool_pattern"].text,
        conditions=node["conditions"].text,
        discharged_by=node["discharged_by"].texts,
    )
