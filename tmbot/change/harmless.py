"""The proofs that an edit of the words is harmless. Each gives its reason, or nothing."""

import re

from tmbot.base.certainty import Certainty
from tmbot.base.text import squeeze
from tmbot.change.furniture import CONTENTS, takes_a_side
from tmbot.change.pieces import Piece, PieceKind
from tmbot.change.references import unnumbered
from tmbot.change.versions import Version, Versions
from tmbot.model.claim import Claim
from tmbot.text.comparing import comparable, differences, mends_spelling
from tmbot.text.phrases import Sentence, contains_phrase
from tmbot.text.sentences import sentences
from tmbot.text.words import CONDITIONS, EXCEPTIONS, word_set

DELETED_WHOLE = "a closing claim is deleted whole"

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DATE = rf"(?:19|20)\d\d(?:[-/]\d\d){{1,2}}|(?:\d\d? {_MONTH}|{_MONTH}(?: \d\d?,?)?) (?:19|20)\d\d"
_DATED = "dated?|updated|review(?:ed)?|revis(?:ed|ion)|modified|edited|written|created|drafted|published"
# Only the date of a document or of a statement: in "fixed until 2027-01" a date is a limit.
_OF_DOCUMENT = rf"(?:^|[.;|(—·] ?|\blast )(?:(?:document|model|next) )?(?:{_DATED})"
_OF_STATEMENT = "maintainer|ratified|confirmed"
_COPYRIGHT = r"(?i)((?:copyright|©|\(c\))\s+)\d{4}(?:\s?[–,-]\s?\d{4})*"
_STAMP_ALONE = rf"(?i)(?:(?:last|document|next|model)\s+)*(?:{_DATED})(?: on)?[\s:|]+(?:{_DATE})\.?"
_NAME = r"`[^`]*`|(?<!\S)(?:--?\w|[.~]?/)\S+"
_PROPER_NAME = r"(?<=[a-z,] )[A-Z]\w+"
_ASIDES = {
    "thanks": "^ acknowledg*|thanks|credits|contributors $, ^ special thanks $, ^ hall of fame $",
    "open questions": "^ questions $, ^ open|outstanding|unresolved|pending questions, ^ questions for",
    "contents": CONTENTS,
}
_KEEPS_OPEN = (
    "^ except*|however|but|note, still, remain, is|are|stay in scope|model, ^ in scope, "
    "is|are a vulnerability, is|are vulnerabilities|valid, not apply|extend, except, anyway|nevertheless, "
    "we fix|accept|welcome|patch, we do|will fix|accept|welcome|patch, assum* ... hostile|untrusted|malicious"
)
_OF_OTHER_CLAIMS = "the|these|this|that|last|previous|preceding exclusion|disclaimer|item|entry|bullet"
_PROMISES = "guarantee|ensure|prevent|protect|defend|mitigate|enforce|reject|never|always"
_TURNS_AWAY = "no|not|cannot|out|outside|assum*|trust|responsib*"
_THANKS = "thank*|grateful|gratitude|indebted|acknowledg*|kudos, reviewed|written|contributed by"
_CLAUSE = "that|which|since|because|given|although|though|but|is|was|were|has|cannot"
_LINKING = word_set("and of at from the van von de der da del la https")
_PREMISE = "since|because|although|though, given|now that"
_TO_DO = "^ whether|tbd, to be discussed"
_ANSWERED = "=answered|answer|resolved|resolution|confirmed|decided|ratified"
_QUALIFIES = "|".join(sorted(EXCEPTIONS | CONDITIONS | {"except*", "all", "both", "still", "provided"}))


def proof_of(old: Piece | None, new: Piece | None, versions: Versions) -> str:
    """For a piece that is reworded where it stands, or that comes or goes."""
    if old and new:
        if old.key[0] is not new.key[0]:
            return ""
        if _undated(old, versions.base) == _undated(new, versions.head):
            return "only a date is changed"
        if _mends_spelling(old, new, versions):
            return "a misspelling is mended"
    sides = [(piece, side) for piece, side in ((old, versions.base), (new, versions.head)) if piece]
    if any(piece in versions.intruders for piece, _ in sides):
        return ""
    if all(_is_stamp(piece, side) for piece, side in sides):
        return "only a date is changed"
    asides = {_aside_of(piece, side, versions) for piece, side in sides}
    if len(asides) == 1 and (aside := asides.pop()) and not _may_take_a_side(old, new):
        return f"only the {aside} change, in words that take no side"
    return ""


def is_deleted_whole(claim: Claim, versions: Versions) -> bool:
    """Whether a closing claim is gone with nothing left that leant on it, and was no limit of another."""
    base = versions.base
    pieces = base.parts[claim]
    if not claim.closes or any(piece in versions.twin or piece in versions.intruders for piece in pieces):
        return False
    if any(dependent in versions.twin for piece in pieces for dependent in base.dependents[piece]):
        return False
    if _may_be_a_promise(claim):
        return False
    above = [
        one for one in pieces[0].context if one in versions.twin and one.block.line < pieces[0].block.line
    ]
    return not any(_qualifies(one, pieces[0], base) for one in above)


def heads_only(piece: Piece, deleted: set[Piece], base: Version) -> bool:
    """Whether it is a bare heading or lead-in of claims that are deleted whole, and of nothing else."""
    is_bare = piece.shape in (PieceKind.HEADING, PieceKind.COLUMNS) or (
        piece.introduces and len(sentences(piece.text)) == 1
    )
    beneath = base.dependents[piece]
    return is_bare and bool(beneath) and deleted.issuperset(beneath)


def _may_be_a_promise(claim: Claim) -> bool:
    """What a closing claim spares can stand beside it, and a guess can be the wrong way round."""
    said = sentences(claim.text)
    if contains_phrase(said[0], _OF_OTHER_CLAIMS) or any(contains_phrase(one, _KEEPS_OPEN) for one in said):
        return True
    unsettled = said if claim.certainty is Certainty.GUESSED else said[1:]
    return any(contains_phrase(one, _PROMISES) and not contains_phrase(one, _TURNS_AWAY) for one in unsettled)


def _qualifies(above: Piece, piece: Piece, base: Version) -> bool:
    """Under "except:", "when all of these hold:" or another closing claim, to delete one is to close more."""
    if above.shape is PieceKind.HEADING:
        return contains_phrase(above.text, f"except*, unless, condition, {_KEEPS_OPEN}")
    if above in piece.ancestors and any(claim.closes for claim in base.claims_at(above)):
        return True
    limits = f"{_QUALIFIES}, {_KEEPS_OPEN}"
    return above.shape is PieceKind.TEXT and contains_phrase(sentences(above.text)[-1], limits)


def _is_stamp(piece: Piece, side: Version) -> bool:
    return bool(re.fullmatch(_STAMP_ALONE, piece.text)) and (piece.is_paragraph or not side.licenses(piece))


def _undated(piece: Piece, side: Version) -> str:
    """Within a claim, "published 2020-01" says which releases it is about."""
    label = _OF_STATEMENT if side.licenses(piece) else f"{_OF_DOCUMENT}|{_OF_STATEMENT}"
    stamp = rf"(?im)((?:{label})(?: on| in)?[\s:,|`(—–-]+)(?:{_DATE})\b"
    return re.sub(_COPYRIGHT, r"\1", squeeze(re.sub(stamp, r"\1", piece.block.text)))


def _mends_spelling(old: Piece, new: Piece, versions: Versions) -> bool:
    """Not in code, a flag, a path or a proper name, each of which is whatever its author spelt."""
    patterns = _NAME if old.shape is PieceKind.HEADING else f"{_NAME}|{_PROPER_NAME}"
    spans = (span for piece in (old, new) for span in re.findall(patterns, piece.text))
    names = {word for span in spans for word in comparable(span)}
    if old.shape in (PieceKind.CODE, PieceKind.MARGINAL) or names & (set(old.words) ^ set(new.words)):
        return False
    return mends_spelling(old.words, new.words, versions.terms)


def _aside_of(piece: Piece, side: Version, versions: Versions) -> str:
    """Which aside it is in. None if it is a claim or an answer, or if it comes or goes over what stays."""
    if piece.shape in (PieceKind.CODE, PieceKind.MARGINAL) or side.licenses(piece):
        return ""
    if piece.shape is PieceKind.HEADING and any(one in versions.twin for one in side.dependents[piece]):
        return ""
    items = (one for one in (piece, *piece.ancestors) if one.shape in (PieceKind.TEXT, PieceKind.ROW))
    if any(_holds_an_answer(one) for item in items for one in (item, *_nested_in(item, side))):
        return ""
    headings = (one for one in (piece, *piece.ancestors) if one.shape is PieceKind.HEADING)
    titles = (unnumbered(one.text) for one in headings)
    aside = next((name for title in titles for name in _ASIDES if contains_phrase(title, _ASIDES[name])), "")
    return "" if aside == "contents" and any(side.references.links_out(piece)) else aside


def _nested_in(item: Piece, side: Version) -> list[Piece]:
    return [one for one in side.dependents[item] if item in one.ancestors]


def _holds_an_answer(piece: Piece) -> bool:
    """A question with its answer is a statement. One that is only proposed is not."""
    said = re.sub("(?i)(?:proposed|suggested) answer", "", piece.text)
    return contains_phrase(said, _ANSWERED) or bool(re.search(r"(?i)\?[\s|]+(?:yes|no)\b", said))


def _may_take_a_side(old: Piece | None, new: Piece | None) -> bool:
    """No list of words knows every way to take one, so each sentence must also be of a form that cannot."""
    was, now = (sentences(piece.text) if piece else [] for piece in (old, new))
    changed = [sentence for sentence in (*was, *now) if (sentence in was) != (sentence in now)]
    labels = {piece.block.lead for piece in (old, new) if piece and "?" in piece.text}
    if not all(one in labels or _only_asks(one) or _only_credits(one) for one in changed):
        return True
    if any(re.search(r"\?\s+\w+\.?$", piece.text) for piece in (old, new) if piece):
        return True  # a question with a word for its answer
    before, after = (piece.words if piece else () for piece in (old, new))
    words = (word for one in differences(before, after) for word in (*before[one.old], *after[one.new]))
    return takes_a_side(" ".join(words))


def _only_asks(sentence: str) -> bool:
    asks = sentence.endswith("?") or contains_phrase(sentence, _TO_DO)
    return asks and not contains_phrase(sentence, _PREMISE)


def _only_credits(sentence: str) -> bool:
    """It thanks, with no clause that could say more, or it is nothing but names."""
    from tmbot.triage.builtin.lexicon import lexicon

    if takes_a_side(sentence):
        return False
    if contains_phrase(sentence, _THANKS) and not contains_phrase(sentence, _CLAUSE):
        if contains_phrase(sentence, "for reporting|finding"):
            return True
    elif not _LINKING.issuperset(re.findall(r"(?<![\w@./'’-])[a-z]+", sentence)):
        return False
    return not lexicon().weaknesses_in_models.find(Sentence.of(sentence))
