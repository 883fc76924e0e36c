"""A page of headings, lines and tables, which reads the same as text and as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tmbot.base.text import squeeze
from tmbot.views.escape import code, markdown


class Code(str):
    """A cell that must survive copying: a digest, a URL or a commit."""


@dataclass(frozen=True)
class PageSection:
    title: str
    lines: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()  # the first holds the columns' names


Page = Sequence[PageSection]  # the first section's title is the page's


def decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.4f}"


def as_text(page: Page) -> str:
    blocks = (
        [
            squeeze(section.title),
            *(f"  {line}" for line in (*map(squeeze, section.lines), *aligned(section.rows))),
        ]
        for section in page
    )
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def as_markdown(page: Page) -> str:
    blocks = []
    for index, section in enumerate(page):
        blocks.append(f"{'##' if index else '#'} {markdown(section.title)}")
        blocks.append("\n".join(f"- {markdown(line)}" for line in section.lines))
        if section.rows:
            names, *rows = (
                [code(cell) if isinstance(cell, Code) else markdown(cell) for cell in row]
                for row in section.rows
            )
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def aligned(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    """A table for a terminal, one line for each row."""
    cells = [[squeeze(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
