"""A failing and a passing example of each rule: the lines in which its mutant and the sound model differ."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

import yaml

from tmbot.base.finding import Finding
from tmbot.base.text import shorten
from tmbot.evaluation.mutation.case import Case
from tmbot.evaluation.mutation.sidecar import as_yaml
from tmbot.evaluation.mutation.trial import Fate, Mutation, Trial
from tmbot.rules.examples import Example, Excerpt

_MOST_LINES, _MOST_FILES, _WIDTH, _LEAD = 4, 2, 96, 40
_DATA = (".yaml", ".json")


def examples_of(mutations: Iterable[Mutation]) -> dict[str, Example]:
    """By rule. Each is from the first model that proves it, and from the mutant that breaks least else."""
    examples: dict[str, Example] = {}
    for mutation in mutations:
        for trial in sorted(mutation.of(Fate.CAUGHT), key=lambda trial: len(trial.expected)):
            for finding in trial.findings:
                if finding.rule not in examples and trial.sound and trial.case:
                    examples[finding.rule] = _example(trial, trial.sound, trial.case, finding)
    return dict(sorted(examples.items()))


def _example(trial: Trial, sound: Case, case: Case, finding: Finding) -> Example:
    paths = [path for path in {**sound.files, **case.files} if sound.files.get(path) != case.files.get(path)]
    paths.sort(key=lambda path: path != finding.place.path)
    pairs = [_pair(sound, case, path, finding) for path in paths[:_MOST_FILES]]
    if sound.commit and not case.commit:
        pairs = [(Excerpt(".git", note="holds the commits"), Excerpt(".git", note="is not there"))]
    elif finding.place.path == case.path and case.path not in paths and finding.place.line > 1:
        statement = Excerpt(case.path, _shown(case.source(finding.place).splitlines(), 0))
        pairs.insert(0, (statement, statement))  # it is the code that differs
    passing, failing = zip(*pairs, strict=True)
    return Example(trial.mutant.description, failing, shorten(finding.message, 3 * _WIDTH), passing)


def _pair(sound: Case, case: Case, path: str, finding: Finding) -> tuple[Excerpt, Excerpt]:
    good, bad = _lines(sound, path), _lines(case, path)
    if path not in sound.files or path not in case.files:
        return _whole(sound, path, good), _whole(case, path, bad)
    hunks = list(_hunks(good, bad))
    if path.endswith(_DATA):  # whose lines, as they are laid out here, are not those of the finding
        start, stop, first, last = hunks[0]
    else:
        # A tally in the header often changes with the defect, and is not it.
        at = finding.place.line - 1 if finding.place.path == path else -1
        start, stop, first, last = max(hunks, key=lambda h: (h[2] <= at < h[3], h[1] - h[0] + h[3] - h[2]))
    was, now = _filled(good[start:stop]), _filled(bad[first:last])
    same = sum(takewhile(bool, map(eq, was[0], now[0]))) if was and now else 0
    above = _keys_above(good[:start], (was or now)[0]) if path.endswith(_DATA) else ()

    def excerpt(lines: Sequence[str], if_none: str) -> Excerpt:
        return Excerpt(path, (*above, *_shown(lines, same))) if lines else Excerpt(path, note=if_none)

    return excerpt(was, "does not have the lines above"), excerpt(now, "lacks the lines below")


def _hunks(good: Sequence[str], bad: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """Where each stretch that differs starts and stops, on each side. A blank line does not part two."""
    for group in SequenceMatcher(None, good, bad, autojunk=False).get_grouped_opcodes(1):
        edits = [each for each in group if each[0] != "equal"]
        yield edits[0][1], edits[-1][2], edits[0][3], edits[-1][4]


def _whole(case: Case, path: str, lines: Sequence[str]) -> Excerpt:
    return (
        Excerpt(path, _shown(_filled(lines), 0)) if path in case.files else Excerpt(path, note="is not there")
    )


def _lines(case: Case, path: str) -> list[str]:
    """A mutant writes the sidecar anew, so both sides are laid out as it does that."""
    text = case.files.get(path, b"").decode(errors="replace")
    if text and path.endswith(".yaml"):
        with suppress(yaml.YAMLError):
            text = as_yaml(json.loads(json.dumps(yaml.safe_load(text), default=str)))  # without anchors
    return text.splitlines()


def _filled(lines: Sequence[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _keys_above(lines: Sequence[str], line: str) -> tuple[str, ...]:
    """The keys that a line of YAML or JSON is under."""

    def depth(text: str) -> int:
        return len(text) - len(text.lstrip(" -"))

    def outwards(deepest: int) -> Iterator[str]:
        for each in reversed(lines):
            if depth(each) < deepest:
                deepest = depth(each)
                yield each

    return tuple(each for each in outwards(depth(line)) if each.strip() != "{")[::-1]


def _shown(lines: Sequence[str], same: int) -> tuple[str, ...]:
    """The first line is cut so that what follows its `same` first characters is in view."""
    first, *rest = lines
    if same > _WIDTH - _LEAD and len(first) > _WIDTH:
        first = "…" + first[max(same - _LEAD, first.find(" ", same - _LEAD, same)) :]
    kept = [first, *rest[: _MOST_LINES - 1], *["…"] * (len(lines) > _MOST_LINES)]
    return tuple(line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1].rstrip()}…" for line in kept)
