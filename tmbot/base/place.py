"""Where something is in a file."""

from typing import NamedTuple, Self


class _Lines(NamedTuple):
    path: str
    line: int
    end_line: int


class Place(_Lines):
    """Lines of a file, counted from 1. Without `end_line` it is a single line."""

    __slots__ = ()

    def __new__(cls, path: str, line: int = 1, end_line: int = 0) -> Self:
        return tuple.__new__(cls, (path, line, max(line, end_line)))

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"

    def covers(self, line: int) -> bool:
        return self.line <= line <= self.end_line
