"""A block of raw HTML in Markdown: its comments, and the text that a browser would show."""

import re

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, Comment, Link
from tmbot.model.markup.builder import Builder, row

_UNSEEN = r"(?is)<!--(.*?)(?:-->|\Z)|<(script|style)\b.*?(?:</\2>|\Z)"
_ELEMENT = r"(?i)<(/?)([a-z][a-z0-9]*)\b([^<>]*+)>"
_CODE = r"(?i)(?<!<pre>)<code>|</code>(?!</pre>)"
_TABLE = r"(?is)<table[ >].*?(?:</table>|\Z)"
_CELL = r"<t[hd]\b[^<>]*+>"
_ATTRIBUTE = r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?"""
_SHOWN_ATTRIBUTES = frozenset({"alt", "title", "label", "summary", "value", "placeholder", "type"})
_SPANS = frozenset({"colspan", "rowspan"})  # they move the cells after them under other columns
_STRIKING = frozenset({"del", "s", "strike", "template", "noscript"})
_CONCEALING = r"(?i)hidden|(?:display *: *|-)none|line-through|transparent|(?:opacity|font-size) *: *0"
_STRUCK = "~~"
_KINDS = {"li": BlockKind.ITEM, "pre": BlockKind.CODE, **{f"h{n}": BlockKind.HEADING for n in range(1, 7)}}
_BREAKING = frozenset(
    {*_KINDS, "p", "div", "tr", "summary", "details", "blockquote"} | {"dt", "dd", "ul", "ol"}
)


def read_block(source: str, line: int, level: int, builder: Builder) -> None:
    visible = _without_comments(source, line, builder)
    if not visible.strip():
        return
    shown, position = re.sub(_CODE, "`", visible), 0
    for table in re.finditer(_TABLE, shown):
        _read_text(shown[position : table.start()], line, level, builder)
        line += shown.count("\n", position, table.start())
        _read_table(table[0], line, level, builder)
        line, position = line + table[0].count("\n"), table.end()
    _read_text(shown[position:], line, level, builder)


def read_tag(written: str, line: int, builder: Builder) -> str:
    """Notes what a tag links, shows and encloses. Gives `~~` where struck text begins or ends.

    What is styled to be unseen counts as struck, since some renderers drop the style and show it.
    """
    if not (tag := re.match(_ELEMENT, written)):
        builder.add_marginal(written, line)
        return ""
    name = tag[2].lower()
    if tag[1]:
        builder.close_frame(name, line)
        return _STRUCK * builder.close_frame(f"struck {name}", line)
    attributes = {key.lower(): "".join(value) for key, *value in re.findall(_ATTRIBUTE, tag[3])}
    for key, value in attributes.items():
        if key in ("href", "src"):
            builder.links.append(Link(value, "", line))
        elif key in _SHOWN_ATTRIBUTES:
            builder.add_marginal(value, line)
        elif key in _SPANS:
            builder.add_marginal(f"{key} {value}", line)
    if name == "sup":  # without it, 2³² has the words of 232
        builder.add_marginal(name, line)
    if name in ("details", "blockquote"):
        builder.open_frame(name, line)
    styles = f"{attributes.get('style', '')} {attributes.get('class', '')}"
    is_struck = name in _STRIKING or "hidden" in attributes or bool(re.search(_CONCEALING, styles))
    builder.open_frame(f"struck {name}", line if is_struck else None)
    return _STRUCK * is_struck


def _read_table(source: str, line: int, level: int, builder: Builder) -> None:
    """Its first row names the columns. One that only lays the page out, with no header, is text."""
    if not re.search(r"(?i)<th[ >]", source):
        _read_text(source, line, level, builder)
        return
    before, *written = re.split(r"(?i)(?=<tr[ >])", source)
    _read_text(before, line, level, builder)
    first, rows = line + before.count("\n"), list[Block]()

    def mark(tag: re.Match[str]) -> str:
        return read_tag(tag[0], first, builder) or " "

    for text in written:
        outside, *cells = (
            squeeze(_unescape(re.sub(_ELEMENT, mark, cell))) for cell in re.split(f"(?i)(?={_CELL})", text)
        )
        builder.add_marginal(outside, first)
        last = first + text.rstrip().count("\n")
        rows.append(row(cells, rows[0].cells if rows else (), first, last, level))
        first += text.count("\n")
    if rows:
        builder.add_table(rows[0].cells, line, [each for each in rows[1:] if each.cells])


def _read_text(shown: str, line: int, level: int, builder: Builder) -> None:
    _note_cells(shown, line, builder)
    element, pieces, first, position, lists = "", [], line, 0, 0
    for tag in re.finditer(_ELEMENT, shown):
        name = tag[2].lower()
        pieces += [shown[position : tag.start()], " " * (name in ("td", "br")), "\n" * tag[0].count("\n")]
        line += shown.count("\n", position, tag.end())
        position = tag.end()
        if name in _BREAKING and (element != "pre" or name == "pre"):
            _add("".join(pieces), element, first, level + max(lists - 1, 0), builder)
            element, pieces, first = "" if tag[1] else name, [], line
        if name in ("ul", "ol"):
            lists = max(lists - 1, 0) if tag[1] else lists + 1
        pieces.append(read_tag(tag[0], line, builder))
    _add("".join([*pieces, shown[position:]]), element, first, level, builder)


def _note_cells(shown: str, line: int, builder: Builder) -> None:
    """A row that is read as text does not show which cell each word is in."""
    for text in re.split(r"(?i)(?=<tr[ >])", shown):
        divided, cells = re.subn(f"(?i){_CELL}", " | ", text)
        if cells:
            builder.add_marginal(squeeze(_unescape(re.sub(_ELEMENT, "", divided))), line)
        line += text.count("\n")


def _without_comments(source: str, line: int, builder: Builder) -> str:
    pieces, position = [], 0
    for unseen in re.finditer(_UNSEEN, source):
        line += source.count("\n", position, unseen.start())
        breaks = unseen[0].count("\n")
        if unseen[1] is not None:
            builder.comments.append(Comment(unseen[1].strip(), line, line + breaks))
        else:
            builder.add_marginal(unseen[0], line)
        pieces += [source[position : unseen.start()], "\n" * breaks]
        line, position = line + breaks, unseen.end()
    return "".join([*pieces, source[position:]])


def _add(written: str, element: str, line: int, level: int, builder: Builder) -> None:
    if not (text := written.strip()):
        return
    line += written.count("\n", 0, len(written) - len(written.lstrip()))
    kind = _KINDS.get(element, BlockKind.PARAGRAPH)
    level = int(element[1]) if kind is BlockKind.HEADING else level + (kind is BlockKind.ITEM)
    lead = squeeze(_unescape(text)) if element == "summary" else ""  # it captions what is folded below it
    builder.blocks.append(Block(kind, _unescape(text), line, line + text.count("\n"), level, lead))


def _unescape(text: str) -> str:
    """The table of entities is slow to load, and most blocks are only a licence in a comment."""
    from html import unescape

    return unescape(text)
