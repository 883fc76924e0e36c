"""How well a claim fits a report, from 0 to 1. A fit backs a report or exposes it, and never closes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from tmbot.model.vocabulary import Role
from tmbot.text.phrases import Meaning, Mention
from tmbot.text.words import content_words, stem, written_words
from tmbot.triage.builtin.lexicon import Weakness
from tmbot.triage.builtin.negation import is_switched_off
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.builtin.parsed_report import ParsedReport
from tmbot.triage.ranking import ClaimIndex

ENOUGH = 0.5

# A fit by weakness starts from how the report's weakness stands to the claim's...
_SAME, _CASE_OF, _LEADS_TO, _WIDER = 1.0, 0.9, 0.7, 0.6
# ...and is multiplied by each of these that holds.
_VAGUE = 0.6  # the weakness is the outcome of many others
_ONLY_OUTCOME = 0.85  # and the report names the flaw behind it too
_EXCEPTED = 0.7  # the claim makes an exception of it
IN_PASSING = 0.85  # the claim names it, though not in its head
BESIDE_THE_POINT = 0.55  # and its head is about an unrelated one
OTHER_CASE = 0.8  # the claim's head narrows it, in words that the report lacks
SOME_OF_SCOPE = 0.3  # the share of those words that a report needs

# These only order the claims that fit.
_FOR_SCOPE = 0.2  # times the share of the head's words that the report has
_FOR_TITLE = 0.15  # the report's title and the claim's first sentence name the same thing
_FOR_COMPONENT = 0.3  # the report names a component that the claim lists
_FOR_FURTHER_WEAKNESS = 0.1

_MOST_OF_TOPIC = 0.85
_MOST_RANKED = 20
_MOST_NAMED = 5

# For the properties that back a report.
_AS_SYMPTOM = 0.95
_OTHER_COMPONENT = 0.45  # the property is of a named component, and the report of none or another
_NOT_OPTED_IN = 0.45  # it holds only where something is switched on, which the report never mentions
_TOPIC_IN_TITLE, _TOPIC_IN_BODY = 0.8, 0.6
_FOR_STANDING, _FOR_LIKENESS = 0.1, 0.2

# The weaknesses that a claim names, in groups, each with the weight of being named in that way.
Naming = Callable[[ParsedClaim, Weakness], Iterable[tuple[frozenset[Weakness], float]]]


@dataclass(frozen=True)
class Fit:
    claim: ParsedClaim
    strength: float
    evidence: Callable[[], str]  # written only for the few that are shown
    preference: float = 0  # added to its strength, to order it among others


class Candidates:
    """The claims of one kind, and the ways in which a report can fit one."""

    def __init__(self, claims: Sequence[ParsedClaim], commonplace: frozenset[str], naming: Naming) -> None:
        """`commonplace` words are all over the model, so that sharing one with a claim shows nothing."""
        self.claims = claims
        self.commonplace = commonplace
        self._naming = naming
        self._parsed = {claim.raw: claim for claim in claims}
        self._index = ClaimIndex(self._parsed)
        self._topical = [(each, _MOST_OF_TOPIC * len(each.topic)) for each in claims if each.topic]
        self._bearings = cache(self._bearings_on)

    def by_weakness(
        self, report: ParsedReport, reach: Callable[[ParsedClaim, ParsedReport], float]
    ) -> Iterator[Fit]:
        """`reach` says how surely a claim holds where the report is."""
        bearings: dict[ParsedClaim, dict[Weakness, float]] = {}
        names_a_flaw = not all(weakness.vague for weakness in report.narrowest_weaknesses)
        for weakness in report.narrowest_weaknesses:
            weight = _ONLY_OUTCOME if weakness.vague and names_a_flaw else 1
            for claim, bearing in self._bearings(weakness):
                bearings.setdefault(claim, {})[weakness] = bearing * weight
        for claim, found in bearings.items():
            best = max(found, key=found.__getitem__)
            if found[best] >= ENOUGH:
                further = _FOR_FURTHER_WEAKNESS * min(2, sum(found.values()) - found[best])
                evidence = _linking(claim, report.narrowest_weaknesses[best])
                yield Fit(claim, found[best] * reach(claim, report), evidence, further)

    def by_topic(self, report: ParsedReport, *, in_title: float, in_body: float) -> Iterator[Fit]:
        """One sentence of the report names the very thing that the claim is about."""
        for claim, least in self._topical:
            if len(claim.topic & report.words) < least:
                continue
            sentence = report.sentence_with(claim.topic)
            shared, is_titled = claim.topic.intersection(sentence.words), sentence is report.title
            signs = (len(shared) > 1) + bool(shared - self.commonplace) + (is_titled and claim.raw.closes)
            if signs > 1 and share(claim.topic, shared) >= _MOST_OF_TOPIC:
                yield Fit(claim, in_title if is_titled else in_body, sharing_words(shared, report))

    def ordered(
        self, fits: Iterable[Fit], report: ParsedReport, likeness: Mapping[ParsedClaim, float]
    ) -> list[Fit]:
        """The strongest fit of each claim, best first. `likeness` is added to a claim's merit."""
        strongest = {fit.claim: fit for fit in sorted(fits, key=lambda fit: fit.strength)}.values()

        def merit(fit: Fit) -> float:
            return (
                fit.strength
                + fit.preference
                + _FOR_SCOPE * share(fit.claim.scope - self.commonplace, report.words)
                + _FOR_TITLE * bool(self.in_title(fit.claim.subject_words, report))
                + _FOR_COMPONENT * (not fit.claim.listed_components.isdisjoint(report.words))
                + likeness.get(fit.claim, 0)
            )

        return sorted(strongest, key=lambda fit: (-merit(fit), fit.claim.raw.place))

    def in_title(self, stems: frozenset[str], report: ParsedReport) -> frozenset[str]:
        """Those of a claim's words by which the report's title says where the fault is."""
        return (stems & report.title_subject) - self.commonplace

    def likeness(self, report: ParsedReport, weight: float) -> dict[ParsedClaim, float]:
        """BM25, best first, scaled so that the best has the given weight."""
        ranked = self._index.rank(report.opening, limit=_MOST_RANKED)
        return {self._parsed[each.claim]: weight * each.score / ranked[0].score for each in ranked}

    def _bearings_on(self, weakness: Weakness) -> list[tuple[ParsedClaim, float]]:
        return [(claim, bearing) for claim in self.claims if (bearing := self._bearing(claim, weakness))]

    def _bearing(self, claim: ParsedClaim, weakness: Weakness) -> float:
        groups = self._naming(claim, weakness)
        bearings = (
            weight * _closeness(weakness, other, claim) for named, weight in groups for other in named
        )
        return max(bearings, default=0) * (_EXCEPTED if weakness in claim.excepted_weaknesses else 1)


class Backing:
    """The properties that a report would violate."""

    def __init__(self, claims: Sequence[ParsedClaim], commonplace: frozenset[str]) -> None:
        self._properties = Candidates(claims, commonplace, _naming)

    def fits(self, report: ParsedReport) -> list[Fit]:
        """Best first."""
        fits = (
            *self._properties.by_weakness(report, self._reach),
            *self._properties.by_topic(report, in_title=_TOPIC_IN_TITLE, in_body=_TOPIC_IN_BODY),
            *self._by_title(report),
        )
        enough = [_with_standing(fit) for fit in fits if fit.strength >= ENOUGH]
        # Where the property that fits does not hold, one that fits no better cannot stand in for it.
        void = max((fit.strength for fit in enough if _is_void(fit.claim, report)), default=0)
        enough = [fit for fit in enough if fit.strength > void]
        has_rivals = len({fit.claim for fit in enough}) > 1
        likeness = self._properties.likeness(report, _FOR_LIKENESS) if has_rivals else {}
        return self._properties.ordered(enough, report, likeness)

    def _by_title(self, report: ParsedReport) -> Iterator[Fit]:
        """For a flaw that the vocabulary lacks: most of what the title says is in the property."""
        if all(weakness.vague for weakness in report.narrowest_weaknesses):
            subject = report.title_subject - self._properties.commonplace
            for claim in self._properties.claims:
                if len(shared := subject & claim.words) > 1 and share(subject, shared) >= 1 / 2:
                    yield Fit(claim, ENOUGH, sharing_words(shared, report))

    def _reach(self, claim: ParsedClaim, report: ParsedReport) -> float:
        scope = claim.scope - self._properties.commonplace
        met = share(scope, report.words)
        opted_into = claim.condition - self._properties.commonplace if claim.is_opt_in else None
        if opted_into and opted_into.isdisjoint(report.words):
            return _NOT_OPTED_IN
        if len(self._properties.in_title(claim.words, report)) > 1:
            return 1
        if claim.listed_components:
            is_named = met >= SOME_OF_SCOPE or not claim.listed_components.isdisjoint(report.words)
            return 1 if is_named else OTHER_CASE
        if claim.component and claim.component.isdisjoint(report.words) and met < 1 / 2:
            return _OTHER_COMPONENT
        is_of_another_thing = claim.thing and claim.thing.isdisjoint(report.words)
        if is_of_another_thing and not self._properties.in_title(claim.words, report):
            return _OTHER_COMPONENT
        return OTHER_CASE if scope and met < SOME_OF_SCOPE else 1


def _is_void(claim: ParsedClaim, report: ParsedReport) -> bool:
    """Whether the report says that what the property depends on was not set up."""
    needed = claim.condition & report.words
    return bool(needed) and any(is_switched_off(needed, sentence) for sentence in report.sentences)


def _naming(claim: ParsedClaim, weakness: Weakness) -> Iterator[tuple[frozenset[Weakness], float]]:
    on_topic = claim.is_akin_to(weakness)
    yield claim.main_weaknesses, 1
    yield claim.symptoms, _AS_SYMPTOM if on_topic else BESIDE_THE_POINT
    yield claim.weaknesses, IN_PASSING if on_topic else BESIDE_THE_POINT


def _with_standing(fit: Fit) -> Fit:
    """A property that is listed as one, gives its symptoms and needs no opt-in is the one to cite."""
    claim = fit.claim
    standing = (claim.raw.role is Role.PROPERTIES_PROVIDED) + bool(claim.symptoms) - claim.is_opt_in
    return replace(fit, preference=fit.preference + _FOR_STANDING * standing)


def citing(finding: str, mention: Mention[Meaning]) -> Callable[[], str]:
    return lambda: f"{finding}, and the report says {mention.quote}."


def _linking(claim: ParsedClaim, mention: Mention[Weakness]) -> Callable[[], str]:
    def evidence() -> str:
        flaw = mention.meaning
        by_name = sorted(claim.weaknesses | claim.attacks | claim.main_weaknesses, key=lambda one: one.name)
        named = max(by_name, key=lambda other: (other is flaw, _closeness(flaw, other, claim)))
        if named is flaw:
            link = ""
        elif flaw.is_a(named):
            link = f", which covers {flaw.name}"
        else:
            link = f", a case of {flaw.name}" if named.is_a(flaw) else f", which {flaw.name} can lead to"
        return citing(f"The claim speaks of {named.name}{link}", mention)()

    return evidence


def sharing_words(shared: frozenset[str], report: ParsedReport) -> Callable[[], str]:
    """Evidence that owns up to being likeness. It names whole words, as the report writes them."""

    def evidence() -> str:
        written: dict[str, str] = {}
        for word in written_words(f"{report.opening} {report.sentence_with(shared).text}"):
            if not shared.isdisjoint(map(stem, content_words(word))):
                written.setdefault(stem(word), word)
        sentence = report.sentence_with(shared)
        quote = sentence.quote(next((at for at, word in enumerate(sentence.words) if word in shared), 0))
        named = ", ".join(islice(written.values(), _MOST_NAMED))
        return f"Only shared words{named and f' ({named})'} link the claim to the report, which says {quote}."

    return evidence


def share(wanted: frozenset[str], found: frozenset[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0


def _closeness(weakness: Weakness, other: Weakness, claim: ParsedClaim) -> float:
    if weakness.is_a(other):
        closeness = _SAME if weakness is other else _CASE_OF
    elif other.name in weakness.causes and not claim.raw.closes:  # to excuse a crash excuses no overflow
        closeness = _LEADS_TO
    else:
        closeness = _WIDER * other.is_a(weakness)
    is_vague = (weakness.vague or other.vague) and other not in claim.broad_weaknesses
    return closeness * (_VAGUE if is_vague else 1)
