"""The page of `tmbot review`, served on loopback and driven by its keys."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

from playwright.sync_api import Page

from tmbot.config import HISTORY_FOLDER
from tmbot.review.calls import Calls
from tmbot.review.server import ReviewServer
from tmbot.review.sitting import Sitting


@contextmanager
def serving(folder, model="THREAT_MODEL.md"):
    with ReviewServer(Calls(Sitting(folder, model, folder / HISTORY_FOLDER))) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@dataclass
class ReviewPage:
    page: Page
    keystrokes: int = 0
    complaints: list = field(default_factory=list)  # script errors, and what the browser's policy blocked
    requested: list = field(default_factory=list)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.keystrokes += 1
            self.settle()

    def type(self, text):
        self.page.keyboard.type(text)
        self.keystrokes += len(text)

    def turn_to(self, title):
        for _ in range(4):
            if not self.step.startswith(title):
                self.press("]")
        assert self.step.startswith(title), self.text("#alert")

    def settle(self):
        self.page.locator("body[aria-busy=false]").wait_for(state="attached")

    def text(self, selector="#work"):
        return self.page.inner_text(selector)

    @property
    def step(self):
        return " ".join(self.text("[aria-current=step]").split())


@contextmanager
def opened(browser, url, width=1280, height=800, **options):
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        shown = ReviewPage(page := context.new_page())
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: shown.complaints.append(str(error)))
        page.on("console", lambda said: "Policy" in said.text and shown.complaints.append(said.text))
        page.on("request", lambda request: shown.requested.append(request.url))
        page.goto(url)
        shown.settle()
        yield shown
