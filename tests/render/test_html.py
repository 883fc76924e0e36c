import json
from xml.etree import ElementTree

import pytest

from tests.support.browser import chromium
from tests.support.pastebox import FAULTY, MISS, MODEL, commit_project, edited
from tests.support.repository import FIXTURES
from tmbot.base.target import open_target
from tmbot.job import CHECK_ONLY, run_job
from tmbot.render.badge import Badge

MARKUP = (
    "<script>document.title='ran'</script><img src='http://127.0.0.1:9/x' onerror=\"document.title='ran'\">"
)
CONTRAST = """element => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(v => ((v / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const paper = getComputedStyle(document.body).backgroundColor;
    const ratio = light(getComputedStyle(element).color) / light(paper);
    return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmbot, tmp_path):
    def open_report(target, *flags, **options):
        tmbot("run", target, *flags, "--out", tmp_path / "out")
        page = browser.new_page(**options)
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto((tmp_path / "out/report.html").as_uri())
        return page

    return open_report


def test_markup_in_the_model_or_an_advisory_stays_text_and_nothing_is_requested(visit, repository):
    report = {
        "id": f"A{MARKUP}",
        "title": f'">{MARKUP}',
        "body": "A path traversal.",
        "outcome": "vulnerability",
    }
    model = edited(FAULTY, ("Is the paste folder", f"Is `{MARKUP}` {MARKUP}"))
    commit_project(repository, model, **{".tmbot/history/reports.jsonl": json.dumps(report)})
    page = visit(repository.path)
    assert page.locator("script, img").count() == 0
    assert MARKUP in page.locator(".source").inner_text()
    assert page.requested == [page.url]


def test_the_keyboard_leads_from_a_miss_on_the_timeline_to_the_claim_that_closes_it(visit):
    page = visit(FIXTURES / "pastebox")
    for _ in range(40):
        page.keyboard.press("Tab")
        if MISS in page.evaluate("document.activeElement.getAttribute('aria-label') ?? ''"):
            break
    page.keyboard.press("Enter")
    assert "No protection from denial of service" in page.locator(":target").inner_text()
    assert f"Would close {MISS}" in page.locator(":target + p").inner_text()


def test_a_backed_mark_leads_to_a_claim_that_names_its_advisory(visit):
    page = visit(FIXTURES / "pastebox")
    mark = page.locator(".timeline tr.guessed a").first
    mark.click()
    assert mark.get_attribute("title").partition(":")[0] in page.locator(":target + p.backed").inner_text()


def test_an_exposure_has_a_mark_of_its_own_that_leads_to_the_closing_claim(visit):
    page = visit(FIXTURES / "libexpat")
    page.locator(".timeline tr.exposed a").first.click()
    assert "May close" in page.locator(":target + p.warning").inner_text()


def test_with_a_base_the_edits_have_their_own_part_and_old_findings_stay_at_their_lines(visit, repository):
    commit_project(repository, FAULTY)
    added = "- **Links.** Links in the folder are followed. *(documented)*\n"
    repository.commit({MODEL: edited(FAULTY, ("- **No encryption", f"{added}- **No encryption"))})
    page = visit(repository.path, "--base", "HEAD~1")
    assert "closes more" in page.locator("#m1-change + details").inner_text()
    assert (
        "Added, and closes more" in page.locator(".source div:has-text('**Links.**') ~ p.edit").inner_text()
    )
    assert "Old error: MODEL.known-disposition" in page.locator(".source").inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_readable_in_light_and_dark_and_on_a_phone(visit, scheme):
    page = visit(FIXTURES / "pastebox", color_scheme=scheme, viewport={"width": 420, "height": 800})
    for selector in ("h1", "nav a", ".faint", ".fail", ".backed", ".warning"):
        assert page.locator(selector).first.evaluate(CONTRAST) >= 4.5, selector
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    assert "wrongly closed" in page.locator(".timeline").inner_text()


def test_a_spec_model_has_its_matrix_and_every_link_leads_somewhere(visit):
    page = visit(FIXTURES / "zlib")
    assert page.locator("#m1-matrix + div tbody tr").count() == 8
    assert (
        page.evaluate(
            "[...document.links].filter(link => !document.getElementById(link.hash.slice(1))).length"
        )
        == 0
    )


@pytest.mark.parametrize(
    ("removed", "message"),
    [({}, "first reading, may back 2 of 4"), ({".tmbot/history/reports.jsonl": None}, "not measured")],
)
def test_the_badge_says_what_was_measured(tmbot, repository, tmp_path, removed, message):
    commit_project(repository, **removed)
    tmbot("run", repository.path, "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/badge.json").read_text())["message"] == message
    assert message in ElementTree.parse(tmp_path / "out/badge.svg").find("{*}title").text


def test_the_badge_is_not_green_for_a_job_that_replayed_nothing():
    with open_target(str(FIXTURES / "zlib")) as target:
        scorecard = run_job(target, CHECK_ONLY)
    assert (scorecard.outcome, Badge.of(scorecard).message) == ("pass", "not measured")


def test_the_badge_is_not_green_for_a_model_that_closed_a_vulnerability_before_the_change(tmbot, tmp_path):
    pastebox = FIXTURES / "pastebox"
    assert tmbot("run", pastebox, "--base", pastebox, "--out", tmp_path).code == 0
    assert json.loads((tmp_path / "badge.json").read_text())["message"] == "failing"
