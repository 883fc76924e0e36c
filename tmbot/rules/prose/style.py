"""G4: a model is read in one sitting, and is not an audit."""

from collections.abc import Iterator

from tmbot.base.finding import Severity
from tmbot.base.text import squeeze
from tmbot.model.rule import SPEC_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect
from tmbot.rules.prose.places import visible_matches

_FEWEST_WORDS = 800
_MOST_WORDS = 7000
_ADVICE = {"should": r"[Tt]he\s+project\s+should\b", "recommend": r"[Ww]e\s+recommend\b"}
_MILDER_FOR_RUBRIC = SPEC_WARNING | {Dialect.RUBRIC: Severity.NOTE}


@rule(
    "G4.length",
    _MILDER_FOR_RUBRIC,
    summary="The model has between 800 and 7,000 words.",
    why="A shorter one cannot route most reports, and a longer one is not read.",
    remedy="Cut what repeats and link to what is documented elsewhere.",
)
def length(model: ThreatModel) -> Iterator[Problem]:
    words = len(model.text.split())
    if words > _MOST_WORDS:
        yield Problem(model.place(), f"The model has {words:,} words, more than {_MOST_WORDS:,}.", "long")
    elif words < _FEWEST_WORDS and model.dialect is Dialect.SPEC:
        remedy = "Say more of what the project guarantees, and of what it leaves to its users."
        yield Problem(
            model.place(), f"The model has {words} words, fewer than {_FEWEST_WORDS}.", "short", remedy
        )


@rule(
    "G4.no-audit-output",
    _MILDER_FOR_RUBRIC,
    summary="The model describes the project as it is, and gives it no advice.",
    why="A recommendation is neither a guarantee nor a disclaimer, so it routes nothing.",
    remedy="State what holds today, and move the advice to the issue tracker.",
)
def no_audit_output(model: ThreatModel) -> Iterator[Problem]:
    for verb, pattern in _ADVICE.items():
        for advice, place in visible_matches(model, pattern, verb):
            yield Problem(place, f"“{squeeze(advice[0])}” is advice, not a description.")
