"""Turns what the prose states into records, and keeps the list of what it does not state."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from tmbot.base.place import Place
from tmbot.model.claim import Provenance
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis
from tmbot.sidecar import names
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.reading import DETAIL_KEYS
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import Scope

Fields = dict[str, Any]


@dataclass(frozen=True, order=True)
class Omission:
    place: Place  # in the prose
    key: str  # the sidecar's list
    name: str  # the record
    fields: tuple[str, ...]  # what the prose does not say of it


@dataclass(frozen=True)
class Writer:
    model: ThreatModel
    prose: ProseIndex
    omissions: list[Omission] = field(default_factory=list)
    recorded: set[Place] = field(default_factory=set)

    def record(self, key: str, statement: Statement, /, **fields: object) -> Fields:
        """A record with the statement's provenance. None and the empty text stand for what is not stated."""
        self.recorded.add(statement.claim.place)
        provenance, unsaid = self.provenance(statement.claim.provenance)
        name = f"{statement.owner} {statement.name}".strip()
        return self.stated(statement.claim.place, key, name, *unsaid, **fields, provenance=provenance)

    def stated(self, place: Place, key: str, name: str, /, *unsaid: str, **fields: object) -> Fields:
        stated = {label: _plain(value) for label, value in fields.items() if value not in (None, "")}
        self.omit(place, key, name, *(label for label in fields if label not in stated), *unsaid)
        return stated

    def omit(self, place: Place, key: str, name: str, *fields: str) -> None:
        if fields:
            self.omissions.append(Omission(place, key, name, fields))

    def provenance(self, provenance: Provenance | None) -> tuple[Fields | None, tuple[str, ...]]:
        """The same kind as in the prose, and the key that the tag leaves unsaid."""
        if not provenance:
            return None, ()
        kind, key = {"kind": provenance.basis.value}, DETAIL_KEYS[provenance.basis]
        detail = self._detail(provenance)
        return (kind | {key: detail}, ()) if detail else (kind, (key,))

    def components(self, statement: Statement) -> list[str] | None:
        """The in-scope components that the statement names."""
        shelf = self.prose.components
        named = filter(None, map(shelf.named, self.prose.components_of(statement)))
        return [one.name for one in named if one.scope is Scope.IN] or None

    def component(self, statement: Statement) -> str | None:
        return next(iter(self.components(statement) or ()), None)

    @cached_property
    def homes(self) -> dict[str, str]:
        """The component whose row in the scope table lists each entry point."""
        in_scope = (one for one in self.prose.components if one.scope is Scope.IN)
        return {span: one.name for one in in_scope for span in names.code_spans(one.field("entry"))}

    def _detail(self, provenance: Provenance) -> str:
        if provenance.basis is Basis.DOCUMENTED:
            return provenance.detail.replace("`", "")
        if provenance.basis is Basis.MAINTAINER:
            month = re.search(r"\b\d{4}-(0[1-9]|1[0-2])\b", provenance.detail)
            return month[0] if month else ""
        return next(filter(self.model.question, provenance.questions), "")


def _plain(value: object) -> object:
    """YAML's safe writer takes no enums."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, StrEnum) else value
