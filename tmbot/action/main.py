"""Chooses the mode, and turns errors into annotations and exit codes."""

import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.action.check import check
from tmbot.action.commands import run_comment_command
from tmbot.action.context import Context
from tmbot.action.draft import draft
from tmbot.action.event import Event
from tmbot.action.fleet import merge_fleet, plan_fleet, run_fleet_shard
from tmbot.action.holdout import score, sign
from tmbot.action.inputs import Inputs, Mode
from tmbot.action.replay import replay
from tmbot.action.runner import Runner, StepOutput
from tmbot.base.errors import ExitCode, InputError, TmbotError, shortage
from tmbot.base.interrupts import sigterm_as_interrupt
from tmbot.base.outcome import Outcome
from tmbot.base.retry import RetryPolicy
from tmbot.github.checks import Level
from tmbot.github.client import GitHub
from tmbot.github.environment import api_url_in
from tmbot.views.escape import markdown

HANDLERS: dict[Mode, Callable[[Context], ExitCode]] = {
    Mode.CHECK: check,
    Mode.COMMAND: run_comment_command,
    Mode.REPLAY: replay,
    Mode.DRAFT: draft,
    Mode.ATTEST: sign,
    Mode.HOLDOUT: score,
    Mode.FLEET_PLAN: plan_fleet,
    Mode.FLEET_RUN: run_fleet_shard,
    Mode.FLEET_MERGE: merge_fleet,
}
MODE_OF_EVENT = {
    "pull_request": Mode.CHECK,
    "pull_request_target": Mode.CHECK,
    "merge_group": Mode.CHECK,
    "push": Mode.CHECK,
    "workflow_dispatch": Mode.CHECK,
    "workflow_run": Mode.CHECK,
    "issue_comment": Mode.COMMAND,
    "schedule": Mode.REPLAY,
}


def main(
    environment: Mapping[str, str], retry: RetryPolicy | None = None, clock: Callable[[], float] = time.time
) -> int:
    runner = Runner(environment)
    try:
        with sigterm_as_interrupt():
            return _run(environment, runner, retry or RetryPolicy(), int(clock() * 1000))
    except TmbotError as error:
        return _report(runner, error)
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except Exception as error:
        if lack := shortage(error):
            return _report(runner, lack)
        # Left alone this would exit 1, and print repository text where the runner obeys commands.
        runner.log(traceback.format_exc())
        remedy = "This is a bug in tmbot. Please report it, with the traceback in the log."
        return _report(runner, TmbotError(f"unexpected {type(error).__name__}", remedy=remedy))


def _run(environment: Mapping[str, str], runner: Runner, retry: RetryPolicy, started: int) -> ExitCode:
    inputs, event = Inputs.read(environment), Event.read(environment)
    mode = MODE_OF_EVENT.get(event.name) if inputs.mode is Mode.AUTO else inputs.mode
    if mode is None:
        remedy = f"Run it on one of {', '.join(MODE_OF_EVENT)}, or set the input `mode`."
        raise InputError(f"tmbot does not know what to do on the event `{event.name}`", remedy=remedy)
    github = GitHub(api_url_in(environment), inputs.github_token, retry=retry)
    with TemporaryDirectory(prefix="tmbot-") as scratch:
        context = Context(inputs, event, runner, github, retry, Path(scratch), started, environment)
        try:
            return HANDLERS[mode](context)
        finally:
            if context.llm_cache:
                runner.hand_over(context.llm_cache)


def _report(runner: Runner, error: TmbotError) -> ExitCode:
    runner.say(Level.FAILURE, str(error))
    with suppress(TmbotError):  # the error may be that these cannot be written
        runner.summarize(f"**tmbot could not run:** {markdown(str(error))}")
        runner.set_outputs({StepOutput.OUTCOME: Outcome.ERROR, StepOutput.OK: False})
    return error.exit_code
