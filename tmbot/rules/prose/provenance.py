"""G1: every claim says what it rests on, and every guess waits for a question."""

import re
from collections import Counter
from collections.abc import Iterator

from tmbot.base.finding import Edit, Severity
from tmbot.base.text import shorten, squeeze
from tmbot.model.claim import Provenance
from tmbot.model.rule import ALWAYS_NOTE, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.tags import HEDGE
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Dialect, Role
from tmbot.rules.prose.places import MOST_RELATED, heading_of, visible_matches

_KINDS = (Basis.DOCUMENTED, Basis.MAINTAINER, Basis.INFERRED, Basis.ASSUMPTION)
_MONTH = r"\b(?:19|20)\d\d-(?:0[1-9]|1[0-2])\b"
_TALLY_LINES = 3  # it may wrap


@rule(
    "G1.no-hedge-tags",
    SPEC_ERROR | {Dialect.RUBRIC: Severity.WARNING},
    summary="No claim rests on a hedge such as `(implicit)` or `(generally known)`.",
    why="A hedge reads like a source, but leaves nothing to check and no question to answer.",
    remedy="Cite the source with `(documented, <source>)`, or mark the claim `(inferred, QN)` and ask.",
)
def no_hedge_tags(model: ThreatModel) -> Iterator[Problem]:
    for hedge, place in visible_matches(model, HEDGE, "("):
        yield Problem(place, f"`{squeeze(hedge[0])}` is a hedge, not a provenance tag.")


@rule(
    "G1.legend-present",
    SPEC_ERROR,
    summary="The header explains the provenance tags.",
    why="A reader who does not know the tags cannot tell a confirmed claim from a guess.",
    remedy="Add a `Provenance legend` line to §1.1 that explains documented, maintainer and inferred.",
)
def legend_present(model: ThreatModel) -> Iterator[Problem]:
    if header := model.section(Role.HEADER):
        text = header.text.lower()
        if "provenance" not in text and "legend" not in text:
            yield Problem(heading_of(header), "The header has no provenance legend.")
        elif missing := [kind for kind in _KINDS[:3] if kind not in text]:
            yield Problem(heading_of(header), f"The legend does not explain: {', '.join(missing)}.")


@rule(
    "G1.confidence-present",
    SPEC_ERROR,
    summary="The header counts the provenance tags.",
    why="The counts show at a glance how much of the model is still a guess.",
    remedy="Add `N documented / N maintainer / N inferred` to §1.1.",
)
def confidence_present(model: ThreatModel) -> Iterator[Problem]:
    if (header := model.section(Role.HEADER)) and not model.tally:
        remedy = f"Add this line to §1.1: `- **Draft confidence**: {_written(_counts(model))}.`"
        yield Problem(heading_of(header), "The header does not count the tags.", remedy=remedy)


@rule(
    "G1.confidence-matches",
    ALWAYS_NOTE | SPEC_ERROR,
    summary="The counts in the header equal the tags in the body.",
    why="Stale counts misstate how much of the model has been confirmed.",
    remedy="Correct the counts. In the spec dialect, `tmbot check --fix` does it.",
    fixable=True,
)
def confidence_matches(model: ThreatModel) -> Iterator[Problem]:
    if not (tally := model.tally):
        return
    stated = Counter({kind: getattr(tally, kind) for kind in _KINDS})
    found = _counts(model)
    is_spec = model.dialect is Dialect.SPEC
    # Counts that say they are rough are wrong only where they deny a whole kind of tag.
    if stated == found or (tally.approximate and not is_spec and all(stated[kind] for kind in found)):
        return
    if is_spec and stated == _literal_counts(model):
        return
    yield Problem(
        model.place(tally.line),
        f"The header says {_written(stated)}, and the body has {_written(found)}.",
        subject="counts",
        remedy="Correct the counts, or run `tmbot check --fix`." if is_spec else "Correct the counts.",
        fix=tuple(recount(model, found)) if is_spec else (),
    )


@rule(
    "G1.provenance-details",
    SPEC_ERROR,
    summary="Each tag names its source, its date or its question.",
    why="A bare tag cannot be checked, and a bare guess can never be settled.",
    remedy="Write `(documented, <source>)`, `(maintainer, YYYY-MM)`, `(inferred, QN)` or `(assumption, QN)`.",
)
def provenance_details(model: ThreatModel) -> Iterator[Problem]:
    for tag in model.tags:
        if lacking := _lacking(tag.provenance):
            # "(inferred from the header)" may be an ordinary aside.
            is_aside = re.search(r"(?i)\((?:inferred|assumption) (?!Q)\w", model.lines[tag.line - 1])
            message = f"`({shorten(str(tag.provenance), 60)})` lacks {lacking}."
            yield Problem(model.place(tag.line), message, severity=Severity.WARNING if is_aside else None)


@rule(
    "G1.inferred-has-questions",
    ALWAYS_WARNING | SPEC_ERROR,
    summary="Each question that a tag waits for is in the list of open questions.",
    why="A guess whose question is never put stays a guess, and escalates every report that it would close.",
    remedy="Add the question to the open questions as `- **Q1** — …`, or correct the tag.",
)
def inferred_has_questions(model: ThreatModel) -> Iterator[Problem]:
    dangling: dict[str, list[int]] = {}
    for tag in model.tags:
        for name in () if tag.provenance.basis.is_confirmed else tag.provenance.questions:
            if not model.question(name):
                dangling.setdefault(name, []).append(tag.line)
    for name, (first, *rest) in dangling.items():
        related = tuple(map(model.place, rest[:MOST_RELATED]))
        yield Problem(
            model.place(first), f"A tag waits for {name}, which the model does not ask.", related=related
        )


@rule(
    "G1.questions-parse",
    SPEC_ERROR,
    summary="The open questions are a list, not a table.",
    why="Tools for the format read only list items, so a tag that names a row resolves to nothing.",
    remedy="Write each question as `- **Q1** — …`, with its proposed answer below it.",
)
def questions_parse(model: ThreatModel) -> Iterator[Problem]:
    section = model.section(Role.OPEN_QUESTIONS)
    for table in section.tables if section else ():
        names = dict.fromkeys(name for row in table.rows for name in re.findall(r"\bQ\d+\b", row.text))
        if unread := [name for name in names if not model.question(name)]:
            yield Problem(
                model.place(table.line), f"Only a table asks {shorten(', '.join(unread), 80)}.", "table"
            )


def _counts(model: ThreatModel) -> Counter[Basis]:
    return Counter(tag.provenance.basis for tag in model.tags)


def _literal_counts(model: ThreatModel) -> Counter[Basis]:
    """As the format's own validator counts: whatever is spelled like a tag outside §1.1, even in code."""
    header = model.section(Role.HEADER)
    first, last = (header.lines.start, header.lines[-1]) if header else (0, 0)
    body = "\n".join([*model.lines[:first], *model.lines[last:]]).lower()
    return Counter(map(Basis, re.findall(rf"\(({'|'.join(_KINDS)})[,)]", body)))


def _written(counts: Counter[Basis]) -> str:
    return " / ".join(
        f"{counts[kind]} {kind}" for kind in _KINDS if counts[kind] or kind is not Basis.ASSUMPTION
    )


def recount(model: ThreatModel, found: Counter[Basis]) -> Iterator[Edit]:
    """An edit for each wrong number, if the counts are written plainly enough to be sure of them."""
    if not (tally := model.tally):
        return
    written: dict[str, tuple[int, str]] = {}
    for line, text in enumerate(model.lines[tally.line - 1 :][:_TALLY_LINES], tally.line):
        for count in re.finditer(rf"(?<![\w.])\d{{1,9}} ({'|'.join(_KINDS)})", text):
            written.setdefault(count[1], (line, count[0]))
    if not written.keys() >= set(_KINDS[:3]) or (tally.assumption and Basis.ASSUMPTION not in written):
        return
    for kind, (line, old) in written.items():
        new = f"{found[Basis(kind)]} {kind}"
        if kind == Basis.INFERRED and found[Basis.ASSUMPTION] and Basis.ASSUMPTION not in written:
            new += f" / {found[Basis.ASSUMPTION]} assumption"
        if new != old:
            yield Edit(model.place(line), old, new)


def _lacking(provenance: Provenance) -> str:
    if provenance.basis is Basis.DOCUMENTED:
        return "" if provenance.detail else "a source"
    if provenance.basis is Basis.MAINTAINER:
        return "" if re.search(_MONTH, provenance.detail) else "a real month, written YYYY-MM"
    is_source = Basis.INFERRED in provenance.detail  # a documented tag, weakened by a word in its source
    return "" if provenance.questions or is_source else "the id of its question"
