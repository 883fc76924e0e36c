"""The arguments that name new reports."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.files import too_large
from tmbot.cli.output import print_notice
from tmbot.inbox.arrivals import Inbox, from_content, from_issue, from_path, from_private_reports


def add_inbox(parser: ArgumentParser) -> None:
    text = (
        "text, mail, an mbox, a spreadsheet, JSON, a folder of these, `-` for stdin, or a GitHub issue's URL"
    )
    parser.add_argument("report", metavar="REPORT", nargs="?", help=text)
    text = "read the private vulnerability reports that wait there, with GITHUB_TOKEN"
    parser.add_argument("--github-private", metavar="OWNER/NAME", help=text)
    parser.add_argument("--id", help="the one report that is meant, where there are several")


def inbox_from(arguments: Namespace) -> Inbox:
    source = arguments.report
    if (source is None) == (arguments.github_private is None) or source == "":
        raise InputError("expected either REPORT or --github-private", remedy="Give one of them.")
    if source is None:
        return from_private_reports(arguments.github_private, os.environ)
    if source.startswith(("http://", "https://")):
        return from_issue(source, os.environ)
    return from_content(read_stdin("report"), "stdin") if source == "-" else from_path(Path(source))


def read_stdin(what: str) -> bytes:
    if sys.stdin.isatty():
        print_notice(f"Paste the {what}, then press Ctrl-D.")
    data = sys.stdin.buffer.read(limits.DATA_BYTES + 1)
    if len(data) > limits.DATA_BYTES:
        raise too_large("stdin", limits.DATA_BYTES)
    return data
