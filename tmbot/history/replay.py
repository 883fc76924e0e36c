"""Routing a project's past reports through its model, as if they had arrived today."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tmbot.base.errors import StageError
from tmbot.base.progress import Progress, silent
from tmbot.base.text import counted, shorten
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.recall import AppliedRuling, Changes, recall
from tmbot.history.rulings import StoredRuling
from tmbot.history.score import HistoryScore, Result, RulingState
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.reading import Reader, Reading, Report
from tmbot.triage.router import Routing, route

NO_TEXT = "the dataset has no text for this report"

_ADVISORY_ID = re.compile(r"\b(?:CVE-[0-9]{4}-[0-9]{4,}|GHSA(?:-[0-9a-z]{4}){3})\b", re.IGNORECASE)
_ID_LIKE = re.compile(r"\w+(?:-\w+)*")
_MASK = "[CVE]"
_FEWEST_FOR_A_PATTERN = 3


@dataclass(frozen=True)
class _Question:
    """What the reader is asked about one report."""

    report: Report
    open_claims: frozenset[Claim] | None  # those that no ruling has settled; None for all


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
        origin=dataset.origin,
        verified=dataset.verified,
        cry_wolf_threshold=cry_wolf_threshold,
        notes=dataset.remarks,
        project=dataset.spec.project,
    )
    if not dataset.reports:
        return score._replace(skipped=dataset.incomplete or f"there are no advisories in {dataset.origin}")
    recalled = list(zip(dataset.reports, _applied_rulings(model, dataset), strict=True))
    asked = {
        index: _Question(blinded(past), applied.open_claims)
        for index, (past, applied) in enumerate(recalled)
        if applied.needs_reader and past.report.text
    }
    fresh = _ask(model, reader, asked, repeat, progress)
    named = _ids_in(model.text)
    results = tuple(
        _result(model, past, applied, fresh.get(index), named)
        for index, (past, applied) in enumerate(recalled)
    )
    unaided = [results[index] for index, question in asked.items() if question.open_claims is None]
    constant = constant_answer(unaided)
    return score._replace(
        results=results,
        notes=(*dataset.remarks, *_notes(dataset, results), *constant),
        is_constant=bool(constant),
        error=_error([results[index] for index in asked]),
    )


def blinded(past: PastReport) -> Report:
    return without_ids(past.report, frozenset(filter(_is_distinctive, past.ids)))


def without_ids(report: Report, own: frozenset[str] = frozenset()) -> Report:
    """An advisory's id would tell a reader how the report ended."""

    def mask(text: str) -> str:
        text = _ADVISORY_ID.sub(_MASK, text)
        if any(name in text.casefold() for name in own):
            return _ID_LIKE.sub(lambda word: _MASK if word[0].casefold() in own else word[0], text)
        return text

    return Report(mask(report.title), mask(report.body))


def constant_answer(results: Sequence[Result]) -> list[str]:
    """A warning if the reader said the same of everything, which scores well and shows nothing."""
    answered = [result for result in results if not result.routing.failure]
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


def rulings_by_report(dataset: Dataset) -> dict[str, StoredRuling]:
    """By the report's id. A ruling stays with a report that has since been given another id."""
    by_id = {ruling.id.casefold(): ruling for ruling in dataset.rulings}
    return {
        past.id: by_id[name]
        for past in dataset.reports
        for name in (*sorted(past.ids), past.id.casefold())
        if name in by_id
    }


def _applied_rulings(model: ThreatModel, dataset: Dataset) -> Iterator[AppliedRuling]:
    rulings = rulings_by_report(dataset)
    changes: dict[int, Changes] = {}  # by identity: rulings share their copy of the model, and it is long
    for past in dataset.reports:
        if ruling := rulings.get(past.id):
            if (key := id(ruling.weighed_against)) not in changes:
                changes[key] = Changes.since(ruling.weighed_against, model)
            yield recall(ruling, past.report, changes[key])
        else:
            yield AppliedRuling()


def _ask(
    model: ThreatModel,
    reader: Reader,
    asked: Mapping[int, _Question],
    repeat: int,
    progress: Progress,
) -> dict[int, Reading]:
    batches: dict[frozenset[Claim] | None, list[int]] = {}
    for index, question in asked.items():
        batches.setdefault(question.open_claims, []).append(index)
    readings: dict[int, Reading] = {}
    for open_claims, indexes in batches.items():
        # In the dataset's order, a report's position would tell a vulnerability from its controls.
        indexes.sort(key=lambda index: asked[index].report.text)
        reports = [asked[index].report for index in indexes]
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
    return replace(model, claims=tuple(shown))


def _result(
    model: ThreatModel, past: PastReport, applied: AppliedRuling, fresh: Reading | None, named: set[str]
) -> Result:
    if fresh:
        reading = applied.joined_with(fresh, model)
    else:
        reading = Reading(failure=NO_TEXT) if applied.needs_reader else applied.reading
    routing = route(model, reading)
    if reading.bare_label and not routing.failure:
        routing = replace(routing, exposed_to=route(model, replace(reading, bare_label="")).exposed_to)
    ruling_state, note = applied.ruling_state, applied.note
    if ruling_state is RulingState.RATIFIED and _is_overtaken(route(model, applied.reading), routing):
        ruling_state, note = (
            RulingState.STALE,
            "It is now routed by a claim that is new or wider since the ruling.",
        )
    return Result(past, routing, ruling_state, note, named_in_model=not named.isdisjoint(past.ids))


def _is_overtaken(remembered: Routing, now: Routing) -> bool:
    return not now.failure and (remembered.disposition, remembered.claim) != (now.disposition, now.claim)


def _ids_in(text: str) -> set[str]:
    words = (*_ID_LIKE.findall(text), *_ADVISORY_ID.findall(text))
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
