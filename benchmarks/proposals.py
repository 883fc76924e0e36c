"""What `tmbot model propose` routes on the labelled projects, with no LLM.

    TMBOT_CORPUS=/path/to/data python -m benchmarks.proposals

"Routed" counts the reports that the proposals were made from. "Later" proposes from the older half of each
history, and counts the newer half. Both are the built-in reader's guess. Exits 1 if the target is missed.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks import measuring
from tmbot.authoring.proposing import Proposer
from tmbot.base.stats import Rate
from tmbot.base.tree import FolderTree
from tmbot.history.loading import load_local_dataset
from tmbot.model.reading import read_model

TARGET = 3 / 4


class Row(NamedTuple):
    project: str
    proposals: int
    routed: Rate
    later: Rate
    new_errors: int


def rows(corpus: Path) -> Iterator[Row]:
    files = json.loads((corpus / "models/expected.json").read_bytes())
    for folder in sorted((corpus / "history").iterdir()):
        if (folder / "labels.jsonl").exists() or (corpus / "more-labels" / f"{folder.name}.jsonl").exists():
            tree = FolderTree(corpus / "models" / folder.name)
            model = read_model(tree, files[folder.name]["file"])
            dataset = load_local_dataset(folder / "reports.jsonl")
            offer = Proposer(tree, model, dataset).offer()
            by_age = sorted(
                dataset.reports, key=lambda past: past.id
            )  # few have a date, and an id has the year
            half = len(by_age) // 2
            older, newer = (
                Proposer(tree, model, replace(dataset, reports=tuple(some)))
                for some in (by_age[:half], by_age[half:])
            )
            later = newer.write(older.offer().proposals).routed
            yield Row(folder.name, len(offer.proofs), offer.routed, later, len(offer.edited.new_errors()))


def main() -> int:
    found = list(rows(measuring.corpus()))
    routed, later = (
        Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))
        for rates in ([row.routed for row in found], [row.later for row in found])
    )
    total = Row(
        "All", sum(row.proposals for row in found), routed, later, sum(row.new_errors for row in found)
    )
    print(f"{'':24}{'Proposals':>10}{'Routed':>10}{'Later':>10}{'New errors':>12}")
    for row in (*found, total):
        rates = "".join(f"{f'{rate.count}/{rate.total}':>10}" for rate in (row.routed, row.later))
        print(f"{row.project:24}{row.proposals:>10}{rates}{row.new_errors:>12}")
    return int(bool(total.new_errors) or not routed.total or routed.count < TARGET * routed.total)


if __name__ == "__main__":
    sys.exit(main())
