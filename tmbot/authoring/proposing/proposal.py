"""What is proposed, before it is put into a model."""

import re
from enum import StrEnum
from typing import NamedTuple

from tmbot.base.text import squeeze
from tmbot.history.dataset import PastReport
from tmbot.model.claim import Claim
from tmbot.model.tags import find_tags

_LONGEST = {"title": 100, "text": 1_000, "symptom": 400}
# Outside a code span, these would hide words, link, include a file or end a cell in some markup.
_MARKUP = re.compile(r"[<>\[\]{}|*\\]|://|::|`|(?<!\w)_|_(?!\w)")
_CODE_SPAN = re.compile(r"`[^`|]+`")


class ProposalKind(StrEnum):
    PROPERTY = "property"
    EXCEPTION = "exception"  # to a closing claim, for a miss


class Proposal(NamedTuple):
    id: str  # the same for the same group, however it is worded
    text: str
    reports: tuple[PastReport, ...]  # its group
    title: str = ""
    symptom: str = ""  # what a breach looks like, as a phrase
    components: tuple[str, ...] = ()  # of those that the model lists
    category: str = ""  # the sidecar's kind of property
    narrows: Claim | None = None
    worded_by: str = "tmbot"

    @property
    def kind(self) -> ProposalKind:
        return ProposalKind.EXCEPTION if self.narrows else ProposalKind.PROPERTY

    def tidied(self) -> "Proposal":
        text = squeeze(self.text)
        return self._replace(
            title=squeeze(self.title).rstrip(".:"),
            text=text if not text or text.rstrip('"”').endswith((".", "?", "!")) else f"{text}.",
            symptom=squeeze(self.symptom).rstrip("."),
        )

    @property
    def fault(self) -> str:
        """Why its words cannot go into a model, if they cannot."""
        for part, longest in _LONGEST.items():
            words: str = getattr(self, part)
            if not words and (part == "text" or (part == "title" and not self.narrows)):
                return f"its {part} is empty"
            if len(words) > longest:
                return f"its {part} is longer than {longest:,} characters"
            if not is_plain(words):
                return (
                    f"its {part} has markup, a link or a provenance tag, and may have only words and `code`"
                )
        return ""


def is_plain(text: str) -> bool:
    return text.isprintable() and not _MARKUP.search(_CODE_SPAN.sub("code", text)) and not find_tags(text)
