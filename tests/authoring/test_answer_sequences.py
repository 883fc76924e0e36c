"""No sequence of answers leaves an error, and a rejection never lets a claim close a report."""

import random
import shutil

import pytest

from tests.support.exports import copy_golden
from tests.support.repository import FIXTURES
from tmbot.authoring.answering import AnswerKind, MaintainerAnswer, Stating, answer_question
from tmbot.base.finding import Severity
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.model.discovery import find_model
from tmbot.model.reading import read_model
from tmbot.rules.validation import validate
from tmbot.triage.gate import CloseStatus, gate

TEXTS = [
    "Only the operator chooses it.",
    "input never causes an out-of-bounds write, e.g. past 1.5 GB",
    "That is not supported, and is out of scope",
    "Use `a | b`; see <the manual> & *nothing* else",
    "1. It depends:\n- on the host",
]
MARKDOWN = """# Threat model of Quill

## Security properties provided

1. No archive makes the parser write out of bounds. (inferred, Q1)

## Out of scope

- Plugins. (assumption, Q2)
- The demo server, which the manual calls a toy (inferred,
  Q2 and Q3).

## Open questions

"""
QUESTIONS = [("Q1", "Is that a promise?"), ("Q2", "Are plugins trusted?"), ("Q3", "Is the demo a toy?")]


def asked(form):
    return "".join(form.format(*question) for question in QUESTIONS)


def underlined(heading):
    return f"{heading}\n{'-' * len(heading)}"


MARKUPS = {
    "list.md": MARKDOWN + asked("1. {1} Proposed: yes.\n"),
    "paragraphs.md": MARKDOWN + asked("**{}.** {}\n*Proposed:* yes. *(inferred)*\n\n"),
    "lines.md": MARKDOWN + asked("**{}.** {} Proposed: yes.  \n"),
    "headings.md": MARKDOWN + asked("### {}: {}\n\nProposed answer: yes.\n\n"),
    "quoted.md": MARKDOWN + asked("> - **{}** — {}\n>   - Proposed answer: yes.\n"),
    "table.md": MARKDOWN + "| Id | Question |\n| --- | --- |\n" + asked("| {} | {} Proposed: yes. |\n"),
    "list.adoc": MARKDOWN.replace("#", "=").replace("\n- ", "\n* ") + asked("* {}. {} Proposed: yes.\n"),
    "list.rst": "\n".join(
        underlined(line.lstrip("# ")) if "#" in line else line for line in MARKDOWN.split("\n")
    )
    + asked("- {}. {} Proposed: yes.\n"),
}


def errors(tree, model):
    return {finding.identity for finding in validate(model, tree).of(Severity.ERROR)}


def closing(model):
    closes = (claim for claim in model.claims if claim.closes)
    return {claim.text for claim in closes if gate(model, claim) is not CloseStatus.ESCALATED}


def answer_at_random(tree, path, seed, most=12):
    chance, model = random.Random(seed), read_model(tree, path)
    at_first = errors(tree, model)
    for _ in range(most):
        if not (still_open := [question for question in model.questions if not question.answered]):
            break
        question, text = chance.choice(still_open), chance.choice(TEXTS)
        ways = [(AnswerKind.REWORD, text), (AnswerKind.REJECT, text)]
        ways += [(AnswerKind.ACCEPT, ""), (AnswerKind.REJECT, "")] if question.proposed_answer else []
        decision, text = chance.choice(ways)
        answer = MaintainerAnswer(question, decision, "2026-03", text, chance.choice([None, Stating.NOTHING]))
        edited = answer_question(tree, model, answer).edited
        assert edited.files, answer
        tree, before, model = edited.tree, model, read_model(edited.tree, path)
        assert errors(tree, model) <= at_first, answer
        assert decision is not AnswerKind.REJECT or closing(model) <= closing(before), answer
    return model


def test_on_the_bundled_model_with_its_sidecar_and_export(tmp_path, tmbot):
    folder = copy_golden(tmp_path)
    assert tmbot("model", "export", folder).code == 0
    answer_at_random(FolderTree(folder), "threat-model.md", seed=1, most=5)


def test_on_an_offline_draft(repository, tmbot):
    shutil.copytree(FIXTURES / "pastebox/examples", repository.path / "examples")
    shutil.copytree(FIXTURES / "pastebox/pastebox", repository.path / "pastebox")
    repository.commit({"requirements.txt": "flask\n"})
    assert tmbot("model", "draft", repository.path).code == 0
    answer_at_random(FolderTree(repository.path), "threat-model.md", seed=1, most=30)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MARKUPS)
def test_on_each_markup_and_form_of_question(name, seed):
    tree = EditedTree(None, {name: MARKUPS[name].encode()})
    assert [question.answered for question in answer_at_random(tree, name, seed).questions] == [True] * 3


def test_on_real_models(corpus):
    answered = 0
    for folder in (*sorted((corpus / "models").glob("*__*")), corpus / "upstream/golden-zlib"):
        tree = FolderTree(folder)
        model = answer_at_random(tree, find_model(tree).path, folder.name, most=2)
        answered += "2026-03" in model.text
    assert answered >= 10
