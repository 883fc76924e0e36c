"""`tmbot triage REPORT`."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base import limits
from tmbot.base.data import parse_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import read_text, too_large
from tmbot.base.target import without_credentials
from tmbot.base.text import decode
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.cli.reader_options import add_reader_options, reader_flags_given, reader_from
from tmbot.cli.target import add_target, open_model
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reading, Report
from tmbot.triage.router import route
from tmbot.triage.view import routing_json, routing_markdown, routing_text

_ISSUE_URL = re.compile(r"https?://[^/]+/[^/]+/[^/]+/(?:issues|pull)/([0-9]+)(?:[/?#].*)?")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "report", metavar="REPORT", help="a text file, `-` for stdin, or a GitHub issue's URL"
    )
    add_target(parser, "--model")
    add_reader_options(parser, cached=False)  # the report may be unpublished, and an answer quotes it
    text = "route this reading, made by an agent or a person, and ask no reader; `-` for stdin"
    parser.add_argument("--reading", metavar="FILE", help=text)
    add_format(parser, "markdown")


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        reader = reader_from(arguments, project=target.name) if arguments.reading is None else None
        if reader:
            [reading] = reader.read(model, [_read_report(arguments.report)])
        else:
            reading = _given_reading(arguments, model)
    routing = route(model, reading)
    print_result(
        arguments.format,
        json=routing_json(model, routing, reader.name if reader else "reading"),
        text=routing_text(model, routing),
        markdown=routing_markdown(model, routing),
    )
    return ExitCode.COULD_NOT_RUN if routing.failure else ExitCode.PASSED


def _given_reading(arguments: Namespace, model: ThreatModel) -> Reading:
    from tmbot.triage.checking import check_reading

    if given := reader_flags_given(arguments):
        raise InputError(f"--reading would ignore {given[0]}", remedy="Leave one of them out.")
    if arguments.reading == arguments.report == "-":
        raise InputError("the report and the reading cannot both be on stdin", remedy="Save one to a file.")
    report = _read_report(arguments.report)
    answer = parse_json(
        _text_of(arguments.reading), "stdin" if arguments.reading == "-" else arguments.reading
    )
    return check_reading(answer, report, {claim.id: claim for claim in model.passages})


def _text_of(source: str) -> str:
    return _stdin() if source == "-" else read_text(Path(source), limits.DOCUMENT_BYTES)


def _read_report(source: str) -> Report:
    place = "stdin" if source == "-" else without_credentials(source)
    if source.startswith(("http://", "https://")):
        report = _issue(place)
    else:
        text = _text_of(source)
        report = _from_json(text) or _from_text(text)
    if not report.text:
        raise InputError("the report is empty", place=place, remedy="Give its title and text.")
    if len(report.text) > limits.REPORT_CHARACTERS:
        problem = f"the report is longer than the limit of {limits.REPORT_CHARACTERS:,} characters"
        raise InputError(problem, place=place, remedy="Leave out logs and attachments.")
    return report


def _from_text(text: str) -> Report:
    title, _, body = text.strip().partition("\n")
    return Report(title.removeprefix("# ").strip(), body.strip())


def _from_json(text: str) -> Report | None:
    """A line of a reports.jsonl, or an issue as `gh` prints it. Other fields may tell the outcome."""
    try:
        value = parse_json(text, "").value
    except InputError:
        return None
    match value:
        case {"title": str(title), "body": str() | None as body}:
            return Report(title.strip(), (body or "").strip())
    return None


def _stdin() -> str:
    if sys.stdin.isatty():
        print_notice("Paste the report, then press Ctrl-D.")
    data = sys.stdin.buffer.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        raise too_large("stdin", limits.DOCUMENT_BYTES)
    return decode(data, "stdin")


def _issue(url: str) -> Report:
    from tmbot.github.client import GitHub
    from tmbot.github.errors import NotFoundError
    from tmbot.github.repository import Repository

    numbered, repository = _ISSUE_URL.fullmatch(url), Repository.parse(url)
    if not (numbered and repository):
        remedy = "Give one like https://github.com/OWNER/NAME/issues/1, or save the report to a file."
        raise InputError("this is not the URL of an issue", place=url, remedy=remedy)
    github = GitHub.from_environment(os.environ)
    if not github.serves(repository):
        remedy = "If that host runs GitHub, set GITHUB_API_URL to its API. Or save the report to a file."
        raise InputError(f"{github.api_url} does not serve {repository.host}", place=url, remedy=remedy)
    try:
        issue = github.get(f"{repository.path}/issues/{numbered[1]}", needs="issues: read")
    except NotFoundError as error:
        remedy = "Check the URL. For a private repository, set GITHUB_TOKEN."
        raise InputError("there is no such issue", place=url, remedy=remedy) from error
    return Report(issue.get("title") or "", issue.get("body") or "")
