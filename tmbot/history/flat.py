"""The flat form: one JSON Lines file, with a report on each line."""

from collections.abc import Iterable

from tmbot.base import limits
from tmbot.base.errors import InputError, suggestion
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.base.text import fold
from tmbot.history.dataset import FILE, PastReport, date_in, tidy_report
from tmbot.history.kind import Kind

_OUTCOMES = {"vulnerability": Kind.VULNERABILITY, "rejected": Kind.CONTROL, "control": Kind.CONTROL}


def read_flat(records: Iterable[Record], file_name: str, outcome: str | None = None) -> list[PastReport]:
    """`outcome` is for a record that states none."""
    reports: dict[str, PastReport] = {}
    for record in records:
        add_once(reports, _report(record, file_name, outcome), record)
    return list(reports.values())


def add_once(reports: dict[str, PastReport], past: PastReport, record: Record) -> None:
    """A report that is listed twice would be counted twice."""
    if past.id.casefold() in reports:
        remedy = "Give each report an id of its own, or remove the repeat."
        raise InputError(f"the id `{past.id}` is used twice", place=record.place("id"), remedy=remedy)
    reports[past.id.casefold()] = past
    if len(reports) > limits.REPORTS:
        raise too_many(record.place())


def too_many(place: Place | str) -> InputError:
    problem = f"more than the limit of {limits.REPORTS:,} reports"
    return InputError(problem, place=place, remedy="Split the dataset.")


def _report(record: Record, file_name: str, otherwise: str | None) -> PastReport:
    report_id, outcome = record.text("id"), record.text("outcome", otherwise)
    if fold(outcome) not in _OUTCOMES:
        raise record.wrong("outcome", "`vulnerability` or `rejected`", suggestion(outcome, _OUTCOMES))
    if (date := record.text("date", "")) and not date_in(date):  # 01/02/2024 has two readings
        raise record.wrong("date", "a date like 2024-03-31", "Write the year first, or leave the date out.")
    return PastReport(
        report_id,
        _OUTCOMES[fold(outcome)],
        tidy_report(record.text("title", ""), record.text("body", "")),
        aliases=record.texts("aliases"),
        date=date_in(date),
        url=record.text("source_url", "") or record.text("url", ""),
        contested=record.flag("contested", False),
        source=FILE + file_name,
    )
