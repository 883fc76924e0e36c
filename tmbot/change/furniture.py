"""The parts of a page that are no part of the contract, for as long as their words take no side."""

import re
from collections.abc import Sequence

from tmbot.change.pieces import CAPTION_RANK, Piece, Shape
from tmbot.change.references import References, unnumbered
from tmbot.model.threat_model import ThreatModel
from tmbot.text.comparing import comparable
from tmbot.text.phrases import contains_phrase
from tmbot.text.words import EXCEPTIONS, NEGATIONS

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
_STOCK_SUMMARY = (
    r"(?:(?:click|tap|here|to|for|the|this|show|hide|see|read|view|expand|more|details?|section)\W*)+"
)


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
    front_matter = _front_matter(model)
    kept: list[Piece] = []
    contents: Piece | None = None
    sections = 0
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        text, is_in_front = piece.text, sections <= 1
        is_entry = piece.shape is Shape.TEXT and _title(text) in titles
        if piece.block.line in front_matter:
            value = re.split("[:=]", text, maxsplit=1)[-1]
            if _title(value) in titles or not takes_a_side(text):
                continue
        elif (piece is pieces[0] and re.match(_MANGLED_FRONT_MATTER, text) and not takes_a_side(text)) or (piece.shape is Shape.HEADING and _is_empty_summary(piece, kept[-1] if kept else None, following)):
            continue
        elif piece.shape is not Shape.MARGINAL and contains_phrase(unnumbered(text), CONTENTS):
            if piece.shape is Shape.HEADING or is_in_front:
                contents = contents or piece
                continue
        elif is_entry and (contents or (is_in_front and references.links_within(piece))):
            continue
        if contents and not is_in_front and piece.shape is not Shape.HEADING:
            kept.append(contents)  # it heads more than contents
        contents = None
        sections += piece.shape is Shape.HEADING
        kept.append(piece)
    return kept


def _title(text: str) -> tuple[str, ...]:
    return comparable(unnumbered(text.strip()).lower())


def _front_matter(model: ThreatModel) -> range:
    """None, if a template could put its values into the text."""
    first = next(iter(model.document.comments), None)
    is_plain = (
        first and first.text.startswith(("---", "+++")) and not re.search(r"\{ ?(?:page|front)", model.text)
    )
    return range(1, first.end_line + 1) if first and is_plain else range(0)


def _is_empty_summary(piece: Piece, before: Piece | None, after: Piece | None) -> bool:
    if piece.rank != CAPTION_RANK:
        return False
    beside = (
        one for one in (before, after) if one and one.shape is Shape.HEADING and one.rank != CAPTION_RANK
    )
    repeats = any(_title(one.text) == _title(piece.text) for one in beside)
    return repeats or bool(re.fullmatch(_STOCK_SUMMARY, piece.text.lower()))
