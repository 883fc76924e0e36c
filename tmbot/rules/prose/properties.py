"""G3, in the body: properties come with evidence, and routing comes with examples."""

import re
import sys
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from tmbot.base.finding import Severity
from tmbot.base.text import squeeze
from tmbot.model.claim import Claim
from tmbot.model.document import Block, BlockKind
from tmbot.model.fields import field
from tmbot.model.labels import uses_in
from tmbot.model.rule import SPEC_ERROR, SPEC_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect, Disposition, Role
from tmbot.rules.prose.places import heading_of
from tmbot.text.phrases import contains_phrase

MEMORY_SYMPTOM = (
    r"oob[- ](?:read|write)|out-of-bounds|buffer[- ]overflow|use[- ]after[- ]free"
    r"|heap[- ](?:overflow|corruption)|memory corruption"
)
_GRAVE = (
    rf"{MEMORY_SYMPTOM}|uninitiali[sz]ed[- ]read|bad-data-accepted|integrity[- ]bypass"
    r"|accepted as (?:valid|complete|authentic)|unbounded[- ](?:allocation|memory|growth)"
)
_LOCATOR = r"\w\.\w{1,10}:\d"
_IDENTIFYING = r"\bCVE-\d{4}-\d+|\bGHSA(?:-\w{4}){3}|\b\d{4}-\d\d-\d\d\b"
_EXAMPLES = range(2, 5)


@rule(
    "G3.property-voids",
    SPEC_ERROR,
    summary="A property with a grave symptom says what voids it.",
    why="If a flag or a call turns the guarantee off, reports that use it are otherwise routed as valid.",
    remedy="""Add `Voided by:` with the `file:line` that turns the property off, or `nothing` and the
    `grep` command that shows so. `not yet checked` is a warning.""",
)
def property_voids(model: ThreatModel) -> Iterator[Problem]:
    for claim, text in _properties(model):
        if not re.search(_GRAVE, text):
            continue
        voids = text.partition("voided by")[2] or (field(claim.fields, "voided") or "").lower()
        searched = re.search(r"\b(?:nothing|none)\b", voids) and re.search(r"\b(?:grep|rg|ag)\b", voids)
        if not voids:
            yield Problem(claim.place, f"“{claim.title}” does not say what voids it.")
        elif re.match(r"\W*not yet checked", voids):
            message = f"Nobody has checked what voids “{claim.title}”."
            yield Problem(claim.place, message, severity=Severity.WARNING)
        elif not searched and not re.search(_LOCATOR, voids):
            yield Problem(
                claim.place, f"What voids “{claim.title}” has neither a `file:line` nor a search command."
            )


@rule(
    "G3.symptom-evidence",
    SPEC_ERROR,
    summary="A memory symptom cites the code that prevents it.",
    why="Without the place, nobody can check that the symptom is possible or that the bound exists.",
    remedy="In the sentence with the symptom, cite the `file:line` of the write or of its bounds check.",
)
def symptom_evidence(model: ThreatModel) -> Iterator[Problem]:
    for claim, text in _properties(model):
        symptoms = [piece for piece in re.split(r"[.;] |\|", text) if "symptom" in piece]
        if not symptoms and re.search(MEMORY_SYMPTOM, (field(claim.fields, "symptom") or "").lower()):
            symptoms = [text]  # a row, whose evidence may stand in any cell
        if any(re.search(MEMORY_SYMPTOM, piece) and not re.search(_LOCATOR, piece) for piece in symptoms):
            yield Problem(claim.place, f"The memory symptom of “{claim.title}” cites no `file:line`.")


@rule(
    "G3.worked-examples",
    SPEC_ERROR,
    summary="§1.11 ends with two to four routing examples, one of them `VALID`.",
    why="Examples that only ever close teach a triager to close.",
    remedy="Under `### Worked routing examples` in §1.11, give a table of two to four routed reports.",
)
def worked_examples(model: ThreatModel) -> Iterator[Problem]:
    section = model.section(Role.PROPERTIES_PROVIDED)
    if not section or section.not_applicable:
        return
    heading, rows = _examples(model)
    if heading is None:
        yield Problem(heading_of(section), "§1.11 has no worked routing examples.")
    elif len(rows) not in _EXAMPLES:
        yield Problem(
            model.place(heading.line), f"Expected 2 to 4 worked examples, found {len(rows)}.", "count"
        )
    elif not any(use.disposition is Disposition.VALID for row in rows for use in uses_in(row.text, ())):
        yield Problem(model.place(heading.line), "None of the worked examples is routed `VALID`.")


@rule(
    "G3.examples-deidentified",
    SPEC_ERROR,
    summary="The routing examples name no advisory and no date.",
    why="A model that names a past vulnerability has seen the answer, and dates as soon as it is written.",
    remedy="Describe the kind of report, without its id or date.",
)
def examples_deidentified(model: ThreatModel) -> Iterator[Problem]:
    for row in _examples(model)[1]:
        if found := re.search(_IDENTIFYING, row.text, re.IGNORECASE):
            yield Problem(model.place(row.line), f"A worked example names {found[0]}.")


@rule(
    "G3.dispositions",
    SPEC_ERROR,
    summary="§1.17 defines all ten dispositions.",
    why="The set is closed: a triager who misses one will force a report into another.",
    remedy="Add a row to the table of §1.17 for each, spelled exactly so.",
)
def dispositions(model: ThreatModel) -> Iterator[Problem]:
    if section := model.section(Role.DISPOSITIONS):
        named = {use.label for use in uses_in(section.text, ())}
        if missing := [f"`{disposition}`" for disposition in Disposition if disposition not in named]:
            yield Problem(heading_of(section), f"§1.17 lacks {', '.join(missing)}.")


@rule(
    "G3.property-symptom-tier",
    SPEC_WARNING | {Dialect.RUBRIC: Severity.NOTE},
    summary="Properties give the symptom of a violation and its tier.",
    why="A report describes a symptom, so that is what a triager matches. The tier says whether it is a CVE.",
    remedy="Give each property a `Violation symptom:` and a `Tier:`, security-critical or correctness-only.",
)
def property_symptom_tier(model: ThreatModel) -> Iterator[Problem]:
    section = model.section(Role.PROPERTIES_PROVIDED)
    said = " ".join(
        f"{claim.text} {' '.join(claim.fields)}" for claim in model.claims_of(Role.PROPERTIES_PROVIDED)
    )
    wanted = {"symptom": ("symptom", "violat"), "tier": ("tier", "severity", "critical", "correctness")}
    if section and said:
        for name, words in wanted.items():
            if not any(map(said.lower().__contains__, words)):
                yield Problem(heading_of(section), f"No property in {section.reference} gives its {name}.")


def _properties(model: ThreatModel) -> Iterator[tuple[Claim, str]]:
    """Each with its source in lower case, since a locator may stand inside a tag."""
    for claim in model.claims_of(Role.PROPERTIES_PROVIDED):
        if claim.disposition is Disposition.VALID and (claim.name or claim.fields or claim.provenance):
            yield claim, squeeze(" ".join(model.source(claim.place))).lower()


def _examples(model: ThreatModel) -> tuple[Block | None, list[Block]]:
    def is_other(block: Block) -> bool:
        title = block.text if block.kind is BlockKind.HEADING else block.lead
        return not contains_phrase(title, "routing example, worked example")

    # Its heading may be of the section's own rank, so the search goes on to the next section.
    section = model.section(Role.PROPERTIES_PROVIDED)
    start = section.lines.start if section else sys.maxsize
    stop = min((one.lines.start for one in model.sections if one.lines.start > start), default=sys.maxsize)
    blocks = dropwhile(is_other, (block for block in model.document.blocks if start < block.line < stop))
    heading = next(blocks, None)
    below = takewhile(lambda block: block.kind is not BlockKind.HEADING, blocks)
    return heading, [block for block in below if block.kind is BlockKind.ROW]
