"""Following claims from one version of a model to another."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from tmbot.base.text import fold
from tmbot.model.claim import Claim
from tmbot.model.reach import LIMITS, NEGATIONS, Reach, meaning, reaches

# These change when a model is renumbered or the code moves, and the claim stays what it was.
_NUMBERING = re.compile(
    r"§+ ?\d[\d.]*[a-z]?(?: ?(?:#|item |P)\d+)?|\b(?:sections?|items?|lines?) \d[\d.–-]*|\b[QPD]\d+[a-z]?\b"
    r"|(?<=[a-z])(?::|#L)\d+(?:[–-]L?\d+)?|^[A-Z]{0,3}-?\d+[a-z]?[.):]? "
)
_TIER_WORDS = frozenset({"security", "critical", "correctness", "only"})
_TOKEN = re.compile(r"[^\W_]+(?:'t)?|[,;/]|\.(?= |$)")

_ALIKE_IN_ONE_ROLE = 0.45
_ALIKE_ACROSS_ROLES = 0.7
_SAME_SUBSTANCE = 0.6
_MOST_CLAIMS_WITH_A_WORD = 100  # a commoner word tells nothing, and would make pairing quadratic


@dataclass(frozen=True)
class Difference:
    reworded: bool = False  # beyond wrapping, punctuation and numbering
    in_substance: bool = False  # whoever relied on the old words should read the new ones
    reach: Reach = Reach.SAME
    lost_components: tuple[str, ...] = ()

    @property
    def may_reach_further(self) -> bool:
        return self.reach in (Reach.WIDER, Reach.UNCLEAR)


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


def compare(old: Claim, new: Claim) -> Difference:
    """A reading of the edit by its shape, not its meaning: where it cannot tell, it says so."""
    had, has = ({fold(name): name for name in claim.components} for claim in (old, new))
    lost = tuple(name for key, name in had.items() if key not in has)
    if _wording(old) == _wording(new) and had.keys() == has.keys():
        return Difference(in_substance=old.tier != new.tier)
    apart = _TIER_WORDS if old.tier != new.tier else frozenset()
    before, after = ([word for word in _tokens(claim) if word not in apart] for claim in (old, new))
    found = set(reaches(before, after, closes=new.closes))
    if had.keys() != has.keys():
        # A claim that names no component covers them all.
        found.add(Reach.WIDER if not has or (had and has.keys() - had.keys()) else Reach.NARROWER)
    in_substance = (
        old.tier != new.tier
        or _decisive_words(old) != _decisive_words(new)
        or _likeness(_topic(old), _topic(new)) < _SAME_SUBSTANCE
    )
    reach = Reach.UNCLEAR if len(found) > 1 else next(iter(found), Reach.SAME)
    return Difference(reworded=True, in_substance=in_substance, reach=reach, lost_components=lost)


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
    for index, topic in topics.items():
        for word in topic:
            holders[word].append(index)
    scored = []
    for new_index, claim in new.items():
        topic, name = _topic(claim), _name(claim)
        telling = (holders[word] for word in topic if len(holders[word]) <= _MOST_CLAIMS_WITH_A_WORD)
        for old_index in {index for indexes in telling for index in indexes}:
            earlier = old[old_index]
            score = _likeness(topics[old_index], topic)
            if earlier.role is claim.role and claim.name and names[old_index] == name:
                score += _ALIKE_IN_ONE_ROLE
            if score >= (_ALIKE_IN_ONE_ROLE if earlier.role is claim.role else _ALIKE_ACROSS_ROLES):
                scored.append((-score, old_index, new_index))
    return ((old_index, new_index) for _, old_index, new_index in sorted(scored))


def _tokens(claim: Claim) -> list[str]:
    tokens = _TOKEN.findall(_NUMBERING.sub(" ", claim.text).replace("’", "'").casefold())
    return ["not" if token.endswith("n't") else token for token in tokens]


def _wording(claim: Claim) -> str:
    return fold(without_numbering(claim.text))


def _name(claim: Claim) -> str:
    return fold(without_numbering(f"{claim.name} ")) or claim.fingerprint


def _topic(claim: Claim) -> frozenset[str]:
    return frozenset(word[:6] for word in meaning(_tokens(claim)))


def _decisive_words(claim: Claim) -> Counter[str]:
    """Negations, limits and figures: a change in how many there are is never mere style."""
    return Counter(
        "not" if word in NEGATIONS else "unless" if word in LIMITS else word
        for word in _tokens(claim)
        if word in NEGATIONS or word in LIMITS or word.isdigit()
    )


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
