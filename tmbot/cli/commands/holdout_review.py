"""`tmbot holdout review`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_file
from tmbot.cli.output import add_format, print_notice, print_page
from tmbot.cli.values import refuse_overwriting
from tmbot.holdout.artifact import read_artifact
from tmbot.holdout.review import review
from tmbot.holdout.steps_view import review_page


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, metavar="MANIFEST", help="the labels: tmbot's or ContextSec's")
    parser.add_argument(
        "--blind-copy",
        type=Path,
        metavar="FILE",
        help="also write the cases without their labels, for whoever runs `tmbot holdout predict`",
    )
    add_format(parser, "markdown")


def run(arguments: Namespace) -> ExitCode:
    artifact = read_artifact(arguments.manifest)
    result = review(artifact)
    if copy := arguments.blind_copy:
        refuse_overwriting(copy, arguments.manifest)
        try:
            write_file(copy, to_json(result.manifest.blind_copy().as_json()))
            print_notice(f"Wrote the cases, without their labels, to {copy}.")
        except InputError:
            if result.agreement:
                raise
            print_notice(f"{copy} was not written, because of the breaches.")
    print_page(arguments.format, review_page(result), result.as_json())
    return result.outcome.exit_code
