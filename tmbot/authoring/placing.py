"""Where a new claim or question goes in a model.

Each function gives its places best first. Markup can defeat any of them, so read the result back.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from tmbot.authoring import wording
from tmbot.authoring.style import SYMPTOM, NewClaim, Style, heading_like, serial_of
from tmbot.base.finding import Edit
from tmbot.model.claim import Claim
from tmbot.model.document import Block, BlockKind
from tmbot.model.markup import markup_of
from tmbot.model.outline import Part
from tmbot.model.tags import QUESTION_ID
from tmbot.model.threat_model import Section, ThreatModel
from tmbot.model.vocabulary import Dialect, Disposition, Role, Tier
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import Scope

_ROLES = {
    Disposition.VALID: Role.PROPERTIES_PROVIDED,
    Disposition.PROPERTY_DISCLAIMED: Role.PROPERTIES_NOT_PROVIDED,
}
# What the spec dialect asks of each, where the writer has not said. None of it adds to the text.
_OWED = {
    Disposition.VALID: {
        "Kind": "x-unclassified",
        "Conditions": "as stated",
        SYMPTOM: "any breach",
        "Tier": "security-critical",
        "Voided by": "not yet checked",
    },
    Disposition.PROPERTY_DISCLAIMED: {
        "Conditions": "as stated",
        "Tier": "security-critical",
        "False friend": "no",
    },
}
_WORKED_EXAMPLES = """

### Worked routing examples

| Report | Routes to | Because of |
| --- | --- | --- |
| An attacker of §1.10 breaks `{name}` | `VALID` | `{name}` |
| No claim here fits it | `MODEL-GAP` | §1.16 |"""
_SECTION_TITLE, _SUBSECTION_TITLE = "Security properties", "Further properties"
_AFTER_THE_PROPERTIES = (
    Role.PROPERTIES_NOT_PROVIDED,
    Role.OUT_OF_SCOPE,
    Role.NON_FINDINGS,
    Role.CHANGE_CONDITIONS,
)
# Blank lines, rules, and the anchors that belong to the heading below them.
_BETWEEN_PARTS = re.compile(r"\s*|\[[#\[].*\]|\.\. _.*:|<a (?:name|id)=.*|-{3}|\*{3}|_{3}")


def own_places(model: ThreatModel, claims: Sequence[NewClaim]) -> Iterator[Edit]:
    """After the last of their kind and in its form, or else at the end of their section."""
    claims = [_completed(model, new) for new in claims]
    section = model.section(_ROLES[claims[0].disposition])
    if alike := _alike(model, claims[0].disposition):
        style, blocks = Style(model, alike[-1].place.path, alike), wording.blocks_in(model, alike[-1].place)
        part, text = _part_at(model, blocks[0].line), style.entries(claims)
        if blocks[0].kind is BlockKind.HEADING:
            yield _after(model, part, text)
        elif _is_sorted_by_theme(model, alike, part) and part.heading and part.parent:
            last = [each for each in model.outline.parts if each.parent is part.parent][-1]
            heading = heading_like(model, part.heading, _numbered(last, _SUBSECTION_TITLE))
            yield _after(model, last, f"{heading}\n\n{text}")
        yield wording.appended(model, _without_table_end(model, blocks[-1]), style.gap + text)
    if section:
        yield _in_section(model, section, claims)
        if running := [claim for claim in model.claims_of(section.role) if claim not in alike]:
            # A list would turn the paragraph above it into a lead-in.
            style, block = (
                Style(model, running[-1].place.path, running),
                wording.blocks_in(model, running[-1].place)[-1],
            )
            yield wording.appended(model, block, style.gap + style.entries(claims))


def new_sections(model: ThreatModel, properties: Sequence[NewClaim]) -> Iterator[Edit]:
    """Before what the model excludes, or else at the end of its main file. Nowhere, if it has the section."""
    if model.section(Role.PROPERTIES_PROVIDED):
        return
    properties = [_completed(model, new) for new in properties]
    headed = [part for part in model.outline.parts if part.heading and not part.is_title]
    numbers = {part.number for part in headed if part.number}
    for part in (part for role in _AFTER_THE_PROPERTIES for part in headed if part.own_role is role):
        if part.heading and _next_number(part.number, -1) not in numbers:
            heading = heading_like(model, part.heading, _numbered(part, _SECTION_TITLE, -1))
            entries = _first_entries(model, model.place(part.heading.line).path, properties)
            yield _before(model, part.heading.line, f"{heading}\n\n{entries}")
    entries = _first_entries(model, model.path, properties)
    last = min(reversed(headed), key=lambda part: part.rank, default=None)
    if last and last.heading:
        heading = heading_like(model, last.heading, _numbered(last, _SECTION_TITLE))
    else:
        heading = _first_heading(model)
    own = (line for line in range(len(model.lines), 0, -1) if model.place(line).path == model.path)
    yield _before(model, next(own) + 1, f"{heading}\n\n{entries}")


def free_question_ids(model: ThreatModel) -> Iterator[str]:
    numbers = (int(found[0]) for one in model.questions if (found := re.search(r"\d{1,6}", one.id)))
    return (f"Q{number}" for number in count(max(numbers, default=0) + 1))


def ask(model: ThreatModel, questions: Mapping[str, str], lands_in: str) -> Edit | None:
    """Add questions, by id, each with the proposed answer "yes". None if there is no section for them."""
    if not (section := model.section(Role.OPEN_QUESTIONS)):
        return None
    last = wording.blocks_in(model, model.questions[-1].place) if model.questions else []
    opening = model.lines[last[0].line - 1] if last else ""
    is_listed = bool(last) and last[0].kind is BlockKind.ITEM and not model.questions[-1].answered
    width, items = wording.width_of(model, section.blocks), []
    for step, (name, text) in enumerate(questions.items(), 1):
        marker = wording.next_marker(opening if is_listed else "", step)
        margin, lead = " " * len(marker), "" if marker.strip(" .)") == name[1:] else f"**{name}** — "
        answer = ["Proposed answer: yes.", *([f"Lands in: {lands_in}."] if lands_in else [])]
        if model.dialect is Dialect.SPEC:
            items += [
                wording.wrapped(lead + text, width, marker, margin),
                *(f"{margin}- {one}" for one in answer),
            ]
        else:
            items.append(wording.wrapped(" ".join([lead + text, *answer]), width, marker, margin))
    if is_listed:
        return wording.appended(model, last[-1], "\n" + "\n".join(items))
    return _at_end_of(model, section, "\n".join(items))


def provisional_tier(question: str) -> str:
    """In the spec dialect, only a maintainer's word makes a property security-critical."""
    return f"{Tier.CORRECTNESS_ONLY} until {question} is answered"


def settled(text: str) -> str:
    """As it would read once its question is answered."""
    return re.sub(provisional_tier(QUESTION_ID), Tier.SECURITY_CRITICAL, text)


def settle_tiers(model: ThreatModel, question: str) -> Iterator[Edit]:
    pattern = re.compile(provisional_tier(question).replace(" ", r"\s+"))
    for claim in model.properties:
        if found := pattern.search("\n".join(model.source(claim.place))):
            yield Edit(claim.place, found[0], Tier.SECURITY_CRITICAL)


def _completed(model: ThreatModel, new: NewClaim) -> NewClaim:
    if model.dialect is not Dialect.SPEC:
        return new
    in_scope = tuple(one.name for one in model.once(ProseIndex).components if one.scope is Scope.IN)
    return new._replace(
        details={**_OWED[new.disposition], **new.details}, components=new.components or in_scope
    )


def _alike(model: ThreatModel, disposition: Disposition) -> list[Claim]:
    """The entries that are written in the commonest way. Outside their section, only headed ones count."""

    def form(claim: Claim) -> tuple[BlockKind, bool, bool]:
        first = wording.blocks_in(model, claim.place)[0]
        is_entry = first.kind is not BlockKind.PARAGRAPH or bool(first.lead)
        return first.kind, bool(serial_of(model, claim)), is_entry

    entries = {claim: form(claim) for claim in model.claims if claim.disposition is disposition}
    own = {claim: one for claim, one in entries.items() if one[2] and claim.role is _ROLES[disposition]}
    if not own and not model.section(_ROLES[disposition]):
        own = {claim: one for claim, one in entries.items() if one[0] is BlockKind.HEADING}
        parents = {claim: _part_at(model, model.lines_of(claim.place).start).parent for claim in own}
        others = {_part_at(model, model.lines_of(one.place).start).parent for one in model.closing_claims}
        own = {claim: one for claim, one in own.items() if parents[claim] not in others}
    commonest = [one for one, _ in Counter(own.values()).most_common(1)]
    return [claim for claim, one in own.items() if one in commonest]


def _without_table_end(model: ThreatModel, row: Block) -> Block:
    ends = (line for line in range(row.end_line, row.line - 1, -1) if "</tr>" in model.lines[line - 1])
    return row._replace(end_line=next(ends, row.end_line))


def _is_sorted_by_theme(model: ThreatModel, alike: Sequence[Claim], last: Part) -> bool:
    return not last.own_role and _part_at(model, model.lines_of(alike[0].place).start) is not last


def _in_section(model: ThreatModel, section: Section, claims: Sequence[NewClaim]) -> Edit:
    if section.not_applicable or not section.blocks:
        return _at_end_of(model, section, _first_entries(model, section.place.path, claims))
    part = _part_at(model, model.lines_of(section.place).start)
    following = next((one for one in model.outline.parts if one.parent is part), None)
    text = Style(model, section.place.path).entries(claims)
    return (
        _before(model, following.heading.line, text)
        if following and following.heading
        else _after(model, part, text)
    )


def _first_entries(model: ThreatModel, path: str, claims: Sequence[NewClaim]) -> str:
    owes_examples = model.dialect is Dialect.SPEC and claims[0].disposition is Disposition.VALID
    return Style(model, path).entries(claims) + _WORKED_EXAMPLES.format(name=claims[0].name) * owes_examples


def _at_end_of(model: ThreatModel, section: Section, text: str) -> Edit:
    if section.not_applicable:
        place = model.place(section.blocks[0].line, section.blocks[0].end_line)
        return Edit(place, "\n".join(model.source(place)), text)
    return _after(model, _part_at(model, model.lines_of(section.place).start), text)


def _after(model: ThreatModel, part: Part, text: str) -> Edit:
    """Below it and all that is under it."""
    later = model.outline.parts[model.outline.parts.index(part) + 1 :]
    headings = (one.heading.line for one in later if one.heading and part not in one.lineage)
    return _before(model, next(headings, len(model.lines) + 1), text)


def _before(model: ThreatModel, line: int, text: str) -> Edit:
    """As a block of its own, after whatever precedes that line of the document."""
    above = (at for at in range(line - 1, 0, -1) if not _BETWEEN_PARTS.fullmatch(model.lines[at - 1]))
    if (last := next(above, None)) is None:
        return Edit(model.place(1), model.lines[0], f"{text}\n\n{model.lines[0]}")
    return wording.appended(model, Block(BlockKind.PARAGRAPH, "", last, last), f"\n\n{text}")


def _part_at(model: ThreatModel, line: int) -> Part:
    return next(
        part for part in reversed(model.outline.parts) if not part.heading or part.heading.line <= line
    )


def _numbered(neighbour: Part, title: str, step: int = 1) -> str:
    """With the number next to its neighbour's, written as that one is."""
    written = neighbour.heading.text if neighbour.heading else ""
    if not (number := _next_number(neighbour.number, step)):
        return title
    return written.partition(neighbour.title)[0].replace(neighbour.number, number, 1) + title


def _next_number(number: str, step: int) -> str:
    found = re.fullmatch(r"(.*?)(\d+)[a-zA-Z]?", number)
    return f"{found[1]}{int(found[2]) + step}" if found else ""


def _first_heading(model: ThreatModel) -> str:
    underlined = f"{_SECTION_TITLE}\n{'-' * len(_SECTION_TITLE)}"
    headings = {"markdown": f"## {_SECTION_TITLE}", "asciidoc": f"== {_SECTION_TITLE}", "rst": underlined}
    return headings[markup_of(model.path, model.text)]
