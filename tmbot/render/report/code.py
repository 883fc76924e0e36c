"""The part of a report that says what a change of code touches. It informs, and fails nothing."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tmbot.base.certainty import Certainty
from tmbot.base.text import listed
from tmbot.history.score import State
from tmbot.render.report.parts import Group, Item, excerpt, quoted
from tmbot.scorecard import Stage
from tmbot.views.shapes import Json, claim_json

if TYPE_CHECKING:
    from tmbot.change.summary import Change
    from tmbot.change.ties import TouchedClaim, TouchedFix
    from tmbot.model.claim import Claim

_MOST_UNFOLDED = 2


def closest_fixes(change: "Change") -> list[Item]:
    return [_fix(each) for each in change.fixes[:_MOST_UNFOLDED]]


def code_groups(change: "Change") -> Iterator[Group]:
    others = [_fix(each) for each in change.fixes[_MOST_UNFOLDED:]]
    yield Group(
        Stage.CHANGE, "Other vulnerabilities that were fixed in the changed files", others, is_notable=True
    )
    touched = [_claim(each) for each in change.touched]
    yield Group(Stage.CHANGE, "Claims that name the changed code", touched, is_notable=True)


def code_json(change: "Change") -> Json:
    return {
        "touched_claims": [
            claim_json(each.claim) | {"cites": list(each.paths), "names": list(each.names)}
            for each in change.touched
        ],
        "touched_fixes": [
            {
                "id": each.past.id,
                "paths": list(each.paths),
                "claim": claim_json(claim) if (claim := _backing(each)) else None,
                "certainty": each.result.certainty if claim and each.result else None,
            }
            for each in change.fixes
        ],
    }


def _fix(fix: "TouchedFix") -> Item:
    text = f"This touches the code fixed for {fix.past.id} ({_spans(fix.paths)})"
    if not (fix.result and (claim := _backing(fix))):
        return Item(f"{text}.")
    covers = "may cover" if fix.result.certainty is Certainty.GUESSED else "covers"
    return Item(f"{text}, which the property “{excerpt(claim.title, 60).rstrip('.')}” {covers}.", claim.place)


def _backing(fix: "TouchedFix") -> "Claim | None":
    return fix.result.routing.claim if fix.result and fix.result.state is State.BACKED else None


def _claim(touched: "TouchedClaim") -> Item:
    ties = (("names", touched.names), ("cites", touched.paths))
    said = " and ".join(f"{verb} {_spans(words)}" for verb, words in ties if words)
    return Item(f"{quoted(touched.claim, 110)} {said}.", touched.claim.place)


def _spans(words: Iterable[str]) -> str:
    return listed([f"`{word}`" for word in words])
