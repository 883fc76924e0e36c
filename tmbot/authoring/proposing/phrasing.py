"""Wording proposals with no LLM, from the weaknesses, names and sentences of the reports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tmbot.authoring.proposing.grouping import Cluster, Promise, Vulnerability, promise_for, symptom_of
from tmbot.authoring.proposing.proposal import Proposal, is_plain
from tmbot.base.text import capitalized, listed, shorten, squeeze
from tmbot.history.dataset import PastReport
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.sidecar.names import slug
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import Scope
from tmbot.text.words import WORD, stem, topic, written_words
from tmbot.triage.builtin.lexicon import Weakness
from tmbot.triage.builtin.parsed_claim import ParsedClaim

_MOST_NAMES, _MOST_SYMPTOMS = 4, 6
_RULE_LENGTH = range(25, 220)
_SUBJECT = r"(?:^|(?<=, ))(?P<subject>[^,;:]{2,80}?) "
_WOULD = r"(?:would|could|might|can|may) (?:(?:wrongly|erroneously|accidentally|incorrectly|in some \w+) )*+"
_END = r"(?P<rest>.+?)(?:, (?:\w+ing|which|so)\b.*|[.;]\s.*|\.?)$"
# What a report says is done wrongly, and the modal that turns it into a rule.
_FAULTS = {
    re.compile(rf"{_SUBJECT}(?:fail(?:s|ed)? to |(?:does |did |{_WOULD})not (?:properly )?){_END}"): "must",
    re.compile(rf"{_SUBJECT}{_WOULD}(?!not |be |lead |cause |result |allow ){_END}"): "must not",
    re.compile(rf"{_SUBJECT}produces (?=invalid |malformed |wrong |incorrect ){_END}"): "must not produce",
}
_ASIDES = re.compile(r" https?://\S+(?: (?=,))?|, in versions? [^,]*,")
_WRONG_IN_ANY_CASE = re.compile(r"(.* the wrong \w+) .*")
_UNFIT_FOR_A_RULE = re.compile(r"(?i)\b(?:this|these|it|they|attacker|versions?|CVE)\b")


def property_for(group: Cluster, model: ThreatModel) -> Proposal | None:
    """None if the reports have nothing in common that can be said as a promise."""
    promise = group.promise or (_of_defence(group.defence) if group.defence else _of_subject(group))
    if not promise:
        return None
    title, text = promise.title, promise.text
    names = _names(group.cases, model) if group.promise else []
    if len(flaws := {case.weakness for case in group.cases}) == 1 and (flaw := flaws.pop()):
        title = f"No {flaw.name}" if title.removeprefix("No ") in flaw.within else title
    shared = [name for name in names if all(name in case.names for case in group.cases)]
    if shared and len(group.cases) > 1:
        title = f"{title} in {shared[0]}"
    elif names:
        text = f"{text} This includes {listed(names, _MOST_NAMES)}."
    return Proposal(
        slug(promise.title),
        text,
        tuple(case.past for case in group.cases),
        title,
        _symptom(group),
        _own_components(group.cases, model),
        promise.category,
    )


def exceptions_for(claim: Claim, misses: Sequence[PastReport]) -> Iterator[Proposal]:
    """Ways to keep the misses open: by a weakness that the claim is not about, or else by their titles."""
    cases, excluded = list(map(Vulnerability, misses)), ParsedClaim.of(claim).weaknesses
    flaws = [case.weakness for case in cases if case.weakness and not case.weakness.vague]
    ways = []
    if len(flaws) == len(cases) and not any(flaw.overlaps(other) for flaw in flaws for other in excluded):
        ways.append(_any_of(flaws))
    titles = dict.fromkeys(f'"{_plain(case.parsed.title.text)}"' for case in cases)
    ways.append(f"a flaw such as {listed(list(titles), len(titles), by='or')}")
    for way in ways:
        for text in (f"This does not apply to {way}.", f"The exception is {way}."):
            yield Proposal(f"exception-{claim.id}", text, tuple(misses), narrows=claim)


def _of_defence(name: str) -> Promise:
    named = name if name.isupper() else f"the {name}"
    text = f"{capitalized(named)} holds on every path: no input or choice of interface gets around it."
    return Promise(f"Enforcement of {named}", text, "integrity")


def _of_subject(group: Cluster) -> Promise | None:
    """A report's own account of the fault, turned round."""
    rules = [rule for case in group.cases for rule in _rules(case)]
    if not rules:
        return None
    said = Counter(word for case in group.cases for word in topic(case.opening))

    def merit(rule: str) -> tuple[bool, float]:
        """The one that is on the subject, and has least that is peculiar to one report."""
        words = topic(rule)
        return not group.subject.isdisjoint(map(stem, written_words(rule))), sum(
            said[word] for word in words
        ) / len(words)

    return Promise(capitalized(_subject(group)), max(rules, key=merit))


def _rules(case: Vulnerability) -> Iterator[str]:
    for sentence in case.opening.split("\n"):
        sentence = _ASIDES.sub("", sentence)
        for pattern, modal in _FAULTS.items():
            if found := pattern.search(sentence):
                rule = f"{found['subject']} {modal} {found['rest']}.".replace(" even when ", " when ")
                rule = _WRONG_IN_ANY_CASE.sub(r"\1.", rule)
                if len(rule) in _RULE_LENGTH and is_plain(rule) and not _UNFIT_FOR_A_RULE.search(rule):
                    yield re.sub(r"^(?:the|an?) ", lambda article: article[0].capitalize(), rule)


def _subject(group: Cluster) -> str:
    """The longest run of words around the subject that most of the titles have."""
    runs: Counter[tuple[str, ...]] = Counter()
    written: dict[tuple[str, ...], str] = {}
    for case in group.cases:
        title = case.parsed.title.text
        found = list(re.finditer(WORD, title))
        for start in range(len(found)):
            for end in range(start + 1, min(start + 8, len(found))):
                stems = tuple(stem(word[0]) for word in found[start : end + 1])
                if group.subject.issubset(stems) and case.names_a_subject(stems[0], stems[-1]):
                    runs[stems] += 1
                    written.setdefault(stems, title[found[start].start() : found[end].end()])
    best = max(
        runs, key=lambda stems: (runs[stems], len(stems) if runs[stems] > 1 else -len(stems)), default=None
    )
    return _plain(written[best] if best else group.cases[0].parsed.title.text)


def _symptom(group: Cluster) -> str:
    if group.defence:
        return f"a bypass of {group.defence if group.defence.isupper() else f'the {group.defence}'}"
    named = [
        weakness
        for case in group.cases
        for weakness in case.parsed.narrowest_weaknesses
        if promise_for(weakness) == group.promise and (weakness is case.weakness or case.is_titled(weakness))
    ]
    return _any_of([weakness for weakness in named if not weakness.vague] or named)


def _any_of(weaknesses: Sequence[Weakness]) -> str:
    commonest = Counter(map(symptom_of, weaknesses)).most_common(_MOST_SYMPTOMS)
    return listed([symptom for symptom, _ in commonest], _MOST_SYMPTOMS, by="or")


def _names(cases: Sequence[Vulnerability], model: ThreatModel) -> list[str]:
    """A name may be of anything, so it must recur or be called a part. The project's own does not count."""
    counts = Counter(name for case in cases for name in case.names)
    parts = {name for case in cases for name in case.parts}
    names = (name for name, count in counts.most_common() if count > 1 or name in parts)
    return [name for name in names if not topic(name) <= topic(model.title)][:_MOST_NAMES]


def _own_components(cases: Sequence[Vulnerability], model: ThreatModel) -> tuple[str, ...]:
    """Those of the model's that the reports name, unless one of them names none."""
    in_scope = [one.name for one in model.once(ProseIndex).components if one.scope is Scope.IN]
    shared = Counter(word for name in in_scope for word in topic(name))
    telling = {name: {word for word in topic(name) if shared[word] == 1} for name in in_scope}
    named = [[name for name in in_scope if telling[name] & topic(case.opening)] for case in cases]
    return tuple(name for name in in_scope if all(named) and any(name in each for each in named))


def _plain(title: str) -> str:
    return shorten(squeeze(re.sub(r"https?://\S+|[^\w ,./'-]|(?<!\w)_+|_+(?!\w)", " ", title)), 90).rstrip(
        "."
    )
