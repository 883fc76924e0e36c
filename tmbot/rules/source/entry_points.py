"""The entry points and functions that a model names are still in the source."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tmbot.base import paths
from tmbot.base.place import Place
from tmbot.model.document import BlockKind
from tmbot.model.rule import ALWAYS_WARNING, Problem, rule
from tmbot.model.vocabulary import Dialect
from tmbot.rules.source.facts import Facts
from tmbot.text.phrases import contains_phrase

_NAME = r"(?:\w++(?:\.|::|->|#))*+([A-Za-z_]\w{2,})(\(.*\))?"
_WORDS_ALONE = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_FEW = 8  # up to this many names, looking for each is quicker than splitting a file into words


class NamedEntryPoint(NamedTuple):
    written: str
    place: Place
    is_call: bool  # written with brackets
    is_declared: bool  # in a column or list of entry points, or in the sidecar


@rule(
    "DRIFT.entry-point-gone",
    ALWAYS_WARNING,
    summary="The entry points and functions that the model names are in the source.",
    why="""Reports are routed by the entry point that they reach. One that was renamed takes its row of the
        trust table with it, and its successor has none.""",
    remedy="Name the entry point as the source now does, or remove its row.",
)
def entry_point_gone(facts: Facts) -> Iterator[Problem]:
    names: dict[str, NamedEntryPoint] = {}
    for word, named in _names(facts):
        names.setdefault(word, named)
    absent = _absent(facts, set(names))
    then = facts.history.words_then(sorted(absent)) if absent else {}
    # A table of routes or of commands names nothing in the source, and is none the worse for it.
    names_code = any(named.is_declared for word, named in names.items() if word not in absent)
    for word in sorted(absent):
        named = names[word]
        can_guess = word not in then or facts.model.dialect is Dialect.SPEC
        if commit := then.get(word):
            message = f"`{named.written}` was in the source in commit {commit[:10]}, and is there no longer."
            yield Problem(named.place, message, word)
        elif can_guess and named.is_declared and (named.is_call or names_code):
            yield Problem(named.place, f"The entry point `{named.written}` is in no source file.", word)


def _names(facts: Facts) -> Iterator[tuple[str, NamedEntryPoint]]:
    """By the last word of each, those that are declared first."""
    model = facts.model
    found = [
        (span, model.place(row.line), True)
        for table in model.document.tables
        for row in table.rows
        for column, cell in zip(table.columns, row.cells, strict=False)
        if contains_phrase(column, "entry, function, method, api")
        for span in re.findall(r"`([^`]++)`", cell)
    ]
    found += [
        (entry.name, entry.place(), True) for entry in (facts.sidecar.entry_points if facts.sidecar else ())
    ]
    found += [(span, model.place(line), True) for span, line in _listed(facts)]
    found += [(span.text, model.place(span.line), False) for span in model.document.code_spans]
    for written, place, is_declared in found:
        match = re.fullmatch(_NAME, written.strip(), re.ASCII)
        if match and (match[2] or (is_declared and not paths.is_file_name(written))):
            yield match[1], NamedEntryPoint(written, place, bool(match[2]), is_declared)


def _listed(facts: Facts) -> Iterator[tuple[str, int]]:
    """The code span that opens each item under a heading of entry points."""
    is_under = False
    for block in facts.model.document.blocks:
        if block.kind is BlockKind.HEADING:
            is_under = bool(re.search(r"entry[ -]?point", block.text, re.IGNORECASE))
        elif is_under and block.kind is BlockKind.ITEM and (span := re.match(r"`([^`]++)`", block.text)):
            yield span[1], block.line


def _absent(facts: Facts, words: set[str]) -> set[str]:
    """The words that no source file has, and that none is named after."""
    if not words:
        return words
    sources = sorted(filter(paths.is_source, facts.other_files))
    stems = {part.partition(".")[0] for path in sources for part in path.split("/")}
    left = {word.encode() for word in words - stems}
    for _, data in facts.tree.read_many(sources if left else ()):
        if len(left) > _FEW or any(word in data for word in left):
            left.difference_update(data.translate(_WORDS_ALONE).split())
        if not left:
            break
    return {word.decode() for word in left}
