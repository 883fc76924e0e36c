"""`(documented, FILE, "words")` is held to the file. The project is model-written."""

import pytest

from tests.support.drift import MODEL, findings_of, write_folder
from tests.support.llm import citing, fake_llm
from tests.support.repository import FIXTURES
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.model.reading import read_model
from tmbot.triage.gate import CloseStatus, gate

README = """\
# Kiln

Kiln is *unsafe* on [shared
hosts](docs/hosts.md), and it doesn't limit how much memory an image takes. 它不限制内存的使用。
"""
FILES = {"README.md": README, "kiln.py": "# It never\n# opens a socket.\n", "docs/faq.rst": "Ask us.\n"}
CLAIM = "No protection from denial of service."
REPORT = "Denial of service\n\nA crafted image causes a denial of service through memory exhaustion.\n"
PAST = '{"id": "A-1", "outcome": "vulnerability", "title": "Denial of service", "body": "Denial of service."}'
INVENTED = '*(documented, README.md, "Kiln does not resist floods")*'


def project(folder, body, files=FILES):
    text = f"# Threat model\n\n## Security properties not provided\n\n{body}\n"
    return write_folder(folder, {**files, MODEL: text})


def statuses(folder):
    model = read_model(FolderTree(folder), MODEL)
    return [gate(model, claim) for claim in model.claims if claim.closes]


def messages(place, path=MODEL):
    return [finding.message for finding in findings_of(place, path) if finding.rule == "CITE.documented"]


@pytest.mark.parametrize(
    "source",
    [
        'README.md, "kiln is unsafe on shared hosts"',
        "`README.md` §“Kiln”: “it doesn’t limit … an image takes”",
        'README, "[Kiln] doesn\'t limit how much memory"',
        'README.md, "不限制内存"',
        '`kiln.py:1`, "never opens a socket"; faq.rst "Ask us"',
        'README.md; the mailing list, "not in any file"',
        'README.md and https://example.invalid/a.md "not in any file"',
        '`kiln.py` `run`, `"%s is code"`',
    ],
)
def test_words_that_are_there_or_are_credited_to_no_file_close(tmp_path, source):
    project(tmp_path, f"- {CLAIM} *(documented, {source})*")
    assert (messages(tmp_path), statuses(tmp_path)) == ([], [CloseStatus.CLOSED])


@pytest.mark.parametrize(
    "tags",
    [
        INVENTED,
        '[documented: README "Kiln does not resist floods"]',
        '*(documented, README.md, "safe on shared hosts")*',
        '*(documented, README.md, "an image takes ... Kiln is unsafe")*',
        '*(documented, README.md "Kiln"; kiln.py "shared hosts")*',
        '*(documented, README.md "Kiln"; docs/floods.md "Floods")*',
        f'*(documented, {MODEL}, "Kiln does not resist floods")*',
        f"*(documented, README.md)* {INVENTED}",
    ],
)
def test_words_that_are_not_there_are_a_finding_and_only_escalate(tmp_path, tags):
    project(tmp_path, f"- {CLAIM} {tags}\n- No protection from timing attacks. *(documented, README.md)*")
    assert len(messages(tmp_path)) == 1
    assert statuses(tmp_path) == [CloseStatus.ESCALATED, CloseStatus.CLOSED]


@pytest.mark.parametrize("before", ["", "*(documented, README.md)* "])
def test_a_list_that_has_its_tag_from_a_lead_in_escalates(tmp_path, before):
    project(tmp_path, f"These are not provided {before}{INVENTED}:\n\n- {CLAIM}\n- No constant time.")
    assert set(statuses(tmp_path)) == {CloseStatus.ESCALATED}


def test_a_file_beside_the_model_is_checked_without_source_and_a_missing_one_is_not(tmp_path):
    body = f'- {CLAIM} {INVENTED}\n- No constant time. *(documented, kiln.py, "it varies")*'
    project(tmp_path, body, {"README.md": README})
    assert messages(tmp_path) == [
        '"Kiln does not resist floods" is credited to `README.md`, which does not have it.'
    ]


def test_it_is_an_error_in_the_spec_dialect_and_no_other_projects_readme_counts():
    files = {name: text.encode() for name, text in FILES.items()}
    golden = (FIXTURES / "zlib/threat-model.md").read_bytes()
    assert messages(EditedTree(None, files | {"samples/model.md": golden}), "samples/model.md") == []
    tree = EditedTree(None, {MODEL: golden, "zlib.h": b"int inflate();\n"})
    assert {one.severity for one in findings_of(tree) if one.rule == "CITE.documented"} == {"error"}


def test_no_reader_closes_with_it_in_triage_or_the_replay(tmbot, tmp_path):
    folder = project(tmp_path / "kiln", f"- {CLAIM} {INVENTED}")
    write_folder(folder, {"report.txt": REPORT, ".tmbot/history/reports.jsonl": PAST})

    def outcomes():
        with fake_llm(citing("denial of service")) as llm:
            for flags in ([], ["--triager", "llm", *llm.flags]):
                triaged = tmbot(
                    "triage", folder / "report.txt", "--model", folder, "--format", "json", *flags
                )
                run = tmbot("run", folder, "--out", tmp_path / "out", "--format", "json", *flags)
                yield triaged.json["status"], run.json["history"]["results"][0]["status"]

    assert set(outcomes()) == {("escalated", "escalated")}
    assert "is credited to `README.md`" in " ".join(
        tmbot("triage", folder / "report.txt", "--model", folder).out.split()
    )
    (folder / "README.md").write_text("Kiln does not resist floods.\n")
    assert set(outcomes()) == {("closed", "closed")}


def test_a_change_that_only_supplies_the_words_answers_for_what_then_closes(
    tmbot, repository, tmp_path_factory
):
    project(repository.path, f"- {CLAIM} {INVENTED}")
    repository.commit({".tmbot/history/reports.jsonl": PAST})
    repository.commit({"README.md": "Kiln does not resist floods.\n"})
    out = tmp_path_factory.mktemp("out")
    run = tmbot("run", repository.path, "--base", "HEAD~1", "--out", out, "--format", "json")
    assert (run.code, run.json["change"]["needs_review"]) == (1, True)
