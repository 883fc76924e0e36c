"""Reads reports against a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from tmbot.base.progress import Progress, silent
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.builtin.account import Account
from tmbot.triage.builtin.backing import Backing
from tmbot.triage.builtin.clause import Clause
from tmbot.triage.builtin.exclusion import Exclusion
from tmbot.triage.builtin.exposure import Exposure
from tmbot.triage.builtin.fit import Fit
from tmbot.triage.builtin.sentences import Sentence, sentences
from tmbot.triage.duty import is_duty
from tmbot.triage.reading import Identity, Match, Reading, Report
from tmbot.triage.router import MOST_EXPOSURES

_COMMONPLACE_SHARE, _COMMONPLACE_COUNT = 0.15, 5  # of the claims that have the word
_PASTED_WORDS = 7  # in a row: fewer can be a term of art


class BuiltinReader:
    name = "builtin"
    identity = Identity(name)
    is_deterministic = True

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        contract = _Contract(model)
        readings = []
        for report in reports:
            readings.append(contract.read(report))
            progress("Reading reports", len(readings), len(reports))
        return readings


class _Contract:
    """A model's claims, taken apart once for any number of reports."""

    def __init__(self, model: ThreatModel) -> None:
        closing = [Clause.of(claim) for claim in model.claims if claim.closes]
        promised = [Clause.of(claim) for claim in model.claims if claim.disposition is Disposition.VALID]
        duties = [Clause.of(claim) for claim in model.claims if is_duty(claim)]
        self._exclusions = [exclusion for exclusion in map(Exclusion.of, closing) if exclusion.grounds]
        commonplace = _commonplace([*closing, *promised])
        self._backing = Backing(promised, commonplace)
        self._exposure = Exposure([*closing, *duties], commonplace)
        self._text = model.text

    def read(self, report: Report) -> Reading:
        account = Account(report, self._is_pasted)
        if not account.title.words:
            return Reading(failure="the report has no text")
        backing = self._backing.fits(account)
        promised = {weakness for fit in backing for weakness in fit.clause.weaknesses}
        closes = [
            Match(exclusion.clause.claim, evidence)
            for exclusion in self._exclusions
            if (evidence := exclusion.evidence(account, promised))
        ]
        exposures = self._exposure.fits(account, backing)[: MOST_EXPOSURES + 1]  # one may be the close
        return Reading(applies=(*closes, *map(_match, backing)), exposed_to=tuple(map(_match, exposures)))

    @cached_property
    def _own_words(self) -> set[tuple[str, ...]]:
        return {run for sentence in sentences(self._text) for run in _runs(sentence)}

    def _is_pasted(self, sentence: Sentence) -> bool:
        return not self._own_words.isdisjoint(_runs(sentence))


def _match(fit: Fit) -> Match:
    return Match(fit.clause.claim, fit.evidence())


def _commonplace(clauses: Sequence[Clause]) -> frozenset[str]:
    counts = Counter(word for clause in clauses for word in clause.words)
    least = max(_COMMONPLACE_COUNT, _COMMONPLACE_SHARE * len(clauses))
    return frozenset(word for word, count in counts.items() if count >= least)


def _runs(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    """Each run of words that is long enough to be a quotation, or the whole of a shorter sentence."""
    words = tuple(word for word in sentence.words if word.isalpha())
    return (words[start : start + _PASTED_WORDS] for start in range(max(1, len(words) - _PASTED_WORDS + 1)))
