"""The two tasks that share the protocol. They differ in what is labelled, and in a few key names."""

from dataclasses import dataclass

from tmbot.model.vocabulary import Disposition

FORMAT_VERSION = 1  # of the predicates, and of what the commands print

PACK_NAMES = (
    "foundation",
    "baseline-web",
    "auth-session",
    "payments",
    "privacy-pii",
    "multi-tenant",
    "api-inbound",
    "external-api",
    "file-upload",
    "ai-rag-agent",
    "secrets-management",
    "cloud-iam-controlplane",
    "cicd-supply-chain",
    "third-party-saas-oauth",
    "support-admin-ops",
    "high-impact-transactions",
)
_CONTEXTSEC = "https://raw.githubusercontent.com/niansia/ContextSec/v0.4.0/benchmarks"
CONTEXTSEC_LABELS = f"{_CONTEXTSEC}/external-review.schema.json"
CONTEXTSEC_PREDICTIONS = f"{_CONTEXTSEC}/holdout-predictions.schema.json"


@dataclass(frozen=True)
class Task:
    name: str
    tool: str  # whose contributors may not review, as the manifest's keys spell it
    labels: tuple[str, ...]

    @property
    def review_policy(self) -> dict[str, object]:
        """What every manifest must declare, unchanged."""
        promises = (
            "detector_implementers_excluded",
            f"{self.tool}_contributors_excluded",
            "reviewers_label_before_tool_output",
            "reviewers_from_distinct_organizations",
            "adjudicator_independent_of_reviewers",
            "conflicts_disclosed",
            "disagreements_retained",
        )
        return {"minimum_reviewers_per_case": 2, **dict.fromkeys(promises, True)}


DISPOSITIONS = Task("dispositions", "tmbot", tuple(disposition.value for disposition in Disposition))
PACKS = Task("packs", "contextsec", ("required", "candidate", "inactive", "unknown"))
TASKS = {task.name: task for task in (DISPOSITIONS, PACKS)}
