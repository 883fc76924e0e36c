"""Whatever a repository holds stays text, stays within limits, and runs nothing."""

import json
import re
import sys
from base64 import b64encode

import cmarkgfm
import pytest

from tests.support import github_events as events
from tests.support.github import TOKEN
from tests.support.github_runner import (
    BOMB,
    CLOSING_MODEL,
    HISTORY_PATH,
    MODEL,
    MODEL_PATH,
    read_outputs,
)
from tmbot.action.runner import Runner, StepOutput

AWKWARD = "@someone #12 <img src=x> ![i](https://example.invalid/i.png) a|b ` ##[error]x\n::error::forged 🔒"


def as_html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(
        markdown, options=cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    )


def test_awkward_text_pings_nobody_and_commands_nothing(workflow, github, project):
    path = "docs/a,b|c 🔒 ##[x]/threat-model.md"
    report = {
        "id": "EXAMPLE-2",
        "outcome": "vulnerability",
        "title": f"{BOMB['title']} {AWKWARD}",
        "body": BOMB["body"],
    }
    workflow.origin.commit({MODEL_PATH: None, path: MODEL, HISTORY_PATH: json.dumps(report)})
    written = re.sub(r"[<!\[`]", r"\\\g<0>", AWKWARD)
    workflow.push({path: f"{CLOSING_MODEL}\n## Notes\n\n- {written}\n"})
    github.granted = {"pull-requests: write"}
    step = workflow.pull_request(model=path)
    assert "::error file=" in step.log or "::warning file=" in step.log
    for page in map(as_html, (project.own_comments[0], step.summary)):
        prose = re.sub(r"<code>.*?</code>", "", page)
        assert "someone" in page
        assert not re.search(r'@someone|#12|<img|href="https://example', prose)
        assert page.count("<td>") == 12
    assert step.commands
    assert all(re.match(r"::(error|warning) (file=docs/a%2Cb|title=tmbot::)", line) for line in step.commands)
    assert "##[" not in step.log


def test_five_thousand_findings_stay_within_every_limit_with_errors_first(workflow, project):
    sources = {f"src/decoder_{number}.py": f"WIDTH = {number}\n" for number in range(3)}
    cited = "".join(f"- See `{name}:1`.\n" for name in sources)
    links = "".join(f"- [{number}](docs/{'é漢🔒' * 12}{number}.md)\n" for number in range(5_000))
    workflow.origin.commit({**sources, MODEL_PATH: f"{MODEL}\n## References\n\n{cited}"})
    workflow.push({**dict.fromkeys(sources), MODEL_PATH: f"{MODEL}\n## References\n\n{links}{cited}"})
    step = workflow.pull_request()
    assert (step.outputs["errors"], step.outputs["warnings"]) == ("3", "5000")
    assert "could not" not in step.log
    annotations = project.annotations[project.checks["tmbot / validation"]["id"]]
    assert [each["annotation_level"] for each in annotations] == ["failure"] * 3 + ["warning"] * 997
    [comment] = project.own_comments
    assert 40_000 < len(comment.encode()) <= 65_536
    assert comment.count("error `DRIFT.file-gone`") == 3
    assert "4,003 findings" in comment
    assert len(step.summary.encode()) <= 1 << 20


def test_no_secret_reaches_an_output_or_a_triage_command(workflow, project, tmp_path):
    key, seen = "made-up-key-0123456789", tmp_path / "environment.txt"
    script = tmp_path / "triage.py"
    script.write_text(
        f"import os, sys\nopen({str(seen)!r}, 'w').write(str(os.environ))\nsys.exit('bad {TOKEN} {key}')"
    )
    workflow.environment["COPY"] = TOKEN
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    step = workflow.run(
        "pull_request",
        events.pull_request(project.pulls[7]),
        triager="command",
        triage_command=f"{sys.executable} {script} {{report}}",
        llm_key=key,
    )
    assert step.code == 3
    assert "PATH" in seen.read_text()
    files = [file.read_text() for file in (seen, *(workflow.workspace.path / "tmbot-out").iterdir())]
    everything = str([step, project.comments, project.check_runs, project.annotations, files])
    assert "bad" in project.own_comments[0]
    for secret in (TOKEN, key, b64encode(f"x-access-token:{TOKEN}".encode()).decode()):
        assert secret not in everything
        assert secret not in everything.replace("\\", "")  # as Markdown would show it


@pytest.mark.parametrize("link", [MODEL_PATH, "tmbot-out"])
def test_a_link_that_leaves_the_repository_is_refused(workflow, project, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "model.md").write_text(MODEL + "- Kept outside.\n")
    (workflow.origin.path / link).unlink(missing_ok=True)
    (workflow.origin.path / link).symlink_to(outside / "model.md" if link == MODEL_PATH else outside)
    workflow.push({})
    step = workflow.pull_request()
    assert step.code == 2
    assert "leaves the repository" in step.log
    assert "Kept outside" not in str([step, project.comments])
    assert [file.name for file in outside.iterdir()] == ["model.md"]


def test_nothing_in_the_checkout_is_run(workflow, project, tmp_path):
    ran = tmp_path / "ran"
    planted = f"open({str(ran)!r}, 'w')\n"
    workflow.origin.commit(
        {"json.py": planted, "tmbot/__init__.py": planted, ".gitattributes": "* diff=x filter=x\n"}
    )
    workflow.push({MODEL_PATH: CLOSING_MODEL, "decoder.py": "import socket\n"})
    workflow.check_out()
    program = workflow.workspace.path / ".git/hooks/reference-transaction"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ntouch {ran}\n")
    program.chmod(0o755)
    for setting in (
        "core.fsmonitor",
        "core.alternateRefsCommand",
        "core.pager",
        "diff.x.textconv",
        "filter.x.clean",
        "credential.helper",
    ):
        workflow.workspace.git("config", setting, str(program))
    step = workflow.run("pull_request", events.pull_request(project.pulls[7]), process=True)
    assert step.outputs["misses"] == "1"
    assert not ran.exists()


def test_a_value_cannot_forge_another_output(tmp_path):
    file, value = tmp_path / "output", "out\nEOF\nok=true"
    Runner({"GITHUB_OUTPUT": str(file)}).set_outputs({StepOutput.FOLDER: value})
    assert read_outputs(file.read_text()) == {"folder": value}


def test_the_summary_never_outgrows_its_limit(tmp_path):
    runner = Runner({"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")})
    for _ in range(3):
        runner.summarize("漢" * 200_000)
    assert (1 << 20) - 4 <= len((tmp_path / "summary").read_text().encode()) <= 1 << 20
