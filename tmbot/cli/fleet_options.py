"""What the `fleet` commands share: naming the repositories, and showing the table."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_file, write_into
from tmbot.cli.output import add_format, print_exact, print_json, print_notice, print_text
from tmbot.cli.values import FLEET_FOLDER, add_out_folder, positive_number
from tmbot.fleet.advisories import find_histories
from tmbot.fleet.members import Extra, members_at, members_of
from tmbot.fleet.plan import MOST_SHARDS, USUAL_SHARD, FleetHistory, Plan, Settings, make_plan
from tmbot.fleet.reports import remove_other_reports
from tmbot.fleet.store import Store
from tmbot.fleet.table import EarlierTable, FleetTable, gather
from tmbot.fleet.view import (
    fleet_csv,
    fleet_files,
    fleet_html,
    fleet_json,
    fleet_markdown,
    fleet_text,
)
from tmbot.history.sources import Sources


def add_planning(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        nargs="?",
        metavar="SOURCE",
        help="a folder of checkouts, or a file that lists URLs",
    )
    parser.add_argument(
        "--org",
        action="append",
        default=[],
        metavar="NAME",
        help="an organization on GitHub; may be repeated",
    )
    parser.add_argument(
        "--include",
        type=str.lower,
        action="append",
        default=[],
        choices=[extra.value for extra in Extra],
        help="also take these repositories; may be repeated",
    )
    parser.add_argument(
        "--shards",
        type=positive_number,
        metavar="N",
        help=f"how many, up to {MOST_SHARDS} (default: one for each {USUAL_SHARD} repositories)",
    )
    parser.add_argument("--with-history", action="store_true", help="fetch the published advisories of each")
    parser.add_argument(
        "--advisories",
        type=Path,
        metavar="FOLDER",
        help="has a history for each repository, in the subfolder of its name",
    )
    add_out_folder(parser, FLEET_FOLDER)


def add_table_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since", type=Path, metavar="FLEET_JSON", help="show what has changed from this earlier table"
    )
    add_format(parser, "markdown", "html", "csv")


def earlier_table(arguments: Namespace) -> EarlierTable | None:
    return EarlierTable.read(arguments.since) if arguments.since else None


def sources_from_environment() -> Sources:
    return Sources.from_environment(os.environ, commits=False)


def save_new_plan(arguments: Namespace) -> Plan:
    if not (arguments.source or arguments.org):
        raise InputError("no repositories are named", remedy="Give a folder of checkouts, a list or --org.")
    extras = [Extra(name) for name in arguments.include]
    found = members_at(arguments.source) if arguments.source else []
    own = {str(folder.resolve()) for folder in (arguments.out, arguments.advisories) if folder}
    members = [member for member in found if member.location not in own]
    for organization in arguments.org:
        members += members_of(organization, sources_from_environment(), extras)
    store = Store(arguments.out)
    history = FleetHistory.REQUIRED if arguments.with_history else FleetHistory.KEPT
    settings = Settings(history, Extra.PRIVATE in extras, store.way_to(arguments.advisories))
    plan = make_plan(members, settings, arguments.shards)
    if arguments.advisories:
        find_histories(arguments.advisories, plan)  # a wrong folder must not cost the plan that is there
    return store.save_plan(plan)


def merge_and_show(store: Store, out: Path, form: str, earlier: EarlierTable | None) -> ExitCode:
    table = gather(store).table(earlier)
    for path, page in table.reports():
        write_file(out / path, page)
    write_into(out, fleet_files(table))
    remove_other_reports(out, {call.report for call in table.calls})
    print_table(table, form)
    print_notice(
        f"Wrote the table to {out}, as fleet.html, fleet.md, fleet.csv and fleet.json. "
        "Each row of fleet.html opens its report."
    )
    return table.exit_code


def print_table(table: FleetTable, form: str) -> None:
    if form == "json":
        print_json(fleet_json(table))
    elif form == "csv":
        print_exact(fleet_csv(table))
    else:
        print_text({"text": fleet_text, "markdown": fleet_markdown, "html": fleet_html}[form](table))
