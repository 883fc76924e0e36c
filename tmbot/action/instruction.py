"""Finding the command in a comment."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyromark

PREFIX = "/tmbot"
ACCEPT = "accept"


@dataclass(frozen=True)
class Instruction:
    name: str
    argument: str = ""


def find_instruction(comment: str) -> Instruction | None:
    """The first line that starts with the prefix in a plain paragraph: not quoted, listed or in code."""
    for line in _plain_lines(comment):
        words = line.split()
        if words and words[0].lower() == PREFIX:
            name, argument = [*words[1:], "", ""][:2]
            return Instruction(name.lower().rstrip(".!") or "help", argument.strip("`"))
    return None


def _plain_lines(comment: str) -> Iterator[str]:
    source = comment.encode(errors="replace") + b"\n"  # the parser's positions count bytes
    depth, starts_line = 0, False
    for event, span in pyromark.events_with_range(source.decode()):
        kind = next(iter(event)) if isinstance(event, dict) else event
        if kind == "Text" and starts_line:
            yield source[span["start"] : source.index(b"\n", span["start"])].decode()
        depth += (kind == "Start") - (kind == "End")
        starts_line = depth == 1 and event in ({"Start": "Paragraph"}, "SoftBreak", "HardBreak")
