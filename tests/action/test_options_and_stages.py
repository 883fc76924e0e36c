"""Options in combination: one option must not switch off, or excuse, a stage that it is not about."""

import json

import pytest

from tests.action.test_eval_rows import ROW, ROWS
from tests.support.github import refusal, server_error
from tests.support.github_project import MAINTAINER
from tests.support.github_runner import CLOSING_MODEL, HISTORY_PATH, MODEL, MODEL_PATH
from tests.support.llm import fake_llm, grades, judging
from tmbot.fleet.measuring import Measurer
from tmbot.fleet.members import Member
from tmbot.fleet.plan import FleetHistory, Settings
from tmbot.history.sources import Sources

LABEL = "tmbot-accept"
BREAKS_THE_ROW = MODEL.partition("\n## Security properties not provided")[0]

# What the history adds to a change that is otherwise in order: the exit code, and the check's conclusion.
HISTORIES = [
    ("off", True, 0, "success"),
    ("off", False, 0, "success"),
    ("auto", True, 0, "success"),
    ("auto", False, 0, "neutral"),
    ("required", True, 0, "success"),
    ("required", False, 3, "failure"),
]


@pytest.mark.parametrize("is_accepted", [False, True])
@pytest.mark.parametrize(("history", "has_dataset", "code", "conclusion"), HISTORIES)
def test_a_broken_row_fails_and_the_label_excuses_only_that(
    workflow, project, history, has_dataset, code, conclusion, is_accepted
):
    workflow.origin.commit({ROWS: json.dumps(ROW), **({} if has_dataset else {HISTORY_PATH: None})})
    workflow.push({MODEL_PATH: BREAKS_THE_ROW})
    if is_accepted:
        project.add_label(LABEL, MAINTAINER, workflow.now + 30)
    step = workflow.pull_request(*(("labeled", LABEL) if is_accepted else ()), history=history)
    expected = (code, conclusion) if is_accepted else (1, "failure")
    assert (step.code, project.checks["tmbot"]["conclusion"]) == expected
    assert ("accepted" in project.checks["tmbot"]["output"]["title"]) == (is_accepted and code == 0)
    assert "timing-is-disclaimed" in project.checks["tmbot / retrieval"]["output"]["summary"]
    assert ("tmbot / history" in project.checks) == (history != "off")


@pytest.mark.parametrize("event", ["push", "pull_request"])
@pytest.mark.parametrize("history", ["off", "auto", "required"])
def test_the_judge_is_asked_whatever_the_history(workflow, history, event):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    with fake_llm(judging(*[grades(1)] * 4)) as llm:
        inputs = {"history": history, "judge": "true", "llm_model": "fake", "llm_endpoint": llm.url}
        step = workflow.run(event, **inputs) if event == "push" else workflow.pull_request(**inputs)
    assert llm.calls
    assert "| Judge |" in step.summary


@pytest.mark.parametrize("history", ["off", "auto"])
def test_a_fleet_holds_a_repository_to_its_rows_whatever_the_history(workflow, history):
    workflow.origin.commit({ROWS: json.dumps(ROW), MODEL_PATH: BREAKS_THE_ROW})
    settings = Settings(FleetHistory.OFF if history == "off" else FleetHistory.KEPT)
    entry, _ = Measurer(settings, Sources()).measure(Member("widget", str(workflow.origin.path)), None)
    assert (entry.row.status, entry.row.note) == ("fail", "The retrieval stage ended as `fail`.")


@pytest.mark.parametrize("history", ["auto", "required"])
@pytest.mark.parametrize(
    ("files", "code", "conclusion"),
    [({MODEL_PATH: CLOSING_MODEL}, 3, "failure"), ({"decoder.py": ""}, 0, "success")],
    ids=["model", "code"],
)
def test_an_outage_holds_up_an_edit_of_the_model_and_nothing_else(
    workflow, github, project, history, files, code, conclusion
):
    workflow.origin.commit({HISTORY_PATH: None})
    workflow.push(files)
    project.add_label(LABEL, MAINTAINER, workflow.now + 30)
    github.inject(server_error(), path="/security-advisories", times=50)
    assert workflow.pull_request("labeled", LABEL, history=history).code == code
    assert project.checks["tmbot"]["conclusion"] == conclusion


def test_the_label_does_not_accept_a_broken_dataset(workflow, project):
    workflow.push({HISTORY_PATH: "{not json"})
    assert workflow.pull_request(history="off").code == 1
    project.add_label(LABEL, MAINTAINER, workflow.now + 30)
    assert workflow.pull_request("labeled", LABEL).code == 3


def test_a_repository_with_no_list_of_advisories_is_no_outage(workflow, github):
    workflow.origin.commit({HISTORY_PATH: None})
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    github.elsewhere = lambda request: refusal(404, "Not Found") if "advisories" in request.path else None
    assert workflow.pull_request().code == 0
