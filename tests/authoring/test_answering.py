"""`tmbot model answer`, as a maintainer uses it."""

import re
import shutil
import subprocess

import pytest

from tests.support import pastebox
from tests.support.repository import FIXTURES
from tests.support.zlib import Zlib

WHEN = ("--date", "2026-03")
TAG = "*(maintainer, 2026-03)*"


@pytest.fixture
def zlib(tmp_path, tmbot):
    zlib = Zlib.copy_to(tmp_path)
    assert tmbot("model", "export", zlib.folder).code == 0
    return zlib


@pytest.fixture
def draft(repository, tmbot):
    shutil.copytree(FIXTURES / "pastebox/pastebox", repository.path / "pastebox")
    repository.commit({"README.md": "# Pastebox\n"})
    assert tmbot("model", "draft", repository.path).code == 0
    return Zlib(repository.path)


@pytest.fixture
def answer(tmbot):
    return lambda project, *words: tmbot("model", "answer", *words, "--model", project.folder, *WHEN)


@pytest.fixture
def problems(tmbot):
    def of(project):
        findings = tmbot("check", project.folder, "--format", "json").json["validation"]["findings"]
        return [finding["rule"] for finding in findings if finding["severity"] != "note"]

    return of


def contents(project):
    return {file.name: file.read_bytes() for file in project.folder.glob("threat-model.*")}


def asking(model, words):
    return next(question.id for question in model.questions if words in question.text)


def test_accepting_dates_the_claims_that_waited_in_all_three_files(zlib, answer, problems):
    before = zlib.sidecar.read_text().splitlines()
    done = answer(zlib, "Q1", "--accept", "--format", "json").json
    model = zlib.model()
    assert [claim["disposition"] for claim in done["confirmed"]] == [
        "OUT-OF-MODEL: unsupported-component"
    ] * 2
    assert model.question("Q1").answered
    assert f"  - Lands in: §1.3.\n  - Answer: as proposed. {TAG}\n" in model.text
    assert "62 documented / 3 maintainer / 5 inferred / 11 assumption" in model.text
    changed = [
        line.split(":")[0].strip() for line in set(zlib.sidecar.read_text().splitlines()) - set(before)
    ]
    assert sorted(changed) == ["confidence", "prose_version", "provenance"]
    assert model.export.data.value["out_of_scope"][1]["source"] == "maintainer ruling, 2026-03"
    assert problems(zlib) == []


def test_rejecting_withdraws_what_would_have_closed_reports(zlib, answer, problems, tmbot):
    assert answer(zlib, "Q3", "--reject", "A failed call changes nothing").code == 0
    assert all(b"rollback-on-error" not in content for content in contents(zlib).values())
    gaps = tmbot("check", zlib.folder, "--format", "json").json["gaps"]
    assert len(gaps["unresolved_rows"]) == 1 + 3
    assert "Q3" not in gaps["open_questions"]
    assert problems(zlib) == []


def test_a_rejected_guess_is_not_confirmed_by_a_later_answer(zlib, answer):
    answer(zlib, "Q2", "--reject")
    question = zlib.model().question("Q2")
    assert (question.answered, question.proposed_answer) == (False, "")
    done = answer(zlib, "Q2", "--reword", "Only of sockets", "--confirm", "63", "--format", "json").json
    assert [claim["text"].split()[0] for claim in done["confirmed"]] == ["`network-sockets`"]
    assert len(done["left"]) == 2


def test_in_a_model_of_several_files_each_edit_goes_to_its_own(tmbot, repository):
    kept = "== Security properties\n\n* *Secrets.* Passwords are hashed. _(maintainer, 2025-01)_\n"
    repository.commit(
        {
            "THREAT_MODEL.adoc": "= Threat model\n\ninclude::promises.adoc[]\n\ninclude::questions.adoc[]\n",
            "promises.adoc": f"{kept}* *Uptime.* No input crashes the server. _(inferred, Q1)_\n",
            "questions.adoc": "== Open questions\n\n* *Q1* Is a crash a flaw? Proposed answer: yes.\n",
        }
    )
    assert tmbot("model", "answer", "Q1", "--model", repository.path, "--reject", "No.", *WHEN).code == 0
    assert (repository.path / "promises.adoc").read_text() == kept
    assert (repository.path / "questions.adoc").read_text().endswith("Answer: No. _(maintainer, 2026-03)_\n")


def test_one_guess_can_be_withdrawn_while_the_others_are_confirmed(zlib, answer, problems):
    done = answer(zlib, "Q4", "--reword", "All but paths", "--withdraw", "88", "--format", "json").json
    assert [claim["text"].split()[0] for claim in done["withdrawn"]] == ["`gzopen`"]
    assert (len(done["confirmed"]), problems(zlib)) == (4, [])


def test_a_claim_that_waits_for_two_questions_is_confirmed_by_the_second(zlib, answer):
    zlib.edit_prose("library\n  *(inferred, Q1)*", "library\n  *(inferred, Q1 and Q2)*")
    answer(zlib, "Q1", "--accept")
    assert "library\n  *(inferred, Q2)*" in zlib.model().text
    answer(zlib, "Q2", "--accept")
    assert f"library\n  {TAG}" in zlib.model().text


def test_every_question_of_a_draft_can_be_answered_in_plain_words(draft, answer, problems):
    said = "Nothing that is pasted may cause a buffer overflow"
    for question in draft.model().questions:
        assert answer(draft, question.id, "--reword", said).code == 0
    model = draft.model()
    assert all(question.answered for question in model.questions)
    properties = [claim for claim in model.claims if claim.disposition == "VALID"]
    assert len(properties) == sum(question.lands_in[:1] == ("1.11",) for question in model.questions) > 0
    assert all(said in claim.text for claim in properties)
    assert set(problems(draft)) == {"G3.property-voids"}  # a warning: nobody has checked


@pytest.mark.parametrize(("said", "added"), [("No, never.", ["VALID"]), ("Yes, it may.", [])])
def test_only_an_answer_that_agrees_with_the_proposal_becomes_a_property(zlib, answer, said, added):
    asked = "- **Q8** — May a stream choose a path?\n  - Proposed answer: no.\n  - Lands in: §1.11.\n"
    zlib.edit_prose("- **Q7**", f"{asked}- **Q7**")
    done = answer(zlib, "Q8", "--reword", said, "--format", "json").json
    assert [claim["disposition"] for claim in done["added"]] == added


def test_a_disclaimer_is_added_only_when_it_is_asked_for(draft, answer, problems):
    question, said = asking(draft.model(), "What is left"), "A paste may be as large as the disk."
    assert "--as disclaimer" in answer(draft, question, "--reword", said, "--dry-run").out
    (added,) = answer(draft, question, "--reword", said, "--as", "disclaimer", "--format", "json").json[
        "added"
    ]
    assert added["disposition"] == "BY-DESIGN: property-disclaimed"
    assert problems(draft) == []


def test_a_disclaimer_joins_the_table_that_is_there(zlib, answer, problems):
    answer(zlib, "Q7", "--reword", "Hiding the time that a | b takes", "--as", "disclaimer")
    assert "\n| `q7-disclaimer` | Hiding the time that a \\| b takes. | `inflate-core`," in zlib.model().text
    assert problems(zlib) == []


def test_a_dry_run_gives_a_patch_that_does_the_same(zlib, answer):
    before = contents(zlib)
    patch = answer(zlib, "Q4", "--accept", "--dry-run", "--format", "json").json["patch"]
    assert contents(zlib) == before
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=zlib.folder, check=True)
    patched = contents(zlib)
    for name, content in before.items():
        (zlib.folder / name).write_bytes(content)
    answer(zlib, "Q4", "--accept")
    assert contents(zlib) == patched != before


def test_it_says_when_a_past_vulnerability_would_be_closed(repository, answer):
    guess = re.sub(r"\(documented[^)]*\)", "(inferred, Q1)", pastebox.DISCLAIMER)
    pastebox.commit_project(repository, pastebox.FAULTY.replace(pastebox.DISCLAIMER, guess))
    shown = answer(Zlib(repository.path), "Q1", "--accept", "--dry-run").out
    assert f"{pastebox.MISS}, from escalated to closed: a miss" in shown


def test_line_ends_and_encoding_are_kept(zlib, answer, problems):
    zlib.prose.write_bytes(zlib.model().text.replace("\n", "\r\n").encode("utf-16"))
    assert answer(zlib, "Q1", "--reword", "They are samples, naïve ones").code == 0
    text = zlib.prose.read_bytes().decode("utf-16")
    assert "naïve" in text
    assert not re.search(r"(?<!\r)\n", text)
    assert problems(zlib) == []


def test_without_an_answer_the_question_is_shown_and_nothing_is_written(zlib, answer):
    before = contents(zlib)
    done = answer(zlib, "Q1")
    assert (done.code, contents(zlib)) == (0, before)
    assert "Waiting for it (2)" in done.out
    assert "--agree" in done.out


def test_a_stale_hash_is_not_renewed(zlib, answer, problems):
    zlib.replace(zlib.prose, "Sample programs", "Samples")
    assert answer(zlib, "Q7", "--accept").code == 0
    assert problems(zlib) == ["SC.prose-version"]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["Q9", "--accept"], "Its open questions are Q1, Q2"),
        (["Q1", "--reword", " "], "empty"),
        (["Q1", "--reword", "Yes, they are fixed too."], "--reject"),
        (["Q1", "--reword", "See (inferred, Q44)"], "not written"),
        (["Q1", "--accept", "--confirm", "39"], "no guess"),
        (["Q7", "--accept", "--as", "disclaimer"], "your own words"),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_is_written(zlib, answer, words, says):
    before = contents(zlib)
    done = answer(zlib, *words)
    assert (done.code, contents(zlib)) == (2, before)
    assert says in done.err
