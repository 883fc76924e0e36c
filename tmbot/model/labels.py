"""The model's own names for dispositions: its table of them, and where its text uses one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tmbot.base.text import fold, squeeze
from tmbot.model.document import Block, BlockKind, Table
from tmbot.model.fields import field, row_fields
from tmbot.model.threat_model import Label, Section
from tmbot.model.vocabulary import Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.words import ends_in_denial

_STANDARD = {fold(disposition): disposition for disposition in Disposition}
_AMOUNTS_TO = {
    Disposition.KNOWN_NON_FINDING: "non finding, false positive",
    Disposition.VALID_HARDENING: "hardening",
    Disposition.MODEL_GAP: "gap $",
    Disposition.ADVERSARY_NOT_IN_SCOPE: "adversary, attacker",
    Disposition.DEPENDENCY_CONTRACT: "dependency, upstream",
    Disposition.TRUSTED_INPUT: "=trusted, caller input|config*",
    Disposition.NON_DEFAULT_BUILD: "non default, misconfig*, reconfigur*, insecure|unsupported config*",
    Disposition.PROPERTY_DISCLAIMED: "=disclaimed, by design, not =provided, responsibility",
    Disposition.UNSUPPORTED_COMPONENT: "unsupported, third party, infrastructure",
    Disposition.VALID: "^ valid $, ^ in scope $, ^ vulnerability $",
}
MOST_LABELS = 100
_LONGEST = 60
_USE = re.compile(
    r"[A-Z](?<![\w-][A-Z])[A-Z]++(?:-[A-Z]{2,}){0,5}\b(?!-\w)(?:(:\s?)[a-z]+(?:-\s?[a-z]+){0,8})?"
)
_FAMILIES = ("OUT-OF-MODEL:", "OUT-OF-SCOPE:", "BY-DESIGN:")


class Use(NamedTuple):
    """A disposition named in running text."""

    label: str
    start: int
    listed: bool  # in the model's own table
    disposition: Disposition | None
    denied: bool  # as in "this is not `VALID`"


def disposition_of(label: str) -> Disposition | None:
    """The standard disposition that a label amounts to, where its words make that clear."""
    fitting = (disposition for disposition, phrases in _AMOUNTS_TO.items() if contains_phrase(label, phrases))
    return _STANDARD.get(fold(label)) or next(fitting, None)


def read_labels(sections: Iterable[Section], tables: Iterable[Table]) -> tuple[Label, ...]:
    """From the table or list of the dispositions section, or else from a table headed Disposition."""
    own = [section for section in sections if section.role is Role.DISPOSITIONS]
    runs = (
        *(table.rows for section in own for table in section.tables),
        *(_top_items(section.blocks) for section in own),
        *(table.rows for table in tables if contains_phrase("".join(table.columns[:1]), "^ disposition $")),
    )
    labels: dict[str, Label] = {}
    for label in next(filter(None, map(_labels_of, runs)), [])[:MOST_LABELS]:
        labels.setdefault(fold(label.text), label)
    return tuple(labels.values())


def uses_in(text: str, labels: Sequence[Label]) -> Iterator[Use]:
    """Each label of the model's table or the standard's, and whatever else is spelled like one."""
    for match in _USE.finditer(text):
        written = squeeze(match[0]).replace("- ", "-")
        if not (match[1] or "-" in written or len(written) > 4):
            continue
        ahead = text[match.start() : match.start() + _LONGEST].replace("\n", " ")
        own = max(
            (label for label in labels if _opens(ahead, written, label.text)),
            key=lambda label: len(label.text),
            default=None,
        )
        if not own and not written.startswith(_FAMILIES):
            written = written.partition(":")[0]
        if own or fold(written) in _STANDARD or written.startswith(_FAMILIES):
            denied = ends_in_denial(text[max(match.start() - 40, 0) : match.start()])
            disposition = own.disposition if own else _STANDARD.get(fold(written))
            yield Use(own.text if own else written, match.start(), bool(own), disposition, denied)


def _opens(text: str, written: str, label: str) -> bool:
    if written[:2] != label[:2]:
        return False
    return fold(written) == fold(label) or (
        text.startswith(label) and text[len(label) : len(label) + 1] in " `.,;:)"
    )


def _top_items(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if block.kind is BlockKind.ITEM and block.level == 1]


def _labels_of(blocks: Sequence[Block]) -> list[Label]:
    names = [(name, block.line) for block in blocks if 0 < len(name := _name(block)) <= _LONGEST]
    labels = [Label(name, line, disposition_of(name)) for name, line in names]
    return labels if any(label.disposition or label.text[:3].isupper() for label in labels) else []


def _name(block: Block) -> str:
    unnumbered = (cell for cell in block.cells if not cell.rstrip(".").isdigit())
    text = field(row_fields(block), "^ disposition") or next(unnumbered, block.text)
    if text.startswith("`"):
        return squeeze(text[1:].partition("`")[0])
    return squeeze(text.partition(" (")[0] if block.cells else block.lead).strip("`.: ")
