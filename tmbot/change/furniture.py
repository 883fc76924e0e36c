"""The parts of a page that are no part of the contract, for as long as their words take no side."""

import re
from collections.abc import Iterator, Sequence

from tmbot.change.pieces import CAPTION_RANK, Piece, PieceKind
from tmbot.change.references import References, unnumbered, without_anchor
from tmbot.model.threat_model import ThreatModel
from tmbot.text.comparing import comparable
from tmbot.text.phrases import contains_phrase
from tmbot.text.words import EXCEPTIONS, NEGATIONS, word_set, words

CONTENTS = "^ contents|toc|index $, ^ table of contents $, ^ on|in this page|document $"

_SIDES = (
    f"{'|'.join(sorted(NEGATIONS | EXCEPTIONS))}, yes|non|out|outside|longer|former*|still|always, "
    "all|any*|every*|above|below|following, must|shall|may|might|assum*|optional|effort|binding, "
    "scope|vulnerab*|bug|issue|problem|flaw|finding|risk|attack*|adversar*|exploit*|valid|invalid, "
    "guarant*|promis*|protect*|defen*|provid*|claim|propert*|support*|unsupport*|trust*|untrust*, "
    "safe*|unsafe|exclu*|exempt*|disclaim*|waive*|apply|cover|count|responsib*, "
    "withdraw*|deprecat*|obsolet*|supersed*|void|retract*|revok*|aspir*|draft|plan|experiment*, "
    "close|reject*|ignor*|dismiss*|declin*|accept*|wontfix|design*|intend*|intention*|expect*, "
    "answer|resolve|resolution|decide|decision|confirm|ratify"
)
_MANGLED_FRONT_MATTER = r"(?:title|layout|id|slug): "  # a formatter that knows none makes a heading of it
# What the page applies to, whether it is shown at all, and whatever is a sentence.
_TELLING_FRONT_MATTER = r"(?i)(?:versions?|since|until|published|hidden)\b|\w+ ?[:=](?: \S+){4,}\.[\"']?$"
_STOCK_WORDS = word_set("click tap here to for the this show hide see read view expand more detail details")


def takes_a_side(text: str) -> bool:
    """Generously. A letter that only looks like an English one could hide any word."""
    return bool(re.search(r"~~|[\u0370-\u052f\u200b-\u200f\u2060\xad]", text)) or contains_phrase(
        text, _SIDES
    )


def without_furniture(
    pieces: Sequence[Piece], headings: Sequence[Piece], references: References, model: ThreatModel
) -> list[Piece]:
    """Less front matter, a table of contents, and the summary of a fold that says nothing of its own.

    `headings` are those of both versions, since a table of contents often lags behind.
    """
    titles = {_title(heading.text) for heading in headings}
    kept: list[Piece] = []
    contents: Piece | None = None  # its heading, while only entries have followed
    sections = 0
    for piece in _without_empty_summaries(_without_front_matter(pieces, titles, model)):
        is_heading, is_in_front = piece.shape is PieceKind.HEADING, sections <= 1
        is_listed = contents or (is_in_front and references.links_within(piece))
        if (is_heading or is_in_front) and contains_phrase(unnumbered(piece.text), CONTENTS):
            contents = contents or piece
        elif not (is_listed and piece.shape is PieceKind.TEXT and _is_entry(piece, titles, references)):
            if contents and not is_in_front and not is_heading:
                kept.append(contents)  # it heads more than contents
            kept.append(piece)
            contents, sections = None, sections + is_heading
    return kept


def _is_entry(piece: Piece, titles: set[tuple[str, ...]], references: References) -> bool:
    """It has the words of a heading, and leads neither to another nor out of the model."""
    reached = (one.text for one in references.links_within(piece) if isinstance(one, Piece))
    title = _title(piece.text)
    leads_there = all(_title(without_anchor(text)) == title for text in reached)
    return title in titles and leads_there and not any(references.links_out(piece))


def _title(text: str) -> tuple[str, ...]:
    return comparable(unnumbered(text.strip()).lower())


def _without_front_matter(
    pieces: Sequence[Piece], titles: set[tuple[str, ...]], model: ThreatModel
) -> list[Piece]:
    """It stays if a template could put its values into the text."""
    if re.search(r"\{ ?(?:page|front)", model.text):
        return list(pieces)
    fenced = (one for one in model.document.comments if one.text.startswith(("---", "+++")))
    lines = {line for one in fenced for line in range(one.line, one.end_line + 1)}

    def is_idle(piece: Piece) -> bool:
        is_fenced = piece.shape is PieceKind.MARGINAL and piece.block.line in lines
        if not is_fenced and not (piece is pieces[0] and re.match(_MANGLED_FRONT_MATTER, piece.text)):
            return False
        if _title(re.split("[:=]", piece.text, maxsplit=1)[-1]) in titles:
            return True
        return not (takes_a_side(piece.text) or re.match(_TELLING_FRONT_MATTER, piece.text))

    return [piece for piece in pieces if not is_idle(piece)]


def _without_empty_summaries(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """One says "Details", or repeats the heading beside it."""
    for index, piece in enumerate(pieces):
        if piece.rank == CAPTION_RANK:
            beside = (one for one in pieces[max(index - 1, 0) : index + 2] if 0 < one.rank < CAPTION_RANK)
            repeats = any(_title(one.text) == _title(piece.text) for one in beside)
            if repeats or (words(piece.text) and _STOCK_WORDS.issuperset(words(piece.text))):
                continue
        yield piece
