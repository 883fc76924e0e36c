"""Each edit of a model as a diff of words, with the past vulnerabilities that it bears on."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from tmbot.base.text import capitalized, counted, listed
from tmbot.render.report.parts import Group, Item, Run, cited, excerpt, kind_of, quoted
from tmbot.scorecard import Stage
from tmbot.text.comparing import differences
from tmbot.views.shapes import Json, claim_json

if TYPE_CHECKING:
    from tmbot.change.claims import ClaimChange
    from tmbot.change.stakes import Stake
    from tmbot.change.summary import Change

_MARKS = {"same": "{}", "gone": "[-{}-]", "new": "{{+{}+}}"}
_DIRECTIONS = {
    "closes-more": "closes more reports",
    "closes-less": "closes fewer reports",
    "neutral": "closes the same reports",
}
_MOST_STAKES, _MOST_NAMED = 3, 8
_WORDS_OF_CONTEXT, _MOST_WORDS, _MOST_STRETCHES = 5, 60, 8


def edit_groups(change: "Change") -> Iterator[Group]:
    guarded = {each.edit for each in change.guarded}
    unproven = [edit for edit in change.claims if edit.needs_review]
    unproven.sort(key=lambda edit: (edit not in guarded, not change.stakes.get(edit)))
    items = [_item(edit, change.stakes.get(edit, ())) for edit in unproven]
    # A new miss is shown unfolded with the history, evidence and all; saying it again would bury it.
    yield Group(
        Stage.CHANGE, "Edits to review", items, pressing=not change.history.new_misses, is_notable=True
    )
    yield Group(Stage.CHANGE, "Harmless edits", [_item(edit, ()) for edit in change.claims if edit.proof])


def edits_summary(change: "Change") -> str:
    if not change.claims:
        return "it edits no claim"
    counts = Counter(direction(edit) if edit.needs_review else "harmless" for edit in change.claims)
    parts = (
        f"{count} {said if count == 1 else said.replace('closes', 'close')}" for said, count in counts.items()
    )
    return f"it makes {counted(len(change.claims), 'edit')}: {', '.join(parts)}"


def edit_json(edit: "ClaimChange", change: "Change") -> Json:
    return {
        "kind": edit.kind,
        "effect": edit.effect,
        "effect_is_sure": edit.is_sure,
        "needs_review": edit.needs_review,
        "reasons": list(edit.reasons),
        "base": claim_json(edit.before) if edit.before else None,
        "head": claim_json(edit.after) if edit.after else None,
        "diff": word_diff(edit.was, edit.now),
        "ratified_for": [name for each in change.guarded if each.edit is edit for name in each.ids],
        "at_stake": [{"id": stake.past.id, "why": stake.why} for stake in change.stakes.get(edit, ())],
    }


def what_is_edited(edit: "ClaimChange") -> str:
    """`disclaimer in §9`, `heading in §8`."""
    if edit.is_in_sidecar:
        return f"{kind_of(edit.claim)} in the sidecar"
    if not edit.noun:
        return cited(edit.claim)
    section = edit.claim.section
    return f"{edit.noun} in {section}" if section.startswith("§") else edit.noun


def word_diff(old: str, new: str) -> str:
    """As `git diff --word-diff` marks it."""
    return "".join(_MARKS[run.fate].format(run.words) for run in _runs(old, new))


def _runs(old: str, new: str) -> list[Run]:
    """The differences, with a few words round each. The spaces between them are runs too."""
    was, now = (text.replace("`", "").split() for text in (old, new))
    stretches = list(differences(was, now))
    pieces: list[list[Run]] = []
    position = 0
    for gone, come in stretches[:_MOST_STRETCHES]:
        pieces.append(_context(now[position : come.start], follows=bool(pieces), precedes=True))
        pieces.append([*_marked(was[gone], "gone"), *_marked(now[come], "new")])
        position = come.stop
    if (unshown := len(stretches) - _MOST_STRETCHES) > 0:
        pieces.append([Run(f"… and {counted(unshown, 'more difference')}")])
    elif pieces:
        pieces.append(_context(now[position:], follows=True, precedes=False))
    return [run for piece in pieces if piece for run in (Run(" "), *piece)][1:]


def _item(edit: "ClaimChange", stakes: Sequence["Stake"]) -> Item:
    reasons = f" ({'; '.join(edit.reasons)})" if edit.reasons else ""
    goes = f", with which the model {direction(edit)}" if edit.needs_review else ""
    details = [
        Item(word_diff(edit.was, edit.now) or quoted(edit.claim), diff=tuple(_runs(edit.was, edit.now)))
    ]
    for past, why in stakes[:_MOST_STAKES]:
        title = excerpt(past.report.title, 70)
        details.append(Item(f"{past.id}{f' ({title})' if title else ''}: {why}."))
    if others := [stake.past.id for stake in stakes[_MOST_STAKES:]]:
        details.append(Item(f"It may also bear on {listed(others, _MOST_NAMED)}."))
    text = f"{capitalized(edit.kind)} {what_is_edited(edit)}{reasons}{goes}:"
    return Item(text, edit.after.place if edit.after else None, tuple(details))


def direction(edit: "ClaimChange") -> str:
    return _DIRECTIONS[edit.effect] if edit.is_sure else "may close more reports"


def _context(words: list[str], *, follows: bool, precedes: bool) -> list[Run]:
    head, tail = _WORDS_OF_CONTEXT * follows, _WORDS_OF_CONTEXT * precedes
    if len(words) > head + tail + 1:
        words = [*words[:head], "…", *words[len(words) - tail :]]
    return [Run(" ".join(words))] if words else []


def _marked(words: list[str], fate: Literal["gone", "new"]) -> list[Run]:
    if len(words) > _MOST_WORDS:
        words = [*words[:_MOST_WORDS], f"… and {counted(len(words) - _MOST_WORDS, 'more word')}"]
    return [Run(" ".join(map(_unmasked, words)), fate)] if words else []


def _unmasked(word: str) -> str:
    """A character that is unseen, or that passes for a letter of an English word, is shown by its number."""
    is_english = any(char.isascii() and char.isalpha() for char in word)

    def is_disguise(char: str) -> bool:
        is_foreign = char.isalpha() and not unicodedata.name(char, "").startswith("LATIN")
        return unicodedata.category(char) == "Cf" or (is_english and is_foreign)

    return "".join(f"<U+{ord(char):04X}>" if is_disguise(char) else char for char in word)
