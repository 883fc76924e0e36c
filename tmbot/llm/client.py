"""The one way to ask a language model for JSON under a schema."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tmbot.base.data import parse_json
from tmbot.base.digest import sha256_hex
from tmbot.base.errors import InputError, StageError
from tmbot.base.files import read_bytes, write_file
from tmbot.base.progress import Progress, silent
from tmbot.base.retry import RetryPolicy
from tmbot.base.text import shorten
from tmbot.base.threads import in_threads
from tmbot.llm.prompt import Answer, Prompt, quoted
from tmbot.llm.providers import WIRES
from tmbot.llm.settings import KEY_VARIABLE, Budget, LlmSettings

if TYPE_CHECKING:
    from tmbot.llm.endpoint import Endpoint

_CACHE_VERSION = 1
_RETRY = RetryPolicy()
_CORRECTION = "Your last answer could not be used, for this reason:\n{}\nAnswer again, in full."
_CORRECTION_TOKENS = 120


@dataclass(frozen=True)
class AnswerCache:
    """One file for each answer, so that runs can share the folder and an interrupt loses none."""

    folder: Path

    def prepare(self) -> None:
        """Called before anything is paid for. Answers quote reports, so the folder is its owner's alone."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            problem = f"cannot keep LLM answers here: {error.strerror}"
            raise StageError(
                problem, place=str(self.folder), remedy="Choose another cache folder."
            ) from error

    def get(self, key: str) -> object:
        """None for an entry that is absent, damaged or of another version: it is simply asked again."""
        try:
            entry = json.loads(read_bytes(self._path(key)))
            return entry["answer"] if entry["version"] == _CACHE_VERSION else None
        except (InputError, ValueError, LookupError, TypeError, RecursionError):
            return None

    def put(self, key: str, value: Mapping[str, Any]) -> None:
        write_file(self._path(key), json.dumps({"version": _CACHE_VERSION, "answer": value}))

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"


class Llm:
    """Make one for a run and pass it to every stage, so that they share one budget."""

    def __init__(
        self, settings: LlmSettings, environment: Mapping[str, str], retry: RetryPolicy = _RETRY
    ) -> None:
        self.settings = settings
        self.budget = Budget(settings.budget)
        self._key = settings.key_in(environment)
        self._retry = retry
        self._cache = AnswerCache(settings.cache) if settings.cache else None

    @property
    def missing_key(self) -> str:
        """Why no call can be made, if the service needs a key and there is none."""
        if self._key or not self.settings.is_vendor:
            return ""
        provider = self.settings.provider
        return f"there is no key for {provider.host}. Set {KEY_VARIABLE} or {provider.key_variable}."

    def room_after(self, prompt: Prompt) -> int:
        """How many more tokens of material would fit; below 0 if the prompt is too long already."""
        return self.settings.context - prompt.tokens - self.settings.reply_limit(prompt) - _CORRECTION_TOKENS

    def ask(self, prompt: Prompt) -> Answer:
        return self.ask_all([prompt])[0]

    def ask_all(
        self, prompts: Sequence[Prompt], progress: Progress = silent, task: str = "Asking the LLM"
    ) -> list[Answer]:
        """An answer for each prompt, in order. Trouble with one call is that answer's `failure`."""
        keys = [self._cache_key(prompt) for prompt in prompts]
        distinct = dict(zip(keys, prompts, strict=True))
        answers = {key: answer for key, prompt in distinct.items() if (answer := self._recall(key, prompt))}
        progress(task, len(answers), len(distinct))
        for key, answer in self._call_all({key: distinct[key] for key in distinct if key not in answers}):
            if self._cache and not (answer.failure or distinct[key].is_private):
                self._cache.put(key, answer.value)
            answers[key] = answer
            progress(task, len(answers), len(distinct))
        return [answers[key] for key in keys]

    def _cache_key(self, prompt: Prompt) -> str:
        """Everything that changes a whole answer. The key, the limits and the timeout do not."""
        settings = self.settings
        asked = (settings.url(WIRES[settings.provider].route), settings.model, settings.effort)
        return sha256_hex(
            json.dumps([*asked, prompt.instructions, prompt.all_material, prompt.schema, prompt.repeat])
        )

    def _recall(self, key: str, prompt: Prompt) -> Answer | None:
        value = self._cache.get(key) if self._cache else None
        if value is None:
            return None
        answer = _checked(value, prompt)
        return None if answer.failure else answer

    def _call_all(self, prompts: Mapping[str, Prompt]) -> Iterator[tuple[str, Answer]]:
        """Each answer as soon as it comes."""
        if self.missing_key or not prompts:
            yield from ((key, Answer(failure=self.missing_key)) for key in prompts)
            return
        if self._cache:
            self._cache.prepare()
        endpoint, keys = self._endpoint, list(prompts)
        # A server caches what prompts share only once it has answered one, so that one goes ahead.
        ahead = 1 if prompts[keys[0]].shared else 0
        for batch in (keys[:ahead], keys[ahead:]):
            yield from in_threads(lambda key: _answer(endpoint, prompts[key]), batch, self.settings.jobs)

    @cached_property
    def _endpoint(self) -> "Endpoint":
        from tmbot.llm.endpoint import Endpoint

        return Endpoint(self.settings, self._key, self.budget, self._retry)


def _answer(endpoint: "Endpoint", prompt: Prompt) -> Answer:
    """A bad answer is asked for once more, with the reason. A refusal or a cut would only come again."""
    first = endpoint.complete(prompt)
    if first.failure:
        return Answer(failure=first.failure, tokens=first.tokens)
    answer = _parsed(first.text, prompt)
    if not answer.failure:
        return replace(answer, tokens=first.tokens)
    correction = _CORRECTION.format(quoted("reason", shorten(answer.failure, 200)))
    second = endpoint.complete(replace(prompt, material=f"{prompt.material}\n\n{correction}"))
    return replace(
        answer if second.failure else _parsed(second.text, prompt), tokens=first.tokens + second.tokens
    )


def _parsed(text: str, prompt: Prompt) -> Answer:
    # A server that does not enforce the schema often lets the model fence its JSON.
    bare = text.strip().removeprefix("```json").strip("`")
    try:
        return _checked(parse_json(bare, "").value, prompt)
    except InputError:
        return Answer(failure="the LLM's answer is not JSON")


def _checked(value: object, prompt: Prompt) -> Answer:
    from jsonschema import Draft202012Validator

    if not isinstance(value, dict):
        return Answer(failure="the LLM's answer is not a JSON object")
    errors = Draft202012Validator(prompt.schema).iter_errors(value)
    if not prompt.is_lenient and (error := next(errors, None)):
        where = shorten(error.json_path, 60)
        return Answer(failure=f"the LLM's answer breaks the schema's `{error.validator}` at `{where}`")
    objection = prompt.objection(value)
    return Answer(failure=objection) if objection else Answer(value)
