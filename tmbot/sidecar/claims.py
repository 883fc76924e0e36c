"""The records of a sidecar as claims, so that an edit of one is weighed like an edit of the prose."""

from collections.abc import Iterator

from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, Role
from tmbot.sidecar import Entry, Sidecar, records
from tmbot.sidecar.links import Links, closes_as
from tmbot.sidecar.vocabulary import DimensionStatus

SECTION = "the sidecar"
_ROLES: dict[type[Entry], Role] = {
    records.Component: Role.SCOPE,
    records.SideEffect: Role.ENVIRONMENT,
    records.Parameter: Role.INPUTS,
    records.DimensionRow: Role.INPUTS,
    records.Output: Role.OUTPUTS,
    records.OutputStatement: Role.OUTPUTS,
    records.Adversary: Role.ADVERSARIES,
    records.Dependency: Role.DEPENDENCIES,
    records.BuildFlag: Role.BUILD_VARIANTS,
    records.ClaimedProperty: Role.PROPERTIES_PROVIDED,
    records.DisclaimedProperty: Role.PROPERTIES_NOT_PROVIDED,
    records.Responsibility: Role.DOWNSTREAM,
    records.Misuse: Role.MISUSE,
    records.NonFinding: Role.NON_FINDINGS,
}
_DIMENSIONS: dict[DimensionStatus | None, Disposition] = {
    DimensionStatus.CLAIMED: Disposition.VALID,
    DimensionStatus.DISCLAIMED: Disposition.PROPERTY_DISCLAIMED,
}
_APART_FROM_THE_TEXT = frozenset({"id", "name", "tier", "components", "excluded_capabilities"})


def sidecar_claims(model: ThreatModel, sidecar: Sidecar) -> dict[Claim, Claim | None]:
    """Each record as a claim, with the claim of the prose that it stands on."""
    statements = Links(model, sidecar).statements
    return {
        claim: statement.claim if (statement := statements.get(entry)) else None
        for entry in sidecar.entries()
        if type(entry) in _ROLES
        for claim in _claims(entry)
    }


def policy_claim(sidecar: Sidecar) -> Claim:
    place = sidecar.node["triage_policy"].place
    return Claim(Role.HEADER, f"Triage policy: {sidecar.triage_policy}", place, section=SECTION)


def _claims(entry: Entry) -> Iterator[Claim]:
    def claim(name: str, text: str, disposition: Disposition | None) -> Claim:
        return Claim(
            _ROLES[type(entry)],
            f"{name}: {text}",
            entry.place,
            entry.provenance,
            disposition,
            name=name,
            section=SECTION,
            tier=getattr(entry, "tier", None),
            components=getattr(entry, "components", ()),
        )

    yield claim(str(entry), _text(entry), _disposition(entry))
    if isinstance(entry, records.Adversary):
        for capability in entry.excluded_capabilities:
            yield claim(f"`{capability}`", f"denied to `{entry.name}`", Disposition.ADVERSARY_NOT_IN_SCOPE)


def _text(entry: Entry) -> str:
    keys = entry.node.value if isinstance(entry.node.value, dict) else ()
    shown = sorted(set(map(str, keys)) - _APART_FROM_THE_TEXT)
    fields = ((key, entry.node[key].text or ", ".join(sorted(entry.node[key].texts))) for key in shown)
    return " ".join(f"{key.replace('_', ' ')}: {value.rstrip('.')}." for key, value in fields if value)


def _disposition(entry: Entry) -> Disposition | None:
    match entry:
        case records.ClaimedProperty():
            return Disposition.VALID
        case records.Misuse():
            return Disposition.VALID_HARDENING
        case records.DimensionRow():
            return _DIMENSIONS.get(entry.status)
    return closes_as(entry)
