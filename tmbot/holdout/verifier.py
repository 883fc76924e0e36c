"""Verifying one Sigstore bundle. The library checks the cryptography; what was signed is checked here."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rfc3161_client
from cryptography import x509
from cryptography.hazmat import asn1
from sigstore.errors import VerificationError
from sigstore.hashes import Hashed
from sigstore.models import Bundle, ClientTrustConfig, TrustedRoot
from sigstore.verify import Verifier
from sigstore_models.common.v1 import HashAlgorithm

from tmbot.base.data import parse_json_values
from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_bytes
from tmbot.base.text import decode, shorten
from tmbot.holdout.artifact import digest_of
from tmbot.holdout.signers import Attestation, ExpectedSigner, NotVerifiedError, Signer, VerifiedTime

PUBLIC_ROOT = "sigstore-public-good"

_PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
_FULCIO_OID = "1.3.6.1.4.1.57264.1"
_EXTENSIONS = {
    "issuer": 8,
    "workflow": 9,
    "workflow_commit": 10,
    "runner": 11,
    "repository": 12,
    "source_commit": 13,
    "source_ref": 14,
    "run": 21,
}


@dataclass(frozen=True)
class BundleVerifier:
    root: TrustedRoot
    root_name: str  # PUBLIC_ROOT, or the digest of the file that it came from

    @classmethod
    def public(cls) -> "BundleVerifier":
        return cls(public_instance().trusted_root, PUBLIC_ROOT)

    @classmethod
    def from_file(cls, path: Path) -> "BundleVerifier":
        """Of several roots, as `gh attestation trusted-root` prints, it takes the first that has a log."""
        content = read_bytes(path)
        values = [data.value for data in parse_json_values(decode(content, str(path)), str(path))]
        usable = next((value for value in values if isinstance(value, dict) and value.get("tlogs")), None)
        try:
            with TemporaryDirectory(prefix="tmbot-") as folder:
                copy = Path(folder, "root.json")  # the library takes a root only by its path
                copy.write_text(json.dumps(usable))
                return cls(TrustedRoot.from_file(str(copy)), digest_of(content))
        except Exception as error:
            remedy = "Give a trusted_root.json, or the output of `gh attestation trusted-root`."
            problem = "this is not a Sigstore trust root with a transparency log"
            raise InputError(problem, place=str(path), remedy=remedy) from error

    def verify(self, bundle: object, digest: str, expected: ExpectedSigner) -> Attestation:
        """Raises NotVerifiedError unless `expected` signed the file that has this digest."""
        try:
            return self._verify(bundle, digest.removeprefix("sha256:"), expected)
        except NotVerifiedError:
            raise
        except Exception as error:  # a damaged bundle can make the library raise anything
            raise NotVerifiedError(shorten(str(error), 300) or type(error).__name__) from error

    def _verify(self, value: Any, sha256: str, expected: ExpectedSigner) -> Attestation:
        if not isinstance(value, dict) or "verificationMaterial" not in value:
            raise NotVerifiedError("it is not a Sigstore bundle")
        if not value["verificationMaterial"].get("tlogEntries"):
            raise NotVerifiedError(
                "it has no transparency log entry; GitHub signs so for a private repository, "
                "and only `gh attestation verify` can check that"
            )
        bundle = Bundle.from_json(json.dumps(value))
        verifier, policy = Verifier(trusted_root=self.root), _Policy(expected)
        statement: Mapping[str, Any] = {}
        if "dsseEnvelope" in value:
            statement = _statement(*verifier.verify_dsse(bundle, policy), sha256)
        else:
            hashed = Hashed(algorithm=HashAlgorithm.SHA2_256, digest=bytes.fromhex(sha256))
            verifier.verify_artifact(hashed, bundle, policy)
        # The library's own copy, so that no field is read here that it did not read.
        entry = json.loads(bundle.to_json())["verificationMaterial"]["tlogEntries"][0]
        if not (times := (*_log_times(entry), *self._authority_times(bundle))):
            raise NotVerifiedError("it has no verified time")
        return Attestation(
            _signer(bundle.signing_certificate),
            times,
            str(statement.get("predicateType", "")),
            dict(statement.get("predicate") or {}),
            str(entry.get("logIndex", 0)),
        )

    def _authority_times(self, bundle: Bundle) -> Iterator[VerifiedTime]:
        """The library passes over a bad timestamp in silence, and does not say which were good."""
        stamped = bundle.verification_material.timestamp_verification_data
        for authority in self.root.get_timestamp_authorities():
            leaf, *issuers = authority.certificates(allow_expired=True)
            for stamp in stamped.rfc3161_timestamps if stamped and issuers else ():
                builder = rfc3161_client.VerifierBuilder(
                    tsa_certificate=leaf, intermediates=issuers[:-1], roots=issuers[-1:]
                )
                try:
                    builder.build().verify_message(stamp, bundle.signature)
                except rfc3161_client.VerificationError:
                    continue
                time, end = stamp.tst_info.gen_time, authority.validity_period_end
                if authority.validity_period_start <= time and (end is None or time < end):
                    yield VerifiedTime(time, "timestamp-authority")


def public_instance() -> ClientTrustConfig:
    try:
        return ClientTrustConfig.production()
    except Exception as error:
        problem = f"cannot fetch Sigstore's trust root: {shorten(str(error), 200)}"
        raise StageError(problem, remedy="Check the network, or give the root as a file.") from error


@dataclass(frozen=True)
class _Policy:
    expected: ExpectedSigner

    def verify(self, cert: x509.Certificate) -> None:
        if objection := self.expected.objection_to(_signer(cert)):
            raise VerificationError(objection)


def _signer(certificate: x509.Certificate) -> Signer:
    def extension(number: int) -> str:
        try:
            found = certificate.extensions.get_extension_for_oid(
                x509.ObjectIdentifier(f"{_FULCIO_OID}.{number}")
            )
        except x509.ExtensionNotFound:
            return ""
        return asn1.decode_der(str, found.value.public_bytes())

    return Signer(**{name: extension(number) for name, number in _EXTENSIONS.items()})


def _statement(payload_type: str, payload: bytes, sha256: str) -> Mapping[str, Any]:
    statement = json.loads(payload) if payload_type == _PAYLOAD_TYPE else None
    if not isinstance(statement, dict) or statement.get("_type") != _STATEMENT_TYPE:
        raise NotVerifiedError("what it signs is not an in-toto v1 statement")
    signed = [subject["digest"].get("sha256") for subject in statement["subject"]]
    if sha256 not in signed:
        raise NotVerifiedError(
            f"it signs another file: its digest is sha256:{signed[0]}, not sha256:{sha256}"
        )
    return statement


def _log_times(entry: Mapping[str, Any]) -> Iterator[VerifiedTime]:
    """The log signs its time only in the promise. Without one, anybody can write any time there."""
    if entry.get("inclusionPromise") and (seconds := int(entry.get("integratedTime") or 0)):
        yield VerifiedTime(datetime.fromtimestamp(seconds, UTC), "transparency-log")
