"""A document as a reader sees it, whichever markup it was written in.

Text here is plain: emphasis marks, link targets and comments are gone. Code spans keep their backticks,
and line breaks within a block are kept, so that an offset into its text can be turned into a line.
Lines are counted through the whole document, included files and all: `Document.place` gives the file's own.
"""

from bisect import bisect_right
from enum import Enum, auto
from typing import NamedTuple

from tmbot.base.place import Place


class BlockKind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    CODE = auto()


class Block(NamedTuple):
    kind: BlockKind
    text: str
    line: int
    end_line: int
    level: int = 0  # a heading's rank, or how many lists an item or paragraph is inside
    lead: str = ""  # the bold or emphasised words that open it
    marker: str = ""  # an ordered item's number, as written
    cells: tuple[str, ...] = ()  # of a row
    columns: tuple[str, ...] = ()  # the header of the row's table
    indent: int = 0  # its column, in a markup where that alone sets one paragraph under another

    def line_at(self, offset: int) -> int:
        return min(self.line + self.text.count("\n", 0, offset), self.end_line)


class Table(NamedTuple):
    columns: tuple[str, ...]
    line: int
    rows: tuple[Block, ...]


class CodeSpan(NamedTuple):
    text: str
    line: int


class Link(NamedTuple):
    target: str
    text: str
    line: int


class Comment(NamedTuple):
    """Text that no reader sees."""

    text: str
    line: int
    end_line: int


class Frame(NamedTuple):
    """The lines of a quotation, an admonition, a fold or a struck stretch. Its caption reaches no further."""

    line: int
    end_line: int


class Unfollowed(NamedTuple):
    """An include whose file is not read."""

    target: str
    line: int
    cause: str


class Origin(NamedTuple):
    """From `line` of the document on, the text is that of a file, from its `file_line`."""

    line: int
    path: str
    file_line: int = 1


class Document(NamedTuple):
    """`blocks` is flat and in reading order; it holds the rows of `tables` too."""

    blocks: tuple[Block, ...] = ()
    tables: tuple[Table, ...] = ()
    code_spans: tuple[CodeSpan, ...] = ()
    links: tuple[Link, ...] = ()
    comments: tuple[Comment, ...] = ()
    frames: tuple[Frame, ...] = ()
    # What some renderers show or obey, though it is no prose: front matter, attributes, conditions, scripts.
    marginalia: tuple[Block, ...] = ()
    unfollowed: tuple[Unfollowed, ...] = ()
    origins: tuple[Origin, ...] = (Origin(1, ""),)

    def place(self, line: int = 1, end_line: int = 0) -> Place:
        """Where these lines are written. What runs on into another file ends where that begins."""
        if len(self.origins) == 1 and (only := self.origins[0]).line == only.file_line:
            return Place(only.path, line, end_line)
        index = max(bisect_right(self.origins, line, key=lambda origin: origin.line) - 1, 0)
        origin = self.origins[index]
        for following in self.origins[index + 1 : index + 2]:
            end_line = min(end_line, following.line - 1)
        shift = origin.file_line - origin.line
        return Place(origin.path, line + shift, max(end_line, line) + shift)

    def lines_of(self, place: Place) -> range:
        """The reverse of `place`. Empty for a file that is no part of the document."""
        if len(self.origins) == 1 and self.origins[0] == (1, place.path, 1) and place.line > 0:
            return range(place.line, place.end_line + 1)
        begun = [one for one in self.origins if one.path == place.path and one.file_line <= place.line]
        if not begun:
            return range(0)
        origin = max(begun, key=lambda one: one.file_line)
        shift = origin.line - origin.file_line
        return range(place.line + shift, place.end_line + shift + 1)
