"""Collects the parts of a `Document` as a parser comes upon them."""

from collections.abc import Sequence

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.model.document import Block, BlockKind, CodeSpan, Comment, Document, Link, Origin, Table


class Builder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.blocks: list[Block] = []
        self.tables: list[Table] = []
        self.code_spans: list[CodeSpan] = []
        self.links: list[Link] = []
        self.comments: list[Comment] = []

    def add_table(self, columns: tuple[str, ...], line: int, rows: Sequence[Block]) -> None:
        self.blocks += rows
        self.tables.append(Table(columns, line, tuple(rows)))

    def check_depth(self, depth: int, line: int) -> None:
        if depth > limits.NESTING:
            problem = f"lists or quotations are nested more than {limits.NESTING} levels deep"
            raise InputError(problem, place=Place(self.path, line), remedy="Flatten them.")

    def document(self) -> Document:
        return Document(
            tuple(self.blocks),
            tuple(self.tables),
            tuple(self.code_spans),
            tuple(self.links),
            tuple(self.comments),
            origins=(Origin(1, self.path),),
        )


def row(cells: Sequence[str], columns: tuple[str, ...], line: int, end_line: int, level: int = 0) -> Block:
    cells = tuple(map(str.strip, cells))
    return Block(BlockKind.ROW, " | ".join(cells), line, end_line, level, cells=cells, columns=columns)
