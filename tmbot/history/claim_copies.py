"""The copy of a model's claims that a ruling or a reading carries.

By it they later follow the claims that they cite, and tell which of the others are new. Those that were made
on the same model share one copy.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

from tmbot.base.data import filled
from tmbot.base.digest import fingerprint
from tmbot.base.place import Place
from tmbot.base.records import Record, nested, optional, required
from tmbot.base.shapes import SOME_TEXT, TEXT, TEXTS, Value, mapping_of, one_of
from tmbot.model.claim import Claim, Provenance
from tmbot.model.vocabulary import Basis, Disposition, Role, Tier


class _CopiedClaim(Record):
    disposition = optional(one_of(Disposition), None)
    role = optional(one_of(Role), None)
    section = optional(TEXT)
    context = optional(TEXT)
    name = optional(TEXT)
    wording = required(SOME_TEXT, key="text")
    basis = optional(one_of(Basis), None)
    tier = optional(one_of(Tier), None)
    components = optional(TEXTS)
    details = optional(mapping_of(TEXT), key="fields")

    def claim(self, place: Place) -> Claim:
        return Claim(
            role=self.role,
            text=self.wording,
            place=place,
            provenance=Provenance(self.basis) if self.basis else None,
            disposition=self.disposition,
            name=self.name,
            section=self.section,
            context=self.context,
            tier=self.tier,
            components=self.components,
            fields=self.details,
        )


class FileWithCopies(Record):
    models = optional(mapping_of(TEXTS), about="Each version of the model, as the keys of its claims.")
    claims = optional(mapping_of(nested(_CopiedClaim)), about="The claims as they stood, by key.")

    remedy = ""  # for a key that leads nowhere

    def copy_named(self, name: Value) -> Mapping[str, Claim]:
        """That version's claims by key, in order. The same name gives the same object."""
        if str(name.raw) not in self._copies:
            raise name.wrong("a key of `models`", self.remedy)
        return self._copies[str(name.raw)]

    def weighed_against(self, name: Value) -> tuple[Claim, ...]:
        self.copy_named(name)
        return self._weighed[str(name.raw)]

    def cited(self, key: str, copy: Value, where: Value) -> Claim:
        if claim := self.copy_named(copy).get(key):
            return claim
        raise where.fault(f"there is no claim '{key}' in the model that it was weighed against", self.remedy)

    @cached_property
    def _copies(self) -> dict[str, dict[str, Claim]]:
        # A place only keeps the claims in order: line numbers would change the file with every edit.
        path = self.whole.data.path
        claims = {key: copied.claim(Place(path, n)) for n, (key, copied) in enumerate(self.claims.items(), 1)}
        for name, keys in self.models.items():
            if missing := [key for key in keys if key not in claims]:
                where = self.at("models").child(name, keys)
                raise where.fault(f"there is no claim '{missing[0]}' in this file", self.remedy)
        return {name: {key: claims[key] for key in keys} for name, keys in self.models.items()}

    @cached_property
    def _weighed(self) -> dict[str, tuple[Claim, ...]]:
        return {name: tuple(self._copies[name][key] for key in keys) for name, keys in self.models.items()}


class Copier:
    """Gathers the copies of one file as it is written."""

    def __init__(self) -> None:
        self._keys: dict[Claim, str] = {}
        self._models: dict[str, list[str]] = {}

    def name(self, claims: Iterable[Claim]) -> str:
        copy = list(map(self.key, claims))
        self._models[name := fingerprint(*copy)] = copy
        return name

    def key(self, claim: Claim) -> str:
        if claim not in self._keys:
            self._keys[claim] = fingerprint(json.dumps(_claim_json(claim)))
        return self._keys[claim]

    def as_json(self) -> dict[str, object]:
        claims = {key: _claim_json(claim) for claim, key in self._keys.items()}
        return {"models": self._models, "claims": claims}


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
