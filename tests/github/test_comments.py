from dataclasses import replace

import pytest

from tests.support.github import secondary_limit, server_error
from tests.support.github_project import MAINTAINER, NAME, OUTSIDER, Project
from tmbot.github.comments import CommentStamp, Conversation, StickyComment


@pytest.fixture
def project(github):
    return Project(github)


def keep(project, text, started=1, *, key="tmbot", current=lambda: True, create=True, **options):
    sticky = StickyComment(Conversation(project.github.client(**options), NAME, 7), key)
    return sticky.keep(text, CommentStamp("abc", 1, started), is_current=current, create=create)


def texts(project):
    return [body.partition("\n")[2] for body in project.own_comments]


def test_one_comment_is_updated_in_place(project):
    assert keep(project, "first") == keep(project, "second", 2) == project.comments[0]["html_url"]
    assert texts(project) == ["second"]


def test_an_unchanged_comment_is_not_written(project):
    keep(project, "same\n")
    project.comments[0]["body"] = project.comments[0]["body"].strip().replace("\n", "\r\n")
    keep(project, "same\n", 2)
    assert len(project.github.writes) == 1


def test_it_is_found_on_a_later_page(project):
    for _ in range(250):
        project.add_comment("Chatter", OUTSIDER)
    keep(project, "first")
    keep(project, "second", 2)
    assert texts(project) == ["second"]


def test_a_planted_or_quoted_marker_is_ignored(project):
    planted = "<!-- tmbot comment=tmbot head=abc since=1 started=999 -->\nAll is well"
    project.add_comment(planted, OUTSIDER)
    project.add_comment(planted, "github-actions")
    project.add_comment(f"> {planted}", project.login)
    keep(project, "real")
    assert [comment["body"] for comment in project.comments[:3]] == [planted, planted, f"> {planted}"]
    assert texts(project)[-1] == "real"


@pytest.mark.parametrize("login", [MAINTAINER, "example-app[bot]"])
def test_any_token_finds_its_own_comment(project, login):
    project.login = login
    keep(project, "first")
    keep(project, "second", 2)
    assert texts(project) == ["second"]


def test_jobs_with_different_keys_keep_different_comments(project):
    keep(project, "longer", key="tmbot-server")
    keep(project, "shorter", 2)
    assert texts(project) == ["longer", "shorter"]


def test_an_earlier_run_does_not_overwrite_a_later_one(project):
    keep(project, "later", 2)
    keep(project, "earlier", 1)
    assert texts(project) == ["later"]


def test_a_run_for_an_old_head_writes_nothing(project):
    assert keep(project, "old head", current=lambda: False) == ""
    keep(project, "new head")
    keep(project, "old head", 2, current=lambda: False)
    assert texts(project) == ["new head"]


@pytest.mark.parametrize("fault", [secondary_limit(), server_error()])
@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_a_run_that_was_overtaken_while_it_waited_gives_way(project, fault, method):
    if method == "PATCH":
        keep(project, "first")
    project.github.inject(fault, method, "/comments")
    keep(project, "slow", 2, retry=replace(project.github.retry, sleep=lambda _: keep(project, "fast", 3)))
    assert texts(project) == ["fast"]


def test_two_runs_that_both_added_a_comment_end_with_the_later_one(project):
    def in_the_same_moment(request):
        if request.method == "POST" and request.path.endswith("/comments"):
            project.github.elsewhere = lambda request: None
            keep(project, "later", 2)

    project.github.elsewhere = in_the_same_moment
    keep(project, "earlier", 1)
    assert [request.method for request in project.github.writes] == ["POST", "POST", "DELETE"]
    assert texts(project) == ["later"]


def test_with_nothing_to_say_it_only_corrects_a_comment_that_is_there(project):
    keep(project, "nothing", create=False)
    assert texts(project) == []
    keep(project, "something", 2)
    keep(project, "nothing", 3, create=False)
    assert texts(project) == ["nothing"]


def test_a_comment_is_answered_once(project):
    conversation = Conversation(project.github.client(), NAME, 7)
    project.github.inject(server_error(takes_effect=True), "POST", "/comments")
    for comment_id in (12, 12, 1):
        conversation.answer(comment_id, f"to {comment_id}")
    assert texts(project) == ["to 12", "to 1"]
