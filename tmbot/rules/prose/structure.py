"""Damage that editing leaves: conflict markers, sections and questions twice over, links to nowhere."""

import re
from collections import Counter
from collections.abc import Iterator

from tmbot.base.finding import Severity
from tmbot.base.text import fold, shorten
from tmbot.model.document import BlockKind
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.threat_model import Question, Section, ThreatModel
from tmbot.model.titles import split_number
from tmbot.model.vocabulary import Dialect, Role
from tmbot.rules.prose.places import MOST_RELATED, heading_of, visible_matches

_MOST_APART = 3  # more broken links than this are one fault, such as a table of contents written ahead
_WHERE_NUMBERED = SPEC_ERROR | {Dialect.RUBRIC: Severity.WARNING}


@rule(
    "MODEL.no-merge-conflict",
    ALWAYS_ERROR,
    summary="The model holds no unresolved merge conflict.",
    why="Both sides of the conflict are read as claims, and they may say opposite things.",
    remedy="Keep one side, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines.",
)
def no_merge_conflict(model: ThreatModel) -> Iterator[Problem]:
    opened = 0
    for number, line in enumerate(model.lines, 1):
        if line.startswith("<<<<<<< "):
            opened = number
        elif opened and line.startswith(">>>>>>> "):
            yield Problem(model.place(opened, number), "A merge conflict was left unresolved.")
            opened = 0


@rule(
    "MODEL.unique-sections",
    _WHERE_NUMBERED,
    summary="No section appears twice.",
    why="Readers and tools stop at one of the two, and references to its number could mean either.",
    remedy="Merge the two sections, or renumber one.",
)
def unique_sections(model: ThreatModel) -> Iterator[Problem]:
    seen: dict[str, Section] = {}
    for section in model.sections:
        if section.number and (first := seen.setdefault(section.number, section)) is not section:
            yield Problem(
                heading_of(section), f"There is a second {section.reference}.", related=(heading_of(first),)
            )


@rule(
    "MODEL.unique-questions",
    _WHERE_NUMBERED,
    summary="No two questions share an id.",
    why="An answer to one would seem to settle the claims that wait for the other.",
    remedy="Give the second question an id of its own, and correct the tags that mean it.",
)
def unique_questions(model: ThreatModel) -> Iterator[Problem]:
    # A list may start again at 1 under each subheading, which is harmless until a tag names a number.
    named = {fold(name) for tag in model.tags for name in tag.provenance.questions}
    seen: dict[str, Question] = {}
    for question in model.questions:
        first = seen.setdefault(fold(question.id), question)
        if first is not question and (model.dialect is Dialect.SPEC or fold(question.id) in named):
            yield Problem(
                question.place, f"A second question is called {question.id}.", related=(first.place,)
            )


@rule(
    "MODEL.section-links",
    ALWAYS_WARNING,
    summary="Links and references to the model's own sections lead somewhere.",
    why="A triager who is sent to a missing section cannot follow the route that the model gives.",
    remedy="Point it at the section that is meant, or write that section.",
)
def section_links(model: ThreatModel) -> Iterator[Problem]:
    broken: dict[str, list[int]] = {}
    for name, line in (*_broken_links(model), *_broken_references(model)):
        broken.setdefault(name, []).append(line)
    if len(broken) > _MOST_APART:
        first, *rest = (lines[0] for lines in broken.values())
        name = shorten(next(iter(broken)), 80)
        message = f"The model has no section `{name}`, nor {len(rest)} more that it links to."
        yield Problem(
            model.place(first), message, "many", related=tuple(map(model.place, rest[:MOST_RELATED]))
        )
        return
    for name, (first, *rest) in broken.items():
        message = f"The model has no section `{shorten(name, 80)}`."
        yield Problem(model.place(first), message, related=tuple(map(model.place, rest[:MOST_RELATED])))


@rule(
    "MODEL.include-unread",
    ALWAYS_WARNING,
    summary="Every file that the model includes is read.",
    why="Claims in a file that is not read route no report, and a pull request can change them unseen.",
    remedy="Include the file by its path in this repository, or move its text into the model.",
)
def include_unread(model: ThreatModel) -> Iterator[Problem]:
    for target, line, cause in model.document.unfollowed:
        yield Problem(model.place(line), f"The included `{target}` is not read: {cause}.", target)


@rule(
    "MODEL.correction-unapplied",
    ALWAYS_WARNING,
    summary="Each entry of .tmbot/claims.yml still names a passage or a heading of the model.",
    why="What was confirmed of some words says nothing of others, so tmbot is back to its guess.",
    remedy="Read the passage again, and confirm it with `tmbot model claims --confirm`. Or delete the entry.",
)
def correction_unapplied(model: ThreatModel) -> Iterator[Problem]:
    for place, words, cause in model.unapplied:
        yield Problem(place, f"The entry for “{words}” is not applied: {cause}.", words)


def _broken_links(model: ThreatModel) -> Iterator[tuple[str, int]]:
    # In other markups an anchor may come from an included file.
    links = [link for link in model.document.links if link.target.startswith("#")]
    if links and model.path.lower().endswith((".md", ".markdown")):
        from urllib.parse import unquote

        anchors = {"", "top", *_anchors(model)}
        yield from ((link.target, link.line) for link in links if fold(unquote(link.target)) not in anchors)


def _anchors(model: ThreatModel) -> Iterator[str]:
    """Without punctuation, on which GitHub and the site generators disagree."""
    seen: Counter[str] = Counter()
    for block in model.document.blocks:
        if block.kind is BlockKind.HEADING:
            anchor = fold(block.text)
            yield f"{anchor}{seen[anchor] or ''}"
            seen[anchor] += 1
    yield from map(fold, re.findall(r"""(?:\b(?:id|name)=["']|\{ ?#)([^"'}\s]{1,200})""", model.text))


def _broken_references(model: ThreatModel) -> Iterator[tuple[str, int]]:
    # In the other dialects `§8.6` is as often an item of a list, or a part of the rubric itself.
    if model.dialect is Dialect.SPEC:
        headings = (block for block in model.document.blocks if block.kind is BlockKind.HEADING)
        # A standard section that is missing has a rule of its own.
        numbers = {split_number(heading.text)[0] for heading in headings} | {
            role.spec_number for role in Role
        }
        for reference, place in visible_matches(model, r"§(1\.\d+)", "§"):
            if reference[1] not in numbers:
                yield reference[0], place.line
