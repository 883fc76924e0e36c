"""Patches that a comment or an issue offers, for `git apply`."""

from collections.abc import Mapping

from tmbot.authoring.proposing import Proposer
from tmbot.authoring.proposing.view import offer_markdown
from tmbot.base.tree import Tree
from tmbot.config import read_config
from tmbot.fixing import patch_of
from tmbot.history.dataset import Dataset
from tmbot.model.threat_model import ThreatModel
from tmbot.views.escape import fenced

CANNOT_BE_COPIED = "it is too long, or its files are not UTF-8 with plain line ends"

_ROOM_AROUND_A_PATCH = 500


def patch_block(tree: Tree, files: Mapping[str, bytes], room: int) -> str:
    """Empty if it does not fit in that many bytes, or would not apply once it is copied from a page."""
    patch = patch_of(tree, files)
    block = fenced(patch, "diff")
    survives = patch in block and all(new.decode(errors="replace").encode() == new for new in files.values())
    return block if survives and len(block.encode()) <= room - _ROOM_AROUND_A_PATCH else ""


def proposals_text(tree: Tree, model: ThreatModel, dataset: Dataset, room: int) -> str:
    """What `tmbot model propose` offers, in at most `room` bytes. Empty if it offers nothing."""
    offer = Proposer(tree, model, dataset, read_config(tree).severities).offer()
    if not offer.proofs:
        return ""
    text = offer_markdown(offer)
    if block := patch_block(tree, offer.edited.files, room - len(text.encode())):
        advice = "Read this patch, and give it to `git apply`. What it adds is tagged as unconfirmed."
        return f"{text}\n\n{advice}\n\n{block}"
    advice = f"`tmbot model propose` has a patch that cannot be copied from here: {CANNOT_BE_COPIED}."
    return f"{text}\n\n{advice}" if len(text.encode()) <= room - _ROOM_AROUND_A_PATCH else advice
