"""The modes `fleet-plan`, `fleet-run` and `fleet-merge`: the three jobs of workflows/fleet.yml."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tmbot.action.context import Context
from tmbot.action.runner import StepOutput
from tmbot.base.errors import ExitCode, InputError, suggestion
from tmbot.base.shapes import as_choice
from tmbot.fleet.advisories import find_histories
from tmbot.fleet.members import Extra, members_at, members_of
from tmbot.fleet.plan import FleetHistory, Settings, make_plan
from tmbot.fleet.reports import remove_other_reports
from tmbot.fleet.running import RunOptions, run_shards
from tmbot.fleet.store import Store
from tmbot.fleet.table import EarlierTable, FleetTable, gather
from tmbot.fleet.view import (
    REPORT,
    fleet_files,
    fleet_markdown,
    fleet_text,
    headline,
    plan_text,
    warnings,
)
from tmbot.github.checks import Level
from tmbot.job import Need

_HISTORY = {
    Need.AUTO: FleetHistory.FETCHED,
    Need.REQUIRED: FleetHistory.REQUIRED,
    Need.OFF: FleetHistory.OFF,
}


def plan_fleet(context: Context) -> ExitCode:
    given, runner = context.inputs, context.runner
    extras = [_extra(word) for word in _words(given.fleet_include)]
    settings = Settings(_HISTORY[given.history], private=Extra.PRIVATE in extras)
    _require_privacy(context, settings)
    if not (given.fleet_list or given.fleet_organizations):
        raise InputError("no repositories are named", remedy="Give `fleet-organizations` or `fleet-list`.")
    members = members_at(runner.workspace.locate(given.fleet_list)) if given.fleet_list else []
    for organization in _words(given.fleet_organizations):
        members += members_of(organization, context.sources(), extras)
    advisories = runner.workspace.locate(given.fleet_advisories) if given.fleet_advisories else None
    with _store(context) as store:
        settings = replace(settings, advisories=store.way_to(advisories))
        plan = store.save_plan(make_plan(members, settings, given.fleet_shards or None))
    runner.log(plan_text(plan))
    if advisories:
        runner.log(str(find_histories(advisories, plan)))
    runner.set_outputs({StepOutput.MATRIX: json.dumps(plan.matrix()), StepOutput.FOLDER: given.out})
    return ExitCode.PASSED


def run_fleet_shard(context: Context) -> ExitCode:
    """It passes whatever its rows say, so a red shard means a broken job. The merge gives the verdict."""
    number = context.inputs.fleet_shard
    with _store(context) as store:
        plan = store.plan()
        _require_privacy(context, plan.settings)
        advisories = store.advisories(plan)
        histories = find_histories(advisories, plan).folders if advisories else {}
        options = RunOptions(sources=context.sources(), histories=histories)
        ran = run_shards(plan, [number] if number else plan.numbers, store, options)
    context.runner.log(f"{fleet_text(FleetTable(ran.rows))}\nSkipped {ran.unchanged:,} that had not changed.")
    context.runner.set_outputs({StepOutput.FOLDER: context.inputs.out})
    return ExitCode.PASSED


def merge_fleet(context: Context) -> ExitCode:
    runner, out = context.runner, context.inputs.out
    with _store(context) as store:
        gathered = gather(store)
        _require_privacy(context, gathered.plan.settings)
        # One memory for the whole fleet, since the next plan may give a repository to another shard.
        for shard in gathered.shards.values():
            for entry in shard.entries:
                store.remember(entry)
    table = gathered.table(_earlier_table(context))
    is_ok = table.exit_code is ExitCode.PASSED
    for path, page in table.reports():
        runner.save(out, {path: page})
    runner.save(out, fleet_files(table))
    remove_other_reports(store.folder, {call.report for call in table.calls})
    runner.summarize(fleet_markdown(table))
    runner.say(Level.NOTICE if is_ok else Level.FAILURE, " ".join([headline(table), *warnings(table)]))
    runner.set_outputs(
        {
            StepOutput.OUTCOME: table.outcome,
            StepOutput.OK: is_ok,
            StepOutput.FOLDER: out,
            StepOutput.REPORT: posixpath.join(out, REPORT),
        }
    )
    return table.exit_code


def _earlier_table(context: Context) -> EarlierTable | None:
    """The first run has none, and one that is damaged must not cost every later run its table."""
    if not (path := context.inputs.fleet_since):
        return None
    file = context.runner.workspace.locate(path)
    try:
        return EarlierTable.read(file)
    except InputError as error:
        level = Level.WARNING if file.exists() else Level.NOTICE
        context.runner.say(level, f"There is no earlier table to compare with. {path}: {error.problem}.")
        return None


def _require_privacy(context: Context, settings: Settings) -> None:
    if settings.private and context.event.is_public:
        problem = (
            "this fleet includes private repositories, and this run's logs and artifacts are not private"
        )
        raise InputError(
            problem, remedy="Run it in a private repository, or take `private` out of `fleet-include`."
        )


@contextmanager
def _store(context: Context) -> Iterator[Store]:
    folder = context.runner.workspace.locate(context.inputs.out)
    try:
        yield Store(folder)
    finally:
        context.runner.hand_over(folder)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _extra(word: str) -> Extra:
    if not (extra := as_choice(word, Extra)):
        remedy = suggestion(word, Extra) or f"It takes {', '.join(Extra)}."
        raise InputError(f"the input `fleet-include` holds the unknown word `{word}`", remedy=remedy)
    return extra
