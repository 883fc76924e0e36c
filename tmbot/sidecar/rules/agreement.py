"""The sidecar against the prose, record by record. What would close more is an error; the rest warns."""

from collections.abc import Iterator

from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.model.claim import Provenance
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, ModelStatus, Role
from tmbot.sidecar import names, records
from tmbot.sidecar.links import closes_as
from tmbot.sidecar.records import Entry
from tmbot.sidecar.rules.differences import differences
from tmbot.sidecar.rules.groups import lost_capabilities, other_taints
from tmbot.sidecar.rules.pair import Pair
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import DimensionStatus

_FOLLOW_THE_PROSE = "Correct the sidecar, or else the prose: triage follows the prose."
_ROLES: dict[type[Entry], Role] = {
    records.Component: Role.OUT_OF_SCOPE,
    records.Parameter: Role.INPUTS,
    records.DimensionRow: Role.INPUTS,
    records.Adversary: Role.ADVERSARIES,
    records.Dependency: Role.DEPENDENCIES,
    records.BuildFlag: Role.BUILD_VARIANTS,
    records.ClaimedProperty: Role.PROPERTIES_PROVIDED,
    records.DisclaimedProperty: Role.PROPERTIES_NOT_PROVIDED,
    records.Misuse: Role.MISUSE,
    records.NonFinding: Role.NON_FINDINGS,
}


@rule(
    "SC.closes-more",
    ALWAYS_ERROR,
    summary="No record closes more than its claim in the prose does.",
    why="""People review the prose and tools read the sidecar. An operand that is trusted, a component that is
    out, or a tier that is lower only in the sidecar closes reports on a word that nobody gave.""",
    remedy=_FOLLOW_THE_PROSE,
)
def closes_more(pair: Pair) -> Iterator[Problem]:
    yield from _differences(pair, closing=True)
    for entry, field, name in pair.links.closing_capabilities():
        holder = pair.links.granting(name)
        # An adversary that was moved out of scope has been reported as that.
        if holder and not (closes_as(entry) and holder is pair.links.statements.get(entry)):
            message = f"`{name}` is out of reach in the sidecar, but `{holder.name}` has it in the prose."
            yield Problem(field.place, message, related=(holder.claim.place,))


@rule(
    "SC.provenance-raised",
    ALWAYS_ERROR,
    summary="No record has a firmer provenance than its claim in the prose.",
    why="A guess only escalates a report. Copied into the sidecar as documented, it closes the report.",
    remedy="Give the record the provenance that its claim has in the prose.",
)
def provenance_raised(pair: Pair) -> Iterator[Problem]:
    for entry, statement in _linked(pair):
        if _firmer_by(pair.model, entry, statement) > 0:
            decisive = closes_as(entry) or isinstance(entry, records.ClaimedProperty | records.Adversary)
            yield _provenance_problem(entry, statement, None if decisive else Severity.WARNING)


@rule(
    "SC.no-basis",
    ALWAYS_ERROR,
    summary="Every record that closes reports stands on a claim in the prose.",
    why="A reporter who is turned away must be able to read why, and a maintainer must have agreed to it.",
    remedy="Remove the record, or state it in the prose under the same id.",
)
def no_basis(pair: Pair) -> Iterator[Problem]:
    kinds_found = {type(entry) for entry, _ in _linked(pair)}
    for entry, statement in pair.links.statements.items():
        if not statement and (disposition := closes_as(entry)):
            message = f"The {entry} closes reports as `{disposition}`, and the prose does not state it."
            # If no record of its kind has a basis, the fault is one: a section or a table is gone.
            subject = str(entry) if type(entry) in kinds_found else entry.noun
            yield Problem(entry.place, message, subject, related=_section(pair.model, entry))
        elif not statement and _is_disclaimed_row(entry) and pair.links.prose.dimensions:
            message = f"The {entry} is disclaimed, and the prose's matrix has no such row."
            yield Problem(entry.place, message, related=_section(pair.model, entry))
    for entry, field, name in pair.links.closing_capabilities():
        is_reported = closes_as(entry) and not pair.links.statements.get(entry)
        if not is_reported and not pair.links.denies(name) and not pair.links.granting(name):
            message = f"`{name}` is out of reach in the sidecar, and the prose does not speak of it."
            yield Problem(field.place, message, related=_section(pair.model, entry))


@rule(
    "SC.contradicts-prose",
    ALWAYS_WARNING,
    summary="No record says the opposite of its claim in the prose.",
    why="No report is closed by the difference, but tools that read the sidecar give other answers.",
    remedy=_FOLLOW_THE_PROSE,
)
def contradicts_prose(pair: Pair) -> Iterator[Problem]:
    yield from _differences(pair, closing=False)
    yield from other_taints(pair)
    yield from lost_capabilities(pair)


@rule(
    "SC.not-in-sidecar",
    SPEC_WARNING,
    summary="Every property, disclaimer, non-finding and operand of the prose has a record.",
    why="A tool that reads only the sidecar does not know of a claim that was left out.",
    remedy="Add the record, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def not_in_sidecar(pair: Pair) -> Iterator[Problem]:
    prose, sidecar = pair.links.prose, pair.sidecar
    recorded = {statement.claim.text for _, statement in _linked(pair)}
    for key, statements in (
        ("entry_points", prose.operands),
        ("properties_claimed", prose.claimed),
        ("properties_disclaimed", prose.disclaimed),
        ("known_non_findings", prose.non_findings),
    ):
        # An empty list is SC.prose-projection-coverage's, and running text is no record.
        for statement in statements if sidecar.node[key].value else ():
            if statement.claim.text not in recorded and prose.is_entry(statement.claim):
                message = f"`{key}` has no record for `{statement.name}`, which the prose states."
                yield Problem(sidecar.node[key].place, message, related=(statement.claim.place,))


@rule(
    "SC.differs-from-prose",
    ALWAYS_WARNING,
    summary="Records that close nothing are in the prose too, with the same provenance and routes.",
    why="The sidecar is an index of the prose. What only it says has had no review.",
    remedy=_FOLLOW_THE_PROSE,
)
def differs_from_prose(pair: Pair) -> Iterator[Problem]:
    for entry, statement in pair.links.statements.items():
        if not statement:
            yield from _only_in_sidecar(pair, entry)
            continue
        if _firmer_by(pair.model, entry, statement) < 0 and statement.claim.provenance:
            yield _provenance_problem(entry, statement)
        if isinstance(entry, records.DimensionRow) and entry.property_id and entry.status is statement.status:
            yield from _other_route(entry, statement)


def disagrees(pair: Pair) -> bool:
    """Whether binding the sidecar to this prose would vouch for something that is false."""
    rules = (closes_more, provenance_raised, no_basis, contradicts_prose, not_in_sidecar)
    return any(True for one in rules for _ in one.check(pair))


def _linked(pair: Pair) -> Iterator[tuple[Entry, Statement]]:
    return ((entry, statement) for entry, statement in pair.links.statements.items() if statement)


def _is_disclaimed_row(entry: Entry) -> bool:
    return isinstance(entry, records.DimensionRow) and entry.status is DimensionStatus.DISCLAIMED


def _differences(pair: Pair, *, closing: bool) -> Iterator[Problem]:
    for entry, statement in _linked(pair):
        for difference in differences(entry, statement, pair.links.prose):
            if difference.closes_more == closing:
                message = (
                    f"The {entry} {difference.sidecar} in the sidecar, but {difference.prose} in the prose."
                )
                yield Problem(entry.node[difference.key].place, message, related=(statement.claim.place,))


def _firmer_by(model: ThreatModel, entry: Entry, statement: Statement) -> int:
    if not entry.provenance:
        return 0
    untagged = Basis.DOCUMENTED if model.status in (None, ModelStatus.ACCEPTED) else Basis.INFERRED
    return (
        entry.provenance.basis.strength - (statement.claim.provenance or Provenance(untagged)).basis.strength
    )


def _provenance_problem(entry: Entry, statement: Statement, severity: Severity | None = None) -> Problem:
    own, stated = (one.basis if one else "untagged" for one in (entry.provenance, statement.claim.provenance))
    message = f"The {entry} is `{own}` in the sidecar, but `{stated}` in the prose."
    field = entry.node["taint_provenance" if isinstance(entry, records.Output) else "provenance"]
    return Problem(field.place, message, related=(statement.claim.place,), severity=severity)


def _only_in_sidecar(pair: Pair, entry: Entry) -> Iterator[Problem]:
    if isinstance(entry, records.DimensionRow):
        if pair.links.prose.dimensions and not _is_disclaimed_row(entry):
            message = f"The prose's matrix lacks rows that the sidecar has for `{entry.component}`."
            yield Problem(entry.place, message, related=_section(pair.model, entry))
    elif not closes_as(entry) and not isinstance(entry, records.Misuse):  # misuses are paraphrased freely
        role = Role.SCOPE if isinstance(entry, records.Component) else None
        yield Problem(
            entry.place, f"The {entry} is not in the prose.", related=_section(pair.model, entry, role)
        )


def _other_route(row: records.DimensionRow, statement: Statement) -> Iterator[Problem]:
    if not names.words(statement.route) <= names.words(row.property_id):
        own, stated = row.property_id, statement.route
        message = f"The matrix routes to `{own}` in the sidecar, but to `{stated}` in the prose."
        yield Problem(row.node["property_id"].place, message, related=(statement.claim.place,))


def _section(model: ThreatModel, entry: Entry, role: Role | None = None) -> tuple[Place, ...]:
    section = model.section(role or _ROLES[type(entry)])
    return (model.place(section.place.line if section else 1),)
