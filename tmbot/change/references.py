"""Numbers and links that name something else. They may change, as long as they name the same thing."""

import posixpath
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import partial
from typing import NamedTuple

from tmbot.base.text import fold
from tmbot.change.pieces import CAPTION_RANK, Piece, PieceKind
from tmbot.model.document import Link
from tmbot.model.threat_model import ThreatModel
from tmbot.text.comparing import comparable

_NUMBER = r"\d{1,3}(?:\.\d{1,3})*[a-z]?"
_ID = r"(?!V|TLS|SSL|SHA)([A-Z]{1,3}-?)\d{1,3}[a-z]?"  # a version is no number in a series
_FILE = r"(?<![\w./:-])[\w./-]+\.(?!(?:com|org|net|io|dev|local)\b)[a-z]{1,6}"
_LINES = r"(?::|#L|`?,? lines? )\d+(?:(?:[–-]L?|, ?:?|:)\d+(?![\w.]*\s*[A-Za-z%]))*"
_REFERENCE = re.compile(
    rf"(?:§+ ?|\b[Ss]ections?\s+)(?P<SECTION>{_NUMBER}(?: ?(?:#|item )\d+)?)(?!\w)"
    rf"|\[\^(?P<FOOTNOTE>[^\]\s]+)\]|(?P<FILE>{_FILE})(?P<lines>{_LINES})|\b(?P<ID>{_ID})\b(?![.-]\w)"
)
_OF_HEADING = re.compile(rf"(§ ?|(?i:section) )?\(?({_NUMBER}|[IVX]+(?=[.)]))([.):]?)(?:\s+[—–:-])?\s+(?=\S)")
_OF_ENTRY = re.compile(rf"({_ID})(?:[.:)]|\s+[—–|-])\s+")
_OF_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")
_ANCHOR = re.compile(r"\s*\{[:#] ?#?([\w-]+) ?\}$")
_LINKED_LINES = r"#L\d+(?:-L?\d+)?$"
_PINNED_COMMIT = rf"(?<=/blob/)[0-9a-f]{{7,40}}(?=/)|{_LINKED_LINES}"


class ReferenceKind(Enum):
    """Each value stands for such a reference among a piece's words."""

    SECTION = "§"
    FOOTNOTE = "†"
    FILE = "¶"
    ID = "№"


class Reference(NamedTuple):
    kind: ReferenceKind
    name: str


class Cited(NamedTuple):
    path: str
    width: int  # how many lines of it


class References:
    """Those of one version of a model. Making it gives each piece its words."""

    def __init__(self, model: ThreatModel, pieces: Sequence[Piece]) -> None:
        self._model = model
        self._named: dict[Reference, Piece] = {}
        self._made: dict[Piece, list[Reference]] = defaultdict(list)
        self._cited: dict[Piece, list[Cited]] = defaultdict(list)
        self._links: dict[Piece, list[Link]] = defaultdict(list)
        headings = sorted((piece for piece in pieces if piece.shape is PieceKind.HEADING), key=_prominence)
        self._anchored = {_slug(heading.text): heading for heading in reversed(headings)}
        self._anchored |= {_slug(own[1]): one for one in headings if (own := _ANCHOR.search(one.text))}
        texts = dict(self._without_own_numbers(pieces))
        for piece in pieces:
            text = _REFERENCE.sub(partial(self._take, piece), texts[piece])
            is_shouted = piece.shape is PieceKind.HEADING and text.isupper()
            piece.words = comparable(text.lower() if is_shouted else text)
            # Where a mark is all that a cell holds, it is the answer and no punctuation.
            piece.words += tuple(cell for cell in piece.block.cells if cell and not comparable(cell))
        prose = [piece for piece in pieces if piece.shape is not PieceKind.MARGINAL] or pieces
        for link in model.document.links if prose else ():
            at = bisect_right(prose, link.line, key=lambda piece: piece.block.line)
            self._links[prose[max(at - 1, 0)]].append(link)

    def made_by(self, piece: Piece) -> Sequence[Reference]:
        return self._made.get(piece, ())

    def cited_by(self, piece: Piece) -> Sequence[Cited]:
        """Of a link only the lines are given, since `links_out` has its path."""
        linked = (re.search(_LINKED_LINES, link.target) for link in self._links.get(piece, ()))
        return [*self._cited.get(piece, ()), *(Cited("", _width(lines[0])) for lines in linked if lines)]

    def resolve(self, reference: Reference) -> tuple[Piece | None, str]:
        """The piece that it names, and what is left of its number: §8.2 may only find §8."""
        kind, name = reference
        stem = name
        while stem and Reference(kind, stem) not in self._named:
            stem = stem.rpartition(".")[0] if kind is ReferenceKind.SECTION else ""
        return self._named.get(Reference(kind, stem)), name[len(stem) :]

    def footnotes(self) -> set[Piece]:
        return {piece for (kind, _), piece in self._named.items() if kind is ReferenceKind.FOOTNOTE}

    def links_within(self, piece: Piece) -> list[Piece | str]:
        """The heading that each of its links into the model itself leads to, or else its anchor."""
        links = (link for link in self._links.get(piece, ()) if self._is_within(link))
        anchors = (_slug(link.target.partition("#")[2]) for link in links)
        return [self._anchored.get(anchor, anchor) for anchor in anchors]

    def links_out(self, piece: Piece) -> tuple[list[str], list[str]]:
        """As written, and from the root of the repository: a file that moves keeps one or the other."""
        # An address that is written out is among the words already.
        links = [
            link
            for link in self._links.get(piece, ())
            if not self._is_within(link) and link.target.removeprefix("mailto:") != link.text
        ]
        written = [re.sub(_PINNED_COMMIT, "", link.target) for link in links]
        return written, [self._from_root(target, link) for target, link in zip(written, links, strict=True)]

    def _is_within(self, link: Link) -> bool:
        page = link.target.partition("#")[0]
        return not page or self._from_root(page, link) in self._model.paths

    def _from_root(self, target: str, link: Link) -> str:
        folder = "" if ":" in target else posixpath.dirname(self._model.place(link.line).path)
        return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")

    def _take(self, piece: Piece, found: re.Match[str]) -> str:
        kind = next(kind for kind in ReferenceKind if found[kind.name])
        name = found[kind.name]
        if kind is ReferenceKind.FILE:
            self._cited[piece].append(Cited(name, _width(found["lines"])))
            # Outside brackets it may be what the claim is about, so only its lines may move.
            return f" {kind.value} " if _is_in_brackets(found) else name
        self._made[piece].append(Reference(kind, re.sub(" ?(?:#|item )", ".", name)))
        return f" {kind.value} "

    def _without_own_numbers(self, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, str]]:
        numbers = {piece: found for piece in pieces if (found := _number_of(piece))}
        of_headings = {found[2] for found in numbers.values() if found.re is _OF_HEADING}
        versions = _versions({piece: found for piece, found in numbers.items() if found.re is _OF_HEADING})
        series = Counter(found[2] for found in numbers.values() if found.re is _OF_ENTRY)
        section, count = "", 0
        for piece in pieces:
            text, found, own = piece.text, numbers.get(piece), None
            if found and found.re is _OF_FOOTNOTE:
                own = Reference(ReferenceKind.FOOTNOTE, found[1])
            elif found and found.re is _OF_ENTRY:
                own = Reference(ReferenceKind.ID, found[1]) if series[found[2]] > 1 else None
            elif found and (found[1] or found[3] or _has_neighbour(found[2], of_headings)):
                own, section, count = Reference(ReferenceKind.SECTION, found[2]), found[2], 0
            if piece.block.marker and piece.block.level == 1:
                count += 1
                self._named.setdefault(Reference(ReferenceKind.SECTION, f"{section}.{count}"), piece)
            if found and own and (own.kind is ReferenceKind.SECTION or own not in self._named):
                self._named[own] = min(self._named.get(own, piece), piece, key=_prominence)
                text = text if piece in versions else text[found.end() :]
            yield piece, without_anchor(text) if piece.shape is PieceKind.HEADING else text


def unnumbered(text: str) -> str:
    found = _OF_HEADING.match(text)
    return text[found.end() :] if found else text


def without_anchor(heading: str) -> str:
    return _ANCHOR.sub("", heading)


def _number_of(piece: Piece) -> re.Match[str] | None:
    if piece.shape in (PieceKind.CODE, PieceKind.MARGINAL):
        return None
    patterns = (_OF_HEADING, _OF_ENTRY) if piece.shape is PieceKind.HEADING else (_OF_ENTRY, _OF_FOOTNOTE)
    return next(filter(None, (pattern.match(piece.text) for pattern in patterns)), None)


def _has_neighbour(number: str, numbers: set[str]) -> bool:
    """A bare number counts sections only in a series. The one in "10 MB uploads" is a word."""
    outer, _, last = number.rpartition(".")
    count = int(last.rstrip("abcdefghijklmnopqrstuvwxyz"))
    near = {f"{outer}.{count + step}".lstrip(".") for step in (-1, 0, 1)}
    return not (near | {outer}).difference([number]).isdisjoint(numbers)


def _versions(numbers: dict[Piece, re.Match[str]]) -> set[Piece]:
    """The headings whose number may be a version, which is one of their words.

    It begins a phrase, is all that tells two of a series apart, or is of a series that counts from zero.
    """
    unmarked = {
        piece: (found[2].rpartition(".")[0], piece.text[found.end() :])
        for piece, found in numbers.items()
        if not found[1] and ("." in found[2] or not found[3])
    }
    written = {found[2] for found in numbers.values()}
    # A fold's summary can repeat its heading, number and all.
    alike = Counter(key for key, _ in {(key, numbers[piece][2]) for piece, key in unmarked.items()})
    return {
        piece
        for piece, (series, title) in unmarked.items()
        if title[0].islower() or alike[series, title] > 1 or f"{series}.0" in written
    }


def _width(lines: str) -> int:
    ranges = re.findall(r"(\d{1,9})(?:[–-]L?(\d{1,9}))?", lines)
    return sum(abs(int(last or first) - int(first)) + 1 for first, last in ranges)


def _prominence(piece: Piece) -> int:
    """Of those with one number or anchor, it names the highest heading."""
    return piece.rank or CAPTION_RANK + 1


def _is_in_brackets(found: re.Match[str]) -> bool:
    return found.string.rfind("(", 0, found.start()) > found.string.rfind(")", 0, found.start())


def _slug(text: str) -> str:
    return fold(text).lstrip("0123456789")
