import pytest

from tests.support.zlib import ABSENT
from tmbot.base.finding import Severity

DOCUMENTED = {"kind": "documented", "source": "zlib.h"}
NEW_DISCLAIMER = {
    "id": "header-memory-safety",
    "components": ["inflate-core"],
    "conditions": "always",
    "tier": "security-critical",
    "false_friend": False,
    "provenance": DOCUMENTED,
}
NEW_ROW = {
    "component": "inflate-core",
    "dimension": "x-header-parsing",
    "status": "disclaimed",
    "conditions": "always",
    "property_id": "expansion-limit",
    "provenance": DOCUMENTED,
}
NEW_COMPONENT = {"name": "inflate-back", "scope": "out", "reason": "rare", "provenance": DOCUMENTED}


@pytest.mark.parametrize(
    ("path", "value", "rule", "prose"),
    [
        ("entry_points.0.parameters.0.attacker_controllable", False, "SC.closes-more", "`next_in`"),
        ("properties_claimed.0.tier", "correctness-only", "SC.closes-more", "decoder-memory-safety"),
        ("properties_disclaimed.2.tier", "correctness-only", "SC.closes-more", "length-secrecy"),
        ("properties_disclaimed.0.components.2", "deflate-core", "SC.closes-more", "expansion-limit"),
        ("components.2.scope", "out", "SC.closes-more", "`gz-file`"),
        ("adversaries.0.scope", "out", "SC.closes-more", "data-author"),
        ("build_flags.2.maintainer_stance", "unsupported", "SC.closes-more", "BUILDFIXED"),
        ("contract_dimensions.0.status", "disclaimed", "SC.closes-more", "numeric domain"),
        ("components.4.provenance", DOCUMENTED, "SC.provenance-raised", "`examples`"),
        ("components.4.provenance.kind", "assumption", "SC.provenance-raised", "`examples`"),
        ("entry_points.4.parameters.0.provenance", DOCUMENTED, "SC.provenance-raised", "`path`"),
        ("properties_disclaimed.8", NEW_DISCLAIMER, "SC.no-basis", "## 1.12"),
        ("components.5", NEW_COMPONENT, "SC.no-basis", "## 1.3"),
        ("known_non_findings.0.id", "any-sanitizer-report", "SC.no-basis", "## 1.15"),
        ("dependencies.0.name", "kernel", "SC.no-basis", "## 1.9"),
        ("entry_points.0.parameters.1.name", "head", "SC.no-basis", "## 1.7"),
        ("adversaries.0.excluded_capabilities.1", "measure-timing", "SC.no-basis", "## 1.10"),
        ("known_non_findings.0.symptom", "OOB write", "SC.closes-more", "valgrind-deflate-jump"),
        ("known_non_findings.0.conditions", "always", "SC.closes-more", "valgrind-deflate-jump"),
        ("properties_disclaimed.0.conditions", "Any build.", "SC.closes-more", "expansion-limit"),
        ("adversaries.0.excluded_capabilities.1", "write-any-file", "SC.no-basis", "## 1.10"),
        ("known_non_findings.1.tool_pattern", "Any scanner flags a weak hash", "SC.closes-more", "weak-hash"),
        (
            "known_non_findings.1.tool_pattern",
            "A weak hash or a broken cipher",
            "SC.closes-more",
            "weak-hash",
        ),
        ("known_non_findings.0.tool_pattern", "Valgrind sees a crash", "SC.closes-more", "valgrind"),
        ("known_non_findings.0.tool_pattern", "Valgrind", "SC.closes-more", "valgrind"),
        ("entry_points.0.parameters.0.control_kinds", ["size"], "SC.closes-more", "`next_in`"),
        ("entry_points.0.parameters.1.control_kinds", ["size", "data"], "SC.closes-more", "`next_out`"),
        ("entry_points.4.id", "gzopen, gzdopen", "SC.closes-more", "`gzopen`"),
        ("entry_points.4.id", "gzopen*", "SC.closes-more", "`gzopen`"),
        ("build_flags.2.affects_properties.0.effect", "voids", "SC.closes-more", "BUILDFIXED"),
        ("contract_dimensions.24", NEW_ROW, "SC.no-basis", "## 1.7"),
        ("triage_policy", "relaxed", "SC.triage-policy", "Triage policy"),
    ],
)
def test_closing_more_than_the_prose_is_an_error_with_both_places(zlib, path, value, rule, prose):
    zlib.set(path, value)
    (finding,) = (finding for finding in zlib.findings() if finding.rule == rule)
    assert finding.severity is Severity.ERROR
    assert finding.place.path == zlib.sidecar.name
    assert prose in zlib.line(finding.related[0])


@pytest.mark.parametrize(
    "moved_to", ["adversaries.0.excluded_capabilities.1", "adversaries.1.capabilities.1"]
)
def test_a_capability_cannot_be_taken_from_the_attacker(zlib, moved_to):
    zlib.set("adversaries.0.capabilities", ["choose-length"])
    zlib.set(moved_to, "choose-bytes")
    (finding,) = zlib.findings()
    assert (finding.rule, finding.severity) == ("SC.closes-more", Severity.ERROR)


@pytest.mark.parametrize(
    ("path", "value", "rule"),
    [
        ("entry_points.0.parameters.1.attacker_controllable", True, "SC.contradicts-prose"),
        ("properties_claimed.7.tier", "security-critical", "SC.contradicts-prose"),
        ("build_flags.0.maintainer_stance", "supported", "SC.contradicts-prose"),
        ("outputs.0.taint", "sanitized", "SC.contradicts-prose"),
        ("host_side_effects.4.stance", "absent", "SC.contradicts-prose"),
        ("adversaries.0.capabilities", ["choose-length"], "SC.contradicts-prose"),
        ("properties_claimed.0.violation_symptoms", ["crash"], "SC.contradicts-prose"),
        ("properties_claimed.0.conditions", "trusted callers", "SC.contradicts-prose"),
        ("known_non_findings.0.discharged_by", ["encryption"], "SC.contradicts-prose"),
        ("known_non_findings.1.tool_pattern", "Auditors dislike the checksum", "SC.contradicts-prose"),
        ("entry_points.0.parameters.0.control_kinds", ["data", "size", "rate"], "SC.contradicts-prose"),
        ("entry_points.2.id", "deflate, compress2", "SC.contradicts-prose"),
        ("build_flags.0.affects_properties.0.effect", "narrows", "SC.contradicts-prose"),
        ("known_non_findings.1", ABSENT, "SC.not-in-sidecar"),
        ("components.3.provenance", {"kind": "inferred", "question_id": "Q1"}, "SC.differs-from-prose"),
        ("contract_dimensions.0.property_id", "decoder-progress", "SC.differs-from-prose"),
        ("contract_dimensions.1.provenance", DOCUMENTED, "SC.provenance-raised"),
        ("project", "otherlib", "SC.project"),
    ],
)
def test_any_other_disagreement_is_a_warning(zlib, path, value, rule):
    zlib.set(path, value)
    assert [(finding.rule, finding.severity) for finding in zlib.findings()] == [(rule, Severity.WARNING)]


def test_a_record_finds_a_claim_without_an_id_by_its_words(zlib):
    zlib.edit_prose("**`decoder-memory-safety`**", "**Memory safety of the decoder**")
    assert zlib.findings() == []
    zlib.set("properties_claimed.0.tier", "correctness-only")
    assert [finding.rule for finding in zlib.findings()] == ["SC.closes-more"]


@pytest.mark.parametrize("name", ["encryption-2", "encryption-and-memory-safety"])
def test_a_new_disclaimer_cannot_borrow_the_claim_of_a_lookalike(zlib, name):
    zlib.set("properties_disclaimed.8", NEW_DISCLAIMER | {"id": name, "components": ["gz-file"]})
    assert [finding.rule for finding in zlib.findings()] == ["SC.no-basis"]


def test_an_id_may_add_only_words_that_its_closing_claim_has(zlib):
    zlib.set("known_non_findings.1.id", "weak-hash-alert-scanner")
    assert zlib.findings() == []
    zlib.set("known_non_findings.1.id", "weak-hash-alert-or-overflow")
    assert "SC.no-basis" in [finding.rule for finding in zlib.findings()]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("known_non_findings.0.symptom", "oob-write"),
        ("properties_claimed.0.violation_symptoms", ["crash"]),
        ("host_side_effects.1.provenance", DOCUMENTED),
        ("disposition_precedence.0", "VALID"),
        ("known_non_findings.0.tool_pattern", "Any sanitizer report"),
        ("entry_points.0.parameters.0.control_kinds", ["data", "size", "rate"]),
        ("contract_dimensions.24", NEW_ROW),
    ],
)
def test_the_hash_is_not_renewed_over_it(zlib, path, value):
    zlib.replace(zlib.prose, "## 1.16", "\n## 1.16")
    assert [finding.rule for finding in zlib.findings() if finding.fix] == ["SC.prose-version"]
    zlib.set(path, value)
    assert not any(finding.fix for finding in zlib.findings())


def test_a_property_that_leaves_out_a_component_of_the_prose_is_a_warning(zlib):
    zlib.edit_prose(
        "**`decoder-progress`** (`inflate-core`)", "**`decoder-progress`** (`inflate-core`, `gz-file`)"
    )
    assert [finding.rule for finding in zlib.findings()] == ["SC.contradicts-prose"]
