"""Joining the shards of a plan into one table."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from tmbot import __version__
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.outcome import Outcome
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import COUNT, DAY, FLAG, SOME_TEXT, TEXT, TEXTS, list_of, mapping_of, one_of
from tmbot.fleet.calls import Call, Concern
from tmbot.fleet.plan import FleetHistory, Plan
from tmbot.fleet.reports import report_path, unpack
from tmbot.fleet.row import FleetRow, RowRecord, RowStatus
from tmbot.fleet.since import RowChange, compare_rows
from tmbot.fleet.store import Shard, Store, parsed

VERSION = 1


class _ChangeRecord(Record):
    worse = optional(TEXTS, about="A clause for each thing that got worse.")
    other = optional(TEXTS, about="And for each other change.")


class _CallRecord(RowRecord):
    concern = optional(one_of(Concern), None, about="Its most pressing, in the order of the table.")
    reason = optional(TEXT, about="All of its concerns, in a sentence.")
    age_days = optional(COUNT, None, about="Since its model last changed.")
    report = optional(TEXT, None, about="The path of its own page, from this file's folder.")
    change = optional(nested(_ChangeRecord), None, about="Since the earlier table, if one was given.")


class _SinceRecord(Record):
    date = optional(DAY, None, about="That of the earlier table. An older one has none.")
    left = optional(TEXTS, about="The repositories that it had, and this one has not.")


class TableFile(Record):
    schema_version = FormatVersion(VERSION, is_required=True)
    tool_version = required(SOME_TEXT, about="The tmbot that wrote it.")
    outcome = required(
        one_of(Outcome), about="The worst row: `missing` is `error`, `no-model` `not-measured`."
    )
    overall_ok = required(FLAG, about="Whether the exit code is 0.")
    counts = required(mapping_of(COUNT), about="Repositories of each status.")
    missing_shards = required(list_of(COUNT), about="Their numbers.")
    missing_repositories = required(TEXTS, about="The names of those that no shard reported on.")
    ignored_files = required(TEXTS, about="Each shard file that was not used, and why.")
    repositories = required(list_of(nested(_CallRecord)), about="The most pressing first.")
    date = optional(DAY, None, about="The day from which ages are counted.")
    since = optional(nested(_SinceRecord), None, about="The earlier table, if one was given.")


@dataclass(frozen=True)
class EarlierTable:
    rows: Mapping[str, FleetRow]  # by name
    day: date | None
    is_from_another_version: bool

    @classmethod
    def read(cls, path: Path) -> "EarlierTable":
        data = parsed(path)
        if not isinstance(data.value, dict) or "repositories" not in data.value:
            remedy = "Give the fleet.json that an earlier run wrote."
            raise InputError("this is no table of a fleet", place=str(path), remedy=remedy)
        file = TableFile(data)
        rows = {record.name: FleetRow.read(record) for record in file.repositories}
        return cls(rows, file.date, file.tool_version != __version__ or not file.date)


@dataclass(frozen=True)
class FleetTable:
    """It says nothing of how the work was split, unless a part is missing."""

    rows: tuple[FleetRow, ...]
    missing_shards: tuple[int, ...] = ()
    ignored: tuple[str, ...] = ()  # each file that was not used, and why
    needs_history: bool = False
    pages: Mapping[str, str] = field(default_factory=dict)  # packed, by the name of the repository
    earlier: EarlierTable | None = None
    today: date = field(default_factory=lambda: datetime.now(UTC).date())

    @cached_property
    def calls(self) -> list[Call]:
        """The most pressing first."""
        return sorted(map(self._call, self.rows), key=lambda call: call.rank)

    @property
    def changed(self) -> list[Call]:
        """Those that got worse first."""
        return sorted(
            (call for call in self.calls if any(call.change)), key=lambda call: not call.change.worse
        )

    @property
    def left(self) -> list[str]:
        """The repositories that only the earlier table has."""
        return sorted(set(self.earlier.rows) - {row.name for row in self.rows}) if self.earlier else []

    def reports(self) -> Iterator[tuple[str, str]]:
        """The path and the text of each page, one at a time."""
        return ((report_path(name), unpack(page)) for name, page in self.pages.items())

    def _call(self, row: FleetRow) -> Call:
        change = compare_rows(self.earlier.rows.get(row.name), row) if self.earlier else RowChange()
        return Call.of(row, self.today, change, report_path(row.name) if row.name in self.pages else "")

    @property
    def counts(self) -> dict[RowStatus, int]:
        found = Counter(row.status for row in self.rows)
        return {status: found[status] for status in RowStatus}

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst(row.status.outcome for row in self.rows)

    @property
    def is_unmeasured(self) -> bool:
        """No repository at all has a model, or has the history that was asked for."""
        figures = [row.figures for row in self.rows if row.figures]
        if self.needs_history:
            return not any(each.catch.total for each in figures)
        return not figures

    @property
    def exit_code(self) -> ExitCode:
        """In any large fleet some repositories have no model or no history, and that is no failure."""
        if self.outcome is Outcome.NOT_MEASURED and not self.is_unmeasured:
            return ExitCode.PASSED
        return self.outcome.exit_code


@dataclass(frozen=True)
class Gathered:
    plan: Plan
    shards: dict[int, Shard]
    ignored: tuple[str, ...]

    def table(self, earlier: EarlierTable | None = None) -> FleetTable:
        rows = {row.name: row for number in self.plan.numbers for row in self._rows(number)}
        entries = (entry for shard in self.shards.values() for entry in shard.entries)
        return FleetTable(
            tuple(rows.values()),
            tuple(number for number in self.plan.numbers if number not in self.shards),
            self.ignored,
            needs_history=self.plan.settings.history is FleetHistory.REQUIRED,
            pages={
                each.row.name: each.page
                for each in entries
                if each.page and each.row == rows.get(each.row.name)
            },
            earlier=earlier,
        )

    def _rows(self, number: int) -> list[FleetRow]:
        shard = self.shards.get(number)
        found = {entry.row.name: entry.row for entry in shard.entries} if shard else {}
        reason = f"shard {number} has no row for it" if shard else f"shard {number} is missing"
        return [
            found.get(member.name) or FleetRow.without_result(member.name, RowStatus.MISSING, reason)
            for member in self.plan.shard(number)
        ]


def gather(store: Store) -> Gathered:
    """The shards in the folder that belong to its plan. One that is damaged costs only its own rows."""
    plan = store.plan()
    shards: dict[int, Shard] = {}
    ignored = []
    for path in store.shard_files():
        name = path.relative_to(store.folder).as_posix()
        try:
            shard = Shard.read(path)
        except InputError as error:
            ignored.append(f"{name} cannot be read: {error.problem.rstrip('.')}.")
            continue
        if shard.plan != plan.id or shard.number not in plan.numbers:
            ignored.append(f"{name} belongs to another plan.")
        elif shards.setdefault(shard.number, shard) != shard:
            problem = f"another file has different results for shard {shard.number}"
            raise InputError(problem, place=str(path), remedy="Remove the older one.")
    if len(versions := sorted({shard.tool_version for shard in shards.values()})) > 1:
        problem = f"the shards were run by different versions of tmbot: {', '.join(versions)}"
        raise InputError(problem, place=str(store.folder), remedy="Run them again with one.")
    return Gathered(plan, shards, tuple(ignored))
