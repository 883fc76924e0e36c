"""reStructuredText, well enough for headings, lists and tables."""

import re
from itertools import pairwise

from tmbot.model.document import BlockKind, Comment, Document, Frame
from tmbot.model.markup import rst_tables
from tmbot.model.markup.builder import Builder
from tmbot.model.markup.inline import Inline, Writer

_ADORNMENT = re.compile(r"([=\-~^\"'`#*+_:.])\1{2,}$")
_ITEM = re.compile(r" *(?:[-*+•]|\(?(\d{1,9}|#)[.)]) +(?=\S)")
_FIELD = re.compile(r" *:([^:`]{1,80}): +(?=\S)")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]{1,60})::(?: +(.*))?$")
_DEFINITION = re.compile(r"\[[^\]\s]+\] |\|[^|]+\| |_[^:]*: +\S")  # of a footnote, a substitution or a link
_TELLING_OPTION = re.compile(r" *:(?!(?:widths?|align|name):)[\w-]+:(?: |$)")  # any but those of layout
_PLAIN_DIRECTIVES = frozenset({"list-table", "code", "code-block", "sourcecode", "highlight"})
_INLINE = re.compile(
    r"``(?P<code>[^`]+)``|(?::(?P<role>[\w:-]{1,40}):)?`(?P<text>[^`<]*+)(?:<(?P<target>[^`<>]*)>)?`(?P<link>_{0,2})"
)
_PROSE_DIRECTIVES = frozenset(
    {"note", "warning", "important", "caution", "attention", "danger", "tip", "hint", "admonition"}
    | {"table", "topic", "container", "only", "seealso", "versionadded", "versionchanged", "deprecated"}
)


def parse(text: str, path: str) -> Document:
    builder = Builder(path)
    _Reader(text.expandtabs().split("\n"), Writer(builder, _INLINE, _inline)).read()
    return builder.document()


def _inline(match: re.Match[str]) -> Inline:
    if match["code"]:
        return Inline(match["code"], is_code=True)
    text, target = match["text"].rstrip(), match["target"] or ""
    if match["link"]:
        return Inline(text or target, f"xref:{target}" if target.endswith("_") else target)
    if re.search("strike|del|hid", match["role"] or ""):
        return Inline(f"~~{text}~~")
    if match["role"] in ("ref", "doc", "term"):
        return Inline(text or target, target and f"xref:{target}")  # Sphinx resolves it, so it is no path
    return Inline(text or target, is_code=True)


class _Reader:
    def __init__(self, lines: list[str], writer: Writer) -> None:
        self._lines = [line.rstrip() for line in lines]
        self._writer = writer
        self._index = 0
        self._styles: list[tuple[str, bool]] = []  # of headings, in the order first met
        self._items: list[int] = []  # how far the text of each open item is indented
        self._counts: dict[int, int] = {}
        # Where such a label stands decides what a reference to it means.
        cited = re.findall(r":ref:`(?:[^`<]*+<)?([^`<>]+)", "\n".join(lines))
        self._cited_labels = {f"_{name.lower()}:" for name in cited}

    def read(self) -> None:
        while self._index < len(self._lines):
            line = self._lines[self._index]
            if not line:
                self._index += 1
                continue
            while self._items and _indent(line) < self._items[-1]:
                self._items.pop()
            if line.lstrip().startswith(".. ") or line.strip() == "..":
                self._explicit(line)
            elif not self._heading() and not self._table():
                self._text(line)

    def _heading(self) -> bool:
        first, second, third = (*self._lines[self._index : self._index + 3], "", "")[:3]
        overlined = bool(_ADORNMENT.match(first))
        title, under = (second, third) if overlined else (first, second)
        if not title or not _ADORNMENT.match(under) or (not overlined and title.startswith(" ")):
            self._index += overlined  # a rule across the page
            return overlined
        if (style := (under[0], overlined)) not in self._styles:
            self._styles.append(style)
        self._writer.add(BlockKind.HEADING, title, self._index + 1 + overlined, self._styles.index(style) + 1)
        self._index += 2 + overlined
        return True

    def _table(self) -> bool:
        rows, stop = rst_tables.drawn(self._lines, self._index)
        self._writer.add_table(rows)
        found, self._index = stop > self._index, stop
        return found

    def _explicit(self, line: str) -> None:
        """A directive, a link's target or a comment."""
        start = self._index
        self._index += 1
        directive = _DIRECTIVE.match(line.lstrip())
        body = self._indented(_indent(line))
        builder = self._writer.builder
        if directive and directive[1] != "list-table":
            builder.frames.append(Frame(start + 1, self._index))
        if directive and directive[1] in _PROSE_DIRECTIVES:
            self._index = start + 1
            builder.add_marginal(directive[1], start + 1)
            self._writer.add(
                BlockKind.PARAGRAPH,
                self._with_rest(directive[2] or "", _indent(line) + 3),
                start + 1,
                len(self._items),
                indent=min(map(_indent, filter(None, body)), default=0),
            )
            return
        if not directive:
            text = "\n".join([line.lstrip()[2:], *body]).strip()
            if _DEFINITION.match(text) or text.lower() in self._cited_labels:
                builder.add_marginal(text, start + 1)
            else:
                builder.comments.append(Comment(text, start + 1, start + 1 + len(body)))
            return
        if directive[1] == "contents":  # its body is only options
            builder.add_marginal(re.sub(r"(?i)^(?:table of )?contents$", "", directive[2] or ""), start + 1)
            return
        if directive[1] not in _PLAIN_DIRECTIVES:
            builder.add_marginal(directive[1] + " " + (directive[2] or ""), start + 1)
        if directive[1] == "list-table":
            builder.add_marginal(directive[2] or "", start + 1)
            builder.add_marginal(" ".join(filter(_TELLING_OPTION.match, body)), start + 1)
            self._writer.add_table(rst_tables.listed(body, start + 2))
        elif body:
            self._writer.add(BlockKind.CODE, "\n".join(body), start + 2, len(self._items))

    def _text(self, line: str) -> None:
        self._index += 1
        number, indent, kind, marker = self._index, _indent(line), BlockKind.PARAGRAPH, ""
        if item := _ITEM.match(line):
            self._counts[indent] = (
                int(item[1]) if (item[1] or "").isdecimal() else self._counts.get(indent, 0) + 1
            )
            marker = str(self._counts[indent]) if item[1] else ""
            kind, indent = BlockKind.ITEM, item.end()
            self._items.append(indent)
            source = self._with_rest(line[indent:], indent)
        elif name := _FIELD.match(line):
            source = self._with_rest(f"**{name[1]}:** {line[name.end() :]}", indent + 1)
        else:
            self._counts.pop(indent, None)
            source = self._with_rest(line.lstrip(), indent)
            self._note_terms(number)
        self._writer.add(
            kind,
            source.removesuffix(":") if source.endswith("::") else source,
            number,
            len(self._items),
            marker,
            _indent(line),
        )
        if source.endswith("::") and (code := self._indented(indent)):
            self._writer.add(BlockKind.CODE, "\n".join(code), self._index - len(code) + 1, len(self._items))

    def _note_terms(self, first: int) -> None:
        """A list of definitions is read as one paragraph, whose words do not show which lines are terms."""
        for number, (line, following) in enumerate(pairwise(self._lines[first - 1 : self._index]), first):
            if _indent(following) > _indent(line):
                self._writer.builder.add_marginal(line, number)

    def _with_rest(self, first: str, indent: int) -> str:
        lines = [first]
        while self._index < len(self._lines) and (line := self._lines[self._index]):
            if _indent(line) < indent or (
                _ITEM.match(line) and (self._items or lines[-1].endswith(":") or _indent(line) > indent)
            ):
                break
            lines.append(line.lstrip())
            self._index += 1
        return "\n".join(lines)

    def _indented(self, indent: int) -> list[str]:
        """Takes the lines that are further in than `indent`, less the blank ones at their end."""
        start = stop = self._index
        while stop < len(self._lines) and (not (line := self._lines[stop]) or _indent(line) > indent):
            stop += 1
            if line:
                self._index = stop
        return self._lines[start : self._index]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
