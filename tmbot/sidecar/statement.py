"""One claim of the prose, in the sidecar's terms. What the prose does not say is None or empty."""

import re
from functools import cached_property

from tmbot.base.shapes import Choice, as_choice
from tmbot.base.text import fold
from tmbot.model.claim import Claim
from tmbot.model.fields import field, scope_field
from tmbot.model.vocabulary import Disposition
from tmbot.sidecar import names
from tmbot.sidecar.fields import is_known
from tmbot.sidecar.names import roots
from tmbot.sidecar.vocabulary import (
    EXTENSION_PREFIX,
    SYMPTOMS,
    ControlKind,
    Dimension,
    DimensionStatus,
    EffectOnProperty,
    Presence,
    PropertyKind,
    Scope,
    Support,
    Taint,
)

_ANSWER = re.compile(r"\W*(?:(yes|in|true|untrusted)|no|out|false|trusted)\b", re.IGNORECASE)
_STANCES = {
    Support.DEV_ONLY: r"\b(dev|development|debug|test|testing)[ -]only",
    Support.UNSUPPORTED: r"\bunsupported|\b(not|never|longer) (an? )?supported",
    Support.DISCOURAGED: r"\bdiscouraged|\bnot (recommended|for production)",
    Support.SUPPORTED: r"\bsupported",
}


def field_of(claim: Claim, *labels: str, unless: str = "") -> str:
    """Empty if the claim has no such field, or only a dash in it."""
    value = field(claim.fields, *labels, unless=unless) or ""
    return value if any(map(str.isalnum, value)) else ""


def answer(text: str) -> bool | None:
    """The yes or no that opens a cell."""
    said = _ANSWER.match(text)
    return bool(said[1]) if said else None


def opening_choice(text: str, choices: type[Choice]) -> Choice | None:
    """The member that the text opens with, before any remark."""
    return as_choice(re.split(r"[,;:.(—]", text, maxsplit=1)[0], choices)


def symptoms_in(text: str) -> tuple[str, ...]:
    """The standard symptoms that it names."""
    said = re.sub(r"out.of.bounds", "oob", text.casefold())
    said = re.sub(r"oob.(?:read|write)s?(?: ?/ ?| or | and )(?:read|write)s?", "oob read oob write", said)
    spelt = "-".join(["", *re.findall(r"[a-z]+", said), ""])
    return tuple(symptom for symptom in SYMPTOMS if f"-{symptom}-" in spelt)


class Statement:
    def __init__(self, claim: Claim, name: str, has_id: bool = False, owner: str = "") -> None:
        self.claim: Claim = claim
        self.name = name  # the id of its record; unique among its kind and owner
        self.has_id = has_id  # the prose gives the name, which was not made from its words
        self.owner: str = owner  # an operand's entry point, or the component of a matrix row

    @property
    def text(self) -> str:
        return names.plain(self.claim.text)

    def cell(self, *labels: str, unless: str = "") -> str:
        """A field without its markup."""
        return names.plain(self.field(*labels, unless=unless))

    def field(self, *labels: str, unless: str = "") -> str:
        return field_of(self.claim, *labels, unless=unless)

    def has_field(self, label: str) -> bool:
        return field(self.claim.fields, label) is not None

    def licenses(self, disposition: Disposition) -> bool:
        return self.claim.disposition is disposition

    @cached_property
    def words(self) -> frozenset[str]:
        """What it can be found by: its id if it has a telling one, or else all that it says."""
        return (self.has_id and self.name_words) or self.all_words

    @cached_property
    def all_words(self) -> frozenset[str]:
        return roots(f"{self.name} {self.claim.text}")

    @cached_property
    def name_words(self) -> frozenset[str]:
        return roots(self.name)

    @property
    def scope(self) -> Scope | None:
        """Of a component or an adversary."""
        said = answer(scope_field(self.claim.fields) or self.field("scope, in model"))
        if said is not None:
            return Scope.IN if said else Scope.OUT
        return Scope.OUT if self.claim.closes else None

    @property
    def attacker_controllable(self) -> bool | None:
        return False if self.licenses(Disposition.TRUSTED_INPUT) else answer(self.field("attacker"))

    @property
    def control_kinds(self) -> tuple[ControlKind, ...]:
        """The standard ones, of an operand."""
        kinds = (as_choice(kind, ControlKind) for kind in re.split("[,;]", self.field("control kind")))
        return tuple(filter(None, kinds))

    @property
    def effects(self) -> list[tuple[EffectOnProperty, str]]:
        """What a build flag does to each property that it names, as in "voids `memory-safety`"."""
        found = re.findall(rf"(?ai)\b({'|'.join(EffectOnProperty)}) `([^`]+)`", self.claim.text)
        return [(EffectOnProperty(effect.lower()), name) for effect, name in found]

    @property
    def support(self) -> Support | None:
        """Of a build flag. A stance that would close counts only where the claim licenses that."""
        said = self.field("stance", "support") or self.claim.text
        stated = next(
            (stance for stance, pattern in _STANCES.items() if re.search(pattern, said, re.IGNORECASE)), None
        )
        return (
            stated if (stated is Support.SUPPORTED) != self.licenses(Disposition.NON_DEFAULT_BUILD) else None
        )

    @property
    def status(self) -> DimensionStatus | None:
        """Of a matrix row."""
        said = names.head(self.field("status"))
        return DimensionStatus.NOT_APPLICABLE if fold(said) == "na" else as_choice(said, DimensionStatus)

    @property
    def dimension(self) -> str:
        """Of a matrix row. One that the format lacks is written as an extension."""
        return self.name if is_known(self.name, Dimension) else EXTENSION_PREFIX + names.slug(self.name)

    @property
    def route(self) -> str:
        """The id that a matrix row leads to."""
        found = re.search(r"(?<![\w§.-])[a-z][\w-]+", self.field("route"))
        return found[0] if found else ""

    @property
    def conditions(self) -> str:
        return self.cell("condition", "boundary")

    @property
    def duty(self) -> str:
        """What the caller must enforce of an operand."""
        return self.cell("enforce*", "must")

    @property
    def presence(self) -> Presence | None:
        """Of a side effect."""
        return as_choice(names.head(self.field("stance")), Presence)

    @property
    def taint(self) -> Taint | None:
        """Of an output."""
        said = self.field("taint")
        as_untrusted = re.search(r"as untrusted as|same as (the )?input", said, re.IGNORECASE)
        return Taint.SAME_AS_INPUT if as_untrusted else opening_choice(said, Taint)

    @property
    def symptoms(self) -> tuple[str, ...]:
        return symptoms_in(self.field("symptom", "violation"))

    @property
    def named_symptoms(self) -> tuple[str, ...]:
        """The standard ones, or else the first words of what the prose says."""
        own_words = names.slug(names.head(self.field("symptom", "violation")))
        return self.symptoms or tuple(filter(None, [own_words]))

    @property
    def kind(self) -> str | None:
        """Of a property: the one that is stated, or that opens its title."""
        stated = re.search(r"\bKind: ([^.]{1,40})", self.claim.text)
        if said := stated[1] if stated else self.field("kind"):
            own = re.fullmatch(rf"{EXTENSION_PREFIX}[\w-]+", names.plain(said))
            return own[0] if own else opening_choice(said, PropertyKind)
        return next((kind for kind in PropertyKind if f"{self.name}-".startswith(f"{kind}-")), None)

    @property
    def is_false_friend(self) -> bool | None:
        stated = self.field("false friend") or self.claim.text.partition("False friend: ")[2]
        if (said := answer(stated)) is not None:
            return said
        return bool(re.search("(?i)false.friend", f"{self.claim.context} {self.claim.name}")) or None

    def phrases(self, *labels: str, unless: str = "") -> tuple[str, ...]:
        """The ids of a list such as "Reads files (`read-files`); opens sockets"."""
        cell = self.field(*labels, unless=unless)
        if re.match(r"[—–-]|(none|n/a)\b", cell, re.IGNORECASE):
            return ()
        found = []
        for part in cell.split(";" if ";" in cell or "`" in cell else ","):
            phrase = part.strip().removeprefix("and ")
            own = re.search(r"\(`([\w-]+)`\)$", phrase)
            found.append(own[1] if own else names.written_id(phrase) or names.slug(phrase))
        return tuple(dict.fromkeys(filter(None, found)))

    @property
    def capabilities(self) -> tuple[str, ...]:
        return self.phrases("capability", unless="exclu*")

    @property
    def excluded(self) -> list[str]:
        """The capabilities that an adversary lacks."""
        return [name for name in self.phrases("exclu*") if name not in self.capabilities]
