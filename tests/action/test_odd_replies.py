"""A reply of the wrong shape is the service's fault, wherever it comes."""

from copy import deepcopy

import pytest

from tests.support.github_project import MAINTAINER, NAME
from tests.support.github_runner import BOMB, CLOSING_MODEL, MODEL_PATH
from tests.support.server import Reply
from tmbot.base.errors import StageError
from tmbot.github.checks import CheckRun, Checks, Conclusion
from tmbot.github.comments import CommentStamp, Conversation, StickyComment
from tmbot.github.proposals import ProposedPull, propose
from tmbot.github.pulls import Pulls, can_write
from tmbot.github.tracking import TrackingIssue, has_issues

ODD = (None, [], {"message": "ok"}, "ok")


def spoiled(body):
    """The body with each of its values, in turn, replaced by one of another kind."""
    yield from ODD
    for key in body if isinstance(body, dict) else range(min(len(body), 1)) if isinstance(body, list) else ():
        for value in spoiled(body[key]):
            copy = deepcopy(body)
            copy[key] = value
            yield copy


def test_no_value_in_any_reply_can_raise_what_would_be_called_a_bug(workflow, github, project, monkeypatch):
    head = workflow.push({})
    project.add_label("accept", MAINTAINER, workflow.now)
    client = github.client()
    pulls, tracking = Pulls(client, NAME), TrackingIssue(client, NAME, "tmbot")
    comment = StickyComment(Conversation(client, NAME, 7), "tmbot")
    proposal = ProposedPull("new", "main", workflow.main, "Title", "Body", {"a": "A", MODEL_PATH: None})
    calls = (
        lambda: pulls.get(7),
        lambda: pulls.with_head(NAME.owner, "topic", 1, head),
        lambda: pulls.last_labelling(7, "accept"),
        lambda: can_write(client, NAME, MAINTAINER),
        lambda: has_issues(client, NAME),
        lambda: tracking.keep(tracking.find(), "Title", "Text", {"a"}),
        lambda: comment.keep("Text", CommentStamp(head, 1, 1), is_current=lambda: True),
        lambda: Checks(client, NAME, head, 1).publish([CheckRun("tmbot", Conclusion.SUCCESS, "A", "B")]),
        lambda: propose(client, NAME, proposal),
    )
    assert client.logins
    send, replies, refused = client._send, [], 0
    for call in calls * 2:  # the second time, each finds what it made
        real = []
        monkeypatch.setattr(client, "_send", lambda *sent, real=real: real.append(send(*sent)) or real[-1])
        call()
        monkeypatch.setattr(client, "_send", lambda *sent: replies.pop(0) if replies else (None, ""))
        for index, (body, link) in enumerate(real):
            for odd in spoiled(body):
                replies[:] = [*real[:index], (odd, link), *real[index + 1 :]]
                try:
                    call()
                except StageError:
                    refused += 1
    assert refused > 100


@pytest.mark.parametrize("event", ["pull_request", "schedule"])
def test_the_action_names_github_when_it_answers_null(workflow, github, project, event):
    project.add_advisory(**BOMB)
    workflow.push({MODEL_PATH: CLOSING_MODEL})
    workflow.check_out()
    github.elsewhere = lambda request: Reply(None)
    step = workflow.pull_request() if event == "pull_request" else workflow.run(event)
    assert step.code in (1, 3)
    assert "GitHub" in step.summary
    assert "bug in tmbot" not in step.log
