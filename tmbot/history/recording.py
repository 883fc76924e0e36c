"""Making the readings that a dataset lacks, and no others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tmbot.base.files import write_file
from tmbot.base.progress import Progress
from tmbot.base.stored import locked
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.loading import load_local_dataset, readings_path
from tmbot.history.readings import StoredReading, digest_of, readings_json
from tmbot.history.replay import Known, blinded, by_report, known_of
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.llm_prompt import Listing, tag_of
from tmbot.triage.reading import Reading

if TYPE_CHECKING:
    from tmbot.triage.llm import LlmReader


@dataclass
class Recording:
    made: list[StoredReading] = field(default_factory=list)
    renewed: list[StoredReading] = field(default_factory=list)  # no new claim fits, so they hold as they were
    failures: dict[str, str] = field(default_factory=dict)  # by the report's id
    current: int = 0  # reports that needed nothing, having a reading or a ruling that holds
    textless: int = 0


def awaiting(model: ThreatModel, dataset: Dataset) -> list[Known]:
    """The reports on which tmbot would otherwise guess, in an order that says nothing of their outcome."""
    waiting = (known for known in known_of(model, dataset) if known.awaits_a_reading)
    return sorted(waiting, key=lambda known: digest_of(known.past.report))


def record(model: ThreatModel, dataset: Dataset, reader: "LlmReader", progress: Progress) -> Recording:
    waiting = awaiting(model, dataset)
    textless = sum(not past.report.text for past in dataset.reports)
    recording = Recording(current=len(dataset.reports) - len(waiting) - textless, textless=textless)
    unaffected = _unaffected(model, waiting, reader, progress)
    earlier = by_report(dataset, dataset.readings)
    to_read = []
    for known in waiting:
        if known.recorded and known.past.id in unaffected:
            was = earlier[known.past.id]
            renewed = to_store(known.past, known.recorded.reading, was.reader, model)
            recording.renewed.append(replace(renewed, truncated=was.truncated))
        else:
            to_read.append(known.past)
    readings = reader.read(model, list(map(blinded, to_read)), progress=progress)
    for past, reading in zip(to_read, readings, strict=True):
        if reading.failure:
            recording.failures[past.id] = reading.failure
        else:
            recording.made.append(to_store(past, reading, reader.identity.title, model))
    return recording


def to_store(past: PastReport, reading: Reading, reader: str, model: ThreatModel) -> StoredReading:
    shown = Listing.whole(model).claims
    citations = tuple(each for each in reading.citations if each.claim is None or tag_of(each.claim))
    digest = digest_of(blinded(past))
    return StoredReading(past.id, reader, digest, citations, shown, reading.no_flaw, reading.truncated)


def save(path: Path, readings: Iterable[StoredReading]) -> Path:
    """Adds them to the dataset at `path`. A reading quotes its report, so it goes when the report does."""
    file = readings_path(path)
    with locked(file.parent):
        dataset = load_local_dataset(path)
        kept = by_report(dataset, dataset.readings) | by_report(dataset, readings)
        if kept or dataset.readings:
            write_file(file, readings_json(kept.values()))
    return file


def _unaffected(
    model: ThreatModel, waiting: Sequence[Known], reader: "LlmReader", progress: Progress
) -> set[str]:
    """Of the readings that only lack some new claims, those whose reports none of the claims could fit."""
    groups: dict[frozenset[Claim], list[PastReport]] = defaultdict(list)
    for known in waiting:
        if known.recorded and not known.recorded.is_stale:
            groups[known.recorded.open_claims].append(known.past)
    unaffected = set()
    for new, reports in groups.items():
        if len(reports) > 1:  # one is as cheaply read again
            claims = [claim for claim in model.claims if claim in new]
            affected = reader.screen(claims, list(map(blinded, reports)), progress)
            unaffected |= {past.id for past in reports if blinded(past) not in affected}
    return unaffected
