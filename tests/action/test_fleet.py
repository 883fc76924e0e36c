import json
import shutil

import pytest

from tests.support.fleet import listed, planned, serve_organization
from tests.support.github_runner import CLOSING_MODEL, FILES, HISTORY_PATH, MODEL_PATH, Workflow
from tests.support.repository import Repository


@pytest.fixture
def workflow(github, tmp_path):
    workflow = Workflow(github, tmp_path)
    for name, files in {"sound": FILES, "closing": FILES | {MODEL_PATH: CLOSING_MODEL}}.items():
        workflow.server.public[f"example-org/{name}"] = repository = Repository.create(tmp_path / name)
        repository.commit(files)
    public = [listed(name, f"{github.url}/example-org/{name}.git") for name in ("sound", "closing")]
    serve_organization(github, [*public, listed("secret", f"{github.url}/secret.git", private=True)])
    return workflow


@pytest.fixture
def job(workflow):
    """Each job has a fresh workspace, and only what the workflow's artifacts and cache bring to it."""
    folder, carried = workflow.workspace.path / "tmbot-out", {}
    uploads = {"fleet-plan": "plan.json", "fleet-run": "shard-*.json", "fleet-merge": "memory/*"}

    def run(mode, **inputs):
        shutil.rmtree(folder, ignore_errors=True)
        workflow.workspace.write(carried)
        step = workflow.run("schedule", mode=mode, **inputs)
        for file in folder.glob(uploads[mode]):
            carried[file.relative_to(workflow.workspace.path)] = file.read_bytes()
        return step

    return run


def test_the_three_jobs_give_one_table_that_names_nothing_private(job, workflow):
    plan = job("fleet-plan", fleet_organizations="example-org", fleet_shards=2)
    matrix = json.loads(plan.outputs["matrix"])["include"]
    shards = [job("fleet-run", fleet_shard=entry["shard"], process=True) for entry in matrix]
    merge = job("fleet-merge")
    assert [step.code for step in (plan, *shards, merge)] == [0, 0, 0, 1]
    assert (merge.outputs["outcome"], merge.outputs["ok"]) == ("fail", "false")
    assert "2 repositories: 1 failed, 1 passed." in merge.summary
    assert (workflow.workspace.path / merge.outputs["report"]).read_text().strip() == merge.summary.strip()
    files = [file.read_text() for file in workflow.workspace.path.rglob("*.*")]
    assert not any("secret" in text for text in (*files, *(step.log for step in (plan, *shards, merge))))


def test_the_merge_hands_the_next_run_its_memory_however_that_is_sharded(job, workflow):
    job("fleet-plan", fleet_organizations="example-org", fleet_shards=2, history="off")
    assert "Skipped 0" in job("fleet-run").log
    assert job("fleet-merge").code == 0
    job("fleet-plan", fleet_organizations="example-org", fleet_shards=1, history="off")
    assert "Skipped 2" in job("fleet-run", fleet_shard=1).log
    job("fleet-merge")
    assert len(list(workflow.workspace.path.glob("tmbot-out/reports/*.html"))) == 2


def test_the_merge_compares_with_the_last_table_if_there_is_one(job, workflow):
    def week():
        job("fleet-plan", fleet_organizations="example-org", history="off")
        job("fleet-run")
        return job("fleet-merge", fleet_since="earlier/fleet.json")

    first = week()
    assert (first.code, "no earlier table" in first.log) == (0, True)
    (workflow.workspace.path / "tmbot-out").rename(workflow.workspace.path / "earlier")
    workflow.server.public["example-org/sound"].commit({MODEL_PATH: None})
    assert "example-org/sound: its model is gone." in week().summary


def test_the_shards_take_their_advisories_from_the_folder_that_the_plan_names(job, workflow):
    for repository in workflow.server.public.values():
        repository.commit({HISTORY_PATH: None})
    workflow.workspace.write({"advisories/closing/reports.jsonl": FILES[HISTORY_PATH]})
    job("fleet-plan", fleet_organizations="example-org", fleet_advisories="advisories")
    job("fleet-run")
    assert "It may close EXAMPLE-2" in job("fleet-merge").summary


def test_a_shard_that_never_reported_fails_the_merge(job):
    job("fleet-plan", fleet_organizations="example-org", fleet_shards=2)
    job("fleet-run", fleet_shard=2)
    merge = job("fleet-merge")
    assert (merge.code, merge.outputs["outcome"]) == (3, "error")
    assert "Shard 1 is missing" in merge.commands[0]


def test_private_repositories_are_for_a_private_run_alone(job, workflow):
    asked = {"fleet_organizations": "example-org", "fleet_include": "forks, Private"}
    assert (job("fleet-plan", **asked).code, workflow.github.requests) == (2, [])
    assert job("fleet-plan", private=True, **asked).code == 0
    assert "example-org/secret" in planned(workflow.workspace.path / "tmbot-out")
    for step in (job("fleet-run"), job("fleet-merge")):
        assert (step.code, "secret" in step.log + step.summary) == (2, False)


def test_bad_inputs_are_explained(job):
    assert "Give `fleet-organizations`" in job("fleet-plan").log
    assert "Did you mean forks?" in job("fleet-plan", fleet_include="fork").log
