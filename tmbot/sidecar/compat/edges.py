"""Each project's use of another, read from a manifest or from a folder of sidecars."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tmbot.base import limits
from tmbot.base.data import Data, parse_json, parse_yaml
from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_text
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.base.text import fold
from tmbot.base.tree import FolderTree
from tmbot.sidecar import Sidecar, read_sidecar
from tmbot.sidecar.records import Dependency
from tmbot.text.words import STOP_WORDS, word_set, words

_SIDECAR_NAMES = ("threat-model.yaml", "threat-model.yml")
_IN_ANY_NAME = word_set("api core lib library")


@dataclass(frozen=True)
class ModelledProject:
    name: str
    sidecar: Sidecar | None
    why_not: str = ""  # why it has no sidecar


@dataclass(frozen=True)
class Edge:
    consumer: ModelledProject
    dependency: ModelledProject
    via: str  # the name of the consumer's record for the dependency, if it is given
    place: Place

    def __str__(self) -> str:
        return f"{self.consumer.name} -> {self.dependency.name}"

    @cached_property
    def reliances(self) -> tuple[Dependency, ...]:
        """The consumer's records of the dependency: by `via`, by its name, or by a word of its name."""
        records = self.consumer.sidecar.dependencies if self.consumer.sidecar else ()
        named = tuple(one for one in records if fold(one.name) == fold(self.via or self.dependency.name))
        if named or self.via:
            return named
        return tuple(one for one in records if tokens(one.name) & tokens(self.dependency.name))


def tokens(text: str) -> set[str]:
    """The words that tell one project or property from another."""
    return {word for word in words(text) if len(word) > 2} - STOP_WORDS - _IN_ANY_NAME


def edges_of_manifest(path: Path) -> list[Edge]:
    manifest = Record(_parse(path))
    nodes = manifest.record("nodes")
    projects = {}
    for name in nodes.fields:
        file = nodes.record(name).text("sidecar", "")
        projects[name] = (
            _project(name, path.parent / file) if file else ModelledProject(name, None, "its node names none")
        )
    return _edges(manifest.records("edges"), projects, path)


def edges_of_folder(folder: Path, edges: Path) -> list[Edge]:
    """Each sidecar under the folder goes by its `project`, or else by the name of its own folder."""
    if not folder.is_dir():
        raise InputError("there is no such folder", place=str(folder), remedy="Check the path.")
    projects: dict[str, ModelledProject] = {}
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
            projects[name] = ModelledProject(name, found.sidecar, found.why_not)
    return _edges(Record.each_in_json(read_text(edges), str(edges)), projects, edges)


def _edges(records: Iterable[Record], projects: Mapping[str, ModelledProject], source: Path) -> list[Edge]:
    def project(name: str) -> ModelledProject:
        hint = "" if name in projects else suggestion(name, projects)
        return projects.get(name) or ModelledProject(
            name, None, f"no project has that name. {hint}".rstrip(". ")
        )

    edges: dict[tuple[str, str, str], Edge] = {}
    for record in records:
        consumer, dependency, via = record.text("consumer"), record.text("dependency"), record.text("via", "")
        edge = Edge(project(consumer), project(dependency), via, record.place())
        edges.setdefault((consumer, dependency, via), edge)
    if not edges:
        remedy = "List each as a `consumer` and a `dependency`."
        raise InputError("there are no edges, so nothing would be compared", place=str(source), remedy=remedy)
    return list(edges.values())


def _project(name: str, path: Path) -> ModelledProject:
    try:
        return ModelledProject(name, _sidecar(Path(os.path.normpath(path))))
    except InputError as error:
        return ModelledProject(name, None, f"{error.place}: {error.problem}")


def _sidecar(path: Path) -> Sidecar:
    if not (sidecar := read_sidecar(_parse(path))):
        raise InputError("it is not a v2 sidecar", place=str(path))
    return sidecar


def _parse(path: Path) -> Data:
    parse = parse_json if path.suffix == ".json" else parse_yaml
    return parse(read_text(path, limits.DOCUMENT_BYTES), str(path))
