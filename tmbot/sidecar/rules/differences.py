"""Where a record and its claim in the prose give different values."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tmbot.base.text import shorten
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, Tier
from tmbot.sidecar import names, records
from tmbot.sidecar.fields import SidecarEntry
from tmbot.sidecar.links import closes_as, links_of
from tmbot.sidecar.names import roots
from tmbot.sidecar.prose_index import ProseIndex
from tmbot.sidecar.statement import Statement, symptoms_in
from tmbot.sidecar.vocabulary import (
    SYMPTOMS,
    ControlKind,
    DimensionStatus,
    EffectOnProperty,
    Scope,
    Support,
    is_obligation,
)

_UNCONDITIONAL = r"(?i)(always|any|anything|all|every|none|n/a|unconditional(ly)?)( \w+){0,2}\.?"
_UNIVERSALS = frozenset({"any", "anything", "anywhere", "all", "every", "everything", "*"})


class Difference(NamedTuple):
    key: str
    sidecar: str  # completes "The record …"
    prose: str
    closes_more: bool


def all_differences(model: ThreatModel) -> list[tuple[SidecarEntry, Statement, Difference]]:
    if not (links := links_of(model)):
        return []
    return [(*pair, one) for pair in links.linked for one in _differences(*pair, links.prose)]


def _differences(entry: SidecarEntry, statement: Statement, prose: ProseIndex) -> Iterator[Difference]:
    match entry:
        case records.Parameter():
            yield from _trust(entry, statement)
            yield from _duty(entry, statement)
            yield from _control(entry, statement)
            yield from _entry_point(entry, statement)
        case records.Component() | records.Adversary():
            yield from _scope(entry.scope, statement)
        case records.BuildFlag():
            yield from _support(entry, statement)
            yield from _effects(entry, statement, prose)
        case records.DimensionRow():
            yield from _status(entry.status, statement.status)
        case records.SideEffect() if entry.stance and statement.presence not in (None, entry.stance):
            yield Difference("stance", f"is {entry.stance}", str(statement.presence), closes_more=False)
        case records.ClaimedProperty():
            yield from _tier(entry.tier, statement.claim.tier)
            yield from _promise(entry, statement, prose)
        case records.DisclaimedProperty():
            yield from _tier(entry.tier, statement.claim.tier)
            yield from _reach(entry, statement, prose)
        case records.NonFinding():
            yield from _reach(entry, statement, prose)
            yield from _symptom(names.slug(entry.symptom), statement)
            yield from _discharge(entry, statement)
            yield from _pattern(entry.tool_pattern, statement)
    if isinstance(entry, records.ClaimedProperty | records.DisclaimedProperty | records.NonFinding):
        yield from _conditions(entry.conditions, statement)


def _reach(
    entry: records.DisclaimedProperty | records.NonFinding, statement: Statement, prose: ProseIndex
) -> Iterator[Difference]:
    for name in entry.components:
        if not prose.covers(statement, name):
            only = _listed(prose.components_of(statement))
            yield Difference("components", f"covers `{name}`", f"only {only}", closes_more=True)


def _conditions(own: str, statement: Statement) -> Iterator[Difference]:
    """They are paraphrased freely, so only those with no word in common are told apart."""
    stated = statement.conditions
    is_unbounded = bool(re.fullmatch(_UNCONDITIONAL, own))
    if not own or not stated or (is_unbounded and re.fullmatch(_UNCONDITIONAL, stated)):
        return
    if roots(own).isdisjoint(roots(stated) if is_unbounded else statement.all_words):
        said = f'has the condition "{shorten(own, 80)}"'
        closes_more = is_unbounded and statement.claim.closes
        yield Difference("conditions", said, f'"{shorten(stated, 80)}"', closes_more)


def _symptom(own: str, statement: Statement) -> Iterator[Difference]:
    """A symptom in words of its own may be the prose's by another name, so that is only a guess."""
    if own and statement.symptoms and own not in statement.symptoms:
        is_standard = own in SYMPTOMS
        if is_standard or roots(own).isdisjoint(statement.all_words):
            yield Difference("symptom", f"is for `{own}`", _listed(statement.symptoms), is_standard)


def _pattern(own: str, statement: Statement) -> Iterator[Difference]:
    """It is paraphrased freely, so only one that plainly says more, or mostly other things, is told apart."""
    stated = statement.cell("reported")
    words, stated_words = roots(own), roots(stated)
    is_cut_short = words < stated_words and 2 * len(words) <= len(stated_words)
    is_wider = is_cut_short or _adds_cases(own, statement)
    if own and (is_wider or 2 * len(words & statement.all_words) < len(words)):
        said = f'"{shorten(stated or statement.claim.text, 80)}"'
        yield Difference("tool_pattern", f'matches "{shorten(own, 80)}"', said, closes_more=is_wider)


def _adds_cases(pattern: str, statement: Statement) -> bool:
    """Whether it has an "any", a symptom or an alternative that the claim lacks."""
    stated = statement.claim.text
    universals = _UNIVERSALS.intersection(pattern.casefold().split()).difference(stated.casefold().split())
    symptoms = set(symptoms_in(pattern)).difference(symptoms_in(stated))
    alternatives = filter(None, map(roots, re.split(r";| or ", pattern)[1:]))
    return bool(universals or symptoms or any(map(statement.all_words.isdisjoint, alternatives)))


def _discharge(entry: records.NonFinding, statement: Statement) -> Iterator[Difference]:
    own, stated = entry.discharged_by, names.code_spans(statement.field("discharge"))
    if own and stated and set(map(roots, own)).isdisjoint(map(roots, stated)):
        yield Difference(
            "discharged_by", f"rests on {_listed(own)}", f"on {_listed(stated)}", closes_more=False
        )


def _promise(entry: records.ClaimedProperty, statement: Statement, prose: ProseIndex) -> Iterator[Difference]:
    """What a property leaves out is no longer backed, though nothing closes it either."""
    covered = set(map(roots, entry.components))
    uncovered = [one for one in prose.components_of(statement) if roots(one) not in covered]
    if covered and uncovered:
        yield Difference("components", f"leaves out {_listed(uncovered)}", "not", closes_more=False)
    symptoms = set(entry.violation_symptoms)
    unlisted = [one for one in statement.symptoms if one not in symptoms]
    if symptoms and unlisted and symptoms.issubset(SYMPTOMS):  # any other may be one of them, reworded
        yield Difference("violation_symptoms", f"leaves out {_listed(unlisted)}", "not", closes_more=False)


def _duty(entry: records.Parameter, statement: Statement) -> Iterator[Difference]:
    if is_obligation(entry.caller_must_enforce) and statement.duty and not is_obligation(statement.duty):
        yield Difference("caller_must_enforce", "is the caller's to check", "not", closes_more=False)


def _control(entry: records.Parameter, statement: Statement) -> Iterator[Difference]:
    """More is closed where the attacker controls less, or the caller is trusted with more."""
    own, stated = set(entry.control_kinds).intersection(ControlKind), set(statement.control_kinds)
    if own and stated and own != stated:
        closes_more = not (own >= stated if entry.attacker_controllable else own <= stated)
        yield Difference(
            "control_kinds",
            f"gives control of {_listed(sorted(own))}",
            f"of {_listed(sorted(stated))}",
            closes_more,
        )


def _entry_point(entry: records.Parameter, statement: Statement) -> Iterator[Difference]:
    stated = statement.claim.text
    is_wildcard = "*" in entry.entry_point and "*" not in stated
    if is_wildcard or not names.identifiers(entry.entry_point) <= names.identifiers(stated):
        said = f"to `{statement.owner}`"
        yield Difference(
            "name", f"belongs to `{entry.entry_point}`", said, closes_more=bool(closes_as(entry))
        )


def _effects(entry: records.BuildFlag, statement: Statement, prose: ProseIndex) -> Iterator[Difference]:
    """A property that either side does not name is preserved. Prose that names none is not compared."""
    stated = {
        found.name: effect for effect, name in statement.effects if (found := prose.claimed.named(name))
    }
    own = {
        found.name: one.effect
        for one in entry.affects_properties
        if one.effect and (found := prose.claimed.find(one.name))
    }
    if not stated or len(own) < len(entry.affects_properties):
        return  # an effect that is malformed, or on no known property, is reported as that
    mildest_first = list(EffectOnProperty)
    for name in stated | own:
        one, other = own.get(name, EffectOnProperty.PRESERVES), stated.get(name, EffectOnProperty.PRESERVES)
        if one is not other:
            closes_more = mildest_first.index(one) > mildest_first.index(other)
            yield Difference("affects_properties", f"{one} `{name}`", f"{other} it", closes_more)


def _trust(entry: records.Parameter, statement: Statement) -> Iterator[Difference]:
    key, stated = "attacker_controllable", statement.attacker_controllable
    if entry.attacker_controllable is False and stated is not False:
        yield Difference(key, "is trusted", "the attacker's" if stated else "not", closes_more=True)
    elif entry.attacker_controllable and stated is False:
        yield Difference(key, "is the attacker's", "trusted", closes_more=False)


def _scope(scope: Scope | None, statement: Statement) -> Iterator[Difference]:
    if scope and statement.scope and scope is not statement.scope:
        own, stated = ("out of", "in") if scope is Scope.OUT else ("in", "out of")
        # A name that only resembles an exclusion, as `parser` does `parser-tests`, contradicts nothing.
        if scope is Scope.OUT or statement.has_id or statement.claim.fields:
            yield Difference("scope", f"is {own} scope", f"{stated} scope", closes_more=scope is Scope.OUT)


def _support(entry: records.BuildFlag, statement: Statement) -> Iterator[Difference]:
    own, licensed = entry.maintainer_stance, statement.licenses(Disposition.NON_DEFAULT_BUILD)
    if closes_as(entry) and not licensed:
        yield Difference("maintainer_stance", f"is {own}", statement.support or "not", closes_more=True)
    elif own is Support.SUPPORTED and licensed:
        yield Difference("maintainer_stance", "is supported", statement.support or "not", closes_more=False)


def _status(own: DimensionStatus | None, stated: DimensionStatus | None) -> Iterator[Difference]:
    if own and stated and own is not stated:
        yield Difference("status", f"is {own}", stated, closes_more=own is DimensionStatus.DISCLAIMED)


def _tier(own: Tier | None, stated: Tier | None) -> Iterator[Difference]:
    if own and stated and own is not stated:
        yield Difference("tier", f"is {own}", stated, closes_more=own is Tier.CORRECTNESS_ONLY)


def _listed(ids: Iterable[str]) -> str:
    return ", ".join(f"`{one}`" for one in ids)
