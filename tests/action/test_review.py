"""An edit that nothing proves harmless: neutral, or a failure, until a maintainer accepts it."""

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
