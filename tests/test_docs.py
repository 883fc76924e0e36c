"""The manual against the code. tests/action/test_manifest.py does the same for the action's inputs."""

import ast
import re
import shutil

import pytest
import yaml

from tests.support.pastebox import MODEL, SOUND, commit_project, with_disclaimer
from tests.support.repository import FIXTURES, PROJECT
from tests.support.transcripts import follow, transcripts_in
from tmbot.cli.main import COMMANDS, parser_for
from tmbot.rules.registry import all_rules

PAGES = {
    page.relative_to(PROJECT).as_posix(): page.read_text(encoding="utf-8")
    for page in sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
}
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
USE = re.compile(rf"(?<![/\w])tmbot ({'|'.join(COMMANDS)})\b((?:\\\n|[^`\n#|])*)")
# This page sets another tool's flags beside tmbot's, and has a test of its own.
OWN_PAGES = [name for name in PAGES if name != "docs/alpha-omega.md"]

# A transcript that names a fixture needs nothing else, so it can be run.
TRANSCRIPTS = [
    pytest.param(block, id=page)
    for page, text in PAGES.items()
    for block in transcripts_in(text)
    if "fixtures" in block and page != "docs/tutorial.md"  # whose blocks build on each other
]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def flags_of(command):
    return {flag for action in parser_for(command)._actions for flag in action.option_strings}


def test_the_page_of_rules_is_current(tmbot):
    assert PAGES["docs/rules.md"] == tmbot("explain", "--format", "markdown").out, "run `make docs`"


def test_every_command_is_in_the_manual():
    assert {command for text in PAGES.values() for command, _ in USE.findall(text)} == set(COMMANDS)


@pytest.mark.parametrize("page", OWN_PAGES)
def test_each_flag_and_rule_that_a_page_names_exists(page):
    text = PAGES[page]
    for command, rest in USE.findall(text):
        unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", rest)
        assert set(re.findall(r"(?<!\S)--[\w-]+", unquoted)) <= flags_of(command), (command, rest)
    families = "|".join({rule.partition(".")[0] for rule in all_rules()})
    assert set(re.findall(rf"`((?:{families})\.[a-z][\w.-]*)`", text)) <= set(all_rules())


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", PAGES[page]))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (PROJECT / page).parent / path if path else PROJECT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), (path, anchor)


def test_the_readme_lists_every_page():
    assert [
        page for page in PAGES if page.startswith("docs/") and f"({page})" not in PAGES["README.md"]
    ] == []


def test_the_comment_in_the_readme_is_real_output(tmbot, repository, tmp_path):
    commit_project(repository)
    repository.commit({MODEL: with_disclaimer(SOUND)})
    done = tmbot(
        "run", repository.path, "--base", "HEAD~1", "--out", tmp_path / "out", "--format", "markdown"
    )
    shown = "\n".join(line[2:] for line in PAGES["README.md"].splitlines() if line.startswith(">"))
    assert shown.startswith("###")
    assert done.out.startswith(shown)


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_a_transcript_shows_what_is_printed(transcript, tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    follow(transcript, tmp_path)


def test_each_message_that_troubleshooting_quotes_is_in_the_code():
    texts = "\n".join(
        node.value
        for file in PROJECT.glob("tmbot/**/*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    quoted = re.findall(r"^\| `([^`]+)`", PAGES["docs/troubleshooting.md"], re.MULTILINE)
    assert quoted
    assert [message for message in quoted if message not in texts] == []


def test_the_workflow_in_the_readme_is_the_full_one_cut_down():
    short = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGES["README.md"], re.DOTALL)[1])
    full = yaml.safe_load((PROJECT / "workflows/pull-request.yml").read_text())
    short_job, full_job = short["jobs"]["check"], full["jobs"]["check"]
    on = True  # as YAML 1.1 reads that key

    def steps(job):
        return [(step["uses"], step.get("with")) for step in job["steps"]]

    assert short["name"] == full["name"]  # forks.yml waits for this name
    assert short[on] == {"pull_request": full[on]["pull_request"]}
    assert short["permissions"] == full_job["permissions"]
    assert short_job["runs-on"] == full_job["runs-on"]
    assert steps(short_job) == steps(full_job)[:-1]  # all but the upload


@pytest.mark.parametrize("page", PAGES)
def test_each_path_of_the_project_that_a_page_names_exists(page):
    # `tmbot/history/BRANCH` and its like are branches.
    paths = re.findall(r"`((?:tmbot|tests|scripts|fixtures)/[a-z_/.*-]+)`", PAGES[page])
    assert [path for path in paths if not any(PROJECT.glob(path.rstrip("/")))] == []
