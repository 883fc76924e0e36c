"""The modes `attest` and `holdout`: signing a holdout's files, and evaluating them."""

import posixpath
from pathlib import Path

from tmbot.action.context import Context
from tmbot.action.runner import StepOutput
from tmbot.base.errors import ExitCode, InputError
from tmbot.base.outcome import Outcome
from tmbot.github.checks import Level
from tmbot.holdout.artifact import FileRole
from tmbot.holdout.evaluate import EvaluateRequest, SignedFile, evaluate
from tmbot.holdout.result_view import REPORT, evaluation_page, report_files
from tmbot.holdout.steps_view import attested_page
from tmbot.views.page import Page, as_markdown, as_text


def sign(context: Context) -> ExitCode:
    """Signs the predictions if there are any, and otherwise the labels."""
    from tmbot.holdout.attest import AttestRequest, attest  # sigstore takes a second to import

    inputs, runner = context.inputs, context.runner
    labels, predictions = _file(context, inputs.holdout_labels), _file(context, inputs.holdout_predictions)
    if not (file := predictions or labels):
        raise InputError("there is nothing to sign", remedy="Give `holdout-labels` or `holdout-predictions`.")
    bundle = posixpath.join(inputs.out, f"{file.name}.sigstore.json")
    request = AttestRequest(
        file,
        labels=labels if predictions else None,
        bundle=runner.workspace.locate(bundle),
        allow_private=inputs.allow_private_repository,
        trust_config=_file(context, inputs.sigstore_trust_config),
    )
    try:
        attested = attest(request, context.environment, context.github if inputs.store_attestation else None)
    finally:
        # Even if GitHub would not store it: the signature is in the log now, and this is its only copy.
        if runner.workspace.is_file(bundle):
            runner.hand_over(runner.workspace.locate(bundle))
            runner.set_outputs({StepOutput.BUNDLE: bundle})
    _show(context, attested_page(attested))
    runner.set_outputs({StepOutput.OUTCOME: Outcome.PASS, StepOutput.OK: True})
    return ExitCode.PASSED


def score(context: Context) -> ExitCode:
    inputs, runner = context.inputs, context.runner
    files = {role: _signed_file(context, role) for role in FileRole}
    request = EvaluateRequest(files, _file(context, inputs.sigstore_trusted_root), inputs.oidc_issuer or None)
    result = evaluate(request, context.github)
    runner.save(inputs.out, report_files(result))
    _show(context, evaluation_page(result))
    for reason in result.ineligible_because:
        runner.say(Level.FAILURE, f"Not headline-eligible: {reason}.")
    eligible = not result.ineligible_because
    runner.set_outputs(
        {
            StepOutput.OUTCOME: result.status.outcome,
            StepOutput.OK: eligible,
            StepOutput.HEADLINE_ELIGIBLE: eligible,
            StepOutput.FOLDER: inputs.out,
            StepOutput.REPORT: posixpath.join(inputs.out, REPORT),
        }
    )
    return result.status.exit_code


def _signed_file(context: Context, role: FileRole) -> SignedFile:
    def required(name: str) -> str:
        if not (value := getattr(context.inputs, name.replace("-", "_"))):
            raise InputError(f"the mode `holdout` needs the input `{name}`", remedy="Add it to the step.")
        return str(value)

    bundle = _file(context, getattr(context.inputs, f"{role}_bundle"))
    return SignedFile(
        context.runner.workspace.locate(required(f"holdout-{role}")),
        required(f"{role}-attestation-repo"),
        required(f"{role}-signer-workflow"),
        [bundle] if bundle else [],
    )


def _file(context: Context, path: str) -> Path | None:
    return context.runner.workspace.locate(path) if path else None


def _show(context: Context, page: Page) -> None:
    context.runner.log(as_text(page))
    context.runner.summarize(as_markdown(page))
