"""The commit status, which is what a repository requires."""

import pytest
import yaml

from tests.support import github_events as events
from tests.support.github import server_error
from tests.support.github_project import MAINTAINER
from tests.support.github_runner import CLOSING_MODEL, MODEL, MODEL_PATH
from tests.support.repository import PROJECT
from tmbot.github.checks import CheckRun, Checks, Conclusion
from tmbot.github.repository import Repository

STATUS = "tmbot/result"


def permissions_of(name):
    job = next(iter(yaml.safe_load((PROJECT / "workflows" / name).read_text())["jobs"].values()))
    return {f"{scope}: {access}" for scope, access in job["permissions"].items()}


def test_the_label_reaches_the_merge_box_though_the_check_run_is_hidden(workflow, github, project):
    github.granted = permissions_of("pull-request.yml")
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.pull_request()
    assert project.merge_box(head).items() >= {"tmbot": "failure", STATUS: "failure"}.items()

    project.add_label("tmbot-accept", MAINTAINER, workflow.now)
    workflow.pull_request("labeled", "tmbot-accept")
    assert project.merge_box(head) == {STATUS: "success"}

    project.pulls[7]["labels"] = []
    workflow.pull_request("unlabeled", "tmbot-accept")
    assert project.merge_box(head) == {STATUS: "failure"}


@pytest.mark.parametrize(
    ("name", "event", "fields"),
    [
        ("forks.yml", "workflow_run", lambda head, base: events.workflow_run(head)),
        ("commands.yml", "issue_comment", lambda head, base: events.issue_comment("/tmbot recheck")),
        ("pull-request.yml", "merge_group", events.merge_group),
    ],
)
def test_every_workflow_that_checks_a_change_may_set_it(workflow, github, project, name, event, fields):
    github.granted = permissions_of(name)
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    workflow.check_out()
    workflow.run(event, fields(head, workflow.main))
    assert project.merge_box(head)[STATUS] == "failure"


def test_a_push_sets_none_so_that_it_cannot_answer_for_a_pull_request(workflow, project):
    workflow.check_out()
    assert workflow.run("push").code == 0
    assert project.statuses == []


def test_a_workflow_without_the_permission_goes_on_with_a_note(workflow, github, project):
    github.granted = permissions_of("forks.yml") - {"statuses: write"}
    head = workflow.push({MODEL_PATH: MODEL + "\nIt has no network code.\n"}, fork=True)
    workflow.check_out()
    step = workflow.run("workflow_run", events.workflow_run(head))
    [note] = step.commands
    assert (step.code, len(project.own_comments)) == (0, 1)
    assert note.startswith("::notice")
    assert "`statuses: write`" in step.summary


def test_a_forks_own_run_is_not_told_to_add_a_permission_that_it_cannot_have(workflow, github):
    github.granted = set()
    workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    assert "statuses" not in workflow.pull_request().log


def test_it_is_set_by_a_token_that_cannot_create_check_runs(workflow, github, project):
    github.granted = {"statuses: write"}
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.pull_request()
    assert project.merge_box(head) == {STATUS: "failure"}


def test_a_status_that_is_lost_in_an_outage_is_not_taken_for_delivered(workflow, github):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    workflow.check_out()
    github.inject(server_error(), "POST", "/statuses/", times=9)
    step = workflow.run("workflow_run", events.workflow_run(head))
    assert step.code == 3
    assert "could not set the commit status" in step.summary


def test_an_earlier_run_that_ends_later_leaves_it_alone(workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    project.add_label("tmbot-accept", MAINTAINER, workflow.now)
    workflow.pull_request("labeled", "tmbot-accept")
    workflow.now -= 600
    workflow.pull_request()
    assert [status["state"] for _, status in project.statuses] == ["success"]
    assert project.merge_box(head)[STATUS] == "success"


def test_a_neutral_result_says_so_within_githubs_limits(github, project):
    check = CheckRun("tmbot", Conclusion.NEUTRAL, "🔒 " + "long " * 50, "")
    Checks(github.client(), Repository("example", "widget"), "a" * 40, 1).set_status(STATUS, check)
    [(_, status)] = project.statuses
    assert status["state"] == "success"
    assert status["description"].startswith("Not everything was measured.")


def test_the_workflow_for_forks_leaves_dependabot_to_the_main_one():
    """A `permissions` block raises Dependabot's token, so its own run has posted already."""
    [job] = yaml.safe_load((PROJECT / "workflows/forks.yml").read_text())["jobs"].values()
    assert "head_repository.id != github.event.repository.id" in job["if"]
    assert "||" not in job["if"]
