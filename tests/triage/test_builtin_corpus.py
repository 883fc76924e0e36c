"""The figures that must never slip, on real models and advisories."""

import pytest

from benchmarks import triage
from tmbot.base.tree import EditedTree
from tmbot.history.loading import load_local_dataset
from tmbot.history.replay import replay
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import Role
from tmbot.triage.builtin import BuiltinReader


@pytest.fixture(scope="module")
def cases(corpus):
    return triage.replay_corpus(corpus, BuiltinReader())


@pytest.mark.parametrize(
    "measure",
    [triage.WRONGLY_CLOSED, triage.REAL_ONES_CLOSED, triage.REVISION_BEFORE, triage.REVISION_AFTER],
    ids=lambda measure: measure.name,
)
def test_the_target_is_met(cases, measure):
    assert measure.is_met(cases), measure.rate(cases)


@pytest.mark.parametrize(
    ("disclaimer", "named"),
    [
        ("**No protection against memory exhaustion.** Limit requests in the proxy.", [3, 4, 5]),
        ("**Denial of service** of any kind is the operator's to handle.", [3, 4, 5]),
        ("**No bound on request size.** Large bodies and unbounded caches are not our concern.", [3, 4, 5]),
        ("**No thread safety.** Races between concurrent requests are not defended against.", [1, 2]),
        ("**The JSON plugin** comes with no security guarantees.", [1, 2, 3]),
        ("**No protection against clickjacking.**", []),
    ],
)
def test_a_disclaimer_added_to_the_mended_model_names_the_advisories_that_it_fits(corpus, disclaimer, named):
    folder = corpus / "struts-revision"
    mended = read_model(EditedTree(None, {"M.md": (folder / "after/THREAT_MODEL.md").read_bytes()}), "M.md")
    line = mended.claims_of(Role.PROPERTIES_NOT_PROVIDED)[-1].place.end_line
    edited = [*mended.lines[:line], f"- {disclaimer} *(documented.)*", *mended.lines[line:]]
    model = read_model(EditedTree(None, {"M.md": "\n".join(edited).encode()}), "M.md")

    results = replay(model, load_local_dataset(folder / "reports.jsonl"), BuiltinReader()).results

    shown = [(result.routing.match, *result.routing.exposed_to) for result in results]
    fitted = [any(match.claim.place.line == line + 1 for match in matches) for matches in shown]
    assert [number for number, fits in enumerate(fitted, 1) if fits] == named
