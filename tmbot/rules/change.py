"""Rules that read a change, and so run only with a base."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tmbot.base.place import Place
from tmbot.base.text import shorten
from tmbot.model.claim import Claim
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Role
from tmbot.rules.effects import Effect
from tmbot.text.sentences import sentences
from tmbot.text.words import NEGATIONS

_DESCRIBES_THE_CODE = (None, Role.SCOPE, Role.ENVIRONMENT, Role.DEPENDENCIES, Role.PROPERTIES_PROVIDED)
_BARE_DENIALS = "|".join(sorted(NEGATIONS - {"not", "cannot", "none", "nothing"}))
# "Do not" that opens a clause is advice to the reader.
_DENIAL = rf"\b(?:{_BARE_DENIALS}|zero|(?:does|will|(?<=\w )do) not|doesn['’]t)\b"
# Denying that something is defended or checked is no claim that the code does not do it.
_ANOTHER_MATTER = "but|except|only|provid|guarante|defen|protect|validat|sanit|trust|control|restrict"
_UP_TO_THE_EFFECT = rf"(?:(?!\b(?:{_ANOTHER_MATTER}))[^.;]){{0,120}}?"
_WORDS = {
    Effect.NETWORK: r"\b(?:sockets?|the network|network(?: access| i/o| call| connection| request|[,.;]))",
    Effect.PROCESSES: r"\b(?:(?:sub|child)[- ]?process|spawn|fork|shells? out|external (?:command|program))",
    Effect.ENVIRONMENT: r"\b(?:environment[- ](?:var|read)|env vars?|reads? (?:from )?the environment)",
    Effect.FILES: r"\b(?:file ?system|file (?:i/o|access)|(?:opens?|reads?|writes?)(?: no| any)? files)",
    Effect.SIGNALS: r"\bsignal[- ]handlers?",
}
_DEPENDENCIES = r"\bdependenc(?:y|ies)\b"


@dataclass(frozen=True)
class Additions:
    """What a change brings into the shipped code, beside the model that it has to agree with."""

    model: ThreatModel
    effects: Sequence[tuple[Effect, Place]]  # the first use in a file that had none
    dependencies: Sequence[tuple[str, Place]]


@rule(
    "CHANGE.model-kept",
    ALWAYS_ERROR,
    summary="A change does not delete the threat model",
    why="Every guarantee goes with it, and nothing would be checked from then on.",
    remedy="Restore the file. If it has moved, name its new path under `models` in .github/tmbot.yml.",
)
def model_kept(deleted: ThreatModel) -> Iterator[Problem]:
    yield Problem(deleted.place(), f"This change deletes the threat model, `{deleted.path}`.")


@rule(
    "CHANGE.new-side-effect",
    ALWAYS_WARNING,
    summary="Added code does nothing to the host that the model says is never done",
    why="Integrators rely on a statement such as `opens no sockets`, and triagers close reports on it.",
    remedy="Keep the code within the claim, or change the claim in the same pull request.",
)
def new_side_effect(additions: Additions) -> Iterator[Problem]:
    for effect, place in additions.effects:
        if claim := _denial_of(_WORDS[effect], additions.model):
            message = f"This line uses {effect}, and the model says: “{_passage(_WORDS[effect], claim)}”"
            yield Problem(place, message, subject=f"{effect} {place.path}", related=(claim.place,))


@rule(
    "CHANGE.new-dependency",
    ALWAYS_WARNING,
    summary="No runtime dependency is added to a project whose model says that it has none",
    why="A dependency brings its own vulnerabilities, and the model has to say who answers for them.",
    remedy="Say in the model what the dependency is trusted for, or do without it.",
)
def new_dependency(additions: Additions) -> Iterator[Problem]:
    claim = _denial_of(_DEPENDENCIES, additions.model, within=r"[\w -]{0,40}?")
    for name, place in additions.dependencies:
        if claim:
            passage = _passage(_DEPENDENCIES, claim)
            message = f"This adds the dependency `{name}`, and the model says: “{passage}”"
            yield Problem(place, message, subject=f"{name} {place.path}", related=(claim.place,))


def _denial_of(words: str, model: ThreatModel, within: str = _UP_TO_THE_EFFECT) -> Claim | None:
    """The claim that says that the code has none of this: in a sentence, a list under one, or a table row."""
    denial = re.compile(
        rf"{_DENIAL}{within}(?:{words})|(?:{words})[^.;]{{0,30}}\b(?:absent|none)\b", re.IGNORECASE
    )
    claims = (claim for claim in model.claims if claim.role in _DESCRIBES_THE_CODE)
    return next((claim for claim in claims if denial.search(f"{claim.context} {claim.text}")), None)


def _passage(words: str, claim: Claim) -> str:
    """The claim from the sentence that speaks of this, which need not be its first."""
    said = sentences(claim.text)
    first = next((at for at, sentence in enumerate(said) if re.search(words, sentence, re.IGNORECASE)), 0)
    return shorten(" ".join(said[first:]), 200)


RULES = (model_kept, new_side_effect, new_dependency)
