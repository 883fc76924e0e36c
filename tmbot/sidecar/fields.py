"""What the table in `records` is written with: a field, the shapes that it can have, and a record.

A validator has to go on after a fault, so here a fault is collected, and as much is read as can be.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tmbot.base import records, shapes
from tmbot.base.errors import suggestion
from tmbot.base.shapes import Choice, Misfit, Shape, T, Value, as_choice, as_flag
from tmbot.base.text import squeeze
from tmbot.model.claim import Provenance
from tmbot.model.vocabulary import Basis, Role
from tmbot.sidecar.vocabulary import DETAIL_KEYS, EXTENSION_PREFIX, MONTH

if TYPE_CHECKING:
    from tmbot.sidecar.deriving import SidecarWriter
    from tmbot.sidecar.prose_index import ProseIndex
    from tmbot.sidecar.statement import Statement

Kind = TypeVar("Kind", bound="SidecarEntry")


class Refers(Enum):
    """What the ids in a field must name."""

    COMPONENT = auto()
    COMPONENT_OR_ALL = auto()
    COMPONENT_IN_SCOPE = auto()
    CLAIMED_PROPERTY = auto()
    ANY_ID = auto()  # a property, a disclaimer, an obligation or a statement about an output


class Field(records.Field[T]):
    """One row of the table.

    stated: its value for a claim of the prose. None and the empty text stand for "the prose does not say".
    rule:   the rule that reports its faults, if not that of its record.
    when:   whether a record has the field at all, given that record's fields up to this one.
    export: the column of the export that it is copied to.
    """

    def __init__(
        self,
        shape: Shape[T],
        stated: "Callable[[Statement, SidecarWriter], object] | None" = None,
        *,
        key: str = "",
        rule: str = "",
        when: Callable[[Any], object] | None = None,
        refers: Refers | None = None,
        export: str = "",
        optional: bool = False,
    ) -> None:
        super().__init__(shape, shape.empty, not optional, key, "")
        self.stated, self.rule, self.when, self.refers, self.export = stated, rule, when, refers, export

    def applies_to(self, entry: object) -> bool:
        return not self.when or bool(self.when(entry))


class SidecarEntry(records.Record):
    """One record. `place("key")` is the line of one of its fields."""

    noun: ClassVar[str] = "record"
    rule: ClassVar[str] = ""  # reports the faults of its fields
    role: ClassVar[Role | None] = None  # the section of the prose that states it
    table: ClassVar[dict[str, Field[Any]]] = {}  # by attribute, in the order that they are written

    name: Field[str]  # its `id`, `name`, `effect` or `channel`
    provenance: Field[Provenance | None]
    parent: "SidecarEntry"  # the record that it is within

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.table = {name: field for name, field in cls.declared.items() if isinstance(field, Field)}

    def __init__(self, value: Value) -> None:
        vars(self).update(name="", provenance=None)
        super().__init__(value)
        self.children: list[SidecarEntry] = []
        for attribute, field in self.table.items():
            if isinstance(field, Within):
                self.children += field.entries(getattr(self, attribute))
        for child in self.children:
            child.parent = self

    def __str__(self) -> str:
        return f"{self.noun} `{self.name}`" if self.name else f"unnamed {self.noun}"

    def at(self, key: str) -> Value:
        """Other tools read the sidecar too, and know one spelling of each key."""
        return self.whole.child(key, self.fields.get(key))

    def descendants(self) -> Iterator["SidecarEntry"]:
        for child in self.children:
            yield child
            if child.children:
                yield from child.descendants()


class Within(Field[T]):
    """A field that holds a record, or a list of them."""

    def read(self, value: Value) -> Any:
        found = super().read(value)
        return self.shape.absent(value) if found is self.default else found

    def entries(self, read: SidecarEntry | tuple[SidecarEntry, ...]) -> tuple[SidecarEntry, ...]:
        return read if isinstance(read, tuple) else (read,)


class Listed(Within[tuple[Kind, ...]]):
    """A list at the top of the sidecar, with a record for each of some `statements` of the prose."""

    def __init__(self, kind: type[Kind], statements: "Callable[[ProseIndex], Iterable[Statement]]") -> None:
        super().__init__(list_of(kind))
        self.kind, self.statements = kind, statements


def text_of(raw: object) -> str:
    """Any single value as text on one line. Anything else is empty."""
    if isinstance(raw, str):
        return squeeze(raw)
    if raw is None or isinstance(raw, dict | list):
        return ""
    return str(raw).lower() if isinstance(raw, bool) else str(raw)


def texts_of(raw: object) -> tuple[str, ...]:
    """A lone text counts as a list of one."""
    return tuple(filter(None, map(text_of, raw if isinstance(raw, list) else [raw])))


def count_of(raw: object) -> int | None:
    text = text_of(raw)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def single(expected: str, read: Callable[[str], T | None], empty: T, choices: Iterable[str] = ()) -> Shape[T]:
    """`read` gives None for a text that it cannot take."""

    def convert(value: Value) -> T:
        text = text_of(value.raw)
        if not text or (found := read(text)) is None:
            raise Misfit(suggestion(text, choices))
        return found

    return Shape(expected, {}, convert, empty)


def one_of(choices: type[Choice]) -> Shape[Choice | None]:
    return single(f"one of {', '.join(choices)}", lambda text: as_choice(text, choices), None, choices)


def is_known(text: str, choices: type[StrEnum]) -> bool:
    """Whether it is a word of that vocabulary, or is marked as the project's own addition to it."""
    return text.startswith(EXTENSION_PREFIX) or as_choice(text, choices) is not None


def one_of_or_own(choices: type[StrEnum]) -> Shape[str]:
    """An unknown word is a fault, and is read all the same."""
    expected = f"one of {', '.join(choices)}, or a name that starts with `{EXTENSION_PREFIX}`"

    def convert(value: Value) -> str:
        text = text_of(value.raw)
        if not is_known(text, choices):
            value.report(value.wrong(expected, suggestion(text, choices)))
        return str(as_choice(text, choices) or text)

    return Shape(expected, {}, convert, "")


def names(each: Shape[str] | None = None, *, least: int = 0) -> Shape[tuple[str, ...]]:
    """The names in a list that is at fault are read too: a record that lost them would cover everything."""
    expected = "a list of one or more names" if least else "a list of names"

    def convert(value: Value) -> tuple[str, ...]:
        found = texts_of(value.raw)
        if not isinstance(value.raw, list) or not least <= len(found) == len(value.raw):
            value.report(value.wrong(expected))
        if each and isinstance(value.raw, list):
            return tuple(filter(None, (item.read(each, "") for item in value.items())))
        return found

    return Shape(expected, {}, convert, ())


def record_of(kind: type[Kind]) -> Shape[Kind]:
    shape = records.nested(kind)
    shape.expected = "a mapping"
    return shape


def list_of(kind: type[Kind]) -> Shape[tuple[Kind, ...]]:
    return Shape("a list of mappings", {}, shapes.list_of(record_of(kind)).convert, ())


def _provenance(value: Value) -> Provenance | None:
    def read(key: str, shape: Shape[T]) -> T:
        part = value.child(key, value.raw.get(key))
        if part.raw is None:
            part.report(part.missing(shape.expected))
            return shape.empty
        return part.read(shape, shape.empty)

    if not isinstance(value.raw, dict):
        raise Misfit
    if not (basis := read("kind", _BASIS)):
        return None
    detail = read(DETAIL_KEYS[basis], _MONTH if basis is Basis.MAINTAINER else TEXT)
    return Provenance(basis, detail, (detail,) if detail and not basis.is_confirmed else ())


def _components(value: Value) -> tuple[str, ...]:
    if value.key == "components":
        return SOME_NAMES.convert(value)
    value.read(TEXT, "")
    return texts_of(value.raw)


NAME = single("a name", str, "")
TEXT = single("some text", str, "")
FLAG: Shape[bool | None] = single("true or false", as_flag, None)
COUNT: Shape[int | None] = single("a whole number", count_of, None)
NAMES = names()
SOME_NAMES = names(least=1)
COMPONENTS: Shape[tuple[str, ...]] = Shape(
    SOME_NAMES.expected, {}, _components, ()
)  # or an older `component`
PROVENANCE = Shape("a mapping with a `kind`", {}, _provenance, None)
_BASIS = one_of(Basis)
_MONTH = single("a month, YYYY-MM", lambda text: text if re.fullmatch(MONTH, text) else None, "")
# Even a dialect that need not state every fact owes these.
ALWAYS_OWED = frozenset(shape.expected for shape in (NAME, COUNT, _BASIS))
