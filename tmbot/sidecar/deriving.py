"""Deriving a v2 sidecar from the prose. What the prose does not say is left out and listed, never made up."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

from tmbot.base.digest import sha256_hex
from tmbot.base.place import Place
from tmbot.model.claim import Provenance
from tmbot.model.tags import weakest
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, Role
from tmbot.sidecar import names
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.file import LISTS, SOURCE_ROLES, Sidecar
from tmbot.sidecar.names import roots
from tmbot.sidecar.prose_index import ClaimsById, ProseIndex
from tmbot.sidecar.records import Parameter
from tmbot.sidecar.statement import Statement
from tmbot.sidecar.vocabulary import (
    DETAIL_KEYS,
    MONTH,
    SCHEMA,
    TALLY_ORDER,
    DimensionStatus,
    Scope,
    Taint,
    is_obligation,
)
from tmbot.sidecar.yaml_edits import to_yaml
from tmbot.text.sentences import sentences

Fields = dict[str, Any]
Identity = tuple[type[SidecarEntry], str, str]  # a record's kind, and the owner and name of its statement

_BANNER = "# Derived from the prose by `tmbot model sidecar`. The prose wins every disagreement.\n"
_TITLE_WORDS = re.compile(r"\b(the |security )?threat[ -]model( for| of)?\b", re.IGNORECASE)
_NO_DEPENDENCIES = re.compile(r"\b(no|zero)[ -](runtime |third-party |external )*dependenc", re.IGNORECASE)
_NO_FLAGS = re.compile(r"\bno security[ -]relevant (build )?(flag|option)s?\b", re.IGNORECASE)


class Omission(NamedTuple):
    place: Place  # in the prose
    key: str  # the sidecar's list
    name: str  # the record
    fields: tuple[str, ...]  # what the prose does not say of it


class Derivation(NamedTuple):
    value: Fields
    omissions: tuple[Omission, ...]  # in the order of the prose
    by_claim: Mapping[Identity, Fields]  # the records within `value`

    @property
    def records(self) -> int:
        return sum(len(self.value[key]) for key in LISTS)

    @property
    def text(self) -> str:
        parts = (to_yaml({key: value}) for key, value in self.value.items())
        return _BANNER + "".join("\n" + part if part.count("\n") > 1 else part for part in parts)


def derive_sidecar(model: ThreatModel) -> Derivation:
    writer = SidecarWriter(model)
    found = writer.header() | writer.policies()
    for key, field in LISTS.items():
        found[key] = [writer.record(key, field.kind, one) for one in field.statements(writer.prose)]
    for key in ("dispositions", "disposition_precedence"):
        found[key] = [one.value for one in Disposition]
    omissions = sorted((*writer.omissions, *_empty_lists(model, found), *_unrecorded(model, writer)))
    in_order = {field.key: found[field.key] for field in Sidecar.table.values() if field.key in found}
    return Derivation(in_order, tuple(omissions), writer.by_claim)


class SidecarWriter:
    """Works out the fields that take more than one claim, and lists what the prose does not state."""

    def __init__(self, model: ThreatModel) -> None:
        self.model = model
        self.prose = model.once(ProseIndex)
        self.omissions: list[Omission] = []
        self.by_claim: dict[Identity, Fields] = {}
        self.recorded: set[Place] = set()
        self._obligations = names.Namer()

    def record(self, key: str, kind: type[SidecarEntry], statement: Statement) -> Fields:
        values, fields = SimpleNamespace(), {}
        for attribute, field in kind.table.items():
            value = field.stated(statement, self) if field.stated else None
            setattr(values, attribute, value)
            if field.applies_to(values):
                fields[field.key] = value
        self.recorded.add(statement.claim.place)
        record = self._stated(
            statement.claim.place, key, f"{statement.owner} {statement.name}".strip(), fields
        )
        self.by_claim[kind, statement.owner, statement.name] = record
        return record

    def header(self) -> Fields:
        model, file_name = self.model, posixpath.basename(self.model.path)
        # The title, without the words that say what kind of document it is.
        parts = re.split(r"[:(—–]| - ", _TITLE_WORDS.sub(":", names.plain(model.title)))
        if not (project := next(filter(None, map(str.strip, parts)), "")):
            self.omissions.append(Omission(model.place(), "header", "", ("project",)))
        if model.tally and not model.tally.approximate:
            counts = Counter({basis: getattr(model.tally, basis) for basis in Basis})
        else:
            counts = Counter(tag.provenance.basis for tag in model.tags)
        fields = {
            "schema": SCHEMA,
            "project": project or posixpath.splitext(file_name)[0],
            "prose_version": f"{file_name}@sha256:{sha256_hex(model.raw)}",
            "model_status": model.status,
            "triage_policy": model.policy,
            "confidence": {basis.value: counts[basis] for basis in TALLY_ORDER},
        }
        return self._stated(model.place(), "header", "", fields)

    def policies(self) -> Fields:
        listed, denials = self.prose.named_dependencies, _denials(self.prose.dependencies, _NO_DEPENDENCIES)
        zero = {"zero_runtime_dependencies": not listed if listed or denials else None}
        dependencies = self._policy("dependency_policy", Role.DEPENDENCIES, listed or denials, zero)
        listed, denials = (
            [*filter(self.effects, self.prose.named_flags)],
            _denials(self.prose.flags, _NO_FLAGS),
        )
        present = {"security_relevant_flags_present": bool(listed) if listed or denials else None}
        return dependencies | self._policy("build_policy", Role.BUILD_VARIANTS, listed or denials, present)

    def provenance(self, provenance: Provenance | None) -> Fields | None:
        """The same kind as in the prose, with its detail if the tag gives one."""
        if not provenance:
            return None
        if provenance.basis is Basis.DOCUMENTED:
            detail = provenance.detail.replace("`", "")
        elif provenance.basis is Basis.MAINTAINER:
            detail = next(iter(re.findall(rf"\b{MONTH}\b", provenance.detail)), "")
        else:
            detail = next(filter(self.model.question, provenance.questions), "")
        return {"kind": provenance.basis.value} | ({DETAIL_KEYS[provenance.basis]: detail} if detail else {})

    def components(self, statement: Statement) -> list[str] | None:
        """The in-scope components that the statement names."""
        named = filter(None, map(self.prose.components.named, self.prose.components_of(statement)))
        return [one.name for one in named if one.scope is Scope.IN] or None

    def component(self, statement: Statement) -> str | None:
        return next(iter(self.components(statement) or ()), None)

    def home(self, entry_point: Statement) -> str | None:
        return self.component(entry_point) or self._homes.get(entry_point.name)

    def protected(self, claimed: Statement) -> list[str] | None:
        """Those that rely on a property may be only some of those that it protects."""
        opening = names.code_spans(next(iter(sentences(claimed.claim.text)), ""))
        own = {self._homes[span] for span in opening if span in self._homes}
        return self.components(claimed) or (sorted(own | self._relying[claimed]) if own else None)

    def excused(self, disclaimed: Statement) -> list[str] | None:
        return self.components(disclaimed) or sorted(self._relying[disclaimed]) or None

    def parameters(self, entry_point: Statement) -> list[Fields]:
        operands = self.prose.operands_by_entry_point[entry_point.name]
        return [self.record("entry_points", Parameter, operand) for operand in operands]

    def obligation_id(self, operand: Statement) -> str:
        name = names.slug(f"{operand.owner} {operand.name}") or "obligation"
        return self._obligations.unique(name) if is_obligation(operand.duty) else ""

    def route(self, row: Statement) -> str | None:
        target = self._target(row)
        return target.name if target else None

    def warnings(self, output: Statement) -> list[Fields]:
        statement: Fields = {"id": f"{output.name}-not-assumed", "statement": output.cell("assume")}
        if provenance := self.provenance(output.claim.provenance):
            statement["provenance"] = provenance
        return [statement] if statement["statement"] else []

    def effects(self, flag: Statement) -> list[Fields]:
        return [
            {"property_id": target.name, "effect": effect.value}
            for effect, name in flag.effects
            if (target := self.prose.claimed.named(name))
        ]

    def properties(self, text: str) -> list[str]:
        """The properties and disclaimers that the text names by id."""
        return list(dict.fromkeys(one.name for one in self._properties(text)))

    @cached_property
    def taints(self) -> Mapping[Statement, Taint | None]:
        taints, taint = {}, None
        for output in self.prose.outputs:
            if not re.match(r"(same )?as above|ditto", output.field("taint"), re.IGNORECASE):
                taint = output.taint
            taints[output] = taint
        return taints

    @cached_property
    def _homes(self) -> dict[str, str]:
        """The component whose row in the scope table lists each entry point."""
        in_scope = (one for one in self.prose.components if one.scope is Scope.IN)
        return {span: one.name for one in in_scope for span in names.code_spans(one.field("entry"))}

    @cached_property
    def _relying(self) -> dict[Statement | None, set[str]]:
        """For each property and disclaimer, the components whose matrix rows or non-findings lead to it."""
        relying: dict[Statement | None, set[str]] = defaultdict(set)
        for row in self.prose.dimensions:
            if (component := self.prose.components.named(row.owner)) and component.scope is Scope.IN:
                relying[self._target(row)].add(component.name)
        for entry in self.prose.non_findings:
            for target in self._properties(entry.field("discharge")):
                relying[target].update(self.components(entry) or ())
        return relying

    def _target(self, row: Statement) -> Statement | None:
        if row.status is DimensionStatus.CLAIMED:
            return self.prose.claimed.find(row.route)
        return self.prose.disclaimed.find(row.route) if row.status is DimensionStatus.DISCLAIMED else None

    def _properties(self, text: str) -> Iterator[Statement]:
        claimed, disclaimed = self.prose.claimed, self.prose.disclaimed
        for name in names.code_spans(text) or map(str.strip, text.split(",")):
            if found := disclaimed.named(name) or claimed.named(name) or _respelt(claimed, name):
                yield found

    def _policy(self, key: str, role: Role, grounds: Sequence[Statement], said: Fields) -> Fields:
        tags = [one.claim.provenance for one in grounds]
        provenance = self.provenance(weakest(filter(None, tags)) if all(tags) else None)
        return {key: self._stated(self.prose.heading(role), key, "", said | {"provenance": provenance})}

    def _stated(self, place: Place, key: str, name: str, fields: Fields) -> Fields:
        """Those of the fields that have a value. The others are listed as omitted."""
        stated = {label: _plain(value) for label, value in fields.items() if value not in (None, "")}
        unsaid = [label.removeprefix("taint_") for label in fields if label not in stated]
        if (provenance := fields.get("provenance") or fields.get("taint_provenance")) and len(
            provenance
        ) == 1:
            unsaid.append(DETAIL_KEYS[provenance["kind"]])
        if unsaid:
            self.omissions.append(Omission(place, key, name, tuple(unsaid)))
        return stated


def _plain(value: object) -> object:
    """YAML's safe writer takes no enums."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, StrEnum) else value


def _denials(statements: Iterable[Statement], denial: re.Pattern[str]) -> list[Statement]:
    """Text that says "none" and goes on may name one after all, and is left for a person to read."""
    return [
        one for one in statements if denial.search(one.claim.text) and len(sentences(one.claim.text)) == 1
    ]


def _respelt(claims: ClaimsById, name: str) -> Statement | None:
    """The entry whose title has exactly the words of the id."""
    found = claims.find(name)
    return found if found and found.name_words == roots(name) else None


def _empty_lists(model: ThreatModel, lists: Fields) -> Iterator[Omission]:
    for key, role in SOURCE_ROLES.items():
        section = model.section(role)
        if not lists[key] and not (section and section.not_applicable):
            yield Omission(model.once(ProseIndex).heading(role), key, "", ("records",))


def _unrecorded(model: ThreatModel, writer: SidecarWriter) -> Iterator[Omission]:
    """Claims that close reports, but not in a form that a record can hold."""
    for claim in model.claims:
        summed_up = (
            claim.role in (Role.SCOPE, Role.OUT_OF_SCOPE)
            and claim.disposition is Disposition.UNSUPPORTED_COMPONENT
        )
        if claim.closes and claim.place not in writer.recorded and not summed_up:
            yield Omission(claim.place, "closing_claims", claim.title, ("records",))
