"""Collects the parts of a `Document` as a parser comes upon them."""

from collections.abc import Sequence

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.model.document import Block, BlockKind, CodeSpan, Comment, Document, Frame, Link, Origin, Table


class Builder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.blocks: list[Block] = []
        self.tables: list[Table] = []
        self.code_spans: list[CodeSpan] = []
        self.links: list[Link] = []
        self.comments: list[Comment] = []
        self.frames: list[Frame] = []
        self.marginalia: list[Block] = []
        self._open: dict[str, list[int | None]] = {}  # the first line of each frame that has not ended yet

    def add_marginal(self, text: str, line: int) -> None:
        if text.strip():
            self.marginalia.append(Block(BlockKind.PARAGRAPH, text.strip(), line, line + text.count("\n")))

    def open_frame(self, name: str, line: int | None) -> None:
        """Without a line it is no frame, and is only there to be closed in its turn."""
        self._open.setdefault(name, []).append(line)

    def close_frame(self, name: str, line: int) -> bool:
        """Whether a frame of that name was open."""
        first = self._open[name].pop() if self._open.get(name) else None
        if first is not None:
            self.frames.append(Frame(first, line))
        return first is not None

    def add_table(self, columns: tuple[str, ...], line: int, rows: Sequence[Block]) -> None:
        self.blocks += rows
        self.tables.append(Table(columns, line, tuple(rows)))

    def check_depth(self, depth: int, line: int) -> None:
        if depth > limits.NESTING:
            problem = f"lists or quotations are nested more than {limits.NESTING} levels deep"
            raise InputError(problem, place=Place(self.path, line), remedy="Flatten them.")

    def document(self) -> Document:
        unclosed = (
            Frame(line, limits.MODEL_LINES) for lines in self._open.values() for line in lines if line
        )
        return Document(
            tuple(self.blocks),
            tuple(self.tables),
            tuple(self.code_spans),
            tuple(self.links),
            tuple(self.comments),
            (*self.frames, *unclosed),
            tuple(self.marginalia),
            origins=(Origin(1, self.path),),
        )


def row(cells: Sequence[str], columns: tuple[str, ...], line: int, end_line: int, level: int = 0) -> Block:
    cells = tuple(map(str.strip, cells))
    return Block(BlockKind.ROW, " | ".join(cells), line, end_line, level, cells=cells, columns=columns)
