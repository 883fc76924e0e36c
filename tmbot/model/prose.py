"""A model's prose, gathered from all of its files and parsed."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from tmbot.base.errors import InputError
from tmbot.base.text import decode, fold
from tmbot.base.tree import Tree
from tmbot.model import markup, other_formats
from tmbot.model.document import Block, BlockKind, CodeSpan, Comment, Document, Frame, Link, Table, Unfollowed
from tmbot.model.includes import expand
from tmbot.model.outline import Outline, read_outline
from tmbot.model.signposts import document_at, signposts

ABOUT_SECURITY = re.compile(r"secur|threat|vuln|trust|assurance|assessment", re.IGNORECASE)

_OF_DECISIONS = (
    r"decisions$|exclusions$|outofscope$|(?:non|not)(?:issue|finding|vulnerabilitie)s$|falsepositives$"
)
_FRONT_MATTER_TITLE = r"(?:---|\+\+\+)\n(?:(?!---|\+\+\+).*\n)*?title *[:=] *(.*)"
_MOST_PAGES = 10

_Lined = TypeVar("_Lined", Block, Table, CodeSpan, Link, Comment, Frame, Unfollowed)


class Prose(NamedTuple):
    path: str
    raw: bytes  # of that file alone
    text: str
    document: Document
    outline: Outline

    @property
    def title(self) -> str:
        return self.outline.title or _front_matter_title(self.text)


def parse_prose(tree: Tree, path: str) -> Prose:
    """Raises InputError if a file of it cannot be read."""
    raw = tree.read(path)
    text = decode(raw, path)
    if tool := other_formats.tool_of(path, text):
        raise InputError(other_formats.not_read(path, tool), remedy=other_formats.REMEDY)
    text, document = _parse_page(tree, path, text)
    if not ABOUT_SECURITY.search(path):
        anchors = {fold(one.anchor) for one in signposts(tree) if one.path == path}
        text, document = _linked_sections(text, document, anchors)
    for page in _pages_of_decisions(tree, path, document):
        text, document = _joined(text, document, page, *_parse_page(tree, page, tree.read_text(page)))
    return Prose(path, raw, text, document, read_outline(document))


def _parse_page(tree: Tree, path: str, text: str) -> tuple[str, Document]:
    text, origins, unfollowed = expand(tree, path, text, markup.markup_of(path, text))
    document = markup.parse(text, path)
    blocks = document.blocks
    if unfollowed:
        # A page shows something there, so a change of where it comes from has to be seen.
        shown = (Block(BlockKind.CODE, one.target, one.line, one.line) for one in unfollowed)
        blocks = tuple(sorted((*blocks, *shown), key=lambda block: block.line))
    return text, document._replace(blocks=blocks, origins=origins, unfollowed=unfollowed)


def _linked_sections(text: str, document: Document, anchors: set[str]) -> tuple[str, Document]:
    """Of a page about other things, the section that is linked as the model, and any other on security."""
    headings = [block for block in document.blocks if block.kind is BlockKind.HEADING]
    if "" in anchors or anchors.isdisjoint(fold(heading.text) for heading in headings):
        return text, document
    lines = text.split("\n")
    kept: set[int] = set()
    for index, heading in enumerate(headings):
        if fold(heading.text) in anchors or ABOUT_SECURITY.search(heading.text):
            following = (one.line for one in headings[index + 1 :] if one.level <= heading.level)
            kept.update(range(heading.line, next(following, len(lines) + 1)))
    elsewhere = {fold(heading.text) for heading in headings if heading.line not in kept}

    def within(parts: tuple[_Lined, ...]) -> tuple[_Lined, ...]:
        return tuple(part for part in parts if part.line in kept)

    text = "\n".join(line if number in kept else "" for number, line in enumerate(lines, 1))
    return text, document._replace(
        blocks=within(document.blocks),
        tables=within(document.tables),
        code_spans=within(document.code_spans),
        links=tuple(link for link in within(document.links) if fold(link.target) not in elsewhere),
        comments=within(document.comments),
        frames=within(document.frames),
        marginalia=within(document.marginalia),
        unfollowed=within(document.unfollowed),
    )


def _pages_of_decisions(tree: Tree, path: str, document: Document) -> list[str]:
    """Pages on security that list what has been decided, beside the model or linked from it."""
    if _lists_decisions(path):
        return []
    folder = posixpath.dirname(path)
    targets = (link.target.partition("#")[0] for link in document.links if _lists_decisions(link.target))
    near = {document_at(tree, path, target) for target in targets}
    near.update(one for one in tree.files_under(folder) if posixpath.dirname(one) == folder)
    pages = {one for one in near if one.lower().endswith(markup.SUFFIXES) and ABOUT_SECURITY.search(one)}
    pages.difference_update(origin.path for origin in document.origins)
    return sorted(filter(_lists_decisions, pages))[:_MOST_PAGES]


def _lists_decisions(path: str) -> bool:
    return bool(re.search(_OF_DECISIONS, fold(posixpath.splitext(path.partition("#")[0])[0])))


def _joined(text: str, document: Document, path: str, page_text: str, page: Document) -> tuple[str, Document]:
    """The page becomes a last section, so that nothing in it falls under the heading before it."""
    before = text.count("\n") + 1

    def moved(parts: tuple[_Lined, ...]) -> Iterator[_Lined]:
        return (_moved(part, before) for part in parts)

    level = _level_of_sections(document)
    blocks = list(moved(page.blocks))
    ranks = [block.level for block in blocks if block.kind is BlockKind.HEADING]
    if not ranks or blocks[0].kind is not BlockKind.HEADING or ranks[0] > min(ranks):
        title = _front_matter_title(page_text) or posixpath.basename(path)
        ranks.append(min(ranks, default=2) - 1)
        blocks.insert(0, Block(BlockKind.HEADING, title, before + 1, before + 1, ranks[-1]))
    deeper = level - min(ranks)
    blocks = [
        one._replace(level=one.level + deeper) if one.kind is BlockKind.HEADING else one for one in blocks
    ]
    return f"{text}\n{page_text}", document._replace(
        blocks=(*document.blocks, *blocks),
        tables=(*document.tables, *moved(page.tables)),
        code_spans=(*document.code_spans, *moved(page.code_spans)),
        links=(*document.links, *moved(page.links)),
        comments=(*document.comments, *moved(page.comments)),
        frames=(*document.frames, *moved(page.frames)),
        marginalia=(*document.marginalia, *moved(page.marginalia)),
        unfollowed=(*document.unfollowed, *moved(page.unfollowed)),
        origins=(*document.origins, *(one._replace(line=one.line + before) for one in page.origins)),
    )


def _moved(part: _Lined, lines: int) -> _Lined:
    if isinstance(part, Table):
        return part._replace(line=part.line + lines, rows=tuple(_moved(row, lines) for row in part.rows))
    if isinstance(part, Block | Comment | Frame):
        return part._replace(line=part.line + lines, end_line=part.end_line + lines)
    return part._replace(line=part.line + lines)


def _level_of_sections(document: Document) -> int:
    """The level of its outermost headings, but for a title."""
    levels = [block.level for block in document.blocks if block.kind is BlockKind.HEADING]
    return min(levels[1:], default=max(levels, default=1))


def _front_matter_title(text: str) -> str:
    found = re.match(_FRONT_MATTER_TITLE, text)
    return found[1].strip("\"' ") if found else ""
