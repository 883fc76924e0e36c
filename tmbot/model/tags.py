"""Provenance tags: where they are in a text, and what they say."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tmbot.base.text import squeeze
from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Basis

QUESTION_ID = r"O?Q(?:-?\d+(?:\.\d+)?[a-z]?\b|-[A-Za-z](?:[\w-]*\w)?)"
_VAGUE_SOURCES = r"implicit|implied|generally\s+known|common\s+knowledge|documented\s+in\s+purpose"
HEDGE = rf"\((?i:{_VAGUE_SOURCES})\)"
_DOUBT = (
    rf"[(\[](?:{_VAGUE_SOURCES}|assumed|presumed|(?:a |my |our |best )?guess(?:ed)?|tentative|proposed"
    r"|(?:un|not (?:yet )?|to be )(?:confirmed|verified|ratified)|to confirm|unsure|probably|tb[cd])"
    r"(?=[)\]?,:;]| [—–-] )"
)

_KIND = "[Dd]ocumented|[Mm]aintainer|[Ii]nferred|[Aa]ssumption|DOCUMENTED|MAINTAINER|INFERRED|ASSUMPTION"
_OPENING = re.compile(rf"[(\[`]({_KIND}|[Aa]ssumed(?=\W{{1,4}}(?:Q|§)))(?![\w'’]|-\w)")
_BRACKET_OR_CODE = re.compile(r"\(|\)|`[^`]*`|\[(?:" + _KIND + r")[^\[\]]*+\]")
_SOURCE_FOLLOWS = re.compile(r"\W|(?:in(?! purpose)|via|at|by|per|as)\b|[A-Z\d]|$")
_WEAKER_TOO = re.compile(r"(?<!was )(?<!from )(?<!not )\binferred\b|(?<=[/+;]) ?assumption\b")
_SILENCE = re.compile(r"\bsilen(?:t|ce)\b|no mention|not mention|says? nothing|by (?:omission|absence)")
_QUESTION = re.compile(rf"\b{QUESTION_ID}")
_BEFORE_A_MENTION = frozenset({"to", "as", "every", "each", "the", "tagged", "remaining", "from", "a", "an"})
_AFTER_A_MENTION = ("tag", "claim", "entries", "marker", "status", "count", "means", "=", "-heavy")


class Located(NamedTuple):
    """A tag and its offsets in the text."""

    provenance: Provenance
    start: int
    end: int


def find_tags(text: str) -> list[Located]:
    """The tags that vouch for the text: not those shown as code, or only talked about."""
    if not (first := _OPENING.search(text)):
        return []
    spans = _spans(text)
    tags: list[Located] = []
    for opening in _OPENING.finditer(text, first.start()):
        if opening.start() in spans and (not tags or opening.start() >= tags[-1].end):
            read = _backticked if opening[0][0] == "`" else _bracketed
            if tag := read(text, opening, spans):
                tags.append(tag)
    return tags


def without_tags(text: str, tags: Sequence[Located] | None = None) -> str:
    """The text on one line, less its tags."""
    if not (tags := find_tags(text) if tags is None else tags):
        return squeeze(text)
    pieces, position = [], 0
    for tag in tags:
        pieces.append(text[position : tag.start].rstrip())
        position = tag.end + (pieces[-1].endswith(".") and text.startswith(".", tag.end))
    return squeeze("".join([*pieces, text[position:]]))


def weakest(provenances: Iterable[Provenance]) -> Provenance | None:
    """The weakest of them, waiting for every question that any unconfirmed one waits for."""
    if len(ranked := list(provenances)) < 2:
        return ranked[0] if ranked else None
    ranked.sort(key=lambda one: (one.basis.strength, not one.rests_on_silence))
    if (first := ranked[0]).basis.is_confirmed:
        return first
    questions = (question for one in ranked if not one.basis.is_confirmed for question in one.questions)
    return Provenance(first.basis, first.detail, tuple(dict.fromkeys(questions)), first.rests_on_silence)


def hedge_in(text: str) -> Provenance | None:
    """A doubt in the author's own word, such as `(unconfirmed)`. It is no tag, but weighs as an inference."""
    hedge = re.search(_DOUBT, text.lower()) if "(" in text or "[" in text else None
    return Provenance(Basis.INFERRED, squeeze(hedge[0].strip("([])"))) if hedge else None


def speaks_of_silence(text: str) -> bool:
    return bool(_SILENCE.search(text))


def _spans(text: str) -> dict[int, int]:
    """Where each code span ends, and each pair of brackets outside one. Square ones count around a tag."""
    opened, ends = [], {}
    for mark in _BRACKET_OR_CODE.finditer(text):
        if (written := mark[0]) == "(":
            opened.append(mark.start())
        elif written != ")":
            ends[mark.start()] = mark.end()
        elif opened:
            ends[opened.pop()] = mark.end()
    return ends


def _bracketed(text: str, opening: re.Match[str], spans: dict[int, int]) -> Located | None:
    start, end = opening.start(), spans[opening.start()]
    basis = Basis(opening[1].lower().replace("assumed", "assumption"))
    head = squeeze(text[opening.end() : min(end - 1, opening.end() + 80)])
    if not head and _is_mention(text, start, end):
        return None
    if basis.is_confirmed and not _SOURCE_FOLLOWS.match(head) and not _WEAKER_TOO.search(head):
        return None  # an ordinary aside, such as "(maintainer ruling required)"
    return Located(_provenance(basis, text[opening.end() : end - 1]), start, end)


def _backticked(text: str, opening: re.Match[str], spans: dict[int, int]) -> Located | None:
    """The form `documented` (source), or the bare word in code after a full stop or alone in a cell."""
    start, end = opening.start(), opening.end() + 1
    if spans[start] != end:
        return None
    basis = Basis(opening[1].lower())
    if text.startswith((" (", "\n("), end) and (stop := spans.get(end + 1)):
        return Located(_provenance(basis, text[end + 2 : stop - 1]), start, stop)
    alone = text[max(start - 2, 0) : start].strip() in (".", "|", "") and text[end : end + 2].strip() in ".|"
    return Located(Provenance(basis), start, end) if alone else None


@lru_cache(maxsize=256)  # a model repeats a few tags many times
def _provenance(basis: Basis, written: str) -> Provenance:
    detail = squeeze(written).lstrip(",:;.—–- ")
    unquoted = " ".join(detail.split('"')[::2]).lower()
    others = [Basis(word.strip()) for word in _WEAKER_TOO.findall(unquoted)]
    basis = min([basis, *others], key=lambda one: one.strength)
    questions = tuple(dict.fromkeys(_QUESTION.findall(detail)))
    return Provenance(basis, detail, questions, speaks_of_silence(unquoted))


def _is_mention(text: str, start: int, end: int) -> bool:
    before = text[max(start - 12, 0) : start].lower().split()
    after = text[end : end + 12].lstrip()
    return not _BEFORE_A_MENTION.isdisjoint(before[-1:]) or after.startswith(_AFTER_A_MENTION)
