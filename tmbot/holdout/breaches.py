"""A holdout's files are read to the end, and every fault on the way is a breach of the protocol."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tmbot.base.errors import InputError
from tmbot.base.records import Record
from tmbot.base.shapes import Fault
from tmbot.base.text import counted

_MOST_LINES = 20
_MOST_PLACES = 8
_FEWEST_JOINED = 3
_OBVIOUS = "Correct the value."


def refuse_repeats(key: str, values: Iterable[tuple[Record, object]], what: str) -> None:
    seen = set()
    for record, value in values:
        if value and value in seen:
            record.refuse(key, f"an earlier entry has the same {what}")
        seen.add(value)


def breach(record: Record, key: str, expected: str) -> None:
    record.whole.report(record.wrong(key, expected))


def in_order(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    return tuple(sorted(faults, key=lambda fault: (fault.place, fault.value.path, fault.problem)))


def remark_json(fault: Fault) -> dict[str, object]:
    """A breach or a note."""
    place = fault.place
    return {"path": place.path, "line": place.line, "field": fault.value.path, "message": _message(fault)}


def remark_line(fault: Fault) -> str:
    return ": ".join(filter(None, (str(fault.place), fault.value.path, _message(fault))))


def breach_lines(breaches: Iterable[Fault]) -> Iterator[str]:
    """Many of one kind are one line."""
    kinds: dict[object, list[Fault]] = {}
    for fault in in_order(breaches):
        kinds.setdefault(_kind(fault), []).append(fault)
    for first, *others in kinds.values():
        if len(others) < _FEWEST_JOINED - 1:
            yield from map(remark_line, (first, *others))
            continue
        lines = [str(line) for line in dict.fromkeys(fault.place.line for fault in others)]
        where = ", ".join(lines) if len(lines) <= _MOST_PLACES else f"{lines[0]} to {lines[-1]}"
        noun = "lines" if len(lines) > 1 else "line"
        yield f"{remark_line(first)}. The same for {len(others):,} more, at {noun} {where}"


def refuse_breaches(breaches: Sequence[Fault], problem: str) -> None:
    if breaches:
        lines = list(breach_lines(breaches))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more"]
        raise InputError(
            "\n  ".join([f"{problem} ({counted(len(breaches), 'breach', 'breaches')}):", *lines])
        )


def _kind(fault: Fault) -> object:
    """The file, the field and what is wrong with it, whichever case, reviewer or report it belongs to."""
    value = fault.value
    field = "labels" if "labels" in value.keys else value.key
    return (
        fault.place.path,
        field,
        fault.expected or re.sub("`[^`]*`|[0-9]+", "", fault.problem),
        not value.raw,
    )


def _message(fault: Fault) -> str:
    return f"{fault.problem}. {'' if fault.remedy == _OBVIOUS else fault.remedy}".rstrip(". ")
