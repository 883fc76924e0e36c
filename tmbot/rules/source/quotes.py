"""Rules on what a model quotes from the files that it cites."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base import paths
from tmbot.base.place import Place
from tmbot.base.text import shorten, squeeze
from tmbot.model.claim import Misquote
from tmbot.model.document import Block, BlockKind
from tmbot.model.rule import ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.rules.source.facts import Facts

if TYPE_CHECKING:
    from tmbot.rules.source.citations import Citation

_QUOTE = r'`([^`]{1,240}+)`|["“]([^"“”`]{1,240}+)["”]'
_ATTRIBUTED = r'["“]([^"“”]{25,240}+)["”][^"“`\n]{0,120}+`([^`\s:]{1,200}+)(?::[\d-]{1,15})?`'
_STATEMENT = r"[=;]|->|^(?:if|for|while|return|raise|throw|assert)\b"
_SHORTEST_QUOTE = 6
_SHORTEST_ATTRIBUTED = 40
_CITATIONS_A_PASSAGE = 20
_QUOTES_A_PASSAGE = 500
_LINES_OF_SLACK = 3


class Quote(NamedTuple):
    text: str
    line: int
    citations: "list[Citation]"  # those of its passage


@rule(
    "DRIFT.quote-gone",
    ALWAYS_WARNING,
    summary="Code and words quoted beside a cited file are still in it.",
    why="The quotation was the claim's evidence, and the file no longer says it.",
    remedy="Check the claim against the file as it is now, and quote that.",
)
def quote_gone(facts: Facts) -> Iterator[Problem]:
    flat = cache(_flattened)
    quotes = list(_quotes(facts))
    now = facts.source_lines(facts.path_of(one) for quote in quotes for one in quote.citations)
    absent = [
        quote
        for quote in quotes
        if (texts := [now[path].text for path in map(facts.path_of, quote.citations) if path in now])
        and not any(_flattened(quote.text) in flat(text) for text in texts)
    ]
    then = facts.history.files_then(one for quote in absent for one in quote.citations) if absent else {}
    for quote in absent:
        for citation in quote.citations:
            olds = (then.get((commit, citation.sought)) for commit in facts.history.commits_of(citation))
            was_there = any(old and old.path_now and _flattened(quote.text) in flat(old.text) for old in olds)
            if was_there or (facts.path_of(citation) and _statement_after(facts, citation) == quote.text):
                verb = "is no longer" if was_there else "is not"
                message = f"`{shorten(quote.text, 80)}` {verb} in `{citation.path}`."
                yield Problem(facts.model.place(quote.line), message, f"{citation.path} {quote.text}")
                break


@rule(
    "DRIFT.quote-elsewhere",
    ALWAYS_WARNING,
    summary="A statement quoted right after a citation is at the cited line.",
    why="The citation points at unrelated code, perhaps since it was written. Finding this needs no history.",
    remedy="Cite the line that the statement is on.",
)
def quote_elsewhere(facts: Facts) -> Iterator[Problem]:
    quoted = {one: statement for one in facts.line_citations if (statement := _statement_after(facts, one))}
    files = facts.source_lines(map(facts.path_of, quoted))
    for citation, statement in quoted.items():
        fate, path = facts.history.fates.get(citation), facts.path_of(citation)
        if path not in files or (fate and fate.trace.lines != citation.lines):
            continue
        wanted = _flattened(statement)
        found = [number for number, line in enumerate(files[path].all_lines, 1) if wanted in _flattened(line)]
        near = range(citation.first - _LINES_OF_SLACK, citation.last + _LINES_OF_SLACK + 1)
        if found and not any(number in near for number in found):
            line = min(found, key=lambda number: abs(number - citation.first))
            message = f"`{shorten(statement, 80)}` is at line {line}, and not at `{citation}`."
            yield Problem(citation.place, message, f"{citation} {statement}", related=(Place(path, line),))


@rule(
    "CITE.quotes",
    SPEC_ERROR,
    summary="A quotation that is credited to a source file is in that file.",
    why="An invented or outdated quotation makes a guess look documented.",
    remedy="Quote the file's own words, with `...` for any that are left out.",
)
def attributed(facts: Facts) -> Iterator[Problem]:
    found = [
        (facts.model.place(block.line_at(match.start())), piece, match[2])
        for block in facts.prose
        for text in block.cells or (block.text,)
        for match in islice(re.finditer(_ATTRIBUTED, text), _QUOTES_A_PASSAGE)
        if paths.suffix_of(match[2]) in paths.CODE_SUFFIXES
        and len(piece := _longest_piece(match[1])) >= _SHORTEST_ATTRIBUTED
    ]
    files = facts.source_lines(path for *_, name in found for path in facts.resolver.candidates(name))
    flat = {path: _flattened(listing.text) for path, listing in files.items()}
    for place, piece, name in found:
        candidates = facts.resolver.candidates(name)
        if not any(_flattened(piece) in flat.get(path, "") for path in candidates):
            yield Problem(place, f"{Misquote(piece, name, file_exists=bool(candidates))}.")


def _quotes(facts: Facts) -> Iterator[Quote]:
    """What is quoted in a passage that cites a file, or in the code block that follows one."""
    lines = [citation.line for citation in facts.citations]
    before: list[Citation] = []
    for block in facts.model.document.blocks if lines else ():
        cited = facts.citations[bisect_left(lines, block.line) : bisect_right(lines, block.end_line)]
        citations = cited + before if block.kind is BlockKind.CODE else cited
        before = cited
        if citations and len(citations) <= _CITATIONS_A_PASSAGE:
            for text, line in _quoted_in(block):
                is_citation = any(paths.name_of(one.path.rstrip("/")) in text for one in citations)
                if len(_flattened(text)) >= _SHORTEST_QUOTE and not is_citation:
                    yield Quote(text, line, citations)


def _quoted_in(block: Block) -> Iterator[tuple[str, int]]:
    if block.kind is BlockKind.CODE:
        for match in islice(re.finditer(r"[^\n]+", block.text), _QUOTES_A_PASSAGE):
            yield _longest_piece(match[0]), block.line_at(match.start())
    else:
        for match in islice(re.finditer(_QUOTE, block.text), _QUOTES_A_PASSAGE):
            yield _longest_piece(match[1] or match[2]), block.line_at(match.start())


def _statement_after(facts: Facts, citation: "Citation") -> str:
    """The code in `a.c:12` (`x = y;`). A mere name there is more often the function that holds the line."""
    end = citation.lines_at + len(citation.lines_text)
    match = (
        re.compile(r"`?\s{1,20}\(`([^`]{1,240}+)`\)").match(facts.model.text, end) if citation.first else None
    )
    return _longest_piece(match[1]) if match and re.search(_STATEMENT, match[1]) else ""


def _longest_piece(quote: str) -> str:
    return squeeze(max(re.split(r"\[?(?:\.\.\.|…)\]?|`", quote), key=len))


def _flattened(text: str) -> str:
    """Without spacing, quote marks, or the marks that open the lines of a comment."""
    return re.sub(r"""(?m)^[ \t]*+(?:[*#>]++|//++!?)|[\s"'“”‘’`*]""", "", text)
