"""Inline markup of AsciiDoc and reStructuredText, made plain."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, CodeSpan, Link
from tmbot.model.markup.builder import Builder, row

_LEAD = re.compile(r"(\*\*|\*|__|_)(?=\S)(.{1,300}?)(?<=\S)\1(?!\w)", re.DOTALL)
_MARKS = re.compile(
    r"`[^`]*`|(?<![\w*])(?:\*{1,3}|_{1,2})(?=[^\s*_])|(?<=[^\s*_])(?:\*{1,3}|_{1,2})(?![\w*])"
)


class Inline(NamedTuple):
    """One piece of markup: what a reader sees of it, and where it leads."""

    text: str
    target: str = ""
    is_code: bool = False


class Writer:
    """Adds blocks to a document from their source. `read` says what a match of `pattern` stands for."""

    def __init__(
        self, builder: Builder, pattern: re.Pattern[str], read: Callable[[re.Match[str]], Inline]
    ) -> None:
        self.builder = builder
        self._pattern = pattern
        self._read = read

    def add(
        self, kind: BlockKind, source: str, line: int, level: int = 0, marker: str = "", indent: int = 0
    ) -> None:
        self.builder.check_depth(level, line)
        end_line = line + source.count("\n")
        if kind is BlockKind.CODE:
            self.builder.blocks.append(Block(kind, source, line, end_line, level))
            return
        marked = self._resolve(source, line)
        opening = _LEAD.match(marked)
        lead = squeeze(_without_marks(opening[2])) if opening else ""
        if text := _without_marks(marked).strip():
            self.builder.blocks.append(Block(kind, text, line, end_line, level, lead, marker, indent=indent))

    def add_table(self, rows: Sequence[tuple[Sequence[str], int, int]]) -> None:
        """Each row is its cells, first line and last line. The first row is the header."""
        if rows:
            plain = [([self._cell(cell, line) for cell in cells], line, end) for cells, line, end in rows]
            columns = tuple(plain[0][0])
            body = [row(cells, columns, line, end) for cells, line, end in plain[1:]]
            self.builder.add_table(columns, rows[0][1], body)

    def _cell(self, source: str, line: int) -> str:
        return squeeze(_without_marks(self._resolve(squeeze(source), line)))

    def _resolve(self, source: str, line: int) -> str:
        pieces, position = [], 0
        for match in self._pattern.finditer(source):
            line += source.count("\n", position, match.start())
            text, target, is_code = self._read(match)
            if is_code:
                self.builder.code_spans.append(CodeSpan(squeeze(text), line))
                text = "`" + text.replace("`", "'") + "`"
            elif target:
                self.builder.links.append(Link(target, squeeze(text), line))
            breaks = match[0].count("\n")
            pieces += [source[position : match.start()], text, "\n" * (breaks - text.count("\n"))]
            line, position = line + breaks, match.end()
        return "".join([*pieces, source[position:]])


def _without_marks(text: str) -> str:
    return _MARKS.sub(lambda mark: mark[0] if mark[0][0] == "`" else "", text)
