"""The labelled details of an entry: its symptom, tier, conditions and components."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from tmbot.base.text import squeeze
from tmbot.model.document import Block
from tmbot.model.tags import without_tags
from tmbot.model.vocabulary import Tier
from tmbot.text.phrases import contains_phrase

_LABELS = (
    "Violation symptoms?|Violation|Symptoms?|Severity tier|Severity|Tier|Voided [Bb]y|Conditions?|Property"
    "|Components?|Threshold|Discharged [Bb]y|Provenance|Note"
    r"|In (?:scope|model)\?|Attacker-controll(?:able|ed)\??"
)
_LABEL = re.compile(rf"({_LABELS})(?::|\.(?= ))")
_CODE = re.compile(r"`([^`]+)`")


def is_field(text: str) -> bool:
    label = _LABEL.match(text)
    if label and label[1].startswith("Attacker"):  # it may also head a list of what an attacker controls
        return "?" in label[1] or contains_phrase(text[label.end() :], "^ yes|no")
    return bool(label and label[1] != "Note")


def row_fields(row: Block) -> dict[str, str]:
    """By column. Tags are left in the provenance column alone."""
    return {
        name: squeeze(cell) if "provenance" in name else _untagged(cell)
        for name, cell in zip(_names(row.columns), row.cells, strict=False)
    }


_untagged = lru_cache(maxsize=512)(without_tags)  # a column repeats a few values


@lru_cache(maxsize=16)
def _names(columns: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(squeeze(column).lower() for column in columns)


def labelled_fields(texts: Sequence[str]) -> dict[str, str]:
    """Each `Label: value`, up to the next label or the end of its block."""
    fields: dict[str, str] = {}
    for text in texts:
        labels = [label for label in _LABEL.finditer(text) if label[0][-1] == ":" or label.start() == 0]
        for label, stop in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=False):
            fields.setdefault(label[1].lower(), text[label.end() : stop].strip())
    return fields


def field(fields: Mapping[str, str], *choices: str, unless: str = "") -> str | None:
    """The value of the first field whose name holds one of the phrases; failing that, of the next choice."""
    name = _name_among(tuple(fields), choices, unless) if fields else None
    return None if name is None else fields[name]


@lru_cache(maxsize=1024)  # every row of a table asks the same of its columns
def _name_among(names: tuple[str, ...], choices: tuple[str, ...], unless: str) -> str | None:
    wanted = [name for name in names if not (unless and contains_phrase(name, unless))]
    return next((name for phrases in choices for name in wanted if contains_phrase(name, phrases)), None)


def scope_field(fields: Mapping[str, str]) -> str | None:
    """The answer to "In scope?", "In this model?" or "In or out?"."""
    name = _scope_among(tuple(fields))
    return None if name is None else fields[name]


@lru_cache(maxsize=64)
def _scope_among(names: tuple[str, ...]) -> str | None:
    for name in names:
        if contains_phrase(name, "^ scope $") or (
            contains_phrase(name, "^ in") and contains_phrase(name, "scope, model, out")
        ):
            return name
    return None


def is_unresolved(fields: Mapping[str, str]) -> bool:
    """Whether it is a row of the contract matrix that takes no side yet."""
    status = field(fields, "status") if field(fields, "^ dimension") else None
    return bool(status and contains_phrase(status, "^ unresolved"))


def tier_of(fields: Mapping[str, str]) -> Tier | None:
    said = (field(fields, "tier, severity") or "").lower()
    if contains_phrase(said, "security critical, ^ critical|high"):
        return Tier.SECURITY_CRITICAL
    return Tier.CORRECTNESS_ONLY if contains_phrase(said, "^ correctness") else None


def components_of(fields: Mapping[str, str], text: str, lead: str) -> tuple[str, ...]:
    """From their own field, or from the code in brackets straight after the lead."""
    said = field(fields, "^ component|family")
    if said is None:
        after = text.removeprefix(lead).lstrip() if lead else ""
        return tuple(_CODE.findall(after.partition(")")[0])) if after.startswith("(`") else ()
    names = _CODE.findall(said)
    if names and not _CODE.sub("", said).strip(" ,/."):
        return tuple(names)
    return tuple(filter(None, map(str.strip, [said] if "(" in said else said.split(","))))
