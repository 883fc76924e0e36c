"""`tmbot history ratify`"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tmbot.base.errors import ExitCode, InputError, StageError
from tmbot.base.stored import ignored_warning
from tmbot.cli.history_options import add_dataset, add_route, dataset_path, route_in
from tmbot.cli.output import add_format, print_notice, print_result, progress_bar
from tmbot.cli.reader_options import add_reader_options, reader_from
from tmbot.cli.target import add_target, open_model
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.loading import load_local_dataset, rulings_path
from tmbot.history.ratify_view import overruled, proposal_text, recorded_json, recorded_text
from tmbot.history.ratifying import (
    RulingDraft,
    changing_rulings,
    closing_claim_at,
    disposition_named,
    property_at,
    renewal_of,
    report_named,
    to_ruling,
    with_rulings,
    without_ruling,
)
from tmbot.history.replay import replay
from tmbot.history.rulings import RulingKind, StoredRuling
from tmbot.history.score import TO_RENEW, Result, State
from tmbot.model.threat_model import ThreatModel


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", metavar="ID", nargs="*", help="the reports to rule on (default: ask about each that needs it)")
    add_target(parser, "--model")
    add_dataset(parser)
    add_route(parser)
    standing = parser.add_mutually_exclusive_group().add_argument
    standing("--contested", action="store_true", help="you dispute it; it counts in no rate")
    text = "it was real, and is out of scope today; it counts in no rate"
    standing("--out-of-scope", "--accepted", action="store_true", help=text)
    standing(
        "--all-backed",
        action="store_true",
        help="ratify the vulnerabilities that are found backed; on a terminal it asks about each",
    )
    standing("--renew", action="store_true", help="keep the ruling, on its claims as they are now worded")
    standing("--forget", action="store_true", help="remove the ruling")
    add("--reason", default="", help="why, for whoever reads the ruling later")
    add_reader_options(parser)
    add_format(parser)


def run(arguments: Namespace) -> ExitCode:
    with open_model(arguments.target) as (target, model):
        path = dataset_path(arguments.history, target)
    dataset, file = load_local_dataset(path), rulings_path(path)
    given, notes = _verdict_in(arguments, model), list[str]()
    forgotten = arguments.ids if arguments.forget else []
    named = [] if forgotten else list(dict.fromkeys(report_named(dataset, name) for name in arguments.ids))
    verdicts: Iterable[tuple[PastReport, RulingDraft]] = ()
    if forgotten:
        changing_rulings(path, dataset, lambda now: _forgetting(now, forgotten))
    elif given:
        verdicts = [(past, given) for past in named]
    elif arguments.renew:
        verdicts = [(past, renewal_of(dataset, past, model)) for past in named]
        notes = [note for result in _awaiting(arguments, model, dataset, named) for note in overruled(result)]
    elif arguments.all_backed:
        verdicts = _backed(_awaiting(arguments, model, dataset, named), model, arguments.reason, notes)
    else:
        verdicts = walk(_awaiting(arguments, model, dataset, named), model)
    recorded: list[tuple[StoredRuling, PastReport]] = []
    try:
        for past, verdict in verdicts:
            recorded.append((to_ruling(past, verdict, model), past))
    finally:  # a walk that is interrupted keeps the answers so far
        if recorded:
            changing_rulings(path, dataset, lambda now: with_rulings(now, recorded))
    if recorded and (warning := ignored_warning(file.parent, [file.name])):
        print_notice(warning)
    print_result(
        arguments.format,
        json=recorded_json(recorded, forgotten, notes, file.as_posix()),
        text=recorded_text(recorded, forgotten, notes, file.as_posix()),
    )
    return ExitCode.PASSED


def _verdict_in(arguments: Namespace, model: ThreatModel) -> RulingDraft | None:
    route = route_in(arguments, model)
    standings = {RulingKind.CONTESTED: arguments.contested, RulingKind.ACCEPTED: arguments.out_of_scope}
    standing = next((standing for standing, chosen in standings.items() if chosen), RulingKind.RATIFIED)
    is_given = bool(route.claims or route.disposition or any(standings.values()))
    if is_given and (arguments.all_backed or arguments.forget or arguments.renew):
        raise InputError("--all-backed, --renew and --forget take no ruling", remedy="Give one or the other.")
    if (is_given or arguments.forget or arguments.renew) and not arguments.ids:
        raise InputError(
            "there is no report to rule on", remedy="Give its id: `tmbot history ratify ID ...`."
        )
    if arguments.reason and not (is_given or arguments.all_backed):
        raise InputError("--reason would be ignored", remedy="Give a ruling with it, such as --backed-by.")
    reason = arguments.reason.strip()
    return replace(route, standing=standing, reason=reason) if is_given else None


def _awaiting(
    arguments: Namespace, model: ThreatModel, dataset: Dataset, named: Sequence[PastReport]
) -> list[Result]:
    """The named reports, or else the vulnerabilities without a ruling that still holds, misses first."""
    reports = tuple(named or dataset.of_kind(Kind.VULNERABILITY))
    with progress_bar() as progress:
        score = replay(model, replace(dataset, reports=reports), reader_from(arguments), progress=progress)
    if score.error and arguments.all_backed:
        raise StageError(score.error, remedy="No ruling was recorded.")
    undecided = (None, *TO_RENEW)
    results = [result for result in score.results if named or result.ruling_state in undecided]
    return sorted(results, key=lambda result: not result.is_miss)


def _backed(
    results: Sequence[Result], model: ThreatModel, reason: str, notes: list[str]
) -> Iterator[tuple[PastReport, RulingDraft]]:
    """A ruling that has gone stale was a person's, so it is not replaced in bulk."""
    backed = [
        result
        for result in results
        if result.state is State.BACKED
        and result.is_scored
        and result.routing.claim
        and not result.ruling_state
    ]
    if left := len(results) - len(backed):
        notes.append(f"Left for `tmbot history ratify` to ask about: {left}.")
    if sys.stdin and sys.stdin.isatty():
        verdicts = walk(backed, model)
    else:
        verdicts = ((result.past, RulingDraft.agreeing_with(result.routing, model)) for result in backed)
        notes[:0] = [note for result in backed for note in overruled(result)]
        if backed:
            notes.append("There was no terminal to ask on. Check each pairing: it now counts as your word.")
    return ((past, replace(verdict, reason=verdict.reason or reason)) for past, verdict in verdicts)


def _forgetting(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """A ruling may outlive its report, so it is looked for by its own id first."""
    for name in names:
        kept = tuple(ruling for ruling in dataset.rulings if ruling.id.casefold() != name.casefold())
        if len(kept) == len(dataset.rulings):
            kept = without_ruling(dataset, report_named(dataset, name)).rulings
        if len(kept) == len(dataset.rulings):
            raise InputError(f"there is no ruling on `{name}`", place=dataset.origin)
        dataset = replace(dataset, rulings=kept)
    return dataset


_MENU = (
    "  y: agree | b LINE: backed by | x LINE: closed by | d DISPOSITION | c REASON: contested\n"
    "  a REASON: out of scope today | Enter: skip | q: quit"
)


def walk(results: Sequence[Result], model: ThreatModel) -> Iterator[tuple[PastReport, RulingDraft]]:
    for position, result in enumerate(results, 1):
        print_notice(proposal_text(result, position, len(results)))
        while True:
            print_notice(_MENU)
            line = sys.stdin.readline()
            if not line and position == 1 and not sys.stdin.isatty():
                remedy = "Give an id with --backed-by or another ruling, or use --all-backed."
                raise InputError("there is no terminal to ask on", remedy=remedy)
            if not line or line.strip().lower() in ("q", "quit"):
                return
            try:
                if line.strip():
                    yield result.past, _verdict(line, result, model)
                break
            except InputError as error:
                print_notice(f"  {error}")


def _verdict(answer: str, result: Result, model: ThreatModel) -> RulingDraft:
    letter, _, rest = answer.strip().partition(" ")
    rest = rest.strip()
    as_read = RulingDraft.agreeing_with(result.routing, model)
    match letter.lower(), bool(rest):
        case (("y" | "yes"), _) if not result.routing.failure:
            return replace(as_read, reason=rest)
        case "b", True:
            return RulingDraft(
                claims=tuple(property_at(model, line) for line in rest.replace(",", " ").split())
            )
        case "x", True:
            return RulingDraft(claims=(closing_claim_at(model, rest),))
        case "d", True:
            return RulingDraft(disposition=disposition_named(model, rest))
        case "c", True:
            return replace(as_read, standing=RulingKind.CONTESTED, reason=rest)
        case "a", True:
            return replace(as_read, standing=RulingKind.ACCEPTED, reason=rest)
    raise InputError(
        f"`{answer.strip()}` is not an answer here", remedy="Type a letter, and what follows it."
    )
