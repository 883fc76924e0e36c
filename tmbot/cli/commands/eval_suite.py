"""`tmbot eval suite`"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from tmbot.authoring.drafting.generator import remove_stale
from tmbot.authoring.generator_kinds import GeneratorKind
from tmbot.authoring.judge import judge_model
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_into
from tmbot.base.target import is_git_url
from tmbot.cli.generator_options import add_generator_options, generator_kind, optional_drafter
from tmbot.cli.llm_options import llm_from
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.target import clone_token
from tmbot.cli.values import HARNESS_PROJECTS, add_out_folder, in_harness, positive_number
from tmbot.evaluation.projects import ListedProject, load_projects, timestamp
from tmbot.evaluation.suite import Suite, SuiteResult
from tmbot.evaluation.suite_view import SCORECARD, SUMMARY, suite_files, suite_json, suite_text


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "the projects (default: projects.json, or the Alpha-Omega harness's)"
    add("--config", type=Path, metavar="FILE", help=text)
    add("--only", default="", metavar="A,B", help="the projects to evaluate")
    text = "stub (the default) answers with goldens and labels, as a wiring check; subprocess runs --command"
    add("--runner", type=str.lower, choices=("stub", "subprocess"), help=text)
    add("--jobs", type=positive_number, default=1, metavar="N", help="projects at a time (default: 1)")
    add("--judge", action="store_true", help="also grade each model with the LLM judge")
    add_out_folder(parser)
    add_generator_options(parser, "what writes each model, in place of --runner")
    add_reader_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    usual = Path("projects.json")
    arguments.config = arguments.config or (not usual.exists() and in_harness(HARNESS_PROJECTS)) or usual
    kind = generator_kind(arguments)
    _refuse_contradictions(arguments, kind)
    drafter = optional_drafter(arguments)
    reader_for = partial(
        reader_from,
        arguments,
        other_llm=arguments.judge or kind is GeneratorKind.LLM,
        other_command=bool(kind and kind.runs_a_program),
    )
    reader_for()  # to refuse its flags before any generator is paid
    projects = load_projects(arguments.config, arguments.only)
    _refuse_replacing_inputs(projects, arguments.out)
    suite = Suite(
        drafter,
        lambda name: reader_for(project=name),
        partial(judge_model, llm=llm_from(arguments)) if arguments.judge else None,
        clone_token,
    )
    with progress_bar() as progress:
        results = tuple(suite.run(projects, arguments.jobs, progress))
    result = SuiteResult(kind or "", results, timestamp())
    _write(result, arguments.out)
    print_result(arguments.format, json=suite_json(result), text=suite_text(result))
    print_notice(f"Wrote {SCORECARD} and {SUMMARY} to {arguments.out}.")
    return result.outcome.exit_code


def _write(suite: SuiteResult, out: Path) -> None:
    write_into(out, suite_files(suite))
    for result in suite.results:
        remove_stale(out / result.name, result.files)


def _refuse_replacing_inputs(projects: list[ListedProject], out: Path) -> None:
    """A project's folder of results loses whatever model it held."""
    written = {(out / project.name).resolve() for project in projects}
    for project in projects:
        sources = [Path(project.repo)] if project.repo and not is_git_url(project.repo) else []
        goldens = [file.parent for file in (project.golden_model, project.golden_sidecar) if file]
        if written.intersection(folder.resolve() for folder in (*sources, *goldens)):
            raise InputError(f"--out would replace files of {project.name}", remedy="Name another folder.")


def _refuse_contradictions(arguments: Namespace, kind: GeneratorKind | None) -> None:
    is_stub = arguments.runner == "stub" or not (arguments.runner or arguments.generator)
    if is_stub and kind:
        remedy = "Add --runner subprocess for a command, and leave --runner out for a generator."
        raise InputError(f"the stub would ignore the {kind} generator", remedy=remedy)
    if is_stub and (arguments.triager or arguments.triage_command):
        raise InputError("the stub would ignore the reader", remedy="Add --generator, or leave it out.")
    if arguments.runner == "subprocess" and not (kind and kind.runs_a_program):
        raise InputError("--runner subprocess needs a command", remedy="Give it with --command.")
