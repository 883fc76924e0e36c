import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.drafting import GOLDEN, SOURCE
from tmbot.authoring.drafting import Assignment, Drafter
from tmbot.authoring.drafting.offline import ShortGenerator
from tmbot.base.finding import Severity
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import Basis, ClaimKind

POLICY = """\
# Security

## Reporting

Write to the maintainers.

## Security guarantees

- Decoding never writes outside the buffer (for any `size` > 0).

## Out of scope

- Slow decoding of large images, unless the header lies about the size.
"""
README = (
    "# Widget\n\nWidget is a library that decodes images.\n\n## {}\n\n{}\n\n## Use\n\nPlugins are trusted.\n"
)
MUSING = (
    "We have thought long about how the pieces fit together, and this is where we will write it down. " * 3
)


def short_draft(files):
    tree = EditedTree(None, {path: text.encode() for path, text in files.items()})
    draft = Drafter(ShortGenerator()).draft(Assignment(tree, "widget"))
    assert list(draft.files) == ["threat-model.md"]
    assert draft.model.text.count("\n") <= 120
    assert [bool(one.proposed_answer) and not one.answered for one in draft.model.questions] == [True] * 5
    assert [one.message for one in draft.validation.findings if one.severity is not Severity.NOTE] == []
    assert draft.closing == []
    return draft.model


def kind_of(model, words):
    [claim] = [one for one in model.claims if words in one.text]
    return claim.kind, claim.provenance.basis


@pytest.mark.parametrize("files", [SOURCE, {"README": "Hello."}, {"main.rb": "puts 1"}])
def test_its_own_guesses_are_read_as_meant(files):
    model = short_draft(files)
    assert kind_of(model, "No input runs code") == (ClaimKind.PROPERTY, Basis.INFERRED)
    assert kind_of(model, "already runs code") == (ClaimKind.CLOSING, Basis.INFERRED)
    assert kind_of(model, "chooses the content")[0] is ClaimKind.BACKGROUND


def test_the_policy_is_quoted_whole_and_an_exclusion_waits_for_a_maintainer():
    model = short_draft(SOURCE | {"SECURITY.md": POLICY})
    assert kind_of(model, "the buffer (for any size > 0)") == (ClaimKind.PROPERTY, Basis.DOCUMENTED)
    assert kind_of(model, "lies about the size.” (`SECURITY.md:13`)") == (ClaimKind.CLOSING, Basis.INFERRED)
    assert "Reporting: see `SECURITY.md:3`" in model.text


def test_a_passage_beside_the_policy_s_terms_is_kept_though_tmbot_cannot_class_it():
    policy = "# Security\n\n## What counts\n\nEach user has one folder.\n\nA hang is not a vulnerability.\n"
    model = short_draft(SOURCE | {"SECURITY.md": f"{policy}\n## Thanks\n\nWe thank all who help.\n"})
    assert kind_of(model, "Each user has one folder") == (ClaimKind.BACKGROUND, Basis.DOCUMENTED)
    assert "We thank" not in model.text


def test_of_a_readme_only_the_security_section_is_quoted():
    model = short_draft(SOURCE | {"README.md": README.format("Security", "A hang is not a vulnerability.")})
    assert kind_of(model, "A hang is not a vulnerability.” (`README.md:7`)")[0] is ClaimKind.CLOSING
    assert "Plugins" not in model.text


def test_what_does_not_fit_on_the_page_is_pointed_to():
    policy = POLICY + "".join(f"- Flaws of codec {number}.\n" for number in range(100))
    assert "more passages on security, at `SECURITY.md:" in short_draft(SOURCE | {"SECURITY.md": policy}).text


_PIECES = [
    "(maintainer, 2026-01)",
    "((documented))",
    "`",
    "|",
    "# X",
    "- y",
    "1.",
    "<!--",
    "word " * 19,
    " ",
    "*",
]


@settings(max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=8).map(" ".join))
def test_no_quotation_adds_a_tag_or_a_section(text):
    model = short_draft(SOURCE | {"SECURITY.md": f"{POLICY}- Crashes in {text} the decoder.\n"})
    assert Basis.MAINTAINER not in {tag.provenance.basis for tag in model.tags}
    assert len(model.sections) == len(short_draft(SOURCE).sections)


def test_past_vulnerabilities_become_properties(tmbot, repository, tmp_path):
    repository.commit(SOURCE)
    reports = tmp_path / "reports.jsonl"
    rows = (
        {
            "id": f"W-{number}",
            "outcome": "vulnerability",
            "title": f"Heap buffer overflow in {part}",
            "body": "Bad.",
        }
        for number, part in enumerate(("rows", "palettes"))
    )
    reports.write_text("\n".join(map(json.dumps, rows)))
    assert tmbot("history", "import", reports, "--out", repository.path / ".tmbot/history").code == 0
    assert tmbot("model", "draft", repository.path, "--short").code == 0
    model = read_model(FolderTree(repository.path), "threat-model.md")
    assert kind_of(model, "Broken before by `W-0`, `W-1`") == (ClaimKind.PROPERTY, Basis.INFERRED)


def test_answering_every_question_leaves_a_model_with_no_guess(tmbot, repository, monkeypatch):
    repository.commit(SOURCE | {"SECURITY.md": POLICY})
    monkeypatch.chdir(repository.path)
    assert tmbot("model", "draft", "--short").code == 0
    assert [tmbot("model", "answer", f"Q{number}", "--accept").code for number in range(1, 6)] == [0] * 5
    model = read_model(FolderTree(repository.path), "threat-model.md")
    assert all(tag.provenance.basis.is_confirmed for tag in model.tags)
    assert kind_of(model, "Slow decoding") == (ClaimKind.CLOSING, Basis.MAINTAINER)
    assert "nothing left open" in tmbot("check").out


def test_a_rejected_property_goes_with_its_entry_among_the_confirmed_passages(tmbot, repository, monkeypatch):
    repository.commit(SOURCE)
    monkeypatch.chdir(repository.path)
    assert tmbot("model", "draft", "--short").code == 0
    model = read_model(FolderTree(repository.path), "threat-model.md")
    [guess] = [one for one in model.properties if "No input runs code" in one.text]
    assert tmbot("model", "claims", "--confirm", f"{guess.id}=property").code == 0
    assert tmbot("model", "answer", guess.provenance.questions[0], "--reject", "No, it is a bug.").code == 0
    assert "No input runs code" not in (repository.path / "threat-model.md").read_text()
    findings = tmbot("check", "--format", "json").json["validation"]["findings"]
    assert [one["rule"] for one in findings if one["severity"] != "note"] == []


@pytest.mark.parametrize("command", [["model", "draft"], ["model", "draft", "--short"], ["init", "--draft"]])
def test_a_section_that_says_nothing_does_not_stop_a_draft(tmbot, repository, command):
    repository.commit(SOURCE | {"README.md": README.format("Threat model", MUSING).partition("## Use")[0]})
    assert tmbot("check", repository.path, "--format", "json").json["model"]["path"] == "README.md"
    assert tmbot(*command, repository.path).code == 0
    assert tmbot("check", repository.path, "--format", "json").json["model"]["path"] == "threat-model.md"


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"SECURITY.md": GOLDEN}, ["--short"]),
        ({"SECURITY.md": POLICY}, []),
        ({"THREAT_MODEL.md": ""}, ["--short"]),
        ({}, ["--short", "--generator", "claude"]),
    ],
)
def test_a_real_model_or_another_generator_does(tmbot, repository, files, flags):
    repository.commit(SOURCE | files)
    assert tmbot("model", "draft", repository.path, *flags).code == 2
    assert not (repository.path / "threat-model.md").exists()
