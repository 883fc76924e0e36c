"""Whom the table says to call, and why."""

import json
from dataclasses import replace
from datetime import date

import pytest

from tests.support.fleet import rows, schema_faults, skipped
from tests.support.github_runner import CLOSING_MODEL, FILES, HISTORY_PATH, MODEL, MODEL_PATH
from tests.support.repository import PROJECT, Repository
from tmbot.base.certainty import Certainties
from tmbot.base.git import Git
from tmbot.base.stats import Rate
from tmbot.base.tree import EditedTree
from tmbot.fleet.contact import find_contact
from tmbot.fleet.row import Figures, FleetRow, RowStatus
from tmbot.fleet.since import compare_rows
from tmbot.fleet.table import EarlierTable, FleetTable
from tmbot.model.vocabulary import ModelStatus

CONFIRMED = Figures(
    *(("m.md",), 0, 0, 0, 0, (), 0, Rate(20, 20), Rate(20, 20), Rate(0, 0)),
    backed_certainty=Certainties(confirmed=20),
    vulnerabilities=20,
    properties={"c1": "Memory safety."},
    model_status=ModelStatus.ACCEPTED,
    changed=date(2030, 1, 1),
)
AS_SOMEONE = ("-c", "user.name=Someone", "-c", "user.email=someone@example.invalid")
UNROUTED = {"id": "EXAMPLE-9", "title": "Hello", "body": "Good morning.", "outcome": "vulnerability"}


def row(name="one", status=RowStatus.PASS, **figures):
    return FleetRow(name, status, figures=replace(CONFIRMED, **figures))


def test_rows_are_ordered_by_need_whatever_their_result_and_each_has_its_reason():
    expected = [
        (
            row("k", RowStatus.FAIL, misses=("X-1",), misses_certainty=Certainties(read=1)),
            "It would close X-1 (1 read).",
        ),
        (
            row("j", no_route=16, no_route_certainty=Certainties(guessed=16)),
            "16 of 20 vulnerabilities have no route (a guess).",
        ),
        (
            row("i", no_route=1, model_status=ModelStatus.DRAFT),
            "1 of 20 vulnerabilities has no route; its model is a draft.",
        ),
        (row("h", no_route=1), "1 of 20 vulnerabilities has no route."),
        (
            row("g", properties={"c2": "Speed."}),
            "Since the earlier table, the property “Memory safety” is gone.",
        ),
        (FleetRow("f", RowStatus.ERROR, "It hung."), "It could not be measured: It hung."),
        (
            row("e", model_status=ModelStatus.DRAFT, open_questions=2),
            "Its model is a draft with 2 open questions.",
        ),
        (row("d", changed=date(2027, 1, 1)), "Its model has not changed for 3 years."),
        (row("c", RowStatus.NOT_MEASURED, vulnerabilities=0), "It has no history to replay."),
        (
            row("b", backed_certainty=Certainties(confirmed=5, guessed=15)),
            "It backs 20 of 20 vulnerabilities (5 confirmed, 15 guessed), with 15 left to confirm.",
        ),
        (row("a"), "It backs 20 of 20 vulnerabilities, as its maintainers confirmed."),
    ]
    earlier = EarlierTable({"g": row("g")}, None, is_from_another_version=False)
    table = FleetTable([each for each, _ in reversed(expected)], earlier=earlier, today=date(2030, 6, 1))
    assert [(call.row, call.reason) for call in table.calls] == expected


@pytest.mark.parametrize(
    ("now", "worse", "other"),
    [
        (row(), [], []),
        (row(misses=("X-1",)), ["X-1 would now be closed"], []),
        (row(properties={"c2": "Memory safety."}), [], ["the property “Memory safety” is reworded"]),
        (row(properties={"c1": "Memory safety.", "c2": "Speed"}), [], ["the property “Speed” is new"]),
        (row(backed=Rate(19, 20)), ["it backs 19 vulnerabilities, down from 20"], []),
        (row(backed_certainty=Certainties(guessed=20)), ["confirmed backings fell from 20 to 0"], []),
        (row(no_route=1), ["vulnerabilities with no route rose from 0 to 1"], []),
        (row(vulnerabilities=0, backed=Rate(0, 0)), ["its history is gone"], []),
        (row(model_status=ModelStatus.DRAFT), ["its model is no longer accepted"], []),
        (row(status=RowStatus.FAIL), ["it has begun to fail"], []),
        (FleetRow("one", RowStatus.NO_MODEL), ["its model is gone"], []),
        (FleetRow("one", RowStatus.MISSING), ["it can no longer be measured"], []),
    ],
)
def test_what_counts_as_worse(now, worse, other):
    assert compare_rows(row(), now) == (tuple(worse), tuple(other))


def test_since_names_a_property_that_is_gone_in_every_format(fleet, checkouts, out):
    first = fleet("run", checkouts).json
    title = next(iter(rows(first)["untried"]["figures"]["properties"].values())).rstrip(".")
    without = "".join(line for line in MODEL.splitlines(keepends=True) if title not in line)
    Repository(checkouts / "untried").commit({MODEL_PATH: without})
    (checkouts / "bare").rename(checkouts / "moved")
    table = fleet("run", checkouts, "--since", out / "fleet.json").json
    gone = f"the property “{title}” is gone"
    assert (rows(table)["untried"]["concern"], rows(table)["untried"]["change"]["worse"]) == ("worse", [gone])
    assert (table["since"]["left"], rows(table)["moved"]["change"]["other"]) == (
        ["bare"],
        ["it is new in the fleet"],
    )
    assert all(gone in (out / f"fleet.{form}").read_text() for form in ("md", "html", "csv"))
    assert not schema_faults(out / "fleet.json", "fleet")


def test_since_takes_a_released_table_and_says_what_it_cannot_tell(fleet, tmp_path):
    Repository.create(tmp_path / "all/notes").commit(FILES | {MODEL_PATH: CLOSING_MODEL})
    released = PROJECT / "tests/released/a519473/fleet"
    printed = fleet("run", tmp_path / "all", "--since", released / "fleet.json", "--format", "text").out
    for part in (
        "notes: EXAMPLE-2 would now be closed",
        "No longer in the fleet: plain.",
        "lists no properties",
    ):
        assert part in printed
    assert "is new" not in printed
    wrong = fleet("run", "--since", released / "plan.json")
    assert (wrong.code, "no table of a fleet" in wrong.err) == (2, True)


def test_advisories_from_one_folder_are_added_to_a_repository_s_own_and_a_new_one_is_noticed(
    fleet, checkouts, tmp_path
):
    central = Repository(tmp_path / "advisories")
    central.write({f"{name}/reports.jsonl": FILES[HISTORY_PATH] for name in ("sound", "untried", "stray")})
    (checkouts / "list.txt").write_text("sound\nuntried\nclosing")
    fleet("plan", checkouts / "list.txt", "--advisories", central.path)
    assert "No repository is named after stray." in fleet("run").err
    central.write({"sound/reports.jsonl": json.dumps(UNROUTED)})
    run = fleet("run")
    counts = {name: each["figures"]["vulnerabilities"] for name, each in rows(run.json).items()}
    assert (skipped(run), counts) == (2, {"sound": 3, "untried": 2, "closing": 2})
    wrong = fleet("run", "--advisories", central.path / "stray")
    assert (wrong.code, "no subfolder is named after a repository" in wrong.err) == (2, True)


def test_each_row_opens_its_own_report_through_shards_and_the_memory(fleet, checkouts, out, tmp_path):
    (checkouts / "list.txt").write_text("sound\nclosing\nbare")
    fleet("run", checkouts / "list.txt")
    for page in out.glob("reports/*"):
        page.unlink()
    fleet("plan", checkouts / "list.txt", "--shards", 2)
    assert sum(skipped(fleet("run", "--shard", number)) for number in (1, 2)) == 3
    found = rows(fleet("merge", "--out", tmp_path / "site").json)
    assert found.pop("bare")["report"] is None
    for name, each in found.items():
        assert f"<title>{name}: " in (tmp_path / "site" / each["report"]).read_text()
        assert f'href="{each["report"]}"' in (tmp_path / "site/fleet.html").read_text()


def test_the_report_of_a_repository_that_has_left_is_removed_and_no_other_file(fleet, checkouts, out):
    (checkouts / "list.txt").write_text("sound")
    fleet("run", checkouts / "list.txt")
    (out / "reports/mine.html").write_text("Mine.")
    (checkouts / "list.txt").write_text("bare")
    fleet("run", checkouts / "list.txt")
    assert [page.name for page in out.glob("reports/*")] == ["mine.html"]


def test_no_shared_file_names_a_folder_of_this_machine(fleet, checkouts, out, tmp_path):
    central = Repository(tmp_path / "advisories")
    central.write({"untried/reports.jsonl": FILES[HISTORY_PATH], "closing/reports.jsonl": "{"})
    folders = [checkouts / name for name in ("untried", "closing", "gone", "other/gone")]
    urls = [(checkouts / name).as_uri() for name in ("sound", "nowhere")]
    (tmp_path / "list.txt").write_text("\n".join(map(str, [*folders, *urls])))
    found = rows(fleet("run", tmp_path / "list.txt", "--advisories", central.path).json)
    assert found.keys() == {"untried", "closing", "checkouts/gone", "other/gone", "sound", "nowhere"}
    assert "advisories/closing/reports.jsonl:1" in found["closing"]["note"]
    shared = [*out.glob("fleet.*"), *out.glob("reports/*"), out / "shard-1.json"]
    assert [file.name for file in shared if str(tmp_path) in file.read_text()] == []


def test_the_age_is_that_of_the_model_s_last_commit_and_unknown_in_a_shallow_clone(fleet, tmp_path):
    whole = Repository.create(tmp_path / "all/whole")
    whole.commit(FILES)
    day = whole.git("log", "-1", "--format=%cs").strip()
    whole.write({"other.txt": "Later."})
    whole.git("add", ".")
    Git(whole.path).run(
        *AS_SOMEONE, "commit", "-m", "Later", environment={"GIT_COMMITTER_DATE": "2090-01-01T00:00:00Z"}
    )
    whole.git("clone", "--depth=1", whole.path.as_uri(), str(tmp_path / "all/shallow"))
    changed = {
        name: each["figures"]["changed"] for name, each in rows(fleet("run", tmp_path / "all").json).items()
    }
    assert changed == {"whole": day, "shallow": None}


@pytest.mark.parametrize(
    ("files", "address", "source"),
    [
        ({"SECURITY.md": "Ask dev@a.org.\nWrite to <security@a.org>."}, "security@a.org", "SECURITY.md:2"),
        ({".github/SECURITY.md": "[Mail](mailto:team@a.org)"}, "team@a.org", ".github/SECURITY.md:1"),
        ({"SECURITY.md": "Ask us.", "m.md": "Tell `psirt@a.org`."}, "psirt@a.org", "m.md:1"),
        ({"m.md": "Use https://hackerone.com/a."}, "https://hackerone.com/a", "m.md:1"),
        ({"m.md": "By ann@a.org. See https://hackerone.com/reports/1"}, "", ""),
        ({"SECURITY.md": "security@example.com, git@a.org:b/c, lib@1.2.3"}, "", "SECURITY.md"),
    ],
)
def test_the_contact(files, address, source):
    tree = EditedTree(None, {path: text.encode() for path, text in files.items()})
    assert find_contact(tree, ["m.md"]) == (address, source)
