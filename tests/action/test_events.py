import pytest

from tests.support import github_events as events
from tests.support.github_project import REPOSITORY_ID
from tests.support.github_runner import CLOSING_MODEL, FILES, MODEL_PATH
from tests.support.repository import Repository


def test_a_push_answers_for_the_whole_model_under_its_own_check_names(workflow, project):
    workflow.origin.commit({MODEL_PATH: CLOSING_MODEL})
    workflow.check_out()
    assert workflow.run("push").code == 1
    workflow.run("workflow_dispatch")
    assert {"tmbot (push)", "tmbot / history (push)", "tmbot (workflow_dispatch)"} <= project.checks.keys()
    assert project.checks["tmbot (push)"]["details_url"].endswith("/example/widget/actions/runs/1")
    assert project.comments == []


def test_a_workspace_without_git_is_read_as_it_is(workflow):
    workflow.workspace.write(FILES)
    assert workflow.run("push").outputs["outcome"] == "pass"
    assert not workflow.server.fetches


def test_a_merge_group_gets_the_check_that_a_pull_request_gets_and_no_comment(workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.check_out(head)
    assert workflow.run("merge_group", events.merge_group(head, workflow.main)).code == 1
    assert (project.checks["tmbot"]["head_sha"], project.checks["tmbot"]["conclusion"]) == (head, "failure")
    assert project.comments == []


@pytest.mark.parametrize(
    "source", [{}, {"repository_id": REPOSITORY_ID, "owner": "example"}], ids=["fork", "own"]
)
def test_a_workflow_run_finds_the_pull_request_and_never_checks_it_out(workflow, project, source):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=not source)
    workflow.check_out()
    step = workflow.run("workflow_run", events.workflow_run(head, **source))
    assert (step.code, step.outputs["ok"]) == (0, "false")
    assert "EXAMPLE-2, which you fixed" in project.own_comments[0]
    assert (project.checks["tmbot"]["head_sha"], project.checks["tmbot"]["conclusion"]) == (head, "failure")
    assert workflow.workspace.git("status", "--porcelain") == "?? tmbot-out/"
    assert head not in workflow.workspace.git("cat-file", "--batch-check", "--batch-all-objects")


@pytest.mark.parametrize("difference", [{"head": "0" * 40}, {"repository_id": 99}, {"event": "push"}])
def test_a_workflow_run_for_any_other_head_posts_nothing(workflow, github, difference):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    step = workflow.run("workflow_run", events.workflow_run(**{"head": head, **difference}))
    assert (step.code, github.writes) == (0, [])
    assert "nothing to check" in step.log


def test_a_workflow_run_that_cannot_post_fails(workflow, github):
    github.granted = set()
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    assert workflow.run("workflow_run", events.workflow_run(head)).code == 3


def test_dispatch_checks_a_pull_request(workflow, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    assert workflow.run("workflow_dispatch", pull_request=7, ref="", mode="Check").code == 1
    assert len(project.own_comments) == 1


def test_dispatch_checks_a_ref(workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.origin.git("tag", "v1", head)
    workflow.check_out()
    assert workflow.run("workflow_dispatch", ref="v1").code == 1
    assert {run["head_sha"] for run in project.check_runs} == {head}


@pytest.mark.parametrize("mode", ["check", "replay"])
def test_dispatch_checks_another_repository_without_the_token_and_writes_nothing(
    workflow, github, tmp_path, mode
):
    other = workflow.server.public["example/other"] = Repository.create(tmp_path / "other")
    other.commit(FILES | {MODEL_PATH: CLOSING_MODEL})
    workflow.check_out()
    step = workflow.run("workflow_dispatch", repository="example/other", mode=mode)
    assert (step.code, github.writes, step.commands) == (1, [], [])
    assert "/example/other/blob/" in step.summary
    assert {request.headers["Authorization"] for request in workflow.server.fetches} == {None}


@pytest.mark.parametrize(
    ("event", "inputs", "expected"),
    [
        ("release", {}, "does not know what to do on the event `release`"),
        ("push", {"mode": "replya"}, "Did you mean replay?"),
        ("push", {"mode": "command"}, "Run it on `issue_comment`"),
        ("push", {"comment": "maybe"}, "`comment` must be true or false"),
        ("push", {"pull_request": "seven"}, "`pull-request` must be a whole number"),
        ("push", {"pull_request": "0"}, "above 0"),
        ("push", {"pull_request": "7", "ref": "main"}, "Give one or the other"),
        ("push", {"name": "a --> b"}, "`name` must be"),
        ("push", {"ref": "no-such-branch"}, "cannot fetch `no-such-branch`"),
        ("push", {"ref": "--upload-pack=x"}, "is not a ref"),
        ("push", {"repository": "https://example.invalid/a/b"}, "Write it as OWNER/NAME"),
        ("push", {"repository": "example/missing"}, "cannot fetch `HEAD`"),
        ("push", {"triager": "command", "triage_command": "agent {skill_dir}"}, "has no {skill_dir}"),
        ("push", {"triager": "llm"}, "`llm-model`"),
        ("push", {"model": "missing.md"}, "missing.md: there is no such file"),
        ("push", {"out": "../outside"}, "leaves the repository"),
        ("pull_request", {}, "the event holds no pull request"),
    ],
)
def test_an_unknown_event_or_a_bad_input_gets_one_clear_error(workflow, event, inputs, expected):
    workflow.check_out()
    step = workflow.run(event, {"pull_request": None}, **inputs)
    [error] = step.commands
    assert error.startswith("::error ")
    assert expected in error
    assert (step.code, step.outputs["outcome"], step.outputs["ok"]) == (2, "error", "false")


def test_outside_a_workflow_it_points_to_the_command_line(workflow):
    workflow.environment["GITHUB_EVENT_NAME"] = ""
    assert "use `tmbot run`" in workflow.run("push").log
