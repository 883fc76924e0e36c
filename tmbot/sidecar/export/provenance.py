"""The export is no surer of anything than the model is."""

import re
from collections.abc import Iterator, Sequence

from tmbot.base.finding import Edit, Severity
from tmbot.base.text import decode
from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.vocabulary import Role
from tmbot.sidecar.export.exported import REGENERATE, Exported
from tmbot.sidecar.export.vocabulary import DOCUMENTED, all_confirmed, two_counts
from tmbot.sidecar.node import Node
from tmbot.sidecar.records import Entry


@rule(
    "JSON.provenance-fail-safe",
    ALWAYS_ERROR,
    summary="Nothing is documented in the export unless it is confirmed in the sidecar.",
    why="A documented claim may close a report, so a guess that is exported as one closes on no authority.",
    remedy=REGENERATE,
    fixable=True,
)
def fail_safe(exported: Exported) -> Iterator[Problem]:
    sidecar, root = exported.sidecar, exported.root
    for listed in (
        exported.components,
        exported.exclusions,
        exported.operands,
        exported.claims,
        exported.disclaimers,
    ):
        for row, record in listed.pairs():
            yield from _raised(row, f"The {record}", [record])
    # No rule compares the names in these two, so a row without a record would otherwise pass.
    for noun, named in (("build variant", exported.variants), ("boundary of", exported.boundaries)):
        for name, row in named.rows:
            yield from _raised(
                row, f"The {noun} `{name}`", [named.records[name]] if name in named.records else []
            )
    yield from _raised(
        root["environment"], "`environment`", (*sidecar.host_side_effects, *sidecar.adversaries)
    )
    yield from _raised(root["adversaries"], "`adversaries`", sidecar.adversaries)
    yield from _boundaries_without_basis(exported)


@rule(
    "JSON.confidence-matches",
    ALWAYS_ERROR,
    summary="The export's two counts are the sidecar's four, folded.",
    why="A consumer judges by them how far to trust the model.",
    remedy=REGENERATE,
    fixable=True,
)
def confidence_matches(exported: Exported) -> Iterator[Problem]:
    node, counts = exported.root["confidence"], exported.sidecar.confidence
    if counts and node.is_absent:
        yield Problem(node.place, "The export has no `confidence`.", severity=Severity.WARNING)
    elif counts:
        for kind, count in two_counts(counts).items():
            if node[kind].count != count:
                message = (
                    f"`confidence.{kind}` is {node[kind].text or 'missing'}, and the sidecar gives {count}."
                )
                related = (exported.sidecar.node["confidence"].place,)
                yield Problem(
                    node[kind].place, message, kind, related=related, fix=_recount(exported, kind, count)
                )


def _recount(exported: Exported, kind: str, count: int) -> tuple[Edit, ...]:
    """The number alone, so that the rest of the file stays as it was written."""
    place, export = exported.root["confidence"][kind].place, exported.model.export
    lines = decode(export.raw, export.path).split("\n") if export and export.data else []
    found = re.search(rf'("{kind}"\s*:\s*)\d+(?![\d.eE])', "".join(lines[place.line - 1 : place.line]))
    return (Edit(place, found[0], f"{found[1]}{count}"),) if found else ()


def _raised(row: Node, subject: str, records: Sequence[Entry]) -> Iterator[Problem]:
    if row["provenance"].text == DOCUMENTED and not all_confirmed(record.provenance for record in records):
        weak = next((record for record in records if not all_confirmed([record.provenance])), None)
        found = "the sidecar has no record of it"
        if weak:
            found = f"the sidecar's {weak} is {weak.provenance.basis if weak.provenance else 'untagged'}"
        message = f"{subject} is documented in the export, but {found}."
        yield Problem(row["provenance"].place, message, subject, related=(weak.place,) if weak else ())


def _boundaries_without_basis(exported: Exported) -> Iterator[Problem]:
    section = exported.model.section(Role.TRUST_BOUNDARIES)
    tags = (tag for tag in exported.model.tags if section and section.place.covers(tag.line))
    if not any(tag.provenance.basis.is_confirmed for tag in tags):
        for name, row in exported.boundaries.rows:
            if row["provenance"].text == DOCUMENTED:
                message = f"The boundary of `{name}` is documented in the export, but none is in the prose."
                yield Problem(row["provenance"].place, message, related=(section.place,) if section else ())
