"""A change is judged as it will be merged: with its own stored files, and on the tip of its base."""

import pytest

from tests.support.github_runner import CLOSING_MODEL, DISCLAIMER, FILES, HISTORY_PATH, MODEL, MODEL_PATH

SETTINGS = ".github/tmbot.yml"
RULINGS = ".tmbot/history/rulings.json"
CITING = MODEL.replace("untrusted sources.", "untrusted sources. See [the decoder](decoder.py).")


@pytest.fixture
def compare(tmbot, repository, tmp_path):
    """A branch gets `change`, while `landed` lands on main."""

    def run(change, landed=None, *, start=None, commit=True):
        repository.commit(FILES | (start or {}))
        repository.git("branch", "topic")
        if landed:
            repository.commit(landed)
        repository.git("switch", "--quiet", "topic")
        repository.commit({"begun.txt": ""})
        (repository.commit if commit else repository.write)(change)
        return tmbot("run", repository.path, "--base", "main", "--out", tmp_path / "out", "--format", "json")

    return run


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({HISTORY_PATH: "{not json\n"}, HISTORY_PATH),
        ({RULINGS: "<<<<<<< ours\n"}, "rulings.json"),
        ({".tmbot/claims.yml": "claims: 7"}, "claims.yml"),
        ({".tmbot/evals/rows.json": "[1]"}, "rows.json"),
        ({SETTINGS: f"models: [{{path: {MODEL_PATH}, history: nowhere}}]\n"}, "nowhere"),
        ({SETTINGS: f"models: [{MODEL_PATH}, missing.md]\n"}, "missing.md"),
    ],
)
def test_a_change_that_breaks_a_stored_file_fails(compare, change, named):
    done = compare(change)
    [breakage] = done.json["change"]["breakages"]
    assert (done.code, named in breakage) == (1, True)


def test_settings_that_cannot_be_read_are_unusable(compare):
    done = compare({SETTINGS: "review: sometimes\n"})
    assert (done.code, "advisory" in done.err) == (2, True)


@pytest.mark.parametrize("commit", [True, False])
def test_an_edit_that_fails_only_on_the_tip_fails(compare, repository, commit):
    """The disclaimer is unconfirmed in a draft, and meanwhile the model has been accepted."""
    draft, accepted = (MODEL.replace("\n", f"\n\nStatus: {each}\n", 1) for each in ("draft", "accepted"))
    change = {MODEL_PATH: draft + DISCLAIMER}
    done = compare(change, {MODEL_PATH: accepted}, start={MODEL_PATH: draft}, commit=commit)
    assert (done.code, done.json["change"]["new_misses"]) == (1, ["EXAMPLE-2"])
    assert done.json["change"]["merged_into"] == repository.git("rev-parse", "main")


def test_a_link_to_a_file_that_the_tip_has_deleted_fails(compare):
    strict = {SETTINGS: "rules: {DRIFT.link-gone: error}\n", "encoder.py": "A = 1\n"}
    done = compare({MODEL_PATH: CITING, 'odd "né".txt': ""}, {"decoder.py": None}, start=strict)
    assert (done.code, done.json["validation"]["ok"]) == (1, False)


def test_what_landed_since_is_not_blamed_on_the_change(compare, repository):
    done = compare({MODEL_PATH: CITING}, {MODEL_PATH: CLOSING_MODEL})
    change = done.json["change"]
    assert (done.code, change["new_misses"], change["merged_into"]) == (0, [], None)
    assert change["unmerged_because"] is None


def test_a_conflict_is_named_and_no_pass(compare):
    done = compare(
        {MODEL_PATH: MODEL.replace("Widget", "Gadget")}, {MODEL_PATH: MODEL.replace("Widget", "It")}
    )
    assert (done.code, done.json["outcome"]) == (0, "not-measured")
    assert MODEL_PATH in done.json["change"]["unmerged_because"]


CORRECTIONS = ".tmbot/claims.yml"
DISOWNING = "claims: [{passage: Denial of service, kind: background, certainty: confirmed}]\n"


def test_a_change_cannot_correct_away_its_own_disclaimer(compare):
    done = compare({MODEL_PATH: CLOSING_MODEL, CORRECTIONS: DISOWNING})
    assert (done.code, done.json["change"]["new_misses"]) == (1, ["EXAMPLE-2"])


@pytest.mark.parametrize(("start", "change"), [(None, DISOWNING), (DISOWNING, None), ("{", DISOWNING)])
def test_any_edit_of_the_corrections_needs_review(compare, start, change):
    files = {MODEL_PATH: CLOSING_MODEL} | ({CORRECTIONS: start} if start else {})
    done = compare({CORRECTIONS: change}, start=files)
    assert (done.code, done.json["change"]["needs_review"], done.json["change"]["claims"]) == (0, True, [])


def test_a_change_answers_for_its_own_corrections(compare):
    [finding] = compare({CORRECTIONS: DISOWNING}).json["change"]["findings"]["new"]
    assert finding["rule"] == "MODEL.correction-unapplied"
