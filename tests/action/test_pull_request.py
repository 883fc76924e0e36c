import json
import os

import pytest

from tests.support import github_events as events
from tests.support.github import fake_github, server_error
from tests.support.github_runner import (
    CLOSING_MODEL,
    HISTORY_PATH,
    MODEL,
    MODEL_PATH,
    OVERFLOW,
    Workflow,
)
from tests.support.llm import citing, fake_llm, grades, judging

REWORDED = MODEL.replace("library that", "library\nthat")
STAGES = ("tmbot", "tmbot / validation", "tmbot / gaps", "tmbot / history", "tmbot / change")


def conclusions(project):
    return {name: run["conclusion"] for name, run in project.checks.items()}


def test_the_entrypoint_names_the_vulnerability_that_a_disclaimer_would_close(workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    step = workflow.pull_request("opened", process=True)
    assert step.code == 1, step.log
    [comment] = project.own_comments
    assert "failed" in comment.splitlines()[1]
    assert "EXAMPLE-2, which you fixed, may be closed" in comment
    assert f"/example/widget/blob/{head}/{MODEL_PATH}?plain=1#L18" in comment
    assert conclusions(project) == dict(
        zip(STAGES, ("failure", "success", "success", "failure", "neutral"), strict=True)
    )
    assert {run["head_sha"] for run in project.check_runs} == {head}
    [annotation] = project.annotations[project.checks["tmbot / history"]["id"]]
    assert (annotation["path"], annotation["start_line"], annotation["annotation_level"]) == (
        MODEL_PATH,
        18,
        "failure",
    )
    assert "EXAMPLE-2" in step.summary
    assert (
        step.outputs.items() >= {"outcome": "fail", "ok": "false", "misses": "1", "catch-rate": "0.5"}.items()
    )
    assert step.outputs["comment-url"] == project.comments[0]["html_url"]
    scorecard = json.loads((workflow.workspace.path / step.outputs["scorecard"]).read_text())
    assert [flip["id"] for flip in scorecard["change"]["flips"]] == ["EXAMPLE-2"]


def test_a_disclaimer_that_only_waits_for_confirmation_is_in_the_first_line(workflow, project):
    def as_draft(model):
        return model.replace("## Scope", "**Status:** draft\n\n## Scope")

    workflow.origin.commit({MODEL_PATH: as_draft(MODEL)})
    workflow.push({MODEL_PATH: as_draft(CLOSING_MODEL)})
    assert workflow.pull_request().code == 0
    assert "might be cited to close 1 real vulnerability" in project.own_comments[0].splitlines()[1]


def test_a_new_commit_is_checked_afresh_and_updates_the_same_comment(workflow, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.pull_request()
    head = workflow.push({MODEL_PATH: REWORDED})
    assert workflow.pull_request().code == 0
    [comment] = project.own_comments
    assert "passed" in comment.splitlines()[1]
    assert (project.checks["tmbot"]["head_sha"], project.checks["tmbot"]["conclusion"]) == (head, "success")


@pytest.mark.parametrize("model", [REWORDED, CLOSING_MODEL], ids=["passing", "failing"])
def test_it_takes_few_requests_and_leaves_an_unchanged_comment_alone(workflow, github, model):
    workflow.push({MODEL_PATH: model})
    workflow.pull_request()
    assert len(github.requests) <= 15
    assert not workflow.server.fetches
    github.requests.clear()
    workflow.pull_request()
    assert {request.path.split("/")[4] for request in github.writes} == {"check-runs", "statuses"}


def test_a_change_that_does_not_concern_the_model_passes_without_a_comment(workflow, project):
    workflow.origin.commit({HISTORY_PATH: None})
    workflow.push({"decoder.py": "WIDTH = 2\n"})
    assert workflow.pull_request().code == 0
    assert project.comments == []
    assert (conclusions(project)["tmbot"], conclusions(project)["tmbot / history"]) == ("success", "neutral")


def test_what_landed_on_the_base_since_it_branched_is_not_blamed_on_it(workflow, project):
    workflow.origin.commit({MODEL_PATH: CLOSING_MODEL})
    workflow.push({"decoder.py": "WIDTH = 2\n"})
    project.pulls[7]["base"]["sha"] = workflow.origin.commit({MODEL_PATH: MODEL})
    assert workflow.pull_request().code == 0
    assert project.comments == []


def test_branching_from_before_the_dataset_does_not_escape_it(workflow):
    history = (workflow.origin.path / HISTORY_PATH).read_text()
    workflow.origin.commit({HISTORY_PATH: None})
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.origin.commit({HISTORY_PATH: history})  # the payload still names the older base
    assert workflow.pull_request().outputs["misses"] == "1"


def test_it_cannot_switch_off_its_own_check(workflow, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL, HISTORY_PATH: None, ".github/tmbot.yml": "fail-on: never\n"})
    assert workflow.pull_request().code == 1
    assert "settings and dataset" in project.own_comments[0]


def test_deleting_the_model_fails(workflow, project):
    workflow.push({MODEL_PATH: None})
    assert workflow.pull_request().code == 1
    assert conclusions(project)["tmbot"] == "failure"


def test_no_model_is_neutral_and_says_how_to_get_one(workflow, project):
    workflow.origin.commit({MODEL_PATH: None})
    workflow.push({"decoder.py": ""})
    step = workflow.pull_request()
    assert (step.code, step.outputs["outcome"]) == (0, "not-measured")
    assert conclusions(project) == {"tmbot": "neutral"}
    assert "tmbot init" in project.checks["tmbot"]["output"]["summary"]
    assert project.comments == []


def test_a_job_that_cannot_run_fails_its_check_and_says_why(workflow, project):
    workflow.push({".github/tmbot.yml": "fail-on: sometimes\n"})
    step = workflow.pull_request()
    assert (step.code, step.outputs["outcome"]) == (2, "error")
    assert conclusions(project) == {"tmbot": "failure"}
    assert "`fail-on` must be one of" in project.own_comments[0]


def test_a_read_only_token_still_gives_the_result_and_names_what_is_missing(workflow, github):
    github.granted = set()
    workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    step = workflow.pull_request()
    assert step.code == 1
    assert f"::error file={MODEL_PATH},line=18,endLine=18,title=May close EXAMPLE-2::" in step.log
    for text in ("checks: write", "pull-requests: write", "workflow for forks", "EXAMPLE-2"):
        assert text in step.summary
        assert text in step.log


def test_a_refused_comment_costs_neither_the_checks_nor_a_pass(workflow, github, project):
    github.granted = {"checks: write"}
    workflow.push({MODEL_PATH: REWORDED})
    assert workflow.pull_request().code == 0
    assert conclusions(project)["tmbot"] == "success"


def test_without_a_token_or_with_posting_off_nothing_is_written(workflow, github):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    assert "`github-token` is empty" in workflow.pull_request(github_token="").log
    assert "::error file=" in workflow.pull_request(comment="False", checks="no").log
    assert github.writes == []


def test_with_no_dataset_the_published_advisories_are_replayed(workflow, project):
    workflow.origin.commit({HISTORY_PATH: None})
    project.add_advisory(**OVERFLOW)
    workflow.push({MODEL_PATH: REWORDED})
    assert workflow.pull_request().outputs["backed-rate"] == "1.0"


@pytest.mark.parametrize(
    ("history", "code", "conclusion"), [("auto", 0, "neutral"), ("required", 3, "failure")]
)
def test_no_advisories_is_not_measured(workflow, project, history, code, conclusion):
    workflow.origin.commit({HISTORY_PATH: None})
    workflow.push({MODEL_PATH: REWORDED})
    step = workflow.pull_request(history=history)
    assert (step.code, step.outputs["outcome"], step.outputs["catch-rate"]) == (code, "not-measured", "")
    assert conclusions(project)["tmbot"] == conclusion
    assert "not measured" in project.own_comments[0]


def test_history_that_is_off_is_shown_as_skipped(workflow, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    step = workflow.pull_request(history="false")
    assert (step.code, step.outputs["catch-rate"]) == (0, "")
    assert "history: off" in project.own_comments[0]


def test_a_run_for_an_old_head_leaves_the_newer_comment(workflow, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    old = json.loads(json.dumps(events.pull_request(project.pulls[7])))
    workflow.push({MODEL_PATH: REWORDED})
    workflow.pull_request()
    newer = project.own_comments
    assert workflow.run("pull_request", old).code == 1
    assert project.own_comments == newer


@pytest.mark.parametrize("checkout", ["none", "shallow", "partial", "broken"])
def test_what_the_checkout_lacks_is_fetched(workflow, project, checkout):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    project.pulls[7]["base"]["sha"] = workflow.origin.commit({"later.txt": ""})
    if checkout == "shallow":
        workflow.check_out(head, "--depth=1")
    elif checkout == "partial":
        workflow.origin.git("config", "uploadpack.allowFilter", "true")
        workflow.origin.git("branch", "topic", head)
        source = workflow.origin.path.as_uri()
        workflow.workspace.git("clone", "--quiet", "--filter=blob:none", "--no-checkout", source, ".")
    elif checkout == "broken":
        workflow.workspace.write({".git": "gitdir: nowhere\n"})
    step = workflow.run("pull_request", events.pull_request(project.pulls[7]))
    assert step.outputs["misses"] == "1"
    assert workflow.server.fetches


def test_a_fetch_that_fails_is_tried_again(workflow, github, project):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    serve_git, failures = github.elsewhere, [server_error().reply] * 2
    github.elsewhere = lambda request: failures.pop() if failures else serve_git(request)
    assert workflow.run("pull_request", events.pull_request(project.pulls[7])).outputs["misses"] == "1"
    assert len(github.waits) == 2


def test_lines_are_the_heads_though_the_checkout_is_the_test_merge(workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.origin.commit({MODEL_PATH: MODEL.replace("## Scope", "A new introduction.\n\n## Scope")})
    workflow.check_out(head)
    workflow.workspace.git("merge", "--quiet", "--no-edit", "origin/main")
    workflow.environment["GITHUB_SHA"] = workflow.workspace.git("rev-parse", "HEAD")
    workflow.run("pull_request", events.pull_request(project.pulls[7]))
    [annotation] = project.annotations[project.checks["tmbot / history"]["id"]]
    assert annotation["start_line"] == len(CLOSING_MODEL.splitlines())


def test_an_llm_is_asked_with_its_key_and_its_answers_are_kept_and_never_committed(workflow):
    workflow.push({MODEL_PATH: REWORDED})
    with fake_llm(citing("Memory safety")) as llm:
        inputs = {"triager": "llm", "llm_model": "fake", "llm_endpoint": llm.url, "llm_cache": "answers"}
        assert workflow.pull_request(**inputs, llm_key="made-up-key").outputs["backed-rate"] == "1.0"
        assert {call.request.headers["Authorization"] for call in llm.calls} == {"Bearer made-up-key"}
        llm.calls.clear()
        assert workflow.pull_request(**inputs).outputs["backed-rate"] == "1.0"
        assert llm.calls == []
        workflow.push({"answers/planted.json": "{}"})
        step = workflow.pull_request(**inputs)
    assert step.code == 2
    assert "could forge its answers" in step.log


def test_the_judge_grades_the_model_if_asked(workflow, project):
    with fake_llm(judging(grades(1), grades(1))) as llm:
        assert workflow.run("push", llm_model="fake", llm_endpoint=llm.url).code == 0
        assert llm.calls == []
        step = workflow.run("push", judge="true", llm_model="fake", llm_endpoint=llm.url)
    assert (step.code, conclusions(project)["tmbot / judge (push)"]) == (1, "failure")


@pytest.mark.parametrize("inputs", [{}, {"llm_model": "fake"}], ids=["no model", "no key"])
def test_a_judge_that_cannot_be_asked_is_not_measured_and_no_failure(workflow, project, inputs):
    workflow.push({MODEL_PATH: REWORDED})
    assert workflow.pull_request(judge="true", **inputs).code == 0
    assert "| Judge | ⚪&nbsp;not&nbsp;measured |" in project.own_comments[0]
    assert conclusions(project)["tmbot / judge"] == "neutral"


def test_a_huge_change_with_renames_and_binaries_asks_the_api_for_no_diff(workflow, github):
    many = {f"data/{number}.txt": "line\n" * 70 for number in range(350)}
    odd = {"decoder.py": None, "moved é.py": "WIDTH = 1\n", "image.bin": bytes(range(256)), "empty": ""}
    workflow.push({MODEL_PATH: CLOSING_MODEL, **many, **odd})
    assert workflow.pull_request().outputs["misses"] == "1"
    assert len(github.requests) <= 15


def test_an_enterprise_server_works(tmp_path):
    with fake_github("/api/v3") as github:
        workflow = Workflow(github, tmp_path)
        workflow.project.login = "example-app[bot]"
        for model in (CLOSING_MODEL, REWORDED):
            workflow.push({MODEL_PATH: model})
            workflow.pull_request()
        assert len(workflow.project.own_comments) == 1
        assert conclusions(workflow.project)["tmbot"] == "success"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can work in another user's checkout")
def test_as_root_its_files_belong_to_the_owner_of_the_checkout(workflow):
    workflow.check_out()
    root = workflow.workspace.path
    for path in (root, *root.rglob("*")):
        os.chown(path, 1001, 1001)
    assert workflow.run("push", out="build/tmbot").code == 0
    written = [root / "build", *(root / "build").rglob("*")]
    assert root / "build/tmbot/scorecard.json" in written
    assert {(path.stat().st_uid, path.stat().st_mode & 0o044) for path in written} == {(1001, 0o044)}
    assert not workflow.server.fetches


def test_a_real_revision_shows_the_advisories_that_it_comes_to_back(workflow, project, corpus):
    folder = corpus / "struts-revision"
    before, after = ((folder / side / MODEL_PATH).read_bytes() for side in ("before", "after"))
    workflow.origin.commit({MODEL_PATH: before, HISTORY_PATH: (folder / "reports.jsonl").read_bytes()})
    workflow.push({MODEL_PATH: after})
    assert workflow.pull_request().code == 0
    assert "which you fixed, may be covered" in project.own_comments[0]


def test_the_page_and_the_badge_are_in_the_folder_that_it_gives_for_upload(workflow):
    workflow.check_out()
    folder = workflow.workspace.path / workflow.run("push").outputs["folder"]
    assert {"report.html", "badge.svg", "badge.json"} <= {file.name for file in folder.iterdir()}
