"""Comments in a model that silence a rule: `<!-- tmbot: ignore RULE -- the reason -->`."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tmbot.base.errors import suggestion
from tmbot.base.finding import Finding
from tmbot.base.place import Place
from tmbot.base.text import squeeze
from tmbot.model.document import BlockKind, Comment
from tmbot.model.rule import ALWAYS_NOTE, ALWAYS_WARNING, Problem, rule
from tmbot.model.threat_model import ThreatModel

_DIRECTIVE = (
    r"(?i)tmbot[:-] ?ignore(?P<everywhere>-file)?\b:? ?(?P<rules>(?:\w+\.[\w.-]*\w,? ?)*)(?P<reason>.*)"
)


class Suppression(NamedTuple):
    rules: tuple[str, ...]
    reason: str
    place: Place  # of the comment
    scope: Place | None  # None: the whole model, with its sidecar and export


class FindingIndex:
    """Findings by rule and line, so that a suppression need not look at them all."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._of_rule: dict[str, list[Finding]] = defaultdict(list)
        for finding in sorted(findings, key=_position):
            self._of_rule[finding.rule].append(finding)

    def covered_by(self, suppression: Suppression) -> Iterator[Finding]:
        for name in suppression.rules if suppression.reason else ():
            found = self._of_rule[name]
            start, stop = 0, len(found)
            if scope := suppression.scope:
                start = bisect_left(found, (scope.path, scope.line), key=_position)
                stop = bisect_right(found, (scope.path, scope.end_line), key=_position)
            yield from (found[index] for index in range(start, stop))


def _position(finding: Finding) -> tuple[str, int]:
    return finding.place.path, finding.place.line


class Suppressing(NamedTuple):
    """A model's suppressions, beside the findings that they might apply to."""

    suppressions: Sequence[Suppression]
    findings: Sequence[Finding]
    known_rules: Sequence[str]


def suppressions_in(model: ThreatModel) -> list[Suppression]:
    return [
        Suppression(
            rules=tuple(match["rules"].replace(",", " ").split()),
            reason=match["reason"].strip(" :—–-") if any(map(str.isalnum, match["reason"])) else "",
            place=model.place(comment.line, comment.end_line),
            scope=None if match["everywhere"] else _scope(model, comment),
        )
        for comment in model.document.comments
        if "tmbot" in comment.text.lower() and (match := re.search(_DIRECTIVE, squeeze(comment.text)))
    ]


def _scope(model: ThreatModel, comment: Comment) -> Place:
    """The entry that the comment is in or stands before, with all that is under it."""
    every = model.document.blocks
    first = bisect_left(every, comment.line, key=lambda block: block.end_line)
    blocks = (every[index] for index in range(first, len(every)))
    target = next(blocks, None)
    if target is None:
        return model.place(comment.line, comment.end_line)
    end = target.end_line
    for block in blocks:
        if target.kind is BlockKind.HEADING:
            is_under = block.kind is not BlockKind.HEADING or block.level > target.level
        elif target.kind is BlockKind.ROW:
            is_under = target.line > comment.line and block.kind is BlockKind.ROW and block.line == end + 1
        else:
            depth = block.level + (block.kind is not BlockKind.ITEM)
            is_under = (
                target.kind is BlockKind.ITEM and block.kind is not BlockKind.HEADING and depth > target.level
            )
        if not is_under:
            break
        end = max(end, block.end_line)
    return model.place(min(comment.line, target.line), end)


@rule(
    "IGNORE.well-formed",
    ALWAYS_WARNING,
    summary="A suppression names known rules and gives a reason",
    why="Without a reason nobody can tell later whether it still holds, so tmbot does not apply it.",
    remedy="Write it as `<!-- tmbot: ignore RULE -- the reason -->`.",
)
def well_formed(subject: Suppressing) -> Iterator[Problem]:
    for suppression in subject.suppressions:
        if not suppression.rules:
            yield Problem(suppression.place, "This suppression names no rule.")
        elif not suppression.reason:
            names = ", ".join(suppression.rules)
            yield Problem(
                suppression.place, f"The suppression of {names} has no reason, so it is not applied."
            )
        for name in suppression.rules:
            if name not in subject.known_rules:
                remedy = suggestion(name, subject.known_rules)
                yield Problem(suppression.place, f"There is no rule `{name}` to suppress.", remedy=remedy)


@rule(
    "IGNORE.used",
    ALWAYS_NOTE,
    summary="A suppression has a finding to suppress",
    why="One that has outlived its finding would hide the next fault at that place.",
    remedy="Remove the comment, or move it to the line before the entry that it is meant for.",
)
def used(subject: Suppressing) -> Iterator[Problem]:
    findings = FindingIndex(subject.findings)
    for suppression in subject.suppressions:
        known = [name for name in suppression.rules if name in subject.known_rules]
        if known and suppression.reason and not any(findings.covered_by(suppression)):
            yield Problem(suppression.place, f"The suppression of {', '.join(known)} suppresses nothing.")


RULES = (well_formed, used)
