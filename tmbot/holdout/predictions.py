"""The prediction artifact, and what binds it to the frozen labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tmbot.base.records import Record, nested, optional, promised, required
from tmbot.base.shapes import (
    COMMIT,
    COUNT,
    FLAG,
    SOME_TEXT,
    TEXT,
    TEXTS,
    Fault,
    constant,
    list_of,
    mapping_of,
    one_of,
)
from tmbot.holdout import contextsec
from tmbot.holdout.artifact import DIGEST, Artifact, BoundFile, CaseSource, FileRole, HoldoutRecord
from tmbot.holdout.breaches import breach, refuse_breaches, refuse_repeats
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.predicted_case import PredictedCase, Prediction, SourceProvenance, SupportClass
from tmbot.holdout.task import PACKS
from tmbot.model.vocabulary import Dialect, Disposition
from tmbot.triage.gate import CloseStatus


class PinnedTool(Record):
    tool_version = required(SOME_TEXT)
    git_commit = required(COMMIT)
    reader = required(SOME_TEXT)
    deterministic = promised(optional(FLAG))
    rules_digest = required(DIGEST)
    router_digest = required(DIGEST)
    reader_digest = required(DIGEST)
    schemas_digest = required(DIGEST)
    settings_digest = required(DIGEST)


class ModelFacts(HoldoutRecord, closed=True):
    readable = required(FLAG)
    problem = optional(SOME_TEXT, about="Why it is not readable.")
    path = optional(SOME_TEXT)
    digest = optional(DIGEST)
    dialect = optional(one_of(Dialect))
    claim_count = optional(COUNT)
    truncated = optional(FLAG, about="The reader did not see the whole model.")

    def support_class(self) -> SupportClass:
        self.require(*(("digest", "dialect", "truncated") if self.readable else ("problem",)))
        return SupportClass.of(self.dialect if self.readable else None, truncated=self.truncated)


class PredictionRecord(Record):
    disposition = promised(optional(one_of(Disposition), None))
    status = promised(optional(one_of(CloseStatus), None))
    claim_line = promised(optional(COUNT, None))
    failure = promised(optional(TEXT, None))
    notes = promised(optional(TEXTS))

    def prediction(self) -> Prediction:
        if self.failure:
            return Prediction(failure=self.failure)
        # The router gives a status without a disposition for a closing label of the model's own.
        if not self.status:
            self.require("disposition")
        is_closing = not self.disposition or self.disposition.closes
        escalated = self.status is CloseStatus.ESCALATED
        return Prediction(self.disposition or "", closes=is_closing and not escalated, escalated=escalated)


class PredictedCaseRecord(CaseSource, closed=True):
    source_provenance = required(nested(SourceProvenance))
    model = required(
        nested(ModelFacts), about="The facts from which the evaluator derives the support class."
    )
    reports_digest = required(DIGEST)
    predictions = required(mapping_of(nested(PredictionRecord)))

    def predicted(self) -> PredictedCase:
        self.source_provenance.check_is_of(self)
        return PredictedCase(
            self,
            self.model.support_class(),
            {name: record.prediction() for name, record in self.predictions.items()},
            facts={"model": self.model.fields},
            reports_digest=self.reports_digest,
        )


class PredictionsFile(BoundFile, closed=True):
    kind = required(constant(f"holdout-{FileRole.PREDICTIONS}"))
    tool = required(nested(PinnedTool))
    cases = required(list_of(nested(PredictedCaseRecord), filled=True))


@dataclass(frozen=True)
class Predictions:
    artifact: Artifact
    tool: Mapping[str, object]
    labels_digest: str  # empty in ContextSec's, and in those from a copy that was made before labelling
    cases: Mapping[str, PredictedCase]


def read_predictions(artifact: Artifact, labels: Manifest | None = None) -> Predictions:
    """With `labels`, they must be for exactly its cases."""
    breaches: list[Fault] = []
    kind = contextsec.ProfilesFile if artifact.task is PACKS else PredictionsFile
    file = kind(artifact.require(FileRole.PREDICTIONS).data, breaches)
    if isinstance(file, PredictionsFile):
        labels_digest, cases = file.named_labels(), [case.predicted() for case in file.cases]
    else:
        labels_digest, cases = "", [case.predicted(file.tool) for case in file.cases]
    refuse_repeats("id", ((case.source, case.source.id) for case in cases), "id")
    refuse_breaches(breaches, "the predictions cannot be used")
    if labels:
        if labels.task is not artifact.task:
            file.refuse("cases", f"these predict {artifact.task.name}, and the labels are {labels.task.name}")
        elif labels_digest and labels_digest != labels.artifact.digest:
            problem = f"they were made for {labels_digest}, and the labels are {labels.artifact.digest}"
            file.refuse("labels_digest", problem)
        else:
            _check_same_cases(file, cases, labels)
        refuse_breaches(breaches, "the predictions are for other labels")
    return Predictions(artifact, file.tool.fields, labels_digest, {case.source.id: case for case in cases})


def _check_same_cases(file: Record, cases: Sequence[PredictedCase], labels: Manifest) -> None:
    unanswered = {case.frozen.id: case.frozen for case in labels.cases}
    for case in cases:
        source = case.source
        if not (frozen := unanswered.pop(source.id, None)):
            source.refuse("id", f"the labels have no case `{source.id}`")
            continue
        if source.repository != frozen.repository:
            breach(source, "repository", f"{frozen.repository}, as in the labels")
        if source.commit != frozen.commit:
            breach(source, "commit", f"{frozen.commit}, as in the labels")
        if frozen.reports and case.reports_digest != frozen.reports_digest:
            source.refuse("reports_digest", "the reader read other reports than the reviewers did")
        if differing := sorted(case.answers.keys() ^ set(frozen.items)):
            source.refuse("predictions", f"labelled or predicted, but not both: {', '.join(differing)}")
    for name in unanswered:
        file.refuse("cases", f"case `{name}` has no predictions")
