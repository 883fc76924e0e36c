"""A model and the files around it, in memory, and the edits that mutants are made of."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from tmbot.base.place import Place
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.reading import read_model
from tmbot.model.threat_model import Section, ThreatModel
from tmbot.model.vocabulary import Role

Files = Mapping[str, bytes]
Found = TypeVar("Found")

_HOSTS = (Role.ENVIRONMENT, Role.SCOPE)
_HEADINGS = {".adoc": "== Addendum", ".asciidoc": "== Addendum", ".rst": "Addendum\n========"}


class NotApplicableError(Exception):
    """The model has no place for this defect. The message says what it lacks."""


def first(candidates: Iterable[Found | None], wanted: str) -> Found:
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise NotApplicableError(f"the model has no {wanted}")


@dataclass(frozen=True, eq=False)
class Case:
    path: str  # of the model
    files: Files
    commit: Files | None = None  # what git has, of which `files` is the next commit
    base: Files | None = None  # what `files` is a proposed change to
    dependency: str = ""  # the path of a sidecar to compare the model's with

    @classmethod
    def of(cls, model: ThreatModel) -> "Case":
        companions = {companion.path: companion.raw for companion in (model.sidecar,) if companion}
        whole = (
            model.text.encode() if len(model.paths) > 1 else model.raw
        )  # so that one file has every section
        return cls(model.path, {model.path: whole, **companions})

    @cached_property
    def tree(self) -> Tree:
        return EditedTree(None, self.files)

    @cached_property
    def model(self) -> ThreatModel:
        return read_model(self.tree, self.path)

    def beside(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.path), name)

    def section(self, role: Role) -> Section:
        sections = (each for each in self.model.sections if each.role is role and not each.not_applicable)
        return first(sections, f"section on {role.replace('_', ' ')}")

    def require_markdown(self) -> None:
        if not self.path.lower().endswith((".md", ".markdown")):
            raise NotApplicableError("the defect is written in Markdown, and the model is not")

    def source(self, place: Place) -> str:
        return "\n".join(self.model.lines[place.line - 1 : place.end_line])

    def writing(self, files: Mapping[str, str | None]) -> "Case":
        """None removes a file."""
        kept = {path: content for path, content in self.files.items() if path not in files}
        written = {path: text.encode() for path, text in files.items() if text is not None}
        return replace(self, files=kept | written)

    def replacing(self, place: Place, text: str) -> "Case":
        lines = self.model.lines
        return self.writing(
            {self.path: "\n".join([*lines[: place.line - 1], text, *lines[place.end_line :]])}
        )

    def substituting(self, place: Place, pattern: str, new: str, wanted: str, count: int = 0) -> "Case":
        """Within those lines, in any letter case."""
        text, made = re.subn(pattern, new, self.source(place), count=count, flags=re.IGNORECASE)
        return self.replacing(place, first([text if made else None], wanted))

    def following(self, line: int, text: str) -> "Case":
        place = self.model.place(line)
        return self.replacing(place, f"{self.source(place)}\n{text}")

    def saying(self, paragraph: str, role: Role | None = None) -> "Case":
        """With a paragraph at the end of that section, or else where the model describes the code."""
        host = self.section(role) if role else next(filter(None, map(self.model.section, _HOSTS)), None)
        suffix = posixpath.splitext(self.path)[1].lower()
        paragraph = paragraph.replace("`", "``") if suffix == ".rst" else paragraph
        if host:
            return self.following(host.place.end_line, f"\n{paragraph}\n")
        heading = _HEADINGS.get(suffix, "# Addendum")
        return self.following(len(self.model.lines), f"\n{heading}\n\n{paragraph}\n")
