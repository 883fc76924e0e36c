"""What a closing claim excludes, and whether a report falls under it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tmbot.model.fields import field
from tmbot.model.vocabulary import Disposition
from tmbot.triage.builtin import grounds
from tmbot.triage.builtin.account import Account
from tmbot.triage.builtin.clause import LONGEST, Clause
from tmbot.triage.builtin.lexicon import Circumstance, Cue, Weakness, lexicon
from tmbot.triage.builtin.names import Setting, as_switch, identifiers_in, paths_in, settings_in
from tmbot.triage.builtin.phrases import Mention
from tmbot.triage.builtin.sentences import Sentence, stem
from tmbot.triage.ranking import words

_SHORT_EXCEPTION = 4  # words; one of them is then enough to bring a report under it
_LONGEST_ITEM = 12  # words on either side of a phrase that can narrow it
_COMPONENT_WORDS = range(2, 5)
_PARAMETERS = re.compile(r"\([^()]*\)")
_CODE_SPAN = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Exclusion:
    clause: Clause
    grounds: tuple[grounds.Ground, ...]

    @classmethod
    def of(cls, clause: Clause) -> "Exclusion":
        if len(clause.claim.text) > LONGEST:  # its exceptions may not have been read
            return cls(clause, ())
        finders = (_places, _preconditions, _settings, _operands, _weaknesses, _components)
        return cls(clause, tuple(dict.fromkeys(ground for find in finders for ground in find(clause))))

    def evidence(self, account: Account, promised: Collection[Weakness]) -> str | None:
        """Why the claim closes the report, if it does.

        Where a property that backs the report promises what this disclaims, a person must say which governs.
        A disclaimer of one case of a wider promise is no such conflict.
        """
        for ground in self.grounds:
            if (evidence := ground.evidence(account)) and not _is_contradicted(ground, promised):
                return None if self._is_excepted(account) or not self._meets_row(account) else evidence
        return None

    def _is_excepted(self, account: Account) -> bool:
        clause = self.clause
        excepted = clause.excepted_weaknesses - {mention.meaning for mention in clause.headline}
        return (
            any(weakness.is_a(other) for weakness in account.weaknesses for other in excepted)
            or any(each.name in account.topics for each in clause.excepted_circumstances)
            or any(
                len(each & account.words) > (len(each) > _SHORT_EXCEPTION) for each in clause.excepted_words
            )
        )

    def _meets_row(self, account: Account) -> bool:
        """A claim that lists components needs one of them; a known non-finding needs its conditions too."""
        claim = self.clause.claim
        if claim.disposition not in (Disposition.KNOWN_NON_FINDING, Disposition.PROPERTY_DISCLAIMED):
            return True
        components = self.clause.listed_components
        if components and components.isdisjoint(account.words):
            return False
        conditions = Sentence.of(field(claim.fields, "condition") or "")
        return claim.disposition is not Disposition.KNOWN_NON_FINDING or _meets(conditions, account)


def _is_contradicted(ground: grounds.Ground, promised: Collection[Weakness]) -> bool:
    return isinstance(ground, grounds.ExcludedWeakness) and any(
        each.is_a(ground.weakness) for each in promised
    )


def _meets(conditions: Sentence, account: Account) -> bool:
    """The report has half of their words, and denies what they deny."""
    lists, wanted = lexicon().words, lexicon().telling(conditions.words)
    if 2 * len(wanted & account.words) < len(wanted):
        return False
    affirmed = _until(conditions.words, lists.negators)
    denied = lexicon().telling(_until(conditions.words[len(affirmed) :], lists.separators))
    return not denied or not lists.negators.isdisjoint(account.sentence_with(denied).words)


def _weaknesses(clause: Clause) -> Iterator[grounds.Ground]:
    """The head must name the attack. "No authentication" does not excuse a flaw in the one that there is."""
    if _is_row_of_settings(clause):
        return
    attacks = {mention.meaning for mention in lexicon().weaknesses_in_reports.find(clause.head)}
    for mention in clause.headline:
        if mention.meaning.can_close and mention.meaning in attacks and not clause.circumstances_in_head:
            scope = clause.scope | _conditions(clause.subject)
            yield grounds.ExcludedWeakness(mention.meaning, scope, clause.is_hedged)


def _conditions(subject: Sentence) -> frozenset[str]:
    """In "Script injection: when raw HTML is on", the words after "when"."""
    start = min((cue.end for cue in lexicon().cues(subject, Cue.CONDITION)), default=len(subject.words))
    return lexicon().telling(subject.words[start:])


def _preconditions(clause: Clause) -> Iterator[grounds.Ground]:
    for mention in _excluded_circumstances(clause):
        if not mention.meaning.folders:
            yield grounds.ExcludedPrecondition(mention.meaning, _narrowing(mention, clause), clause.is_hedged)


def _places(clause: Clause) -> Iterator[grounds.Ground]:
    if any(each.words[0] == "in" and not paths_in(each.text) for each in clause.exceptions):
        return  # it is in scope for some purposes, and a path does not show which
    folders = tuple(path for path in paths_in(clause.subject.text) if path.endswith("/"))
    others = (path for path in paths_in(clause.claim.text) if path not in folders)
    excepted = tuple(path for path in others if "/" in path)
    if folders and clause.claim.disposition is Disposition.UNSUPPORTED_COMPONENT and not clause.headline:
        yield grounds.ExcludedPlace(folders, excepted=excepted)
    for mention in _excluded_circumstances(clause):
        if mention.meaning.folders and not _narrowing(mention, clause):
            yield grounds.ExcludedPlace(kind=mention.meaning, excepted=excepted)


def _components(clause: Clause) -> Iterator[grounds.Ground]:
    """A component is a short name with nothing else to it: "The LDAP connector is out of scope"."""
    if clause.claim.disposition is Disposition.UNSUPPORTED_COMPONENT and not clause.headline:
        places = [position for position, word in enumerate(clause.head.words) if word in clause.scope]
        if len(places) in _COMPONENT_WORDS and places[-1] - places[0] < len(places) and clause.names:
            yield grounds.ExcludedComponent(clause.head.part(places[0], places[-1] + 1))


def _settings(clause: Clause) -> Iterator[grounds.Ground]:
    if clause.claim.disposition is not Disposition.NON_DEFAULT_BUILD:
        return
    stated = settings_in(clause.subject.text)
    if not _is_row_of_settings(clause):
        yield from map(grounds.ExcludedSetting, stated)
        return
    # A table of flags does not say which way is unsafe: turning on `require_tls` must not close a report.
    yield from (grounds.ExcludedSetting(each) for each in stated if _sounds_unsafe(each))
    if as_switch((field(clause.claim.fields, "^ default") or "").strip("`*. ")) == "off":
        for name in identifiers_in(clause.subject.text):
            if _sounds_unsafe(Setting(name, "on")):
                yield grounds.ExcludedSetting(Setting(name.lstrip("-").lower(), "on"))


def _is_row_of_settings(clause: Clause) -> bool:
    return field(clause.claim.fields, "^ default") is not None


def _sounds_unsafe(setting: Setting) -> bool:
    said = map(stem, words(f"{setting.name} {setting.value}"))
    return setting.value == "off" or not lexicon().words.unsafe_settings.isdisjoint(said)


def _operands(clause: Clause) -> Iterator[grounds.Ground]:
    if clause.claim.disposition is Disposition.TRUSTED_INPUT:
        operand = field(clause.claim.fields, "operand, parameter, input, field") or ""
        signatures = field(clause.claim.fields, "entry, function") or ""
        entry_points = lexicon().telling(Sentence.of(_PARAMETERS.sub(" ", signatures)).words)
        for name in _CODE_SPAN.findall(operand):
            if identifiers_in(name):
                yield grounds.TrustedOperand(name, frozenset())
            elif entry_points:
                yield grounds.TrustedOperand(name, entry_points)


def _excluded_circumstances(clause: Clause) -> list[Mention[Circumstance]]:
    """What follows the head cannot widen it, and after a head that names a weakness it only explains."""
    in_head = {mention.meaning for mention in clause.circumstances_in_head}
    later = [mention for mention in clause.circumstances if mention.meaning not in in_head]
    return clause.circumstances_in_head + ([] if clause.headline else later)


def _narrowing(mention: Mention[Circumstance], clause: Clause) -> frozenset[str]:
    """Words that a report needs too: the rest of the phrase's item in a list, and what narrows the list."""
    lists, sentence = lexicon().words, mention.sentence
    if clause.headline:
        return lexicon().words_outside(sentence, [mention])
    before = _until(
        sentence.words[max(0, mention.start - _LONGEST_ITEM) : mention.start][::-1], lists.separators
    )
    after = _until(sentence.words[mention.end : mention.end + _LONGEST_ITEM], lists.breaks - {","})
    item = _until(after, lists.separators | lists.narrowers)
    shared = after[len(_until(after, lists.narrowers)) :] if mention in clause.circumstances_in_head else ()
    alike = (
        other
        for other in clause.circumstances
        if other.meaning is mention.meaning or other.sentence == sentence
    )
    taken = {other.sentence.words[position] for other in alike for position in other.positions}
    return lexicon().telling((*before, *item, *shared)) - taken


def _until(stems: tuple[str, ...], stops: frozenset[str]) -> tuple[str, ...]:
    return stems[: next((position for position, word in enumerate(stems) if word in stops), None)]
