import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.advisories import cve_record, flat_report, github_advisory, osv_record, write_lines
from tmbot.base.errors import InputError
from tmbot.base.git import Git
from tmbot.base.tree import EditedTree, GitTree
from tmbot.history.dataset import Dataset, PastReport, tidy_report
from tmbot.history.kind import Kind
from tmbot.history.loading import load_dataset, load_local_dataset
from tmbot.history.merging import merge_aliases
from tmbot.history.storing import dataset_files
from tmbot.triage.reading import Report

REPORTS = [flat_report("real", "It’s broken.", date="2024-03-05"), flat_report("noise", "Slow.", "rejected")]


def load(files):
    encoded = {
        name: data if isinstance(data, bytes) else json.dumps(data).encode() for name, data in files.items()
    }
    return load_dataset(
        EditedTree(None, {f"history/{name}": data for name, data in encoded.items()}), "history"
    )


@pytest.fixture
def stored():
    return dataset_files(load({"reports.jsonl": REPORTS}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_flat_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    lines = "\r\n\r\n".join(json.dumps(report, ensure_ascii=False) for report in REPORTS)
    (tmp_path / "reports.jsonl").write_bytes(lines.replace('"rejected"', '"Rejected "').encode(encoding))
    for path in (tmp_path, tmp_path / "reports.jsonl"):
        assert [
            (past.id, past.kind, past.report.body, past.date) for past in load_local_dataset(path).reports
        ] == [
            ("real", Kind.VULNERABILITY, "It’s broken.", "2024-03-05"),
            ("noise", Kind.CONTROL, "Slow.", ""),
        ]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (flat_report("real", "Again."), "the id `real` is used twice"),
        (flat_report("b", "Text.", "vulnerabilty"), "Did you mean vulnerability"),
        ({"id": "b", "title": "No outcome"}, "`outcome` is missing"),
        ("words", "expected keys and values"),
    ],
)
def test_a_bad_line_is_named(tmp_path, second, message):
    with pytest.raises(InputError, match=f"inbox.jsonl:2: .*{message}"):
        load_local_dataset(write_lines(tmp_path / "inbox.jsonl", [REPORTS[0], second]))


def test_records_that_share_an_alias_are_one_report_under_the_cve_id():
    (past,) = load(
        {
            "a.json": github_advisory(1),
            "b.json": cve_record("CVE-2099-0001"),
            "deep/c.json": {
                "vulns": [osv_record("GO-2099-1", "CVE-2099-0001", "GHSA-0001-aaaa-bbbb", fixed="f" * 40)]
            },
        }
    ).reports
    assert (past.id, past.aliases) == ("CVE-2099-0001", ("GHSA-0001-aaaa-bbbb", "GO-2099-1"))
    assert (past.date, past.fix_commit, past.report.title) == ("2024-03-10", "f" * 40, "Flaw 1")


def test_related_records_stay_apart():
    records = [osv_record("OSV-1", related=["OSV-2"]), osv_record("OSV-2", upstream=["OSV-1"])]
    assert len(load({"a.json": records}).reports) == 2


def test_what_is_no_vulnerability_is_skipped_with_its_reason():
    dataset = load(
        {
            "a.json": osv_record("OSV-1", withdrawn="2024-05-01T00:00:00Z"),
            "b.json": cve_record("CVE-2099-0002", "REJECTED"),
            "c.json": osv_record("OSV-2", "CVE-2099-0002"),
            "d.json": {"name": "a package"},
            "README.md": b"Notes",
        }
    )
    assert not dataset.reports
    assert [note.partition("since ")[2] for note in dataset.notes] == [
        "it is no report",
        "OSV-1 was withdrawn",
        "CVE-2099-0002 was rejected",
        "it holds no OSV, CVE 5 or GitHub advisory",
    ]


def test_one_database_withdrawing_its_copy_does_not_drop_the_vulnerability():
    copy = osv_record("OSV-1", "CVE-2099-0001", withdrawn="2024-05-01T00:00:00Z")
    (past,) = load({"a.json": copy, "b.json": cve_record("CVE-2099-0001")}).reports
    assert past.report.body == "A flaw in the decoder."


@pytest.mark.parametrize("state", ["draft", "triage", "closed", "something-new"])
def test_an_unpublished_advisory_leaves_no_trace_even_in_its_file_name(state):
    dataset = load({"GHSA-0007-aaaa-bbbb.json": github_advisory(7, state)})
    assert "1 unpublished advisory" in dataset.notes[0]
    assert "0007" not in repr(dataset)
    assert "Flaw" not in repr(dataset)


def test_a_disputed_cve_is_contested():
    assert load({"a.json": cve_record("CVE-2099-0001", tags=["disputed"])}).reports[0].contested


def test_a_broken_advisory_file_is_an_error_rather_than_a_lost_vulnerability():
    with pytest.raises(InputError, match=r"history/a\.json:1: not valid JSON"):
        load({"a.json": b'{"id": '})


def test_a_stored_dataset_is_verified_whatever_git_did_to_its_line_ends(stored):
    assert load(stored).verified
    assert load({name: data.replace(b"\n", b"\r\n") for name, data in stored.items()}).verified


def test_an_edited_or_missing_report_is_refused(stored):
    with pytest.raises(InputError, match=r"reports/real\.md: .*SHA-256"):
        load(stored | {"reports/real.md": b"# Harmless\n"})
    del stored["reports/real.md"]
    with pytest.raises(InputError, match=r"reports/real\.md: there is no such file"):
        load(stored)


def test_a_dataset_is_unverified_without_a_manifest_or_when_an_episode_has_gone(stored):
    emptied = load(stored | {"episodes.jsonl": b""})
    del stored["manifest.json"]
    for dataset in (emptied, load(stored)):
        assert not dataset.verified
        assert "unverified" in dataset.notes[0]


def test_a_report_added_to_the_flat_file_of_a_dataset_folder_counts(stored):
    dataset = load(stored | {"reports.jsonl": [*REPORTS, flat_report("later", "New.")]})
    assert [past.id for past in dataset.reports] == ["real", "noise", "later"]


def test_a_control_that_episodes_share_is_one_report():
    episodes = [{"episode_id": name, "vuln": {"id": name}, "controls": [{"id": "c"}]} for name in "ab"]
    (control,) = load({"episodes.jsonl": episodes}).of_kind(Kind.CONTROL)
    assert control.episodes == ("a", "b")


@pytest.mark.parametrize(
    ("vulnerability", "message"),
    [
        ({"id": "a"}, "used twice"),
        ({"id": "b", "report_file": "../../secret"}, "inside the dataset's folder"),
        ({"id": "b", "ground_truth": "VALLID"}, "Did you mean VALID"),
    ],
)
def test_a_bad_episode_is_refused(vulnerability, message):
    episodes = [{"episode_id": "one", "vuln": {"id": "a"}}, {"episode_id": "two", "vuln": vulnerability}]
    with pytest.raises(InputError, match=message):
        load({"episodes.jsonl": episodes})


def test_a_commit_is_read_with_few_git_processes(repository, monkeypatch):
    files = dataset_files(load({"reports.jsonl": [flat_report(f"r{n}", "Text.") for n in range(50)]}))
    commit = repository.commit({f".tmbot/history/{name}": data for name, data in files.items()})
    calls, run = [], Git.run
    monkeypatch.setattr(Git, "run", lambda *given, **options: calls.append(given) or run(*given, **options))
    dataset = load_dataset(GitTree(Git(repository.path), commit), ".tmbot/history/")
    assert (len(dataset.reports), dataset.verified) == (50, True)
    assert len(calls) <= 6


@given(
    st.dictionaries(
        st.text(st.characters(codec="utf-8"), min_size=1)
        .map(lambda name: name.casefold().strip())
        .filter(bool),
        st.builds(tidy_report, st.text(), st.text()),
        min_size=1,
        max_size=4,
    )
)
def test_any_id_and_text_survive_being_stored(reports):
    files = dataset_files(
        Dataset(tuple(PastReport(n, Kind.VULNERABILITY, r) for n, r in reports.items()), "")
    )
    loaded = load(files)
    assert {past.id: past.report for past in loaded.reports} == reports
    assert dataset_files(loaded) == files


@given(st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=3), max_size=8), st.randoms())
def test_merging_partitions_the_ids_in_any_order(groups, random):
    reports = [PastReport(name, Kind.VULNERABILITY, Report("", name), tuple(rest)) for name, *rest in groups]
    merged = merge_aliases(reports)
    assert sorted(name for past in merged for name in past.ids) == sorted(set().union(*groups))
    assert all(any(past.ids <= whole.ids for whole in merged) for past in reports)
    assert set(merge_aliases(random.sample(reports, len(reports)))) == set(merged)


def test_every_real_advisory_file_is_read_or_skipped_with_a_reason(corpus):
    folder = corpus / "advisory-formats"
    notes = " ".join(load_local_dataset(folder).notes)
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert files
    for file in files:
        assert file.name in notes or all(
            past.report.text for past in load_local_dataset(file).reports or [None]
        )


def in_a_folder(*records):
    return load_dataset(EditedTree(None, {"history/a.json": json.dumps(records).encode()}), "history")


@pytest.mark.parametrize(
    ("record", "is_contested"),
    [
        (osv_record("A-1", details="** DISPUTED ** A crash."), True),
        (osv_record("A-1", summary="[Disputed] A crash"), True),
        (osv_record("A-1", details="A crash in 1.2. NOTE: the vendor disputes this."), True),
        (osv_record("A-1", database_specific={"isDisputed": True}), True),
        (github_advisory(1, summary="Disputed: a crash"), True),
        (cve_record("CVE-2099-1", descriptions=[{"value": "** DISPUTED ** A crash."}]), True),
        (osv_record("A-1", database_specific={"isDisputed": False}), False),
        (osv_record("A-1", details="Disputed payments can be read by anyone."), False),
        (osv_record("A-1", details="A crash. NOTE: the vendor does not dispute this."), False),
        (osv_record("A-1", details="Rejected uploads stay on disk."), False),
        (osv_record("A-1", details="REJECT rules of the firewall are skipped."), False),
        (osv_record("A-1", withdrawn="2999-01-01T00:00:00Z"), False),
        (osv_record("A-1", withdrawn="0001-01-01T00:00:00Z"), False),
    ],
)
def test_a_dispute_is_seen_however_it_is_marked(record, is_contested):
    assert [past.contested for past in in_a_folder(record).reports] == [is_contested]


@pytest.mark.parametrize(
    "record",
    [
        osv_record("A-1", details="** REJECT ** DO NOT USE THIS CANDIDATE NUMBER."),
        osv_record("A-1", details="Rejected reason: it is no vulnerability."),
        osv_record("A-1", database_specific={"vulnStatus": "Rejected"}),
        github_advisory(1, description="** REJECT ** A duplicate."),
    ],
)
def test_a_rejected_record_is_skipped_however_it_is_marked(record):
    dataset = in_a_folder(record)
    assert not dataset.reports
    assert dataset.notes[0].endswith("was rejected")


def test_one_odd_record_costs_only_itself():
    odd = [
        osv_record("A-1", None, "CVE-2099-1"),
        osv_record("A-2", details={}),
        osv_record("A-3", affected=7),
        None,
    ]
    dataset = in_a_folder(*odd, osv_record("A-4"))
    assert [past.id for past in dataset.reports] == ["CVE-2099-1", "A-3", "A-4"]
    assert "A-2 cannot be read: `details` must be text" in dataset.notes[0]


@given(
    st.sampled_from([osv_record("A-1", fixed="f" * 40), cve_record("CVE-2099-1"), github_advisory(1)]),
    st.data(),
)
def test_no_value_in_one_record_stops_the_others(record, data):
    record = holder = json.loads(json.dumps(record))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, True, 7, "", "x", [], [None], [[]], {}, {"a": {}}]))
    assert "B-2" in [past.id for past in in_a_folder(record, osv_record("B-2")).reports]
