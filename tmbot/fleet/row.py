"""What the table says of one repository."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.records import Record
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten
from tmbot.scorecard import Assessment, Scorecard, Stage

_NOTE_WIDTH = 400
_NAMED_MISSES = 3


class Status(StrEnum):
    """Worst first."""

    FAIL = "fail"
    ERROR = "error"
    MISSING = "missing"  # no shard reported on it
    NO_MODEL = "no-model"
    NOT_MEASURED = "not-measured"  # nothing failed, and a stage had nothing to measure
    PASS = "pass"

    @property
    def outcome(self) -> Outcome:
        others = {Status.MISSING: Outcome.ERROR, Status.NO_MODEL: Outcome.NOT_MEASURED}
        return others.get(self) or Outcome(self.value)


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
        )

    def as_json(self) -> dict[str, object]:
        return {name: each.as_json() if isinstance(each, Rate) else each for name, each in vars(self).items()}

    @classmethod
    def read(cls, record: Record) -> "Figures":
        def rate(key: str) -> Rate:
            found = Rate(record.record(key).integer("count"), record.record(key).integer("total"))
            if not 0 <= found.count <= found.total:
                raise record.wrong(key, "a count within its total")
            return found

        return cls(
            record.texts("models"),
            errors=record.integer("errors"),
            warnings=record.integer("warnings"),
            open_questions=record.integer("open_questions"),
            missing_sections=record.integer("missing_sections"),
            misses=record.texts("misses"),
            exposed=record.integer("exposed"),
            catch=rate("catch"),
            backed=rate("backed"),
            cry_wolf=rate("cry_wolf"),
        )


@dataclass(frozen=True)
class Row:
    name: str
    status: Status
    note: str = ""  # why it is no pass
    repo: str = ""
    commit: str = ""
    figures: Figures | None = None  # None where no model was read

    @classmethod
    def of(cls, name: str, scorecard: Scorecard) -> "Row":
        note = shorten(" ".join(_reasons(scorecard.worst)), _NOTE_WIDTH)
        status = Status(scorecard.decide().outcome.value)
        return cls(name, status, note, scorecard.repo, scorecard.commit, Figures.of(scorecard))

    @classmethod
    def without_result(cls, name: str, status: Status, reason: str) -> "Row":
        return cls(name, status, _sentence(shorten(reason, _NOTE_WIDTH)))

    @property
    def rank(self) -> tuple[int, list[int], str, str]:
        """Worst first: by status, then by vulnerabilities wrongly closed, errors, exposures and warnings."""
        found = self.figures
        counts = [-len(found.misses), -found.errors, -found.exposed, -found.warnings] if found else []
        return list(Status).index(self.status), counts, self.name.casefold(), self.name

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
    def read(cls, record: Record) -> "Row":
        return cls(
            record.text("name"),
            record.choice("status", Status),
            record.text("note", ""),
            record.text("repo", ""),
            record.text("commit", ""),
            Figures.read(record.record("figures")) if "figures" in record else None,
        )


def _reasons(assessment: Assessment) -> Iterator[str]:
    history = assessment.history
    if misses := [result.past.id for result in assessment.own_misses]:
        more = f" and {len(misses) - _NAMED_MISSES} more" if len(misses) > _NAMED_MISSES else ""
        yield f"It would close {', '.join(misses[:_NAMED_MISSES])}{more}."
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
