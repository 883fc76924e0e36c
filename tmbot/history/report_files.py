"""Where a file becomes reports. Each file is read, or skipped with a reason.

A new syntax is a row of `_SYNTAXES`, and a new kind of record is a case of `ImportBatch._add`.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from tmbot.base import limits
from tmbot.base.data import Data, parse_json_values, parse_yaml_documents
from tmbot.base.records import Record
from tmbot.base.shapes import Value
from tmbot.base.text import counted, decode, fold
from tmbot.history.advisories import LeftOut, Unpublished, read_advisory
from tmbot.history.dataset import FILE, PastReport
from tmbot.history.flat import read_flat, too_many
from tmbot.history.folder import Folder
from tmbot.history.merging import merge_aliases, without_retracted


def _json(content: bytes, path: str) -> Iterable[Data]:
    return parse_json_values(decode(content, path), path)


def _yaml(content: bytes, path: str) -> Iterable[Data]:
    return parse_yaml_documents(decode(content, path), path)


_SYNTAXES: dict[str, Callable[[bytes, str], Iterable[Data]]] = {
    ".json": _json,
    ".jsonl": _json,
    ".ndjson": _json,
    ".yaml": _yaml,
    ".yml": _yaml,
}
DATA_SUFFIXES = tuple(_SYNTAXES)


@dataclass
class ImportBatch:
    """What some files held."""

    advisories: list[PastReport] = field(default_factory=list)
    flat: list[PastReport] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    needs_outcomes: bool = True  # if not, a report without one is taken, and its `kind` means nothing

    @property
    def reports(self) -> list[PastReport]:
        if not self.advisories:
            return self.flat
        return without_retracted(merge_aliases([*self.flat, *self.advisories]), self.left_out)

    def add_folder(self, folder: Folder, files: Iterable[str]) -> None:
        wanted = []
        for file in files:
            if file.lower().endswith(DATA_SUFFIXES):
                wanted.append(file)
            else:
                self.notes.append(f"{folder.shown(file)}: skipped, since it is not JSON or YAML")
        for file, content in folder.read_all(wanted):
            self._add(content, folder.shown(file), was_named=False)

    def add_file(self, folder: Folder, file: str) -> None:
        """A file that was asked for by name. If it holds no advisory, it must be a flat list of reports."""
        self._add(folder.read(file), folder.shown(file), was_named=True)

    def _add(self, content: bytes, path: str, *, was_named: bool) -> None:
        name = posixpath.basename(path)
        parse = _SYNTAXES.get(posixpath.splitext(name.lower())[1], _json)
        values = [value for data in parse(content, path) for value in records_of(data)]
        if len(self.advisories) + len(self.flat) + len(values) > limits.REPORTS:
            raise too_many(path)
        records = [Record(value) for value in values if isinstance(value.raw, dict)]
        if was_named:
            is_flat = not any("outcome" not in record and read_advisory(record.whole) for record in records)
        else:
            is_flat = bool(records) and all(
                "title" in record and ("outcome" in record or not self.needs_outcomes) for record in records
            )
        if is_flat:
            self.flat += read_flat(
                map(Record, values), name, None if self.needs_outcomes else "vulnerability"
            )
        else:
            self._add_advisories(values, path)

    def _add_advisories(self, values: list[Value], path: str) -> None:
        read = [read_advisory(value, FILE + posixpath.basename(path)) for value in values]
        left_out = [entry for entry in read if isinstance(entry, LeftOut)]
        self.advisories += [entry for entry in read if isinstance(entry, PastReport)]
        self.left_out += left_out
        hidden = [entry for entry in read if isinstance(entry, Unpublished)]
        if any(secret and fold(secret) in fold(path) for entry in hidden for secret in entry.ids):
            path = "a file that is named after an unpublished advisory"
        self.notes += [f"{path}: skipped, since {entry}" for entry in left_out]
        if hidden:
            self.notes.append(
                f"{path}: skipped {counted(len(hidden), 'unpublished advisory', 'unpublished advisories')}"
            )
        if not any(read):
            self.notes.append(f"{path}: skipped, since it holds no OSV, CVE 5 or GitHub advisory")
        elif None in read:
            self.notes.append(f"{path}: skipped {counted(read.count(None), 'record')} in no known format")


def records_of(data: Data) -> Iterator[Value]:
    """One record, a list of them, or the reply to an OSV query."""
    whole = Value.of(data)
    for value in whole.items() if isinstance(whole.raw, list) else [whole]:
        match value.raw:
            case {"vulns": list(records)}:
                yield from value.child("vulns", records).items()
            case _:
                yield value
