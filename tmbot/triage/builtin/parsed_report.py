"""What a report says: its weaknesses, its circumstances, and the code that it names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tmbot.model.vocabulary import Disposition
from tmbot.text.phrases import Meaning, Mention, Sentence
from tmbot.triage.builtin.layout import PassageKind, ReportPassage, passages_in
from tmbot.triage.builtin.lexicon import NEGATORS, Circumstance, TurnOfPhrase, Weakness, lexicon
from tmbot.triage.builtin.names import paths_in
from tmbot.triage.builtin.negation import affirmed, is_negated, is_taken_back, may_be_denied
from tmbot.triage.reading import Report

_OPENING = 600  # characters, in which a report says what it is about
_FEWEST_IN_A_LIST = 3
_HUMPED = re.compile(r"\b\w+?[A-Z]\w*")  # `FrameReader` also says `frame` and `reader`
_DISPOSITION = re.compile("|".join(part for each in Disposition if each.closes for part in each.split(": ")))


@dataclass(frozen=True)
class ParsedReport:
    """What keeps a report open is read in all its text. What closes or backs it, in its author's own prose.

    Each part is worked out when it is first asked for: most reports are never near a close.
    """

    raw: Report
    is_pasted: Callable[[Sentence], bool]  # whether a sentence is the model's own
    _usable: dict[Sentence, bool] = field(default_factory=dict, init=False)

    @cached_property
    def title(self) -> Sentence:
        """The title, or the first sentence of a report whose title says nothing."""
        if _says_anything(self._written_title):
            return self._written_title
        sentences = (*self._prose, self._written_title, *(passage.sentence for passage in self._passages))
        return next(filter(_says_anything, sentences), self._written_title)

    @property
    def has_title(self) -> bool:
        return self.title is self._written_title

    @cached_property
    def sentences(self) -> list[Sentence]:
        body = (passage.sentence for passage in self._passages)
        rest = (sentence for sentence in (self._written_title, *body) if sentence.words)
        return list(dict.fromkeys((self.title, *rest)))

    @cached_property
    def words(self) -> frozenset[str]:
        plain = {word for sentence in self.sentences for word in sentence.words}
        return lexicon().distinctive_stems(plain) | lexicon().distinctive_words(
            " ".join(_HUMPED.findall(self.raw.text))
        )

    @cached_property
    def opening(self) -> str:
        return " ".join(sentence.text for sentence in self._stated)[:_OPENING]

    @cached_property
    def opening_words(self) -> frozenset[str]:
        return lexicon().distinctive_words(self.opening)

    @cached_property
    def title_words(self) -> frozenset[str]:
        return lexicon().distinctive_words(self.title.text)

    @cached_property
    def title_subject(self) -> frozenset[str]:
        """The words of the title that say where the fault is, not what it is."""
        return lexicon().words_outside(self.title, lexicon().weaknesses_in_reports.find(self.title))

    @cached_property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(paths_in(self.raw.text)))

    @cached_property
    def weaknesses(self) -> dict[Weakness, Mention[Weakness]]:
        """All that it names and does not deny, each with its first mention."""
        return _firsts(mention for mentions in self._named.values() for mention in mentions)

    @cached_property
    def narrowest_weaknesses(self) -> dict[Weakness, Mention[Weakness]]:
        """The narrowest of those that it says it has found. A log counts only if the prose names none."""
        found = _firsts(mention for sentence in self._stated for mention in self._found_in(sentence))
        if all(weakness.vague for weakness in found):
            pasted = (passage.sentence for passage in self._passages if passage.kind is not PassageKind.PROSE)
            found = _firsts((*found.values(), *(one for each in pasted for one in self._found_in(each))))
        wider = frozenset[str]().union(*(weakness.within for weakness in found))
        return {weakness: mention for weakness, mention in found.items() if weakness.name not in wider}

    @cached_property
    def hinted(self) -> dict[Circumstance, Mention[Circumstance]]:
        """The circumstances that it states or only suggests."""
        stated = (mention for mention in self._circumstances if mention.sentence in self._stated)
        hints = (mention for sentence in self._stated for mention in lexicon().hints.find(sentence))
        return _firsts(mention for mention in (*stated, *hints) if not may_be_denied(mention))

    @cached_property
    def topics(self) -> frozenset[str]:
        """The names of all that it may be saying: what keeps a report open is read generously."""
        stated = (mention.meaning for mention in self._circumstances if not is_negated(mention, 1))
        implied = (name for each in self.weaknesses for name in (each.name, *each.within, *each.causes))
        return frozenset(implied) | {each.name for each in stated}

    def sentence_with(self, stems: frozenset[str]) -> Sentence:
        """The first of the sentences that have most of the words."""
        return max(self._stated, key=lambda sentence: len(stems.intersection(sentence.words)))

    def affirmations(self, circumstance: Circumstance) -> list[Mention[Circumstance]]:
        """Where it states the circumstance in its own words, if it nowhere takes that back."""
        mentions = [mention for mention in self._circumstances if mention.meaning is circumstance]
        if any(map(is_taken_back, mentions)):
            return []
        return [mention for mention in mentions if self.is_usable_evidence(mention.sentence)]

    def is_usable_evidence(self, sentence: Sentence) -> bool:
        """Whether a sentence may be evidence for a close: not if it quotes, asks, argues or advises."""
        if sentence not in self._usable:
            self._usable[sentence] = not self._is_hearsay(sentence)
        return self._usable[sentence]

    def _is_hearsay(self, sentence: Sentence) -> bool:
        return bool(
            sentence.text.endswith("?")
            or (sentence is not self._written_title and self._is_borrowed(sentence))
            or lexicon().cues(sentence, TurnOfPhrase.ARGUMENT, TurnOfPhrase.ASIDE)
            or _DISPOSITION.search(sentence.text)
        )

    def _is_borrowed(self, sentence: Sentence) -> bool:
        """Whether it is pasted, or its heading or its list takes away what it seems to say."""
        passage = self._prose.get(sentence)
        return (
            passage is None
            or any(map(_disowns, filter(None, (passage.heading, passage.lead_in))))
            or self._found_in(sentence) != self._named[sentence]
            or self.is_pasted(sentence)
        )

    def _found_in(self, sentence: Sentence) -> list[Mention[Weakness]]:
        """The weaknesses that it names, but for a list of what a flaw might lead to."""
        named, passage = self._named[sentence], self._prose.get(sentence)
        if named and passage and passage.lead_in and lexicon().cues(passage.lead_in, TurnOfPhrase.OUTCOME):
            return []
        if len(named) >= _FEWEST_IN_A_LIST and (outcomes := lexicon().cues(sentence, TurnOfPhrase.OUTCOME)):
            listed = [mention for mention in named if mention.start >= outcomes[0].end]
            if len({mention.end for mention in listed}) >= _FEWEST_IN_A_LIST:
                return named[: -len(listed)]
        return named

    @cached_property
    def defeats_a_defence(self) -> bool:
        return any(lexicon().cues(sentence, TurnOfPhrase.DEFEAT) for sentence in self.sentences)

    @cached_property
    def _written_title(self) -> Sentence:
        return Sentence.of(" ".join(self.raw.title.split()))

    @cached_property
    def _passages(self) -> list[ReportPassage]:
        return list(passages_in(self.raw.body))

    @cached_property
    def _prose(self) -> dict[Sentence, ReportPassage]:
        return {passage.sentence: passage for passage in self._passages if passage.kind is PassageKind.PROSE}

    @cached_property
    def _stated(self) -> dict[Sentence, None]:
        return dict.fromkeys((self.title, *self._prose))

    @cached_property
    def _named(self) -> dict[Sentence, list[Mention[Weakness]]]:
        return {each: affirmed(lexicon().weaknesses_in_reports.find(each)) for each in self.sentences}

    @cached_property
    def _circumstances(self) -> list[Mention[Circumstance]]:
        find = lexicon().circumstances_in_reports.find
        return [mention for sentence in self.sentences for mention in find(sentence)]


def _says_anything(sentence: Sentence) -> bool:
    """Not "Security issue", nor a form's "Summary:"."""
    has_subject = lexicon().distinctive_stems(sentence.words) and not sentence.text.endswith(":")
    return bool(has_subject or lexicon().weaknesses_in_reports.find(sentence))


def _disowns(above: Sentence) -> bool:
    """Whether what stands under it is denied, or is about testing or mending the fault."""
    return not NEGATORS.isdisjoint(above.words) or bool(
        lexicon().cues(above, TurnOfPhrase.ARGUMENT, TurnOfPhrase.ASIDE)
    )


def _firsts(mentions: Iterable[Mention[Meaning]]) -> dict[Meaning, Mention[Meaning]]:
    firsts: dict[Meaning, Mention[Meaning]] = {}
    for mention in mentions:
        firsts.setdefault(mention.meaning, mention)
    return firsts
