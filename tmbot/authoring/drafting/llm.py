"""The generator that has a language model improve on the survey."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tmbot.authoring.drafting import prompts
from tmbot.authoring.drafting.generator import Assignment, Files, Repair
from tmbot.authoring.survey.documents import find_readme, text_of
from tmbot.base.errors import StageError
from tmbot.base.place import Place
from tmbot.llm.client import Llm
from tmbot.llm.prompt import TEXT, Prompt, object_of, quoted, tokens_in
from tmbot.model.companions import PROSE

_SCHEMA = object_of(markdown=TEXT)
_DOCUMENT_LINES = 150
_LINES_BEFORE, _LINES_AFTER = 15, 30  # a function's documentation stands above it
_LINE_WIDTH = 200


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
        pieces = [prompt.material]
        for excerpt in _excerpts(assignment):
            if (cost := tokens_in(excerpt) + 1) <= room:
                pieces.append(excerpt)
                room -= cost
        answer = self.llm.ask(replace(prompt, material="\n\n".join(pieces)))
        if answer.failure:
            raise StageError(f"the LLM wrote no draft: {answer.failure}")
        return {PROSE: answer.value["markdown"].strip().encode(errors="replace") + b"\n"}


def _excerpts(assignment: Assignment) -> Iterator[str]:
    """With their line numbers, the most telling first. No line is shown twice."""
    shown: set[tuple[str, int]] = set()
    for place in _places(assignment):
        lines = text_of(assignment.tree, place.path).split("\n")[place.line - 1 : place.end_line]
        new = {
            number: line for number, line in enumerate(lines, place.line) if (place.path, number) not in shown
        }
        shown.update((place.path, number) for number in new)
        if numbered := [f"{number}: {line[:_LINE_WIDTH]}" for number, line in new.items() if line.strip()]:
            yield quoted("excerpt", "\n".join([place.path, *numbered]))


def _places(assignment: Assignment) -> Iterator[Place]:
    survey = assignment.survey
    for path in (survey.policy and survey.policy.path, find_readme(sorted(assignment.tree.paths))):
        if path:
            yield Place(path, 1, _DOCUMENT_LINES)
    # The components take turns, so that a small context still holds something of each.
    ranked = (
        (rank, place)
        for one in survey.components
        for rank, place in (
            *enumerate(point.place for point in one.entry_points),
            *enumerate((places[0] for places in (*one.topics.values(), *one.effects.values())), 1),
        )
    )
    for _, place in sorted(ranked):
        yield Place(place.path, max(place.line - _LINES_BEFORE, 1), place.line + _LINES_AFTER)
