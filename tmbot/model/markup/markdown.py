"""CommonMark with GitHub's tables, through pyromark."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import pyromark

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, CodeSpan, Comment, Document, Frame, Link
from tmbot.model.markup.builder import Builder, row

_FRONT_MATTER = r"(?s)(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]|#).*?\n\1[ \t]*(?=\n|\Z)"
_MDX_UNSEEN = r"(?ms)^\{/\*.*?(?:\*/\}|\Z)|^(?:import|export) [^\n]*[;'\"]$"
_ORDINAL = re.compile(rb"[ \t]*(\d{1,9})[.)]")
_EMPHASIS = ("Strong", "Emphasis")


def parse(text: str, path: str) -> Document:
    builder = Builder(path)
    if text.startswith(("---", "+++")) and (front := re.match(_FRONT_MATTER, text)):
        breaks = front[0].count("\n")
        builder.comments.append(Comment(front[0], 1, breaks + 1))
        for number, line in enumerate(front[0].split("\n")[1:-1], 2):
            builder.add_marginal(line, number)
        text = "\n" * breaks + text[front.end() :]
    if path.lower().endswith(".mdx"):
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith(("import ", "export ")):
                builder.add_marginal(line, number)
        text = re.sub(_MDX_UNSEEN, lambda unseen: "\n" * unseen[0].count("\n"), text)
    source = (_without_fences(text, builder) if ":::" in text else text).encode(errors="replace")
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    _Reader(source, builder).read(pyromark.events_with_range(source.decode(), options=options))
    return builder.document()


def _without_fences(text: str, builder: Builder) -> str:
    """Site generators put a note between `:::warning Title` and `:::`."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.startswith(":::"):
            lines[number - 1] = ""
            if title := line.strip(": "):
                builder.add_marginal(title, number)
                builder.open_frame(":::", number)
            else:
                builder.close_frame(":::", number)
    return "\n".join(lines)


class _Reader:
    """Turns a flat run of events, whose positions are in bytes, into blocks with lines."""

    def __init__(self, source: bytes, builder: Builder) -> None:
        self._source = source
        self._builder = builder
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self._lists = 0
        self._quotes = 0
        self._marker: str | None = None  # set from the start of an item until its first text is out
        self._pieces: list[str] = []
        self._start = self._end = 0  # of the pieces, in the source
        self._breaks = 0
        self._emphasis = 0
        self._in_lead = False
        self._lead = ""
        self._footnote = ""  # the label that goes before the next text
        self._links: list[tuple[str, int]] = []
        self._cells: list[str] = []
        self._columns: tuple[str, ...] = ()
        self._rows: list[Block] = []

    def read(self, events: Iterable[tuple[Any, Any]]) -> None:
        for event, span in events:
            start, end = span["start"], span["end"]
            kind, value = _split(event)
            if kind in ("Text", "Html"):
                self._add(value, start, end)
            elif kind == "Start":
                self._open(*_split(value), start)
            elif kind == "End":
                self._close(*_split(value), start, end)
            elif kind == "Code":
                self._code(value, start, end)
            elif kind == "InlineHtml":
                self._inline_html(value, start, end)
            elif kind == "FootnoteReference":
                self._add(f"[^{value}]", start, end)
            elif kind in ("SoftBreak", "HardBreak") and self._pieces:
                # A link's target can wrap too, so the count comes from the source.
                missing = max(self._line(end) - self._line(self._start) - self._breaks, 1)
                self._add("\n" * missing, start, start)

    def _open(self, name: str, detail: Any, start: int) -> None:
        if name in _EMPHASIS:
            self._in_lead = self._in_lead or not self._pieces
            self._emphasis += 1
        elif name in ("Link", "Image"):
            self._links.append((detail["dest_url"], len(self._pieces)))
            self._builder.add_marginal(detail["title"], self._line(start))
        elif name not in ("TableCell", "TableRow"):
            self._flush()
            if name == "FootnoteDefinition":
                self._footnote = f"[^{detail}]: "
            elif name == "CodeBlock" and re.search(r"[ {]", info := _split(detail)[1] or ""):
                self._builder.add_marginal(info, self._line(start))  # more than a language: a title
            elif name in ("List", "BlockQuote"):
                self._lists += name == "List"
                self._quotes += name == "BlockQuote"
                self._builder.check_depth(self._lists + self._quotes, self._line(start))
            elif name == "Item":
                ordinal = _ORDINAL.match(self._source, start)
                self._marker = ordinal[1].decode() if ordinal else ""

    def _close(self, name: str, detail: Any, start: int, end: int) -> None:
        if name == "TableCell":
            self._cells.append(self._take().strip())
        elif name in _EMPHASIS:
            self._emphasis -= 1
            if self._in_lead and not self._emphasis:
                self._in_lead, self._lead = False, squeeze("".join(self._pieces))
        elif name in ("Link", "Image"):
            target, first = self._links.pop()
            text = squeeze("".join(self._pieces[first : first + 64]))
            self._builder.links.append(Link(target, text, self._line(start)))
        elif name.startswith("Table"):
            self._close_table_part(name, self._line(start))
        else:
            self._close_block(name, detail, self._line(start), self._line(end - 1))

    def _close_block(self, name: str, detail: Any, line: int, end_line: int) -> None:
        if name == "Heading":
            heading = Block(BlockKind.HEADING, self._take(), line, end_line, int(detail[1]))
            self._builder.blocks.append(heading)
        elif name == "CodeBlock":
            first = self._line(self._start) if self._pieces else line
            self._builder.blocks.append(Block(BlockKind.CODE, self._take(), first, end_line, self._lists))
        elif name == "HtmlBlock":
            from tmbot.model.markup import html

            html.read_block(self._take(), line, self._lists, self._builder)
        else:
            self._flush()
            self._lists -= name == "List"
            if name == "BlockQuote":
                self._quotes -= 1
                self._builder.frames.append(Frame(line, end_line))
            if name == "Item":
                self._marker = None

    def _close_table_part(self, name: str, line: int) -> None:
        if name == "TableHead":
            self._columns, self._cells = tuple(self._cells), []
        elif name == "TableRow":
            self._rows.append(row(self._cells, self._columns, line, line, self._lists))
            self._cells = []
        else:
            self._builder.add_table(self._columns, line, self._rows)
            self._rows = []

    def _code(self, text: str, start: int, end: int) -> None:
        if b"\n" in (written := self._source[start:end]):
            lines = written.decode().strip("`").split("\n")
            text = "\n".join([lines[0].strip(), *(line.lstrip("> \t").rstrip() for line in lines[1:])])
        self._builder.code_spans.append(CodeSpan(text.replace("\n", " ").strip(), self._line(start)))
        self._add("`" + text.replace("`", "'") + "`", start, end)

    def _inline_html(self, text: str, start: int, end: int) -> None:
        if text.startswith("<!--"):
            self._builder.comments.append(Comment(text[4:-3].strip(), self._line(start), self._line(end - 1)))
        elif text[:3].lower() == "<br":
            self._add(" ", start, end)
        else:
            from tmbot.model.markup import html

            if mark := html.read_tag(text, self._line(start), self._builder):
                self._add(mark, start, end)
        if self._pieces and "\n" in text:
            self._add("\n" * text.count("\n"), start, end)

    def _add(self, text: str, start: int, end: int) -> None:
        if not self._pieces:
            self._start = start
            text, self._footnote = self._footnote + text, ""
        self._pieces.append(text)
        self._breaks += text.count("\n")
        self._end = end

    def _take(self) -> str:
        text = "".join(self._pieces).rstrip()
        self._pieces, self._breaks, self._lead, self._in_lead = [], 0, "", False
        return text

    def _flush(self) -> None:
        lead = self._lead
        if text := self._take():
            kind = BlockKind.PARAGRAPH if self._marker is None else BlockKind.ITEM
            line = self._line(self._start)
            end_line = max(self._line(self._end - 1), line)
            self._builder.blocks.append(
                Block(kind, text, line, end_line, self._lists, lead, self._marker or "")
            )
            self._marker = None

    def _line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)


def _split(event: Any) -> tuple[str, Any]:
    """pyromark gives a bare name, or a dictionary from one name to its details."""
    return (event, None) if isinstance(event, str) else event.popitem()
