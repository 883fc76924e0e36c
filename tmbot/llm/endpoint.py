"""One call to the endpoint: within the budget, retried, and not made at all once it is hopeless."""

import json
from dataclasses import replace

from requests import ReadTimeout

from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient, RefusedError
from tmbot.base.retry import RetryPolicy, TransientError
from tmbot.base.text import shorten
from tmbot.llm.prompt import Prompt
from tmbot.llm.providers import WIRES, Completion, OptionalParameter
from tmbot.llm.settings import KEY_VARIABLE, SECONDS, SLOW_SECONDS, SMALLEST_CONTEXT, Budget, LlmSettings
from tmbot.text.words import written_words

_OUTAGE = 5  # calls in a row that failed every retry
_CHECK_THE_KEY = f"Check the key in {KEY_VARIABLE}."
_CHECK_THE_CREDIT = "Check the account's credit."
_NO_QUOTA = "insufficient_quota"  # OpenAI sends it with 429, which otherwise means a rate limit
# No other prompt would fare better after one of these.
_FINAL = {
    401: _CHECK_THE_KEY,
    402: _CHECK_THE_CREDIT,
    404: "Check the endpoint, the provider and the LLM's name.",
    429: _CHECK_THE_CREDIT,  # a rate limit is no refusal, and does not come here
}


class Endpoint:
    def __init__(self, settings: LlmSettings, key: str, budget: Budget, retry: RetryPolicy) -> None:
        self._settings = settings
        self._key = key
        self._budget = budget
        self._retry = retry
        self._wire = WIRES[settings.provider]
        # Retries are made here and not by the client, so that each one answers to the budget.
        self._client = JsonClient(
            self._wire.headers(key, settings), retry=replace(retry, attempts=1), final_errors=(_NO_QUOTA,)
        )
        self._failures_in_a_row = 0
        self._given_up = ""
        self._declined: frozenset[OptionalParameter] = (
            frozenset()
        )  # what this server has said that it does not take

    def complete(self, prompt: Prompt) -> Completion:
        if self._given_up:
            return Completion("", self._given_up, 0)
        try:
            completion = self._retry.call(lambda: self._attempt_with_extras(prompt))
        except StageError as error:
            return Completion("", self._note_failure(error), 0)
        self._failures_in_a_row = 0
        return replace(
            completion, failure=self._without_key(completion.failure or self._cut(prompt, completion))
        )

    def _attempt_with_extras(self, prompt: Prompt) -> Completion:
        """Servers differ in the optional parameters that they take, and name the one that they do not."""
        while True:
            declined = self._declined
            try:
                return self._attempt(prompt, declined)
            except RefusedError as error:
                named = {
                    extra for extra in OptionalParameter if error.status in (400, 422) and extra in error.body
                }
                if named <= declined:
                    raise
                self._declined |= named

    def _attempt(self, prompt: Prompt, declined: frozenset[OptionalParameter]) -> Completion:
        settings = self._settings
        request = self._wire.request(settings, prompt, declined)
        client = replace(
            self._client, timeout=settings.timeout or (SLOW_SECONDS if prompt.is_slow else SECONDS)
        )
        most = prompt.tokens + settings.reply_limit(prompt)
        self._budget.reserve(most)
        cost = most  # unless it is known to be less
        try:
            completion = self._read(client.post(settings.url(self._wire.route), request))
            cost = completion.tokens or most
        except (RefusedError, TransientError) as error:
            if not isinstance(error.__cause__, ReadTimeout):  # a call that was left running is still billed
                cost = 0
            elif prompt.is_slow:  # another try would take as long, and cost as much
                raise StageError(
                    error.problem, remedy="Raise the timeout, or lower the LLM effort."
                ) from error
            raise
        finally:
            self._budget.settle(most, cost)
        return completion

    def _cut(self, prompt: Prompt, completion: Completion) -> str:
        """Ollama cuts a prompt to its own context without a word. A word is at least a token, so it shows."""
        seen = completion.prompt_tokens
        if self._settings.is_vendor or not SMALLEST_CONTEXT <= seen < len(
            written_words(prompt.instructions + prompt.all_material)
        ):
            return ""
        return (
            f"the server read only {seen:,} tokens of a longer prompt. Raise its context "
            "(for Ollama, OLLAMA_CONTEXT_LENGTH), or set the LLM context to the server's own."
        )

    def _read(self, reply: object) -> Completion:
        try:
            return self._wire.completion(reply)
        except (LookupError, TypeError, AttributeError) as error:
            problem = f"the endpoint's reply is not in the {self._settings.provider} format"
            raise StageError(problem, remedy="Check the endpoint and the provider.") from error

    def _note_failure(self, error: StageError) -> str:
        if isinstance(error, RefusedError):
            failure = self._refusal(error)
            hopeless = error.status in _FINAL
        else:
            failure = self._without_key(str(error))
            if isinstance(error, TransientError):
                self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= _OUTAGE
        if hopeless:
            self._given_up = failure
        return failure

    def _refusal(self, error: RefusedError) -> str:
        try:
            message = str(json.loads(error.body)["error"]["message"])
        except (ValueError, LookupError, TypeError, RecursionError):
            message = error.body
        too_long = any(words in message.lower() for words in ("context", "too long"))
        remedy = _FINAL.get(error.status, "Set the LLM context to its real size." if too_long else "")
        if "anthropic-workspace-id" in message.lower():
            remedy = "Name the LLM workspace."
        elif "v1/responses" in message:
            remedy = "Choose the provider openai-responses."
        elif error.status == 401 and not self._key:
            remedy = f"No key was sent: put one in {KEY_VARIABLE}."
        said = shorten(self._without_key(message), 200)
        return str(StageError(f"the endpoint answered {error.status}: {said}", remedy=remedy))

    def _without_key(self, text: str) -> str:
        """Servers quote the key that they turn down."""
        return text.replace(self._key, "***") if self._key else text
