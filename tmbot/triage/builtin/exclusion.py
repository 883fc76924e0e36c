"""What a closing claim excludes, and whether a report falls under it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tmbot.model.fields import field
from tmbot.model.vocabulary import Disposition
from tmbot.text.phrases import Mention, Sentence
from tmbot.text.words import content_words, stem
from tmbot.triage.builtin import grounds
from tmbot.triage.builtin.lexicon import NEGATORS, Circumstance, TurnOfPhrase, Weakness, lexicon
from tmbot.triage.builtin.names import Setting, as_switch, identifiers_in, paths_in, settings_in
from tmbot.triage.builtin.negation import is_negated
from tmbot.triage.builtin.parsed_claim import LONGEST, ParsedClaim
from tmbot.triage.builtin.parsed_report import ParsedReport

_SHORT_EXCEPTION = 4  # words; one of them is then enough to bring a report under it
_LONGEST_ITEM = 12  # words on either side of a phrase that can narrow it
_COMPONENT_WORDS = range(2, 5)
_PARAMETERS = re.compile(r"\([^()]*\)")
_CODE_SPAN = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Exclusion:
    claim: ParsedClaim
    grounds: tuple[grounds.Ground, ...]

    @classmethod
    def of(cls, claim: ParsedClaim) -> "Exclusion":
        if len(claim.raw.text) > LONGEST:  # its exceptions may not have been read
            return cls(claim, ())
        finders = (_places, _preconditions, _settings, _operands, _weaknesses, _components)
        return cls(claim, tuple(dict.fromkeys(ground for find in finders for ground in find(claim))))

    def evidence(self, report: ParsedReport, promised: Collection[Weakness]) -> str | None:
        """Why the claim closes the report, if it does.

        Where a property that backs the report promises what this disclaims, a person must say which governs.
        A disclaimer of one case of a wider promise is no such conflict.
        """
        for ground in self.grounds:
            if (evidence := ground.evidence(report)) and not _is_contradicted(ground, promised):
                return None if self._is_excepted(report) or not self._meets_row(report) else evidence
        return None

    def _is_excepted(self, report: ParsedReport) -> bool:
        claim = self.claim
        excepted = claim.excepted_weaknesses - {mention.meaning for mention in claim.headline}
        return (
            any(weakness.is_a(other) for weakness in report.weaknesses for other in excepted)
            or any(each.name in report.topics for each in claim.excepted_circumstances)
            or any(len(each & report.words) > (len(each) > _SHORT_EXCEPTION) for each in claim.excepted_words)
        )

    def _meets_row(self, report: ParsedReport) -> bool:
        """A claim that lists components needs one of them; a known non-finding needs its conditions too."""
        raw = self.claim.raw
        if raw.disposition not in (Disposition.KNOWN_NON_FINDING, Disposition.PROPERTY_DISCLAIMED):
            return True
        components = self.claim.listed_components
        if components and components.isdisjoint(report.words):
            return False
        conditions = Sentence.of(field(raw.fields, "condition") or "")
        return raw.disposition is not Disposition.KNOWN_NON_FINDING or _meets(conditions, report)


def _is_contradicted(ground: grounds.Ground, promised: Collection[Weakness]) -> bool:
    return isinstance(ground, grounds.ExcludedWeakness) and any(
        each.is_a(ground.weakness) for each in promised
    )


def _meets(conditions: Sentence, report: ParsedReport) -> bool:
    """The report has half of their words, and denies what they deny."""
    lists, wanted = lexicon().words, lexicon().distinctive_stems(conditions.words)
    if 2 * len(wanted & report.words) < len(wanted):
        return False
    affirmed = _until(conditions.words, NEGATORS)
    denied = lexicon().distinctive_stems(_until(conditions.words[len(affirmed) :], lists.separators))
    return not denied or not NEGATORS.isdisjoint(report.sentence_with(denied).words)


def _weaknesses(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    """The head must name the attack. "No authentication" does not excuse a flaw in the one that there is."""
    if _is_row_of_settings(claim):
        return
    attacks = {mention.meaning for mention in lexicon().weaknesses_in_reports.find(claim.head)}
    for mention in claim.headline:
        if mention.meaning.can_close and mention.meaning in attacks and not claim.circumstances_in_head:
            scope = claim.scope | _conditions(claim.subject)
            yield grounds.ExcludedWeakness(mention.meaning, scope)


def _conditions(subject: Sentence) -> frozenset[str]:
    """In "Script injection: when raw HTML is on", the words after "when"."""
    start = min(
        (cue.end for cue in lexicon().cues(subject, TurnOfPhrase.CONDITION)), default=len(subject.words)
    )
    return lexicon().distinctive_stems(subject.words[start:])


def _preconditions(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    for mention in _excluded_circumstances(claim):
        if not mention.meaning.folders:
            yield grounds.ExcludedPrecondition(mention.meaning, _narrowing(mention, claim))


def _places(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    if any(each.words[0] == "in" and not paths_in(each.text) for each in claim.exceptions):
        return  # it is in scope for some purposes, and a path does not show which
    folders = tuple(path for path in paths_in(claim.subject.text) if path.endswith("/"))
    others = (path for path in paths_in(claim.raw.text) if path not in folders)
    excepted = tuple(path for path in others if "/" in path)
    if folders and claim.raw.disposition is Disposition.UNSUPPORTED_COMPONENT and not claim.headline:
        yield grounds.ExcludedPlace(folders, excepted=excepted)
    for mention in _excluded_circumstances(claim):
        if mention.meaning.folders and not _narrowing(mention, claim):
            yield grounds.ExcludedPlace(kind=mention.meaning, excepted=excepted)


def _components(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    """A component is a short name with nothing else to it: "The LDAP connector is out of scope"."""
    if claim.raw.disposition is Disposition.UNSUPPORTED_COMPONENT and not claim.headline:
        places = [position for position, word in enumerate(claim.head.words) if word in claim.scope]
        if len(places) in _COMPONENT_WORDS and places[-1] - places[0] < len(places) and claim.names:
            yield grounds.ExcludedComponent(claim.head.part(places[0], places[-1] + 1))


def _settings(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    if claim.raw.disposition is not Disposition.NON_DEFAULT_BUILD:
        return
    stated = settings_in(claim.subject.text)
    if not _is_row_of_settings(claim):
        yield from map(grounds.ExcludedSetting, stated)
        return
    # A table of flags does not say which way is unsafe: turning on `require_tls` must not close a report.
    yield from (grounds.ExcludedSetting(each) for each in stated if _sounds_unsafe(each))
    if as_switch((field(claim.raw.fields, "^ default") or "").strip("`*. ")) == "off":
        for name in identifiers_in(claim.subject.text):
            if _sounds_unsafe(Setting(name, "on")):
                yield grounds.ExcludedSetting(Setting(name.lstrip("-").lower(), "on"))


def _is_row_of_settings(claim: ParsedClaim) -> bool:
    return field(claim.raw.fields, "^ default") is not None


def _sounds_unsafe(setting: Setting) -> bool:
    said = map(stem, content_words(f"{setting.name} {setting.value}"))
    return setting.value == "off" or not lexicon().words.unsafe_settings.isdisjoint(said)


def _operands(claim: ParsedClaim) -> Iterator[grounds.Ground]:
    if claim.raw.disposition is Disposition.TRUSTED_INPUT:
        operand = field(claim.raw.fields, "operand, parameter, input, field") or ""
        signatures = field(claim.raw.fields, "entry, function") or ""
        entry_points = lexicon().distinctive_stems(Sentence.of(_PARAMETERS.sub(" ", signatures)).words)
        for name in _CODE_SPAN.findall(operand):
            if identifiers_in(name):
                yield grounds.TrustedOperand(name, frozenset())
            elif entry_points:
                yield grounds.TrustedOperand(name, entry_points)


def _excluded_circumstances(claim: ParsedClaim) -> list[Mention[Circumstance]]:
    """What follows the head cannot widen it, and after a head that names a weakness it only explains."""
    in_head = {mention.meaning for mention in claim.circumstances_in_head}
    later = [mention for mention in claim.circumstances if mention.meaning not in in_head]
    named = claim.circumstances_in_head + ([] if claim.headline else later)
    return [mention for mention in named if not is_negated(mention, 1)]


def _narrowing(mention: Mention[Circumstance], claim: ParsedClaim) -> frozenset[str]:
    """Words that a report needs too: the rest of the phrase's item in a list, and what narrows the list."""
    lists, sentence = lexicon().words, mention.sentence
    if claim.headline:
        return lexicon().words_outside(sentence, [mention])
    before = _until(
        sentence.words[max(0, mention.start - _LONGEST_ITEM) : mention.start][::-1], lists.separators
    )
    after = _until(sentence.words[mention.end : mention.end + _LONGEST_ITEM], lists.breaks - {","})
    item = _until(after, lists.separators | lists.narrowers)
    shared = after[len(_until(after, lists.narrowers)) :] if mention in claim.circumstances_in_head else ()
    alike = (
        other
        for other in claim.circumstances
        if other.meaning is mention.meaning or other.sentence == sentence
    )
    taken = {other.sentence.words[position] for other in alike for position in other.positions}
    return lexicon().distinctive_stems((*before, *item, *shared)) - taken


def _until(stems: tuple[str, ...], stops: frozenset[str]) -> tuple[str, ...]:
    return stems[: next((position for position, word in enumerate(stems) if word in stops), None)]
