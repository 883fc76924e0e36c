import os

import pytest

from tmbot.base.errors import InputError
from tmbot.base.git import Git
from tmbot.base.target import base_trees, open_target, tree_at
from tmbot.base.tree import EditedTree, FolderTree


@pytest.fixture(params=["folder", "commit"])
def tree(request, repository, tmp_path):
    (tmp_path / "outside").write_text("private")
    repository.write({"docs/a.md": "a", ".gitignore": "built\n", "built": "x"})
    (repository.path / "inward").symlink_to("docs/a.md")
    (repository.path / "outward").symlink_to("../outside")
    repository.commit()
    folder = FolderTree(repository.path)
    return folder if request.param == "folder" else tree_at(folder, "HEAD")


def test_a_tree_lists_and_reads_what_git_does_not_ignore(tree):
    assert tree.paths == {".gitignore", "docs/a.md", "inward", "outward"}
    assert dict(tree.read_many(["docs/a.md", "inward", "outward", "gone"])) == {
        "docs/a.md": b"a",
        "inward": b"a",
    }


@pytest.mark.parametrize("path", ["outward", "../outside", "docs/../../outside", "/outside"])
def test_nothing_outside_can_be_read(tree, path):
    with pytest.raises(InputError, match="leaves the repository"):
        tree.read(path)


def test_a_folder_and_its_commit_agree_on_object_ids(tree, repository):
    assert tree.object_ids()["docs/a.md"] == repository.git("rev-parse", "HEAD:docs/a.md")


def test_edits_are_seen_without_touching_the_original(tree):
    edited = EditedTree(tree, {"docs/a.md": None, "b.md": b"b"})
    assert (edited.is_file("docs/a.md"), edited.read("b.md"), tree.read("docs/a.md")) == (False, b"b", b"a")


def test_the_repository_s_config_runs_nothing(repository, tmp_path):
    repository.commit({"a": "1", ".gitattributes": "* filter=run diff=run\n"})
    for key in ("core.fsmonitor", "filter.run.clean", "filter.run.smudge", "diff.run.textconv"):
        repository.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    repository.write({"a": "2"})
    folder = FolderTree(repository.path)
    assert folder.object_ids()["a"] != tree_at(folder, "HEAD").object_ids()["a"]
    assert not (tmp_path / "ran").exists()


def test_a_ref_without_git_installed_names_that_cause_too(repository, tmp_path, monkeypatch):
    repository.commit({"a": "1"})
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    with pytest.raises(InputError, match="git on PATH"):
        tree_at(FolderTree(repository.path), "HEAD")


def test_a_url_is_read_at_a_ref_without_a_checkout(repository):
    repository.commit({"a": "old"})
    repository.git("tag", "v1")
    repository.commit({"a": "new"})
    with open_target(repository.path.as_uri(), "v1") as target:
        assert (target.name, target.tree.read("a")) == ("repository", b"old")
        assert base_trees(target, "main")[0].read("a") == b"new"


def test_the_base_of_a_branch_is_where_it_parted(repository):
    parted = repository.commit({"a": "1"})
    repository.commit({"a": "moved on"})
    repository.git("checkout", "--quiet", "-b", "topic", parted)
    repository.commit({"b": "2"})
    with open_target(str(repository.path)) as target:
        assert base_trees(target, "main")[0].revision.commit == parted
        with pytest.raises(InputError, match="no commit `mian`"):
            base_trees(target, "mian")


def test_an_edit_that_keeps_a_files_size_and_time_changes_its_id(repository):
    repository.write({"a": "old", "b": "same"})
    for name in "ab":
        os.utime(repository.path / name, (1_000, 1_000))
    repository.commit()
    before = FolderTree(repository.path).object_ids()
    assert Git(repository.path).untouched_ids() == before
    repository.write({"a": "new"})
    os.utime(repository.path / "a", (1_000, 1_000))
    after = FolderTree(repository.path).object_ids()
    assert [name for name in "ab" if before[name] != after[name]] == ["a"]
