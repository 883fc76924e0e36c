"""Differences, as runs of text that the page marks: "same", "gone" or "new"."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from tmbot.text.comparing import differences
from tmbot.views.shapes import Json

_CONTEXT = 2  # lines

Run = tuple[str, str]


def word_diff(old: str, new: str) -> list[Run]:
    was, now = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
    runs, position = [], 0
    for stretch in differences(was, now):
        runs += [
            ("same", now[position : stretch.new.start]),
            ("gone", was[stretch.old]),
            ("new", now[stretch.new]),
        ]
        position = stretch.new.stop
    return [(mark, "".join(words)) for mark, words in (*runs, ("same", now[position:])) if words]


def hunks(old: str, new: str) -> Iterator[Json]:
    was, now = old.splitlines(), new.splitlines()
    for group in SequenceMatcher(None, was, now, autojunk=False).get_grouped_opcodes(_CONTEXT):
        lines: list[Run] = []
        for kind, old_start, old_end, new_start, new_end in group:
            lines += [("same" if kind == "equal" else "gone", line) for line in was[old_start:old_end]]
            lines += [("new", line) for line in now[new_start:new_end] if kind != "equal"]
        yield {"line": group[0][3] + 1, "lines": lines}
