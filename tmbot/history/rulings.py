"""A maintainer's rulings on past reports, and the file that keeps them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from tmbot.base.data import filled, parse_json, to_json
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import SOME_TEXT, TEXT, list_of, one_of
from tmbot.history.claim_copies import Copier, FileWithCopies
from tmbot.model.claim import Claim

VERSION = 1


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


class _Cited(Record):
    key = required(SOME_TEXT, about="A key of `claims`.")
    title = optional(TEXT, about="For whoever reads the file.")


class _Ruling(Record, closed=True):
    id = required(SOME_TEXT, about="The report's.")
    standing = optional(one_of(RulingKind), RulingKind.RATIFIED)
    claims = optional(list_of(nested(_Cited, "key"), lone=True), about="Those that back or close it.")
    disposition = optional(TEXT, about="For a ruling that cites no claim.")
    reason = optional(TEXT)
    weighed_against = required(SOME_TEXT, about="A key of `models`.")


class RulingsFile(FileWithCopies, closed=True):
    version = FormatVersion(VERSION)
    rulings = optional(list_of(nested(_Ruling)))

    remedy = "Restore the file, or remove this ruling and run `tmbot history ratify` again."


def parse_rulings(text: str, path: str) -> tuple[StoredRuling, ...]:
    file = RulingsFile(parse_json(text, path))
    rulings: dict[str, StoredRuling] = {}
    for record in file.rulings:
        if record.id.casefold() in rulings:
            record.refuse("id", f"a second ruling on `{record.id}`", "Keep one of them.")
        if record.standing is RulingKind.RATIFIED and not (record.claims or record.disposition):
            raise record.whole.fault("this ruling has neither `claims` nor a `disposition`", file.remedy)
        copy = record.at("weighed_against")
        claims = tuple(file.cited(cited.key, copy, record.at("claims")) for cited in record.claims)
        rulings[record.id.casefold()] = StoredRuling(
            record.id, record.standing, claims, record.disposition, record.reason, file.weighed_against(copy)
        )
    return tuple(rulings.values())


def rulings_json(rulings: Iterable[StoredRuling]) -> str:
    copier, entries = Copier(), []
    for ruling in sorted(rulings, key=lambda ruling: ruling.id):
        copy = copier.name(ruling.weighed_against)
        entry = {
            "id": ruling.id,
            "standing": ruling.standing,
            "claims": [{"key": copier.key(claim), "title": claim.title} for claim in ruling.claims],
            "disposition": ruling.disposition,
            "reason": ruling.reason,
            "weighed_against": copy,
        }
        entries.append(filled(entry))
    return to_json({"version": VERSION, "rulings": entries, **copier.as_json()})
