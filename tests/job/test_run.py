import json
import os
import subprocess
import sys

import pytest

from tests.support.llm import fake_llm, grades, judging
from tests.support.pastebox import FAULTY, MISS, MODEL, PASTEBOX, SOUND, commit_project
from tests.support.repository import FIXTURES
from tmbot.base.data import Data
from tmbot.base.schemas import violations

HISTORY = ".tmbot/history/reports.jsonl"


@pytest.fixture
def run(tmbot, tmp_path):
    return lambda *arguments: tmbot("run", *arguments, "--out", tmp_path / "out", "--format", "json")


def states(card):
    return {result["id"]: result["state"] for result in card["history"]["results"]}


def test_the_golden_passes_with_no_warning(run):
    done = run(FIXTURES / "zlib")
    assert (done.code, done.json["outcome"], done.json["model"]["dialect"]) == (0, "pass", "spec")
    assert {finding["severity"] for finding in done.json["validation"]["findings"]} <= {"note"}


def test_a_faulty_model_fails_in_each_stage_that_it_should(run, tmp_path):
    done = run(PASTEBOX)
    card = done.json
    assert (done.code, card["outcome"], card["overall_ok"]) == (1, "fail", False)
    assert not card["validation"]["ok"]
    assert states(card)[MISS] == "closed"
    assert card["history"]["rates"]["catch"]["count"] == 3
    assert card["gaps"]["questions"][0]["blocks"] == [
        FAULTY[: FAULTY.index("| `application`")].count("\n") + 1
    ]
    assert "EXAMPLE-2026-4" in card["gaps"]["model_gap_findings"]
    assert json.loads((tmp_path / "out/scorecard.json").read_text()) == card
    assert list(violations(Data("scorecard", card), "scorecard")) == []


def test_with_no_history_it_is_not_measured_and_no_failure(run, repository):
    commit_project(repository, **{HISTORY: None})
    done = run(repository.path)
    assert (done.code, done.json["outcome"], done.json["history"]["catch_rate"]) == (0, "not-measured", None)
    assert "no dataset" in done.json["history"]["skipped"]


def test_history_that_was_asked_for_and_routes_nothing_is_no_pass(run, repository, tmp_path):
    commit_project(repository)
    report = {"id": "A-1", "title": "Quux", "body": "Frobnicate.", "outcome": "vulnerability"}
    (tmp_path / "reports.jsonl").write_text(json.dumps(report))
    done = run(repository.path, "--history", tmp_path / "reports.jsonl")
    assert (done.code, done.json["history"]["outcome"], done.json["history"]["catch_rate"]) == (
        3,
        "not-measured",
        None,
    )


def test_a_constant_reader_is_called_out_in_the_verdict(tmbot, tmp_path):
    done = tmbot("run", FIXTURES / "zlib", "--triage-command", "echo VALID", "--out", tmp_path)
    assert "one constant answer" in done.out.splitlines()[-1]


def test_a_model_with_no_promise_is_not_blamed_on_the_reader(tmbot, repository, tmp_path):
    reports = [{"title": f"Overflow {n}", "body": "A crash.", "outcome": "vulnerability"} for n in range(3)]
    repository.commit(
        {
            "THREAT_MODEL.md": "# Threat model\n\n## Out of scope\n\n- Attacks with physical access.\n",
            ".tmbot/history/reports.jsonl": "\n".join(map(json.dumps, reports)),
        }
    )
    verdict = tmbot("run", repository.path, "--out", tmp_path / "out").out.splitlines()[-1]
    assert "3 real vulnerabilities" in verdict
    assert "constant" not in verdict


def test_a_git_url_is_read_at_a_ref(run, repository):
    faulty = commit_project(repository, FAULTY)
    repository.commit({MODEL: SOUND})
    assert run(repository.path.as_uri()).code == 0
    done = run("--repo", repository.path.as_uri(), "--ref", faulty, "--name", "paste")
    assert (done.code, done.json["name"], done.json["commit"]) == (1, "paste", faulty)


def test_no_model_is_unusable_input(run, repository):
    repository.commit({"README.md": "# Hello\n"})
    done = run(repository.path)
    assert (done.code, done.out) == (2, "")
    assert "tmbot init" in done.err


def test_of_several_models_the_worst_is_on_top(run, repository):
    config = f"models: [{MODEL}, other/{MODEL}]\n"
    commit_project(repository, **{".github/tmbot.yml": config, f"other/{MODEL}": FAULTY})
    done = run(repository.path)
    assert (done.code, done.json["model"]["path"]) == (1, f"other/{MODEL}")
    assert [other["outcome"] for other in done.json["other_models"]] == ["pass"]


def test_the_judge_is_an_optional_stage_with_its_own_row(run, repository, tmp_path):
    commit_project(repository)
    assert run(repository.path).json["judge"] is None
    unasked = run(repository.path, "--judge")
    assert (unasked.code, unasked.json["judge"]["outcome"]) == (3, "not-measured")
    with fake_llm(judging(grades(D6=0), grades(D6=0))) as llm:
        done = run(repository.path, "--judge", "--llm-model", "m", "--llm-endpoint", llm.url)
    assert (done.code, done.json["judge"]["verdict"]) == (1, "fail")
    assert "| Judge | ❌" in (tmp_path / "out/report.md").read_text()


def test_the_same_input_gives_the_same_bytes(tmp_path):
    def outputs(seed, locale, zone):
        out = tmp_path / seed
        environment = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": locale, "TZ": zone}
        command = [sys.executable, "-m", "tmbot", "run", PASTEBOX, "--out", out]
        printed = subprocess.run(command, env=environment, capture_output=True, check=False).stdout
        return {"stdout": printed} | {file.name: file.read_bytes() for file in out.iterdir()}

    assert outputs("1", "C", "UTC") == outputs("2", "C.UTF-8", "Asia/Tokyo")


def test_every_real_model_and_history_gives_a_valid_scorecard(run, corpus):
    folders = sorted(path for path in (corpus / "models").iterdir() if path.is_dir())
    assert folders
    for folder in folders:
        reports = corpus / "history" / folder.name / "reports.jsonl"
        done = run(folder, *(("--history", reports) if reports.exists() else ()))
        assert list(violations(Data(folder.name, done.json), "scorecard")) == []


def test_a_run_that_drafts_nothing_imports_no_generator(tmp_path):
    script = "import sys; from tmbot.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "run", PASTEBOX, "--out", tmp_path]
    modules = subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
    assert "tmbot.job.stages.history" in modules
    assert not [
        name for name in modules if name.startswith(("tmbot.authoring.drafting", "tmbot.authoring.survey"))
    ]


def test_a_second_model_is_named_with_how_to_check_it(tmbot, repository):
    repository.commit({f"libs/{name}/{MODEL}": SOUND for name in ("cli", "sdk")})
    assert tmbot("check", repository.path, "--format", "json").json["model"]["others"] == [
        {"path": f"libs/sdk/{MODEL}", "tool": None}
    ]
    for form in ("text", "markdown", "html"):
        printed = tmbot("check", repository.path, "--format", form).out
        assert f"libs/sdk/{MODEL}" in printed
        assert "models:" in printed
