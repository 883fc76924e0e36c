"""The prediction artifact, and what binds it to the frozen labels."""

from collections.abc import Mapping
from dataclasses import dataclass

from tmbot.base.records import Record
from tmbot.holdout import contextsec
from tmbot.holdout.answers import Answer, PredictedCase, Support, check_provenance
from tmbot.holdout.artifact import Artifact, Role
from tmbot.holdout.form import Form, refuse_breaches, refuse_repeats
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.pin import DIGEST_KEYS
from tmbot.holdout.task import DISPOSITIONS, PACKS
from tmbot.model.vocabulary import Dialect, Disposition
from tmbot.triage.gate import CloseStatus


@dataclass(frozen=True)
class Predictions:
    artifact: Artifact
    tool: Mapping[str, object]
    labels_digest: str  # empty in ContextSec's, which have no place for it
    cases: Mapping[str, PredictedCase]


def read_predictions(artifact: Artifact, labels: Manifest | None = None) -> Predictions:
    """With `labels`, they must be for exactly its cases."""
    top = Form(Record(artifact.require(Role.PREDICTIONS).data))
    tool, forms = top.form("tool"), top.forms("cases")
    if artifact.task is PACKS:
        labels_digest, cases = "", contextsec.read_cases(top, tool, forms)
    else:
        labels_digest, cases = top.digest("labels_digest"), _own_cases(top, tool, forms)
    pairs = list(zip(forms, cases, strict=True))
    refuse_repeats("id", ((form, case.id) for form, case in pairs), "id")
    refuse_breaches(top.breaches, "the predictions cannot be used")
    if labels:
        if labels.task is not artifact.task:
            top.breach("cases", f"these predict {artifact.task.name}, and the labels are {labels.task.name}")
        elif labels_digest and labels_digest != labels.artifact.digest:
            problem = f"they were made for {labels_digest}, and the labels are {labels.artifact.digest}"
            top.breach("labels_digest", problem)
        else:
            _check_same_cases(top, pairs, labels)
        refuse_breaches(top.breaches, "the predictions are for other labels")
    return Predictions(artifact, tool.record.fields, labels_digest, {case.id: case for case in cases})


def _check_same_cases(top: Form, pairs: list[tuple[Form, PredictedCase]], labels: Manifest) -> None:
    unanswered = {case.frozen.id: case.frozen for case in labels.cases}
    for form, case in pairs:
        if not (frozen := unanswered.pop(case.id, None)):
            form.breach("id", f"the labels have no case `{case.id}`")
            continue
        if case.repository != frozen.repository:
            form.wrong("repository", f"{frozen.repository}, as in the labels")
        if case.commit != frozen.commit:
            form.wrong("commit", f"{frozen.commit}, as in the labels")
        if frozen.reports and case.reports_digest != frozen.reports_digest:
            form.breach("reports_digest", "the reader read other reports than the reviewers did")
        if differing := sorted(case.answers.keys() ^ set(frozen.items(labels.task))):
            form.breach("predictions", f"labelled or predicted, but not both: {', '.join(differing)}")
    for name in unanswered:
        top.breach("cases", f"case `{name}` has no predictions")


def _own_cases(top: Form, tool: Form, forms: list[Form]) -> list[PredictedCase]:
    top.allow_only("$schema", "schema_version", "kind", "labels_digest", "tool", "cases")
    tool.text("tool_version")
    tool.commit("git_commit")
    tool.text("reader")
    for key in DIGEST_KEYS:
        tool.digest(key)
    return [_own_case(form) for form in forms]


def _own_case(form: Form) -> PredictedCase:
    form.allow_only(
        "id", "repository", "commit", "source_provenance", "model", "reports_digest", "predictions"
    )
    repository, commit = form.repository("repository"), form.commit("commit")
    check_provenance(form.form("source_provenance"), repository, commit)
    model, answers = form.form("model"), form.form("predictions")
    return PredictedCase(
        form.text("id"),
        repository,
        commit,
        _support(model),
        {name: _answer(answers.form(name)) for name in answers.record.fields},
        facts={"model": model.record.fields},
        reports_digest=form.digest("reports_digest"),
    )


def _support(model: Form) -> Support:
    model.allow_only("readable", "problem", "path", "digest", "dialect", "claim_count", "truncated")
    if not model.flag("readable"):
        model.text("problem")
        return Support.UNSUPPORTED
    model.digest("digest")
    dialect, truncated = model.choice("dialect", list(Dialect)), model.flag("truncated")
    return Support.PARTIAL if truncated or dialect == Dialect.FREE_FORM else Support.SUPPORTED


def _answer(form: Form) -> Answer:
    if failure := form.optional_text("failure"):
        return Answer(failure=failure)
    status = form.choice("status", list(CloseStatus)) if "status" in form.record else None
    # The router gives a status without a disposition for a closing label of the model's own.
    label = (
        form.choice("disposition", DISPOSITIONS.labels) if "disposition" in form.record or not status else ""
    )
    closing = not label or Disposition(label).closes
    return Answer(label, closes=closing and status != CloseStatus.ESCALATED)
