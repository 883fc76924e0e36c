"""Making a sidecar follow an edit of its prose.

A sidecar may have been written or completed by hand, so it is not derived again. What deriving gives before
the edit is compared with what it gives after, and only the difference is carried over.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from tmbot.base.text import decode, fold
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis
from tmbot.sidecar.deriving import Derivation, Fields, derive_sidecar
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.file import LISTS
from tmbot.sidecar.links import Links
from tmbot.sidecar.records import ClaimedProperty, Component, DimensionRow, DisclaimedProperty, Responsibility
from tmbot.sidecar.rules.binding import is_bound
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import DimensionStatus
from tmbot.sidecar.yaml_edits import rewritten

# The keys whose values are the ids of components or properties.
_REFERENCES = frozenset({"component", "components", "property_id", "enforces", "discharged_by"})


def follow(links: Links, edited: ThreatModel, confirmed: Mapping[str, str]) -> str:
    """The sidecar's new text. `confirmed` has the month of each question that a maintainer has settled.

    A hash that was stale stays so: renewing it would vouch for edits that nobody has compared.
    """
    assert links.model.sidecar
    before, after = derive_sidecar(links.model), derive_sidecar(edited)
    wanted = (
        after.value if links.sidecar.fields == before.value else _Merge(links, before, after).value(confirmed)
    )
    if not is_bound(links):
        wanted = _with(wanted, "prose_version", links.sidecar.prose_version)
    return rewritten(decode(links.model.sidecar.raw, links.sidecar.path), wanted)


class _Merge:
    def __init__(self, links: Links, before: Derivation, after: Derivation) -> None:
        self._links, self._before, self._after = links, before, after
        self._root: Fields = _copied(links.sidecar.fields)
        self._own_ids = {
            statement.name: entry.name
            for entry, statement in links.linked
            if isinstance(entry, Component | ClaimedProperty | DisclaimedProperty)
        }

    def value(self, confirmed: Mapping[str, str]) -> Fields:
        before, after = self._before, self._after
        for key in (key for key in before.value | after.value if key not in LISTS):
            was, now, own = before.value.get(key), after.value.get(key), self._root.get(key)
            if isinstance(was, dict) and isinstance(now, dict) and isinstance(own, dict):
                self._carry(was, now, own)
            elif was != now:
                self._root = _with(self._root, key, now)
        gone = []
        for entry in self._links.sidecar.entries():
            if not (statement := self._statement(entry)):
                self._confirm(entry, confirmed)
            elif was := before.by_claim.get(identity := (type(entry), statement.owner, statement.name)):
                if now := after.by_claim.get(identity):
                    self._carry(was, now, self._fields(entry))
                else:
                    gone.append(entry)
        for entry in reversed(gone):
            del self._fields(entry.parent)[entry.whole.key][entry.whole.keys[-1]]
        self._add_new_records()
        return self._root

    def _statement(self, entry: SidecarEntry) -> Statement | None:
        if isinstance(entry, Responsibility):
            return self._links.prose.responsibilities.named(entry.name)
        return self._links.statements.get(entry)

    def _fields(self, entry: SidecarEntry) -> Any:
        fields: Any = self._root
        for key in entry.whole.keys:
            fields = fields[key]
        return fields

    def _carry(self, was: Fields, now: Fields, own: Fields) -> None:
        for key in was | now:
            if key not in now:
                own.pop(key, None)
            elif was.get(key) != now[key] and key != "downstream_must_not_assume":  # each has its own id
                own[key] = self._in_own_ids(now[key], key)

    def _confirm(self, entry: SidecarEntry, confirmed: Mapping[str, str]) -> None:
        """A record that no one claim states follows the question that it waits for."""
        months = {fold(question): month for question, month in confirmed.items()}
        is_unresolved = isinstance(entry, DimensionRow) and entry.status is DimensionStatus.UNRESOLVED
        for question in entry.provenance.questions if entry.provenance and not is_unresolved else ():
            if month := months.get(fold(question)):
                self._fields(entry)[entry.table["provenance"].key] = {
                    "kind": Basis.MAINTAINER.value,
                    "date": month,
                }

    def _add_new_records(self) -> None:
        known = {
            id(fields)
            for identity, fields in self._after.by_claim.items()
            if identity in self._before.by_claim
        }
        for key in LISTS:
            if isinstance(own := self._root.get(key), list):
                own += [self._in_own_ids(one) for one in self._after.value[key] if id(one) not in known]
        for point in filter(lambda point: id(point) in known, self._after.value["entry_points"]):
            added = [one for one in point["parameters"] if id(one) not in known]
            for own_point in self._entry_points():
                own_point["parameters"] += added if own_point.get("id") == point["id"] else []
        emptied = {point.name for point in self._links.sidecar.entry_points if point.parameters}
        for point in list(self._entry_points()):
            if not point["parameters"] and point.get("id") in emptied:
                self._root["entry_points"].remove(point)

    def _entry_points(self) -> Iterator[Fields]:
        for point in self._root["entry_points"] if self._links.sidecar.is_list("entry_points") else ():
            if isinstance(point, dict) and isinstance(point.get("parameters"), list):
                yield point

    def _in_own_ids(self, value: Any, key: str = "") -> Any:
        """The sidecar may know a component or a property by another id than the prose does."""
        if isinstance(value, dict):
            return {inner: self._in_own_ids(item, inner) for inner, item in value.items()}
        if isinstance(value, list):
            return [self._in_own_ids(item, key) for item in value]
        return self._own_ids.get(value, value) if key in _REFERENCES else value


def _with(fields: Fields, key: str, value: object) -> Fields:
    return {name: item for name, item in (fields | {key: value}).items() if name != key or item is not None}


def _copied(value: Any) -> Any:
    """Unlike `deepcopy`, it parts what an alias has joined."""
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list) else value
