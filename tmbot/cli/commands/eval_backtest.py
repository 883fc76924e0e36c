"""`tmbot eval backtest`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.cli.output import add_format, print_result, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.target import open_model
from tmbot.cli.values import in_harness
from tmbot.evaluation.backtest import (
    Backtest,
    PredictedLabels,
    reader_predictions,
    reference_predictions,
    signal_predictions,
)
from tmbot.evaluation.backtest_view import backtest_json, backtest_text
from tmbot.evaluation.corpus import CORPUS, CorpusItem, load_corpus, load_predictions
from tmbot.evaluation.projects import load_model
from tmbot.model.threat_model import ThreatModel


def configure(parser: ArgumentParser) -> None:
    text = f"a {CORPUS}, or a folder to search for them (default: ., or the Alpha-Omega harness's)"
    parser.add_argument("--corpus", type=Path, metavar="PATH", help=text)
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("predictions", metavar="PREDICTIONS", nargs="?", type=Path, help="a predictions.jsonl to score")
    source("--reference", action="store_true", help="score the labels against themselves, as a wiring check")
    source("--engine", metavar="SIDECAR", help="route each item's `signal` through this sidecar, or model")
    source("--model", metavar="TARGET", help="have the reader read each item's summary against this model")
    add_reader_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    corpus = load_corpus(arguments.corpus or _usual_corpus())
    backtest = Backtest(corpus, _predictions(arguments, corpus))
    print_result(arguments.format, json=backtest_json(backtest), text=backtest_text(backtest))
    return backtest.outcome.exit_code


def _usual_corpus() -> Path:
    """The Alpha-Omega harness scores its own corpora, and no copy that lies elsewhere in its checkout."""
    corpora = in_harness("tests/corpora")
    return corpora if corpora and corpora.resolve().is_relative_to(Path.cwd()) else Path()


def _predictions(arguments: Namespace, corpus: Sequence[CorpusItem]) -> PredictedLabels:
    if not arguments.model and (arguments.triager or arguments.triage_command):
        raise InputError("the reader would be ignored", remedy="Give it a model to read with --model.")
    reader = reader_from(arguments)
    if arguments.model:
        with open_model(arguments.model) as (_, model), progress_bar() as progress:
            return reader_predictions(model, corpus, reader, progress)
    if arguments.engine:
        return signal_predictions(_engine(arguments.engine), corpus)
    if arguments.predictions:
        return PredictedLabels(load_predictions(arguments.predictions), str(arguments.predictions))
    return reference_predictions(corpus)


def _engine(location: str) -> ThreatModel:
    """Only the prose can close a report, so a sidecar stands for the model that it belongs to."""
    path = Path(location)
    if path.suffix.lower() not in (".yaml", ".yml"):
        with open_model(location) as (_, model):
            return model
    if path.with_suffix(".md").is_file():
        return load_model(path.with_suffix(".md"), path)
    with open_model(str(path.parent)) as (target, model):
        return load_model(target.folder.locate(model.path), path)
