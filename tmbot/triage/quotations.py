"""Finding a reader's quotation in its source, and telling whether it says anything."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tmbot.base.text import fold, squeeze
from tmbot.model.claim import Claim
from tmbot.model.cues import cues_in
from tmbot.model.tags import without_tags
from tmbot.text.sentences import sentences_of_page
from tmbot.text.words import EXCEPTIONS, NEGATIONS, STOP_WORDS, WORD, has_negation, spelt_out, stem, words

Span = tuple[int, int]

_FEWEST_WORDS = 2
_SHORT_GAP = 4  # words; over more, an ellipsis skips another statement and not a part of this one
_DENIAL_REACH = 3  # words, as in "not need a"
_CLAUSE_END = re.compile(r"[.,;:!?()]|\n\s*\n|\n\s*[-*#]")
# Any claim or report could have these, whatever it is about.
_COMMONPLACES = """
    attack attacker exploit security vulnerability vulnerable issue bug flaw problem finding report threat
    model scope outside consider treat regard count accept valid design project software maintainer team
    found summary description impact severity steps reproduce proof concept dear hello hi thanks please best
"""
_COMMONPLACE_STEMS = frozenset(map(stem, (*_COMMONPLACES.split(), *NEGATIONS, *EXCEPTIONS)))
_ELLIPSIS = re.compile(r"…|\.(?: ?\.){2,}")
_WORD_OR_IDEOGRAPH = re.compile(rf"[\u3040-\u9fff]|{WORD}")
_TURN = re.compile(r";|\b(?:but|however|although|whereas)\b", re.IGNORECASE)
_CARVE_OUT = r"(?:unless|except(?:ions?)?(?= |:)|excluding|other than|apart from)"
# It runs to the end of its clause, or, where it opens one, to the comma before the rule.
_EXCEPTION = re.compile(
    rf"^\W*(?:unless|except|other than|apart from) [^,]*,|\({_CARVE_OUT}[^)]*|^\W*{_CARVE_OUT}.*"
    r"|\b(?:unless|except|excluding|other than|apart from|with the exception of)\b.*",
    re.IGNORECASE,
)


class Quotation(NamedTuple):
    """Where the quoted pieces lie in their source."""

    source: str
    spans: tuple[Span, ...]

    @classmethod
    def find(cls, quote: str, source: str) -> "Quotation | None":
        """Case, spacing and punctuation are forgiven, since readers tidy them as they copy."""
        letters = [(at, letter) for at, written in enumerate(source) for letter in fold(written)]
        folded = "".join(letter for _, letter in letters)
        spans, end = [], 0
        for piece in filter(None, map(fold, _ELLIPSIS.split(quote))):
            if (start := folded.find(piece, end)) < 0:
                return None
            end = start + len(piece)
            spans.append((letters[start][0], letters[end - 1][0] + 1))
        return cls(source, tuple(spans)) if spans else None

    def __str__(self) -> str:
        """In the source's own spelling, so that a forgiven `<` cannot be shown as `>`."""
        return " … ".join(squeeze(_with_its_marks(self.source, *span)) for span in self.spans)

    @property
    def skips_a_denial(self) -> bool:
        gaps = (self.source[before[1] : after[0]] for before, after in pairwise(self.spans))
        return any(len(words(gap)) <= _SHORT_GAP and has_negation(gap) for gap in gaps)

    @property
    def follows_a_denial(self) -> bool:
        """As "need root" does in "it does not need root"."""
        before = _CLAUSE_END.split(self.source[: self.spans[0][0]])[-1]
        return not NEGATIONS.isdisjoint(words(before)[-_DENIAL_REACH:])

    def says_something_of(self, text: str, *, outside: tuple[Span, ...] = ()) -> bool:
        """Whether it holds two whole words of `text`, or its only one, and among them one of its subject."""
        telling = {word for word, _ in _telling_words(text)}
        quoted = {
            word
            for word, span in _telling_words(self.source)
            if word in telling and _is_within(span, self.spans) and not _is_within(span, outside)
        }
        subject = {word for word in telling if stem(word) not in _COMMONPLACE_STEMS} or telling
        return len(quoted) >= min(_FEWEST_WORDS, len(telling)) and not quoted.isdisjoint(subject)


def cells_of(claim: Claim) -> list[str]:
    """A table row's cells, each after its column, without which it means little. Empty for other claims."""
    if " | " not in claim.text or not claim.fields:
        return []
    unused = {column: fold(without_tags(cell)) for column, cell in claim.fields.items() if fold(column)}
    cells = []
    for cell in filter(fold, claim.text.split(" | ")):
        fitting = [column for column, folded in unused.items() if folded and folded in fold(cell)]
        column = max(fitting, key=lambda column: len(unused[column]), default="")
        unused.pop(column, None)
        cells.append(f"{column.capitalize()}: {cell}" if column else cell)
    return cells


def with_headings(claim: Claim) -> str:
    """The claim as a reader is shown it."""
    return " | ".join(cells_of(claim)) or claim.text


def exceptions_in(text: str) -> tuple[Span, ...]:
    """The parts of a closing claim that say what it does not close."""
    spans, start = [], 0
    for clause in (clause for sentence in sentences_of_page(text) for clause in _TURN.split(sentence)):
        start = max(start, text.find(clause, start))
        if (cues := cues_in(clause.strip())) and not any(cue.closes for cue in cues):
            spans.append((start, start + len(clause)))
        else:
            spans += [(start + found.start(), start + found.end()) for found in _EXCEPTION.finditer(clause)]
        start += len(clause)
    return tuple(spans)


def _with_its_marks(source: str, start: int, end: int) -> str:
    """With the brackets and signs that touch it."""
    while start and source[start - 1] in "`<([{/-$@":
        start -= 1
    while end < len(source) and source[end] in "`>)]}/%+":
        end += 1
    return source[start:end]


def _telling_words(text: str) -> Iterator[tuple[str, Span]]:
    for found in _WORD_OR_IDEOGRAPH.finditer(text):
        word = spelt_out(found[0])
        if word not in STOP_WORDS and (len(word) > 1 or not word.isascii()):
            yield word, found.span()


def _is_within(span: Span, spans: tuple[Span, ...]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in spans)
