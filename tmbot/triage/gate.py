"""The provenance gate: a claim closes a report only as firmly as the claim is itself confirmed."""

from enum import StrEnum

from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, ModelStatus, Policy, Tier

_LOW_STAKES = (
    Disposition.UNSUPPORTED_COMPONENT,
    Disposition.NON_DEFAULT_BUILD,
    Disposition.TRUSTED_INPUT,
    Disposition.ADVERSARY_NOT_IN_SCOPE,
)


class CloseStatus(StrEnum):
    """What the provenance gate lets a closing disposition do, firmest first."""

    CLOSED = "closed"
    PROVISIONAL = "provisional"
    ESCALATED = "escalated"


def gate(model: ThreatModel, claim: Claim) -> CloseStatus:
    """How firmly a closing claim may close a report."""
    provenance = claim.provenance
    if unknown_control_kind(model, claim):
        return CloseStatus.ESCALATED
    if provenance is None:
        settled = model.status in (None, ModelStatus.ACCEPTED)
        return CloseStatus.CLOSED if settled else CloseStatus.ESCALATED
    if provenance.misquotes:
        return CloseStatus.ESCALATED
    low_stakes = claim.disposition in _LOW_STAKES or (
        claim.disposition is Disposition.PROPERTY_DISCLAIMED and claim.tier is Tier.CORRECTNESS_ONLY
    )
    if provenance.basis.is_confirmed and (low_stakes or not provenance.rests_on_silence):
        return CloseStatus.CLOSED
    if provenance.basis is Basis.ASSUMPTION and model.policy is Policy.RELAXED and low_stakes:
        return CloseStatus.PROVISIONAL
    return CloseStatus.ESCALATED


def unknown_control_kind(model: ThreatModel, claim: Claim) -> str:
    """A word that the sidecar has for a trusted operand, and tmbot has not. It may qualify the trust."""
    if not model.sidecar or claim.disposition is not Disposition.TRUSTED_INPUT:
        return ""
    from tmbot.sidecar.links import links_of

    if not (links := links_of(model)):
        return ""
    for entry in links.sidecar.parameters:
        statement = links.statements.get(entry) if entry.unknown_control_kinds else None
        if statement and statement.claim == claim:
            return entry.unknown_control_kinds[0]
    return ""
