"""The files of a model as the page lists them: in whole passages, each followed by its notes."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tmbot.base.place import Place
from tmbot.base.text import decode_source
from tmbot.model.threat_model import ThreatModel
from tmbot.render.html.margin import Note, NoteKind


class ListedLines(NamedTuple):
    lines: list[tuple[int, str]]  # each with its number in its own file
    notes: dict[NoteKind, list[Note]]


class ListedFile(NamedTuple):
    path: str
    anchor: str  # which that of each of its lines begins with
    passages: list[ListedLines]
    headings: set[int]  # the lines that begin a section
    numbers: list[int]  # of its lines
    note_counts: Counter[str]  # by style


class SourceListing:
    """Each file of the prose, the sidecar, and the export if anything is said of it."""

    def __init__(self, model: ThreatModel, notes: Sequence[Note], key: str) -> None:
        texts: dict[str, dict[int, str]] = {path: {} for path in model.paths}
        for number, line in enumerate(model.lines, 1):
            place = model.place(number)
            texts.setdefault(place.path, {})[place.line] = line
        notes_in, spans_in = defaultdict(list), defaultdict(list)
        for note in notes:
            notes_in[note.place.path].append(note)
        for span in (*_spans(model), *(note.place for note in notes if note.mark)):
            spans_in[span.path].append(span)
        for other in (model.sidecar, model.export):
            if other and (other is model.sidecar or other.path in notes_in):
                texts[other.path] = dict(enumerate(decode_source(other.raw).split("\n"), 1))
        self.files = {
            path: ListedFile(
                path,
                f"{key}-F{index}" if index else key,
                _passages(lines, spans_in[path], notes_in[path]),
                {section.place.line for section in model.sections if section.place.path == path},
                sorted(lines),
                Counter(note.kind.style for note in notes_in[path]),
            )
            for index, (path, lines) in enumerate(texts.items())
            if lines
        }

    def anchor(self, place: Place) -> str:
        """Empty for a file that is not listed."""
        file = self.files.get(place.path)
        return f"{file.anchor}-L{_nearest(file.numbers, place.line)}" if file else ""


def _spans(model: ThreatModel) -> Iterator[Place]:
    """What no note may interrupt."""
    yield from (each.place for each in model.passages)
    yield from (question.place for question in model.questions)
    yield from (model.place(block.line, block.end_line) for block in model.document.blocks)


def _passages(lines: Mapping[int, str], spans: Iterable[Place], notes: Iterable[Note]) -> list[ListedLines]:
    ends: dict[int, int] = defaultdict(int)
    for span in spans:
        ends[span.line] = max(ends[span.line], span.end_line)
    passages: list[ListedLines] = []
    holding, end, numbers = {}, 0, sorted(lines)
    for number in numbers:
        if number > end:
            passages.append(ListedLines([], {}))
        end = max(end, number, ends[number])
        passages[-1].lines.append((number, lines[number]))
        holding[number] = passages[-1]
    for note in notes:
        holding[_nearest(numbers, note.place.line)].notes.setdefault(note.kind, []).append(note)
    return passages


def _nearest(numbers: Sequence[int], line: int) -> int:
    """A line may lie past the end, or be an include that its file has taken the place of."""
    return numbers[max(bisect_right(numbers, line) - 1, 0)]
