import json
import os
import sys

import pytest
from jsonschema import validate

from tests.support.drafting import GOLDEN, INVALID, SOURCE, StandIn
from tests.support.llm import Said, fake_llm
from tests.support.repository import PROJECT
from tmbot.llm.prompt import tokens_in
from tmbot.sidecar.vocabulary import SYMPTOMS, ControlKind, Taint

COPIES = "draft.write_text(survey)"
NEVER_VALID = f"draft.write_text({INVALID!r})"
ITEM = {"id": "a", "summary": "A crash", "ground_truth_disposition": "VALID", "notes": "VALID", "signal": {}}


@pytest.fixture
def project(repository):
    repository.commit(SOURCE)
    return repository.path


@pytest.fixture
def stand_in(tmp_path):
    return lambda body, name="generate": StandIn(tmp_path / "bin" / name, body)


def test_the_survey_writes_a_draft_that_passes_the_check(tmbot, project):
    assert tmbot("model", "draft", project).code == 0
    checked = tmbot("check", project, "--format", "json").json
    assert (checked["validation"]["findings"], checked["model"]["sidecar"]) == ([], "threat-model.yaml")
    assert "a 6-item corpus, all synthesized" in (project / "threat-model.md").read_text()


def test_deriving_the_sidecar_again_as_the_draft_says_keeps_it_valid(tmbot, project):
    tmbot("model", "draft", project)
    drafted = (project / "threat-model.yaml").read_text()
    assert tmbot("model", "sidecar", project, "--force").code == 0
    assert ((project / "threat-model.yaml").read_text(), tmbot("check", project).code) == (drafted, 0)


def test_an_existing_model_is_never_overwritten(tmbot, project, tmp_path):
    (project / "threat-model.md").write_text("Mine.")
    assert "already has a threat model" in tmbot("model", "draft", project).err
    assert tmbot("model", "draft", project, "--out", project).code == 2
    assert tmbot("model", "draft", project, "--out", tmp_path / "second").code == 0
    assert (project / "threat-model.md").read_text() == "Mine."


@pytest.mark.parametrize(
    "flags",
    [
        ["--generator", "survey", "--command", "x"],
        ["--generator", "command"],
        ["--generator", "llm"],
        ["--command", "x {outdri}"],
        ["--llm-model", "m"],
        ["--agent-model", "m"],
        ["--ref", "main"],
        ["--no-repair", "--max-repair-attempts", "1"],
    ],
)
def test_flags_that_do_not_fit_are_refused(tmbot, project, flags):
    assert tmbot("model", "draft", project, *flags).code == 2


def test_safe_fixes_cost_no_attempt(tmbot, project, stand_in):
    generator = stand_in(COPIES)  # the survey's own text has no counts yet
    result = tmbot("model", "draft", project, "--command", generator.command(), "--format", "json").json
    assert (result["ok"], result["fixed"], result["repair_attempts"], len(generator.calls)) == (True, 1, 0, 1)


def test_errors_go_back_with_the_draft_until_they_are_mended(tmbot, project, stand_in):
    generator = stand_in(
        'draft.write_text(survey.replace("Q99", "Q1") if attempt > 1 else survey.replace("Q1)", "Q99)"))'
    )
    result = tmbot("model", "draft", project, "--command", generator.command(), "--format", "json")
    first, second = generator.calls
    assert (result.code, result.json["repair_attempts"], first["earlier"]) == (0, 1, None)
    assert "G1.inferred-has-questions" in second["prompt"]
    assert "Q99" in second["earlier"]


@pytest.mark.parametrize(
    ("flags", "calls"), [([], 3), (["--max-repair-attempts", 1], 2), (["--no-repair"], 1)]
)
def test_a_draft_that_stays_invalid_fails_and_is_kept(tmbot, project, stand_in, flags, calls):
    generator = stand_in(NEVER_VALID)
    result = tmbot("model", "draft", project, "--command", generator.command(), *flags)
    assert (result.code, len(generator.calls)) == (1, calls)
    assert (project / "threat-model.md").read_text() == INVALID


def test_a_repair_that_crashes_loses_nothing(tmbot, project, stand_in):
    generator = stand_in(f"{NEVER_VALID}; sys.exit(attempt - 1)")
    result = tmbot("model", "draft", project, "--command", generator.command())
    assert (result.code, (project / "threat-model.md").read_text()) == (1, INVALID)
    assert "Repair 1 failed" in result.out


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sys.exit('no credit')", "no credit"),
        ("pass", "wrote no threat-model.md"),
        ("draft.symlink_to(log)", "wrote no threat-model.md"),
        ("draft.write_bytes(b'PK and then \\0')", "cannot be read"),
        ("import time; time.sleep(60)", "did not finish"),
    ],
)
def test_a_generator_that_gives_no_draft_could_not_run(tmbot, project, stand_in, body, cause):
    timeout = 0.5 if "sleep" in body else 60
    result = tmbot("model", "draft", project, "--command", stand_in(body).command(), "--timeout", timeout)
    assert (result.code, (project / "threat-model.md").exists()) == (3, False)
    assert cause in result.err


def test_a_command_works_in_a_copy_without_token_or_labels(tmbot, repository, project, stand_in, monkeypatch):
    labelled = {
        "data/cases.jsonl": json.dumps(ITEM),
        ".tmbot/history/x.md": "",
        ".claude/settings.json": "{}",
    }
    repository.commit(labelled)
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-token")
    generator = stand_in(f"{COPIES}; os.remove('README.md'); os.rename(sys.argv[2], log.with_name('seen'))")
    corpus = project / "data/cases.jsonl"
    assert (
        tmbot("model", "draft", project, "--command", generator.command("{corpus}"), "--corpus", corpus).code
        == 0
    )
    [call] = generator.calls
    assert call["files"] == sorted(SOURCE)
    assert "made-up-token" not in json.dumps(call)
    assert json.loads(generator.path.with_name("seen").read_text()) == {
        "id": "a",
        "summary": "A crash",
        "requires": "",
    }
    assert (project / "README.md").exists()


def test_a_relative_script_is_the_users_and_not_the_repositorys(
    tmbot, repository, project, stand_in, monkeypatch
):
    repository.commit({"generate.py": "raise SystemExit('the repository ran')"})
    monkeypatch.chdir(stand_in(COPIES, "generate.py").path.parent)
    assert tmbot("model", "draft", project, "--command", f"{sys.executable} generate.py {{outdir}}").code == 0


@pytest.mark.parametrize(
    ("agent", "limit"),
    [
        ("claude", "--tools Read,Glob,Grep"),
        ("codex", "--sandbox read-only"),
        ("copilot", "--available-tools view grep rg glob"),
    ],
)
def test_an_agent_may_only_read_and_its_reply_is_the_draft(
    tmbot, project, stand_in, monkeypatch, agent, limit
):
    program = stand_in("print(f'Here it is:\\n```markdown\\n{survey}```\\nDone.')", agent)
    monkeypatch.setenv("PATH", f"{program.path.parent}{os.pathsep}{os.environ['PATH']}")
    assert tmbot("model", "draft", project, "--generator", agent, "--agent-model", "small").code == 0
    arguments = " ".join(program.calls[0]["arguments"])
    assert limit in arguments
    assert arguments.endswith("--model small")
    assert (project / "threat-model.md").read_text().endswith("this file is right.\n")


def test_an_agent_that_fails_is_said_to_have_skipped_its_settings(tmbot, project, stand_in, monkeypatch):
    program = stand_in("raise SystemExit('Not logged in')", "codex")
    monkeypatch.setenv("PATH", f"{program.path.parent}{os.pathsep}{os.environ['PATH']}")
    done = tmbot("model", "draft", project, "--generator", "codex")
    assert done.code == 3
    assert "Not logged in" in done.err
    assert "skip its settings" in done.err


def test_the_llm_gets_the_survey_and_excerpts_and_then_its_errors(tmbot, project):
    def answer(call):
        old, new = ("Q99", "Q1") if call.quoted("errors") else ("Q1)", "Q99)")
        return {"markdown": call.quoted("draft").replace(old, new)}

    with fake_llm(answer) as llm:
        assert tmbot("model", "draft", project, "--generator", "llm", *llm.flags).code == 0
    first, second = llm.calls
    assert "5:     return pickle.loads(data)" in first.material
    assert "pickle" not in first.instructions
    assert "Q99" in second.quoted("errors")
    assert (project / "threat-model.yaml").exists()


def test_the_llm_gets_the_security_text_first_and_as_much_source_as_fits(tmbot, project, tmp_path):
    (project / "README.md").write_text("# W\n\n" + "Words.\n\n" * 400 + "## Security\n\nKeys stay here.\n")
    for number in range(30):
        (project / f"widget/part{number}.py").write_text("value = 1 + 2 + 3 + 4 + 5\n" * 400)
    sizes = []
    for context in (32_000, 100_000):
        flags = ["--generator", "llm", "--llm-context", context, "--out", tmp_path / str(context)]
        with fake_llm(lambda call: {"markdown": call.quoted("draft")}) as llm:
            assert tmbot("model", "draft", project, *flags, *llm.flags).code == 0
        [call] = llm.calls
        assert call.material.index("Keys stay here.") < call.material.index("<draft-")
        assert all(word in call.instructions for word in (*ControlKind, *Taint, *SYMPTOMS))
        sizes.append(tokens_in(call.instructions + call.material))
    assert 19_000 < sizes[0] < 32_000 - 32_000 // 3
    assert 78_000 < sizes[1] < 100_000 - 16_000


def test_a_cut_off_answer_is_no_draft(tmbot, project):
    with fake_llm(lambda call: Said('{"markdown": "# W', "cut off")) as llm:
        assert tmbot("model", "draft", project, "--generator", "llm", *llm.flags).code == 3
    assert not (project / "threat-model.md").exists()


def test_run_drafts_for_a_url_and_keeps_the_draft_with_the_results(tmbot, project, stand_in, tmp_path):
    generator, out, url = stand_in(COPIES), tmp_path / "out", project.as_uri()
    command = generator.command("{name} {repo} {ref} {skill_dir}")
    flags = ["--ref", "main", "--name", "w", "--skill-dir", tmp_path, "--timeout", 60, "--format", "json"]
    result = tmbot("run", "--repo", url, "--command", command, "--out", out, *flags)
    assert (result.code, result.json["draft"]["generator"]) == (0, "command")
    assert generator.calls[0]["arguments"][1:] == ["w", url, "main", str(tmp_path)]
    assert all((out / name).is_file() for name in result.json["draft"]["files"])
    assert "generator drafted this one" in (out / "report.md").read_text()
    validate(result.json, json.loads((PROJECT / "tmbot/schemas/scorecard.schema.json").read_text()))


def test_run_drafts_only_if_asked_and_needed(tmbot, project, stand_in):
    out = ["--out", project / "tmbot-out"]
    assert tmbot("run", project, "--generator", "survey", *out).code == 0
    assert tmbot("run", project, *out).code == 2  # the draft among the results is not the project's model
    assert tmbot("run", project, "--command", stand_in(NEVER_VALID, "bad").command(), *out).code == 1
    tmbot("model", "draft", project)
    generator = stand_in(COPIES)
    result = tmbot("run", project, "--command", generator.command(), *out, "--format", "json")
    assert (result.code, result.json["draft"], generator.calls) == (0, None, [])


@pytest.mark.parametrize("out", ["results", "security", "."])
def test_the_results_of_a_run_are_never_taken_for_the_model(tmbot, project, out):
    tmbot("run", project, "--generator", "survey", "--out", project / out)
    assert "no threat model was found" in tmbot("check", project).err
    (project / out / "THREAT_MODEL.md").write_text(GOLDEN)
    found = tmbot("check", project, "--format", "json").json["model"]["path"]
    assert project / found == project / out / "THREAT_MODEL.md"


def test_an_untagged_claim_that_closes_is_pointed_out_and_gets_no_sidecar(tmbot, project, stand_in):
    prose = "# Threat model\n\n## Scope\n\nThe codec is covered.\n\n## Out of scope\n\n- Denial of service.\n"
    result = tmbot("model", "draft", project, "--command", stand_in(f"draft.write_text({prose!r})").command())
    assert "1 claim in it can close a report, so check each (line 9)" in result.out
    assert not (project / "threat-model.yaml").exists()


def test_a_corpus_in_the_repository_is_left_out_of_the_copy_whatever_its_name(tmbot, project, stand_in):
    (corpus := project / "cases.ndjson").write_text(json.dumps(ITEM))
    generator = stand_in(COPIES)
    tmbot("model", "draft", project, "--command", generator.command(), "--corpus", corpus)
    assert generator.calls[0]["files"] == sorted(SOURCE)


def test_a_run_leaves_nothing_of_an_earlier_draft_beside_its_own(tmbot, project, stand_in, tmp_path):
    tmbot("run", project, "--generator", "survey", "--out", tmp_path / "out")
    tmbot(
        "run", project, "--command", stand_in(NEVER_VALID).command(), "--no-repair", "--out", tmp_path / "out"
    )
    assert [file.name for file in (tmp_path / "out/draft").iterdir()] == ["threat-model.md"]
