"""What the table says of one repository."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from tmbot.base.certainty import Certainties
from tmbot.base.finding import Severity
from tmbot.base.outcome import Outcome
from tmbot.base.records import Record, nested, optional, promised, required
from tmbot.base.shapes import COUNT, DAY, NUMBER, SOME_TEXT, TEXT, TEXTS, list_of, mapping_of, one_of
from tmbot.base.stats import Rate
from tmbot.base.text import counted, shorten
from tmbot.fleet.contact import Contact
from tmbot.history.kind import Kind
from tmbot.history.score import Result, State, certainties_of
from tmbot.model.vocabulary import ModelStatus
from tmbot.scorecard import Assessment, Scorecard, Stage

_NOTE_WIDTH = 400
_NAMED_MISSES = 3
_UNCOUNTED = Certainties()
_NOBODY = Contact()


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
    value = promised(optional(NUMBER, None))
    count = required(COUNT)
    total = required(COUNT, about="0 means not measured.")
    interval = promised(optional(list_of(NUMBER), None, about="The 95% Wilson interval."))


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
    models = promised(optional(TEXTS, about="Their paths."))
    errors = required(COUNT)
    warnings = required(COUNT)
    open_questions = required(COUNT)
    missing_sections = required(COUNT)
    misses = promised(optional(TEXTS, about="The ids of the real vulnerabilities that would be closed."))
    exposed = required(COUNT, about="Vulnerabilities that stay open, though a closing claim may fit.")
    catch = required(_RATE, about="Vulnerabilities kept open.")
    backed = required(_RATE, about="Vulnerabilities that a property backs.")
    cry_wolf = required(_RATE, about="Rejected reports called valid.")
    certainty = optional(_CERTAINTIES, about="Of all the vulnerabilities. An older table has none.")
    backed_certainty = optional(_CERTAINTIES, about="Of the backed ones.")
    misses_certainty = optional(_CERTAINTIES, about="Of the misses.")
    no_route_certainty = optional(_CERTAINTIES, about="Of those with no route.")
    vulnerabilities = optional(COUNT, about="All that were replayed, even if that gave no rate.")
    no_route = optional(COUNT, about="Vulnerabilities that no claim settles.")
    escalated = optional(COUNT, about="Vulnerabilities that an unconfirmed claim would close.")
    properties = optional(mapping_of(TEXT), None, about="The title of each, by id. An older table has none.")
    closing_claims = optional(COUNT, about="Claims that could close a report.")
    model_status = optional(one_of(ModelStatus), None, about="The least settled that a model states.")
    changed = optional(DAY, None, about="The last commit to the model that has gone longest without one.")


class _ContactRecord(Record):
    address = optional(TEXT, about="For mail, or the URL of a form. Empty if the policy has neither.")
    source = optional(TEXT, about="The file and line that it was taken from.")


class RowRecord(Record):
    name = required(SOME_TEXT, about="Unique in the fleet.")
    status = required(one_of(RowStatus), about="The result of its check, worst first.")
    note = promised(optional(TEXT, about="Why it is no pass, for a person."))
    repo = promised(optional(TEXT, None, about="Its URL."))
    commit = promised(optional(TEXT, None, about="The commit that was read."))
    figures = promised(
        optional(nested(_FiguresRecord), None, about="Summed over its models. Null where none was read.")
    )
    contact = optional(nested(_ContactRecord), None, about="Whom it names for security matters.")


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
    misses_certainty: Certainties = _UNCOUNTED
    no_route_certainty: Certainties = _UNCOUNTED
    vulnerabilities: int = 0
    no_route: int = 0
    escalated: int = 0
    properties: Mapping[str, str] | None = None
    closing_claims: int = 0
    model_status: ModelStatus | None = None
    changed: date | None = None

    @classmethod
    def of(cls, scorecard: Scorecard, changed: date | None) -> "Figures":
        models = scorecard.assessments
        histories = [each.history for each in models if each.history]
        stated = {each.model.status for each in models}

        def ending(state: State) -> list[Result]:
            return [result for each in models for result in each.vulnerabilities(state)]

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
            misses_certainty=certainties_of(ending(State.CLOSED)),
            no_route_certainty=certainties_of(ending(State.NO_ROUTE)),
            vulnerabilities=sum(len(history.scored(Kind.VULNERABILITY)) for history in histories),
            no_route=len(ending(State.NO_ROUTE)),
            escalated=len(ending(State.ESCALATED)),
            properties={claim.id: claim.title for each in models for claim in each.model.properties},
            closing_claims=sum(len(each.model.closing_claims) for each in models),
            model_status=next((status for status in ModelStatus if status in stated), None),
            changed=changed,
        )

    @property
    def is_detailed(self) -> bool:
        """False for those of an older table, which has rates and counts of findings alone."""
        return self.properties is not None

    @property
    def is_draft(self) -> bool:
        return self.model_status not in (None, ModelStatus.ACCEPTED)

    def as_json(self) -> dict[str, object]:
        rates = {name: each.as_json() for name, each in vars(self).items() if isinstance(each, Rate)}
        counts = {name: each._asdict() for name, each in vars(self).items() if isinstance(each, Certainties)}
        return vars(self) | rates | counts | {"changed": self.changed and self.changed.isoformat()}

    @classmethod
    def read(cls, record: _FiguresRecord) -> "Figures":
        fields = {name: getattr(record, name) for name in record.declared}
        if "vulnerabilities" not in record:  # an older table, in which the escalated have no route either
            unbacked = max(record.catch.count - record.backed.count, 0)
            fields |= {"vulnerabilities": record.catch.total, "no_route": unbacked}
        return cls(**fields)


@dataclass(frozen=True)
class FleetRow:
    name: str
    status: RowStatus
    note: str = ""  # why it is no pass
    repo: str = ""
    commit: str = ""
    figures: Figures | None = None  # None where no model was read
    contact: Contact = _NOBODY

    @classmethod
    def of(cls, name: str, scorecard: Scorecard, changed: date | None) -> "FleetRow":
        note = shorten(" ".join(_reasons(scorecard.worst)), _NOTE_WIDTH)
        status = RowStatus(scorecard.decide().outcome.value)
        return cls(name, status, note, figures=Figures.of(scorecard, changed))

    @classmethod
    def without_result(cls, name: str, status: RowStatus, reason: str) -> "FleetRow":
        return cls(name, status, _sentence(shorten(reason, _NOTE_WIDTH)))

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status,
            "note": self.note,
            "repo": self.repo or None,
            "commit": self.commit or None,
            "figures": self.figures.as_json() if self.figures else None,
            "contact": self.contact._asdict() if any(self.contact) else None,
        }

    @classmethod
    def read(cls, record: RowRecord) -> "FleetRow":
        figures = Figures.read(record.figures) if record.figures else None
        contact = Contact(record.contact.address, record.contact.source) if record.contact else _NOBODY
        repo, commit = record.repo or "", record.commit or ""
        return cls(record.name, record.status, record.note, repo, commit, figures, contact)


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
