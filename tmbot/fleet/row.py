"""What the table says of one repository."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.certainty import Certainties
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import COUNT, NUMBER, SOME_TEXT, TEXT, TEXTS, list_of, one_of
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten
from tmbot.history.score import State, certainties_of
from tmbot.scorecard import Assessment, Scorecard, Stage

_NOTE_WIDTH = 400
_NAMED_MISSES = 3
_UNCOUNTED = Certainties()


class RowStatus(StrEnum):
    """Worst first."""

    FAIL = "fail"
    ERROR = "error"
    MISSING = "missing"  # no shard reported on it
    NO_MODEL = "no-model"
    NOT_MEASURED = "not-measured"  # nothing failed, and a stage had nothing to measure
    PASS = "pass"

    @property
    def outcome(self) -> Outcome:
        others = {RowStatus.MISSING: Outcome.ERROR, RowStatus.NO_MODEL: Outcome.NOT_MEASURED}
        return others.get(self) or Outcome(self.value)


class _RateRecord(Record):
    value = optional(NUMBER, None)
    count = required(COUNT)
    total = required(COUNT, about="0 means not measured.")
    interval = optional(list_of(NUMBER), None, about="The 95% Wilson interval.")


_RATE = (
    nested(_RateRecord)
    .where(lambda rate: rate.count <= rate.total, "a count within its total")
    .then(lambda rate: Rate(rate.count, rate.total), Rate(0, 0))
)


class _CertaintiesRecord(Record):
    confirmed = required(COUNT)
    read = required(COUNT)
    guessed = required(COUNT)


_CERTAINTIES = nested(_CertaintiesRecord).then(
    lambda counts: Certainties(counts.confirmed, counts.read, counts.guessed), Certainties()
)


class _FiguresRecord(Record):
    models = optional(TEXTS, about="Their paths.")
    errors = required(COUNT)
    warnings = required(COUNT)
    open_questions = required(COUNT)
    missing_sections = required(COUNT)
    misses = optional(TEXTS, about="The ids of the real vulnerabilities that would be closed.")
    exposed = required(COUNT, about="Vulnerabilities that stay open, though a closing claim may fit.")
    catch = required(_RATE, about="Vulnerabilities kept open.")
    backed = required(_RATE, about="Vulnerabilities that a property backs.")
    cry_wolf = required(_RATE, about="Rejected reports called valid.")
    certainty = optional(_CERTAINTIES, about="Of all the vulnerabilities. An older table has none.")
    backed_certainty = optional(_CERTAINTIES, about="Of the backed ones.")


class RowRecord(Record):
    name = required(SOME_TEXT, about="Unique in the fleet.")
    status = required(one_of(RowStatus), about="Worst first.")
    note = optional(TEXT, about="Why it is no pass, for a person.")
    repo = optional(TEXT, None, about="Its URL.")
    commit = optional(TEXT, None, about="The commit that was read.")
    figures = optional(
        nested(_FiguresRecord), None, about="Summed over its models. Null where none was read."
    )


@dataclass(frozen=True)
class Figures:
    """Summed over the models of a repository."""

    models: tuple[str, ...]
    errors: int
    warnings: int
    open_questions: int
    missing_sections: int
    misses: tuple[str, ...]
    exposed: int
    catch: Rate
    backed: Rate
    cry_wolf: Rate
    certainty: Certainties = _UNCOUNTED
    backed_certainty: Certainties = _UNCOUNTED

    @classmethod
    def of(cls, scorecard: Scorecard) -> "Figures":
        models = scorecard.assessments
        histories = [each.history for each in models if each.history]
        return cls(
            tuple(each.model.path for each in models),
            errors=sum(len(each.validation.of(Severity.ERROR)) for each in models),
            warnings=sum(len(each.validation.of(Severity.WARNING)) for each in models),
            open_questions=sum(len(each.gaps.open_questions) for each in models),
            missing_sections=sum(len(each.gaps.missing_sections) for each in models),
            misses=tuple(result.past.id for history in histories for result in history.misses),
            exposed=sum(len(each.exposed) for each in models),
            catch=scorecard.pooled(lambda history: history.catch),
            backed=scorecard.pooled(lambda history: history.backed),
            cry_wolf=scorecard.pooled(lambda history: history.cry_wolf),
            certainty=scorecard.certainties(),
            backed_certainty=scorecard.certainties(State.BACKED),
        )

    def as_json(self) -> dict[str, object]:
        rates = {name: each.as_json() for name, each in vars(self).items() if isinstance(each, Rate)}
        counts = {name: each._asdict() for name, each in vars(self).items() if isinstance(each, Certainties)}
        return vars(self) | rates | counts

    @classmethod
    def read(cls, record: _FiguresRecord) -> "Figures":
        return cls(**{name: getattr(record, name) for name in record.declared})


@dataclass(frozen=True)
class FleetRow:
    name: str
    status: RowStatus
    note: str = ""  # why it is no pass
    repo: str = ""
    commit: str = ""
    figures: Figures | None = None  # None where no model was read

    @classmethod
    def of(cls, name: str, scorecard: Scorecard) -> "FleetRow":
        note = shorten(" ".join(_reasons(scorecard.worst)), _NOTE_WIDTH)
        status = RowStatus(scorecard.decide().outcome.value)
        return cls(name, status, note, scorecard.repo, scorecard.commit, Figures.of(scorecard))

    @classmethod
    def without_result(cls, name: str, status: RowStatus, reason: str) -> "FleetRow":
        return cls(name, status, _sentence(shorten(reason, _NOTE_WIDTH)))

    @property
    def rank(self) -> tuple[int, list[int], str, str]:
        """Worst first: by status, then by vulnerabilities wrongly closed, errors, exposures and warnings."""
        found = self.figures
        counts = [-len(found.misses), -found.errors, -found.exposed, -found.warnings] if found else []
        return list(RowStatus).index(self.status), counts, self.name.casefold(), self.name

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status,
            "note": self.note,
            "repo": self.repo or None,
            "commit": self.commit or None,
            "figures": self.figures.as_json() if self.figures else None,
        }

    @classmethod
    def read(cls, record: RowRecord) -> "FleetRow":
        figures = Figures.read(record.figures) if record.figures else None
        return cls(record.name, record.status, record.note, record.repo or "", record.commit or "", figures)


def _reasons(assessment: Assessment) -> Iterator[str]:
    history = assessment.history
    if assessment.outcomes[Stage.VALIDATION] is Outcome.NOT_MEASURED:
        yield f"No property and no closing claim was read in {assessment.model.path}."
    if misses := [result.past.id for result in assessment.own_misses]:
        more = f" and {len(misses) - _NAMED_MISSES} more" if len(misses) > _NAMED_MISSES else ""
        counts = certainties_of(assessment.own_misses)
        yield f"It would close {', '.join(misses[:_NAMED_MISSES])}{more} ({counts})."
    if history and history.cries_wolf_too_often:
        yield "It calls too many rejected reports valid."
    for stage, outcome in assessment.outcomes.items():
        if outcome is not Outcome.PASS and stage not in (Stage.VALIDATION, Stage.HISTORY):
            yield f"The {stage} stage ended as `{outcome}`."
    if failing := assessment.failing_findings:
        others = f" ({counted(len(failing) - 1, 'other finding')} too)" if len(failing) > 1 else ""
        yield f"{failing[0].place}{others}: {failing[0].message}"
    if history and history.error:
        yield _sentence(f"the history could not be replayed: {history.error}")
    elif history and assessment.outcome is Outcome.NOT_MEASURED and history.unmeasured_because:
        reason, _, _advice_for_one_project = history.unmeasured_because.partition(";")
        yield _sentence(reason)


def _sentence(text: str) -> str:
    """A path that leads the text keeps its case."""
    first = text.partition(" ")[0]
    opening = text[:1].upper() + text[1:] if first.rstrip(",").isalpha() and first != "git" else text
    return opening.rstrip(".") + "."
