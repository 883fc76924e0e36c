"""The built-in reader against real advisories and reports, beside two readers that read nothing.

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
from tmbot.base.progress import Progress, silent
from tmbot.base.stats import Rate
from tmbot.base.tree import FolderTree
from tmbot.history.kind import Kind
from tmbot.history.loading import load_local_dataset
from tmbot.history.replay import replay
from tmbot.history.score import Result, State
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel
from tmbot.triage.builtin import BuiltinReader
from tmbot.triage.reading import Match, Reader, Reading, Report

TUNED_PROJECTS = ("apache__apisix", "apache__struts", "apache__thrift")


@dataclass(frozen=True)
class Constant:
    name: str
    is_deterministic = True

    def read(
        self, model: ThreatModel, reports: Sequence[Report], *, repeat: int = 0, progress: Progress = silent
    ) -> list[Reading]:
        return [Reading(bare_label=self.name) for _ in reports]


@dataclass(frozen=True)
class Case:
    result: Result
    label: Mapping[str, Any]  # empty if it has none
    source: str  # `advisories`, `inbox`, or the side of the revision
    tuned: bool

    @property
    def is_vulnerability(self) -> bool:
        return self.result.past.kind is Kind.VULNERABILITY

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

    def is_routed(self, route: str, source: str = "advisories") -> bool:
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
    lambda case: (
        case.is_vulnerability and case.source in ("advisories", "inbox") and not case.is_routed("closed")
    ),
    lambda case: case.is_closed,
    "at most 1%",
    most=0.01,
)
REAL_ONES_CLOSED = Measure(
    "Inbox: real ones closed",
    lambda case: case.source == "inbox" and case.is_vulnerability,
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
    WRONGLY_CLOSED,
    Measure(
        "Backed: right property cited",
        lambda case: case.is_routed("backed"),
        lambda case: case.cites_right_property,
        "at least 24/32",
        least=24 / 32,
    ),
    Measure(
        "No route: called VALID",
        lambda case: case.is_routed("gap"),
        lambda case: case.is_valid,
        "at most 1/3",
        most=1 / 3,
    ),
    Measure(
        "Closable: clause cited or exposed",
        lambda case: case.is_routed("closed"),
        lambda case: case.shows_closing_clause,
        "at least 8/10",
        least=8 / 10,
    ),
    Measure(
        "No exposure labelled: given one",
        lambda case: case.source == "advisories" and case.label.get("exposed_to") == [],
        lambda case: case.shows_any_clause,
        "at most 40%",
        most=0.4,
    ),
    Measure(
        "Inbox: rejected ones closed",
        lambda case: not case.is_vulnerability,
        lambda case: case.is_closed,
        "at least 15/105",
        least=15 / 105,
    ),
    REAL_ONES_CLOSED,
    REVISION_BEFORE,
    REVISION_AFTER,
)


def replay_corpus(corpus: Path, reader: Reader) -> list[Case]:
    return [*_history_cases(corpus, reader), *_revision_cases(corpus / "struts-revision", reader)]


def _history_cases(corpus: Path, reader: Reader) -> Iterator[Case]:
    for folder in sorted((corpus / "history").iterdir()):
        model = read_model(FolderTree(corpus / "models" / folder.name), _model_file(corpus, folder.name))
        labels = {row["id"]: row for row in _rows(folder / "labels.jsonl")}
        for result in _replay(model, folder / "reports.jsonl", reader):
            yield Case(result, labels.get(result.past.id, {}), "advisories", folder.name in TUNED_PROJECTS)
        if (folder / "inbox.jsonl").exists():
            for result in _replay(model, folder / "inbox.jsonl", reader):
                yield Case(result, {}, "inbox", tuned=result.past.id[-1] in "13579")


def _revision_cases(folder: Path, reader: Reader) -> Iterator[Case]:
    for side, labels in json.loads((folder / "expected.json").read_bytes()).items():
        model = read_model(FolderTree(folder / side), "THREAT_MODEL.md")
        for result in _replay(model, folder / "reports.jsonl", reader):
            yield Case(result, labels[result.past.id], side, tuned=True)


def _replay(model: ThreatModel, file: Path, reader: Reader) -> Sequence[Result]:
    return replay(model, load_local_dataset(file), reader).results


def _model_file(corpus: Path, project: str) -> str:
    return str(json.loads((corpus / "models/expected.json").read_bytes())[project]["file"])


def _rows(file: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, file.read_bytes().splitlines())) if file.exists() else []


def print_accuracy(corpus: Path, tuned_only: bool) -> bool:
    cases = replay_corpus(corpus, BuiltinReader())
    columns = {"Tuned": [case for case in cases if case.tuned]}
    if not tuned_only:
        columns = {"All": cases, **columns, "Held out": [case for case in cases if not case.tuned]}
        columns |= {
            f"Always {label}": replay_corpus(corpus, Constant(label)) for label in ("VALID", "MODEL-GAP")
        }
    print(f"{'':44}{'Target':16}" + "".join(f"{title:>{len(title) + 6}}" for title in columns))
    for measure in MEASURES:
        rates = {title: measure.rate(column) for title, column in columns.items()}
        cells = (
            f"{f'{r.count}/{r.total}' if r.total else '-':>{len(title) + 6}}" for title, r in rates.items()
        )
        verdict = "" if tuned_only else "  met" if measure.is_met(cases) else "  MISSED"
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
