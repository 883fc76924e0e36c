"""A manifest to fill in. Its blanks are breaches, so `review` lists what is still to do."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError
from tmbot.base.target import Target, tree_at
from tmbot.base.text import counted, fold, shorten
from tmbot.github.repository import PUBLIC_HOST, Repository
from tmbot.history.dataset import Dataset
from tmbot.history.importing import fit_to_commit
from tmbot.history.replay import blinded
from tmbot.holdout.artifact import FileRole, header
from tmbot.holdout.cases import FrozenCase, opaque_id
from tmbot.holdout.labels_file import TEMPLATE, Adjudicator, Labeller, OwnAdjudicator, OwnReviewer, Reviewer
from tmbot.holdout.predict import model_of
from tmbot.holdout.predicted_case import SupportClass
from tmbot.holdout.task import CONTEXTSEC_LABELS, DISPOSITIONS, Task
from tmbot.triage.reading import Report

_DAY = "YYYY-MM-DD"
_PRIVATE = (
    "Some reports come from a private source. Their text is in the labels, less mail addresses: "
    "read it before you commit or publish them."
)
_LICENCE = re.compile(r"(?i)(licen[sc]e|copying)(\.(md|txt|rst))?")


@dataclass(frozen=True)
class CaseOrigin:
    """The repository that a case's reports were sent to, as it stands now."""

    repository: str = ""
    commit: str = ""
    licence_url: str = ""
    support: SupportClass | None = None  # None if no repository was named
    obstacle: str = "no repository is named for it, so its model was not read; name one with --model"

    @classmethod
    def of(cls, target: Target) -> "CaseOrigin":
        """Its model is read from the commit, as `predict` will read it."""
        revision = target.tree.revision
        commit = revision.commit if revision and not revision.prefix else ""
        tree = tree_at(target.tree, commit) if commit else target.tree
        found = Repository.parse(target.repository_url(), host="")
        url = f"https://{PUBLIC_HOST}/{found}" if found and found.host == PUBLIC_HOST else ""
        licence = next(filter(_LICENCE.fullmatch, sorted(tree.paths)), "") if url and commit else ""
        try:
            model = model_of(tree)
            support = SupportClass.of(model.dialect)
            obstacle = "" if support is SupportClass.SUPPORTED else f"{model.path} is a {model.dialect} model"
        except InputError as error:
            support, obstacle = SupportClass.UNSUPPORTED, error.problem
        return cls(url, commit, licence and f"{url}/blob/{commit}/{quote(licence)}", support, obstacle)


@dataclass(frozen=True)
class NewCase:
    frozen: FrozenCase
    origin: CaseOrigin
    source: str  # where its reports were read, for a person
    notes: tuple[str, ...] = ()  # what was left out, and why


def new_case(number: int, datasets: Sequence[Dataset], origin: CaseOrigin, seed: int) -> NewCase:
    """Of a report only its text is kept: its id, date, kind and place in the list all hint at its outcome."""
    name, source = f"case-{number}", shorten(", ".join(dataset.origin for dataset in datasets), 200)
    reports: dict[str, Report] = {}
    blank, repeated = [], []
    for past in (past for dataset in datasets for past in dataset.reports):
        text = blinded(fit_to_commit(past, allow_private=True) if past.report.is_private else past)
        report = Report(text.title or shorten(text.body, 80), text.body or text.title)
        if not report.text:
            blank.append(past.id)
        elif reports.setdefault(fold(report.text), report) is not report:
            repeated.append(past.id)
    notes = (
        *(note for dataset in datasets for note in dataset.notes),
        *([_PRIVATE] if any(past.report.is_private for each in datasets for past in each.reports) else ()),
        *_left_out(blank, "no text"),
        *_left_out(repeated, "the text of another"),
    )
    if not reports:
        raise InputError("there is no report with text here", place=source, remedy=" ".join(notes))
    shuffled = sorted(reports.values(), key=lambda report: fingerprint(str(seed), report.text))
    by_id = {opaque_id(name, report): report for report in shuffled}
    return NewCase(FrozenCase(name, origin.repository, origin.commit, by_id), origin, source, notes)


def blank_template(task: Task) -> dict[str, object]:
    case = FrozenCase("case-1", "", "", {"report-1": Report("", "")}, task)
    return _manifest(task, _DAY, [_case(case, 1, _DAY, dict.fromkeys(case.items, ""))])


def template_of(cases: Sequence[NewCase], today: date) -> dict[str, object]:
    """The labels come from the reviewers' sheets, so it has no blank for each."""
    records = [
        _case(case.frozen, rank, str(today), {}) | {"license_evidence_url": case.origin.licence_url}
        for rank, case in enumerate(cases, 1)
    ]
    return _manifest(DISPOSITIONS, str(today), records)


def _left_out(names: Sequence[str], why: str) -> Iterable[str]:
    listed = shorten(", ".join(names), 120)
    return [f"Left out {counted(len(names), 'report')} with {why}: {listed}."] if names else []


def _manifest(task: Task, day: str, cases: list[dict[str, object]]) -> dict[str, object]:
    return {
        **(header(FileRole.LABELS) if task is DISPOSITIONS else {"$schema": CONTEXTSEC_LABELS}),
        "version": "1",
        "status": TEMPLATE,
        "sampling_frame": {
            "population": "",
            "selection_method": "",
            "inclusion_criteria": [""],
            "exclusion_criteria": [""],
            "freeze_date": day,
        },
        "review_policy": task.review_policy,
        "cases": cases,
    }


def _case(case: FrozenCase, rank: int, day: str, labels: dict[str, str]) -> dict[str, object]:
    is_own, fields = case.task is DISPOSITIONS, case.as_json()
    reports = fields.pop("reports")
    reviewer = _person(OwnReviewer if is_own else Reviewer) | {
        "expertise_class": "",
        "labels_frozen_at": _DAY,
    }
    adjudicator = _person(OwnAdjudicator if is_own else Adjudicator) | {"adjudication_reason": ""}
    return {
        **fields,
        "framework_group": "",
        "license_spdx": "",
        "license_evidence_url": "",
        "selection_rank": rank,
        "sampling_reason": "",
        "frozen_at": day,
        **({"reports": reports} if is_own else {}),
        "annotator_a": reviewer | {"labels": labels},
        "annotator_b": reviewer | {"labels": labels},
        "consensus": adjudicator | {"labels": labels},
    }


def _person(kind: type[Labeller]) -> dict[str, object]:
    # Null, not false or an empty list: a declaration has to be made by the person, not by the template.
    blanks = {
        "name": "",
        "organization": "",
        "implemented_detectors": None,
        "contributor": None,
        "conflicts": None,
    }
    return {kind.key_of(name): blank for name, blank in blanks.items()}
