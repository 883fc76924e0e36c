"""Bundles from GitHub's runners and from Sigstore's conformance suite, verified offline."""

from datetime import datetime

import pytest

from tests.holdout.examples import load, save
from tmbot.base.data import parse_json
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.holdout.signers import ExpectedSigner, NotVerifiedError
from tmbot.holdout.verifier import BundleVerifier


@pytest.fixture(scope="module")
def samples(corpus):
    return load(corpus / "sigstore/expected.json")


@pytest.fixture
def verify(corpus, samples):
    # Damaged conformance cases name no signer, and are held to that of the sound ones.
    conformance = next(sample for sample in samples if sample["name"].startswith("conf-happy"))

    def run(sample):
        facts = conformance | {key: value for key, value in sample.items() if value}
        signer = ExpectedSigner.parse(
            facts["source_repository_uri"], facts["build_signer_uri"], facts["issuer"]
        )
        bundle = parse_json(
            read_text(corpus / "sigstore" / sample["name"] / "bundle.sigstore.json"), ""
        ).value
        verifier = BundleVerifier.from_file(corpus / "sigstore" / sample["root"])
        return verifier.verify(bundle, f"sha256:{sample['sha256']}", signer)

    return run


def test_sound_bundles_verify_at_the_recorded_time_and_for_their_own_file_only(samples, verify):
    sound = [sample for sample in samples if sample["result"] == "verified"]
    assert sound
    for sample in sound:
        attestation = verify(sample)
        assert {each.time for each in attestation.times} == set(
            map(datetime.fromisoformat, sample["times"].values())
        )
        assert attestation.predicate_type == sample.get("predicate_type", "")
        with pytest.raises(NotVerifiedError):
            verify(sample | {"sha256": "0" * 64})


def test_unsound_bundles_fail_for_the_recorded_cause(samples, verify):
    unsound = [sample for sample in samples if sample["result"] == "rejected"]
    assert unsound
    for sample in unsound:
        with pytest.raises(InputError) as failure:
            verify(sample)
        cause = " ".join(sample["error"].partition(": ")[2].split())[:40]
        if sample.get("visibility") == "private":
            cause = "private repository"
        elif "malformed-json" in sample["name"]:
            cause = "not valid JSON"
        assert cause in str(failure.value), sample["name"]


def test_a_file_that_is_no_trust_root_is_named(tmp_path):
    with pytest.raises(InputError, match=r"root\.json: this is not a Sigstore trust root"):
        BundleVerifier.from_file(save(tmp_path / "root.json", {"tlogs": [{}]}))
