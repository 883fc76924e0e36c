import subprocess
import sys

import pytest

from tests.support.advisories import MODEL, files_of, flat_report, osv_record, write_lines
from tmbot.history.loading import load_local_dataset

# Ends without any cleanup, as a kill does, just before its Nth change of a name.
KILLED_AT = """
import os, sys
from tmbot.cli.main import main
left = int(sys.argv.pop(1))
def count(event, _):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir") and (left := left - 1) < 0:
        os._exit(137)
sys.addaudithook(count)
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def project(repository, monkeypatch):
    repository.commit({"THREAT_MODEL.md": MODEL})
    monkeypatch.chdir(repository.path)
    return repository


def reports_in(folder):
    dataset = load_local_dataset(folder)
    assert dataset.verified
    return {past.id: past.report.body for past in dataset.reports}


def test_imports_at_once_all_count(project, tmp_path):
    files = [write_lines(tmp_path / f"{name}.jsonl", [flat_report(name, "Text.")]) for name in "abc"]
    running = [subprocess.Popen([sys.executable, "-m", "tmbot", "history", "import", file]) for file in files]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert sorted(reports_in(project.path / ".tmbot/history")) == ["a", "b", "c"]


@pytest.mark.parametrize("step", range(7))
def test_a_kill_leaves_the_old_dataset_or_the_new_and_the_next_write_tidies_up(
    tmbot, project, tmp_path, step
):
    folder = tmp_path / "history"
    first = write_lines(
        tmp_path / "1.jsonl", [osv_record("A-1", details="Old."), osv_record("A-2", details="Goes.")]
    )
    second = write_lines(
        tmp_path / "2.jsonl", [osv_record("A-1", details="New."), osv_record("A-2", withdrawn="2020-01-01")]
    )
    tmbot("history", "import", first, "--history", folder)
    command = [sys.executable, "-c", KILLED_AT, str(step), "history", "import", second, "--history", folder]
    assert subprocess.run(command, check=False).returncode == 137
    assert reports_in(folder) == ({"A-1": "New."} if step else {"A-1": "Old.", "A-2": "Goes."})
    assert tmbot("history", "import", second, "--history", folder).code == 0
    assert list(files_of(folder)) == ["episodes.jsonl", "manifest.json", "reports/A-1.md", "sources.json"]


def test_ignored_texts_are_warned_of_when_written_and_named_when_missed(tmbot, project, tmp_path):
    project.write({".gitignore": "build\nreports\n"})
    run = tmbot("history", "import", write_lines(tmp_path / "a.jsonl", [flat_report("a", "Text.")]))
    assert (run.code, "`!/.tmbot/history/**`" in run.err) == (0, True)
    project.commit()
    run = tmbot("run", "--ref", "HEAD")
    assert "`reports` in .gitignore:2" in " ".join(run.err.split())


def test_rulings_and_an_import_at_once_all_count(tmbot, project, tmp_path):
    tmbot(
        "history", "import", write_lines(tmp_path / "1.jsonl", [flat_report(name, "Text.") for name in "abc"])
    )
    commands = [["ratify", name, "--backed-by", "Bounds"] for name in "abc"]
    commands.append(["import", write_lines(tmp_path / "2.jsonl", [flat_report("d", "Text.")])])
    running = [subprocess.Popen([sys.executable, "-m", "tmbot", "history", *command]) for command in commands]
    assert [process.wait() for process in running] == [0] * 4
    dataset = load_local_dataset(project.path / ".tmbot/history")
    assert (len(dataset.reports), [ruling.id for ruling in dataset.rulings]) == (4, ["a", "b", "c"])
