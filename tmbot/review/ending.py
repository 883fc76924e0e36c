"""The end of a review: where the project stands, what to commit, and the setting that guards it."""

import shlex
from pathlib import Path

from tmbot.base import limits
from tmbot.base.certainty import Certainty
from tmbot.base.data import parse_yaml
from tmbot.base.records import Record
from tmbot.base.stored import ignored_warning
from tmbot.base.text import counted, encoding_of
from tmbot.base.tree import GitTree
from tmbot.config import CONFIG_PATHS, ReviewPolicy
from tmbot.history.kind import Kind
from tmbot.history.score import State
from tmbot.review.edits import PendingEdit
from tmbot.review.sitting import Saved, Sitting, contents_of
from tmbot.sidecar.yaml_edits import rewritten
from tmbot.views.shapes import Json

_MOST_NAMED = 3  # of the dataset's files; beyond that its folder stands for them


def ending_json(sitting: Sitting, _: Record) -> Json:
    project = sitting.project
    scored = [
        one for one in project.results.values() if one.past.kind is Kind.VULNERABILITY and one.is_scored
    ]
    confirmed = [result for result in scored if result.certainty is Certainty.CONFIRMED]
    return {
        "vulnerabilities": len(scored),
        "guarded": sum(result.state is State.BACKED for result in confirmed),
        "no_route": sum(result.state is State.NO_ROUTE for result in confirmed),
        "misses": [result.past.id for result in scored if result.is_miss],
        "review": project.config.review,
        **commit_json(sitting),
    }


def commit_json(sitting: Sitting) -> Json:
    root, files = sitting.project.tree.root, _uncommitted(sitting)
    inside = [sitting.name_of(file) for file in files if file.is_relative_to(root)]
    folder = () if root == Path.cwd() else ("-C", str(root))
    return {
        "files": [sitting.name_of(file) for file in files],
        "command": shlex.join(("git", *folder, "add", "--", *inside))
        if inside and sitting.project.tree.revision
        else None,
        "warning": ignored_warning(root, inside) or None if inside else None,
    }


def commit_text(commit: Json) -> str:
    if not commit["files"]:
        return "There is nothing to commit."
    lines = [f"Commit {counted(len(commit['files']), 'path')}:", *(f"  {name}" for name in commit["files"])]
    return "\n".join([*lines, *filter(None, (commit["command"], commit["warning"]))])


def requiring_review(sitting: Sitting, _: Record) -> PendingEdit:
    tree = sitting.project.tree
    path = next(filter(tree.is_file, CONFIG_PATHS), CONFIG_PATHS[0])
    old = tree.read(path) if tree.is_file(path) else b""
    text = tree.read_text(path) if old else ""
    if settings := parse_yaml(text, path).value:
        text = rewritten(text, {**settings, "review": ReviewPolicy.REQUIRED.value})
    else:
        text = f"{text.rstrip()}\nversion: 1\nreview: {ReviewPolicy.REQUIRED}\n".lstrip()
    content = text.replace("\n", "\r\n" if b"\r" in old else "\n").encode(encoding_of(old))
    return PendingEdit(Saved("ending", "", "requiring review"), {path: content})


def _uncommitted(sitting: Sitting) -> list[Path]:
    """Those that differ from the last commit, or where git has none, from what they were at the start."""
    project = sitting.project
    root, was = project.tree.root, dict(sitting.originals)
    if revision := project.tree.revision:
        names = {file: sitting.name_of(file) for file in project.files() if file.is_relative_to(root)}
        committed = GitTree(*revision)
        contents = dict(committed.read_many(filter(committed.is_file, names.values()), limits.DATA_BYTES))
        was |= {file: contents.get(name) for file, name in names.items()}
    changed = [file for file, now in contents_of(was).items() if now and _plain(now) != _plain(was[file])]
    folder = project.history.resolve()
    if len(within := [file for file in changed if file.is_relative_to(folder)]) > _MOST_NAMED:
        changed = [*set(changed).difference(within), folder]
    return sorted(changed)


def _plain(content: bytes | None) -> bytes | None:
    """Git may check a file out with other line ends than it stores."""
    return content and content.replace(b"\r\n", b"\n")
