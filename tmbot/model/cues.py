"""The phrases by which a model takes a side: "out of scope", "is trusted", "is a vulnerability"."""

import re
from enum import Enum
from functools import lru_cache

from tmbot.text.words import CONDITIONS, EXCEPTIONS, word_set, words


class Cue(Enum):
    NOT_A_VULNERABILITY = (
        # After "do not" the verb has to be one of judging: "do not disclose vulnerabilities" takes no side.
        r"(?:(?<!do )(?<!does )(?<!must )(?<!should )(?<!will )(?:not|never) "
        r"|(?:not|never) (?=(?:\w+ly |by itself )?(?:be |consider|treat|regard|view|count|qualif|constitute"
        r"|accept|class|represent|amount)))"
        r"(?:(?!trust|is |are |and |for |only |that |just )[\w.-]+ ){0,4}?"
        r"(?:vulnerabilit|security (?:issue|bug|problem|flaw|finding))|not a (?:[\w-]+ )?(?:bug|finding)"
        r"|non-(?:vulnerabilit|finding|reportable|security)|false positive"
    )
    NOT_PROVIDED = (
        r"not (?:(?!only )[\w-]+ ){0,2}?(?:provide|guarantee|defend|protect|aim|attempt|claim|promise)"
        r"|no guarantee|left to (?!right)|no [^.;:]{1,80} (?:is|are) (?:claimed|guaranteed)|disclaimed"
    )
    EXCLUDED = (
        r"out[ -]of[ -](?:the )?(?:scope|model)|not (?:in[ -]scope|covered)|non-goals"
        r"|outside (?:\w+ ){1,3}(?:scope|model|boundary)"
    )
    UNTRUSTED = (
        r"(?:not|never|no longer|cannot) (?:be )?(?:considered |treated as |\w+ly )?trust"
        r"|(?:is|are|as|considered) (?:\w+ )?(?:untrusted|attacker-contr)"
        r"|^(?:no|none|nothing|neither) [^.;:—]{0,80}(?:is|are|be) trusted"
        r"|(?:is|are) trusted (?:only )?(?:after|once)"
        r"|^untrusted|^trusted (?:and|or|vs\.?|versus) untrusted"
    )
    TRUSTED = r"trusts\b|(?:^|(?:is|are|as|considered|fully|assumes? a) |(?<=[—:.] ))trusted\b|we trust"
    IN_SCOPE = (
        r"(?:in|within)[ -](?:scope|model)\b|^exceptions?(?:[:.]|$| to )"
        r"|(?:not|never|no longer) (?:an? )?(?:out[ -]of[ -](?:scope|model)|false positive|excluded)"
    )
    VULNERABILITY = (
        r"(?:considered|is|as|constitutes?) a (?:security )?vulnerability"
        r"|(?:considered|are|as|examples of) (?:security )?vulnerabilities"
        r"|must (?:\w+ )?(?:prevent|preserve|leak|reject|expose|avoid|protect|enforce|escape|disclose)"
        r"|(?:protects|defends|guarantees|ensures|boundaries include)(?::| that| against)"
    )

    @property
    def closes(self) -> bool:
        return self not in (Cue.UNTRUSTED, Cue.IN_SCOPE, Cue.VULNERABILITY)


_ANY = re.compile(r"\b(?:" + "|".join(f"(?P<{cue.name}>{cue.value})" for cue in Cue) + ")")
_QUALIFIERS = EXCEPTIONS | CONDITIONS | word_set("then still remain remains")


@lru_cache(maxsize=64)  # a heading or an introduction is asked about for each entry below it
def cues_in(text: str) -> tuple[Cue, ...]:
    """In order. What is in code, such as the name of a disposition, gives none."""
    prose = "x".join(text.split("`")[::2]).lower().replace("n't", " not").replace("n’t", " not")
    return tuple(Cue[match.lastgroup or ""] for match in _ANY.finditer(prose))


def first_cue(text: str) -> Cue | None:
    return next(iter(cues_in(text)), None)


def without_premise(text: str) -> str:
    """`If the peer does not provide one, it is refused` takes no side before its comma."""
    premise, comma, rest = text.partition(", ")
    return rest if comma and premise.startswith(("If ", "When ", "Unless ")) else text


def is_conditional(sentence: str) -> bool:
    """Whether it states an exception rather than the rule."""
    return not _QUALIFIERS.isdisjoint(words(sentence))
