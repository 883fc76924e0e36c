"""The one reader of records in files. It raises the first fault, or collects them all, each with its line.

Ask a `Record` for a field when the format is someone else's. Declare a subclass when it is tmbot's own:
the declaration reads the file, and gives its published JSON Schema.

    class Source(Record, closed=True):
        path = required(SOME_TEXT)
        depth = optional(COUNT, 1, about="How far to look.")
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from tmbot.base import shapes
from tmbot.base.data import Data, parse_json_values
from tmbot.base.errors import suggestion
from tmbot.base.place import Place
from tmbot.base.shapes import Choice, Fault, Misfit, Other, Schema, Shape, T, Value, folded

Declared = TypeVar("Declared", bound="Record")

_MAPPING = "keys and values"
_MOST_KEYS_LISTED = 20
_EMPTY: Any = object()  # as a default: the shape's own empty value


class Field(Generic[T]):
    """One key of a declared record. On an instance, the attribute is what was read."""

    def __init__(self, shape: Shape[Any], default: Any, is_required: bool, key: str, about: str) -> None:
        self.shape, self.default, self.is_required = shape, default, is_required
        self.key, self.about = key, about
        self.is_promised = is_required

    if TYPE_CHECKING:

        def __get__(self, record: object, owner: type) -> T: ...

    @property
    def schema(self) -> Schema:
        schema = self.shape.schema
        if self.default is None and not self.is_required:
            schema = {"anyOf": [schema, {"type": "null"}]}
        return {"description": self.about, **schema} if self.about else schema

    def read(self, value: Value) -> Any:
        if value.raw is not None:
            if (read := value.read(self.shape, _EMPTY)) is not _EMPTY:
                return read
        elif self.is_required:
            value.report(value.missing(self.shape.expected))
        return self.shape.absent(value) if self.default is _EMPTY else self.default


@overload
def required(shape: Shape[T], *, key: str = "", about: str = "") -> Field[T]: ...
@overload
def required(shape: Shape[T], otherwise: Other, *, key: str = "", about: str = "") -> Field[T | Other]: ...
def required(shape: Shape[Any], otherwise: Any = _EMPTY, *, key: str = "", about: str = "") -> Field[Any]:
    """`otherwise` stands in for it when its fault is collected. `key` is for one unlike the attribute."""
    return Field(shape, otherwise, True, key, about)


@overload
def optional(shape: Shape[T], *, key: str = "", about: str = "") -> Field[T]: ...
@overload
def optional(shape: Shape[T], default: Other, *, key: str = "", about: str = "") -> Field[T | Other]: ...
def optional(shape: Shape[Any], default: Any = _EMPTY, *, key: str = "", about: str = "") -> Field[Any]:
    """With None as its default, the schema allows null."""
    return Field(shape, default, False, key, about)


def promised(field: Field[T]) -> Field[T]:
    """An optional field that tmbot always writes, so the schema lets other readers count on it."""
    field.is_promised = True
    return field


class FormatVersion(Field[int]):
    """The format's version, 1 if the file states none. One from the future is refused before all else."""

    def __init__(self, newest: int, *, key: str = "", is_required: bool = False) -> None:
        shape = Shape("a whole number", {"enum": list(range(1, newest + 1))}, shapes.INTEGER.convert, 1)
        super().__init__(shape, 1, is_required, key, "The format's version.")
        self.newest = newest

    def read(self, value: Value) -> int:
        version: int = super().read(value)
        if not 1 <= version <= self.newest:
            problem = f"this is format version {version}, and this tmbot reads up to {self.newest}"
            raise value.fault(problem, "Upgrade tmbot.")
        return version


class Record:
    """A mapping within a file. Null counts as absent, and a key is found whatever its case.

    Given a list as `faults`, it and all the records within it add to that list instead of raising, and a
    field at fault reads as its default.
    """

    declared: ClassVar[dict[str, Field[Any]]] = {}  # by attribute
    is_closed: ClassVar[bool] = False  # a key that is not declared is a fault

    def __init_subclass__(cls, *, closed: bool | None = None) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        for name, field in own.items():
            field.key = field.key or name
        inherited = {
            name: field for base in cls.__bases__ for name, field in getattr(base, "declared", {}).items()
        }
        cls.declared = inherited | own
        cls.is_closed = cls.is_closed if closed is None else closed

    def __init__(self, source: Data | Value, faults: list[Fault] | None = None) -> None:
        value = Value.of(source, faults) if isinstance(source, Data) else source
        if not isinstance(value.raw, dict):
            value.report(value.wrong(_MAPPING))
            value = _standing_in(value)
        self.whole = value
        self.fields: dict[str, Any] = value.raw
        self._spellings: dict[str, str] | None = None
        self._read_declared()

    def _read_declared(self) -> None:
        if self.is_closed:
            for field in self.declared.values():
                if isinstance(field, FormatVersion):
                    field.read(self.at(field.key))
            self.refuse_unknown(*(field.key for field in self.declared.values()))
        for name, field in self.declared.items():
            setattr(self, name, field.read(self.at(field.key)))

    @classmethod
    def schema(cls) -> Schema:
        fields = cls.declared.values()
        schema: Schema = {"type": "object"}
        if needed := [field.key for field in fields if field.is_promised]:
            schema["required"] = needed
        if fields:
            schema["properties"] = {field.key: field.schema for field in fields}
        return schema | ({"additionalProperties": False} if cls.is_closed else {})

    @classmethod
    def each_in(cls, data: Data) -> Iterator[Self]:
        """The value as one record, or each of its items if it is a list."""
        whole = Value.of(data)
        return map(cls, whole.items() if isinstance(data.value, list) else [whole])

    @classmethod
    def each_in_json(cls, text: str, path: str) -> Iterator[Self]:
        """The records of a JSON Lines file, or of a JSON array."""
        for data in parse_json_values(text, path):
            yield from cls.each_in(data)

    def __contains__(self, key: str) -> bool:
        return self.at(key).raw is not None

    def at(self, key: str) -> Value:
        """Ignoring `Contested` for `contested` would be a silent misread."""
        if key not in self.fields or self.fields[key] is None:
            if self._spellings is None:
                self._spellings = {folded(each): each for each, raw in self.fields.items() if raw is not None}
            key = self._spellings.get(folded(key), key)
        return self.whole.child(key, self.fields.get(key))

    def place(self, *keys: str | int) -> Place:
        return self.whole.data.place(*self.whole.keys, *keys)

    def get(self, key: str, shape: Shape[T], default: T | None = None) -> T:
        """A field that is not declared. Without a default it is required."""
        field = required(shape) if default is None else optional(shape, default)
        read: T = field.read(self.at(key))
        return read

    def text(self, key: str, default: str | None = None) -> str:
        return self.get(key, shapes.SOME_TEXT if default is None else shapes.TEXT, default)

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts, empty if absent. A lone text counts as a list of one."""
        return self.get(key, shapes.TEXTS, ())

    def flag(self, key: str, default: bool | None = None) -> bool:
        return self.get(key, shapes.FLAG, default)

    def number(self, key: str, default: float | None = None) -> float:
        return self.get(key, shapes.NUMBER, default)

    def integer(self, key: str, default: int | None = None) -> int:
        return self.get(key, shapes.INTEGER, default)

    def choice(self, key: str, choices: type[Choice], default: Choice | None = None) -> Choice:
        return self.get(key, shapes.one_of(choices), default)

    def record(self, key: str) -> "Record":
        """A nested mapping, empty if absent."""
        value = self.at(key)
        return Record(Value(value.data, value.keys, {}, value.faults) if value.raw is None else value)

    def records(self, key: str, *, shorthand: str = "") -> list["Record"]:
        """A list of mappings, empty if absent. With `shorthand`, a bare text is that field of a mapping."""
        return list(self.get(key, shapes.list_of(nested(Record, shorthand), lone=bool(shorthand)), ()))

    def is_list(self, key: str) -> bool:
        return isinstance(self.at(key).raw, list)

    def require_version(self, key: str, newest: int) -> int:
        return FormatVersion(newest).read(self.at(key))

    def refuse_unknown(self, *known: str) -> None:
        for key, raw in self.fields.items():
            if key not in known:
                listed = f"The keys are: {', '.join(known)}." if len(known) <= _MOST_KEYS_LISTED else ""
                fault = self.whole.child(key, raw).fault(
                    f"unknown key `{key}`", suggestion(key, known) or listed
                )
                self.whole.report(fault)

    def require(self, *keys: str) -> None:
        """Optional fields that this record needs, because of what its others say."""
        for field in self.declared.values():
            if field.key in keys and field.key not in self:
                self.whole.report(self.at(field.key).missing(field.shape.expected))

    def refuse(self, key: str, problem: str, remedy: str = "") -> None:
        """Raise or collect a fault that no shape can see, such as one between two fields."""
        self.whole.report(self.at(key).fault(problem, remedy))

    def wrong(self, key: str, expected: str, remedy: str = "") -> Fault:
        return self.at(key).wrong(expected, remedy)


class _Nested(Shape[Declared]):
    def __init__(self, kind: Callable[[Value], Declared], schema: Schema, shorthand: str) -> None:
        self.expected, self.schema, self._kind, self._shorthand = _MAPPING, schema, kind, shorthand
        self.convert, self.empty = self._convert, _EMPTY

    def _convert(self, value: Value) -> Declared:
        if self._shorthand and isinstance(value.raw, str):
            return self._kind(Value(value.data, value.keys, {self._shorthand: value.raw}, value.faults))
        if not isinstance(value.raw, dict):
            raise Misfit
        return self._kind(value)

    def absent(self, value: Value) -> Declared:
        return self._kind(_standing_in(value))


def nested(kind: type[Declared], shorthand: str = "") -> Shape[Declared]:
    """A record within a record. With `shorthand`, a bare text is that field of it."""
    schema = kind.schema()
    if shorthand in schema.get("properties", ()):
        schema = {"anyOf": [schema["properties"][shorthand], schema]}
    return _Nested(kind, schema, shorthand)


def _standing_in(value: Value) -> Value:
    """An empty mapping. One fault, or none, stands for all its fields, so theirs go nowhere."""
    return Value(value.data, value.keys, {}, [])
