"""The records that describe the code and who can reach it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tmbot.base.records import as_choice
from tmbot.sidecar import names
from tmbot.sidecar.deriving.writer import Fields, Writer
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import (
    EXTENSION_PREFIX,
    Dimension,
    DimensionStatus,
    Scope,
    is_obligation,
)


def components(writer: Writer) -> Iterator[Fields]:
    for one in writer.prose.components:
        if one.scope is Scope.OUT:
            rest = {"reason": names.plain(one.claim.text)}
        else:
            rest = {"reachability_precondition": names.plain(one.field("reachab*"))}
        yield writer.record("components", one, name=one.name, scope=one.scope, **rest)


def side_effects(writer: Writer) -> Iterator[Fields]:
    for one in writer.prose.side_effects:
        yield writer.record(
            "host_side_effects",
            one,
            effect=one.name,
            stance=one.presence,
            components=writer.components(one),
            conditions=one.conditions,
        )


def entry_points(writer: Writer) -> Iterator[Fields]:
    operands: dict[str, list[Statement]] = defaultdict(list)
    for operand in writer.prose.operands:
        operands[operand.owner].append(operand)
    obligations = names.Namer()
    for name, own in operands.items():
        component = writer.component(own[0]) or writer.homes.get(name)
        parameters = [_parameter(writer, operand, obligations) for operand in own]
        place = own[0].claim.place
        yield writer.stated(place, "entry_points", name, id=name, component=component, parameters=parameters)


def _parameter(writer: Writer, operand: Statement, obligations: names.Namer) -> Fields:
    duty = operand.duty
    rest = {"caller_must_enforce": duty} if duty or operand.attacker_controllable else {}
    if is_obligation(duty):
        rest["obligation_id"] = obligations.unique(
            names.slug(f"{operand.owner} {operand.name}") or "obligation"
        )
    return writer.record(
        "entry_points",
        operand,
        name=operand.name,
        attacker_controllable=operand.attacker_controllable,
        control_kinds=list(operand.control_kinds) or None,
        **rest,
    )


def dimensions(writer: Writer) -> Iterator[Fields]:
    shelves = {
        DimensionStatus.CLAIMED: writer.prose.claimed,
        DimensionStatus.DISCLAIMED: writer.prose.disclaimed,
    }
    for row in writer.prose.dimensions:
        rest = {}
        if row.status and (shelf := shelves.get(row.status)):
            target = shelf.find(row.route)
            rest["property_id"] = target and target.name
        is_known = as_choice(row.name, Dimension) or row.name.startswith(EXTENSION_PREFIX)
        yield writer.record(
            "contract_dimensions",
            row,
            component=row.owner,
            dimension=row.name if is_known else EXTENSION_PREFIX + names.slug(row.name),
            status=row.status,
            conditions=row.conditions,
            **rest,
        )


def outputs(writer: Writer) -> Iterator[Fields]:
    taint = None
    for one in writer.prose.outputs:
        taint = taint if re.match(r"(same )?as above|ditto", one.field("taint"), re.IGNORECASE) else one.taint
        warning = names.plain(one.field("assume"))
        record = writer.record("outputs", one, channel=one.name, component=writer.component(one), taint=taint)
        if provenance := record.pop("provenance", None):
            record["taint_provenance"] = provenance
        statement: Fields = {"id": f"{one.name}-not-assumed", "statement": warning}
        statement |= {"provenance": dict(provenance)} if provenance else {}
        yield record | {"invariants": [], "downstream_must_not_assume": [statement] if warning else []}


def adversaries(writer: Writer) -> Iterator[Fields]:
    for one in filter(lambda one: one.scope, writer.prose.adversaries):
        held, excluded = one.capabilities, one.excluded_capabilities
        yield writer.record(
            "adversaries",
            one,
            name=one.name,
            scope=one.scope,
            capabilities=held if one.has_field("capability") else None,
            excluded_capabilities=[name for name in excluded if name not in held]
            if one.has_field("exclu*")
            else None,
            goals=one.phrases("goal") if one.has_field("goal") else None,
        )
