"""Which language model to ask, and within what limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from threading import Condition
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tmbot.base.errors import InputError, StageError

if TYPE_CHECKING:
    from tmbot.llm.prompt import Prompt


KEY_VARIABLE = "TMBOT_LLM_KEY"
SMALLEST_CONTEXT = 2_000

SECONDS, SLOW_SECONDS = 120, 900  # for one call, and for one that writes a whole document

_LONGEST_REPLY = 16_000  # unless the user sets one: more is refused by some models that are still in use


class Provider(StrEnum):
    """The protocol of an endpoint. Most local servers speak OpenAI's."""

    OPENAI = "openai"
    OPENAI_RESPONSES = "openai-responses"  # some of OpenAI's models have no other
    ANTHROPIC = "anthropic"

    @property
    def vendor(self) -> str:
        return self.partition("-")[0]

    @property
    def host(self) -> str:
        return f"api.{self.vendor}.com"

    @property
    def key_variable(self) -> str:
        return f"{self.vendor.upper()}_API_KEY"


@dataclass(frozen=True)
class LlmSettings:
    model: str
    provider: Provider = Provider.OPENAI
    endpoint: str = ""  # empty: the provider's own service
    key: str = field(default="", repr=False)  # empty: the one in the environment
    timeout: float | None = None  # seconds for one call; None: as the prompt needs
    jobs: int = 8
    budget: int = 5_000_000  # tokens, in and out, for all the calls of a run
    context: int = 32_000  # tokens, in and out, for one call
    reply_tokens: int = 0  # the most in one answer, thinking included; 0: a share of the context
    effort: str = ""  # how hard the LLM thinks, in its provider's words; empty: its own default
    workspace: str = ""  # for an Anthropic key that belongs to several
    cache: Path | None = None  # None keeps no answers

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise InputError("no LLM is named", remedy="Name one: tmbot has no default.")
        if self.endpoint and not _is_plain_url(self.endpoint):
            remedy = f"Write it like http://127.0.0.1:8080/v1, and put a key in {KEY_VARIABLE}."
            raise InputError("the LLM endpoint must be an http(s) URL without a password", remedy=remedy)
        for name, least in (("jobs", 1), ("budget", 0), ("context", SMALLEST_CONTEXT)):
            if getattr(self, name) < least:
                raise InputError(f"the LLM's {name} must be at least {least:,}", remedy="Raise it.")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("the LLM's timeout must be above 0", remedy="Give it in seconds.")
        if not 0 <= self.reply_tokens <= self.context - SMALLEST_CONTEXT // 2:
            problem = f"a reply of {self.reply_tokens:,} tokens does not fit a context of {self.context:,}"
            raise InputError(problem, remedy="The context holds the question too, so raise it.")
        if self.workspace and self.provider is not Provider.ANTHROPIC:
            raise InputError("the LLM workspace would be ignored", remedy="It is for the provider anthropic.")

    def reply_limit(self, prompt: "Prompt") -> int:
        """The part of the context that is kept for the answer."""
        return self.reply_tokens or min(_LONGEST_REPLY, prompt.reply_tokens or self.context // 4)

    @property
    def is_vendor(self) -> bool:
        """Whether calls go to the provider's own service, which is known to need a key."""
        url = urlsplit(self.endpoint)
        return not self.endpoint or (url.scheme, url.hostname) == ("https", self.provider.host)

    def url(self, route: str) -> str:
        """The endpoint may be a bare host, a base that ends in `/v1` or the like, or the whole address."""
        url = urlsplit(self.endpoint or f"https://{self.provider.host}")
        base = url.path.rstrip("/").removesuffix(route)
        # Anthropic's base URLs are written without the version, and OpenAI's with it.
        if not base or (self.provider is Provider.ANTHROPIC and not base.endswith("/v1")):
            base += "/v1"
        return url._replace(path=base + route).geturl()

    def key_in(self, environment: Mapping[str, str]) -> str:
        """A vendor's own variable is for the vendor's own host, and is sent to no other."""
        vendors = environment.get(self.provider.key_variable, "") if self.is_vendor else ""
        return (self.key or environment.get(KEY_VARIABLE) or vendors).strip()


def default_cache(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tmbot", "llm")


def _is_plain_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        return (
            url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and "@" not in url.netloc
        )
    except ValueError:
        return False


class BudgetError(StageError):
    """The call was not made, since it could have gone over the cap."""


class Budget:
    """A call sets aside the most that it can cost before it starts, so no number of them can overshoot."""

    def __init__(self, tokens: int) -> None:
        self.spent = 0
        self._cap = tokens
        self._reserved = 0
        self._settled = Condition()

    def reserve(self, tokens: int) -> None:
        with self._settled:
            # Calls under way mostly cost less than they set aside, so there may yet be room.
            self._settled.wait_for(lambda: not self._reserved or self._fits(tokens))
            if not self._fits(tokens):
                problem = f"the call could go over the budget of {self._cap:,} tokens"
                raise BudgetError(problem, remedy="Raise the LLM budget.")
            self._reserved += tokens

    def settle(self, reserved: int, cost: int) -> None:
        with self._settled:
            self._reserved -= reserved
            self.spent += cost
            self._settled.notify_all()

    def _fits(self, tokens: int) -> bool:
        return self.spent + self._reserved + tokens <= self._cap
