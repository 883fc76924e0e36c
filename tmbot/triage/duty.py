"""Claims that leave something to the operator or the caller. They close nothing, yet can be cited."""

from tmbot.model.claim import Claim
from tmbot.model.vocabulary import ClaimKind


def is_duty(claim: Claim) -> bool:
    return claim.kind is ClaimKind.DUTY


def can_expose(claim: Claim) -> bool:
    """Whether a person could cite it against a report."""
    return claim.closes or is_duty(claim)
