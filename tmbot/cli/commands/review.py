"""`tmbot review [TARGET]`"""

import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.target import is_git_url
from tmbot.cli.history_options import add_dataset, dataset_path
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.cli.target import open_model
from tmbot.cli.values import whole_number
from tmbot.history.loading import local_folder
from tmbot.review.calls import Calls
from tmbot.review.ending import commit_text
from tmbot.review.server import ReviewServer
from tmbot.review.sitting import Sitting


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", default=".", help="a folder, or a model file (default: .)")
    add_dataset(parser)
    add("--port", type=whole_number, default=0, help="the loopback port to listen on (default: a free one)")
    add("--no-browser", action="store_true", help="only print the address")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if is_git_url(arguments.target):
        raise InputError("a review writes files, so it needs a folder", remedy="Clone the repository.")
    if arguments.history:
        local_folder(arguments.history)  # the default one may be absent, but not one that is named
    with open_model(arguments.target) as (target, model):
        calls = Calls(Sitting(target.folder.root, model.path, dataset_path(arguments.history, target)))
    with ReviewServer(calls, arguments.port) as server, suppress(KeyboardInterrupt):
        print_notice(
            f"Reviewing {model.path} at {server.url}\nEach decision is saved at once. Ctrl-C ends it."
        )
        if sys.stderr and sys.stderr.isatty() and not arguments.no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.serve_forever(poll_interval=0.1)
    commit = calls.end()
    print_result(arguments.format, json={"schema_version": 1, **commit}, text=commit_text(commit))
    return ExitCode.PASSED
