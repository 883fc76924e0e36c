"""The generator that has a language model improve on the survey."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, zip_longest

from tmbot.authoring.drafting import prompts
from tmbot.authoring.drafting.generator import Assignment, Files, Repair
from tmbot.authoring.survey.documents import find_readme, text_of
from tmbot.base.errors import StageError
from tmbot.base.place import Place
from tmbot.base.tree import Tree
from tmbot.llm.client import Llm
from tmbot.llm.prompt import TEXT, Prompt, object_of, quoted, tokens_in
from tmbot.model.companions import PROSE

_SCHEMA = object_of(markdown=TEXT)
_OPENING_LINES = 40
_LINES_BEFORE, _LINES_AFTER = 15, 30  # a function's documentation stands above it
_LINE_WIDTH = 2000  # a paragraph of Markdown may be one line
_FRAME_TOKENS = 25  # for the tags around an excerpt
_LEAST_ROOM = 200


@dataclass(frozen=True)
class LlmGenerator:
    llm: Llm
    name = "llm"
    can_repair = True
    needs_source = True

    def write(self, assignment: Assignment, repair: Repair | None = None) -> Files:
        prompt = Prompt(
            prompts.INSTRUCTIONS + "\n\nAnswer with the whole document in `markdown`.",
            prompts.material(assignment, repair),
            _SCHEMA,
            repeat=repair.number if repair else 0,
            reply_tokens=self.llm.settings.context // 3,
            is_slow=True,
            objection=lambda answer: "" if answer["markdown"].strip() else "the LLM's draft is empty",
        )
        if (room := self.llm.room_after(prompt)) < 0:
            problem = f"the draft is about {-room:,} tokens too long for the LLM's context"
            raise StageError(problem, remedy="Raise the LLM context.")
        excerpts = _Excerpts(assignment.tree, room)
        policy = excerpts.of(assignment.survey.security.places)
        pieces = [*policy, prompt.material, *excerpts.of(_places(assignment))]
        answer = self.llm.ask(replace(prompt, material="\n\n".join(pieces)))
        if answer.failure:
            raise StageError(f"the LLM wrote no draft: {answer.failure}")
        return {PROSE: answer.value["markdown"].strip().encode(errors="replace") + b"\n"}


class _Excerpts:
    """Numbered lines of the repository, each at most once, for as long as there is room."""

    def __init__(self, tree: Tree, room: int) -> None:
        self._room = room
        self._lines = cache(lambda path: text_of(tree, path).split("\n"))
        self._shown: set[tuple[str, int]] = set()

    def of(self, places: Iterable[Place]) -> list[str]:
        excerpts = []
        for place in places:
            if self._room < _LEAST_ROOM:
                break
            taken, cost = [], _FRAME_TOKENS + tokens_in(place.path)
            lines = self._lines(place.path)[place.line - 1 : place.end_line]
            for number, line in enumerate(lines, place.line):
                if line.strip() and (place.path, number) not in self._shown:
                    numbered = f"{number}: {line[:_LINE_WIDTH]}"
                    if cost + tokens_in(f"{numbered}\n") > self._room:
                        break
                    cost += tokens_in(f"{numbered}\n")
                    taken.append(numbered)
                    self._shown.add((place.path, number))
            if taken:
                self._room -= cost
                excerpts.append(quoted("excerpt", "\n".join([place.path, *taken])))
        return excerpts


def _places(assignment: Assignment) -> Iterator[Place]:
    """The most telling first: around what the draft cites, then those files whole, and then the rest."""
    parts = assignment.survey.components
    readme = [path for path in [find_readme(sorted(assignment.tree.paths))] if path]
    yield from (Place(path, 1, _OPENING_LINES) for path in readme)
    # The components take turns, so that a small context still holds something of each.
    ranked = (
        (rank, place)
        for one in parts
        for rank, place in (
            *enumerate(point.place for point in one.entry_points),
            *enumerate((places[0] for places in (*one.topics.values(), *one.effects.values())), 1),
        )
    )
    cited = [place for _, place in sorted(ranked)]
    for place in cited:
        yield Place(place.path, max(place.line - _LINES_BEFORE, 1), place.line + _LINES_AFTER)
    others = filter(None, chain.from_iterable(zip_longest(*(one.files for one in parts))))
    for path in dict.fromkeys((*readme, *(place.path for place in cited), *others)):
        yield Place(path, 1, sys.maxsize)
