"""Running shards, several repositories at a time."""

import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from tmbot.base.progress import Progress, silent
from tmbot.base.threads import in_threads
from tmbot.fleet.measuring import Measurer
from tmbot.fleet.members import Member
from tmbot.fleet.plan import Plan, Settings
from tmbot.fleet.row import FleetRow
from tmbot.fleet.store import Measurement, Shard, Store
from tmbot.fleet.worker import Worker, WorkerError
from tmbot.history.sources import Sources

TIMEOUT_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    sources: Sources
    histories: Mapping[str, Path] = field(default_factory=dict)  # by the name of the repository
    jobs: int | None = None  # one for each core by default
    timeout: float = TIMEOUT_SECONDS  # for each repository
    force: bool = False  # measure even what has not changed
    progress: Progress = silent


@dataclass(frozen=True)
class Ran:
    rows: tuple[FleetRow, ...]
    unchanged: int


def run_shards(plan: Plan, numbers: Sequence[int], store: Store, options: RunOptions) -> Ran:
    """Each row is remembered as soon as it is known, so a run that is stopped loses only those under way."""
    members = [member for number in numbers for member in plan.shard(number)]
    store.drop_shards(numbers)  # or a merge after a stopped run would take the last run's for this one's
    entries: dict[str, Measurement] = {}
    unchanged = 0
    options.progress("Repositories", 0, len(members))
    with closing(_measured(members, plan.settings, store, options)) as results:
        for entry, is_new in results:
            entries[entry.row.name] = entry
            unchanged += not is_new
            options.progress("Repositories", len(entries), len(members))
    for number in numbers:
        store.save_shard(Shard(plan.id, number, tuple(entries[each.name] for each in plan.shard(number))))
    return Ran(tuple(entries[member.name].row for member in members), unchanged)


def _measured(
    members: Sequence[Member], settings: Settings, store: Store, options: RunOptions
) -> Generator[tuple[Measurement, bool], None, None]:
    """Each entry as it arrives, and whether it is new. A thread does no more than wait for a worker."""
    workers = [Worker(options.timeout) for _ in range(min(options.jobs or _cores(), len(members)) or 1)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def measure(member: Member) -> tuple[Measurement, bool]:
        measurer = Measurer(settings, options.sources, options.histories.get(member.name))
        earlier = None if options.force else store.recall(member.name)
        worker = idle.get()
        try:
            entry, is_new = worker.call(partial(measurer.measure, member, earlier))
        except WorkerError as error:
            return measurer.failure(member, error), True
        finally:
            idle.put(worker)
        if is_new:
            store.remember(entry)
        return entry, is_new

    try:
        yield from (result for _, result in in_threads(measure, members, len(workers)))
    finally:
        for worker in workers:
            worker.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
