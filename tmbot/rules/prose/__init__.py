"""The rules that read the prose alone."""

from collections.abc import Iterator

from tmbot.base.finding import Finding
from tmbot.model.rule import rules_in
from tmbot.model.threat_model import ThreatModel
from tmbot.rules.prose import (
    backtest,
    conflicts,
    consistency,
    coverage,
    properties,
    provenance,
    structure,
    style,
    substance,
)

RULES = (
    *rules_in(substance, provenance),
    *coverage.SECTION_RULES,
    *rules_in(coverage, backtest, properties, style, structure, consistency, conflicts),
)


def check(model: ThreatModel) -> Iterator[Finding]:
    for rule in RULES:
        yield from rule.findings(model, model.dialect)
