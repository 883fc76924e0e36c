import pytest

from tests.holdout.examples import contextsec_labels, digest_of_file, load, own_labels, packs, save
from tests.holdout.parties import TRIAGER
from tests.support.llm import citing, fake_llm
from tests.support.small_model import SMALL_MODEL
from tmbot.base.data import Data
from tmbot.base.schemas import violations

FREE_FORM = "# Threat model\n\n## Out of scope\n\n- Denial of service by a large archive is out of scope.\n"


@pytest.fixture
def labels(project, tmp_path):
    return save(tmp_path / "labels.json", own_labels(project.git("rev-parse", "HEAD")))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "predictions.json"


@pytest.fixture
def predict(tmbot, labels, out):
    return lambda *flags, cases=labels: tmbot("holdout", "predict", cases, "--out", out, *flags)


def test_the_artifact_pins_the_tool_the_source_and_the_labels(predict, project, labels, out):
    assert predict().code == 0
    found = load(out)
    assert not list(violations(Data("", found), "holdout-predictions"))
    assert found["labels_digest"] == digest_of_file(labels)
    assert found["cases"][0]["source_provenance"]["commit"] == project.git("rev-parse", "HEAD")
    assert len({value for key, value in found["tool"].items() if key.endswith("_digest")}) == 5


def test_a_blind_copy_and_a_clone_give_the_same_bytes(tmbot, predict, project, labels, out, tmp_path):
    blind = tmp_path / "cases.json"
    tmbot("holdout", "review", labels, "--blind-copy", blind)
    assert not list(violations(Data("", load(blind)), "holdout-cases"))
    assert not any(word in blind.read_text() for word in ("VALID", "BY-DESIGN", "Reviewer", "Adjudicator"))
    predict()
    fetched = out.read_bytes()
    out.unlink()
    assert predict("--checkout", f"case-1={project.path}", cases=blind).code == 0
    assert out.read_bytes() == fetched


def hide_an_edit(project):
    project.git("update-index", "--assume-unchanged", "threat-model.md")
    project.write({"threat-model.md": "edited"})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda project: project.write({"threat-model.md": SMALL_MODEL + "x"}), "dirty: threat-model.md"),
        (lambda project: project.write({"threat-model.md": None}), "dirty: threat-model.md"),
        (lambda project: project.write({"new.txt": ""}), "dirty: new.txt"),
        (hide_an_edit, "dirty: threat-model.md"),
        (lambda project: project.commit(), "another commit"),
        (
            lambda project: project.git("remote", "set-url", "origin", "https://example.invalid/a/b"),
            "another repo",
        ),
        (lambda project: project.git("remote", "remove", "origin"), "origin is not set"),
    ],
)
def test_a_clone_that_is_not_the_frozen_case_is_refused(predict, project, out, spoil, message):
    spoil(project)
    run = predict("--checkout", f"case-1={project.path}")
    assert (run.code, message in run.err, out.exists()) == (2, True, False)


def test_any_spelling_of_the_origin_will_do(predict, project):
    project.git("remote", "set-url", "origin", "git@github.com:Made-Up-Example/examplezip.git")
    assert predict("--checkout", f"case-1={project.path}").code == 0


def test_a_case_that_cannot_be_fetched_stops_the_run_and_is_not_called_unsupported(predict, labels, out):
    save(labels, own_labels("1" * 40))
    assert (predict().code, out.exists()) == (2, False)


def test_the_tool_must_be_the_pinned_commit_and_know_it(predict, out, monkeypatch):
    assert "not at 1111" in predict("--tool-commit", "1" * 40).err
    monkeypatch.setattr("tmbot.holdout.pin._commit_of_clone", lambda: None)
    assert "--tool-commit" in predict().err
    predict("--tool-commit", "1" * 40)
    assert load(out)["tool"]["git_commit"] == "1" * 40


def test_a_failing_reader_is_no_success_and_its_command_is_not_recorded(predict, out):
    run = predict("--triage-command", "false a-made-up-key")
    assert (run.code, "failed on 4 reports" in run.err) == (3, True)
    assert "a-made-up-key" not in out.read_text()


def test_contextsec_cases_are_left_to_contextsec(predict, labels):
    save(labels, contextsec_labels(packs()))
    assert "Run ContextSec" in predict().err


def test_the_support_class_follows_from_the_model(tmbot, predict, project, labels, out):
    models = (SMALL_MODEL, FREE_FORM, b"\0\1\2 not text", None)
    save(labels, own_labels(*(project.commit({"threat-model.md": model}) for model in models)))
    assert predict("--triage-command", TRIAGER).code == 0
    found = tmbot("holdout", "evaluate", labels, out, "--allow-unsigned-development", "--format", "json").json
    classes = [case["support_class"] for case in found["cases"]]
    assert classes == ["supported", "partial", "unsupported", "unsupported"]
    unsupported = found["per_support_class"]["unsupported"]
    assert (unsupported["unscored_count"], unsupported["catch_rate"]) == (8, None)


@pytest.mark.parametrize(("padding", "truncated"), [(0, False), (400, True)])
def test_an_llm_that_sees_part_of_the_model_is_recorded_as_such(
    predict, project, labels, out, padding, truncated
):
    more = "".join(
        f"- The sample number {n} under `contrib/` is unsupported *(maintainer)*.\n" for n in range(padding)
    )
    model = SMALL_MODEL.replace("- The demo programs", f"{more}- The demo programs")
    save(labels, own_labels(project.commit({"threat-model.md": model})))
    with fake_llm(citing()) as llm:
        assert predict("--triager", "llm", *llm.flags, "--llm-context", 6000).code == 0
    assert (load(out)["tool"]["reader"], load(out)["cases"][0]["model"]["truncated"]) == (
        "llm: fake",
        truncated,
    )


def test_a_note_of_the_llm_reader_is_no_truncation(predict, project, labels, out):
    routes_nothing = "# Threat model\n\n## Trust boundaries\n\n- The archive crosses from the network.\n"
    save(labels, own_labels(project.commit({"threat-model.md": routes_nothing})))
    with fake_llm(citing()) as llm:
        assert predict("--triager", "llm", *llm.flags).code == 0
    (case,) = load(out)["cases"]
    assert "not asked" in case["predictions"]["bomb"]["notes"][0]
    assert case["model"]["truncated"] is False


def test_the_model_is_the_one_that_the_repository_configures(predict, project, labels, out):
    files = {"docs/other.md": FREE_FORM, ".github/tmbot.yml": "models: [docs/other.md]\n"}
    save(labels, own_labels(project.commit(files)))
    assert predict().code == 0
    assert load(out)["cases"][0]["model"]["path"] == "docs/other.md"
