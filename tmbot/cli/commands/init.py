"""`tmbot init`: set a repository up."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from tmbot.authoring.drafting import Assignment, Draft
from tmbot.authoring.scaffold import (
    IGNORE_FILE,
    PLACEHOLDER,
    USUAL_WORKFLOWS,
    Setup,
    at_existing_paths,
    bars_other_actions,
    ignoring_results,
    settings_text,
    skill_files,
    workflow_files,
    workflow_names,
)
from tmbot.authoring.scaffold_view import setup_json, setup_text
from tmbot.authoring.survey.documents import text_of
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_files
from tmbot.base.git import Git
from tmbot.base.target import Target
from tmbot.base.tree import FolderTree
from tmbot.cli.commands.model_draft import require_room, save_draft, short_drafter
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.config import CONFIG_PATHS, HISTORY_FOLDER, Config, read_config
from tmbot.job.selection import model_in_the_way


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", nargs="?", type=Path, default=Path(), help="the repository (default: .)")
    usual = ",".join(USUAL_WORKFLOWS)
    text = f"of {', '.join(workflow_names())}; or none (default: {usual})"
    add("--workflows", default=usual, metavar="A,B", help=text)
    add("--action-ref", default="", metavar="OWNER/NAME@SHA", help="the copy of tmbot that the workflows use")
    text = "whether they use the action, or install tmbot where others' actions are barred (default: the "
    add("--container", action=BooleanOptionalAction, help=f"{text}action, but not beside an .asf.yaml)")
    text = "whether to draft a one-page model if there is none (default: ask, and without a terminal do not)"
    add("--draft", action=BooleanOptionalAction, help=text)
    add("--skill", action="store_true", help="add a skill that tells an agent how to use `tmbot mcp`")
    add("--force", action="store_true", help="replace workflows and skills; never the model or settings")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if not arguments.folder.is_dir():
        raise InputError("there is no such folder", place=str(arguments.folder), remedy="Name a clone's top.")
    tree = FolderTree(arguments.folder)
    names = [name for name in arguments.workflows.lower().replace(",", " ").split() if name != "none"]
    container = not bars_other_actions(tree) if arguments.container is None else arguments.container
    workflows = at_existing_paths(workflow_files(names, arguments.action_ref, container=container), tree)
    if workflows and (git := Git.around(tree.root)) and git.folder != tree.root:
        remedy = f"Run `tmbot init {git.folder}`."
        raise InputError("GitHub reads workflows only at the top of a repository", remedy=remedy)
    replaceable = workflows | (skill_files() if arguments.skill else {})
    # Found first, so that a link that leaves the repository stops the command before it writes anything.
    places = {path: tree.locate(path) for path in (*replaceable, *CONFIG_PATHS, IGNORE_FILE)}
    config, target = read_config(tree), Target(tree, tree.root.name)
    has_files = any(not path.startswith(".") for path in tree.paths)
    model = model_in_the_way(target, config)  # in the settings, a page that says nothing would stop a draft
    draft = _draft(target, config) if has_files and not model and _wants_draft(arguments) else None
    model = draft.model.path if draft else model
    settings = next(filter(tree.is_file, CONFIG_PATHS), CONFIG_PATHS[0])
    files: dict[str, str | bytes] = {settings: settings_text(model), **replaceable}
    kept = tuple(
        path
        for path in files
        if (os.path.lexists(places[path]) or tree.is_file(path))
        and not (arguments.force and path in replaceable)
    )
    if ignores := ignoring_results(tree):
        files[IGNORE_FILE] = ignores
    written = [path for path in files if path not in kept]
    write_files({places[path]: files[path] for path in written})
    setup = Setup(
        model,
        drafted=bool(draft),
        written=(*(draft.files if draft else ()), *written),
        kept=kept,
        unpinned=tuple(path for path in workflows if PLACEHOLDER in text_of(tree, path)),
        has_files=has_files,
        workflows=tuple(names),
        container=container,
        has_history=tree.is_folder(config.models[0].history if config.models else HISTORY_FOLDER),
    )
    print_result(arguments.format, json=setup_json(setup), text=setup_text(setup))
    return draft.outcome.exit_code if draft else ExitCode.PASSED


def _wants_draft(arguments: Namespace) -> bool:
    if arguments.draft is not None or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return bool(arguments.draft)
    print_notice("This repository has no threat model. Draft one page from its source, offline? [Y/n]")
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _draft(target: Target, config: Config) -> Draft:
    require_room(target.folder.root)
    draft = short_drafter(target.tree, config).draft(Assignment(target.tree, target.name), config.severities)
    save_draft(draft, target.folder.root)
    return draft
