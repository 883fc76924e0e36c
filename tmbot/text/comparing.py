"""Whether two texts have the same words, and how they differ if not."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tmbot.text.words import CONDITIONS, EXCEPTIONS, NEGATIONS, spelt_out, stem, tokens, word_set

if TYPE_CHECKING:
    from spellchecker import SpellChecker

STOP = "."

# Typography, in the order in which it is made plain.
_TYPOGRAPHY = (
    ("`", ""),
    # Quotation marks can disown a few words, so only their style is typography.
    (r"(?s)(?<!\w)[\"“„«'‘](\w.{0,60}?)([.,]?)[\"”“»'’](?!\w)", r" ‹ \1 › \2"),
    (r"[\"“”„«»]|(?<![nN])['‘’]|['‘’](?![tT]\b)", ""),
    ("…", "..."),
    ("__+", "_"),  # formatters double it where they take it for emphasis
    (r"(?<=[^\W\d_])[-‐‑]\s*(?=[^\W\d_])", " "),
    (r"[.:;!](?=[\s)]|$)|—|(?<!\S)(?:–|-{2,3})(?!\S)|(?<=[^\d\s])\s+-\s+(?=\D)", f" {STOP} "),
    ("[–‐‑−]", "-"),
    (r",(?=\s+(?:and|or)\b|\s*[\]})])", ""),
)
_DECISIVE = (
    NEGATIONS
    | EXCEPTIONS
    | CONDITIONS
    | word_set("and or all any may must non zero one two three four five six seven eight nine ten once twice")
    | word_set("hundred thousand million billion more less least most over under eleven twelve")
)
_COUNTING = r"(?:twen|thir|fou?r|fif|six|seven|eigh|nine)(?:ty|teen)"
_SHORT, _LONG = 4, 8  # letters
_CLEAR_LEAD = 10  # times as common as any other word that a misspelling could be


class Stretch(NamedTuple):
    """Where two runs of words differ."""

    old: slice
    new: slice


def comparable(text: str) -> tuple[str, ...]:
    """Its tokens, less what typography and an initial capital change. `MB` is not `Mb`, nor `-K` `-k`."""
    text = unicodedata.normalize("NFC", text)
    for pattern, plain in _TYPOGRAPHY:
        text = re.sub(pattern, plain, text)
    found: list[str] = []
    for token in tokens(text):
        if token != STOP or found[-1:] != [STOP]:
            is_capitalized = token.istitle() and (len(token) > 1 or found[-1:] != ["-"])
            found.append(spelt_out(token) if is_capitalized or not token.isalnum() else token)
    return tuple(found[:-1] if found[-1:] == [STOP] else found)


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    """The matcher is quadratic, so it is given only what lies between the first and the last difference."""
    start = end = 0
    shorter = min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        start += 1
    while end < shorter - start and old[-1 - end] == new[-1 - end]:
        end += 1
    matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            yield Stretch(
                slice(start + old_start, start + old_end), slice(start + new_start, start + new_end)
            )


def mends_spelling(old: Sequence[str], new: Sequence[str], terms: frozenset[str] = frozenset()) -> bool:
    """Whether each word that differs was no word, and has become one by a single keystroke.

    `terms` are the words that the rest of the document uses, which are real whatever a dictionary says.
    """
    return len(old) == len(new) and all(
        was == now or _is_mended(was, now, terms) for was, now in zip(old, new, strict=True)
    )


def _is_mended(was: str, now: str, terms: frozenset[str]) -> bool:
    if not re.fullmatch("[a-z]+", was + now) or was in terms or was[0] != now[0]:
        return False
    dictionary = _dictionary()
    if was in dictionary or now not in (near := dictionary.edit_distance_1(was)):
        return False
    if now in _DECISIVE or re.fullmatch(_COUNTING, now) or not near.isdisjoint(NEGATIONS | EXCEPTIONS):
        return False
    if now not in dictionary and not (len(now) >= _LONG and now in terms):
        return False
    if sorted(was) == sorted(now):
        return True
    rivals = (word for word in dictionary.known(near) if stem(word) != stem(now))
    is_clear = now in terms or all(dictionary[word] * _CLEAR_LEAD <= dictionary[now] for word in rivals)
    # A short name is one letter away from many words: `procfs` is no misspelling of `proofs`.
    is_meant = now in terms or len(now) >= _LONG or _undoubled(was) == _undoubled(now)
    return is_clear and is_meant and _is_inner_slip(was, now)


def _is_inner_slip(was: str, now: str) -> bool:
    """The start of a word can negate it (`isecure`), and its end can make it a name (`systemd`, `resolv`)."""
    return len(now) > _SHORT and was[:2] == now[:2] and was[-1] == now[-1]


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()
