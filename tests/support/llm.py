"""A language model on loopback that speaks each provider's protocol, and answers with a function.

with fake_llm(citing("memory safety")) as llm:
    tmbot("triage", report, "--triager", "llm", *llm.flags)
    assert len(llm.calls) == 1
"""

import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.server import Reply, Request, serve
from tmbot.base.retry import RetryPolicy
from tmbot.llm.client import Llm
from tmbot.llm.settings import LlmSettings

TOKENS_A_CALL = 100
NO_CLAIM = {"applies": [], "doubtful": []}


@dataclass
class Call:
    request: Request
    instructions: str
    material: str
    schema: dict

    def quoted(self, kind):
        """The text between the tags of that kind, or None."""
        found = re.search(rf"<({kind}-[0-9a-f]{{16}})>\n(.*)\n</\1>", self.material, re.DOTALL)
        return found and found[2]

    def cite(self, words):
        """A true citation of the first claim that holds `words`."""
        claims = re.findall(r"^(C\d+): (.*)", self.quoted("claims"), re.MULTILINE)
        claim = next(claim for claim, text in claims if words in text)
        return {
            "claim": claim,
            "claim_quote": words,
            "report_quote": self.quoted("report")[:40],
            "why": "It fits.",
        }


@dataclass
class Said:
    """The model's own text, and how it ended: `whole`, `cut off` or `refused`."""

    text: str
    ending: str = "whole"
    prompt_tokens: int = TOKENS_A_CALL - 10


@dataclass
class FakeLlm:
    answer: object  # Call -> a JSON value, a Said, or a Reply to send as it is
    url: str = ""
    calls: list = field(default_factory=list)

    @property
    def flags(self):
        return ["--llm-endpoint", self.url, "--llm-model", "fake"]

    def client(self, environment=None, **settings):
        """One that retries without waiting."""
        settings = LlmSettings(**{"model": "fake", "endpoint": self.url, **settings})
        return Llm(settings, environment or {}, RetryPolicy(sleep=lambda seconds: None))

    def respond(self, request):
        if request.path not in _PROTOCOLS:
            return Reply({"error": {"message": "No such route"}}, 404)
        read, write = _PROTOCOLS[request.path]
        call = Call(request, *read(request.json))
        self.calls.append(call)
        answer = self.answer(call)
        if isinstance(answer, Reply):
            return answer
        return Reply(write(answer if isinstance(answer, Said) else Said(json.dumps(answer))))


@contextmanager
def fake_llm(answer):
    llm = FakeLlm(answer)
    with serve(llm.respond) as llm.url:
        yield llm


def ollama(answer, context=4096):
    """Ollama as it is: it cuts a prompt to its context in silence, and ignores Anthropic's `format`."""

    def respond(call):
        if call.request.path == "/v1/messages" and json.dumps(call.schema) not in call.instructions:
            return Said("Here is what I think.")
        tokens = len(call.instructions + call.material) // 4
        return Said(json.dumps(answer(call)), prompt_tokens=min(tokens, context))

    return respond


def thinking(answer, tokens):
    """An LLM whose thinking counts against the limit of its reply."""

    def respond(call):
        limit = max(value for key, value in call.request.json.items() if key.startswith("max_"))
        return answer(call) if limit > tokens else Said("", "cut off")

    return respond


def declining(answer, *parameters):
    """A service that refuses a request with one of these parameters, by name."""

    def respond(call):
        sent = [name for name in parameters if f'"{name}"' in json.dumps(call.request.json)]
        return (
            Reply({"error": {"message": f"{sent[0]} is not supported on this model"}}, 400)
            if sent
            else answer(call)
        )

    return respond


def citing(*applies, doubtful=()):
    """A reader that cites the claims which hold these words."""
    return lambda call: {"applies": list(map(call.cite, applies)), "doubtful": list(map(call.cite, doubtful))}


def grades(usual=3, **scores):
    """A judge's answer: `grades(2, D6=0)`."""
    names = (f"D{number}" for number in range(1, 9))
    return {
        "scores": {name: {"why": f"On {name}.", "score": scores.get(name, usual)} for name in names},
        "notes": "",
    }


def judging(*passes):
    """A judge that gives the golden full marks, and the candidate each of `passes`, then the last again."""
    remaining = iter(passes)
    return lambda call: next(remaining, passes[-1]) if call.quoted("reference-scores") else grades()


def _joined(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _read_openai(body):
    system, user = body["messages"]
    return system["content"], _joined(user["content"]), body["response_format"]["json_schema"]["schema"]


def _read_responses(body):
    system, user = body["input"]
    return system["content"], _joined(user["content"]), body["text"]["format"]["schema"]


def _write_responses(said):
    refused, cut = said.ending == "refused", said.ending == "cut off"
    part = (
        {"type": "refusal", "refusal": said.text} if refused else {"type": "output_text", "text": said.text}
    )
    return {
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}],
        "usage": {"input_tokens": said.prompt_tokens, "output_tokens": 10},
    }


def _write_openai(said):
    refused = said.ending == "refused"
    message = {"content": None if refused else said.text, "refusal": said.text if refused else None}
    return {
        "choices": [{"message": message, "finish_reason": "length" if said.ending == "cut off" else "stop"}],
        "usage": {"prompt_tokens": said.prompt_tokens, "completion_tokens": 10},
    }


def _read_anthropic(body):
    [user] = body["messages"]
    return body["system"], _joined(user["content"]), body["output_config"]["format"]["schema"]


def _write_anthropic(said):
    return {
        "content": [{"type": "thinking", "thinking": "Let me see."}, {"type": "text", "text": said.text}],
        "stop_reason": {"whole": "end_turn", "cut off": "max_tokens", "refused": "refusal"}[said.ending],
        "stop_details": {"type": "refusal", "category": "cyber", "explanation": said.text}
        if said.ending == "refused"
        else None,
        "usage": {"input_tokens": said.prompt_tokens, "output_tokens": 10},
    }


_PROTOCOLS = {
    "/v1/chat/completions": (_read_openai, _write_openai),
    "/v1/responses": (_read_responses, _write_responses),
    "/v1/messages": (_read_anthropic, _write_anthropic),
}
