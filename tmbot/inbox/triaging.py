"""Routing an inbox, and looking up what a maintainer would want beside each routing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tmbot.base.certainty import Certainty
from tmbot.base.errors import InputError
from tmbot.base.target import Target
from tmbot.config import HISTORY_FOLDER, read_config
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.loading import load_dataset
from tmbot.inbox.arrivals import Inbox
from tmbot.inbox.facts import ReportFacts, look_up
from tmbot.inbox.pointers import Pointer, Pointers
from tmbot.inbox.questions import Questioner, ReporterQuestion
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.reading import Match, Reading
from tmbot.triage.reply import draft_reply
from tmbot.triage.router import Routing, route

GROUPS = ("may be a vulnerability", "could not be read", "needs a decision", "a claim closes it")


@dataclass(frozen=True)
class Triaged:
    id: str
    title: str
    routing: Routing
    facts: ReportFacts
    reply: str = ""
    nearest: tuple[Match, ...] = ()  # by their words, where the reader named no claim
    similar: tuple[Pointer, ...] = ()
    named: tuple[Pointer, ...] = ()
    questions: tuple[ReporterQuestion, ...] = ()

    @property
    def bearings(self) -> dict[str, tuple[Match, ...]]:
        """The claims that bear on it, the closest first."""
        routing = self.routing
        return {
            "applies": tuple(dict.fromkeys(filter(None, (routing.match, routing.backing)))),
            "exception_holds": routing.exception_holds,
            "repository": self.facts.evidence,
            "exposed_to": routing.exposed_to,
            "near": self.nearest,
        }

    @property
    def claims(self) -> list[Claim]:
        return [match.claim for matches in self.bearings.values() for match in matches]

    @property
    def group(self) -> str:
        """A close that rests on a guess still needs a decision."""
        real, unread, undecided, closed = GROUPS
        if self.routing.failure:
            return unread
        if self.routing.disposition is Disposition.VALID:
            return real
        return closed if self.routing.closes and not self.routing.rests_on_a_guess else undecided


class Triage(NamedTuple):
    model: ThreatModel
    reader: str
    origin: str
    reports: tuple[Triaged, ...]  # the most pressing first
    notes: tuple[str, ...]
    is_list: bool


def history_of(target: Target) -> Dataset:
    """The project's past reports. They only point, so one that cannot be read costs a note."""
    entries = [entry for entry in read_config(target.tree).models if target.file in ("", entry.path)]
    path = entries[0].history if entries else HISTORY_FOLDER
    try:
        if target.tree.is_file(path) or target.tree.is_folder(path):
            return replace(load_dataset(target.tree, path), notes=())
    except InputError as error:
        return Dataset((), path, notes=(f"Past reports were not compared: {error}",))
    return Dataset((), path)


def triage(
    target: Target,
    model: ThreatModel,
    inbox: Inbox,
    readings: Sequence[tuple[PastReport, Reading]],
    reader: str,
    history: Dataset,
) -> Triage:
    """`readings` are of the reports that are wanted. Duplicates are looked for in the whole inbox."""
    pointers, questioner = Pointers(model, inbox.reports, history), Questioner(model)
    positions = {past.id: position for position, past in enumerate(inbox.reports)}
    all_facts = look_up(target.tree, model, [past.report for past, _ in readings])
    rows = []
    for (past, reading), facts in zip(readings, all_facts, strict=True):
        routing = _with_doubt(route(model, reading), facts)
        similar, named = pointers.similar_to(positions[past.id]), pointers.named_by(past)
        row = Triaged(past.id, past.report.title, routing, facts, similar=tuple(similar), named=tuple(named))
        if not routing.claim:
            near = (claim for claim in questioner.nearest(past.report) if claim not in row.claims)
            row = replace(row, nearest=tuple(Match(claim, "It has words in common.") for claim in near))
        if row.group != GROUPS[-1]:
            remote = [match.claim for match in row.nearest[1:]]
            questions = questioner.questions(past.report, row.claims, routing.to_check, remote)
            row = replace(row, questions=tuple(questions))
        rows.append(replace(row, reply=draft_reply(model, routing, [each.text for each in row.questions])))
    rows += [
        Triaged(each.id, each.title, Routing(None, failure=str(each.error)), ReportFacts())
        for each in inbox.unreadable
    ]
    notes = (*inbox.notes, *history.notes)
    return Triage(model, reader, inbox.origin, tuple(sorted(rows, key=_urgency)), notes, inbox.is_list)


def _with_doubt(routing: Routing, facts: ReportFacts) -> Routing:
    if routing.disposition is not Disposition.UNSUPPORTED_COMPONENT or not facts.doubt:
        return routing
    note = f"Check this close: the report also names {facts.doubt[0]}, which lives in no excluded folder."
    return replace(routing, notes=(*routing.notes, note))


def _urgency(row: Triaged) -> tuple[int, bool, bool, bool, bool]:
    routing = row.routing
    is_guess = routing.certainty is Certainty.GUESSED
    return GROUPS.index(row.group), routing.closes, bool(routing.status), not routing.backing, is_guess
