"""`tmbot model draft`: write a first model from the source."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from tmbot.authoring.drafting import Assignment, Draft, Drafter
from tmbot.authoring.drafting.generator import PREDICTIONS
from tmbot.authoring.drafting.offline import ShortGenerator
from tmbot.authoring.drafting.view import draft_json, draft_text
from tmbot.authoring.generator_kinds import GeneratorKind
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_into
from tmbot.base.target import Target
from tmbot.base.tree import Tree
from tmbot.cli.generator_options import add_generator_options, drafter_from, generator_kind
from tmbot.cli.llm_options import llm_flags_given
from tmbot.cli.output import add_format, print_result, progress_bar
from tmbot.cli.reader_options import add_program_options
from tmbot.cli.target import open_location
from tmbot.config import HISTORY_FOLDER, Config, read_config
from tmbot.evaluation.corpus import load_corpus
from tmbot.evaluation.suite import without_files, without_labels
from tmbot.history.kind import Kind
from tmbot.history.loading import load_dataset
from tmbot.job.selection import model_in_the_way
from tmbot.model.companions import EXPORT, PROSE, SIDECAR


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", default=".", help="a folder or a git URL (default: .)")
    add("--ref", default="", help="the branch, tag or commit to read, in place of the files")
    add("--name", default="", help="the project's name (default: the folder's)")
    add("--out", type=Path, metavar="FOLDER", help="where to write the draft (default: TARGET)")
    text = "one page with five questions and no sidecar, from the security policy and past advisories"
    add("--short", action="store_true", help=text)
    add("--corpus", type=Path, metavar="PATH", help="reports for a command's {corpus}; it gets no labels")
    add_generator_options(parser, "what writes the draft (default: survey, which is offline)")
    add_program_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    kind = generator_kind(arguments) or GeneratorKind.SURVEY
    _refuse_ignored(arguments, kind)
    drafter = drafter_from(arguments, kind)
    reports = without_labels(load_corpus(arguments.corpus)) if arguments.corpus else ""
    with open_location(arguments.target, arguments.ref) as target, progress_bar() as progress:
        folder, config = _destination(arguments, target), read_config(target.tree)
        tree = without_files(target.tree, Path(arguments.target), filter(None, [arguments.corpus]))
        assignment = Assignment(tree, arguments.name or target.name, target.url, arguments.ref, reports)
        quoted = [place.path for place in assignment.survey.security.places] if arguments.short else []
        if not arguments.out and (path := model_in_the_way(target, config, quoted)):
            remedy = "Check it with `tmbot check`, or have a second one drafted with --out FOLDER."
            raise InputError("the repository already has a threat model", place=path, remedy=remedy)
        require_room(folder, [PREDICTIONS] if reports else [])
        drafter = short_drafter(tree, config) if arguments.short else drafter
        draft = drafter.draft(assignment, config.severities, progress)
    written = save_draft(draft, folder)
    print_result(arguments.format, json=draft_json(draft, written), text=draft_text(draft, written))
    return draft.outcome.exit_code


def short_drafter(tree: Tree, config: Config) -> Drafter:
    path = config.models[0].history if config.models else HISTORY_FOLDER
    is_stored = tree.is_folder(path) or tree.is_file(path)
    advisories = load_dataset(tree, path).of_kind(Kind.VULNERABILITY) if is_stored else []
    return Drafter(ShortGenerator([one for one in advisories if not one.contested]))


def require_room(folder: Path, others: Iterable[str] = ()) -> None:
    for name in (PROSE, SIDECAR, EXPORT, *others):
        if os.path.lexists(folder / name):
            remedy = "A draft replaces nothing. Move the file, or name another folder with --out."
            raise InputError("the file is already there", place=str(folder / name), remedy=remedy)


def save_draft(draft: Draft, folder: Path) -> list[str]:
    require_room(folder, draft.files)  # an agent takes long enough for someone to have written one
    write_into(folder, draft.files)
    return [str(folder / name) for name in draft.files]


def _destination(arguments: Namespace, target: Target) -> Path:
    out: Path | None = arguments.out
    if target.file:
        raise InputError("this is a file", place=arguments.target, remedy="Name the project's folder.")
    if out and (out.is_file() or out.suffix == ".md"):
        raise InputError("--out must name a folder", remedy=f"The draft is written there as {PROSE}.")
    if not out and (target.url or arguments.ref):
        raise InputError("a URL or a ref has no folder to write to", remedy="Name one with --out.")
    return out or Path(arguments.target)


def _refuse_ignored(arguments: Namespace, kind: GeneratorKind) -> None:
    is_command = kind is GeneratorKind.COMMAND
    ignored = {
        **dict.fromkeys(llm_flags_given(arguments), kind is not GeneratorKind.LLM),
        "--short": arguments.short and kind is not GeneratorKind.SURVEY,
        "--skill-dir": arguments.skill_dir and not is_command,
        "--corpus": arguments.corpus and not is_command,
        "--timeout": arguments.timeout and kind is GeneratorKind.SURVEY,
    }
    if flag := next((flag for flag, is_ignored in ignored.items() if is_ignored), None):
        remedy = "Choose another with --generator, or leave the flag out."
        raise InputError(f"the {kind} generator would ignore {flag}", remedy=remedy)
