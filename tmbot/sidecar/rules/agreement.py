"""The sidecar against the prose, record by record. What would close more is an error; the rest warns."""

from collections import defaultdict
from collections.abc import Iterator

from tmbot.base.finding import Severity
from tmbot.base.place import Place
from tmbot.model.claim import Provenance
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, ModelStatus, Role
from tmbot.sidecar import names, records
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.links import Links, closes_as
from tmbot.sidecar.names import roots
from tmbot.sidecar.rules.differences import all_differences
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import DimensionStatus, Scope

_FOLLOW_THE_PROSE = "Correct the sidecar, or else the prose: triage follows the prose."


@rule(
    "SC.closes-more",
    ALWAYS_ERROR,
    summary="No record closes more than its claim in the prose does.",
    why="""People review the prose and tools read the sidecar. An operand that is trusted, a component that is
    out, or a tier that is lower only in the sidecar closes reports on a word that nobody gave.""",
    remedy=_FOLLOW_THE_PROSE,
)
def closes_more(links: Links) -> Iterator[Problem]:
    yield from _differences(links, closing=True)
    for entry, key, name in links.closing_capabilities():
        holder = links.granting(name)
        # An adversary that was moved out of scope has been reported as that.
        if holder and not (closes_as(entry) and holder is links.statements.get(entry)):
            message = f"`{name}` is out of reach in the sidecar, but `{holder.name}` has it in the prose."
            yield Problem(entry.place(key), message, related=(holder.claim.place,))


@rule(
    "SC.provenance-raised",
    ALWAYS_ERROR,
    summary="No record has a firmer provenance than its claim in the prose.",
    why="A guess only escalates a report. Copied into the sidecar as documented, it closes the report.",
    remedy="Give the record the provenance that its claim has in the prose.",
)
def provenance_raised(links: Links) -> Iterator[Problem]:
    for entry, statement in links.linked:
        if _firmer_by(links.model, entry, statement) > 0:
            decisive = closes_as(entry) or isinstance(entry, records.ClaimedProperty | records.Adversary)
            yield _provenance_problem(entry, statement, None if decisive else Severity.WARNING)


@rule(
    "SC.no-basis",
    ALWAYS_ERROR,
    summary="Every record that closes reports stands on a claim in the prose.",
    why="A reporter who is turned away must be able to read why, and a maintainer must have agreed to it.",
    remedy="Remove the record, or state it in the prose under the same id.",
)
def no_basis(links: Links) -> Iterator[Problem]:
    kinds_found = {type(entry) for entry, _ in links.linked}
    for entry, statement in links.statements.items():
        if not statement and (disposition := closes_as(entry)):
            message = f"The {entry} closes reports as `{disposition}`, and the prose does not state it."
            # If no record of its kind has a basis, the fault is one: a section or a table is gone.
            subject = str(entry) if type(entry) in kinds_found else entry.noun
            yield Problem(entry.place(), message, subject, related=_section(links, entry))
        elif not statement and _is_disclaimed_row(entry) and links.prose.dimensions:
            message = f"The {entry} is disclaimed, and the prose's matrix has no such row."
            yield Problem(entry.place(), message, related=_section(links, entry))
    for entry, key, name in links.closing_capabilities():
        is_reported = closes_as(entry) and not links.statements.get(entry)
        if not is_reported and not links.denies(name) and not links.granting(name):
            message = f"`{name}` is out of reach in the sidecar, and the prose does not speak of it."
            yield Problem(entry.place(key), message, related=_section(links, entry))


@rule(
    "SC.contradicts-prose",
    ALWAYS_WARNING,
    summary="No record says the opposite of its claim in the prose.",
    why="No report is closed by the difference, but tools that read the sidecar give other answers.",
    remedy=_FOLLOW_THE_PROSE,
)
def contradicts_prose(links: Links) -> Iterator[Problem]:
    yield from _differences(links, closing=False)
    yield from _other_taints(links)
    yield from _lost_capabilities(links)


@rule(
    "SC.not-in-sidecar",
    SPEC_WARNING,
    summary="Every property, disclaimer, non-finding and operand of the prose has a record.",
    why="A tool that reads only the sidecar does not know of a claim that was left out.",
    remedy="Add the record, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def not_in_sidecar(links: Links) -> Iterator[Problem]:
    prose, sidecar = links.prose, links.sidecar
    recorded = {statement.claim.text for _, statement in links.linked}
    for key, statements in (
        ("entry_points", prose.operands),
        ("properties_claimed", prose.claimed),
        ("properties_disclaimed", prose.disclaimed),
        ("known_non_findings", prose.non_findings),
    ):
        # An empty list is SC.prose-projection-coverage's, and running text is no record.
        for statement in statements if sidecar.fields.get(key) else ():
            if statement.claim.text not in recorded and prose.is_entry(statement.claim):
                message = f"`{key}` has no record for `{statement.name}`, which the prose states."
                yield Problem(sidecar.place(key), message, related=(statement.claim.place,))


@rule(
    "SC.differs-from-prose",
    ALWAYS_WARNING,
    summary="Records that close nothing are in the prose too, with the same provenance and routes.",
    why="The sidecar is an index of the prose. What only it says has had no review.",
    remedy=_FOLLOW_THE_PROSE,
)
def differs_from_prose(links: Links) -> Iterator[Problem]:
    for entry, statement in links.statements.items():
        if not statement:
            yield from _only_in_sidecar(links, entry)
            continue
        if _firmer_by(links.model, entry, statement) < 0 and statement.claim.provenance:
            yield _provenance_problem(entry, statement)
        if isinstance(entry, records.DimensionRow) and entry.property_id and entry.status is statement.status:
            yield from _other_route(entry, statement)


def disagrees(links: Links) -> bool:
    """Whether binding the sidecar to this prose would vouch for something that is false."""
    rules = (closes_more, provenance_raised, no_basis, contradicts_prose, not_in_sidecar)
    return any(True for one in rules for _ in one.check(links))


def _is_disclaimed_row(entry: SidecarEntry) -> bool:
    return isinstance(entry, records.DimensionRow) and entry.status is DimensionStatus.DISCLAIMED


def _differences(links: Links, *, closing: bool) -> Iterator[Problem]:
    for entry, statement, one in links.model.once(all_differences):
        if one.closes_more == closing:
            message = f"The {entry} {one.sidecar} in the sidecar, but {one.prose} in the prose."
            yield Problem(entry.place(one.key), message, related=(statement.claim.place,))


def _firmer_by(model: ThreatModel, entry: SidecarEntry, statement: Statement) -> int:
    if not entry.provenance:
        return 0
    untagged = Basis.DOCUMENTED if model.status in (None, ModelStatus.ACCEPTED) else Basis.INFERRED
    return (
        entry.provenance.basis.strength - (statement.claim.provenance or Provenance(untagged)).basis.strength
    )


def _provenance_problem(
    entry: SidecarEntry, statement: Statement, severity: Severity | None = None
) -> Problem:
    own, stated = (one.basis if one else "untagged" for one in (entry.provenance, statement.claim.provenance))
    message = f"The {entry} is `{own}` in the sidecar, but `{stated}` in the prose."
    place = entry.place(entry.table["provenance"].key)
    return Problem(place, message, related=(statement.claim.place,), severity=severity)


def _only_in_sidecar(links: Links, entry: SidecarEntry) -> Iterator[Problem]:
    if isinstance(entry, records.DimensionRow):
        if links.prose.dimensions and not _is_disclaimed_row(entry):
            message = f"The prose's matrix lacks rows that the sidecar has for `{entry.component}`."
            yield Problem(entry.place(), message, related=_section(links, entry))
    elif not closes_as(entry) and not isinstance(entry, records.Misuse):  # misuses are paraphrased freely
        yield Problem(entry.place(), f"The {entry} is not in the prose.", related=_section(links, entry))


def _other_route(row: records.DimensionRow, statement: Statement) -> Iterator[Problem]:
    if not roots(statement.route) <= roots(row.property_id):
        own, stated = row.property_id, statement.route
        message = f"The matrix routes to `{own}` in the sidecar, but to `{stated}` in the prose."
        yield Problem(row.place("property_id"), message, related=(statement.claim.place,))


def _section(links: Links, entry: SidecarEntry) -> tuple[Place, ...]:
    """Where the prose would state it."""
    is_exclusion = closes_as(entry) is Disposition.UNSUPPORTED_COMPONENT
    return (links.prose.heading(Role.OUT_OF_SCOPE if is_exclusion else entry.role),)


def _lost_capabilities(links: Links) -> Iterator[Problem]:
    """What the prose lets an adversary in scope do, and the sidecar does not speak of."""
    adversaries = links.sidecar.adversaries
    if not adversaries or any(closes_as(one) and _is_in_scope(links, one) for one in adversaries):
        return  # reported as an empty list, or as an adversary that was moved out of scope
    named = {name for one in adversaries for name in (*one.capabilities, *one.excluded_capabilities)}
    is_harmless = all(closes_as(one) or one.fields.get("capabilities") == [] for one in adversaries)
    for stated in filter(lambda one: one.scope is Scope.IN, links.prose.adversaries):
        # One without an id in the prose may be in the sidecar under any name.
        ids = names.code_spans(stated.claim.text)
        if lost := [one for one in stated.capabilities if one not in named and (is_harmless or one in ids)]:
            message = f"No adversary has `{lost[0]}` in the sidecar, but `{stated.name}` has it in the prose."
            yield Problem(links.sidecar.place("adversaries"), message, related=(stated.claim.place,))


def _is_in_scope(links: Links, adversary: records.Adversary) -> bool:
    statement = links.statements.get(adversary)
    return bool(statement and statement.scope is Scope.IN)


def _other_taints(links: Links) -> Iterator[Problem]:
    """A channel that the prose knows by another name is held against all those of its component."""
    prose = links.prose
    by_component: dict[str, list[Statement]] = defaultdict(list)
    for row in prose.outputs:
        for component in prose.components_of(row):
            by_component[component].append(row)
    for output in links.sidecar.outputs:
        own_row = links.statements.get(output)
        rows = [row for row in ([own_row] if own_row else by_component[output.component]) if row.taint]
        if output.taint and rows and all(row.taint is not output.taint for row in rows):
            message = f"The {output} is {output.taint} in the sidecar, but {rows[0].taint} in the prose."
            yield Problem(output.place("taint"), message, related=(rows[0].claim.place,))
