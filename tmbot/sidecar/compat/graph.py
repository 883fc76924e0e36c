"""Reading the edges to compare, from a manifest or from a folder of sidecars."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path

from tmbot.base import limits
from tmbot.base.data import Data, parse_json, parse_yaml
from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_text
from tmbot.base.records import Record, parse_json_records
from tmbot.base.tree import FolderTree
from tmbot.sidecar import Sidecar, read_sidecar
from tmbot.sidecar.compat.edge import Edge, Project
from tmbot.sidecar.reading import is_standard

_SIDECAR_NAMES = ("threat-model.yaml", "threat-model.yml")


def edges_of_manifest(path: Path) -> list[Edge]:
    manifest = Record(_parse(path))
    nodes = manifest.record("nodes")
    projects = {}
    for name in nodes.fields:
        file = nodes.record(name).text("sidecar", "")
        projects[name] = (
            _project(name, path.parent / file) if file else Project(name, None, "its node names none")
        )
    return _edges(manifest.records("edges"), projects, path)


def edges_of_folder(folder: Path, edges: Path) -> list[Edge]:
    """Each sidecar under the folder goes by its `project`, or else by the name of its own folder."""
    if not folder.is_dir():
        raise InputError("there is no such folder", place=str(folder), remedy="Check the path.")
    projects: dict[str, Project] = {}
    for path in sorted(
        path for path in FolderTree(folder).paths if posixpath.basename(path) in _SIDECAR_NAMES
    ):
        file = folder / path
        found = _project(file.resolve().parent.name, file)
        name = (found.sidecar.project if found.sidecar else "") or found.name
        if (earlier := projects.get(name)) and earlier.sidecar and found.sidecar:
            problem = f"this sidecar and {earlier.sidecar.path} are both of the project `{name}`"
            raise InputError(problem, place=str(file), remedy="Use --manifest, which names each sidecar.")
        if found.sidecar or not earlier:
            projects[name] = Project(name, found.sidecar, found.why_not)
    return _edges(parse_json_records(read_text(edges), str(edges)), projects, edges)


def _edges(records: Iterable[Record], projects: Mapping[str, Project], source: Path) -> list[Edge]:
    def project(name: str) -> Project:
        hint = "" if name in projects else suggestion(name, projects)
        return projects.get(name) or Project(name, None, f"no project has that name. {hint}".rstrip(". "))

    edges: dict[tuple[str, str, str], Edge] = {}
    for record in records:
        consumer, dependency, via = record.text("consumer"), record.text("dependency"), record.text("via", "")
        edge = Edge(project(consumer), project(dependency), via, record.place())
        edges.setdefault((consumer, dependency, via), edge)
    if not edges:
        remedy = "List each as a `consumer` and a `dependency`."
        raise InputError("there are no edges, so nothing would be compared", place=str(source), remedy=remedy)
    return list(edges.values())


def _project(name: str, path: Path) -> Project:
    try:
        return Project(name, _sidecar(Path(os.path.normpath(path))))
    except InputError as error:
        return Project(name, None, f"{error.place}: {error.problem}")


def _sidecar(path: Path) -> Sidecar:
    data = _parse(path)
    if not is_standard(data):
        raise InputError("it is not a v2 sidecar", place=str(path))
    return read_sidecar(data)


def _parse(path: Path) -> Data:
    parse = parse_json if path.suffix == ".json" else parse_yaml
    return parse(read_text(path, limits.DOCUMENT_BYTES), str(path))
