"""Results go to stdout; progress and errors go to stderr."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from tmbot.base.errors import StageError, TmbotError
from tmbot.base.progress import Progress, silent
from tmbot.views.escape import terminal

if TYPE_CHECKING:
    from tmbot.render.report.outline import Presentation
    from tmbot.views.page import Page


def add_format(parser: ArgumentParser, *others: str) -> None:
    formats = ("text", "json", *others)
    parser.add_argument(
        "--format", type=str.lower, choices=formats, default="text", help="what to print (default: text)"
    )


def print_result(form: str, *, json: Mapping[str, object], text: str, markdown: str = "") -> None:
    """The view that `--format` asks for."""
    if form == "json":
        print_json(json)
    else:
        print_text(markdown if form == "markdown" else text)


def print_page(form: str, page: "Page", json: Mapping[str, object]) -> None:
    from tmbot.views.page import as_markdown, as_text

    print_result(form, json=json, text=as_text(page), markdown=as_markdown(page))


def print_text(text: str) -> None:
    """Text for a person, made safe for a terminal and for a runner's log."""
    print_exact(terminal(text).rstrip("\n") + "\n")


def print_json(value: object) -> None:
    import json

    # The runner obeys `##[` anywhere in a line; the escape reads back as the same character.
    print_exact(json.dumps(value, indent=2, allow_nan=False).replace("##[", "#\\u0023[") + "\n")


def print_exact(text: str) -> None:
    """Output whose every character matters, such as a patch or a page."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StageError(f"cannot write the output: {error.strerror}") from error


def print_notice(text: str) -> None:
    with suppress(OSError):  # there is nowhere left to say so, and the exit code still tells the result
        _write(sys.stderr, terminal(text) + "\n")


def print_error(error: TmbotError) -> None:
    print_notice(f"tmbot: error: {error}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for each task on a terminal, and nothing elsewhere."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def advance(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(terminal(task), total=total)
            bars.update(tasks[task], completed=done, total=total)

        yield advance


def _write(stream: TextIO | None, text: str) -> None:
    """Always UTF-8, so that the locale cannot change the bytes."""
    if stream is None:  # closed by the shell, as with `>&-`
        raise BrokenPipeError
    if not hasattr(stream, "buffer"):  # a notebook's, or a caller's StringIO
        stream.write(text)
        return
    try:
        stream.flush()
        stream.buffer.write(text.encode(errors="replace"))
        stream.buffer.flush()
    except OSError:
        # Or Python would fail again as it flushes on the way out, and change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def add_result_options(parser: ArgumentParser) -> None:
    add_format(parser, "markdown", "sarif", "html")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="list everything, however long (text only)"
    )


def print_scorecard(shown: "Presentation", arguments: Namespace) -> None:
    match arguments.format:
        case "json":
            from tmbot.render.scorecard_json import scorecard_json

            print_json(scorecard_json(shown.scorecard))
        case "sarif":
            from tmbot.render.sarif import sarif_of

            print_json(sarif_of(shown.scorecard))
        case "markdown":
            from tmbot.render.markdown import render_markdown

            print_text(render_markdown(shown))
        case "html":
            from tmbot.render.html.report import render_html

            print_exact(render_html(shown))
        case _:
            from tmbot.render.text import render_text

            print_text(render_text(_as_typed(shown, arguments), verbose=arguments.verbose))


def _as_typed(shown: "Presentation", arguments: Namespace) -> "Presentation":
    """A git URL has no folder here, so its commands are for a clone."""
    folder, model = Path(arguments.target), shown.scorecard.worst.whereabouts.model
    if folder.is_file():  # the model's path is from the top of its repository
        folder = Path(os.path.relpath(folder.parent.resolve().joinpath(*[".."] * model.count("/"))))
    is_elsewhere = folder.is_dir() and not folder.samefile(".")
    return shown.as_typed(str(folder) if is_elsewhere else "", str(getattr(arguments, "history", None) or ""))
