"""The flat form: a record for each report, with its fields under any of their usual names."""

from collections.abc import Iterable
from dataclasses import replace

from tmbot.base import limits
from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError, suggestion
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.base.text import fold
from tmbot.history.dataset import FILE, PastReport, date_in, tidy_report
from tmbot.history.kind import Kind
from tmbot.triage.reading import Report

OUTCOMES = {"vulnerability": Kind.VULNERABILITY, "rejected": Kind.CONTROL, "control": Kind.CONTROL}

_IDS = ("id", "ghsa_id", "report_id", "issue_key", "key", "number", "ticket")
_TITLES = ("title", "subject", "report_title", "headline", "summary")
_BODIES = ("description", "vulnerability_information", "details", "text", "content", "message", "report")
_FURTHER_PARTS = ("steps_to_reproduce", "proof_of_concept", "impact")
_DATES = ("date", "created_at", "created", "reported_at", "submitted_at")
_HACKERONE_OUTCOMES = {
    "resolved": Kind.VULNERABILITY,
    "informative": Kind.CONTROL,
    "notapplicable": Kind.CONTROL,
}
TEXT_NAMES = frozenset(map(fold, (*_TITLES, "body", *_BODIES)))


def has_text_field(record: Record) -> bool:
    return not TEXT_NAMES.isdisjoint(map(fold, record.fields))


def _is_hackerones(record: Record) -> bool:
    return "vulnerability_information" in record or "substate" in record


def hackerone_state(record: Record) -> str:
    return _first(record, ("substate", "state")) if _is_hackerones(record) and "outcome" not in record else ""


def outcome_of(record: Record, otherwise: Kind | None) -> Kind | None:
    """None for a report that HackerOne has as open, a duplicate or spam, which is no ruling on the flaw."""
    if state := hackerone_state(record):
        return _HACKERONE_OUTCOMES.get(fold(state))
    if otherwise and "outcome" not in record:
        return otherwise
    if fold(outcome := record.text("outcome")) not in OUTCOMES:
        raise record.wrong("outcome", "`vulnerability` or `rejected`", suggestion(outcome, OUTCOMES))
    return OUTCOMES[fold(outcome)]


def check_date(record: Record) -> None:
    if (date := record.text("date", "")) and not date_in(
        date.replace("/", "-")
    ):  # 01/02/2024 has two readings
        raise record.wrong("date", "a date like 2024-03-31", "Write the year first, or leave the date out.")


def stated_id(record: Record) -> str:
    return _first(record, _IDS)


def text_of(record: Record) -> Report:
    """As it is written: neither tidied nor cut."""
    title = _first(record, _TITLES)
    if body := record.text("body", ""):
        parts = [body]
    else:
        parts = [part for name in ("summary", *_BODIES) if (part := record.text(name, "")) != title]
    parts += [part for name in _FURTHER_PARTS if isinstance(part := record.at(name).raw, str)]
    return Report(title, "\n\n".join(dict.fromkeys(filter(None, parts))))


def read_report(record: Record, file_name: str, kind: Kind) -> PastReport:
    written = text_of(record)
    report = tidy_report(written.title, written.body)
    return PastReport(
        stated_id(record) or id_from_text(report),
        kind,
        replace(report, is_private=_is_private(record)),
        aliases=record.texts("aliases"),
        date=date_in(_first(record, _DATES).replace("/", "-")),
        url=_first(record, ("source_url", "html_url", "url")),
        contested=record.flag("contested", False),
        source=FILE + file_name,
    )


def id_from_text(report: Report) -> str:
    return f"report-{fingerprint(report.text)[:8]}"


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


def _is_private(record: Record) -> bool:
    """Whether it says so, or comes from where a report is private until it says otherwise."""
    if "ghsa_id" in record:
        return "published_at" not in record
    public, private = (str(record.at(name).raw).lower() for name in ("public", "private"))
    can_be_disclosed = _is_hackerones(record) or "disclosedat" in map(fold, record.fields)
    is_undisclosed = can_be_disclosed and "disclosed_at" not in record and public not in ("true", "yes")
    return is_undisclosed or public in ("false", "no") or private in ("true", "yes")


def _first(record: Record, names: Iterable[str]) -> str:
    return next(filter(None, (record.text(name, "").strip() for name in names)), "")
