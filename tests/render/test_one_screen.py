"""In each situation, what is unfolded fits a screen, and every command in it works as printed."""

import html
import re
import shlex
import shutil
from contextlib import chdir

import cmarkgfm
import pytest

from tests.support.advisories import REPOSITORY, flat_report, github_advisory, serving_databases, write_lines
from tests.support.pastebox import FAULTY, MODEL, PASTEBOX, SOUND, TRAVERSAL, edited, with_disclaimer
from tests.support.reading import rubric_text
from tmbot.review.server import ReviewServer

MOST_LINES, WIDTH = 30, 120
GLOSSARY = (
    r"\b(?:backed|backs|no route|exposed|exposes|escalated|ratif\w+|licenses|catch|cry-wolf|dangling)\b"
)
REPORTS = ".tmbot/history/reports.jsonl"
EXCLUSIONS = (
    "# Threat model\n\n## Not security issues\n\n- A crash of the test suite is not a vulnerability.\n"
)
SITUATIONS = {}


def situation(build):
    """`build` changes the project, whose folder is current, and gives the arguments of `tmbot run`."""
    SITUATIONS[build.__name__] = build
    return build


def changing(project, model):
    project.commit()
    project.commit({MODEL: model})
    return ["--base", "HEAD~1"]


def ratify(tmbot):
    assert tmbot("history", "ratify", "--all-backed").code == 0


@situation
def guesses(project, tmbot):
    return []


@situation
def a_miss_and_findings(project, tmbot):
    project.write({MODEL: FAULTY})
    return []


@situation
def many_misses(project, tmbot):
    project.write({MODEL: with_disclaimer(SOUND)})
    body = "Denial of service: a large request causes memory exhaustion."
    write_lines(project.path / REPORTS, [flat_report(f"MANY-{n}", f"{body} Case {n}.") for n in range(40)])
    return []


@situation
def no_property(project, tmbot):
    project.write({MODEL: EXCLUSIONS})
    return []


@situation
def no_claim(project, tmbot):
    project.write({MODEL: "# Threat model\n\nWe write software, and think about it at length.\n"})
    shutil.rmtree(".tmbot")
    return []


@situation
def no_history(project, tmbot):
    shutil.rmtree(".tmbot")
    return []


@situation
def a_fetched_history(project, tmbot):
    shutil.rmtree(".tmbot")
    return ["--with-history"]


@situation
def a_history_elsewhere(project, tmbot):
    shutil.move(".tmbot/history", "past reports")
    return ["--history", "past reports"]


@situation
def a_named_model(project, tmbot):
    project.write({"docs/other.md": rubric_text(s9="- No secrecy *(inferred, Q7)*.", s14="Q7. Secrecy?")})
    return ["docs/other.md"]


@situation
def outdated_rulings(project, tmbot):
    ratify(tmbot)
    project.write({MODEL: edited(SOUND, (TRAVERSAL, ""))})
    return []


@situation
def a_change_that_closes(project, tmbot):
    return changing(project, with_disclaimer(SOUND))


@situation
def a_change_of_confirmed_words(project, tmbot):
    ratify(tmbot)
    return changing(project, edited(SOUND, ("never names a file", "seldom names a file")))


@situation
def a_rewrite(project, tmbot):
    return changing(project, SOUND.replace(" the ", " each "))


@situation
def a_harmless_change_beside_an_old_miss(project, tmbot):
    project.write({MODEL: with_disclaimer(SOUND)})
    return changing(project, with_disclaimer(SOUND) + "\n")


@pytest.fixture
def project(repository, github, monkeypatch):
    repository.copy(PASTEBOX)
    shutil.rmtree(repository.path / ".tmbot/evals")
    repository.commit({MODEL: SOUND})
    repository.git("remote", "add", "origin", REPOSITORY)
    monkeypatch.chdir(repository.path)
    monkeypatch.setattr(
        ReviewServer, "serve_forever", lambda self, poll_interval: None
    )  # as if closed at once
    with serving_databases(github) as databases:
        databases.advisories = [
            github_advisory(1, summary="Session fixation", description="Session fixation.")
        ]
        yield repository


def unfolded(markdown):
    """The lines that GitHub shows before anything is clicked."""
    page = cmarkgfm.github_flavored_markdown_to_html(
        markdown, options=cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    )
    page = re.sub(r"(?s)(<details><summary>.*?</summary>).*</details>", r"\1", page)
    page = re.sub(r"(</t[dh]>)\n", r"\1 ", page)
    return [line for line in html.unescape(re.sub(r"<[^>]+>", "", page)).splitlines() if line.strip()]


def hold_to_one_screen(markdown):
    lines = unfolded(markdown)
    assert sum(-(-len(line) // WIDTH) for line in lines) <= MOST_LINES, "\n".join(lines)
    if "✅" in lines[0] or "passed" in lines[0]:
        assert not re.search(r"clos|cite|guess|fault|allow|review", lines[0].replace("closes none", ""))
    return lines


def run_each_command(tmbot, printed, folder, spare):
    """Each starts from the project as the report found it."""
    commands = dict.fromkeys(re.findall(r"`((?:cd \S+ && )?tmbot [^`]+)`", printed))
    for number, line in enumerate(commands):
        with chdir(shutil.copytree(folder, spare / str(number))), pytest.MonkeyPatch.context() as patch:
            for program, *arguments in map(shlex.split, line.split(" && ")):
                if program == "cd":
                    patch.chdir(*arguments)
                    continue
                done = tmbot(*arguments)
                is_still_failing = arguments[0] == "check" and done.code == 1
                assert done.code == 0 or is_still_failing, (line, done.err)
    return list(commands)


@pytest.mark.parametrize("name", SITUATIONS)
def test_the_comment_fits_and_its_commands_work_at_the_top(name, project, tmbot, tmp_path_factory):
    spare = tmp_path_factory.mktemp("spare")
    comment = tmbot(
        "run", *SITUATIONS[name](project, tmbot), "--format", "markdown", "--out", spare / "out"
    ).out
    assert not re.search(GLOSSARY, re.sub(r"tmbot history ratify", "", " ".join(hold_to_one_screen(comment))))
    commands = run_each_command(tmbot, comment, project.path, spare)
    assert bool(commands) != (name in ("no_claim", "a_rewrite", "a_harmless_change_beside_an_old_miss"))


@pytest.mark.parametrize(
    "name", ["a_miss_and_findings", "no_history", "a_named_model", "a_change_of_confirmed_words"]
)
def test_a_terminal_s_commands_work_from_another_folder(name, project, tmbot, tmp_path_factory, monkeypatch):
    spare, arguments = tmp_path_factory.mktemp("spare"), SITUATIONS[name](project, tmbot)
    monkeypatch.chdir(project.path.parent)
    target = f"{project.path.name}/{arguments.pop() if name == 'a_named_model' else ''}"
    printed = tmbot("run", target, *arguments, "--out", spare / "out").out
    commands = run_each_command(tmbot, printed, project.path.parent, spare)
    assert commands
    assert all(project.path.name in each for each in commands if not each.startswith("tmbot explain"))


def test_a_terminal_leaves_long_lists_for_verbose(project, tmbot):
    many_misses(project, tmbot)
    assert len(tmbot("run").out.splitlines()) <= MOST_LINES + 5  # which has blank lines
    assert "MANY-39" in tmbot("run", "--verbose").out


def test_reports_that_were_fetched_are_stored_before_a_command_needs_them(project, tmbot):
    assert "`tmbot history fetch && tmbot review`" in tmbot("run", *a_fetched_history(project, tmbot)).out


def test_a_fault_that_a_change_does_not_answer_for_is_no_pass_and_no_failure(project, tmbot):
    done = tmbot("run", *a_harmless_change_beside_an_old_miss(project, tmbot), "--format", "markdown")
    assert done.code == 0
    assert done.out.startswith("### 📝 Threat model has an older fault: it may still wrongly close 1 real")


def test_a_replay_that_scored_nothing_does_not_say_that_it_closed_nothing(project, tmbot):
    assert "6 past reports, and no vulnerability was scored" in tmbot("run", "--triage-command", "false").out


def test_the_rates_lead_with_what_is_covered(project, tmbot):
    first, second, *_ = tmbot("run", "--verbose").out.partition("\nRates\n")[2].splitlines()
    assert "covered by a promise: 2 of 4" in first
    assert second.endswith("no promise covers 2 of those")


def test_real_models_fit_one_screen(corpus, tmbot, tmp_path):
    for name in ("apache__struts", "curl__curl", "nodejs__node"):
        history = corpus / "history" / name / "reports.jsonl"
        done = tmbot(
            "run", corpus / "models" / name, "--history", history, "--format", "markdown", "--out", tmp_path
        )
        assert "passed" not in hold_to_one_screen(done.out)[0]
