"""From two files and their signers to an Evaluation. The command and the action both come here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tmbot.base.data import parse_json_values
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.github.attestations import fetch_bundles
from tmbot.github.client import GitHub
from tmbot.holdout.artifact import FileRole, read_artifact
from tmbot.holdout.evidence import Witness, gather_evidence
from tmbot.holdout.manifest import reviewed_manifest
from tmbot.holdout.predictions import read_predictions
from tmbot.holdout.result import Evaluation
from tmbot.holdout.signers import GITHUB_ISSUER, ExpectedSigner


@dataclass(frozen=True)
class SignedFile:
    path: Path
    repository: str | None = None
    workflow: str | None = None
    bundles: Sequence[Path] = ()  # none: ask GitHub


@dataclass(frozen=True)
class EvaluateRequest:
    files: Mapping[FileRole, SignedFile]
    trusted_root: Path | None = None  # None: Sigstore's public instance
    issuer: str | None = None
    allow_unsigned: bool = False

    @property
    def mentions_signatures(self) -> bool:
        """An empty flag counts: it is more likely an unset variable than a wish for less."""
        signers = [part for file in self.files.values() for part in (file.repository, file.workflow)]
        given = any(part is not None for part in (*signers, self.trusted_root, self.issuer))
        return given or any(file.bundles for file in self.files.values())


def evaluate(request: EvaluateRequest, github: GitHub) -> Evaluation:
    witnesses = _witnesses(request, github)
    labels = reviewed_manifest(read_artifact(request.files[FileRole.LABELS].path))
    predictions = read_predictions(read_artifact(request.files[FileRole.PREDICTIONS].path), labels)
    if not witnesses:
        return Evaluation(labels, predictions, None)
    from tmbot.holdout.verifier import BundleVerifier  # sigstore takes a second to import

    root = request.trusted_root
    verifier = BundleVerifier.from_file(root) if root else BundleVerifier.public()
    return Evaluation(labels, predictions, gather_evidence(labels, predictions, witnesses, verifier))


def _witnesses(request: EvaluateRequest, github: GitHub) -> dict[FileRole, Witness]:
    """Once signatures are mentioned they must hold, and allowing unsigned files rescues nothing."""
    if request.allow_unsigned and not request.mentions_signatures:
        return {}
    missing = [
        f"--{role}-{flag}"
        for role, file in request.files.items()
        for flag, value in (("attestation-repo", file.repository), ("signer-workflow", file.workflow))
        if not value
    ]
    if missing:
        remedy = "For a result that may not be quoted, give --allow-unsigned-development and no signer."
        raise InputError(f"a verified result needs {', '.join(missing)}", remedy=remedy)
    return {
        role: _witness(file, request.issuer or GITHUB_ISSUER, github) for role, file in request.files.items()
    }


def _witness(file: SignedFile, issuer: str, github: GitHub) -> Witness:
    signer = ExpectedSigner.parse(file.repository or "", file.workflow or "", issuer)
    if not file.bundles:
        return Witness(signer, lambda digest: fetch_bundles(github, signer.repository, digest))
    bundles = [bundle for path in file.bundles for bundle in _bundles_in(path)]
    return Witness(signer, lambda _: bundles)


def _bundles_in(path: Path) -> list[object]:
    """One bundle, an array of them, or JSON Lines as `gh attestation download` writes."""
    values = [data.value for data in parse_json_values(read_text(path), str(path))]
    bundles = [bundle for value in values for bundle in (value if isinstance(value, list) else [value])]
    if not bundles:
        raise InputError("expected a Sigstore bundle, found none", place=str(path), remedy="Check the path.")
    return bundles
