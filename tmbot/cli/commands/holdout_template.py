"""`tmbot holdout template`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path

from tmbot.base.data import to_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_file
from tmbot.cli.history_options import dataset_path
from tmbot.cli.output import add_format, print_json, print_notice
from tmbot.cli.target import open_location
from tmbot.cli.values import refuse_existing, whole_number
from tmbot.config import HISTORY_FOLDER
from tmbot.history.loading import load_local_dataset
from tmbot.holdout.labelling_view import cases_page
from tmbot.holdout.task import DISPOSITIONS, TASKS
from tmbot.holdout.template import CaseOrigin, NewCase, blank_template, new_case, template_of
from tmbot.views.page import as_text


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "the reports of one case: a dataset, report files, or a clone that keeps a dataset; repeatable"
    add(
        "--from", dest="sources", type=Path, nargs="+", action="append", default=[], metavar="PATH", help=text
    )
    text = "the clone or git URL of each --from, in their order (default: the clone whose dataset it is)"
    add("--model", dest="targets", action="append", default=[], metavar="TARGET", help=text)
    add("--seed", type=whole_number, metavar="N", help="decides the order of the reports (default: 0)")
    text = "what is labelled: the dispositions of reports (default), or ContextSec's packs"
    add("--task", type=str.lower, choices=TASKS, default=DISPOSITIONS.name, help=text)
    add("--out", type=Path, metavar="FILE", help="a new file to write (default: print it)")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    _refuse_contradictions(arguments)
    if out := arguments.out:
        refuse_existing(out)
    pairs = enumerate(zip_longest(arguments.sources, arguments.targets), 1)
    if cases := [_case(number, paths, target, arguments.seed or 0) for number, (paths, target) in pairs]:
        manifest = template_of(cases, datetime.now(UTC).date())
        print_notice(as_text(cases_page(cases)))
    else:
        manifest = blank_template(TASKS[arguments.task])
    if out:
        write_file(out, to_json(manifest))
        step = f"`tmbot holdout {'sheets' if cases else 'review'} {out}` lists what is still to fill in"
        print_notice(f"Wrote {out}. {step}{', and writes each reviewer a sheet' if cases else ''}.")
    if not out or arguments.format == "json":
        print_json(manifest)
    return ExitCode.PASSED


def _refuse_contradictions(arguments: Namespace) -> None:
    if arguments.sources and arguments.task != DISPOSITIONS.name:
        raise InputError("ContextSec's packs have no reports", remedy="Leave out --from or --task.")
    if len(arguments.targets) not in (0, len(arguments.sources)):
        raise InputError("each --model goes with one --from", remedy="Give them in pairs.")
    if arguments.seed is not None and not arguments.sources:
        raise InputError("--seed would be ignored", remedy="Add --from, or leave it out.")


def _case(number: int, paths: Sequence[Path], location: str | None, seed: int) -> NewCase:
    datasets = [load_local_dataset(_dataset_kept_in(path) or path, needs_outcomes=False) for path in paths]
    if not (location := location or _keeper_of(paths[0].resolve())):
        return new_case(number, datasets, CaseOrigin(), seed)
    with open_location(location) as target:
        return new_case(number, datasets, CaseOrigin.of(target), seed)


def _dataset_kept_in(folder: Path) -> Path | None:
    if not (folder / ".git").exists() and not (folder / HISTORY_FOLDER).exists():
        return None
    with open_location(str(folder)) as target:
        return kept if (kept := dataset_path(None, target)).exists() else None


def _keeper_of(reports: Path) -> str | None:
    """Reports may lie in any repository, so they are taken as its own only if they are its dataset."""
    for folder in (reports, *reports.parents):
        if kept := _dataset_kept_in(folder):
            return str(folder) if folder == reports or reports.is_relative_to(kept.resolve()) else None
    return None
