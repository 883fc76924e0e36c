"""All the visible words of a document, in pieces that know what stands above them.

Nothing here asks what a piece means, so the gate does not rest on how well a model is read.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, Document, Frame
from tmbot.model.markup.builder import row
from tmbot.text.phrases import contains_phrase

CAPTION_RANK = 7  # of a line in bold or a fold's summary: below every real heading

_POINTS_BACK = (
    "^ this|these|that|those|it|they|such|same|ditto|however|but|otherwise|likewise|except*|unless|only, "
    "^ the|as above|same|former|latter|previous|preceding, ^ and|or|else|also|then|afterwards"
)
_POINTS_ON = "following, follows, below"
_POINTS_AT = "above, preceding, in|of|on|for|to|from that|those|these|such"
_ORDER = (
    "in order $, in order of, in this|that|the order, precedence, top to bottom, "
    "first ... match*|applies|wins, the first|last two|three|four|five|one|item|entry|row|rule, "
    "earlier|later item|entry|row|rule, next|previous|preceding section"
)
_BY_POSITION = r"\bin order [.,]|\b(?:item|step|rule|point|row)s? (?:# )?\d"  # "§3 item 2" is a reference
_FEW_WORDS = 6  # so short a paragraph says something only of its neighbour


class PieceKind(Enum):
    HEADING = auto()  # in any style
    TEXT = auto()  # a paragraph or an item
    COLUMNS = auto()
    ROW = auto()
    CODE = auto()
    MARGINAL = auto()


@dataclass(eq=False)
class Piece:
    block: Block
    shape: PieceKind
    rank: int = 0  # of a heading
    words: tuple[str, ...] = ()  # comparable, with a placeholder for each reference
    parent: "Piece | None" = None  # its heading, the item that it is nested in, or its table's columns
    captions: tuple["Piece", ...] = ()  # of the quotations and admonitions around it
    is_caption: bool = False
    lead_ins: tuple["Piece", ...] = ()  # the paragraphs before it that may speak for it
    previous: "Piece | None" = field(default=None, repr=False)
    next: "Piece | None" = field(default=None, repr=False)

    @cached_property
    def text(self) -> str:
        """On one line. Emphasis in a fold's summary is not rendered, and is markup all the same."""
        text = squeeze(self.block.text)
        return re.sub(r"(\*{1,2})(\w[^*]*)\1", r"\2", text) if self.shape is PieceKind.HEADING else text

    @property
    def key(self) -> tuple[PieceKind, tuple[str, ...]]:
        """A line in bold has the words of a plain one; whether it heads anything shows in the context."""
        is_text = self.shape is PieceKind.HEADING
        return (PieceKind.TEXT if is_text else self.shape, self.words)

    @property
    def is_paragraph(self) -> bool:
        return self.shape is PieceKind.TEXT and self.block.kind is BlockKind.PARAGRAPH

    @cached_property
    def ancestors(self) -> tuple["Piece", ...]:
        """The nearest first."""
        return (self.parent, *self.parent.ancestors) if self.parent else ()

    @cached_property
    def context(self) -> tuple["Piece", ...]:
        """All that can change what it says."""
        above = [one for each in (self, *self.ancestors) for one in (each, *each.captions, *each.lead_ins)]
        before = [self.previous] if self.previous and self.points_back else []
        after = [self.next] if self.next and self.next.points_back else []
        return tuple(dict.fromkeys((*above[1:], *before, *after)))

    @cached_property
    def points_back(self) -> bool:
        opening = " ".join(self.words[:3])
        return self.shape in (PieceKind.TEXT, PieceKind.HEADING) and contains_phrase(opening, _POINTS_BACK)

    @property
    def is_pinned(self) -> bool:
        """Whether its place among its siblings is part of what it says."""
        if self.shape is PieceKind.ROW:  # it goes on from the row above, or heads those below
            return (
                not self.block.cells[0] or sum(map(bool, self.block.cells)) == 1 or self._says("above, ditto")
            )
        is_childless = not self.next or self.next.parent is not self
        if self.shape is PieceKind.HEADING:
            return self.points_back or is_childless
        if self.is_paragraph:
            is_fragment = len(self.words) <= _FEW_WORDS or self.words[0] == "("
            return self.points_back or (is_fragment and not self.introduces) or self._says(_POINTS_AT)
        if self.shape is PieceKind.TEXT:
            return self.points_back or (is_childless and self.introduces) or self._says("the above|following")
        return self.shape is not PieceKind.COLUMNS

    @property
    def speaks_of_order(self) -> bool:
        if self.shape not in (PieceKind.TEXT, PieceKind.HEADING):
            return False
        return self._says(_ORDER) or bool(re.search(_BY_POSITION, " ".join(self.words)))

    @property
    def introduces(self) -> bool:
        return self.text.endswith(":")

    def _says(self, phrases: str) -> bool:
        return contains_phrase(self.block.text, phrases)


def pieces_of(document: Document) -> list[Piece]:
    """In reading order, as yet without words or context."""
    columns = (row(one.columns, (), one.line, one.line) for one in document.tables)
    pieces = [
        *(Piece(block, PieceKind.MARGINAL) for block in document.marginalia),
        *(Piece(block, PieceKind.COLUMNS) for block in columns),
        *map(_piece, document.blocks),
    ]
    return sorted(pieces, key=lambda piece: piece.block.line)


def _piece(block: Block) -> Piece:
    if block.kind is BlockKind.HEADING:
        return Piece(block, PieceKind.HEADING, block.level)
    is_bold = block.lead and block.text.rstrip(".:").split() == block.lead.rstrip(".:").split()
    if is_bold and block.kind is BlockKind.PARAGRAPH and not block.level:
        return Piece(block, PieceKind.HEADING, CAPTION_RANK)
    return Piece(
        block, {BlockKind.ROW: PieceKind.ROW, BlockKind.CODE: PieceKind.CODE}.get(block.kind, PieceKind.TEXT)
    )


def keep_ranks(before: Sequence[Piece], after: Sequence[Piece]) -> None:
    """Where every heading of a rank has become a line in bold or a fold, they keep that rank.

    One alone does not: it would sink beneath the section before it.
    """
    earlier: dict[tuple[str, ...], deque[Piece]] = defaultdict(deque)
    for piece in before:
        if piece.shape is PieceKind.HEADING:
            earlier[piece.words].append(piece)
    became: dict[int, list[Piece]] = defaultdict(list)
    for piece in after:
        if piece.shape is PieceKind.HEADING and earlier[piece.words]:
            became[earlier[piece.words].popleft().rank].append(piece)
    for rank, headings in became.items():
        if all(one.rank == CAPTION_RANK or one is after[0] for one in headings):
            for heading in headings:
                heading.rank = min(heading.rank, rank)


def arrange(pieces: Sequence[Piece], frames: Sequence[Frame]) -> None:
    """Gives each piece its place."""
    for earlier, later in pairwise(pieces):
        earlier.next, later.previous = later, earlier
    _nest(pieces, frames)
    _nest_indented(pieces)
    _introduce(pieces)


def _nest(pieces: Sequence[Piece], frames: Sequence[Frame]) -> None:
    waiting = deque(sorted(frames, key=lambda frame: (frame.line, -frame.end_line)))
    inside: list[tuple[Frame, Piece, list[Piece]]] = []  # each with its first piece and the headings outside
    headings: list[Piece] = []
    items: list[Piece] = []
    columns = None
    for piece in pieces:
        block = piece.block
        while inside and inside[-1][0].end_line < block.line:
            *_, outside = inside.pop()
            headings = headings if piece.shape is PieceKind.HEADING else outside
        piece.captions = tuple(first for _, first, _ in inside[-CAPTION_RANK:] if first.is_caption)
        while waiting and waiting[0].line <= block.line:
            if (frame := waiting.popleft()).end_line >= block.line:
                inside.append((frame, piece, headings))
                piece.is_caption = _is_marked(piece)
        if piece.shape is PieceKind.HEADING:
            headings, items = [one for one in headings if one.rank < piece.rank], []
        elif piece.shape not in (PieceKind.MARGINAL, PieceKind.COLUMNS, PieceKind.ROW):
            depth = block.level - (block.kind is BlockKind.ITEM)
            items = [item for item in items if item.block.level <= depth]
        outer = headings if piece.shape in (PieceKind.MARGINAL, PieceKind.COLUMNS) else (*headings, *items)
        piece.parent = columns if piece.shape is PieceKind.ROW else outer[-1] if outer else None
        if piece.shape is PieceKind.HEADING:
            headings = [*headings, piece]
        elif piece.shape is PieceKind.COLUMNS:
            columns = piece
        elif block.kind is BlockKind.ITEM:
            items.append(piece)


def _nest_indented(pieces: Sequence[Piece]) -> None:
    """A paragraph that is set further in than an earlier one belongs to it."""
    outer: list[Piece] = []
    for piece in pieces:
        if piece.shape in (PieceKind.HEADING, PieceKind.TEXT):
            outer = [one for one in outer if one.block.indent < piece.block.indent]
            if outer and piece.is_paragraph and outer[-1].is_paragraph and not piece.captions:
                piece.parent = outer[-1]
            outer.append(piece)


def _is_marked(first: Piece) -> bool:
    is_marked = bool(first.block.lead or re.search(r"^\[!|~~", first.block.text)) or first.introduces
    return first.shape is PieceKind.MARGINAL or (first.shape is PieceKind.TEXT and is_marked)


def _introduce(pieces: Sequence[Piece]) -> None:
    """A list or a table has the paragraph before it. "What follows" and a bold opening reach further."""
    last: dict[Piece | None, Piece] = {}
    announcing: dict[Piece | None, Piece] = {}
    bold: dict[Piece | None, Piece] = {}
    for piece in pieces:
        parent = piece.parent
        piece.lead_ins = tuple(dict.fromkeys(_lead_ins(piece, last, announcing, bold)))
        if piece.is_paragraph:
            last[parent] = piece
            if piece.block.lead:
                bold[parent] = piece
            heads_prose = piece.next and (piece.next.shape is PieceKind.HEADING or piece.next.is_paragraph)
            if heads_prose and (piece.introduces or contains_phrase(piece.block.text, _POINTS_ON)):
                announcing[parent] = piece


def _lead_ins(
    piece: Piece,
    last: dict[Piece | None, Piece],
    announcing: dict[Piece | None, Piece],
    bold: dict[Piece | None, Piece],
) -> Iterator[Piece]:
    if piece.shape is PieceKind.HEADING:
        sources = [announcing]
    elif piece.is_paragraph:
        sources = [announcing] if piece.block.lead else [announcing, bold]
    else:
        sources = [last, announcing, bold]
    return (source[piece.parent] for source in sources if piece.parent in source)
