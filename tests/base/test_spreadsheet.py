import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.spreadsheet import read_sheet, to_csv

TEXT = 'Café; one, two\n"three"'
ROWS = [["Report ID", "Text"], ["1", TEXT], ["2", "short"]]
CELLS = [{"reportid": "1", "text": TEXT}, {"reportid": "2", "text": "short"}]


def read(content):
    return read_sheet(content, "sheet", lambda names: {"reportid", "text"} <= set(names), "`id` and `text`")


def saved(rows, separator=",", encoding="utf-8"):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(rows)
    return output.getvalue().encode(encoding)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_separator_and_the_encoding_change_nothing(separator, encoding):
    assert [row.cells for row in read(saved(ROWS, separator, encoding))] == CELLS


def test_titles_and_blank_rows_are_no_data_and_rows_know_their_lines():
    rows = read(b"sep=;\n" + saved([["Export, today"], [], *ROWS[:2], ["", ""], ROWS[2]], ";"))
    assert [(row.place.line, row.cells) for row in rows] == [(5, CELLS[0]), (8, CELLS[1])]


def test_no_cell_is_dropped():
    [row] = read(b"text,report id,Text\none,1,two,three\n")
    assert (row.cells, row.overflow) == ({"reportid": "1", "text": "one\ntwo"}, "three")


def test_a_workbook_is_read_from_whichever_sheet_has_the_table():
    content = io.BytesIO()
    with Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet().write(0, 0, "Notes")
        table = book.add_worksheet()
        table.write_row(2, 1, ROWS[0])
        table.write_row(3, 1, [7, date(2026, 2, 1)])
    [row] = read(content.getvalue())
    assert (row.place.line, row.cells) == (4, {"reportid": "7", "text": "2026-02-01"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "sheet: no row names the columns: expected `id` and `text`"),
        (b'report id,text\n1,"open\n2,short\n', "sheet:2: not valid CSV"),
        (b"PK\x03\x04 cut short", "cannot read this workbook"),
    ],
)
def test_what_cannot_be_read_says_why(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@given(st.lists(st.text('=+-@;,"\t\n a'), min_size=1), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_at_whichever_separator_it_is_split(cells, separator):
    lines = csv.reader(io.StringIO(to_csv([cells])), delimiter=separator)
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@")) for line in lines for cell in line)


def workbook(far_cell):
    content = io.BytesIO()
    with Workbook(content) as book:
        table = book.add_worksheet()
        for number, row in enumerate(ROWS):
            table.write_row(number, 0, row)
        table.write("XFD1048576", far_cell, book.add_format({"bold": True}))
    return content.getvalue()


def test_a_far_cell_is_refused_unless_it_is_only_formatted():
    assert [row.cells for row in read(workbook(None))] == CELLS
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        read(workbook("stray"))


def test_a_workbook_is_limited_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", len(content := workbook(None)))
    with pytest.raises(InputError, match="unpacked"):
        read(content)
