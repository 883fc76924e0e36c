"""A model has to say something."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tmbot.base.finding import Severity
from tmbot.base.text import shorten
from tmbot.model.claim import Claim
from tmbot.model.cues import cues_in
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect, Disposition, Role
from tmbot.rules.prose.places import MOST_RELATED, heading_of

_PLACEHOLDERS = ("todo", "tbd", "tbc", "fixme", "to be written", "to be determined", "coming soon")
_LATIN = ("lorem ipsum", "dolor sit amet", "consectetur adipiscing")
_FEWEST_WORDS = 30  # of a text in which nothing has a role or takes a side
_MOST_SECTIONS_SHARING = 3


@rule(
    "MODEL.has-claims",
    ALWAYS_ERROR,
    summary="The model makes at least one claim that a reader can see.",
    why="A model with no claim routes no report, and every other check passes on it by default.",
    remedy="Say what the project guarantees and what it leaves to its users, outside comments and code.",
)
def has_claims(model: ThreatModel) -> Iterator[Problem]:
    if not _says_anything(model.claims):
        hidden = max(model.document.comments, key=lambda comment: len(comment.text), default=None)
        if hidden and len(hidden.text) > len(model.text) / 2 and "\n#" in hidden.text:
            yield Problem(
                model.place(hidden.line), "The model is inside a comment, so a reader sees no claim."
            )
        else:
            yield Problem(model.place(), "The model has no visible claim.")
    elif model.dialect is Dialect.SPEC and not model.tags:
        remedy = "End each claim with a tag such as `(documented, README.md Limits)` or `(inferred, Q1)`."
        yield Problem(model.place(), "No statement has a provenance tag, so none is a claim.", remedy=remedy)


@rule(
    "MODEL.no-filler",
    ALWAYS_ERROR,
    summary="Sections hold statements about the project, not filler or placeholders.",
    why="Filler under the right headings looks complete to a keyword check and tells a triager nothing.",
    remedy="Replace it with what is true of the project, or with `Not applicable — <reason>`.",
)
def no_filler(model: ThreatModel) -> Iterator[Problem]:
    texts: dict[Role | None, set[str]] = defaultdict(set)
    for claim in model.claims:
        texts[claim.role].add(claim.text)
    alike: dict[str, list[Claim]] = defaultdict(list)
    for claim in model.claims:
        # A line that every section ends with, such as "Back to top", stands in for nothing.
        if (is_filler := _is_filler(claim)) or len(texts[claim.role]) == 1:
            alike["filler" if is_filler else claim.text].append(claim)
        if claim.role and _is_placeholder(claim):
            message = f"{claim.section} still holds a placeholder: {shorten(claim.text, 60)}"
            yield Problem(claim.place, message, severity=Severity.WARNING)
    for first, *rest in alike.values():
        related = tuple(claim.place for claim in rest[:MOST_RELATED])
        if _is_filler(first):
            yield Problem(
                first.place, f"This is filler: {shorten(first.text, 60)}", "filler", related=related
            )
        elif len({claim.role for claim in rest}) > _MOST_SECTIONS_SHARING and not _is_placeholder(first):
            message = f"The same text stands in section after section: {shorten(first.text, 60)}"
            yield Problem(first.place, message, related=related)


@rule(
    "MODEL.guarantee-has-claim",
    ALWAYS_WARNING | SPEC_ERROR,
    summary="A section that promises security properties states at least one.",
    why="With no property, no report can be shown to be valid, while every exclusion still closes reports.",
    remedy="List each property with its conditions and the symptom of a violation.",
)
def guarantee_has_claim(model: ThreatModel) -> Iterator[Problem]:
    lines = [
        model.lines_of(claim.place).start
        for claim in model.claims_of(Role.PROPERTIES_PROVIDED)
        if claim.disposition is Disposition.VALID and not _is_placeholder(claim)
    ]
    for section in model.sections:
        promises = section.role is Role.PROPERTIES_PROVIDED and not section.not_applicable
        within = section.lines
        if promises and bisect_left(lines, within.start) == bisect_left(lines, within.stop):
            yield Problem(heading_of(section), f"“{section.title}” states no property.")


def _says_anything(claims: Iterable[Claim]) -> bool:
    words = 0
    for claim in claims:
        if not _is_placeholder(claim) and not _is_filler(claim):
            words += len(claim.text.split())
            is_placed = claim.role or claim.disposition or claim.provenance
            if is_placed or words >= _FEWEST_WORDS or cues_in(claim.text):
                return True
    return False


def _is_placeholder(claim: Claim) -> bool:
    return claim.text[:24].lower().lstrip("[(<_ ").startswith(_PLACEHOLDERS) or claim.text in ("...", "…")


def _is_filler(claim: Claim) -> bool:
    """Dummy Latin, or a few words over and over."""
    text = claim.text.lower()
    if sum(map(text.__contains__, _LATIN)) > 1 or text.startswith(_LATIN):
        return True
    words = [] if claim.fields else text.split(maxsplit=100)[:100]
    return len(words) >= 12 and len(set(words)) * 4 <= len(words)
