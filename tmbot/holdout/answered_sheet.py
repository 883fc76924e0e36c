"""What a reviewer or an adjudicator is asked, and their answers as a spreadsheet saved them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from pathlib import Path
from time import strptime

from tmbot.base.data import Data, Keys
from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_bytes
from tmbot.base.records import Record, required
from tmbot.base.shapes import SOME_TEXT, TEXT, Fault, Misfit, Shape, as_flag
from tmbot.base.spreadsheet import SheetRow, read_sheet
from tmbot.base.text import fold, shorten
from tmbot.holdout.labels_file import NAME
from tmbot.model.vocabulary import Disposition


class Seat(StrEnum):
    FIRST = "reviewer-a"
    SECOND = "reviewer-b"
    ADJUDICATOR = "adjudicator"


STAMP_ROW = "sheet"
LABELS, REASONS = "labels", "reasons"

_STAMP = re.compile(rf"({'|'.join(Seat)}) ([0-9a-f]{{16}})")
_COLUMNS = {"id", "text", "answer"}
_NO_CONFLICT = ("-", "–", "none", "no", "na", "noconflict", "noconflicts")
_SERIAL_ZERO = date(1899, 12, 30)
_SHORT_SPELLINGS = {
    "nonfinding": Disposition.KNOWN_NON_FINDING,
    "dependency": Disposition.DEPENDENCY_CONTRACT,
    "adversary": Disposition.ADVERSARY_NOT_IN_SCOPE,
    "disclaimed": Disposition.PROPERTY_DISCLAIMED,
    "hardening": Disposition.VALID_HARDENING,
    "gap": Disposition.MODEL_GAP,
    "noroute": Disposition.MODEL_GAP,
}
_ORDERS = ("%d %m {}", "%m %d {}", "%d %b {}", "%b %d {}", "%d %B {}", "%B %d {}")


def _typed(text: str) -> str:
    """An answer with a question mark is not a clear one."""
    plain = unicodedata.normalize("NFKC", text)
    return "" if "?" in plain else fold(plain)


def _spellings() -> dict[str, Disposition]:
    """The whole label, or either side of its colon if no other label has that side."""
    sides = [(fold(side), label) for label in Disposition for side in {label, *label.split(":")}]
    counts = Counter(side for side, _ in sides)
    return {side: label for side, label in sides if counts[side] == 1} | _SHORT_SPELLINGS


_SPELLINGS = _spellings()


def _disposition(text: str) -> Disposition:
    if label := _SPELLINGS.get(_typed(text)):
        return label
    is_family = _typed(text) == "outofmodel"
    raise Misfit(
        "Say which of the five." if is_family else suggestion(text, Disposition) or "The sheet lists them."
    )


def _declaring(needed: bool, otherwise: str) -> Shape[bool]:
    def read(text: str) -> bool:
        if (answer := {"y": True, "n": False}.get(_typed(text), as_flag(_typed(text)))) is None:
            raise Misfit
        if answer is not needed:
            raise Misfit(otherwise, expected="yes" if needed else "no")
        return answer

    return TEXT.described("yes or no").then(read, needed)


def _conflicts(text: str) -> list[str]:
    return (
        []
        if (fold(text) or text) in _NO_CONFLICT
        else [line.strip() for line in text.split("\n") if line.strip()]
    )


def _days(text: str) -> set[date]:
    """Each day that the text can mean. A spreadsheet rewrites a date in the order of its country."""
    parts, days = " ".join(re.findall(r"\w+", text)), set()
    for form in ("%Y %m %d", *(order.format(year) for order in _ORDERS for year in ("%Y", "%y"))):
        with suppress(ValueError):
            days.add(date(*strptime(parts, form)[:3]))
    if re.fullmatch("[0-9]{5}", text):  # the cell has lost its format
        days.add(_SERIAL_ZERO + timedelta(days=int(text)))
    if not days:
        raise Misfit
    return days


LABEL = TEXT.described("one of the dispositions").then(_disposition, Disposition.MODEL_GAP)


class Declarations(Record):
    """Each field is a row of the sheet, with its question."""

    name = required(NAME, about="Your name, as it may be published.")
    organization = required(
        NAME.described("your organization"), about="Your organization. If you have none, your name again."
    )
    contributor = required(
        _declaring(False, "Nobody who has worked on tmbot may review or adjudicate."),
        about="Have you ever contributed to tmbot, or worked on how it reads reports? Answer yes or no.",
    )
    conflicts = required(
        TEXT.described("each conflict of interest, or `none`").then(_conflicts, list[str]()),
        about="Your conflicts of interest, one on each line, or none. They are shown with the results.",
    )
    unseen = required(
        _declaring(True, "Labels must be given before anyone sees what tmbot answers."),
        about="Did you label without seeing what tmbot answers for these reports? Answer yes or no.",
    )


class ReviewerDeclarations(Declarations):
    alone = required(
        _declaring(True, "Each reviewer must label alone."),
        about="Did you label alone, without seeing the other reviewer's answers? Answer yes or no.",
    )
    expertise = required(
        SOME_TEXT.described("a few words"),
        about="Your expertise in a few words, such as: application security.",
    )
    finished = required(
        TEXT.described("a date written YYYY-MM-DD").then(_days, set[date]()),
        about="The day on which you finished, as YYYY-MM-DD.",
    )

    def finished_between(self, earliest: date, latest: date) -> date | None:
        """Of 03/04/2026 only one reading may fall in the time that there was for labelling."""
        days = sorted(day for day in self.finished if earliest <= day <= latest)
        if len(days) > 1:
            self.refuse("finished", f"this could be {days[0]} or {days[1]}", "Write the month's name.")
        elif self.finished and not days:
            self.whole.report(self.wrong("finished", f"between the freeze, {earliest}, and today"))
        return days[0] if days else None


@dataclass(frozen=True)
class AnsweredSheet:
    path: str
    seat: Seat
    stamp: str  # a fingerprint of what it asks about
    rows: Mapping[str, SheetRow]  # by id

    @property
    def is_untouched(self) -> bool:
        return not any(row.cells["answer"] or row.cells.get("reason") for row in self.rows.values())

    def answers(self, kind: type[Declarations], reports: Collection[str], faults: list[Fault]) -> Record:
        """The declarations by their ids, with `labels` and `reasons` by the ids of the reports."""
        value: dict[str, object] = {}
        lines: dict[Keys, int] = {}
        for name, row in self.rows.items():
            if name not in reports and name not in kind.declared:
                problem = f"`{shorten(name, 60)}` is not the id of a row that this sheet was given"
                raise InputError(problem, place=row.place, remedy="Restore the id, or remove the row.")
            for keys in [(LABELS, name), (REASONS, name)] if name in reports else [(name,)]:
                lines[keys] = row.place.line
            if name in kind.declared:
                value[name] = row.cells["answer"] or None
        for key, column in ((LABELS, "answer"), (REASONS, "reason")):
            value[key] = {name: self._cell(name, column) for name in reports}
        return Record(Data(self.path, value, lambda: lines), faults)

    def _cell(self, name: str, column: str) -> str | None:
        return (self.rows[name].cells.get(column) or None) if name in self.rows else None


def read_answered_sheet(path: Path) -> AnsweredSheet:
    rows: dict[str, SheetRow] = {}
    for row in read_sheet(read_bytes(path), str(path), _COLUMNS.issubset, "Id, Text and Answer"):
        name = unicodedata.normalize("NFKC", row.cells["id"]).lower().strip(" .")
        asks_nothing = "" if name else row.cells["answer"] or row.cells.get("reason")
        if stray := row.overflow or asks_nothing:
            problem = f"`{shorten(stray, 60)}` stands where nothing is asked"
            raise InputError(
                problem, place=row.place, remedy="Move it to Answer or Reason, in a row with an id."
            )
        if name and rows.setdefault(name, row) is not row:
            problem = f"the row `{shorten(name, 60)}` is also at {rows[name].place}"
            raise InputError(problem, place=row.place, remedy="Keep one of them.")
    stamp = _STAMP.search(rows.pop(STAMP_ROW).cells["text"].lower()) if STAMP_ROW in rows else None
    if not stamp:
        problem = f"the row `{STAMP_ROW}`, which says whose sheet this is, is missing or changed"
        raise InputError(problem, place=str(path), remedy="Copy it from the sheet that was handed out.")
    return AnsweredSheet(str(path), Seat(stamp[1]), stamp[2], rows)
