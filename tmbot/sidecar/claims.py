"""The records of a sidecar as claims, so that an edit of one is weighed like an edit of the prose."""

from collections.abc import Iterator

from tmbot.base.certainty import Certainty
from tmbot.model.claim import Claim
from tmbot.model.vocabulary import Disposition, Role
from tmbot.sidecar import Sidecar, SidecarEntry, records
from tmbot.sidecar.fields import texts_of
from tmbot.sidecar.links import Links, closes_as
from tmbot.sidecar.vocabulary import DimensionStatus

SECTION = "the sidecar"
_DIMENSIONS: dict[DimensionStatus | None, Disposition] = {
    DimensionStatus.CLAIMED: Disposition.VALID,
    DimensionStatus.DISCLAIMED: Disposition.PROPERTY_DISCLAIMED,
}
_SETTINGS = ("model_status", "dependency_policy", "build_policy")
_APART_FROM_THE_TEXT = frozenset({"id", "name", "tier", "components", "excluded_capabilities"})


def sidecar_claims(links: Links) -> dict[Claim, Claim | None]:
    """Each record as a claim, with the claim of the prose that it stands on."""
    return {
        claim: statement.claim if (statement := links.statements.get(entry)) else None
        for entry in links.sidecar.entries()
        if entry.role
        for claim in _claims(entry)
    }


def policy_claim(sidecar: Sidecar) -> Claim:
    place = sidecar.place("triage_policy")
    return Claim(Role.HEADER, f"Triage policy: {sidecar.triage_policy}", place, section=SECTION)


def setting_claims(sidecar: Sidecar) -> list[Claim]:
    """What it says of the model as a whole, other than the policy."""
    return [
        Claim(Role.HEADER, f"{key}: {_spelt(sidecar.fields.get(key))}", sidecar.place(key), section=SECTION)
        for key in _SETTINGS
    ]


def _spelt(raw: object) -> str:
    if isinstance(raw, dict):
        return ", ".join(sorted(f"{key} {_spelt(value)}" for key, value in raw.items()))
    return ", ".join(texts_of(raw)) or "not stated"


def _claims(entry: SidecarEntry) -> Iterator[Claim]:
    def claim(name: str, text: str, disposition: Disposition | None) -> Claim:
        return Claim(
            entry.role,
            f"{name}: {text}",
            entry.place(),
            entry.provenance,
            disposition,
            name=name,
            section=SECTION,
            certainty=Certainty.STATED,
            tier=getattr(entry, "tier", None),
            components=getattr(entry, "components", ()),
        )

    yield claim(str(entry), _text(entry), _disposition(entry))
    if isinstance(entry, records.Adversary):
        for capability in entry.excluded_capabilities:
            yield claim(f"`{capability}`", f"denied to `{entry.name}`", Disposition.ADVERSARY_NOT_IN_SCOPE)


def _text(entry: SidecarEntry) -> str:
    shown = sorted(entry.fields.keys() - _APART_FROM_THE_TEXT)
    fields = ((key, ", ".join(sorted(texts_of(entry.fields[key])))) for key in shown)
    return " ".join(f"{key.replace('_', ' ')}: {value.rstrip('.')}." for key, value in fields if value)


def _disposition(entry: SidecarEntry) -> Disposition | None:
    match entry:
        case records.ClaimedProperty():
            return Disposition.VALID
        case records.Misuse():
            return Disposition.VALID_HARDENING
        case records.DimensionRow():
            return _DIMENSIONS.get(entry.status)
    return closes_as(entry)
