import pytest

from tests.support.github import Fault, refusal, server_error
from tests.support.github_git import MOST_RECURSIVE_ENTRIES, Origin
from tests.support.github_project import NAME, Project
from tmbot.github.errors import ForbiddenError
from tmbot.github.proposals import ProposedPull, propose

BRANCH = "tmbot/files"


@pytest.fixture
def project(github, repository):
    repository.commit({"kept.txt": "kept", "old.txt": "old"})
    return Origin(Project(github), repository).project


@pytest.fixture
def send(project, repository):
    def send(files):
        proposal = ProposedPull(
            BRANCH, "main", repository.git("rev-parse", "main"), "Add files", "Why.", files
        )
        return propose(project.github.client(), NAME, proposal)

    return send


def files_on_branch(repository):
    return repository.git("ls-tree", "-r", "--name-only", BRANCH).split()


def test_files_are_added_and_removed_on_a_branch(send, project, repository):
    assert send({"data/new.txt": "né\n", "old.txt": None}) == project.pulls[1]["html_url"]
    assert files_on_branch(repository) == ["data/new.txt", "kept.txt"]
    assert repository.git("show", f"{BRANCH}:data/new.txt") == "né"


def test_a_file_is_removed_from_a_repository_too_large_to_list_at_once(send, repository):
    many = {f"a/{number}.txt": "" for number in range(MOST_RECURSIVE_ENTRIES)}
    repository.commit({**many, "data/reports/old.md": "old"})
    assert send({"data/reports/old.md": None, "data/absent/old.md": None, "kept.txt/old.md": None})
    assert set(files_on_branch(repository)) == {*many, "kept.txt", "old.txt"}


def test_files_that_the_base_has_open_nothing(send, project):
    assert send({"kept.txt": "kept", "absent.txt": None}) == ""
    assert not project.pulls


def test_the_same_files_again_add_no_commit(send, project, repository):
    files = {"new.txt": "new", "old.txt": None}
    assert send(files) == send(files)
    assert repository.git("rev-list", "--count", f"main..{BRANCH}") == "1"


def test_what_a_person_pushed_to_the_open_pull_request_is_kept(send, project, repository):
    send({"new.txt": "one"})
    repository.git("switch", "--quiet", BRANCH)
    project.pulls[1]["head"]["sha"] = repository.commit({"theirs.txt": "theirs"})
    send({"new.txt": "two"})
    assert "theirs.txt" in files_on_branch(repository)
    assert repository.git("show", f"{BRANCH}:new.txt") == "two"
    assert len(project.pulls) == 1


def test_a_branch_left_from_a_closed_pull_request_starts_again(send, project, repository):
    send({"first.txt": "one"})
    project.pulls[1]["state"] = "closed"
    assert send({"second.txt": "two"}).endswith("/2")
    assert "first.txt" not in files_on_branch(repository)


@pytest.mark.parametrize("path", ["/git/trees", "/git/commits", "/git/refs", "/pulls"])
def test_a_lost_reply_opens_no_second_pull_request(send, project, path):
    project.github.inject(server_error(takes_effect=True), "POST", path)
    assert send({"new.txt": "new"})
    assert len(project.pulls) == 1


def test_the_setting_that_forbids_pull_requests_is_named(send, project):
    message = "GitHub Actions is not permitted to create or approve pull requests."
    project.github.inject(Fault(refusal(403, message)), "POST", "/pulls")
    with pytest.raises(ForbiddenError, match="Allow GitHub Actions to create"):
        send({"new.txt": "new"})
