import io
import json
from argparse import ArgumentParser

import cmarkgfm
import pytest

from tests.support.github import TOKEN, fake_github
from tests.support.llm import Said, citing, fake_llm
from tests.support.server import Reply, serve
from tests.support.small_model import OVERFLOW, SMALL_MODEL
from tmbot.cli.llm_options import llm_from
from tmbot.cli.reader_options import add_reader_options, reader_from

ECHO_VALID = ("--triage-command", "echo VALID")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "threat-model.md").write_text(SMALL_MODEL, encoding="utf-8")
    (tmp_path / "report.txt").write_text(f"# {OVERFLOW.text}\n")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def triage(tmbot):
    def run(answer, *flags, report="report.txt"):
        with fake_llm(answer) as llm:
            run.calls = llm.calls
            return tmbot("triage", report, "--triager", "llm", *llm.flags, *flags)

    return run


def words(text):
    return " ".join(text.split())


def test_with_nothing_set_up_it_routes_by_the_model_in_this_folder(tmbot):
    result = tmbot("triage", "report.txt", "--format", "json")
    assert (result.code, result.json["triager"], result.json["disposition"]) == (0, "builtin", "VALID")
    assert (result.json["claim"]["line"], result.json["claim"]["end_line"]) == (14, 15)
    assert result.json["claim"]["provenance"] == "documented"


def test_a_report_in_json_is_read_by_its_title_and_body_alone(triage, tmp_path):
    record = {"title": "A title", "body": "Two\nlines", "outcome": "rejected"}
    (tmp_path / "report.json").write_text(json.dumps(record))
    triage(citing(), report="report.json")
    assert triage.calls[0].quoted("report") == "A title\n\nTwo\nlines"


def test_a_close_shows_its_claim_what_it_outranks_and_a_reply_that_cites_it(triage):
    result = triage(citing("expand without limit", "never writes", doubtful=["unsupported samples"]))
    assert result.out.startswith("BY-DESIGN: property-disclaimed (closed)\n")
    for expected in (
        "Claim threat-model.md:19 (§1.12)",
        "Provenance documented, README",
        "Outranks threat-model.md:14-15",
        "Exposed to threat-model.md:10",
        "threat-model.md (§1.12, line 19) says: “No bound on output size.",
        "we are closing it",
    ):
        assert expected in words(result.out)


def test_an_escalated_report_names_its_question_and_the_reply_keeps_it_open(triage):
    ruling = triage(citing("unsupported samples"), "--format", "json").json
    assert (ruling["status"], ruling["blocked_by"]["id"], ruling["blocked_by"]["line"]) == (
        "escalated",
        "Q1",
        23,
    )
    assert "stays open" in ruling["reply"]
    assert "closing" not in ruling["reply"]


def test_a_provisional_close_says_that_it_may_be_reopened(triage, tmp_path):
    relaxed = SMALL_MODEL.replace("inferred", "assumption").replace(
        "- **Status", "- **Triage policy**: relaxed\n- **Status"
    )
    (tmp_path / "threat-model.md").write_text(relaxed, encoding="utf-8")
    ruling = triage(citing("unsupported samples"), "--format", "json").json
    assert ruling["status"] == "provisional"
    assert "will reopen" in ruling["reply"]


def test_a_reply_quotes_a_table_row_with_its_columns(triage, tmp_path):
    table = (
        "| Not provided | Tier | Provenance |\n|-|-|-|\n| Secrecy of length | low | *(documented, FAQ)* |\n\n"
    )
    text = SMALL_MODEL.replace("- **No bound", table + "- **No bound")
    (tmp_path / "threat-model.md").write_text(text, encoding="utf-8")
    reply = triage(citing("Secrecy of length"), "--format", "json").json["reply"]
    assert "says:\n\n- Not provided: Secrecy of length\n- Tier: low\n\n" in reply


def test_an_uncited_close_is_labelled_and_its_reply_closes_nothing(tmbot):
    result = tmbot("triage", "report.txt", "--triage-command", "echo KNOWN-NON-FINDING")
    assert "uncited" in result.out
    assert "stays open" in words(result.out)


def test_an_unscored_report_exits_3_with_its_reason_and_no_reply(triage):
    result = triage(lambda call: Said("No.", "refused"), "--format", "json")
    assert (result.code, result.json["disposition"], result.json["reply"]) == (3, None, None)
    assert "refused" in result.json["failure"]


def test_an_answer_is_kept_only_if_a_folder_is_named(triage, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "usual"))
    assert triage(citing()).code == triage(citing(), "--llm-cache", "named").code == 0
    assert not (tmp_path / "usual").exists()
    assert len(list((tmp_path / "named").iterdir())) == 1


def test_markdown_keeps_the_reports_and_the_llms_words_as_text(triage, tmp_path):
    (tmp_path / "report.txt").write_text("<img src=x> @everyone [a](//example.com) #1")

    def answer(call):
        return {"applies": [call.cite("never writes") | {"why": "</details>\n# Title"}], "doubtful": []}

    html = cmarkgfm.github_flavored_markdown_to_html(triage(answer, "--format", "markdown").out)
    assert "&lt;img src=x&gt;" in html
    assert not any(live in html for live in ("<img", "<a ", "<h1", "@everyone"))


def test_stdin_is_read_however_it_was_saved(triage, monkeypatch):
    saved = OVERFLOW.text.replace("\n", "\r\n").encode("utf-16")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert triage(citing(), report="-").code == 0
    assert triage.calls[0].quoted("report") == OVERFLOW.text


def test_an_issue_is_fetched_with_the_token(triage, monkeypatch):
    requests = []

    def issue(request):
        requests.append(request)
        return Reply({"title": OVERFLOW.title, "body": None})

    with serve(issue) as url:
        monkeypatch.setenv("GITHUB_API_URL", url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        assert triage(citing(), report=f"{url}/example/zip/issues/7#issuecomment-1").code == 0
    assert requests[0].path == "/repos/example/zip/issues/7"
    assert TOKEN in requests[0].headers["Authorization"]
    assert triage.calls[0].quoted("report") == OVERFLOW.title


def test_an_issue_on_another_host_is_not_fetched_from_anywhere(tmbot, monkeypatch):
    requests = []
    with fake_github() as github, serve(requests.append) as other:
        monkeypatch.setenv("GITHUB_API_URL", github.api_url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        result = tmbot("triage", f"{other}/example/zip/issues/7")
    assert (result.code, requests, github.requests) == (2, [], [])
    assert "GITHUB_API_URL" in result.err


@pytest.mark.parametrize(
    ("page", "message"), [("issues/7", "no such issue"), ("wiki", "not the URL of an issue")]
)
def test_a_url_that_is_no_issue_is_unusable(tmbot, monkeypatch, page, message):
    with serve(lambda request: Reply({"message": "Not Found"}, 404)) as url:
        monkeypatch.setenv("GITHUB_API_URL", url)
        result = tmbot("triage", f"{url}/example/zip/{page}")
    assert result.code == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--llm-model", "any"], "--llm-model would be ignored"),
        (["--timeout", "5"], "--timeout would be ignored"),
        (["--skill-dir", "."], "--skill-dir would be ignored"),
        ([*ECHO_VALID, "--llm-jobs", "2"], "--llm-jobs would be ignored"),
        ([*ECHO_VALID, "--triager", "builtin"], "would ignore the triage command"),
        (["--triage-command", "echo {skill_dir}"], "no folder of skills was found"),
        ([*ECHO_VALID, "--skill-dir", "absent"], "no such folder"),
        ([*ECHO_VALID, "--timeout", "nan"], "seconds above 0"),
        (["--triager", "command"], "needs a command"),
        (["--triage-command", ""], "needs a command"),
        (["--triager", "llm"], "needs an LLM"),
        (["--triager", "llm", "--llm-jobs", "2"], "needs an LLM"),
        (["--triager", "llm", "--llm-model", "any", "--llm-endpoint", ""], "--llm-endpoint is empty"),
    ],
)
def test_flags_that_cannot_take_effect_are_usage_errors(tmbot, flags, message):
    result = tmbot("triage", "report.txt", *flags)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_an_empty_report_is_unusable(tmbot, tmp_path):
    (tmp_path / "report.txt").write_text(" \n")
    result = tmbot("triage", "report.txt")
    assert result.code == 2
    assert "report.txt: the report is empty" in result.err


def test_stages_share_their_flags_and_one_client():
    parser = ArgumentParser()
    add_reader_options(parser)
    arguments = parser.parse_args(["--llm-model", "any", "--triager", "llm", "--timeout", "7"])
    assert reader_from(arguments).llm is llm_from(arguments)
    assert llm_from(arguments).settings.timeout == 7
    for_others = parser.parse_args(["--llm-model", "any", "--skill-dir", "."])
    assert reader_from(for_others, other_llm=True, other_command=True).name == "builtin"
