"""Rules about the records that describe the code: components, inputs, outputs and side effects."""

from collections import defaultdict
from collections.abc import Iterator

from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.vocabulary import Basis
from tmbot.sidecar.records import DimensionRow, Parameter
from tmbot.sidecar.rules.fields import FLAG, NAME, RECORDS, SOME_WORDS, TEXT, one_of
from tmbot.sidecar.rules.pair import Pair, repeats
from tmbot.sidecar.vocabulary import ControlKind, Dimension, DimensionStatus, Presence, Scope, Taint

_DIMENSION = one_of(Dimension, extensible=True)
_STATUS = one_of(DimensionStatus)


@rule(
    "SC.components",
    ALWAYS_ERROR,
    summary="Each component is in scope with a reachability precondition, or out of scope with a reason.",
    why="Scope is the first thing that triage asks about a report's code.",
    remedy="Give the component a `name`, a `scope`, what goes with that scope, and a `provenance`.",
)
def components(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.components:
        yield from pair.record(entry, name=NAME, scope=one_of(Scope))
        if entry.scope:
            key = "reachability_precondition" if entry.scope is Scope.IN else "reason"
            yield from pair.fields.value(entry, entry.node[key], TEXT)


@rule(
    "SC.host-side-effects",
    ALWAYS_ERROR,
    summary="Each side effect has a stance, conditions, in-scope components and a provenance.",
    why="An integrator relies on what the code is said not to do to its host.",
    remedy="Complete the record.",
)
def host_side_effects(pair: Pair) -> Iterator[Problem]:
    stance = one_of(Presence)
    for entry in pair.sidecar.host_side_effects:
        yield from pair.record(entry, effect=NAME, stance=stance, conditions=TEXT, components=SOME_WORDS)
        yield from pair.in_scope(entry, entry.node["components"])


@rule(
    "SC.param-enforce",
    ALWAYS_ERROR,
    summary="Each operand says who controls it, and what the caller must enforce.",
    why="Whether an operand is trusted decides if a report that needs it is closed.",
    remedy="Complete the record. Where the caller owes nothing, write `none — <property id>`.",
)
def param_enforce(pair: Pair) -> Iterator[Problem]:
    yield from repeats(pair.sidecar.entry_points)
    for point in pair.sidecar.entry_points:
        yield from pair.fields.of(point, point.node, id=NAME, component=TEXT, parameters=RECORDS)
        yield from pair.in_scope(point, point.node["component"])
        yield from repeats(point.parameters)
    for entry in pair.sidecar.parameters:
        yield from pair.record(entry, name=NAME, attacker_controllable=FLAG)
        if entry.attacker_controllable:
            yield from pair.fields.of(entry, entry.node, caller_must_enforce=TEXT)
        if entry.has_obligation:
            yield from pair.fields.of(entry, entry.node, obligation_id=TEXT)


@rule(
    "SC.obligation-id-unique",
    ALWAYS_ERROR,
    summary="An obligation id is shared only by identical obligations.",
    why="A dependent model acknowledges obligations by id, and would acknowledge one that it never read.",
    remedy="Give one of the two another `obligation_id`, or make their texts the same.",
)
def obligation_id_unique(pair: Pair) -> Iterator[Problem]:
    first: dict[str, Parameter] = {}
    for entry in pair.sidecar.parameters:
        earlier = first.setdefault(entry.obligation_id, entry)
        if entry.obligation_id and entry.caller_must_enforce.lower() != earlier.caller_must_enforce.lower():
            message = f"`{entry.obligation_id}` is the id of another obligation, that of the {earlier}."
            yield Problem(entry.node["obligation_id"].place, message, related=(earlier.place,))


@rule(
    "SC.param-control-kinds",
    ALWAYS_ERROR,
    summary="Each operand lists the kinds of control that it gives.",
    why="Choosing an operand's bytes, its size and its code are different powers.",
    remedy=f"List one or more of {', '.join(ControlKind)}.",
)
def param_control_kinds(pair: Pair) -> Iterator[Problem]:
    kind = one_of(ControlKind, extensible=True)
    for entry in pair.sidecar.parameters:
        yield from pair.fields.of(entry, entry.node, control_kinds=SOME_WORDS)
        for item in entry.node["control_kinds"].items():
            yield from pair.fields.value(entry, item, kind)


@rule(
    "SC.contract-dimensions",
    ALWAYS_ERROR,
    summary="Each in-scope component has one row for each contract dimension, and the row leads somewhere.",
    why="A missing row is a kind of report that the model cannot route.",
    remedy="Complete the row. A claimed or disclaimed one names a `property_id` that covers its component.",
)
def contract_dimensions(pair: Pair) -> Iterator[Problem]:
    rows: dict[str, list[DimensionRow]] = defaultdict(list)
    for row in pair.sidecar.contract_dimensions:
        rows[row.component].append(row)
        yield from pair.record(row, component=TEXT, dimension=_DIMENSION, status=_STATUS, conditions=TEXT)
        yield from pair.in_scope(row, row.node["component"])
        yield from _route(pair, row)
    for own in rows.values():
        yield from repeats(own)
    # A row with a misspelt name has been reported, and is most likely the one that seems to be missing.
    if rows and pair.fields.all_owed and all(name in pair.sidecar.scopes for name in rows):
        for component in pair.sidecar.components:
            own = rows.get(component.name, [])
            missing = [one for one in Dimension if all(row.name != one for row in own)]
            spelt_right = all(_DIMENSION.fits(row.node["dimension"]) for row in own)
            if component.scope is Scope.IN and missing and spelt_right:
                message = f"The {component} has no row for {', '.join(missing)}."
                place = own[-1].place if own else component.place
                yield Problem(place, message, f"{component} rows", "Add a row for each, as in the prose.")


def _route(pair: Pair, row: DimensionRow) -> Iterator[Problem]:
    field = row.node["property_id"]
    if row.status in (DimensionStatus.CLAIMED, DimensionStatus.DISCLAIMED):
        names = pair.claims if row.status is DimensionStatus.CLAIMED else pair.disclaims
        yield from pair.fields.value(row, field, TEXT)
        yield from names(row, field, row.component)
    elif row.status and row.property_id:
        message = f"The {row} is {row.status}, yet names a property."
        yield Problem(field.place, message, remedy="Remove `property_id`, or change the status.")
    if row.status is DimensionStatus.UNRESOLVED and row.provenance and row.provenance.basis != Basis.INFERRED:
        message = f"The {row} is unresolved, yet {row.provenance.basis}."
        yield Problem(row.node["provenance"].place, message, remedy="Make it `inferred`, with its question.")


@rule(
    "SC.output-taint",
    ALWAYS_ERROR,
    summary="Each output says how tainted it is, and on whose word.",
    why="A consumer that takes tainted output for clean has an injection.",
    remedy=f"Complete the record. `taint` is one of {', '.join(Taint)}.",
)
def output_taint(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.outputs:
        yield from pair.fields.of(entry, entry.node, channel=NAME, component=TEXT, taint=one_of(Taint))
        yield from pair.fields.of(entry, entry.node, invariants=RECORDS, downstream_must_not_assume=RECORDS)
        yield from pair.fields.provenance(entry, entry.node["taint_provenance"])
        yield from pair.in_scope(entry, entry.node["component"])


@rule(
    "SC.output-contract",
    ALWAYS_ERROR,
    summary="Each statement about an output is complete, and each invariant is a claimed property.",
    why="A broken invariant can be routed only through a property that covers the output's component.",
    remedy="Give it an `id`, a `statement` and a `provenance`, and an invariant its `property_id`.",
)
def output_contract(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.output_statements:
        yield from pair.record(entry, id=NAME, statement=TEXT)
    for output in pair.sidecar.outputs:
        for entry in output.invariants:
            yield from pair.fields.of(entry, entry.node, property_id=TEXT)
            yield from pair.claims(entry, entry.node["property_id"], output.component)
