"""One fault in the sidecar gives one finding, under its own rule and at its own line."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.zlib import ABSENT, ZLIB, Zlib
from tmbot.base.data import Data
from tmbot.base.finding import Severity
from tmbot.sidecar import rules as sidecar

INVARIANT = {"id": "whole", "statement": "s", "provenance": {"kind": "documented", "source": "zlib.h"}}
FAULTS = [
    ("schema", "threat-model-sidecar/v1", "SC.schema", "schema:"),
    ("schema", ABSENT, "SC.required-keys", "project:"),
    ("components", ABSENT, "SC.required-keys", "schema:"),
    ("properties_claimed", {"id": "x"}, "SC.top-level-shapes", "properties_claimed:"),
    ("known_misuses.2", "a bare text", "SC.top-level-shapes", "- a bare text"),
    ("triage_polcy", "strict", "SC.no-unknown-keys", "triage_polcy:"),
    ("triage_policy", "lenient", "SC.triage-policy", "lenient"),
    ("model_status", "draft", "SC.status", "model_status:"),
    ("model_status", "done", "SC.status", "done"),
    ("confidence.inferred", -1, "SC.confidence-shape", "-1"),
    ("confidence.guessed", 1, "SC.confidence-shape", "guessed"),
    ("confidence.inferred", 70, "SC.confidence-matches-header", "confidence:"),
    ("prose_version", "../threat-model.md@sha256:00", "SC.prose-version", "prose_version:"),
    ("prose_version", "v1", "SC.prose-version", "prose_version:"),
    ("dispositions.10", "WONTFIX", "SC.dispositions", "WONTFIX"),
    ("dispositions.0", ABSENT, "SC.dispositions", "dispositions:"),
    ("disposition_precedence.0", "VALID", "SC.disposition-precedence", "- VALID"),
    ("known_misuses", [], "SC.prose-projection-coverage", "known_misuses:"),
    ("known_misuses.1.id", "unchecked-stream-end", "SC.unique-ids", "id: unchecked-stream-end"),
    ("components.3.reason", ABSENT, "SC.components", "name: contrib"),
    ("components.0.scope", "inside", "SC.components", "inside"),
    ("components.0.provenance", {"kind": "maintainer", "date": "2025-13"}, "SC.components", "2025-13"),
    ("components.0.provenance", {"kind": "implicit"}, "SC.components", "implicit"),
    ("host_side_effects.0.components", ["contrib"], "SC.host-side-effects", "components:"),
    ("host_side_effects.1.provenance.question_id", "Q99", "SC.question-exists", "Q99"),
    ("entry_points.0.parameters.0.name", ABSENT, "SC.param-enforce", "attacker_controllable"),
    ("entry_points.0.parameters.0.attacker_controllable", "maybe", "SC.param-enforce", "maybe"),
    ("entry_points.0.parameters.1.obligation_id", ABSENT, "SC.param-enforce", "name: next_out"),
    ("entry_points.0.parameters.0.control_kinds", ["bytes"], "SC.param-control-kinds", "bytes"),
    ("entry_points.4.parameters.0.obligation_id", "own-window-size", "SC.obligation-id-unique", "own-"),
    ("contract_dimensions.23", ABSENT, "SC.contract-dimensions", "component: gz-file"),
    ("contract_dimensions.0.dimension", "numerics", "SC.contract-dimensions", "numerics"),
    ("contract_dimensions.0.property_id", "encoder-memory-safety", "SC.contract-dimensions", "encoder-"),
    ("contract_dimensions.2.property_id", "clean-release", "SC.contract-dimensions", "clean-release"),
    ("outputs.0.taint", "clean", "SC.output-taint", "clean"),
    ("outputs.0.invariants.0", INVARIANT | {"property_id": "encryption"}, "SC.output-contract", "encryption"),
    ("adversaries.0.goals", "mischief", "SC.adversaries", "mischief"),
    ("dependency_policy.provenance", ABSENT, "SC.policy-provenance", "dependency_policy:"),
    ("dependency_policy.zero_runtime_dependencies", True, "SC.dependencies", "zero_runtime"),
    ("dependencies.0.violation_disposition", "VALID", "SC.dependencies", "VALID"),
    ("dependencies.0.adversary_capabilities_forwarded", ["fly"], "SC.dependencies", "forwarded"),
    ("build_flags.0.affects_properties", [], "SC.build-flag-stance", "affects_properties"),
    ("build_policy.security_relevant_flags_present", False, "SC.build-flag-stance", "flags_present"),
    ("properties_claimed.0.violation_symptoms", [], "SC.claimed-tier-symptom", "violation_symptoms"),
    (
        "properties_claimed.0.provenance",
        {"kind": "assumption", "question_id": "Q1"},
        "SC.claimed-inferred-tier",
        "provenance",
    ),
    ("properties_disclaimed.0.false_friend", ABSENT, "SC.disclaimed-false-friend", "expansion-limit"),
    ("properties_disclaimed.0.tier", "low", "SC.disclaimed-tier", "low"),
    ("downstream_responsibilities.0.enforces", ["nothing"], "SC.reference-integrity", "enforces"),
    (
        "known_non_findings.0.discharged_by",
        ["expansion-limit"],
        "SC.non-finding-discharge-scope",
        "discharged",
    ),
    ("known_non_findings.0.discharged_by", ["vetted-path"], "SC.non-finding-discharge-scope", "discharged"),
    ("known_non_findings.0.symptom", " ", "SC.non-finding-symptom", "symptom"),
]


def test_the_bundled_sidecar_has_no_finding(zlib):
    assert zlib.findings() == []


@pytest.mark.parametrize(("path", "value", "rule", "line"), FAULTS)
def test_one_fault_is_one_error_at_its_line(zlib, path, value, rule, line):
    zlib.set(path, value)
    (error,) = (finding for finding in zlib.findings() if finding.severity is Severity.ERROR)
    assert error.rule == rule
    assert line in zlib.line(error.place)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("x-owner", "anyone"),
        ("entry_points.0.parameters.0.control_kinds", ["x-timing"]),
        ("entry_points.0.parameters.1.attacker_controllable", "No"),
        ("properties_claimed.0.tier", "Security Critical"),
        ("known_misuses.0.components", ["all-in-scope"]),
        ("triage_policy", ABSENT),
    ],
)
def test_extensions_and_other_spellings_are_accepted(zlib, path, value):
    zlib.set(path, value)
    assert zlib.findings() == []


def test_a_renamed_id_is_one_finding_that_lists_its_uses(zlib):
    zlib.set("properties_claimed.7.id", "clean-release-always")
    (finding,) = zlib.findings()
    assert "`clean-release`" in finding.message
    assert len(finding.related) == 2


def test_an_accepted_model_has_no_assumed_record(zlib):
    zlib.edit_prose("**Status**: unratified draft", "**Status**: accepted")
    zlib.set("model_status", "accepted")
    assert [finding.rule for finding in zlib.findings()] == ["SC.accepted-no-inferred"]


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("a: 1\nb: [\n", 2, "not valid YAML"),
        ("a: 1\na: 2\n", 2, "twice"),
        ("", 1, "empty"),
        ("- a\n", 1, "list"),
    ],
)
def test_a_broken_sidecar_is_one_error(zlib, text, line, says):
    zlib.sidecar.write_text(text)
    (finding,) = zlib.findings()
    assert (finding.rule, finding.severity, finding.place.line) == ("SC.readable", Severity.ERROR, line)
    assert says in finding.message


def test_a_home_made_sidecar_is_one_warning(zlib):
    zlib.sidecar.write_text("schema: ours/v1\ncomponents: {core: in}\n")
    (finding,) = zlib.findings()
    assert (finding.rule, finding.severity) == ("SC.home-made", Severity.WARNING)


MODEL = Zlib(ZLIB).model()
ANY_VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "in", "out", "contrib", "²", "-", "`"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "name", "kind"]), inner)
    ),
    max_leaves=4,
)


@given(st.lists(st.sampled_from(list(MODEL.sidecar.data.lines())[1:]), min_size=1, max_size=20), ANY_VALUE)
def test_no_shape_crashes_the_rules(paths, value):
    data = MODEL.sidecar.data
    root = copy.deepcopy(data.value)
    for path in sorted(paths, key=len, reverse=True):
        node = root
        for key in path[:-1]:
            node = node[key]
        node[path[-1]] = value
    model = MODEL._replace(sidecar=MODEL.sidecar._replace(data=Data(data.path, root, data.lines)))
    assert all(finding.place.path == data.path and finding.remedy for finding in sidecar.check(model))
