"""Deriving a v2 sidecar from the prose. What the prose does not say is left out and listed, never made up."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tmbot.base.digest import sha256_hex
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Basis, Disposition, Role
from tmbot.sidecar import names
from tmbot.sidecar.deriving import contract, surface
from tmbot.sidecar.deriving.writer import Fields, Omission, Writer
from tmbot.sidecar.deriving.yaml_text import to_yaml
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.vocabulary import RECORD_LIST_KEYS, SCHEMA, SOURCE_ROLES, TALLY_ORDER

__all__ = ["Derivation", "Omission", "derive_sidecar"]

_TITLE_WORDS = re.compile(r"\b(the |security )?threat[ -]model( for| of)?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Derivation:
    text: str  # the YAML
    records: int
    omissions: tuple[Omission, ...]  # in the order of the prose


def derive_sidecar(model: ThreatModel) -> Derivation:
    writer = Writer(model, ProseIndex(model))
    lists = {
        "components": list(surface.components(writer)),
        "host_side_effects": list(surface.side_effects(writer)),
        "entry_points": list(surface.entry_points(writer)),
        "contract_dimensions": list(surface.dimensions(writer)),
        "outputs": list(surface.outputs(writer)),
        "adversaries": list(surface.adversaries(writer)),
        **contract.dependencies(writer),
        **contract.build(writer),
        "properties_claimed": list(contract.claimed(writer)),
        "properties_disclaimed": list(contract.disclaimed(writer)),
        "downstream_responsibilities": list(contract.responsibilities(writer)),
        "known_misuses": list(contract.misuses(writer)),
        "known_non_findings": list(contract.non_findings(writer)),
    }
    fixed = {key: [one.value for one in Disposition] for key in ("dispositions", "disposition_precedence")}
    text = to_yaml(_header(model, writer) | lists | fixed)
    omissions = sorted((*writer.omissions, *_empty_lists(model, lists), *_unrecorded(model, writer)))
    return Derivation(text, sum(len(lists[key]) for key in RECORD_LIST_KEYS), tuple(omissions))


def _header(model: ThreatModel, writer: Writer) -> Fields:
    file_name = posixpath.basename(model.path)
    project = _project(model)
    if tally := model.tally if model.tally and not model.tally.approximate else None:
        counts = Counter({basis: getattr(tally, basis) for basis in Basis})
    else:
        counts = Counter(tag.provenance.basis for tag in model.tags)
    if not project:
        writer.omit(model.place(), "header", "", "project")
    return writer.stated(
        model.place(),
        "header",
        "",
        schema=SCHEMA,
        project=project or posixpath.splitext(file_name)[0],
        prose_version=f"{file_name}@sha256:{sha256_hex(model.raw)}",
        model_status=model.status,
        triage_policy=model.policy,
        confidence={basis.value: counts[basis] for basis in TALLY_ORDER},
    )


def _project(model: ThreatModel) -> str:
    """The title, without the words that say what kind of document it is."""
    parts = re.split(r"[:(—–]| - ", _TITLE_WORDS.sub(":", names.plain(model.title)))
    return next(filter(None, map(str.strip, parts)), "")


def _empty_lists(model: ThreatModel, lists: Fields) -> Iterator[Omission]:
    for key, role in SOURCE_ROLES.items():
        section = model.section(role)
        if not lists[key] and not (section and section.not_applicable):
            yield Omission(model.place(section.place.line if section else 1), key, "", ("records",))


def _unrecorded(model: ThreatModel, writer: Writer) -> Iterator[Omission]:
    """Claims that close reports, but not in a form that a record can hold."""
    for claim in model.claims:
        summed_up = (
            claim.role in (Role.SCOPE, Role.OUT_OF_SCOPE)
            and claim.disposition is Disposition.UNSUPPORTED_COMPONENT
        )
        if claim.closes and claim.place not in writer.recorded and not summed_up:
            yield Omission(claim.place, "closing_claims", claim.title, ("records",))
