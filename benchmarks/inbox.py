"""`tmbot triage` with the built-in reader, on 1,000 reports and the largest real model."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import TMBOT, Figure, corpus, paired
from benchmarks.replay import MODELS, REPORTS, numbered_reports

RUNS, MOST_SECONDS = 3, 10


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        inbox = Path(scratch, "inbox.jsonl")
        inbox.write_text("\n".join(numbered_reports()), encoding="utf-8")
        triage = (TMBOT, "triage", inbox, "--model", corpus() / "models" / MODELS["the largest model"])
        printed = subprocess.run([*triage, "--format", "json"], capture_output=True, check=True).stdout
        if sum(bool(row["similar"]) for row in json.loads(printed)["reports"]) != REPORTS:
            sys.exit("The run did not find each report's copy.")
        many, one = paired(triage, (*triage, "--id", "r0"), runs=RUNS)
    yield Figure(
        f"Triage {REPORTS:,} reports, the largest model",
        f"{many}, {many.megabytes:.0f} MB",
        f"one of them: {one}",
        f"under {MOST_SECONDS} s",
        many.seconds < MOST_SECONDS,
    )
