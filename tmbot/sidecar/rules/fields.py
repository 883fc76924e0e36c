"""The faults that the table finds by itself: a field that lacks its shape, or names what is not there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from tmbot.base.shapes import Fault
from tmbot.base.text import shorten
from tmbot.model.rule import ALWAYS_ERROR, Problem, Rule, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar.fields import ALWAYS_OWED, Refers, SidecarEntry, Within, text_of
from tmbot.sidecar.file import Sidecar, sidecar_of
from tmbot.sidecar.links import Links
from tmbot.sidecar.records import ClaimedProperty, DisclaimedProperty
from tmbot.sidecar.vocabulary import ALL_IN_SCOPE, Scope

Check = Callable[[Links], Iterable[Problem]]

_DEFINING_LISTS = ("properties_claimed", "properties_disclaimed", "entry_points", "outputs")


def field_rule(rule_id: str, *, summary: str, why: str, remedy: str) -> Callable[[Check], Rule[Links]]:
    """Like `rule`, for one that the table names. It reports the faults of those fields before its own."""
    define: Callable[[Check], Rule[Links]]
    define = rule(rule_id, ALWAYS_ERROR, summary=summary, why=why, remedy=remedy)
    return lambda check: define(lambda links: chain(links.model.once(_by_rule)[rule_id], check(links)))


def table_rule(rule_id: str, *, summary: str, why: str, remedy: str) -> Rule[Links]:
    """A rule that has nothing to add to the table."""
    return field_rule(rule_id, summary=summary, why=why, remedy=remedy)(lambda _: ())


def has_lists(sidecar: Sidecar, *keys: str) -> bool:
    """A list that is not there is reported once, and not at each reference into it."""
    return all(map(sidecar.is_list, keys))


def repeats(entries: Iterable[SidecarEntry]) -> Iterator[Problem]:
    """Each record that has the name of an earlier one."""
    first: dict[str, SidecarEntry] = {}
    for entry in entries:
        if entry.name and (earlier := first.setdefault(entry.name, entry)) is not entry:
            message = f"`{entry.name}` names this {entry.noun}, and an earlier {earlier.noun} too."
            remedy = "Rename or remove one of the two."
            yield Problem(entry.place(), message, f"repeated {entry}", remedy, (earlier.place(),))


def names_a_property(
    sidecar: Sidecar, entry: SidecarEntry, key: str, kind: str, component: str
) -> Iterator[Problem]:
    """The field names a property of that kind, `claimed` or `disclaimed`, which covers the component."""
    name = text_of(entry.fields.get(key))
    if target := (sidecar.claimed if kind == "claimed" else sidecar.disclaimed).get(name) if name else None:
        yield from uncovered(sidecar, entry, key, target, [component])
    elif name and has_lists(sidecar, f"properties_{kind}"):
        message = f"The {entry} names `{name}`, which is not a {kind} property."
        yield Problem(entry.place(key), message, f"{kind} {name}", f"Name one from `properties_{kind}`.")


def uncovered(
    sidecar: Sidecar,
    entry: SidecarEntry,
    key: str,
    target: ClaimedProperty | DisclaimedProperty,
    components: Iterable[str],
) -> Iterator[Problem]:
    for name in components:
        if name in sidecar.scopes and target.components and name not in target.components:
            message = f"The {entry} rests on the {target}, which does not cover `{name}`."
            remedy = f"Name a property that covers `{name}`, or correct the components."
            yield Problem(entry.place(key), message, f"{entry} {target} {name}", remedy, (target.place(),))


def _by_rule(model: ThreatModel) -> Mapping[str, list[Problem]]:
    problems = defaultdict(list)
    if sidecar := sidecar_of(model):
        entries = {entry.whole.keys: entry for entry in (sidecar, *sidecar.descendants())}
        for fault in sidecar.faults:
            keys = fault.value.keys
            depth = next(depth for depth in reversed(range(len(keys))) if keys[:depth] in entries)
            entry = entries[keys[:depth]]
            field = next(one for one in entry.table.values() if entry.at(one.key).key == keys[depth])
            if isinstance(field, Within) and isinstance(keys[-1], int):
                item = Problem(
                    fault.place, f"An item of `{field.key}` is not a mapping.", f"{field.key} item"
                )
                problems[entry.rule].append(item)
            elif field.applies_to(entry) and _is_owed(fault, entry, model.dialect):
                is_nested = isinstance(keys[-1], str) and len(keys) > depth + 1
                owner = f"the provenance of {entry}" if is_nested else str(entry)
                problems[field.rule or entry.rule].append(_misfit(fault, owner))
        for entry in entries.values():
            problems[entry.rule] += _dangling(sidecar, entry)
    return problems


def _is_owed(fault: Fault, entry: SidecarEntry, dialect: Dialect) -> bool:
    """Outside the spec dialect, a sidecar may leave out what its prose does not say."""
    if fault.value.raw is not None:
        return True
    is_required_key = isinstance(entry, Sidecar)  # which has a rule of its own
    return not is_required_key and (dialect is Dialect.SPEC or fault.expected in ALWAYS_OWED)


def _misfit(fault: Fault, owner: str) -> Problem:
    key, raw = fault.value.key, fault.value.raw
    if raw is None:
        return Problem(fault.place, f"`{key}` is missing from {owner}.", f"{owner} {key}", fault.remedy)
    if isinstance(raw, list):
        found = "a list with other things in it" if raw else "an empty list"
    else:
        found = (
            f"`{shorten(text, 60)}`"
            if (text := text_of(raw))
            else "a mapping"
            if isinstance(raw, dict)
            else "nothing"
        )
    message = f"`{key}` of {owner} must be {fault.expected}; found {found}."
    return Problem(fault.place, message, f"{owner} {key}", fault.remedy)


def _dangling(sidecar: Sidecar, entry: SidecarEntry) -> Iterator[Problem]:
    for attribute, field in entry.table.items():
        if field.refers is Refers.CLAIMED_PROPERTY:
            yield from names_a_property(
                sidecar, entry, field.key, "claimed", getattr(entry.parent, "component", "")
            )
        elif field.refers and (named := getattr(entry, attribute)):
            for name in [named] if isinstance(named, str) else named:
                if fault := _unresolved(sidecar, name, field.refers):
                    said, subject, remedy = fault
                    yield Problem(entry.at(field.key).place, f"The {entry} names {said}.", subject, remedy)


def _unresolved(sidecar: Sidecar, name: str, refers: Refers) -> tuple[str, str, str] | None:
    """What is wrong with the name, the finding's subject, and its remedy."""
    if refers is Refers.ANY_ID:
        if name not in sidecar.ids and has_lists(sidecar, *_DEFINING_LISTS):
            return f"`{name}`, which is defined nowhere", f"id {name}", ""
    elif name in sidecar.scopes:
        if refers is Refers.COMPONENT_IN_SCOPE and sidecar.scopes[name] is Scope.OUT:
            said = f"the component `{name}`, which is out of scope"
            return said, f"component {name}", "Name only components in scope."
    elif has_lists(sidecar, "components") and (name, refers) != (ALL_IN_SCOPE, Refers.COMPONENT_OR_ALL):
        said = f"the component `{name}`, which is not declared"
        return said, f"component {name}", "Correct the name, or declare it."
    return None
