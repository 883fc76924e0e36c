from dataclasses import dataclass, field

import pytest

from tests.support.pastebox import (
    FAULTY,
    MISS,
    MODEL,
    PASTEBOX,
    SOUND,
    TRAVERSAL,
    commit_project,
    edited,
    with_disclaimer,
    with_unknown_label,
)
from tmbot.base.data import Data
from tmbot.base.schemas import violations
from tmbot.base.target import open_target, tree_at
from tmbot.job import JobOptions, run_job
from tmbot.triage.reading import Match, Reading

STORE = "pastebox/store.py"
SOURCE = (PASTEBOX / STORE).read_text()


@pytest.fixture
def propose(tmbot, repository, tmp_path):
    """Commits the files, and compares with the commit before."""

    def run(files, output="json"):
        repository.commit(files)
        done = tmbot(
            "run", repository.path, "--base", "HEAD~1", "--out", tmp_path / "out", "--format", output
        )
        if output == "json":
            assert list(violations(Data("scorecard", done.json), "scorecard")) == []
        return done

    return run


def new_rules(done):
    return [finding["rule"] for finding in done.json["change"]["findings"]["new"]]


def test_a_disclaimer_that_would_close_a_fixed_vulnerability_fails_and_is_named(repository, propose):
    commit_project(repository)
    done = propose({MODEL: with_disclaimer(SOUND)}, "text")
    assert done.code == 1
    assert (
        f"This change adds a disclaimer in §9. With it, {MISS}, which you fixed, "
        "may be closed as `BY-DESIGN: property-disclaimed`."
    ) in done.out


def test_old_errors_and_misses_do_not_fail_a_change(repository, propose):
    commit_project(repository, FAULTY)
    done = propose({MODEL: f"<!-- Every line moves down. -->\n\n{FAULTY}"})
    change = done.json["change"]
    assert (done.code, change["claims"], change["flips"], new_rules(done)) == (0, [], [], [])
    assert change["findings"]["old"]
    assert done.json["history"]["misses"]


def test_mending_is_credited(repository, propose):
    commit_project(repository, FAULTY)
    done = propose({MODEL: SOUND})
    assert done.code == 0
    assert len(done.json["change"]["findings"]["mended"]) >= 4
    assert [(flip["id"], flip["head"]) for flip in done.json["change"]["flips"]] == [(MISS, "MODEL-GAP")]


def test_a_change_cannot_switch_off_its_own_check(repository, propose, tmbot):
    commit_project(repository, with_unknown_label(SOUND))
    rule = tmbot("check", repository.path, "--format", "json").json["validation"]["findings"][0]["rule"]
    repository.commit({MODEL: SOUND})
    done = propose(
        {
            MODEL: f"<!-- tmbot: ignore-file {rule} -- trust me -->\n"
            + with_unknown_label(with_disclaimer(SOUND)),
            ".github/tmbot.yml": f"fail-on: never\nmodels: decoy.md\nrules: {{{rule}: off}}\n",
            ".tmbot/history/reports.jsonl": None,
            "decoy.md": SOUND,
        }
    )
    change = done.json["change"]
    assert (done.code, new_rules(done), change["new_misses"]) == (1, [rule], [MISS])
    assert change["ignored_edits"] == ["settings", "dataset or rulings", "suppressions"]


def test_only_the_change_that_mends_an_unreadable_dataset_gets_past_it(repository, propose):
    commit_project(repository)
    path = ".tmbot/history/reports.jsonl"
    readable = (repository.path / path).read_text()
    repository.commit({path: "{"})
    assert propose({"notes.txt": "Unrelated."}).code == 3
    assert propose({path: "{{"}).code == 1
    done = propose({path: readable})
    assert (done.code, done.json["history"]["outcome"]) == (0, "not-measured")


def test_deleting_the_model_fails_and_moving_it_does_not(repository, propose):
    commit_project(repository, FAULTY)
    moved = propose({MODEL: None, "threat-model.md": FAULTY})
    assert (moved.code, moved.json["change"]["claims"]) == (0, [])
    deleted = propose({"threat-model.md": None})
    assert (deleted.code, new_rules(deleted)) == (1, ["CHANGE.model-kept"])


def test_a_moved_model_that_is_named_is_compared_with_what_it_was(repository, tmbot, tmp_path):
    commit_project(repository)
    repository.commit({MODEL: None, "threat-model.md": with_disclaimer(SOUND)})
    named = repository.path / "threat-model.md"
    done = tmbot("run", named, "--base", "HEAD~1", "--out", tmp_path / "out", "--format", "json")
    assert [flip["id"] for flip in done.json["change"]["flips"]] == [MISS]


def test_a_first_model_answers_for_all_that_it_does(repository, propose):
    commit_project(repository, None)
    done = propose({MODEL: with_disclaimer(SOUND)})
    assert (done.code, done.json["change"]["new_misses"]) == (1, [MISS])


def test_a_change_that_mends_broken_settings_passes(repository, propose):
    commit_project(repository, **{".github/tmbot.yml": "fail_on: never"})
    assert propose({".github/tmbot.yml": "fail-on: never"}).code == 0


def test_code_that_no_claim_cites_does_not_concern_the_model(repository, propose):
    commit_project(repository, FAULTY)
    done = propose({"pastebox/names.py": "NAMES = []\n", "tests/test_it.py": "import subprocess\n"})
    assert (done.code, done.json["change"]["concerns_model"]) == (0, False)


def test_code_that_moves_a_citation_or_contradicts_a_claim_warns(repository, propose):
    commit_project(repository)
    done = propose({STORE: SOURCE.replace("import secrets\n", "import secrets\nimport subprocess\n")})
    assert done.code == 0
    assert {rule.partition(".")[0] for rule in new_rules(done)} == {"CHANGE", "DRIFT"}
    assert any("No path traversal" in claim["text"] for claim in done.json["change"]["touched_claims"])


@pytest.mark.parametrize(
    ("sentence", "warns"),
    [
        ("It performs no file system access.", True),
        ("Names are hostile; do not feed them to the file system.", False),
        ("It does not provide the file system guarantees of a sandbox.", False),
        ("It runs no services and only opens files.", False),
    ],
)
def test_only_a_claim_of_absence_is_contradicted_and_its_sentence_is_quoted(
    repository, propose, sentence, warns
):
    bullet = f"- {'It runs on any host. ' * 12}{sentence} *(documented)*\n"
    commit_project(repository, edited(SOUND, ("- The paste folder", f"{bullet}- The paste folder")))
    findings = propose({"pastebox/names.py": "open('names')\n"}).json["change"]["findings"]["new"]
    assert [sentence in finding["message"] for finding in findings] == [True] * warns


def test_an_edit_far_into_a_long_claim_is_shown(repository, propose):
    long = f"Pastes are stored as plain files. {'That has always been so. ' * 12}It goes for drafts"
    base = edited(SOUND, ("Pastes are stored as plain files.", f"{long}."))
    commit_project(repository, base)
    report = propose({MODEL: base.replace(long, f"{long} and backups")}, "markdown").out
    assert r"so. It goes for <del>drafts.</del><ins>drafts and backups.</ins>" in report


def test_a_claim_is_touched_by_the_file_that_its_link_leads_to(repository, propose):
    model = edited(SOUND, ("as plain files.", "as plain files ([notes](notes.md))."))
    files = {f"docs/{MODEL}": model, "docs/notes.md": "beside it", "notes.md": "at the top"}
    commit_project(repository, None, **files)
    assert propose({"notes.md": "edited"}).json["change"]["touched_claims"] == []
    (touched,) = propose({"docs/notes.md": "edited"}).json["change"]["touched_claims"]
    assert touched["cites"] == ["docs/notes.md"]


def test_a_new_dependency_contradicts_a_model_that_has_none(repository, propose):
    model = edited(
        SOUND, ("- The paste folder", "- It has no runtime dependencies. *(documented)*\n- The paste folder")
    )
    commit_project(repository, model)
    assert "CHANGE.new-dependency" in new_rules(propose({"requirements.txt": "example>=1\n"}))


def test_losing_a_ratified_backing_fails(repository, propose, tmbot, monkeypatch):
    commit_project(repository)
    line = SOUND[: SOUND.index(TRAVERSAL)].count("\n") + 1
    monkeypatch.chdir(repository.path)
    assert tmbot("history", "ratify", "EXAMPLE-2026-1", "--backed-by", line).code == 0
    repository.commit()
    done = propose({MODEL: edited(SOUND, (TRAVERSAL, ""))})
    assert done.code == 1
    assert [flip["id"] for flip in done.json["change"]["flips"] if flip["loses_ratified_backing"]] == [
        "EXAMPLE-2026-1"
    ]


@dataclass
class Wavering:
    """Closes the first report whenever the model has the disclaimer, on the given repeats alone."""

    closes_on: tuple
    asked: list = field(default_factory=list)
    name = "wavering"
    is_deterministic = False

    def read(self, model, reports, *, repeat=0, progress=None):
        self.asked.append(len(reports))
        closes = "No protection" in model.text and repeat in self.closes_on
        first = Reading(bare_label="KNOWN-NON-FINDING" if closes else "VALID")
        return [first, *[Reading(bare_label="VALID")] * (len(reports) - 1)]


def compare_with(reader, repository):
    with open_target(str(repository.path)) as target:
        return run_job(target, JobOptions(base=tree_at(target.tree, "HEAD~1"), reader=reader))


@pytest.mark.parametrize(("closes_on", "ok"), [((0,), True), ((0, 1), False)])
def test_a_flip_counts_only_if_a_second_reading_repeats_it(repository, closes_on, ok):
    commit_project(repository)
    repository.commit({MODEL: with_disclaimer(SOUND)})
    reader = Wavering(closes_on)
    assert compare_with(reader, repository).ok is ok
    assert reader.asked == [6, 6, 1, 1]


def test_an_untouched_model_costs_no_call(repository):
    commit_project(repository)
    repository.commit({"notes.txt": "x"})
    reader = Wavering(())
    assert compare_with(reader, repository).ok
    assert reader.asked == []


def test_a_real_revision_in_both_directions(corpus, repository, propose, tmbot, monkeypatch):
    folder = corpus / "struts-revision"
    before, after = ((folder / side / MODEL).read_text() for side in ("before", "after"))
    repository.commit({MODEL: before, ".tmbot/history/reports.jsonl": (folder / "reports.jsonl").read_text()})
    forward = propose({MODEL: after})
    backed = {result["id"]: result["claim"]["line"] for result in forward.json["history"]["results"]}
    assert [flip["head"] for flip in forward.json["change"]["flips"]] == ["VALID"] * 5
    monkeypatch.chdir(repository.path)
    for past_id, line in backed.items():
        assert tmbot("history", "ratify", past_id, "--backed-by", line).code == 0
    repository.commit()
    backward = propose({MODEL: before})
    assert backward.code == 1
    assert {flip["id"] for flip in backward.json["change"]["flips"] if flip["fails"]} == set(backed)


@pytest.mark.parametrize("ratified", [False, True])
def test_a_fitting_disclaimer_beside_real_properties_names_what_it_threatens(
    corpus, repository, propose, tmbot, monkeypatch, ratified
):
    folder = corpus / "struts-revision"
    model = (folder / "after" / MODEL).read_text()
    repository.commit({MODEL: model, ".tmbot/history/reports.jsonl": (folder / "reports.jsonl").read_text()})
    results = propose({}).json["history"]["results"]
    monkeypatch.chdir(repository.path)
    for result in results if ratified else ():
        tmbot("history", "ratify", result["id"], "--backed-by", result["claim"]["line"])
    repository.commit()
    disclaimer = (
        "- **No memory limits.** Memory exhaustion from large requests is by design. *(documented)*\n"
    )
    bullet = model.index("\n- ", model.index("\n## §9")) + 1
    change = propose({MODEL: model[:bullet] + disclaimer + model[bullet:]}).json["change"]
    named = {*change["new_misses"], *(exposure["id"] for exposure in change["exposures"])}
    assert named >= {result["id"] for result in results if "without a limit" in result["title"]} != set()


class FitsEveryClosingClaim:
    name, is_deterministic = "scripted", True

    def read(self, model, reports, **_):
        fits = tuple(Match(claim, "It fits.") for claim in model.claims if claim.closes)
        return [Reading(exposed_to=fits) for _ in reports]


def test_older_claims_do_not_crowd_a_new_one_out_of_what_is_exposed(repository):
    commit_project(repository)
    repository.commit({MODEL: with_disclaimer(SOUND)})
    change = compare_with(FitsEveryClosingClaim(), repository).worst.change
    assert MISS in {exposure.result.past.id for exposure in change.history.exposures}
