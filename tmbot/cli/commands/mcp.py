"""`tmbot mcp [TARGET]`"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tmbot.base.errors import ExitCode, InputError, StageError
from tmbot.cli.history_options import configured_dataset
from tmbot.cli.target import open_model

if TYPE_CHECKING:
    from tmbot.agent.tools import AgentTools


def configure(parser: ArgumentParser) -> None:
    text = "the repository's folder, or a model file in it (default: .)"
    parser.add_argument("target", metavar="TARGET", nargs="?", type=Path, default=Path(), help=text)


def run(arguments: Namespace) -> ExitCode:
    if not find_spec("mcp"):
        remedy = "Install tmbot with its `mcp` extra, as in `pip install '.[mcp]'`."
        raise StageError("the MCP SDK is not installed", remedy=remedy)
    if not arguments.target.exists():
        raise InputError(
            "there is no such file or folder", place=str(arguments.target), remedy="Name a clone."
        )
    from tmbot.agent.server import build_server

    build_server(lambda: _project(str(arguments.target.resolve()))).run("stdio")
    return ExitCode.PASSED


def _project(location: str) -> "AgentTools":
    from tmbot.agent.tools import AgentTools

    with open_model(location) as (target, model):
        return AgentTools(target, model, configured_dataset(target))
