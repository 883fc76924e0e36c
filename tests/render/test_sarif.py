import json
import os
from pathlib import Path

import jsonschema
import pytest

from tests.support.pastebox import FAULTY, MODEL, PASTEBOX, commit_project


def test_it_is_valid_under_the_schema(tmbot):
    if not (schema := os.environ.get("TMBOT_SARIF_SCHEMA")):
        pytest.skip("TMBOT_SARIF_SCHEMA does not name the SARIF 2.1.0 schema")
    sarif = tmbot("check", PASTEBOX, "--format", "sarif").json
    assert sarif["runs"][0]["results"]
    jsonschema.validate(sarif, json.loads(Path(schema).read_bytes()))


def test_fingerprints_stay_when_lines_move_and_help_is_that_of_explain(tmbot, repository):
    def results():
        done = tmbot("check", repository.path, "--format", "sarif")
        assert done.code == 1
        return done.json["runs"][0]

    commit_project(repository, FAULTY)
    before = results()
    repository.commit({MODEL: f"<!-- A licence. -->\n\n{FAULTY}"})
    after = results()
    assert [each["partialFingerprints"] for each in before["results"]] == [
        each["partialFingerprints"] for each in after["results"]
    ]
    assert before["results"][0]["locations"] != after["results"][0]["locations"]
    for rule in after["tool"]["driver"]["rules"]:
        assert tmbot("explain", rule["id"]).out.startswith(rule["help"]["text"])


def test_a_suppressed_finding_is_no_result_since_code_scanning_would_open_it(tmbot, repository):
    def rules():
        [run] = tmbot("check", repository.path, "--format", "sarif").json["runs"]
        return {result["ruleId"] for result in run["results"]}

    commit_project(repository, FAULTY)
    suppressed, *others = sorted(rules())
    repository.write({MODEL: f"{FAULTY}\n<!-- tmbot: ignore-file {suppressed} -- it is meant -->\n"})
    assert rules() == set(others)
