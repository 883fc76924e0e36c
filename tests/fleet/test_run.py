import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.support.advisories import REPOSITORY, serving_databases
from tests.support.fleet import rows, schema_faults, skipped, statuses
from tests.support.github_runner import FILES, HISTORY_PATH, MODEL, MODEL_PATH
from tests.support.repository import Repository

TABLES = ("fleet.json", "fleet.md", "fleet.html", "fleet.csv")


def hang(checkout):
    """git waits for ever to read its settings."""
    config = checkout / ".git/config"
    config.unlink()
    os.mkfifo(config)
    return config


def test_each_repository_gets_its_own_row_in_the_order_of_need(fleet, tmbot, checkouts, out):
    run = fleet("run", checkouts)
    assert run.code == 1
    assert list(statuses(run.json).items()) == [
        ("closing", "fail"),
        ("sound", "pass"),  # one of its vulnerabilities has no route
        ("broken", "error"),
        ("bare", "no-model"),
        ("untried", "not-measured"),
    ]
    found = rows(run.json)
    assert found["closing"]["note"] == "It would close EXAMPLE-2 (1 guessed)."
    assert found["broken"]["note"].startswith(".github/tmbot.yml:")
    alone = tmbot("run", checkouts / "closing", "--out", out / "alone", "--format", "json").json
    assert found["closing"]["figures"]["catch"]["value"] == alone["history"]["catch_rate"] == 0.5
    assert found["closing"]["commit"] == alone["commit"]
    assert not schema_faults(out / "fleet.json", "fleet") + schema_faults(out / "shard-1.json", "fleet-shard")


@pytest.mark.parametrize(
    ("names", "code", "outcome"),
    [
        (["sound"], 0, "pass"),
        (["sound", "bare", "untried"], 0, "not-measured"),
        (["bare"], 3, "not-measured"),
        (["sound", "broken"], 3, "error"),
    ],
)
def test_the_verdict_on_the_whole(fleet, checkouts, names, code, outcome):
    (checkouts / "list.txt").write_text("\n".join(names))
    run = fleet("run", checkouts / "list.txt", "--jobs", 1)
    assert (run.code, run.json["outcome"], run.json["overall_ok"]) == (code, outcome, not code)


def test_sharded_unsharded_and_remembered_runs_write_the_same_bytes(tmbot, fleet, checkouts, out, tmp_path):
    fleet("plan", checkouts, "--shards", 3)
    for number in (3, 1, 2):
        fleet("run", "--shard", number, "--jobs", 1)
    fleet("merge")
    sharded = [(out / name).read_bytes() for name in TABLES]
    for unchanged in (0, 4):
        assert skipped(tmbot("fleet", "run", checkouts, "--out", tmp_path / "whole")) == unchanged
        assert [(tmp_path / "whole" / name).read_bytes() for name in TABLES] == sharded


def test_a_failed_clone_a_lost_folder_and_a_hang_cost_a_row_each(fleet, checkouts):
    nowhere = (checkouts / "nowhere").as_uri()
    (checkouts / "list.txt").write_text(f"{nowhere}\nbare\nclosing\nsound\n")
    fleet("plan", checkouts / "list.txt")
    shutil.rmtree(checkouts / "bare")
    hang(checkouts / "closing")
    run = fleet("run", "--timeout", 8, "--jobs", 2)
    notes = {name.rpartition("/")[2]: row["note"] for name, row in rows(run.json).items()}
    assert (run.code, run.json["counts"]["error"], statuses(run.json)["sound"]) == (3, 3, "pass")
    assert "git fetch failed" in notes["nowhere"]
    assert "no such file or folder" in notes["bare"]
    assert "did not finish within 8 seconds" in notes["closing"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_nothing_behind_and_resumes(fleet, checkouts, out, tmp_path, stop):
    settings = (checkouts / "sound/.git/config").read_bytes()
    config = hang(checkouts / "sound")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "tmbot", "fleet", "run", checkouts, "--out", out, "--jobs=1"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(out.glob("memory/*.json"))) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert (process.wait(60), b"run it again" in process.stderr.read()) == (130, True)
    assert not list(scratch.iterdir())
    assert fleet("merge").json["missing_shards"] == [1]
    config.unlink()
    config.write_bytes(settings)
    run = fleet("run")
    assert (skipped(run), statuses(run.json)["sound"]) == (2, "pass")


def test_several_models_share_a_row(fleet, tmp_path):
    settings = f"models: [{MODEL_PATH}, api/model.md]\n"
    Repository.create(tmp_path / "all/two").commit(
        FILES | {"api/model.md": MODEL, ".github/tmbot.yml": settings}
    )
    figures = rows(fleet("run", tmp_path / "all").json)["two"]["figures"]
    assert (figures["models"], figures["catch"]["total"]) == ([MODEL_PATH, "api/model.md"], 4)


def test_a_replay_that_routed_nothing_shows_no_rate(fleet, tmp_path):
    report = {"id": "EXAMPLE-9", "title": "Hello", "body": "Good morning.", "outcome": "vulnerability"}
    Repository.create(tmp_path / "all/one").commit(FILES | {HISTORY_PATH: json.dumps(report)})
    row = rows(fleet("run", tmp_path / "all").json)["one"]
    assert (row["status"], row["figures"]["catch"]["value"]) == ("not-measured", None)


def test_history_that_was_asked_for_and_that_nobody_has_is_no_pass(fleet, github, checkouts):
    Repository(checkouts / "untried").git("remote", "add", "origin", REPOSITORY)
    (checkouts / "list.txt").write_text("untried\nbare")
    with serving_databases(github):
        run = fleet("run", checkouts / "list.txt", "--with-history", "--format", "text")
    assert (run.code, "no repository has history to replay" in run.out) == (3, True)


def test_a_listed_folder_that_is_gone_costs_only_its_own_row(fleet, checkouts):
    (checkouts / "list.txt").write_text("./sound\n./gone\n")
    assert statuses(fleet("run", checkouts / "list.txt").json) == {"gone": "error", "sound": "pass"}


def test_an_organization_or_a_plan_given_as_the_source_is_told_its_flag(fleet, checkouts, out):
    assert "with --org" in fleet("plan", "example-org").err
    fleet("plan", checkouts)
    assert "give its folder as --out" in fleet("run", out / "plan.json").err
