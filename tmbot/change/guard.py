"""The edits that touch what a maintainer's rulings rest on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from tmbot.base.place import Place
from tmbot.change.claims import ClaimChange
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.model.claim import Claim
from tmbot.model.matching import successors
from tmbot.model.threat_model import ThreatModel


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
    followed = cache(lambda weighed: successors(weighed, base.passages))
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
