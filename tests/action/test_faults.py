"""Publishing through a GitHub that fails at random, while a later run publishes in the middle of it."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.github import dropped, primary_limit, secondary_limit, server_error, slow
from tests.support.github_project import NAME, OUTSIDER, Project
from tmbot.action.context import Context
from tmbot.action.event import Event
from tmbot.action.inputs import Inputs
from tmbot.action.publishing import publish
from tmbot.action.runner import Runner
from tmbot.action.subject import Subject
from tmbot.action.verdict import Publication
from tmbot.base.data import Data
from tmbot.base.errors import ExitCode
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.github.checks import CheckAnnotation, CheckRun, Conclusion, Level
from tmbot.github.pulls import PullFields, PullRequest

RUNS, BATCHES = 200, 4
TIMEOUT_SECONDS = 1
FAULTS = (
    server_error,
    lambda: server_error(takes_effect=True),
    dropped,
    lambda: dropped(takes_effect=True),
    lambda: primary_limit(5),
    lambda: primary_limit(5, status=429),
    secondary_limit,
    lambda: secondary_limit(3, status=429),
)


class Chaos:
    """Fails one request in three. More than two in a row would be an outage, which has its own test."""

    def __init__(self, dice):
        self.dice = dice
        self.streaks = {}
        self.count = 0

    def __call__(self, request):
        key = (request.method, request.path)
        fails = self.streaks.get(key, 0) < 2 and self.dice.random() < 1 / 3
        self.streaks[key] = self.streaks.get(key, 0) + 1 if fails else 0
        self.count += fails
        return self.dice.choice(FAULTS)() if fails else None


def run(project, started, annotations, sleep=lambda seconds: None):
    pull = PullRequest.of(PullFields(Data("pull", project.pulls[7])))
    found = [
        CheckAnnotation(Place("model.md", line + 1), Level.FAILURE, "Rule", "Wrong.")
        for line in range(annotations)
    ]
    text = f"run {started}"
    checks = [
        CheckRun("tmbot", Conclusion.FAILURE, text, text),
        CheckRun("stage", Conclusion.FAILURE, text, text, found),
    ]
    retry = replace(project.github.retry, sleep=sleep)
    event = Event("pull_request", Record(Data("", {})), NAME, project.github.url, pull.head, "", "")
    github = project.github.client(retry=retry, timeout=TIMEOUT_SECONDS)
    context = Context(Inputs(), event, Runner({}), github, retry, Path(), started, {})
    return publish(
        context, Subject.of_pull(pull), pull.head, Publication(ExitCode.FAILED, "", "", text, checks, {})
    )


def play(github, seed):
    dice, project = random.Random(seed), Project(github)
    pull = project.add_pull("aaa", "base")
    project.add_comment("<!-- tmbot comment=tmbot head=aaa since=1 started=9 -->\nplanted", OUTSIDER)
    annotations, waits_before_overtaking = dice.choice([0, 1, 50, 51, 151]), dice.randrange(6)
    github.chaos = chaos = Chaos(dice)
    if seed % 50 == 0:
        github.inject(
            slow(TIMEOUT_SECONDS + 0.5), *dice.choice([("POST", "/comments"), ("POST", "/check-runs")])
        )
    if dice.random() < 0.5:
        assert run(project, 1, annotations)
    delivered, waits = [], []

    def later_run():
        pull["head"]["sha"] = dice.choice(["aaa", "bbb"])
        delivered.append(run(project, 3, annotations))

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == waits_before_overtaking:
            later_run()

    assert run(project, 2, annotations, sleep)
    if not delivered:
        later_run()
    assert delivered == [True]

    assert [body.partition("\n")[2] for body in project.own_comments] == ["run 3"]
    assert {run["status"] for run in project.check_runs} == {"completed"}
    made = [(run["name"], run["external_id"]) for run in project.check_runs]
    assert len(made) == len(set(made))
    shown = {run["name"]: run for run in project.check_runs if run["head_sha"] == pull["head"]["sha"]}
    assert [run["output"]["title"] for run in shown.values()] == ["run 3", "run 3"]
    lines = [each["start_line"] for each in project.annotations[shown["stage"]["id"]]]
    assert lines == list(range(1, annotations + 1))
    return chaos.count


@pytest.mark.parametrize("batch", range(BATCHES))
def test_the_latest_result_is_shown_exactly_once(github, batch):
    faults = 0
    for seed in range(batch, RUNS, BATCHES):
        try:
            faults += play(github, seed)
        except AssertionError as error:
            error.add_note(f"The seed was {seed}.")
            raise
    assert faults > 5 * RUNS / BATCHES


def test_an_outage_is_said_and_the_result_still_reaches_the_log(github, capsys):
    project = Project(github)
    project.add_pull("aaa", "base")
    github.chaos = lambda request: server_error()
    assert not run(project, 1, 151)
    log = capsys.readouterr().out
    assert log.count("::error file=model.md") == 10
    assert "could not comment: GitHub answered 502" in log
