import json
import shlex
import sys

import pytest

from tests.support.advisories import MODEL, files_of, flat_report, write_lines
from tests.support.llm import citing, fake_llm
from tests.support.repository import FIXTURES

# Answers with the next word of the report each time that it sees it.
TRIAGER = """
import pathlib, sys
count = pathlib.Path(sys.argv[1])
seen = len(count.read_text()) if count.exists() else 0
count.write_text("x" * (seen + 1))
answers = sys.stdin.read().splitlines()[-1].split()
print(answers[seen % len(answers)])
"""


@pytest.fixture
def replay(tmbot, tmp_path, monkeypatch):
    (tmp_path / "THREAT_MODEL.md").write_text(MODEL)
    (tmp_path / "reader.py").write_text(TRIAGER)
    monkeypatch.chdir(tmp_path)

    def run(reports, *flags):
        write_lines(tmp_path / ".tmbot/history/reports.jsonl", reports)
        command = f"{shlex.quote(sys.executable)} -S reader.py {{id}}.count"
        return tmbot(
            "eval", "replay", "--runner", "subprocess", "--command", command, "--format", "json", *flags
        )

    return run


def test_one_bad_repeat_fails_though_the_headline_passes(replay, tmp_path):
    run = replay(
        [flat_report("a", "VALID KNOWN-NON-FINDING VALID"), flat_report("b", "VALID")], "--repeats", 3
    )
    (project,) = run.json["results"]
    assert (run.code, project["headline"]["ok"], project["all_repeats_ok"]) == (1, True, False)
    assert (project["min_stability"], project["unstable_reports"]) == (0.6667, ["a"])
    files = files_of(tmp_path / "tmbot-out")
    assert json.loads(files["replay-scorecard.json"]) == run.json
    assert b"Wrongly closed: a as KNOWN-NON-FINDING" in files["replay-summary.md"]
    assert b"KNOWN-NON-FINDING" in files[f"{project['name']}/repeat-1/predictions.jsonl"]


@pytest.mark.parametrize(("flags", "code"), [((), 1), (("--cry-wolf-threshold", 1), 0)])
def test_any_cry_of_wolf_fails_by_default(replay, flags, code):
    assert (
        replay([flat_report("a", "VALID"), flat_report("b", "VALID-HARDENING", "rejected")], *flags).code
        == code
    )


@pytest.mark.parametrize(
    ("second", "missing", "unknown"),
    [
        (flat_report("b", "", title=""), ["b"], []),
        (flat_report("b", "nonsense"), [], [{"id": "b", "episode": "b", "pred": "nonsense"}]),
    ],
)
def test_a_report_without_a_prediction_never_passes(replay, second, missing, unknown):
    run = replay([flat_report("a", "VALID"), second])
    card = run.json["results"][0]["headline"]
    assert (run.code, card["missing_predictions"], card["unknown_predictions"]) == (3, missing, unknown)


def test_an_empty_dataset_never_passes(replay):
    run = replay([])
    assert (run.code, run.json["outcome"]) == (3, "not-measured")


def test_a_stub_run_is_marked_in_every_output(tmbot, tmp_path):
    run = tmbot(
        "eval", "replay", "--config", FIXTURES / "projects.json", "--runner", "stub", "--out", tmp_path
    )
    outputs = [run.out, *(data.decode() for data in files_of(tmp_path).values())]
    assert (run.code, len(outputs)) == (0, 6)
    assert all("wiring check" in output.lower().replace("_", " ") for output in outputs)


def test_the_bundled_datasets_are_verified_and_no_vulnerability_of_theirs_is_closed(tmbot, tmp_path):
    card = tmbot(
        "eval", "replay", "--config", FIXTURES / "projects.json", "--out", tmp_path, "--format", "json"
    ).json
    headlines = [project["headline"] for project in card["results"]]
    assert [(headline["verified"], headline["catch_rate"]) for headline in headlines] == [(True, 1.0)] * 3


@pytest.mark.parametrize(
    ("projects", "flags", "message"),
    [
        ([], (), "there is no project"),
        ([{"name": "a"}], (), "nothing to replay"),
        ([{"name": "a"}, {"name": "A"}], (), "used twice"),
        ([{"name": "../a"}], (), "`name` must be"),
        ([{"name": "zlib"}], ("--only", "zlip"), "Did you mean zlib?"),
        ([{"name": "a", "replay": {"episodes": "episodes.jsonl"}}], (), "a has no model"),
    ],
)
def test_a_projects_file_that_would_measure_nothing_is_refused(tmbot, tmp_path, projects, flags, message):
    run = tmbot(
        "eval", "replay", "--config", write_lines(tmp_path / "p.json", [{"projects": projects}]), *flags
    )
    assert (run.code, message in run.err) == (2, True)


def test_paths_may_start_at_a_folder_above_the_projects_file(tmbot, tmp_path):
    write_lines(tmp_path / "data/reports.jsonl", [flat_report("a", "Text.")])
    projects = [{"name": "a", "replay": {"episodes": "data/reports.jsonl"}}]
    config = write_lines(tmp_path / "tests/harness/projects.json", [{"projects": projects}])
    assert (
        tmbot("eval", "replay", "--config", config, "--runner", "stub", "--out", tmp_path / "out").code == 0
    )


def test_an_escalated_close_is_predicted_as_a_gap_as_in_the_backtest(tmbot, tmp_path):
    history = write_lines(tmp_path / "reports.jsonl", [flat_report("a", "A sample program crashes.")])
    flags = ("--history", history, "--out", tmp_path / "out", "--format", "json", "--llm-cache", "off")
    with fake_llm(citing("Sample programs")) as llm:
        run = tmbot("eval", "replay", FIXTURES / "zlib", *flags, "--triager", "llm", *llm.flags)
    headline = run.json["results"][0]["headline"]
    assert (headline["results"][0]["state"], headline["predictions"]) == ("escalated", {"a": "MODEL-GAP"})
    assert b"MODEL-GAP" in files_of(tmp_path / "out")["zlib/repeat-0/predictions.jsonl"]


@pytest.mark.parametrize("command", [("run",), ("eval", "replay")])
def test_a_triage_command_is_told_the_same_project_name_by_every_command(tmbot, tmp_path, command):
    history = write_lines(tmp_path / "reports.jsonl", [flat_report("a", "It crashes.")])
    reader = "sh -c 'test $0 = zlib && echo VALID' {name}"
    flags = ("--history", history, "--out", tmp_path / "out", "--triage-command", reader)
    assert tmbot(*command, FIXTURES / "zlib", *flags).code == 0
