"""The shapes that a field can owe, and the words for a field that lacks its shape."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from tmbot.base.errors import suggestion
from tmbot.base.text import shorten
from tmbot.model.rule import Problem
from tmbot.model.vocabulary import Basis
from tmbot.sidecar.node import Node
from tmbot.sidecar.reading import DETAIL_KEYS
from tmbot.sidecar.vocabulary import EXTENSION_PREFIX


class Shape(NamedTuple):
    expected: str
    fits: Callable[[Node], bool]
    choices: tuple[str, ...] = ()
    always_owed: bool = False  # even where the prose's dialect need not state it


def _are_words(node: Node) -> bool:
    return node.is_list and len(node.texts) == len(node.value)


NAME = Shape("a name", lambda node: bool(node.text), always_owed=True)
TEXT = Shape("some text", lambda node: bool(node.text))
FLAG = Shape("true or false", lambda node: node.flag is not None)
COUNT = Shape("a whole number", lambda node: node.count is not None, always_owed=True)
MONTH = Shape("a month, YYYY-MM", lambda node: bool(re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", node.text)))
MAPPING = Shape("a mapping", lambda node: node.is_mapping)
WORDS = Shape("a list of names", _are_words)
SOME_WORDS = Shape("a list of one or more names", lambda node: _are_words(node) and bool(node.value))
RECORDS = Shape("a list of mappings", lambda node: node.is_list and all(i.is_mapping for i in node.items()))


def one_of(choices: type[StrEnum], *, extensible: bool = False) -> Shape:
    def fits(node: Node) -> bool:
        return node.choice(choices) is not None or (extensible and node.text.startswith(EXTENSION_PREFIX))

    extension = f", or a name that starts with `{EXTENSION_PREFIX}`" if extensible else ""
    return Shape(f"one of {', '.join(choices)}{extension}", fits, tuple(choices))


_BASIS = one_of(Basis)


class Fields(NamedTuple):
    """Checks fields. A sidecar may leave out what its prose does not say, unless `all_owed`."""

    all_owed: bool

    def of(self, owner: object, node: Node, /, **shapes: Shape) -> Iterator[Problem]:
        for key, shape in shapes.items():
            yield from self.value(owner, node[key], shape)

    def value(self, owner: object, field: Node, shape: Shape) -> Iterator[Problem]:
        if shape.fits(field) or (field.is_absent and not self.all_owed and not shape.always_owed):
            return
        key = next(key for key in reversed(field.keys) if isinstance(key, str))
        if field.is_absent:
            message, remedy = f"`{key}` is missing from {owner}.", f"Add it: {shape.expected}."
        else:
            message = f"`{key}` of {owner} must be {shape.expected}; found {_describe(field)}."
            remedy = suggestion(field.text, shape.choices) or "Correct the value."
        yield Problem(field.place, message, f"{owner} {key}", remedy)

    def provenance(self, owner: object, node: Node) -> Iterator[Problem]:
        if not node.is_mapping:
            yield from self.value(owner, node, Shape("a mapping with a `kind`", MAPPING.fits))
        elif basis := node["kind"].choice(Basis):
            shape = MONTH if basis is Basis.MAINTAINER else TEXT
            yield from self.value(f"the provenance of {owner}", node[DETAIL_KEYS[basis]], shape)
        else:
            yield from Fields(all_owed=True).value(f"the provenance of {owner}", node["kind"], _BASIS)


def _describe(field: Node) -> str:
    if field.is_list:
        return "a list with other things in it" if field.value else "an empty list"
    if field.is_mapping:
        return "a mapping"
    return f"`{shorten(field.text, 60)}`" if field.text else "nothing"
