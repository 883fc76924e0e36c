import csv
import io
import json

import pytest

from tests.support.advisories import github_advisory, write_lines
from tests.support.browser import chromium
from tests.support.github import TOKEN, refusal
from tests.support.llm import citing, fake_llm
from tests.support.server import Reply

MODEL = """# Threat model

## Out of scope

- **Example code.** Everything under `examples/` is not supported.
- Unreleased code.

## Security properties

- **No path traversal.** A paste id never names a file outside the paste folder.
- **No authentication bypass.** A private paste needs its password, when a login is configured.
"""
TRAVERSAL = {"id": "real", "title": "Path traversal", "body": "A paste id with ../ reads any file."}
EXAMPLE = {"id": "noise", "title": "Crash in examples/serve.py", "body": "The bug is in examples/serve.py."}
MAIL = "From: Ada <ada@example.org>\nSubject: Path traversal\n\nIds with ../ escape. Ask ada@example.org.\n"
FLAT = ".tmbot/history/reports.jsonl"


@pytest.fixture(autouse=True)
def project(repository, monkeypatch):
    code = {
        "examples/serve.py": "def serve_once():\n    pass\n",
        "box/store.py": "def load_paste():\n    pass\n",
    }
    repository.commit({"THREAT_MODEL.md": MODEL, **code})
    monkeypatch.chdir(repository.path)
    return repository


@pytest.fixture
def triage(tmbot, tmp_path):
    def run(*reports, form="json", flags=()):
        return tmbot("triage", write_lines(tmp_path / "inbox.jsonl", reports), "--format", form, *flags)

    return run


def test_what_looks_real_comes_first_and_a_bad_report_costs_its_own_row(triage):
    reports = (EXAMPLE, {"id": "odd", "title": "The logo is blue", "body": ""}, {"id": "bad"}, TRAVERSAL)
    result = triage(*reports)
    assert [row["id"] for row in result.json["reports"]] == ["real", "bad", "odd", "noise"]
    assert (result.code, result.json["reports"][0]["disposition"]) == (3, "VALID")
    assert "inbox.jsonl:3: the report is empty" in triage(*reports, form="text").out
    assert triage(*reports, flags=["--id", "noise"]).json["status"] == "closed"


def test_every_reader_takes_many(triage):
    with fake_llm(citing("never names")) as llm:
        rows = triage(TRAVERSAL, EXAMPLE, flags=["--triager", "llm", *llm.flags]).json["reports"]
    assert [row["claims"][0]["certainty"] for row in rows] == ["read", "read"]
    rows = triage(TRAVERSAL, EXAMPLE, flags=["--triage-command", "echo VALID"]).json["reports"]
    assert [row["uncited"] for row in rows] == [True, True]


def test_a_folder_is_read_though_git_ignores_some_of_it(tmbot, project):
    project.write({".gitignore": "*.eml", "in/a.eml": MAIL, "in/b.txt": "Slow", "in/c.pdf": "%PDF-"})
    result = tmbot("triage", "in", "--format", "json").json
    assert [row["id"] for row in result["reports"]] == ["a.eml", "b.txt"]
    assert "in/c.pdf: skipped" in result["inbox_notes"][0]


def test_no_cell_of_the_csv_is_a_formula(triage):
    [_, row] = csv.DictReader(io.StringIO(triage(TRAVERSAL, {"title": "=1+1\x1b"}, form="csv").out))
    assert row["title"] == "'=1+1\ufffd"


def test_the_page_keeps_reports_as_text_and_fits_a_phone(triage):
    hostile = {"id": "x" * 80, "title": f"<img src=x>{'y' * 200}", "body": "In a/" + "z" * 200 + ".py"}
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 600})
        page.set_content(triage(TRAVERSAL, EXAMPLE, hostile, form="html").out)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert (page.locator("img").count(), page.locator("blockquote").count()) == (0, 3)


@pytest.mark.parametrize(("others", "their_words"), [(12, "zebra quokka"), (120, "")])
def test_a_short_report_finds_its_copy_among_many_that_share_its_words(triage, others, their_words):
    short = {**TRAVERSAL, "body": f"{TRAVERSAL['body']} zebra quokka"}
    bodies = (" ".join([their_words, *(f"{n}x{k}" for k in range(60))]) for n in range(others))
    longer = [
        {**short, "id": f"n{n}", "body": f"{TRAVERSAL['body']} {body}"} for n, body in enumerate(bodies)
    ]
    rows = {row["id"]: row for row in triage(short, *longer, {**short, "id": "copy"}).json["reports"]}
    assert [each["id"] for each in rows["real"]["similar"]] == ["copy"]


def test_duplicates_and_named_advisories_point_and_change_no_routing(triage, tmbot, project):
    again = {
        "id": "again",
        "title": "Incomplete fix for CVE-2099-0001",
        "body": "CVE-2099-7777. " + TRAVERSAL["body"],
    }
    before = triage(TRAVERSAL, EXAMPLE, again).json["reports"]
    project.write({"old.txt": f"{TRAVERSAL['title']}\n{TRAVERSAL['body']}"})
    ruling = ("--outcome", "rejected", "--closed-by", 5, "--reason", "a demo")
    assert tmbot("history", "add", "old.txt", "--as", "CVE-2099-0001", *ruling).code == 0
    after = triage(TRAVERSAL, EXAMPLE, again).json["reports"]
    assert [(row["id"], row["disposition"]) for row in after] == [(r["id"], r["disposition"]) for r in before]
    rows = {row["id"]: row for row in after}
    assert [each["id"] for each in rows["real"]["similar"]] == ["CVE-2099-0001", "again"]
    assert rows["noise"]["similar"] == []
    known, unknown = rows["again"]["named_advisories"]
    assert known["ruling"] == "OUT-OF-MODEL: unsupported-component (closed), by THREAT_MODEL.md:5; a demo"
    assert (unknown["id"], unknown["outcome"]) == ("CVE-2099-7777", None)


@pytest.mark.parametrize(
    ("body", "homes", "all_in"),
    [
        ("serve_once() hangs.", [["examples/serve.py"]], "example code"),
        ("At /home/me/box/examples/serve.py:1.", [["examples/serve.py"]], "example code"),
        ("serve_once() calls load_paste().", [["box/store.py"], ["examples/serve.py"]], None),
        ("serve_once() calls made_up() in JavaScript.", [[], ["examples/serve.py"]], None),
        ("See box/serve.py.", [[]], None),
    ],
)
def test_the_repository_says_where_names_live_and_closes_nothing(triage, body, homes, all_in):
    row = triage({"title": "A hang", "body": body}).json
    assert ([each["paths"] for each in row["repository"]["names"]], row["status"]) == (homes, None)
    assert row["repository"]["all_in"] == all_in
    assert [each["line"] for each in row["claims"] if each["bearing"] == "repository"] == [5] * bool(all_in)


def test_a_close_by_folder_is_doubted_if_a_named_function_lives_elsewhere(triage):
    row = triage(EXAMPLE | {"body": EXAMPLE["body"] + " It is load_paste() that fails."}).json
    assert "also names load_paste" in row["notes"][0]


def test_a_commit_is_released_unreleased_unknown_or_beyond_this_clone(triage, project):
    def commits(*names):
        row = triage({"title": "A hang", "body": " ".join(f"commit {name}" for name in names)}).json
        return [(each["is_found"], each["is_released"]) for each in row["repository"]["commits"]]

    old = project.commit({"a": "1"})
    assert commits(old) == [(True, None)]
    project.git("tag", "v1.0")
    new = project.commit({"a": "2"})
    assert commits(old, new, "abc1234") == [(True, True), (True, False), (False, None)]
    assert "Points to   THREAT_MODEL.md:6" in triage({"title": f"Since {new}"}, form="text").out


def test_the_reply_asks_for_a_condition_that_the_report_leaves_out(triage):
    report = {"title": "Authentication bypass", "body": "A private paste opens without its password."}
    assert "- Was a login configured?" in triage(report).json["reply"]
    assert "Was a login" not in triage(report | {"body": "A login is configured."}).json["reply"]


def test_a_decided_mail_joins_the_history_only_with_the_flag_and_without_addresses(tmbot, project):
    project.write({"ada.eml": MAIL})
    add = ("history", "add", "ada.eml", "--outcome", "vulnerability", "--backed-by", 10)
    for refused in (tmbot(*add), tmbot("history", "import", "ada.eml", "--outcome", "vulnerability")):
        assert (refused.code, "--allow-private" in refused.err) == (2, True)
    assert not (project.path / FLAT).exists()
    assert "will be committed" in tmbot(*add, "--allow-private").out
    assert "ada" not in (project.path / FLAT).read_text().lower()
    [result] = tmbot("run", "--format", "json").json["history"]["results"]
    assert (result["state"], result["certainty"]) == ("backed", "confirmed")
    assert "has this already" in tmbot(*add, "--allow-private").err


def test_an_answer_on_mail_is_not_cached_in_a_replay(tmbot, project, tmp_path):
    project.write({"vulnerability/a.eml": MAIL, "vulnerability/b.txt": "Path traversal\nA public one."})
    with fake_llm(citing("never names")) as llm:
        flags = ("--triager", "llm", *llm.flags, "--llm-cache", tmp_path / "cache")
        tmbot("run", "--history", "vulnerability", *flags)
        assert (len(llm.calls), len(list((tmp_path / "cache").iterdir()))) == (2, 1)


@pytest.fixture
def private(tmbot, github, monkeypatch):
    def run(advisories, *flags, admin=True, token=TOKEN, scopes=None, command=("triage",)):
        facts = {"private": False, "permissions": {"admin": admin}}
        headers = {} if scopes is None else {"X-OAuth-Scopes": scopes}
        github.route("GET", "/repos/{owner}/{repo}")(lambda request, **_: Reply(facts, 200, headers))
        github.route("GET", "/repos/{owner}/{repo}/security-advisories")(
            lambda request, **_: (
                github.page(request, advisories, cursor=True) if isinstance(advisories, list) else advisories
            )
        )
        monkeypatch.setenv("GITHUB_TOKEN", token)
        return tmbot(*command, "--github-private", "example/box", "--format", "json", *flags)

    return run


def test_private_reports_are_read_and_nothing_is_written(private, github, project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    waiting = [github_advisory(1, "triage"), github_advisory(2), github_advisory(3, "draft")]
    with fake_llm(citing()) as llm:
        [row] = private(waiting, "--triager", "llm", *llm.flags).json["reports"]
    assert (row["id"], row["title"]) == ("GHSA-0001-aaaa-bbbb", "Flaw 1")
    assert (github.writes, project.git("status", "--porcelain", "--ignored")) == ([], "")
    assert not (tmp_path / "cache").exists()
    assert "--allow-private" in private(waiting, "--outcome", "rejected", command=("history", "add")).err


@pytest.mark.parametrize(
    ("listed", "options"),
    [
        ([], {"admin": False}),
        ([], {"scopes": "read:org"}),
        ([], {"token": ""}),
        (refusal(403, "Resource not accessible"), {}),
        (refusal(404, "Not Found"), {}),
    ],
)
def test_a_token_that_cannot_see_them_is_never_told_that_there_are_none(private, listed, options):
    result = private(listed, **options)
    assert (result.code > 1, result.out, "cannot" in result.err) == (True, "", True)


def test_an_empty_list_is_believed_of_a_token_that_is_shown_to_see(private):
    assert private([], scopes="gist, repo").json["reports"] == []
    assert private([github_advisory(1, "closed")], admin=False).json["reports"] == []


@pytest.mark.parametrize(
    ("own", "code"),
    [
        ({"private": True}, 0),
        ({"private": False}, 2),
        ({"private": True, "visibility": "internal"}, 2),
        ({}, 2),
    ],
)
def test_in_a_workflow_it_runs_only_if_that_repository_is_private(
    private, github, tmp_path, monkeypatch, own, code
):
    (tmp_path / "event.json").write_text(json.dumps({"repository": own}))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert private([github_advisory(1, "triage")]).code == code
    assert bool(github.requests) == (code == 0)


def test_no_file_of_a_folder_is_left_out_in_silence(tmbot, project):
    files = {"a.eml": MAIL, "readme-xss.md": "Script in a readme", ".b.txt": "Slow", "empty.txt": ""}
    project.write({".gitignore": "*.eml", "in/.Old/cur/1": MAIL} | {f"in/{n}": t for n, t in files.items()})
    assert all(name in tmbot("triage", "in").out for name in (*files, "in/.Old: skipped"))
    imported = tmbot("history", "import", "in", "--outcome", "vulnerability", "--allow-private")
    assert imported.code == 0, imported.err
    assert all(
        said in imported.out for said in ("Path traversal", "a readme", ".b.txt: skip", "empty.txt:1: skip")
    )


def test_a_hackerone_report_that_is_silent_on_disclosure_is_imported_only_with_the_flag(tmbot, project):
    record = {"id": 1, "substate": "resolved", "title": "Crash", "vulnerability_information": "It crashes."}
    project.write({"a.json": json.dumps(record), "b.json": json.dumps(record | {"disclosed_at": "2024"})})
    assert "--allow-private" in tmbot("history", "import", "a.json").err
    assert tmbot("history", "import", "b.json").code == 0


def test_a_holdout_is_made_of_mail_sheets_and_text_and_says_what_is_private(tmbot, project):
    project.write(
        {"in/a.eml": MAIL, "in/b.csv": "Subject,Text\nSlow,It hangs.", "in/c.txt": "Crash\nIt ends."}
    )
    made = tmbot("holdout", "template", "--from", "in")
    assert {each["title"] for each in made.json["cases"][0]["reports"]} == {"Path traversal", "Slow", "Crash"}
    assert ("ada@" in made.out, "private source" in made.err) == (False, True)


def test_a_report_in_both_the_inbox_and_the_history_is_pointed_to_once(triage, project):
    write_lines(project.path / FLAT, [TRAVERSAL | {"outcome": "vulnerability"}])
    row = triage(TRAVERSAL, TRAVERSAL | {"id": "again"}, flags=["--id", "again"]).json
    assert [(each["id"], each["outcome"]) for each in row["similar"]] == [("real", "vulnerability")]


def test_a_question_ends_where_its_condition_does(triage, project):
    project.write({"THREAT_MODEL.md": MODEL.replace("is configured.", "is configured it is asked for.")})
    report = {"title": "Authentication bypass", "body": "A private paste opens without its password."}
    assert "- Was a login configured?" in triage(report).json["reply"]
