"""Reads reports against a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from tmbot.base.progress import Progress, silent
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import ClaimKind, Disposition
from tmbot.text.phrases import Sentence
from tmbot.triage.builtin.exclusion import Exclusion
from tmbot.triage.builtin.exposure import Exposure
from tmbot.triage.builtin.fit import Backing, Fit
from tmbot.triage.builtin.lexicon import lexicon
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.builtin.parsed_report import ParsedReport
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
        closing = [ParsedClaim.of(claim) for claim in model.claims if claim.closes]
        promised = [ParsedClaim.of(claim) for claim in model.claims if claim.disposition is Disposition.VALID]
        duties = [ParsedClaim.of(claim) for claim in model.claims if claim.kind is ClaimKind.DUTY]
        self._exclusions = [exclusion for exclusion in map(Exclusion.of, closing) if exclusion.grounds]
        commonplace = _commonplace([*closing, *promised]) | lexicon().distinctive_words(model.title)
        self._backing = Backing(promised, commonplace)
        self._exposure = Exposure([*closing, *duties], commonplace)
        self._text = model.text

    def read(self, raw: Report) -> Reading:
        report = ParsedReport(raw, self._is_pasted)
        if not report.title.words:
            return Reading(failure="the report has no text")
        backing = self._backing.fits(report)
        promised = {weakness for fit in backing for weakness in fit.claim.weaknesses}
        closes = [
            Match(exclusion.claim.raw, evidence)
            for exclusion in self._exclusions
            if (evidence := exclusion.evidence(report, promised))
        ]
        exposures = self._exposure.fits(report, backing)[: MOST_EXPOSURES + 1]  # one may be the close
        return Reading(applies=(*closes, *map(_match, backing)), exposed_to=tuple(map(_match, exposures)))

    @cached_property
    def _own_words(self) -> set[tuple[str, ...]]:
        return {run for sentence in Sentence.all_in(self._text) for run in _runs(sentence)}

    def _is_pasted(self, sentence: Sentence) -> bool:
        """All of it is the model's. One that says more is a report in the model's own terms."""
        return self._own_words.issuperset(_runs(sentence))


def _match(fit: Fit) -> Match:
    return Match(fit.claim.raw, fit.evidence())


def _commonplace(claims: Sequence[ParsedClaim]) -> frozenset[str]:
    counts = Counter(word for claim in claims for word in claim.words)
    least = max(_COMMONPLACE_COUNT, _COMMONPLACE_SHARE * len(claims))
    return frozenset(word for word, count in counts.items() if count >= least)


def _runs(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    """Each run of words that is long enough to be a quotation, or the whole of a shorter sentence."""
    words = tuple(word for word in sentence.words if word.isalpha())
    return (words[start : start + _PASTED_WORDS] for start in range(max(1, len(words) - _PASTED_WORDS + 1)))
