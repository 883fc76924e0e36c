import pytest

from tests.support.pastebox import SOUND, edited
from tests.support.reading import read
from tmbot.rules.prose.conflicts import promised_and_disclaimed


@pytest.mark.parametrize(
    ("disclaimer", "conflicts"),
    [
        ("**No protection from path traversal.** It is not a vulnerability.", True),
        ("**Hangs and cross-site scripting.**", True),
        ("XSS is out of scope.", True),
        ("**Path traversal through links that the operator made.**", False),
        ("**Path traversal.** Only when the folder is shared.", False),
        ("**No protection from denial of service.**", False),
    ],
)
def test_a_disclaimer_conflicts_with_a_property_only_if_nothing_tells_them_apart(disclaimer, conflicts):
    model = read(edited(SOUND, ("- **No encryption", f"- {disclaimer}\n- **No encryption")))
    findings = list(promised_and_disclaimed.findings(model, model.dialect))
    assert [model.source(one.place) for one in findings] == [[f"- {disclaimer}"]] * conflicts
