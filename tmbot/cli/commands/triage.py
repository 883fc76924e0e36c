"""`tmbot triage REPORT`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from tmbot.base import limits
from tmbot.base.data import parse_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import read_bytes
from tmbot.base.text import decode
from tmbot.cli.history_options import add_dataset
from tmbot.cli.inbox_options import add_inbox, inbox_from, read_stdin
from tmbot.cli.output import add_format, print_exact, print_json, print_notice, print_text, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_flags_given, reader_from
from tmbot.cli.target import add_target, open_model
from tmbot.history.loading import load_local_dataset
from tmbot.inbox.triaging import Triage, history_of, triage
from tmbot.inbox.view import triage_csv, triage_html, triage_json, triage_markdown, triage_text
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reading, Report


def configure(parser: ArgumentParser) -> None:
    add_inbox(parser)
    add_target(parser, "--model")
    add_dataset(parser)
    add_reader_options(parser, cached=False)  # the report may be unpublished, and an answer quotes it
    text = "route this reading, made by an agent or a person, and ask no reader; `-` for stdin"
    parser.add_argument("--reading", metavar="FILE", help=text)
    add_format(parser, "markdown", "csv", "html")


def run(arguments: Namespace) -> ExitCode:
    _refuse_conflicts(arguments)
    with open_model(arguments.target) as (target, model):
        reader = reader_from(arguments, project=target.name) if arguments.reading is None else None
        inbox = inbox_from(arguments)
        history = load_local_dataset(arguments.history) if arguments.history else history_of(target)
        wanted = inbox.reports
        if arguments.id is not None or not reader:
            wanted, inbox = (inbox.one(arguments.id),), replace(inbox, unreadable=())
        if reader:
            with progress_bar() as progress:
                reports = [past.report for past in wanted]
                readings = reader.read(model, reports, progress=progress) if reports else []
        else:
            readings = [_given_reading(arguments.reading, wanted[0].report, model)]
        pairs = list(zip(wanted, readings, strict=True))
        result = triage(target, model, inbox, pairs, reader.name if reader else "reading", history)
    _print(result, arguments.format)
    return ExitCode.COULD_NOT_RUN if any(row.routing.failure for row in result.reports) else ExitCode.PASSED


def _refuse_conflicts(arguments: Namespace) -> None:
    if arguments.reading is not None and (given := reader_flags_given(arguments)):
        raise InputError(f"--reading would ignore {given[0]}", remedy="Leave one of them out.")
    if arguments.reading == arguments.report == "-":
        raise InputError("the report and the reading cannot both be on stdin", remedy="Save one to a file.")


def _given_reading(source: str, report: Report, model: ThreatModel) -> Reading:
    from tmbot.triage.checking import check_reading

    content = read_stdin("reading") if source == "-" else read_bytes(Path(source), limits.DOCUMENT_BYTES)
    name = "stdin" if source == "-" else source
    claims = {claim.id: claim for claim in model.passages}
    return check_reading(parse_json(decode(content, name), name), report, claims)


def _print(result: Triage, form: str) -> None:
    if form == "json":
        print_json(triage_json(result))
    elif form == "html":
        print_exact(triage_html(result))
    elif form == "csv":
        print_exact(triage_csv(result))
        for note in result.notes:
            print_notice(note)
    else:
        print_text(triage_markdown(result) if form == "markdown" else triage_text(result))
