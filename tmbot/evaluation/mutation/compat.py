"""Defects between a model and that of a made-up dependency."""

from dataclasses import replace

from tmbot.evaluation.mutation.case import Case, first
from tmbot.evaluation.mutation.mutant import Family
from tmbot.evaluation.mutation.sidecar import as_yaml, edited, with_sidecar
from tmbot.evaluation.mutation.values import Fields, copy_of, put, records
from tmbot.sidecar.vocabulary import SCHEMA

_NAME = "zzyzx"
_PATH = f"{_NAME}/threat-model.yaml"
_RELIANCE = {"name": _NAME, "relied_on_properties": ["bounded-frames"], "covered_here": False}


def _depending(case: Case, **reliance: object) -> Case:
    return edited(put("dependencies", [_RELIANCE | reliance]), case)


def _on(case: Case, **fields: list[Fields]) -> Case:
    sound = {"schema": SCHEMA, "project": _NAME, "properties_claimed": [{"id": "bounded-frames"}]}
    return case.writing({_PATH: as_yaml(sound | fields)})


def with_dependency(case: Case) -> Case:
    return replace(_on(_depending(with_sidecar(case))), dependency=_PATH)


mutant = Family(with_dependency)


@mutant("The dependency has no sidecar", "COMPAT.missing-node")
def dependency_unmodelled(case: Case) -> Case:
    return case.writing({_PATH: None})


@mutant("The sidecar has no record of the dependency", "COMPAT.undeclared-dependency")
def dependency_undeclared(case: Case) -> Case:
    return edited(put("dependencies", []), case)


@mutant("The dependency disclaims what it is relied on for", "COMPAT.relied-disclaimed")
def dependency_disclaims(case: Case) -> Case:
    return _on(case, properties_claimed=[], properties_disclaimed=[{"id": "bounded-frames"}])


@mutant("The dependency is silent on what it is relied on for", "COMPAT.relied-unbacked")
def dependency_silent(case: Case) -> Case:
    return _on(case, properties_claimed=[])


@mutant("The dependency excludes an adversary that is handed on to it", "COMPAT.adversary-scope-gap")
def dependency_excludes_the_adversary(case: Case) -> Case:
    inside = (
        each for each in records(copy_of(case.model.sidecar), "adversaries") if each.get("scope") == "in"
    )
    held = first((each.get("capabilities") or None for each in inside), "adversary with a capability")
    excluding = _on(case, adversaries=[{"name": "made-up", "scope": "out", "capabilities": held}])
    return _depending(excluding, adversary_capabilities_forwarded=held)


@mutant("A promise of clean output rests on tainted output", "COMPAT.tainted-output-consumed")
def dependency_taints_the_output(case: Case) -> Case:
    promise = {"id": "clean", "kind": "output-sanitization", "tier": "security-critical"}
    use = {"channel": "frames", "taint_handling": "passthrough", "supports_property_id": "clean"}
    tainting = _on(case, outputs=[{"channel": "frames", "taint": "same-as-input"}])
    return edited(put("properties_claimed", [promise]), _depending(tainting, outputs_consumed=[use]))


@mutant("A duty of the dependency's callers is not acknowledged", "COMPAT.unenforced-caller-obligation")
def dependency_duty_ignored(case: Case) -> Case:
    operand = {"name": "length", "caller_must_enforce": "Keep it small", "obligation_id": "small-frames"}
    return _on(case, entry_points=[{"id": "frame", "parameters": [operand]}])
