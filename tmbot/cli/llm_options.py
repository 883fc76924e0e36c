"""The `--llm-*` flags and `--timeout`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tmbot.base.errors import InputError
from tmbot.cli.values import seconds, whole_number
from tmbot.llm.settings import KEY_VARIABLE, LlmSettings, Provider, default_cache

if TYPE_CHECKING:
    from tmbot.llm.client import Llm

_SETTINGS = (
    "model",
    "provider",
    "endpoint",
    "jobs",
    "budget",
    "context",
    "reply-tokens",
    "effort",
    "workspace",
    "cache",
)


def add_timeout(parser: ArgumentParser) -> None:
    text = "the longest that one LLM call or one run of a command may take"
    parser.add_argument("--timeout", type=seconds, metavar="SECONDS", help=text)


def add_llm_options(parser: ArgumentParser, *, cached: bool = True) -> None:
    """Without `cached`, answers are kept only if the user names a folder."""
    add_timeout(parser)
    parser.set_defaults(llm=None, llm_cached=cached)
    add = parser.add_argument_group("LLM", f"The key is read from {KEY_VARIABLE}.").add_argument
    add("--llm-model", metavar="NAME", help="the LLM to ask; there is no default")
    add(
        "--llm-provider",
        type=str.lower,
        choices=[provider.value for provider in Provider],
        help=f"the endpoint's protocol (default: {LlmSettings.provider})",
    )
    add("--llm-endpoint", metavar="URL", help="the server to ask (default: the provider's own)")
    add("--llm-jobs", type=whole_number, metavar="N", help=f"calls at a time (default: {LlmSettings.jobs})")
    text = f"the most tokens that all calls together may use (default: {LlmSettings.budget})"
    add("--llm-budget", type=whole_number, metavar="TOKENS", help=text)
    text = f"the size of the LLM's context (default: {LlmSettings.context})"
    add("--llm-context", type=whole_number, metavar="TOKENS", help=text)
    text = "the most that one answer may take, thinking included (default: a share of the context)"
    add("--llm-reply-tokens", type=whole_number, metavar="TOKENS", help=text)
    text = "how hard the LLM thinks, such as low or high (default: its own)"
    add("--llm-effort", type=str.lower, metavar="LEVEL", help=text)
    add("--llm-workspace", metavar="ID", help="the workspace, for an Anthropic key that has several")
    text = f"where answers are kept, or `off` (default: {'~/.cache/tmbot/llm' if cached else 'off'})"
    add("--llm-cache", metavar="FOLDER", help=text)


def llm_from(arguments: Namespace) -> "Llm | None":
    """None if no LLM is named. Every call gives the same client, so a run has one budget."""
    if arguments.llm is None and (given := llm_flags_given(arguments)):
        from tmbot.llm.client import Llm

        if not arguments.llm_model:
            raise InputError(f"{given[0]} needs an LLM to ask", remedy="Name one with --llm-model.")
        arguments.llm = Llm(_settings(arguments), os.environ)
    llm: Llm | None = arguments.llm
    return llm


def llm_flags_given(arguments: Namespace) -> list[str]:
    return [
        f"--llm-{name}"
        for name in _SETTINGS
        if getattr(arguments, f"llm_{name.replace('-', '_')}") is not None
    ]


def _settings(arguments: Namespace) -> LlmSettings:
    if arguments.llm_endpoint == "":  # an unset variable in a script must not send reports to a vendor
        raise InputError("--llm-endpoint is empty", remedy="Give a URL, or leave the flag out.")
    names = ("jobs", "budget", "context", "reply_tokens", "effort", "workspace")
    given = {name: getattr(arguments, f"llm_{name}") for name in names}
    return LlmSettings(
        arguments.llm_model,
        Provider(arguments.llm_provider or LlmSettings.provider),
        arguments.llm_endpoint or "",
        timeout=arguments.timeout,
        cache=_cache(arguments),
        **{name: value for name, value in given.items() if value is not None},
    )


def _cache(arguments: Namespace) -> Path | None:
    if not arguments.llm_cache:
        return default_cache(os.environ) if arguments.llm_cached else None
    return None if arguments.llm_cache == "off" else Path(arguments.llm_cache)
