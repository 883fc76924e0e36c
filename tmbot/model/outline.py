"""The headings of a document: which dialect they are in, and which of them begin a section with a role."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, Document
from tmbot.model.implied import split_run_ons, with_implied_headings
from tmbot.model.threat_model import Section
from tmbot.model.titles import is_about_process, is_aside, role_of, split_number
from tmbot.model.vocabulary import BY_ROLE, Dialect, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

THREAT_ID = re.compile(r"\b[A-Z]{1,8}(?:-[A-Z]{1,8})?-?\d{1,3}\b")

_MODEL_TITLES = "threat|security|trust model, threatmodel"
_SPEC_ROLES = {role.spec_number: role for role in Role}
_RUBRIC_ROLES = {
    "1": Role.HEADER,
    "2": Role.SCOPE,
    "3": Role.OUT_OF_SCOPE,
    "4": Role.TRUST_BOUNDARIES,
    "5": Role.ENVIRONMENT,
    "5a": Role.BUILD_VARIANTS,
    "6": Role.INPUTS,
    "7": Role.ADVERSARIES,
    "8": Role.PROPERTIES_PROVIDED,
    "9": Role.PROPERTIES_NOT_PROVIDED,
    "10": Role.DOWNSTREAM,
    "11": Role.MISUSE,
    "11a": Role.NON_FINDINGS,
    "12": Role.CHANGE_CONDITIONS,
    "13": Role.DISPOSITIONS,
    "14": Role.OPEN_QUESTIONS,
}
_OFTEN_SOMETHING_ELSE = (Role.HEADER, Role.OPEN_QUESTIONS)
_BROAD = (Role.HEADER, Role.SCOPE, Role.TRUST_BOUNDARIES, Role.ENVIRONMENT)  # other sections nest in these
_SORTED = {Role.OUT_OF_SCOPE, Role.ADVERSARIES, Role.PROPERTIES_NOT_PROVIDED}
_ENOUGH_TO_TELL = 5
_NEARLY_ALL = 13  # of the rubric's sixteen sections
_LONGEST_NOT_APPLICABLE = 300


class _Heading(NamedTuple):
    number: str
    title: str
    role: Role | None  # by its title alone


class Part:
    """A heading and the blocks up to the next one. What precedes the first heading has none."""

    def __init__(
        self,
        heading: Block | None,
        number: str,
        title: str,
        blocks: tuple[Block, ...],
        parent: "Part | None" = None,
        own_role: Role | None = None,
        is_title: bool = False,
    ) -> None:
        self.heading, self.number, self.title, self.blocks = heading, number, title, blocks
        self.parent, self.own_role = parent, own_role
        self.is_title = is_title  # its heading names the whole document

    @property
    def lineage(self) -> Iterator["Part"]:
        """Itself, then the parts that it is under."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    @cached_property
    def section(self) -> "Part | None":
        return next((part for part in self.lineage if part.own_role), None)

    @cached_property
    def role(self) -> Role | None:
        return section.own_role if (section := self.section) else None

    @cached_property
    def has_list(self) -> bool:
        return any(block.kind in (BlockKind.ITEM, BlockKind.ROW) for block in self.blocks)

    @property
    def rank(self) -> int:
        return self.heading.level if self.heading else 0


class Outline(NamedTuple):
    dialect: Dialect
    parts: tuple[Part, ...]
    sections: tuple[Section, ...]
    is_sorted: bool  # it has a section for each kind of exclusion, so that the others only describe
    core: frozenset[Part]  # those under a title that says "threat model", or the like
    ids: frozenset[str]  # of the threats that have a heading

    @property
    def title(self) -> str:
        first = next((part for part in self.parts if part.heading), None)
        return first.title if first and first.rank == 1 and not first.own_role else ""


def read_outline(document: Document) -> Outline:
    runs: list[list[Block]] = [[]]
    for block in split_run_ons(with_implied_headings(document.blocks)):
        if block.kind is BlockKind.HEADING:
            runs.append([])
        runs[-1].append(block)
    headings = [
        _Heading(number, title, role_of(title))
        for number, title in (split_number(run[0].text) for run in runs[1:])
    ]
    ranks = [run[0].level for run in runs[1:]]
    if _has_title(ranks, headings):
        headings[0] = headings[0]._replace(role=None)
    numbering = _numbering(headings)
    untitled = set(Role).difference(heading.role for heading in headings)
    parts = [Part(None, "", "", tuple(runs[0]))]
    for (block, *blocks), heading in zip(runs[1:], headings, strict=True):
        parent = next((part for part in parts[-1].lineage if 0 < part.rank < block.level), None)
        role = _role(numbering, heading, parent, untitled)
        is_title = len(parts) == 1 and all(block.level < rank for rank in ranks[1:])
        parts.append(Part(block, heading.number, heading.title, tuple(blocks), parent, role, is_title))
    dialect = _dialect(numbering, parts)
    is_sorted = dialect is not Dialect.FREE_FORM or {part.own_role for part in parts} >= _SORTED
    ids = frozenset(THREAT_ID.findall(" ".join(heading.title for heading in headings)))
    core = frozenset(_core(parts, document) if dialect is Dialect.FREE_FORM else ())
    return Outline(dialect, tuple(parts), tuple(_sections(parts, document)), is_sorted, core, ids)


def _core(parts: Sequence[Part], document: Document) -> Iterator[Part]:
    front_matter = document.comments[0].text if document.comments and document.comments[0].line == 1 else ""
    is_whole = contains_phrase(f"{document.origins[0].path} {front_matter}", _MODEL_TITLES)
    for part in parts:
        titles = [above.title for above in part.lineage]
        is_model = is_whole or part.role or any(contains_phrase(title, _MODEL_TITLES) for title in titles)
        if is_model and not any(map(is_about_process, titles[:-1] or titles)):
            yield part


def _has_title(ranks: Sequence[int], headings: Sequence[_Heading]) -> bool:
    """Whether the first heading names the whole document, whatever role its words suggest."""
    if len(ranks) < 2 or ranks[0] >= min(ranks[1:]):
        return False
    takes_a_side = headings[0].role in BY_ROLE and contains_phrase(headings[0].title, _MODEL_TITLES)
    return takes_a_side or sum(bool(heading.role) for heading in headings[1:]) > 1


def _dialect(numbering: Dialect, parts: Sequence[Part]) -> Dialect:
    """The rubric is known by its sections too, however they are numbered."""
    roles = {part.own_role for part in parts}.intersection(_RUBRIC_ROLES.values())
    return Dialect.RUBRIC if numbering is Dialect.FREE_FORM and len(roles) >= _NEARLY_ALL else numbering


def _numbering(headings: Sequence[_Heading]) -> Dialect:
    """The dialect whose numbers these are: enough titles stand where it puts them, and fewer elsewhere."""
    spec, not_spec = _placed(headings, _SPEC_ROLES.get)
    rubric, not_rubric = _placed(headings, _rubric_role)
    if spec > max(rubric, not_spec) and spec >= _ENOUGH_TO_TELL:
        return Dialect.SPEC
    # Nothing else has a 5a and an 11a, so those tell even under titles of the project's own.
    lettered = {_rubric_role(number) for number, _, _ in headings if number.endswith("a")} - {None}
    if (rubric >= _ENOUGH_TO_TELL or len(lettered) > 1) and rubric >= not_rubric:
        return Dialect.RUBRIC
    # The spec lets a project rename every section, and nothing else counts from 1.1 nearly to 1.19.
    spec_numbers = {number for number, _, _ in headings if number in _SPEC_ROLES}
    is_renamed = len(spec_numbers) > len(Role) - 3 and not_spec < _ENOUGH_TO_TELL
    return Dialect.SPEC if is_renamed else Dialect.FREE_FORM


def _placed(headings: Sequence[_Heading], role_at: Callable[[str], Role | None]) -> tuple[int, int]:
    """How many roles have a title at their own number, and how many only at that of another."""
    titled = [(role, role_at(number)) for number, _, role in headings if role and role_at(number)]
    in_place = {role for role, numbered in titled if role is numbered}
    return len(in_place), len({role for role, _ in titled} - in_place)


def _rubric_role(number: str) -> Role | None:
    return _RUBRIC_ROLES.get(number.rpartition(".")[2])


def _role(numbering: Dialect, heading: _Heading, parent: Part | None, untitled: set[Role]) -> Role | None:
    number, title, role = heading
    if numbering is Dialect.SPEC:
        return _SPEC_ROLES.get(number)
    if is_aside(title) or (parent and any(is_aside(part.title) for part in parent.lineage)):
        return None
    above = parent.role if parent else None
    numbered = _rubric_role(number) if numbering is Dialect.RUBRIC else None
    if above is None:
        return role or (numbered if numbered in untitled and numbered not in _OFTEN_SOMETHING_ELSE else None)
    starts_anew = role is numbered or (numbering is Dialect.FREE_FORM and above in _BROAD)
    return role if starts_anew and role is not above else None


def _sections(parts: Sequence[Part], document: Document) -> Iterator[Section]:
    blocks: dict[Part, list[Block]] = {}
    for part in parts:
        if section := part.section:
            blocks.setdefault(section, []).extend(filter(None, (part.heading, *part.blocks)))
    table_lines = [table.line for table in document.tables]
    starts = [part.heading.line for part in parts if part.heading]
    for part, (heading, *body) in blocks.items():
        last = (body or [heading])[-1]
        following = bisect_left(starts, last.line + 1)
        stop = bisect_left(table_lines, starts[following]) if following < len(starts) else None
        yield Section(
            role=part.own_role or Role.HEADER,
            title=part.title,
            number=part.number,
            place=document.place(heading.line, last.end_line),
            lines=range(heading.line, last.end_line + 1),
            blocks=tuple(body),
            tables=document.tables[bisect_left(table_lines, heading.line) : stop],
            not_applicable=_is_not_applicable(body),
        )


def _is_not_applicable(body: Sequence[Block]) -> bool:
    """The whole section is one short sentence that says so."""
    if len(body) != 1 or len(text := squeeze(body[0].text)) > _LONGEST_NOT_APPLICABLE:
        return False
    return bool(re.match(r"(?i)not applicable|n/a\b", text)) and len(sentences(text[16:])) == 1
