import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.drafting import GOLDEN, INVALID, SOURCE, StandIn
from tests.support.llm import fake_llm, grades, judging
from tests.support.repository import FIXTURES

PROJECTS = FIXTURES / "projects.json"
ITEM = {"id": "a", "summary": "A crafted image crashes it", "ground_truth_disposition": "VALID"}
BY_NAME = f"""
name = sys.argv[2]
if name == "crashes": sys.exit("out of credit")
if name == "hangs": import time; time.sleep(60)
if name != "silent": draft.write_text({INVALID!r} if name == "invalid" else {GOLDEN!r})
label = "KNOWN-NON-FINDING" if name == "closes" else "VALID"
answer = json.dumps(dict(id="a", predicted_disposition=label))
(out / "predictions.jsonl").write_text("nonsense" if name == "garbled" else answer)
"""


@pytest.fixture
def suite(tmbot, tmp_path):
    return lambda config, *flags: tmbot(
        "eval", "suite", "--config", config, "--out", tmp_path / "out", "--format", "json", *flags
    )


@pytest.fixture
def config(tmp_path):
    def write(*projects):
        (tmp_path / "corpus.jsonl").write_text(json.dumps(ITEM))
        listed = [{"corpus": "corpus.jsonl", **project} for project in projects]
        (tmp_path / "projects.json").write_text(json.dumps({"projects": listed}))
        return tmp_path / "projects.json"

    return write


def test_the_stub_passes_the_fixtures_and_says_that_it_measures_nothing(suite, tmp_path):
    result = suite(PROJECTS)
    assert (result.code, result.json["wiring_check"], len(result.json["results"])) == (0, True, 3)
    assert json.loads((tmp_path / "out/scorecard.json").read_text()) == result.json
    assert "wiring check only" in (tmp_path / "out/summary.md").read_text()
    assert (tmp_path / "out/zlib/threat-model.md").read_text() == GOLDEN


def test_a_bad_generator_fails_its_own_project_and_no_other(suite, config, tmp_path):
    names = ["crashes", "hangs", "silent", "invalid", "closes", "garbled", "good"]
    projects = config(*({"name": name, "repo": "https://example.invalid/w"} for name in names))
    command = StandIn(tmp_path / "generate", BY_NAME).command("{name}")
    (stale := tmp_path / "out/crashes/threat-model.md").parent.mkdir(parents=True)
    stale.write_text(GOLDEN)
    result = suite(projects, "--runner", "subprocess", "--command", command, "--jobs", 3, "--timeout", 4)
    outcomes = [(one["name"], one["outcome"]) for one in result.json["results"]]
    assert outcomes == [(name, "pass" if name == "good" else "fail") for name in names]
    assert (result.code, stale.exists()) == (1, False)
    assert "out of credit" in (tmp_path / "out/summary.md").read_text()


def test_a_generator_sees_neither_the_corpus_nor_the_golden(suite, config, repository, tmp_path):
    repository.commit(SOURCE | {"answer.md": GOLDEN, "threat-model.json": "{}", "past/rulings.json": "{}"})
    generator = StandIn(tmp_path / "generate", "draft.write_text(survey)")
    project = {"name": "w", "repo": "repository", "golden_model": "repository/answer.md"}
    suite(config(project), "--runner", "subprocess", "--command", generator.command())
    assert generator.calls[0]["files"] == sorted(SOURCE)


def test_a_draft_that_routes_nothing_is_not_measured(suite, config, repository):
    repository.commit(SOURCE)
    result = suite(config({"name": "w", "repo": repository.path.as_uri()}), "--generator", "survey")
    [project] = result.json["results"]
    assert (result.code, project["validation"]["ok"], project["outcome"]) == (3, True, "not-measured")


def test_the_judge_counts_when_it_is_asked_for(suite):
    assert suite(PROJECTS, "--only", "zlib", "--judge").code == 3
    with fake_llm(judging(grades(1), grades(1))) as llm:
        result = suite(PROJECTS, "--only", "sqlite", "--judge", *llm.flags)
    assert (result.code, result.json["results"][0]["judge"]["verdict"]) == (1, "fail")


@pytest.mark.parametrize(
    "flags",
    [
        ["--only", "zlbi"],
        ["--command", "x"],
        ["--runner", "stub", "--command", "x"],
        ["--runner", "subprocess"],
        ["--triage-command", "x"],
        ["--generator", "survey", "--command", "x"],
    ],
)
def test_what_would_be_ignored_is_a_usage_error(suite, tmp_path, flags):
    assert (suite(PROJECTS, *flags).code, (tmp_path / "out").exists()) == (2, False)


def test_its_results_are_never_taken_for_the_model_of_the_repository_around_them(tmbot, suite, tmp_path):
    assert suite(PROJECTS).code == 0
    assert "no threat model was found" in tmbot("check", tmp_path).err


def test_results_never_replace_the_model_of_a_source_folder(suite, config, tmp_path):
    (own := tmp_path / "out/w/threat-model.md").parent.mkdir(parents=True)
    own.write_text(GOLDEN)
    result = suite(config({"name": "w", "repo": "out/w"}), "--generator", "survey")
    assert (result.code, own.read_text()) == (2, GOLDEN)


def test_a_source_folder_is_found_from_above_like_every_other_path(suite, repository, tmp_path):
    repository.commit(SOURCE)
    (listed := tmp_path / "harness/projects.json").parent.mkdir()
    listed.write_text(json.dumps({"projects": [{"name": "w", "repo": "repository"}]}))
    assert suite(listed, "--generator", "survey").json["results"][0]["validation"]["ok"]


def test_a_pass_says_what_the_generator_did_not_do_itself(suite, config, tmp_path):
    body = f"draft.write_text({INVALID!r} if attempt == 1 else {GOLDEN!r})"
    command = StandIn(tmp_path / "generate", body).command()
    projects = config({"name": "w", "repo": "https://example.invalid/w"})
    suite(projects, "--runner", "subprocess", "--command", command)
    summary = (tmp_path / "out/summary.md").read_text()
    for said in ("citations were not checked", "back to its generator 1 time", "reader, with"):
        assert said in summary


def test_an_interrupt_stops_every_generator_at_once(config, tmp_path):
    body = "(log.parent / f'{os.getpid()}.pid').touch(); import time; time.sleep(600)"
    projects = config(*({"name": name} for name in "abc"))
    command = StandIn(tmp_path / "generate", body).command()
    flags = ["--config", projects, "--runner", "subprocess", "--command", command, "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "tmbot", "eval", "suite", *flags],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as process:
        while process.poll() is None and len(list(tmp_path.glob("*.pid"))) < 2:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    for file in tmp_path.glob("*.pid"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(file.stem), 0)
