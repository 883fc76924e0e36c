"""Joining the shards of a plan into one table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.outcome import Outcome
from tmbot.base.records import Record, Version, nested, required
from tmbot.base.shapes import COUNT, FLAG, SOME_TEXT, TEXTS, list_of, mapping_of, one_of
from tmbot.fleet.plan import FleetHistory, Plan
from tmbot.fleet.row import FleetRow, RowRecord, RowStatus
from tmbot.fleet.store import Shard, Store

VERSION = 1


class TableFile(Record):
    schema_version = Version(VERSION, is_required=True)
    tool_version = required(SOME_TEXT, about="The tmbot that wrote it.")
    outcome = required(
        one_of(Outcome), about="The worst row: `missing` is `error`, `no-model` `not-measured`."
    )
    overall_ok = required(FLAG, about="Whether the exit code is 0.")
    counts = required(mapping_of(COUNT), about="Repositories of each status.")
    missing_shards = required(list_of(COUNT), about="Their numbers.")
    missing_repositories = required(TEXTS, about="The names of those that no shard reported on.")
    ignored_files = required(TEXTS, about="Each shard file that was not used, and why.")
    repositories = required(list_of(nested(RowRecord)), about="Worst first.")


@dataclass(frozen=True)
class FleetTable:
    """It says nothing of how the work was split, unless a part is missing."""

    rows: tuple[FleetRow, ...]  # worst first
    missing_shards: tuple[int, ...] = ()
    ignored: tuple[str, ...] = ()  # each file that was not used, and why
    needs_history: bool = False

    @classmethod
    def of(
        cls, rows: Iterable[FleetRow], missing_shards: Iterable[int] = (), ignored: Iterable[str] = ()
    ) -> "FleetTable":
        return cls(tuple(sorted(rows, key=lambda row: row.rank)), tuple(missing_shards), tuple(ignored))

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

    def table(self) -> FleetTable:
        rows = [row for number in self.plan.numbers for row in self._rows(number)]
        missing = (number for number in self.plan.numbers if number not in self.shards)
        needs_history = self.plan.settings.history is FleetHistory.REQUIRED
        return replace(FleetTable.of(rows, missing, self.ignored), needs_history=needs_history)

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
