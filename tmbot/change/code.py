"""What a change does to the files, and which claims that concerns."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tmbot.base.finding import Finding
from tmbot.base.paths import Resolver, name_of
from tmbot.base.place import Place
from tmbot.base.text import decode_source
from tmbot.base.tree import Tree
from tmbot.model.threat_model import ThreatModel
from tmbot.rules import change as change_rules
from tmbot.rules.effects import Effect, effects_of, is_shipped, language_of
from tmbot.rules.source.manifests import is_manifest, runtime_dependencies


class CodeChange:
    def __init__(self, base: Tree, head: Tree) -> None:
        self.base = base
        self.head = head

    @property
    def base_commit(self) -> str:
        return self.base.revision.commit if self.base.revision else ""

    def renames(self, old: str, new: str) -> bool:
        """Whether two cited paths name one file: each is on its side alone, with the same name or content."""
        was, now = Resolver(self.base.paths).resolve(old), Resolver(self.head.paths).resolve(new)
        if not (was and now) or self.head.is_file(was) or self.base.is_file(now):
            return False
        if name_of(was) == name_of(now):
            return True
        before, after = dict(self.base.read_many([was])), dict(self.head.read_many([now]))
        return was in before and before[was] == after.get(now)

    def edits(self, place: str) -> bool:
        """Whether that file changes, or any in that folder."""
        return any(path == place or path.startswith(f"{place.rstrip('/')}/") for path in self.changed)

    def contradictions(self, model: ThreatModel) -> list[Finding]:
        additions = change_rules.Additions(model, self._new_effects, self._new_dependencies)
        rules = (change_rules.new_side_effect, change_rules.new_dependency)
        return [finding for rule in rules for finding in rule.findings(additions, model.dialect)]

    @cached_property
    def changed(self) -> set[str]:
        """A checkout may have other line ends than its commit, so differing ids only say where to look."""
        before, after = self.base.object_ids(), self.head.object_ids()
        suspects = sorted(
            path for path in self.base.paths & self.head.paths if before.get(path) != after.get(path)
        )
        was, now = (
            {path: hash(decode_source(raw)) for path, raw in tree.read_many(suspects)}
            for tree in (self.base, self.head)
        )
        edited = {path for path in suspects if was.get(path) != now.get(path)}
        return edited | (self.base.paths ^ self.head.paths)

    @cached_property
    def _new_effects(self) -> list[tuple[Effect, Place]]:
        code = sorted(path for path in self.changed if language_of(path) and is_shipped(path))
        # A line that was anywhere in the changed files before has moved, and is not new.
        had = list(_uses(self.base, code))
        old_lines, old_effects = {use.line for use in had}, {(use.place.path, use.effect) for use in had}
        effects: dict[tuple[str, Effect], Place] = {}
        for use in _uses(self.head, code):
            if use.line not in old_lines and (use.place.path, use.effect) not in old_effects:
                effects.setdefault((use.place.path, use.effect), use.place)
        return [(effect, place) for (_, effect), place in effects.items()]

    @cached_property
    def _new_dependencies(self) -> list[tuple[str, Place]]:
        manifests = sorted(
            path for path in self.changed if is_manifest(path) and is_shipped(f"{posixpath.dirname(path)}/")
        )
        known = {name for name, _ in _dependencies(self.base, manifests)}
        return [(name, place) for name, place in _dependencies(self.head, manifests) if name not in known]


@dataclass(frozen=True)
class _Use:
    """A line of code that has a side effect."""

    effect: Effect
    place: Place
    line: str


def _uses(tree: Tree, paths: list[str]) -> Iterator[_Use]:
    for path, raw in tree.read_many(paths):
        if language := language_of(path):
            for number, line in enumerate(decode_source(raw).split("\n"), 1):
                for effect in effects_of(line, language):
                    yield _Use(effect, Place(path, number), line.strip())


def _dependencies(tree: Tree, paths: list[str]) -> Iterator[tuple[str, Place]]:
    for path, raw in tree.read_many(paths):
        text = decode_source(raw)
        for name in runtime_dependencies(path, text):
            offset = max(text.find(name.rpartition(":")[2]), 0)
            yield name, Place(path, text.count("\n", 0, offset) + 1)
