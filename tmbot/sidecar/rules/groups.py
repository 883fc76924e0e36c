"""Disagreements with the prose that show only across several records."""

from collections import defaultdict
from collections.abc import Iterator

from tmbot.model.rule import Problem
from tmbot.sidecar import names, records
from tmbot.sidecar.links import closes_as
from tmbot.sidecar.rules.pair import Pair
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import Scope


def lost_capabilities(pair: Pair) -> Iterator[Problem]:
    """What the prose lets an adversary in scope do, and the sidecar does not speak of."""
    adversaries = pair.sidecar.adversaries
    if not adversaries or any(closes_as(one) and _is_in_scope(pair, one) for one in adversaries):
        return  # reported as an empty list, or as an adversary that was moved out of scope
    named = {name for one in adversaries for name in (*one.capabilities, *one.excluded_capabilities)}
    is_harmless = all(closes_as(one) or one.node["capabilities"].value == [] for one in adversaries)
    for stated in filter(lambda one: one.scope is Scope.IN, pair.links.prose.adversaries):
        # One without an id in the prose may be in the sidecar under any name.
        ids = names.code_spans(stated.claim.text)
        if lost := [one for one in stated.capabilities if one not in named and (is_harmless or one in ids)]:
            message = f"No adversary has `{lost[0]}` in the sidecar, but `{stated.name}` has it in the prose."
            yield Problem(pair.sidecar.node["adversaries"].place, message, related=(stated.claim.place,))


def _is_in_scope(pair: Pair, adversary: records.Adversary) -> bool:
    statement = pair.links.statements.get(adversary)
    return bool(statement and statement.scope is Scope.IN)


def other_taints(pair: Pair) -> Iterator[Problem]:
    """A channel that the prose knows by another name is held against all those of its component."""
    prose = pair.links.prose
    by_component: dict[str, list[Statement]] = defaultdict(list)
    for row in prose.outputs:
        for component in prose.components_of(row):
            by_component[component].append(row)
    for output in pair.sidecar.outputs:
        own_row = pair.links.statements.get(output)
        rows = [row for row in ([own_row] if own_row else by_component[output.component]) if row.taint]
        if output.taint and rows and all(row.taint is not output.taint for row in rows):
            message = f"The {output} is {output.taint} in the sidecar, but {rows[0].taint} in the prose."
            yield Problem(output.node["taint"].place, message, related=(rows[0].claim.place,))
