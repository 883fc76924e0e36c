"""The pages of the holdout protocol's steps before the evaluation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.base.text import counted
from tmbot.holdout.agreement import Agreement, AgreementReport
from tmbot.holdout.breaches import breach_lines, remark_line
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.review import Review
from tmbot.views.page import Code, Page, PageSection, decimal

if TYPE_CHECKING:
    from tmbot.holdout.attest import Attested
    from tmbot.holdout.predict import PredictionRun


def review_page(review: Review) -> Page:
    manifest, agreement = review.manifest, review.agreement
    if not agreement:
        title = f"The labels fail review: {counted(len(manifest.breaches), 'breach', 'breaches')}"
        return [PageSection(title, list(breach_lines(manifest.breaches)))]
    ratings = counted(agreement.overall.confusion.total, "rating")
    title = f"The labels pass review: {counted(len(manifest.cases), 'case')}, {ratings}"
    lines = [f"Digest: `{manifest.artifact.digest}`"]
    if manifest.made_up:
        lines.append("They are marked as made up, so no result on them can be a headline.")
    return [
        PageSection(title, lines),
        agreement_section(agreement),
        *_counts(agreement.overall),
        *notes_section(manifest),
    ]


def predictions_page(run: "PredictionRun", path: str) -> Page:
    rows = [
        [
            case.case.id,
            f"{case.model.path} ({case.model.dialect})" if case.model else case.problem,
            str(len(case.routings)),
            str(sum(bool(routing.failure) for routing in case.routings.values())),
        ]
        for case in run.cases
    ]
    lines = [
        f"Reader: {run.tool['reader']}, at {run.tool['git_commit']}",
        f"Labels: {run.labels_digest or 'none yet'}",
    ]
    return [PageSection(f"Wrote {path}", lines, [["Case", "Model", "Reports", "Unscored"], *rows])]


def attested_page(attested: "Attested") -> Page:
    workflow = attested.workflow
    rows = [
        ["File", Code(attested.artifact.path)],
        ["Digest", Code(attested.artifact.digest)],
        ["Repository", Code(workflow.repository)],
        ["Signer workflow", Code(f"https://github.com/{workflow.reference}")],
        ["Bundle", Code(attested.bundle)],
        ["Stored with GitHub", "yes" if attested.stored else "no"],
    ]
    return [PageSection(f"Signed the {attested.artifact.kind}", rows=rows)]


def agreement_section(report: AgreementReport) -> PageSection:
    def row(scope: str, agreement: Agreement) -> list[str]:
        return [scope, str(agreement.confusion.equal), decimal(agreement.confusion.kappa)]

    rows = [
        ["Scope", "Agreement", "Cohen's κ"],
        row("overall", report.overall),
        *(row(f"framework {name}", part) for name, part in report.per_framework.items()),
        *(row(name, part) for name, part in report.per_part.items()),
    ]
    mean = f"Mean κ per {report.part}: {decimal(report.mean_kappa)}. A dash: both gave one label throughout."
    return PageSection("Agreement between the reviewers", [mean], rows)


def notes_section(manifest: Manifest) -> Iterator[PageSection]:
    if manifest.notes:
        yield PageSection("Notes on the labels", [remark_line(note) for note in manifest.notes])


def _counts(agreement: Agreement) -> Iterator[PageSection]:
    confusion = agreement.confusion
    given = {label: [confusion.given(label, side) for side in (0, 1)] for label in agreement.labels}
    prevalence = [
        [label, *(f"{rate.count} ({rate.count / rate.total:.0%})" for rate in rates)]
        for label, rates in given.items()
        if any(rate.count for rate in rates)
    ]
    yield PageSection("Prevalence", rows=[["Label", "Annotator A", "Annotator B"], *prevalence])
    pairs = [[*pair, str(count)] for pair, count in sorted(confusion.counts.items())]
    yield PageSection("Confusion counts", rows=[["Annotator A", "Annotator B", "Count"], *pairs])
