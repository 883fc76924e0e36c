"""What an LLM or an agent made of past reports, and the file that keeps it."""

from collections.abc import Iterable
from dataclasses import dataclass

from tmbot.base.data import filled, parse_json, to_json
from tmbot.base.digest import fingerprint
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import FLAG, SOME_TEXT, TEXT, list_of, one_of
from tmbot.base.text import squeeze
from tmbot.history.claim_copies import Copier, FileWithCopies
from tmbot.model.claim import Claim
from tmbot.triage.reading import ClaimReading, Report, Stance

READINGS = "readings.json"
VERSION = 1


@dataclass(frozen=True)
class StoredReading:
    id: str
    reader: str  # who read it
    report_digest: str  # of the text that was read
    citations: tuple[ClaimReading, ...]  # their claims are among `weighed_against`
    weighed_against: tuple[Claim, ...]  # all that the reader was shown, background too
    no_flaw: str = ""
    truncated: bool = False  # the reader was shown only part of the model


def digest_of(report: Report) -> str:
    return fingerprint(squeeze(report.text))


class _Citation(Record, closed=True):
    stance = required(one_of(Stance))
    claim = optional(TEXT, about="A key of `claims`.")
    claim_quote = optional(TEXT)
    report_quote = optional(TEXT)
    why = optional(TEXT)


class _Reading(Record, closed=True):
    id = required(SOME_TEXT, about="The report's.")
    reader = required(SOME_TEXT, about="Who read it.")
    report_digest = required(SOME_TEXT, about="Of the text that was read.")
    citations = optional(list_of(nested(_Citation)), about="Their quotations are checked again at each use.")
    no_flaw = optional(TEXT)
    truncated = optional(FLAG, about="The reader was shown only part of the model.")
    weighed_against = required(SOME_TEXT, about="A key of `models`.")


class ReadingsFile(FileWithCopies, closed=True):
    version = FormatVersion(VERSION, is_required=True)
    readings = required(list_of(nested(_Reading)))

    remedy = "Restore the file, or remove it and run `tmbot history read` again."


def parse_readings(text: str, path: str) -> tuple[StoredReading, ...]:
    file = ReadingsFile(parse_json(text, path))
    readings: dict[str, StoredReading] = {}
    for record in file.readings:
        if record.id.casefold() in readings:
            record.refuse("id", f"a second reading of `{record.id}`", "Keep one of them.")
        copy = record.at("weighed_against")
        citations = tuple(
            ClaimReading(
                each.stance,
                file.cited(each.claim, copy, each.at("claim")) if each.claim else None,
                each.claim_quote,
                each.report_quote,
                each.why,
            )
            for each in record.citations
        )
        readings[record.id.casefold()] = StoredReading(
            record.id,
            record.reader,
            record.report_digest,
            citations,
            file.weighed_against(copy),
            record.no_flaw,
            record.truncated,
        )
    return tuple(readings.values())


def readings_json(readings: Iterable[StoredReading]) -> str:
    copier, entries = Copier(), []
    for reading in sorted(readings, key=lambda reading: reading.id):
        copy = copier.name(reading.weighed_against)
        entry = {
            "id": reading.id,
            "reader": reading.reader,
            "report_digest": reading.report_digest,
            "citations": [
                filled(each._asdict() | {"claim": each.claim and copier.key(each.claim)})
                for each in reading.citations
            ],
            "no_flaw": reading.no_flaw,
            "truncated": reading.truncated,
            "weighed_against": copy,
        }
        entries.append(filled(entry))
    return to_json({"version": VERSION, "readings": entries, **copier.as_json()})
