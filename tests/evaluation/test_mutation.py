"""The mutation tier."""

import json
from dataclasses import replace

import pytest

from tests.support.pastebox import MODEL, PASTEBOX
from tmbot.base.bundled import GOLDEN
from tmbot.base.tree import FolderTree
from tmbot.cli.commands import eval_mutate
from tmbot.evaluation.mutation import MUTANTS
from tmbot.evaluation.mutation.case import Case
from tmbot.evaluation.mutation.examples import examples_of
from tmbot.evaluation.mutation.trial import Fate, findings_in, mutate
from tmbot.model.reading import read_model
from tmbot.render.rules import FAMILIES
from tmbot.rules import prose
from tmbot.rules.examples import EXAMPLES, examples_text
from tmbot.rules.registry import all_rules
from tmbot.sidecar.vocabulary import SCHEMA

NO_DEFECT = {"COMPAT.clean"}  # it reports that nothing is wrong


def named(*names):
    return [mutant for mutant in MUTANTS if mutant.name in names]


def tried(mutants, folder=GOLDEN, path="threat-model.md"):
    return mutate(read_model(FolderTree(folder), path), mutants, eval_mutate.new_findings)


def uncaught(mutation):
    return {
        trial.mutant.name: trial.skipped or sorted(trial.fired ^ trial.expected)
        for trial in mutation.trials
        if trial.fate is not Fate.CAUGHT
    }


@pytest.fixture(scope="module")
def golden():
    return tried(MUTANTS)


@pytest.fixture(scope="module")
def rubric():
    return tried(MUTANTS, PASTEBOX, MODEL)


def test_every_mutant_of_the_golden_fails_exactly_its_owners(golden):
    assert uncaught(golden) == {}
    assert len({mutant.name for mutant in MUTANTS}) == len(MUTANTS)


def test_no_scene_of_the_golden_has_an_error_before_its_defect_is_planted(golden):
    for scene in {mutant.scene for mutant in MUTANTS}:
        findings = findings_in(scene(Case.of(golden.model)), eval_mutate.new_findings)
        assert [finding.rule for finding in findings if finding.severity == "error"] == [], scene.__name__


def test_every_rule_owns_a_mutant_and_is_seen_to_catch_it(golden, rubric):
    assert {*golden.proven_rules, *rubric.proven_rules} == all_rules().keys() - NO_DEFECT


def test_the_examples_of_the_rules_are_those_of_their_mutants(golden, rubric):
    examples = examples_of([golden, rubric])
    assert EXAMPLES.read_text(encoding="utf-8") == examples_text(examples), "run `make docs`"
    assert examples.keys() == all_rules().keys() - NO_DEFECT
    assert [rule for rule, each in examples.items() if each.failing == each.passing] == []


def test_a_rule_is_explained_with_its_examples_and_its_family(tmbot):
    fails, _, passes = tmbot("explain", "SC.schema").out.partition("Fails:")[2].partition("Passes:")
    assert f"schema: {SCHEMA}" in passes
    assert "schema: " in fails
    assert f"schema: {SCHEMA}" not in fails.partition("It reports")[0]
    assert "Family G1: Provenance" in tmbot("explain", "G1.no-hedge-tags").out
    assert FAMILIES.keys() == {rule.partition(".")[0] for rule in all_rules()}


def test_a_model_with_findings_is_held_to_its_own_baseline(rubric):
    assert rubric.outcome == "pass"
    assert "MODEL.known-disposition" in rubric.proven_rules  # which it fails as it stands


def test_what_does_not_apply_says_why_and_proves_nothing(rubric):
    assert uncaught(rubric)["sidecar-old-schema"] == "the model has no standard sidecar"
    assert uncaught(rubric)["drop-section-1.3"] == "a rubric model does not owe its rules"
    assert tried(named("sidecar-old-schema"), PASTEBOX, MODEL).outcome == "not-measured"


def test_a_rule_that_cannot_fire_lets_its_mutant_survive(tmbot, monkeypatch):
    monkeypatch.setattr(prose, "RULES", [rule for rule in prose.RULES if rule.id != "G1.no-hedge-tags"])
    monkeypatch.setattr(eval_mutate, "MUTANTS", named("hedge-tag", "filler"))
    done = tmbot("eval", "mutate")
    assert done.code == 1
    assert "G1.no-hedge-tags did not fire" in done.out
    assert "1 caught, 1 survived" in done.out


def test_a_rule_that_fires_on_another_s_mutant_fails_the_tier():
    [mutant] = named("backtest-pending")
    mutation = tried([replace(mutant, owners=mutant.owners[:1])])
    assert (mutation.trials[0].fate, mutation.outcome) == ("spilled", "fail")


def test_the_written_cases_fail_as_they_say(tmbot, monkeypatch, tmp_path):
    names = ("hedge-tag", "sidecar-trusts-the-attacker", "json-tier-demoted")
    monkeypatch.setattr(eval_mutate, "MUTANTS", named(*names, "cited-line-moved"))
    assert tmbot("eval", "mutate", "--out", tmp_path).code == 0
    (tmp_path / "hedge-tag/threat-model.yaml").write_text("left over")
    assert tmbot("eval", "mutate", "--out", tmp_path, "--format", "json").json["counts"]["caught"] == 4
    for name in names:
        expected = json.loads((tmp_path / name / "expected.json").read_text())["expected_failures"]
        findings = tmbot("check", tmp_path / name, "--format", "json").json["validation"]["findings"]
        assert sorted({each["rule"] for each in findings if each["severity"] == "error"}) == expected != []
    assert {each.name for each in (tmp_path / "cited-line-moved").iterdir()} == {
        "base",
        "head",
        "expected.json",
    }


def test_a_folder_that_is_no_case_is_never_replaced(tmbot, monkeypatch, tmp_path):
    monkeypatch.setattr(eval_mutate, "MUTANTS", named("advice"))
    (tmp_path / "advice").mkdir()
    (tmp_path / "advice/mine.txt").write_text("keep")
    assert tmbot("eval", "mutate", "--out", tmp_path).code == 2
    assert (tmp_path / "advice/mine.txt").exists()


def test_a_derived_sidecar_may_have_no_exclusion_and_no_tier(tmbot, tmp_path):
    (tmp_path / "threat-model.md").write_text(
        "# Threat model\n\n## Security guarantees\n\n- Decoding a file causes no buffer overflow.\n\n"
        "## Properties not provided\n\n- A bound on memory use.\n"
    )
    assert tmbot("model", "sidecar", tmp_path).code == 0
    assert uncaught(tried(named("json-provenance-raised", "json-property-invented"), tmp_path)) == {}


def test_the_mutants_find_their_places_in_another_golden(corpus):
    assert uncaught(tried(MUTANTS, corpus / "upstream/golden-zlib")) == {}
