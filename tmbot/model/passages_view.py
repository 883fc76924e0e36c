"""What `tmbot model claims` prints."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from tmbot.base.certainty import Certainty
from tmbot.base.text import counted, shorten
from tmbot.model.claim import Claim
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import ClaimKind
from tmbot.views.shapes import Json, claim_json, model_json, place_json

_WIDTH = 110
_TEXT_SHOWN = 200


def passages_json(model: ThreatModel, passages: Sequence[Claim]) -> Json:
    return {
        "model": model_json(model) | {"files": model.paths},
        "claims": [passage_json(model, passage) for passage in passages],
        "unapplied": [
            place_json(place) | {"words": words, "cause": cause} for place, words, cause in model.unapplied
        ],
    }


def passage_json(model: ThreatModel, passage: Claim) -> Json:
    return {
        "id": passage.id,
        **claim_json(passage),
        "kind": passage.kind,
        "certainty": passage.certainty,
        "why": passage.why,
        "unsure": passage.unsure,
        "headings": model.headings_above(passage),
    }


def passages_text(model: ThreatModel, passages: Sequence[Claim], *, whole: bool = False) -> str:
    lines, last = [], None
    for passage in passages:
        if (above := model.headings_above(passage)) != last:
            lines += ["", " > ".join(above[1:] or above) or model.path]
            last = above
        lines += _entry(passage, whole=whole)
    return "\n".join([*lines, "", *_summary(model)]).lstrip("\n")


def _entry(passage: Claim, *, whole: bool) -> list[str]:
    kind = f"{passage.kind} ({passage.disposition})" if passage.closes else passage.kind
    reading = f"{kind}, {'unsure' if passage.unsure else passage.certainty}"
    text = passage.text if whole else shorten(passage.text, _TEXT_SHOWN)
    return [
        f"  {passage.id}  {passage.place}  {reading}" + (f": {passage.why}" if passage.why else ""),
        textwrap.fill(text, _WIDTH, initial_indent="      ", subsequent_indent="      "),
    ]


def _summary(model: ThreatModel) -> Iterator[str]:
    for place, words, cause in model.unapplied:
        yield f"{place}: the entry for “{words}” is not applied: {cause}."
    kinds = Counter(passage.kind for passage in model.passages)
    certainties = Counter(passage.certainty for passage in model.passages)
    yield (
        f"{counted(len(model.passages), 'passage')}: "
        f"{', '.join(f'{kinds[kind]} {kind}' for kind in ClaimKind if kinds[kind]) or 'nothing to read'}."
    )
    if certainties:
        yield f"Of these, {', '.join(f'{certainties[one]} {one}' for one in Certainty if certainties[one])}."
    if unsure := sum(passage.unsure for passage in model.passages):
        yield f"tmbot is unsure of {counted(unsure, 'passage')}, left as background: see --unsure."
    if certainties[Certainty.GUESSED]:
        yield "Settle a guess with `--confirm ID=KIND`, or have an LLM read them with `--llm-model NAME`."
