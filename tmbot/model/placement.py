"""The disposition that an entry has from where it stands: its section, and the words above it."""

from collections.abc import Mapping

from tmbot.model.cues import Cue, cues_in, first_cue, without_premise
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.fields import field
from tmbot.model.outline import Outline
from tmbot.model.sides import HEAD, heading_cue, list_cue, opening_of, says_it_is_in_scope
from tmbot.model.vocabulary import BY_ROLE, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_BY_CUE: Mapping[Cue | None, Disposition] = {
    Cue.TRUSTED: Disposition.TRUSTED_INPUT,
    Cue.NOT_PROVIDED: Disposition.PROPERTY_DISCLAIMED,
    Cue.EXCLUDED: Disposition.UNSUPPORTED_COMPONENT,
    Cue.NOT_A_VULNERABILITY: Disposition.KNOWN_NON_FINDING,
    Cue.VULNERABILITY: Disposition.VALID,
    Cue.IN_SCOPE: Disposition.VALID,
}
_UNSUPPORTED = (
    "dev only, development only, dev test, debug only, test only, testing only, discouraged, unsupported, "
    "not supported|recommended, not for production, dangerous"
)
_UNDECIDED = "=ruling, confirm, candidate, tbd, undecided, to be decided"
_LACKS = "cannot, can not, not have, =excluded, not assumed"
_PEOPLE = "user|application|operator|caller|developer|you must"


def by_position(entry: Entry, fields: Mapping[str, str], outline: Outline) -> Disposition | None:
    role = entry.part.role
    if role is Role.ADVERSARIES:
        return Disposition.ADVERSARY_NOT_IN_SCOPE if _is_excluded_adversary(entry) else None
    if role is Role.BUILD_VARIANTS:
        return Disposition.NON_DEFAULT_BUILD if _is_unsupported_variant(entry, fields) else None
    if role is Role.PROPERTIES_PROVIDED:
        return _of_property(entry, fields)
    if role is Role.DEPENDENCIES and not outline.is_sorted:  # it may be a mere inventory
        return _of_listed(entry, Disposition.DEPENDENCY_CONTRACT) if _of_free_text(entry) else None
    if usual := BY_ROLE.get(role):
        return _of_listed(entry, usual)
    if not outline.is_sorted and role is not Role.DOWNSTREAM:
        return _of_free_text(entry)
    cue = list_cue(entry) or first_cue(entry.first.lead)
    if role is Role.SCOPE and cue is Cue.EXCLUDED:
        return Disposition.UNSUPPORTED_COMPONENT
    if role is Role.INPUTS and (cue or first_cue(opening_of(entry)[:HEAD])) is Cue.TRUSTED:
        return None if "attacker" in entry.text or "untrusted" in entry.text else Disposition.TRUSTED_INPUT
    return None


def _is_excluded_adversary(entry: Entry) -> bool:
    introduction = sentences(entry.introduction.text[-HEAD:])[-1] if entry.introduction else ""
    if contains_phrase(entry.first.lead, _LACKS) or contains_phrase(introduction, _LACKS):
        return True
    label = entry.text[:40].rpartition(":")[0]
    cue = first_cue(entry.first.lead or label) or list_cue(entry) or heading_cue(entry.part)
    if cue is None and not contains_phrase(
        f"{entry.first.lead} {entry.part.title}", "primary, secondary, tertiary, goal, capability"
    ):
        cues = cues_in(entry.text)
        return bool(cues) and {Cue.EXCLUDED, Cue.TRUSTED}.issuperset(cues) and not entry.is_paragraph
    return cue is not None and cue.closes


def _is_unsupported_variant(entry: Entry, fields: Mapping[str, str]) -> bool:
    stance = field(fields, "stance, ^ support|status")
    said = stance or entry.text
    phrases = f"{_UNSUPPORTED}, voids, ^ no $" if stance else _UNSUPPORTED
    if (
        "?" in said
        or contains_phrase(said, _UNDECIDED)
        or (stance and contains_phrase(stance, "^ =supported"))
    ):
        return False
    return (
        any(contains_phrase(sentence, phrases) for sentence in sentences(said)[:4])
        or heading_cue(entry.part) is Cue.EXCLUDED
    )


def _of_property(entry: Entry, fields: Mapping[str, str]) -> Disposition | None:
    cue = (
        list_cue(entry)
        or heading_cue(entry.part)
        or first_cue(sentences(entry.text[:HEAD])[0].partition(";")[0])
    )
    denied = cue in (Cue.NOT_PROVIDED, Cue.EXCLUDED, Cue.NOT_A_VULNERABILITY)
    if denied and field(fields, "violation, symptom") is None:
        return Disposition.PROPERTY_DISCLAIMED
    return Disposition.VALID if _stands_as_entry(entry) else None


def _of_listed(entry: Entry, usual: Disposition) -> Disposition | None:
    """An entry of a section that exists to list exclusions, or misuses."""
    if not _stands_as_entry(entry):
        return None
    cue = list_cue(entry) or (None if entry.first.kind is BlockKind.HEADING else heading_cue(entry.part))
    if not usual.closes:
        dismissed = cue in (Cue.NOT_A_VULNERABILITY, Cue.EXCLUDED) and not entry.part.own_role
        return Disposition.KNOWN_NON_FINDING if dismissed else usual
    if cue in (Cue.IN_SCOPE, Cue.VULNERABILITY) or says_it_is_in_scope(entry):
        return None
    # A list of the attacks that such software meets disclaims them only if it says so.
    subheading = "" if entry.part.own_role else entry.part.title
    headings = (entry.first.lead, entry.introduction.text if entry.introduction else "", subheading)
    lists_attacks = any(
        contains_phrase(heading, "known attack classes, known classes") for heading in headings
    )
    return None if lists_attacks and not any(map(cues_in, headings)) else usual


def _of_free_text(entry: Entry) -> Disposition | None:
    """Where no role says what an entry is for, the words above it do, or else its own."""
    above = list_cue(entry) or heading_cue(entry.part)
    if above is None:
        return _of_own_words(entry)
    own = first_cue(opening_of(entry))
    if above.closes:
        return None if says_it_is_in_scope(entry) else _BY_CUE[above]
    if entry.part.role is Role.SCOPE or (own is not None and own not in (Cue.IN_SCOPE, Cue.VULNERABILITY)):
        return None
    return _BY_CUE.get(above)


def _of_own_words(entry: Entry) -> Disposition | None:
    # A long paragraph that excludes something in passing is mostly about what it does not exclude.
    opening = " ".join(sentences(entry.text)[:2])
    cues = cues_in(without_premise(opening))
    if not cues or "?" in opening or "otherwise" in opening:
        return None
    if all(cue.closes for cue in cues):
        if cues == (Cue.TRUSTED,) and Cue.UNTRUSTED in cues_in(entry.text) and entry.is_paragraph:
            return None  # it describes a boundary, from both sides
        # The reason says more than the verdict: "is trusted, so that is out of scope".
        return next(disposition for cue, disposition in _BY_CUE.items() if cue in cues)
    is_promise = cues[0] is Cue.VULNERABILITY and not contains_phrase(opening, _PEOPLE)
    return Disposition.VALID if is_promise else None


def _stands_as_entry(entry: Entry) -> bool:
    """Beside a list, a paragraph is commentary unless it has a lead, a tag or a side of its own."""
    if not entry.is_paragraph or entry.first.lead or entry.own_provenance:
        return True
    if not entry.part.has_list:
        return True
    cue = first_cue(entry.text)
    return cue is not None and cue.closes == BY_ROLE[entry.part.role].closes
