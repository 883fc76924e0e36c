"""`tmbot model claims [TARGET]`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from tmbot.base.errors import ExitCode, InputError, StageError, suggestion
from tmbot.base.shapes import as_choice
from tmbot.base.stored import ignored_warning
from tmbot.base.text import counted
from tmbot.base.tree import FolderTree
from tmbot.cli.llm_options import add_llm_options, llm_from
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.target import add_target, open_model
from tmbot.model.correcting import PassageReading, record_passages
from tmbot.model.passages_view import passages_json, passages_text
from tmbot.model.reading import read_model
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import ClaimKind, Disposition

_MOST_REFUSALS_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    text = f"record in {CORRECTIONS_PATH} what a passage is: {', '.join(ClaimKind)}, or a closing disposition"
    parser.add_argument("--confirm", action="append", default=[], metavar="ID=KIND", help=text)
    parser.add_argument("--unsure", action="store_true", help="list only the passages that point both ways")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each passage whole (text only)")
    add_llm_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    llm = llm_from(arguments)
    refused: list[str] = []
    with open_model(arguments.target) as (target, model):
        confirmed = [_confirmed(model, said) for said in arguments.confirm]
        if confirmed:
            model = _record(target.folder, model, confirmed)
        if llm:
            from tmbot.triage.passages import read_passages

            folder = target.folder
            if llm.missing_key:
                raise StageError(llm.missing_key)
            with progress_bar() as progress:
                accepted, refused = read_passages(model, llm, progress)
            model = _record(folder, model, accepted)
    ids = {reading.passage.id for reading in confirmed}
    shown = [
        one for one in model.passages if (not ids or one.id in ids) and (one.unsure or not arguments.unsure)
    ]
    text = passages_text(model, shown, whole=arguments.verbose)
    print_result(arguments.format, json=passages_json(model, shown), text=text)
    if refused:
        heading = f"{counted(len(refused), 'passage')} could not be read, so the guess stands:"
        print_notice("\n  ".join([heading, *refused[:_MOST_REFUSALS_SHOWN]]))
    return ExitCode.COULD_NOT_RUN if refused else ExitCode.PASSED


def _confirmed(model: ThreatModel, said: str) -> PassageReading:
    passage_id, _, word = said.partition("=")
    passages = {passage.id: passage for passage in model.passages}
    if passage_id not in passages:
        remedy = suggestion(passage_id, passages) or "`tmbot model claims` lists the ids."
        raise InputError(f"the model has no passage `{passage_id}`", remedy=remedy)
    if kind := as_choice(word, ClaimKind):
        return PassageReading(passages[passage_id], kind)
    if (disposition := as_choice(word, Disposition)) and disposition.closes:
        return PassageReading(passages[passage_id], ClaimKind.CLOSING, disposition)
    remedy = f"Write `{passage_id}=KIND`, with one of {', '.join(ClaimKind)}, or a closing disposition."
    raise InputError(f"`{said}` names no kind of passage", remedy=remedy)


def _record(tree: FolderTree, model: ThreatModel, readings: Sequence[PassageReading]) -> ThreatModel:
    if not readings:
        return model
    record_passages(tree, model, readings)
    print_notice(f"Recorded {counted(len(readings), 'passage')} in {CORRECTIONS_PATH}. Commit it.")
    file = tree.locate(CORRECTIONS_PATH)
    if warning := ignored_warning(file.parent, [file.name]):
        print_notice(warning)
    return read_model(tree, model.path)
