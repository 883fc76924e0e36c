"""The TARGET argument: a folder, a model file or a git URL."""

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tmbot.base.target import Target, is_git_url, open_target
from tmbot.config import read_main_model
from tmbot.model.threat_model import ThreatModel


def add_target(parser: ArgumentParser, name: str = "target") -> None:
    """A positional argument, or a flag such as `--model`. Either way it is `arguments.target`."""
    text = "a folder, a model file or a git URL (default: .)"
    if name.startswith("-"):
        parser.add_argument(name, dest="target", metavar="TARGET", default=".", help=text)
    else:
        parser.add_argument("target", metavar=name.upper(), nargs="?", default=".", help=text)


def clone_token(location: str) -> str:
    """The environment's token, if `location` is on the GitHub that it is for."""
    if not is_git_url(location):
        return ""
    from tmbot.history.sources import Sources

    return Sources.from_environment(os.environ).token_for(location)


def open_location(location: str, ref: str = "") -> AbstractContextManager[Target]:
    return open_target(location, ref, clone_token(location))


@contextmanager
def open_model(location: str) -> Iterator[tuple[Target, ThreatModel]]:
    """The one model that a command works on: the named file, the first configured, or the one found."""
    with open_location(location) as target:
        yield target, read_main_model(target.tree, target.file)
