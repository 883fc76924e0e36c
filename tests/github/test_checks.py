import pytest

from tests.support.github import dropped, server_error
from tests.support.github_project import NAME, Project
from tmbot.base.place import Place
from tmbot.github.checks import CheckAnnotation, CheckRun, Checks, Conclusion, Level


def publish(github, count, started=1, message="Wrong."):
    annotations = [
        CheckAnnotation(Place("🔒.md", n + 1), Level.WARNING, "Rule", message) for n in range(count)
    ]
    check = CheckRun("tmbot", Conclusion.SUCCESS, "Title", "Summary", annotations)
    return Checks(github.client(), NAME, "abc", started).publish([check])


def lines(project):
    return [[item["start_line"] for item in project.annotations[run["id"]]] for run in project.check_runs]


@pytest.mark.parametrize(("count", "requests"), [(0, 1), (50, 1), (51, 2), (151, 4)])
def test_annotations_go_fifty_at_a_time(github, count, requests):
    project = Project(github)
    publish(github, count)
    assert lines(project) == [list(range(1, count + 1))]
    assert len(github.writes) == requests


@pytest.mark.parametrize("method", ["POST", "PATCH"])
@pytest.mark.parametrize("fault", [server_error(), server_error(True), dropped(), dropped(True)])
def test_a_failed_write_loses_and_doubles_nothing(github, method, fault):
    project = Project(github)
    publish(github, 1)
    github.inject(fault, method, times=2)
    publish(github, 120, started=2)
    assert lines(project) == [[1], list(range(1, 121))]


def test_emoji_leave_the_message_and_stay_in_the_path(github):
    project = Project(github)
    publish(github, 1, message="Locked 🔒 é")
    [[annotation]] = project.annotations.values()
    assert (annotation["path"], annotation["message"]) == ("🔒.md", "Locked \ufffd é")


def test_only_a_later_run_supersedes(github):
    Project(github)
    publish(github, 0, started=5)
    assert [publish(github, 0, started) for started in (4, 6)] == [False, True]
