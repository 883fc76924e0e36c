"""Each command of the Alpha-Omega harness's manual, in its tmbot form and on that harness's layout."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.advisories import github_advisory, issue, osv_record, serving_databases, write_lines
from tests.support.github import TOKEN
from tests.support.repository import FIXTURES, Repository

PYTHON = f"{shlex.quote(sys.executable)} -S"
ZLIB = "https://github.com/madler/zlib"
GOLDEN, REPLAY = Path("tests/fixtures/golden/zlib"), Path("tests/replay/zlib")
MODEL = GOLDEN / "threat-model.md"
TRIAGE = "import sys; open(sys.argv[sys.argv.index('--report') + 1]).read(); print('VALID')"
# Finds the golden by way of its skills, so it fails if it is given none.
GENERATE = f"""
import pathlib, shutil, sys
given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
skills = pathlib.Path(given["--skill-dir"])
assert (skills / "SKILL.md").is_file()
for name in ("threat-model.md", "threat-model.yaml"):
    shutil.copy(skills.parent / "{GOLDEN}" / name, given["--out"])
"""


def lay_out_own_files():
    """As there, the dataset has no report text."""
    shutil.copytree(FIXTURES / "zlib", GOLDEN, ignore=shutil.ignore_patterns(".*", "corpus.jsonl"))
    Path("tests/corpora/zlib").mkdir(parents=True)
    shutil.copy(FIXTURES / "zlib/corpus.jsonl", "tests/corpora/zlib")
    vulnerability = {"id": "zlib-cve-2099-0001", "source": "CVE-2099-0001", "ground_truth": "VALID"}
    write_lines(REPLAY / "episodes.jsonl", [{"episode_id": "one", "vuln": vulnerability, "controls": []}])
    write_lines(REPLAY / "sources.json", [{"repo": ZLIB, "vulns": [{"id": "CVE-2099-0001"}]}])
    project = {"name": "zlib", "repo": ZLIB, "corpus": "tests/corpora/zlib/corpus.jsonl"}
    project |= {"golden_model": str(MODEL), "replay": {"episodes": f"{REPLAY}/episodes.jsonl"}}
    write_lines(Path("tests/harness/projects.json"), [{"projects": [project]}])


def lay_out_upstreams_files(upstream):
    for name, place in {"golden-zlib": GOLDEN, "corpora": "tests/corpora", "replay": "tests/replay"}.items():
        shutil.copytree(upstream / name, place, copy_function=shutil.copyfile)
    for folder in Path("tests").glob("**/"):
        folder.chmod(0o755)
    write_lines(Path("tests/harness/projects.json"), [json.loads((upstream / "projects.json").read_text())])


@pytest.fixture(params=["own files", "upstream's files"], autouse=True)
def harness(request, repository, tmp_path, monkeypatch):
    """A clone of the harness. git finds zlib, which has no model, on this machine, and nothing else."""
    monkeypatch.chdir(repository.path)
    if request.param == "own files":
        lay_out_own_files()
    else:
        lay_out_upstreams_files(request.getfixturevalue("corpus") / "upstream")
    repository.git("remote", "add", "origin", "https://github.com/made-up-example/harness")
    repository.commit({"skills/SKILL.md": "Made up.", "triage.py": TRIAGE, "new_threat_model.py": GENERATE})
    zlib = Repository.create(tmp_path / "zlib")
    zlib.commit({"README": "A compression library.", "inflate.c": "int inflate(void) { return 0; }\n"})
    (tmp_path / "gitconfig").write_text(
        f'[url "{zlib.path.as_uri()}"]\ninsteadOf = {ZLIB}\n'
        f'[url "{tmp_path.as_uri()}/nowhere/"]\ninsteadOf = https://github.com/\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))


@pytest.fixture
def databases(github, monkeypatch):
    with serving_databases(github) as databases:
        listed = json.loads((REPLAY / "sources.json").read_text())["vulns"]
        databases.records = [
            osv_record(each["id"], details=f"Flaw {number}.") for number, each in enumerate(listed)
        ]
        databases.issues = [issue(605, reason="completed")]
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.setenv("TMBOT_OSV_URL", databases.osv_url)
        yield databases


def test_validate_model(tmbot):
    run = tmbot("check", MODEL)
    assert run.code == 0, run.out


@pytest.mark.parametrize("harness", ["own files"], indirect=True)
def test_mutate(tmbot):
    assert tmbot("eval", "mutate", MODEL, "--out", "tests/fixtures/mutations").code == 0
    assert len(list(Path("tests/fixtures/mutations").glob("*/expected.json"))) > 65


def test_score_triage(tmbot):
    shutil.copytree("tests/corpora", "tests/runs/earlier")
    card = tmbot("eval", "backtest", "--reference", "--format", "json").json
    lines = [{"id": name, "predicted_disposition": label} for name, label in card["predictions"].items()]
    scored = tmbot("eval", "backtest", write_lines(Path("predictions.jsonl"), lines), "--format", "json").json
    assert (card["ok"], scored["ok"], scored["agreement"]) == (True, True, 1)


def test_run_eval_with_the_stub(tmbot):
    run = tmbot("eval", "suite", "--runner", "stub")
    assert (run.code, "passed, as a wiring check only" in run.out) == (0, True)


def test_run_eval_with_a_command(tmbot):
    command = f"{PYTHON} ./new_threat_model.py --project {{name}} --repo {{repo}} --ref {{ref}}"
    command += " --corpus {corpus} --out {outdir} --skill-dir {skill_dir}"
    run = tmbot(
        "eval", "suite", "--runner", "subprocess", "--command", command, "--only", "zlib", "--format", "json"
    )
    [result] = run.json["results"]
    assert (result["error"], result["validation"]["ok"]) == (None, True)
    assert f"{{skill_dir}} is {Path('skills').resolve()}" in run.err
    shutil.rmtree("skills")
    assert (
        "Name it with --skill-dir"
        in tmbot("eval", "suite", "--runner", "subprocess", "--command", command).err
    )


def test_replay_eval_with_the_stub_needs_no_report_text(tmbot):
    run = tmbot("eval", "replay", "--runner", "stub", "--repeats", 3)
    assert (run.code, "Replay passed (wiring check)." in run.out) == (0, True), run.out


def test_fetch_replay_and_then_replay_eval_with_a_command(tmbot, databases):
    run = tmbot("history", "fetch", "--project", "zlib")
    assert run.code == 0, run.err
    asked = [request.path for request in databases.github.requests if request.path.startswith("/repos/")]
    assert {"/".join(path.split("/")[2:4]) for path in asked} == {"madler/zlib"}
    assert (len(list(REPLAY.glob("reports/*"))), Path(".tmbot").exists()) == (len(databases.records), False)
    command = f"{PYTHON} ./triage.py --model {{model}} --sidecar {{sidecar}} --report {{report}}"
    run = tmbot(
        "eval", "replay", "--runner", "subprocess", "--repeats", 3, "--command", command, "--format", "json"
    )
    assert (run.code, run.json["results"][0]["all_repeats_ok"]) == (0, True), run.out


def test_fetch_replay_refuses_a_project_that_it_does_not_list(tmbot, databases):
    run = tmbot("history", "fetch", "--project", "zlibb")
    assert (run.code, "Did you mean zlib?" in run.err, databases.github.requests) == (2, True, [])


def test_run_job_names_the_generator_that_it_needs(tmbot):
    run = tmbot("run", "--repo", ZLIB)
    assert (run.code, "--generator survey" in run.err) == (2, True)
    assert tmbot("run", "--repo", ZLIB, "--generator", "survey").code == 0


def test_run_job_with_history(tmbot, databases):
    databases.advisories = [github_advisory(1)]
    command = f"{PYTHON} ./triage.py --model {{model}} --report {{report}}"
    flags = ("--with-history", "--token", TOKEN, "--triage-command", command, "--format", "json")
    run = tmbot("run", "--repo", ZLIB, "--generator", "survey", *flags)
    assert (run.code, run.json["history"]["catch_rate"]) == (0, 1)
