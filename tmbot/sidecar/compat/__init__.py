"""`tmbot model compat`: models against those of their dependencies."""

from collections.abc import Sequence

from tmbot.base.finding import Finding
from tmbot.model.rule import rules_in
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar.compat import rules
from tmbot.sidecar.compat.edges import Edge

RULES = rules_in(rules)


def check(edges: Sequence[Edge]) -> list[Finding]:
    """Sidecars are compared, and a sidecar is of the spec dialect whatever its prose is."""
    findings = [
        finding
        for edge in edges
        for rule in RULES
        if rule is not rules.clean
        for finding in rule.findings(edge, Dialect.SPEC)
    ]
    findings += rules.clean.findings((edges, tuple(findings)), Dialect.SPEC)
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.severity.rank)
