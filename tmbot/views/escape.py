"""Keeping text from a model, a report or a path as text, wherever it is shown."""

import re

from tmbot.base.text import squeeze

_JOINER = "\u2060"  # invisible, and ends the tokens that GitHub and its runner look for
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_CODE_SPAN = r"`([^`]+)`"
_MARKUP = r"[\\`*_\[\]<>|~&$#!]"
_OPENS_BLOCK = r"^([0-9]*)([-+=]|(?<=[0-9])[.)](?= |$))"
_LINKED_BY_GITHUB = r"(?i)@(?=\w)|#(?=[0-9])|\bGH-(?=[0-9])|:(?=//|(?![0-9]+:)[\w+-]{1,40}:)|\bwww(?=\.)"
_WORKFLOW_COMMAND = r"(?m)^([^\S\n]*:)(?=:)|(#)(?=#\[)"


def terminal(text: str) -> str:
    """Safe for a terminal and for a runner's log: no control codes and no workflow commands."""
    text = _printable(text)
    return re.sub(_WORKFLOW_COMMAND, r"\1\2 ", text) if "::" in text or "##[" in text else text


def markdown(text: str) -> str:
    """One line of Markdown that links and pings nothing, and fits a table cell. Code spans stay code."""
    pieces = re.split(_CODE_SPAN, squeeze(_printable(text)))
    # Two spans that touch would merge their backticks, and with that their contents would escape.
    shown = [code(piece) if index % 2 else _plain(piece) for index, piece in enumerate(pieces)]
    inner = [piece or _JOINER for piece in shown[1:-1]]
    joined = "".join([shown[0], *inner, shown[-1]]) if inner else shown[0]
    return re.sub(_OPENS_BLOCK, r"\1\\\2", joined)


def code(text: str) -> str:
    """A Markdown code span that fits a table cell."""
    text = squeeze(_printable(text))
    if not text:
        return ""
    if "|" in text or "`" in text:  # no one spelling of these works both in a table and outside one
        return f"<code>{_plain(text)}</code>"
    return f"`{text}`"


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that its content cannot end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_printable(text).rstrip(chr(10))}\n{fence}"


def cut_to_bytes(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8, ending on a whole character."""
    data = text.encode(errors="replace")
    return text if len(data) <= limit else data[: limit - 3].decode(errors="ignore") + "…"


def _printable(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else re.sub(_UNPRINTABLE, "\ufffd", text)


def _plain(text: str) -> str:
    return re.sub(_MARKUP, r"\\\g<0>", re.sub(_LINKED_BY_GITHUB, rf"\g<0>{_JOINER}", text))
