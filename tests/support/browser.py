"""Real Chromium, offline."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

WIDTHS = (320, 360, 390, 768, 900, 1280)

_CUT_OFF = """() => [...document.querySelectorAll('body *')].filter(element => {
    const box = element.getBoundingClientRect();
    const isForScreenReaders = element.closest('thead')?.clientWidth <= 1;
    const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    return box.width && !isForScreenReaders && (box.left < 0 || box.right > innerWidth || spills);
}).map(element => `${innerWidth} px: ${element.outerHTML.slice(0, 100)}`)"""
_IS_IN_VIEW = """element => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
}"""


def cut_off(page):
    """What reaches beyond the window or its own box, at any width, with every fold open."""
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    found = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        found += page.evaluate(_CUT_OFF)
    return found


def is_in_view(locator):
    """Within the window, with nothing over it."""
    return locator.evaluate(_IS_IN_VIEW)


@contextmanager
def chromium(*, loopback=False):
    """With `loopback` it reaches 127.0.0.1, for a server that the test has started, and nothing else."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    rules = "MAP * ~NOTFOUND" + ", EXCLUDE 127.0.0.1" * loopback
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[f"--host-resolver-rules={rules}"])
        yield browser
        browser.close()
