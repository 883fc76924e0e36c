"""What an SC rule is given: a model and its sidecar, with the checks that many rules share."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from tmbot.model.rule import Problem
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect
from tmbot.sidecar.links import Links
from tmbot.sidecar.node import Node
from tmbot.sidecar.records import ClaimedProperty, DisclaimedProperty, Entry, Sidecar
from tmbot.sidecar.rules.fields import Fields, Shape
from tmbot.sidecar.vocabulary import Scope


@dataclass(frozen=True)
class Pair:
    model: ThreatModel
    sidecar: Sidecar

    @cached_property
    def links(self) -> Links:
        return Links(self.model, self.sidecar)

    @cached_property
    def fields(self) -> Fields:
        return Fields(all_owed=self.model.dialect is Dialect.SPEC)

    def has(self, *keys: str) -> bool:
        """Whether these lists are there. One that is not is reported once, not at each reference into it."""
        return all(self.sidecar.node[key].is_list for key in keys)

    def record(self, entry: Entry, /, **shapes: Shape) -> Iterator[Problem]:
        """The record has these fields, and a provenance."""
        yield from self.fields.of(entry, entry.node, **shapes)
        yield from self.fields.provenance(entry, entry.node["provenance"])

    def declared(self, entry: Entry, field: Node, also: Container[str] = ()) -> Iterator[Problem]:
        for name in field.texts:
            if name not in self.sidecar.scopes and name not in also and self.has("components"):
                message = f"The {entry} names the component `{name}`, which is not declared."
                yield Problem(field.place, message, f"component {name}", "Correct the name, or declare it.")

    def in_scope(self, entry: Entry, field: Node) -> Iterator[Problem]:
        yield from self.declared(entry, field)
        for name in field.texts:
            if self.sidecar.scopes.get(name) is Scope.OUT:
                message = f"The {entry} names the component `{name}`, which is out of scope."
                yield Problem(field.place, message, f"component {name}", "Name only components in scope.")

    def claims(self, entry: Entry, field: Node, component: str = "") -> Iterator[Problem]:
        """The field names a claimed property, which covers `component`."""
        if self.has("properties_claimed"):
            yield from self._names(entry, field, self.sidecar.claimed, "claimed", component)

    def disclaims(self, entry: Entry, field: Node, component: str) -> Iterator[Problem]:
        if self.has("properties_disclaimed"):
            yield from self._names(entry, field, self.sidecar.disclaimed, "disclaimed", component)

    def covers(
        self,
        entry: Entry,
        field: Node,
        target: ClaimedProperty | DisclaimedProperty,
        components: Iterable[str],
    ) -> Iterator[Problem]:
        for name in components:
            if name in self.sidecar.scopes and target.components and name not in target.components:
                message = f"The {entry} rests on the {target}, which does not cover `{name}`."
                remedy = f"Name a property that covers `{name}`, or correct the components."
                yield Problem(field.place, message, f"{entry} {target} {name}", remedy, (target.place,))

    def _names(
        self,
        entry: Entry,
        field: Node,
        properties: Mapping[str, ClaimedProperty | DisclaimedProperty],
        kind: str,
        component: str,
    ) -> Iterator[Problem]:
        if field.text in properties:
            yield from self.covers(entry, field, properties[field.text], [component])
        elif field.text:
            message = f"The {entry} names `{field.text}`, which is not a {kind} property."
            remedy = f"Name one from `properties_{kind}`."
            yield Problem(field.place, message, f"{kind} {field.text}", remedy)


def repeats(entries: Iterable[Entry]) -> Iterator[Problem]:
    """Each record that has the name of an earlier one."""
    first: dict[str, Entry] = {}
    for entry in entries:
        if entry.name and (earlier := first.setdefault(entry.name, entry)) is not entry:
            message = f"`{entry.name}` names this {entry.noun}, and an earlier {earlier.noun} too."
            remedy = "Rename or remove one of the two."
            yield Problem(entry.place, message, f"repeated {entry}", remedy, (earlier.place,))
