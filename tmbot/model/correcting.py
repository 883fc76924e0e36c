"""Adding entries to .tmbot/claims.yml. A person edits that file, so all else in it stays as it is written."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import yaml

from tmbot.base.certainty import Certainty
from tmbot.base.errors import InputError
from tmbot.base.files import write_file
from tmbot.base.stored import locked
from tmbot.base.text import shorten
from tmbot.base.tree import FolderTree, Tree
from tmbot.model.claim import Claim
from tmbot.model.corrections import (
    Correction,
    CorrectionsFile,
    PassageIndex,
    digest_of,
    disposition_for,
    parse_corrections,
)
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import ClaimKind, Disposition

_OPENING = "# What the passages of the threat model are. `tmbot model claims` shows the result.\nversion: 1\n"
_WORDS_SHOWN = 100  # in characters


class PassageReading(NamedTuple):
    passage: Claim
    kind: ClaimKind
    disposition: Disposition | None = None
    certainty: Certainty = Certainty.CONFIRMED
    by: str = ""  # the LLM or agent
    quote: str = ""


def record_passages(tree: FolderTree, model: ThreatModel, readings: Sequence[PassageReading]) -> None:
    file = tree.locate(CORRECTIONS_PATH)
    with locked(file.parent):
        write_file(file, with_readings(tree, model, readings))


def with_readings(tree: Tree, model: ThreatModel, readings: Sequence[PassageReading]) -> str:
    """The file's new text. A reading replaces the entries about its passage, unless one of them is surer."""
    text = tree.read_text(CORRECTIONS_PATH) if tree.is_file(CORRECTIONS_PATH) else ""
    text = text if text.strip() else f"{_OPENING}model: {_scalar(model.path)}\n"
    file, index = parse_corrections(text), PassageIndex(model)
    wanted = {reading.passage.id: reading for reading in readings}
    replaced = []
    for entry in (one for one in file.about(tree, model.path) if one.passage):
        current = index.named_by(entry)
        named = current or index.quoted_by(entry, model.passages)  # the same passage, since edited
        if len(named) == 1 and (reading := wanted.get(named[0].id)):
            if not entry.certainty.outranks(reading.certainty):
                replaced.append(entry)
            elif current:
                del wanted[named[0].id]
        elif not current and entry.certainty is Certainty.READ:
            replaced.append(entry)
    added = [_fields(model, reading, file.model) for reading in wanted.values()]
    return _rewritten(text, file, replaced, added)


def following_edit(tree: Tree, before: ThreatModel, after: ThreatModel) -> str | None:
    """The file's new text, if tmbot's own edit of the model has left entries behind.

    An entry goes with a passage that was removed. A maintainer's stays with one that was added to.
    """
    if not (places := {one.place for one in after.unapplied} - {one.place for one in before.unapplied}):
        return None
    text, old = tree.read_text(CORRECTIONS_PATH), {passage.id for passage in before.passages}
    file, index = parse_corrections(text), PassageIndex(after)
    edited = [passage for passage in after.passages if passage.id not in old]
    behind = [entry for entry in file.claims if entry.passage and entry.place() in places]
    moved = [
        _fields(after, PassageReading(found[0], entry.kind, entry.disposition), file.model)
        for entry in behind
        if entry.certainty is Certainty.CONFIRMED and len(found := index.quoted_by(entry, edited)) == 1
    ]
    return _rewritten(text, file, behind, moved)


def _fields(model: ThreatModel, reading: PassageReading, usual_model: str) -> dict[str, str]:
    passage, kind = reading.passage, reading.kind
    disposition = disposition_for(kind, reading.disposition or passage.disposition)
    fields = {
        "passage": shorten(passage.text, _WORDS_SHOWN)
        if " " in passage.text[:_WORDS_SHOWN]
        else passage.text,
        "kind": kind,
        "disposition": disposition if disposition and disposition.closes else "",
        "certainty": reading.certainty,
        "by": reading.by,
        "quote": reading.quote,
        "under": "".join(model.headings_above(passage)[-1:]),
        "digest": digest_of(passage),
        "model": "" if usual_model == model.path else model.path,
    }
    return {key: value for key, value in fields.items() if value}


def _rewritten(
    text: str, file: CorrectionsFile, removed: Sequence[Correction], added: Sequence[dict[str, str]]
) -> str:
    lines = text.rstrip("\n").split("\n")
    if "claims" not in file.fields:
        lines.append("claims:")
    key = file.place("claims").line - 1 if "claims" in file.fields else len(lines) - 1
    key = max(index for index in range(key + 1) if not index or lines[index].lower().startswith("claims"))
    if not file.claims:
        lines[key] = lines[key].replace(" []", "")
    starts = [entry.place().line - 1 for entry in file.claims]
    end = next((index for index in range(key + 1, len(lines)) if lines[index][:1].isalpha()), len(lines))
    dropped = {
        index
        for entry, start, stop in zip(file.claims, starts, [*starts[1:], end], strict=False)
        if entry in removed
        for index in range(start, stop)
        if not lines[index].lstrip().startswith("#")
    }
    indent = lines[starts[0]].partition("-")[0] if starts else "  "
    kept = [line for index, line in enumerate(lines[:end]) if index not in dropped]
    written = "\n".join(
        [*kept, *(line for fields in added for line in _entry(fields, indent)), *lines[end:], ""]
    )
    _require_entries(written, [*(one.fields for one in file.claims if one not in removed), *added])
    return written


def _entry(fields: dict[str, str], indent: str) -> Iterable[str]:
    for index, (key, value) in enumerate(fields.items()):
        yield f"{indent}{' ' if index else '-'} {key}: {_scalar(value)}"


def _scalar(value: str) -> str:
    if isinstance(value, ClaimKind | Certainty):
        return value
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")


def _require_entries(text: str, expected: Sequence[object]) -> None:
    try:
        is_whole = [entry.fields for entry in parse_corrections(text).claims] == expected
    except InputError:
        is_whole = False
    if not is_whole:
        remedy = "Write `claims` as a list with a dash at the start of each entry's first line."
        raise InputError(
            "tmbot cannot add to this file as it is laid out", place=CORRECTIONS_PATH, remedy=remedy
        )
