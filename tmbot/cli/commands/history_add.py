"""`tmbot history add REPORT --outcome OUTCOME`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from tmbot.base.errors import ExitCode, InputError
from tmbot.base.stored import ignored_warning
from tmbot.cli.history_options import (
    add_dataset_folder,
    add_outcome,
    add_route,
    dataset_path,
    dataset_to_update,
    route_in,
)
from tmbot.cli.inbox_options import add_inbox, inbox_from
from tmbot.cli.output import add_format, print_notice, print_result
from tmbot.cli.target import add_target, open_model
from tmbot.history.flat import OUTCOMES, id_from_text
from tmbot.history.importing import add_report, fit_to_commit
from tmbot.history.ratifying import to_ruling


def configure(parser: ArgumentParser) -> None:
    add_inbox(parser)
    add_outcome(parser, "how the report ended", required=True)
    add_route(parser)
    parser.add_argument("--reason", default="", help="why, for whoever reads the ruling later")
    parser.add_argument("--as", dest="name", metavar="ID", help="its id in the history, such as its CVE's")
    add_target(parser, "--model")
    add_dataset_folder(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        path = dataset_path(arguments.history, target)
    verdict = replace(route_in(arguments, model), reason=arguments.reason.strip())
    is_ruled = bool(verdict.claims or verdict.disposition)
    if verdict.reason and not is_ruled:
        raise InputError("--reason would be ignored", remedy="Give a ruling with it, such as --backed-by.")
    new = inbox_from(arguments).one(arguments.id)
    past = fit_to_commit(new, arguments.allow_private)
    # A file's name may be its sender's, and the next `report.eml` is another report.
    name = (arguments.name or "").strip() or (id_from_text(past.report) if new.id == new.source else new.id)
    past = replace(past, id=name, kind=OUTCOMES[arguments.outcome])
    with dataset_to_update(path) as known:
        files = add_report(path, known, past, to_ruling(past, verdict, model) if is_ruled else None)
    if warning := ignored_warning(path, files):
        print_notice(warning)
    written = [(path / file).as_posix() for file in files]
    lines = (
        f"Added {past.id} as {'a vulnerability' if arguments.outcome == 'vulnerability' else 'rejected'}"
        + (", with your ruling." if is_ruled else f". `tmbot history ratify {past.id}` records a ruling."),
        f"Its text is in {written[0]} and will be committed, for all who can read the repository.",
        "Mail addresses and headers were left out. Read it first: names and secrets were not.",
    )
    facts = {"id": past.id, "outcome": arguments.outcome, "ruled": is_ruled, "files": written}
    json = {"schema_version": 1, **facts, "notes": list(lines[1:])}
    print_result(arguments.format, json=json, text="\n".join(lines))
    return ExitCode.PASSED
