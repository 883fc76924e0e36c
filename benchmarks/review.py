"""`tmbot review` in real Chromium: the keys that Node's advisories take, and its speed with 500 reports."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.measuring import Figure, corpus
from benchmarks.replay import numbered_reports
from tests.support.browser import chromium
from tests.support.review import ReviewPage, opened, serving
from tmbot.base.tree import FolderTree
from tmbot.config import HISTORY_FOLDER, read_main_model
from tmbot.history.loading import load_local_dataset
from tmbot.history.ratifying import RulingDraft, changing_rulings, to_ruling, with_rulings
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel

NODE, STRUTS = "nodejs__node", "apache__struts"
REPORTS, TIMED, MOST_SECONDS = 500, 20, 0.2


def figures() -> Iterator[Figure]:
    with chromium(loopback=True) as browser, TemporaryDirectory() as scratch:
        yield from _keystrokes(browser, Path(scratch, NODE))
        yield from _speed(browser, Path(scratch, STRUTS))


def _project(folder: Path, reports: str) -> ThreatModel:
    (folder / HISTORY_FOLDER).mkdir(parents=True)
    for file in (corpus() / "models" / folder.name).iterdir():
        shutil.copyfile(file, folder / file.name)
    (folder / HISTORY_FOLDER / "reports.jsonl").write_text(reports, encoding="utf-8")
    return read_main_model(FolderTree(folder))


def _keystrokes(browser, folder: Path) -> Iterator[Figure]:
    """The labels play the maintainer. Each ruling that is saved is checked against them."""
    model = _project(folder, (corpus() / "history" / NODE / "reports.jsonl").read_text(encoding="utf-8"))
    labels = map(json.loads, (corpus() / "more-labels" / f"{NODE}.jsonl").read_bytes().splitlines())
    wanted = {label["id"]: _labelled(model, label) for label in labels}
    right, wrong = [], []
    with serving(folder, model.path) as server, opened(browser, server.url) as page:
        page.turn_to("Reports")
        for _ in wanted:
            before = page.keystrokes
            name = next(word for word in page.text(".meta").split() if word in wanted)
            was_right = _choose(page, wanted[name])
            page.press("Enter")
            (right if was_right else wrong).append(page.keystrokes - before)
    saved = {ruling.id: ruling.claims for ruling in load_local_dataset(folder / HISTORY_FOLDER).rulings}
    for name, passages in wanted.items():
        if not ({claim.text for claim in saved[name]} & {one.text for one in passages} or not passages):
            sys.exit(f"The ruling on {name} is not the labelled one.")
    for what, keys, target in (("right", right, 1), ("wrong", wrong, 3)):
        yield Figure(
            f"Keys for each {what} suggestion, on Node's {len(wanted)} advisories",
            f"{mean(keys):.1f} on {len(keys)}, at most {max(keys)}",
            target=f"about {target}",
            is_met=round(mean(keys)) <= target,
        )


def _labelled(model: ThreatModel, label: dict) -> list[Claim]:
    """Any of these is a right answer. None is, for a report with no route."""
    spans = {"backed": label["backed_by"], "closed": label["exposed_to"]}.get(label["route"], ())
    return [
        passage
        for passage in model.passages
        if any(passage.place.line <= end and start <= passage.place.end_line for start, end in spans)
        and (not passage.disposition or passage.closes == (label["route"] == "closed"))
        and (passage.disposition or label["route"] == "backed")
    ]


def _choose(page: ReviewPage, passages: list[Claim]) -> bool:
    """By its key, or else by searching for its longest word. True if it was chosen already."""
    words = [passage.text.replace("`", "") for passage in passages] or ["No passage fits"]
    rows = page.page.locator("#actions .choice").evaluate_all(
        "rows => rows.map(row => [row.ariaPressed === 'true', row.ariaKeyShortcuts, row.textContent])"
    )
    if fitting := [(is_chosen, key) for is_chosen, key, text in rows if any(one in text for one in words)]:
        is_chosen, key = max(fitting)
        page.press(*([] if is_chosen else [key]))
        return is_chosen
    page.press("/")
    page.type(max(words[0].split(), key=len))
    found = page.page.locator(".entry").all_text_contents()
    position = next(index for index, text in enumerate(found) if any(one in text for one in words))
    page.press(*["ArrowDown"] * position, "Enter")
    return False


def _speed(browser, folder: Path) -> Iterator[Figure]:
    model = _project(folder, "\n".join(islice(numbered_reports(), REPORTS)))
    started = time.perf_counter()
    with serving(folder, model.path) as server, opened(browser, server.url) as page:
        yield Figure(
            f"Open the review of {REPORTS} reports, Struts", f"{time.perf_counter() - started:.1f} s"
        )
        page.turn_to("Reports")
        first = _seconds_a_key(page)
    history, verdict = folder / HISTORY_FOLDER, RulingDraft(claims=model.properties[:1])
    dataset = load_local_dataset(history)
    ruled = [(to_ruling(past, verdict, model), past) for past in dataset.reports]
    changing_rulings(history, dataset, lambda now: with_rulings(now, ruled[2 * TIMED + 1 :]))
    with serving(folder, model.path) as server, opened(browser, server.url) as page:
        page.turn_to("Reports")
        last = _seconds_a_key(page)
    yield Figure(
        "From a key to the next report, the ruling saved",
        f"{first[0] * 1000:.0f} ms at first, {last[0] * 1000:.0f} ms near the end",
        f"tmbot's processor time: {first[1] * 1000:.0f} and {last[1] * 1000:.0f} ms",
        target=f"under {MOST_SECONDS * 1000:.0f} ms",
        is_met=max(first[0], last[0]) < MOST_SECONDS,
    )


def _seconds_a_key(page: ReviewPage) -> tuple[float, float]:
    """By the page's own clock, which leaves out the driver; and the server's processor time."""
    page.page.evaluate("""() => {
      let pressed;
      window.waits = [];
      addEventListener("keydown", () => (pressed = performance.now()), true);
      const note = () => document.body.ariaBusy === "false" && waits.push(performance.now() - pressed);
      new MutationObserver(note).observe(document.body, { attributeFilter: ["aria-busy"] });
    }""")
    before = time.process_time() - time.thread_time()
    page.press(*["Enter"] * TIMED)
    served = time.process_time() - time.thread_time() - before
    if len(waits := page.page.evaluate("waits")) != TIMED or page.text("#alert"):
        sys.exit("Not every key saved a ruling.")
    return median(waits) / 1000, served / TIMED
