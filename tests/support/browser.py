"""Real Chromium, offline."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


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
