"""A rule's one definition, as `tmbot explain`, docs/rules.md and SARIF show it."""

import textwrap
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from tmbot.model.rule import Rule
from tmbot.model.vocabulary import Dialect
from tmbot.rules.examples import Excerpt, example_of
from tmbot.views import escape
from tmbot.views.page import aligned

_INTRODUCTION = """\
# Rules

This page is written by `make docs` from the rules' definitions; `tmbot explain RULE` prints the same.
A rule applies only to the dialects that its severity names. [Configuration](configuration.md) says how to
change a severity or suppress a finding.

An id starts with its family. G1 to G4 are the four *gates* of the Alpha-Omega format, which a model passes
before it is published. Each example is cut from a [mutant](mutation.md): a sound model passes, and the same
with one defect fails.
"""
FAMILIES = {
    "G1": "Provenance: a reader can tell what each claim rests on, and what is only inferred.",
    "G2": "Coverage: the model has each section and table that its format asks for.",
    "G3": "Triage: a reader can find the answer to a report, and the model was tried on real ones.",
    "G4": "Style: the model is short enough to be read, and describes the project without auditing it.",
    "MODEL": "The model says something, and does not contradict itself.",
    "SC": "The sidecar, threat-model.yaml, is well formed and agrees with the model.",
    "JSON": "The export, threat-model.json, is well formed and claims no more than the sidecar.",
    "CITE": "What the model cites and quotes is there.",
    "DRIFT": "The code has not left the model behind.",
    "API": "What the model says of a header's entry points is true.",
    "BUILD": "The build leaves out what the model calls out of scope.",
    "CHANGE": "A change keeps the model, and does nothing that the model denies.",
    "IGNORE": "Each suppression gives its reason, and still has something to suppress.",
    "COMPAT": "The model relies on its dependencies only for what they promise.",
}


def rule_text(rule: Rule[Any]) -> str:
    paragraphs = (
        f"{rule.id}: {rule.summary}.",
        f"Why: {rule.why}",
        f"To satisfy it: {rule.remedy}",
        _severity(rule),
    )
    return "\n\n".join(map(_wrapped, paragraphs))


def rule_markdown(rule: Rule[Any]) -> str:
    summary, why, remedy = map(escape.markdown, (rule.summary, rule.why, rule.remedy))
    return f"### `{rule.id}`\n\n{summary}. {why}\n\n**To satisfy it:** {remedy}\n\n{_severity(rule)}\n"


def explanation_text(rule: Rule[Any]) -> str:
    """The rule, its examples and its family."""
    parts = [rule_text(rule)]
    if example := example_of(rule.id):
        parts += [
            f"{_wrapped(f'Fails: {example.defect}.')}\n{_excerpts(example.failing, '  ')}",
            _wrapped(f"It reports: {example.message}"),
            f"Passes:\n{_excerpts(example.passing, '  ')}",
        ]
    return "\n\n".join([*parts, _wrapped(f"Family {_family(rule)}: {FAMILIES[_family(rule)]}")])


def explanation_markdown(rule: Rule[Any]) -> str:
    if not (example := example_of(rule.id)):
        return rule_markdown(rule)
    defect, message = map(escape.markdown, (example.defect, example.message))
    failing, passing = (escape.fenced(_excerpts(each), "text") for each in (example.failing, example.passing))
    parts = (f"**Fails:** {defect}.", failing, f"> {message}", "**Passes:**", passing)
    return "\n".join([rule_markdown(rule), *(f"{part}\n" for part in parts)])


def rule_json(rule: Rule[Any]) -> dict[str, object]:
    example = example_of(rule.id)
    return {
        "id": rule.id,
        "summary": rule.summary,
        "why": rule.why,
        "remedy": rule.remedy,
        "severities": dict(rule.severities),
        "fixable": rule.fixable,
        "family": FAMILIES[_family(rule)],
        "example": example.as_json() if example else None,
    }


def rules_text(rules: Iterable[Rule[Any]]) -> str:
    families = aligned(FAMILIES.items())
    return "\n".join([*aligned((rule.id, rule.summary) for rule in rules), "", "Families:", *families])


def rules_page(rules: Iterable[Rule[Any]]) -> str:
    parts = [_INTRODUCTION]
    by_family = sorted(rules, key=_family)
    for family, members in groupby(by_family, _family):
        parts += [f"## {family}\n\n{FAMILIES[family]}\n", *map(explanation_markdown, members)]
    return "\n".join(parts)


def _excerpts(excerpts: Iterable[Excerpt], indent: str = "") -> str:
    lines = []
    for path, quoted, note in excerpts:
        lines += [f"{path} {note}." if note else f"{path}:", *(f"  {line}" for line in quoted)]
    return "\n".join(indent + line for line in lines)


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 100, break_on_hyphens=False)


def _family(rule: Rule[Any]) -> str:
    return rule.id.partition(".")[0]


def _severity(rule: Rule[Any]) -> str:
    levels = set(rule.severities.values())
    if len(levels) == 1 and len(rule.severities) == len(Dialect):
        text = f"{levels.pop()} in every dialect"
    else:
        text = ", ".join(f"{severity} in {dialect} models" for dialect, severity in rule.severities.items())
    return f"Severity: {text}.{' `tmbot check --fix` can mend it.' if rule.fixable else ''}"
