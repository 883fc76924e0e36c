"""Recall, noise and forbidden hits. ARP gives no formulas, so these are tmbot's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from tmbot.base.errors import TmbotError
from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.stats import Rate
from tmbot.base.text import counted
from tmbot.evaluation.retrieval.rows import WILDCARD, EvalRow, Hit, Retrieved, Retriever, matches, matches_any

DEFINITIONS = {
    "recall": "required fingerprints in the top N / required fingerprints",
    "noise": "B: results in the top N that are not required or acceptable, or are repeats / N",
    "noise_of_returned": "A: the same results / results returned, up to N",
    "forbidden_share": "C: forbidden results in the top N / N",
}


@dataclass(frozen=True)
class RowScore:
    row: EvalRow
    answer: Retrieved
    error: str = ""  # why there is no answer

    @property
    def top(self) -> tuple[Hit, ...]:
        return self.answer.hits[: self.row.expected.top_n]

    @cached_property
    def missing(self) -> list[str]:
        required = self.row.expected.required
        return [pin for pin in required if not any(matches(pin, hit.fingerprint) for hit in self.top)]

    @cached_property
    def forbidden(self) -> list[Hit]:
        return [hit for hit in self.top if matches_any(self.row.expected.forbidden, hit.fingerprint)]

    @cached_property
    def leaks(self) -> list[Hit]:
        """Another tenant's patterns, at any rank: one past the cut has been disclosed all the same."""
        foreign = self.row.foreign_patterns
        return [
            hit
            for hit in self.answer.hits
            if hit.tenant not in ("", self.row.tenant) or matches_any(foreign, hit.fingerprint)
        ]

    @property
    def recall(self) -> Rate:
        required = len(self.row.expected.required)
        return Rate(required - len(self.missing), required)

    @cached_property
    def noise(self) -> Rate:
        expected = self.row.expected
        wanted = (*expected.required, *expected.acceptable)
        useful = {hit.fingerprint for hit in self.top if matches_any(wanted, hit.fingerprint)}
        return Rate(len(self.top) - len(useful), expected.top_n)

    @property
    def noise_of_returned(self) -> Rate:
        return Rate(self.noise.count, len(self.top))

    @property
    def forbidden_share(self) -> Rate:
        return Rate(len(self.forbidden), self.row.expected.top_n)

    @cached_property
    def failures(self) -> list[str]:
        return [] if self.error else list(self._failures())

    @property
    def not_evaluated(self) -> list[str]:
        """What the row asks for, and the answer says nothing about."""
        row, answer = self.row, self.answer
        knows_owners = row.foreign_patterns or any(hit.tenant for hit in answer.hits) or not answer.hits
        reasons = {
            "the retriever reports no `flag_solved`": row.expected.flag_solved is not None
            and answer.flag_solved is None,
            "neither the row nor the results say which tenant owns what": row.tenant and not knows_owners,
            "it forbids a fingerprint that no claim has": answer.unknown,
        }
        return [reason for reason, applies in reasons.items() if applies and not self.error]

    @property
    def wildcards(self) -> list[str]:
        expected = self.row.expected
        return [pin for pin in (*expected.required, *expected.forbidden) if pin.endswith(WILDCARD)]

    @property
    def outcome(self) -> Outcome:
        if self.error:
            return Outcome.ERROR
        if self.failures:
            return Outcome.FAIL
        return Outcome.NOT_MEASURED if self.not_evaluated else Outcome.PASS

    def is_no_worse_than(self, earlier: "RowScore") -> bool:
        """A row that fails already is no licence to break the rest of it."""
        return earlier.outcome is Outcome.FAIL and self._faults <= earlier._faults

    @property
    def _faults(self) -> Counter[str]:
        """By pin, as a fingerprint under a wildcard changes when its claim is reworded."""
        banned = (*self.row.expected.forbidden, *self.row.foreign_patterns)
        found = (
            pin for pin in banned for hit in {*self.forbidden, *self.leaks} if matches(pin, hit.fingerprint)
        )
        return Counter([*self.missing, *found])

    def _failures(self) -> Iterator[str]:
        expected, recall, noise = self.row.expected, self.recall, self.noise
        if recall.count < expected.recall_min * recall.total:
            missing = ", ".join(f"`{pin}`" for pin in self.missing)
            yield f"it misses {missing} in the top {expected.top_n}"
        yield from (f"it finds the forbidden {_named(hit)}" for hit in self.forbidden)
        yield from (f"it sees another tenant's {_named(hit)}" for hit in self.leaks)
        if Fraction(noise.count, noise.total) > expected.noise_max:
            yield f"its noise is {noise.count} of {noise.total}, over {float(expected.noise_max):g}"
        if {expected.flag_solved, self.answer.flag_solved} == {True, False}:
            yield f"it is {'not ' if expected.flag_solved else ''}flagged as solved"


@dataclass(frozen=True)
class PolicyScore:
    """The rows of one version of the policy. No figure spans two."""

    policy: str
    scores: Sequence[RowScore]

    @property
    def passed(self) -> Rate:
        return Rate(sum(score.outcome is Outcome.PASS for score in self.scores), len(self.scores))

    @property
    def recall(self) -> Rate:
        return _pooled([score.recall for score in self.scores if not score.error])

    @property
    def noise(self) -> Rate:
        return _pooled([score.noise for score in self.scores if not score.error])

    @property
    def forbidden_hits(self) -> int:
        return sum(len(score.forbidden) for score in self.scores)


@dataclass(frozen=True)
class Retrieval:
    retriever: str
    scores: tuple[RowScore, ...] = ()
    left_out: tuple[EvalRow, ...] = ()  # written for another version of the policy
    failed_base: frozenset[str] = frozenset()  # the names of rows that fail without the change too
    skipped: str = ""  # why there are no scores

    @property
    def policies(self) -> list[PolicyScore]:
        grouped: dict[str, list[RowScore]] = {}
        for score in self.scores:
            grouped.setdefault(score.row.policy, []).append(score)
        return [PolicyScore(policy, grouped[policy]) for policy in sorted(grouped)]

    @property
    def broken(self) -> list[RowScore]:
        """The failing rows that the job answers for."""
        return [score for score in self.of(Outcome.FAIL) if score.row.name not in self.failed_base]

    @property
    def outcome(self) -> Outcome:
        return Outcome.FAIL if self.broken else self.measured

    @property
    def measured(self) -> Outcome:
        """Rows that pass or fail do not make up for one that was not evaluated."""
        return Outcome.worst(
            Outcome.PASS if score.outcome is Outcome.FAIL else score.outcome for score in self.scores
        )

    @property
    def summary(self) -> str:
        others = {
            "failed": len(self.broken),
            "failing on the base too": len(self.of(Outcome.FAIL)) - len(self.broken),
            "unanswered": len(self.of(Outcome.ERROR)),
            "not evaluated": len(self.of(Outcome.NOT_MEASURED)),
        }
        tally = "".join(f", {count:,} {name}" for name, count in others.items() if count)
        return (
            self.skipped
            or f"{counted(len(self.scores), 'row')}: {len(self.of(Outcome.PASS)):,} passed{tally}"
        )

    def of(self, outcome: Outcome) -> list[RowScore]:
        return [score for score in self.scores if score.outcome is outcome]


def evaluate(
    rows: Sequence[EvalRow], retriever: Retriever, *, policy: str = "", progress: Progress = silent
) -> Retrieval:
    """Each row under its own version of the policy, or those that have `policy` under that."""
    chosen = [row for row in rows if (row.policy == policy if policy else row.is_default)]
    scores = []
    for row in chosen:
        try:
            scores.append(RowScore(row, retriever.retrieve(row)))
        except TmbotError as error:
            scores.append(RowScore(row, Retrieved(), str(error)))
        progress("Retrieving", len(scores), len(chosen))
    names = {row.name for row in chosen}
    return Retrieval(retriever.name, tuple(scores), tuple(row for row in rows if row.name not in names))


def _named(hit: Hit) -> str:
    return f"`{hit.fingerprint}`" + (f" (line {hit.place.line})" if hit.place else "")


def _pooled(rates: Sequence[Rate]) -> Rate:
    return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))
