"""Delivering a verdict: first to the runner, which needs no token, and then to GitHub."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tmbot.action.acceptance import sticky_comment
from tmbot.action.context import Context
from tmbot.action.runner import Output
from tmbot.action.subject import Subject
from tmbot.action.verdict import Verdict
from tmbot.base.errors import StageError
from tmbot.github.checks import CheckRun, Checks, Level
from tmbot.github.comments import CommentStamp
from tmbot.github.errors import ForbiddenError
from tmbot.github.pulls import PullRequest
from tmbot.views.escape import markdown

_FROM_A_FORK = "A fork's token is always read-only; the workflow for forks posts the result in its place."


def publish(context: Context, subject: Subject, commit: str, verdict: Verdict) -> bool:
    """Whether GitHub took all that it was sent. What it refuses is said in the log and the summary."""
    runner, inputs = context.runner, context.inputs
    runner.log(verdict.log)
    runner.summarize(verdict.summary)
    runner.set_outputs(verdict.outputs)
    attempt = partial(try_to, context, is_fork=bool(subject.pull and subject.pull.is_from_fork))
    has_checks = has_comment = True
    if not subject.other:  # its paths and its commit mean nothing here
        if inputs.checks:
            has_checks = attempt(
                "create check runs", partial(_create_checks, context, subject, commit, verdict)
            )
        if not (inputs.checks and has_checks):
            runner.annotate(annotation for check in verdict.checks for annotation in check.annotations)
    if subject.pull and inputs.comment:
        has_comment = attempt("comment", partial(_keep_comment, context, subject.pull, verdict))
    runner.save(inputs.out, verdict.files)
    return has_checks and has_comment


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


def _create_checks(context: Context, subject: Subject, commit: str, verdict: Verdict) -> None:
    event, redact = context.event, context.runner.redact
    runs = [
        CheckRun(
            f"{check.name} ({subject.check_suffix})" if subject.check_suffix else check.name,
            check.conclusion,
            redact(check.title),
            redact(check.summary),
            [replace(each, message=redact(each.message)) for each in check.annotations],
        )
        for check in verdict.checks
    ]
    if not Checks(context.github, event.repository, commit, context.started, event.run_url).publish(runs):
        context.runner.log("A later run has reported on this commit, so its check runs stay.")


def _keep_comment(context: Context, pull: PullRequest, verdict: Verdict) -> None:
    comment = sticky_comment(context, pull.number)
    earlier = comment.stamp()
    since = earlier.since if earlier and earlier.head == pull.head else context.started
    url = comment.keep(
        context.runner.redact(verdict.comment),
        CommentStamp(pull.head, min(since, verdict.accepted_at or since), context.started),
        is_current=lambda: context.pulls.latest(pull).head == pull.head,
        create=verdict.is_worth_a_comment,
    )
    context.runner.set_outputs({Output.COMMENT_URL: url})
