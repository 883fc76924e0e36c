import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO

import pytest

from tests.support.pastebox import MODEL, PASTEBOX, commit_project
from tmbot import __version__
from tmbot.cli.main import COMMANDS, main, parser_for


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_json_and_explains_its_flags(command):
    actions = parser_for(command)._actions
    if command != "mcp":  # its output is the protocol's
        assert "json" in next(action for action in actions if action.dest == "format").choices
    assert all(action.help for action in actions)


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --fix --dry-run",
        "run",
        "triage README.md",
        "init --workflows none",
        "explain",
        "explain G4.length",
        "history import .tmbot/history/reports.jsonl --out imported",
        "history ratify --all-backed",
        "model draft --out drafted",
        "model sidecar",
        "model judge",
        "eval replay",
        "eval retrieval --claims",
        "holdout template",
    ],
)
def test_json_is_all_that_is_printed_and_states_its_version(tmbot, repository, monkeypatch, command):
    commit_project(repository)
    repository.commit({"README.md": "A crash\n\nA long paste crashes the server."})
    monkeypatch.chdir(repository.path)
    printed = tmbot(*command.split(), "--format", "JSON").json
    assert printed["schema_version"] == 1
    assert (printed.get("model") or {"path": MODEL})["path"] == MODEL


def test_the_version_is_printed(tmbot):
    assert tmbot("--version").out == f"tmbot {__version__}\n"


@pytest.mark.parametrize(
    "words",
    [
        (),
        ("history",),
        ("chek",),
        ("check", "--dry-run"),
        ("check", PASTEBOX, "--fix", "--dry-run", "--format", "sarif"),
        ("explain", "G4.lenght"),
    ],
)
def test_bad_usage_exits_2_and_prints_no_result(tmbot, words):
    done = tmbot(*words)
    assert (done.code, done.out) == (2, "")
    assert done.err


def test_a_bug_is_not_mistaken_for_a_failed_model(tmbot, monkeypatch):
    monkeypatch.delenv("TMBOT_DEBUG")
    monkeypatch.setattr("tmbot.cli.commands.check.run_job", lambda *_: 1 / 0)
    done = tmbot("check", PASTEBOX)
    assert done.code == 3
    assert "This is a bug in tmbot" in done.err


def test_a_closed_pipe_gives_no_traceback():
    command = [sys.executable, "-m", "tmbot", "explain"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 3


def imported_by_check(folder):
    code = "import sys; from tmbot.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "check", folder]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    imported = set(printed.splitlines()[-1].split())
    assert "pyromark" in imported
    return imported


def test_check_imports_no_heavy_library_and_no_other_stage():
    libraries = "github requests jsonschema sigstore rich yaml jinja2 pygments spellchecker sqlite3"
    own = "authoring change fleet github llm sidecar history.dataset triage.router render.html"
    heavy = {*libraries.split(), *(f"tmbot.{name}" for name in own.split())}
    assert imported_by_check(PASTEBOX) & heavy == set()


def test_check_of_prose_alone_imports_no_slow_part_of_the_standard_library(tmp_path):
    (tmp_path / "THREAT_MODEL.md").write_text("# Threat model\n\n## Out of scope\n\n- Local attackers.\n")
    slow = "dataclasses inspect subprocess tempfile shutil logging threading json hashlib tomllib datetime"
    assert imported_by_check(tmp_path) & set(slow.split()) == set()


def test_it_prints_to_a_stream_that_takes_only_text():
    with redirect_stdout(StringIO()) as out:
        assert main(["explain", "G4.length"]) == 0
    assert "G4.length" in out.getvalue()


def test_a_second_interrupt_does_not_break_off_the_cleanup():
    code = """
import atexit, signal, sys
from tmbot.cli import main
from tmbot.cli.commands import explain
explain.run = lambda _: signal.raise_signal(signal.SIGINT)
atexit.register(lambda: (signal.raise_signal(signal.SIGINT), print("cleaned up")))
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main.main())
"""
    done = subprocess.run([sys.executable, "-c", code, "explain"], capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"cleaned up\n", b"")
