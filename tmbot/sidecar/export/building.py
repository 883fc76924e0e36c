"""From a model and its sidecar to the export's JSON. What neither says is left empty."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tmbot.base.data import filled
from tmbot.base.text import squeeze
from tmbot.model.claim import Claim, Provenance
from tmbot.model.document import BlockKind
from tmbot.model.fields import field
from tmbot.model.tags import without_tags
from tmbot.model.threat_model import Question, ThreatModel
from tmbot.model.vocabulary import Basis, Role
from tmbot.sidecar.export import vocabulary
from tmbot.sidecar.export.stamp import Stamp
from tmbot.sidecar.export.vocabulary import DOCUMENTED, FIELDS, INFERRED, ExportedList
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.links import Links
from tmbot.sidecar.names import identifiers
from tmbot.sidecar.records import Component, Misuse, NonFinding
from tmbot.sidecar.vocabulary import Presence, Scope, Support
from tmbot.text.sentences import sentences
from tmbot.text.words import NEGATIONS, words

Json = dict[str, Any]

_DENIALS = NEGATIONS - {"cannot", "without"} | {Presence.ABSENT}  # those two also state what is assumed
_SHORTEST_DESCRIPTION = 40
_SAME_MISUSE = 0.5  # the share of a pattern's words that its entry in the prose has


def build_export(links: Links, stamp: Stamp) -> Json:
    """The same input gives the same value."""
    model, sidecar = links.model, links.sidecar
    everyone = sidecar.adversaries
    goals = (goal for adversary in everyone if adversary.scope is Scope.IN for goal in adversary.goals)
    return {
        "spec_version": vocabulary.SPEC_VERSION,
        "repository": stamp.repository,
        "commit": stamp.commit,
        "date": stamp.date,
        "scope_subpath": stamp.scope_subpath or None,
        "description": _description(model),
        **filled({"confidence": sidecar.confidence and vocabulary.two_counts(sidecar.confidence)}),
        **_lists(
            links, vocabulary.COMPONENTS, vocabulary.EXCLUSIONS, vocabulary.BOUNDARIES, vocabulary.OPERANDS
        ),
        "environment": _environment(links),
        **_lists(links, vocabulary.VARIANTS),
        "adversaries": {
            "in_scope": [one.name for one in everyone if one.scope is not Scope.OUT],
            "out_of_scope": [one.name for one in everyone if one.scope is Scope.OUT],
            **_provenance(links, *everyone),
        },
        **_lists(links, vocabulary.PROPERTIES, vocabulary.DISCLAIMERS),
        "attack_classes": list(dict.fromkeys(goals)),
        "downstream_responsibilities": [duty.statement for duty in sidecar.downstream_responsibilities],
        **_lists(links, vocabulary.MISUSES, vocabulary.NON_FINDINGS),
        "dispositions": list(vocabulary.DISPOSITIONS),
        "open_questions": [_question(model, one) for one in model.questions if not one.answered],
        **filled({"scan_config": stamp.scan_config}),
    }


def unfilled(value: object, path: str = "") -> Iterator[str]:
    """The fields of an export that the model gave no text for."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from unfilled(item, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from unfilled(item, f"{path}[{index}]")
    elif value == "":
        yield path


def has_word(text: str, word: str) -> bool:
    """A hyphen is part of a word, so `core` is not in `core-inflate`."""
    return bool(word and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text, re.IGNORECASE))


def cell(links: Links, listing: ExportedList[Any], entry: SidecarEntry, column: str) -> Any:
    for attribute, source in entry.table.items():
        if source.export == column:
            value = getattr(entry, attribute)
            return _RESPELT[column](value) if column in _RESPELT else value
    return entry.name if column == listing.naming[-1] else _WORKED_OUT[column](links, entry)


def _lists(links: Links, *listings: ExportedList[Any]) -> Json:
    lists: Json = {}
    for listing in listings:
        rows = [_row(links, listing, entry) for entry in listing.records(links.sidecar)]
        is_excused = listing.if_empty and not rows
        lists[listing.key] = {"not_applicable": True, "reason": listing.if_empty} if is_excused else rows
    return lists


def _row(links: Links, listing: ExportedList[Any], entry: SidecarEntry) -> Json:
    row = {column: cell(links, listing, entry, column) for column in (*listing.naming, *listing.columns)}
    row |= filled({column: cell(links, listing, entry, column) for column in listing.optional})
    if (
        listing is vocabulary.BOUNDARIES
    ):  # no record says that the sentence chosen here is the component's boundary
        return row | {"provenance": INFERRED}
    return row if isinstance(entry, Misuse | NonFinding) else row | _provenance(links, entry)


def _provenance(links: Links, *entries: SidecarEntry, also: Iterable[Provenance] = ()) -> Json:
    """The weakest of the records, and of the prose that they stand on."""
    claims = (statement.claim for statement in map(links.statements.get, entries) if statement)
    tagged = filter(None, (claim.provenance for claim in claims))
    found = [*(entry.provenance for entry in entries), *tagged, *also]
    weakest = min(filter(None, found), key=lambda one: one.basis.strength, default=None)
    if not weakest or not all(found):
        return {"provenance": INFERRED}
    kind = DOCUMENTED if weakest.basis.is_confirmed else INFERRED
    return {"provenance": kind, **filled({"source": weakest.detail and _source(weakest)})}


def _source(provenance: Provenance) -> str:
    if provenance.basis is Basis.MAINTAINER:
        return f"maintainer ruling, {provenance.detail}"
    return provenance.detail if provenance.basis.is_confirmed else f"open question {provenance.detail}"


def _description(model: ThreatModel) -> str:
    scope = model.section(Role.SCOPE)
    paragraphs = (block for block in (scope.blocks if scope else ()) if block.kind is BlockKind.PARAGRAPH)
    texts = (squeeze(without_tags(block.text)) for block in paragraphs)
    return next((text for text in texts if len(text) >= _SHORTEST_DESCRIPTION), "")


def _environment(links: Links) -> Json:
    """What the code assumes of its host, and what it does not do to it."""
    claims = links.model.claims_of(Role.ENVIRONMENT)
    statements = list(_statements(claims))
    denials = dict.fromkeys(text for text in statements if _DENIALS.intersection(words(text)))
    tagged = [claim.provenance for claim in claims if claim.provenance]
    return {
        "assumes": [text for text in statements if text not in denials],
        "does_not": list(denials),
        **_provenance(links, *links.sidecar.host_side_effects, *links.sidecar.adversaries, also=tagged),
    }


def _question(model: ThreatModel, question: Question) -> Json:
    """Its field is the one that the answer will change: where it says that it lands, or is waited for."""
    stated = (role for number in question.lands_in for role in FIELDS if role.spec_number == number)
    waiting = (one.role for one in model.claims if one.provenance and question.id in one.provenance.questions)
    return {
        "claim": f"{question.id}: {question.text}",
        "field": next((FIELDS[role] for roles in (stated, waiting) for role in roles if role in FIELDS), ""),
        **filled({"proposed": question.proposed_answer}),
    }


def _entry_points(links: Links, component: Component) -> list[str]:
    return [entry.name for entry in links.sidecar.entry_points if entry.component == component.name]


def _touches(links: Links, component: Component) -> list[str]:
    there = {Presence.PRESENT, Presence.CONDITIONAL}
    return [
        one for one in vocabulary.TOUCHES if there & vocabulary.stances(links.sidecar, component.name, one)
    ]


def _boundary(links: Links, component: Component) -> str:
    """The row or sentence that names a component or one of its entry points. A lone entry is everyone's."""
    claims = links.model.claims_of(Role.TRUST_BOUNDARIES)
    statements = list(_statements(claims))
    shared = statements[0] if statements and len(claims) == 1 else ""
    names = [component.name, *_entry_points(links, component)]
    return next((text for name in names for text in statements if has_word(text, name)), shared)


def _why_unsafe(links: Links, misuse: Misuse) -> str:
    wanted = identifiers(misuse.pattern)

    def share(claim: Claim) -> float:
        missing = len(wanted - identifiers(claim.text)) / max(len(wanted), 1)
        return (2 if has_word(claim.text, misuse.name) else 1) - missing

    best = max(links.model.claims_of(Role.MISUSE), key=share, default=None)
    if not best or share(best) < _SAME_MISUSE:
        return ""
    return field(best.fields, "why, unsafe, consequence") or _sentence(best)


def _why_safe(_: Links, entry: NonFinding) -> str:
    scope = f"In {', '.join(entry.components)}, {entry.symptom}"
    return f"{scope} is no finding under these conditions: {entry.conditions}"


def _cites(links: Links, entry: NonFinding) -> str:
    pointers = {
        one.name: f"{listing.key}[{index}]"
        for listing in (vocabulary.PROPERTIES, vocabulary.DISCLAIMERS)
        for index, one in enumerate(listing.records(links.sidecar))
    }
    return next((pointers[name] for name in entry.discharged_by if name in pointers), "")


def _statements(claims: Iterable[Claim]) -> Iterator[str]:
    for claim in claims:
        yield from [_sentence(claim)] if " | " in claim.text else sentences(claim.text)


def _sentence(claim: Claim) -> str:
    return claim.text.strip(" |").replace(" | ", "; ")


# By column: the export's words for the value of a field, and the values that no field has.
_RESPELT: dict[str, Callable[[Any], object]] = {
    "attacker_controllable": lambda is_so: "no" if is_so is False else "yes",
    "discouraged": lambda stance: stance in (Support.DISCOURAGED, Support.UNSUPPORTED),
    "effect": lambda effects: "; ".join(f"{one.effect or 'affects'} {one.name}" for one in effects),
    "false_friend": bool,
    "severity_tier": lambda tier: vocabulary.TIERS.get(tier, ""),
    "violation_symptom": ", ".join,
}
_WORKED_OUT: dict[str, Callable[[Links, Any], object]] = {
    "boundary": _boundary,
    "cites": _cites,
    "component": lambda _, operand: operand.parent.component,
    "entry_point": lambda _, operand: operand.entry_point,
    "entry_points": _entry_points,
    "in_scope": lambda *_: True,
    "touches": _touches,
    "why_safe": _why_safe,
    "why_unsafe": _why_unsafe,
}
