"""A value of the sidecar that can be asked for any shape.

`base.records` stops at the first wrong field. A validator has to go on, so here a wrong shape reads as empty.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tmbot.base.data import Data, Keys
from tmbot.base.place import Place
from tmbot.base.records import Choice, as_choice, as_flag
from tmbot.base.text import squeeze

# A sidecar repeats the same few words thousands of times.
_as_choice: Any = lru_cache(maxsize=256)(as_choice)


@dataclass(eq=False, slots=True)  # not frozen: one is made for every look-up, and that would triple the cost
class Node:
    data: Data
    keys: Keys
    value: Any

    def __getitem__(self, key: str) -> "Node":
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return Node(self.data, (*self.keys, key), value)

    @property
    def place(self) -> Place:
        """Its line, or that of the nearest thing around it if it is absent."""
        return self.data.place(*self.keys)

    @property
    def is_absent(self) -> bool:
        return self.value is None

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def text(self) -> str:
        return _text(self.value)

    @property
    def texts(self) -> tuple[str, ...]:
        """A lone text counts as a list of one."""
        return tuple(filter(None, map(_text, self.value if self.is_list else [self.value])))

    @property
    def flag(self) -> bool | None:
        return as_flag(self.text)

    @property
    def count(self) -> int | None:
        text = self.text
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    def choice(self, choices: type[Choice]) -> Choice | None:
        choice: Choice | None = _as_choice(self.text, choices)
        return choice

    def items(self) -> Iterator["Node"]:
        for index, value in enumerate(self.value if self.is_list else ()):
            yield Node(self.data, (*self.keys, index), value)

    def records(self) -> Iterator["Node"]:
        return (item for item in self.items() if item.is_mapping)


def _text(value: object) -> str:
    if isinstance(value, str):
        return squeeze(value)
    if value is None or isinstance(value, dict | list):
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
