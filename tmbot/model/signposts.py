"""Where a repository's policy or README says that its threat model is."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tmbot.base.tree import Tree
from tmbot.model.markup import SUFFIXES

_USUAL = tuple(
    folder + name
    for name in ("SECURITY.md", "security.md", "SECURITY.rst", "AGENTS.md", "README.md", "README.rst")
    for folder in ("", ".github/", "docs/")
)
_NEW_LINE = r"\n(?![ \t]*[A-Za-z\[(`<])"  # not one that only wraps a sentence
_OF_A_MODEL = r"(?i)threat|(?:security|trust)[ -]model"
_REFERENCE = r"(?m)^ *\[([^\]\n]{1,200})\]: *<?([^\s>]+)"
_PAGE_ENDING = r"(?:/(?:index|readme))?(?:\.\w+)*/?$"


class Signpost(NamedTuple):
    source: str  # the file that points
    path: str
    anchor: str = ""


def signposts(tree: Tree, sources: Iterable[str] = _USUAL) -> Iterator[Signpost]:
    """The documents that these files name where they speak of a threat model."""
    for source, raw in tree.read_many(filter(tree.is_file, sources)):
        for word in re.findall(r"[\w./:#-]+", " ".join(_passages(raw.decode(errors="replace")))):
            target, _, anchor = word.rstrip(".:").partition("#")
            if (path := document_at(tree, source, target)) and path != source:
                yield Signpost(source, path, anchor)


def document_at(tree: Tree, source: str, target: str) -> str:
    """The document that a link in `source` leads to, if this repository has it."""
    if target.lower().endswith(SUFFIXES):
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        on_a_forge = target.partition("/blob/")[2].partition("/")[2]
        spellings = (relative, target.lstrip("/"), on_a_forge)
        return next((path for path in spellings if path in tree.paths), "")
    return _source_of_page(tree, target) if "://" in target or target.endswith(".html") else ""


def _passages(text: str) -> Iterator[str]:
    """Those that name a threat model, and those that say "model" under a heading that does."""
    references = {name.lower(): target for name, target in re.findall(_REFERENCE, text)}
    heading = ""
    for passage in re.split(_NEW_LINE, text):
        if passage.startswith("#"):
            heading = passage.partition("\n")[0]
        if re.search(_OF_A_MODEL, passage) or ("model" in passage and re.search(_OF_A_MODEL, heading)):
            yield passage
            yield from (references.get(name.lower(), "") for name in re.findall(r"\[([^\[\]]+)\]", passage))


def _source_of_page(tree: Tree, address: str) -> str:
    """A site is built from a folder of documents, so its address ends as its source's path does."""
    steps = _steps(address.partition("://")[2].partition("/")[2] or address)
    if not steps[-1]:
        return ""
    named = (path for path in tree.paths if steps[-1] in path.lower() and path.lower().endswith(SUFFIXES))
    shared = {path: len(posixpath.commonprefix([steps[::-1], _steps(path)[::-1]])) for path in named}
    # One shared step, such as `security`, is as often another project's page.
    fewest = 1 if re.search(_OF_A_MODEL, steps[-1]) else 2
    best = [path for path, count in shared.items() if count == max(fewest, *shared.values())]
    return best[0] if len(best) == 1 else ""


def _steps(path: str) -> list[str]:
    return re.sub(_PAGE_ENDING, "", path.lower(), count=1).split("/")
