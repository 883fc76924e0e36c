"""The part of a report that says what a change does to the contract."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tmbot.base.certainty import Certainty
from tmbot.base.text import capitalized, listed
from tmbot.history.score import State
from tmbot.render.report.code import code_groups, code_json
from tmbot.render.report.edits import edit_groups, edit_json, edits_summary, what_is_edited
from tmbot.render.report.history import evidence
from tmbot.render.report.parts import Group, Item, StageView, excerpt, quoted, titled, with_article
from tmbot.render.report.review import review_failures, review_json, review_steps
from tmbot.scorecard import Stage
from tmbot.views.shapes import (
    Json,
    claim_json,
    finding_json,
)

if TYPE_CHECKING:
    from tmbot.change.claims import ClaimChange
    from tmbot.change.flips import Flip
    from tmbot.change.summary import Change

_MOST_CONSEQUENCES = 2


def consequences(change: "Change") -> Iterator[Item]:
    """A sentence for each edit that matters to a real vulnerability, the worst first."""
    affected: dict[tuple[ClaimChange | None, str], list[str]] = defaultdict(list)
    for flip in change.history.flips:
        if flip.fails:
            closed = f"{_would(flip)} be closed as `{flip.head.routing.label}`"
            fate = closed if flip.is_new_miss else "would lose the promise that a maintainer tied it to"
            affected[flip.cause, fate].append(flip.id)
    for flip in change.history.vulnerabilities_now(State.ESCALATED):
        fate = f"{_would(flip)} be closed as `{flip.head.routing.label}` once that is confirmed"
        affected[flip.cause, fate].append(flip.id)
    for exposure in change.history.exposures:
        affected[exposure.cause, "might be argued to be out of scope"].append(exposure.result.past.id)
    for flip in change.history.vulnerabilities_now(State.NO_ROUTE):
        if flip.base.state is State.BACKED:
            affected[flip.cause, f"{_would(flip)} no longer be covered by a promise"].append(flip.id)
    for flip in change.history.vulnerabilities_now(State.BACKED):
        affected[flip.cause, f"{_would(flip)} be covered by a promise"].append(flip.id)
    for (cause, fate), ids in list(affected.items())[:_MOST_CONSEQUENCES]:
        fate = fate.replace(" it to", " them to") if len(ids) > 1 else fate
        place = cause.after.place if cause and cause.after else None
        yield Item(f"{_with_edit(cause)}, {listed(ids)}, which you fixed, {fate}.", place)
    yield from _notes(change)


def _would(flip: "Flip") -> str:
    return "may" if flip.head.certainty is Certainty.GUESSED else "would"


def _notes(change: "Change") -> Iterator[Item]:
    if restyled := [flip.id for flip in change.history.flips if flip.has_same_words]:
        yield Item(
            "The words are the same, but in this form tmbot reads them otherwise, and routes "
            f"{listed(restyled)} differently. `tmbot model claims` shows how it reads them."
        )
    if change.ignored_edits:
        edited = listed(change.ignored_edits, 4)
        yield Item(
            f"This change edits tmbot's {edited}. The check used the base's; the edits count once merged."
        )


def change_groups(change: "Change") -> Iterator[Group]:
    yield from edit_groups(change)
    is_news = not change.history.new_misses  # a miss is shown with the history, evidence and all
    flips = [_flip(flip) for flip in change.history.flips]
    yield Group(
        Stage.HISTORY,
        "Past reports that now get another answer",
        flips,
        pressing=change.history.fails and is_news,
    )
    exposed = [
        Item(titled(each.result), details=tuple(evidence(each.match))) for each in change.history.exposures
    ]
    yield Group(Stage.HISTORY, "Newly exposed: this change might be cited to close these", exposed)
    yield from code_groups(change)


def _edit(cause: "ClaimChange") -> str:
    verb = "removes" if not cause.after else "edits" if cause.before else "adds"
    return f"{verb} {with_article(what_is_edited(cause))}"


def _with_edit(cause: "ClaimChange | None") -> str:
    if not cause:
        return "With this change"
    return f"This change {_named_edit(cause)}. With {'it' if cause.after else 'that'}"


def _named_edit(cause: "ClaimChange") -> str:
    """A claim that is gone has no line to link to, so it goes by its name."""
    claim, edit = cause.claim, _edit(cause)
    needs_name = not cause.after and claim.section.startswith("§")
    return f"{edit}, “{excerpt(claim.title, 60).rstrip('.')}”" if needs_name else edit


def _flip(flip: "Flip") -> Item:
    details = []
    if cause := flip.cause:
        place = cause.after.place if cause.after else None
        details.append(Item(f"The change {_edit(cause)}: {quoted(cause.claim, 110)}", place))
    if flip.loses_ratified_backing:
        details.append(Item(f"It loses its confirmed promise. {capitalized(flip.head.ruling_note)}".strip()))
    if not flip.confirmed:
        details.append(Item("A second reading did not repeat this, so it does not count."))
    return Item(
        f"{titled(flip.head)}: from `{flip.base.routing}` to `{flip.head.routing}`", details=tuple(details)
    )


def _json(change: "Change") -> Json:
    findings = change.findings
    return {
        "base": change.base_commit or None,
        "concerns_model": change.concerns_model,
        "model_deleted": change.deletes_model,
        "needs_review": change.needs_review,
        "claims": [edit_json(each, change) for each in change.claims],
        "flips": [
            {
                "id": flip.id,
                "base": flip.base.routing.answer,
                "head": flip.head.routing.answer,
                "base_state": flip.base.state,
                "head_state": flip.head.state,
                "fails": flip.fails,
                "loses_ratified_backing": flip.loses_ratified_backing,
                "cause": edit_json(flip.cause, change) if flip.cause else None,
            }
            for flip in change.history.flips
            if flip.confirmed
        ],
        "unconfirmed_flips": [flip.id for flip in change.history.flips if not flip.confirmed],
        "new_misses": [result.past.id for result in change.history.new_misses],
        "exposures": [
            {"id": each.result.past.id, "claim": claim_json(each.match.claim)}
            for each in change.history.exposures
        ],
        "findings": {
            "new": [finding_json(finding) for finding in findings.new],
            "mended": [finding_json(finding) for finding in findings.mended],
            "old": [finding_json(finding) for finding in findings.old],
        },
        **code_json(change),
        "ignored_edits": list(change.ignored_edits),
    }


VIEW = StageView(
    summary=lambda each: edits_summary(each.change) if each.change else "there is no base to compare with",
    groups=lambda each: change_groups(each.change) if each.change else (),
    as_json=lambda each: _json(each.change) | review_json(each) if each.change else None,
    failures=review_failures,
    steps=review_steps,
)
