"""The folders that results go to when none is named. They are often inside the repository under check."""

from argparse import ArgumentParser
from pathlib import Path

from tmbot.base.errors import InputError
from tmbot.base.tree import RESULTS_FOLDER

# Strings, since argparse passes a default through `type` only if it is one.
FLEET_FOLDER = "tmbot-fleet"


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
