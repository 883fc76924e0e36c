"""Reading a table however a spreadsheet saved it, and writing a CSV in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import decode, fold

HeaderTest = Callable[[Collection[str]], bool]

_SEPARATORS = ",;\t|"
_ZIP_MARK = b"PK\x03\x04"
_WORKBOOK_MARKS = (_ZIP_MARK, b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')
# In much of the world a spreadsheet splits at semicolons, and then the quotes hold no cell together.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "]*[-=+@－＝＋＠])')


class _Line(NamedTuple):
    place: Place  # in a workbook, the line is the row's number
    cells: Sequence[str]


class SheetRow(NamedTuple):
    place: Place
    cells: dict[str, str]  # by the `fold` of each column's name; columns that share a name are joined
    overflow: str  # what stands in no named column, as after a separator that should have been quoted


def read_sheet(content: bytes, path: str, is_header: HeaderTest, columns: str) -> list[SheetRow]:
    """The rows below the header of a CSV, .xlsx, .xls or .ods file, without the blank ones.

    `is_header` gets the folded cells of a row, and `columns` says what it looks for.
    """
    if content.startswith(_WORKBOOK_MARKS):
        tables: Iterable[Iterable[_Line]] = _worksheets(content, path)
    else:
        text = decode(content, path)
        tables = [_csv_lines(text, path, _separator(text, is_header))]
    for table in tables:
        lines = (line for line in table if any(line.cells))
        for line in lines:
            if is_header(names := [fold(cell) for cell in line.cells]):
                return [_row(names, each) for each in lines]
    raise InputError(f"no row names the columns: expected {columns}", place=path, remedy="Add that row.")


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell. Text that a spreadsheet could take for a formula gets an apostrophe."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return output.getvalue()


def _row(names: Sequence[str], line: _Line) -> SheetRow:
    cells = dict.fromkeys(("", *names), "")
    for index, cell in enumerate(line.cells):
        name = names[index] if index < len(names) else ""
        if cell and cell != cells[name]:
            cells[name] = f"{cells[name]}\n{cell}".lstrip("\n")
    overflow = cells.pop("")
    return SheetRow(line.place, cells, overflow)


def _separator(text: str, is_header: HeaderTest) -> str:
    """The one that shows the header first. Sniffing would be misled by the commas of long texts."""

    def header_line(separator: str) -> int:
        with suppress(InputError):
            for line in _csv_lines(text, "", separator, strict=False):
                if is_header([fold(cell) for cell in line.cells]):
                    return line.place.line
        return len(text)

    return min(_SEPARATORS, key=header_line)


def _csv_lines(text: str, path: str, separator: str, *, strict: bool = True) -> Iterator[_Line]:
    csv.field_size_limit(limits.DATA_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield _Line(Place(path, start, reader.line_num), [cell.strip() for cell in cells])
            start = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Close the quotes around each cell, and write a quote inside one as "".'
        raise InputError(f"not valid CSV: {error}", place=Place(path, start), remedy=remedy) from error


def _worksheets(content: bytes, path: str) -> list[list[_Line]]:
    import zlib
    from zipfile import BadZipFile

    from python_calamine import CalamineError, CalamineWorkbook

    grids = []
    try:
        if content.startswith(_ZIP_MARK):
            _refuse_large_archive(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in map(book.get_sheet_by_name, book.sheet_names):
            last_row, last_column = sheet.end or (0, 0)
            _refuse_large_grid(last_row + 1, last_column + 1, path)
            grids.append(sheet.to_python(skip_empty_area=False))
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        remedy = "Save it again as .xlsx, .ods or CSV, without a password."
        raise InputError(f"cannot read this workbook: {error}", place=path, remedy=remedy) from error
    return [
        [_Line(Place(path, number), [_as_text(cell) for cell in row]) for number, row in enumerate(grid, 1)]
        for grid in grids
    ]


def _refuse_large_archive(content: bytes, path: str) -> None:
    """Calamine unpacks any size, and ends the process if one far cell makes a grid too large for memory."""
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            problem = (
                f"unpacked, this workbook is over the limit of {limits.WORKBOOK_BYTES // limits.MIB} MiB"
            )
            raise InputError(problem, place=path, remedy="Save the table alone, or as CSV.")
        for part in archive.infolist():
            with archive.open(part) as packed:
                text = packed.read(part.file_size)
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(text):
                column = sum(26**power * (letter - ord("@")) for power, letter in enumerate(cell[1][::-1]))
                rows, columns = max(rows, int(cell[2])), max(columns, column)
            _refuse_large_grid(rows, columns, path)


def _refuse_large_grid(rows: int, columns: int, path: str) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        problem = (
            f"a sheet reaches to row {rows:,} and column {columns:,}, "
            f"which is over the limit of {limits.WORKBOOK_CELLS:,} cells"
        )
        raise InputError(problem, place=path, remedy="Delete the cells that lie far outside the table.")


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time.min:
        return str(cell.date())
    return str(cell).strip()
