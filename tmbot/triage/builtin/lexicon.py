"""The files in `vocabulary/`, ready to use. They are read once, and only when a report is."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Any

from tmbot.text.phrases import Meaning, Mention, Phrasebook, Sentence
from tmbot.text.words import CONTRASTS, NEGATIONS, STOP_WORDS, content_words, is_number, stem

# The entries that the code knows by name.
DEFAULT_SETUP, HOSTILE_PEER, HOSTILE_DATA = "default setup", "hostile peer", "hostile data"
UNPRIVILEGED_ATTACKER = "unprivileged attacker"
CODE_EXECUTION, DENIAL_OF_SERVICE = "code execution", "denial of service"

NEGATORS = frozenset(map(stem, NEGATIONS | CONTRASTS))

_Entries = Mapping[str, Mapping[str, Any]]


class TurnOfPhrase(StrEnum):
    """What a turn of phrase signals; `wording.toml` explains each."""

    EXCEPTION = "exception"
    STILL_COUNTS = "still_counts"
    NOT_PROMISED = "not_promised"
    OPT_IN = "opt_in"
    CONDITION = "condition"
    ARGUMENT = "argument"
    RETRACTION = "retraction"
    ASIDE = "aside"
    REQUIREMENT = "requirement"
    DEFEAT = "defeat"
    MEANS = "means"
    CONTROL = "control"
    OUTCOME = "outcome"
    SWITCHED_OFF = "switched_off"
    TRUSTS_CALLER = "trusts_caller"
    DISCOVERY = "discovery"
    CONTRAST = "contrast"
    PASSING = "passing"
    CAUSE = "cause"


@dataclass(frozen=True, eq=False)
class Weakness:
    name: str
    within: frozenset[str]  # every wider class, however far up
    causes: frozenset[str]  # its own consequences and those of the wider classes
    unless: frozenset[str]
    vague: bool
    can_close: bool

    def is_a(self, other: "Weakness") -> bool:
        return other is self or other.name in self.within

    def overlaps(self, other: "Weakness") -> bool:
        return self.is_a(other) or other.is_a(self)


@dataclass(frozen=True, eq=False)
class Circumstance:
    name: str
    unless: frozenset[str]
    folders: frozenset[str]


@dataclass(frozen=True)
class WordLists:
    defences: frozenset[str]
    breaks: frozenset[str]
    openers: frozenset[str]
    of_the_attack: frozenset[str]
    deflectors: frozenset[str]
    separators: frozenset[str]
    narrowers: frozenset[str]
    locators: frozenset[str]
    unsafe_settings: frozenset[str]
    filler: frozenset[str]


class Lexicon:
    def __init__(self, wording: _Entries, weaknesses: _Entries, circumstances: _Entries) -> None:
        groups = wording["groups"]
        classes = {name: _weakness(name, weaknesses) for name in weaknesses}
        settings = {
            name: Circumstance(
                name, frozenset(entry.get("unless", ())), frozenset(entry.get("folders", "").split())
            )
            for name, entry in circumstances.items()
        }
        self.kinds_of_code = [each for each in settings.values() if each.folders]
        numbers = [
            (f"cwe {number}", classes[name]) for name in classes for number in weaknesses[name].get("cwe", ())
        ]
        self.words = WordLists(
            **{name: frozenset(map(stem, text.split())) for name, text in wording["words"].items()}
        )
        self.weaknesses_in_reports = Phrasebook([*_phrases(weaknesses, classes, "says"), *numbers], groups)
        self.weaknesses_in_models = Phrasebook(
            [*_phrases(weaknesses, classes, "says", "in_models"), *numbers], groups
        )
        self.circumstances_in_reports = Phrasebook(_phrases(circumstances, settings, "says"), groups)
        self.circumstances_in_models = Phrasebook(_phrases(circumstances, settings, "in_models"), groups)
        self.switches = {word: state for state, text in wording["switches"].items() for word in text.split()}
        self.hints = Phrasebook(_phrases(circumstances, settings, "hints"), groups)
        self.actors = Phrasebook(_phrases(circumstances, settings, "actors"), groups)
        self._cues = Phrasebook(
            ((phrase, cue) for cue in TurnOfPhrase for phrase in wording["cues"][cue]), groups
        )
        self._empty_words = self.words.filler | frozenset(map(stem, STOP_WORDS))

    def cues(self, sentence: Sentence, *wanted: TurnOfPhrase) -> list[Mention[TurnOfPhrase]]:
        return [mention for mention in self._cues.find(sentence) if mention.meaning in wanted]

    def distinctive_stems(self, stems: Iterable[str]) -> frozenset[str]:
        """Those of the stems that could tell one component or case from another."""
        return frozenset(
            word for word in set(stems) - self._empty_words if len(word) > 1 and not is_number(word)
        )

    def words_outside(self, sentence: Sentence, mentions: Iterable[Mention[Meaning]]) -> frozenset[str]:
        taken = {position for mention in mentions for position in mention.positions}
        return self.distinctive_stems(
            word for position, word in enumerate(sentence.words) if position not in taken
        )

    def distinctive_words(self, text: str) -> frozenset[str]:
        return self.distinctive_stems(map(stem, content_words(text)))


@cache
def lexicon() -> Lexicon:
    return Lexicon(*map(vocabulary_file, ("wording", "weaknesses", "circumstances")))


def vocabulary_file(name: str) -> _Entries:
    return tomllib.loads((files(__package__) / "vocabulary" / f"{name}.toml").read_text(encoding="utf-8"))


def _weakness(name: str, entries: _Entries) -> Weakness:
    entry, within = entries[name], _wider(name, entries)
    causes = {cause for source in (name, *within) for cause in entries[source].get("causes", ())}
    vague = entry.get("vague", False)
    return Weakness(
        name,
        within,
        causes=frozenset(causes),
        unless=frozenset(entry.get("unless", ())),
        vague=vague,
        can_close=entry.get("closes", not vague),
    )


def _wider(name: str, entries: _Entries) -> frozenset[str]:
    parents = entries[name].get("within", ())
    return frozenset(parents).union(*(_wider(parent, entries) for parent in parents))


def _phrases(entries: _Entries, meanings: Mapping[str, Meaning], *keys: str) -> Iterator[tuple[str, Meaning]]:
    for name, entry in entries.items():
        for key in keys:
            yield from ((phrase, meanings[name]) for phrase in entry.get(key, ()))
