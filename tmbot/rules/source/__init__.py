"""The CITE, BUILD, API and DRIFT rules, which hold a model against the source beside it."""

from collections.abc import Iterator

from tmbot.base.finding import Finding
from tmbot.base.tree import Tree
from tmbot.model.rule import Rule, rules_in
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.source import statements, unchecked
from tmbot.rules.source.facts import Facts


def source_rules() -> tuple[Rule[Facts], ...]:
    """Most need the source, and are not imported for a model that has none beside it."""
    from tmbot.rules.source import api, build, entry_points, files, lines, quotes

    # `unchecked` comes last, since it reports what the others could not find out.
    return rules_in(lines, files, quotes, entry_points, statements, build, api, unchecked)


def check(model: ThreatModel, tree: Tree) -> Iterator[Finding]:
    facts = Facts(model, tree)
    if facts.has_source:
        rules = source_rules()
    else:
        # What is missing proves nothing then, but a file that is there can still contradict the model.
        rules = (*(() if facts.is_alone else rules_in(statements)), unchecked.no_source)
    for rule in rules:
        yield from rule.findings(facts, model.dialect)
