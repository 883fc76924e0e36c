"""ContextSec's prediction artifact (v0.4.0), checked as far as a program other than ContextSec can."""

import json

from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COMMIT, SOME_TEXT, TEXT, TEXTS, list_of, one_of
from tmbot.holdout.artifact import DIGEST, CaseSource, digest_of
from tmbot.holdout.breaches import refuse_repeats
from tmbot.holdout.predicted_case import PredictedCase, Prediction, SourceProvenance, SupportClass
from tmbot.holdout.task import PACK_NAMES, PACKS


class _Digests(Record):
    """Both the tool and each profile state these."""

    detector_model_digest = required(DIGEST)
    routing_model_digest = required(DIGEST)
    catalog_digest = required(DIGEST)
    composition_digest = required(DIGEST)
    support_matrix_digest = required(DIGEST)


class _Tool(_Digests, closed=True):
    tool_version = required(SOME_TEXT)
    schema_version = required(SOME_TEXT)
    detector_version = required(SOME_TEXT)
    checker_version = required(SOME_TEXT)
    checker_model_digest = required(DIGEST)
    git_commit = required(COMMIT)


class _ProfileSubject(_Digests):
    source_provenance = required(nested(SourceProvenance))
    subject_revision = required(DIGEST)


class _ScanCoverage(Record):
    status = required(one_of(["complete", "partial"]))
    language_support = required(one_of(SupportClass))

    def support_class(self) -> SupportClass:
        is_cut_short = self.language_support is SupportClass.SUPPORTED and self.status != "complete"
        return SupportClass.PARTIAL if is_cut_short else self.language_support


class _PackRoute(Record):
    pack = required(one_of(PACK_NAMES), "")
    state = required(one_of(PACKS.labels), "")


class _PackClaim(Record):
    pack = optional(one_of(PACK_NAMES), "")
    state = optional(one_of(["present", "absent", "unknown", "contradicted"]), "")
    source = required(one_of(["inferred", "declared", "combined"]))


class _Profile(Record):
    subject = required(nested(_ProfileSubject))
    coverage = required(nested(_ScanCoverage))
    routing = required(list_of(nested(_PackRoute), filled=True))
    claims = optional(list_of(nested(_PackClaim)))

    def answers(self) -> dict[str, Prediction]:
        refuse_repeats("pack", ((route, route.pack) for route in self.routing), "pack")
        answers = {route.pack: Prediction(route.state) for route in self.routing if route.pack}
        if self.routing and (missing := [pack for pack in PACK_NAMES if pack not in answers]):
            self.refuse("routing", f"there is no route for {', '.join(missing)}")
        for label in ("required", "candidate"):
            key = f"{label}_packs"
            routed = sorted(pack for pack, answer in answers.items() if answer.label == label)
            if key in self and sorted(self.get(key, TEXTS)) != routed:
                self.refuse(key, f"`{key}` does not list the packs that `routing` calls {label}")
        return answers

    def declared_packs(self) -> list[tuple[str, str]]:
        """The pack and state of each claim that was typed in by hand, in whole or in part."""
        typed = [claim for claim in self.claims if claim.source != "inferred"]
        for claim in typed:
            claim.require("pack", "state")
        return sorted((claim.pack, claim.state) for claim in typed)


class _ProfiledCase(CaseSource, closed=True):
    profile = required(nested(_Profile))

    def predicted(self, tool: _Tool) -> PredictedCase:
        profile, subject, coverage = self.profile, self.profile.subject, self.profile.coverage
        subject.source_provenance.check_is_of(self)
        for key in _Digests.declared:
            if len({getattr(subject, key), getattr(tool, key)} - {""}) > 1:
                subject.refuse(key, f"`{key}` differs from the tool's, so another version made this profile")
        if "component" in subject:
            subject.refuse(
                "component", "this profiles one component, and the labels are for the whole repository"
            )
        compact = json.dumps(profile.fields, sort_keys=True, separators=(",", ":"))
        facts = {
            "subject_revision": subject.subject_revision,
            "profile_artifact_digest": digest_of(compact),
            "coverage": coverage.fields,
        }
        declared = profile.declared_packs()
        return PredictedCase(
            self,
            coverage.support_class(),
            profile.answers(),
            facts,
            declared_present=tuple(pack for pack, state in declared if state in ("present", "contradicted")),
            declared_absent=tuple(pack for pack, state in declared if state == "absent"),
            scan_limits=json.dumps(coverage.fields.get("limits"), sort_keys=True),
        )


class ProfilesFile(Record, closed=True):
    schema_url = required(TEXT, key="$schema")
    version = required(SOME_TEXT)
    status = required(one_of(["complete"], "`complete`"))
    tool = required(nested(_Tool))
    cases = required(list_of(nested(_ProfiledCase), filled=True))
