"""A model has to agree with itself."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tmbot.base.finding import Severity
from tmbot.base.text import counted
from tmbot.model.claim import Claim
from tmbot.model.document import BlockKind
from tmbot.model.fields import is_unresolved
from tmbot.model.labels import MOST_LABELS, disposition_of, uses_in
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, ModelStatus, Role
from tmbot.rules.prose.places import MOST_RELATED


@rule(
    "MODEL.known-disposition",
    ALWAYS_ERROR,
    summary="Each disposition that the model routes to is in its own table.",
    why="The table is the closed set of answers. A report sent to another label has no defined outcome.",
    remedy="Use a label from the table of dispositions, or add this one to it.",
)
def known_disposition(model: ThreatModel) -> Iterator[Problem]:
    closing = _lines_of(model, model.closing_claims)
    for label, lines in _unlisted_labels(model).items():
        first, *rest = sorted(lines, key=lambda line: line not in closing)
        alike = (
            own.text for own in model.labels if own.disposition and own.disposition is disposition_of(label)
        )
        nearest = next(alike, "")
        yield Problem(
            model.place(first),
            f"`{label}` is not in the model's table of dispositions.",
            remedy=f"Write `{nearest}`, or add this label to the table."
            if nearest
            else known_disposition.remedy,
            related=(model.place(model.labels[0].line), *map(model.place, rest)),
            severity=None if first in closing else Severity.WARNING,
        )


@rule(
    "MODEL.precedence",
    SPEC_ERROR,
    summary="§1.17 gives the format's order of precedence.",
    why="tmbot and the sidecar route in the standard order, so a person who follows another will differ.",
    remedy=f"The first that fits wins, in this order: {', '.join(f'`{one}`' for one in Disposition)}.",
)
def precedence(model: ThreatModel) -> Iterator[Problem]:
    section = model.section(Role.DISPOSITIONS)
    steps: list[tuple[Disposition, int]] = []
    in_precedence = False
    for block in section.blocks if section else ():
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING) and not steps:
            # Only the words straight above a list say that it is the order, and not some other rules.
            in_precedence = bool(re.search(r"(?i)precedence|\bfirst\b|\border\b", block.text))
        if re.search(r"(?i)\blast\s+match", block.text):
            yield Problem(model.place(block.line), "The model lets the last matching rule win.")
        if block.marker == "1" and steps:
            in_precedence = False
        if in_precedence and block.marker and block.level == 1:
            named = (use.disposition for use in uses_in(block.text, ()) if not use.denied)
            steps += [(disposition, block.line) for disposition in filter(None, named)][:1]
    for (earlier, line), (later, _) in pairwise(steps):
        if earlier.precedence > later.precedence:
            yield Problem(model.place(line), f"The model tries `{earlier}` before `{later}`.")


@rule(
    "MODEL.accepted-is-confirmed",
    ALWAYS_WARNING | SPEC_ERROR,
    summary="A model whose status is `accepted` has no inferred or assumed claim.",
    why="The status says that the maintainers stand behind every claim, yet these cannot close a report.",
    remedy="Retag what is confirmed as `(maintainer, YYYY-MM)`, or set the status back to under review.",
)
def accepted_is_confirmed(model: ThreatModel) -> Iterator[Problem]:
    lines = [tag.line for tag in model.tags if not tag.provenance.basis.is_confirmed]
    if model.status is ModelStatus.ACCEPTED and lines:
        yield Problem(
            model.place(model.status_line or 1),
            f"Its status is `accepted`, yet it has {counted(len(lines), 'inferred or assumed claim')}.",
            subject="status",
            related=tuple(map(model.place, lines[:MOST_RELATED])),
        )


@rule(
    "MODEL.answered-question",
    ALWAYS_WARNING,
    summary="No tag still waits for a question that has been answered.",
    why="The claim goes on escalating reports that the maintainers have already decided.",
    remedy="If the answer confirms the claim, retag it `(maintainer, YYYY-MM)`. If not, correct the claim.",
)
def answered_question(model: ThreatModel) -> Iterator[Problem]:
    if not any(question.answered for question in model.questions):
        return
    waiting: dict[str, list[int]] = {}
    unresolved = {claim.place for claim in model.claims if is_unresolved(claim.fields)}  # these are gaps
    for tag in model.tags:
        questions = [model.question(name) for name in tag.provenance.questions]
        if (
            questions
            and model.place(tag.line) not in unresolved
            and not tag.provenance.basis.is_confirmed
            and all(one and one.answered for one in questions)
        ):
            waiting.setdefault(tag.provenance.questions[0], []).append(tag.line)
    for name, (first, *rest) in waiting.items():
        asked = [question.place for question in [model.question(name)] if question]
        message = f"{name} has been answered, yet {counted(len(rest) + 1, 'tag waits', 'tags wait')} for it."
        yield Problem(
            model.place(first), message, name, related=(*asked, *map(model.place, rest[:MOST_RELATED]))
        )


def _unlisted_labels(model: ThreatModel) -> dict[str, list[int]]:
    """The first lines on which claims use each."""
    claimed = _lines_of(model, model.claims) if model.labels else set()
    # A row may define two labels, and only its first is read as its name.
    rows = {label.line for label in model.labels}
    defined = {
        use.label
        for block in model.document.blocks
        if block.line in rows
        for use in uses_in("".join(block.cells[:1]), ())
    }
    unlisted: dict[str, list[int]] = {}
    for block in model.document.blocks:
        for use in uses_in(block.text, model.labels) if block.line in claimed else ():
            # "OUT-OF-MODEL: the operator" is a sentence, and "rather than `VALID`" routes nothing.
            is_label = "-" in use.label.partition(":")[2] or block.text[use.start - 1 : use.start] == "`"
            is_known = use.listed or use.label in defined
            if is_label and not is_known and not use.denied and len(unlisted) < MOST_LABELS:
                lines = unlisted.setdefault(use.label, [])
                if len(lines) <= MOST_RELATED:
                    lines.append(block.line_at(use.start))
    return unlisted


def _lines_of(model: ThreatModel, claims: Iterable[Claim]) -> set[int]:
    return {line for claim in claims for line in model.lines_of(claim.place)}
