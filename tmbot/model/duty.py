"""Claims that leave something to the operator or the caller. They close nothing, yet can be cited."""

from collections.abc import Mapping

from tmbot.model.fields import field
from tmbot.model.vocabulary import Role
from tmbot.text.phrases import contains_phrase
from tmbot.text.sentences import sentences

_NOT_RULES = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.DISPOSITIONS, Role.OPEN_QUESTIONS, Role.COMPANIONS)
_TRUSTED_PARTIES = "config*, operator, admin*, deployer"
_PARTY = "operator|caller|integrator|embedder|deployer|user|application"
_DUTIES = f"{_PARTY} must|responsib*, {_PARTY} is|are|s responsib*"


def is_duty(role: Role | None, text: str, fields: Mapping[str, str]) -> bool:
    """Whether it says whose job something is or that the operator is trusted."""
    if role in _NOT_RULES:
        return False
    if role is Role.DOWNSTREAM:
        return True
    if role is Role.INPUTS and (asked := field(fields, "must, enforce*, responsib*")):
        return any(map(str.isalpha, asked)) and not contains_phrase(asked, "^ none|nothing, ^ n a")
    if not any(clue in text.lower() for clue in ("must", "responsib", "trusted")):
        return False  # most passages, and quickly
    return contains_phrase(text, _DUTIES) or any(map(_trusts_the_operator, sentences(text)))


def _trusts_the_operator(sentence: str) -> bool:
    return (
        contains_phrase(sentence, "=trusted")
        and contains_phrase(sentence, _TRUSTED_PARTIES)
        and not contains_phrase(sentence, "not =trusted")
    )
