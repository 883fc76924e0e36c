import json
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from tests.support.llm import TOKENS_A_CALL, Said, fake_llm
from tests.support.server import Reply
from tmbot.base.errors import StageError
from tmbot.llm.client import Llm
from tmbot.llm.prompt import TEXT, Answer, Prompt, object_of
from tmbot.llm.settings import LlmSettings, Provider

ECHO = Prompt("Repeat it.", "hello", object_of(said=TEXT), reply_tokens=200)
KEY = "made-up-key-0123456789"


def echo(call):
    return {"said": call.material}


def prompts(count):
    return [replace(ECHO, material=f"word {number}") for number in range(count)]


def test_openai_request_has_the_documented_shape():
    with fake_llm(echo) as llm:
        assert llm.client(key=KEY).ask(ECHO) == Answer({"said": "hello"})
    request = llm.calls[0].request
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.json == {
        "model": "fake",
        "messages": [{"role": "system", "content": "Repeat it."}, {"role": "user", "content": "hello"}],
        "max_completion_tokens": 200,
        "max_tokens": 200,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": ECHO.schema},
        },
    }


def test_anthropic_request_has_the_documented_shape():
    with fake_llm(echo) as llm:
        assert llm.client(key=KEY, provider=Provider.ANTHROPIC).ask(ECHO) == Answer({"said": "hello"})
    request = llm.calls[0].request
    assert (request.headers["x-api-key"], request.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert request.json == {
        "model": "fake",
        "system": f"Repeat it.\n\nAnswer with JSON alone, under this schema: {json.dumps(ECHO.schema)}",
        "messages": [{"role": "user", "content": "hello"}],
        "max_tokens": 200,
        "output_config": {"format": {"type": "json_schema", "schema": ECHO.schema}},
    }


@pytest.mark.parametrize("provider", Provider)
@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Said('{"said": "hello"}', "cut off"), "cut off"),
        (Said('{"said": "hello"}', "refused"), "refused"),
        (Said("Hello!"), "not JSON"),
        (Said('{"said": "a", "said": "b"}'), "not JSON"),
        (["hello"], "not a JSON object"),
        ({"said": 1}, "breaks the schema"),
        ({"said": "hello", "more": 1}, "breaks the schema"),
        (Reply({"choices": [], "content": None}), "format"),
        (Reply(b"<html>"), "did not answer with JSON"),
    ],
)
def test_a_bad_answer_is_a_failure_and_is_not_kept(provider, answer, reason, tmp_path):
    with fake_llm(lambda call: answer) as llm:
        result = llm.client(provider=provider, cache=tmp_path).ask(ECHO)
    assert reason in result.failure
    assert not result.value
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("bad", [Said("Hello!"), {"said": 1}])
def test_a_bad_answer_is_asked_for_once_more_with_the_reason(bad):
    with fake_llm(lambda call: {"said": "hello"} if call.quoted("reason") else bad) as llm:
        answer = llm.client().ask(ECHO)
    assert (answer.value, answer.tokens) == ({"said": "hello"}, 2 * TOKENS_A_CALL)
    assert "the LLM's answer" in llm.calls[1].quoted("reason")
    with fake_llm(lambda call: bad) as llm:
        assert llm.client().ask(ECHO).failure
    assert len(llm.calls) == 2


def test_fenced_json_is_read():
    with fake_llm(lambda call: Said('```json\n{"said": "hello"}\n```\n')) as llm:
        assert llm.client().ask(ECHO).value == {"said": "hello"}


def test_calls_run_together_and_answers_keep_their_order():
    together = threading.Barrier(4, timeout=20)

    def when_all_are_here(call):
        together.wait()
        return echo(call)

    with fake_llm(when_all_are_here) as llm:
        answers = llm.client(jobs=4).ask_all(prompts(8) + prompts(2))
    assert [answer.value["said"] for answer in answers] == [f"word {n}" for n in [*range(8), 0, 1]]
    assert len(llm.calls) == 8


def test_overload_and_rate_limits_are_retried_and_cost_nothing():
    troubles = [Reply({}, 529), Reply({}, 429, {"Retry-After": "1"})]
    with fake_llm(lambda call: troubles.pop() if troubles else echo(call)) as llm:
        client = llm.client()
        assert not client.ask(ECHO).failure
    assert (len(llm.calls), client.budget.spent) == (3, TOKENS_A_CALL)


def test_a_call_that_hangs_times_out_and_is_charged_in_full():
    release = threading.Event()
    with fake_llm(lambda call: release.wait(20)) as llm:
        client = llm.client(timeout=0.05)
        failure = client.ask(ECHO).failure
        release.set()
    assert "did not answer within" in failure
    assert client.budget.spent == 5 * (ECHO.tokens + ECHO.reply_tokens)


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (402, 1), (404, 1), (503, 25), (400, 20)])
def test_asking_stops_once_it_is_hopeless(status, calls):
    with fake_llm(lambda call: Reply({"error": {"message": f"Bad: {KEY}"}}, status)) as llm:
        answers = llm.client(jobs=1, key=KEY).ask_all(prompts(20))
    assert len(llm.calls) == calls
    assert all(str(status) in answer.failure and KEY not in answer.failure for answer in answers)


def test_a_spent_quota_is_not_waited_for_like_a_rate_limit():
    error = {"message": "The quota is spent. " * 20, "type": "insufficient_quota"}
    with fake_llm(lambda call: Reply({"error": error}, 429)) as llm:
        answers = llm.client(jobs=1).ask_all(prompts(3))
    assert len(llm.calls) == 1
    assert all("Check the account's credit" in answer.failure for answer in answers)


def test_parallel_calls_stay_within_the_budget_and_use_it():
    with fake_llm(echo) as llm:
        client = llm.client(budget=1000)
        answers = client.ask_all(prompts(30))
    assert 700 <= client.budget.spent == len(llm.calls) * TOKENS_A_CALL <= 1000
    assert sum("budget" in answer.failure for answer in answers) == 30 - len(llm.calls)


@pytest.mark.parametrize(
    ("settings", "change", "calls"),
    [
        ({"key": KEY, "jobs": 1, "timeout": 9, "budget": 0, "context": 9000}, {"reply_tokens": 50}, 1),
        ({"model": "other"}, {}, 2),
        ({"provider": Provider.ANTHROPIC}, {}, 2),
        ({}, {"instructions": "Say it again."}, 2),
        ({}, {"material": "goodbye"}, 2),
        ({}, {"schema": {"type": "object"}}, 2),
        ({}, {"repeat": 1}, 2),
    ],
)
def test_the_cache_knows_what_changes_an_answer(settings, change, calls, tmp_path):
    with fake_llm(echo) as llm:
        llm.client(cache=tmp_path).ask(ECHO)
        assert not llm.client(cache=tmp_path, **settings).ask(replace(ECHO, **change)).failure
    assert len(llm.calls) == calls


@pytest.mark.parametrize(
    "damage", ["{", "[]", '{"version": 2, "answer": {"said": ""}}', '{"version": 1, "answer": {}}']
)
def test_a_damaged_entry_is_asked_again(damage, tmp_path):
    with fake_llm(echo) as llm:
        llm.client(cache=tmp_path).ask(ECHO)
        next(tmp_path.iterdir()).write_text(damage)
        assert llm.client(cache=tmp_path).ask(ECHO).value == {"said": "hello"}


def test_an_unusable_cache_is_found_before_anything_is_paid_for(tmp_path):
    (tmp_path / "file").touch()
    with fake_llm(echo) as llm, pytest.raises(StageError, match="cannot keep"):
        llm.client(cache=tmp_path / "file").ask(ECHO)
    assert not llm.calls


def test_an_interrupted_run_resumes_where_it_stopped(tmp_path):
    def interrupt(task, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with fake_llm(echo) as llm:
        with pytest.raises(KeyboardInterrupt):
            llm.client(cache=tmp_path, jobs=1).ask_all(prompts(10), interrupt)
        resumed = llm.client(cache=tmp_path)
        assert not any(answer.failure for answer in resumed.ask_all(prompts(10)))
    assert resumed.budget.spent == 7 * TOKENS_A_CALL


def test_a_vendor_is_not_called_without_a_key(monkeypatch):
    monkeypatch.setattr("requests.request", lambda *arguments, **options: pytest.fail("a call was made"))
    failure = Llm(LlmSettings("any", Provider.ANTHROPIC), {}).ask(ECHO).failure
    assert failure == "there is no key for api.anthropic.com. Set TMBOT_LLM_KEY or ANTHROPIC_API_KEY."


def test_a_vendors_key_is_not_sent_to_another_server():
    with fake_llm(lambda call: Reply({}, 401)) as llm:
        failure = llm.client({"OPENAI_API_KEY": KEY}).ask(ECHO).failure
    assert "Authorization" not in llm.calls[0].request.headers
    assert "No key was sent" in failure


def test_the_options_and_the_client_import_no_heavy_library():
    modules = "tmbot.cli.commands.triage, tmbot.cli.commands.model_judge, tmbot.llm.client"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"requests", "jsonschema", "github"} & set(loaded.split())
