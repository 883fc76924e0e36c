"""`tmbot check`: validation and gaps."""

from argparse import ArgumentParser, Namespace

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_files
from tmbot.base.target import Target
from tmbot.base.text import counted
from tmbot.cli.output import add_result_options, print_exact, print_json, print_notice, print_scorecard
from tmbot.cli.target import add_target, open_location
from tmbot.job import CHECK_ONLY, run_job
from tmbot.render.report.outline import Presentation


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument(
        "--fix",
        action="store_true",
        help="mend tag counts, the prose hash, moved citations and a stale export",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="with --fix: print the patch, and write nothing"
    )
    add_result_options(parser)


def run(arguments: Namespace) -> ExitCode:
    if arguments.dry_run and not arguments.fix:
        raise InputError("--dry-run would be ignored", remedy="Add --fix, or leave it out.")
    if arguments.dry_run and arguments.format not in ("text", "json"):
        raise InputError(f"a patch cannot be printed as {arguments.format}", remedy="Use text or json.")
    with open_location(arguments.target) as target:
        if arguments.dry_run:
            _print_patch(target, as_json=arguments.format == "json")
            return run_job(target, CHECK_ONLY).exit_code
        if arguments.fix:
            _fix(target)
        scorecard = run_job(target, CHECK_ONLY)
    print_scorecard(Presentation(scorecard), arguments)
    return scorecard.exit_code


def _print_patch(target: Target, *, as_json: bool) -> None:
    from tmbot.fixing import find_fixes

    fixes = find_fixes(target.tree, target.file)
    if as_json:
        print_json({"schema_version": 1, "files": list(fixes.after), "patch": fixes.patch()})
    else:
        print_exact(fixes.patch())
    print_notice(f"Would mend {counted(len(fixes.mended), 'finding')}.")


def _fix(target: Target) -> None:
    from tmbot.fixing import find_fixes

    fixes = find_fixes(target.folder, target.file)
    write_files({target.folder.locate(path): content for path, content in fixes.after.items()})
    where = f" in {', '.join(fixes.after)}" if fixes.after else ""
    print_notice(f"Mended {counted(len(fixes.mended), 'finding')}{where}.")
