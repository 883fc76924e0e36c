"""Every rule, by family. A family is imported only when a model has something for it to read."""

from collections.abc import Iterator
from typing import Any

from tmbot.base.errors import InputError, suggestion
from tmbot.base.finding import Finding
from tmbot.base.tree import Tree
from tmbot.model.rule import Rule
from tmbot.model.threat_model import ThreatModel


def all_rules() -> dict[str, Rule[Any]]:
    from tmbot.rules import change, prose, suppressions
    from tmbot.rules.source import source_rules
    from tmbot.sidecar import compat
    from tmbot.sidecar import rules as sidecar
    from tmbot.sidecar.export import rules as export

    families = (
        prose.RULES,
        sidecar.RULES,
        export.RULES,
        source_rules(),
        change.RULES,
        suppressions.RULES,
        compat.RULES,
    )
    return {rule.id: rule for family in families for rule in family}


def find_rule(rule_id: str) -> Rule[Any]:
    """Whatever the case that it is typed in. Raises InputError."""
    rules = all_rules()
    if rule := next(
        (rule for rule in rules.values() if rule.id.casefold() == rule_id.strip().casefold()), None
    ):
        return rule
    remedy = suggestion(rule_id, rules) or "`tmbot explain` lists the rules."
    raise InputError(f"there is no rule `{rule_id}`", remedy=remedy)


def run_rules(model: ThreatModel, tree: Tree) -> Iterator[Finding]:
    """What the rules find, before any setting or suppression."""
    from tmbot.rules import prose, source

    yield from prose.check(model)
    if model.sidecar:
        from tmbot.sidecar import rules as sidecar

        yield from sidecar.check(model)
    if model.export:
        from tmbot.sidecar.export import rules as export

        yield from export.check(model)
    yield from source.check(model, tree)
