"""What `tmbot holdout review` finds: the breaches, or else the reviewers' agreement."""

from dataclasses import dataclass

from tmbot.base.outcome import Outcome
from tmbot.holdout.agreement import AgreementReport, measure_agreement
from tmbot.holdout.artifact import Artifact
from tmbot.holdout.breaches import remark_json
from tmbot.holdout.manifest import LabelledCase, Manifest, read_manifest
from tmbot.holdout.task import FORMAT_VERSION


@dataclass(frozen=True)
class Review:
    manifest: Manifest
    agreement: AgreementReport | None  # None with breaches

    @property
    def outcome(self) -> Outcome:
        return Outcome.FAIL if self.manifest.breaches else Outcome.PASS

    def as_json(self) -> dict[str, object]:
        manifest = self.manifest
        found: dict[str, object] = {
            "schema_version": FORMAT_VERSION,
            "task": manifest.task.name,
            "outcome": self.outcome,
            "ok": self.outcome is Outcome.PASS,
            "status": self.outcome,  # as ContextSec calls it
            "digest": manifest.artifact.digest,
            "manifest_version": manifest.file.version,
            "made_up": manifest.made_up,
            "case_count": len(manifest.cases),
            "breaches": [remark_json(breach) for breach in manifest.breaches],
            "notes": [remark_json(note) for note in manifest.notes],
        }
        if not self.agreement:
            return found | {"agreement": None}
        cases = [_case_json(case) for case in manifest.cases]
        return (
            found
            | self.agreement.as_json()
            | {"sampling_frame": manifest.file.sampling_frame.fields, "cases": cases}
        )


def review(artifact: Artifact) -> Review:
    manifest = read_manifest(artifact)
    return Review(manifest, None if manifest.breaches else measure_agreement(manifest))


def _case_json(case: LabelledCase) -> dict[str, object]:
    *reviewers, adjudicator = case.people
    disagreements = [rating.item for rating in case.ratings if rating.first != rating.second]
    return {
        "id": case.frozen.id,
        "repository": case.frozen.repository,
        "commit": case.frozen.commit,
        "framework_group": case.framework,
        "selection_rank": case.record.selection_rank,
        "annotator_organizations": [reviewer.organization for reviewer in reviewers],
        "adjudicator_id": adjudicator.name,
        "adjudicator_organization": adjudicator.organization,
        "disagreement_reports" if case.frozen.reports else "disagreement_packs": disagreements,
        "consensus_labels": {rating.item: rating.consensus for rating in case.ratings},
    }
