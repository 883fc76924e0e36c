"""Rules that hold the sidecar to the prose's header: project, status, policy, counts and questions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from tmbot.base.finding import Edit, Severity
from tmbot.base.text import counted, decode, fold
from tmbot.model.rule import ALWAYS_ERROR, ALWAYS_WARNING, SPEC_ERROR, Problem, rule
from tmbot.model.threat_model import Tally, ThreatModel
from tmbot.model.vocabulary import Basis, ModelStatus, Policy
from tmbot.sidecar.file import SOURCE_ROLES
from tmbot.sidecar.links import Links
from tmbot.sidecar.records import Counts
from tmbot.sidecar.rules.fields import field_rule
from tmbot.sidecar.vocabulary import TALLY_ORDER
from tmbot.text.words import content_words

_SAME_START = 6  # letters that show two words to be one name


@rule(
    "SC.project",
    ALWAYS_WARNING,
    summary="The sidecar's project is one that the prose names.",
    why="A sidecar that was copied from another project describes that project.",
    remedy="Correct `project`, or derive the sidecar again with `tmbot model sidecar --force`.",
)
def project(links: Links) -> Iterator[Problem]:
    name, text = links.sidecar.project, links.model.text.casefold()
    if name and not any(word[:_SAME_START] in text for word in content_words(name) or [fold(name)]):
        message = f"The sidecar is for `{name}`, which the prose never mentions."
        yield Problem(links.sidecar.place("project"), message, related=(links.model.place(),))


@field_rule(
    "SC.status",
    summary="`model_status` is the status that the prose states.",
    why="With the status `accepted` untagged claims close reports, and in a draft they do not.",
    remedy="Copy the status from the prose.",
)
def status(links: Links) -> Iterator[Problem]:
    own, stated = links.sidecar.model_status, links.model.status
    if own and stated and own is not stated:
        message = f"The status is `{own}` in the sidecar, but `{stated}` in the prose."
        yield Problem(
            links.sidecar.place("model_status"),
            message,
            related=(links.model.place(links.model.status_line or 1),),
        )


@field_rule(
    "SC.triage-policy",
    summary="`triage_policy` is the policy that the prose states, strict unless it says otherwise.",
    why="Under `relaxed` an assumption closes reports, which only the prose may allow.",
    remedy="Copy the policy from the prose.",
)
def triage_policy(links: Links) -> Iterator[Problem]:
    own, stated = links.sidecar.triage_policy, links.model.policy
    if own and own is not stated:
        yield Problem(
            links.sidecar.place("triage_policy"),
            f"The triage policy is `{own}` in the sidecar, but `{stated}` in the prose.",
            related=(links.model.place(links.model.policy_line or 1),),
            severity=Severity.WARNING if own is Policy.STRICT else None,
        )


@field_rule(
    "SC.confidence-shape",
    summary="`confidence` holds a whole number for each kind of tag, and nothing else.",
    why="Tools read it to say how much of the model is guesswork.",
    remedy="Write `{documented: N, maintainer: N, inferred: N}`, with `assumption: N` if there are any.",
)
def confidence_shape(links: Links) -> Iterator[Problem]:
    for key in links.sidecar.counts.fields:
        if key not in TALLY_ORDER:
            yield Problem(links.sidecar.counts.place(key), f"`{key}` is not a kind of tag.")


@rule(
    "SC.confidence-matches-header",
    SPEC_ERROR,
    summary="`confidence` equals the counts in the prose's header.",
    why="Counts that differ show that one of the two files was edited alone.",
    remedy="Copy the counts from the header; `tmbot check --fix` does.",
    fixable=True,
)
def confidence_matches_header(links: Links) -> Iterator[Problem]:
    tally, own = links.model.tally, links.sidecar.confidence
    if tally and own and own != (stated := _counts(tally)):
        # Counts that the header itself has wrong are mended there first.
        is_true = Counter(stated) == Counter(tag.provenance.basis for tag in links.model.tags)
        yield Problem(
            links.sidecar.counts.place(),
            f"The sidecar counts {_spelt(own)}; the header counts {_spelt(stated)}.",
            subject="confidence",
            related=(links.model.place(tally.line),),
            fix=_recount(links.model, links.sidecar.counts, stated) if is_true else (),
        )


@rule(
    "SC.accepted-no-inferred",
    SPEC_ERROR,
    summary="A model whose status is `accepted` has no inferred and no assumed record.",
    why="`accepted` tells readers that the maintainers stand behind every claim.",
    remedy="Get the open questions answered, or set the status back to `under-review`.",
)
def accepted_no_inferred(links: Links) -> Iterator[Problem]:
    sidecar = links.sidecar
    if sidecar.model_status is ModelStatus.ACCEPTED:
        waiting = [
            one for one in sidecar.entries() if one.provenance and not one.provenance.basis.is_confirmed
        ]
        tags = sum(count for basis, count in (sidecar.confidence or {}).items() if not basis.is_confirmed)
        if waiting or tags:
            found = counted(len(waiting), "record") if waiting else counted(tags, "claim")
            message = f"The model's status is `accepted`, with {found} still inferred or assumed."
            yield Problem(
                sidecar.place("model_status"),
                message,
                "accepted",
                related=tuple(one.place() for one in waiting),
            )


@rule(
    "SC.question-exists",
    ALWAYS_ERROR,
    summary="Each question that a record waits for is in the prose.",
    why="A record that waits for a question that nobody is asked is never settled.",
    remedy="Name one of the prose's questions, or add this one to them.",
)
def question_exists(links: Links) -> Iterator[Problem]:
    # A question that the prose's own tags wait for in vain is reported there.
    tagged = {name for tag in links.model.tags for name in tag.provenance.questions}
    if tagged and not links.model.questions:
        return
    for entry in links.sidecar.entries():
        for name in entry.provenance.questions if entry.provenance else ():
            if not links.model.question(name) and name not in tagged:
                message = f"The {entry} waits for {name}, which is not among the prose's questions."
                yield Problem(entry.place(entry.table["provenance"].key, "question_id"), message, name)


@rule(
    "SC.prose-projection-coverage",
    SPEC_ERROR,
    summary="Each section of the prose that has content has records in the sidecar.",
    why="To a tool, an empty list says that the model has nothing of that kind.",
    remedy="Add the records, or mark the section `Not applicable — <reason>`.",
)
def prose_projection_coverage(links: Links) -> Iterator[Problem]:
    for key, role in SOURCE_ROLES.items():
        section = links.model.section(role)
        if section and section.blocks and not section.not_applicable and links.sidecar.fields.get(key) == []:
            message = f"`{key}` is empty, though {section.reference} of the prose has content."
            yield Problem(links.sidecar.place(key), message, key, related=(links.prose.heading(role),))


def _counts(tally: Tally) -> dict[Basis, int]:
    counts = (tally.documented, tally.maintainer, tally.inferred, tally.assumption)
    return dict(zip(TALLY_ORDER, counts, strict=True))


def _spelt(counts: Mapping[Basis, int]) -> str:
    shown = (basis for basis in TALLY_ORDER if counts[basis] or basis is not Basis.ASSUMPTION)
    return " / ".join(f"{counts[basis]} {basis}" for basis in shown)


def _recount(model: ThreatModel, written: Counts, counts: Mapping[Basis, int]) -> tuple[Edit, ...]:
    """An edit for each wrong number. An `assumption` that is absent is written beside `inferred`."""
    lines = decode(model.sidecar.raw, model.sidecar.path).split("\n") if model.sidecar else []
    edits = []
    for basis in TALLY_ORDER:
        place = written.place(basis)
        line = lines[place.line - 1]
        if found := re.search(rf"""(["']?{basis}["']?\s*:\s*["']?)\d+(["']?)""", line):
            new = f"{found[1]}{counts[basis]}{found[2]}"
            if (
                basis is Basis.INFERRED
                and Basis.ASSUMPTION not in written.fields
                and counts[Basis.ASSUMPTION]
            ):
                in_braces = "{" in "".join(lines[written.place().line - 1 : place.line + 1]).partition("#")[0]
                separator = ", " if in_braces else "\n" + " " * found.start()
                new += f"{separator}assumption: {counts[Basis.ASSUMPTION]}"
            if new != found[0]:
                edits.append(Edit(place, found[0], new))
    return tuple(edits)
