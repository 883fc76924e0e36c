"""Times the workflow with no container, from an empty folder to the comment.

GitHub is the loopback one. The libraries come from this machine's package index, with no cache.
"""

import os
import resource
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import Figure
from tests.support.github import fake_github
from tests.support.github_runner import CLOSING_MODEL, MODEL_PATH, Workflow

MOST_SECONDS = 15
RUNS = 3


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost():
    with fake_github() as github, TemporaryDirectory() as folder:
        workflow = Workflow(github, Path(folder))
        index = {
            name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_", "SSL_"))
        }
        workflow.environment |= index | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PIP_NO_CACHE_DIR": "1",
            "UV_CACHE_DIR": f"{folder}/cache",
        }
        job = workflow.publish_tmbot()
        workflow.push({MODEL_PATH: CLOSING_MODEL})
        started, used = time.perf_counter(), processor_seconds()
        step = workflow.pull_request(job=job)
        if not workflow.project.own_comments:
            sys.exit(f"The workflow posted no comment:\n{step.log}")
        return time.perf_counter() - started, processor_seconds() - used


def figures():
    seconds, processor = map(median, zip(*(cost() for _ in range(RUNS)), strict=True))
    yield Figure(
        "No container: checkout, install and comment",
        f"{seconds:.1f} s, {processor:.1f} s of processor time",
        "the image's build: `make test-image`",
        f"at most {MOST_SECONDS} s",
        seconds <= MOST_SECONDS,
    )
