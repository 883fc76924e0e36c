"""Structure that the markup does not see: headings that are lines in bold, and lists within a paragraph."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind
from tmbot.model.titles import role_of, split_number

_FEWEST_ROLES = 3


def with_implied_headings(blocks: Sequence[Block]) -> Sequence[Block]:
    bold = [block for block in blocks if _is_bold_line(block)]
    if len(bold) < _FEWEST_ROLES:
        return blocks
    headings = [block for block in blocks if block.kind is BlockKind.HEADING]
    needed = max(_count_roles(headings) + 1, _FEWEST_ROLES)
    # Under sections that have no subheading at all, more bold lines than sections are their subheadings.
    are_subheadings = len({heading.level for heading in headings}) == 1 and 1 < len(headings) < len(bold)
    if not are_subheadings and (len(bold) < needed or _count_roles(bold) < needed):
        return blocks
    # Where the sections are numbered, the other bold lines stay captions within them.
    numbered = [block for block in bold if split_number(block.text)[0]]
    implied = numbered if _count_roles(numbered) >= _FEWEST_ROLES else bold
    above = [heading.level for heading in headings if heading.line < implied[0].line]
    level = above[-1] + 1 if above else 2
    promoted = {
        block: block._replace(kind=BlockKind.HEADING, text=block.lead.rstrip(".:"), level=level, lead="")
        for block in implied
    }
    return [promoted.get(block, block) for block in blocks]


def _is_bold_line(block: Block) -> bool:
    is_candidate = block.kind is BlockKind.PARAGRAPH and not block.level and bool(block.lead)
    return is_candidate and squeeze(block.text).rstrip(".:") == block.lead.rstrip(".:")


def _count_roles(blocks: Iterable[Block]) -> int:
    return len({role_of(split_number(block.text)[1]) for block in blocks} - {None})


ENTRY_ID = re.compile(r"[A-Z]{1,3}-?\d{1,3}(?:\.\d{1,2})?[a-z]?(?=[.:)]\s|\s[—–|-]\s|[.:]$)")
_ORDINAL = re.compile(r"(\d{1,3}[a-z]?)\.\s+(?=\S)")


def split_run_ons(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        is_text = block.kind is BlockKind.PARAGRAPH or (block.kind is BlockKind.ITEM and block.marker)
        yield from _split(block) if is_text and block.level <= (block.kind is BlockKind.ITEM) else (block,)


def _split(block: Block) -> Iterator[Block]:
    lines = block.text.split("\n")
    starts = _starts(block, lines)
    if not starts:
        yield block
        return
    starts = sorted({0, *starts})
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = "\n".join(lines[start:stop])
        line = min(block.line + start, block.end_line)
        end_line = min(block.line + stop - 1, block.end_line)
        if (start or not block.marker) and (ordinal := _ORDINAL.match(text)):
            yield Block(BlockKind.ITEM, text[ordinal.end() :], line, end_line, 1, marker=ordinal[1])
        elif start:
            yield Block(BlockKind.PARAGRAPH, text, line, end_line)
        else:
            yield Block(block.kind, text, line, end_line, block.level, block.lead, block.marker)


def _starts(block: Block, lines: list[str]) -> list[int]:
    is_captioned = len(lines) > 1 and lines[0] == block.lead
    if first := ENTRY_ID.match(lines[0]) or (is_captioned and ENTRY_ID.match(lines[1])):
        return [
            index
            for index, line in enumerate(lines)
            if index and line[:1] == first[0][0] and ENTRY_ID.match(line)
        ]
    # Only a list that starts at 1 may interrupt a paragraph, so "4." under a caption is read as its text.
    starts: list[int] = []
    last = _count(block.marker) if block.marker else None
    for index, line in enumerate(lines):
        if ordinal := _ORDINAL.match(line):
            if last is None:
                begins = index == 0 or lines[index - 1].endswith(":") or lines[index - 1] == block.lead
            else:
                begins = index > 0 and _count(ordinal[1]) == last + ordinal[1].isdigit()
            if begins:
                starts.append(index)
                last = _count(ordinal[1])
    return starts


def _count(marker: str) -> int:
    return int("".join(filter(str.isdecimal, marker)) or 0)
