"""The numbers and paths that flags take."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.base.tree import RESULTS_FOLDER


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number, found `{text}`")
    return int(text)


def positive_number(text: str) -> int:
    if not (number := whole_number(text)):
        raise ArgumentTypeError("expected 1 or more")
    return number


def share(text: str) -> float:
    if not 0 <= (number := _number(text)) <= 1:
        raise ArgumentTypeError(f"expected a number from 0 to 1, found `{text}`")
    return number


def seconds(text: str) -> float:
    if not 0 < (number := _number(text)) < math.inf:
        raise ArgumentTypeError(f"expected a number of seconds above 0, found `{text}`")
    return number


def _number(text: str) -> float:
    """NaN, which is within no range, for what is no number."""
    try:
        return float(text)
    except ValueError:
        return math.nan


# Strings, since argparse passes a default through `type` only if it is one.
FLEET_FOLDER = "tmbot-fleet"
HARNESS_PROJECTS = "tests/harness/projects.json"

_HARNESS_MARKS = ("tests/harness", "tests/replay")


def add_out_folder(parser: ArgumentParser, default: str = RESULTS_FOLDER) -> None:
    text = f"for the results (default: {default})"
    parser.add_argument("--out", type=output_folder, default=default, metavar="FOLDER", help=text)


def output_folder(text: str) -> Path:
    """A repository can commit a link under a usual name, and so choose where the results are written."""
    folder = Path(text)
    if text in (RESULTS_FOLDER, FLEET_FOLDER):
        links = [folder] if folder.is_symlink() else filter(Path.is_symlink, folder.rglob("*"))
        if link := min(links, default=None):
            remedy = "Remove it, or name another folder."
            raise InputError("results are not written through a link", place=str(link), remedy=remedy)
    return folder


def refuse_existing(out: Path) -> None:
    if os.path.lexists(out):
        raise InputError("it already exists", place=str(out), remedy="Write somewhere else, or remove it.")


def refuse_overwriting(out: Path, *sources: Path) -> None:
    if out.resolve() in map(Path.resolve, sources):
        raise InputError("this would overwrite the input", place=str(out), remedy="Write somewhere else.")


def in_harness(path: str, near: Path | None = None) -> Path | None:
    """That part of the Alpha-Omega harness's checkout, if `near` or the working folder lies in one."""
    folders = (folder for start in (near, Path()) if start for folder in (start / "_").resolve().parents)
    root = next(
        (folder for folder in folders if any((folder / mark).is_dir() for mark in _HARNESS_MARKS)), None
    )
    return Path(os.path.relpath(root / path)) if root and (root / path).exists() else None
