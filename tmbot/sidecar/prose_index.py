"""The claims of the prose that a sidecar has records for, by kind, each with an id.

Deriving a sidecar and comparing one with its prose both start here, so the two cannot disagree.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from tmbot.base.place import Place
from tmbot.base.shapes import as_choice
from tmbot.model.claim import Claim
from tmbot.model.document import BlockKind
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Disposition, Role
from tmbot.sidecar import names
from tmbot.sidecar.names import roots
from tmbot.sidecar.statement import Statement, field_of
from tmbot.sidecar.vocabulary import Dimension, Scope

OPERAND_LABELS = ("operand", "parameter", "field", "input")
ENTRY_POINT_LABELS = ("entry", "endpoint", "function", "surface", "boundary")
# A word that more claims share tells them apart no better, and would make the search quadratic.
MOST_CLAIMS_A_WORD = 24
_FILED_BY_ROLE: Mapping[Role | None, Disposition] = {
    Role.PROPERTIES_NOT_PROVIDED: Disposition.PROPERTY_DISCLAIMED,
    Role.NON_FINDINGS: Disposition.KNOWN_NON_FINDING,
}


class ClaimsById:
    """The statements of one kind. It finds the one that an id stands for, in prose that may have no ids."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._by_name = {statement.name.casefold(): statement for statement in statements}

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._statements)

    def named(self, name: str) -> Statement | None:
        return self._by_name.get(name.casefold())

    def find(self, name: str, *, loosely: bool = False) -> Statement | None:
        """The statement of that name, or else the one with most of its words; `loosely`, half of them.

        Similar words count for less where they could do harm: a closing claim is never found loosely, and
        one with an id of its own is found only by a name that holds all of that id's words, and adds none
        that the claim lacks.
        """
        if statement := self.named(name):
            return statement
        wanted = roots(name)

        def fits(statement: Statement) -> bool:
            own, closes = statement.name_words, statement.claim.closes
            if own and statement.has_id and closes:
                return own <= wanted <= statement.all_words
            if own and (own <= wanted or (wanted <= own and not closes)):
                return True
            if own and statement.has_id:
                return False
            half_the_name = loosely and not closes and 2 * len(wanted & own) >= len(wanted)
            return half_the_name or 2 * len(wanted & statement.words) > len(wanted)

        def closeness(statement: Statement) -> tuple[int, int, int]:
            in_name, in_text = wanted & statement.name_words, wanted & statement.words
            return len(in_name) + len(in_text), len(in_name), -statement.claim.place.line

        candidates = {statement: None for word in sorted(wanted) for statement in self._by_word.get(word, ())}
        return max(filter(fits, candidates), key=closeness, default=None)

    @cached_property
    def _by_word(self) -> dict[str, list[Statement]]:
        index: dict[str, list[Statement]] = defaultdict(list)
        for in_name in (True, False):
            for statement in self._statements:
                for word in statement.name_words if in_name else statement.words - statement.name_words:
                    if len(index[word]) < MOST_CLAIMS_A_WORD:
                        index[word].append(statement)
        return index


class ProseIndex:
    def __init__(self, model: ThreatModel) -> None:
        self._model = model

    @cached_property
    def components(self) -> ClaimsById:
        """The rows of the scope table, and whatever else is out of scope."""
        rows = _by_id(claim for claim in self._rows(Role.SCOPE) if Statement(claim, "").scope)
        listed = {row.claim for row in rows}
        closing = self._licensing(Disposition.UNSUPPORTED_COMPONENT)
        exclusions = _by_id(claim for claim in closing if claim not in listed)
        # The table sums up the exclusions, and the matrix may know a component by another name.
        aliases = {
            rows.find(name, loosely=True): name
            for name in dict.fromkeys(row.owner for row in self.dimensions)
        }
        merged = []
        for row in rows:
            if row.scope is Scope.OUT and (exclusion := exclusions.find(row.name)):
                listed.add(exclusion.claim)
                merged.append(Statement(_weaker(exclusion.claim, row.claim), row.name, row.has_id))
            else:
                merged.append(row if row.has_id else Statement(row.claim, aliases.get(row) or row.name))
        return _renamed([*merged, *(one for one in exclusions if one.claim not in listed)])

    @cached_property
    def side_effects(self) -> ClaimsById:
        return _by_id(claim for claim in self._rows(Role.ENVIRONMENT) if field_of(claim, "effect"))

    @cached_property
    def operands(self) -> list[Statement]:
        found = []
        namers: dict[str, names.Namer] = defaultdict(names.Namer)
        for claim in self._rows(Role.INPUTS):
            if field_of(claim, "attacker", "trust, untrusted") or claim.closes:
                first = next(iter(claim.fields.values()))
                owner = names.head(field_of(claim, *ENTRY_POINT_LABELS) or first)
                name = names.head(field_of(claim, *OPERAND_LABELS) or first)
                if owner and name and not field_of(claim, "dimension"):
                    found.append(Statement(claim, namers[owner.casefold()].unique(name), True, owner))
        return found

    @cached_property
    def operands_by_entry_point(self) -> Mapping[str, list[Statement]]:
        found = defaultdict(list)
        for operand in self.operands:
            found[operand.owner].append(operand)
        return found

    @property
    def entry_points(self) -> list[Statement]:
        return [Statement(own[0].claim, name, True) for name, own in self.operands_by_entry_point.items()]

    @cached_property
    def dimensions(self) -> list[Statement]:
        found = []
        for claim in self._rows(Role.INPUTS):
            component, written = field_of(claim, "component"), names.head(field_of(claim, "dimension"))
            if component and written:
                name = str(as_choice(written, Dimension) or written)
                found.append(
                    Statement(claim, name, True, names.written_id(component) or names.slug(component))
                )
        return found

    @cached_property
    def outputs(self) -> ClaimsById:
        return _by_id(claim for claim in self._rows(Role.OUTPUTS) if field_of(claim, "taint"))

    @cached_property
    def adversaries(self) -> ClaimsById:
        return _by_id(self._actors.values())

    def limits_of(self, adversary: Statement) -> Claim | None:
        """The claim that closes a report for needing more than this adversary can do."""
        return self._adversary_limits.get(adversary.claim.place)

    @cached_property
    def dependencies(self) -> ClaimsById:
        return _by_id(self._model.claims_of(Role.DEPENDENCIES))

    @property
    def named_dependencies(self) -> list[Statement]:
        return [
            one
            for one in self.dependencies
            if one.claim.closes and one.claim.name and self.is_entry(one.claim)
        ]

    @property
    def named_flags(self) -> list[Statement]:
        return [one for one in self.flags if self.is_entry(one.claim)]

    @cached_property
    def flags(self) -> ClaimsById:
        return _by_id(self._model.claims_of(Role.BUILD_VARIANTS), _flag_name)

    @cached_property
    def claimed(self) -> ClaimsById:
        return _by_id(self._licensing(Disposition.VALID))

    @cached_property
    def disclaimed(self) -> ClaimsById:
        # Properties and disclaimers share one set of ids.
        own = map(_statement, self._licensing(Disposition.PROPERTY_DISCLAIMED))
        return _renamed(own, taken=self.claimed)

    @cached_property
    def responsibilities(self) -> ClaimsById:
        return _by_id(filter(self.is_entry, self._model.claims_of(Role.DOWNSTREAM)))

    @cached_property
    def misuses(self) -> ClaimsById:
        return _by_id(self._licensing(Disposition.VALID_HARDENING))

    @cached_property
    def non_findings(self) -> ClaimsById:
        return _by_id(self._licensing(Disposition.KNOWN_NON_FINDING))

    def components_of(self, statement: Statement) -> tuple[str, ...]:
        """The model's components that the statement names. A description such as "all" gives none."""
        named = self.components.named
        found = (named(names.plain(name)) or named(names.slug(name)) for name in statement.claim.components)
        return tuple(dict.fromkeys(component.name for component in found if component))

    def covers(self, statement: Statement, component: str) -> bool:
        """A statement that names no component covers them all."""
        own = self.components_of(statement)
        return not own or component in own or roots(component) in map(roots, own)

    def is_entry(self, claim: Claim) -> bool:
        """Whether it is a list item or a table row, and not running text."""
        return self._kind_of(claim) in (BlockKind.ITEM, BlockKind.ROW)

    def heading(self, role: Role | None) -> Place:
        """Of that section, or else the top of the model."""
        section = self._model.section(role) if role else None
        return Place(section.place.path, section.place.line) if section else self._model.place()

    def _kind_of(self, claim: Claim) -> BlockKind | None:
        return self._kinds.get(self._model.document.lines_of(claim.place).start)

    @cached_property
    def _kinds(self) -> dict[int, BlockKind]:
        return {block.line: block.kind for block in reversed(self._model.document.blocks)}

    @cached_property
    def _actors(self) -> dict[Place, Claim]:
        """The row of an in-scope actor gives two claims. The first is the actor."""
        actors: dict[Place, Claim] = {}
        for claim in self._model.claims_of(Role.ADVERSARIES):
            actors.setdefault(claim.place, claim)
        return actors

    @cached_property
    def _adversary_limits(self) -> dict[Place, Claim]:
        return {claim.place: claim for claim in self._model.claims_of(Role.ADVERSARIES) if claim.closes}

    def _rows(self, role: Role) -> Iterator[Claim]:
        claims = self._model.claims_of(role)
        return (claim for claim in claims if claim.fields and self._kind_of(claim) is BlockKind.ROW)

    def _licensing(self, disposition: Disposition) -> Iterator[Claim]:
        return (claim for claim in self._model.claims if _filed_under(claim) is disposition)


def _filed_under(claim: Claim) -> Disposition | None:
    """A disclaimer or non-finding keeps its section's list, even if it names another closing route."""
    return _FILED_BY_ROLE.get(claim.role, claim.disposition) if claim.closes else claim.disposition


def _statement(claim: Claim) -> Statement:
    title = claim.name or claim.text
    written = names.written_id(f"`{title}`" if f"`{title}`" in claim.text[: len(title) + 12] else title)
    name = written or names.slug(names.head(title)) or f"line-{claim.place.line}"
    return Statement(claim, name, has_id=bool(written))


def _flag_name(claim: Claim) -> Statement:
    """A flag keeps its spelling."""
    spans = names.code_spans(claim.text if f"`{claim.name}`" in claim.text else claim.name or claim.text)
    return Statement(claim, spans[0]) if spans else _statement(claim)


def _by_id(claims: Iterable[Claim], name: Callable[[Claim], Statement] = _statement) -> ClaimsById:
    return _renamed(map(name, claims))


def _renamed(statements: Iterable[Statement], taken: Iterable[Statement] = ()) -> ClaimsById:
    namer = names.Namer()
    for statement in taken:
        namer.unique(statement.name)
    return ClaimsById([Statement(one.claim, namer.unique(one.name), one.has_id) for one in statements])


def _weaker(claim: Claim, other: Claim) -> Claim:
    if other.closes and other.provenance and claim.provenance:
        return other if other.provenance.basis.strength < claim.provenance.basis.strength else claim
    return claim
