import json
from dataclasses import replace

import pytest

from tests.holdout.examples import (
    REMOVED,
    contextsec_labels,
    contextsec_predictions,
    digest_of_file,
    edited,
    load,
    own_labels,
    packs,
    save,
)
from tests.holdout.parties import LABELLER, PREDICTOR, TRIAGER, Holdout, serve_attestations
from tests.support.github import TOKEN
from tmbot.holdout.artifact import FileRole
from tmbot.holdout.evidence import SLSA_PROVENANCE

ENTRY = "verificationMaterial.tlogEntries.0"
STAMPS = "verificationMaterial.timestampVerificationData"
REUSABLE = replace(LABELLER, workflow="made-up-shared/signer/.github/workflows/attest.yml")


@pytest.fixture(params=[1, 2], ids=["rekor-v1", "rekor-v2"])
def holdout(request, contextsec):
    contextsec.rekor = request.param
    return contextsec


def assert_refused(run, cause):
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def edit(path, changes):
    return save(path, edited(load(path), changes))


@pytest.mark.parametrize(("rekor", "inline"), [(1, True), (2, False)])
def test_from_template_to_headline(tmbot, sigstore, github, project, tmp_path, monkeypatch, rekor, inline):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    serve_attestations(github, inline)
    holdout = Holdout(tmbot, sigstore, tmp_path / "labels.json", tmp_path / "predictions.json", rekor)
    blind, filled = tmp_path / "cases.json", own_labels(project.git("rev-parse", "HEAD"))
    assert tmbot("holdout", "template", "--out", holdout.labels).code == 0
    edit(holdout.labels, {key: filled[key] for key in ("status", "sampling_frame", "cases")})
    assert tmbot("holdout", "review", holdout.labels, "--blind-copy", blind).code == 0
    signed_at = f"{sigstore.now:%Y-%m-%dT%H:%M:%SZ}"
    holdout.sign(holdout.labels, LABELLER, "--store")
    assert (
        tmbot("holdout", "predict", blind, "--out", holdout.predictions, "--triage-command", TRIAGER).code
        == 0
    )
    holdout.sign(holdout.predictions, PREDICTOR, "--store")

    run = holdout.evaluate((), (), "--out", tmp_path / "report")

    assert (run.code, run.json["status"], run.json["headline_eligible"]) == (0, "pass", True)
    assert run.json["supported_aggregate"]["accuracy"] == 0.75
    trust = run.json["evidence_trust"]
    assert (trust["labels"]["digest"], trust["labels"]["verified_at"]) == (
        digest_of_file(holdout.labels),
        signed_at,
    )
    assert (trust["labels_digest_bound"], trust["trust_root"]) == (True, digest_of_file(holdout.root))
    assert load(tmp_path / "report/holdout.json") == run.json
    report = (tmp_path / "report/holdout.md").read_text()
    assert all(
        fact in report for fact in (digest_of_file(holdout.predictions), signed_at, PREDICTOR.workflow)
    )


def test_rekor_v1_needs_no_timestamp_authority(contextsec):
    contextsec.timestamps = False
    found = contextsec.evaluate([contextsec.sign_labels()], [contextsec.sign_predictions()]).json
    (time,) = found["evidence_trust"]["labels"]["attestations"][0]["verified_times"]
    assert (found["headline_eligible"], time["source"]) == (True, "transparency-log")


@pytest.mark.parametrize("role", FileRole)
def test_one_changed_byte(holdout, role):
    bundles = [holdout.sign_labels()], [holdout.sign_predictions()]
    file = getattr(holdout, role)
    file.write_bytes(file.read_bytes().replace(b" ", b"\t", 1))
    assert_refused(holdout.evaluate(*bundles), "it signs another file")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"workflow": LABELLER.workflow.replace("attest", "release")}, "signed by the workflow"),
        ({"workflow": LABELLER.workflow + "@other.yml"}, "signed by the workflow"),
        ({"issuer": "https://issuer.example.invalid"}, "issued by"),
    ],
)
def test_another_workflow_in_the_same_repository(holdout, change, cause):
    assert_refused(
        holdout.evaluate([holdout.sign_labels(replace(LABELLER, **change))], [holdout.sign_predictions()]),
        cause,
    )


def test_another_repository_calling_the_same_reusable_workflow(holdout):
    ours, theirs = (
        holdout.sign_labels(REUSABLE),
        holdout.sign_labels(replace(REUSABLE, repository="made-up/other")),
    )
    predictions = holdout.sign_predictions()
    assert holdout.evaluate([ours], [predictions], labeller=REUSABLE).json["headline_eligible"]
    assert_refused(holdout.evaluate([theirs], [predictions], labeller=REUSABLE), "not from the repository")


@pytest.mark.parametrize(
    ("ref", "code"), [("refs/heads/main", 0), ("d" * 40, 0), ("refs/heads/mai", 2), ("e" * 40, 2)]
)
def test_a_ref_or_commit_pins_the_workflow(contextsec, ref, code):
    pinned = replace(LABELLER, workflow=f"{LABELLER.workflow}@{ref}")
    bundles = [contextsec.sign_labels()], [contextsec.sign_predictions()]
    assert contextsec.evaluate(*bundles, labeller=pinned).code == code


def test_roles_swapped(holdout):
    labels, predictions = holdout.sign_labels(), holdout.sign_predictions()
    miscast = holdout.sign_as_another_tool(holdout.labels, LABELLER, FileRole.PREDICTIONS.predicate_type, {})
    assert_refused(holdout.evaluate([miscast], [predictions]), "these labels were signed as predictions")
    assert_refused(
        holdout.evaluate([labels], [predictions], labeller=PREDICTOR, predictor=LABELLER), "not from"
    )
    holdout.labels, holdout.predictions = holdout.predictions, holdout.labels
    assert_refused(holdout.evaluate([predictions], [labels]), "expected labels, found predictions")


def test_predictions_first_even_if_they_are_signed_again_later(holdout):
    early, labels, late = holdout.sign_predictions(), holdout.sign_labels(), holdout.sign_predictions()
    for bundles in ([early], [early, late], [late, early]):
        assert_refused(holdout.evaluate([labels], bundles), "after the predictions")


def test_equal_times(holdout):
    assert_refused(
        holdout.evaluate([holdout.sign_labels(then_wait=0)], [holdout.sign_predictions()]), "same time"
    )


def test_an_edited_log_time_fails_the_logs_promise(contextsec, sigstore):
    earlier = str(int(sigstore.now.timestamp()) + 1)
    labels = edit(contextsec.sign_labels(), {f"{ENTRY}.integratedTime": earlier})
    assert_refused(contextsec.evaluate([labels], [contextsec.sign_predictions()]), "inclusion promise")


def test_an_edited_log_time_without_a_promise_does_not_count(holdout):
    predictions, labels = holdout.sign_predictions(), holdout.sign_labels()
    unpromised = {f"{ENTRY}.inclusionPromise": REMOVED} if holdout.rekor == 1 else {}
    edit(labels, {f"{ENTRY}.integratedTime": "1000000000", **unpromised})
    assert_refused(holdout.evaluate([labels], [predictions]), "after the predictions")


def test_a_timestamp_taken_from_an_earlier_bundle_does_not_count(contextsec):
    earlier, predictions, labels = (
        contextsec.sign_labels(),
        contextsec.sign_predictions(),
        contextsec.sign_labels(),
    )
    edit(labels, {STAMPS: load(earlier)["verificationMaterial"]["timestampVerificationData"]})
    assert_refused(contextsec.evaluate([labels], [predictions]), "after the predictions")


def test_predictions_for_other_labels(holdout):
    holdout.sign_labels()
    for_the_first = holdout.sign_predictions()
    edit(holdout.labels, {"cases.0.consensus.labels.baseline-web": "candidate"})
    holdout.sigstore.wait(-60)
    kinder = holdout.sign_labels(then_wait=90)
    for bundles in ([for_the_first], [holdout.sign_predictions(), for_the_first]):
        assert_refused(holdout.evaluate([kinder], bundles), "signed for other labels")


def test_labels_cannot_have_been_frozen_after_they_were_signed(contextsec):
    edit(contextsec.labels, {"cases.0.annotator_b.labels_frozen_at": "2999-01-01"})
    labels = contextsec.sign_as_another_tool(contextsec.labels, LABELLER, FileRole.LABELS.predicate_type, {})
    assert_refused(contextsec.evaluate([labels], [contextsec.sign_predictions()]), "frozen on 2999-01-01")


def test_bundles_by_another_tool_with_our_predicate_types(own):
    labels = own.sign_as_another_tool(own.labels, LABELLER, FileRole.LABELS.predicate_type, {})
    predictions = own.sign_as_another_tool(
        own.predictions, PREDICTOR, FileRole.PREDICTIONS.predicate_type, {}
    )
    assert own.evaluate([labels], [predictions]).json["headline_eligible"]


def with_slsa(holdout):
    labels = holdout.sign_as_another_tool(holdout.labels, LABELLER, SLSA_PROVENANCE, {})
    return holdout.evaluate(
        [labels], [holdout.sign_as_another_tool(holdout.predictions, PREDICTOR, SLSA_PROVENANCE, {})]
    )


def test_slsa_provenance_does_for_contextsec_and_the_report_says_what_it_lacks(contextsec):
    found = with_slsa(contextsec).json
    trust, caveats = found["evidence_trust"], " ".join(found["caveats"])
    assert (found["headline_eligible"], trust["labels"]["role_bound"], trust["labels_digest_bound"]) == (
        True,
        False,
        False,
    )
    assert "role was not bound" in caveats
    assert "labels digest was not bound" in caveats


def test_slsa_provenance_does_not_do_for_our_own_files(own):
    assert_refused(with_slsa(own), "expected the predicate type")


def test_labels_take_no_time_from_a_statement_of_another_type(own):
    early = own.sign_as_another_tool(own.labels, LABELLER, "https://example.invalid/scan/v1", {})
    predictions = own.sign_predictions()
    assert_refused(own.evaluate([early, own.sign_labels()], [predictions]), "after the predictions")


def test_predictions_do(own):
    early = own.sign_as_another_tool(own.predictions, PREDICTOR, "https://example.invalid/scan/v1", {})
    labels = own.sign_labels()
    assert_refused(own.evaluate([labels], [early, own.sign_predictions()]), "after the predictions")


def test_our_predicate_for_contextsecs_predictions_must_name_the_labels(contextsec):
    labels, role = contextsec.sign_labels(), FileRole.PREDICTIONS.predicate_type
    predictions = contextsec.sign_as_another_tool(contextsec.predictions, PREDICTOR, role, {})
    assert_refused(contextsec.evaluate([labels], [predictions]), "does not say which labels")


def test_a_strangers_bundle_beside_a_good_one_is_shown_and_changes_nothing(contextsec, tmp_path):
    bundles = [load(contextsec.sign_labels(job)) for job in (REUSABLE, LABELLER)]
    lines = tmp_path / "bundles.jsonl"
    lines.write_text("\n".join(map(json.dumps, bundles)))
    found = contextsec.evaluate([lines], [contextsec.sign_predictions()]).json
    assert found["headline_eligible"]
    assert len(found["evidence_trust"]["labels"]["bundles_set_aside"]) == 1


def test_allowing_unsigned_files_rescues_nothing(contextsec, github):
    serve_attestations(github)
    assert_refused(contextsec.evaluate((), (), "--allow-unsigned-development"), "there is no attestation")


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--allow-unsigned-development", "--labels-attestation-repo", ""],
        ["--allow-unsigned-development", "--labels-signer-workflow", LABELLER.workflow],
    ],
)
def test_all_four_signer_flags_are_needed(tmbot, contextsec, flags):
    run = tmbot("holdout", "evaluate", contextsec.labels, contextsec.predictions, *flags)
    assert_refused(run, "--predictions-signer-workflow")


def test_a_bundle_that_cannot_be_downloaded_is_not_skipped(contextsec, github):
    stored = serve_attestations(github, inline=False)
    stored.append((LABELLER.repository, load(contextsec.sign_labels())))
    github.elsewhere = lambda request: None
    assert contextsec.evaluate().code == 3


def assert_not_eligible(holdout, reason, labeller=LABELLER):
    run = holdout.evaluate([holdout.sign_labels(labeller)], [holdout.sign_predictions()], labeller=labeller)
    assert (run.code, run.json["status"], run.json["headline_eligible"]) == (3, "not-eligible", False)
    assert reason in " ".join(run.json["ineligible_because"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"cases.0.profile.coverage.status": "partial"}, "no case is in the supported class"),
        ({"cases.0.profile.claims.0.source": "declared"}, "declared by hand"),
    ],
)
def test_verified_predictions_that_cannot_carry_a_headline(contextsec, change, reason):
    edit(contextsec.predictions, change)
    assert_not_eligible(contextsec, reason)


def test_nor_can_cases_scanned_with_different_limits(contextsec):
    labels = contextsec_labels(packs(), packs())
    save(contextsec.labels, labels)
    predictions = contextsec_predictions(labels, packs(), packs())
    save(contextsec.predictions, edited(predictions, {"cases.1.profile.coverage.limits.max_files": 1}))
    assert eligible_caveats(contextsec)  # no case left the supported class
    edit(contextsec.predictions, {"cases.1.profile.coverage.status": "partial"})
    assert_not_eligible(contextsec, "different limits")


def eligible_caveats(holdout, labeller=LABELLER):
    run = holdout.evaluate([holdout.sign_labels(labeller)], [holdout.sign_predictions()], labeller=labeller)
    assert (run.code, run.json["headline_eligible"]) == (0, True)
    return " ".join(run.json["caveats"])


def test_a_pack_declared_absent_is_shown_and_leaves_the_headline(contextsec):
    claim = {"pack": "payments", "state": "absent", "source": "declared"}
    edit(contextsec.predictions, {"cases.0.profile.claims.0": claim})
    assert "declared absent by hand: payments" in eligible_caveats(contextsec)


def test_so_are_two_signers_of_one_owner(contextsec):
    assert "controls the signers" not in eligible_caveats(contextsec)
    labeller = replace(PREDICTOR, workflow=PREDICTOR.workflow.replace("attest", "labels"))
    edit(contextsec.predictions, {"version": "again"})
    assert "made-up-tool, controls the signers" in eligible_caveats(contextsec, labeller)


def test_nor_can_one_signer_of_both_or_a_self_hosted_runner(contextsec):
    assert_not_eligible(contextsec, "one repository signed both files", PREDICTOR)
    assert_not_eligible(contextsec, "self-hosted", replace(LABELLER, runner="self-hosted"))


def test_nor_can_a_reader_that_skips_a_report_or_routes_none(own):
    edit(own.predictions, {"cases.0.predictions.off-by-one.failure": "timed out"})
    assert_not_eligible(own, "1 report in supported cases went unscored")
    gaps = {name: {"disposition": "MODEL-GAP"} for name in load(own.predictions)["cases"][0]["predictions"]}
    edit(own.predictions, {"cases.0.predictions": gaps})
    assert_not_eligible(own, "routed to any claim")


def test_nor_can_made_up_labels(own):
    edit(own.predictions, {"labels_digest": digest_of_file(edit(own.labels, {"made_up": True}))})
    assert_not_eligible(own, "made up")
