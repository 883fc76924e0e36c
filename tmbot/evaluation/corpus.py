"""Labelled reports (corpus.jsonl), and a triager's answers to them (predictions.jsonl)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tmbot.base.data import to_json_lines
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.base.records import Record
from tmbot.base.tree import FolderTree
from tmbot.model.vocabulary import Disposition
from tmbot.triage.reading import Report

CORPUS = "corpus.jsonl"
PREDICTIONS = "predictions.jsonl"


@dataclass(frozen=True)
class CorpusItem:
    id: str
    truth: Disposition
    report: Report  # its summary and what it requires; the notes would give the label away
    contested: bool = False
    signal: Mapping[str, object] | None = None  # the report as facts, for routing without a reader


def load_corpus(path: Path) -> tuple[CorpusItem, ...]:
    """One file, or every corpus.jsonl under a folder. It is never empty."""
    if path.is_dir():
        files = [path / name for name in sorted(FolderTree(path).paths) if name.rpartition("/")[2] == CORPUS]
    else:
        files = [path]
    items = tuple(_item(record) for record in _once_each(files))
    if not items:
        problem = "the corpus has no item" if files else f"there is no {CORPUS} in this folder or below it"
        raise InputError(problem, place=str(path), remedy="Name a corpus with --corpus.")
    return items


def load_predictions(path: Path) -> dict[str, str]:
    """Each label as it is written: one that is no disposition is for the score to report."""
    predictions = {}
    for record in _once_each([path]):
        # A null or empty answer is a missing prediction. A line without the key is the wrong kind of file.
        is_blank = record.fields.get("predicted_disposition", "absent") in (None, "")
        if not is_blank:
            predictions[record.text("id")] = record.text("predicted_disposition")
    return predictions


def predictions_jsonl(predictions: Mapping[str, str], **marks: object) -> str:
    return to_json_lines(
        {"id": name, "predicted_disposition": label, **marks} for name, label in predictions.items()
    )


def _once_each(files: Iterable[Path]) -> Iterator[Record]:
    first: dict[str, Record] = {}
    for file in files:
        for record in Record.each_in_json(read_text(file), str(file)):
            name = record.text("id")
            if first.setdefault(name, record) is not record:
                problem = f"the id `{name}` is used twice, first at {first[name].place('id')}"
                raise InputError(problem, place=record.place("id"), remedy="Rename or remove one of them.")
            yield record


def _item(record: Record) -> CorpusItem:
    return CorpusItem(
        record.text("id"),
        record.choice("ground_truth_disposition", Disposition),
        Report(record.text("summary", ""), record.text("requires", "")),
        contested=record.flag("contested", False),
        signal=record.record("signal").fields if "signal" in record else None,
    )
