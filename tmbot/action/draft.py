"""The mode `draft`: write a model for a repository that has none, and propose it in a pull request."""

from dataclasses import replace
from functools import partial

from tmbot.action.acceptance import Acceptance
from tmbot.action.check import job_options
from tmbot.action.context import Context
from tmbot.action.publishing import publish, try_to
from tmbot.action.runner import StepOutput
from tmbot.action.subject import Subject, subjects_of
from tmbot.action.trees import trees_of
from tmbot.action.verdict import verdict_on
from tmbot.authoring.drafting import Draft, Drafter
from tmbot.authoring.drafting.factory import GeneratorSettings, make_generator
from tmbot.authoring.drafting.view import draft_proposal
from tmbot.authoring.generator_kinds import GeneratorKind
from tmbot.base.errors import ExitCode, InputError
from tmbot.github.checks import Level
from tmbot.github.proposals import ProposedPull, propose
from tmbot.job import run_job


def draft(context: Context) -> ExitCode:
    # A generator has keys, so it is never set to work on what a pull request or a comment brings.
    if context.event.name != "workflow_dispatch" or context.inputs.pull_request:
        remedy = "Run it on workflow_dispatch, without the input `pull-request`."
        raise InputError("the mode `draft` is only started by hand, on a commit", remedy=remedy)
    drafter = _drafter(context)
    [subject] = subjects_of(context)
    trees = trees_of(context, subject)
    scorecard = run_job(
        trees.target, job_options(context, trees)._replace(drafter=drafter, ref=context.inputs.ref)
    )
    # No commit has the draft yet, so there is nothing to link to or to put a check run on.
    verdict = verdict_on(scorecard._replace(commit=trees.commit), context.inputs, "", Acceptance())
    publish(replace(context, inputs=replace(context.inputs, checks=False)), subject, trees.commit, verdict)
    written = scorecard.worst.draft
    if obstacle := _obstacle(context, subject, written):
        context.runner.say(Level.NOTICE, f"No pull request is opened: {obstacle}.")
    elif written and not try_to(
        context, "propose the draft", partial(_propose, context, trees.commit, written)
    ):
        return verdict.exit_code or ExitCode.COULD_NOT_RUN
    return verdict.exit_code


def _drafter(context: Context) -> Drafter:
    inputs = context.inputs
    if inputs.generator is GeneratorKind.LLM and not context.llm:
        raise InputError("the llm generator needs an LLM", remedy="Name one with the input `llm-model`.")
    if (inputs.generator is GeneratorKind.COMMAND) != bool(inputs.generator_command):
        problem = "`generator: command` and `generator-command` go together"
        raise InputError(problem, remedy="Give both inputs, or neither.")
    settings = GeneratorSettings(inputs.generator, context.llm, inputs.generator_command)
    return Drafter(make_generator(settings, context.environment))


def _obstacle(context: Context, subject: Subject, written: Draft | None) -> str:
    if not written:
        return "the repository already has a threat model"
    if written.errors:
        return "the draft has errors, and is among the results for reading"
    if not (context.event.branch and subject.is_commit_of(context.event)):
        return "the draft is not of the branch that the workflow runs on, and is among the results"
    return ""


def _propose(context: Context, commit: str, written: Draft) -> None:
    branch, redact = context.event.branch, context.runner.redact
    proposal = ProposedPull(
        branch=f"{context.inputs.name}/draft/{branch}",
        base_branch=branch,
        base_commit=commit,
        title="Add a draft threat model",
        body=redact(draft_proposal(written)),
        files={name: redact(text) for name, text in written.files.items()},
    )
    url = propose(context.github, context.event.repository, proposal)
    context.runner.set_outputs({StepOutput.PULL_REQUEST_URL: url})
