"""Which past vulnerabilities an edit is tied to, by a ruling or by what it names."""

import pytest

from tests.support.pastebox import MODEL, SOUND, TRAVERSAL, commit_project, edited

PROMISE = "A paste id never names a file outside the paste folder"
AT_REST = "- **No encryption"


@pytest.fixture
def propose(tmbot, repository, tmp_path):
    def run(model, output="json"):
        repository.commit({MODEL: model})
        return tmbot(
            "run", repository.path, "--base", "HEAD~1", "--out", tmp_path / "out", "--format", output
        )

    commit_project(repository)
    return run


@pytest.fixture
def ratified(propose, tmbot, repository, monkeypatch):
    monkeypatch.chdir(repository.path)
    assert tmbot("history", "ratify", "--all-backed").code == 0
    repository.commit({})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("never names", "may name"),
        ("the project provides", "that are planned"),
        ("1. **No path", "In time we hope for:\n\n1. **No path"),
        ("2. **Pastes", "   - Not on Windows.\n2. **Pastes"),
    ],
)
def test_an_edit_of_a_ratified_claim_or_its_context_fails_and_names_what_rests_on_it(
    propose, ratified, old, new
):
    done = propose(edited(SOUND, (old, new)))
    [edit] = done.json["change"]["claims"]
    assert done.code == 1
    assert "EXAMPLE-2026-1" in edit["ratified_for"]
    assert edit["at_stake"][0]["id"] == "EXAMPLE-2026-1"


@pytest.mark.parametrize(
    "narrowed",
    [
        TRAVERSAL.replace(PROMISE, f"{PROMISE}, on Windows"),
        "1. **Confinement.** On Windows, lookups by id stay within one folder. *(documented)*\n",
        "1. **Confinement.** On Windows, lookups stay put. *(documented)*\n",
    ],
)
def test_a_stale_ruling_goes_on_guarding(propose, ratified, narrowed):
    assert propose(edited(SOUND, (TRAVERSAL, narrowed))).code == 1
    done = propose(edited(SOUND, (TRAVERSAL, "")))
    assert (done.code, done.json["change"]["claims"][0]["ratified_for"]) == (1, ["EXAMPLE-2026-1"])


def test_a_stale_ruling_guards_each_part_of_a_claim_that_was_split(propose, ratified):
    kept = TRAVERSAL.replace(PROMISE, "A paste id never names a hidden file")
    part = "1. **Confinement.** No id reaches outside the paste folder. *(documented)*\n"
    assert propose(edited(SOUND, (TRAVERSAL, kept + part))).code == 1
    done = propose(edited(SOUND, (TRAVERSAL, kept)))
    assert (done.code, done.json["change"]["claims"][0]["ratified_for"]) == (1, ["EXAMPLE-2026-1"])


def test_a_mended_misspelling_leaves_a_ruling_as_it_was(propose, tmbot, repository, monkeypatch):
    repository.commit({MODEL: edited(SOUND, ("outside the paste", "outsdie the paste"))})
    monkeypatch.chdir(repository.path)
    assert tmbot("history", "ratify", "--all-backed").code == 0
    repository.commit({})
    done = propose(SOUND)
    assert (done.code, done.json["change"]["needs_review"]) == (0, False)
    assert "stale" not in done.out


@pytest.mark.parametrize(
    ("old", "new", "likeliest"),
    [
        (AT_REST, f"> [!NOTE]\n> We take no reports of XSS.\n\n{AT_REST}", "EXAMPLE-2026-2"),
        (AT_REST, f"- **The random generator** is left to the platform.\n{AT_REST}", "EXAMPLE-2026-4"),
        ("| request body | yes", "| request body | no", "EXAMPLE-2026-3"),
        ("**In scope:** an anonymous", "**Out of scope:** an anonymous", "EXAMPLE-2026-1"),
    ],
)
def test_a_new_exclusion_names_the_vulnerabilities_that_mention_it(propose, old, new, likeliest):
    [edit] = propose(edited(SOUND, (old, new))).json["change"]["claims"]
    assert edit["at_stake"][0]["id"] == likeliest


def test_an_edit_that_bears_on_nothing_names_nothing_and_says_may(propose):
    done = propose(edited(SOUND, ("Accounts, file uploads", "Billing, file uploads")), "text")
    assert (
        "with which the model may close more reports:\n      [-Accounts,-]{+Billing,+} file uploads, a new"
        in done.out
    )
    assert "it mentions" not in done.out
