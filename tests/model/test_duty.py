import pytest

from tmbot.base.place import Place
from tmbot.model.claim import Claim
from tmbot.model.claims import is_duty
from tmbot.model.vocabulary import Disposition, Role
from tmbot.render.report.parts import kind_of


def claim(role, text="", **details):
    duty = is_duty(role, text, details.get("fields", {}))
    return Claim(role, text, Place("MODEL.md", 1), duty=duty, **details)


@pytest.mark.parametrize(
    "duty",
    [
        claim(Role.DOWNSTREAM, "Rotate the keys."),
        claim(Role.INPUTS, fields={"caller must enforce": "a size limit"}),
        claim(Role.ENVIRONMENT, "Configuration files are trusted."),
        claim(None, "Backups are the operator's responsibility."),
    ],
)
def test_a_duty_can_be_cited_and_is_named_as_one(duty):
    assert duty.can_be_cited
    assert kind_of(duty) == "duty of the operator or caller"


@pytest.mark.parametrize(
    "other",
    [
        claim(Role.INPUTS, fields={"caller must enforce": "none: it is checked"}),
        claim(Role.INPUTS, fields={"caller must enforce": "—"}),
        claim(Role.ENVIRONMENT, "Configuration is untrusted."),
        claim(Role.ENVIRONMENT, "Tenant admins are not trusted."),
        claim(Role.OPEN_QUESTIONS, "Is the operator trusted?"),
        claim(Role.PROPERTIES_PROVIDED, "Only trusted admins log in.", disposition=Disposition.VALID),
    ],
)
def test_a_claim_that_leaves_nothing_to_others_cannot(other):
    assert not other.can_be_cited
