"""The review manifest: the labels, and every rule of the protocol that reaches across its fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import combinations

from tmbot.base.errors import InputError
from tmbot.base.records import Record
from tmbot.base.shapes import Fault
from tmbot.holdout.artifact import Artifact, FileRole
from tmbot.holdout.breaches import in_order, refuse_breaches, refuse_repeats
from tmbot.holdout.cases import BlindCopy, CaseWithReports, FrozenCase, frozen_cases
from tmbot.holdout.labels_file import (
    TEMPLATE,
    CaseRecord,
    Labeller,
    LabelsFile,
    OwnLabelsFile,
    plain_name,
)
from tmbot.holdout.task import DISPOSITIONS, Task

SEATS = ("annotator_a", "annotator_b", "consensus")

_FURTHEST_TIME_ZONE = timedelta(hours=14)


@dataclass(frozen=True)
class Rating:
    """The labels of one report or pack."""

    item: str
    first: str
    second: str
    consensus: str


@dataclass(frozen=True)
class LabelledCase:
    frozen: FrozenCase
    record: CaseRecord

    @property
    def framework(self) -> str:
        return self.record.framework_group

    @property
    def people(self) -> tuple[Labeller, Labeller, Labeller]:
        return self.record.annotator_a, self.record.annotator_b, self.record.consensus

    @property
    def ratings(self) -> list[Rating]:
        return [
            Rating(item, *(person.labels.get(item, "") for person in self.people))
            for item in self.frozen.items
        ]


@dataclass(frozen=True)
class Manifest:
    """With breaches it is only as complete as the file was, and nothing may be measured on it."""

    artifact: Artifact
    file: LabelsFile
    cases: tuple[LabelledCase, ...]
    breaches: tuple[Fault, ...]

    @property
    def task(self) -> Task:
        return self.artifact.task

    @property
    def made_up(self) -> bool:
        return isinstance(self.file, OwnLabelsFile) and self.file.made_up

    @property
    def notes(self) -> tuple[Fault, ...]:
        """What passes, and is shown with every result."""
        people = [person for case in self.cases for person in case.people]
        return in_order([*_conflicts(people), *_both_seats(people), *_departures(self.cases)])

    @property
    def breaches_besides_labels(self) -> list[Fault]:
        """What is for the organizer to fill in, since no sheet asks for it."""
        return [fault for fault in self.breaches if not {"status", *SEATS} & set(fault.value.keys)]

    def frozen_cases(self) -> tuple[FrozenCase, ...]:
        """They can be sound long before the labels are."""
        if self.task is not DISPOSITIONS:
            remedy = "Fill in its manifest and run ContextSec; tmbot reviews, signs and evaluates the files."
            raise InputError(
                "ContextSec's packs have no reports to hand out", place=self.artifact.path, remedy=remedy
            )
        parts = [(), *((key,) for key in CaseWithReports.declared)]
        faults = [
            fault
            for fault in self.breaches
            if fault.value.keys[:1] == ("cases",) and fault.value.keys[2:3] in parts
        ]
        refuse_breaches(faults, "the cases cannot be used")
        return tuple(case.frozen for case in self.cases)

    def blind_copy(self) -> BlindCopy:
        """Of a template it names no labels, as there are none yet."""
        cases = self.frozen_cases()
        if self.file.status == TEMPLATE:
            return BlindCopy("", cases)
        refuse_breaches(self.breaches, "the labels fail review")
        return BlindCopy(self.artifact.digest, cases)

    def dated_after(self, moment: datetime) -> date | None:
        """The last day of labelling, if it had not begun anywhere on earth at `moment`."""
        reviewers = (each for case in self.file.cases for each in (case.annotator_a, case.annotator_b))
        last = max(reviewer.labels_frozen_at or date.min for reviewer in reviewers)
        return last if last > latest_day(moment) else None


def latest_day(moment: datetime) -> date:
    return (moment.astimezone(UTC) + _FURTHEST_TIME_ZONE).date()


def reviewed_manifest(artifact: Artifact) -> Manifest:
    manifest = read_manifest(artifact)
    refuse_breaches(manifest.breaches, "the labels fail review")
    return manifest


def read_manifest(artifact: Artifact) -> Manifest:
    breaches: list[Fault] = []
    kind = OwnLabelsFile if artifact.task is DISPOSITIONS else LabelsFile
    file = kind(artifact.require(FileRole.LABELS).data, breaches)
    if file.status == TEMPLATE:
        file.refuse("status", '`status` must be `complete`, found "template"', "Change it last of all.")
    cases = tuple(map(LabelledCase, frozen_cases(file.cases, artifact.task), file.cases))
    refuse_repeats("selection_rank", ((case, case.selection_rank) for case in file.cases), "rank")
    for case in cases:
        _check_dates(case.record, file.sampling_frame.freeze_date)
        _check_independence(dict(zip(SEATS, case.people, strict=True)))
        for person in case.people:
            _check_outsider(person, artifact.task)
            _check_labelled(person, case.frozen.items, artifact.task)
    _check_employers(person for case in cases for person in case.people)
    return Manifest(artifact, file, cases, in_order(breaches))


def is_same_name(one: str, other: str) -> bool:
    return bool(one) and plain_name(one) == plain_name(other)


def _check_dates(case: CaseRecord, frame_day: date | None) -> None:
    def check(record: Record, key: str, day: date | None, earliest: date | None, what: str) -> None:
        if day and earliest and day < earliest:
            record.refuse(key, f"{day} is before {what}, {earliest}")

    check(case, "frozen_at", case.frozen_at, frame_day, "the sampling frame's `freeze_date`")
    for each in (case.annotator_a, case.annotator_b):
        check(each, "labels_frozen_at", each.labels_frozen_at, case.frozen_at, "the case's `frozen_at`")


def _check_independence(people: Mapping[str, Labeller]) -> None:
    for (seat, earlier), (_, person) in combinations(people.items(), 2):
        if is_same_name(person.name, earlier.name):
            person.refuse(person.key_of("name"), f"`{person.name}` is the same person as {seat}")
        if is_same_name(person.organization, earlier.organization):
            problem = f"`{person.organization}` is also the organization of {seat}"
            person.refuse(person.key_of("organization"), problem)


def _check_outsider(person: Labeller, task: Task) -> None:
    for name in ("implemented_detectors", "contributor"):
        if getattr(person, name):
            person.refuse(
                person.key_of(name), f"nobody who has worked on {task.tool} may review or adjudicate"
            )


def _check_employers(people: Iterable[Labeller]) -> None:
    """Independence within each case means little if people change employer from one case to the next."""
    first_seen: dict[str, Labeller] = {}
    for person in people:
        if person.name and person.organization:
            earlier = first_seen.setdefault(plain_name(person.name), person)
            if not is_same_name(earlier.organization, person.organization):
                problem = f"`{person.name}` was earlier said to be from `{earlier.organization}`"
                person.refuse(person.key_of("organization"), problem)


def _check_labelled(person: Labeller, items: Sequence[str], task: Task) -> None:
    if items and isinstance((written := person.at("labels")).raw, dict):
        Record(written).refuse_unknown(*items)
        for item in items:
            if item not in written.raw:
                written.report(written.child(item, None).missing("one of " + ", ".join(task.labels)))


def _conflicts(people: Iterable[Labeller]) -> Iterator[Fault]:
    """Refusing a disclosed conflict would reward silence."""
    for person in people:
        for conflict in person.conflicts:
            note = f"{person.name} disclosed a conflict of interest: {conflict}"
            yield person.at(person.key_of("conflicts")).fault(note)


def _both_seats(people: Iterable[Labeller]) -> Iterator[Fault]:
    seats: dict[str, dict[type, Labeller]] = {}
    for person in people:
        seats.setdefault(plain_name(person.name), {}).setdefault(type(person), person)
    for name, held in seats.items():
        if name and len(held) > 1:
            *_, later = held.values()
            yield later.at(later.key_of("name")).fault(f"{later.name} both reviews and adjudicates")


def _departures(cases: Iterable[LabelledCase]) -> Iterator[Fault]:
    for case in cases:
        for rating in case.ratings:
            given = dict.fromkeys((rating.first, rating.second))
            if all(given) and rating.consensus not in ("", *given):
                did = "overturns both reviewers" if len(given) == 1 else "is neither reviewer's label"
                label = case.record.consensus.at("labels").child(rating.item, rating.consensus)
                yield label.fault(f"the consensus, {rating.consensus}, {did} ({' and '.join(given)})")
