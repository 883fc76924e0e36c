"""Nothing read is no pass; a model that only excludes, and a history of rejected reports, are ordinary."""

import json

import pytest

from tests.support.github_runner import BOMB, DISCLAIMER, MODEL, MODEL_PATH, OVERFLOW, TIMING

EMPTY = MODEL.partition("\n## Security properties provided")[0]
EXCLUDING = f"# Threat model\n\n## Security properties not provided\n\n{DISCLAIMER}"


@pytest.fixture
def run(tmbot, repository, tmp_path):
    def run(model, *reports, outcome="vulnerability", form="json"):
        lines = (json.dumps({"id": f"R-{n}", "outcome": outcome, **each}) for n, each in enumerate(reports))
        repository.write({MODEL_PATH: model, "reports.jsonl": "\n".join(lines)})
        history = ["--history", repository.path / "reports.jsonl"] if reports else []
        return tmbot("run", repository.path, *history, "--out", tmp_path / "out", "--format", form)

    return run


def test_a_model_in_which_nothing_is_read_is_not_measured(run, tmbot, repository):
    assert run(EMPTY, OVERFLOW).code == 3
    done = tmbot("check", repository.path)
    assert done.code == 0
    assert done.out.endswith("Threat model not measured: no promise and no exclusion was found in it.\n")
    assert "tmbot review" in done.out
    assert tmbot("check", repository.path, "--format", "json").json["outcome"] == "not-measured"


def test_a_model_that_only_excludes_says_what_it_would_close(run):
    done = run(EXCLUDING, OVERFLOW, form="text")
    assert (done.code, "closes none of 1 real vulnerability" in done.out) == (0, True)
    done = run(EXCLUDING, OVERFLOW, BOMB)
    assert (done.code, done.json["history"]["catch_rate"]) == (1, 0.5)


@pytest.mark.parametrize(("reports", "closed"), [((TIMING, BOMB), "1 of 2"), ((BOMB,), "0 of 1")])
def test_a_history_of_rejected_reports_says_how_many_are_closed(run, reports, closed):
    done = run(MODEL, *reports, outcome="rejected", form="text")
    assert (done.code, f"closes {closed} rejected" in done.out.splitlines()[-1]) == (0, True)
    assert run(MODEL, *reports, outcome="rejected").json["history"]["catch_rate"] is None
