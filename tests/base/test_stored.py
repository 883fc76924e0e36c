import subprocess
import sys

import pytest

from tmbot.base.errors import InputError, StageError
from tmbot.base.stored import ignored_warning, locked, update_folder

ADD_ONE = """
import sys, time
from pathlib import Path
from tmbot.base.stored import locked
folder = Path(sys.argv[1])
with locked(folder):
    count = folder / "count"
    before = int(count.read_text()) if count.exists() else 0
    time.sleep(0.05)
    count.write_text(str(before + 1))
"""


def test_commands_at_once_lose_no_write_and_leave_no_lock_file(tmp_path):
    folder = tmp_path / "new/folder"
    running = [subprocess.Popen([sys.executable, "-c", ADD_ONE, folder]) for _ in range(4)]
    assert [process.wait() for process in running] == [0] * 4
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"count": "4"}


def test_a_lock_that_is_not_given_up_is_named(tmp_path):
    with locked(tmp_path), pytest.raises(StageError, match="another tmbot command"), locked(tmp_path, 0):
        pass


def test_a_lock_leaves_no_empty_folder(tmp_path):
    with locked(tmp_path / "new/folder"):
        pass
    assert not list(tmp_path.iterdir())


def test_an_update_that_fails_changes_nothing(tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "one").write_text("old")
    (folder / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="leaves the repository"), locked(folder):
        update_folder(folder, {"one": b"new", "link": b"new"})
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["folder", "link", "one"]
    assert (folder / "one").read_text() == "old"


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        (".gitignore", "reports"),
        (".gitignore", "reports/"),
        (".gitignore", "*.md"),
        (".gitignore", ".*"),
        (".gitignore", "history/"),
        (".gitignore", ".tmbot/\nreports"),
        (".tmbot/.gitignore", "*"),
        (".tmbot/history/.gitignore", "reports"),
        (".git/info/exclude", "reports"),
    ],
)
def test_the_lines_that_a_warning_gives_make_git_take_the_files(repository, file, pattern):
    folder, names = repository.path / ".tmbot/history", ["manifest.json", "reports/a.md"]
    repository.write({f".tmbot/history/{name}": "" for name in names})
    assert ignored_warning(folder, names) == ""
    repository.write({file: pattern + "\n"})
    advice, _, ignore_file = ignored_warning(folder, names).partition(" Add ")[2].partition(" at the end of ")
    with (repository.path / ignore_file.removesuffix(".")).open("a") as lines:
        lines.write("\n".join(advice.split("`")[1::2]))
    assert ignored_warning(folder, names) == ""
    repository.git("add", "--all")
    assert ".tmbot/history/reports/a.md" in repository.git("ls-files")
