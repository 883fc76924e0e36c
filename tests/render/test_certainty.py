"""Guessed, read and confirmed results are counted apart wherever they are shown."""

import json

import pytest

from tests.support.advisories import MODEL, flat_report, write_lines
from tests.support.llm import citing, fake_llm

OVERFLOW = "A crafted archive makes the decoder write outside its buffers: a heap buffer overflow."


@pytest.fixture
def shown(tmbot, tmp_path, monkeypatch):
    project = tmp_path / "project"
    write_lines(
        project / ".tmbot/history/reports.jsonl",
        [flat_report("one", OVERFLOW), flat_report("two", "Odd output.")],
    )
    (project / "THREAT_MODEL.md").write_text(MODEL)
    monkeypatch.chdir(project)

    def shown(*flags):
        out = tmp_path / ".out"
        markdown = tmbot("run", "--format", "markdown", "--out", out, *flags).out
        badge = json.loads((out / "badge.json").read_text())
        return markdown, (badge["message"], badge["color"] == "1a7f37"), (out / "report.html").read_text()

    return shown


def test_guesses_alone_are_a_first_reading_and_are_not_green(shown):
    markdown, badge, page = shown()
    first = markdown.partition("\n")[0]
    assert "tmbot guesses that its promises cover 1 of 2" in first
    assert "first reading" in first
    assert "tmbot review" in first
    assert badge == ("first reading, may back 1 of 2", False)
    assert '<tr class="guessed">' in page
    assert '<tr class="backed">' not in page


def test_a_mixture_is_counted_apart_and_is_green_only_when_no_guess_is_left(shown, tmbot):
    tmbot("history", "ratify", "one", "--backed-by", "Bounds")
    markdown, badge, _ = shown()
    assert "cover 1 of 2 real vulnerabilities (1 confirmed); 1 result is only guessed" in markdown
    assert "1 covered by a promise (1 confirmed), 1 not covered (1 guessed)" in markdown
    assert badge == ("passing, backs 1 of 2 (1 confirmed)", False)
    with fake_llm(citing("files stay inside")) as llm:
        tmbot("history", "read", *llm.flags)
    markdown, badge, page = shown()
    assert badge == ("passing, backs 2 of 2 (1 confirmed, 1 read)", True)
    assert "guess" not in markdown.partition("<details")[0].replace("tmbot guessed of 3 passages", "")
    assert "[read] The report says" in page


def test_a_ruling_is_no_uncited_or_constant_reader_and_ends_the_asking_for_a_property(shown, tmbot):
    assert "found no promise that covers two" in shown()[0]
    tmbot("history", "ratify", "two", "--disposition", "MODEL-GAP")
    tmbot("history", "ratify", "one", "--disposition", "VALID")
    markdown = shown()[0]
    assert "passed: its promises cover 1 of 2 real vulnerabilities (1 confirmed)" in markdown
    assert not any(
        words in markdown for words in ("uncited", "cites no claim", "constant", "found no promise")
    )


def test_the_scorecard_gives_the_tokens_used(shown, tmbot):
    with fake_llm(citing("files stay inside")) as llm:
        history = tmbot("run", "--triager", "llm", *llm.flags, "--format", "json").json["history"]
    assert history["tokens_used"] == 200
    assert history["certainty"]["backed"] == {"confirmed": 0, "read": 2, "guessed": 0}


def test_a_fleet_counts_them_apart(shown, tmbot, tmp_path):
    tmbot("history", "ratify", "one", "--backed-by", "Bounds")
    run = tmbot("fleet", "run", tmp_path, "--out", tmp_path / "fleet", "--format", "json")
    assert run.json["repositories"][0]["figures"]["certainty"] == {"confirmed": 1, "read": 0, "guessed": 1}
    assert all(
        "1 of 2 (confirmed)" in (tmp_path / "fleet" / name).read_text() for name in ("fleet.md", "fleet.html")
    )


def test_a_reply_on_a_guess_neither_confirms_nor_closes(shown, tmbot, tmp_path):
    (tmp_path / "report.txt").write_text(OVERFLOW)
    routed = tmbot("triage", tmp_path / "report.txt", "--format", "json").json
    assert (routed["disposition"], routed["certainty"]) == ("VALID", "guessed")
    assert "please tell us" in routed["reply"]
    assert not any(word in routed["reply"] for word in ("guarantee", "vulnerability", "clos"))
