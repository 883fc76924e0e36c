"""A retriever's scores, and a model's fingerprints, as text and JSON."""

from collections.abc import Iterator, Sequence

from tmbot.base.outcome import Outcome
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten, squeeze
from tmbot.evaluation.retrieval.claims import fingerprint_of
from tmbot.evaluation.retrieval.scoring import DEFINITIONS, PolicyScore, Retrieval, RowScore
from tmbot.model.claim import Claim
from tmbot.views.page import aligned
from tmbot.views.shapes import claim_json, outcome_json

_RESULTS = {
    Outcome.PASS: "passed",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not run",
    Outcome.NOT_MEASURED: "not evaluated",
}


def retrieval_json(retrieval: Retrieval) -> dict[str, object]:
    return {
        "schema_version": 1,
        **outcome_json(retrieval.outcome),
        "summary": retrieval.summary,
        "retriever": retrieval.retriever,
        "definitions": DEFINITIONS,
        "policies": [_policy_json(policy) for policy in retrieval.policies],
        "rows": [
            _row_json(score) | {"failed_base": score.row.name in retrieval.failed_base}
            for score in retrieval.scores
        ],
        "left_out": [{"id": row.id, "policy_version": row.policy or None} for row in retrieval.left_out],
    }


def retrieval_text(retrieval: Retrieval) -> str:
    lines = [f"Retriever: {retrieval.retriever}"]
    for policy in retrieval.policies:
        lines += ["", *_policy_lines(policy)]
    lines += ["", "Definitions (ARP gives none; a row is held to recall and to noise B)"]
    lines += aligned(DEFINITIONS.items(), indent="  ")
    if any(score.wildcards for score in retrieval.scores):
        lines.append("  A trailing `::*` is read as a prefix, which ARP v0 only proposes.")
    if retrieval.left_out:
        versions = ", ".join(sorted({row.policy or "no version" for row in retrieval.left_out}))
        lines += ["", f"Left out: {counted(len(retrieval.left_out), 'row')} for {versions}; see --policy."]
    is_partial = retrieval.outcome is Outcome.NOT_MEASURED and retrieval.of(Outcome.PASS)
    result = "only partly evaluated" if is_partial else _RESULTS[retrieval.outcome]
    return "\n".join([*lines, "", f"Retrieval {result}. {retrieval.summary}."])


def claims_json(claims: Sequence[Claim]) -> dict[str, object]:
    """Here a fingerprint is ARP's, as a row pins it."""
    listing = [claim_json(claim) | {"fingerprint": fingerprint_of(claim)} for claim in claims]
    return {"schema_version": 1, "claims": listing}


def claims_text(claims: Sequence[Claim]) -> str:
    entries = (f"{fingerprint_of(claim)}\n    {claim.place}: {shorten(claim.text, 90)}" for claim in claims)
    return "\n".join(entries) or "No claim was found."


def _policy_json(policy: PolicyScore) -> dict[str, object]:
    return {
        "policy_version": policy.policy or None,
        "passed": policy.passed.as_json(),
        "recall": policy.recall.as_json(),
        "noise": policy.noise.as_json(),
        "forbidden_hits": policy.forbidden_hits,
    }


def _row_json(score: RowScore) -> dict[str, object]:
    row, expected = score.row, score.row.expected
    return {
        "id": row.id,
        "policy_version": row.policy or None,
        "path": row.place.path,
        "line": row.place.line,
        "outcome": score.outcome,
        "error": score.error or None,
        "top_n": expected.top_n,
        "recall_min": float(expected.recall_min),
        "noise_max": float(expected.noise_max),
        **{name: None if score.error else rate.value for name, rate in _rates(score).items()},
        "results": [hit.fingerprint for hit in score.top],
        "missing": [] if score.error else score.missing,
        "forbidden_hits": [hit.fingerprint for hit in score.forbidden],
        "tenant_leaks": [hit.fingerprint for hit in score.leaks],
        "flag_solved_expected": expected.flag_solved,
        "flag_solved": score.answer.flag_solved,
        "failures": score.failures,
        "not_evaluated": score.not_evaluated,
        "warnings": _warnings(score),
    }


def _rates(score: RowScore) -> dict[str, Rate]:
    rates = (score.recall, score.noise, score.noise_of_returned, score.forbidden_share)
    return dict(zip(DEFINITIONS, rates, strict=True))


def _warnings(score: RowScore) -> list[str]:
    prefixes = (f"`{pin}` is read as a prefix, which ARP v0 only proposes" for pin in score.wildcards)
    return [*score.answer.warnings, *prefixes]


def _policy_lines(policy: PolicyScore) -> Iterator[str]:
    yield f"Policy {squeeze(policy.policy) or 'not stated'}"
    for score in policy.scores:
        yield f"  {_RESULTS[score.outcome]:<13}  {squeeze(score.row.id)}  ({score.row.place})"
        yield from (f"      {squeeze(line)}" for line in _row_lines(score))
    yield f"  Rows passed     {policy.passed}"
    yield f"  Recall          {policy.recall}"
    yield f"  Noise           {policy.noise}"
    yield f"  Forbidden hits  {policy.forbidden_hits}"


def _row_lines(score: RowScore) -> Iterator[str]:
    if score.error:
        yield score.error
        return
    expected = score.row.expected
    recall, noise, of_returned, forbidden = (
        f"{rate.count}/{rate.total}" if rate.total else "n/a" for rate in _rates(score).values()
    )
    yield (
        f"recall {recall} (min {float(expected.recall_min):g}), "
        f"noise {noise} (max {float(expected.noise_max):g}; A {of_returned}, C {forbidden})"
    )
    yield from score.failures
    if score.failures:
        yield from (f"{rank}. {hit.fingerprint}" for rank, hit in enumerate(score.top, 1))
    yield from (f"not evaluated: {reason}" for reason in score.not_evaluated)
    yield from (f"warning: {warning}" for warning in score.answer.warnings)
