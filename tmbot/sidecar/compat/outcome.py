"""The mark that edges were compared, and agreed."""

from collections.abc import Iterator, Sequence

from tmbot.base.finding import Finding
from tmbot.base.text import counted
from tmbot.model.rule import ALWAYS_NOTE, Problem, rule
from tmbot.sidecar.compat.edge import Edge


@rule(
    "COMPAT.clean",
    ALWAYS_NOTE,
    summary="Edges were compared, and no other rule found anything.",
    why="It tells a comparison that passed from one that had nothing to compare.",
    remedy="Nothing needs doing.",
)
def clean(compared: tuple[Sequence[Edge], Sequence[Finding]]) -> Iterator[Problem]:
    edges, findings = compared
    if edges and not findings:
        yield Problem(edges[0].place, f"The models agree on {counted(len(edges), 'edge')}.", "clean")
