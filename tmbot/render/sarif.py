"""A scorecard's findings as SARIF 2.1.0."""

from collections import Counter
from typing import Any
from urllib.parse import quote

from tmbot import __version__
from tmbot.base.finding import Finding
from tmbot.base.place import Place
from tmbot.model.rule import Rule
from tmbot.render.rules import rule_markdown, rule_text
from tmbot.rules.registry import all_rules
from tmbot.scorecard import Scorecard

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif_of(scorecard: Scorecard) -> dict[str, Any]:
    """Suppressed findings are left out: code scanning ignores `suppressions`, and would open each."""
    found = [finding for assessment in scorecard.assessments for finding in assessment.validation.shown]
    rules = all_rules()
    indexes = {rule_id: index for index, rule_id in enumerate(sorted({finding.rule for finding in found}))}
    seen: Counter[str] = Counter()
    results = []
    for finding in found:
        seen[finding.fingerprint] += 1
        results.append(_result(finding, indexes[finding.rule], seen[finding.fingerprint]))
    driver = {
        "name": "tmbot",
        "semanticVersion": __version__,
        "rules": [_rule(rules[name]) for name in indexes],
    }
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _rule(rule: Rule[Any]) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": rule_text(rule), "markdown": rule_markdown(rule)},
        "defaultConfiguration": {"level": min(rule.severities.values(), key=lambda severity: severity.rank)},
    }


def _result(finding: Finding, rule_index: int, occurrence: int) -> dict[str, Any]:
    # In a SARIF message, brackets make links and braces make placeholders.
    text = f"{finding.message} {finding.remedy}".translate(
        {ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"}
    )
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [_location(finding.place)],
        "relatedLocations": [
            _location(place) | {"id": number} for number, place in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {"tmbot/v1": f"{finding.fingerprint}:{occurrence}"},
    }


def _location(place: Place) -> dict[str, Any]:
    artifact = {"uri": quote(place.path, errors="replace"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.line, "endLine": place.end_line}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
