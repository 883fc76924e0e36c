"""Less than the usual: endpoints that answer 404, sparse payloads, and commits that cannot be fetched."""

import pytest

from tests.support import github_events as events
from tests.support.github import refusal, server_error
from tests.support.github_runner import CLOSING_MODEL, HISTORY_PATH, MODEL, MODEL_PATH


def test_it_posts_though_it_cannot_look_at_the_pull_request_or_at_other_runs(workflow, github, project):
    def elsewhere(request):
        is_optional = request.path.endswith(("/pulls/7", "/check-runs")) and request.method == "GET"
        return refusal(404, "Not Found") if is_optional or request.path == "/graphql" else None

    github.elsewhere = elsewhere
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    for _ in range(2):
        assert "could not" not in workflow.pull_request().log
    assert len(project.own_comments) == 1
    assert project.checks["tmbot"]["conclusion"] == "failure"


@pytest.mark.parametrize("key", ["sha", "ref"])
def test_the_base_is_found_by_its_commit_or_by_its_branch_alone(workflow, monkeypatch, key):
    monkeypatch.setattr(events, "_examples", dict)
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.check_out(head)
    base = {key: workflow.project.pulls[7]["base"][key]}
    step = workflow.run("pull_request", {"number": 7, "pull_request": {"head": {"sha": head}, "base": base}})
    assert "which you fixed, may be closed" in step.summary
    assert not workflow.server.fetches


@pytest.fixture
def check_out_the_merge(workflow):
    """With GitHub refusing every fetch."""

    def check_out(files, depth):
        head = workflow.push(files)
        workflow.project.pulls[7]["base"]["sha"] = workflow.origin.commit({"later.txt": ""})
        workflow.origin.git("switch", "--quiet", "--create", "merge")
        workflow.origin.git("merge", "--quiet", "--no-edit", head)
        workflow.environment["GITHUB_SHA"] = workflow.origin.git("rev-parse", "HEAD")
        workflow.workspace.git("clone", "--quiet", f"--depth={depth}", workflow.origin.path.as_uri(), ".")
        workflow.server.private.clear()
        return events.pull_request(workflow.project.pulls[7])

    return check_out


def test_what_github_refuses_is_fetched_from_the_checkouts_origin(workflow, check_out_the_merge):
    step = workflow.run("pull_request", check_out_the_merge({MODEL_PATH: CLOSING_MODEL}, 1))
    assert "which you fixed, may be closed" in step.summary
    assert "cannot fetch" not in step.log


def test_without_a_branching_point_the_merge_is_compared_with_the_base(workflow, check_out_the_merge):
    event = check_out_the_merge({MODEL_PATH: CLOSING_MODEL, HISTORY_PATH: None}, 2)
    workflow.workspace.git("remote", "remove", "origin")
    step = workflow.run("pull_request", event)
    assert (step.code, step.outputs["misses"]) == (1, "1")
    assert "compared with the tip of the base" in step.summary


@pytest.mark.parametrize(("model", "code"), [(CLOSING_MODEL, 1), (MODEL + "\n", 3)])
def test_without_a_base_the_whole_model_is_checked_and_that_never_satisfies_a_required_check(
    workflow, project, check_out_the_merge, model, code
):
    event = check_out_the_merge({MODEL_PATH: model}, 1)
    workflow.workspace.git("remote", "remove", "origin")
    assert workflow.run("pull_request", event).code == code
    assert project.checks["tmbot"]["conclusion"] == "failure"
    assert "The change is not measured" in project.own_comments[0]


def test_an_outage_is_no_reason_to_settle_for_the_checkout(workflow, github, check_out_the_merge):
    event = check_out_the_merge({MODEL_PATH: MODEL + "\n"}, 1)
    workflow.workspace.git("remote", "remove", "origin")
    github.elsewhere = lambda request: server_error().reply if ".git/" in request.path else None
    assert workflow.run("pull_request", event).code == 3


def test_the_default_branch_never_stands_in_for_a_pull_request(workflow, project):
    workflow.check_out()
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.server.private.clear()
    assert workflow.run("pull_request_target", events.pull_request(project.pulls[7])).code == 2
