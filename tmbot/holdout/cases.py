"""The frozen cases without their labels, which is all that a reviewer or a predictor gets to see."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tmbot.base.digest import fingerprint
from tmbot.base.records import Record, nested, required
from tmbot.base.shapes import SOME_TEXT, Fault, constant, list_of
from tmbot.base.text import fold
from tmbot.github.repository import Repository
from tmbot.holdout.artifact import CASES, Artifact, BoundFile, CaseSource, digest_of, header
from tmbot.holdout.breaches import refuse_breaches, refuse_repeats
from tmbot.holdout.task import DISPOSITIONS, PACK_NAMES, Task
from tmbot.triage.reading import Report


class ReportRecord(Record, closed=True):
    id = required(SOME_TEXT)
    title = required(SOME_TEXT)
    body = required(SOME_TEXT)


class CaseWithReports(CaseSource, closed=True):
    reports = required(list_of(nested(ReportRecord), filled=True))


class CasesFile(BoundFile, closed=True):
    """Closed throughout, so that a blind copy has no place for a label."""

    kind = required(constant(f"holdout-{CASES}"))
    cases = required(list_of(nested(CaseWithReports), filled=True))


@dataclass(frozen=True)
class FrozenCase:
    id: str
    repository: str
    commit: str
    reports: Mapping[str, Report]  # by id; none in the packs task
    task: Task = DISPOSITIONS

    @property
    def items(self) -> tuple[str, ...]:
        """What gets a label."""
        return tuple(self.reports) if self.task is DISPOSITIONS else PACK_NAMES

    @property
    def reports_digest(self) -> str:
        texts = sorted((name, report.title, report.body) for name, report in self.reports.items())
        return digest_of(json.dumps(texts))

    def as_json(self) -> dict[str, object]:
        reports = [
            {"id": name, "title": each.title, "body": each.body} for name, each in self.reports.items()
        ]
        return {"id": self.id, "repository": self.repository, "commit": self.commit, "reports": reports}


@dataclass(frozen=True)
class BlindCopy:
    labels_digest: str  # empty before labelling
    cases: tuple[FrozenCase, ...]

    def as_json(self) -> dict[str, object]:
        return {**bound_header(CASES, self.labels_digest), "cases": [case.as_json() for case in self.cases]}


def bound_header(kind: str, labels_digest: str) -> dict[str, object]:
    """Version 1 of a blind copy or of predictions always names its labels."""
    return header(kind) | {"labels_digest": labels_digest} if labels_digest else header(kind, version=2)


def opaque_id(case: str, report: Report) -> str:
    """It tells nothing of the report, and no spreadsheet takes it for a number or a date."""
    return f"r-{fingerprint(case, report.text)[:10]}"


def read_blind_copy(artifact: Artifact) -> BlindCopy:
    breaches: list[Fault] = []
    file = CasesFile(artifact.data, breaches)
    copy = BlindCopy(file.named_labels(), frozen_cases(file.cases, artifact.task))
    refuse_breaches(breaches, "the cases cannot be used")
    return copy


def frozen_cases(records: Sequence[CaseSource], task: Task) -> tuple[FrozenCase, ...]:
    refuse_repeats("id", ((case, case.id) for case in records), "id")
    sources = (
        (case, case.commit and (Repository.parse(case.repository.lower()), case.commit)) for case in records
    )
    refuse_repeats("commit", sources, "repository and commit")
    return tuple(FrozenCase(case.id, case.repository, case.commit, _reports(case), task) for case in records)


def _reports(case: CaseSource) -> dict[str, Report]:
    records = case.reports if isinstance(case, CaseWithReports) else ()
    pairs = [(record, Report(record.title, record.body)) for record in records]
    refuse_repeats("id", ((record, record.id) for record in records), "id")
    refuse_repeats("body", ((record, fold(report.text)) for record, report in pairs), "text")
    return {record.id: report for record, report in pairs if record.id}
