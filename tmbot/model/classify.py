"""Which disposition an entry licenses. In doubt it licenses none, since a wrong close is the worst result.

Its columns speak first, or else its place. A disposition that it names may then overrule them.
"""

from collections.abc import Mapping, Sequence

from tmbot.base.text import shorten
from tmbot.model.classification import Classification
from tmbot.model.cues import Cue, cues_in, first_cue, is_conditional
from tmbot.model.entries import Entry
from tmbot.model.fields import field, scope_field
from tmbot.model.free_form import by_own_words, by_structure
from tmbot.model.implied import ENTRY_ID
from tmbot.model.labels import Use, uses_in
from tmbot.model.outline import Outline
from tmbot.model.placement import by_position
from tmbot.model.sides import opening_of
from tmbot.model.threat_model import Label
from tmbot.model.threats import NO_MARKS
from tmbot.model.vocabulary import BY_ROLE, Dialect, Disposition, Role
from tmbot.text.phrases import contains_phrase

_NEVER_LICENSE = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.OUTPUTS)
_ASK_IN_COLUMNS = (Role.SCOPE, Role.INPUTS, Role.ADVERSARIES)
_TRUST_COLUMN = "^ trust $, ^ trust level|decision"
_TRUSTED = "^ =trusted, ^ full $, ^ fully|operator =trusted, ^ must be =trusted"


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
    found = _by_name(entry, told or by_position(entry, fields, outline), labels)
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
