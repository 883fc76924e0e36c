"""The export has the sidecar's records, and says the same of each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, Problem, rule
from tmbot.sidecar.export import Stamp, build_export, vocabulary
from tmbot.sidecar.export.exported import REGENERATE, Exported
from tmbot.sidecar.export.prose import has_word
from tmbot.sidecar.node import Node
from tmbot.sidecar.records import NonFinding
from tmbot.sidecar.vocabulary import Presence, Scope

# By list: the fields that name a row, and those that are copied word for word and have no rule of their own.
_COPIED = {
    "components": (("name",), ("entry_points",)),
    "out_of_scope": (("item",), ("reason",)),
    "trust_boundaries": (("component",), ("reachability_precondition",)),
    "entry_points": (("entry_point", "parameter"), ("component", "caller_must_enforce")),
    "build_variants": (("name",), ("default", "discouraged")),
    "properties_provided": (("property",), ("conditions", "violation_symptom")),
    "properties_not_provided": (("property",), ("reason", "false_friend")),
    "known_misuse": (("pattern",), ("instead",)),
    "known_non_findings": (("reported_as",), ("suppression",)),
}
_NAMED_BY_NO_RULE = ("build_variants", "known_misuse", "known_non_findings")


@rule(
    "JSON.components-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's components, in scope and out.",
    why="A component that is dropped, or on the wrong side, sends its reports to the wrong disposition.",
    remedy=REGENERATE,
    fixable=True,
)
def components_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.components.differences()
    yield from exported.exclusions.differences()
    for row, component in exported.components.pairs():
        if row["in_scope"].flag is False:
            message = f"The {component} is in scope in the sidecar, and not in the export."
            yield Problem(row["in_scope"].place, message, related=(component.place,))


@rule(
    "JSON.properties-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's properties and disclaimers.",
    why="A property that is dropped backs no report, and a disclaimer that is added closes some.",
    remedy=REGENERATE,
    fixable=True,
)
def properties_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.claims.differences()
    yield from exported.disclaimers.differences()


@rule(
    "JSON.tier-maps",
    ALWAYS_ERROR,
    summary="Each property has the tier that the sidecar gives it.",
    why="The tier decides whether breaking a property is a vulnerability or a bug.",
    remedy=REGENERATE,
    fixable=True,
)
def tier_maps(exported: Exported) -> Iterator[Problem]:
    for row, claimed in exported.claims.pairs():
        node = row["severity_tier"]
        if claimed.tier and node.text != vocabulary.TIERS[claimed.tier]:
            message = f"The {claimed} is {claimed.tier} in the sidecar, and `{node.text}` in the export."
            yield Problem(node.place, message, related=(claimed.place,))


@rule(
    "JSON.entry-points-match",
    ALWAYS_ERROR,
    summary="The export has the sidecar's operands, each as trusted as it is there.",
    why="An operand that is wrongly trusted closes every report that goes through it.",
    remedy=REGENERATE,
    fixable=True,
)
def entry_points_match(exported: Exported) -> Iterator[Problem]:
    yield from exported.operands.differences()
    for row, operand in exported.operands.pairs():
        node, controlled = row["attacker_controllable"], operand.attacker_controllable
        if controlled is not None and node.text not in (("yes", "conditional") if controlled else ("no",)):
            stance = "attacker-controllable" if controlled else "trusted"
            message = f"The {operand} is {stance} in the sidecar, and `{node.text}` in the export."
            yield Problem(node.place, message, related=(operand.place,))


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
    for entry in exported.sidecar.known_non_findings:
        by_pattern[entry.tool_pattern].append(entry)
    for row in exported.root["known_non_findings"].records():
        if entries := by_pattern.get(row["reported_as"].text):
            yield from min((list(_unscoped(exported, row, entry)) for entry in entries), key=len)
        else:
            message = f"No non-finding of the sidecar has the pattern `{row['reported_as'].text}`."
            yield Problem(row["reported_as"].place, message)


@rule(
    "JSON.touches-grounded",
    ALWAYS_ERROR,
    summary="No component touches what the sidecar says that it leaves alone.",
    why="An integrator decides by this what a component may be allowed to do.",
    remedy=REGENERATE,
    fixable=True,
)
def touches_grounded(exported: Exported) -> Iterator[Problem]:
    for row, component in exported.components.pairs():
        for touch in row["touches"].items():
            if vocabulary.stances(exported.sidecar, component.name, touch.text) == {Presence.ABSENT}:
                message = f"The {component} touches `{touch.text}`, which the sidecar records as absent."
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
    old = exported.root
    new = Node(old.data, (), build_export(exported.model, exported.sidecar, Stamp()))
    stale = [node for key in _COPIED for node in _stale_in(key, old[key], new[key])]
    lists = [(old["downstream_responsibilities"], new["downstream_responsibilities"])]
    lists += [(old["adversaries"][key], new["adversaries"][key]) for key in ("in_scope", "out_of_scope")]
    stale += [was for was, now in lists if was.is_list and set(was.texts) != set(now.texts)]
    stale += _stale_prose(old, new)
    if stale:
        names = ", ".join(dict.fromkeys(f"`{node.keys[0]}`" for node in stale))
        yield Problem(stale[0].place, f"The model has changed since this export was made: {names}.", "stale")


def _stale_in(key: str, old: Node, new: Node) -> Iterator[Node]:
    naming, copied = _COPIED[key]
    was, now = (_by_name(rows, naming) for rows in (old, new))
    if key in _NAMED_BY_NO_RULE and not old.is_absent and now.keys() - was.keys():
        yield old
    for name, row in was.items():
        if name in now:
            fields = (one for one in copied if not row[one].is_absent)
            yield from (row[one] for one in fields if _words(row[one]) != _words(now[name][one]))


def _stale_prose(old: Node, new: Node) -> list[Node]:
    """An export that paraphrases the prose cannot be compared with it, but for how many questions it has."""
    was, now = _from_prose(old), _from_prose(new)
    kept = sum(len(was[key] & now[key]) for key in was)
    if 2 * kept > sum(map(len, was.values())):
        return [old[key] for key in was if was[key] != now[key] and not old[key].is_absent]
    questions, current = old["open_questions"], new["open_questions"]
    return [questions] if questions.is_list and len(questions.value) != len(current.value) else []


def _from_prose(export: Node) -> dict[str, set[str]]:
    def column(key: str, *fields: str) -> set[str]:
        return {" ".join(row[field].text for field in fields) for row in export[key].records()}

    return {
        "description": {export["description"].text},
        "trust_boundaries": column("trust_boundaries", "boundary"),
        "environment": {*export["environment"]["assumes"].texts, *export["environment"]["does_not"].texts},
        "known_misuse": column("known_misuse", "why_unsafe"),
        "open_questions": column("open_questions", "claim", "proposed"),
    }


def _by_name(rows: Node, naming: Sequence[str]) -> dict[tuple[str, ...], Node]:
    return {tuple(row[field].text for field in naming): row for row in rows.records()}


def _words(node: Node) -> list[str]:
    return sorted(re.findall(r"\w+", " ".join(node.texts)))


def _unscoped(exported: Exported, row: Node, entry: NonFinding) -> Iterator[Problem]:
    why, related = row["why_safe"], (entry.place,)
    in_scope = (name for name in entry.components if exported.sidecar.scopes.get(name) is Scope.IN)
    if not any(has_word(why.text, name) for name in in_scope):
        yield Problem(why.place, f"`why_safe` of the {entry} names none of its components.", related=related)
    if not has_word(why.text, entry.symptom):
        yield Problem(why.place, f"`why_safe` of the {entry} does not name its symptom.", related=related)
    discharging = {
        f"{target.keys[0]}[{target.keys[1]}]"
        for listed in (exported.claims, exported.disclaimers)
        for name, target in listed.rows
        if name in entry.discharged_by
    }
    if row["cites"].text not in discharging:
        message = f"`cites` of the {entry} does not point at a property that discharges it."
        yield Problem(row["cites"].place, message, related=related)
