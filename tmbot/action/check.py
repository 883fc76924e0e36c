"""The mode `check`: run the job on a pull request or a commit, and publish what it finds."""

from functools import partial

from tmbot.action.acceptance import Acceptance, acceptance_of
from tmbot.action.context import Context
from tmbot.action.publishing import publish
from tmbot.action.subject import Subject, subjects_of
from tmbot.action.trees import Trees, trees_of
from tmbot.action.verdict import Publication, verdict_on, verdict_on_error, verdict_without_model
from tmbot.authoring.judge import judge_model
from tmbot.base.errors import ExitCode, StageError, TmbotError
from tmbot.github.checks import Level
from tmbot.job import JobOptions, Need, run_job
from tmbot.model.discovery import NoModelError
from tmbot.scorecard import Scorecard, Stage

# These jobs belong to the default branch, which a pull request's failure should not turn red.
_RELAYING_EVENTS = ("workflow_run", "issue_comment")


def check(context: Context) -> ExitCode:
    subjects = subjects_of(context)
    if not subjects:
        context.runner.say(Level.NOTICE, "No open pull request has this head, so there is nothing to check.")
    return max((check_subject(context, subject) for subject in subjects), default=ExitCode.PASSED)


def check_subject(context: Context, subject: Subject, *, refresh: bool = False) -> ExitCode:
    commit = subject.head
    try:
        trees = trees_of(context, subject)
        commit = trees.commit
        if trees.fallback_reason:
            context.runner.say(Level.WARNING, trees.fallback_reason)
        scorecard = run_job(trees.target, job_options(context, trees)._replace(refresh=refresh))
        verdict = conclude(context, subject, trees, scorecard)
    except NoModelError as error:
        context.runner.say(Level.NOTICE, str(error))
        verdict = verdict_without_model(error, context.inputs)
    except TmbotError as error:
        if commit == context.inputs.ref:  # a ref that led to no commit has nothing to report on
            raise
        context.runner.say(Level.FAILURE, str(error))
        verdict = verdict_on_error(error, context.inputs)
    is_delivered = publish(context, subject, commit, verdict)
    if context.event.name in _RELAYING_EVENTS:
        return ExitCode.PASSED if is_delivered else ExitCode.COULD_NOT_RUN
    return verdict.exit_code


def job_options(context: Context, trees: Trees) -> JobOptions:
    inputs = context.inputs
    return JobOptions(
        needs={Stage.HISTORY: inputs.history, Stage.CHANGE: Need.required_if(trees.fallback_reason)},
        history_path=inputs.history_path,
        sources=context.sources(trees.target.url),
        base=trees.base,
        trusted=trees.trusted,
        reader=context.reader,
        judge=partial(judge_model, llm=context.llm) if inputs.judge else None,
    )


def conclude(context: Context, subject: Subject, trees: Trees, scorecard: Scorecard) -> Publication:
    acceptance = _acceptance(context, subject) if scorecard.has_objection else Acceptance()
    scorecard = scorecard._replace(commit=trees.commit)
    return verdict_on(scorecard, context.inputs, trees.blob_url, acceptance, trees.fallback_reason)


def _acceptance(context: Context, subject: Subject) -> Acceptance:
    try:
        if subject.pull:
            return acceptance_of(context, context.pulls.latest(subject.pull), subject.head)
        if subject.queued:
            return acceptance_of(context, context.pulls.get(subject.queued), None)
    except StageError as error:
        return Acceptance(f"tmbot could not look for the label `{context.inputs.accept_label}`: {error}")
    return Acceptance()
