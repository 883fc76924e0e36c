"""Edits of a model's prose, in its own markup and style: a tag, a reply to a question, a further sentence."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime

from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.model.claim import Claim, Provenance
from tmbot.model.document import Block, BlockKind
from tmbot.model.tags import find_tags
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Basis
from tmbot.text.phrases import contains_phrase

_ITEM = re.compile(r"([\s>]*)([-+]|\*+|\.+|#\.|\d+[.)])(\s+)")
_CLOSING_MARKUP = re.compile(r"(?:\s*(?:</\w+>|(?<!\\)\||\\$))*\s*$")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_UNBROKEN = re.compile(rf"\((?:{'|'.join(Basis)})[^()]*\)|`[^`]+`| (?=[-+#=>|.]|\d+[.)] )")
_WRAPPED_AT = range(60, 125)


def this_month() -> str:
    return f"{datetime.now(UTC):%Y-%m}"


def tag(model: ThreatModel, provenance: str) -> str:
    """With the emphasis that the model's own tags have."""
    own = re.search(rf"(?<![*_])([*_])\((?:{'|'.join(Basis)})", model.text)
    mark = own[1] if own else ""
    return f"{mark}({provenance}){mark}"


def retag(model: ThreatModel, new: Callable[[Provenance, Place], str | None]) -> Iterator[Edit]:
    """`new` is given each guess and the place of its block. It gives the inside of another tag, or None."""
    lines = {one.line for one in model.tags if not one.provenance.basis.is_confirmed}
    for block in model.document.blocks:
        if not lines.isdisjoint(range(block.line, block.end_line + 1)):
            place = model.place(block.line, block.end_line)
            source = "\n".join(model.source(place))
            for provenance, start, end in find_tags(source):
                if not provenance.basis.is_confirmed and (inside := new(provenance, place)):
                    yield Edit(
                        place, source[start:end], f"[{inside}]" if source[start] == "[" else f"({inside})"
                    )


def remove(model: ThreatModel, claim: Claim) -> Edit:
    return Edit(claim.place, "".join(f"{line}\n" for line in model.source(claim.place)), "")


def fill_cells(model: ThreatModel, row: Claim, cells: Mapping[str, str]) -> Iterator[Edit]:
    """Give a row of a pipe table new cells, each by a phrase in the name of its column."""
    (line, *others), columns = model.source(row.place), list(row.fields)
    parts = _CELL_BORDER.split(line)
    if not others and len(parts) == len(columns) + 2:
        for index, column in enumerate(columns, 1):
            parts[index] = next(
                (f" {new} " for key, new in cells.items() if contains_phrase(column, key)), parts[index]
            )
        yield Edit(row.place, line, "|".join(parts))


def reply(model: ThreatModel, question: Question, text: str) -> Edit:
    """Write below the question, as a part of it."""
    first, last = (blocks := blocks_in(model, question.place))[0], blocks[-1]
    opening = model.source(model.place(last.line))[0]
    shares_a_block = first not in model.document.blocks or last not in model.document.blocks
    if shares_a_block or last.kind is BlockKind.ROW or opening.lstrip().startswith("<"):
        return appended(model, last, f" {in_a_cell(text) if last.cells else text}", within_markup=True)
    if last.kind is BlockKind.ITEM and last is not first:
        return appended(model, last, f"\n{next_marker(opening)}{text}")
    if last.kind in (BlockKind.HEADING, BlockKind.CODE):
        return appended(model, last, f"\n\n{text}")
    item = _ITEM.match(opening) if last.kind is BlockKind.ITEM else None
    margin = re.sub(r"[^\s>]", " ", item[0]) if item else re.split(r"[^\s>]", opening)[0]
    return appended(model, last, f"\n{margin}{text}")


def amend(model: ThreatModel, claim: Claim, text: str) -> Edit:
    """Add a sentence to the claim: in a row, to its longest cell."""
    blocks = blocks_in(model, claim.place)
    last = next((block for block in reversed(blocks) if block.kind is not BlockKind.CODE), blocks[-1])
    if last.kind is BlockKind.ROW:
        cells = {name: cell for name, cell in claim.fields.items() if "provenance" not in name and cell}
        column = max(cells, key=lambda name: len(cells[name]), default="")
        line = model.source(claim.place)[0]
        if column and len(parts := _CELL_BORDER.split(line)) == len(claim.fields) + 2:
            index = list(claim.fields).index(column) + 1
            parts[index] = f"{parts[index].rstrip()} {in_a_cell(text)} "
            return Edit(claim.place, line, "|".join(parts))
    lines = model.source(model.place(last.line, last.end_line))
    if last.cells or len(lines) == 1 or lines[0].lstrip().startswith("<"):
        return appended(model, last, f" {in_a_cell(text) if last.cells else text}", within_markup=True)
    margin = re.split(r"[^\s>]", lines[1])[0]
    return appended(model, last, "\n" + wrapped(text, width_of(model, model.document.blocks), margin, margin))


def width_of(model: ThreatModel, blocks: Iterable[Block]) -> int:
    """The column at which these are wrapped, or 0 if they are not."""
    prose = [block for block in blocks if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)]
    lengths = sorted(len(line) for block in prose for line in model.lines[block.line - 1 : block.end_line])
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    return width if width in _WRAPPED_AT and len(lengths) > len(prose) else 0


def wrapped(text: str, width: int, opening: str = "", margin: str = "") -> str:
    """No line of it starts as a list or a heading would, and no tag is broken."""
    if not width:
        return opening + text
    glued = _UNBROKEN.sub(lambda found: found[0].replace(" ", "\0"), text)
    filled = textwrap.fill(
        glued,
        width,
        initial_indent=opening,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace("\0", " ")


def blocks_in(model: ThreatModel, place: Place) -> list[Block]:
    """Cut to its lines, since one paragraph may hold an entry on each line."""
    lines = model.lines_of(place)
    return [
        block._replace(line=max(block.line, lines[0]), end_line=min(block.end_line, lines[-1]))
        for block in model.document.blocks
        if block.line <= lines[-1] and block.end_line >= lines[0]
    ]


def appended(model: ThreatModel, block: Block, text: str, *, within_markup: bool = False) -> Edit:
    lines = (model.place(line) for line in range(block.end_line, block.line - 1, -1))
    place = next(place for place in lines if model.source(place)[0].strip())
    line = model.source(place)[0]
    closing = _CLOSING_MARKUP.search(line) if within_markup else None
    end = closing.start() if closing else len(line)
    return Edit(place, line, line[:end] + text + line[end:])


def next_marker(line: str, step: int = 1) -> str:
    item = _ITEM.match(line)
    return re.sub(r"\d+", lambda number: str(int(number[0]) + step), item[0]) if item else "- "


def in_a_cell(text: str) -> str:
    return _CELL_BORDER.sub(r"\\|", text)
