"""From the sheets that come back to the adjudicator's sheet, and then to the manifest."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import combinations
from typing import Any, Generic, TypeVar

from tmbot.base.errors import InputError
from tmbot.base.shapes import SOME_TEXT, Fault
from tmbot.holdout.answered_sheet import (
    LABEL,
    LABELS,
    REASONS,
    AnsweredSheet,
    Declarations,
    ReviewerDeclarations,
    Seat,
)
from tmbot.holdout.artifact import FileRole, header
from tmbot.holdout.breaches import refuse_breaches
from tmbot.holdout.cases import FrozenCase, opaque_id
from tmbot.holdout.labels_file import COMPLETE, Labeller, OwnAdjudicator, OwnReviewer
from tmbot.holdout.manifest import Manifest, is_same_name, latest_day
from tmbot.holdout.sheets import BlankSheet, adjudicator_sheet, stamp_of

Asked = TypeVar("Asked", bound=Declarations)

_UNUSABLE = "the sheets cannot be merged"
_REASON = SOME_TEXT.described("your reason, in the column Reason")


@dataclass(frozen=True)
class Labelling(Generic[Asked]):
    """What one person answered. A report goes by its id in the sheet."""

    seat: Seat
    person: Asked
    labels: Mapping[str, str]
    as_written: Mapping[str, str]
    reasons: Mapping[str, str]

    @classmethod
    def read(
        cls, sheet: AnsweredSheet, kind: type[Asked], reports: Sequence[str], faults: list[Fault]
    ) -> "Labelling[Asked]":
        answers = sheet.answers(kind, dict.fromkeys(reports), faults)
        labels, reasons = answers.record(LABELS), answers.record(REASONS)
        for name in reports if sheet.seat is Seat.ADJUDICATOR else ():
            reasons.get(name, _REASON)
        read = {name: labels.get(name, LABEL) for name in reports}
        return cls(sheet.seat, kind(answers.whole), read, labels.fields, reasons.fields)

    def opinion(self, report: str) -> str:
        return "\n\n".join(filter(None, (self.labels[report], self.reasons[report])))

    def as_json(self, kind: type[Labeller], ids: Mapping[str, str]) -> dict[str, Any]:
        """`ids` has the id in the sheet for each id in the manifest."""
        person = self.person
        declared = {
            "name": person.name,
            "organization": person.organization,
            "implemented_detectors": person.contributor,
            "contributor": person.contributor,
            "conflicts": person.conflicts,
        }
        by_report = {"labels": self.labels, "labels_as_written": self.as_written, "reasons": self.reasons}
        return {kind.key_of(name): value for name, value in declared.items()} | {
            key: {name: given[row] for name, row in ids.items() if given.get(row)}
            for key, given in by_report.items()
        }


@dataclass(frozen=True)
class Reviewed:
    """Both reviewers' labels, before the adjudicator's."""

    template: Manifest
    cases: Sequence[FrozenCase]
    first: Labelling[ReviewerDeclarations]
    second: Labelling[ReviewerDeclarations]
    finished: Mapping[Seat, date | None]

    @cached_property
    def disagreements(self) -> list[str]:
        return [name for name, label in self.first.labels.items() if label != self.second.labels[name]]

    @cached_property
    def stamp(self) -> str:
        return stamp_of(self.cases, self.first.labels, self.second.labels)

    def sheet_to_settle(self) -> BlankSheet:
        opinions = {
            name: (self.first.opinion(name), self.second.opinion(name)) for name in self.disagreements
        }
        return adjudicator_sheet(self.cases, self.stamp, opinions)

    def manifest(self, sheet: AnsweredSheet) -> dict[str, Any]:
        if sheet.stamp != self.stamp:
            problem = "the reviewers' labels or the cases have changed since this sheet was made"
            raise InputError(problem, place=sheet.path, remedy="Merge the sheets that it was made from.")
        _refuse_untouched(sheet)
        faults = self.template.breaches_besides_labels
        settled = Labelling.read(sheet, Declarations, self.disagreements, faults)
        _check_independence([self.first, self.second, settled])
        refuse_breaches(faults, _UNUSABLE)
        manifest: dict[str, Any] = deepcopy(self.template.file.fields)
        manifest |= header(FileRole.LABELS, 2) | {"status": COMPLETE}
        for record, case in zip(manifest["cases"], self.cases, strict=True):
            record |= self._labels_of(case, settled)
        return manifest

    def _labels_of(self, case: FrozenCase, settled: Labelling[Declarations]) -> dict[str, object]:
        ids = {name: opaque_id(case.id, report) for name, report in case.reports.items()}
        first, second = (
            {"expertise_class": each.person.expertise, "labels_frozen_at": str(self.finished[each.seat])}
            | each.as_json(OwnReviewer, ids)
            for each in (self.first, self.second)
        )
        consensus = settled.as_json(OwnAdjudicator, ids)
        reason = (
            "Each disagreement has its own, under `reasons`."
            if consensus["labels"]
            else "The reviewers agreed."
        )
        consensus |= {"labels": first["labels"] | consensus["labels"], "adjudication_reason": reason}
        return {"annotator_a": first, "annotator_b": second, "consensus": consensus}


def by_seat(sheets: Iterable[AnsweredSheet]) -> dict[Seat, AnsweredSheet]:
    """The blank that was handed out may lie beside its answered copy."""
    seated: dict[Seat, AnsweredSheet] = {}
    for sheet in sorted(sheets, key=lambda sheet: sheet.is_untouched):
        earlier = seated.setdefault(sheet.seat, sheet)
        if earlier is not sheet and not sheet.is_untouched:
            problem = f"{earlier.path} is also the sheet of {sheet.seat}"
            raise InputError(problem, place=sheet.path, remedy="Give one for each person, each their own.")
    return seated


def read_reviews(template: Manifest, sheets: Mapping[Seat, AnsweredSheet]) -> Reviewed:
    cases = template.frozen_cases()
    reports = [opaque_id(case.id, report) for case in cases for report in case.reports.values()]
    faults: list[Fault] = []
    first, second = (
        Labelling.read(_returned(sheets, seat, stamp_of(cases)), ReviewerDeclarations, reports, faults)
        for seat in (Seat.FIRST, Seat.SECOND)
    )
    _check_independence([first, second])
    span = max(case.frozen_at or date.min for case in template.file.cases), latest_day(datetime.now(UTC))
    finished = {each.seat: each.person.finished_between(*span) for each in (first, second)}
    refuse_breaches(faults, _UNUSABLE)
    return Reviewed(template, cases, first, second, finished)


def _returned(sheets: Mapping[Seat, AnsweredSheet], seat: Seat, stamp: str) -> AnsweredSheet:
    if not (sheet := sheets.get(seat)):
        raise InputError(f"none of these is the sheet of {seat}", remedy="Give both reviewers' sheets.")
    _refuse_untouched(sheet)
    if sheet.stamp != stamp:
        problem = "this sheet was made from other cases: a repository, a commit or a report differs"
        raise InputError(problem, place=sheet.path, remedy="Give the template that it was made from.")
    return sheet


def _refuse_untouched(sheet: AnsweredSheet) -> None:
    if sheet.is_untouched:
        raise InputError("it has no answers yet", place=sheet.path, remedy="Give the copy that came back.")


def _check_independence(labellings: Sequence[Labelling[Any]]) -> None:
    for earlier, later in combinations(labellings, 2):
        for key in ("name", "organization"):
            if is_same_name(given := getattr(later.person, key), getattr(earlier.person, key)):
                later.person.refuse(
                    key, f"`{given}` is also the {key} of {earlier.seat}", "They must differ."
                )
