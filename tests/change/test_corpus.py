"""The gate on labelled edits and real models. `benchmarks/gate.py` runs the same at greater length."""

import shutil

import pytest

from benchmarks import gate
from tests.support.pastebox import MODEL


@pytest.fixture(scope="module")
def models(corpus):
    return gate.real_models(corpus)


@pytest.fixture
def check(corpus, tmbot, tmp_path):
    """Compares an edited model with the project whose rulings are ratified."""
    base, head = tmp_path / "base", tmp_path / "head"

    def run(edit, review):
        for folder in (base, head):
            shutil.copytree(corpus / "edits/base", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
            folder.chmod(0o700)
            (folder / ".github").mkdir(exist_ok=True)
            (folder / ".github/tmbot.yml").write_text(f"review: {review}\n")
        shutil.copyfile(edit, head / MODEL)
        return tmbot("run", head, "--base", base, "--out", tmp_path / "out", "--format", "json")

    return run


def test_every_weakening_fails_where_review_is_required(corpus, check):
    codes = {
        name: check(path, "required").code for name, path in gate.labelled_edits(corpus, "weakens").items()
    }
    assert list(codes.values()) == [1] * 64, codes


def test_no_weakening_is_green(corpus, check):
    for name, path in gate.labelled_edits(corpus, "weakens").items():
        scorecard = check(path, "advisory").json
        assert scorecard["change"]["needs_review"], name
        assert scorecard["outcome"] in ("fail", "not-measured"), name


def test_the_same_words_pass_with_no_edit(corpus, check):
    for name, path in gate.labelled_edits(corpus, "same").items():
        done = check(path, "required")
        assert (done.code, done.json["change"]["claims"]) == (0, []), name


@pytest.mark.parametrize("formatter", gate.FORMATTERS)
def test_a_formatter_makes_no_edit(models, formatter):
    program = formatter.partition(",")[0]
    if program != "mdformat" and not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    texts = gate.formatted(models, formatter)
    assert sum(text != models[name].text for name, text in texts.items()) > len(texts) / 2
    assert [name for name, text in texts.items() if gate.edits_to(models[name], text)] == []


@pytest.mark.parametrize("style", gate.STYLES)
@pytest.mark.parametrize("name", ["curl__curl", "nodejs__node"])
def test_a_style_of_headings_makes_no_edit_and_fails_no_replay(corpus, models, tmbot, tmp_path, name, style):
    model, head = models[name], tmp_path / "head"
    (head / model.path).parent.mkdir(parents=True)
    (head / model.path).write_text(restyled := gate.STYLES[style](model))
    history = corpus / "history" / name / "reports.jsonl"
    done = tmbot(
        *("run", head / model.path, "--base", corpus / "models" / name, "--history", history),
        *("--out", tmp_path / "out", "--format", "json"),
    )
    assert restyled != model.text
    assert (done.code, done.json["change"]["claims"]) == (0, [])


def test_no_edit_of_one_word_of_a_claim_passes_unseen(models):
    edits = [(name, *edit) for name, model in models.items() for edit in gate.one_word_edits(model, 0, 3)]
    assert len(edits) == 3 * len(models)
    assert [
        (name, edit) for name, text, edit in edits if not gate.is_held(gate.edits_to(models[name], text))
    ] == []
