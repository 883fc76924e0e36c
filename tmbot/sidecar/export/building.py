"""From a model and its sidecar to the export's JSON. The same input gives the same value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tmbot.model.claim import Provenance
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Role
from tmbot.sidecar import records
from tmbot.sidecar.export import prose, vocabulary
from tmbot.sidecar.export.stamp import Stamp
from tmbot.sidecar.export.vocabulary import DOCUMENTED, INFERRED
from tmbot.sidecar.links import Links
from tmbot.sidecar.vocabulary import Presence, Scope, Support

Json = dict[str, Any]


def build_export(model: ThreatModel, sidecar: records.Sidecar, stamp: Stamp) -> Json:
    rows = _Rows(model, sidecar)
    inside = [component for component in sidecar.components if component.scope is Scope.IN]
    outside = [component for component in sidecar.components if component.scope is Scope.OUT]
    goals = (
        goal for adversary in sidecar.adversaries if adversary.scope is Scope.IN for goal in adversary.goals
    )
    return {
        "spec_version": vocabulary.SPEC_VERSION,
        "repository": stamp.repository,
        "commit": stamp.commit,
        "date": stamp.date,
        "scope_subpath": stamp.scope_subpath or None,
        "description": prose.description(model),
        **_optional(confidence=sidecar.confidence and vocabulary.two_counts(sidecar.confidence)),
        "components": list(map(rows.component, inside)),
        "out_of_scope": _or_none(map(rows.exclusion, outside), "No component is out of scope."),
        "trust_boundaries": list(map(rows.boundary, inside)),
        "entry_points": list(map(rows.operand, sidecar.parameters)),
        "environment": rows.environment(),
        "build_variants": _or_none(
            map(rows.variant, sidecar.build_flags), "The model records no build flag."
        ),
        "adversaries": rows.adversaries(),
        "properties_provided": list(map(rows.claim, sidecar.properties_claimed)),
        "properties_not_provided": list(map(rows.disclaimer, sidecar.properties_disclaimed)),
        "attack_classes": list(dict.fromkeys(goals)),
        "downstream_responsibilities": [duty.statement for duty in sidecar.downstream_responsibilities],
        "known_misuse": _or_none(map(rows.misuse, sidecar.known_misuses), "The model records no misuse."),
        "known_non_findings": list(map(rows.non_finding, sidecar.known_non_findings)),
        "dispositions": list(vocabulary.DISPOSITIONS),
        "open_questions": list(rows.questions()),
        **_optional(scan_config=stamp.scan_config),
    }


def unfilled(value: object, path: str = "") -> Iterator[str]:
    """The fields of an export that the model gave no text for."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from unfilled(item, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from unfilled(item, f"{path}[{index}]")
    elif value == "":
        yield path


@dataclass(frozen=True)
class _Rows:
    model: ThreatModel
    sidecar: records.Sidecar

    def component(self, component: records.Component) -> Json:
        there = {Presence.PRESENT, Presence.CONDITIONAL}
        touches = [
            one for one in vocabulary.TOUCHES if there & vocabulary.stances(self.sidecar, component.name, one)
        ]
        return {
            "name": component.name,
            "entry_points": self._entry_points(component),
            "touches": touches,
            "in_scope": True,
            **self._provenance(component),
        }

    def exclusion(self, component: records.Component) -> Json:
        return {"item": component.name, "reason": component.reason, **self._provenance(component)}

    def boundary(self, component: records.Component) -> Json:
        """Always inferred: no record says that the sentence chosen here is the component's boundary."""
        named = prose.boundary(self.model, [component.name, *self._entry_points(component)])
        return {
            "component": component.name,
            "boundary": named,
            **_optional(reachability_precondition=component.reachability_precondition),
            "provenance": INFERRED,
        }

    def operand(self, parameter: records.Parameter) -> Json:
        return {
            "entry_point": parameter.entry_point,
            "parameter": parameter.name,
            "attacker_controllable": "no" if parameter.attacker_controllable is False else "yes",
            **_optional(component=parameter.component, caller_must_enforce=parameter.caller_must_enforce),
            **self._provenance(parameter),
        }

    def environment(self) -> Json:
        assumes, does_not = prose.environment(self.model)
        entries = (*self.sidecar.host_side_effects, *self.sidecar.adversaries)
        tagged = [claim.provenance for claim in self.model.claims_of(Role.ENVIRONMENT) if claim.provenance]
        return {"assumes": assumes, "does_not": does_not, **self._provenance(*entries, also=tagged)}

    def variant(self, flag: records.BuildFlag) -> Json:
        return {
            "name": flag.name,
            "default": flag.default,
            "effect": "; ".join(f"{one.effect or 'affects'} {one.name}" for one in flag.affects_properties),
            "discouraged": flag.maintainer_stance in (Support.DISCOURAGED, Support.UNSUPPORTED),
            **self._provenance(flag),
        }

    def adversaries(self) -> Json:
        everyone = self.sidecar.adversaries
        return {
            "in_scope": [one.name for one in everyone if one.scope is not Scope.OUT],
            "out_of_scope": [one.name for one in everyone if one.scope is Scope.OUT],
            **self._provenance(*everyone),
        }

    def claim(self, claimed: records.ClaimedProperty) -> Json:
        return {
            "property": claimed.name,
            "violation_symptom": ", ".join(claimed.violation_symptoms),
            "severity_tier": vocabulary.TIERS[claimed.tier] if claimed.tier else "",
            **_optional(conditions=claimed.conditions),
            **self._provenance(claimed),
        }

    def disclaimer(self, disclaimed: records.DisclaimedProperty) -> Json:
        return {
            "property": disclaimed.name,
            "reason": disclaimed.conditions,
            "false_friend": bool(disclaimed.false_friend),
            **self._provenance(disclaimed),
        }

    def misuse(self, misuse: records.Misuse) -> Json:
        reason = prose.why_unsafe(self.model, misuse)
        return {
            "pattern": misuse.pattern,
            "why_unsafe": reason,
            **_optional(instead=misuse.safer_alternative),
        }

    def non_finding(self, entry: records.NonFinding) -> Json:
        scope = f"In {', '.join(entry.components)}, {entry.symptom}"
        discharges = (self._pointers[name] for name in entry.discharged_by if name in self._pointers)
        return {
            "reported_as": entry.tool_pattern,
            "why_safe": f"{scope} is no finding under these conditions: {entry.conditions}",
            **_optional(cites=next(discharges, ""), suppression=entry.conditions),
        }

    def questions(self) -> Iterator[Json]:
        for question in self.model.questions:
            if not question.answered:
                yield {
                    "claim": f"{question.id}: {question.text}",
                    "field": prose.landing_field(self.model, question),
                    **_optional(proposed=question.proposed_answer),
                }

    def _entry_points(self, component: records.Component) -> list[str]:
        return [entry.name for entry in self.sidecar.entry_points if entry.component == component.name]

    @cached_property
    def _links(self) -> Links:
        return Links(self.model, self.sidecar)

    @cached_property
    def _pointers(self) -> dict[str, str]:
        lists = {
            "properties_provided": self.sidecar.properties_claimed,
            "properties_not_provided": self.sidecar.properties_disclaimed,
        }
        return {one.name: f"{key}[{index}]" for key, some in lists.items() for index, one in enumerate(some)}

    def _provenance(self, *entries: records.Entry, also: Iterable[Provenance] = ()) -> Json:
        """The weakest of the records, and of the prose that they stand on."""
        claims = (statement.claim for statement in map(self._links.statements.get, entries) if statement)
        tagged = filter(None, (claim.provenance for claim in claims))
        found = [*(entry.provenance for entry in entries), *tagged, *also]
        weakest = min(filter(None, found), key=lambda one: one.basis.strength, default=None)
        if not weakest or not all(found):
            return {"provenance": INFERRED}
        kind = DOCUMENTED if weakest.basis.is_confirmed else INFERRED
        return {"provenance": kind, **_optional(source=weakest.detail and _source(weakest))}


def _source(provenance: Provenance) -> str:
    if provenance.basis is Basis.MAINTAINER:
        return f"maintainer ruling, {provenance.detail}"
    return provenance.detail if provenance.basis.is_confirmed else f"open question {provenance.detail}"


def _optional(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def _or_none(rows: Iterable[Json], reason: str) -> list[Json] | Json:
    return list(rows) or {"not_applicable": True, "reason": reason}
