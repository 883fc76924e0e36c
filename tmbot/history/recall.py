"""What a remembered ruling means for the model as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tmbot.base.certainty import Certainty
from tmbot.base.shapes import as_choice
from tmbot.base.text import fold
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.history.score import RulingState
from tmbot.model.claim import Claim
from tmbot.model.matching import is_reworded, lost_components, pair_claims, without_numbering
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.text.words import words
from tmbot.triage.llm_prompt import Listing
from tmbot.triage.reading import Match, Reading, Report
from tmbot.triage.router import route


@dataclass(frozen=True)
class Changes:
    """How the model differs from the one that a ruling or a reading was weighed against."""

    model: ThreatModel
    before: Sequence[Claim]
    successors: Mapping[Claim, Claim]
    unweighed: frozenset[Claim]  # new or edited
    exclusions: Mapping[str, Claim]  # what has newly been put out of scope, by its folded name
    weakened: frozenset[Disposition]  # of the claims that are gone or edited

    @classmethod
    def since(cls, before: Sequence[Claim], model: ThreatModel) -> "Changes":
        pairs = pair_claims(before, model.claims)
        excluded_before = _exclusions(before)
        return cls(
            model,
            before,
            successors={old: new for old, new in pairs if old and new},
            unweighed=frozenset(
                new for old, new in pairs if new and new.disposition and not (old and _is_intact(old, new))
            ),
            exclusions={
                name: claim
                for name, claim in _exclusions(model.claims).items()
                if name not in excluded_before
            },
            weakened=frozenset(
                old.disposition for old, new in pairs if old and old.disposition and not _is_intact(old, new)
            ),
        )

    @cached_property
    def reframed(self) -> frozenset[Claim]:
        """Those that a reader would now be shown under another lead-in, or beside other background."""
        was, now = _background(self.before), _background(Listing.whole(self.model).claims)
        return frozenset(
            new
            for old, new in self.successors.items()
            if new.disposition
            and (_gist(old.context), was[old.section]) != (_gist(new.context), now[new.section])
        )

    @cached_property
    def unweighed_closers(self) -> frozenset[Claim]:
        return frozenset(claim for claim in self.unweighed if claim.closes)

    @cached_property
    def open_without_backing(self) -> frozenset[Claim]:
        """Without its backing any close may win. The other properties were seen, and not chosen."""
        return self.unweighed.union(claim for claim in self.model.claims if claim.closes)


@dataclass(frozen=True)
class AppliedRuling:
    """The part of a reading that is remembered, and the claims on which a reader still has a say."""

    reading: Reading = field(default_factory=Reading)
    ruling_state: RulingState | None = None
    note: str = ""
    open_claims: frozenset[Claim] | None = None  # None: all of them

    @property
    def needs_reader(self) -> bool:
        return self.open_claims is None or bool(self.open_claims)


def joined(
    kept: Reading, open_claims: frozenset[Claim] | None, fresh: Reading, model: ThreatModel
) -> Reading:
    """What was settled before, with what a fresh reading says of the claims that were not."""
    if open_claims is None or fresh.failure:
        return fresh
    if fresh.bare_label:
        # It cites nothing, so it counts only if a claim that is still open could have licensed it.
        said = route(model, fresh).disposition
        return fresh if said is None or any(claim.disposition is said for claim in open_claims) else kept
    applies = tuple(match for match in fresh.applies if match.claim in open_claims)
    exposed_to = tuple(match for match in fresh.exposed_to if match.claim in open_claims)
    both = replace(kept, exposed_to=(*kept.exposed_to, *exposed_to), notes=(*kept.notes, *fresh.notes))
    if kept.bare_label and not applies:
        return both
    weaker = fresh.certainty if kept.certainty.outranks(fresh.certainty) else kept.certainty
    return replace(both, applies=(*kept.applies, *applies), bare_label="", certainty=weaker)


def recall(ruling: StoredRuling, report: Report, changes: Changes) -> AppliedRuling:
    if ruling.claims:
        applied = _follow(ruling, report, changes)
    elif ruling.disposition:
        applied = _bare(ruling, changes)
    else:
        applied = AppliedRuling()
    if ruling.standing is RulingKind.RATIFIED:
        return applied
    ruling_state = RulingState.CONTESTED if ruling.standing is RulingKind.CONTESTED else RulingState.ACCEPTED
    return replace(applied, ruling_state=ruling_state, note=ruling.reason)


def _follow(ruling: StoredRuling, report: Report, changes: Changes) -> AppliedRuling:
    fates = [(old, changes.successors.get(old)) for old in ruling.claims]
    losses = [_loss(old, new, report, changes) for old, new in fates]
    kept = [(old, new) for (old, new), loss in zip(fates, losses, strict=True) if new and not loss]
    if not kept:
        turned = Reading(tuple(match for old, new in fates for match in _turned(old, new, report, changes)))
        still_open = changes.open_without_backing.difference(new for _, new in fates)
        return AppliedRuling(turned, RulingState.LOST, " ".join(losses), still_open)
    evidence = f"A maintainer ratified it. {ruling.reason}".strip()
    changed = [new for old, new in kept if not _is_intact(old, new)]
    # That a changed claim still does what it did is tmbot's guess, and no longer the maintainer's word.
    reading = Reading(
        tuple(
            Match(new, evidence, Certainty.GUESSED if new in changed else Certainty.CONFIRMED)
            for _, new in kept
        )
    )
    notes = [*filter(None, losses), *(f"“{new.title}” has changed since the ruling." for new in changed)]
    ruling_state = RulingState.STALE if notes else RulingState.RATIFIED
    return AppliedRuling(reading, ruling_state, " ".join(notes) or ruling.reason, changes.unweighed_closers)


def _bare(ruling: StoredRuling, changes: Changes) -> AppliedRuling:
    disposition = as_choice(ruling.disposition, Disposition)
    if disposition is Disposition.VALID and disposition in changes.weakened:
        return _bare_backing(changes)
    if (disposition is None or disposition.closes) and any(each.closes for each in changes.weakened):
        note = (
            "The ruling cites no claim, and a closing claim has changed since, so the report was read again."
        )
        return AppliedRuling(ruling_state=RulingState.STALE, note=note)
    # A report with no route is waiting for a new property as much as it risks a new close.
    open_claims = changes.unweighed if disposition is Disposition.MODEL_GAP else changes.unweighed_closers
    return AppliedRuling(
        Reading(bare_label=ruling.disposition, certainty=Certainty.CONFIRMED),
        RulingState.RATIFIED,
        ruling.reason,
        open_claims,
    )


def _bare_backing(changes: Changes) -> AppliedRuling:
    """The ruling does not say which property backed the report, and one of them has gone or changed."""
    if not any(claim.disposition is Disposition.VALID for claim in changes.model.claims):
        return AppliedRuling(ruling_state=RulingState.LOST, note="The model has no property left to back it.")
    note = "The ruling cites no claim, and a property has changed since."
    return AppliedRuling(
        Reading(bare_label=Disposition.VALID), RulingState.STALE, note, changes.unweighed_closers
    )


def _turned(old: Claim, new: Claim | None, report: Report, changes: Changes) -> Iterator[Match]:
    """The closes that follow from the maintainer's own word on what covers the report."""
    if new and new.closes and not old.closes:
        yield Match(new, "It was the property that a maintainer ratified as backing this report.")
    elif exclusion := _exclusion_of(old, report, changes):
        yield Match(exclusion, "It is the component of the property that a maintainer ratified as backing.")


def _loss(old: Claim, new: Claim | None, report: Report, changes: Changes) -> str:
    """Why the claim no longer does for this report what it was ratified to do, if it does not."""
    if new is None:
        return f"“{old.title}” is no longer in the model."
    if new.closes and not old.closes:
        return f"“{old.title}” has become a closing claim."
    if new.disposition is None or (new.disposition is not old.disposition and not new.closes):
        return f"“{old.title}” no longer answers reports with {old.disposition}."
    if exclusion := _exclusion_of(old, report, changes):
        return f"{exclusion.name}, which “{old.title}” covers, is now out of scope."
    if (dropped := lost_components(old, new)) and _concerns(report, dropped, new.components, old):
        return f"“{old.title}” no longer covers {', '.join(dropped)}."
    return ""


def _background(claims: Iterable[Claim]) -> Mapping[str, set[str]]:
    """By section."""
    passages: dict[str, set[str]] = defaultdict(set)
    for claim in claims:
        if not claim.disposition:
            passages[claim.section].add(_gist(claim.text))
    return passages


def _gist(text: str) -> str:
    return fold(without_numbering(text))


def _exclusions(claims: Iterable[Claim]) -> dict[str, Claim]:
    excluding = (claim for claim in claims if claim.disposition is Disposition.UNSUPPORTED_COMPONENT)
    return {fold(claim.name): claim for claim in excluding if claim.name}


def _exclusion_of(backing: Claim, report: Report, changes: Changes) -> Claim | None:
    """The claim that has put a property's component out of scope, if the report is about that one."""
    excluded = [name for name in backing.components if fold(name) in changes.exclusions]
    remaining = [name for name in backing.components if name not in excluded]
    if excluded and not backing.closes and _concerns(report, excluded, remaining, backing):
        return changes.exclusions[fold(excluded[0])]
    return None


def _concerns(report: Report, dropped: Sequence[str], remaining: Sequence[str], old: Claim) -> bool:
    """Whether the report is about a component that was dropped, more than about any that remains."""
    said = words(report.text)

    def mentions(component: str) -> int:
        parts = set(words(component))
        return sum(word in parts for word in said)

    of_dropped, of_remaining = max(map(mentions, dropped)), max(map(mentions, remaining), default=0)
    return of_dropped > of_remaining or (len(dropped) == len(old.components) and not of_remaining)


def _is_intact(old: Claim, new: Claim | None) -> bool:
    """Which way an edit goes is not asked: any could undo the ruling."""
    if new is None or new.disposition is not old.disposition or new.tier is not old.tier:
        return False
    return not is_reworded(old, new)
