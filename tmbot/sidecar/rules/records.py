"""A rule for each kind of record. The table checks each field alone, and these check what lies between."""

from collections import defaultdict
from collections.abc import Iterator

from tmbot.model.rule import ALWAYS_ERROR, SPEC_ERROR, Problem, rule
from tmbot.model.vocabulary import Basis, Dialect, Tier
from tmbot.sidecar.fields import is_known, text_of
from tmbot.sidecar.file import Sidecar
from tmbot.sidecar.links import Links
from tmbot.sidecar.records import Declaration, DimensionRow, Parameter
from tmbot.sidecar.rules.fields import field_rule, has_lists, names_a_property, repeats, table_rule, uncovered
from tmbot.sidecar.vocabulary import (
    REQUIRED_DIMENSIONS,
    ControlKind,
    Dimension,
    DimensionStatus,
    PropertyKind,
    Scope,
    Support,
    Taint,
)

components = table_rule(
    "SC.components",
    summary="Each component is in scope with a reachability precondition, or out of scope with a reason.",
    why="Scope is the first thing that triage asks about a report's code.",
    remedy="Give the component a `name`, a `scope`, what goes with that scope, and a `provenance`.",
)


host_side_effects = table_rule(
    "SC.host-side-effects",
    summary="Each side effect has a stance, conditions, in-scope components and a provenance.",
    why="An integrator relies on what the code is said not to do to its host.",
    remedy="Complete the record.",
)


@field_rule(
    "SC.param-enforce",
    summary="Each operand says who controls it, and what the caller must enforce.",
    why="Whether an operand is trusted decides if a report that needs it is closed.",
    remedy="Complete the record. Where the caller owes nothing, write `none — <property id>`.",
)
def param_enforce(links: Links) -> Iterator[Problem]:
    yield from repeats(links.sidecar.entry_points)
    for point in links.sidecar.entry_points:
        yield from repeats(point.parameters)


@rule(
    "SC.obligation-id-unique",
    ALWAYS_ERROR,
    summary="An obligation id is shared only by identical obligations.",
    why="A dependent model acknowledges obligations by id, and would acknowledge one that it never read.",
    remedy="Give one of the two another `obligation_id`, or make their texts the same.",
)
def obligation_id_unique(links: Links) -> Iterator[Problem]:
    first: dict[str, Parameter] = {}
    for entry in links.sidecar.parameters:
        earlier = first.setdefault(entry.obligation_id, entry)
        if entry.obligation_id and entry.caller_must_enforce.lower() != earlier.caller_must_enforce.lower():
            message = f"`{entry.obligation_id}` is the id of another obligation, that of the {earlier}."
            yield Problem(entry.place("obligation_id"), message, related=(earlier.place(),))


param_control_kinds = table_rule(
    "SC.param-control-kinds",
    summary="Each operand lists the kinds of control that it gives.",
    why="Choosing an operand's bytes, its size and its code are different powers.",
    remedy=f"List one or more of {', '.join(ControlKind)}.",
)


@field_rule(
    "SC.contract-dimensions",
    summary="Each in-scope component has one row for each contract dimension, and the row leads somewhere.",
    why="A missing row is a kind of report that the model cannot route.",
    remedy="Complete the row. A claimed or disclaimed one names a `property_id` that covers its component.",
)
def contract_dimensions(links: Links) -> Iterator[Problem]:
    sidecar = links.sidecar
    rows: dict[str, list[DimensionRow]] = defaultdict(list)
    for row in sidecar.contract_dimensions:
        rows[row.component].append(row)
        yield from _route(sidecar, row)
    for own in rows.values():
        yield from repeats(own)
    # A row with a misspelt name has been reported, and is most likely the one that seems to be missing.
    if rows and links.model.dialect is Dialect.SPEC and all(name in sidecar.scopes for name in rows):
        for component in sidecar.components:
            own = rows.get(component.name, [])
            named = {row.name for row in own}
            missing = [one for one in REQUIRED_DIMENSIONS if one not in named]
            if component.scope is Scope.IN and missing and all(is_known(name, Dimension) for name in named):
                message = f"The {component} has no row for {', '.join(missing)}."
                place = (own[-1] if own else component).place()
                yield Problem(place, message, f"{component} rows", "Add a row for each, as in the prose.")


def _route(sidecar: Sidecar, row: DimensionRow) -> Iterator[Problem]:
    if row.status in (DimensionStatus.CLAIMED, DimensionStatus.DISCLAIMED):
        yield from names_a_property(sidecar, row, "property_id", row.status, row.component)
    elif row.status and row.property_id:
        message = f"The {row} is {row.status}, yet names a property."
        yield Problem(row.place("property_id"), message, remedy="Remove `property_id`, or change the status.")
    if row.status is DimensionStatus.UNRESOLVED and row.provenance and row.provenance.basis != Basis.INFERRED:
        message = f"The {row} is unresolved, yet {row.provenance.basis}."
        yield Problem(row.place("provenance"), message, remedy="Make it `inferred`, with its question.")


output_taint = table_rule(
    "SC.output-taint",
    summary="Each output says how tainted it is, and on whose word.",
    why="A consumer that takes tainted output for clean has an injection.",
    remedy=f"Complete the record. `taint` is one of {', '.join(Taint)}.",
)


output_contract = table_rule(
    "SC.output-contract",
    summary="Each statement about an output is complete, and each invariant is a claimed property.",
    why="A broken invariant can be routed only through a property that covers the output's component.",
    remedy="Give it an `id`, a `statement` and a `provenance`, and an invariant its `property_id`.",
)


@field_rule(
    "SC.adversaries",
    summary="Each adversary has a scope, and lists its capabilities, its limits and its goals.",
    why="A report is closed when it needs a capability that no in-scope adversary has.",
    remedy="Complete the record. Write `[]` for a list with nothing in it.",
)
def adversaries(links: Links) -> Iterator[Problem]:
    yield from repeats(links.sidecar.adversaries)
    for entry in links.sidecar.adversaries:
        for name in sorted(set(entry.capabilities) & set(entry.excluded_capabilities)):
            message = f"The {entry} both has and lacks `{name}`."
            yield Problem(entry.place("excluded_capabilities"), message, remedy="Keep it in one list.")


policy_provenance = table_rule(
    "SC.policy-provenance",
    summary="`dependency_policy` and `build_policy` each give their answer and its provenance.",
    why="That there are no dependencies, or no flags that matter, is a claim like any other.",
    remedy="Give the policy its true or false, and a `provenance`.",
)


@field_rule(
    "SC.dependencies",
    summary="Each dependency says what it is relied on for, and the list agrees with `dependency_policy`.",
    why="A report is sent to a dependency only for a promise that the model relies on.",
    remedy="Complete the record. Write `[]` for a list with nothing in it.",
)
def dependencies(links: Links) -> Iterator[Problem]:
    sidecar, listed = links.sidecar, links.sidecar.dependencies
    held = {name for one in sidecar.adversaries if one.scope is not Scope.OUT for name in one.capabilities}
    yield from repeats(listed)
    for entry in listed:
        for use in entry.outputs_consumed:
            supported = sidecar.claimed.get(use.supports_property_id)
            if supported and supported.kind != PropertyKind.OUTPUT_SANITIZATION:
                message = f"The {use} supports the {supported}, whose kind is not output-sanitization."
                yield Problem(
                    use.place("supports_property_id"), message, remedy="Name a property of that kind."
                )
        for name in entry.adversary_capabilities_forwarded:
            if sidecar.adversaries and name not in held:
                message = f"The {entry} is forwarded `{name}`, which no in-scope adversary has."
                place = entry.place("adversary_capabilities_forwarded")
                yield Problem(place, message, remedy="Name a capability from `adversaries`.")
    if has_lists(sidecar, "dependencies"):
        found = f"the {listed[0]} is listed" if listed else "no dependency is listed"
        yield from _agrees(sidecar.dependency_policy, not listed, found)


@field_rule(
    "SC.build-flag-stance",
    summary="Each build flag has a default and a stance, and one that matters says what it affects.",
    why="Only a flag that the maintainers do not support can close a report; being off by default does not.",
    remedy=f"Complete the record. `maintainer_stance` is one of {', '.join(Support)}.",
)
def build_flag_stance(links: Links) -> Iterator[Problem]:
    flags = links.sidecar.build_flags
    yield from repeats(flags)
    for entry in flags:
        if entry.security_relevant and entry.fields.get("affects_properties") == []:
            message = f"The {entry} is security-relevant, yet affects no property."
            remedy = "List the properties that it narrows or voids."
            yield Problem(entry.place("affects_properties"), message, remedy=remedy)
    if has_lists(links.sidecar, "build_flags") and all(one.security_relevant is not None for one in flags):
        relevant = next((entry for entry in flags if entry.security_relevant), None)
        found = f"the {relevant} is security-relevant" if relevant else "no flag is security-relevant"
        yield from _agrees(links.sidecar.build_policy, bool(relevant), found)


def _agrees(policy: Declaration, actual: bool, found: str) -> Iterator[Problem]:
    if policy.holds is (not actual):
        key = policy.table["holds"].key
        message = f"`{key}` is {text_of(policy.fields[key])}, yet {found}."
        yield Problem(policy.place(key), message, key, "Correct it, or the list.")


claimed_tier_symptom = table_rule(
    "SC.claimed-tier-symptom",
    summary="Each claimed property has a kind, a tier, conditions, symptoms and in-scope components.",
    why="A triager recognises a violation by its symptom, and ranks it by its tier.",
    remedy="Complete the record.",
)


@rule(
    "SC.claimed-inferred-tier",
    SPEC_ERROR,
    summary="No security-critical property is inferred or assumed.",
    why="Users build on such a promise, so only the maintainers can make it.",
    remedy="Find where the project states it, or ask a maintainer. Until then keep it as an open question.",
)
def claimed_inferred_tier(links: Links) -> Iterator[Problem]:
    for entry in links.sidecar.properties_claimed:
        basis = entry.provenance.basis if entry.provenance else None
        if entry.tier is Tier.SECURITY_CRITICAL and basis and not basis.is_confirmed:
            message = f"The {entry} is security-critical, and its provenance is only `{basis}`."
            yield Problem(entry.place("provenance"), message, str(entry))


disclaimed_false_friend = table_rule(
    "SC.disclaimed-false-friend",
    summary="Each disclaimer has conditions and in-scope components, and says if it is a false friend.",
    why="A disclaimer with no bounds closes reports that its author never meant it to.",
    remedy="Complete the record.",
)


disclaimed_tier = table_rule(
    "SC.disclaimed-tier",
    summary="Each disclaimer has a tier.",
    why="The tier decides whether an assumption may close a report for the time being.",
    remedy="Give it the tier of the worst report that it would close.",
)


reference_integrity = table_rule(
    "SC.reference-integrity",
    summary="Flag effects, responsibilities, misuses and non-findings are complete, and their ids resolve.",
    why="A record that rests on an id that is defined nowhere rests on nothing.",
    remedy="Correct the id, or define it.",
)


@rule(
    "SC.non-finding-discharge-scope",
    ALWAYS_ERROR,
    summary="Each non-finding is discharged by a property that covers all of its components.",
    why="Non-findings are tried first, so one that reaches past its property closes real reports.",
    remedy="Name a claimed or disclaimed property in `discharged_by`.",
)
def non_finding_discharge_scope(links: Links) -> Iterator[Problem]:
    sidecar = links.sidecar
    for entry in sidecar.known_non_findings:
        named = [sidecar.claimed.get(name) or sidecar.disclaimed.get(name) for name in entry.discharged_by]
        for target in filter(None, named):
            yield from uncovered(sidecar, entry, "discharged_by", target, entry.components)
        if named and not any(named) and sidecar.ids.issuperset(entry.discharged_by):
            yield Problem(entry.place("discharged_by"), f"No property discharges the {entry}.")


non_finding_symptom = table_rule(
    "SC.non-finding-symptom",
    summary="Each non-finding names its symptom.",
    why="Without one it matches any report about its component.",
    remedy="Add a `symptom`, such as `uninitialized-read`.",
)
