"""Runs the manual's `console` blocks, in which `$` starts a command and `…` stands for lines left out."""

import re
import shlex
import subprocess
import sys

TYPED = re.compile(r"^\$ ((?:.*\|\n)*.*\n)", re.MULTILINE)


def transcripts_in(page):
    return re.findall(r"^```console\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def follow(transcript, folder, *shell_options):
    """Types the commands into one shell, and asserts that all that is shown is printed, in that order."""
    script = f'tmbot() {{ {shlex.quote(sys.executable)} -m tmbot "$@"; }}\n' + "".join(
        TYPED.findall(transcript)
    )
    done = subprocess.run(
        ["sh", *shell_options, "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    rest = done.stdout
    for passage in re.split(r"^…\n", TYPED.sub("", transcript), flags=re.MULTILINE):
        assert passage in rest, f"{passage}\nis not in:\n{rest}\n{done.stderr}"
        rest = rest[rest.index(passage) + len(passage) :]
