"""The claim of the prose that each record of the sidecar stands on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from tmbot.base.text import fold
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition
from tmbot.sidecar import names, records
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.file import Sidecar, sidecar_of
from tmbot.sidecar.names import roots
from tmbot.sidecar.prose_index import (
    ENTRY_POINT_LABELS,
    MOST_CLAIMS_A_WORD,
    OPERAND_LABELS,
    ClaimsById,
    ProseIndex,
)
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import Scope, Support


def closes_as(entry: SidecarEntry) -> Disposition | None:
    """How the record, taken alone, would close a report."""
    match entry:
        case records.NonFinding():
            return Disposition.KNOWN_NON_FINDING
        case records.Component(scope=Scope.OUT):
            return Disposition.UNSUPPORTED_COMPONENT
        case records.BuildFlag(
            maintainer_stance=Support.DEV_ONLY | Support.DISCOURAGED | Support.UNSUPPORTED
        ):
            return Disposition.NON_DEFAULT_BUILD
        case records.Dependency():
            return Disposition.DEPENDENCY_CONTRACT
        case records.Parameter(attacker_controllable=False):
            return Disposition.TRUSTED_INPUT
        case records.Adversary(scope=Scope.OUT):
            return Disposition.ADVERSARY_NOT_IN_SCOPE
        case records.DisclaimedProperty():
            return Disposition.PROPERTY_DISCLAIMED
    return None


def links_of(model: ThreatModel) -> "Links | None":
    """None unless the model has a standard sidecar."""
    return model.once(_link)


def _link(model: ThreatModel) -> "Links | None":
    return Links(model, sidecar) if (sidecar := sidecar_of(model)) else None


class Links:
    """A model and its sidecar, record by record."""

    def __init__(self, model: ThreatModel, sidecar: Sidecar) -> None:
        self.model, self.sidecar, self.prose = model, sidecar, model.once(ProseIndex)

    @cached_property
    def statements(self) -> Mapping[SidecarEntry, Statement | None]:
        """Every record that is held against the prose, with its statement if the prose has one."""
        return {entry: statement for entry, statement in self._pairs() if entry.name}

    @cached_property
    def linked(self) -> list[tuple[SidecarEntry, Statement]]:
        return [(entry, statement) for entry, statement in self.statements.items() if statement]

    def granting(self, capability: str) -> Statement | None:
        """The in-scope adversary to whom the prose gives a capability, unless it denies it as clearly."""
        if holder := self._holders.get(capability):
            return holder
        wanted = roots(capability)
        held = [self._held_words[word] for word in sorted(wanted) if word in self._held_words]
        clearer = 2 * len(held) > len(wanted) and len(held) > len(wanted & self._denied_words)
        return held[0] if clearer else None

    def denies(self, capability: str) -> bool:
        """Whether the prose speaks of the capability as one that is out of reach."""
        wanted = roots(capability)
        return not self.granting(capability) and 2 * len(wanted & self._denied_words) >= max(len(wanted), 1)

    def closing_capabilities(self) -> Iterator[tuple[records.Adversary, str, str]]:
        """Each capability that the sidecar puts out of reach, with the record and key that do so."""
        adversaries = self.sidecar.adversaries
        held = {name for one in adversaries if one.scope is not Scope.OUT for name in one.capabilities}
        for entry in adversaries:
            key = "capabilities" if entry.scope is Scope.OUT else "excluded_capabilities"
            yield from ((entry, key, name) for name in getattr(entry, key) if name not in held)

    def _pairs(self) -> Iterator[tuple[SidecarEntry, Statement | None]]:
        sidecar, prose = self.sidecar, self.prose
        for component in sidecar.components:
            yield component, prose.components.find(component.name, loosely=True)
        for parameter in sidecar.parameters:
            yield parameter, self._operand(parameter)
        matrix = {(roots(row.owner), row.name): row for row in prose.dimensions}
        matrix_as_named = {(row.owner, row.name): row for row in prose.dimensions}
        for row in sidecar.contract_dimensions:
            named = matrix_as_named.get((row.component, row.name))
            yield row, named or matrix.get((roots(row.component), row.name))
        for entries, claims in (
            (sidecar.adversaries, prose.adversaries),
            (sidecar.dependencies, prose.dependencies),
            (sidecar.build_flags, prose.flags),
            (sidecar.properties_claimed, prose.claimed),
            (sidecar.properties_disclaimed, prose.disclaimed),
            (sidecar.known_misuses, prose.misuses),
            (sidecar.known_non_findings, prose.non_findings),
        ):
            yield from _one_record_an_id(entries, claims)
        # Prose often has these as running text, so a record that finds no row is no disagreement.
        for described, claims in (
            (sidecar.host_side_effects, prose.side_effects),
            (sidecar.outputs, prose.outputs),
        ):
            yield from ((entry, found) for entry in described if (found := claims.named(entry.name)))

    def _operand(self, parameter: records.Parameter) -> Statement | None:
        if named := self._operands_as_named.get((fold(parameter.entry_point), parameter.name.casefold())):
            return named
        point, wanted = names.identifiers(parameter.entry_point), names.identifiers(parameter.name)

        def closeness(row: Statement) -> tuple[int, int, bool]:
            # Between equals, the row that keeps a report open.
            in_name = wanted & names.identifiers(row.name)
            return len(point & names.identifiers(row.owner)), len(in_name), not row.claim.closes

        rows = (
            row
            for word in sorted(point)
            for row in self._operands_by_word.get((word, min(wanted, default="")), ())
        )
        fitting = (row for row in rows if wanted <= _operand_words(row))
        return max(fitting, key=closeness, default=None)

    @cached_property
    def _operands_as_named(self) -> dict[tuple[str, str], Statement]:
        return {(fold(row.owner), row.name.casefold()): row for row in self.prose.operands}

    @cached_property
    def _operands_by_word(self) -> dict[tuple[str, str], list[Statement]]:
        index: dict[tuple[str, str], list[Statement]] = defaultdict(list)
        for row in self.prose.operands:
            for point in names.identifiers(row.field(*ENTRY_POINT_LABELS) or row.owner):
                for operand in _operand_words(row):
                    if len(index[point, operand]) < MOST_CLAIMS_A_WORD:
                        index[point, operand].append(row)
        return index

    @cached_property
    def _holders(self) -> dict[str, Statement]:
        return {
            name: one for one in self.prose.adversaries if one.scope is Scope.IN for name in one.capabilities
        }

    @cached_property
    def _held_words(self) -> dict[str, Statement]:
        in_scope = (one for one in self.prose.adversaries if one.scope is Scope.IN)
        return {word: one for one in in_scope for word in roots(one.field("capability", unless="exclu*"))}

    @cached_property
    def _denied_words(self) -> frozenset[str]:
        texts = (
            one.field("exclu*") if one.scope is Scope.IN else one.claim.text for one in self.prose.adversaries
        )
        return roots(" ".join(texts))


def _one_record_an_id(
    entries: Sequence[SidecarEntry], claims: ClaimsById
) -> Iterator[tuple[SidecarEntry, Statement | None]]:
    """A closing claim with an id backs the record of that id, and no lookalike beside it."""
    taken = {claims.named(entry.name) for entry in entries}
    for entry in entries:
        found = claims.find(entry.name)
        is_second = found in taken and not claims.named(entry.name)
        yield entry, None if found and found.has_id and found.claim.closes and is_second else found


def _operand_words(row: Statement) -> frozenset[str]:
    return names.identifiers(row.field(*OPERAND_LABELS) or row.name)
