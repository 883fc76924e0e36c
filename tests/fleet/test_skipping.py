"""When a remembered row still holds."""

import shutil

import pytest

from tests.support.advisories import REPOSITORY, github_advisory, serving_databases
from tests.support.fleet import skipped
from tests.support.github import TOKEN, Fault, refusal
from tests.support.github_git import Origin
from tests.support.github_project import Project
from tests.support.github_runner import BOMB, CLOSING_MODEL, FILES, HISTORY_PATH, MODEL_PATH
from tmbot.fleet import measuring
from tmbot.fleet.measuring import Measurer
from tmbot.fleet.members import Member
from tmbot.fleet.plan import FleetHistory, Settings
from tmbot.history.sources import Sources

MEASURER = Measurer(Settings(), Sources())


@pytest.fixture
def member(repository):
    repository.commit(FILES)
    return Member("one", str(repository.path))


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda repository: repository.commit(), id="commit"),
        pytest.param(
            lambda repository: repository.write({MODEL_PATH: CLOSING_MODEL}), id="uncommitted model"
        ),
        pytest.param(lambda repository: repository.write({"decoder.py": "WIDTH = 2\n"}), id="source"),
        pytest.param(lambda repository: repository.write({HISTORY_PATH: None}), id="history"),
        pytest.param(
            lambda repository: repository.write({".github/tmbot.yml": "fail-on: never"}), id="settings"
        ),
    ],
)
def test_a_checkout_is_skipped_until_it_changes(repository, member, change):
    first, _ = MEASURER.measure(member, None)
    assert MEASURER.measure(member, first) == (first, False)
    change(repository)
    second, is_new = MEASURER.measure(member, first)
    assert (is_new, MEASURER.measure(member, second)) == (True, (second, False))


def test_a_folder_outside_git_is_known_by_its_content(repository, member):
    shutil.rmtree(repository.path / ".git")
    first, _ = MEASURER.measure(member, None)
    assert MEASURER.measure(member, first) == (first, False)
    repository.write({MODEL_PATH: CLOSING_MODEL})
    assert MEASURER.measure(member, first)[0].row.status == "fail"


def test_other_settings_or_another_tmbot_measure_again(member, monkeypatch):
    first, _ = MEASURER.measure(member, None)
    assert Measurer(Settings(FleetHistory.OFF), Sources()).measure(member, first)[1]
    monkeypatch.setattr(measuring, "__version__", "99.0")
    assert MEASURER.measure(member, first)[1]


def test_an_unchanged_url_is_not_cloned(github, repository, member):
    origin = Origin(Project(github), repository)
    origin.public["example-org/one"] = repository
    remote = Member("one", f"{github.url}/example-org/one.git")
    first, _ = MEASURER.measure(remote, None)
    assert any(b"want " in request.body for request in origin.fetches)
    origin.fetches.clear()
    assert MEASURER.measure(remote, first) == (first, False)
    assert not any(b"want " in request.body for request in origin.fetches)
    commit = repository.commit({MODEL_PATH: CLOSING_MODEL})
    row = MEASURER.measure(remote, first)[0].row
    assert (row.status, row.commit) == ("fail", commit)
    origin.public.clear()
    assert MEASURER.measure(remote, first)[0].row.status == "error"


@pytest.mark.parametrize("keeps_dataset", [False, True])
def test_a_new_advisory_or_a_failed_fetch_is_noticed_though_the_commit_is_the_same(
    github, repository, keeps_dataset
):
    kept = {HISTORY_PATH: FILES[HISTORY_PATH].splitlines()[0]} if keeps_dataset else {}
    repository.commit({MODEL_PATH: CLOSING_MODEL, **kept})
    repository.git("remote", "add", "origin", REPOSITORY)
    member = Member("one", str(repository.path))
    with serving_databases(github) as databases:
        measurer = Measurer(Settings(FleetHistory.REQUIRED), databases.sources(commits=False))
        databases.advisories.append(github_advisory(1, description="A heap buffer overflow in the decoder."))
        first, _ = measurer.measure(member, None)
        assert (first.row.status, measurer.measure(member, first)[1]) == ("pass", keeps_dataset)
        databases.advisories.append(github_advisory(2, summary=BOMB["title"], description=BOMB["body"]))
        assert measurer.measure(member, first)[0].row.figures.misses == ("GHSA-0002-aaaa-bbbb",)
        github.chaos = lambda request: Fault(refusal(401, "Bad credentials"))
        failed, _ = measurer.measure(member, first)
        assert (failed.row.status, failed.inputs) == ("error", "")


def test_force_and_a_damaged_memory_measure_again(fleet, checkouts, out):
    (checkouts / "list.txt").write_text("sound")
    fleet("run", checkouts / "list.txt")
    assert skipped(fleet("run", "--force")) == 0
    next(out.glob("memory/*")).write_text('{"row": ')
    assert [skipped(fleet("run")) for _ in range(2)] == [0, 1]


def test_the_token_is_for_cloning_only_if_private_repositories_were_asked_for():
    ours, theirs = (Member("one", f"https://{host}/a/b") for host in ("github.com", "git.example.invalid"))
    usual, private = (Measurer(Settings(private=flag), Sources(token=TOKEN)) for flag in (False, True))
    assert [usual.clone_token(ours), private.clone_token(ours), private.clone_token(theirs)] == [
        "",
        TOKEN,
        "",
    ]
