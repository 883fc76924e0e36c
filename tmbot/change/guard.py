"""The edits that touch what a maintainer's rulings rest on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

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
    followed = cache(lambda weighed: successors(weighed, base.passages))
    resting: dict[Claim, set[str]] = defaultdict(set)
    for ruling in rulings if unproven else ():
        if ruling.standing is RulingKind.RATIFIED:
            for cited in ruling.claims:
                for claim in _heirs(cited, followed(ruling.weighed_against), base):
                    resting[claim].add(ruling.id)
    return tuple(
        GuardedEdit(edit, tuple(sorted(ids)))
        for edit in unproven
        if (ids := {name for claim in edit.touches for name in resting.get(claim, ())})
    )


def _heirs(cited: Claim, followed: Mapping[Claim, Claim], base: ThreatModel) -> list[Claim]:
    """What it has become, with any part that was split from it.

    If it has been rewritten past recognition, that may be any claim that is new in its section.
    """
    successor = followed.get(cited)
    if successor and successor.fingerprint == cited.fingerprint:
        return [successor]
    known = set(followed.values())
    new = [one for one in base.claims if one.role is cited.role and one not in known]
    alike = [one for one in new if len(topic(one.text) & topic(cited.text)) >= _FEWEST_SHARED]
    return [successor, *alike] if successor else alike or [one for one in new if one.disposition]
