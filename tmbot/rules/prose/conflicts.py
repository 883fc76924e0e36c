"""A model must not promise and disclaim the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tmbot.model.claim import Claim
from tmbot.model.rule import ALWAYS_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import ClaimKind, Disposition
from tmbot.text.sentences import sentences
from tmbot.text.words import CONDITIONS, EXCEPTIONS, STOP_WORDS, stem, word_set, words

# They take a side on a weakness, and do not name it.
_STANCE = """protection protect defence defense defend prevention prevent resistance resist guarantee provide
    against attack report vulnerability scope model security issue bug consider disclaim exclude
    never cannot we"""
_STANCE_STEMS = frozenset(map(stem, _STANCE.split()))
_LIMITS = EXCEPTIONS | CONDITIONS | word_set("beyond default once while until")
_DENIED = r"(?i)\b(?:no|against|prevents?)\s+([\w -]+?)\s*(?:[.,;(]|$)"
_OF_WEAKNESSES = (
    Disposition.PROPERTY_DISCLAIMED,
    Disposition.KNOWN_NON_FINDING,
    Disposition.UNSUPPORTED_COMPONENT,
)


@rule(
    "MODEL.promised-and-disclaimed",
    ALWAYS_WARNING,
    summary="No weakness is both ruled out by a property and turned away by a closing claim.",
    why="The closing claim takes precedence, so a report of what the property promises would be closed.",
    remedy="Say in one of them when or where it holds, or delete the one that is not meant.",
)
def promised_and_disclaimed(model: ThreatModel) -> Iterator[Problem]:
    promised: dict[str, list[Claim]] = defaultdict(list)
    for claim in model.claims:
        if claim.kind is ClaimKind.PROPERTY:
            ruled_out = (item for clause in re.findall(_DENIED, claim.text) for item in _items(clause))
            for name in _names([_subject(claim), *ruled_out]):
                promised[name].append(claim)
    for claim in model.claims if promised else ():
        if claim.disposition in _OF_WEAKNESSES:
            rivals = (
                one for name in sorted(_names(_items(_subject(claim)))) for one in promised.get(name, ())
            )
            if rival := next((one for one in rivals if not _are_told_apart(one, claim)), None):
                message = f"This turns away what “{rival.title}” promises, with nothing to tell them apart."
                yield Problem(claim.place, message, claim.title, related=(rival.place,))


def _subject(claim: Claim) -> str:
    return claim.name if " " in claim.name else sentences(claim.text)[0]


def _items(text: str) -> list[str]:
    return re.split(r",|\b(?:and|n?or)\b", text)


def _names(items: Iterable[str]) -> set[str]:
    """What each item is about, in full and by its initials. Any further word makes it another thing."""
    names = set()
    for item in items:
        kept = list(filter(_is_telling, words(item)))
        if "of" in kept:
            kept = re.sub(r"^(?:of )+|(?: ?\bof)+$", "", " ".join(kept)).split()
        names.add(" ".join(map(stem, kept)) if len(kept) > 1 else "".join(kept))
        if len(kept) > 2:
            initials = "".join(word[0] for word in kept)
            names.add("xss" if initials == "css" else initials)
    return names - {""}


@lru_cache(maxsize=4096)
def _is_telling(word: str) -> bool:
    return word == "of" or not (word in STOP_WORDS or stem(word) in _STANCE_STEMS)


def _are_told_apart(promise: Claim, closing: Claim) -> bool:
    if promise.components and closing.components and set(promise.components).isdisjoint(closing.components):
        return True
    return not _LIMITS.isdisjoint(words(f"{promise.text} {closing.text}"))
