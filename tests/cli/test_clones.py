"""Clones as people have them: each gives the right result, or its cause and a remedy."""

import os
import re
import shlex
import shutil

import pytest

from tests.support.pastebox import FAULTY, MODEL, PASTEBOX, commit_project
from tests.support.repository import Repository

STORE, DATASET = "pastebox/store.py", ".tmbot/history/reports.jsonl"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1234\n"


@pytest.fixture
def clone(repository, tmp_path_factory):
    """Of a project whose last two commits move a cited line, and add a disclaimer that closes an advisory."""
    commit_project(repository)
    repository.commit({STORE: "import os\n" + (PASTEBOX / STORE).read_text()})
    repository.commit({MODEL: FAULTY})
    repository.git("config", "uploadpack.allowFilter", "true")

    def clone(*options):
        folder = tmp_path_factory.mktemp("clone") / "pastebox"
        repository.git("clone", "--quiet", *options, repository.path.as_uri(), folder)
        return Repository(folder)

    return clone


@pytest.fixture
def result(tmbot, tmp_path_factory):
    def result(clone, *flags):
        done = tmbot(
            "run", clone.path, "--out", tmp_path_factory.mktemp("out"), "--format", "markdown", *flags
        )
        return done.code, done.out

    return result


def follow_the_remedy(clone, text):
    clone.git(*shlex.split(re.search(r"Run `git (.*?)`", text)[1]))


@pytest.mark.parametrize("options", [["--sparse"], ["--bare"], ["--mirror"]])
@pytest.mark.parametrize("flags", [[], ["--base", "HEAD~2"]])
def test_a_sparse_or_bare_clone_gives_what_a_whole_one_does(clone, result, options, flags):
    code, report = result(clone(), *flags)
    assert (code, "has moved to line 18" in report) == (1, True)
    assert result(clone(*options), *flags) == (code, report)


def test_a_file_that_is_deleted_in_a_sparse_checkout_is_still_gone(tmbot, clone):
    sparse = clone("--sparse")
    sparse.git("sparse-checkout", "set", "--sparse-index", "pastebox")
    sparse.write({STORE: None})
    gone = re.findall(r"`(\S+)` has been removed", tmbot("check", sparse.path).out)
    assert set(gone) == {STORE}


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_named_and_the_remedy_works(tmbot, clone, result, tmp_path, kind):
    partial = clone(f"--filter={kind}")
    assert "This is a partial clone, so 2 line citations could not" in tmbot("check", partial.path).out
    done = tmbot("run", partial.path, "--base", "HEAD~2", "--out", tmp_path / "out")
    assert (done.code, "partial clone" in done.err, "fatal" in done.err) == (3, True, False)
    follow_the_remedy(partial, done.err)
    assert result(partial, "--base", "HEAD~2") == result(clone(), "--base", "HEAD~2")


def test_what_a_sparse_partial_clone_lacks_is_neither_gone_nor_passed_over(tmbot, clone, result, tmp_path):
    lean = clone("--sparse", "--filter=blob:none")
    checked = tmbot("check", lean.path).out
    assert "sparse checkout of a partial clone lacks" in checked
    assert "-gone" not in checked
    done = tmbot("run", lean.path, "--out", tmp_path / "out")
    assert done.code
    assert re.search(f"{DATASET}: this sparse checkout", done.out + done.err)
    follow_the_remedy(lean, checked)
    assert result(lean) == result(clone())


def test_a_bare_repository_with_no_default_branch_says_so(tmbot, clone):
    bare = clone("--bare")
    bare.git("symbolic-ref", "HEAD", "refs/heads/other")
    done = tmbot("check", bare.path)
    assert (done.code, "bare repository has no commit `HEAD`" in done.err) == (2, True)


@pytest.mark.parametrize("options", [[], ["--bare"]])
@pytest.mark.parametrize(
    "files", [{MODEL: POINTER}, {DATASET: POINTER}, {MODEL: None, "SECURITY.md": POINTER}], ids=list
)
def test_an_lfs_pointer_in_place_of_an_input_is_named(tmbot, repository, clone, tmp_path, files, options):
    repository.commit(files)
    done = tmbot("run", clone(*options).path, "--out", tmp_path / "out")
    assert done.code in (2, 3)
    assert f"{list(files)[-1]}: this is a Git LFS pointer" in done.out + done.err


def test_an_lfs_pointer_in_place_of_cited_code_is_a_note_and_no_drift(tmbot, repository, clone):
    repository.commit({STORE: POINTER})
    found = [
        line
        for line in tmbot("check", repository.path).out.splitlines()
        if re.search(f"DRIFT.*{STORE}", line)
    ]
    assert len(found) == 1
    assert re.search("note .* not checked: this is a Git LFS pointer", found[0])


@pytest.mark.parametrize("named", ["", MODEL])
def test_a_model_in_an_untracked_folder_has_no_commit(tmbot, repository, tmp_path, named):
    repository.commit({"README.md": "Another project.\n"})
    shutil.copytree(PASTEBOX, repository.path / "download")

    def commit():
        target = repository.path / "download" / named
        return tmbot("run", target, "--out", tmp_path / "out", "--format", "json").json["commit"]

    assert not commit()
    assert repository.commit() == commit()


@pytest.mark.parametrize("origin", [str, lambda path: path.as_uri()])
def test_no_result_holds_a_path_of_this_machine(tmbot, repository, clone, tmp_path_factory, origin):
    head, base, out = clone(), clone(), tmp_path_factory.mktemp("out")
    head.git("remote", "set-url", "origin", origin(repository.path))
    for flags in (
        [],
        ["--base", base.path],
        ["--history", base.path / ".tmbot/history"],
        ["--history", base.path / DATASET],
    ):
        assert tmbot("run", head.path, "--out", out, *flags).code in (0, 1)
        local = str(tmp_path_factory.getbasetemp())
        assert [file.name for file in out.iterdir() if local in file.read_text()] == []


def test_a_fleet_measures_every_kind_of_folder_and_shows_no_local_path(tmbot, clone, tmp_path_factory):
    fleet, out = tmp_path_factory.mktemp("fleet"), tmp_path_factory.mktemp("out")
    for name, options in ((b"caf\xe8", []), (b"caf\xe9", []), (b"bare.git", ["--bare"])):
        clone(*options).path.rename(fleet / os.fsdecode(name))
    (fleet / "broken").symlink_to(fleet / "nowhere")
    assert tmbot("fleet", "plan", fleet, "--out", out).code == 0
    rows = tmbot("fleet", "run", "--out", out, "--format", "json").json["repositories"]
    statuses = {row["name"]: row["status"] for row in rows}
    assert statuses == {r"caf\xe8": "fail", r"caf\xe9": "fail", "bare.git": "fail", "broken": "error"}
    assert [file.name for file in out.glob("fleet.*") if str(fleet.parent) in file.read_text()] == []


def test_init_keeps_the_settings_that_a_sparse_checkout_leaves_out(tmbot, repository, clone):
    repository.commit({".github/tmbot.yml": "fail-on: never\n"})
    assert tmbot("init", clone("--sparse").path, "--format", "json").json["kept"] == [".github/tmbot.yml"]


@pytest.mark.parametrize("command", [["import", PASTEBOX / DATASET], ["fetch"], ["ratify", "--all-backed"]])
def test_a_dataset_that_a_sparse_checkout_leaves_out_is_not_taken_for_new(
    tmbot, clone, github, monkeypatch, command
):
    sparse = clone("--sparse")
    monkeypatch.chdir(sparse.path)
    done = tmbot("history", *command)
    assert (done.code, "sparse checkout" in done.err, (sparse.path / ".tmbot").exists()) == (2, True, False)
    follow_the_remedy(sparse, done.err)
    assert tmbot("history", "import", PASTEBOX / DATASET, "--format", "json").json["added"] == []


def test_a_local_url_or_program_is_not_named_by_its_folder_in_results(tmbot, clone, tmp_path):
    folder, out = clone().path, tmp_path / "out"
    tmbot("run", folder.as_uri(), "--triage-command", f"{folder}/absent {{report}}", "--out", out)
    assert "cannot run absent" in (out / "scorecard.json").read_text()
    assert not [file.name for file in out.iterdir() if str(folder) in file.read_text()]
