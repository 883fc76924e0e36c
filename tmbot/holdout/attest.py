"""Checking a file, signing it, and keeping the bundle. The command and the action both come here."""

import json
from base64 import urlsafe_b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sigstore import dsse, oidc
from sigstore.models import ClientTrustConfig
from sigstore.sign import SigningContext

from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_text, write_file
from tmbot.base.text import shorten
from tmbot.github.attestations import store_bundle
from tmbot.github.client import GitHub
from tmbot.holdout.artifact import Artifact, FileRole, read_artifact
from tmbot.holdout.manifest import reviewed_manifest
from tmbot.holdout.predictions import read_predictions
from tmbot.holdout.task import FORMAT_VERSION
from tmbot.holdout.verifier import public_instance

_NEEDS_WORKFLOW = "Run it in a GitHub Actions job that has the permission `id-token: write`."


@dataclass(frozen=True)
class Workflow:
    token: str = field(repr=False)
    repository: str
    reference: str  # OWNER/NAME/PATH@REF
    is_public: bool


@dataclass(frozen=True)
class AttestRequest:
    file: Path
    labels: Path | None = None  # that the predictions are for
    bundle: Path | None = None  # None: beside the file
    allow_private: bool = False
    trust_config: Path | None = None  # None: Sigstore's public instance


@dataclass(frozen=True)
class Attested:
    artifact: Artifact
    workflow: Workflow
    bundle: Path
    stored: bool

    def as_json(self) -> dict[str, object]:
        return {
            "schema_version": FORMAT_VERSION,
            "role": self.artifact.kind,
            "digest": self.artifact.digest,
            "predicate_type": FileRole(self.artifact.kind).predicate_type,
            "repository": self.workflow.repository,
            "signer_workflow": f"https://github.com/{self.workflow.reference}",
            "bundle": str(self.bundle),
            "stored": self.stored,
        }


def attest(request: AttestRequest, environment: Mapping[str, str], store: GitHub | None) -> Attested:
    """Everything that can be refused is refused first, because the log never forgets an entry."""
    artifact = read_artifact(request.file)
    labels = read_artifact(request.labels) if request.labels else None
    predicate = predicate_for(artifact, labels, datetime.now(UTC))
    path = request.bundle or Path(f"{request.file}.sigstore.json")
    if path.exists():
        remedy = "An earlier signature is evidence: keep it, and name another file for this bundle."
        raise InputError("it already exists", place=str(path), remedy=remedy)
    if store and not store.has_token:
        raise InputError("storing the bundle needs a token", remedy="Set GITHUB_TOKEN.")
    workflow = running_workflow(environment)
    if not (workflow.is_public or request.allow_private):
        raise InputError(
            f"{workflow.repository} is not public, and signing publishes its name, workflow, ref and commit",
            remedy="If that may be public for ever, say so with `allow-private-repository`.",
        )
    bundle = sign(artifact, predicate, workflow, request.trust_config)
    write_file(path, bundle + "\n")
    if store:
        try:
            store_bundle(store, workflow.repository, json.loads(bundle))
        except StageError as error:
            problem = f"the bundle was written to {path}, but not stored: {error.problem}"
            raise StageError(problem, remedy=error.remedy) from error
    return Attested(artifact, workflow, path, stored=store is not None)


def predicate_for(artifact: Artifact, labels: Artifact | None, now: datetime) -> dict[str, object]:
    """Refuses a file that is not fit to sign. The predicate is public, so it holds no name and no label."""
    predicate: dict[str, object] = {"schema_version": FORMAT_VERSION, "task": artifact.task.name}
    if artifact.require(*FileRole).kind == FileRole.LABELS:
        if labels:
            raise InputError("`--labels` goes with predictions, and these are labels", place=artifact.path)
        if day := reviewed_manifest(artifact).dated_after(now):
            problem = f"the labels say that they were frozen on {day}, which is in the future"
            raise InputError(problem, place=artifact.path, remedy="Correct `labels_frozen_at`.")
        return predicate
    predictions = read_predictions(artifact, reviewed_manifest(labels) if labels else None)
    if not (labels_digest := labels.digest if labels else predictions.labels_digest):
        problem = "these predictions do not say which labels they are for"
        raise InputError(problem, place=artifact.path, remedy="Name the labels with `--labels`.")
    return predicate | {"labels_digest": labels_digest}


def running_workflow(environment: Mapping[str, str]) -> Workflow:
    # Checked first, because the library would go on to ask other clouds' metadata services.
    needed = ("GITHUB_ACTIONS", "ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
    if not all(map(environment.get, needed)):
        raise StageError("there is no workflow identity to sign with", remedy=_NEEDS_WORKFLOW)
    with _stage("cannot get the workflow's identity", _NEEDS_WORKFLOW):
        token = oidc.detect_credential() or ""
        claims = json.loads(urlsafe_b64decode(token.split(".")[1] + "=="))  # Fulcio checks its signature
        is_public = claims.get("repository_visibility") == "public"
        return Workflow(token, claims["repository"], claims["job_workflow_ref"], is_public)


def sign(artifact: Artifact, predicate: dict[str, object], workflow: Workflow, config: Path | None) -> str:
    """The bundle, as JSON. Without `config` it is signed and logged by Sigstore's public instance."""
    instance = _read_instance(config) if config else public_instance()
    # The subject is named for its role, since even a file's name can be private.
    digests = dsse.DigestSet({"sha256": artifact.digest.removeprefix("sha256:")})
    subject = dsse.Subject(name=f"{artifact.kind}.json", digest=digests)
    statement = dsse.StatementBuilder([subject], FileRole(artifact.kind).predicate_type, predicate).build()
    with (
        _stage("Sigstore did not sign it", "Try again later."),
        SigningContext.from_trust_config(instance).signer(oidc.IdentityToken(workflow.token)) as signer,
    ):
        return signer.sign_dsse(statement).to_json()


def _read_instance(path: Path) -> ClientTrustConfig:
    text = read_text(path)
    try:
        return ClientTrustConfig.from_json(text)
    except Exception as error:
        remedy = "It needs both a `trustedRoot` and a `signingConfig`."
        raise InputError(
            "this is not a Sigstore client trust config", place=str(path), remedy=remedy
        ) from error


@contextmanager
def _stage(problem: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the library's errors share no base class
        cause = shorten(str(error), 200) or type(error).__name__
        raise StageError(f"{problem}: {cause}", remedy=remedy) from error
