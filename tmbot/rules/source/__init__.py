"""The CITE, BUILD, API and DRIFT rules, which hold a model against the source beside it."""

from collections.abc import Iterator

from tmbot.base.finding import Finding
from tmbot.base.tree import Tree
from tmbot.model.rule import Rule, rules_in
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.source import unchecked
from tmbot.rules.source.facts import Facts


def source_rules() -> tuple[Rule[Facts], ...]:
    """Most need the source, and are not imported for a model that has none beside it."""
    from tmbot.rules.source import api, build, entry_points, files, lines, quotes, statements

    # `unchecked` comes last, since it reports what the others could not find out.
    return rules_in(lines, files, quotes, entry_points, statements, build, api, unchecked)


def check(model: ThreatModel, tree: Tree) -> Iterator[Finding]:
    facts = Facts(model, tree)
    if facts.has_source:
        rules = source_rules()
    elif facts.is_alone:
        rules = (unchecked.no_source,)
    else:
        from tmbot.rules.source import statements

        # What is missing proves nothing then, but a file that is there can still contradict the model.
        rules = (*rules_in(statements), unchecked.no_source)
    for rule in rules:
        yield from rule.findings(facts, model.dialect)
