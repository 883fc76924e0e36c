"""Which disposition an entry licenses. In doubt it licenses none, since a wrong close is the worst result.

Its columns speak first, or else its place. A disposition that it names may then overrule them.
"""

from collections.abc import Mapping, Sequence

from tmbot.base.text import shorten
from tmbot.model.claim import Classification
from tmbot.model.cues import Cue, Hint, cues_in, first_cue, hints_in, is_conditional
from tmbot.model.document import BlockKind
from tmbot.model.entries import Entry
from tmbot.model.fields import field, scope_field
from tmbot.model.free_form import DOUBTED, by_own_words, by_structure, by_wording
from tmbot.model.implied import ENTRY_ID
from tmbot.model.labels import Use, uses_in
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
from tmbot.model.threat_model import Label
from tmbot.model.threats import NO_MARKS
from tmbot.model.vocabulary import BY_ROLE, Dialect, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_NEVER_LICENSE = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.OUTPUTS)
_ASK_IN_COLUMNS = (Role.SCOPE, Role.INPUTS, Role.ADVERSARIES)
_TRUST_COLUMN = "^ trust $, ^ trust level|decision"
_TRUSTED = "^ =trusted, ^ full $, ^ fully|operator =trusted, ^ must be =trusted"
_UNSUPPORTED = (
    "dev only, development only, dev test, debug only, test only, testing only, discouraged, unsupported, "
    "not supported|recommended, not for production, dangerous"
)
_REMARK = Classification(None, "it is a remark beside a list")
_UNDECIDED = "=ruling, confirm, candidate, tbd, undecided, to be decided"
_LACKS = "cannot, can not, not have, =excluded, not assumed"


def classify_entry(
    entry: Entry, fields: Mapping[str, str], outline: Outline, labels: Sequence[Label]
) -> Classification:
    is_free = outline.dialect is Dialect.FREE_FORM
    if entry.introduces or entry.is_about_the_section:
        if is_free and entry.part.role not in BY_ROLE and not entry.text.endswith(":"):
            return by_own_words(entry, outline, verdicts_only=entry.is_about_the_section)
        return Classification(None, "it introduces what follows")
    if entry.part.role in _NEVER_LICENSE:
        return Classification(None, "its section only describes")
    if entry.text.startswith(("~~", "Not applicable", "N/A", "None.")):
        return Classification(None, "it is struck through, or does not apply")
    told = _by_columns(entry, fields, outline) if fields else None
    if is_free and not (told and told.closes) and (structured := by_structure(entry, outline)):
        return _by_name(entry, structured, labels) if structured.closes else structured
    if told and not told.disposition:
        return told
    found = _by_name(entry, told or _by_position(entry, fields, outline), labels)
    # The spec's sections hold nothing but their own kind of entry. Other models mix remarks in.
    if outline.dialect is Dialect.SPEC or not found.closes:
        return found
    stays_open = _keeps_open if entry.part.role in BY_ROLE else _calls_something_valid
    return (
        Classification.both_ways("it both excludes and keeps in scope")
        if stays_open(entry, labels)
        else found
    )


def _by_columns(entry: Entry, fields: Mapping[str, str], outline: Outline) -> Classification | None:
    """What a column or label that asks "in scope?" or "trusted?" answers. None if there is none."""
    role = entry.part.role
    about_actors = role is Role.ADVERSARIES or contains_phrase(next(iter(fields)), "^ actor|role|adversary")
    if (said := scope_field(fields)) is not None:
        closing = Disposition.UNSUPPORTED_COMPONENT
        closes = _answers(said, "^ =no|out|excluded, ^ not in, ^ false $") or said.strip() in NO_MARKS
    elif (said := field(fields, "attacker control*, ^ attacker $, ^ untrusted $")) is not None:
        closing, about_actors = Disposition.TRUSTED_INPUT, False
        closes = _answers(said, "^ =no|never|trusted, ^ false $")
    elif field(fields, "^ dimension") is not None:
        return Classification(None, "a row of the matrix points at the claim that owns it")
    elif (said := field(fields, _TRUST_COLUMN)) is not None and (
        role is not Role.SCOPE or not outline.is_sorted
    ):
        closing = Disposition.TRUSTED_INPUT
        closes = contains_phrase(said, "^ yes") or _answers(said, _TRUSTED)
    else:
        return None
    closing = Disposition.ADVERSARY_NOT_IN_SCOPE if about_actors else closing
    why = f"its column answers “{shorten(said, 40)}”"
    return Classification(closing if closes else None, why, by_section=role in _ASK_IN_COLUMNS)


def _answers(cell: str, phrases: str) -> bool:
    """Whether it gives that answer and stands by it: not "no; yes once uploaded"."""
    return contains_phrase(cell, phrases) and not contains_phrase(
        cell, "yes, =trusted only|but, ^ no one|auth*"
    )


def _by_name(entry: Entry, usual: Classification, labels: Sequence[Label]) -> Classification:
    """An entry that names its own disposition gets that one. A property that names its limits stays one."""
    named = [] if usual.disposition is Disposition.VALID else _named(entry, labels)
    if not named or (usual.disposition is None and _describes_what_is_in_scope(entry)):
        return usual
    first, sentence = named[0]
    if first.disposition in (Disposition.VALID, Disposition.VALID_HARDENING):
        if usual.disposition is None:
            return usual
        if not is_conditional(sentence) and sentence in opening_of(entry):
            by_section = usual.by_section and first.disposition is usual.disposition
            return Classification(
                first.disposition, f"it names `{first.label}`", first.label, by_section=by_section
            )
    closing = next((use for use, _ in named if use.disposition is None or use.disposition.closes), None)
    if closing is None:
        return usual
    # A label that cannot be classed takes the route whose gate is the strictest.
    unclassed = usual.disposition if usual.closes else Disposition.PROPERTY_DISCLAIMED
    why, by_section = f"it names `{closing.label}`", usual.by_section and usual.closes
    return Classification(closing.disposition or unclassed, why, closing.label, by_section=by_section)


def _named(entry: Entry, labels: Sequence[Label]) -> list[tuple[Use, str]]:
    """The dispositions that it asserts, each with its sentence: not those that it denies or asks about."""
    return [
        (use, sentence)
        for sentence in entry.sentences
        for use in uses_in(sentence, labels)
        if not use.denied
        and (use.listed or use.disposition)
        and "?" not in sentence[use.start : use.start + 200]
    ]


def _describes_what_is_in_scope(entry: Entry) -> bool:
    """Such an entry names a closing disposition only to say where its subject ends."""
    if entry.part.role is Role.DOWNSTREAM or first_cue(entry.text) is Cue.IN_SCOPE:
        return True
    return contains_phrase(f"{entry.part.title} {entry.caption} {entry.text[:100]}", "reachab*")


def _keeps_open(entry: Entry, labels: Sequence[Label]) -> bool:
    """Whether it says that its subject is in the model before it says anything that closes."""
    name = found[0] if (found := ENTRY_ID.match(entry.text)) else ""
    said = [sentence for sentence in entry.sentences if sentence[:-1] != name]
    if said and said[0].startswith(("No ", "Not ")):
        return False
    for sentence in said:
        cues = cues_in(sentence)
        named = [use.disposition for use in uses_in(sentence, labels) if not use.denied]
        if named[:1] != [Disposition.VALID] and (
            named or any(cue.closes for cue in cues) or contains_phrase(sentence, "trust")
        ):
            return False
        is_defended = contains_phrase(sentence, "=defended, prevented by") and not contains_phrase(
            sentence, "not, operator, caller"
        )
        is_all = len(said) == 1 and not contains_phrase(sentence, "only, unless, but, otherwise")
        if (named or Cue.IN_SCOPE in cues or is_defended) and (is_all or not is_conditional(sentence)):
            return True
    return False


def _calls_something_valid(entry: Entry, labels: Sequence[Label]) -> bool:
    """Outside a list of exclusions, an entry that routes reports both ways is a discussion and no rule."""
    return any(
        use.disposition is Disposition.VALID and not is_conditional(sentence)
        for use, sentence in _named(entry, labels)
    )


def _by_position(entry: Entry, fields: Mapping[str, str], outline: Outline) -> Classification:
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
