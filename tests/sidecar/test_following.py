"""A sidecar follows an edit of its prose, and keeps what was written in it by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmbot.authoring.in_step import EditedModel
from tmbot.base.data import parse_yaml
from tmbot.base.finding import Edit
from tmbot.base.tree import FolderTree
from tmbot.sidecar.yaml_edits import rewritten, to_yaml

OPERAND = "| `gzopen` | `gz-file` | `mode` | yes | data | none | *(documented, zlib.h `gzopen`)* |\n"
EDITS = [
    ("| `gzprintf` | `gz-file` |", OPERAND + "| `gzprintf` | `gz-file` |", "name: mode"),
    (
        "| `gzprintf` | `gz-file` |",
        OPERAND.replace("gzopen", "gzdopen") + "| `gzprintf` | `gz-file` |",
        "id: gzdopen",
    ),
    ("| Every format |", "| The gzip format |", "conditions: The gzip format"),
    ("**Status**: unratified draft", "**Status**: under review", "model_status: under-review"),
    ("| `keep-secrets-apart` |", "| `part-secrets` |", "id: part-secrets"),
]


@pytest.mark.parametrize(("old", "new", "recorded"), EDITS)
def test_an_edit_of_the_prose_is_carried_over(zlib, old, new, recorded):
    zlib.replace(zlib.sidecar, "\ncomponents:", "\nx-owner: us  # by hand\ncomponents:")
    model = zlib.model()
    edit = Edit(model.place(1, len(model.lines)), old, new)
    for path, content in (
        EditedModel(FolderTree(zlib.folder), model).with_edits([edit]).in_step().files.items()
    ):
        (zlib.folder / path).write_bytes(content)
    assert zlib.findings() == []
    for text in (recorded, "x-owner: us  # by hand", "obligation_id: own-window-size"):
        assert text in zlib.sidecar.read_text()


def test_comments_and_layout_stay():
    text = "# top\na:  # list\n  - id: one  # first\n    n: 1\n  # second\n  - {id: two,   n: 2}\nb: []\n"
    wanted = {
        "a": [{"id": "one", "n": 3, "m": "x"}, {"id": "two", "n": 2}, {"id": "new"}],
        "b": [{"id": "b"}],
    }
    assert rewritten(text, wanted) == (
        "# top\na:  # list\n  - id: one  # first\n    n: 3\n    m: x\n  # second\n  - {id: two,   n: 2}\n"
        "  - id: new\nb:\n- id: b\n"
    )


def test_one_use_of_an_alias_can_change():
    wanted = {"a": {"kind": "inferred"}, "b": {"kind": "maintainer"}}
    assert parse_yaml(rewritten("a: &tag {kind: inferred}\nb: *tag\n", wanted), "").value == wanted


KEYS = st.sampled_from(["id", "name", "provenance"])
VALUES = st.recursive(
    st.booleans() | st.integers(-1, 1) | st.sampled_from(["", "a", "no", "a: b", "- x", "#", "é", "2026-03"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(KEYS, VALUES, min_size=1)


@given(DOCUMENTS, DOCUMENTS)
def test_the_text_always_has_the_wanted_value(old, new):
    assert parse_yaml(rewritten(to_yaml(old), new), "").value == new
