"""Defects in the sidecar as a file, and in its agreement with the prose."""

from collections.abc import Callable
from functools import partial

import yaml

from tmbot.evaluation.mutation.case import Case, first
from tmbot.evaluation.mutation.mutant import Family
from tmbot.evaluation.mutation.values import Fields, copy_of, put, record, records
from tmbot.model.vocabulary import ModelStatus, Policy, Tier
from tmbot.sidecar import sidecar_of

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
OPERAND = "entry_points.parameters"
_DOCUMENTED = {"kind": "documented", "source": "a made-up manual"}


def with_sidecar(case: Case) -> Case:
    first([sidecar_of(case.model)], "standard sidecar")
    return case


def as_yaml(value: Fields) -> str:
    return yaml.dump(value, Dumper=_DUMPER, sort_keys=False, allow_unicode=True)


def sidecar_path(case: Case) -> str:
    return first([case.model.sidecar], "sidecar").path


def edited(edit: Callable[[Fields], object], case: Case) -> Case:
    root = copy_of(case.model.sidecar)
    edit(root)
    return case.writing({sidecar_path(case): as_yaml(root)})


mutant = Family(with_sidecar)


@mutant("The sidecar is not YAML", "SC.readable")
def sidecar_unreadable(case: Case) -> Case:
    return case.writing({sidecar_path(case): as_yaml(copy_of(case.model.sidecar)) + "unclosed: [\n"})


@mutant("The sidecar has a schema of its own", "SC.home-made")
def sidecar_home_made(case: Case) -> Case:
    return case.writing({sidecar_path(case): "threats: []\n"})


@mutant("The sidecar's status is not the prose's", "SC.status")
def sidecar_status_drift(case: Case) -> Case:
    is_draft = first([case.model.status], "status") is ModelStatus.DRAFT
    return edited(
        put("model_status", (ModelStatus.UNDER_REVIEW if is_draft else ModelStatus.DRAFT).value), case
    )


@mutant("The sidecar's policy is not the prose's", "SC.triage-policy")
def sidecar_policy_drift(case: Case) -> Case:
    return edited(
        put("triage_policy", next(each.value for each in Policy if each is not case.model.policy)), case
    )


@mutant(
    "The sidecar's status is `accepted`, with records still inferred", "SC.accepted-no-inferred", "SC.status"
)
def sidecar_accepted_too_soon(case: Case) -> Case:
    first((tag for tag in case.model.tags if not tag.provenance.basis.is_confirmed), "unconfirmed claim")
    first([case.model.status] if case.model.status is not ModelStatus.ACCEPTED else [], "draft status")
    return edited(put("model_status", ModelStatus.ACCEPTED.value), case)


@mutant("A security-critical property is only inferred", "SC.claimed-inferred-tier", "SC.differs-from-prose")
def sidecar_critical_property_inferred(case: Case) -> Case:
    return edited(put("properties_claimed.provenance", _inferred(case), tier=Tier.SECURITY_CRITICAL), case)


@mutant("A record is less sure than its claim in the prose", "SC.differs-from-prose")
def sidecar_provenance_lowered(case: Case) -> Case:
    inferred = _inferred(case)
    return edited(
        lambda root: _resting_on(root, "documented", "maintainer").update(provenance=inferred), case
    )


def _inferred(case: Case) -> Fields:
    return {"kind": "inferred", "question_id": first(case.model.questions, "open question").id}


def _resting_on(root: Fields, *kinds: str) -> Fields:
    """A record that closes reports, with a provenance of one of those kinds."""
    excluded = (each for each in records(root, "components") if each.get("scope") == "out")
    closing = (*excluded, *records(root, "properties_disclaimed"))
    fitting = (each for each in closing for tag in records(each, "provenance") if tag.get("kind") in kinds)
    return first(fitting, f"{kinds[0]} record that closes reports")


def _launder(root: Fields) -> None:
    _resting_on(root, "inferred", "assumption")["provenance"] = _DOCUMENTED


def _await_nothing(root: Fields) -> None:
    _resting_on(root, "inferred", "assumption")["provenance"]["question_id"] = "Q999"


def _disclaim_more(root: Fields) -> None:
    made_up = {"id": "zeppelin-mooring", "conditions": "gusty weather"}
    root["properties_disclaimed"].append(record(root, "properties_disclaimed") | made_up)


def _drop_a_non_finding(root: Fields) -> None:
    """Not the only one: an empty list is another defect."""
    root["known_non_findings"].remove(
        first(list(records(root, "known_non_findings"))[1:], "second non-finding")
    )


def add(family: Family, name: str, description: str, rules: str, edit: Callable[[Fields], object]) -> None:
    owners = (f"SC.{rule}" for rule in rules.split())
    family.add(f"sidecar-{name}", description, *owners, plant=partial(edited, edit))


_add = partial(add, mutant)
_add("unknown-question", "A record waits for no question", "question-exists", _await_nothing)
_add(
    "trusts-the-attacker",
    "An attacker's operand is trusted",
    "closes-more",
    put(f"{OPERAND}.attacker_controllable", False, attacker_controllable=True),
)
_add(
    "tier-demoted",
    "A critical property is demoted",
    "closes-more",
    put("properties_claimed.tier", Tier.CORRECTNESS_ONLY.value, tier=Tier.SECURITY_CRITICAL),
)
_add("provenance-raised", "A guess is passed off as documented", "provenance-raised", _launder)
_add("baseless-disclaimer", "A disclaimer is not in the prose", "no-basis", _disclaim_more)
_add(
    "distrusts-the-caller",
    "A trusted operand is the attacker's",
    "contradicts-prose",
    put(f"{OPERAND}.attacker_controllable", True, attacker_controllable=False),
)
_add("record-missing", "A non-finding has no record", "not-in-sidecar", _drop_a_non_finding)
