"""What the benchmarks share: the data, the timing of a whole process, and a row of the report."""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

Command = Sequence[str | Path]

TMBOT = Path(sysconfig.get_path("scripts"), "tmbot")
_FINISHED = (0, 1)  # a model that fails has been measured all the same


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # at its peak; Linux never counts less than the parent has held

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"


@dataclass(frozen=True)
class Figure:
    """A row of the report. One that has no target only informs."""

    name: str
    measured: str
    baseline: str = ""
    target: str = ""
    is_met: bool = True

    def __str__(self) -> str:
        verdict = self.target and f"{self.target}: {'met' if self.is_met else '**missed**'}"
        return f"| {self.name} | {self.measured} | {self.baseline} | {verdict} |"


def corpus() -> Path:
    if not (folder := os.environ.get("TMBOT_CORPUS")):
        sys.exit("Set TMBOT_CORPUS to the folder of real data.")
    return Path(folder).resolve()


def environment(**variables: str) -> Mapping[str, str]:
    """An installed package has its bytecode cached, whatever this shell says."""
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables


def run(command: Command, cwd: Path | None = None, **variables: str) -> tuple[Cost, bytes]:
    """What the process cost from its start to its exit, and what it printed. One that breaks is no result."""
    with TemporaryFile() as printed, TemporaryFile() as errors:
        env, started = environment(**variables), time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=printed, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        cost = Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        errors.seek(0)
        said = errors.read().decode(errors="replace")
        if process.returncode not in _FINISHED or "Traceback" in said:
            sys.exit(f"This did not finish: {' '.join(map(str, command))}\n{said}")
        return cost, printed.read()


def paired(*commands: Command, runs: int) -> list[Cost]:
    """The median cost of each. They take turns, so that a busy spell falls on all. The first warms up."""
    turns = [[run(command)[0] for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(median(cost.seconds for cost in costs), median(cost.megabytes for cost in costs))
        for costs in zip(*turns, strict=True)
    ]
