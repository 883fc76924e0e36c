"""The result of a holdout: figures for each support class, and whether any may be a headline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial

from tmbot import __version__
from tmbot.base.errors import ExitCode
from tmbot.base.outcome import Outcome
from tmbot.base.text import counted
from tmbot.holdout.accuracy import Aggregate, ScoredCase, aggregate, mistakes, one_pack
from tmbot.holdout.agreement import AgreementReport, by_framework, measure_agreement
from tmbot.holdout.artifact import Artifact, FileRole
from tmbot.holdout.breaches import remark_json
from tmbot.holdout.evidence import Evidence
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.predicted_case import PredictedCase, SupportClass
from tmbot.holdout.predictions import Predictions
from tmbot.holdout.task import FORMAT_VERSION, PACK_NAMES, PACKS, Task

PerClass = dict[SupportClass, Aggregate]

_FEW = 100  # reports, or cases of packs; below this an interval can be over 20 points wide


class Eligibility(StrEnum):
    PASS = "pass"  # says that the figures can be trusted, not that they are good
    NOT_ELIGIBLE = "not-eligible"
    DEVELOPMENT_ONLY = "development-only"

    @property
    def outcome(self) -> Outcome:
        return Outcome.PASS if self is Eligibility.PASS else Outcome.NOT_MEASURED

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.COULD_NOT_RUN if self is Eligibility.NOT_ELIGIBLE else ExitCode.PASSED


@dataclass(frozen=True)
class Evaluation:
    labels: Manifest
    predictions: Predictions
    evidence: Evidence | None  # None if unsigned

    @property
    def task(self) -> Task:
        return self.labels.task

    @property
    def artifacts(self) -> dict[FileRole, Artifact]:
        return {FileRole.LABELS: self.labels.artifact, FileRole.PREDICTIONS: self.predictions.artifact}

    @cached_property
    def cases(self) -> list[ScoredCase]:
        return [ScoredCase.of(case, self.predictions.cases[case.frozen.id]) for case in self.labels.cases]

    @cached_property
    def agreement(self) -> AgreementReport:
        return measure_agreement(self.labels)

    @cached_property
    def per_class(self) -> PerClass:
        return _per_class(self.cases, partial(aggregate, self.task))

    @cached_property
    def per_framework(self) -> dict[str, PerClass]:
        groups = by_framework(self.cases)
        return {name: _per_class(cases, partial(aggregate, self.task)) for name, cases in groups.items()}

    @cached_property
    def per_pack(self) -> dict[str, PerClass]:
        packs = PACK_NAMES if self.task is PACKS else ()
        return {pack: _per_class(self.cases, partial(one_pack, pack)) for pack in packs}

    @cached_property
    def ineligible_because(self) -> list[str]:
        return [
            *_faults_of_evidence(self.evidence),
            *self._weak_cases(),
            *_faults_of_predictions(self.predictions),
        ]

    @property
    def status(self) -> Eligibility:
        if not self.evidence:
            return Eligibility.DEVELOPMENT_ONLY
        return Eligibility.NOT_ELIGIBLE if self.ineligible_because else Eligibility.PASS

    @property
    def size(self) -> str:
        """Of the supported class, which no headline may be quoted without."""
        counts = self.per_class[SupportClass.SUPPORTED].counts
        cases = counted(counts["case_count"], "case")
        return cases if self.task is PACKS else f"{counted(counts['report_count'], 'report')} in {cases}"

    @property
    def smallness(self) -> str:
        """The caveat of a supported class that has few items, or else nothing."""
        supported = self.per_class[SupportClass.SUPPORTED]
        if not 0 < supported.counts.get("report_count", supported.case_count) < _FEW:
            return ""
        caveat = f"A small sample, of {self.size}: quote its size and the intervals, and no bare percentage."
        closed = supported.rates.get("failsafe_rate")
        if closed and closed.interval:
            valid = counted(closed.total, "VALID report")
            caveat += f" On {valid}, the true share closed could be as high as {closed.interval[1]:.0%}."
        return caveat

    @property
    def caveats(self) -> list[str]:
        return [*filter(None, [self.smallness]), *_caveats(self.predictions, self.evidence)]

    def as_json(self) -> dict[str, object]:
        def classes(per_class: PerClass) -> dict[str, object]:
            return {support: figures.as_json(self.task) for support, figures in per_class.items()}

        per_pack = {pack: classes(figures) for pack, figures in self.per_pack.items()}
        return {
            "schema_version": FORMAT_VERSION,
            "evaluator_version": __version__,
            "task": self.task.name,
            "outcome": self.status.outcome,
            "ok": self.status is Eligibility.PASS,
            "status": self.status,
            "headline_eligible": self.status is Eligibility.PASS,
            "headline_size": self.size,
            "small_sample": bool(self.smallness),
            "ineligible_because": self.ineligible_because,
            "caveats": self.caveats,
            "notes": [remark_json(note) for note in self.labels.notes],
            "evidence_trust": self._trust_json(),
            "label_manifest_version": self.labels.file.version,
            "tool": self.predictions.tool,
            "supported_aggregate": self.per_class[SupportClass.SUPPORTED].as_json(self.task),
            "per_support_class": classes(self.per_class),
            "per_framework": {name: classes(figures) for name, figures in self.per_framework.items()},
            **({"per_pack": per_pack} if per_pack else {}),
            "reviewer_agreement": self.agreement.as_json(),
            "cases": [self._case_json(case) for case in self.cases],
        }

    def _weak_cases(self) -> Iterator[str]:
        if self.labels.made_up:
            yield "the labels are marked as made up"
        supported = self.per_class[SupportClass.SUPPORTED]
        if not supported.case_count:
            yield "no case is in the supported class"
        yield from supported.weaknesses

    def _trust_json(self) -> dict[str, object]:
        evidence = self.evidence
        status = "verified" if evidence else "unsigned"
        files = {
            role.value: {
                "status": status,
                "digest": artifact.digest,
                **(evidence.proofs[role].as_json() if evidence else {}),
            }
            for role, artifact in self.artifacts.items()
        }
        return {
            **files,
            "attestation_chronology": "verified" if evidence else "unverified",
            "labels_digest_bound": bool(evidence and evidence.labels_digest_bound),
            "trust_root": evidence.trust_root if evidence else None,
        }

    def _case_json(self, case: ScoredCase) -> dict[str, object]:
        predicted = case.predicted
        return {
            "id": predicted.source.id,
            "repository": predicted.source.repository,
            "commit": predicted.source.commit,
            "framework_group": case.framework,
            "support_class": predicted.support,
            "exact_labels": all(item.truth == item.answer.label for item in case.items),
            **mistakes(self.task, case),
            **predicted.facts,
        }


def _per_class(cases: Sequence[ScoredCase], measure: Callable[[Sequence[ScoredCase]], Aggregate]) -> PerClass:
    """There is deliberately no figure over all the cases."""
    return {
        support: measure([case for case in cases if case.predicted.support is support])
        for support in SupportClass
    }


def _faults_of_evidence(evidence: Evidence | None) -> Iterator[str]:
    if not evidence:
        yield "no signature was verified"
        return
    if evidence.labels.expected.is_same_as(evidence.predictions.expected):
        yield "one workflow of one repository signed both files, so they were not attested independently"
    for role, proof in evidence.proofs.items():
        if any(attestation.signer.runner != "github-hosted" for attestation in proof.attestations):
            yield f"the {role} were signed on a self-hosted runner, whose owner can sign anything"


def _faults_of_predictions(predictions: Predictions) -> Iterator[str]:
    for case in _supported(predictions):
        if packs := ", ".join(case.declared_present):
            yield f"case `{case.source.id}` has packs that were declared by hand, not detected: {packs}"
    cases = predictions.cases.values()
    limits_differ = len({case.scan_limits for case in cases}) > 1
    if limits_differ and any(case.support is not SupportClass.SUPPORTED for case in cases):
        yield "the cases were scanned with different limits, which can move one out of the supported class"


def _caveats(predictions: Predictions, evidence: Evidence | None) -> Iterator[str]:
    yield "Only the supported class of an eligible result may be quoted, with its counts and intervals."
    yield "Reviewers' independence, source provenance and the facts behind each class are self-reported."
    if evidence:
        yield from _caveats_of_evidence(evidence)
    if predictions.artifact.task is PACKS:
        yield "ContextSec's digests were checked for shape and consistency, not against its code."
        yield "All 16 packs are safety-critical, so safety-critical recall equals required recall."
    elif not predictions.labels_digest:
        yield "The cases were copied before labelling, so these predictions may predate the labels."
    # This is the only way that ContextSec ever says `inactive`, and it moves no precision or recall.
    for case in _supported(predictions):
        if packs := ", ".join(case.declared_absent):
            name = case.source.id
            yield f"In case `{name}`, label accuracy credits packs declared absent by hand: {packs}."


def _caveats_of_evidence(evidence: Evidence) -> Iterator[str]:
    yield "Signing order does not prove that the tool was run, or tuned, without sight of the labels."
    if evidence.labels.expected.owner == evidence.predictions.expected.owner:
        yield f"One account, {evidence.labels.expected.owner}, controls the signers of both files."
    if evidence.trust_root.startswith("sha256:"):
        yield "The trust root was given as a file. The signatures are worth what that root is."
    for role, proof in evidence.proofs.items():
        if not proof.role_bound:
            yield f"The {role} carry plain SLSA provenance, so their role was not bound."
        yield from (f"A bundle for the {role} was set aside: {cause}." for cause in proof.set_aside)
    if not evidence.labels_digest_bound:
        yield "The labels digest was not bound: nothing signed says which labels were predicted."


def _supported(predictions: Predictions) -> list[PredictedCase]:
    return [case for case in predictions.cases.values() if case.support is SupportClass.SUPPORTED]
