"""Edits that leave every word as it was, and change where it stands or what it points at."""

import pytest

from tests.change.test_gate import edits, is_held, read
from tests.support.pastebox import edited
from tmbot.base.tree import EditedTree
from tmbot.change.claims import changed_claims
from tmbot.change.code import CodeChange

EXCLUDED = "# Threat model\n\n## Out of scope\n\n"
RST = "Out of scope\n============\n\n"
CONTENTS = "# Model\n\n## Contents\n\n- [Design](#design)\n\n## Design\n\nOne.\n\n## Limits\n\nTwo.\n"
GRID = f"{EXCLUDED}| Part | Excluded |\n|---|---|\n| Parser | — |\n"
BARE = f"{EXCLUDED}<table><tr><td>In</td><td>Out</td></tr>\n<tr><td>Parser</td><td></td></tr></table>\n"
LISTED = f"{RST}.. list-table::\n   :header-rows: 1\n\n   * - Part\n     - Scope\n   * - Parser\n     - in\n"
QUALIFIED = f"{RST}Crashes of the server.\n\n   In debug builds of the test programs that we ship.\n"
DEFINED = f"{RST}Excluded\n   Spam\nFixed\n   Leaks\n"
LINKING = f"{EXCLUDED}- Anything in [this function](parse.c#L20-L29).\n"
NUMBERED = f"{EXCLUDED}### 1.1 Plugins\n\nNot ours.\n\n### 1.2 Floods\n\nNor these.\n"
CITING = f"{EXCLUDED}- Overflows in the helper (`tests/util.c:10-12`).\n- Anything in `parse.c:20-29`.\n"


@pytest.mark.parametrize(
    ("path", "page", "edit"),
    [
        ("m.md", GRID, ("—", "!")),
        ("m.md", GRID, ("—", "")),
        ("m.md", BARE, ("<td>Parser</td><td></td>", "<td></td><td>Parser</td>")),
        ("m.md", CONTENTS, ("#design", "https://example.org/other")),
        ("m.md", CONTENTS, ("#design", "#limits")),
        ("m.md", CITING, ("tests/util.c", "src/util.c")),
        ("m.md", CITING, ("tests/util.c", "util.c")),
        ("m.md", CITING, ("10-12", "1-9000")),
        ("m.md", CITING, ("20-29", "1-9000")),
        ("m.md", CITING, (":20-29", "")),
        ("m.md", LINKING, ("L20-L29", "L1-L9000")),
        ("m.rst", LISTED, (":header-rows: 1", ":header-rows: 0")),
        ("m.rst", LISTED, (":header-rows: 1", ":header-rows: 1\n   :class: hidden")),
        ("m.rst", QUALIFIED, ("   In", "In")),
        ("m.rst", DEFINED, ("Fixed", "   Fixed")),
    ],
)
def test_it_is_held(path, page, edit):
    assert is_held(page, edited(page, edit), path)


@pytest.mark.parametrize(
    ("path", "page", "edit"),
    [
        ("m.md", f'{EXCLUDED}- So-called "floods."\n', ('"floods."', "‘floods’.")),
        ("m.md", BARE, ("<td>Parser</td>", "\n  <td> <b>Parser</b> </td>\n")),
        ("m.md", NUMBERED, ("### 1.2", "<details><summary>1.2 Floods</summary>\n\n### 1.2")),
        ("m.md", CITING, ("10-12", "40-44")),
        ("m.md", CITING, ("20-29", "90-99")),
        ("m.md", LINKING, ("L20-L29", "L90-L99")),
        ("m.rst", LISTED, (":header-rows: 1", ":header-rows: 1\n   :widths: 30 70")),
        ("m.rst", QUALIFIED, ("   In", "      In")),
    ],
)
def test_its_style_is_no_edit(path, page, edit):
    assert edits(page, edited(page, edit), path) == ()


@pytest.mark.parametrize(
    ("first", "second", "is_version"),
    [
        ("{}.1 releases", "{}.2 builds", True),
        ("{}.1 Releases", "{}.2 Releases", True),
        ("{}.0 Releases", "{}.1 Builds", True),
        ("{}.1 Plugins", "{}.2 Floods", False),
    ],
)
def test_a_version_is_no_number_of_a_heading(first, second, is_version):
    page = f"{EXCLUDED}### {first}\n\nThey are not supported.\n\n### {second}\n\nNor are these.\n"
    assert is_held(page.format(1, 1), page.format(2, 2)) is is_version


@pytest.mark.parametrize(
    ("cited", "files", "is_renamed"),
    [
        ("src/util.c", {"src/util.c": b"edited"}, True),
        ("tests/aid.c", {"tests/aid.c": b"helper"}, True),
        ("tests/aid.c", {"tests/aid.c": b"other"}, False),
        ("src/util.c", {"src/util.c": b"helper", "tests/util.c": b"helper"}, False),
        ("core/util.c", {"core/util.c": b"core"}, False),
    ],
)
def test_a_closing_claim_may_follow_a_file_that_is_renamed(cited, files, is_renamed):
    before = EditedTree(None, {"tests/util.c": b"helper", "core/util.c": b"core"})
    after = edited(CITING, ("tests/util.c", cited))
    found = changed_claims(read(CITING), read(after), CodeChange(before, EditedTree(None, files)))
    assert [one.needs_review for one in found] == ([] if is_renamed else [True])
