"""Past a limit tmbot refuses, and when the machine fails it nothing is left half done."""

import errno
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.holdout.examples import EXAMPLE
from tests.support.advisories import files_of, osv_record
from tests.support.exports import STAMP
from tests.support.formats import FORMATS, LABELS, PREDICTIONS, lines, pretty
from tests.support.pastebox import PASTEBOX
from tests.support.repository import FIXTURES
from tests.support.server import Reply, serve
from tmbot.base import files, limits, stored
from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient
from tmbot.base.interrupts import sigterm_as_interrupt
from tmbot.github.client import GitHub

TMBOT = (sys.executable, "-m", "tmbot")
PAGE = Path(__file__).parents[1] / "docs" / "limits.md"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory, beside the folder `scratch` for temporary files."""
    for name in ("here", "scratch"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.delenv("TMBOT_DEBUG")
    return tmp_path / "here"


def capped(kind, most, *words):
    def cap():
        resource.setrlimit(kind, (most, most))

    return subprocess.run([*TMBOT, *words], preexec_fn=cap, capture_output=True, text=True, check=False)


def test_the_manual_states_every_limit():
    stated = dict(
        re.findall(r"^\| `([A-Z_]+)` \| ([^|]+) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    )
    assert stated == {
        name: f"{value // limits.MIB} MiB" if name.endswith("_BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.isupper() and name != "MIB"
    }


def alias_chain(first, width, length):
    links = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * width)}]\n" for n in range(1, length))
    return f"k0: &k0 {first}\n{''.join(links)}"


def reports(count):
    return lines({"id": number, "title": "A", "outcome": "rejected"} for number in range(count))


EXCESSES = {
    "lines": ("Markdown model", lambda: "- a\n" * (limits.MODEL_LINES + 1), "100,000 lines"),
    "claims": (
        "Markdown model",
        lambda: "## Out of scope\n" + "- a b\n" * (limits.CLAIMS + 1),
        "20,000 claims",
    ),
    "quotations": ("Markdown model", lambda: "> " * 100_000 + "a", "nested more than 64"),
    "JSON depth": ("corpus", lambda: "[" * 100_000, "nested more than 64"),
    "YAML depth": ("config", lambda: "[" * 500, "nested more than 64"),
    "depth by aliases": ("config", lambda: alias_chain("a", 1, 900), "nested more than 64"),
    "values by aliases": ("sidecar", lambda: alias_chain("a", 9, 12), "500,000 values"),
    "text by aliases": ("sidecar", lambda: alias_chain("a" * 100_000, 9, 5), "4 MiB of text"),
    "JSON values": ("corpus", lambda: "[" + "{}," * 10_000_000 + "{}]", "500,000 values"),
    "reports": ("reports", lambda: reports(limits.REPORTS + 1), "20,000 reports"),
    "advisories": (
        "OSV",
        lambda: lines(osv_record(f"A-{n}") for n in range(limits.REPORTS + 1)),
        "20,000 reports",
    ),
    "one report": ("report", lambda: "a" * (limits.REPORT_CHARACTERS + 1), "1,000,000 characters"),
}


@pytest.mark.parametrize(("name", "content", "cause"), EXCESSES.values(), ids=EXCESSES)
def test_an_excess_is_refused_within_a_gigabyte(tmbot, here, name, content, cause):
    FORMATS[name].set_up(here, tmbot).write_text(content())
    done = capped(resource.RLIMIT_AS, 10**9, *FORMATS[name].command.split())
    assert done.returncode in (1, 2)
    assert cause in done.stdout + done.stderr


@pytest.mark.parametrize("name", FORMATS)
def test_a_huge_file_is_refused(tmbot, here, name):
    os.truncate(FORMATS[name].set_up(here, tmbot), 1 << 32)  # sparse
    run = tmbot(*FORMATS[name].command.split(), "--format", "json")
    assert run.code != 0
    assert re.search(r"larger than the limit of \d+ MiB", run.out + run.err)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")])
@pytest.mark.parametrize("name", FORMATS)
def test_a_pipe_a_folder_or_a_device_does_not_hang(tmbot, here, name, make):
    file = FORMATS[name].set_up(here, tmbot)
    file.unlink()
    make(file)
    run = tmbot(*FORMATS[name].command.split())
    assert "This is a bug" not in run.err
    assert file.name not in FORMATS[name].command.split() or run.code == 2


def test_the_output_of_another_command_can_be_read(here):
    script = f"{shlex.join([*TMBOT, 'triage', '--model', str(PASTEBOX)])} <(sleep 1; echo Path traversal)"
    assert subprocess.run(["bash", "-c", script], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("status", [200, 302])
@pytest.mark.parametrize("get", [lambda url: JsonClient().get(url), lambda url: GitHub(url).get("/user")])
def test_a_long_reply_is_refused(monkeypatch, get, status):
    monkeypatch.setattr(limits, "HTTP_REPLY_BYTES", limits.MIB)
    reply = Reply("a" * limits.MIB, status, {"Location": "/elsewhere"})
    with serve(lambda _: reply) as url, pytest.raises(StageError, match="over the limit of 1 MiB"):
        get(url)


def test_findings_past_the_limit_are_counted_and_still_fail(tmbot, monkeypatch):
    every = tmbot("check", PASTEBOX, "--format", "json").json["validation"]["findings"]
    monkeypatch.setattr(limits, "FINDINGS", 1)
    run = tmbot("check", PASTEBOX, "--format", "json")
    assert (run.code, run.json["validation"]["findings"]) == (1, every[:1])
    assert f"{len(every) - 1} more are over the limit" in tmbot("check", PASTEBOX, "-v").out


WRITERS = {
    "run": "pastebox",
    "check --fix": "zlib",
    "init --no-draft": "pastebox",
    "history import .tmbot/history/reports.jsonl --history imported": "pastebox",
    "history ratify --all-backed": "pastebox",
    "model draft --out drafted": "pastebox",
    "model sidecar --force": "zlib",
    f"model export {' '.join(STAMP)}": "zlib",
    "eval mutate --out mutants": "pastebox",
    "eval replay": "pastebox",
    "eval suite --config projects.json --only sqlite": ".",
    "holdout template --out new.json": "holdout",
    "holdout review own.json --blind-copy blind.json": "holdout",
    "holdout evaluate labels.json predictions.json --allow-unsigned-development --out results": "holdout",
    "fleet plan .": ".",
    "fleet run . --jobs 1": "pastebox",
}


def set_up_writer(folder, command):
    shutil.copytree(FIXTURES / WRITERS[command], folder, dirs_exist_ok=True)
    shutil.copy(EXAMPLE, folder / "own.json")
    (folder / "labels.json").write_text(pretty(LABELS))
    (folder / "predictions.json").write_text(pretty(PREDICTIONS))
    if command == "check --fix":
        with (folder / "threat-model.md").open("a") as prose:
            prose.write("\n")
    return files_of(folder)


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_leaves_everything_as_it_was(here, command):
    before = set_up_writer(here, command)
    done = capped(resource.RLIMIT_FSIZE, 100, *command.split())
    assert done.returncode == 3
    assert re.fullmatch(r"tmbot: error: .*(cannot write|file size limit).*", done.stderr.splitlines()[-1])
    assert "Traceback" not in done.stderr
    assert files_of(here) == before
    assert not any((here.parent / "scratch").iterdir())


@pytest.mark.parametrize("command", WRITERS)
def test_a_stop_in_the_middle_of_a_write_leaves_everything_as_it_was(tmbot, here, monkeypatch, command):
    before, write = set_up_writer(here, command), files.write_draft

    def write_and_be_stopped(draft, path, content):
        write(draft, path, content)
        if here in path.resolve().parents:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(files, "write_draft", write_and_be_stopped)
    monkeypatch.setattr(stored, "write_draft", write_and_be_stopped)
    assert tmbot(*command.split()).code == 130
    assert files_of(here) == before


def test_a_stop_waits_until_files_that_belong_together_are_all_in_place(here, monkeypatch):
    replace = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGTERM))
    )
    with pytest.raises(KeyboardInterrupt), sigterm_as_interrupt():
        files.write_files({here / "prose": "1", here / "sidecar": "2"})
    assert files_of(here) == {"prose": b"1", "sidecar": b"2"}


def test_results_are_replaced_together_or_not_at_all(tmbot, here):
    assert tmbot("run", FIXTURES / "libexpat").code == 0
    before = files_of(here)
    tmbot("run", PASTEBOX, "--out", here.parent / "sizes")
    largest = max(map(len, files_of(here.parent / "sizes").values()))
    assert capped(resource.RLIMIT_FSIZE, largest - 1, "run", PASTEBOX).returncode == 3
    assert files_of(here) == before


def test_a_pipe_is_not_written_over(tmbot, here):
    os.mkfifo(here / "pipe")
    assert (
        "a pipe or a device"
        in tmbot("model", "export", FIXTURES / "zlib", *STAMP, "--out", "pipe", "--force").err
    )
    assert (here / "pipe").is_fifo()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_scratch_files_and_stops_the_users_command(here, stop):
    os.mkfifo(here / "started")
    reader = f"sh -c 'echo $$ > {here}/started; exec sleep 60'"
    with subprocess.Popen(
        [*TMBOT, "run", PASTEBOX, "--triage-command", reader],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        child = int((here / "started").read_text())
        process.send_signal(stop)
        assert process.stderr.read() == b""
    assert process.returncode == 130
    assert not any((here.parent / "scratch").iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


@pytest.mark.parametrize(
    ("redirection", "code", "said"),
    [
        ("> /dev/full", 3, f"tmbot: error: cannot write the output: {os.strerror(errno.ENOSPC)}.\n"),
        (">&-", 3, ""),
        ("2> /dev/full", 0, ""),
        ("2>&-", 0, ""),
    ],
)
def test_output_that_has_nowhere_to_go_gives_no_traceback(here, redirection, code, said):
    script = f"{shlex.join([*TMBOT, 'run', str(FIXTURES / 'libexpat')])} {redirection}"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (code, said)
