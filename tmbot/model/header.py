"""What a model says about itself: its status, triage policy and tag counts."""

import re
from collections.abc import Iterable, Sequence

from tmbot.base.text import squeeze
from tmbot.model.document import Block, BlockKind, Comment
from tmbot.model.fields import row_fields
from tmbot.model.outline import Outline, Part
from tmbot.model.threat_model import Tally
from tmbot.model.vocabulary import Basis, ModelStatus, Policy, Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_STATUS_LABEL = re.compile(
    r"(?:^|\n|[.·|;,/] ?|and |model |document |review |approval |ratification |current )"
    r"status(?: ?/ ?\w+| and \w+| \([^()]{1,40}\))? ?(?:[:|—–]|- )|^status\."
)
_BANNER = r"\W*(?:draft(?: ?[—–:.,-]|$)|this (?:\w+ ){0,2}is (?:still )?an? (?:\w+ )?draft\b)"
_FRONT_MATTER_STATUS = r"(?:---|\+\+\+)\n(?:.*\n)*?status ?[:=](.*)"
_STATUS_WORD = re.compile(
    r"\b(?:(?P<UNRATIFIED_DRAFT>unratified)"
    r"|(?P<UNDER_REVIEW>(?:under|in)[ -](?:\w+ )?review|review in progress)"
    r"|(?P<DRAFT>draft\b|propos(?:ed|al)|in progress|not |pending|awaiting|partially|unreviewed"
    r"|unapproved|unconfirmed|preliminary|provisional|wip\b|to be |for (?:\w+ )?review)"
    r"|(?P<ACCEPTED>accepted|approved|ratified|confirmed|adopted|final\b|signed[ -]off|endorsed|agreed"
    r"|in (?:force|effect)))"
)
_POLICY = (
    r"triage[ _-]policy[^.]{0,24}?\b(strict|relaxed)\b(?!`? (?:or|[|/]) )|declares the `?(strict|relaxed)\b"
)
_KINDS = "documented|maintainer|inferred|assumption"
_COUNT_THEN_KIND = rf"(?<![\w§.-])(?P<count>\d{{1,9}})\s+\(?(?P<kind>{_KINDS})"
_KIND_THEN_COUNT = rf"(?P<kind>{_KINDS})\)?:?\s+[~≈]?(?P<count>\d{{1,9}})\b"
_VETTED = "=reviewed|read|checked|verified|corrected ... by, maintainer|pmc|committee|team =reviewed"
_LONGEST_STATUS = 400


def front_parts(outline: Outline) -> list[Part]:
    """The header section, the opening of the document, and that of a model within a longer policy."""
    return [
        part
        for index, part in enumerate(outline.parts)
        if part.role is Role.HEADER
        or (not part.role and (index < 3 or contains_phrase(part.title, "threat model")))
    ]


def read_status(front: Sequence[Part], comments: Sequence[Comment]) -> tuple[ModelStatus | None, int | None]:
    """A stated status that tmbot cannot place has a line and no value."""
    for block in _blocks(front):
        text = block.text.lower()
        if "status" in text and (label := _STATUS_LABEL.search(text)):
            return _status(block.text[label.end() :]), block.line_at(label.end())
        if (cell := row_fields(block).get("status")) and (status := _status(cell)):
            return status, block.line
    for part in front:
        if part.heading and part.title.lower() == "status" and part.blocks:
            status = _status(sentences(part.blocks[0].text)[0])
            return status, part.blocks[0].line if status else None
        if part.heading and part.rank == 1 and "draft" in part.title.lower():
            return ModelStatus.DRAFT, part.heading.line
    if comments and (stated := re.match(_FRONT_MATTER_STATUS, comments[0].text)):
        return _status(stated[1]), comments[0].line + stated[0].count("\n")
    banner = next((block for block in _blocks(front) if re.match(_BANNER, block.text.lower())), None)
    return (ModelStatus.DRAFT, banner.line) if banner else (None, None)


def read_policy(outline: Outline, front: Sequence[Part]) -> tuple[Policy, int | None]:
    for block in _blocks([*front, *(part for part in outline.parts if part.role is Role.DISPOSITIONS)]):
        text = block.text.lower().replace("\n", " ")
        if ("strict" in text or "relaxed" in text) and (said := re.search(_POLICY, text)):
            return Policy(said[1] or said[2]), block.line_at(said.start())
    return Policy.STRICT, None


def read_tally(front: Sequence[Part]) -> Tally | None:
    for block in _blocks(front):
        text = block.text.lower()
        if "inferred" not in text:
            continue
        for pattern in (_COUNT_THEN_KIND, _KIND_THEN_COUNT):
            found = {match["kind"]: match for match in reversed(list(re.finditer(pattern, text)))}
            if found.keys() >= {Basis.DOCUMENTED, Basis.MAINTAINER, Basis.INFERRED}:
                return _tally(block, found)
    return None


def _tally(block: Block, found: dict[str, re.Match[str]]) -> Tally:
    counts = {"assumption": 0} | {kind: int(match["count"]) for kind, match in found.items()}
    start = min(match.start() for match in found.values())
    around = block.text[max(start - 16, 0) : max(match.end() for match in found.values())].lower()
    approximate = any(mark in around for mark in ("~", "≈", "approx", "about", "roughly"))
    return Tally(**counts, line=block.line_at(start), approximate=approximate)


def _status(said: str) -> ModelStatus | None:
    for sentence in sentences(squeeze(said[:_LONGEST_STATUS])):
        found = [ModelStatus[word.lastgroup or ""] for word in _STATUS_WORD.finditer(sentence.lower())]
        if found:
            # "Draft, under review" is the more exact of the two. "Accepted; was under review" is accepted.
            exact = (status for status in found if status not in (ModelStatus.DRAFT, ModelStatus.ACCEPTED))
            return next(exact, found[0]) if found[0] is ModelStatus.DRAFT else found[0]
    if said.lstrip().lower().startswith("v0"):
        return ModelStatus.DRAFT
    return ModelStatus.ACCEPTED if contains_phrase(said, _VETTED) else None


def _blocks(parts: Iterable[Part]) -> Iterable[Block]:
    return (block for part in parts for block in part.blocks if block.kind is not BlockKind.CODE)
