import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import github_events as events
from tests.support.github_project import OUTSIDER
from tests.support.github_runner import BOMB, CLOSING_MODEL, MODEL_PATH, OVERFLOW, TIMING
from tests.support.repository import FIXTURES
from tmbot.action.instruction import Instruction, find_instruction


@pytest.fixture
def say(workflow):
    workflow.check_out()

    def say(body, private=False, **fields):
        return workflow.run("issue_comment", events.issue_comment(body, **fields), private=private)

    return say


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/tmbot", Instruction("help")),
        ("  /TMbot\u00a0Recheck.\r\n", Instruction("recheck")),
        ("Thanks, é!\r\n/tmbot explain `SC.readable`\r\nWhy?", Instruction("explain", "SC.readable")),
        ("> /tmbot recheck\n\n/tmbot fix", Instruction("fix")),
        ("> /tmbot recheck", None),
        ("> They said\n/tmbot recheck", None),
        ("```\n/tmbot recheck\n```", None),
        ("    /tmbot recheck", None),
        ("`/tmbot recheck`", None),
        ("- /tmbot recheck", None),
        ("<!--\n\n/tmbot recheck\n-->", None),
        ("Try /tmbot recheck", None),
        ("/tmbots recheck", None),
        ("", None),
    ],
)
def test_only_a_line_of_the_authors_own_is_a_command(comment, expected):
    assert find_instruction(comment) == expected


@given(
    st.lists(
        st.sampled_from(["/tmbot fix", "", "```", "- ", "<!--", "é"])
        | st.text(st.characters(exclude_characters="\r\n"))
    )
)
def test_no_quoted_comment_is_a_command(lines):
    assert find_instruction("\n".join(f"> {line}" for line in lines)) is None


@pytest.mark.parametrize(
    "fields",
    [{"login": OUTSIDER}, {"login": "example-stranger"}, {"login": "example-app[bot]"}, {"action": "edited"}],
)
def test_outsiders_bots_and_edits_are_ignored(say, github, project, fields):
    project.roles["example-app[bot]"] = "write"
    assert say("/tmbot help", **fields).code == 0
    assert github.writes == []


def test_help_lists_the_commands_and_commands_nothing(say, project):
    say("/tmbot help")
    [answer] = project.own_comments
    assert re.findall(r"`/tmbot (\w+)", answer) == ["recheck", "accept", "triage", "explain", "fix", "help"]
    assert find_instruction(answer) is None
    assert project.reactions == {(1, "eyes")}


def test_recheck_checks_the_present_head(say, workflow, project):
    head = workflow.push({MODEL_PATH: CLOSING_MODEL}, fork=True)
    assert say("/tmbot recheck").code == 0
    assert (project.checks["tmbot"]["head_sha"], project.checks["tmbot"]["conclusion"]) == (head, "failure")
    assert len(project.own_comments) == 1


@pytest.mark.parametrize(
    ("comment", "issue", "expected"),
    [
        ("/tmbot explain sc.readable", None, "To satisfy it"),
        ("/tmbot explain SC.readible", None, "Did you mean SC.readable?"),
        ("/tmbot explain", None, "Name the rule"),
        ("/tmbot rechek", None, "Did you mean recheck?"),
        ("/tmbot @someone", None, "@\u2060someone"),
        ("/tmbot triage", None, "Only an issue"),
        ("/tmbot recheck", BOMB, "Only a pull request"),
        ("/tmbot fix", BOMB, "1 property would back"),
    ],
)
def test_each_command_is_answered(say, project, comment, issue, expected):
    assert say(comment, issue=issue).code == 0
    [answer] = project.own_comments
    assert expected in answer


def test_triage_gives_the_ruling_and_a_draft_and_closes_nothing(say, github, project):
    say("/tmbot triage", issue=TIMING, private=True)
    [answer] = project.own_comments
    assert "property-disclaimed" in answer
    assert "Draft reply" in answer
    assert [request.path.rpartition("/")[2] for request in github.writes] == ["reactions", "comments"]


def test_in_public_every_report_gets_the_same_words(say, project):
    seen = set()
    for report in (OVERFLOW, TIMING, {"title": "The logo is the wrong colour", "body": None}):
        step = say("/tmbot triage", issue=report)
        seen.add((project.comments.pop()["body"], step.code, step.log, step.summary, str(step.outputs)))
    [(answer, *_)] = seen
    assert "/example/widget/security/policy" in answer
    assert "withheld" in answer
    assert re.search(r"`tmbot triage \S+/example/widget/issues/\d+`", answer)


def test_in_private_a_valid_report_gets_its_ruling(say, project):
    say("/tmbot triage", issue=OVERFLOW, private=True)
    assert "**VALID**" in project.own_comments[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_fix_gives_a_patch_that_applies_or_says_why_not(say, workflow, project, newline):
    files = {
        file.name: file.read_text()
        for file in (FIXTURES / "zlib").glob("threat-model.*")
        if file.suffix != ".json"
    }
    files["threat-model.md"] += "\nThis sentence changes the digest.\n"
    workflow.check_out(
        workflow.push(
            {MODEL_PATH: None} | {name: text.replace("\n", newline) for name, text in files.items()}
        )
    )
    say("/tmbot fix")
    patch = re.search(r"```diff\n(.*\n)```", project.own_comments[0], re.DOTALL)
    if newline == "\n":
        subprocess.run(["git", "apply"], input=patch[1].encode(), cwd=workflow.workspace.path, check=True)
        assert workflow.workspace.git("diff", "--name-only") == "threat-model.yaml"
    else:
        assert not patch
        assert "`tmbot check --fix` mends" in project.own_comments[0]
