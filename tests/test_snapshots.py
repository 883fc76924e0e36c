"""Every line that a run prints on the fixtures. `pytest --snapshot-update` accepts a change."""

import shutil

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.support.pastebox import MODEL, SOUND, commit_project, with_disclaimer
from tests.support.repository import FIXTURES, PROJECT

formats = pytest.mark.parametrize("form", ["text", "markdown", "json"])


class OutputFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"

    @classmethod
    def dirname(cls, *, test_location):
        return str(PROJECT / "tests/snapshots")


@pytest.fixture
def output(snapshot):
    return snapshot.use_extension(OutputFile)


@formats
@pytest.mark.parametrize("fixture", ["libexpat", "pastebox", "sqlite", "zlib"])
def test_run(tmbot, output, tmp_path, monkeypatch, fixture, form):
    monkeypatch.chdir(shutil.copytree(FIXTURES / fixture, tmp_path / fixture))
    done = tmbot("run", "--format", form)
    assert f"{done.out}exit {done.code}\n" == output


@formats
def test_change(tmbot, output, repository, monkeypatch, form):
    commit_project(repository)
    repository.commit({MODEL: with_disclaimer(SOUND)})
    monkeypatch.chdir(repository.path)
    done = tmbot("run", "--base", "HEAD~1", "--format", form)
    shown = done.out
    for ref in ("HEAD", "HEAD~1"):
        commit = repository.git("rev-parse", ref).strip()
        shown = shown.replace(commit, ref).replace(commit[:12], ref).replace(commit[:7], ref)
    assert f"{shown}exit {done.code}\n" == output
