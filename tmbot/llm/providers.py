"""What goes over the wire, for each provider."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from tmbot.base.text import shorten
from tmbot.llm.prompt import Prompt
from tmbot.llm.settings import LlmSettings, Provider

Body = dict[str, Any]

_REFUSED = "the LLM refused to answer"
_CUT_OFF = "the LLM's answer was cut off. Raise the LLM reply tokens, or lower the LLM effort."
_CONTEXT_FULL = "the LLM's answer was cut off by its context. Set the LLM context to its real size."


class OptionalParameter(StrEnum):
    """Parameters that some servers need and others refuse, as their refusals name them."""

    MAX_TOKENS = "max_tokens"
    OPENAI_CACHE = "prompt_cache"
    ANTHROPIC_CACHE = "cache_control"


@dataclass(frozen=True)
class Completion:
    text: str
    failure: str
    tokens: int  # in and out; 0 if the server does not say
    prompt_tokens: int = 0


class Wire(Protocol):
    route: str

    def headers(self, key: str, settings: LlmSettings) -> dict[str, str]: ...

    def request(
        self, settings: LlmSettings, prompt: Prompt, declined: frozenset[OptionalParameter]
    ) -> Body: ...

    def completion(self, reply: Any) -> Completion:
        """Raises LookupError, TypeError or AttributeError for a reply of another shape."""
        ...


class _OpenAi:
    """What OpenAI's two protocols share. Neither sends a temperature: reasoning models refuse any."""

    def headers(self, key: str, settings: LlmSettings) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def _asking(
        self,
        settings: LlmSettings,
        prompt: Prompt,
        declined: frozenset[OptionalParameter],
        key: str,
        part: str,
    ) -> Body:
        """OpenAI's newer models cache only up to a breakpoint. Other servers reuse a prefix unasked."""
        user: Body = {"role": "user", "content": prompt.all_material}
        body = {"model": settings.model, key: [{"role": "system", "content": prompt.instructions}, user]}
        is_openai = settings.is_vendor or "gpt-" in settings.model.lower()
        if prompt.shared and is_openai and OptionalParameter.OPENAI_CACHE not in declined:
            user["content"] = _parts(prompt, part, prompt_cache_breakpoint={"mode": "explicit"})
            return body | {
                "prompt_cache_options": {"mode": "explicit"}
            }  # or each report is paid to be cached
        return body


class ChatWire(_OpenAi):
    route = "/chat/completions"

    def request(self, settings: LlmSettings, prompt: Prompt, declined: frozenset[OptionalParameter]) -> Body:
        body = self._asking(settings, prompt, declined, "messages", "text")
        body["response_format"] = {"type": "json_schema", "json_schema": _strict(prompt)}
        body["max_completion_tokens"] = settings.reply_limit(prompt)
        if (
            not settings.is_vendor and OptionalParameter.MAX_TOKENS not in declined
        ):  # Ollama reads only the older name
            body["max_tokens"] = settings.reply_limit(prompt)
        return body | ({"reasoning_effort": settings.effort} if settings.effort else {})

    def completion(self, reply: Any) -> Completion:
        choice = reply["choices"][0]
        message = choice["message"]
        endings = {"stop": "", "length": _CUT_OFF, "content_filter": _refused("content filter")}
        refusal = message.get("refusal")
        failure = _refused(refusal) if refusal else _failure(choice["finish_reason"], endings)
        return _completed(
            str(message.get("content") or ""), failure, reply, "completion_tokens", "prompt_tokens"
        )


class ResponsesWire(_OpenAi):
    route = "/responses"

    def request(self, settings: LlmSettings, prompt: Prompt, declined: frozenset[OptionalParameter]) -> Body:
        body = self._asking(settings, prompt, declined, "input", "input_text")
        body["text"] = {"format": {"type": "json_schema", **_strict(prompt)}}
        body["max_output_tokens"] = settings.reply_limit(prompt)
        body["store"] = False  # a report may be unpublished, and this protocol keeps it by default
        return body | ({"reasoning": {"effort": settings.effort}} if settings.effort else {})

    def completion(self, reply: Any) -> Completion:
        parts = [part for item in reply["output"] if item["type"] == "message" for part in item["content"]]
        endings = {
            "completed": "",
            "max_output_tokens": _CUT_OFF,
            "content_filter": _refused("content filter"),
        }
        ending = (reply.get("incomplete_details") or {}).get("reason") or reply["status"]
        refusals = [part["refusal"] for part in parts if part["type"] == "refusal"]
        failure = _refused(*refusals) if refusals else _failure(ending, endings)
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        return _completed(text, failure, reply, "output_tokens", "input_tokens")


class AnthropicWire:
    route = "/messages"

    def headers(self, key: str, settings: LlmSettings) -> dict[str, str]:
        headers = {
            "anthropic-version": "2023-06-01",
            "x-api-key": key,
            "anthropic-workspace-id": settings.workspace,
        }
        return {name: value for name, value in headers.items() if value}

    def request(self, settings: LlmSettings, prompt: Prompt, declined: frozenset[OptionalParameter]) -> Body:
        system, content = prompt.instructions, prompt.all_material
        if not settings.is_vendor:  # Ollama speaks this protocol, and ignores the format
            system += f"\n\nAnswer with JSON alone, under this schema: {json.dumps(prompt.schema)}"
        is_cached = prompt.shared and OptionalParameter.ANTHROPIC_CACHE not in declined
        output = {"format": {"type": "json_schema", "schema": prompt.schema}}
        return {
            "model": settings.model,
            "system": system,
            "messages": [
                {
                    "role": "user",
                    "content": _parts(prompt, "text", cache_control={"type": "ephemeral"})
                    if is_cached
                    else content,
                }
            ],
            "max_tokens": settings.reply_limit(prompt),
            "output_config": {**output, "effort": settings.effort} if settings.effort else output,
        }

    def completion(self, reply: Any) -> Completion:
        details = reply.get("stop_details") or {}
        endings = {
            "end_turn": "",
            "max_tokens": _CUT_OFF,
            "model_context_window_exceeded": _CONTEXT_FULL,
            "refusal": _refused(details.get("category"), details.get("explanation")),
            "schema_enforcement_failed": "the service could not hold the LLM's answer to the schema",
        }
        text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return _completed(text, _failure(reply["stop_reason"], endings), reply, "output_tokens", *read)


WIRES: dict[Provider, Wire] = {
    Provider.OPENAI: ChatWire(),
    Provider.OPENAI_RESPONSES: ResponsesWire(),
    Provider.ANTHROPIC: AnthropicWire(),
}


def _parts(prompt: Prompt, kind: str, **mark: Body) -> list[Body]:
    return [{"type": kind, "text": f"{prompt.shared}\n\n", **mark}, {"type": kind, "text": prompt.material}]


def _strict(prompt: Prompt) -> Body:
    return {"name": "answer", "strict": True, "schema": prompt.schema}


def _refused(*causes: object) -> str:
    cause = shorten(": ".join(str(cause) for cause in causes if cause), 200)
    remedy = (
        " Security work can set off this filter: use another LLM, or an agent." if "cyber" in causes else ""
    )
    return f"{_REFUSED} ({cause}).{remedy}" if cause else _REFUSED


def _failure(ending: str, endings: Mapping[str, str]) -> str:
    return endings.get(ending, f"the LLM stopped for an unexpected reason ({ending!s:.40})")


def _completed(text: str, failure: str, reply: Any, written: str, *read: str) -> Completion:
    """`written` and `read` name the counts of tokens in the reply's `usage`."""

    def used(*names: str) -> int:
        counts = map((reply.get("usage") or {}).get, names)
        return sum(count for count in counts if isinstance(count, int) and count > 0)

    return Completion(text, failure, used(written, *read), used(*read))
