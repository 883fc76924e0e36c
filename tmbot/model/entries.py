"""Groups the blocks under a heading into entries: what a person would point at as one statement."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest

from tmbot.base.text import squeeze
from tmbot.model.claim import Provenance
from tmbot.model.cues import cues_in
from tmbot.model.document import Block, BlockKind
from tmbot.model.fields import is_field
from tmbot.model.implied import ENTRY_ID
from tmbot.model.outline import Part
from tmbot.model.tags import Located, find_tags, hedge_in, weakest, without_tags
from tmbot.model.titles import role_of, split_number
from tmbot.model.vocabulary import Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_LONGEST_CAPTION = 120
_LONGEST_ONE_ENTRY = 40  # blocks
_GROUP_TITLES = "properties, classes, false friend, use cases, patterns"
_EXCEPTION_COLUMN = "^ unless|except*, ^ but not, ^ still in scope, ^ still valid, ^ in scope if|when"
_NEEDS_NO_MARK = "^ unless|except*, ^ none $, ^ n a $"
_LONGEST_REMARK = 300
_ABOUT_THE_SECTION = re.compile(
    r"(?:This (?:section|list|table|document|page|is the|is an? \w* ?list)|These \w"
    r"|The (?:following|\w+ below)|Each (?:entry|item|property)|For each|Notes?[:.]|See "
    r"|[^.]*\bof the following\.$)"
)
_REPLIES = ("Proposed", "Answer", "Resolution", "Lands in")


class Entry:
    """`entries_of` fills in what stands around it."""

    introduction: "Entry | None" = None  # the paragraph that leads into its list or table
    trailer: "Entry | None" = None  # a tag on its own, below its list
    introduces = False
    threat: "Entry | None" = None  # the one whose residual risk it states

    def __init__(self, part: Part, blocks: tuple[Block, ...], caption: str = "") -> None:
        self.part, self.blocks, self.first = part, blocks, blocks[0]
        self.caption = caption  # the last line in bold that stands above it as a heading would
        self.is_paragraph = self.first.kind is BlockKind.PARAGRAPH and not ENTRY_ID.match(self.first.text)
        self.tags: list[list[Located]] = []  # those of each block
        self.texts: list[str] = []  # each block on one line, without its tags
        for block in blocks:
            self.tags.append(tags := find_tags(block.text))
            self.texts.append(without_tags(block.text, tags))
        self.text = _on_one_line(self.first, self.texts)
        self.own_provenance = weakest([tag.provenance for tags in self.tags for tag in tags])

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.text)

    @property
    def _tagged_or_hedged(self) -> Provenance | None:
        hedge = hedge_in(self.text)
        return weakest(filter(None, (self.own_provenance, hedge))) if hedge else self.own_provenance

    @property
    def provenance(self) -> Provenance | None:
        if own := self._tagged_or_hedged:
            return own
        above = self.introduction.provenance_of_its_list if self.introduction else None
        below = self.trailer.own_provenance if self.trailer else None
        return weakest(filter(None, (above, below, hedge_in(f"{self.part.title} {self.caption}"))))

    @cached_property
    def provenance_of_its_list(self) -> Provenance | None:
        """A doubt anywhere in an introduction covers the list. A source does only from its last sentence."""
        provenance = self._tagged_or_hedged
        if not provenance or not provenance.basis.is_confirmed or not self.tags[0]:
            return provenance
        after = self.first.text[self.tags[0][-1].end :].lstrip(".:) \n")
        points_down = self.text.endswith(":") or self.is_caption or self.is_about_the_section
        return provenance if points_down and not after[:1].isupper() and len(sentences(after)) == 1 else None

    @property
    def is_caption(self) -> bool:
        if not self.is_paragraph:
            return False
        lead = self.first.lead.rstrip(".: ")
        return 0 < len(lead) <= _LONGEST_CAPTION and self.text.rstrip(".: ") == lead

    @property
    def only_leads_in(self) -> bool:
        return self.is_paragraph and self.text.endswith(":") and len(self.sentences) == 1

    @property
    def is_about_the_section(self) -> bool:
        text = self.text
        aside = text.startswith("(") and text.rstrip(".").endswith(")")
        return self.is_paragraph and (
            aside or (len(text) < _LONGEST_REMARK and bool(_ABOUT_THE_SECTION.match(text)))
        )


def entries_of(part: Part, *, has_subsections: bool) -> list[Entry]:
    entries = [Entry(part, tuple(blocks)) for blocks in _groups(_without_wrappers(part))]
    _put_in_context(entries)
    if has_subsections and part.own_role and len(entries) == 1:
        only = entries[0]
        if only.is_paragraph and not (only.first.lead or only.own_provenance):
            only.introduces = True
    return entries


def as_one_entry(part: Part, entries: Sequence[Entry]) -> Entry | None:
    """The whole subsection, if its heading names one property or exclusion and the rest explains it."""
    if not part.heading or len(entries) > _LONGEST_ONE_ENTRY:
        return None
    is_named = part.role is Role.OPEN_QUESTIONS or ENTRY_ID.match(part.title)
    if not is_named and not _explain_one_thing(part, entries):
        return None
    return Entry(part, (part.heading, *(block for entry in entries for block in entry.blocks)))


def _on_one_line(block: Block, texts: Sequence[str]) -> str:
    """Headings, cells and nested items keep a mark between them. `block` is the first."""
    first, *rest = texts
    if block.kind is BlockKind.ROW:
        first = _row_text(first, block.columns)
    elif block.kind is BlockKind.HEADING:
        first = split_number(first)[1]
    if not rest:
        return first.strip()
    *inner, last = [first, *filter(None, rest)]
    return " ".join([*(text if text[-1:] in ".,:;?!" else f"{text}." for text in inner), last]).strip()


def _row_text(text: str, columns: Sequence[str]) -> str:
    """A cell in a column of exceptions says so itself, or it would read as more of the rule."""
    cells = [cell.strip() for cell in f"{text} ".split("| ")]
    for index, (column, cell) in enumerate(zip(columns, cells, strict=False)):
        if (
            index
            and contains_phrase(column, _EXCEPTION_COLUMN)
            and cell.strip("—–-")
            and not contains_phrase(cell, _NEEDS_NO_MARK)
        ):
            cells[index] = f"unless {cell}"
    return " | ".join(filter(None, cells))


def _explain_one_thing(part: Part, entries: Sequence[Entry]) -> bool:
    listed = [entry.first for entry in entries if not entry.is_paragraph and not is_field(entry.first.text)]
    if not entries or any(block.kind is not BlockKind.ITEM for block in listed):
        return False
    if len(listed) < 2:
        return len(entries) == 1 or not contains_phrase(part.title, _GROUP_TITLES)
    takes_sides = any(cues_in(entry.text) for entry in entries if entry.introduces and len(entry.text) < 40)
    names_a_group = (
        contains_phrase(part.title, _GROUP_TITLES)
        or role_of(part.title)
        or (cues_in(part.title) and not part.number)
    )
    return entries[0].is_paragraph and not (takes_sides or names_a_group or any(item.lead for item in listed))


def _without_wrappers(part: Part) -> Sequence[Block]:
    """Questions may be nested under items that only group them, such as `- Wave 1`."""
    if part.role is not Role.OPEN_QUESTIONS:
        return part.blocks
    blocks, lifting = [], False
    for block, following in zip_longest(part.blocks, part.blocks[1:]):
        if block.level > 1:
            blocks.append(block._replace(level=block.level - lifting))
            continue
        wraps = following is not None and following.level > 1 and _is_numbered(following)
        lifting = wraps and not block.text.startswith("Q") and not _is_numbered(block)
        blocks.append(block._replace(kind=BlockKind.PARAGRAPH, level=0) if lifting else block)
    return blocks


def _is_numbered(block: Block) -> bool:
    return bool(block.marker or ENTRY_ID.match(block.text))


def _groups(blocks: Sequence[Block]) -> list[list[Block]]:
    groups: list[list[Block]] = []
    owns_list = False
    for block in blocks:
        if block.kind is BlockKind.CODE:
            continue
        is_item = block.kind is BlockKind.ITEM
        if groups and (block.level > is_item or _replies_to(block, groups[-1])):
            groups[-1].append(block)
        elif groups and is_item and (owns_list or _is_detail_of(block, groups[-1])):
            groups[-1].append(block)
            owns_list = True
        else:
            groups.append([block])
            owns_list = False
    return groups


def _replies_to(block: Block, group: Sequence[Block]) -> bool:
    return (
        block.kind is BlockKind.PARAGRAPH
        and block.text.startswith(_REPLIES)
        and group[0].text.startswith(("Q", "OQ"))
        and not block.text.startswith("Answered")
    )


def _is_detail_of(item: Block, group: Sequence[Block]) -> bool:
    """Whether a list spells out the paragraph above it: `P1. Memory safety.`, then its conditions."""
    above = group[0]
    if above.kind is not BlockKind.PARAGRAPH or ENTRY_ID.match(item.text):
        return False
    return bool(ENTRY_ID.match(above.text)) or is_field(item.text)


def _put_in_context(entries: Sequence[Entry]) -> None:
    caption = ""
    introduction: Entry | None = None
    run: list[Entry] = []
    for index, entry in enumerate(entries):
        if not entry.is_paragraph:
            entry.caption, entry.introduction = caption, introduction
            run.append(entry)
            continue
        if entry.own_provenance and not entry.text.strip(". "):
            for listed in run:
                listed.trailer = entry
        run = []
        following = entries[index + 1] if index + 1 < len(entries) else None
        leads_in = following is not None and not following.is_paragraph and _leads_in(entry, index)
        introduction = entry if leads_in else None
        if entry.is_caption:
            caption = squeeze(entry.first.lead)
        elif entry.first.lead or (leads_in and len(entry.text) < 40):
            caption = ""
        entry.caption = caption
        entry.introduces = leads_in or entry.is_caption or entry.only_leads_in


def _leads_in(paragraph: Entry, index: int) -> bool:
    if paragraph.text.endswith(":") or paragraph.is_caption or paragraph.is_about_the_section:
        return True
    return index == 0 and not paragraph.first.lead
