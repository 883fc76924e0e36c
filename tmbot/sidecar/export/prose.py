"""The parts of an export that only the prose can give. What the prose does not say is left empty."""

import re
from collections.abc import Iterable, Iterator

from tmbot.base.text import squeeze
from tmbot.model.claim import Claim
from tmbot.model.document import BlockKind
from tmbot.model.fields import field
from tmbot.model.tags import without_tags
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.sidecar.export.vocabulary import FIELDS
from tmbot.sidecar.names import identifiers
from tmbot.sidecar.records import Misuse
from tmbot.text.sentences import sentences

_SHORTEST_DESCRIPTION = 40
_SAME_MISUSE = 0.5  # the share of a pattern's words that its entry in the prose has
_NEGATION = r"\b(?:no|not|never|none|nothing|absent)\b|n['’]t\b"


def description(model: ThreatModel) -> str:
    scope = model.section(Role.SCOPE)
    paragraphs = (block for block in (scope.blocks if scope else ()) if block.kind is BlockKind.PARAGRAPH)
    texts = (squeeze(without_tags(block.text)) for block in paragraphs)
    return next((text for text in texts if len(text) >= _SHORTEST_DESCRIPTION), "")


def boundary(model: ThreatModel, names: Iterable[str]) -> str:
    """The row or sentence that names a component or one of its entry points. A lone entry is everyone's."""
    claims = model.claims_of(Role.TRUST_BOUNDARIES)
    statements = list(_statements(claims))
    shared = statements[0] if statements and len(claims) == 1 else ""
    return next((text for name in names for text in statements if has_word(text, name)), shared)


def environment(model: ThreatModel) -> tuple[list[str], list[str]]:
    """What the code assumes of its host, and what it does not do to it."""
    statements = list(_statements(model.claims_of(Role.ENVIRONMENT)))
    denials = dict.fromkeys(text for text in statements if re.search(_NEGATION, text, re.IGNORECASE))
    return [text for text in statements if text not in denials], list(denials)


def why_unsafe(model: ThreatModel, misuse: Misuse) -> str:
    wanted = identifiers(misuse.pattern)

    def share(claim: Claim) -> float:
        missing = len(wanted - identifiers(claim.text)) / max(len(wanted), 1)
        return (2 if has_word(claim.text, misuse.name) else 1) - missing

    best = max(model.claims_of(Role.MISUSE), key=share, default=None)
    if not best or share(best) < _SAME_MISUSE:
        return ""
    return field(best.fields, "why, unsafe, consequence") or _sentence(best)


def landing_field(model: ThreatModel, question: Question) -> str:
    """The field that the answer will change: where it says that it lands, or else where it is waited for."""
    source = " ".join(model.lines[question.place.line - 1 : question.place.end_line])
    numbers = re.findall(r"\d+\.\d+", source.lower().partition("lands in")[2])
    stated = (role for number in numbers for role in FIELDS if role.spec_number == number)
    waiting = (one.role for one in model.claims if one.provenance and question.id in one.provenance.questions)
    return next((FIELDS[role] for roles in (stated, waiting) for role in roles if role in FIELDS), "")


def has_word(text: str, word: str) -> bool:
    """A hyphen is part of a word, so `core` is not in `core-inflate`."""
    return bool(word and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text, re.IGNORECASE))


def _statements(claims: Iterable[Claim]) -> Iterator[str]:
    for claim in claims:
        yield from [_sentence(claim)] if " | " in claim.text else sentences(claim.text)


def _sentence(claim: Claim) -> str:
    return claim.text.strip(" |").replace(" | ", "; ")
