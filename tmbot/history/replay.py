"""Routing a project's past reports through its model, as if they had arrived today."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tmbot.base.errors import StageError
from tmbot.base.progress import Progress, silent
from tmbot.base.text import counted, shorten
from tmbot.history.ageing import AgedReading, aged
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.readings import StoredReading
from tmbot.history.recall import AppliedRuling, Changes, joined, recall
from tmbot.history.rulings import StoredRuling
from tmbot.history.score import HistoryScore, Result, RulingState
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reader, Reading, Report
from tmbot.triage.router import Routing, route

NO_TEXT = "the dataset has no text for this report"

ADVISORY_ID = re.compile(r"\b(?:CVE-[0-9]{4}-[0-9]{4,}|GHSA(?:-[0-9a-z]{4}){3})\b", re.IGNORECASE)
_ID_LIKE = re.compile(r"\w+(?:-\w+)*")
_MASK = "[CVE]"
_FEWEST_FOR_A_PATTERN = 3


_Stored = TypeVar("_Stored", bound=StoredRuling | StoredReading)


@dataclass(frozen=True)
class Known:
    """What is settled about a report before any reader is asked: by a ruling, and below it by a reading."""

    past: PastReport
    ruling: AppliedRuling
    recorded: AgedReading | None
    has_reading: bool  # even one that is now worth nothing

    @property
    def open_claims(self) -> frozenset[Claim] | None:
        """Those that neither has weighed; None for all."""
        ruled = self.ruling.open_claims
        if self.recorded is None:
            return ruled
        return self.recorded.open_claims if ruled is None else ruled & self.recorded.open_claims

    @property
    def needs_reader(self) -> bool:
        return self.open_claims != frozenset()

    @property
    def awaits_a_reading(self) -> bool:
        is_stale = bool(self.recorded and self.recorded.is_stale and self.ruling.needs_reader)
        return bool(self.past.report.text) and (self.needs_reader or is_stale)

    def reading(self, fresh: Reading | None, model: ThreatModel) -> Reading:
        if self.needs_reader and fresh is None:
            return Reading(failure=NO_TEXT)
        if self.recorded:
            kept = self.recorded.reading
            fresh = joined(kept, self.recorded.open_claims, fresh, model) if fresh else kept
        if fresh and self.ruling.needs_reader:
            return joined(self.ruling.reading, self.ruling.open_claims, fresh, model)
        return self.ruling.reading


def replay(
    model: ThreatModel,
    dataset: Dataset,
    reader: Reader,
    *,
    cry_wolf_threshold: float | None = None,
    repeat: int = 0,
    progress: Progress = silent,
) -> HistoryScore:
    score = HistoryScore(
        reader=reader.name,
        can_back=bool(model.properties),
        can_close=bool(model.closing_claims),
        origin=dataset.origin,
        verified=dataset.verified,
        cry_wolf_threshold=cry_wolf_threshold,
        notes=dataset.remarks,
        project=dataset.spec.project,
    )
    if not dataset.reports:
        return score._replace(skipped=dataset.incomplete or f"there are no advisories in {dataset.origin}")
    known = known_of(model, dataset)
    asked = {index: each for index, each in enumerate(known) if each.needs_reader and each.past.report.text}
    fresh = _ask(model, reader, asked, repeat, progress)
    named = ids_in(model.text)
    results = tuple(_result(model, each, fresh.get(index), named) for index, each in enumerate(known))
    constant = constant_answer(results)
    return score._replace(
        results=results,
        notes=(*dataset.remarks, *_notes(dataset, results), *constant),
        is_constant=bool(constant),
        error=_error([results[index] for index in asked]),
        tokens=sum(reading.tokens for reading in fresh.values()),
    )


def known_of(model: ThreatModel, dataset: Dataset) -> list[Known]:
    rulings, readings = by_report(dataset, dataset.rulings), by_report(dataset, dataset.readings)
    changes: dict[int, Changes] = {}  # by identity: many share their copy of the model, and it is long

    def since(stored: StoredRuling | StoredReading) -> Changes:
        if (key := id(stored.weighed_against)) not in changes:
            changes[key] = Changes.since(stored.weighed_against, model)
        return changes[key]

    def known(past: PastReport) -> Known:
        ruling, reading = rulings.get(past.id), readings.get(past.id)
        return Known(
            past,
            recall(ruling, past.report, since(ruling)) if ruling else AppliedRuling(),
            aged(reading, blinded(past), since(reading)) if reading else None,
            has_reading=reading is not None,
        )

    return list(map(known, dataset.reports))


def blinded(past: PastReport) -> Report:
    return without_ids(past.report, frozenset(filter(_is_distinctive, past.ids)))


def without_ids(report: Report, own: frozenset[str] = frozenset()) -> Report:
    """An advisory's id would tell a reader how the report ended."""

    def mask(text: str) -> str:
        text = ADVISORY_ID.sub(_MASK, text)
        if any(name in text.casefold() for name in own):
            return _ID_LIKE.sub(lambda word: _MASK if word[0].casefold() in own else word[0], text)
        return text

    return replace(report, title=mask(report.title), body=mask(report.body))


def constant_answer(results: Sequence[Result]) -> list[str]:
    """A warning if the reader said the same of everything, which scores well and shows nothing."""
    answered = [result for result in results if not (result.routing.failure or result.ruling_state)]
    routings = [result.routing for result in answered]
    mixed = len({result.past.kind for result in answered}) > 1
    # With vulnerabilities alone, VALID each time is the right answer if the claims that it cites differ.
    answers = {(routing.label, None if mixed else routing.claim) for routing in routings}
    if len(answers) != 1 or len(answered) < (2 if mixed else _FEWEST_FOR_A_PATTERN):
        return []
    return [constant_answer_note(routings[0].label, len(answered))]


def constant_answer_note(label: str, reports: int) -> str:
    return (
        f"The reader gave one constant answer, {label}, for all {reports} reports that it read. "
        "These rates do not show that it can tell reports apart."
    )


def by_report(dataset: Dataset, stored: Iterable[_Stored]) -> dict[str, _Stored]:
    """By the report's id. A ruling or a reading stays with a report that has since been given another id."""
    by_id = {each.id.casefold(): each for each in stored}
    return {
        past.id: by_id[name]
        for past in dataset.reports
        for name in (*sorted(past.ids), past.id.casefold())
        if name in by_id
    }


def _ask(
    model: ThreatModel,
    reader: Reader,
    asked: Mapping[int, Known],
    repeat: int,
    progress: Progress,
) -> dict[int, Reading]:
    batches: dict[frozenset[Claim] | None, list[int]] = {}
    for index, known in asked.items():
        batches.setdefault(known.open_claims, []).append(index)
    readings: dict[int, Reading] = {}
    for open_claims, indexes in batches.items():
        # In the dataset's order, a report's position would tell a vulnerability from its controls.
        shown = {index: blinded(asked[index].past) for index in indexes}
        indexes.sort(key=lambda index: shown[index].text)
        reports = [shown[index] for index in indexes]
        try:
            batch = reader.read(_showing(model, open_claims), reports, repeat=repeat, progress=progress)
        except StageError as error:
            batch = [Reading(failure=str(error))] * len(reports)
        readings.update(zip(indexes, batch, strict=True))
    return readings


def _showing(model: ThreatModel, open_claims: frozenset[Claim] | None) -> ThreatModel:
    """The model less the closing claims that were overruled, which could crowd a new one out of a reading."""
    if open_claims is None:
        return model
    shown = (claim for claim in model.claims if not claim.closes or claim in open_claims)
    return model._replace(claims=tuple(shown))


def _result(model: ThreatModel, known: Known, fresh: Reading | None, named: set[str]) -> Result:
    past, ruling, reading = known.past, known.ruling, known.reading(fresh, model)
    routing = route(model, reading)
    if reading.bare_label and not routing.failure:
        routing = replace(
            routing,
            exposed_to=route(model, replace(reading, bare_label="")).exposed_to,
            uncited=reading.bare_label != ruling.reading.bare_label,  # a maintainer owes no citation
        )
    state, note = ruling.ruling_state, ruling.note
    if state is RulingState.RATIFIED and _is_overtaken(route(model, ruling.reading), routing):
        state, note = RulingState.STALE, "It is now routed by a claim that is new or wider since the ruling."
    return Result(
        past,
        routing,
        state,
        note,
        named_in_model=not named.isdisjoint(past.ids),
        read_by=known.recorded.reader if known.recorded and ruling.needs_reader else "",
        reading_is_outdated=known.has_reading and known.awaits_a_reading,
    )


def _is_overtaken(remembered: Routing, now: Routing) -> bool:
    return not now.failure and (remembered.disposition, remembered.claim) != (now.disposition, now.claim)


def ids_in(text: str) -> set[str]:
    words = (*_ID_LIKE.findall(text), *ADVISORY_ID.findall(text))
    return {word.casefold() for word in words if _is_distinctive(word)}


def _is_distinctive(name: str) -> bool:
    """Whether an id could not also be an ordinary word or number."""
    is_numbered = "-" in name and name[0].isalpha() and sum(map(str.isdigit, name)) >= 3
    return is_numbered or name.upper().startswith("GHSA-")


def _notes(dataset: Dataset, results: Sequence[Result]) -> Iterator[str]:
    if textless := [result.past.id for result in results if result.routing.failure == NO_TEXT]:
        yield (
            f"Unscored for want of text: {counted(len(textless), 'report')} ({_listed(textless)}). "
            "`tmbot history fetch` gets it."
        )
    if outdated := [result.past.id for result in results if result.reading_is_outdated]:
        yield (
            f"The model or the report has changed since {counted(len(outdated), 'recorded reading')} "
            f"({_listed(outdated)}). `tmbot history read` renews them."
        )
    known = {name for past in dataset.reports for name in past.ids}
    if orphans := [ruling.id for ruling in dataset.rulings if ruling.id.casefold() not in known]:
        yield f"The dataset has no report for {counted(len(orphans), 'ruling')} ({_listed(orphans)})."


def _error(read: Sequence[Result]) -> str:
    """A report that is set aside counts in no rate, so failing to read it costs nothing."""
    counting = [result for result in read if not result.is_set_aside]
    if not (failed := [result for result in counting if result.routing.failure]):
        return ""
    share = f"{len(failed)} of {counted(len(counting), 'report')}"
    return f"the reader failed on {share}: {failed[0].routing.failure}"


def _listed(ids: Sequence[str]) -> str:
    return shorten(", ".join(ids), 120)
