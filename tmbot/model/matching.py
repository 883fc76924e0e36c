"""Following claims from one version of a model to another."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from tmbot.base.text import fold
from tmbot.model.claim import Claim
from tmbot.text.comparing import comparable, mends_spelling
from tmbot.text.words import topic

# These change when a model is renumbered or the code moves, and the claim stays what it was.
_NUMBERING = re.compile(
    r"§+ ?\d[\d.]*[a-z]?(?: ?(?:#|item |P)\d+)?|\b(?:sections?|items?|lines?) \d[\d.–-]*|\b[QPD]\d+[a-z]?\b"
    r"|(?<=[a-z])(?::|#L)\d+(?:[–-]L?\d+)?|^[A-Z]{0,3}-?\d+[a-z]?[.):]? "
)

_ALIKE_IN_ONE_ROLE = 0.45
_ALIKE_ACROSS_ROLES = 0.7
_MOST_CLAIMS_WITH_A_WORD = 100  # a commoner word tells nothing, and would make pairing quadratic


def pair_claims(before: Sequence[Claim], after: Sequence[Claim]) -> list[tuple[Claim | None, Claim | None]]:
    """Each claim with what it became. One that was added or removed is paired with None."""
    old, new = dict(enumerate(before)), dict(enumerate(after))
    origins: dict[int, int] = {}
    for match in (
        _by_key(lambda claim: (_wording(claim), claim.role, claim.disposition, claim.provenance)),
        _by_key(lambda claim: (_wording(claim), claim.role)),
        _by_key(_wording),
        _by_likeness,
    ):
        for old_index, new_index in list(match(old, new)):
            if old_index in old and new_index in new:
                origins[new_index] = old_index
                del old[old_index], new[new_index]
    kept = [
        (before[origins[index]] if index in origins else None, claim) for index, claim in enumerate(after)
    ]
    return [*kept, *((claim, None) for claim in old.values())]


def successors(before: Sequence[Claim], after: Sequence[Claim]) -> dict[Claim, Claim]:
    return {old: new for old, new in pair_claims(before, after) if old and new}


def without_numbering(text: str) -> str:
    """Less the numbers of sections, items, questions, properties, disclaimers and cited lines."""
    return _NUMBERING.sub("", text)


def is_reworded(old: Claim, new: Claim) -> bool:
    """Beyond wrapping, typography, numbering and a mended misspelling."""
    was, now = (comparable(without_numbering(claim.text)) for claim in (old, new))
    return not mends_spelling(was, now) or set(map(fold, old.components)) != set(map(fold, new.components))


def lost_components(old: Claim, new: Claim) -> tuple[str, ...]:
    kept = set(map(fold, new.components))
    return tuple(name for name in old.components if fold(name) not in kept)


_Pairing = Callable[[dict[int, Claim], dict[int, Claim]], Iterator[tuple[int, int]]]


def _by_key(key: Callable[[Claim], Hashable]) -> _Pairing:
    def match(old: dict[int, Claim], new: dict[int, Claim]) -> Iterator[tuple[int, int]]:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, claim in old.items():
            waiting[key(claim)].append(index)
        for index, claim in new.items():
            if same := waiting[key(claim)]:
                yield same.popleft(), index

    return match


def _by_likeness(old: dict[int, Claim], new: dict[int, Claim]) -> Iterator[tuple[int, int]]:
    """Every pair that is alike enough, the most alike first."""
    topics = {index: _topic(claim) for index, claim in old.items()}
    names = {index: _name(claim) for index, claim in old.items()}
    holders = defaultdict(list)
    for index, words in topics.items():
        for word in words:
            holders[word].append(index)
    scored = []
    for new_index, claim in new.items():
        words, name = _topic(claim), _name(claim)
        telling = (holders[word] for word in words if len(holders[word]) <= _MOST_CLAIMS_WITH_A_WORD)
        for old_index in {index for indexes in telling for index in indexes}:
            earlier = old[old_index]
            score = _likeness(topics[old_index], words)
            if earlier.role is claim.role and claim.name and names[old_index] == name:
                score += _ALIKE_IN_ONE_ROLE
            if score >= (_ALIKE_IN_ONE_ROLE if earlier.role is claim.role else _ALIKE_ACROSS_ROLES):
                scored.append((-score, old_index, new_index))
    return ((old_index, new_index) for _, old_index, new_index in sorted(scored))


def _wording(claim: Claim) -> str:
    return fold(without_numbering(claim.text))


def _name(claim: Claim) -> str:
    return fold(without_numbering(f"{claim.name} ")) or claim.fingerprint


def _topic(claim: Claim) -> frozenset[str]:
    return topic(without_numbering(claim.text))


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
