"""A report's body as its author laid it out: their own words, apart from what they pasted or filled in."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from tmbot.text.phrases import Sentence
from tmbot.text.words import NEGATIONS, STOP_WORDS, words

_FENCE = re.compile(r"\s*(```|~~~)")
_HEADING = re.compile(r" {0,3}(?:#{1,6}\s+(.*)|\*\*([^*.]+)\*\*:?\s*$)")
_ITEM = re.compile(r"^[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]", re.MULTILINE)
_QUOTED_OR_CODE = re.compile(r"\s*(?:>|\$ |//|/\*)|.*(?:[{}]|\);|\*/)\s*$")
_FIELD = re.compile(r"\W{0,4}\w[\w -]{0,30}:\**\s+\S")
_PLAIN_WORD = re.compile(r"[(*\"“]*[^\W\d_]+(?:[-'’][^\W\d_]+)*[)*\"”.,;:!?]*")
_WORDS_OF_PROSE = (STOP_WORDS | NEGATIONS) - {"a", "i", "in", "at"}  # a stack trace has these too
_FEWEST_IN_OUTPUT = 3  # chunks; a shorter line may be the end of a wrapped sentence


class PassageKind(Enum):
    PROSE = auto()
    HEADING = auto()
    PASTED = auto()  # code, a log, a banner, a field of a form, or somebody else's words


class ReportPassage(NamedTuple):
    sentence: Sentence
    kind: PassageKind
    heading: Sentence  # the one above it, which may be empty
    lead_in: Sentence | None  # for an item of a list, what introduces the list


def passages_in(body: str) -> Iterator[ReportPassage]:
    heading = lead_in = Sentence.of("")
    for kind, lines in groupby(_lines(body), key=lambda line: line[0]):
        page = ("\n\n" if kind is PassageKind.HEADING else "\n").join(line for _, line in lines)
        for sentence in Sentence.all_in(_ITEM.sub("- ", page)):  # so that a number ends no sentence
            text = sentence.text.removeprefix("- ")
            yield ReportPassage(
                sentence._replace(text=text), kind, heading, None if text == sentence.text else lead_in
            )
            if kind is PassageKind.HEADING:
                heading = lead_in = sentence
            elif sentence.text.rstrip("*").endswith(":"):
                lead_in = sentence


def _lines(body: str) -> Iterator[tuple[PassageKind, str]]:
    fence = ""
    for line in body.splitlines():
        mark = _FENCE.match(line)
        if fence or mark:
            if mark and fence in ("", mark[1]) and line.count(mark[1]) == 1:
                fence = "" if fence else mark[1]
            yield PassageKind.PASTED, line
        elif heading := _HEADING.match(line):
            yield PassageKind.HEADING, heading[1] or heading[2] or ""
        else:
            yield (
                PassageKind.PASTED if _QUOTED_OR_CODE.match(line) or _is_output(line) else PassageKind.PROSE,
                line,
            )


def _is_output(line: str) -> bool:
    """It has none of the small words that make a sentence, and is a field or is mostly not words."""
    if not _WORDS_OF_PROSE.isdisjoint(words(line)) or line.rstrip().endswith((",", ".")):
        return False
    chunks = line.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(chunk)) for chunk in chunks)
    return bool(_FIELD.match(line)) or len(chunks) >= max(_FEWEST_IN_OUTPUT, 2 * plain)
