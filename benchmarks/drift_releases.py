"""Two releases of a real package, committed in turn, with citations written against the first.

    python -m benchmarks.drift_releases OLD_FOLDER NEW_FOLDER

Every fifth line of source is cited, unless it is blank. tmbot's verdict on each is held against `git diff`,
which shares no code with it. Exits 1 if a fix points at other text, or leaves a moved citation behind.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.repository import Repository
from tmbot.base.paths import CODE_SUFFIXES

MODEL, HEADING, EVERY = "THREAT_MODEL.md", "# Threat model\n\n## Security properties provided\n\n", 5
Cited = tuple[str, int]


def main(old: Path, new: Path) -> int:
    with TemporaryDirectory() as scratch:
        repository = Repository.create(Path(scratch))
        repository.copy(old)
        cited = citations_of(old)
        claims = "".join(f"- Claim {index}: `{path}:{line}`.\n" for index, (path, line) in enumerate(cited))
        first = repository.commit({MODEL: HEADING + claims})
        repository.git("rm", "-r", "--quiet", "--", ".", f":!{MODEL}")
        repository.copy(new)
        repository.commit()
        kept = {path: kept_lines(repository, first, path) for path in {path for path, _ in cited}}
        findings = {cited[one["line"] - HEADING.count("\n") - 1]: one for one in check(repository.path)}
        left = [one for one in check(repository.path, "--fix") if one["fixable"]]
    verdicts = Counter(verdict(one, kept[one[0]].get(one[1]), findings.get(one)) for one in cited)
    fixed = {one: finding["related"][0] for one, finding in findings.items() if finding["fixable"]}
    wrong = [one for one, to in fixed.items() if words(old, *one) != words(new, to["path"], to["line"])]
    print(f"{len(cited)} citations")
    for (ours, theirs), count in sorted(verdicts.items()):
        print(f"{count:6}  tmbot: {ours:<18} git diff: {theirs}")
    print(f"{len(fixed)} fixes; {len(wrong)} point at other text; {len(left)} are left after --fix")
    return 1 if wrong or left else 0


def citations_of(folder: Path) -> list[Cited]:
    files = sorted(file for file in folder.rglob("*") if file.suffix[1:] in CODE_SUFFIXES and file.is_file())
    return [
        (file.relative_to(folder).as_posix(), number)
        for file in files
        for number, line in enumerate(lines_of(file), 1)
        if number % EVERY == 0 and line.strip()
    ]


def lines_of(file: Path) -> list[str]:
    return file.read_text(errors="replace").split("\n")


def words(folder: Path, path: str, line: int) -> list[str]:
    return lines_of(folder / path)[line - 1].split()


def check(folder: Path, *flags: str) -> list[dict]:
    command = [sys.executable, "-m", "tmbot", "check", str(folder), "--format", "json", *flags]
    findings = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["validation"][
        "findings"
    ]
    return [finding for finding in findings if finding["rule"].startswith("DRIFT.")]


def kept_lines(repository: Repository, commit: str, path: str) -> dict[int, int]:
    """For each old line that `git diff` leaves alone, its new number."""
    if not (repository.path / path).exists():
        return {}
    diff = repository.git("diff", "--histogram", "-w", "--unified=0", commit, "HEAD", "--", path)
    kept, old, new = {}, 1, 1
    for start, removed, added in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", diff):
        same = int(start) - old + (removed == "0")
        kept |= {old + step: new + step for step in range(same)}
        old, new = old + same + int(removed or 1), new + same + int(added or 1)
    return kept | {old + step: new + step for step in range(len(lines_of(repository.path / path)))}


def verdict(cited: Cited, now: int | None, finding: dict | None) -> tuple[str, str]:
    ours = finding["rule"].removeprefix("DRIFT.") if finding else "in place"
    if now is None or now == cited[1]:
        return ours, "in place" if now else "changed or removed"
    is_elsewhere = finding and ours == "citation-moved" and finding["related"][0]["line"] != now
    return ours, "moved, to another line" if is_elsewhere else "moved"


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
