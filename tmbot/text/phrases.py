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
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

from tmbot.text.sentences import sentences_of_page
from tmbot.text.words import stem, word_pattern, written_words

Meaning = TypeVar("Meaning")

QUOTED_WORDS = 24

_GAP, _START, _END = "...", "^", "$"
_MOST_SKIPPED = 4
_UNSKIPPABLE = frozenset(",;:—")
_GROUP = re.compile(r"@([^\s|]+)")
_OR_SHAPE = r"|[,;:()—/&]"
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
        tokens = re.finditer(word_pattern(self.text) + _OR_SHAPE, _without_asides(self.text))
        starts = [token.start() for token in tokens]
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


class _Slot:
    """One word of a phrase."""

    def __init__(self, choices: str, after_gap: bool, is_exact: bool) -> None:
        words = choices.split()
        self.stems = frozenset([stem(word) for word in words if word[-1] != "*"])
        self.beginnings = tuple([stem(word[:-1]) for word in words if word[-1] == "*"])
        self.reach = 1 + _MOST_SKIPPED * after_gap  # among how many words it is sought
        self.forms = words if is_exact else ()  # if only these will do


_slot = cache(_Slot)  # phrases share most of their words


class _Phrase(Generic[Meaning]):
    """Most never meet their first word, so the rest is prepared only when one does."""

    def __init__(self, written: str, meaning: Meaning, groups: Mapping[str, str]) -> None:
        self.meaning, self._groups, self._parts = meaning, groups, written.split()
        self._opens = self._parts[0] == _START
        self.first = self._slot_at(self._opens)
        self._rest: list[_Slot] | None = None

    def positions(self, sentence: Sentence, start: int) -> tuple[int, ...] | None:
        """Those of its words, given that the first is at `start`. None if the others do not follow."""
        if start and self._opens:
            return None
        if self._rest is None:
            others = range(self._opens + 1, len(self._parts))
            self._rest = [self._slot_at(at) for at in others if self._parts[at] not in (_GAP, _END)]
        rest = _follow(self._rest, sentence.words, start + 1, self._parts[-1] == _END)
        if rest is None or not _has_forms([self.first, *self._rest], (start, *rest), sentence):
            return None
        return (start, *rest)

    def _slot_at(self, index: int) -> _Slot:
        part = self._parts[index]
        choices = part.lstrip("=").replace("|", " ")
        if "@" in part:
            choices = " ".join(self._groups[word[1:]] if word[0] == "@" else word for word in choices.split())
        return _slot(choices, index > 0 and self._parts[index - 1] == _GAP, part[0] == "=")


class Phrasebook(Generic[Meaning]):
    """Phrases, and what each means."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]], groups: Mapping[str, str] = {}) -> None:
        self._by_stem: dict[str, list[_Phrase[Meaning]]] = {}
        self._by_beginning: dict[str, list[_Phrase[Meaning]]] = {}
        for written, meaning in entries:
            if "@" in written and (unknown := set(_GROUP.findall(written)).difference(groups)):
                raise KeyError(*unknown)
            phrase = _Phrase(written, meaning, groups)
            for word in phrase.first.stems:
                self._by_stem.setdefault(word, []).append(phrase)
            for word in phrase.first.beginnings:
                self._by_beginning.setdefault(word, []).append(phrase)
        self._beginnings = tuple(self._by_beginning)

    def find(self, sentence: Sentence) -> list[Mention[Meaning]]:
        """Every phrase in the sentence, from left to right."""
        words, by_stem, beginnings = sentence.words, self._by_stem, self._beginnings
        if not beginnings and by_stem.keys().isdisjoint(words):
            return []
        return [
            Mention(phrase.meaning, sentence, positions)
            for start, word in enumerate(words)
            if word in by_stem or (beginnings and word.startswith(beginnings))
            for phrase in self._starting_with(word)
            if (positions := phrase.positions(sentence, start))
        ]

    def _starting_with(self, word: str) -> list[_Phrase[Meaning]]:
        phrases = self._by_stem.get(word, [])
        for beginning in filter(word.startswith, self._beginnings):
            phrases = phrases + self._by_beginning[beginning]
        return phrases


@lru_cache(maxsize=4096)  # every row of a table asks the same of its columns
def contains_phrase(text: str, phrases: str) -> bool:
    """Whether the text has one of the phrases, which commas part, whatever its own punctuation."""
    return bool(text and _phrasebook(phrases).find(_unpunctuated(text)))


@lru_cache(maxsize=1024)
def _unpunctuated(text: str) -> Sentence:
    """For finding phrases in a title or a label, where punctuation only decorates."""
    found = written_words(text)
    return Sentence("-".join(found), tuple(map(stem, found)))


@cache
def _phrasebook(phrases: str) -> Phrasebook[None]:
    return Phrasebook((phrase, None) for phrase in phrases.split(","))


def _follow(slots: list[_Slot], words: tuple[str, ...], start: int, ends: bool) -> tuple[int, ...] | None:
    if not slots:
        return None if ends and start < len(words) else ()
    slot, position = slots[0], start
    for word in words[start : start + slot.reach]:
        fits = word in slot.stems or (slot.beginnings and word.startswith(slot.beginnings))
        if fits and (rest := _follow(slots[1:], words, position + 1, ends)) is not None:
            return (position, *rest)
        if word in _UNSKIPPABLE:
            break
        position += 1
    return None


def _has_forms(slots: list[_Slot], positions: tuple[int, ...], sentence: Sentence) -> bool:
    return all(
        not slot.forms or _written(sentence.text)[position].lower() in slot.forms
        for slot, position in zip(slots, positions, strict=True)
    )


@lru_cache(maxsize=1)
def _written(text: str) -> list[str]:
    return re.findall(word_pattern(text) + _OR_SHAPE, _without_asides(text))


def _without_asides(text: str) -> str:
    """The words "for example" name no example code."""
    return re.sub(_ASIDE, lambda aside: " " * len(aside[0]), text)
