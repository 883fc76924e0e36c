"""`tmbot fleet run`: run one shard, or all of them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from tmbot.base.errors import ExitCode, InputError
from tmbot.cli.fleet_options import (
    add_planning,
    add_table_options,
    earlier_table,
    merge_and_show,
    print_table,
    save_new_plan,
    sources_from_environment,
)
from tmbot.cli.output import print_notice, progress_bar
from tmbot.cli.values import positive_number, seconds, whole_number
from tmbot.fleet.advisories import find_histories
from tmbot.fleet.plan import Plan
from tmbot.fleet.running import TIMEOUT_SECONDS, RunOptions, run_shards
from tmbot.fleet.store import Store
from tmbot.fleet.table import FleetTable


def configure(parser: ArgumentParser) -> None:
    add_planning(parser)
    parser.add_argument(
        "--shard", type=whole_number, metavar="N", help="run only this shard, counting from 1"
    )
    parser.add_argument(
        "--jobs",
        type=positive_number,
        metavar="N",
        help="repositories at a time (default: one for each core)",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=TIMEOUT_SECONDS,
        metavar="SECONDS",
        help=f"for each repository (default: {TIMEOUT_SECONDS})",
    )
    parser.add_argument("--force", action="store_true", help="also measure what has not changed")
    add_table_options(parser)


def run(arguments: Namespace) -> ExitCode:
    store = Store(arguments.out)
    if arguments.since and arguments.shard is not None:
        raise InputError("--since compares whole tables", remedy="Give it to `tmbot fleet merge`.")
    earlier = earlier_table(arguments)
    plan = _plan(arguments, store)
    advisories = arguments.advisories or store.advisories(plan)
    if histories := find_histories(advisories, plan) if advisories else None:
        print_notice(str(histories))
    with _resumable(), progress_bar() as progress:
        options = RunOptions(
            sources=sources_from_environment(),
            histories=histories.folders if histories else {},
            jobs=arguments.jobs,
            timeout=arguments.timeout,
            force=arguments.force,
            progress=progress,
        )
        ran = run_shards(plan, plan.numbers if arguments.shard is None else [arguments.shard], store, options)
    print_notice(
        f"Ran {len(ran.rows) - ran.unchanged:,}, and skipped {ran.unchanged:,} that had not changed."
    )
    if arguments.shard is None:
        return merge_and_show(store, store.folder, arguments.format, earlier)
    table = FleetTable(ran.rows)
    print_table(table, arguments.format)
    return table.exit_code


def _plan(arguments: Namespace, store: Store) -> Plan:
    if arguments.source or arguments.org:
        return save_new_plan(arguments)
    if arguments.shards or arguments.include or arguments.with_history:
        problem = "--shards, --include and --with-history would be ignored, as the saved plan decides them"
        raise InputError(problem, remedy="Give them to `tmbot fleet plan`, or name the repositories again.")
    return store.plan()


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print_notice("Stopped. What was finished is kept: run it again to go on.")
        raise
