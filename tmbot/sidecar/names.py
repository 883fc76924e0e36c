"""The ids of a sidecar, and the words that they are made of."""

import re
from functools import lru_cache
from itertools import chain

from tmbot.base.text import shorten, squeeze
from tmbot.text.words import NEGATIONS, STOP_WORDS, is_number, root, word_set, words

# A quantifier or a denial tells two ids apart: `write-any-file` is not `write-own-file`.
_UNTELLING = STOP_WORDS - NEGATIONS - word_set("all any each only other out own same")
_MOST_WORDS = 6
# Derived ids are stored in sidecars, so what makes them does not follow `tmbot.text`.
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=1024)  # a column repeats a few values
def plain(text: str) -> str:
    return squeeze(text.replace("`", "")).strip(" :;,")


def code_spans(text: str) -> list[str]:
    return [span.strip() for span in text.split("`")[1::2] if span.strip()]


@lru_cache(maxsize=1024)
def head(text: str) -> str:
    """A name without the aside that follows it."""
    return shorten(plain(re.split(r" \(| [—–] ", text, maxsplit=1)[0]).rstrip(".") or plain(text), 80)


@lru_cache(maxsize=1024)
def written_id(text: str) -> str:
    """The text as an id, if that is how its author wrote it: one code span, or a hyphenated word."""
    text = text.partition(" (")[0].strip(" :.")
    found = re.fullmatch(r"`(\w[\w.-]*)`|([a-z0-9]+-[a-z0-9-]+)", text)
    return (found[1] or found[2]) if found else ""


@lru_cache(maxsize=1024)
def slug(text: str) -> str:
    """An id made of the first words of the text."""
    parts = _WORD.findall(text.casefold())[:_MOST_WORDS]
    while len(parts) > 1 and parts[-1] in _UNTELLING:
        parts.pop()
    return "-".join(parts)


@lru_cache(maxsize=2048)
def roots(text: str) -> frozenset[str]:
    """Of the words that carry meaning, so that `output-bounds-honored` meets "Output bound honoured"."""
    return frozenset(chain.from_iterable(map(_roots_between_spaces, text.split())))


@lru_cache(maxsize=8192)
def _roots_between_spaces(text: str) -> list[str]:
    return [root(word) for word in words(text) if word not in _UNTELLING and not is_number(word)]


@lru_cache(maxsize=1024)
def identifiers(text: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"\w+", text.casefold()) if not word.isdigit())


class Namer:
    """Hands out each name once; a repeat gets a number."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def unique(self, name: str) -> str:
        candidate = name
        while candidate.casefold() in self._uses:
            self._uses[name.casefold()] += 1
            candidate = f"{name}-{self._uses[name.casefold()]}"
        self._uses[candidate.casefold()] = 1
        return candidate
