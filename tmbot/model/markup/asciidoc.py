"""AsciiDoc, well enough for headings, lists and tables. Attributes are not expanded."""

import re

from tmbot.model.document import BlockKind, Comment, Document
from tmbot.model.markup.builder import Builder
from tmbot.model.markup.inline import Inline, Writer

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_ITEM = re.compile(r"\s*(\*+|-|\.+|\d{1,9}\.) +(\S.*)")
_TERM = re.compile(r"([^\s`].{0,200}?):{2,4}(?: +(.*))?$")
_SETTING = re.compile(r"\[.*\]$|:!?[\w-]+!?:(?: |$)|\w+::[^\s\[]*+\[.*\]$|'{3}$|<<<$")
_LAYOUT = re.compile(
    r"\[(?:\[[^,]*\]|#[\w-]+|source[\w, ]*|(?:cols|options|width|%header).*)\]$|toc::|['<]"
    r"|:!?(?:toc(?:levels|-placement)?|sect(?:nums|anchors|links)|numbered|icons|source-highlighter)!?:"
)
_DELIMITER = re.compile(r"([-./=*_+])\1{3,}$|--$|```|\|===+$")
_TITLE = re.compile(r"\.([^\s.].*)")
_COLUMNS = re.compile(r"cols=(?:\"([^\"]*)|(\d{1,3}))")
_CELL_START = re.compile(r"(?:(?<!\S)[\d.+*<>^]{0,8}[adehlms]?)?(?<!\\)\|")
_INLINE = re.compile(
    r"`\+?(?P<code>[^`]+?)\+?`|<<(?P<anchor>[^<>,]+)(?:,(?P<title>[^<>]*))?>>"
    r"|\b(?:link:|xref:|(?=https?://))(?P<target>[^\s\[\]]{1,500}+)\[(?P<text>[^\[\]]*)\]|\[\[[^\[\]]*\]\]"
)


def parse(text: str, path: str) -> Document:
    builder = Builder(path)
    _Reader(text.split("\n"), Writer(builder, _INLINE, _inline)).read()
    return builder.document()


def _inline(match: re.Match[str]) -> Inline:
    if match["code"]:
        return Inline(match["code"], is_code=True)
    if anchor := match["anchor"]:
        return Inline(match["title"] or anchor, anchor if "#" in anchor else f"#{anchor.strip()}")
    target = match["target"] or ""
    if match[0].startswith("xref:"):
        # A site generator resolves it, so it need not be a path in the repository.
        return Inline(match["text"] or target, f"xref:{target}")
    return Inline(match["text"] or target, target)


class _Reader:
    def __init__(self, lines: list[str], writer: Writer) -> None:
        self._lines = [line.rstrip() for line in lines]
        self._writer = writer
        self._index = 0
        self._markers: list[str] = []  # of the lists that are open, outermost first
        self._counts: dict[str, int] = {}
        self._attached = False  # a lone + has tied the next block to the item above
        self._settings = ""
        # Where such an anchor stands decides what a reference to it means.
        self._cited_anchors = set(re.findall(r"<<([\w-]+)", "\n".join(lines)))

    def read(self) -> None:
        while self._index < len(self._lines):
            line = self._lines[self._index]
            self._index += 1
            if _DELIMITER.match(line):
                self._delimited(line)
            elif line.startswith("//"):
                self._writer.builder.comments.append(Comment(line[2:].strip(), self._index, self._index))
            elif _SETTING.match(line):
                self._settings += line
                if not _LAYOUT.match(line) or line.strip("[#]") in self._cited_anchors:
                    self._writer.builder.add_marginal(line, self._index)
            elif line == "+":
                self._attached = True
            elif line:
                self._text(line)

    def _text(self, line: str) -> None:
        number = self._index
        if heading := _HEADING.match(line):
            self._close_lists()
            self._writer.add(BlockKind.HEADING, heading[2], number, len(heading[1]))
        elif item := _ITEM.match(line):
            marker = self._open_item(item[1])
            self._writer.add(BlockKind.ITEM, self._with_rest(item[2]), number, len(self._markers), marker)
        elif (term := _TERM.match(line)) or (title := _TITLE.match(line)):
            # Both stand over what follows as a line in bold would.
            self._close_lists()
            source = (
                f"**{term[1].strip('*')}:** {term[2] or ''}" if term else f"**{title[1] if title else ''}**"
            )
            self._writer.add(BlockKind.PARAGRAPH, self._with_rest(source) if term else source, number)
        else:
            if not self._attached:
                self._close_lists()
            self._writer.add(BlockKind.PARAGRAPH, self._with_rest(line), number, len(self._markers))
        self._attached, self._settings = False, ""

    def _open_item(self, written: str) -> str:
        """Nest or unnest for this marker, and give the item's number if it has one."""
        marker = "1." if written[0].isdigit() else written
        if marker in self._markers:
            del self._markers[self._markers.index(marker) + 1 :]
        else:
            self._markers.append(marker)
            self._counts[marker] = 0
        self._counts[marker] += 1
        return written[:-1] if marker == "1." else str(self._counts[marker]) if marker[0] == "." else ""

    def _close_lists(self) -> None:
        self._markers = []

    def _with_rest(self, first: str) -> str:
        lines = [first]
        while self._index < len(self._lines) and _continues(line := self._lines[self._index]):
            lines.append(line.strip())
            self._index += 1
        return "\n".join(line.removesuffix(" +") for line in lines)

    def _delimited(self, opening: str) -> None:
        if opening == "--" or opening[0] in "=*_":
            builder = self._writer.builder
            if not builder.close_frame(opening, self._index):  # these only frame ordinary text
                builder.open_frame(opening, self._index - 1)
            return
        start, closing = self._index, opening[:3] if opening[0] == "`" else opening
        while self._index < len(self._lines) and self._lines[self._index] != closing:
            self._index += 1
        body = self._lines[start : self._index]
        self._index += 1
        if opening[0] == "|":
            self._close_lists()
            self._table(body, start + 1)
        elif opening[0] == "/":
            end = min(self._index, len(self._lines))
            self._writer.builder.comments.append(Comment("\n".join(body).strip(), start, end))
        elif body:
            self._writer.add(BlockKind.CODE, "\n".join(body), start + 1, len(self._markers))
        self._attached, self._settings = False, ""

    def _table(self, body: list[str], first_line: int) -> None:
        cells: list[list[tuple[str, int]]] = []
        for number, line in enumerate(body, first_line):
            carried, *started = _CELL_START.split(line)
            if carried.strip() and cells:
                cells[-1].append((carried, number))
            for span in re.findall(r"(?<!\S)[\d.]+[+*](?=\S{0,4}\|)", line):  # it shifts the later cells
                self._writer.builder.add_marginal(span, number)
            cells += [[(text, number)] for text in started]
            if carried.strip() and len(cells) == len(started):
                self._writer.builder.add_marginal(carried, number)
        if not cells:
            return
        width = _width(self._settings) or sum(cell[0][1] == cells[0][0][1] for cell in cells)
        rows = [cells[start : start + width] for start in range(0, len(cells), width)]
        self._writer.add_table(
            [([_cell_text(cell) for cell in row], row[0][0][1], row[-1][-1][1]) for row in rows]
        )


def _cell_text(cell: list[tuple[str, int]]) -> str:
    return " ".join(text for text, _ in cell).replace("\\|", "|")


def _continues(line: str) -> bool:
    patterns = (_ITEM, _DELIMITER, _SETTING, _TERM)
    return (
        line not in ("", "+")
        and not line.startswith("//")
        and not any(pattern.match(line) for pattern in patterns)
    )


def _width(settings: str) -> int:
    """How many columns `cols="2,4"`, `cols="3*"` or `cols=3` asks for."""
    if not (columns := _COLUMNS.search(settings)):
        return 0
    said = columns[1] or columns[2] or ""
    if said.isdecimal():
        return int(said[:3])
    repeats = (spec.strip().partition("*") for spec in said.replace(";", ",").split(","))
    return sum(int(count[:3]) if star and count.isdecimal() else 1 for count, star, _ in repeats)
