"""The side that an entry takes, by its own opening or by the words above it."""

from tmbot.model.cues import Cue, cues_in, first_cue, is_conditional
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.outline import Part
from tmbot.model.titles import takes_both_sides
from tmbot.model.vocabulary import BY_ROLE, Role
from tmbot.text.sentences import sentences

HEAD = 140  # characters in which an entry says what it is about


def heading_cue(part: Part) -> Cue | None:
    """The side that the nearest subheading takes, or the sentence that leads into its siblings."""
    for above in part.lineage:
        if above.own_role not in (None, Role.INPUTS):  # "Trusted inputs" has a role and takes a side
            break
        if takes_both_sides(above.title):
            break
        if cue := first_cue(above.title):
            return cue
        last = above.blocks[-1].text if above is not part and above.blocks else ""
        if "following" in last[:HEAD] and (cue := first_cue(last)):
            return cue
    return None


def list_cue(entry: Entry) -> Cue | None:
    """The side that the words above a list take. The last words before the list count most."""
    if not entry.introduction:
        return first_cue(entry.caption)
    cues = cues_in(entry.introduction.text)
    last = cues_in(sentences(entry.introduction.text)[-1])
    if last and not any(cue.closes for cue in last) and entry.introduction.text.endswith(":"):
        return last[-1]
    if entry.part.role in BY_ROLE and any(cue.closes for cue in cues):
        usual = BY_ROLE[entry.part.role]
        return next(cue for cue in cues if cue.closes) if usual.closes or len(cues) == 1 else None
    return cues[-1] if cues else first_cue(entry.caption)


def opening_of(entry: Entry) -> str:
    """Its first sentence, and its second too if the first only names it."""
    named = bool(entry.first.lead) or entry.first.kind is BlockKind.HEADING
    return " ".join(sentences(entry.text)[: 1 + named])


def says_it_is_in_scope(entry: Entry) -> bool:
    opening = opening_of(entry)
    return first_cue(opening) in (Cue.IN_SCOPE, Cue.VULNERABILITY) and not is_conditional(opening)
