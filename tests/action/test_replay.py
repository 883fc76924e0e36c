import re
import subprocess

import pytest

from tests.support import github_events as events
from tests.support.github import server_error
from tests.support.github_project import OUTSIDER
from tests.support.github_runner import BOMB, CLOSING_MODEL, HISTORY_PATH, MODEL, MODEL_PATH, OVERFLOW, TIMING

BRANCH = "tmbot/history/main"
BACKING_MODEL = MODEL.replace(
    "- **Memory safety.**",
    "- **Bounded memory.** A decompression bomb never causes memory exhaustion or denial of service.\n"
    "- **Memory safety.**",
)


@pytest.fixture(autouse=True)
def _one_backed_advisory(workflow, project):
    workflow.origin.commit({HISTORY_PATH: None})
    project.add_advisory(**OVERFLOW)


@pytest.fixture
def replay(workflow, github):
    def replay(files=None, event="schedule", **inputs):
        workflow.origin.commit(files)
        workflow.check_out()
        github.requests.clear()
        return workflow.run(event, **inputs)

    return replay


def issue_writes(github):
    return [request for request in github.writes if "/issues" in request.path]


def test_with_nothing_wrong_it_opens_nothing(replay, project):
    step = replay()
    assert (step.code, step.outputs["backed-rate"], project.issues, project.pulls) == (0, "1.0", {}, {})
    assert project.checks["tmbot (replay)"]["conclusion"] == "success"


def test_a_dispatched_replay_does_not_replace_a_dispatched_check(replay, workflow, project):
    replay(event="workflow_dispatch", mode="replay")
    workflow.run("workflow_dispatch")
    assert {"tmbot (replay)", "tmbot (workflow_dispatch)"} <= project.checks.keys()


def test_one_issue_is_opened_updated_closed_and_reopened(replay, project, github):
    bomb = project.add_advisory(**BOMB)
    step = replay()
    [issue] = project.issues.values()
    assert (step.code, step.outputs["issue-url"]) == (0, issue["html_url"])
    assert "New, and not covered" in issue["body"]
    assert bomb in issue["body"]

    replay({"decoder.py": ""})
    assert issue_writes(github) == []

    assert replay({MODEL_PATH: CLOSING_MODEL}).code == 1
    assert "Wrongly closed" in issue["body"]

    assert replay({MODEL_PATH: BACKING_MODEL}).outputs["issue-url"] == ""
    assert issue["state"] == "closed"
    replay()
    assert issue_writes(github) == []

    replay({MODEL_PATH: CLOSING_MODEL})
    assert [each["state"] for each in project.issues.values()] == ["open"]


def test_an_issue_that_a_person_closed_waits_for_something_new(replay, project, github):
    project.add_advisory(**BOMB)
    replay()
    [issue] = project.issues.values()
    issue["state"] = "closed"
    replay()
    assert issue_writes(github) == []
    project.add_advisory(**TIMING)
    replay()
    assert issue["state"] == "open"


def test_a_lost_reply_and_a_planted_marker_leave_one_issue_of_its_own(replay, project, github):
    planted = dict(project.add_issue("Planted", "<!-- tmbot issue=tmbot  -->\n", OUTSIDER))
    project.add_advisory(**BOMB)
    github.inject(server_error(takes_effect=True), "POST", "/issues")
    replay()
    assert len(project.issues) == 2
    assert project.issues[planted["number"]] == planted


def test_the_dataset_is_proposed_once_and_then_used(replay, workflow, project, github):
    step = replay(dataset_pull_request="true")
    assert step.outputs["pull-request-url"] == project.pulls[1]["html_url"]
    workflow.origin.git("merge", "--quiet", BRANCH)
    project.pulls[1]["state"] = "closed"
    assert replay(dataset_pull_request="true").outputs["pull-request-url"] == ""
    assert len(project.pulls) == 1
    assert replay(event="push").outputs["backed-rate"] == "1.0"
    assert not [request for request in github.requests if "advisories" in request.path]


def test_merging_the_dataset_does_not_pass_for_mending(replay, workflow, project):
    project.add_advisory(**BOMB)
    replay(dataset_pull_request="true")
    workflow.origin.git("merge", "--quiet", BRANCH)
    replay()
    assert [issue["state"] for issue in project.issues.values()] == ["open"]
    project.issues.clear()
    replay()
    assert project.issues == {}  # an advisory that the dataset holds is not new


def test_an_outage_closes_nothing_and_fails(replay, workflow, project, github):
    replay(dataset_pull_request="true")
    workflow.origin.git("merge", "--quiet", BRANCH)
    project.add_advisory(**BOMB)
    replay()
    github.inject(server_error(), path="advisories", times=5)
    step = replay()
    assert (step.code, step.outputs["ok"], issue_writes(github)) == (3, "false", [])
    assert "502" in step.summary
    assert project.checks["tmbot (replay)"]["conclusion"] == "failure"


def test_another_branch_does_not_touch_the_issue(replay, workflow, project):
    project.add_advisory(**BOMB)
    workflow.environment["GITHUB_REF"] = "refs/heads/topic"
    assert replay(event="workflow_dispatch", mode="replay").outputs["backed-rate"] == "0.5"
    assert project.issues == {}


def test_each_model_is_replayed_against_its_own_dataset(replay, workflow, project):
    bomb = project.add_advisory(**BOMB)
    settings = "models:\n  - THREAT_MODEL.md\n  - {path: server/THREAT_MODEL.md, history: server/history}\n"
    files = {
        ".github/tmbot.yml": settings,
        MODEL_PATH: BACKING_MODEL,
        "server/THREAT_MODEL.md": CLOSING_MODEL,
    }
    assert replay(files, dataset_pull_request="true").outputs["misses"] == "1"
    [issue] = project.issues.values()
    assert issue["body"].count(bomb) == 1
    assert "server/THREAT_MODEL.md" in issue["body"]
    proposed = workflow.origin.git("diff", "--name-only", "main", BRANCH).split()
    assert {".tmbot/history/episodes.jsonl", "server/history/episodes.jsonl"} <= set(proposed)


def test_missing_permissions_are_named(replay, project, github):
    project.add_advisory(**BOMB)
    github.granted = {"checks: write"}
    step = replay(dataset_pull_request="true")
    assert step.code == 3
    assert "`issues: write`" in step.log
    assert "`contents: write`" in step.log


def test_no_model_is_neutral(replay):
    step = replay({MODEL_PATH: None})
    assert (step.code, step.outputs["outcome"]) == (0, "not-measured")


@pytest.mark.parametrize(("has_issues", "inputs"), [(False, {}), (True, {"tracking_issue": "false"})])
def test_without_issues_the_list_goes_to_the_summary(replay, project, github, has_issues, inputs):
    project.has_issues = has_issues
    bomb = project.add_advisory(**BOMB)
    step = replay(**inputs)
    assert (step.code, step.outputs["issue-url"], issue_writes(github)) == (0, "", [])
    assert bomb in step.summary.partition("New, and not covered")[2]
    assert replay({MODEL_PATH: CLOSING_MODEL}, **inputs).code == 1


def test_the_issue_and_the_fix_command_offer_one_patch_that_mends_it(replay, workflow, project):
    project.add_advisory(**BOMB)
    replay()
    [issue] = project.issues.values()
    workflow.run(
        "issue_comment",
        events.issue_comment("/tmbot fix", issue={"number": issue["number"], "title": issue["title"]}),
    )
    in_issue, in_comment = (
        re.search(r"```diff\n(.*\n)```", text, re.DOTALL)[1]
        for text in (issue["body"], project.own_comments[-1])
    )
    assert in_issue == in_comment
    subprocess.run(["git", "apply"], input=in_issue.encode(), cwd=workflow.origin.path, check=True)
    replay()
    assert issue["state"] == "closed"
