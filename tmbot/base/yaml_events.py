"""Values and their lines from PyYAML's event stream.

PyYAML's own loaders keep the last of two equal keys, read `off` as false and `2025-03-01` as a date, drop
positions and put no bound on aliases. Here scalars follow YAML 1.2, and the rest is an error.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.place import Place

Keys = tuple[str | int, ...]

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"-?[0-9]{0,18}\.[0-9]{1,18}")


class WrittenFloat(float):
    """A number that remembers its spelling, since a version `1.10` is not `1.1`."""

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __str__(self) -> str:
        return self._spelling


def load(text: str, path: str) -> list[tuple[Any, dict[Keys, int]]]:
    """Each document of the text: its value, and the line of every key and item in it."""
    try:
        return list(_Builder(iter(_Loader(text).get_event, None), path).documents())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        detail = getattr(error, "problem", None) or str(error).partition("\n")[0]
        place = Place(path, min(mark.line, text.rstrip().count("\n")) + 1 if mark else 1)
        remedy = _remedy(text.split("\n")[place.line - 1])
        raise InputError(f"not valid YAML: {detail}", place=place, remedy=remedy) from error


def _remedy(line: str) -> str:
    if line.startswith("```"):
        return "Remove the Markdown code fence around it."
    if line.lstrip(" ").startswith("\t"):
        return "Indent with spaces, not tabs."
    return "Check the indentation, and quote values that hold `: `, `#` or brackets."


@lru_cache(maxsize=256)  # most are the same few words
def _plain_scalar(text: str) -> object:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return WrittenFloat(text) if _DECIMAL.fullmatch(text) else text


class _Builder:
    def __init__(self, events: Iterator[Any], path: str) -> None:
        self._events = events
        self._path = path
        self._lines: dict[Keys, int] = {}
        self._anchors: dict[str, object] = {}
        self._values = 0
        self._repeated_characters = 0

    def documents(self) -> Iterator[tuple[Any, dict[Keys, int]]]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                root = next(self._events)
                self._lines = {(): root.start_mark.line + 1}
                yield self._value(root, ()), self._lines

    def _value(self, event: Any, keys: Keys) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, len(keys))
        self._count(event, len(keys))
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = _plain_scalar(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(keys)
        else:
            value = self._mapping(keys)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, keys: Keys) -> dict[str, object]:
        mapping: dict[str, object] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be plain text", "Quote it.")
            key, start = event.value, event.start_mark
            at = (*keys, key)
            if key in mapping:
                problem = f"the key `{key}` appears twice, first on line {self._lines[at]}"
                raise self._error(event, problem, "Keep one of the two.")
            self._lines[at] = start.line + 1 if start else 1
            mapping[key] = self._value(next(self._events), at)
        if "<<" not in mapping:
            return mapping
        merged = mapping.pop("<<")
        inherited: dict[str, object] = {}
        for source in reversed(merged) if isinstance(merged, list) else [merged]:  # the first one wins
            if isinstance(source, dict):
                inherited |= source
        return inherited | mapping

    def _sequence(self, keys: Keys) -> list[object]:
        items: list[object] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            at = (*keys, len(items))
            self._lines[at] = event.start_mark.line + 1
            items.append(self._value(event, at))
        return items

    def _alias(self, event: Any, depth: int) -> object:
        if event.anchor not in self._anchors:
            problem = f"the alias *{event.anchor} names no finished anchor"
            raise self._error(event, problem, "Define the anchor above it, or quote the value.")
        self._count_again(event, self._anchors[event.anchor], depth)
        return self._anchors[event.anchor]

    def _count_again(self, alias: Any, value: object, depth: int) -> None:
        """An alias is cheap to read, but whoever uses the data pays for all that it stands for."""
        self._count(alias, depth)
        if isinstance(value, dict | list):
            for child in value.values() if isinstance(value, dict) else value:
                self._count_again(alias, child, depth + 1)
        if isinstance(value, dict | str):
            self._repeated_characters += len(value) if isinstance(value, str) else sum(map(len, value))
        if self._repeated_characters > limits.DOCUMENT_BYTES:
            problem = (
                f"aliases repeat more than the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB of text"
            )
            raise self._error(alias, problem, "Use fewer aliases.")

    def _count(self, event: Any, depth: int) -> None:
        if depth > limits.NESTING:
            raise self._error(event, f"nested more than {limits.NESTING} levels deep", "Flatten it.")
        self._values += 1
        if self._values > limits.VALUES:
            problem = f"more than the limit of {limits.VALUES:,} values once aliases are expanded"
            raise self._error(event, problem, "Use fewer aliases, or split the file.")

    def _error(self, event: Any, problem: str, remedy: str) -> InputError:
        return InputError(problem, place=Place(self._path, event.start_mark.line + 1), remedy=remedy)
