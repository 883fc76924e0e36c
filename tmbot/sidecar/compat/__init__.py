"""The COMPAT rules: what one model relies on is what its dependency's model promises."""

from collections.abc import Sequence

from tmbot.base.finding import Finding
from tmbot.model.rule import rules_in
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar.compat import contracts, outcome
from tmbot.sidecar.compat.edge import Edge

RULES = rules_in(contracts, outcome)


def check(edges: Sequence[Edge]) -> list[Finding]:
    """Sidecars are compared, and a sidecar is of the spec dialect whatever its prose is."""
    findings = [
        finding
        for edge in edges
        for rule in rules_in(contracts)
        for finding in rule.findings(edge, Dialect.SPEC)
    ]
    findings += outcome.clean.findings((edges, tuple(findings)), Dialect.SPEC)
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.severity.rank)
