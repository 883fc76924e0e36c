"""A rule's one definition, as `tmbot explain`, docs/rules.md and SARIF show it."""

import textwrap
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from tmbot.model.rule import Rule
from tmbot.model.vocabulary import Dialect
from tmbot.views import escape
from tmbot.views.page import aligned

_INTRODUCTION = """\
# Rules

This page is written by `make docs` from the rules' definitions; `tmbot explain RULE` prints the same.
A rule applies only to the dialects that its severity names. [Configuration](configuration.md) says how to
change a severity or suppress a finding.
"""


def rule_text(rule: Rule[Any]) -> str:
    paragraphs = (
        f"{rule.id}: {rule.summary}.",
        f"Why: {rule.why}",
        f"To satisfy it: {rule.remedy}",
        _severity(rule),
    )
    return "\n\n".join(textwrap.fill(paragraph, 100, break_on_hyphens=False) for paragraph in paragraphs)


def rule_markdown(rule: Rule[Any]) -> str:
    summary, why, remedy = map(escape.markdown, (rule.summary, rule.why, rule.remedy))
    return f"### `{rule.id}`\n\n{summary}. {why}\n\n**To satisfy it:** {remedy}\n\n{_severity(rule)}\n"


def rule_json(rule: Rule[Any]) -> dict[str, object]:
    return {
        "id": rule.id,
        "summary": rule.summary,
        "why": rule.why,
        "remedy": rule.remedy,
        "severities": dict(rule.severities),
        "fixable": rule.fixable,
    }


def rules_text(rules: Iterable[Rule[Any]]) -> str:
    return "\n".join(aligned((rule.id, rule.summary) for rule in rules))


def rules_page(rules: Iterable[Rule[Any]]) -> str:
    parts = [_INTRODUCTION]
    by_family = sorted(rules, key=_family)
    for family, members in groupby(by_family, _family):
        parts += [f"## {family}\n", *map(rule_markdown, members)]
    return "\n".join(parts)


def _family(rule: Rule[Any]) -> str:
    return rule.id.partition(".")[0]


def _severity(rule: Rule[Any]) -> str:
    levels = set(rule.severities.values())
    if len(levels) == 1 and len(rule.severities) == len(Dialect):
        text = f"{levels.pop()} in every dialect"
    else:
        text = ", ".join(f"{severity} in {dialect} models" for dialect, severity in rule.severities.items())
    return f"Severity: {text}.{' `tmbot check --fix` can mend it.' if rule.fixable else ''}"
