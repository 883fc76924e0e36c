"""`tmbot history fetch`"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError, StageError, suggestion
from tmbot.base.target import is_git_url, open_target, without_credentials
from tmbot.cli.history_options import add_dataset_folder, dataset_path, dataset_to_update, save_and_report
from tmbot.cli.output import add_format, print_notice, progress_bar
from tmbot.cli.values import in_harness, positive_number, whole_number
from tmbot.config import read_config
from tmbot.github.environment import token_in
from tmbot.github.repository import Repository
from tmbot.history.dataset import FetchSpec
from tmbot.history.fetching import fetch_dataset
from tmbot.history.layout import SOURCES, read_fetch_spec
from tmbot.history.loading import local_folder
from tmbot.history.project import repository_name
from tmbot.history.services.osv import package_query
from tmbot.history.sources import Sources


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", default=".", help="the repository's folder (default: .)")
    add("--repo", metavar="URL", help="the repository to ask about, or OWNER/NAME (default: its origin)")
    add("--package", action="append", default=[], metavar="ECOSYSTEM:NAME", help="ask OSV for a package too")
    add("--advisory", action="append", default=[], metavar="ID", help="ask OSV for an advisory too")
    add("--sources", type=Path, metavar="FILE", help="a sources.json to use in place of the dataset's own")
    text = "the name that episode ids start with, or in the Alpha-Omega harness a dataset of tests/replay"
    add("--project", "--name", metavar="NAME", help=text)
    add(
        "--limit",
        "--history-limit",
        type=positive_number,
        metavar="N",
        help="take only the N newest advisories",
    )
    add("--controls", type=whole_number, metavar="N", help="rejected issues for each episode (default: 5)")
    add("--no-osv", action="store_true", help="ask GitHub alone")
    add("--token", default="", help="for GitHub (default: GITHUB_TOKEN, which `ps` cannot show)")
    add_dataset_folder(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    for package in arguments.package:
        package_query(package)
    if is_remote := is_git_url(arguments.target):  # there is no need to clone it
        arguments.repo, arguments.target = arguments.repo or arguments.target, "."
    if listed := _listed_by_the_harness(arguments):
        arguments.history = arguments.history or listed.parent
        arguments.sources = arguments.sources or listed
        print_notice(f"Fetching what {arguments.sources} lists, into {arguments.history}.")
    with open_target(arguments.target) as target:
        config, path = read_config(target.tree), dataset_path(arguments.history, target)
        sources = Sources.from_environment(
            os.environ,
            repository_url="" if listed else target.repository_url(),
            packages=tuple(arguments.package),
            advisories=tuple(arguments.advisory),
            limit=arguments.limit,
            controls=arguments.controls,
            token=arguments.token or token_in(os.environ),
        )
        # The manifests here say nothing of another project.
        names = {repository_name(url) for url in (arguments.repo, sources.repository_url) if url}
        if not listed:
            sources = sources.for_project(config, None if is_remote or len(names) > 1 else target.tree)
    if arguments.no_osv:
        sources = replace(sources, osv_url="")
    with dataset_to_update(path) as known:
        with progress_bar() as progress:
            start = replace(known, spec=_fetch_spec(arguments, known.spec))
            dataset = fetch_dataset(sources, known=start, progress=progress)
        save_and_report(arguments, path, known, dataset)
    if dataset.shortfall:
        remedy = "What the other sources gave was kept. --no-osv and --controls 0 each leave a source out."
        raise StageError(dataset.shortfall, remedy=remedy)
    if not dataset.reports:
        print_notice(
            "No published advisory was found. Try --package or --advisory, or import advisory files."
        )
    return ExitCode.PASSED


def _listed_by_the_harness(arguments: Namespace) -> Path | None:
    """In the Alpha-Omega harness, --project names a dataset, and the checkout is not its subject."""
    replays = in_harness("tests/replay", near=Path(arguments.target))
    if arguments.repo or not (arguments.project and replays):
        return None
    known = {file.parent.name: file for file in sorted(replays.glob(f"*/{SOURCES}"))}
    if known and not arguments.sources and arguments.project not in known:
        remedy = suggestion(arguments.project, known) or "Write one, or name the repository with --repo."
        raise InputError(f"there is no {replays / arguments.project / SOURCES}", remedy=remedy)
    return known.get(arguments.project)


def _fetch_spec(arguments: Namespace, spec: FetchSpec) -> FetchSpec:
    if arguments.sources:
        folder, file = local_folder(arguments.sources)
        if not file:
            raise InputError("expected a sources.json, found a folder", place=str(arguments.sources))
        spec = replace(read_fetch_spec(folder, file=file), project=spec.project)
    url = without_credentials(arguments.repo or "")
    if url and not (Repository.parse(url) or is_git_url(url)):
        raise InputError(f"`{url}` names no repository", remedy="Give its URL, or OWNER/NAME.")
    return replace(spec, project=arguments.project or spec.project, repository_url=url or spec.repository_url)
