"""The copy of a repository that a command works in."""

import re
from pathlib import Path

from tmbot.base.errors import StageError
from tmbot.base.tree import Tree

# Labelled reports would give the answers away, and an agent would obey the repository's settings for it.
_WITHHELD = re.compile(
    r"(?:^|/)(?:\.(?:git|tmbot|claude|codex|copilot|agents)|\.github/(?:hooks|skills|agents)|tmbot-out)/"
    r"|(?:^|/)(?:corpus|corpus\.draft|episodes|reports|predictions|rulings|readings)\.jsonl?$"
    r"|(?:^|/)(?:\.mcp\.json|(?:AGENTS|CLAUDE)\.md)$",
    re.IGNORECASE,
)
_LABEL = b'"ground_truth'  # in a corpus or a dataset of any name


def copy_tree(tree: Tree, folder: Path) -> None:
    """Plain files alone: no link, no history, and nothing that can be executed."""
    # A commit can be made to hold a path with `..` in it.
    paths = (
        path for path in sorted(tree.paths) if not _WITHHELD.search(path) and ".." not in path.split("/")
    )
    try:
        folder.mkdir()
        for path, content in tree.read_many(paths):
            if path.endswith((".json", ".jsonl")) and _LABEL in content:
                continue
            file = folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    except OSError as error:
        problem = f"cannot copy the repository for the generator: {error.strerror}"
        raise StageError(problem, remedy="Check the free space of the temporary folder.") from error
