"""Finds phrases in text, in time that grows only with the text.

A phrase is words with spaces between them. Case, hyphens and the endings -s, -ed and -ing make no difference.

    read|write    either word
    responsib*    any word that begins so
    =trusted      with that ending and no other
    ...           up to four other words
    @attacker     any word of that group, which the phrasebook is given
    ^ and $       the start and the end of the text
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

from tmbot.text.sentences import sentences_of_page
from tmbot.text.words import WORD, stem

Meaning = TypeVar("Meaning")

QUOTED_WORDS = 24

_GAP, _START, _END = "...", "^", "$"
_MOST_SKIPPED = 4
_UNSKIPPABLE = frozenset(",;:—")
_WORD_OR_SHAPE = rf"{WORD.pattern}|[,;:()—/&]"
_ASIDE = r"(?=[EeIiCcFfv])\b(?:[Ee]\.g\.|[Ii]\.e\.|[Cc]f\.|vs\.|[Ff]or (?:example|instance)\b)"


class Sentence(NamedTuple):
    """A sentence as stems, which can still be quoted as it was written."""

    text: str
    words: tuple[str, ...]  # stems, and the punctuation that gives it its shape

    def __hash__(self) -> int:
        return hash(self.text)

    @classmethod
    def of(cls, text: str) -> "Sentence":
        return cls(text, tuple(map(stem, _written(text))))

    @classmethod
    def all_in(cls, page: str) -> list["Sentence"]:
        return [sentence for sentence in map(cls.of, sentences_of_page(page)) if sentence.words]

    def part(self, start: int, end: int | None = None) -> "Sentence":
        """The words from `start` up to `end`, with all that is written between them and their neighbours."""
        starts = [token.start() for token in re.finditer(_WORD_OR_SHAPE, _without_asides(self.text))]
        first = 0 if start <= 0 else starts[start] if start < len(starts) else len(self.text)
        last = starts[end] if end is not None and end < len(starts) else None
        return Sentence(self.text[first:last].strip(), self.words[max(start, 0) : end])

    def quote(self, position: int = 0) -> str:
        """The sentence in quotation marks, cut down to the words around `position` if it is long."""
        start = max(0, min(position - QUOTED_WORDS // 3, len(self.words) - QUOTED_WORDS))
        end = start + QUOTED_WORDS
        text = self.part(start, end).text[: QUOTED_WORDS * 20].rstrip(" ,;:(.")
        return f"“{'…' if start else ''}{text}{'…' if end < len(self.words) else ''}”"


class Mention(NamedTuple, Generic[Meaning]):
    meaning: Meaning
    sentence: Sentence
    positions: tuple[int, ...]  # of the phrase's own words

    @property
    def start(self) -> int:
        return self.positions[0]

    @property
    def end(self) -> int:
        return self.positions[-1] + 1

    @property
    def skipped(self) -> frozenset[str]:
        """The words in its gaps."""
        between = set(range(self.start, self.end)).difference(self.positions)
        return frozenset(self.sentence.words[position] for position in between)

    @property
    def quote(self) -> str:
        return self.sentence.quote(self.start)


class _Slot(NamedTuple):
    stems: frozenset[str]
    beginnings: tuple[str, ...]
    after_gap: bool
    forms: frozenset[str]  # if only these will do


class _Phrase(NamedTuple, Generic[Meaning]):
    slots: tuple[_Slot, ...]
    opens: bool
    ends: bool
    meaning: Meaning


class Phrasebook(Generic[Meaning]):
    """Phrases, and what each means."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]], groups: Mapping[str, str] = {}) -> None:
        self._by_stem: dict[str, list[_Phrase[Meaning]]] = {}
        self._by_beginning: dict[str, list[_Phrase[Meaning]]] = {}
        for written, meaning in entries:
            parts = written.split()
            slots = tuple(_slots(parts, groups))
            phrase = _Phrase(slots, parts[0] == _START, parts[-1] == _END, meaning)
            for word in slots[0].stems:
                self._by_stem.setdefault(word, []).append(phrase)
            for word in slots[0].beginnings:
                self._by_beginning.setdefault(word, []).append(phrase)
        self._beginnings = tuple(self._by_beginning)

    def find(self, sentence: Sentence) -> list[Mention[Meaning]]:
        """Every phrase in the sentence, from left to right."""
        words = sentence.words
        if not self._beginnings and self._by_stem.keys().isdisjoint(words):
            return []
        return [
            Mention(meaning, sentence, (start, *positions))
            for start, word in enumerate(words)
            if word in self._by_stem or word.startswith(self._beginnings)
            for slots, opens, ends, meaning in self._starting_with(word)
            if not (opens and start)
            and (positions := _follow(slots[1:], words, start + 1, ends)) is not None
            and _has_forms(slots, (start, *positions), sentence)
        ]

    def _starting_with(self, word: str) -> Iterator[_Phrase[Meaning]]:
        yield from self._by_stem.get(word, ())
        for beginning in filter(word.startswith, self._beginnings):
            yield from self._by_beginning[beginning]


@lru_cache(maxsize=4096)  # every row of a table asks the same of its columns
def contains_phrase(text: str, phrases: str) -> bool:
    """Whether the text has one of the phrases, which commas part, whatever its own punctuation."""
    return bool(_phrasebook(phrases).find(unpunctuated(text)))


@lru_cache(maxsize=1024)
def unpunctuated(text: str) -> Sentence:
    """For finding phrases in a title or a label, where punctuation only decorates."""
    found = WORD.findall(text)
    return Sentence("-".join(found), tuple(map(stem, found)))


@cache
def _phrasebook(phrases: str) -> Phrasebook[None]:
    return Phrasebook((phrase, None) for phrase in phrases.split(","))


def _slots(parts: list[str], groups: Mapping[str, str]) -> Iterator[_Slot]:
    for before, part in zip(["", *parts], parts, strict=False):
        if part not in (_GAP, _START, _END):
            choices = part.lstrip("=").split("|")
            words = " ".join(groups[word[1:]] if word[0] == "@" else word for word in choices)
            yield _slot(words, before == _GAP, part[0] == "=")


@cache  # phrases share most of their words, and building them is part of every start
def _slot(choices: str, after_gap: bool, is_exact: bool) -> _Slot:
    words = choices.split()
    stems = frozenset([stem(word) for word in words if word[-1] != "*"])
    beginnings = tuple([stem(word[:-1]) for word in words if word[-1] == "*"])
    return _Slot(stems, beginnings, after_gap, frozenset(words if is_exact else ()))


def _follow(
    slots: tuple[_Slot, ...], words: tuple[str, ...], start: int, ends: bool
) -> tuple[int, ...] | None:
    if not slots:
        return None if ends and start < len(words) else ()
    stems, beginnings, after_gap, _ = slots[0]
    for position, word in enumerate(words[start : start + 1 + _MOST_SKIPPED * after_gap], start):
        fits = word in stems or word.startswith(beginnings)
        if fits and (rest := _follow(slots[1:], words, position + 1, ends)) is not None:
            return (position, *rest)
        if word in _UNSKIPPABLE:
            break
    return None


def _has_forms(slots: tuple[_Slot, ...], positions: tuple[int, ...], sentence: Sentence) -> bool:
    return all(
        not slot.forms or _written(sentence.text)[position].lower() in slot.forms
        for slot, position in zip(slots, positions, strict=True)
    )


@lru_cache(maxsize=1)
def _written(text: str) -> list[str]:
    return re.findall(_WORD_OR_SHAPE, _without_asides(text))


def _without_asides(text: str) -> str:
    """The words "for example" name no example code."""
    return re.sub(_ASIDE, lambda aside: " " * len(aside[0]), text)
