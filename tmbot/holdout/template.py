"""A manifest to fill in. Its blanks are breaches, so `review` lists what is still to do."""

from tmbot.holdout.artifact import FileRole, header
from tmbot.holdout.labels_file import Adjudicator, Labeller, OwnAdjudicator, OwnReviewer, Reviewer
from tmbot.holdout.task import CONTEXTSEC_LABELS, DISPOSITIONS, PACK_NAMES, Task

_DAY = "YYYY-MM-DD"
_REPORT = "report-1"


def template(task: Task) -> dict[str, object]:
    return {
        **(header(FileRole.LABELS) if task is DISPOSITIONS else {"$schema": CONTEXTSEC_LABELS}),
        "version": "1",
        "status": "template",
        "sampling_frame": {
            "population": "",
            "selection_method": "",
            "inclusion_criteria": [""],
            "exclusion_criteria": [""],
            "freeze_date": _DAY,
        },
        "review_policy": task.review_policy,
        "cases": [_case(task)],
    }


def _case(task: Task) -> dict[str, object]:
    has_reports = task is DISPOSITIONS
    labels = dict.fromkeys([_REPORT] if has_reports else PACK_NAMES, "")
    reviewer = {
        **_person(OwnReviewer if has_reports else Reviewer),
        "expertise_class": "",
        "labels_frozen_at": _DAY,
        "labels": labels,
    }
    return {
        "id": "case-1",
        "repository": "",
        "commit": "",
        "framework_group": "",
        "license_spdx": "",
        "license_evidence_url": "",
        "selection_rank": 1,
        "sampling_reason": "",
        "frozen_at": _DAY,
        **({"reports": [{"id": _REPORT, "title": "", "body": ""}]} if has_reports else {}),
        "annotator_a": reviewer,
        "annotator_b": reviewer,
        "consensus": {
            **_person(OwnAdjudicator if has_reports else Adjudicator),
            "adjudication_reason": "",
            "labels": labels,
        },
    }


def _person(kind: type[Labeller]) -> dict[str, object]:
    # Null, not false or an empty list: a declaration has to be made by the person, not by the template.
    return {
        kind.key_of(name): "" if name in ("name", "organization") else None
        for name in Labeller.declared
        if name != "labels"
    }
