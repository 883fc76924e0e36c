"""How well threat models and security policies from outside Apache are read.

    TMBOT_CORPUS=/path/to/data python -m benchmarks.policies [--held-aside | --faults]

Every third document is held aside: work on the reader must not look at it. Exits 1 if a target is missed.
"""

import json
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import measuring
from tmbot.base.text import shorten
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.claim import Claim
from tmbot.model.discovery import NoModelError, find_model
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import Disposition

AT_LEAST = {"found": 0.9, "promises read": 0.75, "exclusions read": 0.8}
AT_MOST = {"plain policies taken for a model": 0.0, "claims wrong": 0.12, "claims inverted": 0.01}


class Observation(NamedTuple):
    measure: str
    holds: bool
    subject: str

    @property
    def is_fault(self) -> bool:
        return self.holds == (self.measure in AT_MOST)


def observe(corpus: Path, *, held_aside: bool) -> Iterator[Observation]:
    labelled = json.loads((corpus / "policies/expected.json").read_text("utf-8"))
    for count, name in enumerate(sorted(labelled), 1):
        if (count % 3 == 0) == held_aside:
            labels = labelled[name]
            tree = EditedTree(None, {labels["path"]: (corpus / "policies/docs" / name).read_bytes()})
            if labels["kind"] == "none":
                yield Observation("plain policies taken for a model", _has_model(tree), name)
            else:
                yield Observation("found", _has_model(tree), name)
                yield from _compare(read_model(tree, labels["path"]).claims, labels, name)


def shares(observations: Iterable[Observation]) -> dict[str, tuple[int, int]]:
    """For each measure that has any case, how often it holds, and out of how many."""
    counts = Counter((one.measure, one.holds) for one in observations)
    totals = {measure: counts[measure, True] + counts[measure, False] for measure in AT_LEAST | AT_MOST}
    return {measure: (counts[measure, True], total) for measure, total in totals.items() if total}


def is_met(measure: str, share: float) -> bool:
    return AT_LEAST.get(measure, 0) <= share <= AT_MOST.get(measure, 1)


def _has_model(tree: Tree) -> bool:
    try:
        find_model(tree)
    except NoModelError:
        return False
    return True


def _compare(claims: Sequence[Claim], labels: Mapping[str, Any], name: str) -> Iterator[Observation]:
    """A claim is wrong unless labelled as its kind or as `either`; inverted if labelled as the other."""
    read = {
        "promises": [claim for claim in claims if claim.disposition is Disposition.VALID],
        "exclusions": [claim for claim in claims if claim.closes],
    }
    for kind, opposite in (("promises", "exclusions"), ("exclusions", "promises")):
        for lines in labels[kind]:
            is_read = any(_overlaps(claim, [lines]) for claim in read[kind])
            yield Observation(f"{kind} read", is_read, f"{name}:{lines[0]}-{lines[1]}")
        for claim in read[kind]:
            is_wrong = not _overlaps(claim, labels[kind] + labels["either"])
            subject = f"{name}:{claim.place.line} as {claim.disposition}: {shorten(claim.text, 100)}"
            yield Observation("claims wrong", is_wrong, subject)
            yield Observation("claims inverted", is_wrong and _overlaps(claim, labels[opposite]), subject)


def _overlaps(claim: Claim, ranges: Iterable[Sequence[int]]) -> bool:
    return any(claim.place.line <= last and first <= claim.place.end_line for first, last in ranges)


def _report(title: str, observations: Sequence[Observation]) -> bool:
    print(title)
    all_met = True
    for measure, (count, total) in shares(observations).items():
        target = (
            f"at least {AT_LEAST[measure]:.0%}" if measure in AT_LEAST else f"at most {AT_MOST[measure]:.0%}"
        )
        met = is_met(measure, count / total)
        verdict = f"{target}: {'met' if met else 'missed'}"
        print(f"  {measure:33} {count:3} of {total:3}  {count / total:6.1%}  {verdict}")
        all_met = all_met and met
    return all_met


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.policies", description=__doc__)
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--held-aside", action="store_true", help="add the totals of the documents held aside")
    shown.add_argument("--faults", action="store_true", help="list what is misread, but for those held aside")
    options = parser.parse_args()
    in_view = list(observe(measuring.corpus(), held_aside=False))
    for one in in_view if options.faults else ():
        if one.is_fault:
            print(f"{'not ' * (not one.holds)}{one.measure}: {one.subject}")
    all_met = _report("In view", in_view)
    if options.held_aside:
        held_aside = list(observe(measuring.corpus(), held_aside=True))
        _report("Held aside", held_aside)
        all_met = _report("Together", in_view + held_aside)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
