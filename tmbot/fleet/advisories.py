"""The histories of a whole fleet, kept in one folder."""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tmbot.base.errors import InputError
from tmbot.base.text import counted, listed
from tmbot.fleet.plan import Plan


class Histories(NamedTuple):
    folders: dict[str, Path]  # by the name of the repository
    unused: list[str]  # subfolders that belong to no repository

    def __str__(self) -> str:
        found = f"Found advisories for {counted(len(self.folders), 'repository', 'repositories')}."
        return found + f" No repository is named after {listed(self.unused, 10)}." * bool(self.unused)


def find_histories(root: Path, plan: Plan) -> Histories:
    """`OWNER/NAME` has the subfolder of that name or `OWNER__NAME`, or `NAME` if no other could mean it."""
    if not os.access(root, os.R_OK | os.X_OK) or not root.is_dir():
        remedy = "Give the folder that has a subfolder of advisories for each repository."
        raise InputError("this is not a folder that can be read", place=str(root), remedy=remedy)
    root, members = root.resolve(), plan.members
    endings = Counter(_ending(member.name) for member in members)
    folders = {}
    for member in members:
        names = [member.name, member.name.replace("/", "__")]
        names += [_ending(member.name)] if endings[_ending(member.name)] == 1 else []
        within = (root / name for name in names if {"", ".", ".."}.isdisjoint(name.split("/")))
        if folder := next(filter(os.path.isdir, within), None):
            folders[member.name] = folder
    if not folders:
        remedy = f"Name each subfolder after its repository, such as `{members[0].name}`."
        raise InputError("no subfolder is named after a repository", place=str(root), remedy=remedy)
    used = {folder.relative_to(root).parts[0] for folder in folders.values()}
    present = {child.name for child in root.iterdir() if child.is_dir() and not child.name.startswith(".")}
    return Histories(folders, sorted(present - used))


def _ending(name: str) -> str:
    return name.rpartition("/")[2]
