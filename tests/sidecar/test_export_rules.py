import pytest

from tests.support.exports import STAMP, copy_golden, editing_export, export_in, replace_in
from tmbot.base.tree import FolderTree
from tmbot.model.reading import read_model
from tmbot.sidecar.export import rules as export


def findings_in(folder):
    return list(export.check(read_model(FolderTree(folder), "threat-model.md")))


def rules_in(folder):
    return {finding.rule.removeprefix("JSON.") for finding in findings_in(folder)}


@pytest.fixture
def golden(tmp_path, tmbot):
    assert tmbot("model", "export", copy_golden(tmp_path), *STAMP).code == 0
    return tmp_path


def first(rows, **wanted):
    return next(row for row in rows if wanted.items() <= row.items())


DEFECTS = [
    ("schema-valid", lambda value: value.update(extra=1)),
    ("schema-valid", lambda value: value["components"][0].update(touches="network")),
    ("schema-valid dispositions-complete", lambda value: value["dispositions"].pop()),
    ("provenance-fail-safe", lambda value: value["environment"].update(provenance="documented")),
    (
        "provenance-fail-safe",
        lambda value: first(value["entry_points"], provenance="inferred").update(provenance="documented"),
    ),
    ("confidence-matches", lambda value: value["confidence"].update(inferred=0)),
    ("components-match", lambda value: value["components"].pop()),
    ("components-match", lambda value: value["components"][0].update(in_scope=False)),
    (
        "properties-match",
        lambda value: value["properties_not_provided"].append(
            {**value["properties_not_provided"][0], "property": "new"}
        ),
    ),
    (
        "tier-maps",
        lambda value: first(value["properties_provided"], severity_tier="security").update(
            severity_tier="correctness"
        ),
    ),
    (
        "entry-points-match",
        lambda value: first(value["entry_points"], attacker_controllable="yes").update(
            attacker_controllable="no"
        ),
    ),
    (
        "conditional-has-condition",
        lambda value: first(value["entry_points"], attacker_controllable="yes").update(
            attacker_controllable="conditional"
        ),
    ),
    ("non-finding-scoped", lambda value: value["known_non_findings"][0].update(why_safe="It is fine.")),
    ("non-finding-scoped", lambda value: value["known_non_findings"][0].update(cites="out_of_scope[0]")),
    ("touches-grounded", lambda value: value["components"][0]["touches"].append("network")),
    ("up-to-date", lambda value: value["properties_not_provided"][0].update(reason="Always.")),
    ("up-to-date", lambda value: value["known_non_findings"].pop()),
]


def test_a_fresh_export_has_no_finding(golden):
    assert findings_in(golden) == []


@pytest.mark.parametrize(("rules", "spoil"), DEFECTS)
def test_a_defect_fails_its_own_rules_and_the_fix_restores_the_export(golden, tmbot, rules, spoil):
    fresh = export_in(golden)
    with editing_export(golden) as value:
        spoil(value)
    assert rules_in(golden) == set(rules.split())
    tmbot("check", golden, "--fix")
    assert export_in(golden) == fresh


def test_the_fix_keeps_hints_that_were_written_by_hand(golden, tmbot):
    with editing_export(golden) as value:
        value.update(scan_config={"skip": ["test/"]}, scope_subpath="lib", components=[])
    tmbot("check", golden, "--fix")
    assert (export_in(golden)["scan_config"], export_in(golden)["scope_subpath"]) == (
        {"skip": ["test/"]},
        "lib",
    )
    assert findings_in(golden) == []


def test_no_commit_is_made_up_for_a_placeholder(golden):
    replace_in(golden / "threat-model.json", "0123abc", "0" * 40)
    assert [(one.rule, one.place.line, one.fix) for one in findings_in(golden)] == [
        ("JSON.commit-present", 4, ())
    ]


def test_no_fix_copies_a_sidecar_that_closes_more_than_the_prose(golden):
    replace_in(golden / "threat-model.yaml", "attacker_controllable: true", "attacker_controllable: false")
    assert "entry-points-match" in rules_in(golden)
    assert not any(finding.fix for finding in findings_in(golden))


@pytest.mark.parametrize("text", ["", "{", "[]", "null"])
def test_an_export_that_is_no_object_is_one_finding(golden, text):
    (golden / "threat-model.json").write_text(text)
    assert [finding.rule for finding in findings_in(golden)] == ["JSON.schema-valid"]


@pytest.mark.parametrize("junk", [None, 3, "text", [None, {}], {"a": []}])
def test_values_of_any_shape_are_findings_and_no_crash(golden, junk):
    with editing_export(golden) as value:
        value.update(dict.fromkeys(value, junk))
    assert "schema-valid" in rules_in(golden)


def test_an_export_needs_its_sidecar(golden):
    (golden / "threat-model.yaml").unlink()
    assert rules_in(golden) == {"requires-sidecar"}


def test_another_tools_file_beside_a_free_form_model_is_left_alone(tmp_path):
    (tmp_path / "threat-model.md").write_text("# Threats\n\nInput is untrusted.\n")
    (tmp_path / "threat-model.json").write_text('{"diagrams": []}')
    assert findings_in(tmp_path) == []


def test_the_upstream_golden_and_its_awkward_variants_have_no_finding(corpus):
    for folder in (
        "upstream/golden-zlib",
        "cases/bom-json",
        "cases/crlf-checkout",
        "cases/yaml-default-off-unquoted",
    ):
        assert findings_in(corpus / folder) == []


@pytest.mark.parametrize("heading", ["## 1.2 ", "## 1.5 "])
def test_a_change_to_the_prose_alone_makes_the_export_stale_until_it_is_fixed(golden, tmbot, heading):
    prose = golden / "threat-model.md"
    title = next(line for line in prose.read_text().split("\n") if line.startswith(heading))
    sentence = "It is now meant for firmware as well as for hosted programs."
    replace_in(prose, title, f"{title}\n\n{sentence}")
    assert rules_in(golden) == {"up-to-date"}
    tmbot("check", golden, "--fix")
    assert findings_in(golden) == []
    assert sentence in (golden / "threat-model.json").read_text()


def test_a_paraphrase_of_the_prose_is_stale_only_if_a_question_has_come_or_gone(golden):
    with editing_export(golden) as value:
        value["environment"].update(assumes=["a host"], does_not=["much"])
        for number, question in enumerate(value["open_questions"]):
            question["claim"] = f"guess {number}"
    assert findings_in(golden) == []
    with editing_export(golden) as value:
        value["open_questions"].pop()
    assert rules_in(golden) == {"up-to-date"}


def test_a_stale_count_is_mended_without_writing_the_export_anew(golden, tmbot):
    with editing_export(golden) as value:
        value["known_non_findings"][0]["why_safe"] += " Added by hand."
    file = golden / "threat-model.json"
    written = file.read_bytes()
    replace_in(file, '"documented": ', '"documented": 9')
    assert rules_in(golden) == {"confidence-matches"}
    tmbot("check", golden, "--fix")
    assert file.read_bytes() == written
