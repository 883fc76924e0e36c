"""From bundles to proof: each file signed in its role by the right workflow, and the labels first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from tmbot.holdout.artifact import Artifact, FileRole
from tmbot.holdout.manifest import Manifest
from tmbot.holdout.predictions import Predictions
from tmbot.holdout.signers import Attestation, ExpectedSigner, NotVerifiedError, VerifiedTime
from tmbot.holdout.task import PACKS

SLSA_PROVENANCE = "https://slsa.dev/provenance/v1"


class Verifier(Protocol):
    @property
    def root_name(self) -> str: ...

    def verify(self, bundle: object, digest: str, expected: ExpectedSigner) -> Attestation: ...


@dataclass(frozen=True)
class Witness:
    """Who must have signed one of the files, and where to find the bundles for a digest."""

    signer: ExpectedSigner
    bundles: Callable[[str], Sequence[object]]


@dataclass(frozen=True)
class SignatureProof:
    expected: ExpectedSigner
    attestations: tuple[Attestation, ...]  # all that verify, earliest first
    set_aside: tuple[str, ...]  # why each other bundle does not
    role_bound: bool

    @property
    def signed_at(self) -> VerifiedTime:
        return self.attestations[0].earliest

    def as_json(self) -> dict[str, object]:
        return {
            "repository": self.expected.repository,
            "signer_workflow": self.expected.workflow,
            "verified_at": str(self.signed_at),
            "role_bound": self.role_bound,
            "attestations": [attestation.as_json() for attestation in self.attestations],
            "bundles_set_aside": self.set_aside,
        }


@dataclass(frozen=True)
class Evidence:
    labels: SignatureProof
    predictions: SignatureProof
    labels_digest_bound: bool
    trust_root: str

    @property
    def proofs(self) -> dict[FileRole, SignatureProof]:
        return {FileRole.LABELS: self.labels, FileRole.PREDICTIONS: self.predictions}


def gather_evidence(
    labels: Manifest, predictions: Predictions, witnesses: dict[FileRole, Witness], verifier: Verifier
) -> Evidence:
    of_labels = _prove(labels.artifact, witnesses[FileRole.LABELS], verifier)
    of_predictions = _prove(predictions.artifact, witnesses[FileRole.PREDICTIONS], verifier)
    bound = _binds_labels(of_predictions, predictions, labels.artifact.digest)
    first, second = of_labels.signed_at, of_predictions.signed_at
    if first.time >= second.time:
        order = "at the same time as" if first.time == second.time else f"at {first}, after"
        raise NotVerifiedError(
            f"the labels were signed {order} the predictions ({second})",
            remedy="The labels must be signed strictly first.",
        )
    if day := labels.dated_after(first.time):
        problem = f"the labels say that they were frozen on {day}, but were signed at {first}"
        raise NotVerifiedError(problem, place=labels.artifact.path)
    return Evidence(of_labels, of_predictions, bound, verifier.root_name)


def _prove(artifact: Artifact, witness: Witness, verifier: Verifier) -> SignatureProof:
    """Every bundle is weighed, so neither their order nor a later signature can hide an early one."""
    verified, set_aside = [], []
    for bundle in witness.bundles(artifact.digest):
        try:
            verified.append(verifier.verify(bundle, artifact.digest, witness.signer))
        except NotVerifiedError as error:
            set_aside.append(error.problem)
    if not verified and set_aside:
        causes = "; ".join(sorted(set(set_aside)))
        raise NotVerifiedError(
            f"no attestation of the {artifact.kind} verifies: {causes}", place=artifact.path
        )
    if not verified:
        raise NotVerifiedError(
            f"there is no attestation of {artifact.digest} from {witness.signer.repository}",
            place=artifact.path,
            remedy="Check that the file has not changed by a byte since it was signed, line ends included.",
        )
    verified.sort(key=lambda attestation: (attestation.earliest, attestation.log_index))
    role_bound = _binds_role(artifact, verified)
    # Any early signature counts against predictions. Only one of the right type counts for labels.
    if artifact.kind == FileRole.LABELS:
        accepted = _accepted_types(artifact)
        set_aside += [
            f"it is {_type_name(each)}, not an attestation of labels"
            for each in verified
            if each.predicate_type not in accepted
        ]
        verified = [each for each in verified if each.predicate_type in accepted]
    return SignatureProof(witness.signer, tuple(verified), tuple(sorted(set_aside)), role_bound)


def _accepted_types(artifact: Artifact) -> set[str]:
    own = FileRole(artifact.kind).predicate_type
    return {own, SLSA_PROVENANCE} if artifact.task is PACKS else {own}


def _type_name(attestation: Attestation) -> str:
    return attestation.predicate_type or "a plain signature"


def _binds_role(artifact: Artifact, attestations: Sequence[Attestation]) -> bool:
    role = FileRole(artifact.kind)
    stated = {attestation.predicate_type for attestation in attestations}
    for other in FileRole:
        if other is not role and other.predicate_type in stated:
            raise NotVerifiedError(f"these {role} were signed as {other}", place=artifact.path)
    if stated & _accepted_types(artifact):
        return role.predicate_type in stated
    found = ", ".join(sorted(set(map(_type_name, attestations))))
    problem = f"expected the predicate type {role.predicate_type}, found {found}"
    raise NotVerifiedError(problem, place=artifact.path, remedy="Sign it with `tmbot holdout attest`.")


def _binds_labels(proof: SignatureProof, predictions: Predictions, labels_digest: str) -> bool:
    """Predictions signed for several sets of labels would let someone choose the kindest afterwards."""
    for attestation in proof.attestations:
        if attestation.predicate_type == FileRole.PREDICTIONS.predicate_type:
            named = attestation.predicate.get("labels_digest", predictions.labels_digest)
            if not named:
                raise NotVerifiedError(
                    "the predictions' attestation does not say which labels they are for",
                    place=predictions.artifact.path,
                    remedy=f'Its predicate needs "labels_digest": "{labels_digest}".',
                )
            if named != labels_digest:
                problem = f"the predictions were signed for other labels: {named}, not {labels_digest}"
                raise NotVerifiedError(problem, place=predictions.artifact.path)
    return proof.role_bound
