"""The grounds on which a claim can close a report: a weakness, a precondition, a place, a setting, an input.

Each ground looks for one thing that the report affirms, and gives the evidence or nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Protocol

from tmbot.text.phrases import Meaning, Mention, Sentence
from tmbot.triage.builtin.lexicon import (
    CODE_EXECUTION,
    DEFAULT_SETUP,
    DENIAL_OF_SERVICE,
    HOSTILE_DATA,
    HOSTILE_PEER,
    Circumstance,
    TurnOfPhrase,
    Weakness,
    lexicon,
)
from tmbot.triage.builtin.names import Setting, identifiers_in, is_source_file, is_under, settings_in
from tmbot.triage.builtin.negation import (
    is_in_passing,
    is_negated,
    is_requirement,
    is_taken_back,
    is_unqualified,
)
from tmbot.triage.builtin.parsed_report import ParsedReport

_LEAD_IN = 4  # how many words before a name may say what is done with it
_MOST_MENTIONS = 5  # a report that depends on a thing says so early
_ARTICLES = Sentence.of("the a an").words
_PREDICATES = Sentence.of(": is has does allows lets accepts").words
_STRICT_REACH = 6  # a negator this many words before a weakness keeps it from closing
_CONVENTIONAL_DEPTH = 2  # `docs/examples/` holds examples; `src/org/example/` does not


class Ground(Protocol):
    def evidence(self, report: ParsedReport) -> str | None: ...


@dataclass(frozen=True)
class ExcludedWeakness:
    """The report names the weakness and nothing but its usual consequences, one of these in its title."""

    weakness: Weakness
    scope: frozenset[str]

    def evidence(self, report: ParsedReport) -> str | None:
        own = [mention for weakness, mention in report.weaknesses.items() if weakness.is_a(self.weakness)]
        if not own or not self.scope <= report.words or self.weakness.unless & report.topics:
            return None
        covered = self.weakness.causes.union(*(mention.meaning.within for mention in own))
        covered -= {CODE_EXECUTION}  # whether a disclaimer was meant to cover that is for a person to say
        others = (weakness for weakness in report.weaknesses if not weakness.is_a(self.weakness))
        if report.defeats_a_defence or any(weakness.name not in covered for weakness in others):
            return None
        is_titled = any(mention.sentence is report.title for mention in report.weaknesses.values())
        if (
            not is_titled
            or is_negated(own[0], _STRICT_REACH)
            or not report.is_usable_evidence(own[0].sentence)
        ):
            return None
        return f"The claim excludes {self.weakness.name}, and the report names nothing worse: {own[0].quote}."


@dataclass(frozen=True)
class ExcludedPrecondition:
    """The report says that the attack depends on the circumstance."""

    circumstance: Circumstance
    scope: frozenset[str]

    def evidence(self, report: ParsedReport) -> str | None:
        mentions = report.affirmations(self.circumstance)
        if not mentions or not self.scope <= report.words or self.circumstance.unless & report.topics:
            return None
        for mention in mentions[:_MOST_MENTIONS]:
            if is_requirement(mention):
                return _excludes(f"what depends on {self.circumstance.name}", mention)
        return None


@dataclass(frozen=True)
class ExcludedPlace:
    """Every source file that the report names is in the place, and the report puts the fault there."""

    folders: tuple[str, ...] = ()  # that the claim names
    kind: Circumstance | None = None  # or the kind of code that it names
    excepted: tuple[str, ...] = ()

    def evidence(self, report: ParsedReport) -> str | None:
        titled = next(filter(_is_whole_setting, self._in_title(report)), None)
        inside = [path for path in report.paths if self.holds(path)]
        if not (inside or titled) or self._names_other_code(report, inside):
            return None
        if lexicon().cues(report.title, TurnOfPhrase.PASSING, TurnOfPhrase.DISCOVERY, TurnOfPhrase.CAUSE):
            return None
        if self.kind and titled:
            return _excludes(self.kind.name, titled)
        for path in filter(_could_be_code, inside[:_MOST_MENTIONS]):
            mention = _stated(path, report, unless=TurnOfPhrase.MEANS)
            if mention and (_is_in_title(path, report) or _is_only_place(mention, report)):
                return _excludes(f"the folder of {path}", mention)
        return None

    def _in_title(self, report: ParsedReport) -> list[Mention[Circumstance]]:
        mentions = report.affirmations(self.kind) if self.kind else []
        return [mention for mention in mentions if mention.sentence is report.title]

    def holds(self, path: str) -> bool:
        top = path.lower().split("/")[:-1][:_CONVENTIONAL_DEPTH]
        by_convention = self.kind is not None and not self.kind.folders.isdisjoint(top)
        return by_convention or any(is_under(path, folder) for folder in self.folders)

    def _names_other_code(self, report: ParsedReport, inside: list[str]) -> bool:
        known = {*inside, *(PurePosixPath(path).name for path in inside)}
        return any(
            (path not in known and is_source_file(path))
            or any(is_under(path, kept) for kept in self.excepted)
            for path in report.paths
        )


@dataclass(frozen=True)
class ExcludedComponent:
    """The title says that the fault is in the component, by its full name and no longer one."""

    name: Sentence

    def evidence(self, report: ParsedReport) -> str | None:
        for mention in _mentions(self.name, report.title):
            before = report.title.words[max(0, mention.start - 2) : mention.start]
            before = tuple(word for word in before if word not in _ARTICLES)
            after = report.title.words[mention.end : mention.end + 1]
            is_place = before[-1:] == ("in",) and not lexicon().distinctive_stems(after)
            is_subject = not before and not set(after).isdisjoint(_PREDICATES)
            is_meant = not is_negated(mention) and not is_in_passing(mention)
            if (is_place or is_subject) and is_meant and report.is_usable_evidence(report.title):
                return _excludes(self.name.text.strip("`. "), mention)
        return None


@dataclass(frozen=True)
class ExcludedSetting:
    setting: Setting

    def evidence(self, report: ParsedReport) -> str | None:
        name = Sentence.of(self.setting.name)
        naming = [mention for sentence in report.sentences for mention in _mentions(name, sentence)]
        if not naming or DEFAULT_SETUP in report.topics or any(map(is_taken_back, naming)):
            return None
        stated = {
            setting: sentence
            for sentence in reversed(dict.fromkeys(mention.sentence for mention in naming))
            for setting in settings_in(sentence.text)
            if setting.name == self.setting.name
        }
        if list(stated) != [self.setting]:  # it does not say which value, or says that others do too
            return None
        sentence = stated[self.setting]
        mention = next(_mentions(name, sentence))
        is_needed = lexicon().cues(sentence, TurnOfPhrase.REQUIREMENT) and is_unqualified(mention)
        if not is_needed or not report.is_usable_evidence(sentence):
            return None
        return _excludes(f"what depends on {self.setting.name} being {self.setting.value}", mention)


@dataclass(frozen=True)
class TrustedOperand:
    """The report has somebody choose an input that the claim trusts, and nothing else hostile."""

    name: str
    entry_points: frozenset[str]  # one must be named too, if the operand's name is an everyday word

    def evidence(self, report: ParsedReport) -> str | None:
        if self.entry_points and self.entry_points.isdisjoint(report.words):
            return None
        mention = _stated(self.name, report, after=TurnOfPhrase.CONTROL)
        if not mention or not is_unqualified(mention) or {HOSTILE_PEER, HOSTILE_DATA} & report.topics:
            return None
        return _excludes(f"what depends on control of {self.name}", mention)


def _excludes(what: str, mention: Mention[Meaning]) -> str:
    return f"The claim excludes {what}, and the report says {mention.quote}."


def _stated(
    name: str, report: ParsedReport, *, after: TurnOfPhrase | None = None, unless: TurnOfPhrase | None = None
) -> Mention[str] | None:
    """The first time that the report says the name, if that is in earnest and the words before it fit."""
    written = Sentence.of(name)
    for sentence in report.sentences:
        if mention := next(_mentions(written, sentence), None):
            before = Sentence("", sentence.words[max(0, mention.start - 2 * _LEAD_IN) : mention.start])
            cues = lexicon().cues(before, *TurnOfPhrase)
            near = {cue.meaning for cue in cues if len(before.words) - cue.end < _LEAD_IN}
            governing = {
                cue.meaning for cue in cues if not lexicon().distinctive_stems(before.words[cue.end :])
            }
            if unless in near or is_taken_back(mention) or is_in_passing(mention):
                return None
            if (after is None or after in governing) and report.is_usable_evidence(sentence):
                return mention
    return None


def _mentions(name: Sentence, sentence: Sentence) -> Iterator[Mention[str]]:
    length = len(name.words)
    for start, word in enumerate(sentence.words):
        if length and word == name.words[0] and sentence.words[start : start + length] == name.words:
            yield Mention(name.text, sentence, tuple(range(start, start + length)))


def _is_whole_setting(mention: Mention[Circumstance]) -> bool:
    """Not in "overflow in decoding with test server", where the fault is in something else."""
    return lexicon().words.narrowers.isdisjoint(mention.skipped) and not is_in_passing(mention)


def _could_be_code(path: str) -> bool:
    """A data file in an excluded folder is the input of an attack on code elsewhere."""
    return is_source_file(path) or not PurePosixPath(path).suffix


def _is_only_place(path: Mention[str], report: ParsedReport) -> bool:
    """The report says "a flaw in PATH", and points nowhere else. A crash there may start elsewhere."""
    sentence = path.sentence
    flaws = (flaw for flaw in report.weaknesses.values() if flaw.sentence is sentence)
    located = (
        sentence.words[flaw.end : path.start]
        for flaw in flaws
        if not flaw.meaning.vague and DENIAL_OF_SERVICE not in flaw.meaning.within
    )
    others = [each for each in report.sentences if each is not sentence]
    return (
        any(between[:1] == ("in",) and len(between) <= _LEAD_IN for between in located)
        and path.end == len(sentence.words)
        and report.title_subject.issubset(sentence.words)
        and not any(identifiers_in(each.text) or lexicon().cues(each, TurnOfPhrase.CAUSE) for each in others)
    )


def _is_in_title(path: str, report: ParsedReport) -> bool:
    top = Sentence.of(" ".join(PurePosixPath(path).parent.parts[:_CONVENTIONAL_DEPTH])).words
    return report.has_title and not set(top).isdisjoint(report.title.words)
