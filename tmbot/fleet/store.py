"""The folder of a fleet: its plan, a file for each finished shard, and a memory of each repository."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from tmbot import __version__
from tmbot.base import limits
from tmbot.base.data import Data, parse_json, to_json
from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_text, write_file
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import COUNT, FLAG, SOME_TEXT, TEXT, TEXTS, list_of
from tmbot.fleet.plan import Plan, PlanFile
from tmbot.fleet.reports import PACKED
from tmbot.fleet.row import FleetRow, RowRecord
from tmbot.history.sources import Sources

VERSION = 1
PLAN = "plan.json"

_SHARD = re.compile(r"shard-[0-9]+\.json")


class _FetchKeyRecord(Record):
    repository_url = optional(TEXT)
    packages = optional(TEXTS)
    advisories = optional(TEXTS)
    inferred_packages = optional(TEXTS)
    feeds = optional(TEXTS)
    fuzzer_findings = optional(FLAG)


class _MeasurementRecord(Record):
    row = required(nested(RowRecord))
    inputs = optional(
        TEXT, about="A digest of the files, the settings and tmbot's version. Empty: never reuse."
    )
    fetch_key = optional(
        nested(_FetchKeyRecord), None, key="question", about="What was asked of the services."
    )
    fetched = optional(TEXT, key="answer", about="A digest of the reports that were fetched.")
    page = optional(PACKED, about="Its report.html, compressed by zlib, in base64.")


class _StoredFile(Record):
    schema_version = FormatVersion(VERSION)


class _MemoryFile(_StoredFile, _MeasurementRecord):
    pass


class ShardFile(_StoredFile):
    tool_version = required(SOME_TEXT, about="The tmbot that ran it.")
    plan = required(SOME_TEXT, about="A digest of the plan that it belongs to.")
    shard = required(COUNT, about="Its number.")
    entries = optional(list_of(nested(_MeasurementRecord)), about="One for each repository.")


@dataclass(frozen=True)
class FetchKey:
    """What a repository's advisories are asked for by. It lets them be asked for again without a clone."""

    repository_url: str
    packages: tuple[str, ...]
    advisories: tuple[str, ...]
    inferred_packages: tuple[str, ...]
    feeds: tuple[str, ...]
    fuzzer_findings: bool

    @classmethod
    def of(cls, asked: Sources | _FetchKeyRecord) -> "FetchKey":
        return cls(*(getattr(asked, field.name) for field in fields(cls)))


@dataclass(frozen=True)
class Measurement:
    """A row, with what it was measured from, so that a later run can tell whether it still holds."""

    row: FleetRow
    inputs: str = ""
    fetch_key: FetchKey | None = None  # None if nothing was fetched
    fetched: str = ""
    page: str = ""  # its own report, packed

    def as_json(self) -> dict[str, object]:
        key = asdict(self.fetch_key) if self.fetch_key else None
        measured_from = {"inputs": self.inputs, "question": key, "answer": self.fetched}
        return {"row": self.row.as_json(), **measured_from, "page": self.page}

    @classmethod
    def read(cls, record: _MeasurementRecord) -> "Measurement":
        key = FetchKey.of(record.fetch_key) if record.fetch_key else None
        return cls(FleetRow.read(record.row), record.inputs, key, record.fetched, record.page)


@dataclass(frozen=True)
class Shard:
    plan: str  # its id
    number: int
    entries: tuple[Measurement, ...]
    tool_version: str = __version__

    def as_json(self) -> dict[str, object]:
        return {
            "schema_version": VERSION,
            "tool_version": self.tool_version,
            "plan": self.plan,
            "shard": self.number,
            "entries": [entry.as_json() for entry in self.entries],
        }

    @classmethod
    def read(cls, path: Path) -> "Shard":
        file = ShardFile(parsed(path))
        return cls(file.plan, file.shard, tuple(map(Measurement.read, file.entries)), file.tool_version)


@dataclass(frozen=True)
class Store:
    folder: Path

    def plan(self) -> Plan:
        path = self.folder / PLAN
        if not path.exists():
            remedy = "Make one with `tmbot fleet plan`, or name the folder that has it."
            raise InputError("there is no plan", place=str(path), remedy=remedy)
        return Plan.read(PlanFile(parsed(path)))

    def save_plan(self, plan: Plan) -> Plan:
        """Returns it as every shard will read it. The shards of a plan that it replaces are removed."""
        earlier = self.plan() if (self.folder / PLAN).exists() else None  # raises for someone else's file
        write_file(self.folder / PLAN, to_json(plan.as_json()))
        saved = self.plan()
        if earlier and earlier != saved:
            self.drop_shards(earlier.numbers)
        return saved

    def way_to(self, advisories: Path | None) -> str:
        """How a plan names that folder, so that it is found on any machine with the same layout."""
        return os.path.relpath(advisories.resolve(), self.folder.resolve()) if advisories else ""

    def advisories(self, plan: Plan) -> Path | None:
        return (self.folder / plan.settings.advisories).resolve() if plan.settings.advisories else None

    def shard_files(self) -> Iterator[Path]:
        """At any depth, as artifacts are often downloaded into a folder each."""
        return (path for path in sorted(self.folder.rglob("shard-*.json")) if _SHARD.fullmatch(path.name))

    def save_shard(self, shard: Shard) -> None:
        write_file(self._shard_file(shard.number), to_json(shard.as_json()))

    def drop_shards(self, numbers: Iterable[int]) -> None:
        for path in map(self._shard_file, numbers):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise StageError(f"cannot remove it: {error.strerror}", place=str(path)) from error

    def recall(self, name: str) -> Measurement | None:
        """A memory that cannot be read is as good as none."""
        with suppress(InputError):
            return Measurement.read(_MemoryFile(parsed(self._memory_file(name))))
        return None

    def remember(self, entry: Measurement) -> None:
        if entry.inputs:
            write_file(
                self._memory_file(entry.row.name), to_json({"schema_version": VERSION} | entry.as_json())
            )

    def _shard_file(self, number: int) -> Path:
        return self.folder / f"shard-{number}.json"

    def _memory_file(self, name: str) -> Path:
        return self.folder / "memory" / f"{fingerprint(name)}.json"


def parsed(path: Path) -> Data:
    return parse_json(read_text(path, limits.FLEET_BYTES), str(path))
