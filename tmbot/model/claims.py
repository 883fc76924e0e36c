"""From the entries of a model to its claims."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from tmbot.base.certainty import Certainty
from tmbot.base.place import Place
from tmbot.base.text import shorten
from tmbot.model.claim import Claim, Classification, Provenance
from tmbot.model.classify import classify_entry
from tmbot.model.document import BlockKind, Document
from tmbot.model.entries import Entry, as_one_entry, entries_of
from tmbot.model.fields import components_of, field, labelled_fields, row_fields, tier_of
from tmbot.model.free_form import takes_something_back
from tmbot.model.implied import ENTRY_ID
from tmbot.model.outline import Outline, Part
from tmbot.model.sides import ListKind, closes, heading_cue, heading_side, list_cue
from tmbot.model.tags import QUESTION_ID, speaks_of_silence
from tmbot.model.threat_model import Label
from tmbot.model.threats import with_records
from tmbot.model.titles import is_about_process, is_aside
from tmbot.model.vocabulary import BY_ROLE, Dialect, Disposition, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_HOLD_NO_CLAIMS = (Role.DISPOSITIONS, Role.OPEN_QUESTIONS, Role.COMPANIONS)
_NAMES_A_QUESTION = rf"{QUESTION_ID}(?! ?[–-] ?Q)|Question \d"
_PROCESS = "it says how reports are sent and handled"
_LONGEST_CONTEXT = 400
_LONGEST_NAME = 160
_NOT_RULES = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.DISPOSITIONS, Role.OPEN_QUESTIONS, Role.COMPANIONS)
_TRUSTED_PARTIES = "config*, operator, admin*, deployer"
_PARTY = "operator|caller|integrator|embedder|deployer|user|application"
_DUTIES = f"{_PARTY} must|responsib*, {_PARTY} is|are|s responsib*"


def read_entries(outline: Outline) -> list[Entry]:
    """Every entry of the model, in order."""
    entries: list[Entry] = []
    parents = {part.parent for part in outline.parts}
    is_free = outline.dialect is Dialect.FREE_FORM
    for part in outline.parts:
        found = entries_of(part, has_subsections=part in parents)
        if _may_be_one_entry(part, found, is_free) and (whole := as_one_entry(part, found)):
            entries.append(whole)
        elif is_free and part.role not in (*BY_ROLE, *_HOLD_NO_CLAIMS):
            entries += with_records(part, found)
        else:
            entries += found
    return entries


def is_legend(entry: Entry) -> bool:
    """Whether it explains or counts the tags, so that those in it are samples."""
    if contains_phrase(entry.part.title, "legend") or (
        entry.introduction and contains_phrase(entry.introduction.text[:40], "legend")
    ):
        return True
    if entry.part.role not in (Role.HEADER, None):
        return False
    kinds = {tag.provenance.basis for tags in entry.tags for tag in tags}
    return len(kinds) > 2 or contains_phrase(entry.first.text[:40], "legend, provenance, confidence, status")


def read_passages(
    outline: Outline, entries: Sequence[Entry], labels: Sequence[Label], document: Document
) -> Iterator[Claim]:
    """A claim for each entry that has words, the asides among them."""
    unread = {part: why for part in outline.parts if (why := _why_unread(part))}
    prefaces = set(_prefaces(outline))
    for entry in entries:
        if not any(map(str.isalpha, entry.text)):
            continue
        place = document.place(entry.first.line, entry.blocks[-1].end_line)
        if why := _why_aside(entry, unread.get(entry.part, ""), outline.dialect):
            yield Claim(entry.part.role, entry.text, place, why=why, aside=True)
            continue
        is_row = entry.first.kind is BlockKind.ROW
        fields = row_fields(entry.first) if is_row else labelled_fields(entry.texts)
        found = classify_entry(entry, fields, outline, labels)
        if entry.part in prefaces and (outline.is_sorted or (found.closes and entry.is_paragraph)):
            found = Classification(None, "an introduction only sums up the sections")
        claim = _claim(entry, fields, found, place, outline.dialect)
        yield claim
        if excluded := _excluded_capabilities(claim, outline.dialect):
            yield excluded


def _prefaces(outline: Outline) -> Iterator[Part]:
    """Where a model has sections for its terms, its opening and its introduction only sum them up."""
    if any(section.role in BY_ROLE for section in outline.sections):
        opening = takewhile(lambda part: part.role in (None, Role.HEADER), outline.parts)
        yield from (part for part in opening if part.parent is None and part.rank < 2)
        for part in outline.parts:
            if part.role in (None, Role.HEADER) and contains_phrase(
                part.title, "^ purpose|introduction, overview"
            ):
                yield part


def _may_be_one_entry(part: Part, entries: Sequence[Entry], is_free: bool) -> bool:
    if part.own_role or not part.parent:
        return False
    if part.role is Role.OPEN_QUESTIONS:
        return bool(re.match(_NAMES_A_QUESTION, part.title) or (part.number and part.title.endswith("?")))
    if part.role or not is_free:
        return part.role in BY_ROLE or (part.role is None and heading_cue(part.parent) is not None)
    above = heading_side(part.parent)
    if not entries or not above or above.side is ListKind.INVENTORY:
        return False
    return closes(above.side) or not any(map(takes_something_back, entries))


def _why_unread(part: Part) -> str:
    if part.role in _HOLD_NO_CLAIMS:
        return "its section holds no claims"
    for above in part.lineage:
        if above.own_role:
            return ""
        if is_aside(above.title) and not (above is part and ENTRY_ID.match(part.title)):
            return f"“{above.title}” only repeats or explains the model"
    is_process = part.parent is not None and is_about_process(part.title) and heading_cue(part) is None
    return _PROCESS if is_process else ""


def _why_aside(entry: Entry, why_unread: str, dialect: Dialect) -> str:
    """Empty for an entry that is a claim."""
    # A policy may list what it turns down in the midst of its instructions.
    if why_unread and not (why_unread == _PROCESS and (cue := list_cue(entry)) and cue.is_verdict):
        return why_unread
    if entry.is_caption or is_aside(entry.caption):
        return "it is a caption, or stands under that of an aside"
    if entry.part.role is Role.HEADER:
        is_tagged = dialect is not Dialect.SPEC and entry.own_provenance and not is_legend(entry)
        return "" if is_tagged else "it describes the document"
    if entry.text.startswith("Not applicable"):
        return "it does not apply"
    return "it introduces what follows" if entry.only_leads_in else ""


def _claim(
    entry: Entry, fields: Mapping[str, str], found: Classification, place: Place, dialect: Dialect
) -> Claim:
    role, section = entry.part.role, entry.part.section or entry.part
    duty = not found.disposition and is_duty(role, entry.text, fields)
    by_section = role is Role.DOWNSTREAM if duty else found.by_section
    return Claim(
        role=role,
        text=_without_id(entry.text),
        place=place,
        provenance=_provenance(entry, found.disposition),
        disposition=found.disposition,
        label=found.label,
        name=shorten(_name(entry, fields), _LONGEST_NAME),
        section=f"§{section.number}" if section.number else section.title,
        context=_context(entry),
        tier=tier_of(fields),
        components=components_of(fields, entry.text, entry.first.lead),
        fields=fields,
        certainty=_certainty(dialect) if by_section else Certainty.GUESSED,
        why="it leaves something to the operator or caller" if duty and not found.unsure else found.why,
        duty=duty,
        unsure=found.unsure,
    )


def _certainty(dialect: Dialect) -> Certainty:
    """Of what a section says. Only a dialect fixes what its sections mean."""
    return Certainty.GUESSED if dialect is Dialect.FREE_FORM else Certainty.STATED


def _without_id(text: str) -> str:
    """An id belongs to the name, so that renumbering leaves the text as it was."""
    found = ENTRY_ID.match(text)
    return (found and text[found.end() :].lstrip(".:)|—–- ")) or text


def _provenance(entry: Entry, disposition: Disposition | None) -> Provenance | None:
    provenance = entry.provenance
    if (
        provenance
        and disposition is Disposition.PROPERTY_DISCLAIMED
        and speaks_of_silence(entry.text.lower())
    ):
        about_docs = (
            sentence
            for sentence in sentences(entry.text.lower())
            if "doc" in sentence or "manual" in sentence
        )
        if any(map(speaks_of_silence, about_docs)):
            return provenance._replace(rests_on_silence=True)
    return provenance


def _name(entry: Entry, fields: Mapping[str, str]) -> str:
    if entry.first.kind is BlockKind.HEADING:
        return entry.part.title
    name = entry.first.lead
    if entry.first.kind is BlockKind.ROW:
        name = next((cell for cell in fields.values() if any(map(str.isalpha, cell))), "")
    elif (not name or ENTRY_ID.fullmatch(name.rstrip(".:"))) and (found := ENTRY_ID.match(entry.text)):
        name = f"{found[0]}. {sentences(_without_id(entry.text))[0]}"
    name = name.rstrip(".: ")
    return name.strip("`") if name.count("`") == 2 and name[0] == name[-1] == "`" else name


def _context(entry: Entry) -> str:
    part = entry.part.parent if entry.first.kind is BlockKind.HEADING else entry.part
    subheading = part.title if part and part.section not in (part, None) else ""
    introduction = entry.introduction.text if entry.introduction and not entry.introduction.is_caption else ""
    return " — ".join(
        filter(None, (subheading, entry.caption, shorten(introduction[:1000], _LONGEST_CONTEXT)))
    )


def _excluded_capabilities(actor: Claim, dialect: Dialect) -> Claim | None:
    """What an in-scope actor cannot do is a claim apart, so that what it can do never closes a report."""
    if actor.role is not Role.ADVERSARIES or actor.closes:
        return None
    # With no dialect to say which is meant, what an actor "cannot" do may as well be a promise.
    excluded = (
        field(actor.fields, "=excluded" if dialect is Dialect.FREE_FORM else "=excluded, ^ cannot") or ""
    )
    if not any(map(str.isalpha, excluded)) or contains_phrase(excluded, "^ none $, ^ n a $"):
        return None
    return actor._replace(
        text=f"{actor.name}, capabilities excluded: {excluded}",
        name=f"{actor.name}: capabilities excluded",
        disposition=Disposition.ADVERSARY_NOT_IN_SCOPE,
        fields={"capabilities excluded": excluded},
        certainty=_certainty(dialect),
        why="its column lists what this adversary cannot do",
        duty=False,
        unsure=False,
    )


def is_duty(role: Role | None, text: str, fields: Mapping[str, str]) -> bool:
    """Whether it says whose job something is or that the operator is trusted."""
    if role in _NOT_RULES:
        return False
    if role is Role.DOWNSTREAM:
        return True
    if role is Role.INPUTS and (asked := field(fields, "must, enforce*, responsib*")):
        return any(map(str.isalpha, asked)) and not contains_phrase(asked, "^ none|nothing, ^ n a")
    if not any(clue in text.lower() for clue in ("must", "responsib", "trusted")):
        return False  # most passages, and quickly
    return contains_phrase(text, _DUTIES) or any(map(_trusts_the_operator, sentences(text)))


def _trusts_the_operator(sentence: str) -> bool:
    return (
        contains_phrase(sentence, "=trusted")
        and contains_phrase(sentence, _TRUSTED_PARTIES)
        and not contains_phrase(sentence, "not =trusted")
    )
