"""A model as the judge sees it: what a reader sees, less who made it, how, and how it has scored."""

import re
from collections.abc import Iterator

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.text.sentences import sentences

_LABEL = re.compile(r"([^\W\d][\w ()/&,-]{0,50}?) ?[:|](?: |$)")
_CREDIT = re.compile(r"(?:co-?)?authors?(?:\(s\))?|generation metadata|backtest note", re.IGNORECASE)
_MADE = "(?:drafted|written|authored|generated|produced|prepared|created|reviewed|revised|ratified|approved)"
_HEADER_CREDIT = re.compile(
    r"^(?:model|(?:document |model |review )?status|owners?|agent|llm|producer|generator|plugins?)$"
    r"|^(?:authors|authorship|author and|reviewers?|approvers?|contributors|backtest|generation)\b"
    rf"|^{_MADE}(?: by| with| via| using)?$|\beffort$",
    re.IGNORECASE,
)
# Only a sentence about the document itself: "files written by users" is part of the model.
_MADE_BY = re.compile(
    rf"(?:^|\b(?:model|document|draft|text|this) (?:was|is|has been) )"
    rf"{_MADE} (?:for (?:\w+ ){{1,3}})?(?:by|with|via|using)\b",
    re.IGNORECASE,
)


def blinded(model: ThreatModel) -> str:
    """Comments are no part of a document's blocks, so text that is hidden from people is hidden here too."""
    # The status decides what untagged claims may close, but its own line often names people.
    lines = [f"Status: {model.status}"] if model.status else []
    columns: tuple[str, ...] = ()
    for block, text in _kept(model):
        if block.columns and block.columns != columns:
            lines.append(f"| {' | '.join(block.columns)} |")
        columns = block.columns
        lines.append(_marked_up(block, text))
    return "\n".join(lines)


def _kept(model: ThreatModel) -> Iterator[tuple[Block, str]]:
    body = min(
        (section.lines.start for section in model.sections if section.role is not Role.HEADER), default=0
    )
    headers = [section.lines for section in model.sections if section.role is Role.HEADER]
    dropped: Block | None = None
    for block in model.document.blocks:
        if dropped and _is_within(block, dropped):
            continue
        in_header = block.line < body or any(block.line in lines for lines in headers)
        text = _without_credits(block, in_header)
        dropped = None if text or not block.text.strip() else block
        if text:
            yield block, text


def _is_within(block: Block, outer: Block) -> bool:
    if outer.kind is BlockKind.HEADING:
        return block.kind is not BlockKind.HEADING
    if block.kind is BlockKind.ITEM:
        return block.level > outer.level and (outer.kind is BlockKind.ITEM or outer.text.endswith(":"))
    return outer.kind is BlockKind.ITEM and block.kind is BlockKind.PARAGRAPH and block.level >= outer.level


def _without_credits(block: Block, in_header: bool) -> str:
    if block.kind is BlockKind.CODE:
        return block.text
    if block.kind is BlockKind.HEADING:
        return "" if _CREDIT.fullmatch(block.text) else squeeze(block.text)
    kept, hidden = [], False
    # One paragraph can hold several labelled lines, and a label's value runs until the next.
    for line in [" | ".join(block.cells)] if block.cells else block.text.split("\n"):
        if label := _LABEL.match(line):
            hidden = _is_credit(label[1], block, in_header)
        if not hidden:
            kept.append(line)
    said = sentences(squeeze(" ".join(kept)))
    return " ".join(sentence for sentence in said if not (in_header and _MADE_BY.search(sentence)))


def _is_credit(label: str, block: Block, in_header: bool) -> bool:
    if in_header:
        return bool(_CREDIT.fullmatch(label) or _HEADER_CREDIT.search(label))
    # In the body, a row or item called `Author` is more likely one of the model's actors.
    return block.kind is BlockKind.PARAGRAPH and bool(_CREDIT.fullmatch(label))


def _marked_up(block: Block, text: str) -> str:
    return {
        BlockKind.HEADING: f"\n{'#' * block.level} {text}",
        BlockKind.ITEM: f"{'  ' * (block.level - 1)}{block.marker or '-'} {text}",
        BlockKind.ROW: f"| {text} |",
        BlockKind.CODE: f"```\n{text}\n```",
        BlockKind.PARAGRAPH: f"\n{text}",
    }[block.kind]
