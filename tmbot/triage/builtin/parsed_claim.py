"""A claim taken apart: what it is about, what narrows it, and what it makes an exception of."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, groupby, takewhile

from tmbot.base.text import fold
from tmbot.model.claim import Claim
from tmbot.model.fields import field
from tmbot.model.vocabulary import Disposition
from tmbot.text.phrases import Mention, Phrasebook, Sentence
from tmbot.text.words import CONDITIONS, content_words, stem
from tmbot.triage.builtin.lexicon import NEGATORS, Circumstance, TurnOfPhrase, Weakness, lexicon
from tmbot.triage.builtin.negation import is_negated

LONGEST = 6000  # characters of a claim that are read; a longer one can point, and cannot close

_ID = re.compile(r"^[§(#]?[A-Za-z]{0,3}-?\d{1,3}[a-z]?(?:[.:)]| [—–-]|$)\s*")
_NAME = re.compile(r"(?<=[^.] )[A-Z]\w+|\b[A-Z]{2}\w*|\b\w+[A-Z_]\w+")
_SLUG = re.compile(r"`?[a-z0-9]+(?:-[a-z0-9]+)+`?")
_GRADING = re.compile(r"\W{0,3}(?:severity|tier|provenance)\b", re.IGNORECASE)
_PARENTHESIS = re.compile(r"\([^()]*\)")
_CODE_SPAN = re.compile(r"`[^`]*`")
_ABOUT_TRUST = (Disposition.ADVERSARY_NOT_IN_SCOPE, Disposition.TRUSTED_INPUT)
_LONGEST_COMPONENT = 3  # words; a head with more to it is a statement, and its names are examples
_NEAR = 6  # mentions; those further apart cannot overlap
_HEAD_ENDS = frozenset(";:—")
_CONDITIONS = frozenset(map(stem, CONDITIONS))


@dataclass(frozen=True, eq=False)
class ParsedClaim:
    raw: Claim
    subject: Sentence  # its heading, or the first sentence that says anything
    head: Sentence  # the subject, without the explanation that follows a dash or a colon
    statements: tuple[Sentence, ...]  # the subject and the rest, without their exceptions
    exceptions: tuple[Sentence, ...]

    @classmethod
    def of(cls, claim: Claim) -> "ParsedClaim":
        name, text = _ID.sub("", claim.name), _ID.sub("", claim.text[:LONGEST])
        heading = [] if fold(text).startswith(fold(name)) else [Sentence.of(name)]
        written = [each for each in (*heading, *Sentence.all_in(text)) if not _GRADING.match(each.text)]
        statements, exceptions = _split(written, claim.closes)
        subject = _subject(statements)
        return cls(claim, subject, _head(subject), statements, exceptions)

    @cached_property
    def headline(self) -> list[Mention[Weakness]]:
        """The weaknesses that it is about."""
        return _whole(lexicon().weaknesses_in_models.find(self.head))

    @cached_property
    def main_weaknesses(self) -> frozenset[Weakness]:
        """In "confidentiality in transit" that is transport security, and not every disclosure."""
        named = frozenset(mention.meaning for mention in self.headline)
        return frozenset(weakness for weakness in named if not weakness.vague) or named

    def is_akin_to(self, weakness: Weakness) -> bool:
        """Whether its head is about no weakness, this one's kind, or one that ends the same way."""
        ends = {weakness.name, *weakness.causes}
        akin = (weakness.overlaps(main) or not ends.isdisjoint(main.causes) for main in self.main_weaknesses)
        return not self.headline or any(akin)

    @cached_property
    def is_opt_in(self) -> bool:
        return bool(lexicon().cues(self.subject, TurnOfPhrase.OPT_IN))

    @cached_property
    def condition(self) -> frozenset[str]:
        """The words for what must be set up before it holds: "login" in "When a login is configured"."""
        stated = [Sentence.of(field(self.raw.fields, "condition") or "").words]
        for words in (each.words for each in self.statements[:2]):
            stated += (words[at + 1 :] for at, word in enumerate(words) if word in _CONDITIONS)
        clauses = (takewhile(lambda word: word not in lexicon().words.breaks, words) for words in stated)
        needed = (clause for clause in map(tuple, clauses) if not _is_about_absence(clause))
        return lexicon().distinctive_stems(word for clause in needed for word in clause)

    @cached_property
    def trusts_the_caller(self) -> bool:
        """Whether it trusts the calling code as a whole, and not one kind of it or one row of a table."""
        first = " ".join(content_words(self.head.text)[:1])
        listed = [Sentence.of(f"{first} is trusted")] if self.raw.disposition in _ABOUT_TRUST else []
        cues = (
            cue
            for each in (*self.statements, *listed)
            for cue in lexicon().cues(each, TurnOfPhrase.TRUSTS_CALLER)
        )
        return self.raw.closes and not self.raw.fields and not all(map(is_negated, cues))

    @cached_property
    def weaknesses(self) -> frozenset[Weakness]:
        """Every weakness that it names outside its exceptions, as an attack or by the defence against it."""
        return _weaknesses_in(self.statements, lexicon().weaknesses_in_models)

    @cached_property
    def attacks(self) -> frozenset[Weakness]:
        return _weaknesses_in(self.statements, lexicon().weaknesses_in_reports)

    @cached_property
    def broad_weaknesses(self) -> frozenset[Weakness]:
        """The wide classes that it is about in all their breadth, since it singles out no case of them."""
        singled_out = frozenset[str]().union(*(weakness.within for weakness in self.weaknesses))
        wide = (mention.meaning for mention in self.headline if mention.meaning.can_close)
        return frozenset(weakness for weakness in wide if weakness.vague and weakness.name not in singled_out)

    @cached_property
    def symptoms(self) -> frozenset[Weakness]:
        written = field(self.raw.fields, "violation, symptom") or ""
        return self.weaknesses & _weaknesses_in(Sentence.all_in(written), lexicon().weaknesses_in_models)

    @cached_property
    def scope(self) -> frozenset[str]:
        """The words of its head that are no weakness: they say where, or in which cases, it holds."""
        return lexicon().words_outside(self.head, lexicon().weaknesses_in_models.find(self.head))

    @cached_property
    def lead_scope(self) -> frozenset[str]:
        """Those of them in its lead-in, if it has one: the rest of the sentence often only explains."""
        lead_in = lexicon().distinctive_stems(Sentence.of(_ID.sub("", self.raw.name)).words)
        return self.scope & lead_in if lead_in else self.scope

    @cached_property
    def topic(self) -> frozenset[str]:
        """What it is about, if that is no weakness."""
        return frozenset() if self.headline else self.lead_scope or self.scope

    @cached_property
    def thing(self) -> frozenset[str]:
        """Its topic, if that is short enough to be the name of something: "XML parsing"."""
        return self.topic if len(self.topic) <= _LONGEST_COMPONENT else frozenset()

    @cached_property
    def names(self) -> frozenset[str]:
        """Those of them that are written as names. In a heading in title case, capitals show nothing."""
        names = _NAME.findall(_PARENTHESIS.sub("", self.head.text))
        if not any(len(word) > 3 and word.islower() for word in self.head.text.split()):
            names = [name for name in names if not name.istitle()]
        return self.scope & frozenset(map(stem, names))

    @cached_property
    def component(self) -> frozenset[str]:
        """The names that confine its weakness: "Web UI authentication", not "authentication via LDAP"."""
        if not self.headline or len(self.scope) > _LONGEST_COMPONENT:
            return frozenset()
        before, after = self.head.words[: self.headline[0].start], self.head.words[self.headline[0].end :]
        located = dropwhile(lambda word: word not in lexicon().words.locators, after)
        return self.names & {*before, *located}

    @cached_property
    def listed_components(self) -> frozenset[str]:
        """The words of the components that the claim lists."""
        return lexicon().distinctive_words(" ".join(self.raw.components))

    @cached_property
    def subject_words(self) -> frozenset[str]:
        return lexicon().distinctive_words(self.subject.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return lexicon().distinctive_words(" ".join(each.text for each in self.statements))

    @cached_property
    def circumstances(self) -> list[Mention[Circumstance]]:
        find = lexicon().circumstances_in_models.find
        later = (mention for each in self.statements if each is not self.subject for mention in find(each))
        return [*self.circumstances_in_head, *find(self.subject), *later]

    @cached_property
    def circumstances_in_head(self) -> list[Mention[Circumstance]]:
        plain = Sentence.of(_PARENTHESIS.sub("", _CODE_SPAN.sub(" ", self.head.text)))
        actors = lexicon().actors.find(plain)
        is_of_code = self.raw.disposition is not Disposition.PROPERTY_DISCLAIMED
        # "The operator" is excluded only by a claim about who or what is trusted, or one that says no more.
        if self.raw.disposition not in _ABOUT_TRUST and lexicon().words_outside(plain, actors):
            actors = [actor for actor in actors if actor.meaning.folders and is_of_code]
        return [*actors, *lexicon().circumstances_in_models.find(self.head)]

    @cached_property
    def excepted_weaknesses(self) -> frozenset[Weakness]:
        return _weaknesses_in(self.exceptions, lexicon().weaknesses_in_models)

    @cached_property
    def excepted_circumstances(self) -> frozenset[Circumstance]:
        find = lexicon().circumstances_in_reports.find
        return frozenset(mention.meaning for each in self.exceptions for mention in find(each))

    @cached_property
    def excepted_words(self) -> list[frozenset[str]]:
        """For each exception, the words that set it apart from the rule."""
        rule = lexicon().distinctive_stems(self.subject.words)
        return [lexicon().distinctive_stems(each.words) - rule for each in self.exceptions]


def _split(written: Sequence[Sentence], closes: bool) -> tuple[tuple[Sentence, ...], tuple[Sentence, ...]]:
    statements, exceptions = [], []
    for sentence in written:
        start = min(_exception_starts(sentence, closes), default=None)
        statements.append(sentence if start is None else sentence.part(0, start))
        if start is not None:
            exceptions.append(sentence.part(start))
    return tuple(statements), tuple(exceptions)


def _exception_starts(sentence: Sentence, closes: bool) -> Iterator[int]:
    wanted = (TurnOfPhrase.EXCEPTION, TurnOfPhrase.STILL_COUNTS) if closes else (TurnOfPhrase.NOT_PROMISED,)
    for cue in lexicon().cues(sentence, *wanted):
        before = sentence.words[: cue.start]
        if cue.meaning is TurnOfPhrase.EXCEPTION:
            if (
                "-but-" not in sentence.text or sentence.words[cue.start] != "but"
            ):  # "small-but-valid" is one word
                yield cue.start
        elif not closes or NEGATORS.isdisjoint(sentence.words[max(0, cue.start - 1) : cue.end]):
            yield max((position + 1 for position, word in enumerate(before) if word in _HEAD_ENDS), default=0)
        if len(before) == 0:
            return


def _subject(statements: Sequence[Sentence]) -> Sentence:
    """After an id such as `no-size-cap`, a cell that names a weakness says better what the row is about."""
    first, *rest = [*filter(_says_anything, statements)] or [Sentence.of("")]
    cells = (each for each in rest[:2] if _SLUG.fullmatch(first.text) and "`" not in each.text)
    return next(filter(lexicon().weaknesses_in_reports.find, cells), first)


def _head(subject: Sentence) -> Sentence:
    """After a lead-in that says nothing, such as "Out of scope:", the head is all the rest."""
    position, skipped = 0, False
    for is_end, run in groupby(subject.words, _HEAD_ENDS.__contains__):
        words = tuple(run)
        if not is_end and _says_anything(Sentence("", words)):
            return subject.part(position, None if skipped else position + len(words))
        position, skipped = position + len(words), True
    return subject


def _is_about_absence(words: tuple[str, ...]) -> bool:
    return not NEGATORS.isdisjoint(words) or bool(
        lexicon().cues(Sentence(" ".join(words), words), TurnOfPhrase.SWITCHED_OFF)
    )


def _says_anything(sentence: Sentence) -> bool:
    return bool(lexicon().distinctive_stems(sentence.words))


def _whole(found: Sequence[Mention[Weakness]]) -> list[Mention[Weakness]]:
    """Of "SQL injection" only the whole counts, not "injection"."""
    return [
        mention
        for index, mention in enumerate(found)
        if not any(_narrows(other, mention) for other in found[max(0, index - _NEAR) : index + _NEAR])
    ]


def _narrows(other: Mention[Weakness], mention: Mention[Weakness]) -> bool:
    adjoins = other.start <= mention.end and mention.start <= other.end
    is_narrower = mention.meaning.name in other.meaning.within
    return (adjoins and is_narrower) or set(mention.positions) < set(other.positions)


def _weaknesses_in(written: Iterable[Sentence], phrasebook: Phrasebook[Weakness]) -> frozenset[Weakness]:
    return frozenset(mention.meaning for each in written for mention in _whole(phrasebook.find(each)))
