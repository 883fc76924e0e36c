"""From a survey and the past advisories to one page, in a maintainer's words, with five questions."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tmbot.authoring.proposing.grouping import group
from tmbot.authoring.survey import topics
from tmbot.authoring.survey.facts import AsideKind, EntryKind, ProjectStatement, Survey, is_plain
from tmbot.authoring.survey.page import inferred, reporting, spans
from tmbot.base.text import counted
from tmbot.history.dataset import PastReport
from tmbot.model.vocabulary import Disposition
from tmbot.sidecar.vocabulary import PropertyKind

_MOST_LINES = 120
_MOST_QUESTIONS = 5

_WIDTH = 110
_MOST_ENTRY_POINTS = 6
_MOST_FOLDERS = 6
_MOST_GROUPS = 6
_QUOTED_WORDS = 6  # in a tag, by which `CITE.documented` finds the passage again
_OUTAGES = (PropertyKind.AVAILABILITY, PropertyKind.RESOURCE_BOUND)
_SCOPE, _BOUNDARIES, _ADVERSARIES = "Scope", "Trust boundaries", "Adversaries"
_PROVIDED, _NOT_PROVIDED = "Security properties", "Security properties not provided"
_OUT_OF_SCOPE, _QUESTIONS = "Out of scope", "Open questions"
_SECTIONS = (_SCOPE, _BOUNDARIES, _ADVERSARIES, _PROVIDED, _NOT_PROVIDED, _OUT_OF_SCOPE, _QUESTIONS)
_WAYS_IN = {
    EntryKind.ROUTE: "HTTP requests to",
    EntryKind.LISTENER: "Connections accepted by",
    EntryKind.FUNCTION: "Data passed to",
    EntryKind.PROGRAM: "The arguments and input of",
}


class _Question(NamedTuple):
    text: str
    proposal: str
    guesses: Sequence[tuple[str, str]] = ()  # the section and the words of each entry that waits for it
    settles: Collection[str] = ()  # the titles of topics that it leaves no need to ask about


# They fill the page of a project that raises fewer.
_USUAL = (
    _Question("Which kinds of report keep coming that are no flaw?", "none so far."),
    _Question(
        "Does a setting or a build option turn a protection off?",
        "none does, so a flaw counts under every one of them.",
    ),
    _Question("Which releases get security fixes?", "the latest."),
)


class ShortDraft(NamedTuple):
    text: str
    quoted: Sequence[ProjectStatement]


def write_short_draft(
    survey: Survey,
    advisories: Sequence[PastReport] = (),
    built: Collection[str] = (),
    unfit: Collection[ProjectStatement] = (),
) -> ShortDraft:
    """`built` names folders that the build compiles. What is `unfit` or has no room is only pointed to."""
    history = list(_from_history(advisories))
    quoted: list[ProjectStatement] = []
    text = _page(survey, history, built, quoted)
    for said in sorted(survey.security.statements, key=lambda said: not said.disposition)[:_MOST_LINES]:
        longer = _page(survey, history, built, [*quoted, said])
        if said not in unfit and longer.count("\n") <= _MOST_LINES:
            text = longer
            quoted.append(said)
    return ShortDraft(text, quoted)


def _page(
    survey: Survey, history: Sequence[_Question], built: Collection[str], quoted: Sequence[ProjectStatement]
) -> str:
    sections: dict[str, list[str]] = defaultdict(list)
    sections[_SCOPE] += _scope(survey, quoted)
    for said in quoted:
        if said.disposition is Disposition.VALID:
            sections[_PROVIDED].append(f"- “{said.text}” {_documented(said)}")
    asked = [_attacker(survey), *_exclusions(quoted), *history]
    candidates = _from_code(survey, {name for one in history for name in one.settles})
    folders = list(_folders(survey, built))
    asked += [*candidates[: _MOST_QUESTIONS - len(asked) - len(folders)], *folders, *_USUAL]
    for number, question in enumerate(asked[:_MOST_QUESTIONS], 1):
        for section, guess in question.guesses:
            sections[section].append(f"{guess} {_unbroken(inferred(f'Q{number}'))}")
        sections[_QUESTIONS] += [
            f"- **Q{number}** — {question.text}",
            f"  - Proposed answer: {question.proposal}",
        ]
    head = (
        "Status: draft. A claim that names a question is a guess, and closes no report until it is answered.",
        f"Reporting: {reporting(survey)}",
    )
    parts = [f"# Threat model of {survey.name}", *map(_wrapped, head)]
    for title in _SECTIONS:
        entries = sections[title] or ["Not applicable — nothing is recorded yet."]
        lines = (("" if one.lstrip().startswith("- ") else "\n") + _wrapped(one) for one in entries)
        parts += [f"## {title}", "\n".join(lines).strip()]
    return "\n\n".join(parts) + "\n"


def _scope(survey: Survey, quoted: Sequence[ProjectStatement]) -> Iterator[str]:
    about = f"“{survey.description.text}” (`{survey.description.place}`) " if survey.description else ""
    folders = dict.fromkeys(f"{folder or '.'}/" for one in survey.components for folder in one.folders)
    where = (
        f"the {' and '.join(survey.languages)} code in {spans(folders, 4)}"
        if folders
        else "the whole repository"
    )
    yield f"{about}This page covers {where}."
    for said in quoted:
        if not said.disposition:
            yield f"- “{said.text}” {_documented(said)}"
    if rest := [said.place for said in survey.security.statements if said not in quoted]:
        yield f"The project has {counted(len(rest), 'more passage')} on security, at {spans(rest)}."


def _attacker(survey: Survey) -> _Question:
    points = survey.entry_points[:_MOST_ENTRY_POINTS]
    ways = [
        f"- {way} {', '.join(f'`{one.name}` (`{one.place}`)' for one in own)}."
        for kind, way in _WAYS_IN.items()
        if (own := [one for one in points if one.kind is kind])
    ]
    lead = "Untrusted input comes in through the public interface." + (
        " These look most exposed." if ways else ""
    )
    return _Question(
        "Is the attacker anyone who supplies this input, and nobody who already controls the process?",
        "yes.",
        [
            *((_BOUNDARIES, one) for one in (lead, *ways)),
            (_ADVERSARIES, "- The attacker chooses the content and the size of that input."),
            (_ADVERSARIES, "- An attacker who already runs code in the same process is out of scope."),
        ],
    )


def _exclusions(quoted: Sequence[ProjectStatement]) -> Iterator[_Question]:
    """That a passage excludes something is tmbot's guess, so it waits, though the project wrote it."""
    guesses = [
        (
            _NOT_PROVIDED if said.disposition is Disposition.PROPERTY_DISCLAIMED else _OUT_OF_SCOPE,
            f"- “{said.text}” (`{said.place}`)",
        )
        for said in quoted
        if said.disposition and said.disposition.closes
    ]
    if guesses:
        yield _Question("May each quoted exclusion be used to close a report?", "yes, each may.", guesses)


def _from_history(advisories: Sequence[PastReport]) -> Iterator[_Question]:
    families = [(one.promise, one.cases) for one in group(advisories) if one.promise][:_MOST_GROUPS]
    guesses = []
    for promise, cases in families:
        names = [case.past.id for case in cases if is_plain(case.past.id)]
        broken = f" Broken before by {spans(names, 2)}." if names else ""
        guesses.append((_PROVIDED, f"- **{promise.title}.** {promise.text}{broken}"))
    if guesses:
        covered = sum(len(cases) for _, cases in families)
        past = counted(len(advisories), "past vulnerability", "past vulnerabilities")
        share = f"{covered} of " * (covered < len(advisories))
        yield _Question(
            f"Does the project promise the properties that are drawn from {share}its {past}?",
            "yes, since each was fixed as a vulnerability.",
            guesses,
            [topics.ROBUSTNESS.title if one.category in _OUTAGES else one.title for one, _ in families],
        )


def _from_code(survey: Survey, settled: Collection[str]) -> list[_Question]:
    raised = [(topic, topics.question_about(topic, places)) for topic, places in topics.raised_by(survey)]
    raised.insert(1, (topics.ROBUSTNESS, topics.ROBUSTNESS.question))
    return [
        _Question(question, "yes.", [(_PROVIDED, f"- **{topic.title}.** {topic.promise}")])
        for topic, question in raised
        if topic.title not in settled
    ]


def _folders(survey: Survey, built: Collection[str]) -> Iterator[_Question]:
    """Only samples, since those are what gets reported and copied."""
    folders = [
        f"{one.folder}/"
        for one in survey.asides
        if one.kind is AsideKind.EXAMPLES and one.folder not in built
    ]
    if listed := spans(folders[:_MOST_FOLDERS], _MOST_FOLDERS):
        yield _Question(
            f"Does the code in {listed} go without security fixes?",
            "yes.",
            [(_OUT_OF_SCOPE, f"- Sample and contributed code in {listed} is unsupported.")],
        )


def _documented(said: ProjectStatement) -> str:
    opening = " ".join(re.split(r"[…\\()]", said.words)[0].split()[:_QUOTED_WORDS])
    words = f', "{opening}"' if opening else ""
    return _unbroken(f"*(documented, `{said.place}`{words})*")


def _unbroken(text: str) -> str:
    return text.replace(" ", "\0")


def _wrapped(text: str) -> str:
    """A line never begins with what would make it a list or a heading."""
    margin = re.match(r"(?: *- )?", text)
    indent = margin[0] if margin else ""
    words = re.sub(r" (?![^\W\d]|[`“(*])", "\0", text.removeprefix(indent))
    lines = textwrap.wrap(
        words,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")
