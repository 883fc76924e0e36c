"""Edits of a model's prose, in its own markup and style: a tag, a reply to a question, a claim."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.model.claim import Claim, Provenance
from tmbot.model.document import Block, BlockKind
from tmbot.model.fields import field
from tmbot.model.tags import find_tags
from tmbot.model.threat_model import Question, Section, ThreatModel
from tmbot.model.vocabulary import Basis, Dialect, Disposition, Role
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import Scope
from tmbot.text.phrases import contains_phrase

_ITEM = re.compile(r"([\s>]*)([-+]|\*+|\.+|#\.|\d+[.)])(\s+)")
_CLOSING_MARKUP = re.compile(r"(?:\s*(?:</\w+>|(?<!\\)\||\\$))*\s*$")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ROLES = {
    Disposition.VALID: Role.PROPERTIES_PROVIDED,
    Disposition.PROPERTY_DISCLAIMED: Role.PROPERTIES_NOT_PROVIDED,
}
# What the spec dialect asks of each, where the writer has not said. None of it adds to the text.
_OWED = {
    Disposition.VALID: {
        "Kind": "x-unclassified",
        "Conditions": "as stated",
        "Violation symptom": "any breach",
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


class NewClaim(NamedTuple):
    disposition: Disposition  # a property, or a disclaimer
    name: str  # its id, where the model has ids
    text: str  # whole sentences, on one line
    provenance: str  # such as `maintainer, 2026-03`
    details: Mapping[str, str] = {}  # by label, such as `Violation symptom`
    components: tuple[str, ...] = ()  # all that are in scope, if none


def tag(model: ThreatModel, provenance: str) -> str:
    """With the emphasis that the model's own tags have."""
    own = re.search(rf"(?<![*_])([*_])\((?:{'|'.join(Basis)})", model.text)
    mark = own[1] if own else ""
    return f"{mark}({provenance}){mark}"


def retag(model: ThreatModel, new: Callable[[Provenance, Place], str | None]) -> Iterator[Edit]:
    """`new` is given each guess and the place of its block. It gives the inside of another tag, or None."""
    lines = {one.line for one in model.tags if not one.provenance.basis.is_confirmed}
    for block in model.document.blocks:
        if not lines.isdisjoint(range(block.line, block.end_line + 1)):
            place = model.place(block.line, block.end_line)
            source = "\n".join(model.source(place))
            for provenance, start, end in find_tags(source):
                if not provenance.basis.is_confirmed and (inside := new(provenance, place)):
                    yield Edit(
                        place, source[start:end], f"[{inside}]" if source[start] == "[" else f"({inside})"
                    )


def remove(model: ThreatModel, claim: Claim) -> Edit:
    return Edit(claim.place, "".join(f"{line}\n" for line in model.source(claim.place)), "")


def fill_cells(model: ThreatModel, row: Claim, cells: Mapping[str, str]) -> Iterator[Edit]:
    """Give a row of a pipe table new cells, each by a phrase in the name of its column."""
    (line, *others), columns = model.source(row.place), list(row.fields)
    parts = _CELL_BORDER.split(line)
    if not others and len(parts) == len(columns) + 2:
        for index, column in enumerate(columns, 1):
            parts[index] = next(
                (f" {new} " for key, new in cells.items() if contains_phrase(column, key)), parts[index]
            )
        yield Edit(row.place, line, "|".join(parts))


def reply(model: ThreatModel, question: Question, text: str) -> Edit:
    """Write below the question, as a part of it."""
    first, last = (blocks := _blocks(model, question.place))[0], blocks[-1]
    opening = model.source(model.place(last.line))[0]
    shares_a_block = first not in model.document.blocks or last not in model.document.blocks
    if shares_a_block or last.kind is BlockKind.ROW or opening.lstrip().startswith("<"):
        return _appended(model, last, f" {_in_a_cell(text) if last.cells else text}", within_markup=True)
    if last.kind is BlockKind.ITEM and last is not first:
        return _appended(model, last, f"\n{_next_marker(opening)}{text}")
    if last.kind in (BlockKind.HEADING, BlockKind.CODE):
        return _appended(model, last, f"\n\n{text}")
    item = _ITEM.match(opening) if last.kind is BlockKind.ITEM else None
    margin = re.sub(r"[^\s>]", " ", item[0]) if item else re.split(r"[^\s>]", opening)[0]
    return _appended(model, last, f"\n{margin}{text}")


def add_claim(model: ThreatModel, new: NewClaim) -> Edit | None:
    """After the last of its kind, and in that one's form. None if the model has no place for it."""
    role, prose = _ROLES[new.disposition], model.once(ProseIndex)
    if model.dialect is Dialect.SPEC:
        in_scope = tuple(one.name for one in prose.components if one.scope is Scope.IN)
        new = new._replace(
            details={**_OWED[new.disposition], **new.details}, components=new.components or in_scope
        )
    alike = [
        claim for claim in model.claims if claim.disposition is new.disposition and prose.is_entry(claim)
    ]
    if last := next(reversed([claim for claim in alike if claim.role is role] or alike), None):
        blocks, opening = _blocks(model, last.place), model.source(last.place)[0]
        is_row = blocks[0].kind is BlockKind.ROW
        line = _row(model, new, blocks[0]) if is_row else _next_marker(opening) + _item(model, new)
        return _appended(model, blocks[-1], f"\n{line}")
    section = model.section(role)
    return _first_claim(model, section, new) if section and section.blocks else None


def _first_claim(model: ThreatModel, section: Section, new: NewClaim) -> Edit:
    text = f"{'*' if model.path.endswith(('.adoc', '.asciidoc')) else '-'} {_item(model, new)}"
    if not section.not_applicable:
        return _appended(model, section.blocks[-1], f"\n\n{text}")
    if model.dialect is Dialect.SPEC and new.disposition is Disposition.VALID:
        text += _WORKED_EXAMPLES.format(name=new.name)
    place = model.place(section.blocks[0].line, section.blocks[0].end_line)
    return Edit(place, "\n".join(model.source(place)), text)


def _item(model: ThreatModel, new: NewClaim) -> str:
    components = f" ({_listed(new.components)})" if new.components else ""
    lead = f"**`{new.name}`**{components}: " if model.dialect is Dialect.SPEC else ""
    details = "".join(f" *{label}*: {value}." for label, value in new.details.items())
    return f"{lead}{new.text}{details} {tag(model, new.provenance)}"


def _row(model: ThreatModel, new: NewClaim, above: Block) -> str:
    """The text goes in the first column that nothing else is for."""
    cells = {"^ id $, ^ name $": f"`{new.name}`", "component": _listed(new.components)}
    cells |= {label.split()[-1].lower(): value for label, value in new.details.items()}
    cells["provenance"] = tagged = tag(model, new.provenance)
    row = [
        next((cell for key, cell in cells.items() if contains_phrase(column, key)), None)
        for column in above.columns
    ]
    text = new.text if field(dict.fromkeys(above.columns, "x"), "provenance") else f"{new.text} {tagged}"
    row[row.index(None) if None in row else 0] = text
    return f"| {' | '.join(_in_a_cell(cell or '—') for cell in row)} |"


def _blocks(model: ThreatModel, place: Place) -> list[Block]:
    """Cut to its lines, since one paragraph may hold an entry on each line."""
    lines = model.document.lines_of(place)
    return [
        block._replace(line=max(block.line, lines[0]), end_line=min(block.end_line, lines[-1]))
        for block in model.document.blocks
        if block.line <= lines[-1] and block.end_line >= lines[0]
    ]


def _appended(model: ThreatModel, block: Block, text: str, *, within_markup: bool = False) -> Edit:
    lines = (model.place(line) for line in range(block.end_line, block.line - 1, -1))
    place = next(place for place in lines if model.source(place)[0].strip())
    line = model.source(place)[0]
    closing = _CLOSING_MARKUP.search(line) if within_markup else None
    end = closing.start() if closing else len(line)
    return Edit(place, line, line[:end] + text + line[end:])


def _next_marker(line: str) -> str:
    item = _ITEM.match(line)
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), item[0]) if item else "- "


def _in_a_cell(text: str) -> str:
    return _CELL_BORDER.sub(r"\\|", text)


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)
