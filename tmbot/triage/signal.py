"""A corpus item's `signal`: a report that is already read, and given in the ids of the sidecar.

The sidecar only says which claim is meant. A close always cites the prose, and needs both to agree.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import TypeVar

from tmbot.base.errors import suggestion
from tmbot.base.shapes import as_flag
from tmbot.base.text import fold
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, Role
from tmbot.sidecar import Sidecar, SidecarEntry, records
from tmbot.sidecar.links import Links, closes_as, links_of
from tmbot.sidecar.vocabulary import SCHEMA
from tmbot.triage.reading import Match, Reading

_Entry = TypeVar("_Entry", bound=SidecarEntry)


@dataclass(frozen=True)
class _Signal:
    component: str = ""
    sink: str = ""
    matches_known_non_finding: str = ""
    requires_build_flag: str = ""
    requires_dependency_contract_violation: str = ""
    requires_control_of_trusted_operand: str = ""
    requires_adversary_capability: str = ""
    concerns_disclaimed_property: str = ""
    violates_claimed_property: str = ""
    hardening_of_misuse: str = ""
    is_hardening: str = ""


_KEYS = {fold(field.name): field.name for field in fields(_Signal)}


def read_signal(model: ThreatModel, signal: Mapping[str, object]) -> Reading:
    """Every claim that the signal points at. `route` picks among them; the notes say what led nowhere."""
    if not (links := links_of(model)):
        return Reading(failure=f"a signal names records of a `{SCHEMA}` sidecar, and the model has none")
    values, notes = {}, []
    for key, value in signal.items():
        if fold(key) not in _KEYS:
            notes.append(f"`{key}` is not a key of a signal. {suggestion(key, _KEYS.values())}".strip())
        elif isinstance(value, dict | list):
            return Reading(failure=f"`{key}` of the signal must be a single value")
        elif value is not None:
            values[_KEYS[fold(key)]] = str(value).strip()
    return _Reader(links, links.sidecar, _Signal(**values), notes).reading()


@dataclass(frozen=True)
class _Reader:
    links: Links
    sidecar: Sidecar
    signal: _Signal
    notes: list[str]

    def reading(self) -> Reading:
        applies = (*self._closes(), *self._capabilities(), *self._property(), *self._misuse())
        uncited = not applies and as_flag(self.signal.is_hardening)
        label = Disposition.VALID_HARDENING.value if uncited else ""
        return Reading(applies, bare_label=label, notes=tuple(self.notes))

    def _closes(self) -> Iterator[Match]:
        signal, sidecar = self.signal, self.sidecar
        non_findings = self._named(sidecar.known_non_findings, signal.matches_known_non_finding)
        disclaimers = self._named(sidecar.properties_disclaimed, signal.concerns_disclaimed_property)
        entries = (
            *(entry for entry in non_findings if signal.component in entry.components),
            *self._named(sidecar.components, signal.component),
            *self._named(sidecar.build_flags, signal.requires_build_flag),
            *self._named(sidecar.dependencies, signal.requires_dependency_contract_violation),
            *self._operands(),
            *(entry for entry in disclaimers if self._covers(entry.components)),
        )
        for entry in filter(closes_as, entries):
            statement = self.links.statements.get(entry)
            bounded = signal.component and isinstance(entry, records.NonFinding | records.DisclaimedProperty)
            reaches = statement and (not bounded or self.links.prose.covers(statement, signal.component))
            if statement and statement.claim.closes and reaches:
                yield _match(statement.claim, entry)
            else:
                self.notes.append(f"The {entry} would close it in the sidecar, but not in the prose.")

    def _operands(self) -> list[records.Parameter]:
        """None if the name could as well mean an operand that is the attacker's."""
        named = self._named(self.sidecar.parameters, self.signal.requires_control_of_trusted_operand)
        meant = [entry for entry in named if self.signal.sink in ("", entry.entry_point)]
        if unknown := [kind for entry in meant for kind in entry.unknown_control_kinds]:
            self.notes.append(f"tmbot does not know the control kind `{unknown[0]}`, so it closes nothing.")
        return meant if all(map(closes_as, meant)) and not unknown else []

    def _capabilities(self) -> Iterator[Match]:
        name = self.signal.requires_adversary_capability
        denying = [entry for entry, _, denied in self.links.closing_capabilities() if denied == name]
        if name and not denying:
            self.notes.append(f"The sidecar does not put `{name}` out of reach.")
        for entry in denying:
            statement = self.links.statements.get(entry)
            claim = statement and self.links.prose.limits_of(statement)
            if claim and self.links.denies(name):
                yield Match(claim, f"The signal needs `{name}`, which no adversary in scope has.")
            else:
                self.notes.append(f"The {entry} would close it in the sidecar, but not in the prose.")

    def _property(self) -> Iterator[Match]:
        for entry in self._named(self.sidecar.properties_claimed, self.signal.violates_claimed_property):
            if self._covers(entry.components):
                yield self._open(entry, Role.PROPERTIES_PROVIDED, Disposition.VALID, entry.conditions)

    def _misuse(self) -> Iterator[Match]:
        if as_flag(self.signal.is_hardening):
            for entry in self._named(self.sidecar.known_misuses, self.signal.hardening_of_misuse):
                yield self._open(entry, Role.MISUSE, Disposition.VALID_HARDENING, entry.pattern)

    def _open(self, entry: SidecarEntry, role: Role, disposition: Disposition, text: str) -> Match:
        """What keeps a report open may stand in the sidecar alone."""
        if statement := self.links.statements.get(entry):
            return _match(statement.claim, entry)
        claim = Claim(
            role, f"{entry.name}: {text}", entry.place(), entry.provenance, disposition, name=entry.name
        )
        return _match(claim, entry)

    def _covers(self, components: tuple[str, ...]) -> bool:
        return not self.signal.component or not components or self.signal.component in components

    def _named(self, entries: Iterable[_Entry], name: str) -> list[_Entry]:
        found = [entry for entry in entries if name and entry.name == name]
        if name and not found:
            self.notes.append(f"The sidecar has no `{name}`.")
        return found


def _match(claim: Claim, entry: SidecarEntry) -> Match:
    return Match(claim, f"The signal names the {entry}.")
