"""Against a real llama.cpp server, which scripts/llama-check starts. It tests the protocol alone."""

import os
from dataclasses import replace

import pytest

from tests.support.small_model import OVERFLOW, read_small_model
from tmbot.llm.client import Llm
from tmbot.llm.prompt import Prompt, object_of
from tmbot.llm.settings import LlmSettings
from tmbot.triage.llm import LlmReader
from tmbot.triage.router import route

pytestmark = pytest.mark.skipif("LLAMA_URL" not in os.environ, reason="run by scripts/llama-check")

COLOURS = ["red", "green", "blue"]
QUESTION = Prompt("Answer in JSON.", "Name a colour.", object_of(colour={"type": "string", "enum": COLOURS}))


def real_llm(**settings):
    usual = {"endpoint": os.environ["LLAMA_URL"], "key": os.environ["LLAMA_API_KEY"], "context": 4096}
    return Llm(LlmSettings("any", timeout=600, **usual | settings), {})


def test_the_server_keeps_to_the_schema_and_a_second_run_is_free(tmp_path):
    first, second = real_llm(cache=tmp_path), real_llm(cache=tmp_path)
    answer = first.ask(QUESTION)
    assert answer.value["colour"] in COLOURS
    assert 0 < first.budget.spent < 200
    assert (second.ask(QUESTION), second.budget.spent) == (answer, 0)


def test_an_answer_that_runs_out_of_tokens_is_cut_off():
    assert "cut off" in real_llm().ask(replace(QUESTION, reply_tokens=2)).failure


def test_a_prompt_over_the_real_context_says_what_to_set():
    failure = real_llm(context=100_000).ask(replace(QUESTION, material="colour " * 6000)).failure
    assert "400" in failure
    assert "Set the LLM context" in failure


def test_a_wrong_key_is_named_as_the_cause():
    assert "Check the key" in real_llm(key="not-the-key").ask(QUESTION).failure


def test_a_report_is_routed_or_else_unscored_for_the_llms_own_mistake(tmp_path):
    model, llm = read_small_model(tmp_path), real_llm(reply_tokens=400)
    [reading] = LlmReader(llm).read(model, [OVERFLOW])
    routing = route(model, reading)
    print(f"\n{routing}, for {llm.budget.spent} tokens: {routing.failure or routing.match}")  # noqa: T201
    assert llm.budget.spent > 300
    assert routing.disposition or routing.failure.startswith(
        ("the reader cited", "the reader quoted", "the LLM's answer")
    )
