"""The files that a model cites, as they are now. Nothing is read or imported until it is asked for."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from tmbot.base import paths
from tmbot.base.text import decode_source
from tmbot.base.tree import Tree
from tmbot.model.threat_model import ThreatModel

if TYPE_CHECKING:
    from tmbot.rules.source.citations import Citation
    from tmbot.rules.source.tracing import SourceLines


class CitedFiles:
    def __init__(self, model: ThreatModel, tree: Tree) -> None:
        self.model = model
        self.tree = tree
        self._read: dict[str, SourceLines | None] = {}

    @cached_property
    def citations(self) -> "list[Citation]":
        from tmbot.rules.source.citations import citations_in

        return citations_in(self.model)

    @cached_property
    def line_citations(self) -> "list[Citation]":
        return [citation for citation in self.citations if citation.first]

    @cached_property
    def resolver(self) -> paths.Resolver:
        revision = self.tree.revision if self.citations else None
        written = (citation.path for citation in self.citations)
        return paths.Resolver(self.tree.paths, self.model.path, revision.prefix if revision else "", written)

    def path_of(self, citation: "Citation") -> str | None:
        return self.resolver.resolve(citation.sought)

    def is_missing(self, citation: "Citation") -> bool:
        """Whether nothing in the tree answers to the cited path, and something could."""
        readings = self.resolver.readings(citation.sought)
        if not readings or self.resolver.candidates(citation.sought):
            return False
        return not any(map(self.holds, readings))

    def holds(self, path: str) -> bool:
        """What is inside a submodule cannot be seen, so it is taken to be there."""
        return self.tree.is_file(path) or self.tree.is_folder(path) or f"{path}/".startswith(self._submodules)

    def source_lines(self, wanted: Iterable[str | None]) -> "dict[str, SourceLines]":
        """Those of the files that can be read. Ask for all at once: a call may start a process."""
        from tmbot.rules.source.tracing import SourceLines

        names = sorted(set(filter(None, wanted)))
        unread = [name for name in names if name not in self._read]
        self._read |= dict.fromkeys(unread)
        self._read |= {name: SourceLines(decode_source(data)) for name, data in self.tree.read_many(unread)}
        return {name: file for name in names if (file := self._read[name])}

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        file = self.source_lines([".gitmodules"]).get(".gitmodules")
        settings = (line.partition("=") for line in (file.lines if file else ()))
        return tuple(f"{value.strip()}/" for key, _, value in settings if key.strip() == "path")
