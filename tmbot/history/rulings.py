"""A maintainer's rulings on past reports, and the file that keeps them.

A ruling carries a copy of the model's claims as they stood, so that later it can follow the ones that it
cites and tell which of the others are new. Rulings made on the same model share one copy.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.data import filled, parse_json, to_json
from tmbot.base.digest import fingerprint
from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.records import Record
from tmbot.model.claim import Claim, Provenance
from tmbot.model.vocabulary import Basis, Disposition, Role, Tier

VERSION = 1

_RULE_AGAIN = "Restore the file, or remove this ruling and run `tmbot history ratify` again."


class RulingKind(StrEnum):
    RATIFIED = "ratified"
    CONTESTED = "contested"  # the maintainers dispute the report
    ACCEPTED = "accepted"  # it was real then, and is out of scope today


@dataclass(frozen=True)
class StoredRuling:
    id: str
    standing: RulingKind = RulingKind.RATIFIED
    claims: tuple[Claim, ...] = ()  # those that back or close it; each is among `weighed_against`
    disposition: str = ""  # for a ruling that cites no claim
    reason: str = ""
    weighed_against: tuple[Claim, ...] = ()  # every claim that licensed a disposition at the time


def parse_rulings(text: str, path: str) -> tuple[StoredRuling, ...]:
    top = Record(parse_json(text, path))
    top.require_version("version", VERSION)
    top.refuse_unknown("version", "rulings", "models", "claims")
    stored = top.record("claims")
    claims = {key: _read_claim(stored.record(key), Place(path, n)) for n, key in enumerate(stored.fields, 1)}
    models = top.record("models")
    copies = {name: _look_up(models, name, models.texts(name), claims) for name in models.fields}
    rulings: dict[str, StoredRuling] = {}
    for record in top.records("rulings"):
        ruling = _read_ruling(record, claims, copies)
        if rulings.setdefault(ruling.id.casefold(), ruling) is not ruling:
            problem = f"a second ruling on `{ruling.id}`"
            raise InputError(problem, place=record.place("id"), remedy="Keep one of them.")
    return tuple(rulings.values())


def rulings_json(rulings: Iterable[StoredRuling]) -> str:
    keys: dict[Claim, str] = {}
    models: dict[str, list[str]] = {}
    entries = []
    for ruling in sorted(rulings, key=lambda ruling: ruling.id):
        keys |= {claim: _key(claim) for claim in ruling.weighed_against if claim not in keys}
        copy = [keys[claim] for claim in ruling.weighed_against]
        name = fingerprint(*copy)
        models[name] = copy
        entry = {
            "id": ruling.id,
            "standing": ruling.standing,
            "claims": [{"key": keys[claim], "title": claim.title} for claim in ruling.claims],
            "disposition": ruling.disposition,
            "reason": ruling.reason,
            "weighed_against": name,
        }
        entries.append(filled(entry))
    claims = {key: _claim_json(claim) for claim, key in keys.items()}
    return to_json({"version": VERSION, "rulings": entries, "models": models, "claims": claims})


def _read_ruling(
    record: Record, claims: Mapping[str, Claim], copies: Mapping[str, tuple[Claim, ...]]
) -> StoredRuling:
    record.refuse_unknown("id", "standing", "claims", "disposition", "reason", "weighed_against")
    name = record.text("weighed_against")
    if name not in copies:
        raise record.wrong("weighed_against", "a key of `models`", _RULE_AGAIN)
    cited = [entry.text("key") for entry in record.records("claims", shorthand="key")]
    ruling = StoredRuling(
        record.text("id"),
        record.choice("standing", RulingKind, RulingKind.RATIFIED),
        claims=_look_up(record, "claims", cited, claims),
        disposition=record.text("disposition", ""),
        reason=record.text("reason", ""),
        weighed_against=copies[name],
    )
    if not all(claim in ruling.weighed_against for claim in ruling.claims):
        raise record.wrong("claims", "claims of the model that it was weighed against", _RULE_AGAIN)
    if ruling.standing is RulingKind.RATIFIED and not (ruling.claims or ruling.disposition):
        problem = "this ruling has neither `claims` nor a `disposition`"
        raise InputError(problem, place=record.place(), remedy=_RULE_AGAIN)
    return ruling


def _look_up(
    record: Record, field: str, keys: Iterable[str], claims: Mapping[str, Claim]
) -> tuple[Claim, ...]:
    try:
        return tuple(claims[key] for key in keys)
    except KeyError as error:
        problem = f"there is no claim {error} in this file"
        raise InputError(problem, place=record.place(field), remedy=_RULE_AGAIN) from error


def _read_claim(record: Record, place: Place) -> Claim:
    """`place` only keeps the claims in order: line numbers would change the file with every edit."""
    fields = record.record("fields")
    return Claim(
        role=record.choice("role", Role) if "role" in record else None,
        text=record.text("text"),
        place=place,
        provenance=Provenance(record.choice("basis", Basis)) if "basis" in record else None,
        disposition=record.choice("disposition", Disposition),
        name=record.text("name", ""),
        section=record.text("section", ""),
        context=record.text("context", ""),
        tier=record.choice("tier", Tier) if "tier" in record else None,
        components=record.texts("components"),
        fields={name: fields.text(name, "") for name in fields.fields},
    )


def _claim_json(claim: Claim) -> dict[str, object]:
    return filled(
        {
            "disposition": claim.disposition,
            "role": claim.role,
            "section": claim.section,
            "context": claim.context,
            "name": claim.name,
            "text": claim.text,
            "basis": claim.provenance and claim.provenance.basis,
            "tier": claim.tier,
            "components": list(claim.components),
            "fields": dict(claim.fields),
        }
    )


def _key(claim: Claim) -> str:
    return fingerprint(json.dumps(_claim_json(claim)))
