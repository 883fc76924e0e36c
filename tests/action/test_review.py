"""An edit that nothing proves harmless: neutral, or a failure, until a maintainer accepts it."""

import re
import shlex

import pytest

from tests.support.github_project import MAINTAINER
from tests.support.github_runner import MODEL, MODEL_PATH

SETTINGS = ".github/tmbot.yml"
LABEL = "tmbot-accept"
EDITED = MODEL.replace("is not constant-time", "or encoding is not constant-time")


@pytest.mark.parametrize("history", ["auto", "off"])
@pytest.mark.parametrize(
    ("review", "code", "conclusion", "heading"),
    [("advisory", 0, "neutral", "needs review"), ("required", 1, "failure", "failed")],
)
def test_it_is_never_headed_passed_until_it_is_accepted(
    workflow, project, history, review, code, conclusion, heading
):
    workflow.origin.commit({SETTINGS: f"review: {review}\n"})
    workflow.push({MODEL_PATH: EDITED, SETTINGS: "review: advisory\n"})
    assert workflow.pull_request(history=history).code == code
    assert {project.checks[name]["conclusion"] for name in ("tmbot", "tmbot / change")} == {conclusion}
    assert f"Threat model {heading}: this change makes 1 edit" in project.own_comments[0].splitlines()[1]
    project.add_label(LABEL, MAINTAINER, workflow.now + 30)
    assert workflow.pull_request("labeled", LABEL, history=history).code == 0
    assert project.checks["tmbot"]["conclusion"] == "success"


def test_rewrapping_needs_none(workflow, project):
    workflow.origin.commit({SETTINGS: "review: required\n"})
    workflow.push({MODEL_PATH: MODEL.replace(", and timing", ",\n  and timing")})
    assert workflow.pull_request().code == 0
    assert project.checks["tmbot"]["conclusion"] == "success"


def test_an_edit_of_a_ratified_claim_fails_and_the_printed_command_renews_its_ruling(
    workflow, project, tmbot, monkeypatch
):
    monkeypatch.chdir(workflow.origin.path)
    assert tmbot("history", "ratify", "EXAMPLE-1", "--backed-by", "Memory safety").code == 0
    workflow.origin.commit()
    workflow.push({MODEL_PATH: MODEL.replace("never causes", "rarely causes")})
    assert workflow.pull_request(history="off").code == 1
    [comment] = project.own_comments
    assert "edits words that a maintainer tied to EXAMPLE-1" in comment.splitlines()[1]
    [annotation] = project.annotations[project.checks["tmbot / change"]["id"]]
    assert annotation["start_line"] == 13

    def state():
        results = tmbot("run", "--format", "json").json["history"]["results"]
        return next(each["ruling"] for each in results if each["id"] == "EXAMPLE-1")

    monkeypatch.chdir(workflow.workspace.path)
    assert state() == "stale"
    assert tmbot(*shlex.split(re.search("`tmbot (history ratify .*?)`", comment)[1])).code == 0
    assert state() == "ratified"
