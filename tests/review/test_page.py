"""The page in real Chromium, by its keys alone."""

import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.pastebox import FAULTY, MISS, MODEL, TRAVERSAL, commit_project, edited
from tests.support.repository import FIXTURES
from tests.support.review import opened, serving

HISTORY = ".tmbot/history"
RULINGS, SETTINGS = f"{HISTORY}/rulings.json", ".github/tmbot.yml"
PATHS, SCRIPTING, GUESSABLE = "EXAMPLE-2026-1", "EXAMPLE-2026-2", "EXAMPLE-2026-4"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
POLICY = """\
# Threat model

## Threats

| Threat | Asset | Mitigation | Status |
| --- | --- | --- | --- |
| A forged session cookie | Accounts | Cookies are signed | Mitigated |
| A flood of requests | Uptime | The operator must limit rates | |

## Out of scope

- Attacks that need root on the host.

## Design

Uploads are stored under random names.
"""


@pytest.fixture(scope="module")
def browser():
    with chromium(loopback=True) as browser:
        yield browser


@pytest.fixture
def review(browser, repository):
    """Opens the page. No test may leave a script error, or have it load anything from elsewhere."""
    with ExitStack() as stack:

        def start(step="", model=MODEL, **options):
            server = stack.enter_context(serving(repository.path, model))
            page = stack.enter_context(opened(browser, server.url, **options))
            stack.callback(require_clean, page, server.url)
            page.turn_to(step)
            return page

        yield start


def require_clean(page, url):
    assert page.complaints == []
    assert [each for each in page.requested if not each.startswith(url)] == []


def go_to(page, name):
    page.press("g")
    page.type(name)
    page.press("Enter")


def replayed(tmbot, repository):
    run = tmbot("run", repository.path, "--out", repository.path.parent / "out", "--format", "json")
    return {result["id"]: result for result in run.json["history"]["results"]}


def cited(repository):
    rulings = json.loads((repository.path / RULINGS).read_text())["rulings"]
    return {ruling["id"]: [claim["title"] for claim in ruling.get("claims", ())] for ruling in rulings}


def report(title, body):
    return json.dumps({"id": "R-1", "title": title, "body": body, "outcome": "vulnerability"})


def test_the_whole_way_ends_with_each_vulnerability_confirmed_and_undoes_to_nothing(
    review, repository, tmbot
):
    commit_project(repository, FAULTY)
    page = review()
    assert page.step == "Passages 0/1"
    page.press("Enter")
    assert page.step == "Reports 0/6"
    assert MISS in page.text()
    assert "No protection from denial of service" in page.text("#model .current")
    page.press(*["Enter"] * 6)
    assert page.step.startswith("Proposals")
    assert "exception" in page.text(".meta")
    page.press("Enter", "Enter")
    assert MISS in page.text()
    page.press("Enter", "Enter")
    assert GUESSABLE in page.text()
    page.press("Enter", "Enter")
    assert page.step == "Questions 0/1"
    page.press("Enter", "Enter")
    page.press("r", "Enter")
    assert "4 of 4 past vulnerabilities confirmed" in page.text()
    assert f"add -- {SETTINGS} .tmbot/claims.yml {RULINGS} {MODEL}" in page.text(".command")
    assert (repository.path / SETTINGS).read_text() == "version: 1\nreview: required\n"
    results = replayed(tmbot, repository)
    for name in (PATHS, SCRIPTING, MISS, GUESSABLE):
        assert (results[name]["disposition"], results[name]["certainty"]) == ("VALID", "confirmed")
    while page.page.get_by_role("button", name="Undo").is_enabled():
        page.press("u")
    assert page.step == "Passages 0/1"
    assert repository.git("status", "--porcelain") == ""


def test_a_ruling_is_the_one_that_the_command_writes(review, repository, tmbot):
    commit_project(repository, FAULTY)
    page = review("Reports")
    go_to(page, PATHS)
    page.press("Enter")
    from_the_page = (repository.path / RULINGS).read_bytes()
    repository.write({RULINGS: None})
    tmbot("history", "ratify", PATHS, "--backed-by", "No path traversal", "--model", repository.path)
    assert (repository.path / RULINGS).read_bytes() == from_the_page


def test_another_passage_is_chosen_by_its_digit_by_arrows_or_by_search(review, repository):
    commit_project(repository, FAULTY)
    page = review("Reports")
    go_to(page, PATHS)
    digit = page.page.locator(".choice", has_text="shown as text").get_attribute("aria-keyshortcuts")
    for keys in ([digit], ["ArrowDown"] * (int(digit) - 1), ["/", *"markup", "Enter"]):
        go_to(page, PATHS)
        page.press(*keys)
        assert "Pastes are shown as text" in page.text("#model .current")
        page.press("Enter")
        assert cited(repository) == {PATHS: ["Pastes are shown as text"]}
        page.press("u")


def test_a_report_is_set_aside_only_with_a_reason(review, repository, tmbot):
    commit_project(repository, FAULTY)
    page = review("Reports")
    page.press("o", "Enter")
    assert not (repository.path / RULINGS).exists()
    page.type("Until 2.0, uploads had no proxy")
    page.press("Enter")
    ruling = json.loads((repository.path / RULINGS).read_text())["rulings"][0]
    assert (ruling["id"], ruling["standing"]) == (MISS, "accepted")
    assert ruling["reason"] == "Until 2.0, uploads had no proxy"


def test_a_held_key_confirms_one_report(review, repository):
    commit_project(repository, FAULTY)
    page = review("Reports")
    for _ in range(3):
        page.page.keyboard.down("Enter")
        page.settle()
    assert list(cited(repository)) == [MISS]


def test_passages_come_unsure_first_and_are_saved_as_corrections(review, repository, tmbot):
    repository.commit({MODEL: POLICY})
    page = review()
    assert "A flood of requests" in page.text("blockquote")
    assert "must limit rates" in page.text("#model .current")
    page.press("Enter")  # there is no guess to agree with
    assert page.step == "Passages 0/3"
    page.press("x", "n", "Enter")
    claims = tmbot("model", "claims", repository.path, "--format", "json").json["claims"]
    kinds = [claim["kind"] for claim in claims if claim["certainty"] == "confirmed"]
    assert kinds == ["property", "closing", "background"]
    assert "No past vulnerability has tested this model" in page.text()


def test_a_cited_passage_becomes_a_promise_and_one_undo_takes_back_both(review, repository, tmbot):
    repository.commit({MODEL: POLICY, f"{HISTORY}/reports.jsonl": report("Odd", "Anyone can list files.")})
    page = review("Reports")
    page.press("/", *"random", "Enter")
    assert "This is a promise" in page.text(".primary")
    page.press("Enter")
    result = replayed(tmbot, repository)["R-1"]
    assert (result["disposition"], result["certainty"]) == ("VALID", "confirmed")
    page.press("u")
    assert repository.git("status", "--porcelain") == ""


def test_a_proposal_is_edited_and_shown_with_its_effect_before_it_is_written(review, repository):
    commit_project(repository)
    page = review("Proposals")
    page.press("e", "Control+a")
    page.type("See <b>this</b>")
    page.press("Enter")
    assert "markup" in page.text("#alert")
    page.press("Control+a")
    page.type("A paste of over 1 MB is refused.")
    page.press("Enter")
    assert "of over 1 MB" in page.text("dialog .diff")
    assert f"from no route to backed: {MISS}" in page.text("dialog .effect")
    page.press("Escape")
    assert repository.git("status", "--porcelain") == ""
    page.press("Enter", "Enter")
    assert "A paste of over 1 MB is refused." in page.text("#model")
    assert list(cited(repository)) == [MISS]


def test_an_accepted_proposal_counts_in_the_other_steps_and_leaves_an_unticked_report_open(
    review, repository
):
    flaw = json.loads(report("SQL injection in search", "A crafted query runs as SQL."))
    rows = (json.dumps(flaw | {"id": name, "body": f"{flaw['body']} {name}"}) for name in ("R-1", "R-2"))
    repository.commit({MODEL: POLICY, f"{HISTORY}/reports.jsonl": "\n".join(rows)})
    page = review("Proposals")
    page.press("Tab", "Tab", "Tab", "Space", "Enter", "Enter")
    assert list(cited(repository)) == ["R-2"]
    assert page.text("#steps").split()[:6] == ["Passages", "1/4", "Reports", "1/2", "Proposals", "1/1"]


def test_a_report_that_tmbot_has_no_words_for_gets_a_blank_to_fill(review, repository):
    repository.commit({MODEL: POLICY, f"{HISTORY}/reports.jsonl": report("Odd", "It went wrong twice.")})
    page = review("Proposals")
    assert "tmbot has no words" in page.text()
    for words in ("Runs once", "A job never runs a second time."):
        page.press("Enter")
        page.type(words)
    page.press("Enter", "Enter")
    assert cited(repository) == {"R-1": ["Runs once"]}


def test_an_answer_keeps_the_sidecar_in_step(review, repository, tmbot):
    shutil.copytree(FIXTURES / "zlib", repository.path, dirs_exist_ok=True)
    repository.commit()
    page = review("Questions", "threat-model.md")
    page.press("e")
    page.type("That is how we see it too")
    page.press("Enter")
    assert "threat-model.yaml kept in step" in page.text("dialog")
    page.press("Enter")
    assert "That is how we see it too" in (repository.path / "threat-model.md").read_text()
    assert tmbot("check", repository.path).code == 0


def test_rejecting_an_answer_withdraws_its_guess(review, repository):
    commit_project(repository, FAULTY)
    page = review("Questions")
    page.press("r")
    page.type("No, a request can name it")
    page.press("Enter", "Enter")
    model = (repository.path / MODEL).read_text()
    assert "No, a request can name it" in model
    assert "the operator sets it *(maintainer" not in model


def test_after_an_edit_only_the_rulings_to_renew_are_shown_with_the_words_that_changed(
    review, repository, tmbot
):
    commit_project(repository, FAULTY)
    tmbot("history", "ratify", "--all-backed", "--model", repository.path)
    repository.commit({MODEL: edited(FAULTY, ("never names", "seldom names"))})
    page = review()
    assert page.text("#steps").split() == ["Rulings", "to", "renew", "0/1", "Finish"]
    assert (page.text("del"), page.text("ins")) == ("never", "seldom")
    page.press("Enter")
    assert page.text(".files") == RULINGS
    assert replayed(tmbot, repository)[PATHS]["certainty"] == "confirmed"
    page.press("a", "]")
    assert page.step == "Reports 2/6"


def test_a_ruling_whose_claim_is_gone_cannot_be_renewed_by_a_stray_key(review, repository, tmbot):
    commit_project(repository, FAULTY)
    tmbot("history", "ratify", "--all-backed", "--model", repository.path)
    repository.commit({MODEL: edited(FAULTY, (TRAVERSAL, ""))})
    page = review()
    assert "No path traversal" in page.text("del")
    page.press("Enter")
    assert repository.git("status", "--porcelain") == ""


def test_a_file_that_changes_underneath_is_noticed_and_never_overwritten(review, repository):
    commit_project(repository, FAULTY)
    page = review()
    repository.write({MODEL: edited(FAULTY, ("plain files", "bare files"))})
    expect(page.page.locator("#alert")).to_contain_text(f"{MODEL} changed on disk", timeout=60_000)
    page.settle()
    assert "bare files" in page.text("#model")

    page.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # so it stops looking
    page.turn_to("Questions")
    page.press("Enter")
    repository.write({MODEL: (theirs := edited(FAULTY, ("plain files", "flat files")))})
    page.press("Enter")
    assert "not saved" in page.text("#alert")
    assert (repository.path / MODEL).read_text() == theirs

    page.press("Enter", "Enter")
    repository.write({MODEL: (theirs := (repository.path / MODEL).read_text() + "\nMine.\n")})
    page.press("u", "u")
    assert "undoing would lose that change" in page.text("#alert")
    assert (repository.path / MODEL).read_text() == theirs


def test_a_file_that_breaks_is_named_until_it_is_mended(review, repository):
    commit_project(repository, FAULTY)
    page = review("Reports")
    repository.write({RULINGS: "<<<<<<< HEAD\n"})
    expect(page.page.locator("#alert")).to_contain_text("rulings.json:1", timeout=60_000)
    page.press("Enter")
    assert (repository.path / RULINGS).read_text() == "<<<<<<< HEAD\n"
    repository.write({RULINGS: None})
    expect(page.page.locator("#alert")).to_be_empty(timeout=60_000)
    page.press("Enter")
    assert list(cited(repository)) == [MISS]


def test_text_stays_text(review, repository):
    row = json.loads(report(MARKUP, MARKUP)) | {"source_url": "javascript:document.title=1"}
    model = f"{POLICY}\nSee `{MARKUP}` and \\<b\\>this\\</b\\>.\n"
    repository.commit({MODEL: model, f"{HISTORY}/reports.jsonl": json.dumps(row)})
    page = review("Reports")
    page.press("g")
    assert page.text("#card h2") == page.text(".report") == MARKUP
    assert f"{MARKUP} and <b>this</b>" in page.text("#model")
    assert page.page.locator("body :is(img, script, b, a)").count() == 0
    assert page.page.title() == "tmbot review"
    refused = "try { document.body.innerHTML = 'x'; 'set' } catch (error) { error.name }"
    assert page.page.evaluate(refused) == "TypeError"
    page.complaints.clear()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("dark", 360)])
def test_every_step_fits_the_window_and_can_be_read(review, repository, scheme, width):
    commit_project(repository, FAULTY)
    page = review(width=width, color_scheme=scheme)
    for _ in range(5):
        assert page.page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.page.evaluate(LEAST_CONTRAST) >= 4.5
        page.press("]")
    paper = page.page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


# WCAG's ratio, over every element that has text of its own.
LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.body.querySelectorAll("*")]
    .filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
    .map((node) => light(getComputedStyle(node).color) / light(behind(node)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""
