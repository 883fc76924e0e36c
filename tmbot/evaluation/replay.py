"""A dataset replayed several times over, since an LLM or a command may not answer the same twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tmbot.base.outcome import Outcome
from tmbot.base.progress import Progress, silent
from tmbot.base.stats import Rate
from tmbot.history.dataset import Dataset, PastReport
from tmbot.history.kind import Kind
from tmbot.history.replay import blinded, replay
from tmbot.history.score import HistoryScore, Result, State
from tmbot.model.companions import PROSE
from tmbot.model.document import Document
from tmbot.model.outline import read_outline
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect, Disposition
from tmbot.triage.reading import Identity, Reader, Reading, Report

STUB = "stub"
WIRING_CHECK = (
    "Wiring check: the answers are the data's own labels, so nothing here measures a model or a reader."
)

# For the readers that need none: the stub, and a command that brings its own.
NO_MODEL = ThreatModel(PROSE, b"", "", Document(), read_outline(Document()), Dialect.FREE_FORM)


@dataclass(frozen=True)
class StubReader:
    """Answers with the dataset's own labels, to show that files and scoring are wired up."""

    dataset: Dataset

    name = STUB
    identity = Identity(name)
    is_deterministic = True

    @classmethod
    def for_dataset(cls, dataset: Dataset) -> "StubReader":
        """It reads nothing, so its dataset has a number in place of each text, which may well be missing."""
        numbered = (replace(past, report=Report(f"Report {n}", "")) for n, past in enumerate(dataset.reports))
        return cls(replace(dataset, reports=tuple(numbered), rulings=()))

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        labels = {blinded(past): _label_of(past) for past in self.dataset.reports}
        return [Reading(bare_label=labels[report]) for report in reports]


@dataclass(frozen=True)
class Stability:
    """How one report fared over the repeats."""

    commonest: Result  # of answers that tie, the first
    answers: Counter[str]

    @property
    def share(self) -> Rate:
        return Rate(max(self.answers.values()), self.answers.total())


@dataclass(frozen=True)
class RepeatedReplay:
    name: str
    passes: tuple[HistoryScore, ...]

    @cached_property
    def stabilities(self) -> list[Stability]:
        return [_stability(results) for results in zip(*(each.results for each in self.passes), strict=True)]

    @cached_property
    def headline(self) -> HistoryScore:
        """The score of each report's commonest answer."""
        return self.passes[0]._replace(
            results=tuple(stability.commonest for stability in self.stabilities),
            notes=tuple(dict.fromkeys(note for each in self.passes for note in each.notes)),
            error=next((each.error for each in self.passes if each.error), ""),
        )

    @property
    def unstable(self) -> list[Stability]:
        return [stability for stability in self.stabilities if len(stability.answers) > 1]

    @property
    def outcome(self) -> Outcome:
        """A reader that closes a vulnerability one time in five is not safe, so every repeat must pass."""
        return Outcome.worst(score.outcome for score in (self.headline, *self.passes))


@dataclass(frozen=True)
class ReplayEvaluation:
    projects: tuple[RepeatedReplay, ...]
    timestamp: str

    @property
    def runner(self) -> str:
        return self.projects[0].headline.reader

    @property
    def is_wiring_check(self) -> bool:
        return self.runner == STUB

    @property
    def outcome(self) -> Outcome:
        return Outcome.worst(project.outcome for project in self.projects)


def replay_repeatedly(
    name: str,
    model: ThreatModel,
    dataset: Dataset,
    reader: Reader,
    *,
    repeats: int,
    cry_wolf_threshold: float,
    progress: Progress = silent,
) -> RepeatedReplay:
    passes = (
        replay(
            model, dataset, reader, cry_wolf_threshold=cry_wolf_threshold, repeat=repeat, progress=progress
        )
        for repeat in range(repeats)
    )
    return RepeatedReplay(name, tuple(map(_with_nothing_missing, passes)))


def _with_nothing_missing(score: HistoryScore) -> HistoryScore:
    """The main job scores what it can. An evaluation with a hole in it does not pass."""
    unscored = sum(result.state is State.UNSCORED and not result.is_set_aside for result in score.results)
    if unscored and not score.error:
        return score._replace(error=f"there is no prediction for {unscored} of {len(score.results)} reports")
    return score


def _stability(results: Sequence[Result]) -> Stability:
    answers = Counter(str(result.routing) for result in results)
    commonest = answers.most_common(1)[0][0]
    return Stability(next(result for result in results if str(result.routing) == commonest), answers)


def _label_of(past: PastReport) -> str:
    return past.truth or (
        Disposition.VALID if past.kind is Kind.VULNERABILITY else Disposition.KNOWN_NON_FINDING
    )
