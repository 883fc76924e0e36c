"""Rules about properties, disclaimers, and the records that refer to them."""

from collections.abc import Iterator, Set

from tmbot.model.rule import ALWAYS_ERROR, SPEC_ERROR, Problem, rule
from tmbot.model.vocabulary import Tier
from tmbot.sidecar.reading import components_field
from tmbot.sidecar.records import Entry, Sidecar
from tmbot.sidecar.rules.fields import FLAG, NAME, SOME_WORDS, TEXT, WORDS, one_of
from tmbot.sidecar.rules.pair import Pair
from tmbot.sidecar.vocabulary import ALL_IN_SCOPE, Effect, PropertyKind

_TIER = one_of(Tier)
_DEFINING_LISTS = ("properties_claimed", "properties_disclaimed", "entry_points", "outputs")


@rule(
    "SC.claimed-tier-symptom",
    ALWAYS_ERROR,
    summary="Each claimed property has a kind, a tier, conditions, symptoms and in-scope components.",
    why="A triager recognises a violation by its symptom, and ranks it by its tier.",
    remedy="Complete the record.",
)
def claimed_tier_symptom(pair: Pair) -> Iterator[Problem]:
    kind = one_of(PropertyKind, extensible=True)
    for entry in pair.sidecar.properties_claimed:
        yield from pair.record(
            entry,
            kind=kind,
            tier=_TIER,
            conditions=TEXT,
            violation_symptoms=SOME_WORDS,
            components=SOME_WORDS,
        )
        yield from pair.in_scope(entry, entry.node["components"])


@rule(
    "SC.claimed-inferred-tier",
    SPEC_ERROR,
    summary="No security-critical property is inferred or assumed.",
    why="Users build on such a promise, so only the maintainers can make it.",
    remedy="Find where the project states it, or ask a maintainer. Until then keep it as an open question.",
)
def claimed_inferred_tier(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.properties_claimed:
        if (
            entry.tier is Tier.SECURITY_CRITICAL
            and entry.provenance
            and not entry.provenance.basis.is_confirmed
        ):
            message = (
                f"The {entry} is security-critical, and its provenance is only `{entry.provenance.basis}`."
            )
            yield Problem(entry.node["provenance"].place, message, str(entry))


@rule(
    "SC.disclaimed-false-friend",
    ALWAYS_ERROR,
    summary="Each disclaimer has conditions and in-scope components, and says if it is a false friend.",
    why="A disclaimer with no bounds closes reports that its author never meant it to.",
    remedy="Complete the record.",
)
def disclaimed_false_friend(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.properties_disclaimed:
        yield from pair.record(entry, false_friend=FLAG, conditions=TEXT, components=SOME_WORDS)
        yield from pair.in_scope(entry, entry.node["components"])


@rule(
    "SC.disclaimed-tier",
    ALWAYS_ERROR,
    summary="Each disclaimer has a tier.",
    why="The tier decides whether an assumption may close a report for the time being.",
    remedy="Give it the tier of the worst report that it would close.",
)
def disclaimed_tier(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.properties_disclaimed:
        yield from pair.fields.of(entry, entry.node, tier=_TIER)


@rule(
    "SC.reference-integrity",
    ALWAYS_ERROR,
    summary="Flag effects, responsibilities, misuses and non-findings are complete, and their ids resolve.",
    why="A record that rests on an id that is defined nowhere rests on nothing.",
    remedy="Correct the id, or define it.",
)
def reference_integrity(pair: Pair) -> Iterator[Problem]:
    sidecar, ids = pair.sidecar, _defined_ids(pair.sidecar)
    for effect in (effect for flag in sidecar.build_flags for effect in flag.affects_properties):
        yield from pair.fields.of(effect, effect.node, property_id=NAME, effect=one_of(Effect))
        yield from pair.claims(effect, effect.node["property_id"])
    for duty in sidecar.downstream_responsibilities:
        yield from pair.record(duty, id=NAME, statement=TEXT, component=TEXT, enforces=WORDS)
        yield from pair.declared(duty, duty.node["component"])
        yield from _resolves(pair, duty, "enforces", ids)
    for misuse in sidecar.known_misuses:
        yield from pair.record(misuse, id=NAME, pattern=TEXT, safer_alternative=TEXT)
        yield from _components(pair, misuse, also=(ALL_IN_SCOPE,))
    for entry in sidecar.known_non_findings:
        yield from pair.record(entry, id=NAME, tool_pattern=TEXT, conditions=TEXT, discharged_by=SOME_WORDS)
        yield from _components(pair, entry)
        yield from _resolves(pair, entry, "discharged_by", ids)


@rule(
    "SC.non-finding-discharge-scope",
    ALWAYS_ERROR,
    summary="Each non-finding is discharged by a property that covers all of its components.",
    why="Non-findings are tried first, so one that reaches past its property closes real reports.",
    remedy="Name a claimed or disclaimed property in `discharged_by`.",
)
def non_finding_discharge_scope(pair: Pair) -> Iterator[Problem]:
    sidecar, ids = pair.sidecar, _defined_ids(pair.sidecar)
    for entry in sidecar.known_non_findings:
        field = entry.node["discharged_by"]
        named = [sidecar.claimed.get(name) or sidecar.disclaimed.get(name) for name in entry.discharged_by]
        for target in filter(None, named):
            yield from pair.covers(entry, field, target, entry.components)
        if named and not any(named) and ids.issuperset(entry.discharged_by):
            yield Problem(field.place, f"No property discharges the {entry}.")


@rule(
    "SC.non-finding-symptom",
    ALWAYS_ERROR,
    summary="Each non-finding names its symptom.",
    why="Without one it matches any report about its component.",
    remedy="Add a `symptom`, such as `uninitialized-read`.",
)
def non_finding_symptom(pair: Pair) -> Iterator[Problem]:
    for entry in pair.sidecar.known_non_findings:
        yield from pair.fields.of(entry, entry.node, symptom=TEXT)


def _defined_ids(sidecar: Sidecar) -> set[str]:
    obligations = (entry.obligation_id for entry in sidecar.parameters)
    return {
        *sidecar.claimed,
        *sidecar.disclaimed,
        *obligations,
        *(one.name for one in sidecar.output_statements),
    }


def _resolves(pair: Pair, entry: Entry, key: str, ids: Set[str]) -> Iterator[Problem]:
    field = entry.node[key]
    for name in field.texts:
        if name not in ids and pair.has(*_DEFINING_LISTS):
            yield Problem(field.place, f"The {entry} names `{name}`, which is defined nowhere.", f"id {name}")


def _components(pair: Pair, entry: Entry, also: tuple[str, ...] = ()) -> Iterator[Problem]:
    field = components_field(entry.node)
    yield from pair.fields.value(entry, field, TEXT if field.keys[-1] == "component" else SOME_WORDS)
    yield from pair.declared(entry, field, also)
