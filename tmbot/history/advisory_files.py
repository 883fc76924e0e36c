"""Advisories that are kept as files. Each file is read, or skipped with a reason."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tmbot.base import limits
from tmbot.base.data import parse_json_values, parse_yaml_documents
from tmbot.base.records import Record
from tmbot.base.shapes import Value
from tmbot.base.text import counted, decode, fold
from tmbot.history.advisories import LeftOut, Unpublished, read_advisory
from tmbot.history.dataset import FILE, PastReport
from tmbot.history.flat import read_flat, too_many
from tmbot.history.folder import Folder
from tmbot.history.merging import merge_aliases, without_retracted

_YAML = (".yaml", ".yml")
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", *_YAML)


@dataclass
class Harvest:
    """What some files held."""

    advisories: list[PastReport] = field(default_factory=list)
    flat: list[PastReport] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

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
            shown = folder.shown(file)
            self._add(list(_records(decode(content, shown), shown)), shown)

    def add_file(self, folder: Folder, file: str) -> None:
        """A file that was asked for by name. If it holds no advisory, it must be a flat list of reports."""
        records = list(_records(folder.read_text(file), folder.shown(file), strict=True))
        if any("outcome" not in record and read_advisory(record) for record in records):
            self._add(records, folder.shown(file))
        else:
            self.flat += read_flat(records, posixpath.basename(file))

    def _add(self, records: list[Record], path: str) -> None:
        name = posixpath.basename(path)
        if len(self.advisories) + len(self.flat) + len(records) > limits.REPORTS:
            raise too_many(path)
        if records and all("outcome" in record and "title" in record for record in records):
            self.flat += read_flat(records, name)
            return
        read = [read_advisory(record, FILE + name) for record in records]
        left_out = [entry for entry in read if isinstance(entry, LeftOut)]
        self.advisories += [entry for entry in read if isinstance(entry, PastReport)]
        self.left_out += left_out
        hidden = [entry for entry in read if isinstance(entry, Unpublished)]
        if any(fold(secret) in fold(path) for entry in hidden for secret in entry.ids):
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


def _records(text: str, path: str, *, strict: bool = False) -> Iterator[Record]:
    """One record, a list of them, or the reply to an OSV query. `strict` refuses other values."""
    is_yaml = path.lower().endswith(_YAML)
    for data in parse_yaml_documents(text, path) if is_yaml else parse_json_values(text, path):
        items = list(enumerate(data.value)) if isinstance(data.value, list) else [(None, data.value)]
        for index, item in items:
            if strict or isinstance(item, dict):
                record = Record(
                    Value.of(data) if index is None else Value.of(data).child(index, data.value[index])
                )
                yield from record.records("vulns") if "vulns" in record else [record]
