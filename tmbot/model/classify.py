"""Which disposition an entry licenses. In doubt it licenses none, since a wrong close is the worst result.

Its columns speak first, or else its place. A disposition that it names may then overrule them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tmbot.model.cues import Cue, cues_in, first_cue, is_conditional
from tmbot.model.entries import Entry
from tmbot.model.fields import field, scope_field
from tmbot.model.implied import ENTRY_ID
from tmbot.model.labels import Use, uses_in
from tmbot.model.outline import Outline
from tmbot.model.placement import by_position
from tmbot.model.sides import opening_of
from tmbot.model.threat_model import Label
from tmbot.model.vocabulary import BY_ROLE, Dialect, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_NEVER_LICENSE = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.OUTPUTS)


class Classification(NamedTuple):
    disposition: Disposition | None = None
    label: str = ""


def classify_entry(
    entry: Entry, fields: Mapping[str, str], outline: Outline, labels: Sequence[Label]
) -> Classification:
    if entry.introduces or entry.is_about_the_section or entry.part.role in _NEVER_LICENSE:
        return Classification()
    if entry.text.startswith(("~~", "Not applicable", "N/A", "None.")):
        return Classification()
    verdict = _verdict_of_fields(entry, fields, outline) if fields else None
    if verdict is not None and verdict.disposition is None:
        return verdict
    usual = verdict.disposition if verdict else by_position(entry, fields, outline)
    classification = _by_name(entry, usual, labels)
    # The spec's sections hold nothing but their own kind of entry. Other models mix remarks in.
    if outline.dialect is Dialect.SPEC or not (
        classification.disposition and classification.disposition.closes
    ):
        return classification
    stays_open = _keeps_open if entry.part.role in BY_ROLE else _calls_something_valid
    return Classification() if stays_open(entry, labels) else classification


def _verdict_of_fields(entry: Entry, fields: Mapping[str, str], outline: Outline) -> Classification | None:
    """What a column or label that asks "in scope?" or "trusted?" answers. None if there is none."""
    role = entry.part.role
    about_actors = role is Role.ADVERSARIES or contains_phrase(
        next(iter(fields), ""), "^ actor|role|adversary"
    )
    if (said := scope_field(fields)) is not None:
        out = Disposition.ADVERSARY_NOT_IN_SCOPE if about_actors else Disposition.UNSUPPORTED_COMPONENT
        return Classification(out if _answers(said, "^ =no|out|excluded, ^ not in, ^ false $") else None)
    if (said := field(fields, "attacker control*, ^ attacker $, ^ untrusted $")) is not None:
        return Classification(
            Disposition.TRUSTED_INPUT if _answers(said, "^ =no|never|trusted, ^ false $") else None
        )
    if field(fields, "^ dimension") is not None:
        return Classification()  # a row of the matrix points at the claim that owns it
    said = field(fields, "^ trust $, ^ =trusted $, ^ trust level|decision")
    if said is not None and (role is not Role.SCOPE or not outline.is_sorted):
        trusted = contains_phrase(said, "^ yes") or _answers(
            said, "^ =trusted, ^ fully =trusted, ^ must be =trusted, ^ operator =trusted"
        )
        closing = Disposition.ADVERSARY_NOT_IN_SCOPE if about_actors else Disposition.TRUSTED_INPUT
        return Classification(closing if trusted else None)
    return None


def _answers(cell: str, phrases: str) -> bool:
    """Whether it gives that answer and stands by it: not "no; yes once uploaded"."""
    return contains_phrase(cell, phrases) and not contains_phrase(cell, "yes, =trusted only, ^ no one|auth*")


def _by_name(entry: Entry, usual: Disposition | None, labels: Sequence[Label]) -> Classification:
    """An entry that names its own disposition gets that one. A property that names its limits stays one."""
    named = [] if usual is Disposition.VALID else _named(entry, labels)
    if not named or (usual is None and _describes_what_is_in_scope(entry)):
        return Classification(usual)
    first, sentence = named[0]
    if first.disposition in (Disposition.VALID, Disposition.VALID_HARDENING):
        if usual is None:
            return Classification()
        if not is_conditional(sentence) and sentence in opening_of(entry):
            return Classification(first.disposition, first.label)
    closing = next((use for use, _ in named if use.disposition is None or use.disposition.closes), None)
    if closing is None:
        return Classification(usual)
    # A label that cannot be classed takes the route whose gate is the strictest.
    unclassed = usual if usual and usual.closes else Disposition.PROPERTY_DISCLAIMED
    return Classification(closing.disposition or unclassed, closing.label)


def _named(entry: Entry, labels: Sequence[Label]) -> list[tuple[Use, str]]:
    """The dispositions that it asserts, each with its sentence: not those that it denies or asks about."""
    return [
        (use, sentence)
        for sentence in sentences(entry.text)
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
    said = [sentence for sentence in sentences(entry.text) if sentence[:-1] != name]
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
