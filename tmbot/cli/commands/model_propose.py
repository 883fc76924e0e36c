"""`tmbot model propose`: draft the properties and exceptions that past vulnerabilities call for."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.authoring.proposing import Offer, Proposer
from tmbot.authoring.proposing.rewording import chosen, word_with
from tmbot.authoring.proposing.view import offer_json, offer_text
from tmbot.authoring.wording import this_month
from tmbot.base.errors import ExitCode, InputError, StageError
from tmbot.base.files import write_files
from tmbot.base.target import Target
from tmbot.cli.history_options import add_dataset
from tmbot.cli.llm_options import add_llm_options, llm_from
from tmbot.cli.output import add_format, print_exact, print_result, progress_bar
from tmbot.cli.target import add_target, open_model
from tmbot.config import read_config, select_models
from tmbot.fixing import patch_of
from tmbot.history.dataset import Dataset
from tmbot.history.kind import Kind
from tmbot.history.loading import load_dataset, load_local_dataset


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_target(parser)
    add_dataset(parser)
    choice = parser.add_mutually_exclusive_group().add_argument
    choice("--only", metavar="ID", action="append", help="leave the other proposals out; may be repeated")
    choice(
        "--adopt",
        "--accept",
        metavar="ID",
        action="append",
        help="write this one as your own word; may be repeated",
    )
    add("--write", action="store_true", help="write them into the model, tagged as unconfirmed")
    add_llm_options(parser)
    add_format(parser, "patch")


def run(arguments: Namespace) -> ExitCode:
    accepted, written = bool(arguments.adopt), bool(arguments.adopt or arguments.write)
    if accepted and llm_from(arguments):
        remedy = "Write it with --write, and confirm it once you have read it."
        raise InputError("an LLM's wording cannot be adopted unseen", remedy=remedy)
    with open_model(arguments.target) as (target, model):
        if target.url and written:
            raise InputError("a git URL has no folder to write to", remedy="Clone it, or use --format patch.")
        dataset = _dataset(arguments.history, target)
        offer = _offer(arguments, Proposer(target.tree, model, dataset, read_config(target.tree).severities))
        patch = patch_of(target.tree, offer.edited.files)
        if written:
            write_files({target.folder.locate(path): new for path, new in offer.edited.files.items()})
    if arguments.format == "patch":
        print_exact(patch)
    else:
        json = offer_json(offer, patch, accepted=accepted, written=written)
        print_result(arguments.format, json=json, text=offer_text(offer, accepted=accepted, written=written))
    return ExitCode.PASSED


def _offer(arguments: Namespace, proposer: Proposer) -> Offer:
    offer = proposer.offer()
    if names := arguments.adopt or arguments.only:
        month = this_month() if arguments.adopt else ""
        offer = proposer.write([chosen(offer.proposals, name) for name in dict.fromkeys(names)], month)
    if llm := llm_from(arguments):
        with progress_bar() as progress:
            return word_with(llm, proposer, offer, progress)
    return offer


def _dataset(named: Path | None, target: Target) -> Dataset:
    tree = target.tree
    path = select_models(tree, read_config(tree), target.file)[0].entry.history
    if named or tree.is_file(path) or tree.is_folder(path):
        dataset = load_local_dataset(named) if named else load_dataset(tree, path)
        if any(past.report.text for past in dataset.of_kind(Kind.VULNERABILITY)):
            return dataset
    raise StageError("there is no past vulnerability to propose from", remedy="Run `tmbot history fetch`.")
