"""Which claims a change adds, removes and edits, and whether each lets the model close more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from tmbot.model.claim import Claim
from tmbot.model.matching import compare, pair_claims
from tmbot.model.reach import Reach
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, ModelStatus, Policy, Role, Tier
from tmbot.sidecar.claims import SECTION, policy_claim, sidecar_claims
from tmbot.sidecar.links import links_of


class Effect(StrEnum):
    """The riskiest first."""

    CLOSES_MORE = "closes-more"
    CLOSES_LESS = "closes-less"
    NEUTRAL = "neutral"

    @property
    def rank(self) -> int:
        return list(Effect).index(self)


@dataclass(frozen=True)
class ClaimChange:
    before: Claim | None
    after: Claim | None
    effect: Effect
    reasons: tuple[str, ...] = ()  # how it was edited

    @property
    def needs_review(self) -> bool:
        return not (self.before and self.before.closes and not self.after)

    @property
    def touches(self) -> tuple[Claim, ...]:
        return (self.before,) if self.before else ()

    @property
    def kind(self) -> str:
        if not self.before:
            return "added"
        return "changed" if self.after else "removed"

    @property
    def claim(self) -> Claim:
        claim = self.after or self.before
        assert claim
        return claim

    @property
    def is_in_sidecar(self) -> bool:
        return self.claim.section == SECTION

    @property
    def moves_the_gate(self) -> bool:
        return self.claim.role is Role.HEADER and self.effect is not Effect.NEUTRAL and not self.is_in_sidecar


_Edit = tuple[Effect, str]

_REACH = {
    Reach.SAME: "reworded",
    Reach.WIDER: "wider",
    Reach.NARROWER: "narrower",
    Reach.UNCLEAR: "reworded, so it may cover other cases",
}


def changed_claims(base: ThreatModel | None, head: ThreatModel | None) -> tuple[ClaimChange, ...]:
    """The riskiest first. None stands for a side that has no model."""
    pairs = pair_claims(base.claims if base else (), head.claims if head else ())
    if base and head and base.dialect is not head.dialect:
        pairs = [(before, after) for before, after in pairs if not _is_only_read_otherwise(before, after)]
    changes = [change for before, after in pairs if (change := _change(before, after))]
    if base and head:
        changes += [*_header_changes(base, head), *_sidecar_changes(base, head, changes)]
    return tuple(sorted(changes, key=lambda change: (change.effect.rank, change.claim.place)))


def _is_only_read_otherwise(before: Claim | None, after: Claim | None) -> bool:
    """Renumbering can take a model out of its dialect, and each dialect reads the same words its own way."""
    if not before or not after or (before.role and after.role and before.role is not after.role):
        return False
    return _change(replace(before, disposition=after.disposition), after) is None


def _change(before: Claim | None, after: Claim | None) -> ClaimChange | None:
    if not before or not after:
        return ClaimChange(before, after, _effect(_stance(after) - _stance(before)))
    edits = list(_edits(before, after))
    if not edits:
        return None
    riskiest = min((effect for effect, _ in edits), key=lambda effect: effect.rank)
    return ClaimChange(before, after, riskiest, tuple(reason for _, reason in edits))


def _edits(before: Claim, after: Claim) -> Iterator[_Edit]:
    stance = _stance(after)
    if before.disposition is not after.disposition:
        yield _effect(stance - _stance(before)), _relicensed(before.disposition, after.disposition)
        if stance != _stance(before):
            return
    if raised := _strength(after) - _strength(before):
        was, now = (claim.provenance.basis if claim.provenance else "untagged" for claim in (before, after))
        effect = _effect(raised) if after.closes else Effect.NEUTRAL
        yield effect, f"provenance {'raised' if raised > 0 else 'lowered'}: {was} to {now}"
    if before.tier is not after.tier:
        lowered = after.tier is Tier.CORRECTNESS_ONLY or before.tier is Tier.SECURITY_CRITICAL
        tiers = f"{before.tier or 'none'} to {after.tier or 'none'}"
        if lowered:
            yield Effect.CLOSES_MORE, f"tier lowered: {tiers}"
        else:
            yield Effect.CLOSES_LESS, f"tier raised: {tiers}"
    difference = compare(before, after)
    if difference.reworded:
        # Where the direction is unclear, assume the one that would close a vulnerability.
        unclear = int(after.closes or (stance != 0 and difference.in_substance))
        direction = {Reach.SAME: 0, Reach.WIDER: stance, Reach.NARROWER: -stance, Reach.UNCLEAR: unclear}
        yield _effect(direction[difference.reach]), _REACH[difference.reach] if stance else "reworded"


def _relicensed(was: Disposition | None, now: Disposition | None) -> str:
    if was and now:
        return f"now licenses `{now}`, not `{was}`"
    return f"now licenses `{now}`" if now else f"no longer licenses `{was}`"


def _header_changes(base: ThreatModel, head: ThreatModel) -> Iterator[ClaimChange]:
    """The policy and the status move the provenance gate for every claim at once."""
    if base.policy is not head.policy:
        before, after = (
            _header(side, "Triage policy", side.policy, side.policy_line) for side in (base, head)
        )
        yield ClaimChange(before, after, _effect_of(head.policy), (f"was {base.policy}",))
    if base.status is not head.status:
        before, after = (_header(side, "Status", side.status, side.status_line) for side in (base, head))
        was_settled, is_settled = (side.status in (None, ModelStatus.ACCEPTED) for side in (base, head))
        has_untagged = any(claim.closes and not claim.provenance for claim in head.claims)
        effect = Effect.NEUTRAL
        if has_untagged and is_settled != was_settled:
            effect = Effect.CLOSES_MORE if is_settled else Effect.CLOSES_LESS
        yield ClaimChange(before, after, effect, (f"was {base.status or 'not stated'}",))


def _sidecar_changes(
    base: ThreatModel, head: ThreatModel, of_prose: Sequence[ClaimChange]
) -> Iterator[ClaimChange]:
    """Less those that only follow an edit of the prose. A sidecar that comes or goes restates it."""
    on_base, on_head = links_of(base), links_of(head)
    if not on_base or not on_head or on_base.sidecar.fields == on_head.sidecar.fields:
        return
    old, new = on_base.sidecar, on_head.sidecar
    was, now = sidecar_claims(on_base), sidecar_claims(on_head)
    told = {(claim, change.effect) for change in of_prose for claim in (change.before, change.after) if claim}
    for before, after in pair_claims(list(was), list(now)):
        if change := _change(before, after):
            sources = (before and was[before], after and now[after])
            if told.isdisjoint((source, change.effect) for source in sources):
                yield change
    if new.triage_policy and new.triage_policy is not old.triage_policy and base.policy is head.policy:
        before, after = policy_claim(old), policy_claim(new)
        yield ClaimChange(before, after, _effect_of(new.triage_policy), (f"was {old.triage_policy}",))


def _header(model: ThreatModel, name: str, value: str | None, line: int | None) -> Claim:
    return Claim(Role.HEADER, f"{name}: {value or 'not stated'}", model.place(line or 1))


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


def _effect_of(new_policy: Policy) -> Effect:
    return Effect.CLOSES_MORE if new_policy is Policy.RELAXED else Effect.CLOSES_LESS


def _effect(direction: float) -> Effect:
    if not direction:
        return Effect.NEUTRAL
    return Effect.CLOSES_MORE if direction > 0 else Effect.CLOSES_LESS
