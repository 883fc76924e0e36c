"""`tmbot fleet merge`: join the shards into one table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode
from tmbot.cli.fleet_options import add_table_options, earlier_table, merge_and_show
from tmbot.cli.values import FLEET_FOLDER, output_folder
from tmbot.fleet.store import Store


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=output_folder,
        nargs="?",
        default=FLEET_FOLDER,
        metavar="FOLDER",
        help=f"holds the plan and, at any depth, its shards (default: {FLEET_FOLDER})",
    )
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="for the table (default: the same folder)")
    add_table_options(parser)


def run(arguments: Namespace) -> ExitCode:
    out = arguments.out or arguments.folder
    return merge_and_show(Store(arguments.folder), out, arguments.format, earlier_table(arguments))
