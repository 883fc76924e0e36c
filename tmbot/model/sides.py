"""The side that is taken for an entry by the words above it: its label, lead-in, caption and headings."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from tmbot.base.text import shorten
from tmbot.model.cues import Cue, cues_in, first_cue, is_conditional
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.outline import Part
from tmbot.model.titles import takes_both_sides
from tmbot.model.vocabulary import BY_ROLE, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences
from tmbot.text.words import has_negation


class ListKind(Enum):
    """What a title of a free-form model says that the entries under it are, where it states no verdict."""

    DEFENCES = auto()
    THREATS = auto()
    ASSUMPTIONS = auto()
    INVENTORY = auto()  # assets, parts and plans: nothing above it speaks for them


Side = Cue | ListKind


class Above(NamedTuple):
    side: Side
    why: str
    asks: bool = False  # "What is a vulnerability?" is answered with what is none, too


# The first that fits wins, so "recommended mitigations" are no defences.
_TITLES: tuple[tuple[Side, str], ...] = (
    (
        ListKind.INVENTORY,
        """
        computing base, tcb, future|roadmap|todo|recommend*, =planned|proposed|suggested|required|yet,
        next steps, to implement|add|do|consider|fix, to be, known|open vulnerability|risk|weakness|gap|issue,
        operator|user|deployer|deployment|operational|external control|mitigation|hardening|guidance
        """,
    ),
    (
        Cue.NOT_PROVIDED,
        """
        limitation|caveat|tradeoff, trade off, known =limits, =residual|accepted $,
        residual|accepted risk|threat|weakness|gap, risk acceptance,
        not ... address|do|stop $, not =addressed, is not $, non claim|objective|guarantee, we accept $
        """,
    ),
    (Cue.NOT_A_VULNERABILITY, "not =bugs"),
    (ListKind.ASSUMPTIONS, "=assumptions|assumes|assume"),
    (Cue.EXCLUDED, "deprioriti*, =exclusions, =excluded|rejected|dismissed $, =excluded threat|attack|risk"),
    (Cue.TRUSTED, "=trust =roots|anchors, =roots of trust"),
    (
        ListKind.INVENTORY,
        """
        =assets|actors|personas|architecture|components|diagram|testing|tests|compliance $, checklist,
        ^ verification|maintenance|monitoring|conclusion, ^ review $, open item, follow up,
        data flow, attack vector|surface $, ^ impact|likelihood|description|evidence $
        """,
    ),
    (Cue.VULNERABILITY, "^ =vulnerabilities|covered $"),
    (
        ListKind.THREATS,
        """
        =threats|stride, threat analysis|catalog|catalogue|scenario|register|enumeration|matrix,
        abuse|attack case|scenario|story|tree, ^ =attacks|risks $,
        ^ spoofing|tampering|repudiation, ^ information disclosure, ^ elevation of privilege
        """,
    ),
    (
        ListKind.DEFENCES,
        """
        =mitigations|mitigated|defenses|defences|protections|safeguards|countermeasures|controls,
        =invariants|guarantees|assurances, ^ mitigation|defense|defence|countermeasure|control|invariant $,
        security =requirements|measures|features|mechanisms|boundaries
        """,
    ),
)
_CONJUNCTION = r" (?:and|&|vs\.?|versus) |, "
_POINTS_DOWN = "=following|below|these"
_SHORT = 6  # words in a lead-in that is no more than a title


@lru_cache(maxsize=256)
def side_of_title(title: str) -> Side | None:
    """The side of a heading, a caption or a label. "Controls and caveats" names both, and has neither."""
    if takes_both_sides(title):
        return None
    sides = [first_cue(piece) or _named_side(piece) for piece in re.split(_CONJUNCTION, title)]
    if ListKind.ASSUMPTIONS in sides and len(set(sides)) > 1:
        # "Scope and assumptions" is mostly scope, and "Assumptions and limitations" all limits.
        others = [side for side in sides if side is not ListKind.ASSUMPTIONS]
        return others[0] if all(map(closes, others)) else None
    named = [side for side in sides if side not in (None, ListKind.INVENTORY)]
    if len(set(map(closes, named))) > 1:
        return ListKind.INVENTORY
    return first_cue(title) or next(filter(None, (*named, *sides)), None)


def closes(side: Side | None) -> bool:
    return isinstance(side, Cue) and side.closes


def side_above(entry: Entry) -> Above | None:
    """In a free-form model: the nearest words above the entry that say what it is."""
    nearest = (entry.introduction and _side_of_lead_in(entry.introduction)) or side_of_title(entry.caption)
    heading = heading_side(entry.part)
    overruled = heading and (closes(heading.side) or heading.side is ListKind.INVENTORY)
    if nearest is None or (overruled and isinstance(nearest, ListKind)):
        return heading
    return Above(nearest, "the words above its list say so")


@lru_cache(maxsize=64)
def heading_side(part: Part) -> Above | None:
    """A verdict in a heading holds for all that is under it, whatever its subheadings list."""
    listing = None
    for above in part.lineage:
        side = side_of_title(above.title) or _leads_into_subsections(above, part)
        found = (
            Above(side, f"it stands under “{shorten(above.title, 80)}”", _asks(above.title)) if side else None
        )
        if isinstance(side, Cue):
            return found if side.closes or not listing or listing.side is not ListKind.INVENTORY else listing
        if above is part or not (above.is_title or side is ListKind.ASSUMPTIONS):
            listing = listing or found
        if above.own_role or takes_both_sides(above.title):
            break
    return listing


def heading_cue(part: Part) -> Cue | None:
    """The side that the nearest subheading takes, or the sentence that leads into its siblings."""
    for above in part.lineage:
        if above.own_role not in (None, Role.INPUTS):  # "Trusted inputs" has a role and takes a side
            break
        if takes_both_sides(above.title):
            break
        if cue := first_cue(above.title) or _leads_into_subsections(above, part):
            return cue
    return None


def list_cue(entry: Entry) -> Cue | None:
    """The side that the words above a list take. The last words before the list count most."""
    if not entry.introduction:
        return first_cue(entry.caption)
    cues = cues_in(entry.introduction.text)
    last = cues_in(entry.introduction.sentences[-1])
    if last and not any(cue.closes for cue in last) and entry.introduction.text.endswith(":"):
        return last[-1]
    if entry.part.role in BY_ROLE and any(cue.closes for cue in cues):
        usual = BY_ROLE[entry.part.role]
        return next(cue for cue in cues if cue.closes) if usual.closes or len(cues) == 1 else None
    return cues[-1] if cues else first_cue(entry.caption)


def opening_of(entry: Entry) -> str:
    """Its first sentence, and its second too if the first only names it."""
    named = bool(entry.first.lead) or entry.first.kind is BlockKind.HEADING
    return " ".join(entry.sentences[: 1 + named])


def says_it_is_in_scope(entry: Entry) -> bool:
    if entry.first.kind is BlockKind.HEADING and contains_phrase(entry.part.title, "in scope $"):
        return first_cue(entry.part.title) is Cue.IN_SCOPE
    opening = opening_of(entry)
    return first_cue(opening) in (Cue.IN_SCOPE, Cue.VULNERABILITY) and not is_conditional(opening)


@lru_cache(maxsize=1)  # it is asked about for each entry of its list
def _side_of_lead_in(lead_in: Entry) -> Side | None:
    """Only a sentence that points at the list speaks for it. With no cue, the last is read as a title."""
    *earlier, last = lead_in.sentences
    refers_back = contains_phrase(last, "^ this|these|they|namely|specifically, example")
    pointing = (one for one in reversed(earlier) if refers_back or contains_phrase(one, _POINTS_DOWN))
    if cues := next(filter(None, map(cues_in, (last, *pointing))), None):
        return cues[-1]
    is_short = len(last.split()) <= _SHORT
    side = side_of_title(last) if is_short or last.endswith(":") else None
    return side if is_short or side is not ListKind.INVENTORY else None


def _asks(title: str) -> bool:
    return title.endswith("?") or contains_phrase(title, "^ what|which|when|how")


def _named_side(title: str) -> Side | None:
    side = next((side for side, phrases in _TITLES if contains_phrase(title, phrases)), None)
    is_denied = isinstance(side, ListKind) and has_negation(title)
    return ListKind.INVENTORY if is_denied else side


def _leads_into_subsections(above: Part, part: Part) -> Cue | None:
    return _cue_of_following(above.blocks[-1].text) if above is not part and above.blocks else None


@lru_cache(maxsize=8)
def _cue_of_following(paragraph: str) -> Cue | None:
    first = sentences(paragraph)[0]
    return first_cue(first) if "following" in first else None
