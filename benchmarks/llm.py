"""A replay of 100 reports through an LLM on loopback that takes one second a call."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import TMBOT, Cost, Figure, corpus, run
from tests.support.llm import NO_CLAIM, FakeLlm, fake_llm

PROJECT = "curl__curl"
REPORTS, CALL_SECONDS, MOST_SECONDS = 100, 1, 20


def figures() -> Iterator[Figure]:
    inbox = (corpus() / "history" / PROJECT / "inbox.jsonl").read_bytes().splitlines()
    with (
        TemporaryDirectory() as scratch,
        fake_llm(lambda call: NO_CLAIM) as instant,
        fake_llm(_slowly) as slow,
    ):
        folder = Path(scratch)
        (folder / "reports.jsonl").write_bytes(b"\n".join(inbox[:REPORTS]))
        (least, _), (first, calls), (second, repeated) = (
            _replay(folder, llm) for llm in (instant, slow, slow)
        )
    yield Figure(
        f"{REPORTS} LLM calls of one second",
        f"{first}, {calls} calls",
        f"instant answers: {least}",
        f"under {MOST_SECONDS} s",
        first.seconds < MOST_SECONDS and calls == REPORTS,
    )
    yield Figure("The same again", f"{second}, {repeated} calls", target="no call", is_met=not repeated)


def _slowly(call: object) -> object:
    time.sleep(CALL_SECONDS)
    return NO_CLAIM


def _replay(folder: Path, llm: FakeLlm) -> tuple[Cost, int]:
    """What it cost, and how many calls it made."""
    [model] = (corpus() / "models" / PROJECT).glob("*.md")
    command = (TMBOT, "run", model, "--history", "reports.jsonl", "--format", "json")
    earlier = len(llm.calls)
    flags = ("--triager", "llm", *llm.flags, "--llm-cache", "cache")
    cost, printed = run((*command, *flags), folder)
    if sum(each["state"] != "unscored" for each in json.loads(printed)["history"]["results"]) != REPORTS:
        sys.exit("The replay did not score every report.")
    return cost, len(llm.calls) - earlier
