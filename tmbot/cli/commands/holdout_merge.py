"""`tmbot holdout merge`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_file
from tmbot.cli.output import add_format, print_page
from tmbot.cli.values import refuse_existing
from tmbot.holdout.answered_sheet import Seat, read_answered_sheet
from tmbot.holdout.artifact import parse_artifact, read_artifact
from tmbot.holdout.labelling_view import merge_json, merged_page, waiting_page
from tmbot.holdout.manifest import read_manifest, reviewed_manifest
from tmbot.holdout.merge import Reviewed, by_seat, read_reviews

_SUFFIXES = (".xlsx", ".xls", ".ods", ".csv", ".tsv")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("template", type=Path, metavar="TEMPLATE", help="the file that the sheets were made from")
    text = "both reviewers' sheets and, once it is back, the adjudicator's; or their folder"
    add("sheets", type=Path, nargs="+", metavar="SHEET", help=text)
    text = "a new file for the manifest (default: labels.json)"
    add("--out", type=Path, default=Path("labels.json"), metavar="FILE", help=text)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    template = read_manifest(read_artifact(arguments.template))
    files = dict.fromkeys(file for path in arguments.sheets for file in _sheets_at(path))
    sheets = by_seat(map(read_answered_sheet, files))
    reviewed = read_reviews(template, sheets)
    settled = sheets.get(Seat.ADJUDICATOR)
    if not settled or (settled.is_untouched and settled.stamp != reviewed.stamp):
        path = _hand_to_adjudicator(reviewed, beside=Path(sheets[Seat.FIRST].path))
        print_page(arguments.format, waiting_page(reviewed, path), merge_json(reviewed, sheet=path))
        return ExitCode.PASSED
    content = to_json(reviewed.manifest(settled)).encode()
    manifest = reviewed_manifest(parse_artifact(content, str(arguments.out)))
    refuse_existing(arguments.out)
    write_file(arguments.out, content)
    print_page(arguments.format, merged_page(reviewed, manifest), merge_json(reviewed, manifest=manifest))
    return ExitCode.PASSED


def _sheets_at(path: Path) -> list[Path]:
    """Without the lock files that a spreadsheet keeps beside an open sheet."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in _SUFFIXES)


def _hand_to_adjudicator(reviewed: Reviewed, beside: Path) -> Path:
    name, content = reviewed.sheet_to_settle().as_file(as_csv=beside.suffix.lower() == ".csv")
    path = beside.with_name(name)
    if path.exists() and not read_answered_sheet(path).is_untouched:
        raise InputError("it has answers already", place=str(path), remedy="Merge it too, or move it away.")
    write_file(path, content)
    return path
