"""`history import` and `history ratify`."""

import io
import json
import shutil

import pytest

from tests.support.advisories import (
    BOUNDS,
    MODEL,
    NamingReader,
    cve_record,
    files_of,
    flat_report,
    github_advisory,
    model_of,
    write_lines,
)
from tmbot.base.data import parse_json
from tmbot.base.schemas import violations
from tmbot.evaluation.projects import load_model
from tmbot.history.loading import load_local_dataset
from tmbot.history.replay import replay
from tmbot.history.score import RulingState, State

OVERFLOW = "A crafted archive makes the decoder write outside its buffers: a heap buffer overflow."
REPORTS = [flat_report("one", OVERFLOW), flat_report("two", "Hmm."), flat_report("noise", "Hm.", "rejected")]


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "THREAT_MODEL.md").write_text(MODEL)
    write_lines(tmp_path / ".tmbot/history/reports.jsonl", REPORTS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def remembered(path):
    results = replay(model_of(), load_local_dataset(path), NamingReader()).results
    return {result.past.id: (result.ruling_state, result.state) for result in results if result.ruling_state}


def test_import_merges_files_into_the_dataset_and_is_idempotent(tmbot, project):
    write_lines(project / "in/a.json", [cve_record("CVE-2099-0001")])
    write_lines(
        project / "in/b.json", [github_advisory(1, cve_id="CVE-2099-0001"), github_advisory(77, "draft")]
    )
    assert tmbot("history", "import", "in", "--format", "json").json["added"] == ["CVE-2099-0001"]
    before = files_of(project / ".tmbot")
    assert b"0077" not in b"".join(before.values())
    assert tmbot("history", "import", "in").code == 0
    assert files_of(project / ".tmbot") == before
    dataset = load_local_dataset(project / ".tmbot/history")
    assert ({past.id for past in dataset.reports}, dataset.verified) == (
        {"one", "two", "noise", "CVE-2099-0001"},
        True,
    )


def test_importing_a_rejection_removes_the_report(tmbot, project):
    tmbot("history", "import", write_lines(project / "a.json", [cve_record("CVE-2099-0001")]))
    write_lines(project / "a.json", [cve_record("CVE-2099-0001", "REJECTED")])
    assert tmbot("history", "import", "a.json", "--format", "json").json["removed"] == ["CVE-2099-0001"]


@pytest.mark.parametrize("records", [[], [github_advisory(1, "draft")], [REPORTS[2]], [{"id": "a"}]])
def test_an_import_that_gives_no_dataset_writes_nothing(tmbot, project, records):
    assert tmbot("history", "import", write_lines(project / "a.json", records), "--history", "new").code == 2
    assert not (project / "new").exists()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--backed-by", "10"], (RulingState.RATIFIED, State.BACKED)),
        (["--backed-by", "paths", "--backed-by", "THREAT_MODEL.md:9"], (RulingState.RATIFIED, State.BACKED)),
        (["--closed-by", "14"], (RulingState.RATIFIED, State.CLOSED)),
        (["--disposition", "model gap"], (RulingState.RATIFIED, State.NO_ROUTE)),
        (["--contested", "--reason", "Never reproduced"], (RulingState.CONTESTED, State.NO_ROUTE)),
        (["--accepted", "--closed-by", "14", "--reason", "Dropped"], (RulingState.ACCEPTED, State.CLOSED)),
    ],
)
def test_a_ruling_given_by_flags_is_used_in_the_replay(tmbot, project, flags, expected):
    assert tmbot("history", "ratify", "TWO", *flags).code == 0
    assert remembered(project / ".tmbot/history") == {"two": expected}
    stored = parse_json((project / ".tmbot/history/rulings.json").read_text(), "")
    assert not list(violations(stored, "history-rulings"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["twoo", "--backed-by", "9"], "Did you mean two?"),
        (["two", "--backed-by", "14"], "no property on this line"),
        (["two", "--disposition", "FINE"], "not a disposition"),
        (["two", "--accepted"], "needs a reason"),
        (["--backed-by", "9"], "no report to rule on"),
        (["two", "--forget"], "no ruling on `two`"),
        ([], "no terminal"),
    ],
)
def test_a_ruling_that_makes_no_sense_is_refused(tmbot, project, monkeypatch, arguments, message):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    run = tmbot("history", "ratify", *arguments)
    assert (run.code, message in run.err) == (2, True)
    assert not (project / ".tmbot/history/rulings.json").exists()


def test_each_flat_file_has_rulings_of_its_own_which_can_be_forgotten(tmbot, project):
    inbox = write_lines(project / ".tmbot/history/inbox.jsonl", REPORTS)
    tmbot("history", "ratify", "one", "two", "--backed-by", "9", "--history", inbox)
    assert (list(remembered(inbox)), remembered(inbox.parent)) == (["one", "two"], {})
    tmbot("history", "ratify", "one", "--forget", "--history", inbox)
    assert list(remembered(inbox)) == ["two"]


def test_the_backed_readings_can_be_ratified_in_bulk(tmbot, project):
    (ruling,) = tmbot("history", "ratify", "--all-backed", "--format", "json").json["rulings"]
    assert (ruling["id"], ruling["claims"][0]["line"]) == ("one", 9)


@pytest.mark.parametrize(("answer", "expected"), [("y\n", ["one"]), ("\n", [])])
def test_on_a_terminal_each_backing_is_shown_and_asked_about(tmbot, project, monkeypatch, answer, expected):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    run = tmbot("history", "ratify", "--all-backed")
    assert all(
        words in run.err
        for words in ("[1/1] one", "heap buffer overflow", "THREAT_MODEL.md:9: Bounds", "guessed")
    )
    assert list(remembered(project / ".tmbot/history")) == expected


@pytest.mark.parametrize("flag", ["--out-of-scope", "--accepted"])
def test_a_report_that_is_out_of_scope_today_is_not_called_accepted(tmbot, project, flag):
    shown = tmbot("history", "ratify", "two", flag, "--reason", "Dropped").out + tmbot("run").out
    assert (shown.count("out of scope today"), "accepted" in shown) == (2, False)
    assert '"ruling": "accepted"' in tmbot("run", "--format", "json").out


def test_a_ruling_is_renewed_on_its_claim_as_edited_but_not_once_that_is_gone(tmbot, project):
    def result():
        found = tmbot("run", "--format", "json").json["history"]["results"]
        return next(
            (each["ruling"], each["certainty"], each["ruling_note"]) for each in found if each["id"] == "two"
        )

    tmbot("history", "ratify", "two", "--backed-by", "Bounds", "--reason", "Plainly")
    (project / "THREAT_MODEL.md").write_text(MODEL.replace("its buffers.", "its buffers, unless it is huge."))
    assert result()[:2] == ("stale", "guessed")
    assert tmbot("history", "ratify", "two", "--renew").code == 0
    assert result() == ("ratified", "confirmed", "Plainly")
    (project / "THREAT_MODEL.md").write_text(MODEL.replace(BOUNDS, ""))
    assert "cannot be renewed" in tmbot("history", "ratify", "two", "--renew").err


def test_a_walk_asks_again_after_a_bad_answer_and_keeps_what_was_said_before_quitting(
    tmbot, project, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("b 3\nb 10\nq\n"))
    assert "no property on this line" in tmbot("history", "ratify").err
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "[1/1] two" in tmbot("history", "ratify").err
    assert remembered(project / ".tmbot/history") == {
        "one": (RulingState.RATIFIED, State.BACKED),
        "two": (RulingState.RATIFIED, State.NO_ROUTE),
    }


def test_backing_that_was_ratified_on_a_real_model_is_lost_on_its_earlier_revision(tmbot, corpus, tmp_path):
    revision = corpus / "struts-revision"
    reports = shutil.copyfile(revision / "reports.jsonl", tmp_path / "reports.jsonl")
    for name, label in json.loads((revision / "expected.json").read_text())["after"].items():
        flags = ("--backed-by", label["backed_by"][0][0], "--model", revision / "after", "--history", reports)
        assert tmbot("history", "ratify", name, *flags).code == 0
    for folder, expected in (
        ("after", (RulingState.RATIFIED, State.BACKED)),
        ("before", (RulingState.LOST, State.NO_ROUTE)),
    ):
        score = replay(
            load_model(revision / folder / "THREAT_MODEL.md"), load_local_dataset(reports), NamingReader()
        )
        assert [(result.ruling_state, result.state) for result in score.results] == [expected] * 5
