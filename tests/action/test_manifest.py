"""action.yml, the code, the docs and the workflows say the same."""

import re
from dataclasses import fields

import pytest
import yaml

from tests.support.repository import PROJECT
from tmbot.action.inputs import Inputs, Mode
from tmbot.action.main import HANDLERS
from tmbot.action.runner import StepOutput

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
WORKFLOWS = {file.name: file.read_text() for file in sorted((PROJECT / "workflows").glob("*.yml"))}


def section(heading):
    return (PROJECT / "docs/action.md").read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def documented(heading):
    return [
        [cell.strip() for cell in row.split("|")[1:-1]]
        for row in section(heading).splitlines()
        if row.startswith("| `")
    ]


def test_the_inputs_are_those_that_the_code_reads_with_the_same_defaults():
    assert list(ACTION["inputs"]) == [field.name.replace("_", "-") for field in fields(Inputs)]
    defaults = {f"INPUT_{name.upper()}": entry.get("default", "") for name, entry in ACTION["inputs"].items()}
    assert Inputs.read(defaults) == Inputs(github_token="${{ github.token }}")


def test_the_outputs_are_those_that_the_code_sets():
    assert list(ACTION["outputs"]) == list(StepOutput)


def test_the_docs_list_every_input_and_output():
    only_named = re.findall(r"`([\w-]+)`", re.search(r"(?s)\n\n- .*?\n\n", section("Inputs"))[0])
    assert set(only_named) <= ACTION["inputs"].keys()
    assert documented("Inputs") == [
        [f"`{name}`", f"`{entry['default']}`" if "default" in entry else "", entry["description"]]
        for name, entry in ACTION["inputs"].items()
        if name not in only_named
    ]
    assert documented("Outputs") == [
        [f"`{name}`", entry["description"]] for name, entry in ACTION["outputs"].items()
    ]


def test_every_mode_has_a_handler_and_is_described():
    assert {Mode.AUTO, *HANDLERS} == set(Mode)
    assert all(f"`{mode}`" in ACTION["inputs"]["mode"]["description"] for mode in Mode)


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_workflow_pins_its_actions_and_uses_only_real_inputs_and_outputs(name):
    steps = [
        step for job in yaml.safe_load(WORKFLOWS[name])["jobs"].values() for step in job.get("steps", [])
    ]
    for step in (step for step in steps if "uses" in step):
        assert re.search(r"@[0-9a-f]{40}$", step["uses"])
        if step["uses"].startswith("OWNER/tmbot@"):
            assert step.get("with", {}).keys() <= ACTION["inputs"].keys()
            used = re.findall(rf"steps\.{step.get('id')}\.outputs\.([\w-]+)", WORKFLOWS[name])
            assert set(used) <= ACTION["outputs"].keys()


def test_the_workflow_for_forks_follows_every_branch_of_the_main_one():
    forks, main = (yaml.load(WORKFLOWS[name], yaml.BaseLoader) for name in ("forks.yml", "pull-request.yml"))
    assert forks["on"]["workflow_run"] == {"workflows": [main["name"]], "types": ["completed"]}


@pytest.mark.parametrize("name", ["pull-request.yml", "replay.yml"])
def test_the_page_and_the_badge_are_uploaded_though_the_model_fails(name):
    [job] = yaml.safe_load(WORKFLOWS[name])["jobs"].values()
    upload = job["steps"][-1]
    assert upload["with"]["path"] == "${{ steps.tmbot.outputs.folder }}"
    assert "!cancelled()" in upload["if"]
