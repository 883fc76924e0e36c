"""Who must have signed a file, who did, and what a verified signature says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from tmbot.base.errors import InputError

GITHUB_ISSUER = "https://token.actions.githubusercontent.com"

_GITHUB = "https://github.com/"
_NAME = "[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+"
_REPOSITORY = re.compile(rf"(?:https://github\.com/)?({_NAME})")
# The file's name ends at the `@` before a real ref, so `attest.yml@other.yml` is never `attest.yml`.
_WORKFLOW = re.compile(
    rf"(?:(?:https://)?github\.com/)?({_NAME})/(\.github/workflows/[^/@]+\.ya?ml)(?:@(refs/.+|[0-9a-f]{{40}}))?"
)


@dataclass(frozen=True)
class Signer:
    """What the certificate says. GitHub vouches for these, and the workflow cannot choose them."""

    issuer: str
    workflow: str  # with its `@ref`; the called one, if it is reusable
    workflow_commit: str
    repository: str  # the one that the run was in
    source_commit: str
    source_ref: str
    runner: str
    run: str


@dataclass(frozen=True)
class ExpectedSigner:
    repository: str  # OWNER/NAME
    workflow_repository: str
    workflow_path: str
    workflow_ref: str  # empty for any
    issuer: str

    @classmethod
    def parse(cls, repository: str, workflow: str, issuer: str = GITHUB_ISSUER) -> "ExpectedSigner":
        if not (source := _REPOSITORY.fullmatch(repository.strip())):
            raise InputError(f"`{repository}` is not a repository", remedy="Write it as OWNER/NAME.")
        if not (signer := _WORKFLOW.fullmatch(workflow.strip())):
            remedy = (
                f"Write it as {_GITHUB}OWNER/NAME/.github/workflows/FILE.yml, "
                "and to pin it add @refs/heads/BRANCH, @refs/tags/TAG or @COMMIT."
            )
            raise InputError(f"`{workflow}` is not a workflow", remedy=remedy)
        return cls(source[1], signer[1], signer[2], signer[3] or "", issuer)

    @property
    def workflow(self) -> str:
        return f"{_GITHUB}{self.workflow_repository}/{self.workflow_path}@{self.workflow_ref}".rstrip("@")

    @property
    def owner(self) -> str:
        return self.repository.partition("/")[0].lower()

    def is_same_as(self, other: "ExpectedSigner") -> bool:
        """At whatever ref: whoever can run a workflow on one branch can run it on another."""
        return (
            self.repository.lower() == other.repository.lower()
            and self.workflow_repository.lower() == other.workflow_repository.lower()
            and self.workflow_path == other.workflow_path
        )

    def objection_to(self, signer: Signer) -> str:
        """All three count: anyone can call a reusable workflow, and a repository has many workflows."""
        if signer.issuer != self.issuer:
            return f"its identity was issued by {signer.issuer or 'nobody'}, not {self.issuer}"
        if signer.repository.lower() != f"{_GITHUB}{self.repository}".lower():
            found = signer.repository or "no repository"
            return f"it was signed from {found}, not from the repository {self.repository}"
        if not self._is_workflow_of(signer):
            return f"it was signed by the workflow {signer.workflow}, not {self.workflow}"
        return ""

    def _is_workflow_of(self, signer: Signer) -> bool:
        found = _WORKFLOW.fullmatch(signer.workflow) if signer.workflow.startswith(_GITHUB) else None
        return bool(
            found
            and found[1].lower() == self.workflow_repository.lower()
            and found[2] == self.workflow_path
            and self.workflow_ref in ("", found[3], signer.workflow_commit)
        )


class NotVerifiedError(InputError):
    """The evidence does not hold. There is no result then, not even a lesser one."""


@dataclass(frozen=True, order=True)
class VerifiedTime:
    time: datetime
    source: str  # `transparency-log` or `timestamp-authority`

    def __str__(self) -> str:
        return self.time.astimezone(UTC).isoformat().replace("+00:00", "Z")


@dataclass(frozen=True)
class Attestation:
    signer: Signer
    times: tuple[VerifiedTime, ...]  # never empty
    predicate_type: str  # empty for a plain signature, which states nothing
    predicate: Mapping[str, object]
    log_index: str

    @property
    def earliest(self) -> VerifiedTime:
        return min(self.times)

    def as_json(self) -> dict[str, object]:
        return {
            **vars(self.signer),
            "predicate_type": self.predicate_type,
            "log_index": self.log_index,
            "verified_times": [{"time": str(time), "source": time.source} for time in sorted(self.times)],
        }
