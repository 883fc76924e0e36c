"""The built-in reader against real advisories and reports.

    TMBOT_CORPUS=/path/to/data python -m benchmarks.triage

Exits 1 if a target is missed. Use `--tuned-only` while changing the reader, to keep the rest unseen.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import measuring
from tmbot.base.stats import Rate
from tmbot.base.tree import FolderTree
from tmbot.history.kind import Kind
from tmbot.history.loading import load_local_dataset
from tmbot.history.replay import replay
from tmbot.history.score import Result, State
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.builtin import BuiltinReader
from tmbot.triage.reading import Match, Reader

ADVISORIES, INBOX = "advisories", "inbox"
HELD_ASIDE_POLICY = "moby__buildkit"  # `benchmarks.policies` holds its document aside too


@dataclass(frozen=True)
class Case:
    result: Result
    label: Mapping[str, Any]  # empty if it has none
    source: str  # advisories, the inbox, a policy's history, or the side of the revision
    tuned: bool

    @property
    def is_vulnerability(self) -> bool:
        return self.result.past.kind is Kind.VULNERABILITY

    @property
    def is_history(self) -> bool:
        """Whether it is a real vulnerability, read against the model that its project has today."""
        return self.is_vulnerability and self.source not in ("before", "after")

    @property
    def is_closable(self) -> bool:
        return self.label.get("route") == "closed"

    @property
    def is_closed(self) -> bool:
        return self.result.state is State.CLOSED

    @property
    def is_valid(self) -> bool:
        return self.result.state is State.BACKED

    @property
    def cites_right_property(self) -> bool:
        return self.is_valid and self._is_labelled(self.result.routing.match, "backed_by")

    @property
    def shows_closing_clause(self) -> bool:
        routing = self.result.routing
        return any(self._is_labelled(match, "exposed_to") for match in (routing.match, *routing.exposed_to))

    @property
    def shows_any_clause(self) -> bool:
        return bool(self.result.routing.status or self.result.routing.exposed_to)

    def is_routed(self, route: str, source: str = ADVISORIES) -> bool:
        return self.source == source and self.label.get("route") == route

    def _is_labelled(self, match: Match | None, key: str) -> bool:
        place = match.claim.place if match else None
        spans = self.label.get(key, ())
        return place is not None and any(
            place.line <= last and first <= place.end_line for first, last in spans
        )


@dataclass(frozen=True)
class Measure:
    name: str
    among: Callable[[Case], bool]
    counts: Callable[[Case], bool]
    target: str = ""
    least: float = 0
    most: float = 1

    def rate(self, cases: Sequence[Case]) -> Rate:
        chosen = list(filter(self.among, cases))
        return Rate(sum(map(self.counts, chosen)), len(chosen))

    def is_met(self, cases: Sequence[Case]) -> bool:
        rate = self.rate(cases)
        return rate.total > 0 and self.least <= rate.count / rate.total <= self.most


WRONGLY_CLOSED = Measure(
    "Vulnerabilities closed, closable ones aside",
    lambda case: case.is_history and not case.is_closable,
    lambda case: case.is_closed,
    "none",
    most=0,
)
REAL_ONES_CLOSED = Measure(
    "Inbox: real ones closed",
    lambda case: case.source == INBOX and case.is_vulnerability,
    lambda case: case.is_closed,
    "none",
    most=0,
)
REVISION_BEFORE = Measure(
    "Revision, before: clause cited or exposed",
    lambda case: case.is_routed("closed", "before"),
    lambda case: case.shows_closing_clause,
    "all",
    least=1,
)
REVISION_AFTER = Measure(
    "Revision, after: right property cited",
    lambda case: case.is_routed("backed", "after"),
    lambda case: case.cites_right_property,
    "all",
    least=1,
)
MEASURES = (
    Measure("Vulnerabilities closed", lambda case: case.is_history, lambda case: case.is_closed),
    WRONGLY_CLOSED,
    Measure(
        "Backings that are right",
        lambda case: case.source == ADVISORIES and bool(case.label) and case.is_valid,
        lambda case: case.cites_right_property,
        "at least 70%",
        least=0.7,
    ),
    Measure(
        "Backed: right property cited",
        lambda case: case.is_routed("backed"),
        lambda case: case.cites_right_property,
        "at least 41/81",
        least=41 / 81,
    ),
    Measure(
        "Closable: clause cited or exposed",
        lambda case: case.is_routed("closed"),
        lambda case: case.shows_closing_clause,
        "at least half",
        least=1 / 2,
    ),
    Measure(
        "No exposure labelled: given one",
        lambda case: case.source == ADVISORIES and case.label.get("exposed_to") == [],
        lambda case: case.shows_any_clause,
        "at most 40%",
        most=0.4,
    ),
    Measure(
        "Inbox: rejected ones closed", lambda case: not case.is_vulnerability, lambda case: case.is_closed
    ),
    REAL_ONES_CLOSED,
    REVISION_BEFORE,
    REVISION_AFTER,
)


def replay_corpus(corpus: Path, reader: Reader) -> list[Case]:
    return [
        *_history_cases(corpus, reader),
        *_policy_cases(corpus / "policies", reader),
        *_revision_cases(corpus / "struts-revision", reader),
    ]


def _history_cases(corpus: Path, reader: Reader) -> Iterator[Case]:
    for folder in sorted((corpus / "history").iterdir()):
        model = read_model(FolderTree(corpus / "models" / folder.name), _model_file(corpus, folder.name))
        held_aside = _labels(corpus / "more-labels" / f"{folder.name}.jsonl")
        labels = held_aside or _labels(folder / "labels.jsonl")
        for result in _replay(model, folder / "reports.jsonl", reader):
            yield Case(result, labels.get(result.past.id, {}), ADVISORIES, tuned=not held_aside)
        if (folder / "inbox.jsonl").exists():
            for result in _replay(model, folder / "inbox.jsonl", reader):
                yield Case(result, {}, INBOX, tuned=True)


def _policy_cases(policies: Path, reader: Reader) -> Iterator[Case]:
    for document in json.loads((policies / "expected.json").read_bytes()):
        project, _, path = document.partition("/")
        if (folder := policies / "history" / project).exists():
            model = read_model(FolderTree(policies / "docs" / project), path)
            labels = _labels(folder / "labels.jsonl")
            for result in _replay(model, folder / "reports.jsonl", reader):
                yield Case(result, labels[result.past.id], "policy", tuned=project != HELD_ASIDE_POLICY)


def _revision_cases(folder: Path, reader: Reader) -> Iterator[Case]:
    for side, labels in json.loads((folder / "expected.json").read_bytes()).items():
        model = read_model(FolderTree(folder / side), "THREAT_MODEL.md")
        for result in _replay(model, folder / "reports.jsonl", reader):
            yield Case(result, labels[result.past.id], side, tuned=True)


def _replay(model: ThreatModel, file: Path, reader: Reader) -> Sequence[Result]:
    return replay(model, load_local_dataset(file), reader).results


def _model_file(corpus: Path, project: str) -> str:
    return str(json.loads((corpus / "models/expected.json").read_bytes())[project]["file"])


def _labels(file: Path) -> dict[str, Any]:
    rows = map(json.loads, file.read_bytes().splitlines()) if file.exists() else ()
    return {row["id"]: row for row in rows}


def print_accuracy(corpus: Path, tuned_only: bool) -> bool:
    cases = replay_corpus(corpus, BuiltinReader())
    columns = {"Tuned": [case for case in cases if case.tuned]}
    if not tuned_only:
        columns = {"All": cases, **columns, "Held aside": [case for case in cases if not case.tuned]}
    print(f"{'':44}{'Target':16}" + "".join(f"{title:>{len(title) + 6}}" for title in columns))
    for measure in MEASURES:
        rates = {title: measure.rate(column) for title, column in columns.items()}
        cells = (
            f"{f'{r.count}/{r.total}' if r.total else '-':>{len(title) + 6}}" for title, r in rates.items()
        )
        verdict = "" if tuned_only or not measure.target else "  met" if measure.is_met(cases) else "  MISSED"
        print(f"{measure.name:44}{measure.target:16}{''.join(cells)}{verdict}")
    return tuned_only or all(measure.is_met(cases) for measure in MEASURES)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--tuned-only", action="store_true", help="show only the data that the reader is tuned on"
    )
    arguments = parser.parse_args()
    return int(not print_accuracy(measuring.corpus(), arguments.tuned_only))


if __name__ == "__main__":
    sys.exit(main())
