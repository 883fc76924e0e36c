"""The parts of a draft that a maintainer has to decide. They promise nothing, and ask."""

from collections.abc import Iterator
from itertools import islice

from tmbot.authoring.survey import topics
from tmbot.authoring.survey.facts import ProjectStatement, SeenComponent, Survey
from tmbot.authoring.survey.page import Questions, inferred, spans, table
from tmbot.base.text import shorten
from tmbot.model.vocabulary import Disposition, Role

_MOST_STATEMENTS = 6
_LONGEST_STATEMENT = 400
# Each dimension's question, and the topic that bears on it.
_DIMENSIONS = {
    "numeric domain": ("Are sizes and counts of any value handled?", None),
    "failure atomicity": ("What state does a failed call leave?", None),
    "recursive/cyclic topology": ("Is deep or cyclic nesting bounded?", None),
    "callback execution": ("Are callbacks and plugins trusted?", topics.EVALUATION),
    "serialization/reconstruction": ("May stored state be hostile?", topics.OBJECTS),
    "reference lifecycle": ("Who owns and frees what is returned?", topics.MEMORY),
    "concurrency/reentrancy": ("What may threads share?", topics.THREADS),
    "resource complexity": ("Are time and memory bounded by the input's size?", topics.COMPRESSION),
}


def candidate_properties(survey: Survey, questions: Questions) -> str:
    """Asks what is promised. The result names the questions."""
    asked = [questions.ask(*candidate, Role.PROPERTIES_PROVIDED) for candidate in _candidates(survey)]
    return asked[0] if len(asked) == 1 else f"{asked[0]} to {asked[-1]}"


def _candidates(survey: Survey) -> Iterator[tuple[str, str]]:
    names = dict.fromkeys(point.name for point in survey.entry_points)
    where = f" to {spans(names)}" if names else ""
    yield f"What must never happen, whatever is sent{where}?", topics.ROBUSTNESS.promise
    promises = (said for said in survey.security.statements if said.disposition is Disposition.VALID)
    for said in islice(promises, _MOST_STATEMENTS):
        yield f"{_saying(said)} Is that a promise?", "yes."
    for topic, places in topics.raised_by(survey):
        yield topics.question_about(topic, places), f"yes. {topic.promise}"


def policy_statements(survey: Survey, questions: Questions) -> str:
    """They are quoted in questions, since a survey cannot tell how far one reaches."""
    statements = [said for said in survey.security.statements if said.disposition is not Disposition.VALID]
    asked = [
        questions.ask(
            f"{_saying(said)} Does that limit what counts as a vulnerability?",
            "if it does, write it into §1.3 or §1.12 no more widely than it is meant, as **documented**.",
            Role.PROPERTIES_NOT_PROVIDED,
        )
        for said in statements[:_MOST_STATEMENTS]
    ]
    return f"; the security policy is quoted in {', '.join(asked)}" if asked else ""


def _saying(said: ProjectStatement) -> str:
    return f"`{said.place}` says: “{shorten(said.text, _LONGEST_STATEMENT)}”"


def matrix(survey: Survey, questions: Questions) -> str:
    question = questions.ask(
        "Where does each component stand on the eight contract dimensions?",
        "claim numeric domain, topology and complexity wherever input is untrusted; leave callbacks to "
        "whoever supplies them; mark a row N/A where the component has no such thing.",
        Role.INPUTS,
    )
    rows = (
        (f"`{one.name}`", name, "unresolved", _open_point(one, name), f"§1.18 {question}", inferred(question))
        for one in survey.components
        for name in _DIMENSIONS
    )
    return table("Component, Dimension, Status, Conditions, Routes to, Provenance", rows)


def _open_point(component: SeenComponent, dimension: str) -> str:
    question, topic = _DIMENSIONS[dimension]
    places = component.topics.get(topic) if topic else None
    return f"{question} See `{places[0]}`" if places else question
