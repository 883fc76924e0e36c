"""Where lines of one version of a file are in another. Indentation and blank lines do not count."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tmbot.base.text import squeeze

_CONTEXT = 30  # lines compared on each side, to tell equal lines apart
_TWINS_COMPARED = 8
_ALIKE = 0.6
_WIDTH_COMPARED = 200


class SourceLines:
    """The lines of a file that are not blank. An index counts those alone, and a number counts them all."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def all_lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def numbers(self) -> list[int]:
        return [number for number, line in enumerate(self.all_lines, 1) if line.strip()]

    @cached_property
    def lines(self) -> list[str]:
        return [squeeze(self.all_lines[number - 1]) for number in self.numbers]

    @cached_property
    def indexes(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, line in enumerate(self.lines):
            found[line].append(index)
        return dict(found)

    def places_of(self, run: list[str]) -> list[int]:
        return [
            index for index in self.indexes.get(run[0], ()) if self.lines[index : index + len(run)] == run
        ]


class _Anchor(NamedTuple):
    now: int  # its index in the new file
    shift: int


@dataclass(frozen=True)
class Trace:
    """What became of some lines."""

    intact: bool
    lines: tuple[int, int] | None  # where they are now, or what took their place; None if nothing did
    was: str  # the first line that differs, as it was
    certain: bool = True  # False if other lines fit just as well


def trace(old: SourceLines, new: SourceLines, first: int, last: int) -> Trace | None:
    """None if there was nothing at those lines to follow."""
    start, stop = bisect_left(old.numbers, first), bisect_right(old.numbers, last)
    if start >= stop or last > len(old.all_lines):
        return None
    if old.text == new.text:
        return Trace(True, (first, last), old.lines[start])
    if found := _find(old, new, start, stop):
        index = found[0]
        # Blank lines at either end of the citation stay with it.
        lines = (
            max(new.numbers[index] - (old.numbers[start] - first), 1),
            min(new.numbers[index + stop - start - 1] + (last - old.numbers[stop - 1]), len(new.all_lines)),
        )
        return Trace(True, lines, old.lines[start], certain=len(found) == 1)
    top, bottom = _successor(old, new, start), _successor(old, new, stop - 1)
    was = next((line for line in old.lines[start:stop] if line not in new.indexes), old.lines[start])
    ends = [new.numbers[end] for end in (top, bottom) if end is not None]
    return Trace(False, (ends[0], max(ends)) if ends else None, was)


def _find(old: SourceLines, new: SourceLines, start: int, stop: int) -> list[int]:
    """Where the run of lines is in the new file, likeliest first. More than one place means doubt."""
    size = stop - start
    scores = _fits(old, new, start, size)
    if len(scores) == len(old.places_of(old.lines[start:stop])) == 1:
        return list(scores)
    # A line such as `return -1;` has twins, and only the lines around it say which one it is.
    ranked = sorted(scores, key=lambda index: (-scores[index], abs(index - start)))[:_TWINS_COMPARED]
    own = [index for index in ranked if scores[index] >= max(_fits(new, old, index, size).values())]
    above, below = _anchors(old, new, start, stop)
    in_step = [index for index in own if index - start in (above.shift, below.shift)]
    return in_step[:1] or [index for index in own if above.now < index < below.now]


def _fits(source: SourceLines, target: SourceLines, start: int, size: int) -> dict[int, float]:
    """Each place in the target that has the same run of lines, and how alike their surroundings are."""
    places = target.places_of(source.lines[start : start + size])
    sides = _sides(source, start, size)
    return {index: sum(map(_overlap, sides, _sides(target, index, size))) for index in places}


def _sides(listing: SourceLines, start: int, size: int) -> tuple[list[str], list[str]]:
    """The lines above and those below, nearest first."""
    above = listing.lines[max(start - _CONTEXT, 0) : start]
    return above[::-1], listing.lines[start + size : start + size + _CONTEXT]


def _overlap(one: list[str], other: list[str]) -> float:
    """A shared line counts for more the nearer it is on both sides."""
    distances = {line: distance for distance, line in reversed(list(enumerate(other)))}
    nearest = {line: distance for distance, line in reversed(list(enumerate(one)))}
    shared = (max(distance, distances[line]) for line, distance in nearest.items() if line in distances)
    return sum(1 / (1 + distance) for distance in sorted(shared))


def _successor(old: SourceLines, new: SourceLines, index: int) -> int | None:
    """The line itself, or else the one most like it between the nearest lines that have not changed."""
    from difflib import SequenceMatcher

    if found := _find(old, new, index, index + 1):
        return found[0]
    above, below = _anchors(old, new, index, index + 1)
    between = range(above.now + 1, below.now if below.now > above.now else len(new.lines))[: _CONTEXT * 10]
    line = old.lines[index][:_WIDTH_COMPARED]
    likeness = {
        other: SequenceMatcher(None, line, new.lines[other][:_WIDTH_COMPARED]).ratio()
        for other in between
        if len(between) == 1
        or len(new.indexes[new.lines[other]]) > len(old.indexes.get(new.lines[other], ()))
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and (len(between) == 1 or likeness[best] >= _ALIKE) else None


def _anchors(old: SourceLines, new: SourceLines, start: int, stop: int) -> tuple[_Anchor, _Anchor]:
    """The nearest lines above and below that are unique in both files, or else the files' ends."""

    def unique(indexes: range) -> Iterator[_Anchor]:
        for index in indexes:
            now = new.indexes.get(old.lines[index], [])
            if len(now) == len(old.indexes[old.lines[index]]) == 1:
                yield _Anchor(now[0], now[0] - index)

    top, bottom = _Anchor(-1, 0), _Anchor(len(new.lines), len(new.lines) - len(old.lines))
    return next(unique(range(start - 1, -1, -1)), top), next(unique(range(stop, len(old.lines))), bottom)
