"""A model in several files, and one that is a section of a longer page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmbot.base.errors import InputError
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.history.ratifying import property_at
from tmbot.model.discovery import find_model
from tmbot.model.reading import read_model


def tree_of(files):
    return EditedTree(None, {path: text.encode() for path, text in files.items()})


def read(files):
    return read_model(tree_of(files), next(iter(files)))


def terms(model):
    return [(claim.kind, claim.text, str(claim.place)) for claim in model.claims if claim.disposition]


@pytest.mark.parametrize(
    ("suffix", "heading", "include"),
    [
        ("adoc", "== {}\n", "include::parts/limits.adoc[]"),
        ("adoc", "== {}\n", "include::{parts}/limits.adoc[]"),
        ("rst", "{}\n------------------------", ".. include:: parts/limits.rst"),
        ("rst", "{}\n------------------------", ".. include:: /parts/limits.rst"),
        ("md", "## {}\n", "{{#include parts/limits.md}}"),
        ("md", "## {}\n", '--8<-- "parts/limits.md"'),
    ],
)
def test_an_included_claim_keeps_its_own_file_and_line_and_takes_the_heading_above(suffix, heading, include):
    main = ":parts: parts" if suffix == "adoc" else ""
    main += f"\n\n{heading.format('Out of scope')}\n\n{include}"
    main += f"\n\n{heading.format('Security properties')}\n\n* Safe."
    model = read({f"docs/model.{suffix}": main, f"docs/parts/limits.{suffix}": "\n\n* Timing.\n* Power.\n"})
    assert terms(model) == [
        ("closing", "Timing.", f"docs/parts/limits.{suffix}:3"),
        ("closing", "Power.", f"docs/parts/limits.{suffix}:4"),
        ("property", "Safe.", f"docs/model.{suffix}:11"),
    ]
    assert [model.source(claim.place) for claim in model.claims] == [["* Timing."], ["* Power."], ["* Safe."]]


@pytest.mark.parametrize(
    ("path", "include"),
    [
        ("m.adoc", "include::part.txt[lines=3]"),
        ("m.adoc", "include::part.txt[tag=shown]"),
        ("m.rst", ".. include:: part.txt\n   :start-after: tag::shown\n   :end-before: end::shown"),
        ("m.rst", ".. include:: part.txt\n   :start-line: 2\n   :end-line: 3"),
        ("m.md", "```{include} part.txt\n:start-line: 2\n:end-line: 3\n```"),
    ],
)
def test_only_the_lines_that_the_page_shows_are_read(path, include):
    heading = {"m.adoc": "== Out of scope", "m.rst": "Out of scope\n------------", "m.md": "## Out of scope"}[
        path
    ]
    part = "* Hidden.\n// tag::shown[]\n* Shown.\n// end::shown[]\n* Hidden too.\n"
    model = read({path: f"{heading}\n\n{include}\n", "part.txt": part})
    assert terms(model) == [("closing", "Shown.", "part.txt:3")]


def test_an_offset_puts_the_included_headings_under_the_one_above():
    model = read(
        {"m.adoc": "== Out of scope\n\ninclude::p.adoc[leveloffset=+2]", "p.adoc": "= Demos\n\nAll."}
    )
    assert [claim.kind for claim in model.claims] == ["closing"]


@pytest.mark.parametrize(
    ("include", "cause"),
    [
        ("gone.adoc[]", "no such file"),
        ("../outside.adoc[]", "no such file"),
        ("https://site.example/a.adoc[]", "outside the repository"),
        ("m.adoc[]", "includes itself"),
        ("part.adoc[tag=gone]", "does not hold"),
        ("part.adoc[lines=x]", "not a number"),
        ("part.adoc[novel=1]", "option `novel`"),
    ],
)
def test_what_cannot_be_followed_is_a_finding(tmbot, tmp_path, include, cause):
    (tmp_path / "outside.adoc").write_text("* Everything.")
    (folder := tmp_path / "project").mkdir()
    (folder / "part.adoc").write_text("* Power.")
    (folder / "m.adoc").write_text(f"== Out of scope\n\n* Timing.\n\ninclude::{include}\n")
    finding, *_ = tmbot("check", folder / "m.adoc", "--format", "json").json["validation"]["findings"]
    assert (finding["rule"], finding["line"]) == ("MODEL.include-unread", 5)
    assert cause in finding["message"]


def test_an_include_in_a_listing_or_a_comment_is_left_alone():
    main = "== Out of scope\n\n----\ninclude::p.adoc[]\n----\n\n////\ninclude::p.adoc[]\n////\n"
    assert read({"m.adoc": main, "p.adoc": "----\n* Everything."}).paths == ("m.adoc",)


def test_includes_that_multiply_stop_at_a_limit():
    files = {f"{number}.adoc": f"include::{number + 1}.adoc[]\n" * 9 + "a\n" * 5000 for number in range(9)}
    with pytest.raises(InputError, match="longer than the limit"):
        read(files)


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=3, max_size=3))
def test_each_line_is_placed_where_it_is_written(shapes):
    files = {
        f"{name}.adoc": "\n".join(
            f"include::{target}.adoc[]" if target < 3 else f"* Line {number} of {name}."
            for number, target in enumerate(shape, 1)
        )
        for name, shape in enumerate(shapes)
    }
    model = read(files)
    for number, line in enumerate(model.lines, 1):
        place = model.place(number)
        assert files[place.path].split("\n")[place.line - 1] == line


POLICY = "# Threat model\n\n## Security properties\n\n- Safe.\n"
DECISIONS = "---\ntitle: What we decided\n---\n\nThese recur.\n\n## Not vulnerabilities\n\n- Slow search.\n"


def test_a_page_of_decisions_beside_the_policy_is_part_of_the_model():
    files = {"security/model.md": POLICY, "security/decisions.md": DECISIONS, "adr/decisions.md": DECISIONS}
    found = find_model(tree_of(files))
    assert (found.path, found.others) == ("security/model.md", ())
    assert terms(read(files)) == [
        ("property", "Safe.", "security/model.md:5"),
        ("closing", "Slow search.", "security/decisions.md:9"),
    ]


def test_decisions_that_are_not_about_security_are_left_out():
    assert read({"THREAT_MODEL.md": POLICY, "DECISIONS.md": DECISIONS}).paths == ("THREAT_MODEL.md",)


def test_a_linked_section_is_read_without_the_rest_of_its_page():
    design = "# Design\n\n## Non-goals\n\n- Speed.\n\n## Threat model\n\n### Out of scope\n\n- Root."
    design += "\n\n## Format\n\nBytes."
    files = {"design.md": design, "SECURITY.md": "Read the [threat model](design.md#threat-model)."}
    assert find_model(tree_of(files)).path == "design.md"
    assert [(claim.text, claim.place.line) for claim in read(files).claims] == [("Root.", 11)]


@pytest.fixture
def two_files(tmp_path):
    """Line 5 of each file holds a property."""
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/promises.md").write_text("\n\n\n\n- **Bounded.** No input fills the memory.\n")
    (tmp_path / "THREAT_MODEL.md").write_text(
        "# Kettle\n\n## Security properties\n\n- **Quiet.** No key is logged.\n\n"
        "## Security guarantees\n\n{{#include parts/promises.md}}\n\n## Out of scope\n\n- Demos.\n"
    )
    return tmp_path


def test_a_section_whose_claims_are_all_included_is_not_empty(tmbot, two_files):
    assert "MODEL.guarantee-has-claim" not in tmbot("check", two_files).out


def test_a_line_is_one_of_the_main_file_unless_another_is_named(two_files):
    model = read_model(FolderTree(two_files), "THREAT_MODEL.md")
    assert [property_at(model, at).name for at in ("5", "parts/promises.md:5")] == ["Quiet", "Bounded"]
    with pytest.raises(InputError) as refused:
        property_at(model, "13")
    assert "parts/promises.md:5: Bounded" in refused.value.remedy
