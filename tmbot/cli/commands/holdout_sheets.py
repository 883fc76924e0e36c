"""`tmbot holdout sheets`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode
from tmbot.base.files import write_files
from tmbot.cli.output import add_format, print_page
from tmbot.cli.values import refuse_existing
from tmbot.holdout.answered_sheet import Seat
from tmbot.holdout.artifact import read_artifact
from tmbot.holdout.labelling_view import sheets_json, sheets_page
from tmbot.holdout.manifest import read_manifest
from tmbot.holdout.sheets import reviewer_sheet


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("template", type=Path, metavar="TEMPLATE", help="the cases, from `tmbot holdout template --from`")
    add("--out", type=Path, default=Path("sheets"), metavar="FOLDER", help="for the sheets (default: sheets)")
    add("--csv", action="store_true", help="write CSV, not .xlsx")
    add(
        "--blind-copy",
        type=Path,
        metavar="FILE",
        help="also write the cases alone, for `tmbot holdout predict`",
    )
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    template = read_manifest(read_artifact(arguments.template))
    sheets = (reviewer_sheet(seat, template.frozen_cases()) for seat in (Seat.FIRST, Seat.SECOND))
    named = (sheet.as_file(as_csv=arguments.csv) for sheet in sheets)
    files = {arguments.out / name: content for name, content in named}
    if arguments.blind_copy:
        files[arguments.blind_copy] = to_json(template.blind_copy().as_json()).encode()
    for path in files:
        refuse_existing(path)
    write_files(files)
    print_page(arguments.format, sheets_page(template, list(files)), sheets_json(template, list(files)))
    return ExitCode.PASSED
