"""The disposition that an entry has from where it stands: its section, and the words above it."""

from collections.abc import Mapping

from tmbot.model.classification import Classification
from tmbot.model.cues import Cue, Hint, cues_in, first_cue, hints_in
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.fields import field
from tmbot.model.free_form import DOUBTED, by_wording
from tmbot.model.outline import Outline
from tmbot.model.sides import (
    closes,
    heading_cue,
    list_cue,
    opening_of,
    says_it_is_in_scope,
    side_above,
    side_of_title,
)
from tmbot.model.vocabulary import BY_ROLE, Dialect, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_UNSUPPORTED = (
    "dev only, development only, dev test, debug only, test only, testing only, discouraged, unsupported, "
    "not supported|recommended, not for production, dangerous"
)
_REMARK = Classification(None, "it is a remark beside a list")
_UNDECIDED = "=ruling, confirm, candidate, tbd, undecided, to be decided"
_LACKS = "cannot, can not, not have, =excluded, not assumed"


def by_position(entry: Entry, fields: Mapping[str, str], outline: Outline) -> Classification:
    role = entry.part.role
    is_free = outline.dialect is Dialect.FREE_FORM
    if role is Role.ADVERSARIES:
        if is_free and _may_be_a_promise(entry):
            return Classification.both_ways("what an adversary cannot do may be assumed, or promised")
        if _is_excluded_adversary(entry):
            return Classification(
                Disposition.ADVERSARY_NOT_IN_SCOPE, "it names an adversary that is excluded"
            )
        return Classification(None, "it describes an adversary")
    if role is Role.BUILD_VARIANTS:
        if _is_unsupported_variant(entry, fields):
            return Classification(Disposition.NON_DEFAULT_BUILD, "it names a variant that is not supported")
        return Classification(None, "it describes a variant")
    if role is Role.PROPERTIES_PROVIDED:
        return _of_property(entry, fields, is_free)
    if role is Role.DEPENDENCIES and not outline.is_sorted and not by_wording(entry, outline).closes:
        return Classification(None, "it only lists a dependency")
    if role in BY_ROLE:
        return _of_listed(entry)
    if is_free and (role is not Role.DOWNSTREAM or closes(side_of_title(entry.part.title))):
        return by_wording(entry, outline)
    return _of_description(entry)


def _of_description(entry: Entry) -> Classification:
    """In a section that describes, only what is marked as excluded or trusted closes."""
    role = entry.part.role
    cue = list_cue(entry) or first_cue(entry.first.lead)
    if role is Role.SCOPE and cue is Cue.EXCLUDED:
        return Classification(Disposition.UNSUPPORTED_COMPONENT, "it is marked as out of scope")
    is_trusted = (
        role is Role.INPUTS and (cue or first_cue(opening_of(entry).partition(";")[0])) is Cue.TRUSTED
    )
    if is_trusted and not contains_phrase(entry.text, "attacker, untrusted"):
        return Classification(Disposition.TRUSTED_INPUT, "it names an input that is trusted")
    return Classification()


def _may_be_a_promise(entry: Entry) -> bool:
    above = f"{entry.introduction.text if entry.introduction else ''} {entry.first.lead}"
    return contains_phrase(above, "cannot, can not") and not contains_phrase(above, "assum*, scope")


def _is_excluded_adversary(entry: Entry) -> bool:
    introduction = entry.introduction.sentences[-1] if entry.introduction else ""
    if contains_phrase(entry.first.lead, _LACKS) or contains_phrase(introduction, _LACKS):
        return True
    label = entry.text[:40].rpartition(":")[0]
    cue = first_cue(entry.first.lead or label) or list_cue(entry) or heading_cue(entry.part)
    if cue is None and not contains_phrase(
        f"{entry.first.lead} {entry.part.title}", "primary, secondary, tertiary, goal, capability"
    ):
        cues = cues_in(entry.text)
        is_dismissed = Cue.NOT_PROVIDED not in cues and not {Cue.EXCLUDED, Cue.TRUSTED}.isdisjoint(cues)
        return is_dismissed and all(cue.closes for cue in cues) and not entry.is_paragraph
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


def _of_property(entry: Entry, fields: Mapping[str, str], is_free: bool) -> Classification:
    opening = entry.sentences[0].partition(";")[0]
    cue = list_cue(entry) or heading_cue(entry.part)
    if is_free and cue is None and (above := side_above(entry)) and above.side is Cue.NOT_PROVIDED:
        cue = Cue.NOT_PROVIDED
    if field(fields, "violation, symptom") is None:
        if (cue or first_cue(opening)) in (Cue.NOT_PROVIDED, Cue.EXCLUDED, Cue.NOT_A_VULNERABILITY):
            if cue or Hint.DISCLAIMER in hints_in(opening):
                return Classification(Disposition.PROPERTY_DISCLAIMED, "it says that this is not provided")
            return DOUBTED
        if " no" in (said := entry.first.lead or opening) and Hint.LACK in hints_in(said):
            return Classification.both_ways(
                "it stands among properties, and says that a protection is missing"
            )
    return _by_its_section(entry) if _stands_as_entry(entry) else _REMARK


def _of_listed(entry: Entry) -> Classification:
    """An entry of a section that exists to list exclusions, or misuses."""
    if not _stands_as_entry(entry):
        return _REMARK
    usual = _by_its_section(entry)
    cue = list_cue(entry) or (None if entry.first.kind is BlockKind.HEADING else heading_cue(entry.part))
    if not usual.closes:
        dismissed = cue in (Cue.NOT_A_VULNERABILITY, Cue.EXCLUDED) and not entry.part.own_role
        return (
            Classification(Disposition.KNOWN_NON_FINDING, "the words above it dismiss it")
            if dismissed
            else usual
        )
    if cue in (Cue.IN_SCOPE, Cue.VULNERABILITY) or says_it_is_in_scope(entry):
        return Classification.both_ways("it stands among exclusions, and says that it counts")
    # A list of the attacks that such software meets disclaims them only if it says so.
    subheading = "" if entry.part.own_role else entry.part.title
    headings = (entry.first.lead, entry.introduction.text if entry.introduction else "", subheading)
    lists_attacks = any(
        contains_phrase(heading, "known attack classes, known classes") for heading in headings
    )
    if lists_attacks and not any(map(cues_in, headings)):
        return Classification.both_ways("it names a class of attack, and does not disclaim it")
    return usual


def _by_its_section(entry: Entry) -> Classification:
    section = entry.part.section or entry.part
    return Classification(BY_ROLE[section.role], f"it stands under “{section.title}”", by_section=True)


def _stands_as_entry(entry: Entry) -> bool:
    """Beside a list, a paragraph is commentary unless it has a lead, a tag or a side of its own."""
    if not entry.is_paragraph or entry.first.lead or entry.own_provenance:
        return True
    if not entry.part.has_list:
        return True
    cue = first_cue(entry.text)
    return cue is not None and cue.closes == BY_ROLE[entry.part.role].closes
