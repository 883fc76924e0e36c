"""From a survey to a draft in the spec dialect. Every claim is a guess, so none can close a report."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from string import Template

from tmbot import __version__
from tmbot.authoring.survey import contract
from tmbot.authoring.survey.facts import Aside, AsideKind, EntryKind, SeenComponent, Survey
from tmbot.authoring.survey.page import Questions, inferred, reporting, spans, table
from tmbot.base.text import counted, fold
from tmbot.model.vocabulary import Role
from tmbot.rules.effects import Effect

_TEMPLATE = Path(__file__).with_name("template.txt")
_MOST_EXCLUDED = 8
_MOST_DEPENDENCIES = 50
_MOST_SWITCHES = 12
_REACHED_BY = {
    EntryKind.ROUTE: "an HTTP request",
    EntryKind.LISTENER: "a network connection",
    EntryKind.PROGRAM: "a program's arguments and input",
    EntryKind.FUNCTION: "data that a caller passes on",
}


def write_full_draft(survey: Survey, built: Collection[str] = ()) -> str:
    """`built` names folders that the build compiles, which are therefore not put out of scope."""
    questions = Questions()
    unshipped = [aside for aside in survey.asides if aside.kind is not AsideKind.VENDORED][:_MOST_EXCLUDED]
    # In the order that the questions are best answered in.
    parts = {
        "properties": contract.candidate_properties(survey, questions),
        "adversaries": _adversaries(survey, questions),
        "policy": contract.policy_statements(survey, questions),
        "scope": _scope(survey, questions),
        "out_of_scope": _out_of_scope(unshipped, built, questions),
        "inputs": _inputs(survey, questions),
        "matrix": contract.matrix(survey, questions),
        "environment": _environment(survey, questions),
        "build": _build(survey, questions),
        "outputs": _outputs(survey, questions),
        "dependencies": _dependencies(survey, questions),
        "disclaimers": questions.ask(
            "What is left to those who use the project, and which reports keep coming that are no flaw?",
            "nothing yet. Take them from reports that were rejected, each with its component and conditions.",
            Role.PROPERTIES_NOT_PROVIDED,
        ),
    }
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        parts,
        name=survey.name,
        version=f"commit `{survey.commit}`" if survey.commit else "the files as they were when surveyed",
        generation=_generation(survey),
        reporting=reporting(survey),
        questions="\n".join(questions.items),
    )


def _generation(survey: Survey) -> str:
    unread = f" It left {counted(survey.unread, 'source file')} unread." if survey.unread else ""
    return f"the survey of tmbot {__version__}, which matches patterns in the source.{unread}"


def _scope(survey: Survey, questions: Questions) -> str:
    tag = questions.guess(
        "Are these the components, and are they all supported?",
        "yes. They follow the folders; split or join them wherever the promises differ.",
        Role.SCOPE,
    )
    written = ", ".join(f"{name} ({counted(count, 'file')})" for name, count in survey.languages.items())
    said = survey.description
    about = f"`{said.place}` says: “{said.text}” " if said else ""
    about += f"The product's source is {written}" if written else "The survey knows none of its languages"
    rows = (
        (
            f"`{one.name}`",
            _whereabouts(one),
            spans((point.name for point in one.entry_points), 5) or "none found",
            ", ".join(effect for effect in Effect if effect in one.effects) or "not seen",
            "in",
            "; ".join(dict.fromkeys(_REACHED_BY[point.kind] for point in one.entry_points)) or "any input",
            tag,
        )
        for one in survey.components
    )
    columns = "Component, What it is, Entry points, Reach outside the process, In scope?, Reachable from"
    return f"{about} {tag}.\n\n{table(f'{columns}, Provenance', rows)}"


def _whereabouts(component: SeenComponent) -> str:
    if not component.files:
        return "The whole repository"
    if len(component.files) == 1:
        return spans(component.files)
    folders = (f"{folder or '.'}/" for folder in component.folders)
    return f"{counted(len(component.files), 'file')} in {spans(folders)}"


def _out_of_scope(asides: Sequence[Aside], built: Collection[str], questions: Questions) -> str:
    if compiled := [f"{aside.folder}/" for aside in asides if aside.folder in built]:
        question = f"The build compiles code from {spans(compiled)}. Does it get security fixes?"
        questions.ask(question, "yes, for as long as the default build includes it.", Role.SCOPE)
    if not (excluded := [aside for aside in asides if aside.folder not in built]):
        return "Not applicable — the survey found no folder that could be left out."
    folders = spans((f"{aside.folder}/" for aside in excluded), _MOST_EXCLUDED)
    tag = questions.guess(
        f"Is anything in {folders} shipped to users?",
        "no, so it gets no security fixes. Take out of the list whatever is installed or deployed.",
        Role.OUT_OF_SCOPE,
    )
    return "\n".join(
        f"- **`{_id(aside.folder)}`**: `{aside.folder}/` looks like {aside.kind}, and is unsupported {tag}."
        for aside in excluded
    )


def _inputs(survey: Survey, questions: Questions) -> str:
    tag = questions.guess(
        "Which of the operands of §1.7 can an attacker choose, and which entry points are missing?",
        "all of them, until one is known to come only from the operator or the calling program.",
        Role.INPUTS,
    )
    rows = [
        (f"`{name}`", f"`{component}`", operand, "yes", "data, size", "none so far", tag)
        for name, component, operand in _operands(survey)
    ]
    columns = (
        "Entry point, Component, Input operand, Attacker-controllable?, Control kind, Caller must enforce"
    )
    covered = f"The table covers {counted(len(rows), 'entry point')}: those that looked most exposed."
    return f"{covered}\n\n{table(f'{columns}, Provenance', rows)}"


def _operands(survey: Survey) -> Iterator[tuple[str, str, str]]:
    """An entry point's name is its id, so a second one of that name is told apart by its file."""
    seen = set()
    for component in survey.components:
        for point in component.entry_points:
            name = point.name
            if fold(name) in seen:
                name = f"{posixpath.splitext(posixpath.basename(point.place.path))[0]}.{name}"
            if fold(name) not in seen:
                seen.add(fold(name))
                yield name, component.name, f"`{point.operand}` (`{point.place}`)"
    if not seen:
        yield "any", survey.components[0].name, "`input` (the survey found no entry point)"


def _environment(survey: Survey, questions: Questions) -> str:
    rows = []
    for effect in Effect:
        if users := [one for one in survey.components if effect in one.effects]:
            places = spans(one.effects[effect][0] for one in users)
            name = _id(effect.removeprefix("the "))
            rows.append(
                (f"`{name}`", "present", spans((one.name for one in users), len(users)), f"Seen at {places}")
            )
    unseen = [effect for effect in Effect if not any(effect in one.effects for one in survey.components)]
    question = questions.ask(
        f"The survey saw no sign of: {', '.join(unseen)}. Is their absence a promise?"
        if unseen
        else "Under what conditions does the code reach outside its process?",
        "no promise until someone has checked, since a pattern misses what a dependency or a wrapper does.",
        Role.ENVIRONMENT,
    )
    if not rows:
        return f"Not applicable — the survey saw no effect on the host; see {question}."
    columns = "Side effect, Stance, Components, Conditions, Provenance"
    return table(columns, ((*row, inferred(question)) for row in rows))


def _build(survey: Survey, questions: Questions) -> str:
    offered = ", ".join(f"`{one.text}` (`{one.place}`)" for one in survey.switches[:_MOST_SWITCHES])
    question = "Does a build option or a setting turn a protection off?"
    tag = questions.guess(
        f"{question} The build offers {offered}." if offered else question,
        "list each that does, and say whether it is supported. That it is not the default decides nothing.",
        Role.BUILD_VARIANTS,
    )
    return f"No security-relevant flags are known, so every build and setting is covered {tag}."


def _outputs(survey: Survey, questions: Questions) -> str:
    tag = questions.guess(
        "Is any output promised to be escaped, validated or free of secrets?",
        "name each that is, and give it a property in §1.11.",
        Role.OUTPUTS,
    )
    rows = (
        (f"`{one.name}-output`", f"`{one.name}`", "same as input", "That it is cleaner than the input", tag)
        for one in survey.components
    )
    return table("Output channel, Component, Taint, Downstream must not assume, Provenance", rows)


def _dependencies(survey: Survey, questions: Questions) -> str:
    listed = survey.dependencies[:_MOST_DEPENDENCIES]
    read = (
        f"The survey read {spans(survey.manifests)}." if survey.manifests else "The survey found no manifest."
    )
    if more := len(survey.dependencies) - len(listed):
        read += f" It left {more} more out of the table."
    tag = questions.guess(
        f"What is each dependency trusted for, and is one missing? {read}",
        "for what its own documentation promises. Calling one wrongly is this project's flaw.",
        Role.DEPENDENCIES,
    )
    if vendored := [f"{aside.folder}/" for aside in survey.asides if aside.kind is AsideKind.VENDORED]:
        question = f"Who fixes a flaw in the vendored code of {spans(vendored, _MOST_EXCLUDED)}?"
        questions.ask(question, "this project, since its users cannot update the copy.", Role.DEPENDENCIES)
    if not listed:
        return f"The survey found no runtime dependencies that a manifest declares {tag}."
    rows = ((f"`{one.text}`", f"What it documents; declared at `{one.place}`", tag) for one in listed)
    return table("Dependency, Relied on for, Provenance", rows)


def _adversaries(survey: Survey, questions: Questions) -> str:
    tag = questions.guess(
        "Who is the attacker, and what can they not do?",
        "anyone who supplies input. Someone who already runs code in the process is no adversary.",
        Role.ADVERSARIES,
    )
    actors = {"input-author": "Chooses the input of §1.7, of any size (`choose-input`)"}
    if places := [place for one in survey.components for place in one.effects.get(Effect.NETWORK, ())]:
        actors["network-peer"] = f"Is the other end of a connection, as at `{places[0]}` (`send-traffic`)"
    excluded, goals = (
        "Cannot already run code in the process (`run-code`)",
        "Code execution; data theft; an outage",
    )
    rows = ((f"`{name}`", "yes", held, excluded, goals, tag) for name, held in actors.items())
    return table("Actor, In scope?, Capabilities held, Capabilities excluded, Goals, Provenance", rows)


def _id(text: str) -> str:
    return "-".join("".join(one if one.isalnum() else " " for one in text.lower()).split())
