"""The fields of a review manifest: ContextSec's, and tmbot's, which adds the reports."""

import unicodedata

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import (
    DAY,
    FLAG,
    INTEGER,
    SOME_TEXT,
    TEXT,
    Schema,
    Shape,
    constant,
    list_of,
    mapping_of,
    matching,
    one_of,
)
from tmbot.base.text import fold
from tmbot.holdout.artifact import CaseSource, FileRole, HoldoutRecord, OwnFile
from tmbot.holdout.cases import CaseWithReports
from tmbot.holdout.task import DISPOSITIONS, PACKS, Task

COMPLETE, TEMPLATE = "complete", "template"


def plain_name(name: str) -> str:
    """Names are compared in this form."""
    return fold(unicodedata.normalize("NFKD", name))


def _is_spdx(text: str) -> bool:
    try:
        return bool(canonicalize_license_expression(text))
    except InvalidLicenseExpression:
        return False


def _policy(task: Task) -> Shape[Record]:
    fields = {
        key: required(constant(value, "The review policy may not be changed"))
        for key, value in task.review_policy.items()
    }
    return nested(type("ReviewPolicy", (Record,), fields, closed=True))


NAME = SOME_TEXT.where(plain_name, "a name")
_INSIDER = FLAG.described(FLAG.expected, const=False)  # a true one is a breach that says why
_CRITERIA = list_of(SOME_TEXT, lone=True, filled=True)
_CONFLICTS = list_of(SOME_TEXT, lone=True).described("a list of texts, or [] for none")
_OWN_LABELS = mapping_of(one_of(DISPOSITIONS.labels))
_PACK_LABELS = mapping_of(one_of(PACKS.labels))


class SamplingFrame(HoldoutRecord, closed=True):
    population = required(SOME_TEXT.described("what the cases were drawn from"))
    selection_method = required(SOME_TEXT.described("how the cases were chosen"))
    inclusion_criteria = required(_CRITERIA)
    exclusion_criteria = required(_CRITERIA)
    freeze_date = required(DAY)


class Labeller(HoldoutRecord, closed=True):
    """A reviewer or an adjudicator."""

    name = required(NAME, key="reviewer_id")
    organization = required(NAME)
    implemented_detectors = required(_INSIDER)
    contributor = required(_INSIDER, key="contextsec_contributor")
    conflicts = required(_CONFLICTS, key="conflicts_of_interest")
    labels = required(_PACK_LABELS)

    @classmethod
    def key_of(cls, attribute: str) -> str:
        return cls.declared[attribute].key


class Reviewer(Labeller):
    expertise_class = required(SOME_TEXT)
    labels_frozen_at = required(DAY)


class Adjudicator(Labeller):
    name = required(NAME, key="adjudicator_id")
    organization = required(NAME, key="adjudicator_organization")
    implemented_detectors = required(_INSIDER, key="adjudicator_implemented_detectors")
    contributor = required(_INSIDER, key="adjudicator_contextsec_contributor")
    conflicts = required(_CONFLICTS, key="adjudicator_conflicts_of_interest")
    adjudication_reason = required(SOME_TEXT)


class CaseRecord(CaseSource, closed=True):
    framework_group = required(SOME_TEXT.described("the kind of project, such as `C library`"))
    license_spdx = required(
        TEXT.where(_is_spdx, "an SPDX expression, such as `Apache-2.0` or `LicenseRef-Own`")
    )
    license_evidence_url = required(matching(r"https://[^\s/]\S*", "an https:// URL"))
    selection_rank = required(INTEGER.where(lambda rank: rank > 0, "a whole number, 1 or more", minimum=1))
    sampling_reason = required(SOME_TEXT.described("why this case was chosen"))
    frozen_at = required(DAY)
    annotator_a = required(nested(Reviewer))
    annotator_b = required(nested(Reviewer))
    consensus = required(nested(Adjudicator))


class LabelsFile(HoldoutRecord, closed=True):
    schema_url = optional(TEXT, key="$schema")
    version = required(SOME_TEXT)
    status = required(one_of((COMPLETE, TEMPLATE), f"`{COMPLETE}`"), "", about="A template may have blanks.")
    sampling_frame = required(nested(SamplingFrame))
    review_policy = required(_policy(PACKS))
    cases = required(list_of(nested(CaseRecord), filled=True))


class _FromSheet(Record):
    labels_as_written = optional(mapping_of(TEXT), about="Each label as it was typed (version 2).")
    reasons = optional(mapping_of(TEXT), about="By report, where one was given (version 2).")


class OwnReviewer(Reviewer, _FromSheet):
    contributor = required(_INSIDER, key="tmbot_contributor")
    labels = required(_OWN_LABELS, about="A disposition for each report's id.")


class OwnAdjudicator(Adjudicator, _FromSheet):
    contributor = required(_INSIDER, key="adjudicator_tmbot_contributor")
    labels = required(_OWN_LABELS, about="A disposition for each report's id.")


class OwnCaseRecord(CaseRecord, CaseWithReports):
    annotator_a = required(nested(OwnReviewer))
    annotator_b = required(nested(OwnReviewer))
    consensus = required(nested(OwnAdjudicator))


class OwnLabelsFile(OwnFile, LabelsFile, closed=True):
    kind = required(constant(f"holdout-{FileRole.LABELS}"))
    made_up = optional(FLAG, about="True for an example. No result on it is headline-eligible.")
    review_policy = required(_policy(DISPOSITIONS))
    cases = required(list_of(nested(OwnCaseRecord), filled=True))


def labels_schema() -> Schema:
    """The frame and the cases are held to their fields only once the status is complete."""
    schema = OwnLabelsFile.schema()
    strict = {key: schema["properties"][key] for key in ("sampling_frame", "cases")}
    schema["properties"] |= {key: {"type": part["type"]} for key, part in strict.items()}
    return schema | {"if": {"properties": {"status": {"const": COMPLETE}}}, "then": {"properties": strict}}
