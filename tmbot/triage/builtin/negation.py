"""How a report holds a phrase: it denies it, takes it back, mentions it in passing, or depends on it."""

from collections.abc import Iterable
from itertools import takewhile

from tmbot.text.phrases import Meaning, Mention, Sentence
from tmbot.triage.builtin.lexicon import NEGATORS, TurnOfPhrase, Weakness, lexicon

_NEGATION_REACH = 10
_WEAKNESS_NEGATION_REACH = 3
_RETRACTION_REACH = 6
_STATEMENT_REACH = 30
_WITHIN_A_STATEMENT = frozenset(",:()")  # a list, a label or an aside
_BETWEEN_ITEMS = frozenset({",", "or", "nor", "a", "an", "any"})


def is_negated(mention: Mention[Meaning], reach: int = _NEGATION_REACH) -> bool:
    """Whether a negator stands shortly before the phrase, in the same statement, or inside a circumstance."""
    lists, words = lexicon().words, mention.sentence.words
    if not isinstance(mention.meaning, Weakness) and not NEGATORS.isdisjoint(mention.skipped):
        return True
    for word in reversed(words[max(0, mention.start - reach) : mention.start]):
        if word in NEGATORS:
            return True
        if word in lists.breaks or (word in lists.defences and isinstance(mention.meaning, Weakness)):
            break
    return False


def affirmed(weaknesses: Iterable[Mention[Weakness]]) -> list[Mention[Weakness]]:
    """Those of a sentence that it does not deny, as "no XSS, CSRF or injection" denies all three."""
    kept, denied = [], None
    for mention in weaknesses:
        if is_negated(mention, _WEAKNESS_NEGATION_REACH) or (denied and _is_next_item(mention, denied)):
            denied = mention
        else:
            kept.append(mention)
    return kept


def _is_next_item(mention: Mention[Weakness], last: Mention[Weakness]) -> bool:
    between = mention.sentence.words[last.end : min(mention.start, last.end + _NEGATION_REACH)]
    is_a_list = not {"or", "nor"}.isdisjoint((*between, *_after(mention, _NEGATION_REACH).words))
    return is_a_list and _BETWEEN_ITEMS.issuperset(between)


def may_be_denied(mention: Mention[Meaning]) -> bool:
    """Whether a negator stands anywhere before it in its statement: a denial runs along a list."""
    before = _statement_before(mention, lexicon().words.breaks - _WITHIN_A_STATEMENT)
    return is_negated(mention) or not NEGATORS.isdisjoint(before)


def is_taken_back(mention: Mention[Meaning]) -> bool:
    """Whether it may be denied, before or after, as in "local access is not required"."""
    ends = lexicon().words.breaks - _WITHIN_A_STATEMENT
    rest = tuple(takewhile(lambda word: word not in ends, _after(mention).words))
    following = _after(mention, max(len(rest), _RETRACTION_REACH))
    return may_be_denied(mention) or bool(lexicon().cues(following, TurnOfPhrase.RETRACTION))


def is_in_passing(mention: Mention[Meaning]) -> bool:
    """Whether it tells how the fault was found, what ought to be so, or one of several ways to it."""
    before = Sentence("", _statement_before(mention, lexicon().words.breaks - {"(", ":"}))
    around = mention.sentence.words[max(0, mention.start - _STATEMENT_REACH) : mention.end + _STATEMENT_REACH]
    return bool(
        _after(mention).words[:1] == ("or",)
        or lexicon().cues(before, TurnOfPhrase.DISCOVERY)
        or lexicon().cues(Sentence("", around), TurnOfPhrase.PASSING)
    )


def is_unqualified(condition: Mention[Meaning]) -> bool:
    """Whether a condition is meant, and no "but" follows it."""
    return not is_in_passing(condition) and not lexicon().cues(_after(condition), TurnOfPhrase.CONTRAST)


def is_requirement(mention: Mention[Meaning]) -> bool:
    """Whether it is said of the attack: "exploiting it requires", and not "recovery requires".

    The ways to mention a thing are endless, so this knows the few ways to depend on one.
    """
    lists = lexicon().words
    if not is_unqualified(mention) or not lists.deflectors.isdisjoint(_after(mention, 1).words):
        return False
    lead = _statement_before(mention, (lists.breaks - {"("}) | lists.openers)
    start = mention.start - len(lead)
    statement = Sentence("", mention.sentence.words[start : mention.end])
    flaws = lexicon().weaknesses_in_reports.find(statement)
    if any(len(lead) in flaw.positions for flaw in flaws):
        return True
    of_flaws = {position for flaw in flaws for position in flaw.positions}
    rest = (word for position, word in enumerate(lead) if position not in of_flaws)
    return lists.of_the_attack.issuperset(rest)


def is_switched_off(thing: frozenset[str], sentence: Sentence) -> bool:
    """Whether it says that one of these is not set up: "no login configured", "the login is disabled"."""
    for cue in lexicon().cues(sentence, TurnOfPhrase.SWITCHED_OFF):
        before = lexicon().distinctive_stems(sentence.words[max(0, cue.start - 2) : cue.start])
        if not thing.isdisjoint(before | cue.skipped):
            return True
    return False


def _after(mention: Mention[Meaning], reach: int = _STATEMENT_REACH) -> Sentence:
    return Sentence("", mention.sentence.words[mention.end : mention.end + reach])


def _statement_before(mention: Mention[Meaning], starts: frozenset[str]) -> tuple[str, ...]:
    before = mention.sentence.words[max(0, mention.start - _STATEMENT_REACH) : mention.start]
    return tuple(takewhile(lambda word: word not in starts, reversed(before)))[::-1]
