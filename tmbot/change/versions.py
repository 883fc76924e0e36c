"""Two versions of a model, piece against piece."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from tmbot.change.code import CodeChange
from tmbot.change.furniture import without_furniture
from tmbot.change.pieces import CAPTION_RANK, Piece, PieceKind, arrange, keep_ranks, pieces_of
from tmbot.change.references import Cited, Reference, ReferenceKind, References
from tmbot.model.claim import Claim
from tmbot.model.matching import successors
from tmbot.model.threat_model import ThreatModel

_GROWTH = 2  # cited lines can grow with their code; by more than this factor, they take in other code


class Version:
    def __init__(self, model: ThreatModel) -> None:
        self.model = model
        self.pieces = pieces_of(model.document)
        self.references = References(model, self.pieces)

    def arrange(self) -> None:
        """A footnote belongs to what cites it, wherever it is written."""
        footnotes = self.references.footnotes()
        arrange([piece for piece in self.pieces if piece not in footnotes], self.model.document.frames)

    def claims_at(self, piece: Piece) -> list[Claim]:
        """The passages of the model that it is a part of. A run of numbered lines holds several."""
        lines = range(piece.block.line, piece.block.end_line + 1)
        found = (claim for line in lines if (claim := self._claim_of_line.get(line)))
        return [] if piece.shape in (PieceKind.MARGINAL, PieceKind.COLUMNS) else list(dict.fromkeys(found))

    def licenses(self, piece: Piece) -> bool:
        """Whether it is a part of a claim that can settle a report."""
        return any(claim.disposition for claim in self.claims_at(piece))

    @cached_property
    def parts(self) -> dict[Claim, list[Piece]]:
        parts = defaultdict(list)
        for piece in self.pieces:
            for claim in self.claims_at(piece):
                parts[claim].append(piece)
        return parts

    @cached_property
    def dependents(self) -> dict[Piece, list[Piece]]:
        """For each piece, those whose context it is."""
        dependents = defaultdict(list)
        for piece in self.pieces:
            cited = (one for one in self.references.made_by(piece) if one.kind is ReferenceKind.FOOTNOTE)
            for other in filter(None, (*piece.context, *(self.references.resolve(one)[0] for one in cited))):
                dependents[other].append(piece)
        return dependents

    @cached_property
    def title(self) -> Piece | None:
        headings = [piece for piece in self.pieces if piece.shape is PieceKind.HEADING]
        return headings[0] if headings and all(one.rank > headings[0].rank for one in headings[1:]) else None

    @cached_property
    def _claim_of_line(self) -> dict[int, Claim]:
        widest_first = sorted(self.model.passages, key=lambda one: one.place.line - one.place.end_line)
        return {line: one for one in widest_first for line in self.model.document.lines_of(one.place)}


class Versions:
    """`twin` gives each piece that is on both sides its other self, whichever side it is asked from."""

    def __init__(self, base: ThreatModel, head: ThreatModel, code: CodeChange | None = None) -> None:
        self._code = code
        self.base, self.head = Version(base), Version(head)
        headings = [
            one for side in (self.base, self.head) for one in side.pieces if one.shape is PieceKind.HEADING
        ]
        for side in (self.base, self.head):
            side.pieces = without_furniture(side.pieces, headings, side.references, side.model)
        keep_ranks(self.base.pieces, self.head.pieces)
        self.base.arrange()
        self.head.arrange()
        self.twin: dict[Piece, Piece] = {}
        # Pieces that have come or gone, and have taken others from under their heading in doing so.
        self.intruders: set[Piece] = set()
        self._pair()
        self.moved = {piece for piece in self._kept(self.base) if self._has_moved(piece)}

    def unpaired(self, side: Version) -> list[Piece]:
        return [piece for piece in side.pieces if piece not in self.twin]

    @cached_property
    def terms(self) -> frozenset[str]:
        """The words that both versions use."""
        was, now = (
            {word for piece in side.pieces for word in piece.words} for side in (self.base, self.head)
        )
        return frozenset(was & now)

    def _has_moved(self, old: Piece) -> bool:
        """Whether it stands in another context. A context that is itself edited is still the same one."""
        new = self.twin[old]
        if not self._same(self._parent(old), self._parent(new)):
            strangers = {one for one in (*old.ancestors, *new.ancestors) if one not in self.twin}
            if not strangers or not self._same(self._last_heading[old], self._last_heading[new]):
                return True
            self.intruders |= strangers
            return False
        if not self._all_same(self._captions(old), self._captions(new)):
            return True
        (was, elder), (now, new_elder) = self._order[old], self._order[new]
        if old.points_back and not self._same(elder, new_elder) and elder and not _is_list_before(elder, old):
            return True
        is_pinned = old.is_pinned or self._parent(old) in self._ordered
        return was != now and (is_pinned or not self._all_same(old.lead_ins, new.lead_ins))

    @cached_property
    def _ordered(self) -> set[Piece | None]:
        """The parents whose children are said to count in the order in which they stand."""
        speaking = [piece for piece in self._kept(self.base) if piece.speaks_of_order]
        parents = {one for piece in speaking for one in (piece, self._parent(piece))}
        tables = (piece for piece in self._kept(self.base) if piece.shape is PieceKind.COLUMNS)
        return parents | {columns for columns in tables if self._parent(columns) in parents}

    def points_elsewhere(self, old: Piece) -> bool:
        """Whether a number or a link in it names something other than it did."""
        new, before, after = self.twin[old], self.base.references, self.head.references
        made = (before.made_by(old), after.made_by(new))
        if len(made[0]) == len(made[1]) and not all(map(self._names_the_same, *made)):
            return True
        if any(claim.closes for claim in self.base.claims_at(old)) and self._cites_other_code(old, new):
            return True
        within = zip(before.links_within(old), after.links_within(new), strict=False)
        if any(self._leads_elsewhere(was, now) for was, now in within):
            return True
        return all(map(list.__ne__, before.links_out(old), after.links_out(new)))

    def _leads_elsewhere(self, was: Piece | str, now: Piece | str) -> bool:
        if isinstance(was, Piece) and isinstance(now, Piece):
            return was in self.twin and not self._same(was, now)
        return isinstance(was, str) and isinstance(now, str) and was != now

    def _cites_other_code(self, old: Piece, new: Piece) -> bool:
        """In a closing claim, another file or a wider stretch may be another exclusion."""
        was, now = self.base.references.cited_by(old), self.head.references.cited_by(new)
        return len(was) != len(now) or not all(map(self._has_only_moved, was, now))

    def _has_only_moved(self, old: Cited, new: Cited) -> bool:
        is_same_file = old.path == new.path or bool(self._code and self._code.renames(old.path, new.path))
        return is_same_file and new.width <= old.width * _GROWTH

    def _names_the_same(self, old: Reference, new: Reference) -> bool:
        (was, rest), (now, new_rest) = self.base.references.resolve(old), self.head.references.resolve(new)
        if was in self.twin and now:
            return self._same(was, now) and rest == new_rest
        return old == new

    def _pair(self) -> None:
        def described(side: Version, piece: Piece) -> Hashable:
            named = (side.references.resolve(one) for one in side.references.made_by(piece))
            return tuple((target and target.words, rest) for target, rest in named)

        def placed(side: Version, piece: Piece) -> Hashable:
            return piece.key, tuple(one.words for one in (*piece.lead_ins, *piece.ancestors))

        def heading(side: Version, piece: Piece) -> Hashable:
            """Of two with the same words, each goes with what it heads."""
            is_heading = piece.shape is PieceKind.HEADING
            return (placed(side, piece), piece.next.words) if is_heading and piece.next else piece

        self._pair_by(heading)
        self._pair_by(lambda side, piece: (placed(side, piece), described(side, piece)))
        self._pair_by(placed)
        self._pair_by(lambda _, piece: (piece.key, piece.parent and piece.parent.words))
        self._pair_by(lambda _, piece: piece.key)
        self._pair_by_what_follows()
        for is_heading in (True, False):
            old, new = (self._as_claims(side, is_heading) for side in (self.base, self.head))
            self._join((old[was], new[now]) for was, now in successors(list(old), list(new)).items())
        self._pair_by_what_follows()

    def _pair_by(self, key: Callable[[Version, Piece], Hashable]) -> None:
        waiting: dict[Hashable, deque[Piece]] = defaultdict(deque)
        for piece in self.unpaired(self.base):
            waiting[key(self.base, piece)].append(piece)
        for piece in self.unpaired(self.head):
            if same := waiting[key(self.head, piece)]:
                self._join([(same.popleft(), piece)])

    def _pair_by_what_follows(self) -> None:
        """A heading or lead-in that is rewritten outright is still the one over the same entries."""
        for old in reversed(self.unpaired(self.base)):
            if not (old.next and old.next in self.twin and old in old.next.context):
                continue
            following = self.twin[old.next]
            new = following.previous
            if new and new not in self.twin and new.shape is old.shape and new in following.context:
                self._join([(old, new)])

    def _as_claims(self, side: Version, is_heading: bool) -> dict[Claim, Piece]:
        """The pieces that are left, in the form in which likeness pairs them."""
        left = (piece for piece in self.unpaired(side) if (piece.shape is PieceKind.HEADING) == is_heading)
        return {
            Claim(
                None, one.text, side.model.place(one.block.line), name=one.block.lead, earlier_copies=at
            ): one
            for at, one in enumerate(left)
        }

    def _join(self, pairs: Iterable[tuple[Piece, Piece]]) -> None:
        for old, new in pairs:
            self.twin |= {old: new, new: old}

    def _same(self, old: Piece | None, new: Piece | None) -> bool:
        return (self.twin.get(old) if old else None) is new

    def _all_same(self, old: Sequence[Piece], new: Sequence[Piece]) -> bool:
        return {self.twin[one] for one in old if one in self.twin} == {one for one in new if one in self.twin}

    def _parent(self, piece: Piece) -> Piece | None:
        """The nearest that is on both sides. The title is over everything, in whichever file."""
        for one in piece.ancestors:
            twin = self.twin.get(one)
            # A line that is bold on one side only is merely emphasised there.
            if twin and self.base.title not in (one, twin) and {one.rank, twin.rank} != {CAPTION_RANK, 0}:
                return one
        return None

    def _captions(self, piece: Piece) -> list[Piece]:
        return [one for one in piece.captions if one in self.twin and self.twin[one].is_caption]

    @cached_property
    def _last_heading(self) -> dict[Piece, Piece | None]:
        found: dict[Piece, Piece | None] = {}
        for side in (self.base, self.head):
            last = None
            for piece in self._kept(side):
                found[piece], last = last, piece if piece.shape is PieceKind.HEADING else last
        return found

    @cached_property
    def _order(self) -> dict[Piece, tuple[int, Piece | None]]:
        """Of the siblings before a piece that are on both sides: a digest of them all, and the last."""
        order: dict[Piece, tuple[int, Piece | None]] = {}
        footnotes = self.base.references.footnotes() | self.head.references.footnotes()
        for side in (self.base, self.head):
            elders: dict[Piece | None, tuple[int, Piece | None]] = defaultdict(lambda: (0, None))
            for piece in self._kept(side):
                if piece in footnotes:
                    order[piece] = (0, None)
                    continue
                parent = self._parent(piece)
                order[piece] = elders[parent]
                elders[parent] = (order[piece][0] ^ hash(frozenset((piece, self.twin[piece]))), piece)
        return order

    def _kept(self, side: Version) -> Iterator[Piece]:
        return (piece for piece in side.pieces if piece in self.twin)


def _is_list_before(elder: Piece, piece: Piece) -> bool:
    """After a list, "these" are all of its items, in any order."""
    return piece.is_paragraph and elder.shape is PieceKind.TEXT and not elder.is_paragraph
