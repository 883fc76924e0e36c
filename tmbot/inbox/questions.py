"""What is missing to decide a report: the conditions of its nearest claims that it does not speak to."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tmbot.base.text import squeeze
from tmbot.model.claim import Claim
from tmbot.model.fields import field
from tmbot.model.threat_model import ThreatModel
from tmbot.text.sentences import sentences
from tmbot.text.words import topic
from tmbot.triage.builtin.exclusion import Exclusion
from tmbot.triage.builtin.grounds import ExcludedPrecondition, ExcludedSetting
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.ranking import ClaimIndex
from tmbot.triage.reading import Report

_MOST_QUESTIONS, _MOST_OF_A_CLAIM = 3, 2
_MOST_NEAREST = 3
_FEWEST_SHARED_WORDS = 2
_CONDITION_WORDS = range(2, 19)  # a longer one has usually run on into what follows from it
_CONDITION = re.compile(
    r"(?<!\beven )(?<!\bas )\b(?:if|when|unless|provided that|(?<=, )provided|as long as|assuming(?: that)?) "
    r"((?:`[^`]*`|\.(?=\w)|[^,;:.()—–`])+)",
    re.IGNORECASE,
)
# Where what follows from a condition begins, if no comma marks it.
_CONSEQUENCE = re.compile(
    r"(?<!\band)(?<!\bor)(?<!\bthat) (?:then|(?:it|we) (?:is|are|will|may|might|can))\b"
)
# "a login is configured": a short subject with no clause of its own, and then one plain predicate.
_STATE = re.compile(
    r"((?:(?!(?:that|which|who|and|or|no|it|they)\b)\S+ ){1,5}?)(is|are) (?!.*\b(?:not|is|are|and|but)\b)(.+)"
)


class ReporterQuestion(NamedTuple):
    text: str
    claim: Claim | None = None  # whose condition it is; None if the reader asked it


class Questioner:
    def __init__(self, model: ThreatModel) -> None:
        self._index = ClaimIndex(claim for claim in model.claims if claim.disposition)
        self._conditions_of = cache(_conditions_of)
        self._topic_of = cache(topic)

    def nearest(self, report: Report) -> list[Claim]:
        """By their words alone."""
        said = topic(report.text)
        ranked = (each.claim for each in self._index.rank(report.text, _MOST_NEAREST))
        return [claim for claim in ranked if len(said & self._topic_of(claim.text)) >= _FEWEST_SHARED_WORDS]

    def questions(
        self, report: Report, claims: Iterable[Claim], to_check: Sequence[str], remote: Collection[Claim]
    ) -> list[ReporterQuestion]:
        """A report that has every word of a condition has spoken to it, one way or the other.

        Of the `remote` claims, only a condition that the report touches on is worth a reporter's time.
        """
        said = topic(report.text)
        asked = {
            fact: ReporterQuestion(fact if fact.endswith("?") else f"Can you confirm this? {fact}")
            for fact in to_check
        }
        for claim in claims:
            unmet = [
                question
                for question, subject in self._conditions_of(claim)
                if not subject <= said and (claim not in remote or subject & said)
            ]
            for question in unmet[:_MOST_OF_A_CLAIM]:
                asked.setdefault(question, ReporterQuestion(question, claim))
        return list(asked.values())[: max(_MOST_QUESTIONS, len(to_check))]


def _conditions_of(claim: Claim) -> list[tuple[str, frozenset[str]]]:
    """Each as a question, with the words that it is about."""
    written = [(_as_question(clause), topic(clause)) for clause in _clauses(claim)]
    return [*((question, topic(subject)) for question, subject in _grounds(claim)), *written]


def _clauses(claim: Claim) -> Iterator[str]:
    stated = (field(claim.fields, name) or "" for name in ("condition", "voided by"))
    clauses = [
        found[1] if (found := _CONDITION.match(part.strip())) else part
        for text in stated
        for sentence in sentences(text)
        for part in sentence.split(";")
    ]
    # After `Violation:` a claim says what goes wrong, which is no condition.
    clauses += _CONDITION.findall(re.split(r"\b(?:Violation|Symptoms?)\b", claim.text)[0])
    for clause in (_CONSEQUENCE.split(squeeze(clause))[0].rstrip(".") for clause in clauses):
        if len(clause.split()) in _CONDITION_WORDS and not clause.endswith(" or not"):
            yield clause


def _as_question(clause: str) -> str:
    clause = re.sub(r"^(?:An?|The)\b", lambda article: article[0].lower(), clause)
    if state := _STATE.fullmatch(clause):
        return f"{'Was' if state[2] == 'is' else 'Were'} {state[1]}{state[3]}?"
    return f"Does this hold in your case: “{clause}”?"


def _grounds(claim: Claim) -> Iterator[tuple[str, str]]:
    if not claim.closes:
        return
    for ground in Exclusion.of(ParsedClaim.of(claim)).grounds:
        if isinstance(ground, ExcludedPrecondition):
            yield f"Does the attack depend on {ground.circumstance.name}?", ground.circumstance.name
        elif isinstance(ground, ExcludedSetting):
            yield f"How was `{ground.setting.name}` set?", ground.setting.name
