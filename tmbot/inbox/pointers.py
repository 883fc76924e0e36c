"""Other reports that bear on one: possible duplicates, and the advisories that it names.

They only point. How a report ended says nothing of the next one like it, so no routing depends on them.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.recall import Changes, recall
from tmbot.history.replay import ADVISORY_ID, by_report, ids_in
from tmbot.history.rulings import RulingKind
from tmbot.history.score import TO_RENEW, RulingState, in_words
from tmbot.model.threat_model import ThreatModel
from tmbot.text.words import content_words, root
from tmbot.triage.reading import Report
from tmbot.triage.router import route

# Reports on one topic are all somewhat alike. Between these two, one must stand well clear of the rest.
_LEAST_LIKENESS, _AMPLE_LIKENESS, _LEAD = 0.3, 0.4, 3
MOST_SIMILAR = 3
_LONG_BODY = 300  # characters; it would drown the title, which names the flaw
_COMPARED_CHARACTERS = 6000  # what follows is logs
# A report is compared in full only with those that share most of its rarest words.
_RAREST_WORDS, _HOLDERS_OF_A_WORD, _CANDIDATES = 16, 100, 8

_Vector = dict[str, float]


class Pointer(NamedTuple):
    id: str
    title: str = ""
    outcome: str = ""  # empty for a report of the same inbox, or one that the history lacks
    ruling: str = ""
    likeness: float = 0  # the cosine of their TF-IDF vectors


class Pointers:
    def __init__(self, model: ThreatModel, new: Sequence[PastReport], history: Dataset) -> None:
        self._model, self._new = model, len(new)
        self._reports = [*new, *history.reports]
        self._rulings = by_report(history, history.rulings)
        self._by_id = {name: past for past in history.reports for name in past.ids}
        self._described: dict[str, Pointer] = {}
        self._vectors = _vectors([past.report for past in self._reports])
        self._holders: dict[str, list[int]] = defaultdict(list)
        for position, vector in enumerate(self._vectors):
            for word in vector:
                self._holders[word].append(position)

    def similar_to(self, position: int) -> list[Pointer]:
        """`position` is among the new reports."""
        vector = self._vectors[position]
        shared = (word for word in vector if len(self._holders[word]) > 1)
        votes = Counter[int]()
        rarest = heapq.nlargest(_RAREST_WORDS, shared, key=vector.__getitem__)
        # A common word can vote only for its first holders, which would crowd out a later copy.
        for word in [word for word in rarest if len(self._holders[word]) <= _HOLDERS_OF_A_WORD] or rarest:
            votes.update(self._holders[word][:_HOLDERS_OF_A_WORD])
        del votes[position]
        # Of those that share as many words, the shortest have the least else in them.
        nearest = heapq.nlargest(_CANDIDATES, votes, key=lambda one: (votes[one], -len(self._vectors[one])))
        # Of a report that is in both the inbox and the history, the later copy has the outcome.
        others = {self._key(other): other for other in sorted(nearest)}
        others.pop(self._key(position), None)
        scored = [(_likeness(vector, self._vectors[other]), other) for other in others.values()]
        scored.sort(key=lambda pair: -pair[0])
        crowd = scored[MOST_SIMILAR][0] if len(scored) > MOST_SIMILAR else 0
        least = min(max(_LEAST_LIKENESS, _LEAD * crowd), _AMPLE_LIKENESS)
        return [
            self._at(other)._replace(likeness=likeness)
            for likeness, other in scored[:MOST_SIMILAR]
            if likeness >= least
        ]

    def named_by(self, new: PastReport) -> list[Pointer]:
        text = new.report.text
        known = (self._by_id[name] for name in sorted(ids_in(text) - new.ids) if name in self._by_id)
        advisories = {name.casefold(): name for name in ADVISORY_ID.findall(text)}
        unknown = (name for key, name in advisories.items() if key not in self._by_id and key not in new.ids)
        return list(dict.fromkeys((*map(self._past, known), *map(Pointer, unknown))))

    def _key(self, position: int) -> tuple[str, Report]:
        return self._reports[position].id, self._reports[position].report

    def _at(self, position: int) -> Pointer:
        past = self._reports[position]
        return Pointer(past.id, past.report.title) if position < self._new else self._past(past)

    def _past(self, past: PastReport) -> Pointer:
        if past.id not in self._described:
            outcome = "vulnerability" if past.kind is Kind.VULNERABILITY else "rejected"
            self._described[past.id] = Pointer(
                past.id, past.report.title, outcome, "; ".join(self._ruling(past))
            )
        return self._described[past.id]

    def _ruling(self, past: PastReport) -> Iterator[str]:
        if not (ruling := self._rulings.get(past.id)):
            return
        applied = recall(ruling, past.report, Changes.since(ruling.weighed_against, self._model))
        if ruling.standing is not RulingKind.RATIFIED:
            yield in_words(ruling.standing)
        elif applied.ruling_state is not RulingState.LOST:
            routing = route(self._model, applied.reading)
            yield f"{routing}, by {routing.claim.place}" if routing.claim else str(routing)
        if applied.ruling_state in TO_RENEW:
            yield "the model has changed since"
        if ruling.reason:
            yield ruling.reason


def _likeness(one: _Vector, other: _Vector) -> float:
    return round(sum(one[word] * other[word] for word in one.keys() & other.keys()), 2)


def _vectors(reports: Sequence[Report]) -> list[_Vector]:
    counts = list(map(_word_counts, reports))
    holders = Counter(word for count in counts for word in count)
    rarity = {word: 1 + math.log((1 + len(counts)) / (1 + number)) for word, number in holders.items()}
    vectors = []
    for count in counts:
        vector = {word: (1 + math.log(times)) * rarity[word] for word, times in count.items()}
        length = math.hypot(*vector.values())
        vectors.append({word: weight / length for word, weight in vector.items()})
    return vectors


def _word_counts(report: Report) -> Counter[str]:
    """The headings of a form are the same in every report that was sent through it."""
    body = re.sub(r"(?m)^#+ .*", "", report.body[:_COMPARED_CHARACTERS])
    titles = [report.title] * (2 if len(body) > _LONG_BODY else 1)
    return Counter(map(root, content_words(ADVISORY_ID.sub("", "\n".join((*titles, body))))))
