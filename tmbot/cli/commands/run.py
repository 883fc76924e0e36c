"""`tmbot run`: the main job."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tmbot.authoring.generator_kinds import GeneratorKind
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_into
from tmbot.base.target import Target, base_trees, open_target
from tmbot.cli.generator_options import add_generator_options, generator_kind, optional_drafter
from tmbot.cli.llm_options import llm_from
from tmbot.cli.output import add_result_options, print_notice, print_scorecard, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.target import add_target
from tmbot.cli.values import add_out_folder, positive_number, share, whole_number
from tmbot.history.loading import load_local_dataset
from tmbot.history.sources import Sources
from tmbot.job import JobOptions, Need, run_job
from tmbot.model.discovery import NoModelError
from tmbot.render.outputs import output_files
from tmbot.render.report.outline import Presentation
from tmbot.scorecard import Stage

if TYPE_CHECKING:
    from tmbot.authoring.judge.judgement import Judgement


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    parser.add_argument("--repo", metavar="URL", help="TARGET, as the Alpha-Omega harness spells it")
    parser.add_argument("--ref", default="", help="the branch, tag or commit to read, in place of the files")
    parser.add_argument("--name", default="", help="the project's name in the scorecard")
    parser.add_argument(
        "--base", metavar="REF", help="answer only for what changed since this commit, or this folder"
    )
    add_out_folder(parser)
    add_result_options(parser)
    history = parser.add_argument_group("history")
    history.add_argument(
        "--history", type=Path, metavar="PATH", help="a dataset, a reports.jsonl or a folder of advisories"
    )
    history.add_argument("--with-history", action="store_true", help="fetch the published advisories")
    history.add_argument(
        "--token", default="", help="for GitHub (default: GITHUB_TOKEN, which `ps` cannot show)"
    )
    history.add_argument(
        "--history-limit", type=positive_number, metavar="N", help="fetch only the newest N advisories"
    )
    history.add_argument(
        "--controls", type=whole_number, metavar="N", help="rejected reports to fetch for each (default: 5)"
    )
    history.add_argument(
        "--cry-wolf-threshold",
        type=share,
        metavar="RATE",
        help="fail above this share of rejected reports called valid",
    )
    parser.add_argument("--judge", action="store_true", help="also grade the model with the LLM judge")
    add_generator_options(parser, "what drafts a model if the repository has none")
    add_reader_options(parser)


def run(arguments: Namespace) -> ExitCode:
    if arguments.repo and arguments.target != ".":
        raise InputError("both TARGET and --repo name a repository", remedy="Give one of them.")
    if generator_kind(arguments) and arguments.base:
        raise InputError("nothing is drafted for a change", remedy="Leave out --base or the generator.")
    location = arguments.repo or arguments.target
    sources = _sources(arguments)
    token = sources.token_for(location)
    drafter = optional_drafter(arguments, sources.token)
    with open_target(location, arguments.ref, token) as target, progress_bar() as progress:
        base, tip = base_trees(target, arguments.base, token) if arguments.base else (None, None)
        options = _options(arguments, target, sources)._replace(
            base=base, trusted=tip, drafter=drafter, progress=progress
        )
        try:
            scorecard = run_job(target, options)
        except NoModelError as error:
            if not (drafter or base):
                error.remedy += " To have this run draft one, add --generator survey, or --command."
            raise
    shown = Presentation(scorecard)
    if arguments.history and location == "." and not arguments.history.is_absolute():
        shown = shown.as_typed("", arguments.history.as_posix())  # which holds in any clone
    write_into(arguments.out, output_files(shown))
    print_scorecard(shown, arguments)
    if draft := scorecard.worst.draft:
        from tmbot.authoring.drafting.generator import remove_stale
        from tmbot.authoring.drafting.view import DRAFT_FOLDER

        remove_stale(arguments.out / DRAFT_FOLDER, draft.files)
        print_notice(" ".join([f"The draft is in {arguments.out / DRAFT_FOLDER}.", *draft.notes]))
    elif drafter:
        print_notice("The repository has a model, so none was drafted.")
    print_notice(f"Wrote the scorecard and the reports to {arguments.out}.")
    return scorecard.exit_code


def _options(arguments: Namespace, target: Target, sources: Sources) -> JobOptions:
    generator = generator_kind(arguments)
    reader = reader_from(
        arguments,
        project=arguments.name or target.name,
        other_llm=arguments.judge or generator is GeneratorKind.LLM,
        other_command=bool(generator and generator.runs_a_program),
    )
    return JobOptions(
        name=arguments.name,
        needs={
            Stage.HISTORY: Need.required_if(arguments.history or arguments.with_history),
            Stage.JUDGE: Need.required_if(arguments.judge),
        },
        dataset=load_local_dataset(arguments.history) if arguments.history else None,
        sources=replace(sources, repository_url=target.repository_url()) if arguments.with_history else None,
        refresh=arguments.with_history,
        reader=reader,
        cry_wolf_threshold=arguments.cry_wolf_threshold,
        judge=_judge(arguments) if arguments.judge else None,
        ref=arguments.ref,
    )


def _judge(arguments: Namespace) -> "partial[Judgement]":
    from tmbot.authoring.judge import judge_model

    return partial(judge_model, llm=llm_from(arguments))


def _sources(arguments: Namespace) -> Sources:
    if not arguments.with_history and (arguments.history_limit or arguments.controls is not None):
        raise InputError("--history-limit and --controls would be ignored", remedy="Add --with-history.")
    sources = Sources.from_environment(
        os.environ, limit=arguments.history_limit, controls=arguments.controls, commits=False
    )
    return replace(sources, token=arguments.token or sources.token)
