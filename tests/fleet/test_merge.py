from dataclasses import replace

import pytest

from tests.support.fleet import schema_faults, statuses
from tmbot.fleet.members import Member
from tmbot.fleet.plan import Settings, make_plan
from tmbot.fleet.row import FleetRow, RowStatus
from tmbot.fleet.store import Measurement, Shard, Store


@pytest.fixture
def store(out):
    """Three shards that have passed: a and d, b and e, and c."""
    store = Store(out)
    plan = store.save_plan(make_plan([Member(name, f"/{name}") for name in "abcde"], Settings(), 3))
    for number in plan.numbers:
        entries = tuple(Measurement(FleetRow(member.name, RowStatus.PASS)) for member in plan.shard(number))
        store.save_shard(Shard(plan.id, number, entries))
    return store


def rewrite(store, number, **changes):
    store.save_shard(replace(Shard.read(store.folder / f"shard-{number}.json"), **changes))


def test_shards_are_found_in_the_folders_of_their_artifacts(fleet, store, out):
    (out / "fleet-shard-2").mkdir()
    (out / "shard-2.json").rename(out / "fleet-shard-2/shard-2.json")
    run = fleet("merge")
    assert (run.code, run.json["counts"]["pass"]) == (0, 5)


def test_every_missing_shard_and_repository_is_named_in_every_format(fleet, store, out):
    store.drop_shards([2, 3])
    rewrite(
        store,
        1,
        entries=(
            Measurement(FleetRow("a", RowStatus.PASS)),
            Measurement(FleetRow("stranger", RowStatus.PASS)),
        ),
    )
    run = fleet("merge")
    assert (run.code, run.json["missing_shards"], run.json["missing_repositories"]) == (
        3,
        [2, 3],
        list("bcde"),
    )
    assert "stranger" not in statuses(run.json)
    assert not schema_faults(out / "fleet.json", "fleet")
    for form in ("text", "markdown", "html", "csv"):
        printed = fleet("merge", "--format", form).out
        assert all(
            f"Shard {what}." in printed for what in ("1 has no row for it", "2 is missing", "3 is missing")
        )


def test_a_shard_of_another_plan_or_a_damaged_one_is_named_and_not_used(fleet, store, out):
    rewrite(store, 1, plan="0" * 16)
    (out / "shard-2.json").write_text('{"plan": ')
    table = fleet("merge").json
    assert (table["missing_shards"], statuses(table)["c"]) == ([1, 2], "pass")
    assert table["ignored_files"][0] == "shard-1.json belongs to another plan."
    assert table["ignored_files"][1].startswith("shard-2.json cannot be read")


def test_a_new_plan_discards_the_shards_of_the_old_and_the_same_plan_keeps_them(store):
    plan = store.save_plan(store.plan())
    assert len(list(store.shard_files())) == 3
    store.save_plan(replace(plan, settings=Settings(private=True)))
    assert not list(store.shard_files())


def test_shards_of_different_versions_are_refused(fleet, store):
    rewrite(store, 2, tool_version="99.0")
    run = fleet("merge")
    assert (run.code, "different versions of tmbot" in run.err) == (2, True)


def test_two_different_results_for_one_shard_are_refused(fleet, store, out):
    Store(out / "older").save_shard(Shard(store.plan().id, 3, (Measurement(FleetRow("c", RowStatus.FAIL)),)))
    run = fleet("merge")
    assert (run.code, "different results for shard 3" in run.err) == (2, True)
