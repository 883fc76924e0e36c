"""Threat records: a table row, list item or subsection that names a threat, with its defence and status."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind
from tmbot.model.entries import Entry
from tmbot.model.fields import row_fields
from tmbot.model.implied import ENTRY_ID
from tmbot.model.outline import Part
from tmbot.model.sides import closes, side_of_title
from tmbot.text.phrases import contains_phrase


class Detail(Enum):
    """What a column or a label holds."""

    RESIDUAL = auto()
    ADVICE = auto()
    STATUS = auto()
    DEFENCE = auto()
    THREAT = auto()


class ThreatStatus(Enum):
    DEFENDED = auto()
    ACCEPTED = auto()
    EXCLUDED = auto()
    OPEN = auto()


_DETAILS = {
    Detail.RESIDUAL: "residual|remaining|limitation|caveat|gap",
    Detail.ADVICE: "^ recommend*|planned|future|proposed|suggested|operator|user|out",
    Detail.STATUS: "status|state|disposition|decision|treatment|verdict|coverage, "
    "^ =mitigated|addressed|implemented|enforced $",
    Detail.DEFENCE: """
        mitigation|countermeasure|defense|defence|safeguard|protection|prevention|remediation,
        ^ =control|controls, =control|controls $, guard|gate|invariant|fix $, how ... mitigate|address|handle,
        =mitigated|prevented|addressed by
    """,
    Detail.THREAT: """
        threat|risk|attack|abuse|weakness|scenario|vector|stride|cwe $,
        ^ threat|attack|abuse|risk description|scenario|category|name|case|path|class|id
    """,
}
_STATUSES = {
    ThreatStatus.EXCLUDED: "out of scope|model, not applicable, ^ n a $, ^ deprioriti*, ^ non vuln*",
    ThreatStatus.ACCEPTED: """
        ^ accept|transfer|delegate|wontfix, risk accept, by design, not =fix, known limitation
    """,
    ThreatStatus.OPEN: """
        to|will be, ^ not|no|none|open|todo|tbd|gap|missing|unmitigated|planned|future|proposed|defer|pending
    """,
    ThreatStatus.DEFENDED: """
        mitigate|implement|fix|resolve|address|enforce|protect|prevent|cover|done|closed|partial*, in place
    """,
}
# A label opens a block or a sentence. One word may stand anywhere, as a line of its own needs no full stop.
_LABEL = (
    r"(?:^|(?<=[.;—–→] )|(?<= )(?=[A-Z][a-z]+(?: [Rr]isk)?:))"
    r"([A-Z][\w /?'-]{0,40}?)(?:,[\w ]{1,30}| \([^()]{1,40}\))?(?::(?= |$)| [—–] )"
)
_PAIR_COLUMNS = "^ field|attribute|property|aspect|item|key value|detail|description|assessment $"
_CLAUSE_END = r"[;,.(—–]| [-/] "
_YES_MARKS = ("✅", "✔", "✓", "☑", ":white_check_mark:", ":heavy_check_mark:")
NO_MARKS = ("❌", "✗", "✘", "✖", ":x:")
_MOST_BLOCKS = 60


@lru_cache(maxsize=256)
def detail_of(name: str) -> Detail | None:
    return next((detail for detail, phrases in _DETAILS.items() if contains_phrase(name, phrases)), None)


def label_of(block: Block) -> str:
    """The few words with which it opens, before a colon or in bold."""
    label = re.match(_LABEL, _with_colon(block))
    return label[1] if label else ""


def details_of(entry: Entry) -> Mapping[str, str]:
    """Its cells by their columns, or else what follows each of its labels, lists included."""
    if entry.first.kind is BlockKind.ROW:
        return row_fields(entry.first)
    details: dict[str, list[str]] = {}
    value: list[str] = []
    for block in entry.blocks[entry.first.kind is BlockKind.HEADING :]:
        unlabelled, *pieces = re.split(_LABEL, _with_colon(block))
        value.append(unlabelled)
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            value = details.setdefault(name.lower(), [])
            value.append(text)
    return {name: squeeze(" ".join(texts)) for name, texts in details.items()}


def values(details: Mapping[str, str], detail: Detail) -> list[str]:
    return [value for name, value in details.items() if detail_of(name) is detail]


def answer_in(cell: str) -> bool | None:
    """Yes or no, in a word or a mark."""
    if cell.startswith(_YES_MARKS) or contains_phrase(cell, "^ yes"):
        return True
    is_no = cell.startswith(NO_MARKS) or bool(re.match(r"(?i)no\s*(?:$|[.,;:(—–]|- )", cell))
    return False if is_no else None


def status_in(cell: str) -> ThreatStatus | None:
    """Its first clause decides, but a later one may say why a threat is open: "not mitigated; accepted"."""
    first, *later = map(_status_of_clause, re.split(_CLAUSE_END, cell))
    if first in (None, ThreatStatus.OPEN):
        return next(
            (status for status in later if status in (ThreatStatus.ACCEPTED, ThreatStatus.EXCLUDED)), first
        )
    return first


def with_records(part: Part, entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries, with those that make up one threat joined. What it leaves undefended stays apart."""
    is_one = part.heading and not part.own_role and not part.is_title and _is_record(entries)
    if part.heading and is_one and not closes(side_of_title(part.title)):
        yield from _joined(part, (part.heading,), entries)
        return
    for run in _runs(entries):
        is_named = len(run) > 1 and (_is_name(run[0]) or _detail(run[0]) is Detail.THREAT)
        yield from _joined(part, (), run) if is_named and _is_record(run) else run


def _with_colon(block: Block) -> str:
    """Its text on one line. Bold words that stand alone, or end in a full stop, are a label too."""
    if _is_pair(block):
        return squeeze(f"{block.cells[0].rstrip(':')}: {block.cells[1]}")
    text = squeeze(block.text)
    if block.lead and (text == block.lead or block.lead.endswith(".")):
        return f"{block.lead.rstrip('.:')}:{text[len(block.lead) :]}"
    return text


def _is_pair(block: Block) -> bool:
    """Whether it is a row of a table that gives one threat's details, a label and its value in each."""
    columns = " ".join(block.columns)
    return len(block.cells) == 2 and (not columns.strip() or contains_phrase(columns, _PAIR_COLUMNS))


def _status_of_clause(clause: str) -> ThreatStatus | None:
    named = next((status for status, phrases in _STATUSES.items() if contains_phrase(clause, phrases)), None)
    return named or {True: ThreatStatus.DEFENDED, False: ThreatStatus.OPEN, None: None}[answer_in(clause)]


def _runs(entries: Sequence[Entry]) -> list[list[Entry]]:
    runs: list[list[Entry]] = []
    for entry in entries:
        follows_a_name = runs and len(runs[-1]) == 1 and _is_name(runs[-1][0])
        if not runs or _is_name(entry) or (_detail(entry) is Detail.THREAT and not follows_a_name):
            runs.append([])
        runs[-1].append(entry)
    return runs


def _is_name(entry: Entry) -> bool:
    return (entry.is_caption and not entry.text.endswith(":")) or bool(ENTRY_ID.match(entry.text))


def _detail(entry: Entry) -> Detail | None:
    return None if entry.first.kind is BlockKind.ROW else detail_of(label_of(entry.first))


def _is_record(entries: Sequence[Entry]) -> bool:
    """Whether they give one defence or one status. Several belong to several threats."""
    if sum(len(entry.blocks) for entry in entries) > _MOST_BLOCKS:
        return False
    details: list[Detail | None] = []
    for entry in entries:
        if _is_pair(entry.first):
            details.append(detail_of(entry.first.cells[0]))
            continue
        within = list(map(detail_of, details_of(entry)))
        is_defended = Detail.DEFENCE in within and _detail(entry) is not Detail.DEFENCE
        is_listed = entry.first.kind is BlockKind.ROW and Detail.THREAT in within
        if is_listed or (is_defended and not entry.is_paragraph):
            return False  # that item or row is a record by itself
        details += within if entry.first.kind is not BlockKind.ROW else ()
    return max(details.count(Detail.DEFENCE), details.count(Detail.STATUS)) == 1


def _joined(part: Part, heading: tuple[Block, ...], entries: Sequence[Entry]) -> list[Entry]:
    apart = [
        entry
        for entry in entries
        if _takes_its_own_side(entry.introduction or entry) or _takes_its_own_side(entry)
    ]
    blocks = (*heading, *(block for entry in entries if entry not in apart for block in entry.blocks))
    threat = Entry(part, blocks, entries[0].caption if not heading else "")
    for entry in apart:
        entry.threat = threat
    return [threat, *apart]


def _takes_its_own_side(entry: Entry) -> bool:
    return entry.first.kind is not BlockKind.ROW and closes(side_of_title(label_of(entry.first)))
