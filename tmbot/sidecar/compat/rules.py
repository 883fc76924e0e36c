"""The COMPAT rules: what one model relies on is what its dependency's model promises."""

from collections.abc import Iterable, Iterator, Sequence

from tmbot.base.finding import Finding
from tmbot.base.text import counted
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_NOTE, ALWAYS_WARNING, Problem, rule
from tmbot.model.vocabulary import Tier
from tmbot.sidecar.compat.edges import Edge, tokens
from tmbot.sidecar.file import Sidecar
from tmbot.sidecar.records import Dependency
from tmbot.sidecar.vocabulary import PropertyKind, Scope, Taint, TaintHandling


@rule(
    "COMPAT.missing-node",
    ALWAYS_ERROR,
    summary="Both ends of an edge have a sidecar.",
    why="Nothing can be compared without them, and silence would read as agreement.",
    remedy="Correct the name or the path, or derive the sidecar with `tmbot model sidecar`.",
)
def missing_node(edge: Edge) -> Iterator[Problem]:
    for project in (edge.consumer, edge.dependency):
        if not project.sidecar:
            yield Problem(edge.place, f"{edge}: `{project.name}` has no sidecar ({project.why_not}).")


@rule(
    "COMPAT.undeclared-dependency",
    ALWAYS_WARNING,
    summary="The consumer's sidecar has a record for the dependency.",
    why="Without one, nothing says what the dependency is relied on for, so that cannot be checked.",
    remedy="Add a record to the consumer's `dependencies`, or name the existing one with `via`.",
)
def undeclared_dependency(edge: Edge) -> Iterator[Problem]:
    if edge.consumer.sidecar and edge.dependency.sidecar and not edge.reliances:
        name = edge.via or edge.dependency.name
        message = f"{edge}: the consumer has no dependency called `{name}`."
        yield Problem(edge.place, message, related=(edge.consumer.sidecar.place("dependencies"),))


@rule(
    "COMPAT.relied-disclaimed",
    ALWAYS_ERROR,
    summary="The consumer relies on nothing that the dependency disclaims.",
    why="Each project would close the same report as the other's problem.",
    remedy="Enforce the property in the consumer, or disclaim it there too.",
)
def relied_disclaimed(edge: Edge) -> Iterator[Problem]:
    for _, reliance, theirs in _reliances(edge):
        for name in _relied_on(reliance, theirs.disclaimed):
            message = f"{edge}: the consumer relies on `{name}`, which the dependency disclaims."
            yield Problem(reliance.place(), message, related=(theirs.disclaimed[name].place(),))


@rule(
    "COMPAT.relied-unbacked",
    ALWAYS_WARNING,
    summary="What the consumer leaves to the dependency, the dependency claims.",
    why="Nobody has promised it, so nobody owes a fix when it breaks.",
    remedy="Ask the dependency to claim it, or cover it in the consumer and set `covered_here`.",
)
def relied_unbacked(edge: Edge) -> Iterator[Problem]:
    for _, reliance, theirs in _reliances(edge):
        known = _relied_on(reliance, (*theirs.claimed, *theirs.disclaimed))
        wanted = reliance.relied_on_properties or known or [reliance.relied_on_for]
        for name in () if reliance.covered_here else wanted:
            if name not in known:
                message = f"{edge}: the consumer relies on `{name}`, of which the dependency says nothing."
                yield Problem(reliance.place(), message)


@rule(
    "COMPAT.adversary-scope-gap",
    ALWAYS_ERROR,
    summary="The dependency defends against each capability that the consumer hands on to it.",
    why="The consumer's attacker reaches code that was written on the premise that no such attacker exists.",
    remedy="Stop the capability in the consumer, or have the dependency take it into scope.",
)
def adversary_scope_gap(edge: Edge) -> Iterator[Problem]:
    for ours, reliance, theirs in _reliances(edge):
        undefended = _in_scope(ours) - _in_scope(theirs)
        for capability in filter(undefended.__contains__, reliance.adversary_capabilities_forwarded):
            excluding = [
                one.place()
                for one in theirs.adversaries
                if capability in one.excluded_capabilities or capability in one.capabilities
            ]
            if excluding:
                message = f"{edge}: the consumer forwards `{capability}`, which the dependency excludes."
                yield Problem(reliance.place(), message, related=tuple(excluding[:1]))


@rule(
    "COMPAT.tainted-output-consumed",
    ALWAYS_WARNING,
    summary="No security-critical claim of clean output rests on passing tainted output through.",
    why="The dependency's output is as untrusted as its input, and the consumer does nothing to it.",
    remedy="Sanitize or constrain the output in the consumer, or withdraw the claim.",
)
def tainted_output_consumed(edge: Edge) -> Iterator[Problem]:
    for ours, reliance, theirs in _reliances(edge):
        tainted = {output.name: output for output in theirs.outputs if output.taint is Taint.SAME_AS_INPUT}
        for use in reliance.outputs_consumed:
            claim = ours.claimed.get(use.supports_property_id)
            is_promise = (
                claim
                and claim.kind == PropertyKind.OUTPUT_SANITIZATION
                and claim.tier is Tier.SECURITY_CRITICAL
            )
            if is_promise and use.name in tainted and use.taint_handling is TaintHandling.PASSTHROUGH:
                message = f"{edge}: the {claim} rests on passing through `{use.name}`, which is tainted."
                yield Problem(use.place(), message, related=(tainted[use.name].place(),))


@rule(
    "COMPAT.unenforced-caller-obligation",
    ALWAYS_WARNING,
    summary="The consumer acknowledges each duty that the dependency puts on its callers.",
    why="The dependency's promises hold only for a caller that does its part.",
    remedy="Meet the obligation, and add its id to `caller_obligations_acknowledged`.",
)
def unenforced_caller_obligation(edge: Edge) -> Iterator[Problem]:
    if not (edge.consumer.sidecar and edge.dependency.sidecar):
        return
    seen = {"", *(name for one in edge.reliances for name in one.caller_obligations_acknowledged)}
    place = edge.reliances[0].place() if edge.reliances else edge.place
    for operand in edge.dependency.sidecar.parameters:
        if operand.obligation_id not in seen:
            seen.add(operand.obligation_id)
            duty = f"`{operand.obligation_id}` ({operand.caller_must_enforce})"
            yield Problem(
                place, f"{edge}: the consumer does not acknowledge {duty}.", related=(operand.place(),)
            )


@rule(
    "COMPAT.clean",
    ALWAYS_NOTE,
    summary="Edges were compared, and no other rule found anything.",
    why="It tells a comparison that passed from one that had nothing to compare.",
    remedy="Nothing needs doing.",
)
def clean(compared: tuple[Sequence[Edge], Sequence[Finding]]) -> Iterator[Problem]:
    edges, findings = compared
    if edges and not findings:
        yield Problem(edges[0].place, f"The models agree on {counted(len(edges), 'edge')}.", "clean")


def _reliances(edge: Edge) -> Iterator[tuple[Sidecar, Dependency, Sidecar]]:
    """The consumer's sidecar, each of its records of the dependency, and the dependency's sidecar."""
    if edge.consumer.sidecar and edge.dependency.sidecar:
        yield from ((edge.consumer.sidecar, one, edge.dependency.sidecar) for one in edge.reliances)


def _relied_on(reliance: Dependency, ids: Iterable[str]) -> list[str]:
    """Those of the ids that the record names, or, if it names none, whose every word it uses."""
    if reliance.relied_on_properties:
        return [name for name in ids if name in reliance.relied_on_properties]
    said = tokens(f"{reliance.name} {reliance.relied_on_for}")
    return [name for name in ids if tokens(name) and tokens(name) <= said]


def _in_scope(sidecar: Sidecar) -> set[str]:
    return {held for one in sidecar.adversaries if one.scope is Scope.IN for held in one.capabilities}
