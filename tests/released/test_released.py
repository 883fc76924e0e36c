"""What a release stored opens whole."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from tests.support.repository import PROJECT
from tmbot.base.tree import FolderTree
from tmbot.config import read_config


@pytest.fixture(params=["a519473"])
def stored(request, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parent / request.param, tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def keys(value, path=""):
    if isinstance(value, dict):
        return {
            key for name, inner in value.items() for key in {f"{path}.{name}"} | keys(inner, f"{path}.{name}")
        }
    return {key for inner in value for key in keys(inner, path)} if isinstance(value, list) else set()


def test_every_setting_is_read(stored):
    config = read_config(FolderTree(stored / "project"))
    assert [(model.path, model.history, model.evals) for model in config.models] == [
        ("THREAT_MODEL.md", ".tmbot/history", ".tmbot/evals")
    ]
    assert dict(config.severities) == {"DRIFT.link-gone": "error", "G4.length": None}
    assert (config.fail_on, config.cry_wolf_threshold) == ("warning", 0.75)
    assert (config.packages, config.advisories) == (("PyPI:made-up-notes",), ("MADE-UP-1",))


def test_the_dataset_and_its_rulings_give_the_same_results(stored, tmbot):
    def results(card):
        return {
            each["id"]: (
                each["title"],
                each["date"],
                each["ruling"],
                each["state"],
                (each["claim"] or {}).get("line"),
            )
            for each in card["history"]["results"]
        }

    assert results(tmbot("run", "project", "--format", "json").json) == results(read("scorecard.json"))


def test_a_new_ruling_keeps_the_others(stored, tmbot, monkeypatch):
    monkeypatch.chdir("project")
    before = read(".tmbot/history/rulings.json")
    assert tmbot("history", "ratify", "MADE-UP-2", "--forget").code == 0
    after = read(".tmbot/history/rulings.json")
    kept = [ruling for ruling in before["rulings"] if ruling["id"] != "MADE-UP-2"]
    assert all(old.items() <= new.items() for old, new in zip(kept, after["rulings"], strict=True))
    assert before["claims"].keys() <= after["claims"].keys()


def test_the_eval_rows_pass(stored, tmbot):
    retrieval = tmbot("run", "project", "--format", "json").json["retrieval"]
    assert (retrieval["outcome"], [row["id"] for row in retrieval["rows"]]) == ("pass", ["traversal"])


def test_the_scorecard_fits_the_schema_and_loses_no_key(stored, tmbot):
    jsonschema.validate(read("scorecard.json"), read(PROJECT / "tmbot/schemas/scorecard.schema.json"))
    assert keys(read("scorecard.json")) <= keys(tmbot("run", "project", "--format", "json").json)


def test_the_holdout_files_still_belong_together(stored, tmbot):
    assert tmbot("holdout", "review", "holdout/labels.json", "--blind-copy", "cases.json").code == 0
    assert read("holdout/cases.json").items() <= read("cases.json").items()
    files = ("holdout/labels.json", "holdout/predictions.json")
    result = tmbot("holdout", "evaluate", *files, "--allow-unsigned-development", "--format", "json").json
    assert [(case["id"], case["unscored"]) for case in result["cases"]] == [("examplezip", [])]
    assert result["per_support_class"]["partial"]["report_count"] == 4


def test_the_shards_merge_into_the_same_rows(stored, tmbot):
    table = tmbot("fleet", "merge", "fleet", "--out", "merged", "--format", "json").json
    rows = {row["name"]: row for row in table["repositories"]}
    for row in read("fleet/fleet.json")["repositories"]:
        assert keys(row) <= keys(rows[row["name"]])
        assert {key: value for key, value in row.items() if not isinstance(value, dict)}.items() <= rows[
            row["name"]
        ].items()
