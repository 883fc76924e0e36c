"""The model as the page shows it, and the first step: what each passage is."""

from collections import defaultdict

from tmbot.base.certainty import Certainty
from tmbot.base.records import Record, required
from tmbot.base.shapes import SOME_TEXT, one_of
from tmbot.model.claim import Claim
from tmbot.model.correcting import PassageReading, record_passages
from tmbot.model.passages_view import passage_json
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import ClaimKind
from tmbot.review.sitting import Saved, Sitting
from tmbot.views.shapes import Json


class _Said(Record):
    id = required(SOME_TEXT)
    kind = required(one_of(ClaimKind))


def model_json(sitting: Sitting, _: Record) -> Json:
    """Blocks of plain text, each with the passages that it belongs to. No markup reaches the page."""
    model = sitting.project.model
    by_line = defaultdict(list)
    for passage in model.passages:
        for line in model.lines_of(passage.place):
            by_line[line].append(passage.id)
    blocks = [
        {**block._asdict(), "kind": block.kind.name.lower(), "passages": by_line[block.line]}
        for block in model.document.blocks
    ]
    passages = [passage_json(model, one) | {"title": one.title} for one in model.passages]
    return {"path": model.path, "blocks": blocks, "passages": passages}


def passages_json(sitting: Sitting, _: Record) -> Json:
    items = [
        {"id": passage.id, "title": passage.title, "done": passage.certainty is Certainty.CONFIRMED}
        for passage in in_doubt(sitting.project.model)
    ]
    return {"items": items}


def in_doubt(model: ThreatModel) -> list[Claim]:
    """Those that point both ways, then the guesses that could close a report, then those that could back one.

    What a maintainer has settled is among them, as the part that is done.
    """
    guessed = [passage for passage in model.passages if passage.certainty is Certainty.GUESSED]
    return [
        *(passage for passage in model.passages if passage.certainty is Certainty.CONFIRMED),
        *(passage for passage in guessed if passage.unsure and not passage.disposition),
        *(passage for passage in guessed if passage.kind is ClaimKind.CLOSING),
        *(passage for passage in guessed if passage.kind is ClaimKind.PROPERTY),
    ]


def confirm_passage(sitting: Sitting, request: Record) -> Json:
    said, project = _Said(request.whole), sitting.project
    passage = project.passage(said.id)
    saved = Saved("passages", passage.id, f"the passage at {passage.place}")
    with sitting.saving(saved, [project.tree.locate(CORRECTIONS_PATH)]):
        record_passages(project.tree, project.model, [PassageReading(passage, said.kind)])
    return {}
