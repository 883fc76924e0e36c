"""The server's guards, and the command. Every request goes to the server that the test has started."""

import json
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest
import requests

from tests.support.pastebox import MISS, MODEL, commit_project
from tests.support.review import serving
from tmbot.review.diffs import word_diff

RULINGS, SETTINGS = ".tmbot/history/rulings.json", ".github/tmbot.yml"
RULING = {"id": MISS, "choice": "no-route", "revision": 0}


@pytest.fixture
def server(repository):
    commit_project(repository)
    with serving(repository.path) as server:
        yield server


def post(url, name, **request):
    return requests.post(url + name, json=request, headers={"Origin": url.rsplit("/", 2)[0]}, timeout=120)


def status_of(server, method, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address, timeout=120)
    connection.request(method, path, body, {name: value for name, value in headers.items() if value})
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_it_listens_on_loopback_with_a_new_token_each_time(server, repository):
    assert server.server_address[0] == "127.0.0.1"
    with serving(repository.path) as other:
        assert other.token != server.token


@pytest.mark.parametrize(
    ("token", "host", "origin", "status"),
    [
        ("{token}", "127.0.0.1:{port}", "http://127.0.0.1:{port}", 200),
        ("{token}", "localhost:{port}", "http://localhost:{port}", 200),
        ("", "127.0.0.1:{port}", "http://127.0.0.1:{port}", 403),
        ("{token}x", "127.0.0.1:{port}", "http://127.0.0.1:{port}", 403),
        ("{token}", "site.example:{port}", "http://site.example:{port}", 403),
        ("{token}", "127.0.0.1:{port}", "http://site.example", 403),
        ("{token}", "127.0.0.1:{port}", "http://127.0.0.1:1", 403),
        ("{token}", "127.0.0.1:{port}", "null", 403),
        ("{token}", "127.0.0.1:{port}", "", 403),
    ],
)
def test_a_request_needs_the_token_the_host_and_the_origin(server, repository, token, host, origin, status):
    token, host, origin = (
        text.format(token=server.token, port=server.server_port) for text in (token, host, origin)
    )
    assert status_of(server, "POST", f"/{token}/rule", json.dumps(RULING), Host=host, Origin=origin) == status
    assert (repository.path / RULINGS).exists() == (status == 200)
    assert status_of(server, "GET", f"/{token}/", Host=host, Origin=origin) == (status if origin else 200)


@pytest.mark.parametrize("name", ["model", "../server.py", MODEL])
def test_get_gives_only_the_files_of_the_page(server, name):
    assert status_of(server, "GET", f"/{server.token}/{name}") == 404


def test_the_policy_allows_nothing_inline_or_from_elsewhere(server):
    policy = requests.get(server.url, timeout=120).headers["Content-Security-Policy"]
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "'script'"}


@pytest.mark.parametrize(
    ("name", "said", "status", "error"),
    [
        ("rule", RULING | {"revision": 7}, 409, "have changed"),
        ("rule", RULING | {"id": "EXAMPLE-9"}, 422, "no report"),
        ("rule", RULING | {"choice": "passage", "passage": "c0"}, 422, "no passage"),
        ("rule", RULING | {"choice": "contested"}, 422, "needs a reason"),
        ("rule", RULING | {"choice": "renew"}, 422, "no ruling"),
        ("rule", RULING | {"choice": 3}, 422, "choice"),
        ("answer", {"revision": 0, "id": 9, "decision": "accept"}, 422, "no such question"),
        ("write", {"revision": 0, "preview": 0}, 409, "last shown"),
        ("undo", {"revision": 0}, 422, "nothing to undo"),
        ("other", {}, 422, "no call"),
    ],
)
def test_a_bad_request_gets_its_reason_and_writes_nothing(server, repository, name, said, status, error):
    response = post(server.url, name, **said)
    assert (response.status_code, error in response.json()["error"]) == (status, True), response.text
    assert repository.git("status", "--porcelain") == ""


def test_an_edit_that_was_shown_before_another_decision_is_not_written(server, repository):
    preview = post(server.url, "answer", revision=0, id=0, decision="accept").json()["preview"]
    revision = post(server.url, "rule", **RULING).json()["status"]["revision"]
    assert post(server.url, "write", revision=revision, preview=preview).status_code == 409
    assert repository.git("diff", "--name-only") == ""


def test_a_ruling_that_a_command_made_meanwhile_is_kept(server, repository, tmbot):
    tmbot("history", "ratify", "--all-backed", "--model", repository.path)
    status = post(server.url, "status").json()["status"]
    assert status["changed_outside"] == [RULINGS]
    post(server.url, "rule", **RULING | {"revision": status["revision"]})
    assert len(json.loads((repository.path / RULINGS).read_text())["rulings"]) == 3


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours\nreview: advisory # for now\n", "# Ours\nreview: required # for now\n"),
        ("fail-on: never\r\n", "fail-on: never\r\nreview: required\r\n"),
        ("# Ours\n", "# Ours\nversion: 1\nreview: required\n"),
    ],
)
def test_requiring_review_leaves_the_other_settings_as_they_are_written(repository, before, after):
    commit_project(repository, **{SETTINGS: before})
    with serving(repository.path) as server:
        preview = post(server.url, "require-review", revision=0).json()["preview"]
        post(server.url, "write", revision=0, preview=preview)
    assert (repository.path / SETTINGS).read_bytes() == after.encode()


def test_the_end_warns_of_a_file_that_git_would_leave_out(server, repository):
    repository.write({".gitignore": "*.json\n"})
    post(server.url, "rule", **RULING)
    assert f"Git ignores {RULINGS}" in post(server.url, "ending").json()["warning"]


@pytest.mark.parametrize(
    ("old", "new"), [("It never fails.", "It seldom  fails, é!"), ("Gone", ""), ("", "")]
)
def test_a_word_diff_holds_both_texts_whole(old, new):
    runs = word_diff(old, new)
    assert "".join(text for mark, text in runs if mark != "new") == old
    assert "".join(text for mark, text in runs if mark != "gone") == new


@pytest.mark.parametrize("ending", ["the page", "a signal"])
def test_the_command_ends_with_what_to_commit(repository, ending):
    commit_project(repository)
    command = [sys.executable, "-m", "tmbot", "review", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=repository.path, text=True, **pipes) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            post(url, "rule", **RULING)
            post(url, "stop") if ending == "the page" else process.send_signal(signal.SIGTERM)
            printed = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    assert process.returncode == 0
    assert (printed["files"], printed["command"]) == ([RULINGS], f"git add -- {RULINGS}")


def test_the_command_says_why_it_cannot_start(server, repository, tmbot):
    assert "cannot listen on port" in tmbot("review", repository.path, "--port", server.server_port).err
    assert "no such file" in tmbot("review", repository.path, "--history", repository.path / "absent").err
    assert "needs a folder" in tmbot("review", repository.path.as_uri()).err
