"""`tmbot holdout predict`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode, StageError
from tmbot.base.files import write_file
from tmbot.base.text import counted
from tmbot.cli.output import add_format, print_page, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.values import refuse_overwriting
from tmbot.holdout.artifact import read_artifact
from tmbot.holdout.pin import pin
from tmbot.holdout.predict import cases_to_predict, predict
from tmbot.holdout.steps_view import predictions_page


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "cases", type=Path, metavar="CASES", help="the manifest's blind copy, or the manifest"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("predictions.json"),
        metavar="FILE",
        help="where to write the predictions (default: predictions.json)",
    )
    parser.add_argument(
        "--checkout",
        type=_checkout,
        action="append",
        default=[],
        metavar="CASE=FOLDER",
        help="a clean clone to use for that case, instead of fetching it; repeatable",
    )
    parser.add_argument(
        "--tool-commit",
        default="",
        metavar="COMMIT",
        help="the commit that this tmbot must be; needed if it was not installed from git",
    )
    add_reader_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    refuse_overwriting(arguments.out, arguments.cases)
    blind = cases_to_predict(read_artifact(arguments.cases))
    reader = reader_from(arguments)
    tool = pin(reader, arguments.tool_commit)
    with progress_bar() as progress:
        result = predict(blind, dict(arguments.checkout), reader, tool, progress)
    write_file(arguments.out, to_json(result.as_json()))
    print_page(arguments.format, predictions_page(result, str(arguments.out)), result.as_json())
    if failures := [failure for case in result.cases for failure in case.failures]:
        problem = f"the reader failed on {counted(len(failures), 'report')}, first with: {failures[0]}"
        raise StageError(problem, remedy="Mend that and run it again before signing.")
    return ExitCode.PASSED


def _checkout(text: str) -> tuple[str, Path]:
    case, _, folder = text.partition("=")
    if not (case and folder):
        raise ArgumentTypeError(f"expected CASE=FOLDER, found `{text}`")
    return case, Path(folder)
