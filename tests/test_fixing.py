import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drift import code, model
from tests.support.pastebox import MODEL, PASTEBOX, SOUND, commit_project
from tests.support.repository import FIXTURES
from tmbot.base.finding import Edit
from tmbot.base.place import Place
from tmbot.base.text import decode
from tmbot.base.tree import FolderTree
from tmbot.fixing import find_fixes
from tmbot.rules.fixes import apply_edits

PROSE, SIDECAR = "threat-model.md", "threat-model.yaml"
STORE = "pastebox/store.py"


def contents(repository):
    return {path.name: path.read_bytes() for path in repository.path.iterdir() if path.is_file()}


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_the_named_bytes_change(codec):
    text = "é 1 a\r\nsee\u00a01 and\r\n1 more\n"
    edit = Edit(Place("a", 2, 3), "see 1 and\n1", "see 2 and\n34")
    assert apply_edits(text.encode(codec), [edit]) == "é 1 a\r\nsee\u00a02 and\r\n34 more\n".encode(codec)


def test_edits_of_one_line_do_not_see_each_other():
    edits = [Edit(Place("a", 1), "f:1", "f:2"), Edit(Place("a", 1), "f:2", "f:3")]
    assert apply_edits(b"f:1, f:2", edits) == b"f:2, f:3"


@given(st.text("ab \n", max_size=12), st.text("ab", min_size=1, max_size=3), st.text("abc", max_size=4))
def test_an_edit_is_a_replacement_whatever_the_line_ends(text, old, new):
    edit = Edit(Place("a", 1, 99), old, new)
    assert decode(apply_edits(text.replace("\n", "\r\n").encode(), [edit]), "a") == text.replace(old, new, 1)


def test_counts_and_the_hash_are_mended_in_one_run_and_a_second_changes_nothing(tmbot, repository):
    repository.copy(FIXTURES / "zlib")
    prose = (repository.path / PROSE).read_text()
    repository.commit(
        {
            PROSE: prose.replace(
                "\n## 1.17", "\nA new license does too. *(documented, README title)*\n\n## 1.17"
            )
        }
    )
    assert tmbot("check", repository.path).code == 1
    before = contents(repository)

    patch = tmbot("check", repository.path, "--fix", "--dry-run")
    assert (patch.code, contents(repository)) == (1, before)
    assert tmbot("check", repository.path, "--fix").code == 0
    after = contents(repository)
    assert {name for name in after if after[name] != before[name]} == {PROSE, SIDECAR}
    assert "Mended 0 findings" in tmbot("check", repository.path, "--fix").err
    assert contents(repository) == after

    subprocess.run(["git", "apply", "--reverse"], input=patch.out.encode(), cwd=repository.path, check=True)
    assert contents(repository) == before


def test_the_hash_is_not_renewed_over_a_sidecar_that_closes_more(tmbot, repository):
    repository.copy(FIXTURES / "zlib")
    sidecar = (
        (repository.path / SIDECAR)
        .read_text()
        .replace("attacker_controllable: true", "attacker_controllable: false")
    )
    repository.commit({SIDECAR: sidecar, PROSE: (repository.path / PROSE).read_text() + "\nOne more line.\n"})
    assert tmbot("check", repository.path, "--fix").code == 1
    assert (repository.path / SIDECAR).read_text() == sidecar


def test_a_moved_citation_is_mended(tmbot, repository):
    commit_project(repository, SOUND.replace("\n", "\r\n"))
    repository.commit({STORE: "# A\n# licence\n" + (PASTEBOX / STORE).read_text()})
    tmbot("check", repository.path, "--fix")
    assert (repository.path / MODEL).read_bytes() == SOUND.replace("\n", "\r\n").replace(
        "store.py:17", "store.py:19"
    ).encode()


def test_each_mended_citation_is_counted(repository):
    repository.commit({MODEL: model("One, at `a.py:2`.", "Two, at `a.py:2`."), "a.py": code(3)})
    repository.commit({"a.py": "import os\n" + code(3)})
    assert len(find_fixes(FolderTree(repository.path)).mended) == 2
