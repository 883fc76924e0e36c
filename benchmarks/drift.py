"""Drift and `--base` on a made-up repository of 20,000 files and commits, and on a tenth of the files."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import TMBOT, Command, Figure, paired, run

FILES = COMMITS = 20_000
CITATIONS, LINES, RUNS, MOST_SECONDS = 100, 60, 5, 3
MOST_TIMES = 2  # what a run with a base may cost, in plain runs
MOVED, CHANGED, DELETED, RENAMED = range(50), range(50, 60), range(60, 65), range(65, 70)
PLANTED = {
    "DRIFT.citation-moved": len(MOVED) + len(RENAMED),
    "DRIFT.citation-changed": len(CHANGED),
    "DRIFT.file-gone": len(DELETED),
    "DRIFT.entry-point-gone": 1,  # the dearest to find, since every file must be read to miss it
}
MODEL = "THREAT_MODEL.md"


def figures() -> Iterator[Figure]:
    fewest = 0
    for files in (FILES // 10, FILES):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "repository")
            build(folder, files)
            check = (TMBOT, "check", folder, "--format", "json")
            found, processes = traced(check, Path(scratch, "trace"))
            cost, blame = paired(check, ("git", "-C", folder, "blame", MODEL), runs=RUNS)
            job = (TMBOT, "run", folder, "--out", Path(scratch, "out"))
            plain, compared = paired(job, (*job, "--base", "HEAD~1"), runs=RUNS)
        if found != PLANTED:
            sys.exit(f"The check found {found}, not {PLANTED}.")
        yield Figure(
            f"Drift, {files:,} files and {COMMITS:,} commits",
            f"{cost}, {processes} git processes",
            f"`git blame` of the model: {blame}",
            f"under {MOST_SECONDS} s, and no more processes" if fewest else "",
            not fewest or (cost.seconds < MOST_SECONDS and processes <= fewest),
        )
        ratio = compared.seconds / plain.seconds
        yield Figure(
            f"`run --base`, {files:,} files",
            f"{compared}, {ratio:.1f} times",
            f"a plain run: {plain}",
            f"at most {MOST_TIMES} times",
            ratio <= MOST_TIMES,
        )
        fewest = processes


def path_of(index: int) -> str:
    return f"src/m{index % 40}/p{index // 40 % 25}/file{index}.py"


def source_of(index: int) -> str:
    return "".join(f"value_{index}_{line} = check_{index}(data, {line})\n" for line in range(1, LINES + 1))


def commits(files: int) -> Iterator[dict[str, str | None]]:
    """The model gains a citation every 200 commits, so that each has a commit of its own to be judged by."""
    model = "# Threat model\n\n## Security properties provided\n\n- `legacy_entry()` checks its input.\n"
    yield {path_of(index): source_of(index) for index in range(files)} | {"api.py": "legacy_entry = 1\n"}
    for number in range(COMMITS - 2):
        cited, rest = divmod(number, COMMITS // CITATIONS)
        if rest:
            index = CITATIONS + number % (files - CITATIONS)
            yield {path_of(index): f"{source_of(index)}# {number}\n"}
        else:
            model += f"- Input {cited} is checked at `file{cited}.py:20`.\n"
            yield {MODEL: model}
    yield (
        {"api.py": "entry = 1\n"}
        | {path_of(index): f"import os\n{source_of(index)}" for index in MOVED}
        | {path_of(index): source_of(index).replace("data, 20", "None") for index in CHANGED}
        | {path_of(index): None for index in (*DELETED, *RENAMED)}
        | {f"lib/renamed{index}.py": source_of(index) for index in RENAMED}
    )


def build(folder: Path, files: int) -> None:
    stream = []
    for number, changes in enumerate(commits(files)):
        stream.append(
            f"commit refs/heads/main\ncommitter A <a@example.invalid> {number + 10**9} +0000\ndata 0\n"
        )
        for path, text in changes.items():
            stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" if text else f"D {path}\n")
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=folder, check=True)
    subprocess.run(["git", "checkout", "--quiet", "main", "--", "."], cwd=folder, check=True)


def traced(check: Command, trace: Path) -> tuple[dict[str, int], int]:
    """The drift that it finds, by rule, and how many git processes it starts."""
    _, printed = run(check, GIT_TRACE=str(trace))
    rules = (finding["rule"] for finding in json.loads(printed)["validation"]["findings"])
    found = Counter(rule for rule in rules if rule.startswith("DRIFT."))
    return dict(found), trace.read_text().count("trace: built-in: git")
