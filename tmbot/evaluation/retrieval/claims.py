"""tmbot's own retriever: a model's claims, ranked by their likeness to a row's observation."""

import re
from collections.abc import Collection, Iterable

from tmbot.base.digest import fingerprint
from tmbot.base.errors import suggestion
from tmbot.base.text import fold
from tmbot.evaluation.retrieval.rows import WILDCARD, EvalRow, Hit, Retrieved, matches
from tmbot.model.claim import Claim
from tmbot.model.matching import pair_claims, without_numbering
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.triage.ranking import ClaimIndex

WEAKEST_SHARE = 0.5  # of the best score; the tail would only be noise

_ABOUT_THE_DOCUMENT = (Role.HEADER, Role.DISPOSITIONS, Role.OPEN_QUESTIONS, Role.COMPANIONS)
_ROLES = {f"{role}{WILDCARD}" for role in Role if role not in _ABOUT_THE_DOCUMENT}
_WORD = re.compile(r"[^\W_]+")
_WORDS_IN_A_NAME = 6


def fingerprint_of(claim: Claim) -> str:
    """`role::name::digest`, the same through rewrapping, reordering, renumbering and moved citations."""
    wording = without_numbering(claim.text)
    words = _WORD.findall(without_numbering(f"{claim.name} ").lower()) or _WORD.findall(wording.lower())
    name = "-".join(words[:_WORDS_IN_A_NAME]) or "claim"
    return f"{claim.role or 'other'}::{name}::{fingerprint(fold(wording))[:8]}"


class ClaimRetriever:
    """With `earlier`, a reworded claim answers to its old fingerprint: a change cannot edit its own rows."""

    def __init__(self, model: ThreatModel, earlier: ThreatModel | None = None) -> None:
        self.name = f"the claims of {model.path}"
        self.claims = [claim for claim in model.claims if claim.role not in _ABOUT_THE_DOCUMENT]
        self._index = ClaimIndex(self.claims)
        self._fingerprints = {claim: fingerprint_of(claim) for claim in self.claims}
        self._earlier = [fingerprint_of(claim) for claim in earlier.claims] if earlier else []
        self._former = {
            new: fingerprint_of(old)
            for old, new in (pair_claims(earlier.claims, self.claims) if earlier else ())
            if old and new and old.role is new.role and fingerprint_of(old) != self._fingerprints[new]
        }

    def find(self, text: str) -> list[Claim]:
        ranked = self._index.rank(text)
        return [each.claim for each in ranked if each.score >= ranked[0].score * WEAKEST_SHARE]

    def retrieve(self, row: EvalRow) -> Retrieved:
        pins = (*row.expected.required, *row.expected.forbidden, *row.expected.acceptable)
        followed = {
            claim: former
            for claim, former in self._former.items()
            if any(matches(pin, former) and not matches(pin, self._fingerprints[claim]) for pin in pins)
        }
        known = self._fingerprints | followed
        hits = tuple(Hit(known[claim], place=claim.place) for claim in self.find(row.observation))
        moved = (
            f"`{former}` is reworded; pin `{self._fingerprints[claim]}` instead, once this is merged"
            for claim, former in followed.items()
        )
        dangling = _dangling(pins, known.values())
        return Retrieved(
            hits,
            warnings=(*moved, *(_no_such_claim(pin, known.values()) for pin in dangling)),
            # A change that removes a forbidden claim has met the row.
            unknown=_dangling(row.expected.forbidden, [*known.values(), *self._earlier]),
        )


def _dangling(pins: Iterable[str], known: Collection[str]) -> tuple[str, ...]:
    """A whole role may be pinned before it has a claim."""
    return tuple(pin for pin in pins if pin not in _ROLES and not any(matches(pin, each) for each in known))


def _no_such_claim(pin: str, known: Iterable[str]) -> str:
    namesakes = [each for each in known if each.rpartition("::")[0] == pin.rpartition("::")[0]]
    hint = suggestion(pin, namesakes)
    return f"no claim has the fingerprint `{pin}`{f'. {hint}' if hint else ''}"
