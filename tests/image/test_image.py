"""The real image, run as the runner would run it. `make test-image` builds it and starts these."""

import ast
import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.github_runner import CLOSING_MODEL, MODEL_PATH, Workflow
from tests.support.repository import PROJECT

IMAGE = "localhost/tmbot"
RUNNER = 1001
TLS_HANDSHAKE = b"\x16"
WORKSPACE, COMMAND_FILES = "/github/workspace", "/github/file_commands"


def buildah(*arguments):
    command = [*os.environ["TMBOT_BUILDAH"].split(), *arguments]
    return subprocess.run(command, capture_output=True, check=False)


@pytest.fixture(scope="module")
def container():
    if "TMBOT_BUILDAH" not in os.environ:
        pytest.skip("`make test-image` builds the image and runs this")
    name = buildah("from", "--pull-never", IMAGE).stdout.decode().strip()
    yield name
    buildah("rm", name)


class InContainer(Workflow):
    """Root in the container, on a checkout that belongs to the runner's user."""

    container = ""

    def _start(self, environment):
        config = json.loads(buildah("inspect", "--type", "image", IMAGE).stdout)["OCIv1"]["config"]
        files = {
            name: f"{COMMAND_FILES}/{Path(environment[name]).name}"
            for name in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        }
        variables = environment | files | {"GITHUB_WORKSPACE": WORKSPACE, "HOME": "/github/home"}
        del variables["PATH"]
        subprocess.run(["chown", "-R", f"{RUNNER}:{RUNNER}", self.workspace.path], check=True)
        done = buildah(
            *("run", "--isolation", "chroot", "--workingdir", WORKSPACE),
            *("--volume", f"{self.workspace.path}:{WORKSPACE}", "--volume", f"{self.folder}:{COMMAND_FILES}"),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(self.container, "--", *config["Entrypoint"]),
        )
        return done.returncode, done.stdout + done.stderr


@pytest.fixture
def workflow(container, github, tmp_path):
    workflow = InContainer(github, tmp_path)
    workflow.container = container
    return workflow


def test_a_pull_request_gets_its_comment_checks_and_files(workflow):
    planted = "raise SystemExit('a module of the checkout ran')\n"
    workflow.push({MODEL_PATH: CLOSING_MODEL, "tmbot/__init__.py": planted, "json.py": planted})
    step = workflow.pull_request(process=True)
    assert (step.code, step.outputs["outcome"], step.outputs["misses"]) == (1, "fail", "1"), step.log
    (comment,) = workflow.project.own_comments
    assert "EXAMPLE-2" in comment
    assert "failure" in {run["conclusion"] for run in workflow.project.check_runs}
    written = list((workflow.workspace.path / step.outputs["folder"]).iterdir())
    assert {"scorecard.json", "report.html"} <= {file.name for file in written}
    assert {file.stat().st_uid for file in written} == {RUNNER}


def test_commits_that_the_checkout_lacks_are_fetched(workflow):
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    step = workflow.run("workflow_dispatch", process=True, pull_request=7)
    assert step.outputs["misses"] == "1", step.log


def test_git_still_speaks_tls(container):
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(60)
        url = f"https://127.0.0.1:{server.getsockname()[1]}/project.git"
        git = ("git", "-c", "http.proxy=", "ls-remote", url)
        pool.submit(buildah, "run", "--isolation", "chroot", container, "--", *git)
        with server.accept()[0] as connection:
            assert connection.recv(1) == TLS_HANDSHAKE


def test_every_module_of_the_action_imports_and_every_library_that_one_may_load(container):
    needs_an_extra = PROJECT / "tmbot/agent/server.py"
    sources = [path for path in PROJECT.glob("tmbot/**/*.py") if path != needs_an_extra]
    statements = (node for path in sources for node in ast.walk(ast.parse(path.read_bytes())))
    names = {
        node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
        for node in statements
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    names |= {".".join(path.relative_to(PROJECT).with_suffix("").parts) for path in sources}
    names -= {"tmbot.__main__", "tmbot.agent.server", "_typeshed"}
    code = (
        f"import importlib; [importlib.import_module(name) for name in {sorted(names)}];"
        "from tmbot.base.bundled import GOLDEN; print((GOLDEN / 'threat-model.md').is_file())"
    )
    done = buildah("run", "--isolation", "chroot", container, "--", "/opt/venv/bin/python", "-I", "-c", code)
    assert done.stdout == b"True\n", done.stderr
