"""projects.json: the projects that an evaluation covers, and where their files are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tmbot.base import limits
from tmbot.base.data import parse_json
from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_bytes, read_text
from tmbot.base.records import Record
from tmbot.base.target import is_git_url
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.model.companions import SIDECAR, read_sidecar
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel

VERSION = 1

_NAME = re.compile(r"\w[\w.+-]{0,99}")  # it becomes the name of a folder


@dataclass(frozen=True)
class ReplayFiles:
    episodes: Path
    model: Path | None = None
    sidecar: Path | None = None


@dataclass(frozen=True)
class ListedProject:
    name: str
    corpus: Path | None = None
    repo: str = ""  # a git URL or a folder
    ref: str = ""
    golden_model: Path | None = None
    golden_sidecar: Path | None = None
    replay: ReplayFiles | None = None


def load_projects(path: Path, only: str = "") -> list[ListedProject]:
    """Never empty. `only` is a list of names with commas between, as `--only` takes it."""
    top = Record(parse_json(read_text(path), str(path)))
    top.require_version("version", VERSION)
    projects: dict[str, ListedProject] = {}
    for record in top.records("projects"):
        project = _project(record, path.parent)
        if projects.setdefault(project.name.casefold(), project) is not project:
            problem = f"the name `{project.name}` is used twice"
            raise InputError(problem, place=record.place("name"), remedy="Rename one of them.")
    if not projects:
        raise InputError("there is no project", place=top.place(), remedy="List them under `projects`.")
    return _selected(
        list(projects.values()), [name.strip() for name in only.split(",") if name.strip()], path
    )


def load_model(path: Path, sidecar: Path | None = None) -> ThreatModel:
    """A model with the sidecar that is named for it, wherever that is, or else the one beside it."""
    raw = read_bytes(path, limits.DOCUMENT_BYTES)
    tree = EditedTree(FolderTree(path.parent), {path.name: raw})
    if sidecar:
        beside = read_sidecar(tree, path.name)
        name = beside.path if beside else SIDECAR
        tree = EditedTree(tree, {name: read_bytes(sidecar, limits.DOCUMENT_BYTES)})
    return read_model(tree, path.name)


def _project(record: Record, folder: Path) -> ListedProject:
    if not _NAME.fullmatch(name := record.text("name")):
        raise record.wrong("name", "letters, digits, dots and dashes")
    golden, golden_sidecar = _path(record, "golden_model", folder), _path(record, "golden_sidecar", folder)
    replay = None
    if "replay" in record:
        files = record.record("replay")
        model = _path(files, "model", folder)
        sidecar = _path(files, "sidecar", folder) or (None if model else golden_sidecar)
        replay = ReplayFiles(_located(files.text("episodes"), folder), model or golden, sidecar)
    corpus = _path(record, "corpus", folder)
    if (repo := record.text("repo", "")) and not is_git_url(repo):
        repo = str(_located(repo, folder))
    return ListedProject(name, corpus, repo, record.text("ref", ""), golden, golden_sidecar, replay)


def _path(record: Record, key: str, folder: Path) -> Path | None:
    return _located(written, folder) if (written := record.text(key, "")) else None


def _located(written: str, folder: Path) -> Path:
    """Paths start at the file's folder. The Alpha-Omega harness starts them at a folder above it."""
    relative = written.replace("\\", "/")
    candidates = (base / relative for base in (folder, *folder.resolve().parents))
    return next((path for path in candidates if path.exists()), folder / relative)


def _selected(projects: Sequence[ListedProject], names: Sequence[str], path: Path) -> list[ListedProject]:
    known = [project.name for project in projects]
    for name in names:
        if name not in known:
            remedy = suggestion(name, known) or f"The projects are: {', '.join(known)}."
            raise InputError(f"there is no project `{name}`", place=str(path), remedy=remedy)
    return [project for project in projects if not names or project.name in names]


def timestamp() -> str:
    """Now, as the cards of an evaluation of projects state it."""
    return datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
