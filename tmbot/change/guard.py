"""The edits that touch what a maintainer's rulings rest on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from tmbot.base.place import Place
from tmbot.change.claims import ClaimChange
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.model.claim import Claim
from tmbot.model.matching import successors
from tmbot.model.threat_model import ThreatModel
from tmbot.text.words import topic

_FEWEST_SHARED = 2  # words, between a claim and what was written in its place


@dataclass(frozen=True)
class GuardedEdit:
    """An edit of a ratified claim, or of its context, that is not proven harmless."""

    edit: ClaimChange
    ids: tuple[str, ...]  # of the past reports whose rulings rest on it

    @property
    def place(self) -> Place:
        """On the base, if the edit leaves nothing to point at."""
        return self.edit.claim.place


def guarded_edits(
    edits: Sequence[ClaimChange], base: ThreatModel, rulings: Iterable[StoredRuling]
) -> tuple[GuardedEdit, ...]:
    """A ruling guards whatever its claim has become on the base, however stale that has made it."""
    unproven = [edit for edit in edits if edit.needs_review]
    followed = cache(partial(_followed, base))
    resting: dict[Claim, set[str]] = defaultdict(set)
    for ruling in rulings if unproven else ():
        if ruling.standing is RulingKind.RATIFIED:
            for claim in filter(None, map(followed(ruling.weighed_against).get, ruling.claims)):
                resting[claim].add(ruling.id)
    return tuple(
        GuardedEdit(edit, tuple(sorted(ids)))
        for edit in unproven
        if (ids := {name for claim in edit.touches for name in resting.get(claim, ())})
    )


def _followed(base: ThreatModel, weighed: Sequence[Claim]) -> dict[Claim, Claim]:
    """A claim that has been rewritten past recognition is the likest of those that are new in its section."""
    followed = successors(weighed, base.passages)
    known = set(followed.values())
    for old in weighed:
        if old not in followed:
            new = (one for one in base.claims if one.role is old.role and one not in known)
            shared = {one: len(topic(one.text) & topic(old.text)) for one in new}
            if shared and max(shared.values()) >= _FEWEST_SHARED:
                followed[old] = max(shared, key=shared.__getitem__)
    return followed
