"""The safe fixes for the models of a repository, as new files or as a patch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import unified_diff

from tmbot.base.finding import Finding
from tmbot.base.text import encoding_of
from tmbot.base.tree import EditedTree, Tree
from tmbot.config import Config, read_config, select_models
from tmbot.rules.fixes import fix_model


@dataclass(frozen=True)
class Fixes:
    """Nothing is written: `after` holds the new content of each file that changes."""

    before: Mapping[str, bytes]
    after: Mapping[str, bytes]
    mended: tuple[Finding, ...]

    def patch(self) -> str:
        """For `git apply`."""
        lines = (
            line
            for path, content in self.after.items()
            for line in unified_diff(
                _git_lines(self.before[path]), _git_lines(content), f"a/{path}", f"b/{path}"
            )
        )
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
        )


def patch_of(tree: Tree, files: Mapping[str, bytes]) -> str:
    """For `git apply`: it gives those files of the tree their new content."""
    return Fixes({path: tree.read(path) for path in files}, files, ()).patch()


def find_fixes(tree: Tree, named: str = "", config: Config | None = None) -> Fixes:
    """For the model file `named`, or else for every model of the repository."""
    config = config or read_config(tree)
    edited: dict[str, bytes] = {}
    mended: list[Finding] = []
    for selected in select_models(tree, config, named):
        now = EditedTree(tree, edited) if edited else tree
        changed, findings = fix_model(now, selected.entry.path, config.severities)
        edited |= changed
        mended += findings
    before = {path: tree.read(path) for path in edited}
    after = {path: content for path, content in sorted(edited.items()) if content != before[path]}
    return Fixes(before, after, tuple(mended))


def _git_lines(content: bytes) -> list[str]:
    """Git ends a line at a line feed alone."""
    return re.findall(r"[^\n]*\n|[^\n]+", content.decode(encoding_of(content)))
