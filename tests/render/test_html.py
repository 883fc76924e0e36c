import json
from xml.etree import ElementTree

import pytest

from tests.support.browser import chromium, cut_off, is_in_view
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
HIGHLIGHTED = """[...document.querySelectorAll('.passage')]
    .filter(passage => getComputedStyle(passage).backgroundColor == 'rgb(255, 243, 191)')
    .map(passage => passage.innerText)"""
DEAD_LINKS = """[...document.querySelectorAll('a[href^="#"]')]
    .map(link => link.hash).filter(hash => document.querySelectorAll(hash).length != 1)"""
HISTORY = ".tmbot/history/reports.jsonl"
PROMISE = "- **Memory safety.** No input causes a buffer overflow\n  or any other\n  memory corruption.\n"
WRAPPED = f"# Threat model\n\n## Security properties\n\n{PROMISE}\n## Out of scope\n\n- Physical access.\n"
BODY = "A heap buffer overflow in the decoder. It was found on a Tuesday."


def overflows(count, **fields):
    usual = {"title": "Buffer overflow", "body": BODY, "outcome": "vulnerability"}
    own = ({"id": f"EXAMPLE-{n}", "url": f"https://example.invalid/{n}"} for n in range(count))
    return "".join(json.dumps(usual | each | fields) + "\n" for each in own)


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


def highlighted(page):
    return " ".join(page.evaluate(HIGHLIGHTED))


def test_the_keyboard_leads_from_a_miss_to_the_claim_that_closes_it_and_on_to_its_advisory(visit):
    page = visit(FIXTURES / "pastebox")
    for _ in range(40):
        page.keyboard.press("Tab")
        if MISS in page.evaluate("document.activeElement.getAttribute('aria-label') ?? ''"):
            break
    assert MISS in page.evaluate("getComputedStyle(document.activeElement, '::after').content")
    page.keyboard.press("Enter")
    assert "No protection from denial of service" in highlighted(page)
    assert f"Would close 1 advisory\n{MISS}" in page.locator(".notes > :has(:target)").inner_text()
    page.locator(":target a").click()
    assert page.locator(".advisory > :target blockquote").is_visible()


def test_the_keyboard_can_skip_the_timeline(visit):
    page = visit(FIXTURES / "pastebox")
    page.get_by_text("Skip the timeline").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.innerText").startswith("Wrongly closed (1)")


def test_an_exposure_has_a_mark_of_its_own_that_leads_to_the_closing_claim(visit):
    page = visit(FIXTURES / "libexpat")
    page.locator(".timeline tr.exposed td a").first.click()
    assert "May close" in page.locator(".notes .warning:has(:target)").inner_text()


def test_the_notes_of_a_claim_follow_all_of_it_and_are_folded_with_a_way_back(visit, repository):
    repository.commit({MODEL: WRAPPED, HISTORY: overflows(5)})
    page = visit(repository.path)
    assert page.locator(".notes").last.inner_text() == "Perhaps backs 5 advisories\n↑ Back to the history"
    page.locator(".timeline td a").nth(3).click()
    assert highlighted(page).split() == PROMISE.split()
    entry = page.locator(":target")
    assert entry.is_visible()
    assert entry.inner_text().startswith("EXAMPLE-3: Buffer overflow [guessed] The claim")
    page.locator(".notes .back").last.click()
    assert page.locator(":target").inner_text() == "History"


def test_a_count_opens_its_list_where_an_advisory_has_its_text_evidence_and_source(visit, repository):
    private = overflows(1, id="EXAMPLE-99", private=True, url="javascript:alert(1)")
    repository.commit({MODEL: WRAPPED, HISTORY: overflows(6) + private})
    page = visit(repository.path)
    cards = page.locator(".advisory")
    assert not cards.first.is_visible()
    page.locator(".stages").get_by_text("7 perhaps backed").click()
    for card in cards.all():
        card.locator("summary").click()
    hidden, shown = cards.first.inner_text(), cards.last.inner_text()
    assert (BODY in shown, "Memory safety" in shown, "the report says" in shown) == (True, True, True)
    assert (BODY in hidden, "This report is private" in hidden) == (False, True)
    assert page.locator("a:not([href^='#'])").count() == 6
    assert cards.last.get_by_text("Source").get_attribute("href") == "https://example.invalid/0"


def test_each_file_of_a_model_is_listed_with_its_own_lines_and_notes(visit, repository):
    main = "= Threat model\n\n== Guarantees\n\ninclude::promises.adoc[]\n\n== Out of scope\n\n* Tests.\n"
    promise = PROMISE.replace("- **", "* *").replace("**", "*")
    repository.commit({"threat-model.adoc": main, "promises.adoc": promise, HISTORY: overflows(1)})
    page = visit(repository.path)
    page.get_by_label("The files of the model").get_by_text("promises.adoc").click()
    assert "Perhaps backs 1 advisory" in page.locator(":target + .source").inner_text()
    assert page.locator("#m1-F1-L1").inner_text().split() == promise.split()
    assert page.locator("#m1-L9").inner_text() == "* Tests."
    assert page.evaluate(DEAD_LINKS) == []


def test_a_second_model_and_a_finding_in_its_sidecar_are_reached_from_the_top(visit, repository):
    files = {MODEL: WRAPPED, "api/threat-model.md": WRAPPED, "api/threat-model.yaml": "components: [\n"}
    repository.commit(files | {".github/tmbot.yml": f"models: [{MODEL}, api/threat-model.md]"})
    page = visit(repository.path)
    page.get_by_label("The models of this repository").get_by_role("link").last.click()
    assert page.locator(":target").get_attribute("id") == "m2"
    sidecar = page.get_by_label("The files of the model").locator("li", has_text="threat-model.yaml")
    assert "1 error" in sidecar.inner_text()
    sidecar.get_by_role("link").click()
    assert page.locator(":target + .source .notes .error").is_visible()


def test_with_a_base_the_edits_have_their_own_part_and_old_findings_stay_at_their_lines(visit, repository):
    commit_project(repository, FAULTY)
    added = "- **Links.** Links in the folder are followed. *(documented)*\n"
    repository.commit({MODEL: edited(FAULTY, ("- **No encryption", f"{added}- **No encryption"))})
    page = visit(repository.path, "--base", "HEAD~1")
    assert "closes more" in page.locator("#m1-change + details").inner_text()
    assert "Added, and closes more" in page.locator(".passage:has-text('**Links.**') + .notes").inner_text()
    assert "Old error: MODEL.known-disposition" in page.locator(".source").inner_text()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_readable_in_light_and_dark(visit, scheme):
    page = visit(FIXTURES / "pastebox", color_scheme=scheme)
    for selector in ("h1", "nav a", ".faint", ".fail", ".guessed", ".warning"):
        assert page.locator(selector).first.evaluate(CONTRAST) >= 4.5, selector


def test_a_spec_model_has_its_matrix_whose_header_stays_in_view_and_every_link_leads_somewhere(visit):
    page = visit(FIXTURES / "zlib", viewport={"width": 1280, "height": 300})
    assert page.locator(".matrix tbody tr").count() == 8
    page.locator(".matrix tbody tr").nth(4).evaluate("row => row.scrollIntoView()")
    assert is_in_view(page.locator(".matrix thead th").first)
    assert page.evaluate(DEAD_LINKS) == []


@pytest.mark.parametrize("name", ["zlib", "pastebox"])
def test_nothing_is_cut_off_at_any_width(visit, name):
    assert cut_off(visit(FIXTURES / name)) == []


@pytest.mark.parametrize("name", ["curl__curl", "apache__struts"])
def test_nothing_of_a_real_model_and_its_history_is_cut_off(visit, corpus, name):
    page = visit(next((corpus / "models" / name).iterdir()), "--history", corpus / "history" / name)
    assert page.locator(".timeline td a").count() >= 8
    assert (cut_off(page), page.evaluate(DEAD_LINKS)) == ([], [])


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
