import pytest

from tests.support import github_events as events
from tests.support.github import server_error
from tests.support.github_project import MAINTAINER, OUTSIDER
from tests.support.github_runner import CLOSING_MODEL, HISTORY_PATH, MODEL_PATH

LABEL = "tmbot-accept"


@pytest.fixture(autouse=True)
def head(workflow):
    return workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)


def label(workflow, login=MAINTAINER, name=LABEL):
    workflow.project.add_label(name, login, workflow.now + 30)


def test_a_maintainers_label_accepts_the_change_and_keeps_the_facts(workflow, project):
    assert workflow.pull_request().code == 1
    assert f"can add the label `{LABEL}`" in project.own_comments[0]
    label(workflow)
    step = workflow.pull_request("labeled", LABEL)
    assert (step.code, step.outputs["accepted"], step.outputs["outcome"]) == (0, "true", "fail")
    assert [project.checks[name]["conclusion"] for name in ("tmbot", "tmbot / history")] == [
        "success",
        "neutral",
    ]
    [comment] = project.own_comments
    assert "accepted" in comment.splitlines()[1]
    assert MAINTAINER in comment
    assert "EXAMPLE-2" in comment


def test_it_holds_for_later_runs_on_that_head_and_in_the_merge_queue(workflow, head):
    label(workflow)
    assert workflow.pull_request("labeled", LABEL).code == 0
    assert workflow.pull_request("reopened").code == 0
    assert workflow.run("merge_group", events.merge_group(head, workflow.main)).code == 0


def test_it_works_on_a_fork(workflow, head):
    workflow.run("workflow_run", events.workflow_run(head))
    label(workflow, name=LABEL.upper())
    assert workflow.run("workflow_run", events.workflow_run(head)).outputs["accepted"] == "true"


@pytest.mark.parametrize("login", [OUTSIDER, "example-stranger"])
def test_it_takes_write_permission(workflow, project, login):
    label(workflow, login)
    assert workflow.pull_request("labeled", LABEL).code == 1
    assert "no write permission" in project.own_comments[0]


def test_it_does_not_hold_for_the_next_commit(workflow, project):
    label(workflow)
    workflow.pull_request("labeled", LABEL)
    head = workflow.push({"decoder.py": ""})
    assert workflow.pull_request().code == 1
    assert workflow.pull_request("labeled", "another").code == 1
    assert workflow.run("merge_group", events.merge_group(head, workflow.main)).code == 1
    assert "Remove it and add it again" in project.own_comments[0]


def test_it_does_not_hold_for_an_earlier_commit_that_is_pushed_back(workflow, project, head):
    workflow.pull_request()
    workflow.push({"decoder.py": ""})
    workflow.pull_request()
    label(workflow)
    assert workflow.pull_request("labeled", LABEL).code == 0
    project.pulls[7]["head"]["sha"] = head
    assert [workflow.pull_request().code for _ in range(2)] == [1, 1]


def test_removing_it_withdraws_the_acceptance_even_from_a_rerun(workflow, project):
    label(workflow)
    labelled = events.pull_request(dict(project.pulls[7]), "labeled", LABEL)
    assert workflow.run("pull_request", labelled).code == 0
    project.pulls[7]["labels"] = []
    assert workflow.run("pull_request", labelled).code == 1


def test_if_the_permission_cannot_be_read_the_label_does_not_count(workflow, github, project):
    label(workflow)
    github.inject(server_error(), path="/permission", times=5)
    assert workflow.pull_request("labeled", LABEL).code == 1
    assert "could not look for the label" in project.own_comments[0]


def say_accept(workflow, login=MAINTAINER, **inputs):
    comment = workflow.project.add_comment("/tmbot accept", login, seconds=workflow.now + 30)
    workflow.run("issue_comment", events.issue_comment(comment["body"], login=login), **inputs)
    return comment


def test_the_command_accepts_this_head_for_later_runs_and_no_other(workflow, project, head):
    workflow.pull_request()
    say_accept(workflow)
    assert project.checks["tmbot"]["conclusion"] == "success"
    assert f"`{MAINTAINER}` wrote `/tmbot accept`" in project.own_comments[0]
    project.add_comment("/tmbot accept", OUTSIDER, seconds=workflow.now)
    assert workflow.run("merge_group", events.merge_group(head, workflow.main)).code == 0
    workflow.push({"decoder.py": ""})
    assert workflow.pull_request().code == 1


def test_the_command_does_not_accept_a_commit_that_was_pushed_unseen(workflow, project):
    workflow.pull_request()
    workflow.push({"decoder.py": ""})
    say_accept(workflow)
    assert project.checks["tmbot"]["conclusion"] == "failure"
    assert "Write it again" in project.own_comments[0]


def test_the_command_takes_write_permission_and_an_unedited_comment(workflow):
    workflow.pull_request()
    say_accept(workflow, OUTSIDER)
    assert workflow.pull_request().code == 1
    say_accept(workflow)["updated_at"] = "2030-01-01T00:00:00Z"
    assert workflow.pull_request().code == 1


@pytest.mark.parametrize("means", ["label", "command"])
@pytest.mark.parametrize(
    ("case", "code", "conclusion", "told"),
    [
        ("in order", 0, "success", "Threat model change accepted"),
        ("no write permission", 1, "failure", "no write permission"),
        ("before the last push", 1, "failure", "before this commit was checked"),
        ("no dataset", 3, "failure", "nobody can accept that"),
    ],
)
def test_the_label_and_the_command_have_the_same_rules(
    workflow, project, means, case, code, conclusion, told
):
    dataset = {HISTORY_PATH: None} if case == "no dataset" else {}
    workflow.origin.commit({".github/tmbot.yml": "review: required\n", **dataset})
    project.pulls.clear()
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    assert workflow.pull_request(history="required").code
    login = OUTSIDER if case == "no write permission" else MAINTAINER
    if means == "label":
        label(workflow, login)
        workflow.pull_request("labeled", LABEL, history="required")
    else:
        say_accept(workflow, login, history="required")
    if case == "before the last push":
        workflow.push({"decoder.py": ""})
    else:
        assert project.checks["tmbot"]["conclusion"] == conclusion
    assert workflow.pull_request(history="required").code == code
    assert project.checks["tmbot"]["conclusion"] == conclusion
    assert told in project.own_comments[0]
