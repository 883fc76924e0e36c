"""The CITE, BUILD, API and DRIFT rules, which hold a model against the source beside it."""

from collections.abc import Iterator

from tmbot.base.finding import Finding
from tmbot.base.tree import Tree
from tmbot.model.rule import rules_in
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.source import statements, unchecked
from tmbot.rules.source.facts import Facts


def check(model: ThreatModel, tree: Tree) -> Iterator[Finding]:
    facts = Facts(model, tree)
    if facts.has_source:
        from tmbot.rules.source.catalogue import RULES

        rules = RULES
    else:
        # What is missing proves nothing then, but a file that is there can still contradict the model.
        rules = (*(() if facts.is_alone else rules_in(statements)), unchecked.no_source)
    for rule in rules:
        yield from rule.findings(facts, model.dialect)
