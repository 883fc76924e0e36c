"""What a report says: its weaknesses, its circumstances, and the code that it names."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tmbot.model.vocabulary import Disposition
from tmbot.text.phrases import Meaning, Mention, Sentence
from tmbot.triage.builtin.lexicon import Circumstance, Cue, Weakness, lexicon
from tmbot.triage.builtin.names import paths_in
from tmbot.triage.builtin.negation import is_negated, is_taken_back
from tmbot.triage.reading import Report

_OPENING = 600  # characters, in which a report says what it is about
_WEAKNESS_NEGATION_REACH = 3
_HUMPED = re.compile(r"\b\w+?[A-Z]\w*")  # `FrameReader` also says `frame` and `reader`
_QUOTATION = re.compile(r"^ {0,3}>.*|^ {0,3}```(?s:.*?)(?:^ {0,3}```|\Z)", re.MULTILINE)
_DISPOSITION = re.compile("|".join(part for each in Disposition if each.closes for part in each.split(": ")))


@dataclass(frozen=True)
class ParsedReport:
    """Each part is worked out when it is first asked for: most reports are never near a close."""

    raw: Report
    is_pasted: Callable[[Sentence], bool]  # whether a sentence is the model's own
    _usable: dict[Sentence, bool] = field(default_factory=dict, init=False)

    @cached_property
    def title(self) -> Sentence:
        """The title, or the first sentence of a report that has none."""
        written = Sentence.of(" ".join(self.raw.title.split()))
        return written if written.words or not self._body else self._body[0]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [self.title, *(sentence for sentence in self._body if sentence is not self.title)]

    @cached_property
    def words(self) -> frozenset[str]:
        plain = {word for sentence in self.sentences for word in sentence.words}
        return lexicon().distinctive_stems(plain) | lexicon().distinctive_words(
            " ".join(_HUMPED.findall(self.raw.text))
        )

    @property
    def opening(self) -> str:
        return self.raw.text[:_OPENING]

    @cached_property
    def opening_words(self) -> frozenset[str]:
        return self.words if len(self.raw.text) <= _OPENING else lexicon().distinctive_words(self.opening)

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
        """Those that it affirms, each with its first mention."""
        found = (
            mention
            for sentence in self.sentences
            for mention in lexicon().weaknesses_in_reports.find(sentence)
        )
        return _firsts(mention for mention in found if not is_negated(mention, _WEAKNESS_NEGATION_REACH))

    @cached_property
    def narrowest_weaknesses(self) -> list[Weakness]:
        wider = frozenset[str]().union(*(weakness.within for weakness in self.weaknesses))
        return [weakness for weakness in self.weaknesses if weakness.name not in wider]

    @cached_property
    def hinted(self) -> dict[Circumstance, Mention[Circumstance]]:
        """The circumstances that it states or only suggests."""
        hints = (mention for sentence in self.sentences for mention in lexicon().hints.find(sentence))
        return _firsts(mention for mention in (*self._circumstances, *hints) if not is_negated(mention))

    @cached_property
    def topics(self) -> frozenset[str]:
        """The names of all that it may be saying: what keeps a report open is read generously."""
        stated = (mention.meaning for mention in self._circumstances if not is_negated(mention, 1))
        implied = (name for each in self.weaknesses for name in (each.name, *each.within, *each.causes))
        return frozenset(implied) | {each.name for each in stated}

    def sentence_with(self, stems: frozenset[str]) -> Sentence:
        """The first of the sentences that have most of the words."""
        return max(self.sentences, key=lambda sentence: len(stems.intersection(sentence.words)))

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
            or (sentence is not self.title and sentence not in self._unquoted)
            or lexicon().cues(sentence, Cue.ARGUMENT, Cue.ASIDE)
            or _DISPOSITION.search(sentence.text)
            or self.is_pasted(sentence)
        )

    @cached_property
    def defeats_a_defence(self) -> bool:
        return any(lexicon().cues(sentence, Cue.DEFEAT) for sentence in self.sentences)

    @cached_property
    def _body(self) -> list[Sentence]:
        return Sentence.all_in(self.raw.body)

    @cached_property
    def _unquoted(self) -> frozenset[Sentence]:
        return frozenset(Sentence.all_in(_QUOTATION.sub("\n", self.raw.body)))

    @cached_property
    def _circumstances(self) -> list[Mention[Circumstance]]:
        find = lexicon().circumstances_in_reports.find
        return [mention for sentence in self.sentences for mention in find(sentence)]


def _firsts(mentions: Iterable[Mention[Meaning]]) -> dict[Meaning, Mention[Meaning]]:
    firsts: dict[Meaning, Mention[Meaning]] = {}
    for mention in mentions:
        firsts.setdefault(mention.meaning, mention)
    return firsts
