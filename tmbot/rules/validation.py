"""From what the rules find to what is shown: severities from the settings, then suppressions."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.finding import Finding, Severity
from tmbot.base.tree import Tree
from tmbot.model.threat_model import ThreatModel
from tmbot.rules import suppressions
from tmbot.rules.registry import all_rules, run_rules
from tmbot.rules.suppressions import Suppressing, Suppression

Severities = Mapping[str, Severity | None]  # by rule; None turns it off


class Suppressed(NamedTuple):
    finding: Finding
    reason: str


class Validation(NamedTuple):
    findings: tuple[Finding, ...] = ()  # worst first, then by place
    suppressed: tuple[Suppressed, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    turned_off: int = 0  # findings of rules that the settings turn off

    @property
    def shown(self) -> tuple[Finding, ...]:
        return self.findings[: limits.FINDINGS]

    def of(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity]


def validate(
    model: ThreatModel,
    tree: Tree,
    severities: Severities | None = None,
    *,
    base: Validation | None = None,
    also: Iterable[Finding] = (),
) -> Validation:
    """With a `base`, only what was suppressed there is suppressed here. `also` was found elsewhere."""
    found = [*run_rules(model, tree), *also]
    written = suppressions.suppressions_in(model)
    if written:
        subject = Suppressing(written, tuple(found), tuple(all_rules()))
        found += [finding for rule in suppressions.RULES for finding in rule.findings(subject, model.dialect)]
    wanted = list(_with_severities(found, severities or {}))
    wanted.sort(key=lambda finding: (finding.severity.rank, finding.place, finding.rule, finding.message))

    in_force = (
        [suppression for suppression in base.suppressions if not suppression.scope] if base else written
    )
    inherited = {entry.finding.identity: entry.reason for entry in base.suppressed} if base else {}
    index = suppressions.FindingIndex(wanted if in_force else ())
    reasons = {finding: entry.reason for entry in reversed(in_force) for finding in index.covered_by(entry)}
    findings, suppressed = [], []
    for finding in wanted:
        if reason := reasons.get(finding) or inherited.get(finding.identity):
            suppressed.append(Suppressed(finding, reason))
        else:
            findings.append(finding)
    return Validation(tuple(findings), tuple(suppressed), tuple(written), len(found) - len(wanted))


def _with_severities(findings: Iterable[Finding], severities: Severities) -> Iterable[Finding]:
    for finding in findings:
        if finding.rule not in severities:
            yield finding
        elif severity := severities[finding.rule]:
            yield finding._replace(severity=severity)
