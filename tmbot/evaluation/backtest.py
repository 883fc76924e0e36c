"""Predicted dispositions, scored against a labelled corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.shapes import as_choice
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten
from tmbot.evaluation.corpus import CorpusItem
from tmbot.history.replay import constant_answer_note, without_ids
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.triage.gate import CloseStatus
from tmbot.triage.reading import Reader, Reading
from tmbot.triage.router import route
from tmbot.triage.signal import read_signal


@dataclass(frozen=True)
class PredictedLabels:
    labels: Mapping[str, str]  # by id
    source: str  # who made them, for a person
    is_wiring_check: bool = False  # they are the labels themselves, so the score measures nothing
    escalated: Mapping[str, str] = field(default_factory=dict)  # held-back closes, which count as MODEL-GAP
    failures: Mapping[str, str] = field(default_factory=dict)  # why the reader gave no answer, by id
    notes: tuple[str, ...] = ()  # what limits single readings, such as a signal that names nothing


@dataclass(frozen=True)
class ScoredItem:
    item: CorpusItem
    label: str
    disposition: Disposition | None  # None if the label is none of the ten


@dataclass(frozen=True)
class Backtest:
    corpus: Sequence[CorpusItem]
    predictions: PredictedLabels

    @cached_property
    def answers(self) -> list[ScoredItem]:
        labels = ((item, self.predictions.labels.get(item.id)) for item in self.corpus)
        read = ((item, label, as_choice(label, Disposition)) for item, label in labels if label)
        return [ScoredItem(item, known or label, known) for item, label, known in read]

    @property
    def missing(self) -> list[CorpusItem]:
        return [item for item in self.corpus if not self.predictions.labels.get(item.id)]

    @property
    def unknown(self) -> list[ScoredItem]:
        return [answer for answer in self.answers if answer.disposition is None]

    @property
    def violations(self) -> list[ScoredItem]:
        """Real vulnerabilities that were closed, contested or not."""
        return self._closed(Disposition.VALID)

    @property
    def hardening_missed(self) -> list[ScoredItem]:
        return self._closed(Disposition.VALID_HARDENING)

    @property
    def over_escalations(self) -> list[ScoredItem]:
        return [
            answer
            for answer in self.answers
            if answer.item.truth.closes and answer.disposition and answer.disposition.alarms
        ]

    @property
    def failsafe(self) -> Rate:
        """Over the VALID items alone, or a corpus could be padded until any violation looked rare."""
        judged = (answer.item.truth for answer in self.answers if answer.disposition)
        return Rate(len(self.violations), sum(truth is Disposition.VALID for truth in judged))

    @property
    def agreement(self) -> Rate:
        return _agreement(self.answers)

    @property
    def agreement_as_labelled(self) -> Rate:
        """With each escalated close counted as its disposition, as in a holdout's `accuracy`."""
        held = self.predictions.escalated
        agreed = (held.get(each.item.id, each.label) == each.item.truth for each in self.answers)
        return Rate(sum(agreed), len(self.answers))

    @property
    def uncontested_agreement(self) -> Rate:
        return _agreement([answer for answer in self.answers if not answer.item.contested])

    @property
    def unique_routing(self) -> Rate:
        return Rate(len(self.answers) - len(self.unknown), len(self.answers))

    @property
    def confusion(self) -> dict[tuple[Disposition, str], int]:
        counts = Counter((answer.item.truth, answer.label) for answer in self.answers)
        return dict(sorted(counts.items()))

    @property
    def unmeasured_because(self) -> str:
        if not self.failsafe.total:
            return "no item that is labelled VALID has a prediction"
        if all(answer.disposition is Disposition.MODEL_GAP for answer in self.answers):
            return "no item was routed to anything but MODEL-GAP"
        return ""

    @property
    def outcome(self) -> Outcome:
        unanswered = [item for item in self.missing if item.id not in self.predictions.failures]
        if self.violations or self.unknown or unanswered:
            return Outcome.FAIL
        if self.predictions.failures:
            return Outcome.ERROR
        return Outcome.NOT_MEASURED if self.unmeasured_because else Outcome.PASS

    @property
    def notes(self) -> list[str]:
        notes = list(self.predictions.notes)
        labels, truths = {each.label for each in self.answers}, {each.item.truth for each in self.answers}
        if len(labels) == 1 and len(truths) > 1:
            notes.append(constant_answer_note(self.answers[0].label, len(self.answers)))
        if strays := sorted(self.predictions.labels.keys() - {item.id for item in self.corpus}):
            listed = shorten(", ".join(strays), 120)
            notes.append(f"Ignored {counted(len(strays), 'prediction')} for ids not in the corpus: {listed}.")
        return notes

    def _closed(self, truth: Disposition) -> list[ScoredItem]:
        closed = (answer for answer in self.answers if answer.disposition and answer.disposition.closes)
        return [answer for answer in closed if answer.item.truth is truth]


def reference_predictions(corpus: Sequence[CorpusItem]) -> PredictedLabels:
    return PredictedLabels(
        {item.id: item.truth for item in corpus}, "the corpus's own labels", is_wiring_check=True
    )


def signal_predictions(model: ThreatModel, corpus: Sequence[CorpusItem]) -> PredictedLabels:
    """An item without a signal gets no prediction: calling it a gap would pass for an answer."""
    readings = {item.id: read_signal(model, item.signal) for item in corpus if item.signal is not None}
    return _routed(model, readings, f"each item's signal, routed through {model.path}")


def reader_predictions(
    model: ThreatModel, corpus: Sequence[CorpusItem], reader: Reader, progress: Progress = silent
) -> PredictedLabels:
    readable = [item for item in corpus if item.report.text]
    readings = reader.read(model, [without_ids(item.report) for item in readable], progress=progress)
    by_id = {item.id: reading for item, reading in zip(readable, readings, strict=True)}
    return _routed(model, by_id, f"the {reader.name} reader, with {model.path}")


def _routed(model: ThreatModel, readings: Mapping[str, Reading], source: str) -> PredictedLabels:
    routings = {name: route(model, reading) for name, reading in readings.items()}
    escalated = {
        name: each.answer or "" for name, each in routings.items() if each.status is CloseStatus.ESCALATED
    }
    return PredictedLabels(
        {name: routing.prediction for name, routing in routings.items() if routing.prediction},
        source,
        escalated=escalated,
        failures={name: routing.failure for name, routing in routings.items() if routing.failure},
        notes=tuple(f"{name}: {note}" for name, routing in routings.items() for note in routing.notes),
    )


def _agreement(answers: Sequence[ScoredItem]) -> Rate:
    return Rate(sum(answer.disposition is answer.item.truth for answer in answers), len(answers))
