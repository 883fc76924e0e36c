"""Sorting vulnerabilities by weakness and component, so that one property can answer for many."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from tmbot.history.dataset import PastReport
from tmbot.history.replay import blinded
from tmbot.text.phrases import Sentence
from tmbot.text.words import STOP_WORDS, stem, word_set
from tmbot.triage.builtin.lexicon import Weakness, lexicon
from tmbot.triage.builtin.parsed_report import ParsedReport

_FEWEST = 2  # reports, for a subject that the vocabulary lacks: one shows no pattern
_OPENING = 3  # sentences, the title among them
_DEFENCE = re.compile(
    r"\b(?:bypass|circumvent|evad)(?:e|es|ed|ing|s)? (?:the|its|an?) (?:experimental )?([\w-]+ [\w-]+)"
    r"|\b(?:bypass|circumvent)e?s ([\w-]+ [\w-]+)|^([\w-]+) bypass",
    re.IGNORECASE,
)
_NAMED_PART = re.compile(r"\b([A-Za-z]+(?:[-_]\w+)+|[A-Z]{2}\w+) ((?i:plugin|module|extension|connector))\b")
_NAME = re.compile(
    r"(?<![\w./-])(?:[A-Z][A-Z\d]+(?:/\d)?|[A-Za-z]+[a-z][A-Z]\w*|[a-z]+[_.]\w{4,})(?![\w.-]\w)\b"
)
_CAUSED_BY = re.compile(r" (?:due to|because of|caused by) ")
_EVERYWHERE = word_set("API CVE HTTP HTTPS ID IP SSL TLS URI URL")  # so they single nothing out
# They say that something is wrong, and not what.
_BLAME = frozenset(
    map(
        stem,
        word_set("wrong wrongly bad improper improperly incorrect due missing again still too more"),
    )
)


class Promise(NamedTuple):
    title: str
    text: str
    category: str = ""


@dataclass(frozen=True, eq=False)
class Vulnerability:
    """A vulnerability, as far as its words tell."""

    past: PastReport

    @cached_property
    def parsed(self) -> ParsedReport:
        return ParsedReport(blinded(self.past), lambda _: False)

    @cached_property
    def weakness(self) -> Weakness | None:
        """The flaw, before its outcome; and of those, the one that it names first."""
        found = self.parsed.narrowest_weaknesses
        return min(found, key=lambda each: (each.vague, not self.is_titled(each)), default=None)

    def is_titled(self, weakness: Weakness) -> bool:
        return self.parsed.weaknesses[weakness].sentence == self.parsed.title

    @cached_property
    def opening(self) -> str:
        return "\n".join(sentence.text for sentence in self.parsed.sentences[:_OPENING])

    @cached_property
    def defence(self) -> str:
        """What it gets past, if that has a name of its own."""
        for found in _DEFENCE.finditer(self.opening):
            name = next(filter(None, found.groups()))
            said = Sentence.of(name)
            is_named = name.isupper() if found[3] else STOP_WORDS.isdisjoint(name.lower().split())
            if is_named and not lexicon().weaknesses_in_reports.find(said):
                return name if name.isupper() else name.lower()
        return ""

    @cached_property
    def parts(self) -> list[str]:
        """What its title calls a plugin, a module or the like."""
        named = _NAMED_PART.findall(self.parsed.title.text)
        return [
            f"`{name.lower()}`" if "-" in name else f"the {_as_written(name)} {part.lower()}"
            for name, part in named
        ]

    @cached_property
    def names(self) -> list[str]:
        """Those, and whatever else in its title is spelled as a name is."""
        names = (
            name
            for name in _NAME.findall(_NAMED_PART.sub("", self.parsed.title.text))
            if name not in _EVERYWHERE
        )
        kept = (name for name in names if not lexicon().weaknesses_in_models.find(Sentence.of(name)))
        return list(dict.fromkeys([*self.parts, *map(_as_written, kept)]))

    @cached_property
    def pairs(self) -> frozenset[frozenset[str]]:
        """Each two neighbouring words of its title that could name its cause, or else its subject."""
        cause = Sentence.of(_CAUSED_BY.split(self.parsed.title.text)[-1])
        return frozenset(map(frozenset, pairwise(filter(self.names_a_subject, cause.words))))

    def names_a_subject(self, *stems: str) -> bool:
        return (self.parsed.title_subject - _BLAME).issuperset(stems)


class Cluster(NamedTuple):
    cases: Sequence[Vulnerability]
    promise: Promise | None = None  # they share a family of weaknesses,
    defence: str = ""  # or get past one defence,
    subject: frozenset[str] = frozenset()  # or have these stems in their titles


def group(reports: Iterable[PastReport]) -> list[Cluster]:
    """Largest first. A report that is like no other, and names no weakness, is in none."""
    left = list(map(Vulnerability, reports))
    groups = []

    def take(is_member: Callable[[Vulnerability], bool]) -> list[Vulnerability]:
        members = list(filter(is_member, left))
        left[:] = [case for case in left if case not in members]
        return members

    for defence in dict.fromkeys(case.defence for case in left if case.defence):
        names_it = _mentioning(defence)
        if sum(map(names_it, left)) >= _FEWEST:
            groups.append(Cluster(take(names_it), defence=defence))
    families = defaultdict(list)
    for case in take(lambda case: case.weakness is not None):
        if case.weakness:
            families[promise_for(case.weakness)].append(case)
    groups += [Cluster(cases, promise) for promise, cases in families.items()]
    while subject := _commonest_subject(left):
        groups.append(Cluster(take(_about(subject)), subject=subject))
    return sorted(groups, key=lambda each: -len(each.cases))


def promise_for(weakness: Weakness) -> Promise:
    promises = _promises()
    wider = (name for name in promises if name in weakness.within)  # the file has narrower ones first
    name = weakness.name if weakness.name in promises else next(wider, "")
    return promises.get(name) or Promise(
        f"No {weakness.name}", f"Nothing that an untrusted party sends or does leads to {weakness.name}."
    )


def symptom_of(weakness: Weakness) -> str:
    return str(_vocabulary()["symptoms"].get(weakness.name, weakness.name))


def _as_written(name: str) -> str:
    return f"`{name}`" if "_" in name or "." in name else name


def _mentioning(defence: str) -> Callable[[Vulnerability], bool]:
    pattern = re.compile(rf"\b{re.escape(defence)}\b", re.IGNORECASE)
    return lambda case: bool(pattern.search(" ".join(case.opening.split())))


def _about(subject: frozenset[str]) -> Callable[[Vulnerability], bool]:
    return lambda case: any(subject.issubset(each.words) for each in case.parsed.sentences[:_OPENING])


def _commonest_subject(cases: Sequence[Vulnerability]) -> frozenset[str]:
    counts = Counter(pair for case in cases for pair in case.pairs)
    shared = (pair for pair, count in counts.items() if count >= _FEWEST and len(pair) > 1)
    return min(shared, key=lambda pair: (-counts[pair], sorted(pair)), default=frozenset())


@cache
def _vocabulary() -> Mapping[str, Any]:
    return tomllib.loads((files(__package__) / "promises.toml").read_text(encoding="utf-8"))


@cache
def _promises() -> dict[str, Promise]:
    """By the weakness that each covers."""
    return {
        name: Promise(title, entry["text"], entry["kind"])
        for title, entry in _vocabulary()["promises"].items()
        for name in entry["covers"]
    }
