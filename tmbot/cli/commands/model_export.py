"""`tmbot model export`: write threat-model.json."""

import posixpath
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tmbot.base.data import parse_json, parse_yaml, to_json
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.files import read_text, write_file
from tmbot.base.outcome import Outcome
from tmbot.base.target import Target
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.cli.target import add_target, open_location, open_model
from tmbot.model.companions import EXPORT
from tmbot.model.threat_model import Companion, ThreatModel
from tmbot.sidecar.export.building import build_export, unfilled
from tmbot.sidecar.export.rules import findings_in
from tmbot.sidecar.export.stamp import Stamp, complete_stamp
from tmbot.sidecar.links import Links, links_of
from tmbot.sidecar.view import export_json, export_text, outcome_of


def configure(parser: ArgumentParser) -> None:
    add_target(parser, "model")
    add = parser.add_argument
    add(
        "sidecar", metavar="SIDECAR", nargs="?", type=Path, help="the sidecar (default: the one beside MODEL)"
    )
    text = f"the file or folder to write to (default: {EXPORT} beside the sidecar)"
    add("--out", type=Path, metavar="PATH", help=text)
    add(
        "--repository",
        "--repo",
        metavar="URL",
        default="",
        help="default: the model's header, or else git's origin",
    )
    add("--commit", metavar="SHA", default="", help="default: HEAD, or else the model's header")
    add("--source-root", metavar="FOLDER", help="the clone to take the commit and origin from")
    add("--date", metavar="YYYY-MM-DD", default="", help="default: the model's header, or else HEAD's date")
    add(
        "--scope-subpath",
        metavar="PATH",
        default="",
        help="the folder of the repository that the model covers",
    )
    add("--force", action="store_true", help="write the export even if it fails the JSON rules")
    add("-v", "--verbose", action="store_true", help="say which repository, commit and date were used")
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        if arguments.sidecar:
            model = model._replace(sidecar=_named_sidecar(arguments.sidecar))
        links = _links(model)
        stamp = _stamp(arguments, target, model)
        out = _destination(arguments, target, model)
    value = build_export(links, stamp)
    text, empty = to_json(value), list(unfilled(value))
    findings = findings_in(model, Companion(str(out), text.encode(), parse_json(text, str(out))))
    outcome = outcome_of(findings)
    if written := arguments.force or outcome is Outcome.PASS:
        write_file(out, text)
    if arguments.verbose:
        print_notice(f"An export of {stamp.repository} at {stamp.commit}, dated {stamp.date}.")
    if empty:
        print_notice(f"The model gives no text for: {', '.join(empty)}.")
    print_result(
        arguments.format,
        json=export_json(str(out), findings, empty, written=written),
        text=export_text(str(out), findings, written=written),
    )
    return outcome.exit_code


def _named_sidecar(path: Path) -> Companion:
    text = read_text(path)
    return Companion(str(path), text.encode(), parse_yaml(text, str(path)))


def _links(model: ThreatModel) -> Links:
    if model.sidecar and model.sidecar.error:
        raise model.sidecar.error
    if not (links := links_of(model)):
        problem = "an export is made from a v2 sidecar, and this model has none"
        raise InputError(problem, place=model.path, remedy="Derive one with `tmbot model sidecar`.")
    return links


def _destination(arguments: Namespace, target: Target, model: ThreatModel) -> Path:
    out: Path | None = arguments.out
    if out:
        return out / EXPORT if out.is_dir() else out
    if arguments.sidecar:
        return Path(arguments.sidecar).with_name(EXPORT)
    path = model.export.path if model.export else posixpath.join(posixpath.dirname(model.path), EXPORT)
    return target.folder.locate(path)


def _stamp(arguments: Namespace, target: Target, model: ThreatModel) -> Stamp:
    given = Stamp(arguments.repository, arguments.commit.lower(), arguments.date, arguments.scope_subpath)
    if not arguments.source_root:
        return complete_stamp(given, model, target)
    with open_location(arguments.source_root) as source:
        return complete_stamp(given, model, source)
