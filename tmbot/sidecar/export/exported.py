"""What a JSON rule is given: an export, beside the model and sidecar that it should have come from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from tmbot.model.rule import Problem
from tmbot.model.threat_model import ThreatModel
from tmbot.sidecar.node import Node
from tmbot.sidecar.records import (
    BuildFlag,
    ClaimedProperty,
    Component,
    DisclaimedProperty,
    Entry,
    Parameter,
    Sidecar,
)
from tmbot.sidecar.vocabulary import Scope

Kind = TypeVar("Kind", bound=Entry)

REGENERATE = (
    "Run `tmbot check --fix` or `tmbot model export`. Change the model and its sidecar, never the export."
)


@dataclass(frozen=True)
class Listed(Generic[Kind]):
    """A list of the export, and the sidecar's records for it, both by name."""

    node: Node
    rows: list[tuple[str, Node]]
    records: Mapping[str, Kind]

    def pairs(self) -> Iterator[tuple[Node, Kind]]:
        return ((row, self.records[name]) for name, row in self.rows if name in self.records)

    def differences(self) -> Iterator[Problem]:
        key = self.node.keys[-1]
        exported = {name for name, _ in self.rows}
        for name, record in self.records.items():
            if name not in exported:
                yield Problem(
                    self.node.place, f"`{key}` lacks the sidecar's {record}.", related=(record.place,)
                )
        for name, row in self.rows:
            if name not in self.records:
                yield Problem(row.place, f"`{key}` has `{name}`, and the sidecar has no such record for it.")


@dataclass(frozen=True)
class Exported:
    model: ThreatModel
    sidecar: Sidecar
    root: Node

    @property
    def components(self) -> Listed[Component]:
        return self._listed("components", "name", self._scoped(Scope.IN))

    @property
    def exclusions(self) -> Listed[Component]:
        return self._listed("out_of_scope", "item", self._scoped(Scope.OUT))

    @property
    def boundaries(self) -> Listed[Component]:
        return self._listed("trust_boundaries", "component", self._scoped(Scope.IN))

    @property
    def variants(self) -> Listed[BuildFlag]:
        return self._listed("build_variants", "name", {flag.name: flag for flag in self.sidecar.build_flags})

    @property
    def claims(self) -> Listed[ClaimedProperty]:
        return self._listed("properties_provided", "property", self.sidecar.claimed)

    @property
    def disclaimers(self) -> Listed[DisclaimedProperty]:
        return self._listed("properties_not_provided", "property", self.sidecar.disclaimed)

    @property
    def operands(self) -> Listed[Parameter]:
        node = self.root["entry_points"]
        rows = [(f"{row['entry_point'].text}: {row['parameter'].text}", row) for row in node.records()]
        records = {f"{one.entry_point}: {one.name}": one for one in self.sidecar.parameters}
        return Listed(node, rows, records)

    def _scoped(self, scope: Scope) -> Mapping[str, Component]:
        return {
            component.name: component for component in self.sidecar.components if component.scope is scope
        }

    def _listed(self, key: str, name_key: str, records: Mapping[str, Kind]) -> Listed[Kind]:
        return Listed(
            self.root[key], [(row[name_key].text, row) for row in self.root[key].records()], records
        )
