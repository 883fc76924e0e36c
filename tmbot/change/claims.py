"""The edits that a change makes to a model, each told by the claim or the passage that it is in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tmbot.change.code import CodeChange
from tmbot.change.edit_direction import Direction, EditEffect, direction_of, is_slight
from tmbot.change.harmless import DELETED_WHOLE, heads_only, is_deleted_whole, proof_of
from tmbot.change.pieces import Piece, PieceKind
from tmbot.change.versions import Version, Versions
from tmbot.model.claim import Claim
from tmbot.model.matching import is_reworded, pair_claims
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import ModelStatus, Policy, Role
from tmbot.sidecar.claims import SECTION, policy_claim, setting_claims, sidecar_claims
from tmbot.sidecar.links import links_of

_NOUNS = {PieceKind.HEADING: "heading", PieceKind.COLUMNS: "table's header", PieceKind.CODE: "code block"}


@dataclass(frozen=True)
class ClaimChange:
    """One edit. Words that are no claim, such as a heading, are given as a claim that licenses nothing."""

    before: Claim | None
    after: Claim | None
    effect: EditEffect = EditEffect.CLOSES_MORE
    is_sure: bool = False  # of the effect
    reasons: tuple[str, ...] = ()  # how it was edited
    proof: str = ""  # why it is harmless
    noun: str = ""  # what is edited, if that is no claim
    was: str = ""  # the part that differs, with its tags
    now: str = ""
    touches: tuple[Claim, ...] = ()  # the base's passages whose words or context it edits
    moves_the_gate: bool = False  # it sets the policy or the status, and so bears on every close

    @property
    def needs_review(self) -> bool:
        return not self.proof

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


class _PieceEdit(NamedTuple):
    old: Piece | None
    new: Piece | None
    reasons: tuple[str, ...] = ()
    proof: str = ""


def changed_claims(
    base: ThreatModel | None, head: ThreatModel | None, code: CodeChange | None = None
) -> tuple[ClaimChange, ...]:
    """The riskiest first. None stands for a side that has no model. Only `code` can prove a rename."""
    if base and head:
        changes = _with_header(base, head, list(_prose_changes(Versions(base, head, code))))
        changes += _newly_vouched_for(base, head, changes)
        changes += _sidecar_changes(base, head, changes)
    else:
        pairs = pair_claims(base.claims if base else (), head.claims if head else ())
        changes = [_change(before, after) for before, after in pairs]
    return tuple(sorted(changes, key=lambda one: (bool(one.proof), one.effect.rank, one.claim.place)))


def _change(before: Claim | None, after: Claim | None, reasons: Iterable[str] = ()) -> ClaimChange:
    effect, is_sure, signs = direction_of(before, after)
    was, now = (claim.text if claim else "" for claim in (before, after))
    touches = (before,) if before else ()
    return ClaimChange(before, after, effect, is_sure, (*reasons, *signs), was=was, now=now, touches=touches)


def _proven(change: ClaimChange, proof: str) -> ClaimChange:
    effect = EditEffect.CLOSES_LESS if proof == DELETED_WHOLE else EditEffect.NEUTRAL
    return replace(change, effect=effect, is_sure=True, reasons=(proof,), proof=proof)


def _prose_changes(versions: Versions) -> Iterator[ClaimChange]:
    base, head = versions.base, versions.head
    groups: dict[tuple[Claim | None, Claim | None], list[_PieceEdit]] = defaultdict(list)
    for edit in _piece_edits(versions):
        groups[_claims_of(edit, versions)].append(edit)
    deleted = {
        before for before, after in groups if before and not after and is_deleted_whole(before, versions)
    }
    gone = {piece for claim in deleted for piece in base.parts[claim]}
    for (before, after), edits in groups.items():
        old, new = [one.old for one in edits if one.old], [one.new for one in edits if one.new]
        # One block can hold a run of claims, and all of them must be gone with it.
        is_deleted = before in deleted and all(one.closes for piece in old for one in base.claims_at(piece))
        if not after and not is_deleted and all(heads_only(piece, gone, base) for piece in old):
            continue
        reasons = dict.fromkeys(reason for edit in edits for reason in edit.reasons)
        change = replace(
            _change(before, after, reasons or ["reworded"] * bool(before and after)),
            noun=_noun((new or old)[0], head if new else base),
            was=" ".join(piece.text for piece in old),
            now=" ".join(piece.text for piece in new),
            touches=_touched(before, old, new, versions),
        )
        is_mixed = len(edits) > 1 or reasons.keys() - {"reworded"}
        if before and is_mixed and change.effect is EditEffect.CLOSES_LESS:
            change = replace(change, effect=EditEffect.CLOSES_MORE, is_sure=False)
        if is_deleted or all(edit.proof for edit in edits):
            change = _proven(change, DELETED_WHOLE if is_deleted else edits[0].proof)
        yield change


def _piece_edits(versions: Versions) -> Iterator[_PieceEdit]:
    for old in versions.base.pieces:
        if not (new := versions.twin.get(old)):
            yield _PieceEdit(old, None, proof=proof_of(old, None, versions))
            continue
        signs = {
            "reworded": old.words != new.words,
            "moved": old in versions.moved,
            "refers to something else": versions.points_elsewhere(old),
            "its quotation is now found": _is_newly_vouched_for(old, new, versions),
            "set in another form": old.key[0] is not new.key[0] or _is_tagged_otherwise(old, new, versions),
        }
        if reasons := tuple(reason for reason, holds in signs.items() if holds):
            yield _PieceEdit(
                old, new, reasons, proof_of(old, new, versions) if reasons == ("reworded",) else ""
            )
    for new in versions.unpaired(versions.head):
        yield _PieceEdit(None, new, proof=proof_of(None, new, versions))


def _is_tagged_otherwise(old: Piece, new: Piece, versions: Versions) -> bool:
    """A tag that is shown as code has the same words, and vouches for nothing."""
    if old.words != new.words or old.text.count("`") == new.text.count("`"):
        return False
    was, now = versions.base.claims_at(old), versions.head.claims_at(new)
    return [(one.provenance, one.closes) for one in was] != [(one.provenance, one.closes) for one in now]


def _is_newly_vouched_for(old: Piece, new: Piece, versions: Versions) -> bool:
    """A claim closes nothing while the file that it quotes lacks the words, so that file can be the edit."""
    was, now = (
        [one for one in claims if one.closes and one.provenance and one.provenance.misquotes]
        for claims in (versions.base.claims_at(old), versions.head.claims_at(new))
    )
    return len(now) < len(was) and old.words == new.words


def _claims_of(edit: _PieceEdit, versions: Versions) -> tuple[Claim | None, Claim | None]:
    """The claim that the edit is in, on each side. An added or removed part is an edit of the whole."""
    base, head = versions.base, versions.head
    was = base.claims_at(edit.old) if edit.old else []
    now = head.claims_at(edit.new) if edit.new else []
    if len(was) > 1 or len(now) > 1:
        texts = {claim.text for claim in was} & {claim.text for claim in now}
        was, now = ([one for one in claims if one.text not in texts] or claims for claims in (was, now))
    if not edit.old and now:
        was = _rest_of(now[0], head, base, versions)
    if not edit.new and was:
        now = _rest_of(was[0], base, head, versions)
    was = was or ([_as_claim(edit.old, base)] if edit.old else [])
    now = now or ([_as_claim(edit.new, head)] if edit.new else [])
    return next(iter(was), None), next(iter(now), None)


def _rest_of(claim: Claim, side: Version, other: Version, versions: Versions) -> list[Claim]:
    twin = next(filter(None, map(versions.twin.get, side.parts[claim])), None)
    return (other.claims_at(twin) or [_as_claim(twin, other)]) if twin else []


def _as_claim(piece: Piece, side: Version) -> Claim:
    place = side.model.place(piece.block.line, piece.block.end_line)
    section = next((one for one in side.model.sections if piece.block.line in one.lines), None)
    heading = next((one.text for one in piece.ancestors if one.shape is PieceKind.HEADING), "")
    text = piece.text
    role, reference = (section.role, section.reference) if section else (None, heading)
    return Claim(role, text, place, section=reference)


def _noun(piece: Piece, side: Version) -> str:
    claims = side.claims_at(piece)
    if any(claim.disposition or not claim.aside for claim in claims) and not piece.introduces:
        return ""
    if piece.shape is PieceKind.TEXT and piece.is_paragraph and side.dependents[piece]:
        return "lead-in"
    return "" if side.licenses(piece) else _NOUNS.get(piece.shape, "passage")


def _touched(
    before: Claim | None, old: Sequence[Piece], new: Sequence[Piece], versions: Versions
) -> tuple[Claim, ...]:
    base, head = versions.base, versions.head
    beneath = (
        *(one for piece in old for one in (piece, *base.dependents[piece])),
        *(versions.twin.get(one) for piece in new for one in (*head.dependents[piece], *_items_above(piece))),
    )
    claims = (claim for piece in beneath if piece for claim in base.claims_at(piece))
    return tuple(dict.fromkeys(filter(None, (before, *claims))))


def _items_above(piece: Piece) -> Iterator[Piece]:
    """What is nested in an item is a part of it, however it is read."""
    return (one for one in piece.ancestors if one.shape is PieceKind.TEXT)


def _newly_vouched_for(
    base: ThreatModel, head: ThreatModel, told: Sequence[ClaimChange]
) -> list[ClaimChange]:
    """A claim that only escalated for a false quotation closes once the quoted file is edited to fit."""
    misquoting = {one.id: one for one in base.closing_claims if one.provenance and one.provenance.misquotes}
    edited = {one.after for one in told if one.needs_review}
    reasons = ("its quotation is no longer found to be false",)
    return [
        replace(
            _change(misquoting[one.id], one), effect=EditEffect.CLOSES_MORE, is_sure=True, reasons=reasons
        )
        for one in head.closing_claims
        if one.id in misquoting and one not in edited and not (one.provenance and one.provenance.misquotes)
    ]


def _with_header(base: ThreatModel, head: ThreatModel, changes: list[ClaimChange]) -> list[ClaimChange]:
    """The policy and the status can be set in a comment, where no word shows it."""
    for before, after, direction in _header_changes(base, head):
        stated = (one for one in changes if one.after and one.after.place.path == after.place.path)
        edit = next((one for one in stated if one.claim.place.covers(after.place.line)), None)
        if edit:
            changes.remove(edit)
            if direction.effect is EditEffect.CLOSES_LESS and not is_slight(edit.was, edit.now):
                direction = Direction(reasons=direction.reasons)
        edit = edit or _change(before, after)
        changes.append(replace(edit, **direction._asdict(), proof="", moves_the_gate=True))
    return changes


def _header_changes(base: ThreatModel, head: ThreatModel) -> Iterator[tuple[Claim, Claim, Direction]]:
    if base.policy is not head.policy:
        before, after = (_header(one, "Triage policy", one.policy, one.policy_line) for one in (base, head))
        yield before, after, _towards(head.policy, base.policy)
    if base.status is not head.status:
        before, after = (_header(one, "Status", one.status, one.status_line) for one in (base, head))
        was_settled, is_settled = (one.status in (None, ModelStatus.ACCEPTED) for one in (base, head))
        has_untagged = any(claim.closes and not claim.provenance for claim in head.claims)
        is_sure = has_untagged and is_settled != was_settled
        effect = EditEffect.CLOSES_LESS if is_sure and was_settled else EditEffect.CLOSES_MORE
        yield before, after, Direction(effect, is_sure, (f"was {base.status or 'not stated'}",))


def _header(model: ThreatModel, name: str, value: str | None, line: int | None) -> Claim:
    return Claim(Role.HEADER, f"{name}: {value or 'not stated'}", model.place(line or 1))


def _towards(policy: Policy, earlier: Policy | None) -> Direction:
    effect = EditEffect.CLOSES_MORE if policy is Policy.RELAXED else EditEffect.CLOSES_LESS
    return Direction(effect, is_sure=True, reasons=(f"was {earlier}",))


def _sidecar_changes(
    base: ThreatModel, head: ThreatModel, of_prose: Sequence[ClaimChange]
) -> list[ClaimChange]:
    """Less those that only follow an edit of the prose. A sidecar that comes restates it."""
    on_base, on_head = links_of(base), links_of(head)
    if not on_base or not on_head or on_base.sidecar.fields == on_head.sidecar.fields:
        return []
    old, new = on_base.sidecar, on_head.sidecar
    was, now = sidecar_claims(on_base), sidecar_claims(on_head)
    told = {(claim, one.needs_review) for one in of_prose for claim in (one.before, one.after) if claim}
    changes = []
    for before, after in pair_claims(list(was), list(now)):
        change = _change(before, after)
        if before and after and is_reworded(before, after):
            change = replace(change, reasons=change.reasons or ("reworded",))
        elif before and after and not change.reasons:
            continue
        if before and before.closes and not after:
            change = _proven(change, DELETED_WHOLE)
        sources = (before and was[before], after and now[after])
        if told.isdisjoint((source, change.needs_review) for source in sources):
            changes.append(replace(change, touches=tuple(filter(None, sources[:1]))))
    if not any(one.needs_review for one in of_prose):
        settings = zip(setting_claims(old), setting_claims(new), strict=True)
        changes += [_change(*pair, ["reworded"]) for pair in settings if is_reworded(*pair)]
    if new.triage_policy and new.triage_policy is not old.triage_policy and base.policy is head.policy:
        direction = _towards(new.triage_policy, old.triage_policy)
        changes.append(replace(_change(policy_claim(old), policy_claim(new)), **direction._asdict()))
    return changes
