"""The export is whole, well formed, and no surer of anything than the model is."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tmbot.base.finding import Edit, Severity
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.base.schemas import violations
from tmbot.base.text import decode, shorten
from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.threat_model import Companion
from tmbot.model.vocabulary import Role
from tmbot.sidecar.export import vocabulary
from tmbot.sidecar.export.exported import REGENERATE, Exported, said
from tmbot.sidecar.export.stamp import COMMIT
from tmbot.sidecar.export.vocabulary import DISPOSITIONS, DOCUMENTED, all_confirmed, two_counts
from tmbot.sidecar.fields import SidecarEntry, count_of, text_of, texts_of


@rule(
    "JSON.requires-sidecar",
    ALWAYS_ERROR,
    summary="An export has the sidecar that it was made from beside it.",
    why="Without the sidecar, nothing shows whether the export still says what the model says.",
    remedy="Restore the sidecar, or derive one with `tmbot model sidecar`, or remove the export.",
)
def requires_sidecar(export: Companion) -> Iterator[Problem]:
    yield Problem(Place(export.path), "There is no standard sidecar to hold this export against.")


@rule(
    "JSON.schema-valid",
    ALWAYS_ERROR,
    summary="The export is valid under its JSON Schema.",
    why="The tools that read it refuse anything else.",
    remedy=REGENERATE,
    fixable=True,
)
def schema_valid(export: Companion) -> Iterator[Problem]:
    if export.data:
        for place, message in violations(export.data, "export"):
            yield Problem(place, f"{message}.")
    elif export.error:
        place = export.error.place if isinstance(export.error.place, Place) else Place(export.path)
        yield Problem(place, f"The export cannot be read: {export.error.problem.rstrip('.')}.", "unreadable")


@rule(
    "JSON.dispositions-complete",
    ALWAYS_ERROR,
    summary="The export lists each of its nine dispositions, and no other.",
    why="A tool that lacks one has to force a report into another.",
    remedy=REGENERATE,
    fixable=True,
)
def dispositions_complete(exported: Exported) -> Iterator[Problem]:
    listed = exported.root.at("dispositions")
    for name in DISPOSITIONS:
        if name not in texts_of(listed.raw):
            yield Problem(listed.place, f"`dispositions` lacks `{name}`.")
    for item in listed.items():
        if (name := text_of(item.raw)) not in DISPOSITIONS:
            yield Problem(item.place, f"`{shorten(name, 60)}` is not a disposition of the export.")


@rule(
    "JSON.conditional-has-condition",
    ALWAYS_ERROR,
    summary="An operand that is `conditional` says on what.",
    why="A reader cannot tell whether an attacker controls it.",
    remedy=REGENERATE,
    fixable=True,
)
def conditional_has_condition(exported: Exported) -> Iterator[Problem]:
    for name, row in exported.rows(vocabulary.OPERANDS):
        if said(row, "attacker_controllable") == "conditional" and not said(row, "condition"):
            yield Problem(row.place(), f"`{name}` is conditional, and has no `condition`.")


@rule(
    "JSON.commit-present",
    ALWAYS_ERROR,
    summary="The export names the commit that it describes.",
    why="A model is true of one version of the code, and a placeholder binds it to none.",
    remedy="Run `tmbot model export --commit SHA`.",
)
def commit_present(exported: Exported) -> Iterator[Problem]:
    if not re.fullmatch(COMMIT, commit := said(exported.root, "commit")):
        found = f"`{shorten(commit, 60)}`" if commit else "nothing"
        yield Problem(
            exported.root.place("commit"), f"`commit` must be the id of a real commit, found {found}."
        )


@rule(
    "JSON.provenance-fail-safe",
    ALWAYS_ERROR,
    summary="Nothing is documented in the export unless it is confirmed in the sidecar.",
    why="A documented claim may close a report, so a guess that is exported as one closes on no authority.",
    remedy=REGENERATE,
    fixable=True,
)
def fail_safe(exported: Exported) -> Iterator[Problem]:
    sidecar, root = exported.links.sidecar, exported.root
    compared: tuple[vocabulary.ExportedList[Any], ...] = (
        vocabulary.COMPONENTS,
        vocabulary.EXCLUSIONS,
        vocabulary.OPERANDS,
        vocabulary.PROPERTIES,
        vocabulary.DISCLAIMERS,
    )
    for listing in compared:
        for row, record in exported.pairs(listing):
            yield from _raised(row, f"The {record}", [record])
    # No rule compares the names in these two, so a row without a record would otherwise pass.
    nouns: dict[vocabulary.ExportedList[Any], str] = {
        vocabulary.VARIANTS: "build variant",
        vocabulary.BOUNDARIES: "boundary of",
    }
    for listing, noun in nouns.items():
        records = exported.records(listing)
        for name, row in exported.rows(listing):
            yield from _raised(row, f"The {noun} `{name}`", [records[name]] if name in records else [])
    yield from _raised(
        root.record("environment"), "`environment`", (*sidecar.host_side_effects, *sidecar.adversaries)
    )
    yield from _raised(root.record("adversaries"), "`adversaries`", sidecar.adversaries)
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
    written, sidecar = exported.root.record("confidence"), exported.links.sidecar
    if sidecar.confidence and "confidence" not in exported.root:
        yield Problem(written.place(), "The export has no `confidence`.", severity=Severity.WARNING)
    elif sidecar.confidence:
        for kind, count in two_counts(sidecar.confidence).items():
            if count_of(written.fields.get(kind)) != count:
                found = said(written, kind) or "missing"
                message = f"`confidence.{kind}` is {found}, and the sidecar gives {count}."
                fix = _recount(exported, kind, count)
                yield Problem(written.place(kind), message, kind, related=(sidecar.counts.place(),), fix=fix)


def _recount(exported: Exported, kind: str, count: int) -> tuple[Edit, ...]:
    """The number alone, so that the rest of the file stays as it was written."""
    place, export = exported.root.place("confidence", kind), exported.links.model.export
    lines = decode(export.raw, export.path).split("\n") if export and export.data else []
    found = re.search(rf'("{kind}"\s*:\s*)\d+(?![\d.eE])', "".join(lines[place.line - 1 : place.line]))
    return (Edit(place, found[0], f"{found[1]}{count}"),) if found else ()


def _raised(row: Record, subject: str, records: Sequence[SidecarEntry]) -> Iterator[Problem]:
    if said(row, "provenance") == DOCUMENTED and not all_confirmed(record.provenance for record in records):
        weak = next((record for record in records if not all_confirmed([record.provenance])), None)
        found = "the sidecar has no record of it"
        if weak:
            found = f"the sidecar's {weak} is {weak.provenance.basis if weak.provenance else 'untagged'}"
        message = f"{subject} is documented in the export, but {found}."
        yield Problem(row.place("provenance"), message, subject, related=(weak.place(),) if weak else ())


def _boundaries_without_basis(exported: Exported) -> Iterator[Problem]:
    model = exported.links.model
    section = model.section(Role.TRUST_BOUNDARIES)
    tags = (tag for tag in model.tags if section and tag.line in section.lines)
    if not any(tag.provenance.basis.is_confirmed for tag in tags):
        for name, row in exported.rows(vocabulary.BOUNDARIES):
            if said(row, "provenance") == DOCUMENTED:
                message = f"The boundary of `{name}` is documented in the export, but none is in the prose."
                yield Problem(row.place("provenance"), message, related=(section.place,) if section else ())
