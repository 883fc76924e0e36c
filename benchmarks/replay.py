"""`tmbot run` with the built-in reader, on 1,000 reports and the largest real model."""

import json
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import TMBOT, Figure, corpus, paired

MODELS = {"Struts": "apache__struts", "the largest model": "apache__thrift"}
REPORTS, RUNS, MOST_SECONDS, MOST_MEGABYTES = 1000, 5, 3, 150


def figures() -> Iterator[Figure]:
    for name, folder in MODELS.items():
        yield _replayed(name, corpus() / "models" / folder)


def _replayed(name: str, model: Path) -> Figure:
    with TemporaryDirectory() as scratch:
        history, out = Path(scratch, "reports.jsonl"), Path(scratch, "out")
        history.write_text("\n".join(numbered_reports()), encoding="utf-8")
        replay = (TMBOT, "run", model, "--history", history, "--out", out)
        cost, check = paired(replay, (TMBOT, "check", model), runs=RUNS)
        if len(json.loads((out / "scorecard.json").read_bytes())["history"]["results"]) != REPORTS:
            sys.exit("The run did not replay every report.")
    return Figure(
        f"Replay {REPORTS:,} reports, {name}",
        f"{cost}, {cost.megabytes:.0f} MB",
        f"check alone: {check}",
        f"under {MOST_SECONDS} s and {MOST_MEGABYTES} MB",
        cost.seconds < MOST_SECONDS and cost.megabytes < MOST_MEGABYTES,
    )


def numbered_reports() -> Iterator[str]:
    """The real ones over again, numbered so that no two are the same."""
    files = sorted(corpus().glob("history/*/*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    for number, row in enumerate(islice(cycle(row for row in rows if "body" in row), REPORTS)):
        body = f"{row['body']} ({number})"
        yield json.dumps({"id": f"r{number}", "title": row["title"], "body": body, "outcome": row["outcome"]})
