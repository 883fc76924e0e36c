"""The past vulnerabilities that an edit bears on. They tell a reviewer where to look, and decide nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import log
from typing import NamedTuple

from tmbot.change.claims import ClaimChange
from tmbot.change.edit_direction import EditEffect
from tmbot.change.flips import HistoryChange
from tmbot.change.guard import GuardedEdit
from tmbot.history.dataset import PastReport
from tmbot.history.score import Result, State
from tmbot.text.sentences import sentences
from tmbot.text.words import content_words, stem
from tmbot.triage.builtin.lexicon import lexicon
from tmbot.triage.builtin.parsed_claim import ParsedClaim
from tmbot.triage.builtin.parsed_report import ParsedReport

MOST_WEIGHED = 50  # edits; a rewrite has to be read whole anyway

# How likely a mention is to matter. The share of a subject's words that a report has lies between 0 and 1.
_SAME_WEAKNESS, _SAME_NAME, _SAME_CIRCUMSTANCE, _CONSEQUENCE = 2.0, 1.5, 1.0, 0.75
_ENOUGH_OF_A_SUBJECT = 0.5
_SHORTEST_NAME = 4


class Stake(NamedTuple):
    past: PastReport
    why: str  # a clause


def stakes_of(
    edits: Sequence[ClaimChange],
    guarded: Sequence[GuardedEdit],
    history: HistoryChange,
    vulnerabilities: Sequence[PastReport],
    replayed: Sequence[Result],
) -> dict[ClaimChange, tuple[Stake, ...]]:
    """For each edit that needs review, the likeliest first."""
    ratified = {each.edit: each.ids for each in guarded}
    by_id, mentions = {past.id: past for past in vulnerabilities}, _Mentions(vulnerabilities)
    riskier = [edit for edit in edits if edit.needs_review and edit.effect is EditEffect.CLOSES_MORE]
    stakes = {}
    for edit in [*ratified, *riskier[:MOST_WEIGHED]]:
        reasons = [
            *((name, "a maintainer tied it to these words") for name in ratified.get(edit, ())),
            *_replayed(edit, history, replayed),
            *mentions.of(edit),
        ]
        firsts = dict(reversed(reasons))
        names = dict.fromkeys(name for name, _ in reasons if name in by_id)
        stakes[edit] = tuple(Stake(by_id[name], firsts[name]) for name in names)
    return stakes


def _replayed(
    edit: ClaimChange, history: HistoryChange, replayed: Sequence[Result]
) -> Iterator[tuple[str, str]]:
    for flip in history.flips:
        if flip.confirmed and flip.cause == edit:
            was, now = flip.base.routing, flip.head.routing
            yield flip.id, f"its answer goes from `{was}` to `{now}` ({now.certainty or 'unscored'})"
    for exposure in history.exposures:
        if exposure.cause == edit:
            yield exposure.result.past.id, "this could be cited against it"
    texts = {claim.text for claim in (*edit.touches, edit.claim)}
    for result in replayed:
        if result.state is State.BACKED and result.routing.claim and result.routing.claim.text in texts:
            yield result.past.id, f"this is the promise that covers it ({result.certainty})"


class _Mentions:
    """Which reports speak of the weakness, the adversary, the component or the input that an edit names."""

    def __init__(self, vulnerabilities: Sequence[PastReport]) -> None:
        self._reports = {past.id: ParsedReport(past.report, lambda _: False) for past in vulnerabilities}

    def of(self, edit: ClaimChange) -> list[tuple[str, str]]:
        claim = _what_is_new(edit)
        found = []
        for name, report in self._reports.items():
            if signs := sorted(self._signs(claim, report), reverse=True):
                found.append((-sum(weight for weight, _ in signs), name, f"it mentions {signs[0][1]}"))
        return [(name, why) for _, name, why in sorted(found)]

    def _signs(self, claim: ParsedClaim, report: ParsedReport) -> Iterator[tuple[float, str]]:
        for weakness in claim.weaknesses:
            if any(other.is_a(weakness) for other in report.weaknesses):
                yield _SAME_WEAKNESS / (1 + weakness.vague), weakness.name
            elif weakness.name in report.topics and weakness in claim.main_weaknesses:
                yield _CONSEQUENCE, f"what can lead to {weakness.name}"
        for circumstance in {mention.meaning for mention in claim.circumstances} & report.hinted.keys():
            yield _SAME_CIRCUMSTANCE, circumstance.name
        for span in claim.raw.text.split("`")[1::2]:
            name = span.partition(":")[0].strip("/*()").rpartition("/")[2]
            if len(name) >= _SHORTEST_NAME and name in report.raw.text:
                yield _SAME_NAME, f"`{name}`"
        cells = claim.raw.text.split(" | ")[:-1][:2]  # the last one answers, and names nothing
        for subject in {claim.lead_scope, *map(lexicon().distinctive_words, cells)} - {frozenset()}:
            shared = subject & report.words
            share = sum(map(self._rarity, shared)) / sum(map(self._rarity, subject))
            if share >= _ENOUGH_OF_A_SUBJECT:
                yield share, f"“{_as_written(shared, claim.raw.text)}”"

    def _rarity(self, word: str) -> float:
        return log((len(self._reports) + 1) / max(self._counts[word], 1))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(word for report in self._reports.values() for word in report.words)


def _what_is_new(edit: ClaimChange) -> ParsedClaim:
    """The sentences that an edit brings, or the whole claim if it is that which now reads otherwise."""
    claim, before = edit.claim, edit.before
    if before and edit.after and before.disposition is claim.disposition:
        earlier = set(sentences(before.text))
        if brought := " ".join(one for one in sentences(claim.text) if one not in earlier):
            claim = claim._replace(text=brought, name=claim.name if claim.name in brought else "")
    return ParsedClaim.of(claim)


def _as_written(stems: frozenset[str], text: str) -> str:
    written = (word for word in content_words(text) if stem(word) in stems)
    return " ".join(dict.fromkeys(written))
