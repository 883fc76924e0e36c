import csv
import io

import cmarkgfm
import pytest

from tests.support.browser import chromium, cut_off, is_in_view
from tmbot.base.stats import Rate
from tmbot.fleet.contact import Contact
from tmbot.fleet.row import Figures, FleetRow, RowStatus
from tmbot.fleet.table import FleetTable
from tmbot.fleet.view import fleet_csv, fleet_html, fleet_markdown

MARKUP = '<img src="x" onerror="document.title=1"> | [a](b) `<b>`'


def row(name, status=RowStatus.FAIL, errors=0, misses=(), **fields):
    figures = Figures(
        ("m.md",), errors, 0, 0, 0, misses, 0, Rate(3, 4), Rate(1, 4), Rate(0, 0), vulnerabilities=4
    )
    return FleetRow(name, status, figures=figures, **fields)


def cells(*rows):
    return list(csv.DictReader(io.StringIO(fleet_csv(FleetTable(rows)))))


def test_a_wrongly_closed_vulnerability_outranks_any_number_of_errors():
    found = cells(row("a", errors=1), row("b", errors=9), row("c", misses=("EXAMPLE-1",)))
    assert [each["name"] for each in found] == ["c", "b", "a"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\n =1", "＝1"])
def test_no_cell_is_a_formula(text):
    [found] = cells(row(text, note=f"so;{text}", misses=(text,)))
    assert found["name"] == found["misses"] == f"'{text.strip()}"
    assert found["note"].startswith("so;'")


def test_what_was_not_measured_is_empty_and_not_zero():
    measured, absent = cells(row("a"), FleetRow("b", RowStatus.NO_MODEL, "No model."))
    assert (measured["errors"], measured["catch_rate"], measured["cry_wolf_rate"]) == ("0", "0.75", "")
    assert [name for name, value in absent.items() if value] == [
        "name",
        "status",
        "note",
        "concern",
        "reason",
    ]


def test_markup_stays_text_in_markdown():
    html = cmarkgfm.github_flavored_markdown_to_html(fleet_markdown(FleetTable([row(MARKUP, note=MARKUP)])))
    assert (html.count("<td>"), "<img" in html, "<a " in html) == (html.count("<th>"), False, False)
    assert "<td>1 of 4</td>" in html


def test_the_page_keeps_markup_as_text_and_links_only_to_https():
    rows = [
        row(MARKUP, note=MARKUP, repo="javascript:alert(1)", contact=Contact("javascript:alert(1)")),
        row("b", repo="https://git.example.invalid/b"),
    ]
    with chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", requests.append)
        page.set_content(fleet_html(FleetTable(rows, [2], [MARKUP])))
        assert page.locator("th[scope=row]").all_inner_texts() == [MARKUP, "b\nsource"]
        assert [link.get_attribute("href") for link in page.locator("table a").all()] == [rows[1].repo]
        assert page.locator("blockquote").first.inner_text() == "Shard 2 is missing."
        assert (page.locator("img, b").count(), requests) == (0, [])


def test_the_page_fits_any_width_and_keeps_its_header_in_view():
    contact = Contact(f"security@{'long' * 15}.example.org", "docs/SECURITY.md:1")
    rows = [row(f"{'long' * 20}-{number}", misses=("EXAMPLE-1",), contact=contact) for number in range(30)]
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(fleet_html(FleetTable(rows)))
        assert cut_off(page) == []
        page.locator("tbody tr").last.scroll_into_view_if_needed()
        assert is_in_view(page.locator("thead th").last)
