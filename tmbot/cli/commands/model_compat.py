"""`tmbot model compat`: models against those of their dependencies."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.cli.output import add_format, print_result
from tmbot.sidecar import compat
from tmbot.sidecar.compat.edges import edges_of_folder, edges_of_manifest
from tmbot.sidecar.view import compat_json, compat_text, outcome_of


def configure(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--manifest", type=Path, metavar="FILE", help="a JSON or YAML file of nodes and edges"
    )
    source.add_argument("--dir", type=Path, metavar="FOLDER", help="a folder to search for threat-model.yaml")
    parser.add_argument("--edges", type=Path, metavar="FILE", help="with --dir: a JSON list of edges")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the edges that were compared")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    if bool(arguments.dir) != bool(arguments.edges):
        raise InputError("--dir and --edges go together", remedy="Give both, or --manifest alone.")
    edges = (
        edges_of_folder(arguments.dir, arguments.edges)
        if arguments.dir
        else edges_of_manifest(arguments.manifest)
    )
    findings = compat.check(edges)
    compared = [f"Compared {edge}." for edge in edges] if arguments.verbose else []
    text = "\n".join([*compared, compat_text(len(edges), findings)])
    print_result(arguments.format, json=compat_json(len(edges), findings), text=text)
    return outcome_of(findings).exit_code
