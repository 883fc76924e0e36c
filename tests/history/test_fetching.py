import json
from dataclasses import replace

import pytest

from tests.support.advisories import (
    REPOSITORY,
    files_of,
    github_advisory,
    issue,
    osv_record,
    serving_databases,
)
from tests.support.github import TOKEN, Fault, primary_limit, refusal, server_error
from tests.support.server import Reply, serve
from tmbot.base.data import parse_json_values
from tmbot.base.errors import StageError
from tmbot.base.schemas import violations
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.fetching import fetch_dataset
from tmbot.history.kind import Kind
from tmbot.history.loading import load_local_dataset
from tmbot.history.rulings import StoredRuling
from tmbot.history.storing import dataset_files
from tmbot.triage.reading import Report

FIX, PARENT = "f" * 40, "e" * 40
BY_REPOSITORY = ("GIT", REPOSITORY)


@pytest.fixture
def databases(github):
    with serving_databases(github) as databases:
        databases.advisories = [github_advisory(1, cve_id="CVE-2099-0001")]
        yield databases


@pytest.fixture
def fetch(databases, repository, tmbot, monkeypatch):
    """Runs the command in a clone whose origin is the made-up repository."""
    repository.commit()
    repository.git("remote", "add", "origin", "git@github.com:example-org/unpacker.git")
    monkeypatch.chdir(repository.path)
    monkeypatch.setenv("GITHUB_API_URL", databases.github.api_url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("TMBOT_OSV_URL", databases.osv_url)
    return lambda *arguments: tmbot("history", "fetch", *arguments)


def ids(dataset, kind=Kind.VULNERABILITY):
    return sorted(past.id for past in dataset.of_kind(kind))


def test_the_command_writes_a_verified_dataset_that_fits_its_schemas(databases, fetch, repository):
    databases.packages[BY_REPOSITORY] = [osv_record("CVE-2099-0001", fixed=FIX)]
    databases.parents[FIX] = PARENT
    databases.issues = [issue(5)]
    assert fetch("--format", "json").json["added"] == ["CVE-2099-0001", "issue-5"]
    folder = repository.path / ".tmbot/history"
    assert load_local_dataset(folder).verified
    episode = json.loads((folder / "episodes.jsonl").read_text())
    assert (episode["episode_id"], episode["month"]) == ("unpacker-cve-2099-0001", "2024-03")
    assert (episode["fix_commit"], episode["parent_sha"]) == (FIX, PARENT)
    assert episode["controls"][0]["close_reason"] == "not_planned"
    for file in ("sources.json", "episodes.jsonl", "manifest.json"):
        (data,) = parse_json_values((folder / file).read_text(), file)
        assert not list(violations(data, f"history-{file.partition('.')[0]}"))


def test_a_repository_with_capitals_in_its_name_gets_osvs_records_under_both_spellings(databases):
    spelled = "https://github.com/Example-Org/Unpacker"
    databases.packages["GIT", spelled] = [osv_record("PYSEC-2099-1")]
    databases.packages["GIT", spelled.lower()] = [osv_record("CVE-2099-0002", fixed=FIX)]
    dataset = fetch_dataset(databases.sources(repository_url=spelled))
    assert ids(dataset) == ["CVE-2099-0001", "CVE-2099-0002", "PYSEC-2099-1"]


def test_a_query_that_osv_gets_no_further_with_is_not_taken_as_finished(databases):
    with serve(lambda request: Reply({"next_page_token": "the-same"})) as url:
        assert "OSV timed out" in fetch_dataset(databases.sources(osv_url=url)).incomplete


def test_a_second_fetch_asks_less_and_changes_no_byte(databases, fetch, repository):
    databases.records = [osv_record("GHSA-0001-aaaa-bbbb", fixed=FIX)]
    databases.parents[FIX] = PARENT
    databases.issues = [issue(5)]
    fetch()
    manifest = repository.path / ".tmbot/history/manifest.json"
    manifest.write_text(manifest.read_text().replace('"fetched_at": "2', '"fetched_at": "1'))
    before = files_of(repository.path / ".tmbot")
    assert PARENT.encode() in before["history/episodes.jsonl"]
    databases.github.requests.clear()
    assert "No report was added" in fetch().out
    assert files_of(repository.path / ".tmbot") == before
    assert len(databases.github.requests) == 2


def test_an_outage_costs_nothing_that_the_next_fetch_cannot_add(databases, fetch, repository):
    databases.publish(osv_record("CVE-2099-0003", fixed=FIX))
    databases.records = [osv_record("GHSA-0002-aaaa-bbbb", fixed=FIX)]
    fetch()
    databases.advisories.append(github_advisory(2))
    databases.osv_is_down = True
    run = fetch("--format", "json")
    assert (run.code, run.json["added"], run.json["removed"]) == (3, ["GHSA-0002-aaaa-bbbb"], [])
    assert "--no-osv" in run.err
    assert fetch("--no-osv").code == 0
    databases.osv_is_down = False
    assert fetch().code == 0
    episodes = (repository.path / ".tmbot/history/episodes.jsonl").read_text().splitlines()
    assert [FIX in line for line in episodes if "GHSA-0002" in line or "CVE-2099-0003" in line] == [True] * 2


def test_a_withdrawn_advisory_is_removed_with_its_files_and_controls(databases, fetch, repository):
    databases.advisories.append(github_advisory(2, month="2024-05"))
    databases.packages["PyPI", "unpacker"] = [osv_record("PYSEC-2099-1")]
    databases.issues = [issue(5, month="2024-05")]
    repository.write({".github/tmbot.yml": "history:\n  packages: [pip:unpacker]\n"})
    assert fetch("--format", "json").json["vulnerabilities"] == 3
    databases.advisories.pop()
    databases.packages["PyPI", "unpacker"][0]["withdrawn"] = "2024-06-01T00:00:00Z"
    assert sorted(fetch("--format", "json").json["removed"]) == [
        "GHSA-0002-aaaa-bbbb",
        "PYSEC-2099-1",
        "issue-5",
    ]
    assert list(files_of(repository.path / ".tmbot/history/reports")) == ["CVE-2099-0001.md"]


def test_a_sources_file_gives_ids_and_the_issue_in_which_one_was_first_reported(databases, fetch, repository):
    databases.records = [osv_record("GO-2099-0002", "CVE-2099-0002")]
    databases.issues = [issue(9, month="2023-11")]
    wanted = [{"id": "CVE-2099-0002", "report_url": f"{REPOSITORY}/issues/9"}, {"id": "CVE-2099-0404"}]
    repository.write({".tmbot/history/sources.json": json.dumps({"repo": REPOSITORY, "vulns": wanted})})
    assert "OSV has no record of CVE-2099-0404" in fetch().out
    first, _ = load_local_dataset(repository.path / ".tmbot/history").reports  # and it is no control
    assert (first.id, first.report.title, first.month) == ("CVE-2099-0002", "Issue 9", "2023-11")


def test_a_folder_that_is_no_dataset_is_not_written_to(fetch, repository):
    repository.write({"src/main.c": ""})
    assert fetch("--history", "src").code == 2
    assert list(files_of(repository.path / "src")) == ["main.c"]


def test_it_pages_and_waits_out_a_rate_limit(databases):
    databases.advisories = [github_advisory(number) for number in range(130)]
    databases.packages["PyPI", "unpacker"] = [osv_record(f"PYSEC-2099-{number}") for number in range(3)]
    databases.github.inject(primary_limit(30), path="security-advisories")
    databases.github.inject(server_error(), path="security-advisories")
    assert len(fetch_dataset(databases.sources(packages=("pypi:unpacker",), commits=False)).reports) == 133
    assert databases.github.waits[0] > 25


def test_unpublished_and_withdrawn_advisories_never_get_in(databases):
    states = ("draft", "triage", "closed", "withdrawn")
    databases.advisories += [github_advisory(7777, state) for state in states]
    dataset = fetch_dataset(databases.sources())
    assert ids(dataset) == ["CVE-2099-0001"]
    asked = [(request.path, request.body) for request in databases.osv_requests]
    assert "7777" not in repr((dataset.reports, dataset.notes, dataset.spec, asked))


def test_a_withdrawn_advisory_that_was_asked_for_by_id_is_accounted_for(databases):
    databases.records = [osv_record("GO-2099-0002", withdrawn="2024-06-01T00:00:00Z")]
    dataset = fetch_dataset(databases.sources(advisories=("GO-2099-0002",)))
    assert "Left out: GO-2099-0002 was withdrawn." in dataset.notes


def test_an_id_that_is_only_an_alias_is_found_past_a_withdrawn_duplicate(databases):
    duplicate = osv_record("GO-2099-0002", "CVE-2099-0002", withdrawn="2024-06-01T00:00:00Z")
    databases.records = [duplicate, osv_record("GO-2099-0003", "CVE-2099-0002")]
    assert "CVE-2099-0002" in ids(fetch_dataset(databases.sources(advisories=("CVE-2099-0002",))))


def test_the_token_may_be_given_as_a_flag(databases, fetch, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert fetch("--token", TOKEN).code == 0
    assert all(TOKEN in str(request.headers) for request in databases.github.requests)


def test_the_token_goes_to_github_alone(databases):
    fetch_dataset(databases.sources(token=TOKEN))
    assert databases.osv_requests
    assert all(TOKEN not in str(request.headers) for request in databases.osv_requests)
    assert all(TOKEN in str(request.headers) for request in databases.github.requests)


@pytest.mark.parametrize("url", [REPOSITORY, "https://git.example.invalid/example-org/unpacker", ""])
def test_a_repository_that_may_be_private_is_not_named_to_osv(databases, url):
    databases.private = True
    with pytest.raises(StageError, match="Name its packages"):
        fetch_dataset(databases.sources(repository_url=url))
    databases.packages["npm", "thing"] = [osv_record("PYSEC-2099-1")]
    assert ids(fetch_dataset(databases.sources(repository_url=url, packages=("npm:thing",)))) == [
        "PYSEC-2099-1"
    ]
    assert all(b"unpacker" not in request.body for request in databases.osv_requests)


def test_osv_being_down_stops_a_replay_only_if_it_was_asked_for_something_by_name(databases):
    databases.osv_is_down = True
    dataset = fetch_dataset(databases.sources())
    assert ids(dataset) == ["CVE-2099-0001"]
    assert "advisories may be missing" in dataset.incomplete
    assert not dataset.unanswered
    assert "503" in fetch_dataset(databases.sources(advisories=("CVE-2099-0002",))).unanswered


def test_controls_are_rejected_issues_of_the_same_month_and_never_duplicates_or_questions(databases):
    databases.advisories += [github_advisory(2), github_advisory(3, month="2024-06")]
    databases.issues = [
        issue(1),
        issue(2, "Won't Fix", reason="completed"),
        issue(3, reason="completed"),
        issue(4, "invalid", reason="duplicate"),
        issue(5, "status: duplicate"),
        issue(6, "kind/question"),
        issue(7, title="[Question] Is this safe?"),
        issue(8, pull_request={"url": None, "diff_url": None, "html_url": None, "patch_url": None}),
        issue(9, body="This is CVE-2099-0001."),
        issue(10, month="2024-04"),
        issue(11, "invalid", state="open"),
    ]
    dataset = fetch_dataset(databases.sources())
    assert ids(dataset, Kind.CONTROL) == ["issue-1", "issue-2"]
    assert dataset.reports[-1].episodes == ("unpacker-cve-2099-0001", "unpacker-ghsa-0002-aaaa-bbbb")


def test_a_busy_tracker_is_searched_month_by_month(databases):
    databases.advisories.append(github_advisory(2, month="2024-06"))
    databases.issues = [issue(n, month="2024-04") for n in range(300)] + [
        issue(n, month="2024-06") for n in (901, 902)
    ]
    assert ids(fetch_dataset(databases.sources(controls=1)), Kind.CONTROL) == ["issue-901"]
    assert sum("/search" in request.path for request in databases.github.requests) == 6


def test_without_permission_to_search_the_advisories_are_still_fetched(databases):
    databases.github.inject(Fault(refusal(403, "Resource not accessible by integration")), path="/search")
    dataset = fetch_dataset(databases.sources())
    assert (ids(dataset), dataset.searched_months) == (["CVE-2099-0001"], ())
    assert "issues: read" in dataset.notes[0]


def test_the_limit_takes_the_newest(databases):
    databases.advisories += [github_advisory(2, month="2025-01"), github_advisory(3, month="2023-01")]
    assert ids(fetch_dataset(databases.sources(limit=1))) == ["GHSA-0002-aaaa-bbbb"]


def test_imported_reports_their_text_and_rulings_are_kept(databases):
    own = PastReport("CVE-2099-0001", Kind.VULNERABILITY, Report("Ours", "Raw."), source="file:reports.jsonl")
    known = Dataset(
        (own, replace(own, id="local-1")), "here", rulings=(StoredRuling("local-1", disposition="VALID"),)
    )
    dataset = fetch_dataset(databases.sources(), known=known)
    assert {past.id: past.report.title for past in dataset.reports} == {
        "CVE-2099-0001": "Ours",
        "local-1": "Ours",
    }
    assert "rulings.json" in dataset_files(dataset)


def test_an_advisory_that_is_edited_and_given_a_cve_id_is_the_same_report(databases):
    databases.advisories = [github_advisory(1)]
    known = fetch_dataset(databases.sources())
    databases.advisories = [github_advisory(1, cve_id="CVE-2099-0001", description="Short.")]
    (past,) = fetch_dataset(databases.sources(), known=known).reports
    assert (past.id, past.report.body, past.episode) == ("CVE-2099-0001", "Short.", known.reports[0].episode)
