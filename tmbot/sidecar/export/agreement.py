"""The export has the sidecar's records, and says the same of each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tmbot.base.data import Data
from tmbot.base.records import Record
from tmbot.base.shapes import Value, as_flag
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, Problem, rule
from tmbot.sidecar.export import vocabulary
from tmbot.sidecar.export.building import build_export, has_word
from tmbot.sidecar.export.exported import REGENERATE, Exported, said
from tmbot.sidecar.export.stamp import Stamp
from tmbot.sidecar.fields import text_of, texts_of
from tmbot.sidecar.records import NonFinding
from tmbot.sidecar.vocabulary import Presence, Scope
from tmbot.text.words import word_set

# Columns that are not copied word for word: another tool may paraphrase them, or they have their own rule.
_NOT_COPIED = word_set(
    "attacker_controllable boundary cites effect in_scope severity_tier touches why_safe why_unsafe"
)
_NAMED_BY_NO_RULE = (vocabulary.VARIANTS, vocabulary.MISUSES, vocabulary.NON_FINDINGS)


@rule(
    "JSON.components-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's components, in scope and out.",
    why="A component that is dropped, or on the wrong side, sends its reports to the wrong disposition.",
    remedy=REGENERATE,
    fixable=True,
)
def components_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.differences(vocabulary.COMPONENTS)
    yield from exported.differences(vocabulary.EXCLUSIONS)
    for row, component in exported.pairs(vocabulary.COMPONENTS):
        if as_flag(said(row, "in_scope")) is False:
            message = f"The {component} is in scope in the sidecar, and not in the export."
            yield Problem(row.place("in_scope"), message, related=(component.place(),))


@rule(
    "JSON.properties-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's properties and disclaimers.",
    why="A property that is dropped backs no report, and a disclaimer that is added closes some.",
    remedy=REGENERATE,
    fixable=True,
)
def properties_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.differences(vocabulary.PROPERTIES)
    yield from exported.differences(vocabulary.DISCLAIMERS)


@rule(
    "JSON.tier-maps",
    ALWAYS_ERROR,
    summary="Each property has the tier that the sidecar gives it.",
    why="The tier decides whether breaking a property is a vulnerability or a bug.",
    remedy=REGENERATE,
    fixable=True,
)
def tier_maps(exported: Exported) -> Iterator[Problem]:
    for row, claimed in exported.pairs(vocabulary.PROPERTIES):
        tier = said(row, "severity_tier")
        if claimed.tier and tier != vocabulary.TIERS[claimed.tier]:
            message = f"The {claimed} is {claimed.tier} in the sidecar, and `{tier}` in the export."
            yield Problem(row.place("severity_tier"), message, related=(claimed.place(),))


@rule(
    "JSON.entry-points-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's operands, each as trusted as it is there.",
    why="An operand that is wrongly trusted closes every report that goes through it.",
    remedy=REGENERATE,
    fixable=True,
)
def entry_points_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.differences(vocabulary.OPERANDS)
    for row, operand in exported.pairs(vocabulary.OPERANDS):
        written, controlled = said(row, "attacker_controllable"), operand.attacker_controllable
        if controlled is not None and written not in (("yes", "conditional") if controlled else ("no",)):
            stance = "attacker-controllable" if controlled else "trusted"
            message = f"The {operand} is {stance} in the sidecar, and `{written}` in the export."
            yield Problem(row.place("attacker_controllable"), message, related=(operand.place(),))


@rule(
    "JSON.non-finding-scoped",
    ALWAYS_ERROR,
    summary="Each non-finding keeps its component, its symptom and the property that discharges it.",
    why="The export has no field for the first two. Unless its text names them, it fits any similar report.",
    remedy=REGENERATE,
    fixable=True,
)
def non_finding_scoped(exported: Exported) -> Iterator[Problem]:
    by_pattern = defaultdict(list)
    for entry in exported.links.sidecar.known_non_findings:
        by_pattern[entry.tool_pattern].append(entry)
    for pattern, row in exported.rows(vocabulary.NON_FINDINGS):
        if entries := by_pattern.get(pattern):
            yield from min((list(_unscoped(exported, row, entry)) for entry in entries), key=len)
        else:
            message = f"No non-finding of the sidecar has the pattern `{pattern}`."
            yield Problem(row.place("reported_as"), message)


@rule(
    "JSON.touches-grounded",
    ALWAYS_ERROR,
    summary="No component touches what the sidecar says that it leaves alone.",
    why="An integrator decides by this what a component may be allowed to do.",
    remedy=REGENERATE,
    fixable=True,
)
def touches_grounded(exported: Exported) -> Iterator[Problem]:
    for row, component in exported.pairs(vocabulary.COMPONENTS):
        for touch in row.at("touches").items():
            if vocabulary.stances(exported.links.sidecar, component.name, text_of(touch.raw)) == {
                Presence.ABSENT
            }:
                message = f"The {component} touches `{touch.raw}`, which the sidecar records as absent."
                yield Problem(touch.place, message)


@rule(
    "JSON.up-to-date",
    ALWAYS_WARNING,
    summary="What the export copies from the model and its sidecar is still what they say.",
    why="A condition or a duty that was added to the model does not reach those who read only the export.",
    remedy=REGENERATE,
    fixable=True,
)
def up_to_date(exported: Exported) -> Iterator[Problem]:
    old, new = exported.root, Record(Data("", build_export(exported.links, Stamp())), [])
    stale = [
        value
        for listing in vocabulary.LISTINGS
        for value in _stale_in(listing, exported, exported._replace(root=new))
    ]
    lists = [(old.at("downstream_responsibilities"), new.at("downstream_responsibilities"))]
    lists += [
        (old.record("adversaries").at(key), new.record("adversaries").at(key))
        for key in ("in_scope", "out_of_scope")
    ]
    stale += [
        was
        for was, now in lists
        if isinstance(was.raw, list) and set(texts_of(was.raw)) != set(texts_of(now.raw))
    ]
    stale += _stale_prose(old, new)
    if stale:
        names = ", ".join(dict.fromkeys(f"`{value.keys[0]}`" for value in stale))
        yield Problem(stale[0].place, f"The model has changed since this export was made: {names}.", "stale")


def _stale_in(listing: vocabulary.ExportedList[Any], old: Exported, new: Exported) -> Iterator[Value]:
    was, now = dict(old.rows(listing)), dict(new.rows(listing))
    if listing in _NAMED_BY_NO_RULE and listing.key in old.root and now.keys() - was.keys():
        yield old.root.at(listing.key)
    for name, row in was.items():
        for column in (*listing.columns, *listing.optional) if name in now else ():
            if (
                column not in _NOT_COPIED
                and column in row
                and _words(row, column) != _words(now[name], column)
            ):
                yield row.at(column)


def _stale_prose(old: Record, new: Record) -> list[Value]:
    """An export that paraphrases the prose cannot be compared with it, but for how many questions it has."""
    was, now = _from_prose(old), _from_prose(new)
    kept = sum(len(was[key] & now[key]) for key in was)
    if 2 * kept > sum(map(len, was.values())):
        return [old.at(key) for key in was if was[key] != now[key] and key in old]
    questions, current = old.at("open_questions"), new.at("open_questions")
    return [questions] if isinstance(questions.raw, list) and len(questions.raw) != len(current.raw) else []


def _from_prose(export: Record) -> dict[str, set[str]]:
    def column(key: str, *fields: str) -> set[str]:
        return {" ".join(said(row, field) for field in fields) for row in export.records(key)}

    environment = export.record("environment").fields
    return {
        "description": {said(export, "description")},
        "trust_boundaries": column("trust_boundaries", "boundary"),
        "environment": {*texts_of(environment.get("assumes")), *texts_of(environment.get("does_not"))},
        "known_misuse": column("known_misuse", "why_unsafe"),
        "open_questions": column("open_questions", "claim", "proposed"),
    }


def _words(row: Record, column: str) -> list[str]:
    return sorted(re.findall(r"\w+", " ".join(texts_of(row.fields.get(column)))))


def _unscoped(exported: Exported, row: Record, entry: NonFinding) -> Iterator[Problem]:
    why, related = said(row, "why_safe"), (entry.place(),)
    in_scope = (name for name in entry.components if exported.links.sidecar.scopes.get(name) is Scope.IN)
    if not any(has_word(why, name) for name in in_scope):
        yield Problem(
            row.place("why_safe"), f"`why_safe` of the {entry} names none of its components.", related=related
        )
    if not has_word(why, entry.symptom):
        yield Problem(
            row.place("why_safe"), f"`why_safe` of the {entry} does not name its symptom.", related=related
        )
    discharging = {
        target.whole.path
        for name, target in (*exported.rows(vocabulary.PROPERTIES), *exported.rows(vocabulary.DISCLAIMERS))
        if name in entry.discharged_by
    }
    if said(row, "cites") not in discharging:
        message = f"`cites` of the {entry} does not point at a property that discharges it."
        yield Problem(row.place("cites"), message, related=related)
