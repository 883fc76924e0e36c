"""The questions that a model puts to its maintainers, and which of them have been answered."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tmbot.model.document import BlockKind, Document
from tmbot.model.entries import Entry
from tmbot.model.tags import QUESTION_ID
from tmbot.model.threat_model import Question
from tmbot.model.vocabulary import Basis, Dialect
from tmbot.text.phrases import contains_phrase

_IDS = re.compile(rf"[~\[(]*({QUESTION_ID}(?: ?/ ?{QUESTION_ID})*)(?!,)[\])~]*[\s.:|—–-]*")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_SPELLED_OUT = re.compile(r"^Question #?(?=\d)")
PROPOSAL_LABEL = r"\b(?:[Pp]roposed(?: [Aa]nswer)?|(?:Suggested|Draft|Default) answer)"
_PROPOSED = re.compile(rf"\(?{PROPOSAL_LABEL}(?:(?: is)? ?[:—]|(?<=nswer)\.) ?")
_SECTION = re.compile(r"§ ?(\d+(?:\.\d+)*[a-z]?)")
_GROUP = re.compile(r"[A-Za-z]+ (?:\d+|[A-Z])\b")
_LANDS = re.compile(r"\(?(?:Lands in|→ §|maps to §)")
_ANSWERED = re.compile(
    r"(?:^|[(\[]|[—–:.-] )(?:[Aa]nswered|[Rr]esolved|Confirmed)\b(?! that)"
    r"|\b(?:ANSWERED|RESOLVED|CONFIRMED|RATIFIED)\b"
)
_ANSWER_LEADS = ("Answer:", "Answer.", "Answer (", "Answered", "Resolution:", "Resolved", "Decision:")
_SETTLED = "=answered, =resolved, ratified, ratification log|record"
_UNSETTLED = "not, partly, partially, to be, awaiting, pending, still, remaining"
_REPLY = re.compile(r"(?<=[.?!)] )\W{0,4}([@A-Z][\w@ .'-]{1,40}?)(?: \([^()]{1,40}\))?: (?=([^.?]{1,200}.?))")
_DECIDERS = "maintainer|committee|pmc|tsc|team|lead|owner|council|board|answer|reply|response|decision|ruling"
_PROPOSALS = "propos*|suggest*|draft|default|recommend*|for|to|question|ask"
_ASSENT = "^ agree|agreed|correct|confirmed|approved|accepted|rejected|disagree"
_STILL_ASKS = "please|tbd|todo|pending|awaiting, ^ =confirm|decide|to|need, not yet"
_HEAD = 120


def read_questions(entries: Sequence[Entry], dialect: Dialect, document: Document) -> tuple[Question, ...]:
    """`entries` are those of the sections for questions."""
    identified = list(_identified(entries, dialect))
    if not identified and dialect is not Dialect.SPEC:
        items = (entry for entry in entries if entry.first.kind is BlockKind.ITEM)
        identified = [(f"Q{count}", entry, entry.text) for count, entry in enumerate(items, 1)]
    return tuple(_question(name, entry, text, document) for name, entry, text in identified)


def _identified(entries: Iterable[Entry], dialect: Dialect) -> Iterator[tuple[str, Entry, str]]:
    written = shown = ""
    in_reply = False  # a numbered list below `Q7.` belongs to its answer
    for entry in entries:
        if entry.first.kind is BlockKind.ROW and dialect is Dialect.SPEC:
            continue  # the format asks for a list, and other tools for it read nothing else
        text = _SPELLED_OUT.sub("Q", _CHECKBOX.sub("", entry.text), count=1)
        if ids := _IDS.match(text):
            in_reply = entry.first.kind is BlockKind.PARAGRAPH
            yield from ((name.strip(), entry, text[ids.end() :]) for name in ids[1].split("/"))
        elif not in_reply and (marker := _number(entry)):
            # A list written "1. 1. 1." is shown as 1, 2, 3.
            shown = str(int(shown) + 1) if marker == written == "1" else marker
            written = marker
            yield f"Q{shown}", entry, text


def _number(entry: Entry) -> str:
    if entry.first.kind is BlockKind.HEADING:
        return entry.part.number.rpartition(".")[2]
    return entry.first.marker or next(filter(str.isdecimal, entry.first.cells[:1]), "")


def _question(name: str, entry: Entry, text: str, document: Document) -> Question:
    asked, proposed = text, ""
    if label := _PROPOSED.search(text):
        proposed = _LANDS.split(text[label.end() :])[0].strip()
        if label[0].startswith("("):
            proposed = proposed.partition(")")[0]
        else:
            asked = text[: label.start()].strip() or text
    place = document.place(entry.first.line, entry.blocks[-1].end_line)
    sections = tuple(dict.fromkeys(f"§{number}" for number in _SECTION.findall(text)))
    lands_in = tuple(re.findall(r"\d+(?:\.\d+)*[a-z]?", text.lower().partition("lands in")[2]))
    group = _GROUP.match(entry.caption or entry.part.title)
    return Question(
        name, asked, place, proposed, _is_answered(entry, text), sections, lands_in, group[0] if group else ""
    )


def _is_answered(entry: Entry, text: str) -> bool:
    if entry.text.startswith(("~~", "[x]", "[X]", "✅")) or _ANSWERED.search(text[:_HEAD]):
        return True
    if any(block.text.startswith(_ANSWER_LEADS) for block in entry.blocks[1:]):
        return True
    if any(_is_answer(*reply.groups()) for reply in _REPLY.finditer(text)):
        return True
    if entry.own_provenance and entry.own_provenance.basis is Basis.MAINTAINER:
        return True
    for heading in filter(None, [entry.caption, *(part.title for part in entry.part.lineage)]):
        if contains_phrase(heading, _SETTLED) and not contains_phrase(heading, _UNSETTLED):
            return True
        if contains_phrase(heading, "open, unresolved, unanswered"):
            break
    return False


def _is_answer(speaker: str, said: str) -> bool:
    """Whether `Speaker: words` settles a question: those who decide have spoken, or someone has agreed."""
    if said.endswith("?") or contains_phrase(speaker, _PROPOSALS) or contains_phrase(said, _STILL_ASKS):
        return False
    return contains_phrase(speaker, _DECIDERS) or contains_phrase(said, _ASSENT)
