"""Rules that hold the sidecar to the prose's header: project, status, policy, counts and questions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from tmbot.base.finding import Edit, Severity
from tmbot.base.text import counted, decode, fold
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.threat_model import Tally, ThreatModel
from tmbot.model.vocabulary import Basis, ModelStatus, Policy
from tmbot.sidecar import names
from tmbot.sidecar.node import Node
from tmbot.sidecar.rules.fields import COUNT, one_of
from tmbot.sidecar.rules.pair import Pair
from tmbot.sidecar.vocabulary import SOURCE_ROLES, TALLY_ORDER


@rule(
    "SC.project",
    ALWAYS_WARNING,
    summary="The sidecar's project is one that the prose names.",
    why="A sidecar that was copied from another project describes that project.",
    remedy="Correct `project`, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def project(pair: Pair) -> Iterator[Problem]:
    name, text = pair.sidecar.project, pair.model.text.casefold()
    if name and not any(word in text for word in names.words(name) or {fold(name)}):
        message = f"The sidecar is for `{name}`, which the prose never mentions."
        yield Problem(pair.sidecar.node["project"].place, message, related=(pair.model.place(),))


@rule(
    "SC.status",
    ALWAYS_ERROR,
    summary="`model_status` is the status that the prose states.",
    why="In an accepted model untagged claims close reports, and in a draft they do not.",
    remedy="Copy the status from the prose.",
)
def status(pair: Pair) -> Iterator[Problem]:
    field, own, stated = pair.sidecar.node["model_status"], pair.sidecar.model_status, pair.model.status
    if not field.is_absent:
        yield from pair.fields.value("the sidecar", field, one_of(ModelStatus))
    if own and stated and own is not stated:
        message = f"The status is `{own}` in the sidecar, but `{stated}` in the prose."
        yield Problem(field.place, message, related=(pair.model.place(pair.model.status_line or 1),))


@rule(
    "SC.triage-policy",
    ALWAYS_ERROR,
    summary="`triage_policy` is the policy that the prose states, strict unless it says otherwise.",
    why="Under `relaxed` an assumption closes reports, which only the prose may allow.",
    remedy="Copy the policy from the prose.",
)
def triage_policy(pair: Pair) -> Iterator[Problem]:
    field, own, stated = pair.sidecar.node["triage_policy"], pair.sidecar.triage_policy, pair.model.policy
    if not own:
        yield from pair.fields.value("the sidecar", field, one_of(Policy))
    elif own is not stated:
        yield Problem(
            field.place,
            f"The triage policy is `{own}` in the sidecar, but `{stated}` in the prose.",
            related=(pair.model.place(pair.model.policy_line or 1),),
            severity=Severity.WARNING if own is Policy.STRICT else None,
        )


@rule(
    "SC.confidence-shape",
    ALWAYS_ERROR,
    summary="`confidence` holds a whole number for each kind of tag, and nothing else.",
    why="Tools read it to say how much of the model is guesswork.",
    remedy="Write `{documented: N, maintainer: N, inferred: N}`, with `assumption: N` if there are any.",
)
def confidence_shape(pair: Pair) -> Iterator[Problem]:
    node = pair.sidecar.node["confidence"]
    if node.is_mapping:
        for basis in TALLY_ORDER:
            if basis is not Basis.ASSUMPTION or not node[basis].is_absent:
                yield from pair.fields.value("`confidence`", node[basis], COUNT)
        for key in node.value:
            if key not in TALLY_ORDER:
                yield Problem(node[key].place, f"`{key}` is not a kind of tag.")


@rule(
    "SC.confidence-matches-header",
    SPEC_ERROR,
    summary="`confidence` equals the counts in the prose's header.",
    why="Counts that differ show that one of the two files was edited alone.",
    remedy="Copy the counts from the header; `tmbot check --fix` does.",
    fixable=True,
)
def confidence_matches_header(pair: Pair) -> Iterator[Problem]:
    tally, own = pair.model.tally, pair.sidecar.confidence
    if tally and own and own != (stated := _counts(tally)):
        node = pair.sidecar.node["confidence"]
        # Counts that the header itself has wrong are mended there first.
        is_true = Counter(stated) == Counter(tag.provenance.basis for tag in pair.model.tags)
        yield Problem(
            node.place,
            f"The sidecar counts {_spelt(own)}; the header counts {_spelt(stated)}.",
            subject="confidence",
            related=(pair.model.place(tally.line),),
            fix=_recount(pair.model, node, stated) if is_true else (),
        )


@rule(
    "SC.accepted-no-inferred",
    SPEC_ERROR,
    summary="An accepted model has no inferred and no assumed record.",
    why="`accepted` tells readers that the maintainers stand behind every claim.",
    remedy="Get the open questions answered, or set the status back to `under-review`.",
)
def accepted_no_inferred(pair: Pair) -> Iterator[Problem]:
    sidecar = pair.sidecar
    if sidecar.model_status is ModelStatus.ACCEPTED:
        waiting = [
            one for one in sidecar.entries() if one.provenance and not one.provenance.basis.is_confirmed
        ]
        tags = sum(count for basis, count in (sidecar.confidence or {}).items() if not basis.is_confirmed)
        if waiting or tags:
            found = counted(len(waiting), "record") if waiting else counted(tags, "claim")
            message = f"The model is accepted, with {found} still inferred or assumed."
            yield Problem(
                sidecar.node["model_status"].place,
                message,
                "accepted",
                related=tuple(one.place for one in waiting),
            )


@rule(
    "SC.question-exists",
    ALWAYS_ERROR,
    summary="Each question that a record waits for is in the prose.",
    why="A record that waits for a question that nobody is asked is never settled.",
    remedy="Name one of the prose's questions, or add this one to them.",
)
def question_exists(pair: Pair) -> Iterator[Problem]:
    # A question that the prose's own tags wait for in vain is reported there.
    tagged = {name for tag in pair.model.tags for name in tag.provenance.questions}
    if tagged and not pair.model.questions:
        return
    for entry in pair.sidecar.entries():
        for name in entry.provenance.questions if entry.provenance else ():
            if not pair.model.question(name) and name not in tagged:
                message = f"The {entry} waits for {name}, which is not among the prose's questions."
                yield Problem(entry.node["provenance"]["question_id"].place, message, name)


@rule(
    "SC.prose-projection-coverage",
    SPEC_ERROR,
    summary="Each section of the prose that has content has records in the sidecar.",
    why="To a tool, an empty list says that the model has nothing of that kind.",
    remedy="Add the records, or mark the section `Not applicable — <reason>`.",
)
def prose_projection_coverage(pair: Pair) -> Iterator[Problem]:
    for key, role in SOURCE_ROLES.items():
        section, field = pair.model.section(role), pair.sidecar.node[key]
        if section and section.blocks and not section.not_applicable and field.value == []:
            message = f"`{key}` is empty, though {section.reference} of the prose has content."
            yield Problem(field.place, message, key, related=(pair.model.place(section.place.line),))


def _counts(tally: Tally) -> dict[Basis, int]:
    counts = (tally.documented, tally.maintainer, tally.inferred, tally.assumption)
    return dict(zip(TALLY_ORDER, counts, strict=True))


def _spelt(counts: Mapping[Basis, int]) -> str:
    shown = (basis for basis in TALLY_ORDER if counts[basis] or basis is not Basis.ASSUMPTION)
    return " / ".join(f"{counts[basis]} {basis}" for basis in shown)


def _recount(model: ThreatModel, node: Node, counts: Mapping[Basis, int]) -> tuple[Edit, ...]:
    """An edit for each wrong number. An `assumption` that is absent is written beside `inferred`."""
    lines = decode(model.sidecar.raw, model.sidecar.path).split("\n") if model.sidecar else []
    edits = []
    for basis in TALLY_ORDER:
        field = node[basis]
        line = lines[field.place.line - 1]
        if found := re.search(rf"""(["']?{basis}["']?\s*:\s*["']?)\d+(["']?)""", line):
            new = f"{found[1]}{counts[basis]}{found[2]}"
            if basis is Basis.INFERRED and Basis.ASSUMPTION not in node.value and counts[Basis.ASSUMPTION]:
                in_braces = (
                    "{" in "".join(lines[node.place.line - 1 : field.place.line + 1]).partition("#")[0]
                )
                separator = ", " if in_braces else "\n" + " " * found.start()
                new += f"{separator}assumption: {counts[Basis.ASSUMPTION]}"
            if new != found[0]:
                edits.append(Edit(field.place, found[0], new))
    return tuple(edits)
