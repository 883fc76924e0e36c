import io
import sys

import pytest

from tests.support.drafting import GOLDEN, SOURCE
from tmbot.base.tree import FolderTree
from tmbot.config import read_config

WORKFLOW = ".github/workflows/tmbot-pull-request.yml"
PINNED = f"example/tmbot@{'a' * 40}"


@pytest.fixture
def project(repository):
    repository.commit(SOURCE)
    return repository.path


def test_without_a_terminal_it_asks_nothing_and_says_what_is_left(tmbot, project):
    result = tmbot("init", project)
    assert (result.code, (project / WORKFLOW).is_file(), (project / "threat-model.md").exists()) == (
        0,
        True,
        False,
    )
    assert "is a placeholder" in result.out
    assert "tmbot model draft" in result.out
    assert read_config(FolderTree(project)).models == ()


def test_with_a_draft_the_repository_passes_its_check(tmbot, project):
    result = tmbot("init", project, "--draft", "--action-ref", PINNED, "--format", "json").json
    assert (result["model"]["path"], result["drafted"], result["unpinned"]) == ("threat-model.md", True, [])
    assert f"uses: {PINNED}\n" in (project / WORKFLOW).read_text()
    assert tmbot("check", project).code == 0


@pytest.mark.parametrize(("answer", "drafted"), [("\n", True), ("n\n", False), ("", False)])
def test_on_a_terminal_it_offers_a_draft(tmbot, project, monkeypatch, answer, drafted):
    keyboard = io.StringIO(answer)
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Draft one" in tmbot("init", project).err
    assert (project / "threat-model.md").exists() is drafted


def test_the_model_that_is_found_goes_into_the_settings(tmbot, repository, project):
    repository.commit({"docs/security: model.md": GOLDEN})
    assert tmbot("init", project, "--draft", "--format", "json").json["drafted"] is False
    assert read_config(FolderTree(project)).models[0].path == "docs/security: model.md"


def test_it_replaces_only_workflows_and_only_when_told(tmbot, repository, project):
    repository.write({WORKFLOW: "mine", ".github/tmbot.yaml": "fail-on: never\n"})
    assert tmbot("init", project, "--format", "json").json["kept"] == [".github/tmbot.yaml", WORKFLOW]
    assert (project / WORKFLOW).read_text() == "mine"
    assert tmbot("init", project, "--force", "--format", "json").json["kept"] == [".github/tmbot.yaml"]
    assert "pull_request" in (project / WORKFLOW).read_text()


@pytest.mark.parametrize(
    "flags",
    [["--workflows", "replay,pul-request"], ["--workflows", "forks"], ["--action-ref", "example/tmbot@v1"]],
)
def test_a_mistake_writes_nothing(tmbot, repository, project, flags):
    assert (tmbot("init", project, "--draft", *flags).code, repository.git("status", "--short")) == (2, "")


def test_it_writes_through_no_link_that_leaves_the_repository(tmbot, project, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (project / ".github").symlink_to(elsewhere)
    assert (tmbot("init", project).code, list(elsewhere.iterdir())) == (2, [])


def test_an_empty_repository_is_set_up_without_a_draft(tmbot, repository):
    for _ in range(2):  # the second time, it holds only what the first wrote
        result = tmbot("init", repository.path, "--draft")
        assert (result.code, "nothing to draft from" in result.out) == (0, True)
    assert (repository.path / WORKFLOW).is_file()


def test_workflows_are_not_written_where_github_would_not_read_them(tmbot, repository, project):
    result = tmbot("init", project / "widget")
    assert (result.code, repository.git("status", "--short")) == (2, "")
    assert f"tmbot init {project}`" in result.err


def test_a_workflow_that_was_copied_by_hand_is_not_doubled(tmbot, project):
    tmbot("init", project)
    (project / WORKFLOW).rename(project / ".github/workflows/threats.yml")
    result = tmbot("init", project, "--format", "json").json
    assert (result["written"], ".github/workflows/threats.yml" in result["kept"]) == ([], True)


def test_the_advice_on_pinning_covers_the_workflows_that_were_chosen(tmbot, project):
    assert "--force --workflows replay --action-ref" in tmbot("init", project, "--workflows", "replay").out


@pytest.mark.parametrize(
    ("files", "flags", "container"),
    [
        ({}, [], True),
        ({}, ["--no-container"], False),
        ({".asf.yaml": "github:\n"}, [], False),
        ({".asf.yaml": "github:\n"}, ["--container"], True),
    ],
)
def test_where_other_actions_are_barred_it_writes_workflows_that_use_none(
    tmbot, repository, project, files, flags, container
):
    repository.write(files)
    assert ("--no-container" in tmbot("init", project, "--action-ref", PINNED, *flags).out) is container
    for name in (WORKFLOW, ".github/workflows/tmbot-forks.yml"):
        assert f"{'uses' if container else 'TMBOT'}: {PINNED}\n" in (project / name).read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, b"tmbot-out/\n"),
        (b"caf\xe9\r\nbuild", b"caf\xe9\r\nbuild\r\ntmbot-out/\r\n"),
        (b"/tmbot-out\n", b"/tmbot-out\n"),
    ],
)
def test_it_has_git_ignore_the_results_once(tmbot, repository, project, before, after):
    repository.write({".gitignore": before} if before else {})
    for _ in range(2):
        tmbot("init", project)
    assert (project / ".gitignore").read_bytes() == after
