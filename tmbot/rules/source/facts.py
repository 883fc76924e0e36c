"""What the source rules read. Nothing is read, run or imported until a rule asks for it."""

from functools import cached_property
from typing import TYPE_CHECKING

from tmbot.base import paths
from tmbot.model.document import Block, BlockKind
from tmbot.rules.source.cited_files import CitedFiles

if TYPE_CHECKING:
    from tmbot.rules.source.git_history import GitHistory
    from tmbot.sidecar import Sidecar

_FILES_TO_JUDGE_BY = 3
_FOREIGN_SHARE = 0.1


class Facts(CitedFiles):
    @cached_property
    def other_files(self) -> frozenset[str]:
        companions = (companion.path for companion in (self.model.sidecar, self.model.export) if companion)
        return self.tree.paths.difference((self.model.path, *companions))

    @property
    def is_alone(self) -> bool:
        return not self.other_files

    @cached_property
    def has_source(self) -> bool:
        """Whether the code that the model describes is in the tree, or was."""
        if any(map(paths.is_source, self.tree.unfetched)):  # what cannot be searched would seem to be gone
            return False
        if any(map(paths.is_source, self.other_files)) and not self._is_of_another_project():
            return True
        if self.is_alone and not self.tree.revision:
            return False
        return any(self.path_of(cited) for cited in self.line_citations) or bool(self.history.lost)

    @cached_property
    def history(self) -> "GitHistory":
        from tmbot.rules.source.git_history import GitHistory

        return GitHistory(self)

    @cached_property
    def sidecar(self) -> "Sidecar | None":
        if not self.model.sidecar:
            return None
        from tmbot.sidecar import sidecar_of

        return sidecar_of(self.model)

    @cached_property
    def prose(self) -> list[Block]:
        return [block for block in self.model.document.blocks if block.kind is not BlockKind.CODE]

    @cached_property
    def code_lines(self) -> frozenset[int]:
        """The model's lines that are inside a code block."""
        blocks = (block for block in self.model.document.blocks if block.kind is BlockKind.CODE)
        return frozenset(line for block in blocks for line in range(block.line, block.end_line + 1))

    def _is_of_another_project(self) -> bool:
        """A sample or vendored model: no file that it cites is here, nor much in their language."""
        cited = {citation.sought for citation in self.line_citations}
        if len(cited) < _FILES_TO_JUDGE_BY or any(map(self.resolver.candidates, cited)):
            return False
        languages = set(map(paths.suffix_of, cited))
        here = [paths.suffix_of(path) in languages for path in self.other_files if paths.is_source(path)]
        return sum(here) < _FOREIGN_SHARE * len(here)
