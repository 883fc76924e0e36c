"""Telling tmbot's own results from a repository's documents. A report reads much like a model."""

import posixpath
import re
from contextlib import suppress

from tmbot.base.errors import InputError
from tmbot.base.tree import Tree

_REPORT_FOOTER = r"<sub>tmbot \d[^<\n]*+</sub>\s*+"
_SCORECARD = "scorecard.json"
_DRAFT = "draft"


def is_result(tree: Tree, path: str) -> bool:
    """Results may share a folder with the real model, so the folder alone decides nothing."""
    with suppress(InputError):
        return _is_report(tree.read_text(path)) or _is_kept_with_results(tree, path)
    return False


def _is_report(text: str) -> bool:
    last_line = text.rstrip().rpartition("\n")[2]
    return "tmbot" in last_line and bool(re.fullmatch(_REPORT_FOOTER, last_line))


def _is_kept_with_results(tree: Tree, path: str) -> bool:
    """A run keeps its draft in a folder beside its scorecard, and the suite each project's model."""
    results, folder = posixpath.split(posixpath.dirname(path))
    if not folder or not tree.is_file(scorecard := posixpath.join(results, _SCORECARD)):
        return False
    from tmbot.base.data import parse_json
    from tmbot.base.records import Record

    card = Record(parse_json(tree.read_text(scorecard), scorecard))
    if "runner" in card:
        return any(project.text("name") == folder for project in card.records("results"))
    return folder == _DRAFT and "overall_ok" in card
