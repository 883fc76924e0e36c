"""Finds the claim that an id stands for, in prose that may have no ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from tmbot.sidecar import names
from tmbot.sidecar.statement import Statement

# A word that more claims share tells them apart no better, and would make the search quadratic.
MOST_CLAIMS_A_WORD = 24


class ClaimsById:
    """The statements of one kind."""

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
        wanted = names.words(name)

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
