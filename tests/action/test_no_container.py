"""The workflow for where third-party actions are barred. Its own steps are run, with the real pip and uv.

No index can be reached, so the two pinned lists name wheels made here: one starts this environment's uv,
and the other lends its libraries.
"""

import hashlib
import os
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import yaml
from uv import find_uv_bin

from tests.support.github_runner import CLOSING_MODEL, MODEL_PATH
from tests.support.repository import PROJECT
from tmbot.authoring.scaffold import workflow_files, workflow_names


def pinned_wheel(folder, name, files):
    """Returns its line for a list of requirements."""
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files = files | {f"{name}-1.dist-info/{file}": text for file, text in about.items()}
    files[f"{name}-1.dist-info/RECORD"] = "".join(f"{file},,\n" for file in files)
    wheel = folder / f"{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for file, text in files.items():
            entry = zipfile.ZipInfo(file)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, text)
    return f"{name}==1 --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n"


@pytest.fixture
def wheels(workflow, tmp_path):
    (folder := tmp_path / "wheels").mkdir()
    workflow.environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(folder),
        "UV_NO_CACHE": "1",
    }
    return folder


@pytest.fixture
def job(workflow, wheels):
    uv = f'#!/bin/sh\nexec "{find_uv_bin()}" "$@" --no-index --find-links "{wheels}"\n'
    libraries = {"libraries.pth": sysconfig.get_path("purelib")}
    return workflow.publish_tmbot(
        {
            "requirements-installer.txt": pinned_wheel(wheels, "uv", {"uv-1.data/scripts/uv": uv}),
            "requirements.txt": pinned_wheel(wheels, "libraries", libraries),
        }
    )


def test_its_steps_install_tmbot_and_post_what_the_action_would(workflow, project, job):
    planted = "raise SystemExit('This came from the pull request.')"
    head = workflow.push({MODEL_PATH: CLOSING_MODEL, "pip.py": planted, "tmbot/__init__.py": planted})
    step = workflow.pull_request(job=job)
    assert (step.code, step.outputs.get("misses")) == (1, "1"), step.log
    assert project.merge_box(head)["tmbot/result"] == "failure"
    assert (workflow.workspace.path / step.outputs["scorecard"]).is_file()
    assert workflow.pull_request().summary == step.summary


@pytest.mark.parametrize("name", ["uv", "libraries"])
def test_a_wheel_with_another_hash_stops_the_job(workflow, github, wheels, job, name):
    pinned_wheel(wheels, name, {"other.txt": ""})
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    step = workflow.pull_request(job=job)
    assert (bool(step.code), github.writes) == (True, [])
    assert "hash" in step.log.lower()


def test_a_name_that_can_be_moved_is_no_pin(workflow, github, job):
    job["steps"][1]["env"]["TMBOT"] = "example/tmbot@main"
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    assert (bool(workflow.pull_request(job=job).code), github.writes) == (True, [])


def test_the_file_is_the_usual_workflow_with_other_steps():
    [written] = workflow_files(["pull-request"], container=False).values()
    assert yaml.safe_load(written) == yaml.safe_load((PROJECT / "workflows/no-container.yml").read_text())


def test_every_workflow_keeps_its_inputs_and_uses_only_githubs_actions():
    def steps(container):
        texts = workflow_files(workflow_names(), container=container).values()
        return [
            step for text in texts for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]
        ]

    actions = [step for step in steps(True) if "/tmbot@" in step.get("uses", "")]
    stand_ins = [step for step in steps(False) if "entrypoint" in step.get("run", "")]
    assert all(step["uses"].startswith("actions/") for step in steps(False) if "uses" in step)
    assert len(actions) > len(workflow_names())
    for action, stand_in in zip(actions, stand_ins, strict=True):
        inputs = {"github-token": "${{ github.token }}", **action.get("with", {})}
        assert stand_in["env"] == {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        assert stand_in.get("id") == action.get("id")
