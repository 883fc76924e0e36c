"""The shapes that a value in a file can have. Each one both reads a value and gives its JSON Schema."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tmbot.base.data import Data, Keys
from tmbot.base.errors import InputError, suggestion
from tmbot.base.place import Place
from tmbot.base.text import fold, shorten

if TYPE_CHECKING:
    from datetime import date

T = TypeVar("T")
Other = TypeVar("Other")
Choice = TypeVar("Choice", bound=StrEnum)
Schema = dict[str, Any]

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)

folded = lru_cache(maxsize=1024)(fold)  # a file repeats the same few keys and choices thousands of times


class Fault(InputError):  # noqa: N818 - as often collected as raised
    """What is wrong with one value. `expected` is empty unless it lacks its shape."""

    place: Place
    value: "Value"
    expected = ""


class Misfit(Exception):  # noqa: N818 - it never leaves the reader
    """Raised by a shape for a value that is not of it."""

    def __init__(self, remedy: str = "", *, expected: str = "") -> None:
        self.remedy, self.expected = remedy, expected


class Value:
    """Anything at one place in a file. A fault in it is raised, unless there is a list to collect it in."""

    __slots__ = ("data", "faults", "keys", "raw")

    def __init__(self, data: Data, keys: Keys, raw: Any, faults: list[Fault] | None = None) -> None:
        self.data, self.keys, self.raw, self.faults = data, keys, raw, faults

    @classmethod
    def of(cls, data: Data, faults: list[Fault] | None = None) -> "Value":
        return cls(data, (), data.value, faults)

    @property
    def place(self) -> Place:
        """Its line, or that of the nearest thing around it if it is absent."""
        return self.data.place(*self.keys)

    @property
    def path(self) -> str:
        """Such as `cases[0].commit`, which finds it in a file that is all one line."""
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.keys)
        return "".join(steps).removeprefix(".")

    @property
    def key(self) -> str:
        """The nearest key: its own, or that of the list that it is in."""
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")

    @property
    def found(self) -> str:
        if isinstance(self.raw, dict | list):
            return "a list" if isinstance(self.raw, list) else "a mapping"
        return "nothing" if self.raw is None else shorten(json.dumps(self.raw), 60)

    def child(self, key: str | int, raw: Any) -> "Value":
        return Value(self.data, (*self.keys, key), raw, self.faults)

    def items(self) -> Iterator["Value"]:
        return (self.child(*item) for item in enumerate(self.raw if isinstance(self.raw, list) else ()))

    def read(self, shape: "Shape[T]", otherwise: Other) -> T | Other:
        try:
            return shape.convert(self)
        except Misfit as misfit:
            fault = self.wrong(misfit.expected or shape.expected, misfit.remedy)
        self.report(fault)
        return otherwise

    def report(self, fault: Fault) -> None:
        if self.faults is None:
            raise fault
        self.faults.append(fault)

    def fault(self, problem: str, remedy: str = "", expected: str = "") -> Fault:
        fault = Fault(problem, place=self.place, remedy=remedy)
        fault.value, fault.expected = self, expected
        return fault

    def missing(self, expected: str) -> Fault:
        return self.fault(f"`{self.key}` is missing", f"Add it: {expected}.", expected)

    def wrong(self, expected: str, remedy: str = "") -> Fault:
        if not self.key:
            remedy = remedy or "Check that it is the right kind of file."
            return self.fault(f"expected {expected}, found {self.found}", remedy, expected)
        subject = f"`{self.key}`" if self.keys[-1] == self.key else f"each item of `{self.key}`"
        problem = f"{subject} must be {expected}, found {self.found}"
        return self.fault(problem, remedy or "Correct the value.", expected)


class Shape(Generic[T]):
    """`convert` raises `Misfit`, and `empty` stands in for a value that is absent or at fault.

    The schema gives the usual spelling. A shape may also read others, such as `Yes` for `true`.
    """

    def __init__(self, expected: str, schema: Schema, convert: Callable[[Value], T], empty: T) -> None:
        self.expected, self.schema, self.convert, self.empty = expected, schema, convert, empty

    def absent(self, value: Value) -> T:
        return self.empty

    def where(
        self, holds: Callable[[T], object], expected: str, remedy: str = "", **schema: Any
    ) -> "Shape[T]":
        """A narrower shape. `schema` says the same as `holds`, in JSON Schema's keywords."""

        def convert(value: Value) -> T:
            if not holds(read := self.convert(value)):
                raise Misfit(remedy)
            return read

        return Shape(expected, self.schema | schema, convert, self.empty)

    def described(self, expected: str, **schema: Any) -> "Shape[T]":
        """The same, in other words."""
        return Shape(expected, self.schema | schema, self.convert, self.empty)

    def then(self, build: Callable[[T], Other], empty: Other) -> "Shape[Other]":
        """The same in a file, and something else once read. `build` may raise `Misfit`."""
        return Shape(self.expected, self.schema, lambda value: build(self.convert(value)), empty)


def as_flag(value: object) -> bool | None:
    """True or false however it is spelled, or None if it is neither."""
    return _FLAGS.get(str(value).strip().lower())


def as_choice(value: object, choices: type[Choice]) -> Choice | None:
    """The member that `value` names, whatever its case and spacing."""
    choice: Choice | None = _by_folded(choices).get(folded(str(value)))
    return choice


@cache
def _by_folded(choices: type[StrEnum]) -> dict[str, Any]:
    return {fold(choice): choice for choice in reversed(choices)}


def _text(value: Value) -> str:
    if value.raw is None or isinstance(value.raw, dict | list | bool):
        raise Misfit
    # A JSON escape can spell half of a surrogate pair, which nothing downstream could write.
    return str(value.raw).strip().encode(errors="replace").decode()


def _texts(value: Value) -> tuple[str, ...]:
    items = value.raw if isinstance(value.raw, list) else [value.raw]
    if any(item is None or isinstance(item, dict | list) for item in items):
        raise Misfit
    return tuple(str(item).strip().encode(errors="replace").decode() for item in items)


def _flag(value: Value) -> bool:
    if (flag := as_flag(value.raw)) is None:
        raise Misfit
    return flag


def _number(value: Value) -> float:
    try:
        number = float(str(value.raw))
    except ValueError:
        raise Misfit from None
    if not math.isfinite(number):
        raise Misfit
    return number


def _or_list_of(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


ANYTHING: Shape[Any] = Shape("a value", {}, lambda value: value.raw, None)
TEXT = Shape("text", {"type": "string"}, _text, "")
SOME_TEXT = TEXT.where(bool, "text", pattern=r"\S")
TEXTS: Shape[tuple[str, ...]] = Shape("a list of texts", _or_list_of(TEXT.schema), _texts, ())
FLAG = Shape("true or false", {"type": "boolean"}, _flag, False)
NUMBER = Shape("a number", {"type": "number"}, _number, 0.0)
SHARE = NUMBER.where(lambda share: 0 <= share <= 1, "a number from 0 to 1", minimum=0, maximum=1)
INTEGER = NUMBER.where(float.is_integer, "a whole number", type="integer").then(int, 0)
COUNT = INTEGER.where(lambda count: count >= 0, "a whole number, 0 or more", minimum=0)


def matching(pattern: str, expected: str, remedy: str = "") -> Shape[str]:
    """Text that matches as a whole. The pattern is published, so it keeps to what every engine knows."""
    whole = f"^(?:{pattern})$" if "|" in pattern else f"^{pattern}$"
    return TEXT.where(lambda text: re.fullmatch(pattern, text), expected, remedy, pattern=whole)


COMMIT_ID = "[0-9a-f]{40}"
OBJECT_ID = f"{COMMIT_ID}(?:[0-9a-f]{{24}})?"  # in a repository that uses SHA-256 too
COMMIT = matching(COMMIT_ID, "a full commit id of 40 lower-case hex digits")


def _day(text: str) -> "date | None":
    from datetime import date

    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Misfit(expected="a date that exists") from None


DAY = matching("[0-9]{4}-[0-9]{2}-[0-9]{2}", "a date written YYYY-MM-DD").then(_day, None)


def constant(only: T, remedy: str = "") -> Shape[T]:
    def convert(value: Value) -> T:
        if json.dumps(value.raw) != json.dumps(only):  # in Python, 1 == True
            raise Misfit(remedy)
        return only

    return Shape(f"`{only}`" if isinstance(only, str) else json.dumps(only), {"const": only}, convert, only)


def one_of(choices: Iterable[T], expected: str = "") -> Shape[T]:
    """A member of a `StrEnum`, or one of some texts, in any case and spacing. Its empty is the first."""
    members = list(choices)
    names = [str(member) for member in members]

    def convert(value: Value) -> T:
        wanted = folded(str(value.raw))
        for name, member in zip(names, members, strict=True):
            if folded(name) == wanted and not isinstance(value.raw, dict | list):
                return member
        raise Misfit(suggestion(str(value.raw), names))

    return Shape(expected or "one of " + ", ".join(names), {"enum": names}, convert, members[0])


def list_of(item: Shape[T], *, lone: bool = False, filled: bool = False) -> Shape[tuple[T, ...]]:
    """Items at fault are left out. `lone`: one text counts as a list of one. `filled`: it needs an item."""

    def convert(value: Value) -> tuple[T, ...]:
        if lone and isinstance(value.raw, str):
            return _fitting([value], item)
        if not isinstance(value.raw, list):
            raise Misfit
        if filled and not value.raw:
            value.report(value.fault(f"`{value.key}` must list at least one", "Add an item."))
        return _fitting(value.items(), item)

    schema: Schema = {"type": "array", "items": item.schema, **({"minItems": 1} if filled else {})}
    if lone:
        schema = {"anyOf": [{"allOf": [TEXT.schema, item.schema]}, schema]}
    return Shape("a list", schema, convert, ())


def _fitting(values: Iterable[Value], shape: Shape[T]) -> tuple[T, ...]:
    return tuple(read for value in values if not isinstance(read := value.read(shape, Misfit), type))


def mapping_of(item: Shape[T]) -> Shape[Mapping[str, T]]:
    """Any keys, each with a value of one shape. Values at fault are left out."""

    def convert(value: Value) -> Mapping[str, T]:
        if not isinstance(value.raw, dict):
            raise Misfit
        return {
            key: read for key, raw in value.raw.items() for read in _fitting([value.child(key, raw)], item)
        }

    return Shape("keys and values", {"type": "object", "additionalProperties": item.schema}, convert, {})
