"""The records of what is promised, what is not, and what the promises rest on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tmbot.model.claim import Claim
from tmbot.model.tags import weakest
from tmbot.model.vocabulary import Disposition, Role
from tmbot.sidecar import names
from tmbot.sidecar.claims_by_id import ClaimsById
from tmbot.sidecar.deriving.writer import Fields, Writer
from tmbot.sidecar.statement import Statement, answer, opening_choice
from tmbot.sidecar.vocabulary import DimensionStatus, PropertyKind, Scope
from tmbot.text.sentences import sentences

_NO_DEPENDENCIES = re.compile(r"\b(no|zero)[ -](runtime |third-party |external )*dependenc", re.IGNORECASE)
_NO_FLAGS = re.compile(r"\bno security[ -]relevant (build )?(flag|option)s?\b", re.IGNORECASE)
_KIND = re.compile(r"\bKind: ([^.]{1,40})")


def dependencies(writer: Writer) -> Fields:
    prose = writer.prose
    listed = [
        one for one in prose.dependencies if one.claim.closes and prose.is_entry(one.claim) and one.claim.name
    ]
    denials = _denials(prose.dependencies, _NO_DEPENDENCIES)
    zero = False if listed else bool(denials) or None
    policy = _policy(
        writer, Role.DEPENDENCIES, listed or denials, "dependency_policy", zero_runtime_dependencies=zero
    )
    return {"dependency_policy": policy, "dependencies": [_dependency(writer, one) for one in listed]}


def _denials(statements: Iterable[Statement], denial: re.Pattern[str]) -> list[Statement]:
    """Text that says "none" and goes on may name one after all, and is left for a person to read."""
    return [
        one for one in statements if denial.search(one.claim.text) and len(sentences(one.claim.text)) == 1
    ]


def _dependency(writer: Writer, one: Statement) -> Fields:
    return writer.record(
        "dependencies",
        one,
        name=one.name,
        relied_on_for=names.plain(one.field("relied", "trusted for") or one.claim.text),
        relied_on_properties=[],
        caller_obligations_acknowledged=[],
        adversary_capabilities_forwarded=[],
        outputs_consumed=[],
        covered_here=False,  # its claim sends the dependency's faults to the dependency
        violation_disposition=Disposition.DEPENDENCY_CONTRACT,
    )


def build(writer: Writer) -> Fields:
    listed = [one for one in writer.prose.flags if writer.prose.is_entry(one.claim)]
    flags = [_flag(writer, one) for one in listed]
    relevant = [one for one, flag in zip(listed, flags, strict=True) if flag.get("security_relevant")]
    denials = _denials(writer.prose.flags, _NO_FLAGS)
    present = bool(relevant) if relevant or denials else None
    policy = _policy(
        writer,
        Role.BUILD_VARIANTS,
        relevant or denials,
        "build_policy",
        security_relevant_flags_present=present,
    )
    return {"build_policy": policy, "build_flags": flags}


def _flag(writer: Writer, one: Statement) -> Fields:
    effects = [
        {"property_id": target.name, "effect": effect.value}
        for effect, name in one.effects
        if (target := writer.prose.claimed.named(name))
    ]
    return writer.record(
        "build_flags",
        one,
        name=one.name,
        default=names.plain(one.field("default", unless="effect")),
        security_relevant=bool(effects) or None,
        maintainer_stance=one.support,
        affects_properties=effects or None,
    )


def _policy(
    writer: Writer, role: Role, grounds: Sequence[Statement], key: str, **said: bool | None
) -> Fields:
    section = writer.model.section(role)
    tags = [one.claim.provenance for one in grounds]
    provenance, unsaid = writer.provenance(weakest(filter(None, tags)) if all(tags) else None)
    place = writer.model.place(section.place.line if section else 1)
    return writer.stated(place, key, "", *unsaid, **said, provenance=provenance)


def claimed(writer: Writer) -> Iterator[Fields]:
    relying = _components_relying(writer, DimensionStatus.CLAIMED)
    for one in writer.prose.claimed:
        # Those that rely on a property may be only some of those that it protects.
        opening = names.code_spans(one.claim.text.partition(". ")[0])
        own = [writer.homes[span] for span in opening if span in writer.homes]
        yield writer.record(
            "properties_claimed",
            one,
            id=one.name,
            kind=_kind(one),
            components=writer.components(one) or (sorted({*own, *relying[one]}) if own else None),
            tier=one.claim.tier,
            conditions=one.conditions,
            violation_symptoms=_symptoms(one) or None,
        )


def disclaimed(writer: Writer) -> Iterator[Fields]:
    relying = _components_relying(writer, DimensionStatus.DISCLAIMED)
    for one in writer.prose.disclaimed:
        yield writer.record(
            "properties_disclaimed",
            one,
            id=one.name,
            components=writer.components(one) or sorted(relying[one]) or None,
            conditions=one.conditions,
            tier=one.claim.tier,
            false_friend=_is_false_friend(one),
        )


def responsibilities(writer: Writer) -> Iterator[Fields]:
    for one in writer.prose.responsibilities:
        yield writer.record(
            "downstream_responsibilities",
            one,
            id=one.name,
            component=writer.component(one),
            statement=names.plain(one.field("statement", "responsib*", "to do", "must") or one.claim.text),
            enforces=_properties(writer, one.field("enforce*") or one.claim.text),
        )


def misuses(writer: Writer) -> Iterator[Fields]:
    for one in writer.prose.misuses:
        yield writer.record(
            "known_misuses",
            one,
            id=one.name,
            components=writer.components(one),
            pattern=names.plain(one.field("pattern", "misuse") or one.claim.text),
            safer_alternative=names.plain(one.field("safer", "instead")),
        )


def non_findings(writer: Writer) -> Iterator[Fields]:
    for one in writer.prose.non_findings:
        yield writer.record(
            "known_non_findings",
            one,
            id=one.name,
            components=writer.components(one),
            symptom=next(iter(_symptoms(one)), None),
            tool_pattern=names.plain(one.field("reported") or one.claim.text),
            conditions=one.conditions,
            discharged_by=_properties(writer, one.field("discharge")) or None,
        )


def _kind(claimed: Statement) -> PropertyKind | None:
    """The one that is stated, or that opens the property's title."""
    stated = _KIND.search(claimed.claim.text)
    if said := stated[1] if stated else claimed.field("kind"):
        return opening_choice(said, PropertyKind)
    return next((kind for kind in PropertyKind if f"{claimed.name}-".startswith(f"{kind}-")), None)


def _components_relying(writer: Writer, status: DimensionStatus) -> dict[Statement | None, set[str]]:
    """For each property or each disclaimer, the components whose matrix rows or non-findings lead to it."""
    shelf = writer.prose.claimed if status is DimensionStatus.CLAIMED else writer.prose.disclaimed
    relying: dict[Statement | None, set[str]] = defaultdict(set)
    for row in writer.prose.dimensions:
        component = writer.prose.components.named(row.owner)
        if row.status is status and component and component.scope is Scope.IN:
            relying[shelf.find(row.route)].add(component.name)
    for entry in writer.prose.non_findings:
        for name in _properties(writer, entry.field("discharge")):
            relying[shelf.named(name)].update(writer.components(entry) or ())
    return relying


def _is_false_friend(disclaimer: Statement) -> bool | None:
    said = answer(disclaimer.field("false friend"))
    return _is_under_false_friends(disclaimer.claim) or None if said is None else said


def _is_under_false_friends(claim: Claim) -> bool:
    return bool(re.search("false.friend", f"{claim.context} {claim.name}", re.IGNORECASE))


def _symptoms(statement: Statement) -> tuple[str, ...]:
    """The standard ones, or else the first words of what the prose says."""
    own_words = names.slug(names.head(statement.field("symptom", "violation")))
    return statement.symptoms or tuple(filter(None, [own_words]))


def _properties(writer: Writer, text: str) -> list[str]:
    """The properties and disclaimers that the text names by id."""
    prose = writer.prose
    ids = names.code_spans(text) or map(str.strip, text.split(","))
    found = (
        prose.disclaimed.named(name) or prose.claimed.named(name) or _respelt(prose.claimed, name)
        for name in ids
    )
    return list(dict.fromkeys(one.name for one in found if one))


def _respelt(shelf: ClaimsById, name: str) -> Statement | None:
    """The entry whose title has exactly the words of the id."""
    found = shelf.find(name)
    return found if found and found.name_words == names.words(name) else None
