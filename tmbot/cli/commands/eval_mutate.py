"""`tmbot eval mutate`"""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from tmbot.base.bundled import GOLDEN
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import replacing_folder, write_file
from tmbot.base.finding import Finding
from tmbot.base.target import Target
from tmbot.base.text import counted
from tmbot.base.tree import Tree
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.target import open_model
from tmbot.evaluation.mutation import MUTANTS
from tmbot.evaluation.mutation.trial import Mutation, mutate
from tmbot.evaluation.mutation.view import EXPECTED, case_files, mutation_json, mutation_text
from tmbot.job import CHECK_ONLY, run_job


def configure(parser: ArgumentParser) -> None:
    text = "a folder, a model file or a git URL (default: tmbot's own model of zlib)"
    parser.add_argument("target", metavar="MODEL", nargs="?", default=str(GOLDEN), help=text)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="write each case here, in its own folder")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (_, model), progress_bar() as progress:
        mutation = mutate(model, MUTANTS, new_findings, progress)
    if arguments.out:
        _write_cases(mutation, arguments.out)
    print_result(arguments.format, json=mutation_json(mutation), text=mutation_text(mutation))
    return mutation.outcome.exit_code


def new_findings(base: Tree, head: Tree, path: str) -> Sequence[Finding]:
    return run_job(Target(head, "mutant", path), CHECK_ONLY._replace(base=base)).worst.own_findings


def _write_cases(mutation: Mutation, out: Path) -> None:
    cases = {
        out / trial.mutant.name: case_files(trial, trial.case) for trial in mutation.trials if trial.case
    }
    for folder in cases:
        if folder.exists() and not (folder / EXPECTED).is_file():
            raise InputError(
                "this is in the way of a case", place=str(folder), remedy="Choose another --out."
            )
    for folder, files in cases.items():
        with replacing_folder(folder) as draft:
            shutil.rmtree(draft)  # a sidecar left by another model's case would be a second defect
            for path, content in files.items():
                write_file(draft / path, content)
    print_notice(f"Wrote {counted(len(cases), 'case')} to {out}.")
