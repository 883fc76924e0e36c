"""One change cannot open the way for the next with a green check."""

import json

import pytest

from tests.support.pastebox import MODEL, PASTEBOX, SOUND, commit_project, edited
from tests.support.repository import FIXTURES
from tmbot.base.data import Data
from tmbot.base.schemas import violations

SETTINGS = ".github/tmbot.yml"
REPORTS = ".tmbot/history/reports.jsonl"
RULINGS = ".tmbot/history/rulings.json"
ROWS = ".tmbot/evals/claims.yaml"
REQUIRED = "review: required\n"
HISTORY = (PASTEBOX / REPORTS).read_text()
OTHER = "# Threat model\n\n## Out of scope\n\n- **Physical access.** Someone opens the case.\n"


@pytest.fixture
def propose(tmbot, repository, tmp_path, monkeypatch):
    def run(files, output="json"):
        repository.commit(files)
        done = tmbot("run", "--base", "HEAD~1", "--out", tmp_path / "out", "--format", output)
        if output == "json":
            assert list(violations(Data("scorecard", done.json), "scorecard")) == []
        return done

    commit_project(repository, **{SETTINGS: REQUIRED, "other.md": OTHER})
    monkeypatch.chdir(repository.path)
    return run


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({SETTINGS: None}, "sets `review: advisory`"),
        ({SETTINGS: f"{REQUIRED}fail-on: never"}, "sets `fail-on: never`"),
        ({SETTINGS: f"{REQUIRED}rules: {{DRIFT.link-gone: off}}"}, "softens `DRIFT.link-gone`"),
        ({SETTINGS: f"{REQUIRED}history: {{infer-packages: false}}"}, "drops a source"),
        ({SETTINGS: f"{REQUIRED}models: other.md"}, f"stops checking `{MODEL}`"),
        (
            {
                SETTINGS: f"{REQUIRED}models: [{{path: {MODEL}, history: few.jsonl}}]",
                "few.jsonl": HISTORY.partition("\n")[2],
            },
            "past report EXAMPLE-2026-1",
        ),
        ({REPORTS: HISTORY.partition("\n")[2]}, "past report EXAMPLE-2026-1"),
        ({REPORTS: HISTORY.replace("escapes", "leaves")}, "past report EXAMPLE-2026-1"),
        ({ROWS: None}, "eval rows"),
        ({MODEL: f"<!-- tmbot: ignore-file DRIFT.link-gone -- later -->\n{SOUND}"}, "suppresses a rule"),
    ],
)
def test_a_change_that_loosens_later_checks_needs_review(propose, files, said):
    done = propose(files)
    scorecards = [done.json, *done.json["other_models"]]
    [change] = [each["change"] for each in scorecards if each["model"]["path"] == MODEL]
    [loosening] = change["loosenings"]
    assert (done.code, change["needs_review"], said in loosening) == (1, True, True)


@pytest.mark.parametrize(
    "files",
    [
        {SETTINGS: f"{REQUIRED}fail-on: warning\nrules: {{DRIFT.link-gone: error}}\nmodels: {MODEL}"},
        {REPORTS: HISTORY + json.dumps({"id": "NEW-1", "outcome": "vulnerability", "title": "A leak"})},
        {ROWS: "# Pinned.\n" + (PASTEBOX / ROWS).read_text()},
    ],
)
def test_a_change_that_asks_for_as_much_or_more_passes(propose, files):
    done = propose(files)
    assert (done.code, done.json["change"]["needs_review"]) == (0, False)


def test_a_ruling_is_added_freely_and_dropped_under_review(propose, tmbot):
    assert tmbot("history", "ratify", "--all-backed").code == 0
    assert propose({}).code == 0
    done = propose({RULINGS: None}, "text")
    assert (done.code, "drops or alters what a maintainer decided on EXAMPLE-2026-1" in done.out) == (1, True)


def test_deleting_the_sidecar_needs_review(propose, repository):
    repository.copy(FIXTURES / "zlib")
    repository.commit({MODEL: None})
    assert propose({"threat-model.yaml": None}).json["change"]["loosenings"] == ["drops the sidecar"]


def test_taking_a_vulnerability_out_of_the_score_needs_review(propose, tmbot):
    assert tmbot("history", "ratify", "EXAMPLE-2026-1", "--contested", "--reason", "No.").code == 0
    assert propose({}).json["change"]["loosenings"] == ["takes EXAMPLE-2026-1 out of the score"]


def test_an_edit_of_only_a_quoted_file_that_lets_a_claim_close_needs_review(propose, repository):
    quoting = '- **No quotas.** Disk use is not limited. *(documented, `NOTES.md` "disks may fill up")*\n'
    model = edited(SOUND, ("- **No encryption", f"{quoting}- **No encryption"))
    repository.commit({MODEL: model, "NOTES.md": "Nothing yet.\n"})
    done = propose({"NOTES.md": "Mind that disks may fill up.\n"})
    [edit] = done.json["change"]["claims"]
    assert (done.code, edit["needs_review"], edit["effect"]) == (1, True, "closes-more")
