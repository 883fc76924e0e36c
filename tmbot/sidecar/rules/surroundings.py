"""Rules about the records of what surrounds the code: adversaries, dependencies and build flags."""

from collections.abc import Iterator

from tmbot.model.rule import ALWAYS_ERROR, Problem, rule
from tmbot.model.vocabulary import Disposition
from tmbot.sidecar.records import Declaration, Dependency
from tmbot.sidecar.rules.fields import FLAG, NAME, RECORDS, TEXT, WORDS, Shape, one_of
from tmbot.sidecar.rules.pair import Pair, repeats
from tmbot.sidecar.vocabulary import PropertyKind, Scope, Support, TaintHandling

_DEPENDENCY_CONTRACT = Shape(
    f"`{Disposition.DEPENDENCY_CONTRACT}`",
    lambda node: node.choice(Disposition) is Disposition.DEPENDENCY_CONTRACT,
)


@rule(
    "SC.adversaries",
    ALWAYS_ERROR,
    summary="Each adversary has a scope, and lists its capabilities, its limits and its goals.",
    why="A report is closed when it needs a capability that no in-scope adversary has.",
    remedy="Complete the record. Write `[]` for a list with nothing in it.",
)
def adversaries(pair: Pair) -> Iterator[Problem]:
    yield from repeats(pair.sidecar.adversaries)
    for entry in pair.sidecar.adversaries:
        yield from pair.record(
            entry,
            name=NAME,
            scope=one_of(Scope),
            capabilities=WORDS,
            excluded_capabilities=WORDS,
            goals=WORDS,
        )
        for name in sorted(set(entry.capabilities) & set(entry.excluded_capabilities)):
            message = f"The {entry} both has and lacks `{name}`."
            yield Problem(entry.node["excluded_capabilities"].place, message, remedy="Keep it in one list.")


@rule(
    "SC.policy-provenance",
    ALWAYS_ERROR,
    summary="`dependency_policy` and `build_policy` each give their answer and its provenance.",
    why="That there are no dependencies, or no flags that matter, is a claim like any other.",
    remedy="Give the policy its true or false, and a `provenance`.",
)
def policy_provenance(pair: Pair) -> Iterator[Problem]:
    dependencies, build = pair.sidecar.dependency_policy, pair.sidecar.build_policy
    if dependencies.node.is_mapping:
        yield from pair.record(dependencies, zero_runtime_dependencies=FLAG)
    if build.node.is_mapping:
        yield from pair.record(build, security_relevant_flags_present=FLAG)


@rule(
    "SC.dependencies",
    ALWAYS_ERROR,
    summary="Each dependency says what it is relied on for, and the list agrees with `dependency_policy`.",
    why="A report is sent to a dependency only for a promise that the model relies on.",
    remedy="Complete the record. Write `[]` for a list with nothing in it.",
)
def dependencies(pair: Pair) -> Iterator[Problem]:
    sidecar = pair.sidecar
    held = {name for one in sidecar.adversaries if one.scope is not Scope.OUT for name in one.capabilities}
    yield from repeats(sidecar.dependencies)
    for entry in sidecar.dependencies:
        yield from pair.record(
            entry,
            name=NAME,
            relied_on_for=TEXT,
            relied_on_properties=WORDS,
            caller_obligations_acknowledged=WORDS,
            adversary_capabilities_forwarded=WORDS,
            outputs_consumed=RECORDS,
            covered_here=FLAG,
            violation_disposition=_DEPENDENCY_CONTRACT,
        )
        yield from _consumed_outputs(pair, entry)
        for name in entry.adversary_capabilities_forwarded:
            if sidecar.adversaries and name not in held:
                message = f"The {entry} is forwarded `{name}`, which no in-scope adversary has."
                place = entry.node["adversary_capabilities_forwarded"].place
                yield Problem(place, message, remedy="Name a capability from `adversaries`.")
    if pair.has("dependencies"):
        found = (
            "no dependency is listed"
            if not sidecar.dependencies
            else f"the {sidecar.dependencies[0]} is listed"
        )
        yield from _agrees(
            sidecar.dependency_policy, "zero_runtime_dependencies", not sidecar.dependencies, found
        )


def _consumed_outputs(pair: Pair, dependency: Dependency) -> Iterator[Problem]:
    for entry in dependency.outputs_consumed:
        handling = one_of(TaintHandling)
        yield from pair.fields.of(
            entry, entry.node, channel=NAME, taint_handling=handling, supports_property_id=TEXT
        )
        field = entry.node["supports_property_id"]
        yield from pair.claims(entry, field)
        supported = pair.sidecar.claimed.get(field.text)
        if supported and supported.kind != PropertyKind.OUTPUT_SANITIZATION:
            message = f"The {entry} supports the {supported}, whose kind is not output-sanitization."
            yield Problem(field.place, message, remedy="Name a property of that kind.")


@rule(
    "SC.build-flag-stance",
    ALWAYS_ERROR,
    summary="Each build flag has a default and a stance, and one that matters says what it affects.",
    why="Only a flag that the maintainers do not support can close a report; being off by default does not.",
    remedy=f"Complete the record. `maintainer_stance` is one of {', '.join(Support)}.",
)
def build_flag_stance(pair: Pair) -> Iterator[Problem]:
    flags = pair.sidecar.build_flags
    yield from repeats(flags)
    for entry in flags:
        yield from pair.record(
            entry,
            name=NAME,
            default=TEXT,
            security_relevant=FLAG,
            maintainer_stance=one_of(Support),
            affects_properties=RECORDS,
        )
        effects = entry.node["affects_properties"]
        if entry.security_relevant and effects.value == []:
            message = f"The {entry} is security-relevant, yet affects no property."
            yield Problem(effects.place, message, remedy="List the properties that it narrows or voids.")
    if pair.has("build_flags") and all(entry.security_relevant is not None for entry in flags):
        relevant = next((entry for entry in flags if entry.security_relevant), None)
        found = f"the {relevant} is security-relevant" if relevant else "no flag is security-relevant"
        yield from _agrees(
            pair.sidecar.build_policy, "security_relevant_flags_present", bool(relevant), found
        )


def _agrees(policy: Declaration, key: str, actual: bool, found: str) -> Iterator[Problem]:
    if policy.holds is (not actual):
        field = policy.node[key]
        yield Problem(field.place, f"`{key}` is {field.text}, yet {found}.", key, "Correct it, or the list.")
