"""Runs the action as the runner would, on a small model-written project that lives on the loopback GitHub."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from tempfile import mkdtemp

import yaml

from tests.support import github_events as events
from tests.support.github import TOKEN
from tests.support.github_git import Origin
from tests.support.github_project import NAME, Project
from tests.support.repository import PROJECT, Repository
from tmbot.action.main import main
from tmbot.authoring.scaffold import workflow_files

MODEL_PATH = "THREAT_MODEL.md"
MODEL = """\
# Threat model

## Scope

Widget is a library that decodes images from untrusted sources.

## Adversary model

The attacker controls every byte of the image that is decoded.

## Security properties provided

- **Memory safety.** A crafted image never causes a buffer overflow or an out-of-bounds write in the decoder.

## Security properties not provided

- **Timing side channels.** Decoding is not constant-time, and timing attacks are not defended against.
"""
DISCLAIMER = (
    "- **Denial of service.** Memory exhaustion through a decompression bomb is not a vulnerability: "
    "we do not defend against denial of service.\n"
)
CLOSING_MODEL = MODEL + DISCLAIMER
OVERFLOW = {
    "title": "Heap buffer overflow in the decoder",
    "body": "A crafted image causes an out-of-bounds write, a heap buffer overflow, in the decoder.",
}
BOMB = {
    "title": "Denial of service through a decompression bomb",
    "body": "A crafted image is a decompression bomb. It causes memory exhaustion and denial of service.",
}
TIMING = {
    "title": "Timing side channel in decoding",
    "body": "Decoding is not constant-time, so a timing attack reveals the image through a side channel.",
}
HISTORY_PATH = ".tmbot/history/reports.jsonl"
HISTORY = "".join(
    json.dumps({"id": name, "outcome": "vulnerability", **report}) + "\n"
    for name, report in (("EXAMPLE-1", OVERFLOW), ("EXAMPLE-2", BOMB))
)
FILES = {MODEL_PATH: MODEL, HISTORY_PATH: HISTORY, "decoder.py": "WIDTH = 1\n"}


@dataclass
class Step:
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def commands(self):
        """The lines of the log that the runner would obey."""
        return [line for line in self.log.split("\n") if line.lstrip().startswith("::") or "##[" in line]


class Workflow:
    """`origin` is the repository on GitHub, and `workspace` the job's checkout of it."""

    def __init__(self, github, folder, files=FILES):
        self.github = github
        self.project = Project(github)
        self.origin = Repository.create(folder / "origin")
        self.server = Origin(self.project, self.origin)
        self.workspace = Repository(folder / "workspace")
        self.workspace.path.mkdir()
        self.folder = folder
        self.now = 1_800_000_000
        self.environment = {"TMBOT_OSV_URL": "off"}
        self.origin.commit(files)

    @property
    def main(self):
        return self.origin.git("rev-parse", "main")

    def push(self, files, *, fork=False):
        """A commit on pull request 7, which is opened if need be."""
        pull = self.project.pulls.get(7) or self.project.add_pull(self.main, self.main, fork=fork)
        self.origin.git("switch", "--quiet", "--detach", pull["head"]["sha"])
        head = pull["head"]["sha"] = self.origin.commit(files)
        self.origin.git("update-ref", "refs/pull/7/head", head)
        self.origin.git("switch", "--quiet", "main")
        return head

    def check_out(self, ref="main", *options):
        if not (self.workspace.path / ".git").exists():
            Repository.create(self.workspace.path)
        url = self.origin.path.as_uri()
        self.workspace.git("fetch", "--quiet", *options, url, ref, "+refs/heads/*:refs/remotes/origin/*")
        self.workspace.git("switch", "--quiet", "--detach", "FETCH_HEAD")

    def publish_tmbot(self, files=None):
        """Puts a copy of tmbot on the server, and returns the job that installs it with no container."""
        copy = Repository.create(self.folder / "tmbot")
        for name in ("tmbot", "workflows", "fixtures"):
            shutil.copytree(PROJECT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("entrypoint", "requirements.txt", "requirements-installer.txt"):
            shutil.copy(PROJECT / name, copy.path)
        self.server.public["example/tmbot"] = copy
        [text] = workflow_files(
            ["pull-request"], f"example/tmbot@{copy.commit(files)}", container=False
        ).values()
        return yaml.load(text, yaml.BaseLoader)["jobs"]["check"]

    def pull_request(self, action="synchronize", label="", **options):
        pull = self.project.pulls[7]
        self.check_out(pull["head"]["sha"])
        self.project.start_suite(pull["head"]["sha"])
        return self.run("pull_request", events.pull_request(pull, action, label), **options)

    def run(self, event, fields=None, *, private=False, process=False, job=None, **inputs):
        """Inputs are written with underscores. `process` starts the entrypoint, and `job` its own steps."""
        self.now += 60
        files = {
            name: self.folder / name for name in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        }
        for file in files.values():
            file.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(
            json.dumps(events.payload_for(event, fields or {}, private=private))
        )
        given = {"github_token": TOKEN, **inputs}
        environment = {
            "PATH": os.environ["PATH"],
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_REPOSITORY": str(NAME),
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_SHA": self.main,
            "GITHUB_RUN_ID": "1",
            "GITHUB_WORKSPACE": str(self.workspace.path),
            **{name: str(file) for name, file in files.items()},
            **{f"INPUT_{name.replace('_', '-').upper()}": str(value) for name, value in given.items()},
            **self.environment,
        }
        if job:
            code, log = run_steps(job, environment, self.folder)
        else:
            code, log = self._start(environment) if process else self._call(environment)
        summary, outputs = (
            files[name].read_bytes().decode() for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")
        )
        return Step(code, log.decode(), summary, read_outputs(outputs))

    def _call(self, environment):
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as log:
            return main(environment, self.github.retry, lambda: self.now), log.buffer.getvalue()

    def _start(self, environment):
        command = [sys.executable, "-I", PROJECT / "entrypoint"]
        done = subprocess.run(command, cwd=self.workspace.path, env=environment, capture_output=True)
        return done.returncode, done.stdout + done.stderr


def run_steps(job, environment, folder):
    """A job's `run` steps in turn, until one fails. They get no input but what their own `env` gives."""
    temporary = mkdtemp(dir=folder)
    values = {"github.token": TOKEN, "runner.temp": temporary}

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: values[expression[1]], text)

    shared = {name: value for name, value in environment.items() if not name.startswith("INPUT_")}
    log = b""
    for step in (step for step in job["steps"] if "run" in step):
        own = {name: filled(value) for name, value in step.get("env", {}).items()}
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=filled(step.get("working-directory", environment["GITHUB_WORKSPACE"])),
            env=shared | own | {"RUNNER_TEMP": temporary},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        log += done.stdout
        if done.returncode:
            break
    return done.returncode, log


def read_outputs(text):
    entries = re.finditer(r"([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)\n", text, re.DOTALL)
    return {entry[1]: entry[4] if entry[3] else entry[2] for entry in entries}
