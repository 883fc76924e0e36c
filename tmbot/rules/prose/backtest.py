"""G3, in the header: a triager is told how to start, and the model has been tried on reports."""

import re
from collections.abc import Iterator

from tmbot.base.place import Place
from tmbot.base.text import shorten, squeeze
from tmbot.model.document import Block, BlockKind
from tmbot.model.labels import uses_in
from tmbot.model.rule import SPEC_ERROR, SPEC_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.rules.prose.places import heading_of
from tmbot.text.sentences import sentences
from tmbot.text.words import NEGATIONS, words

_NONE_AT_ALL = NEGATIONS - {"without"} | {"zero", "0"}
_PLACEHOLDER = "pending phase 3.6"
_NO_HISTORY = r"no historical corpus was available\W+the backtest routed [1-9]\d* synthesi[sz]ed cases? only"


@rule(
    "G3.triager-quickstart",
    SPEC_ERROR,
    summary="The header has a triager's quick-start.",
    why="Someone with a report in hand needs the steps to a disposition, without reading the whole model.",
    remedy="""Add a `Triager quick-start` to §1.1: find the sink, follow the contract dimension, apply the
    precedence of §1.17, then check the provenance of the licensing claim.""",
)
def triager_quickstart(model: ThreatModel) -> Iterator[Problem]:
    if header := model.section(Role.HEADER):
        text = squeeze(header.text.lower().replace("-", " ")).replace("quickstart", "quick start")
        if "quick start" not in text:
            yield Problem(heading_of(header), "The header has no triager's quick-start.")
        elif missing := [step for step in ("contract dimension", "precedence", "§1.17") if step not in text]:
            yield Problem(heading_of(header), f"The quick-start does not mention: {', '.join(missing)}.")


@rule(
    "G3.backtest-note",
    SPEC_ERROR,
    summary="The header has a backtest note.",
    why="A model that has never routed a report may close real vulnerabilities without anyone knowing.",
    remedy="Run `tmbot eval backtest`, and give its figures in a `- **Backtest note**:` line of §1.1.",
)
def backtest_note(model: ThreatModel) -> Iterator[Problem]:
    if (header := model.section(Role.HEADER)) and not _note(model):
        yield Problem(heading_of(header), "The header has no backtest note.")


@rule(
    "G3.backtest-ran",
    SPEC_ERROR,
    summary="The backtest note is no longer the drafting placeholder.",
    why="The placeholder means that the model was published before it was tried.",
    remedy="Run `tmbot eval backtest`, and replace the placeholder with its figures.",
)
def backtest_ran(model: ThreatModel) -> Iterator[Problem]:
    if (note := _note(model)) and _PLACEHOLDER in note[0].lower():
        yield Problem(note[1], "The backtest is still pending.")


@rule(
    "G3.backtest-figures",
    SPEC_ERROR,
    summary="The backtest note gives figures.",
    why="Without them, a backtest of two invented reports reads like one of fifty real ones.",
    remedy="""Say how many items were routed, how many were synthesized, how many got each disposition,
    and where the historically-fixed ones went. With no history, write `no historical corpus was available;
    the backtest routed 12 synthesized cases only`, with the real number.""",
)
def backtest_figures(model: ThreatModel) -> Iterator[Problem]:
    if not (note := _note(model)) or re.search(_NO_HISTORY, text := note[0].lower()):
        return
    figures = {
        "the number of items": re.search(r"\d[- ]item", text),
        "how many were synthesized": re.search("synthesi[sz]ed", text),
        "the dispositions": len({use.disposition for use in uses_in(note[0], ())} - {None}) > 1,
        "where fixed bugs went": re.search("historically[- ]fixed|fail[- ]safe", text),
    }
    if missing := [figure for figure, given in figures.items() if not given]:
        yield Problem(note[1], f"The backtest note does not give: {'; '.join(missing)}.")


@rule(
    "MODEL.backtest-keeps-fixed-open",
    SPEC_WARNING,
    summary="The backtest did not close a bug that the project has fixed.",
    why="A model that closes past vulnerabilities will close the next one of their kind.",
    remedy="Narrow the claim that closed them, or add the property that they violate, and backtest again.",
)
def backtest_keeps_fixed_open(model: ThreatModel) -> Iterator[Problem]:
    if note := _note(model):
        for clause in (clause for sentence in sentences(note[0]) for clause in sentence.split(";")):
            said = set(words(clause))
            if {"fixed", "closed"} <= said and said.isdisjoint(_NONE_AT_ALL):
                yield Problem(note[1], f"The backtest note admits: “{shorten(clause, 120)}”")


def _note(model: ThreatModel) -> tuple[str, Place] | None:
    """Its text, with what is nested in it, and its place."""
    header = model.section(Role.HEADER)
    blocks = header.blocks if header else ()
    for index, block in enumerate(blocks):
        label = re.search(r"(?im)^backtest(?: note|:|$)", block.text)
        if label and block.kind is not BlockKind.CODE:
            texts = [block.text[label.start() :]]
            for nested in blocks[index + 1 :]:
                if not _is_under(nested, block):
                    break
                texts.append(nested.text)
            return squeeze(" ".join(texts)), model.place(block.line_at(label.start()), block.end_line)
    return None


def _is_under(block: Block, above: Block) -> bool:
    if above.kind is BlockKind.HEADING:
        return block.kind is not BlockKind.HEADING
    return block.kind is BlockKind.ITEM and block.level > above.level
