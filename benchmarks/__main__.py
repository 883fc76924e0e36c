"""Measures each speed target beside its baseline, and prints the table of docs/performance.md.

Exits 1 if a target is missed. Linux only.
All but `drift`, `github_requests` and `no_container` need TMBOT_CORPUS.
"""

import os
import platform
import sys
from argparse import ArgumentParser
from importlib import import_module

# Each is a module with `figures()`. `replay` measures memory, so it runs while this process is still small.
NAMES = ("check", "replay", "inbox", "drift", "llm", "github_requests", "no_container", "fleet", "review")


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    wanted = parser.parse_args().names or NAMES
    if unknown := sorted(set(wanted).difference(NAMES)):
        parser.error(f"there is no benchmark `{unknown[0]}`; choose from {', '.join(NAMES)}")
    load, all_met = os.getloadavg()[0], True
    print("| What | Measured | Baseline | Target |\n| --- | --- | --- | --- |")
    for name in sorted(set(wanted), key=NAMES.index):
        for figure in import_module(f"benchmarks.{name}").figures():
            print(figure, flush=True)
            all_met = all_met and figure.is_met
    print(
        f"\nPython {platform.python_version()} on {platform.system()} {platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores; "
        f"load average {load:.1f} before and {os.getloadavg()[0]:.1f} after."
    )
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
