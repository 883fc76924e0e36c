"""Claims that leave something to the operator or the caller. They close nothing, yet can be cited."""

from collections.abc import Mapping

from tmbot.model.fields import field
from tmbot.model.titles import holds
from tmbot.model.vocabulary import Role

_NOT_RULES = (Role.HEADER, Role.CHANGE_CONDITIONS, Role.DISPOSITIONS, Role.OPEN_QUESTIONS, Role.COMPANIONS)
_TRUSTED_PARTIES = "config|operator|admin|deployer"
_DUTIES = "|".join(
    f"{party} {duty}"
    for party in ("operator", "caller", "integrator", "embedder", "deployer", "user", "application")
    for duty in ("must", "is responsib", "are responsib", "responsib", "s responsib")
)


def is_duty(role: Role | None, text: str, fields: Mapping[str, str]) -> bool:
    """Whether it says whose job something is or that the operator is trusted."""
    if role in _NOT_RULES:
        return False
    if role is Role.DOWNSTREAM:
        return True
    if role is Role.INPUTS and (asked := field(fields, "must|enforce|responsib")):
        return any(map(str.isalpha, asked)) and not holds(asked, "^ none|^ nothing|^ n a")
    return holds(text, _DUTIES) or any(map(_trusts_the_operator, text.split(". ")))


def _trusts_the_operator(sentence: str) -> bool:
    return (
        holds(sentence, "trusted")
        and holds(sentence, _TRUSTED_PARTIES)
        and not holds(sentence, "not trusted")
    )
