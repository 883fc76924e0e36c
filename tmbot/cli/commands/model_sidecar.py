"""`tmbot model sidecar`: derive the sidecar from the prose."""

import posixpath
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import write_file
from tmbot.base.target import Target
from tmbot.base.tree import FolderTree
from tmbot.cli.output import add_format, print_result
from tmbot.cli.target import add_target, open_model
from tmbot.model.companions import SIDECAR
from tmbot.model.threat_model import ThreatModel
from tmbot.sidecar.deriving import derive_sidecar
from tmbot.sidecar.view import derivation_json, derivation_text


def configure(parser: ArgumentParser) -> None:
    add_target(parser)
    text = f"the file or folder to write to (default: {SIDECAR} beside the model)"
    parser.add_argument("--out", type=Path, metavar="PATH", help=text)
    parser.add_argument("--force", action="store_true", help="replace the file if it is there")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        file, shown = _destination(arguments.out, target, model)
        if isinstance(target.tree, FolderTree) and file.resolve() == target.tree.locate(model.path):
            raise InputError("that is the model itself", place=shown, remedy="Name another file with --out.")
    if (file.exists() or file.is_symlink()) and not arguments.force:
        remedy = "Pass --force to replace it, or --out to write elsewhere."
        raise InputError("the file is already there", place=shown, remedy=remedy)
    derivation = derive_sidecar(model)
    if not derivation.records and not model.sections:
        remedy = "State the scope and the properties in lists or tables; `tmbot check` shows what is missing."
        raise InputError("the model has no claim that a sidecar could hold", place=model.path, remedy=remedy)
    write_file(file, derivation.text)
    print_result(
        arguments.format,
        json=derivation_json(derivation, model, shown),
        text=derivation_text(derivation, model, shown),
    )
    return ExitCode.PASSED


def _destination(out: Path | None, target: Target, model: ThreatModel) -> tuple[Path, str]:
    """The file, and the name to show for it."""
    if out:
        file = out / SIDECAR if out.is_dir() else out
        return file, str(file)
    if target.url:
        raise InputError("a git URL has no folder to write to", remedy="Name a file with --out.")
    beside = model.sidecar.path if model.sidecar else posixpath.join(posixpath.dirname(model.path), SIDECAR)
    return target.folder.locate(beside), beside
