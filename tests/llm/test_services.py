"""Where the real services differ from one another, as the loopback server plays them."""

import threading
from dataclasses import replace

import pytest

from tests.support.llm import Said, declining, fake_llm, ollama, thinking
from tests.support.server import Reply
from tmbot.base.errors import InputError
from tmbot.llm.prompt import TEXT, Prompt, object_of
from tmbot.llm.providers import WIRES
from tmbot.llm.settings import LlmSettings, Provider

ASK = Prompt("Repeat it.", "hello", object_of(said=TEXT))
SHARING = [replace(ASK, shared="The claims.", material=f"Report {number}") for number in range(4)]


def hello(call):
    return {"said": "hello"}


@pytest.mark.parametrize("provider", Provider)
def test_an_llm_that_thinks_long_is_cut_off_until_the_limit_is_raised(provider):
    with fake_llm(thinking(hello, 20_000)) as llm:
        assert "Raise the LLM reply tokens" in llm.client(provider=provider).ask(ASK).failure
        assert not llm.client(provider=provider, context=100_000, reply_tokens=25_000).ask(ASK).failure


def test_a_reply_limit_that_fills_the_context_is_refused():
    with pytest.raises(InputError, match="does not fit a context of 32,000"):
        LlmSettings("any", reply_tokens=32_000)


@pytest.mark.parametrize(
    ("provider", "effort_in"),
    [
        (Provider.OPENAI, lambda body: body["reasoning_effort"]),
        (Provider.OPENAI_RESPONSES, lambda body: body["reasoning"]["effort"]),
        (Provider.ANTHROPIC, lambda body: body["output_config"]["effort"]),
    ],
)
def test_effort_is_sent_in_each_providers_words(provider, effort_in):
    with fake_llm(hello) as llm:
        llm.client(provider=provider, effort="low").ask(ASK)
    assert effort_in(llm.calls[0].request.json) == "low"


def test_a_slow_answer_that_times_out_is_not_paid_for_five_times():
    release = threading.Event()
    with fake_llm(lambda call: release.wait(20)) as llm:
        client = llm.client(timeout=0.05)
        failure = client.ask(replace(ASK, is_slow=True)).failure
        release.set()
    assert "Raise the timeout" in failure
    assert client.budget.spent == ASK.tokens + 8000


@pytest.mark.parametrize(
    ("provider", "key", "mark"),
    [
        (Provider.OPENAI, "messages", "prompt_cache_breakpoint"),
        (Provider.OPENAI_RESPONSES, "input", "prompt_cache_breakpoint"),
        (Provider.ANTHROPIC, "messages", "cache_control"),
    ],
)
def test_what_prompts_share_is_cached_by_the_first_and_found_by_the_others(provider, key, mark):
    cached, hits = set(), []

    def caching(call):
        prefixes = {part["text"] for part in call.request.json[key][-1]["content"] if mark in part}
        hits.append(bool(prefixes & cached))
        threading.Event().wait(0.05)  # it is cached only once it has been read
        cached.update(prefixes)
        return hello(call)

    with fake_llm(caching) as llm:
        llm.client(provider=provider, model="gpt-made-up").ask_all(SHARING)
    assert (hits, cached) == ([False, True, True, True], {"The claims.\n\n"})


def test_parameters_that_a_service_declines_are_left_out_from_then_on():
    with fake_llm(declining(hello, "max_tokens", "prompt_cache_breakpoint")) as llm:
        answers = llm.client(model="gpt-made-up").ask_all(SHARING)
    assert not any(answer.failure for answer in answers)
    assert len(llm.calls) == len(SHARING) + 2


def test_a_parameter_that_cannot_be_left_out_is_a_failure():
    with fake_llm(declining(hello, "max_tokens")) as llm:
        assert "max_tokens" in llm.client(provider=Provider.ANTHROPIC).ask(ASK).failure
    assert len(llm.calls) == 2


def test_a_vendor_is_sent_nothing_that_is_meant_for_ollama():
    def request(provider):
        return WIRES[provider].request(LlmSettings("any", provider), ASK, frozenset())

    assert "max_tokens" not in request(Provider.OPENAI)
    assert request(Provider.ANTHROPIC)["system"] == ASK.instructions
    assert request(Provider.OPENAI_RESPONSES)["store"] is False


@pytest.mark.parametrize("provider", [Provider.OPENAI, Provider.ANTHROPIC])
def test_a_prompt_that_ollama_cuts_is_a_failure(provider):
    with fake_llm(ollama(hello)) as llm:
        client = llm.client(provider=provider)
        assert not client.ask(replace(ASK, material="some words " * 1200)).failure
        assert "only 4,096 tokens" in client.ask(replace(ASK, material="some words " * 3000)).failure


@pytest.mark.parametrize("provider", Provider)
def test_a_refusal_keeps_its_cause(provider):
    with fake_llm(lambda call: Said("It looks like an exploit", "refused")) as llm:
        failure = llm.client(provider=provider).ask(ASK).failure
    assert "It looks like an exploit" in failure
    assert ("cyber" in failure) is (provider is Provider.ANTHROPIC)
    assert len(llm.calls) == 1


def test_a_schema_that_the_service_could_not_enforce_is_named():
    with fake_llm(lambda call: Reply({"content": [], "stop_reason": "schema_enforcement_failed"})) as llm:
        assert "could not hold" in llm.client(provider=Provider.ANTHROPIC).ask(ASK).failure


def test_a_key_for_several_workspaces_can_name_one():
    def needing_a_workspace(call):
        if call.request.headers["anthropic-workspace-id"] == "wrkspc_1":
            return hello(call)
        return Reply({"error": {"message": "anthropic-workspace-id is required"}}, 400)

    with fake_llm(needing_a_workspace) as llm:
        assert "Name the LLM workspace" in llm.client(provider=Provider.ANTHROPIC).ask(ASK).failure
        assert not llm.client(provider=Provider.ANTHROPIC, workspace="wrkspc_1").ask(ASK).failure
