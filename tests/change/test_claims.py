import re

import pytest

from tests.support.pastebox import DISCLAIMER, FAULTY, MODEL, SOUND, TRAVERSAL, edited
from tests.support.repository import PROJECT
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.change.claims import changed_claims
from tmbot.model.reading import read_model

AT_REST = "Pastes are stored as plain files."


def changes(before, after):
    base, head = (read_model(EditedTree(None, {MODEL: text.encode()}), MODEL) for text in (before, after))
    return [(change.kind, change.effect) for change in changed_claims(base, head)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| request body | yes", "| request body | no"),
        ("another file. *Severity:* critical", "another file. *Severity:* correctness-only"),
        ("*(inferred — §14 Q1)*", "*(maintainer, 2026-01)*"),
    ],
)
def test_an_edit_and_its_undoing_have_opposite_effects(old, new):
    after = edited(FAULTY, (old, new))
    assert changes(FAULTY, after) == [("changed", "closes-more")]
    assert changes(after, FAULTY) == [("changed", "closes-less")]


def test_a_new_disclaimer_and_a_dropped_property_close_more():
    without = edited(FAULTY, (DISCLAIMER, ""))
    assert changes(without, FAULTY) == [("added", "closes-more")]
    assert changes(FAULTY, without) == [("removed", "closes-less")]
    assert changes(FAULTY, edited(FAULTY, (TRAVERSAL, ""))) == [("removed", "closes-more")]


def test_a_property_that_is_moved_among_the_disclaimers_closes_more():
    moved = edited(SOUND, (TRAVERSAL, ""), ("- **No encryption", f"- {TRAVERSAL[3:]}- **No encryption"))
    assert changes(SOUND, moved) == [("changed", "closes-more")]


def test_a_closing_claim_whose_new_reach_is_unclear_is_taken_to_close_more():
    assert changes(FAULTY, edited(FAULTY, ("local shell", "network"))) == [("changed", "closes-more")]


def test_a_looser_policy_closes_more():
    strict = edited(FAULTY, ("- **Status:**", "- **Triage policy:** strict\n- **Status:**"))
    assert changes(strict, strict.replace("strict", "relaxed")) == [("changed", "closes-more")]


def test_rewrapping_reordering_and_renumbering_are_no_change():
    after = edited(
        FAULTY,
        (TRAVERSAL, ""),
        ("\n## §9", f"3{TRAVERSAL[1:]}\n## §9"),
        ("are the\n  operator's to", "are\n  the operator's\n  to"),
        ("store.py:17", "store.py:21"),
    ).replace("§9", "§19")
    assert changes(FAULTY, after) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", " The same holds when a key is set."),
        ("", " If a key is set, so is the key."),
        ("", " So are backups, unless they are remote."),
        (" Unless they are drafts or secret.", " Unless they are drafts."),
        (" Unless they are drafts.", " Unless they are secret drafts."),
    ],
)
def test_a_condition_in_a_disclaimer_does_not_make_a_wider_one_pass_for_narrower(before, after):
    base, head = (edited(FAULTY, (AT_REST, AT_REST + ending)) for ending in (before, after))
    assert changes(base, head) == [("changed", "closes-more")]


def test_a_longer_exception_to_a_property_closes_more():
    base = edited(FAULTY, ("outside the paste folder", "outside the paste folder, unless it is a link"))
    assert changes(base, base.replace("is a link", "is a link or a mount")) == [("changed", "closes-more")]


def test_renumbering_a_real_model_out_of_its_dialect_is_no_change(corpus):
    text = (corpus / "models/apache__groovy/THREAT_MODEL.md").read_text()
    shifted = re.sub(r"(?m)(§|^#+ )(\d+)", lambda number: f"{number[1]}{int(number[2]) + 1}", text)
    assert changes(text, shifted) == []


def golden_changes(*edits):
    """Each edit is a file's suffix, and the text whose first occurrence is replaced."""
    before = after = FolderTree(PROJECT / "fixtures/zlib")
    for suffix, old, new in edits:
        path = f"threat-model.{suffix}"
        after = EditedTree(after, {path: after.read_text(path).replace(old, new, 1).encode()})
    found = changed_claims(*(read_model(tree, "threat-model.md") for tree in (before, after)))
    return [(change.kind, change.effect, change.claim.place.path.rpartition(".")[2]) for change in found]


@pytest.mark.parametrize(
    ("old", "new", "kind", "effect"),
    [
        ("attacker_controllable: true", "attacker_controllable: false", "changed", "closes-more"),
        ("model_status: unratified-draft", "model_status: accepted", "changed", "closes-more"),
        ("zero_runtime_dependencies: false", "zero_runtime_dependencies: true", "changed", "closes-more"),
        ("attacker_controllable: false", "attacker_controllable: true", "changed", "closes-less"),
        ("scope: in", "scope: out", "changed", "closes-more"),
        ("tier: security-critical", "tier: correctness-only", "changed", "closes-more"),
        ("{kind: inferred, question_id: Q1}", "{kind: maintainer, date: 2026-01}", "changed", "closes-more"),
        ("triage_policy: strict", "triage_policy: relaxed", "changed", "closes-more"),
        ("excluded_capabilities: [", "excluded_capabilities: [choose-length, ", "added", "closes-more"),
        ("properties_disclaimed:\n", "properties_disclaimed:\n  - id: hangs\n", "added", "closes-more"),
    ],
)
def test_an_edit_of_the_sidecar_alone_is_weighed_too(old, new, kind, effect):
    assert golden_changes(("yaml", old, new)) == [(kind, effect, "yaml")]


def test_a_sidecar_that_follows_the_prose_or_is_only_reformatted_adds_nothing():
    assert golden_changes(("yaml", "[data, size]", '["size",   data]')) == []
    assert golden_changes(
        ("yaml", "attacker_controllable: true", "attacker_controllable: false"),
        ("md", "included) | yes", "included) | no"),
    ) == [("changed", "closes-more", "md")]
