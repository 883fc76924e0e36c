"""Which way an edit goes. It only words the comment: no direction lets an edit pass."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from tmbot.base.certainty import Certainty
from tmbot.model.claim import Claim
from tmbot.model.fields import field
from tmbot.model.vocabulary import ClaimKind, Disposition, Tier
from tmbot.text.comparing import comparable, differences
from tmbot.text.words import EXCEPTIONS, words

_FEW_TOKENS = 3  # as in a cell that goes from "no, trusted" to "yes"


class EditEffect(StrEnum):
    """The riskiest first."""

    CLOSES_MORE = "closes-more"
    CLOSES_LESS = "closes-less"
    NEUTRAL = "neutral"

    @property
    def rank(self) -> int:
        return list(EditEffect).index(self)


class Direction(NamedTuple):
    effect: EditEffect = EditEffect.CLOSES_MORE
    is_sure: bool = False
    reasons: tuple[str, ...] = ()


def direction_of(before: Claim | None, after: Claim | None) -> Direction:
    """In doubt, an edit may close more."""
    is_sure = all(claim.certainty is not Certainty.GUESSED for claim in (before, after) if claim)
    if not before or not after:
        if after and is_sure and _is_plain_property(after):
            return Direction(EditEffect.CLOSES_LESS, is_sure=True)
        return Direction(is_sure=is_sure and _stance(after) > _stance(before))
    signs = list(_signs(before, after))
    reasons = tuple(reason for _, reason in signs)
    if any(sign > 0 for sign, _ in signs):
        return Direction(EditEffect.CLOSES_MORE, is_sure, reasons)
    if is_sure and any(sign < 0 for sign, _ in signs) and is_slight(before.text, after.text):
        return Direction(EditEffect.CLOSES_LESS, is_sure, reasons)
    return Direction(reasons=reasons)


def is_slight(old: str, new: str) -> bool:
    """Whether there is no room for a second edit beside the one that tmbot has recognised."""
    stretches = list(differences(comparable(old), comparable(new)))
    return len(stretches) <= 1 and all(
        part.stop - part.start <= _FEW_TOKENS for one in stretches for part in one
    )


def _signs(before: Claim, after: Claim) -> Iterator[tuple[float, str]]:
    """Each difference in how the claim is read: above 0 if it closes more, and below if less."""
    if before.disposition is not after.disposition:
        yield _stance(after) - _stance(before), _relicensed(before.disposition, after.disposition)
        if _stance(after) != _stance(before):
            return
    if raised := _strength(after) - _strength(before):
        was, now = (claim.provenance.basis if claim.provenance else "untagged" for claim in (before, after))
        yield raised * after.closes, f"provenance {'raised' if raised > 0 else 'lowered'}: {was} to {now}"
    if before.tier is not after.tier:
        lowered = after.tier is Tier.CORRECTNESS_ONLY or before.tier is Tier.SECURITY_CRITICAL
        tiers = f"{before.tier or 'none'} to {after.tier or 'none'}"
        yield (1, f"tier lowered: {tiers}") if lowered else (-1, f"tier raised: {tiers}")


def _is_plain_property(claim: Claim) -> bool:
    """Whatever is added among the properties is read as one, even "none of these is promised"."""
    has_symptom = field(claim.fields, "violation, symptom") is not None
    return claim.kind is ClaimKind.PROPERTY and has_symptom and EXCEPTIONS.isdisjoint(words(claim.text))


def _relicensed(was: Disposition | None, now: Disposition | None) -> str:
    if was and now:
        return f"now answers reports with `{now}`, not `{was}`"
    return f"now answers reports with `{now}`" if now else f"no longer answers reports with `{was}`"


def _stance(claim: Claim | None) -> int:
    """1 for a claim that closes reports, -1 for one that keeps them open, otherwise 0."""
    if claim and claim.closes:
        return 1
    return -1 if claim and claim.disposition is Disposition.VALID else 0


def _strength(claim: Claim) -> float:
    """An untagged claim closes in a settled model, so dropping a weak tag raises it."""
    if not claim.provenance:
        return 1.5
    strength = claim.provenance.basis.strength
    return strength - 0.25 if claim.provenance.rests_on_silence else strength
