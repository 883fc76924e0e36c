"""Delivering a verdict: first to the runner, which needs no token, and then to GitHub."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tmbot.action.acceptance import sticky_comment
from tmbot.action.context import Context
from tmbot.action.runner import StepOutput
from tmbot.action.subject import Subject
from tmbot.action.verdict import Publication
from tmbot.base.errors import StageError
from tmbot.github.checks import CheckRun, Checks, Level
from tmbot.github.comments import CommentStamp
from tmbot.github.errors import ForbiddenError, NotFoundError
from tmbot.github.pulls import PullRequest
from tmbot.views.escape import markdown

_FROM_A_FORK = "A fork's token is always read-only; the workflow for forks posts the result in its place."
_NO_STATUS = (
    "tmbot did not set the commit status `{}`. To block merging, give the job `statuses: write` and "
    "require that status: GitHub can hide a check run, and then waits for it for ever."
)


def publish(context: Context, subject: Subject, commit: str, verdict: Publication) -> bool:
    """Whether GitHub took all that it was sent. What it refuses is said in the log and the summary."""
    runner, inputs = context.runner, context.inputs
    runner.log(verdict.log)
    runner.summarize(verdict.summary)
    runner.set_outputs(verdict.outputs)
    is_fork = bool(subject.pull and subject.pull.is_from_fork)
    has_checks = has_status = has_comment = True
    if not subject.other:  # its paths and its commit mean nothing here
        if inputs.checks:
            has_checks, has_status = _report_on_commit(context, subject, commit, verdict, is_fork=is_fork)
        if not (inputs.checks and has_checks):
            runner.annotate(annotation for check in verdict.checks for annotation in check.annotations)
    if subject.pull and inputs.comment:
        keep = partial(_keep_comment, context, subject.pull, verdict)
        has_comment = try_to(context, "comment", keep, is_fork=is_fork)
    runner.save(inputs.out, verdict.files)
    return has_checks and has_status and has_comment


def try_to(context: Context, task: str, write: Callable[[], object], *, is_fork: bool = False) -> bool:
    """A write to GitHub that the rest of the job does not wait for."""
    if context.github.has_token:
        try:
            write()
        except StageError as error:
            reason = (
                f"{error} {_FROM_A_FORK}" if is_fork and isinstance(error, ForbiddenError) else str(error)
            )
        else:
            return True
    else:
        reason = "the input `github-token` is empty."
    context.runner.say(Level.WARNING, f"tmbot could not {task}: {reason}")
    context.runner.summarize(f"> tmbot could not {task}: {markdown(reason)}")
    return False


def _report_on_commit(
    context: Context, subject: Subject, commit: str, verdict: Publication, *, is_fork: bool
) -> tuple[bool, bool]:
    """Whether the check runs were delivered, and whether the status was."""
    checks = Checks(context.github, context.event.repository, commit, context.started, context.event.run_url)
    runs = [_as_posted(context, subject, check) for check in verdict.checks]
    is_latest = True

    def create() -> None:
        nonlocal is_latest
        if not (is_latest := checks.publish(runs)):
            context.runner.log("A later run has reported on this commit, so its check runs and status stay.")

    def set_status() -> None:
        name = f"{context.inputs.name}/result"  # a status and a check run of one name would both have to pass
        try:
            if has_checks or not checks.is_superseded(runs[0]):
                checks.set_status(name, runs[0])
        except (ForbiddenError, NotFoundError):
            if has_checks:  # or there is a warning already, and perhaps a token that is always read-only
                context.runner.say(Level.NOTICE, _NO_STATUS.format(name))
                context.runner.summarize(f"> {_NO_STATUS.format(name)}")

    has_checks = try_to(context, "create check runs", create, is_fork=is_fork)
    if subject.check_suffix or not (is_latest and context.github.has_token):
        return has_checks, True  # only a change is ever waiting to be merged
    return has_checks, try_to(context, "set the commit status", set_status)


def _as_posted(context: Context, subject: Subject, check: CheckRun) -> CheckRun:
    redact = context.runner.redact
    return CheckRun(
        f"{check.name} ({subject.check_suffix})" if subject.check_suffix else check.name,
        check.conclusion,
        redact(check.title),
        redact(check.summary),
        [replace(each, message=redact(each.message)) for each in check.annotations],
    )


def _keep_comment(context: Context, pull: PullRequest, verdict: Publication) -> None:
    comment = sticky_comment(context, pull.number)
    since = min(context.started, verdict.accepted_at or context.started)
    url = comment.keep(
        context.runner.redact(verdict.comment),
        CommentStamp(pull.head, since, context.started),
        is_current=lambda: context.pulls.latest(pull).head == pull.head,
        create=verdict.is_worth_a_comment,
    )
    context.runner.set_outputs({StepOutput.COMMENT_URL: url})
