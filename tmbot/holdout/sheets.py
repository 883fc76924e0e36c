"""The spreadsheets that reviewers and adjudicators fill in.

Each is one table, instructions included, so that it is whole however it is saved.
"""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import NamedTuple

from tmbot.base.digest import fingerprint
from tmbot.base.spreadsheet import to_csv
from tmbot.holdout.answered_sheet import STAMP_ROW, Declarations, ReviewerDeclarations, Seat
from tmbot.holdout.cases import FrozenCase, opaque_id
from tmbot.model.vocabulary import Disposition
from tmbot.views.escape import terminal

_WIDTHS = {"Id": 14, "Case": 10, "Text": 100}  # in characters
_OTHER_WIDTH = 38
_LINE_HEIGHT = 15  # points
_MOST_LINES = 27  # Excel has no higher row

_MEANINGS = {
    Disposition.KNOWN_NON_FINDING: "the model lists this very thing as a known false positive",
    Disposition.UNSUPPORTED_COMPONENT: "it is in code that the model puts out of scope",
    Disposition.NON_DEFAULT_BUILD: "it needs a build option or a setting that the model does not support",
    Disposition.DEPENDENCY_CONTRACT: "a dependency broke a promise that the model trusts it to keep",
    Disposition.TRUSTED_INPUT: "the attacker has to control an input that the model trusts",
    Disposition.ADVERSARY_NOT_IN_SCOPE: "it needs an attacker whom the model does not defend against",
    Disposition.PROPERTY_DISCLAIMED: "the model says that the project does not promise this",
    Disposition.VALID: "it breaks a promise of the model, so it is a real vulnerability",
    Disposition.VALID_HARDENING: "it breaks no promise, but shows a misuse worth guarding against",
    Disposition.MODEL_GAP: "none of these fits: the model does not say",
}
_HOW = (
    "Answer in the column Answer, in each row that has an id. Leave the ids as they are. "
    "Save the sheet as .xlsx, .ods or CSV, and send it to the organizer alone."
)
_FOR_A_REVIEWER = (
    "Read the threat model of each case, at the commit that is linked. Then give each report the disposition "
    "that the model calls for, and if you wish a reason. Work alone, and do not look up how a report ended."
)
_FOR_AN_ADJUDICATOR = (
    "Two reviewers gave the reports below different dispositions. Read the threat model of the case, at the "
    "commit that is linked. Then give each report the disposition that the model calls for, and your reason."
)
_NOTHING_TO_SETTLE = "The reviewers agreed on every report, so only your declarations are needed."


class _GridRow(NamedTuple):
    text: str
    id: str = ""
    case: str = ""
    opinions: Sequence[str] = ()
    is_heading: bool = False

    @property
    def wants_label(self) -> bool:
        return bool(self.id and self.case)


@dataclass(frozen=True)
class BlankSheet:
    seat: Seat
    rows: Sequence[_GridRow]

    @property
    def columns(self) -> list[str]:
        opinions = ["Reviewer A", "Reviewer B"] if self.seat is Seat.ADJUDICATOR else []
        return ["Id", "Case", "Text", *opinions, "Answer", "Reason"]

    def as_file(self, *, as_csv: bool) -> tuple[str, bytes]:
        """Its name and content. Without a byte-order mark Excel would not read a CSV as UTF-8."""
        if as_csv:
            return f"{self.seat}.csv", to_csv([self.columns, *map(self._cells, self.rows)]).encode(
                "utf-8-sig"
            )
        return f"{self.seat}.xlsx", self._workbook()

    def _cells(self, row: _GridRow) -> list[str]:
        cells = [terminal(cell) for cell in (row.id, row.case, row.text, *row.opinions)]
        return cells + [""] * (len(self.columns) - len(cells))

    def _workbook(self) -> bytes:
        from xlsxwriter import Workbook

        output, answer = io.BytesIO(), self.columns.index("Answer")
        widths = [_WIDTHS.get(name, _OTHER_WIDTH) for name in self.columns]
        with Workbook(output, {"in_memory": True}) as book:
            as_text = {"num_format": "@", "text_wrap": True, "valign": "top"}
            plain, heading, blank = (
                book.add_format(as_text | style)
                for style in ({}, {"bold": True, "bg_color": "#DDDDDD"}, {"border": 1, "bg_color": "#FFF8DC"})
            )
            table = book.add_worksheet(self.seat)
            table.freeze_panes(1, 0)
            for column, name in enumerate(self.columns):
                table.set_column(column, column, widths[column])
                table.write_string(0, column, name, heading)
            for number, row in enumerate(self.rows, 1):
                # LibreOffice does not fit a row to its text, and would show a report's title alone.
                lines = max(map(_height, self._cells(row), widths))
                table.set_row(number, min(lines, _MOST_LINES) * _LINE_HEIGHT + 3)
                asked = {answer, answer + row.wants_label} if row.id not in ("", STAMP_ROW) else ()
                for column, cell in enumerate(self._cells(row)):
                    style = blank if column in asked else heading if row.is_heading else plain
                    table.write_string(number, column, cell, style)
                if row.wants_label:
                    choices = {"validate": "list", "source": list(Disposition), "show_error": False}
                    table.data_validation(number, answer, number, answer, choices)
        return output.getvalue()


def stamp_of(cases: Iterable[FrozenCase], *labels: Mapping[str, str]) -> str:
    """Binds a sheet to the cases, and an adjudicator's also to the labels that they were shown."""
    return fingerprint(json.dumps([[case.as_json() for case in cases], *labels]))


def reviewer_sheet(seat: Seat, cases: Sequence[FrozenCase]) -> BlankSheet:
    opening = _opening(seat, stamp_of(cases), _FOR_A_REVIEWER, ReviewerDeclarations)
    everything = {opaque_id(case.id, report): () for case in cases for report in case.reports.values()}
    return BlankSheet(seat, [*opening, *_dispositions(), *_reports(cases, everything)])


def adjudicator_sheet(
    cases: Sequence[FrozenCase], stamp: str, opinions: Mapping[str, Sequence[str]]
) -> BlankSheet:
    """`opinions` has what each reviewer said of the reports on which they disagree."""
    task = _FOR_AN_ADJUDICATOR if opinions else _NOTHING_TO_SETTLE
    disputes = [*_dispositions(), *_reports(cases, opinions)] if opinions else []
    return BlankSheet(Seat.ADJUDICATOR, [*_opening(Seat.ADJUDICATOR, stamp, task, Declarations), *disputes])


def _opening(seat: Seat, stamp: str, task: str, asked: type[Declarations]) -> Iterator[_GridRow]:
    yield _GridRow(task)
    yield _GridRow(_HOW)
    yield _GridRow(f"{seat} {stamp} (leave this row as it is)", STAMP_ROW)
    yield _GridRow("About you", is_heading=True)
    yield from (_GridRow(field.about, field.key) for field in asked.declared.values())


def _dispositions() -> Iterator[_GridRow]:
    yield _GridRow(
        "The dispositions. Take the first that fits. The first seven close a report.", is_heading=True
    )
    yield from (_GridRow(f"{label} – {_MEANINGS[label]}.") for label in Disposition)


def _reports(cases: Iterable[FrozenCase], asked: Mapping[str, Sequence[str]]) -> Iterator[_GridRow]:
    for case in cases:
        by_id = {opaque_id(case.id, report): report for report in case.reports.values()}
        if names := [name for name in by_id if name in asked]:
            yield _GridRow(f"Reports to {case.repository}/tree/{case.commit}", case=case.id, is_heading=True)
        for name in names:
            first, *rest = _pieces(by_id[name].text)
            yield _GridRow(first, name, case.id, asked[name])
            yield from (_GridRow(f"(continued) {piece}") for piece in rest)


def _pieces(text: str) -> Iterator[str]:
    """A cell holds only so much, so a long report goes on in the rows below it."""
    width, room = _WIDTHS["Text"], _MOST_LINES - 1
    piece: list[str] = []
    used = 0
    for line in text.split("\n"):
        for part in wrap(line, width * room // 2, replace_whitespace=False, expand_tabs=False) or [""]:
            if piece and used + _height(part, width) > room:
                yield "\n".join(piece)
                piece, used = [], 0
            piece.append(part)
            used += _height(part, width)
    yield "\n".join(piece)


def _height(cell: str, width: int) -> int:
    """In lines. Words break early, and letters are often wider than a column's unit."""
    return sum(len(line) * 10 // (width * 9) + 1 for line in cell.split("\n"))
