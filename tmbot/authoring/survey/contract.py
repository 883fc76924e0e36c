"""The parts of a draft that a maintainer has to decide. They promise nothing, and ask."""

from collections.abc import Iterator

from tmbot.authoring.survey import topics
from tmbot.authoring.survey.facts import EntryKind, SeenComponent, Survey
from tmbot.authoring.survey.page import Questions, inferred, spans, table
from tmbot.model.vocabulary import Role
from tmbot.rules.effects import Effect

_EFFECT_QUESTIONS = {
    Effect.PROCESSES: (
        "The source starts processes ({}). May input choose the program, an option or shell syntax?",
        "no. Input that does is security-critical.",
    ),
    Effect.NETWORK: (
        "The source uses the network ({}). Is the other end of a connection an adversary?",
        "yes. A peer that crashes the process, or sees or changes another's data, has found a flaw.",
    ),
    Effect.FILES: (
        "The source opens files ({}). May input choose the path?",
        "only within what the operator or caller named. Reaching any other file is security-critical.",
    ),
}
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
    points = [point for one in survey.components for point in one.entry_points]
    points.sort(key=lambda point: list(EntryKind).index(point.kind))
    where = f" to {spans(dict.fromkeys(point.name for point in points))}" if points else ""
    yield (
        f"What must never happen, whatever is sent{where}?",
        "input never runs code, ends the process, or uses time or memory out of all proportion to its size.",
    )
    for topic in topics.TOPICS:
        if places := [place for one in survey.components for place in one.topics.get(topic, ())]:
            yield f"The source {topic.doing} ({spans(places[:3])}). {topic.question}", topic.proposal
    for effect, (question, proposal) in _EFFECT_QUESTIONS.items():
        if places := [place for one in survey.components for place in one.effects.get(effect, ())]:
            yield question.format(spans(places[:3])), proposal


def policy_statements(survey: Survey, questions: Questions) -> str:
    """They are quoted in questions, since a survey cannot tell how far one reaches."""
    if not (survey.policy and survey.policy.statements):
        return ""
    asked = [
        questions.ask(
            f"`{said.place}` says: “{said.text}” Does that limit what counts as a vulnerability?",
            "if it does, write it into §1.3 or §1.12 no more widely than it is meant, as **documented**.",
            Role.PROPERTIES_NOT_PROVIDED,
        )
        for said in survey.policy.statements
    ]
    return f"; the security policy is quoted in {', '.join(asked)}"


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
