import re
import shutil
import subprocess
import zipfile
from datetime import date, timedelta
from pathlib import Path
from xml.dom import minidom

import pytest

from tests.holdout.examples import edited, load, save
from tests.holdout.parties import ORIGIN, TRIAGER, Holdout
from tests.holdout.sheets import TODAY, declarations, filled, reports_in, rows_of
from tests.support.advisories import flat_report, write_lines
from tmbot.base.data import Data
from tmbot.base.schemas import violations
from tmbot.base.shapes import Value
from tmbot.holdout.answered_sheet import LABEL
from tmbot.model.vocabulary import Disposition

HEAP, BOMB, FORMULA = "Heap overflow in inflate", "Small input, huge output", "Crash in the démo"
REPORTS = [
    flat_report("CVE-2026-1001", "Fixed as CVE-2026-1001.") | {"title": HEAP},
    flat_report("issue-7", "It expands; a lot,\n- really") | {"title": BOMB, "outcome": "rejected"},
    flat_report("issue-8", '=1+1\n@SUM(A1) "quoted"') | {"title": FORMULA, "outcome": "rejected"},
]
FIRST = {HEAP: "valid", BOMB: ("Property disclaimed", "See §1.12"), FORMULA: "unsupported component"}
SECOND = FIRST | {HEAP: "VALID.", FORMULA: ("hardening", "It ships")}
SETTLED = {FORMULA: ("out of model - unsupported-component", "Demos are excluded")}
ORGANIZERS_PART = {
    "sampling_frame.population": "Made-up reports",
    "sampling_frame.selection_method": "All of them",
    "sampling_frame.inclusion_criteria": ["Any"],
    "sampling_frame.exclusion_criteria": ["None"],
    "cases.0.framework_group": "C library",
    "cases.0.license_spdx": "Zlib",
    "cases.0.sampling_reason": "The only one",
}
A, B, ADJUDICATOR = (Path("sheets", f"{seat}.xlsx") for seat in ("reviewer-a", "reviewer-b", "adjudicator"))
TEMPLATE = Path("template.json")
SERIAL = str((TODAY - date(1899, 12, 30)).days)


@pytest.fixture
def inbox(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project.commit({"LICENSE": "Made up."})
    write_lines(project.path / ".tmbot/history/reports.jsonl", REPORTS)


@pytest.fixture
def merge(tmbot, project, inbox):
    """The sheets are handed out. Merges the two reviewers' answers, with any further sheets or flags."""
    save(TEMPLATE, edited(tmbot("holdout", "template", "--from", project.path).json, ORGANIZERS_PART))
    assert tmbot("holdout", "sheets", TEMPLATE).code == 0

    def run(*more, first=FIRST, second=SECOND, **saved):
        sheets = filled(A, "A", first, **saved), filled(B, "B", second)
        return tmbot("holdout", "merge", TEMPLATE, *sheets, *more)

    return run


def settle(answers=SETTLED):
    return filled(ADJUDICATOR.with_suffix(".csv"), "C", answers)


def labels_by_title(seat, key="labels"):
    [case] = load(Path("labels.json"))["cases"]
    return {
        each["title"]: case[seat][key][each["id"]]
        for each in case["reports"]
        if each["id"] in case[seat][key]
    }


def test_a_template_holds_the_reports_and_nothing_of_how_they_ended(tmbot, project, inbox):
    run = tmbot("holdout", "template", "--from", project.path)
    [case] = run.json["cases"]
    commit = project.git("rev-parse", "HEAD")
    assert (case["repository"], case["commit"]) == (ORIGIN, commit)
    assert case["license_evidence_url"] == f"{ORIGIN}/blob/{commit}/LICENSE"
    assert {report["title"] for report in case["reports"]} == {HEAP, BOMB, FORMULA}
    assert not re.search("CVE-2026|issue-|rejected|vulnerability", run.out)
    assert "3 reports in 1 case; 3 can count towards a headline" in run.err
    assert not list(violations(Data("", run.json), "holdout-labels"))


def test_reports_are_a_repositorys_own_only_if_they_are_its_dataset(tmbot, project, inbox):
    elsewhere = write_lines(project.path / "vendor/reports.jsonl", REPORTS)
    for reports, repository in ((project.path / ".tmbot/history", ORIGIN), (elsewhere, "")):
        assert tmbot("holdout", "template", "--from", reports).json["cases"][0]["repository"] == repository


def test_the_seed_alone_decides_the_order(tmbot, tmp_path):
    def order(reports, *flags):
        write_lines(tmp_path / "reports.jsonl", reports)
        run = tmbot("holdout", "template", "--from", tmp_path / "reports.jsonl", *flags)
        return [report["body"] for report in run.json["cases"][0]["reports"]]

    reports = [flat_report(f"issue-{number}", f"Text {number}") for number in range(10, 30)]
    assert order(reports) == order(reports[::-1]) != order(reports, "--seed", 1)
    assert order(reports) != sorted(order(reports))


def test_it_says_at_once_which_cases_cannot_count_and_what_was_left_out(tmbot, project, inbox, tmp_path):
    (tmp_path / "free").mkdir()
    (tmp_path / "free/THREAT_MODEL.md").write_text("# Threat model\n\n## Out of scope\n\n- Timing attacks.\n")
    (tmp_path / "none").mkdir()
    write_lines(tmp_path / "twice.jsonl", [*REPORTS, REPORTS[1] | {"id": "issue-9"}])
    pairs = [("--from", "twice.jsonl", "--model", target) for target in (ORIGIN, "free", "none")]
    said = tmbot("holdout", "template", *(word for pair in pairs for word in pair)).err
    assert "9 reports in 3 cases; 3 can count" in said
    assert "case-2: It cannot count towards a headline: THREAT_MODEL.md is a free-form model." in said
    assert "case-3: It cannot count towards a headline: no threat model" in said
    assert "case-1: Left out 1 report with the text of another: issue-9." in said
    assert "name one with --model" in tmbot("holdout", "template", "--from", "twice.jsonl").err


def test_reports_need_no_outcome(tmbot, tmp_path):
    write_lines(
        tmp_path / "inbox/new.jsonl", [{"id": "1", "title": HEAP}, {"id": "2", "title": BOMB, "body": "Big"}]
    )
    for source in ("inbox", "inbox/new.jsonl"):
        [case] = tmbot("holdout", "template", "--from", tmp_path / source).json["cases"]
        assert {report["body"] for report in case["reports"]} == {HEAP, "Big"}


@pytest.mark.parametrize(("typed", "label"), [("Gap", "MODEL-GAP"), ("non-finding", "KNOWN-NON-FINDING")])
def test_a_word_that_only_one_disposition_has_will_do(typed, label):
    assert Value.of(Data("", typed)).read(LABEL, None) == label


def test_a_hundred_blank_labels_are_one_line(tmbot, project, tmp_path):
    write_lines(tmp_path / "many.jsonl", [flat_report(f"issue-{each}", f"Text {each}") for each in range(50)])
    file = tmp_path / "template.json"
    tmbot("holdout", "template", "--from", tmp_path / "many.jsonl", "--model", project.path, "--out", file)
    [line] = [line for line in tmbot("holdout", "review", file).out.splitlines() if ".labels.r-" in line]
    assert "The same for 149 more" in line
    assert len(tmbot("holdout", "review", file, "--format", "json").json["breaches"]) > 150


def test_a_sheet_has_the_reports_the_questions_once_and_the_dispositions(merge):
    rows = rows_of(A)
    assert set(reports_in(A)) == {HEAP, BOMB, FORMULA}
    assert [row["id"] for row in rows if row["id"] and not row["case"]] == ["sheet", *declarations("")]
    assert all(any(row["text"].startswith(f"{label} – ") for row in rows) for label in Disposition)
    assert not any(row["answer"] or row["reason"] for row in rows)
    worksheet = zipfile.ZipFile(A).read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in worksheet
    heights = dict(zip((row["id"] for row in rows), re.findall(r' ht="(\d+)"', worksheet), strict=True))
    assert int(heights[reports_in(A)[BOMB]]) > 3 * int(heights["name"])


def test_a_sheet_shows_no_label_that_the_manifest_has(tmbot, merge):
    merge()
    assert merge(settle()).code == 0
    tmbot("holdout", "sheets", "labels.json", "--out", "again")
    assert rows_of(Path("again", B.name)) == rows_of(B)


def test_a_long_report_is_whole(tmbot, project, tmp_path):
    words = [f"word{number}" for number in range(9000)]
    write_lines(tmp_path / "long.jsonl", [flat_report("issue-1", " ".join(words))])
    file = tmp_path / "template.json"
    tmbot("holdout", "template", "--from", tmp_path / "long.jsonl", "--model", project.path, "--out", file)
    tmbot("holdout", "sheets", file, "--out", tmp_path)
    assert re.findall(r"word\d+", " ".join(row["text"] for row in rows_of(tmp_path / A.name))) == words


def test_from_the_sheets_to_a_headline(tmbot, merge, sigstore, github):
    waiting = merge()
    assert (waiting.code, "disagree on 1 of 3" in waiting.out, Path("labels.json").exists()) == (
        0,
        True,
        False,
    )
    [dispute] = [row for row in rows_of(ADJUDICATOR.with_suffix(".csv")) if row["id"] and row["case"]]
    assert (dispute["text"].startswith(FORMULA), dispute["reviewerb"]) == (
        True,
        "VALID-HARDENING\n\nIt ships",
    )
    settle()
    assert tmbot("holdout", "merge", TEMPLATE, "sheets").code == 0
    assert labels_by_title("annotator_b")[FORMULA] == Disposition.VALID_HARDENING
    assert labels_by_title("annotator_b", "labels_as_written")[HEAP] == "VALID."
    assert labels_by_title("consensus") == labels_by_title("annotator_a")
    assert labels_by_title("consensus", "reasons") == {FORMULA: "Demos are excluded"}
    assert not list(violations(Data("", load(Path("labels.json"))), "holdout-labels"))
    assert tmbot("holdout", "review", "labels.json", "--blind-copy", "cases.json").code == 0
    assert tmbot("holdout", "predict", "cases.json", "--triage-command", TRIAGER).code == 0
    result = Holdout(
        tmbot, sigstore, Path("labels.json").resolve(), Path("predictions.json")
    ).sign_and_evaluate()
    assert (result.json["status"], result.json["supported_aggregate"]["accuracy"]) == ("pass", 1)


def test_without_a_disagreement_the_adjudicator_only_declares(merge):
    assert "for their declarations" in merge(second=FIRST).out
    assert merge(settle({}), second=FIRST).code == 0
    assert labels_by_title("consensus") == labels_by_title("annotator_b")


def test_a_blind_copy_can_be_made_before_labelling(tmbot, merge, sigstore, github):
    tmbot("holdout", "review", TEMPLATE, "--blind-copy", "cases.json")
    tmbot("holdout", "sheets", TEMPLATE, "--out", "again", "--blind-copy", "same.json")
    assert load(Path("cases.json")) == load(Path("same.json"))
    assert not list(violations(Data("", load(Path("cases.json"))), "holdout-cases"))
    assert tmbot("holdout", "predict", "cases.json", "--triage-command", TRIAGER).code == 0
    merge()
    merge(settle())
    holdout = Holdout(tmbot, sigstore, Path("labels.json").resolve(), Path("predictions.json"))
    assert "do not say which labels" in holdout.attest(holdout.predictions, sigstore.job).err
    assert any("copied before labelling" in caveat for caveat in holdout.sign_and_evaluate().json["caveats"])


@pytest.mark.parametrize(
    "saved", [{"separator": ";", "encoding": "cp1252"}, {"separator": "\t", "encoding": "utf-16"}]
)
def test_the_way_that_a_sheet_was_saved_changes_nothing(merge, saved):
    merge()
    assert merge(settle(), **saved).code == 0
    assert labels_by_title("annotator_a", "reasons") == {BOMB: "See §1.12"}


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", SERIAL]
)
def test_a_date_may_come_back_in_the_order_of_any_country(merge, form):
    merge()
    assert merge(settle(), first=FIRST | {"finished": TODAY.strftime(form)}).code == 0
    assert load(Path("labels.json"))["cases"][0]["annotator_a"]["labels_frozen_at"] == str(TODAY)


def test_a_date_that_could_be_two_days_is_asked_about(tmbot, merge):
    save(TEMPLATE, edited(load(TEMPLATE), {"cases.0.frozen_at": "2020-01-01"}))
    assert "could be 2020-03-04 or 2020-04-03" in merge(first=FIRST | {"finished": "03/04/2020"}).err


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({HEAP: ""}, "is missing"),
        ({HEAP: "valid?"}, 'must be one of the dispositions, found "valid?"'),
        ({HEAP: "invalid"}, 'found "invalid"'),
        ({HEAP: "not valid"}, 'found "not valid"'),
        ({HEAP: "VALID / MODEL-GAP"}, "must be one of the dispositions"),
        ({HEAP: "out of model"}, "Say which of the five"),
        ({"": "VALID"}, "stands where nothing is asked"),
        ({"conflicts": ""}, "`conflicts` is missing"),
        ({"contributor": "yes"}, "Nobody who has worked on tmbot"),
        ({"alone": "no"}, "must label alone"),
        ({"unseen": "maybe"}, "must be yes or no"),
        ({"organization": "example org a."}, "also the organization of reviewer-a"),
        ({"finished": str(TODAY + timedelta(days=3))}, "between the freeze"),
    ],
)
def test_an_unclear_or_disqualifying_answer_is_refused_at_its_row(merge, answers, message):
    run = merge(second=SECOND | answers)
    assert (run.code, message in run.err) == (2, True), run.err
    assert re.search(r"reviewer-b\.csv:\d+", run.err)


@pytest.mark.parametrize(
    ("answers", "message"),
    [({FORMULA: "VALID"}, "your reason"), (SETTLED | {"name": "made-up a"}, "also the name of reviewer-a")],
)
def test_the_adjudicator_gives_reasons_and_is_neither_reviewer(merge, answers, message):
    merge()
    assert message in merge(settle(answers)).err


def test_labels_cannot_change_under_the_adjudicator(merge):
    merge()
    assert "have changed since" in merge(settle(), second=SECOND | {FORMULA: "VALID"}).err


def test_a_sheet_fits_only_its_cases_and_its_seat(tmbot, merge):
    assert "has no answers yet" in tmbot("holdout", "merge", TEMPLATE, "sheets").err
    mine, copy = filled(A, "A", FIRST), filled(A, "B", SECOND, out=Path("copy.csv"))
    assert "is also the sheet of reviewer-a" in tmbot("holdout", "merge", TEMPLATE, mine, copy).err
    save(TEMPLATE, edited(load(TEMPLATE), {"cases.0.commit": "a" * 40}))
    assert "made from other cases" in merge().err


def test_the_organizers_blanks_are_named_early_and_stop_the_manifest(merge):
    save(TEMPLATE, edited(load(TEMPLATE), {"cases.0.license_spdx": ""}))
    assert "license_spdx" in merge().out
    run = merge(settle())
    assert (run.code, "template.json:" in run.err, Path("labels.json").exists()) == (2, True, False)


def test_no_answer_is_ever_overwritten(tmbot, merge):
    merge()
    settled = settle()
    merge(settled)
    before = {file: file.read_bytes() for file in (Path("labels.json"), *Path("sheets").iterdir())}
    assert "has answers already" in merge().err
    assert "already exists" in merge(settled).err
    assert "already exists" in tmbot("holdout", "sheets", TEMPLATE).err
    assert before == {file: file.read_bytes() for file in before}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_round_trip_through_libreoffice(tmbot, merge, tmp_path):
    def saved_as(form, folder, *files):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", folder, *files]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return [Path(folder, file.name).with_suffix(f".{form.partition(':')[0]}") for file in files]

    def typed_in(flat, who, answers):
        """Into LibreOffice's own flat XML, which it then saves as it would for a person."""
        document, ids = minidom.parse(str(flat)), reports_in(A)
        given = {ids.get(key, key): answer for key, answer in (declarations(who) | answers).items()}
        for row in document.getElementsByTagName("table:table-row"):
            name, *cells = row.getElementsByTagName("table:table-cell")
            paragraphs = name.getElementsByTagName("text:p")
            if answer := paragraphs and given.get(paragraphs[0].firstChild.data):
                cell = row.insertBefore(document.createElement("table:table-cell"), cells[2])
                typed = document.createTextNode(answer if isinstance(answer, str) else answer[0])
                cell.appendChild(document.createElement("text:p")).appendChild(typed)
        flat.write_bytes(document.toxml("utf-8"))
        return flat

    first, second = saved_as("fods", "open", A, B)
    assert "table:formula" not in first.read_text()
    [first] = saved_as("ods", "back", typed_in(first, "A", FIRST))
    [second] = saved_as("csv:Text - txt - csv (StarCalc):59,34,1", "back", typed_in(second, "B", SECOND))
    assert [row["text"] for row in rows_of(first)] == [row["text"] for row in rows_of(A)]
    assert tmbot("holdout", "merge", TEMPLATE, second, first).code == 0
    [third] = saved_as("xlsx", "settled", filled(Path("back", ADJUDICATOR.name), "C", SETTLED))
    assert tmbot("holdout", "merge", TEMPLATE, first, second, third).code == 0
    assert labels_by_title("annotator_a", "labels_as_written")[BOMB] == "Property disclaimed"
    assert labels_by_title("consensus")[FORMULA] == Disposition.UNSUPPORTED_COMPONENT
