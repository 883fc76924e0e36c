"""The claims that a person could cite against a report, though the reader would not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from math import log

from tmbot.model.vocabulary import Disposition, Role
from tmbot.triage.builtin.fit import (
    BESIDE_THE_POINT,
    ENOUGH,
    IN_PASSING,
    OTHER_CASE,
    SOME_OF_SCOPE,
    Candidates,
    Fit,
    citing,
    share,
    sharing_words,
)
from tmbot.triage.builtin.lexicon import (
    CODE_EXECUTION,
    HOSTILE_DATA,
    HOSTILE_PEER,
    UNPRIVILEGED_ATTACKER,
    Circumstance,
    Weakness,
)
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.builtin.parsed_report import ParsedReport
from tmbot.triage.router import MOST_EXPOSURES

_OTHER_COMPONENT = 0.5  # the claim is of a named component, and the report of none or another
_OTHER_PATTERN = 0.6  # the claim describes one kind of report or setting, and this is not quite it
_CIRCUMSTANCE = 0.85
_TOPIC_IN_TITLE, _TOPIC_IN_BODY = 0.9, 0.7
_LEAST_POINTS, _EACH_POINT = 2.5, 0.1  # a word that only one claim has is a point, in the report's title
_FEWEST_CLAIMS = 10  # so that words can be rare in a short model
_WELL_BACKED, _AGAINST_A_PROPERTY = 0.6, 0.7
_FOR_LIKENESS = 0.4
_FOR_CLOSING = 0.25  # a claim that can close is a greater danger than a duty
_LEAST_FOR_A_DUTY = 0.6
# A claim that is only alike needs shared words (the title's count twice) and a share of the best score.
_LEAST_SHARED, _LEAST_LIKENESS = 4, 0.5
_NARROW_ROLES = (Role.NON_FINDINGS, Role.BUILD_VARIANTS, Role.INPUTS)


class Exposure:
    def __init__(self, claims: Sequence[ParsedClaim], commonplace: frozenset[str]) -> None:
        self._closing = Candidates(claims, commonplace, _naming)
        self._speaking_of: dict[Circumstance, dict[ParsedClaim, float]] = {}
        for claim in claims:
            for mentions, weight in ((claim.circumstances, IN_PASSING), (claim.circumstances_in_head, 1)):
                for mention in mentions:
                    self._speaking_of.setdefault(mention.meaning, {})[claim] = weight
        self._having: dict[str, list[ParsedClaim]] = defaultdict(list)
        for claim in claims:
            for word in claim.words - commonplace:
                self._having[word].append(claim)
        self._trusting = [claim for claim in claims if claim.trusts_the_caller]
        self._excluding = {
            component: claim
            for claim in claims
            if claim.raw.disposition is Disposition.UNSUPPORTED_COMPONENT
            for component in claim.raw.components
        }

    def fits(self, report: ParsedReport, backing: Sequence[Fit]) -> list[Fit]:
        """Best first. A report that a property backs well is exposed only to claims that fit it well.

        Likeness alone exposes nothing. Once something else has, it finds the other claims worth reading.
        """
        promise = backing[0] if backing and backing[0].strength >= _WELL_BACKED else None
        by_words = (
            *self._closing.by_topic(report, in_title=_TOPIC_IN_TITLE, in_body=_TOPIC_IN_BODY),
            *self._by_rare_words(report),
        )
        fits = (
            *self._closing.by_weakness(report, self._reach),
            *self._by_circumstance(report),
            *(fit for fit in by_words if fit.claim.raw.closes),  # words are too little to go on for a duty
            *self._by_trust(report),
            *self._by_component(backing),
        )
        signs = [fit for fit in fits if fit.strength >= _least(fit, promise)]
        if promise:
            signs = [fit for fit in signs if not _spares(fit.claim, report)]
        if not signs:
            return []
        likeness = self._closing.likeness(report, _FOR_LIKENESS)
        alike = (fit for fit in self._by_likeness(report, likeness) if not _spares(fit.claim, report))
        ordered = self._closing.ordered(map(_with_danger, (*alike, *signs)), report, likeness)
        signalled = {fit.claim for fit in signs}
        first = next(fit for fit in ordered if fit.claim in signalled)  # a summary shows this one alone
        return [first, *(fit for fit in ordered if fit is not first)]

    def _by_likeness(self, report: ParsedReport, likeness: Mapping[ParsedClaim, float]) -> Iterator[Fit]:
        closing = islice((claim for claim in likeness if claim.raw.closes), MOST_EXPOSURES)
        for claim in (*closing, *islice(likeness, 1)):
            shared = (report.opening_words & claim.words) - self._closing.commonplace
            is_close = len(shared) + len(shared & report.title_words) >= _LEAST_SHARED
            if is_close and likeness[claim] >= _LEAST_LIKENESS * _FOR_LIKENESS:
                yield Fit(claim, ENOUGH, sharing_words(shared, report))

    def _by_component(self, backing: Sequence[Fit]) -> Iterator[Fit]:
        """The model promises the property only of components that it also puts out of scope."""
        components = backing[0].claim.raw.components if backing else ()
        if self._excluding.keys() >= set(components):
            for component in components:
                evidence = f"The claim excludes {component}, of which the backing property is promised."
                yield Fit(self._excluding[component], 1, partial(str, evidence))

    def _by_circumstance(self, report: ParsedReport) -> Iterator[Fit]:
        for circumstance, mention in report.hinted.items():
            # A report that crosses a boundary is less likely to be turned away for who the attacker is.
            strength = _CIRCUMSTANCE * (
                OTHER_CASE if circumstance.unless & report.topics - {CODE_EXECUTION} else 1
            )
            evidence = citing(f"The claim speaks of {circumstance.name}", mention)
            for claim, weight in self._speaking_of.get(circumstance, {}).items():
                yield Fit(claim, strength * weight, evidence)

    def _by_trust(self, report: ParsedReport) -> Iterator[Fit]:
        """With no attacker from outside, whoever sets the fault off may be the code that the model trusts."""
        signs = report.topics.union(circumstance.name for circumstance in report.hinted)
        if signs.isdisjoint((HOSTILE_PEER, HOSTILE_DATA, UNPRIVILEGED_ATTACKER)):
            evidence = "The claim trusts the calling code, and the report names no attacker from outside: {}."
            for claim in self._trusting:
                yield Fit(claim, ENOUGH, lambda: evidence.format(report.title.quote()))

    def _by_rare_words(self, report: ParsedReport) -> Iterator[Fit]:
        """The report opens with words that this claim has and few others do."""
        points: dict[ParsedClaim, float] = defaultdict(float)
        for word in sorted(report.opening_words & self._having.keys()):
            rarity = 1 - log(len(self._having[word]), max(_FEWEST_CLAIMS, len(self._closing.claims)))
            weight = rarity if word in report.title_words else rarity / 2
            for claim in self._having[word]:
                points[claim] += weight * 2 if word in claim.scope else weight
        for claim, total in points.items():
            if total >= _LEAST_POINTS:
                strength = min(_TOPIC_IN_TITLE, ENOUGH + _EACH_POINT * (total - _LEAST_POINTS))
                yield Fit(claim, strength, sharing_words(report.opening_words & claim.words, report))

    def _reach(self, claim: ParsedClaim, report: ParsedReport) -> float:
        if not claim.raw.closes:  # a duty opens with what to do, which does not narrow what it is for
            return 1
        scope = claim.lead_scope - self._closing.commonplace
        met = share(scope, report.words)
        if not scope or met >= 1 / 2 or len(self._closing.in_title(claim.subject_words, report)) > 1:
            return 1
        if claim.component and claim.component.isdisjoint(report.words):
            return _OTHER_COMPONENT
        if claim.raw.role in _NARROW_ROLES or claim.broad_weaknesses:
            return _OTHER_PATTERN
        return OTHER_CASE if met < SOME_OF_SCOPE else 1


def _spares(claim: ParsedClaim, report: ParsedReport) -> bool:
    """Whether the claim itself says that such a report still counts."""
    spared = claim.excepted_weaknesses - claim.main_weaknesses
    return any(not weakness.vague and weakness in spared for weakness in report.narrowest_weaknesses)


def _with_danger(fit: Fit) -> Fit:
    return replace(fit, preference=fit.preference + _FOR_CLOSING * fit.claim.raw.closes)


def _least(fit: Fit, promise: Fit | None) -> float:
    if not promise:
        return ENOUGH if fit.claim.raw.closes else _LEAST_FOR_A_DUTY
    # What is promised only to those who opt in is usually disclaimed for the rest.
    promised, disclaimed = promise.claim.main_weaknesses, fit.claim.main_weaknesses & fit.claim.attacks
    is_other_side = promise.claim.is_opt_in and any(
        one.overlaps(other) for one in promised for other in disclaimed
    )
    return ENOUGH if is_other_side else _AGAINST_A_PROPERTY


def _naming(claim: ParsedClaim, weakness: Weakness) -> Iterator[tuple[frozenset[Weakness], float]]:
    yield (claim.main_weaknesses | claim.broad_weaknesses) & claim.attacks, 1
    yield claim.main_weaknesses, BESIDE_THE_POINT  # to lack a defence excludes less than to name the attack
    yield claim.attacks, IN_PASSING * OTHER_CASE if claim.is_akin_to(weakness) else BESIDE_THE_POINT
