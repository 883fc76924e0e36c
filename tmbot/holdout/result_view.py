"""The report of a holdout evaluation."""

from collections.abc import Callable, Iterator, Mapping

from tmbot.base.data import to_json
from tmbot.base.text import counted
from tmbot.holdout.accuracy import Aggregate, mistakes
from tmbot.holdout.evidence import SignatureProof
from tmbot.holdout.predicted_case import SupportClass
from tmbot.holdout.result import Eligibility, Evaluation, PerClass
from tmbot.holdout.steps_view import agreement_section, notes_section
from tmbot.holdout.task import PACKS
from tmbot.views.page import Code, Page, PageSection, as_markdown, decimal

REPORT = "holdout.md"

_VERDICTS = {
    Eligibility.PASS: "verified, and the supported class ({size}) is headline-eligible",
    Eligibility.NOT_ELIGIBLE: "verified, but not headline-eligible",
    Eligibility.DEVELOPMENT_ONLY: "development-only, not headline-eligible",
}
_SPELLED_OUT = {
    "accuracy": "Accuracy, escalated closes as labelled",
    "accuracy_escalated_as_gap": "Accuracy, escalated closes as MODEL-GAP",
    "failsafe_rate": "Fail-safe violations (VALID closed)",
    "cry_wolf_rate": "Cry-wolf rate",
}
_SIGNATURE_ROWS: dict[str, Callable[[SignatureProof], str]] = {
    "Repository": lambda proof: Code(proof.attestations[0].signer.repository),
    "Signer workflow": lambda proof: Code(proof.attestations[0].signer.workflow),
    "Workflow commit": lambda proof: Code(proof.attestations[0].signer.workflow_commit),
    "Source commit": lambda proof: Code(proof.attestations[0].signer.source_commit),
    "Run": lambda proof: Code(proof.attestations[0].signer.run),
    "Issuer": lambda proof: Code(proof.attestations[0].signer.issuer),
    "Predicate type": lambda proof: Code(proof.attestations[0].predicate_type),
    "Log index": lambda proof: proof.attestations[0].log_index,
    "Earliest verified time": lambda proof: Code(proof.signed_at),
    "Time vouched for by": lambda proof: proof.signed_at.source,
}


def report_files(result: Evaluation) -> dict[str, str]:
    return {"holdout.json": to_json(result.as_json()), REPORT: as_markdown(evaluation_page(result))}


def evaluation_page(result: Evaluation) -> Page:
    reasons = [f"Not eligible: {reason}." for reason in result.ineligible_because]
    sizes = ", ".join(f"{figures.case_count} {support}" for support, figures in result.per_class.items())
    lines = [*reasons, f"Cases: {sizes}.", *filter(None, [result.smallness])]
    return [
        PageSection(f"Holdout: {_VERDICTS[result.status].format(size=result.size)}", lines),
        *(part for support, figures in result.per_class.items() for part in _class(support, figures)),
        *_breakdown("Framework", result.per_framework, result),
        *_breakdown("Pack", result.per_pack, result),
        _cases(result),
        agreement_section(result.agreement),
        *notes_section(result.labels),
        *_evidence(result),
        PageSection("What this does not show", [each for each in result.caveats if each not in lines]),
    ]


def _class(support: SupportClass, figures: Aggregate) -> Iterator[PageSection]:
    if not figures.case_count:
        return
    rows = [[_words(name), str(value)] for name, value in {**figures.rates, **figures.counts}.items()]
    title = f"{support.capitalize()}: {counted(figures.case_count, 'case')}"
    yield PageSection(title, rows=[["Figure", "Value"], *rows])
    labels = [
        [_words(label), str(binary.precision), str(binary.recall), decimal(binary.f1)]
        for label, binary in figures.classes.items()
        if binary.f1 is not None
    ]
    if labels:
        yield PageSection(
            f"{support.capitalize()}, by label", rows=[["Label", "Precision", "Recall", "F1"], *labels]
        )


def _breakdown(kind: str, groups: Mapping[str, PerClass], result: Evaluation) -> Iterator[PageSection]:
    def main_figures(figures: Aggregate) -> dict[str, str]:
        if result.task is PACKS:
            required = figures.classes["required"]
            return {"Required precision": str(required.precision), "Required recall": str(required.recall)}
        return {
            _words(name): str(figures.rates[name])
            for name in ("accuracy", "accuracy_escalated_as_gap", "catch_rate", "cry_wolf_rate")
        }

    rows = [
        {kind: name, "Class": support.value, **main_figures(figures)}
        for support in SupportClass
        for name, per_class in groups.items()
        if (figures := per_class[support]).case_count
    ]
    if rows:
        yield PageSection(f"By {kind.lower()}", rows=_table(rows))


def _cases(result: Evaluation) -> PageSection:
    rows = [
        {
            "Case": case.predicted.source.id,
            "Class": case.predicted.support.value,
            **{_words(name): ", ".join(items) or "–" for name, items in mistakes(result.task, case).items()},
        }
        for case in result.cases
    ]
    return PageSection("Cases", rows=_table(rows))


def _evidence(result: Evaluation) -> Iterator[PageSection]:
    for role, artifact in result.artifacts.items():
        rows = [["File", Code(artifact.path)], ["Digest", Code(artifact.digest)]]
        if result.evidence:
            rows += [[name, value(result.evidence.proofs[role])] for name, value in _SIGNATURE_ROWS.items()]
            rows.append(["Trust root", Code(result.evidence.trust_root)])
        yield PageSection(f"The {role}", rows=rows)
    tool = [[key, Code(value)] for key, value in result.predictions.tool.items()]
    yield PageSection("The tool", rows=[["Part", "Pinned as"], *tool])


def _table(rows: list[dict[str, str]]) -> list[list[str]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _words(key: str) -> str:
    return _SPELLED_OUT.get(key) or key[0].upper() + key[1:].replace("_", " ")
