"""Finding the threat model of a repository, by content and links."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.text import fold
from tmbot.base.tree import Tree
from tmbot.model import markup
from tmbot.model.document import Document
from tmbot.model.outline import Outline, parse_outline
from tmbot.model.own_output import is_result
from tmbot.model.vocabulary import Role
from tmbot.text.phrases import contains_phrase

_MOST_PARSED = 40
_MOST_SEARCHED = 2000
_FEWEST_WORDS = 40  # under a heading that says "threat model"; fewer only point elsewhere
_MOST_POINTING_WORDS = 120  # with a link among them, they sum up a model that is elsewhere
_FULL_MODEL = 5  # kinds of section
_NEW_LINE = re.compile(r"\n(?![ \t]*[A-Za-z\[(`<])")  # not one that only wraps a sentence
_SIGNPOSTS = tuple(
    f"{folder}{name}.md" for name in ("SECURITY", "AGENTS", "README") for folder in ("", ".github/", "docs/")
)
_MODEL_NAMES = ("threatmodel", "securitymodel", "trustmodel")
_MODEL_TITLES = "threat model, security model, trust model"
_SUGGESTIVE = ("security", "threat", "vuln", "trust")
_NOT_ITS_OWN = frozenset(
    {"test", "tests", "testdata", "fixture", "fixtures", "example", "examples", "samples"}
    | {"template", "templates", "issuetemplate", "skills", "vendor", "vendored", "thirdparty", "3rdparty"}
    | {"external", "deps", "nodemodules", "sitepackages"}
)
# Any document may have a scope or list responsibilities. These are what only a threat model has.
_TELLING = frozenset(
    {Role.ADVERSARIES, Role.TRUST_BOUNDARIES, Role.OUT_OF_SCOPE, Role.NON_FINDINGS, Role.DISPOSITIONS}
    | {Role.PROPERTIES_PROVIDED, Role.PROPERTIES_NOT_PROVIDED}
)


class NoModelError(InputError):
    """The repository has no threat model."""

    def __init__(self, problem: str = "no threat model was found here") -> None:
        remedy = (
            "Start one with `tmbot init`, or have one drafted with `tmbot model draft`. "
            "If there is one, name its file, or run tmbot at the top of the repository."
        )
        super().__init__(problem, remedy=remedy)


class Found(NamedTuple):
    path: str
    reason: str  # completes "It was chosen because ..."
    others: tuple[str, ...] = ()  # other files that are models too, best first


class _Candidate(NamedTuple):
    path: str
    roles: int
    linked_from: str

    @property
    def is_foreign(self) -> bool:
        return _is_foreign(self.path) and not self.linked_from

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        # A link or a name breaks a near tie, but never lifts a stub above a real model.
        merit = self.roles and self.roles + 4 * bool(self.linked_from) + 2 * _is_named_as_model(self.path)
        return _is_foreign(self.path), -merit, self.path.count("/"), self.path

    @property
    def reason(self) -> str:
        if self.linked_from:
            return f"{self.linked_from} links to it"
        return "of its name" if _is_named_as_model(self.path) else "it reads as a threat model"


def find_model(tree: Tree) -> Found:
    """Raises NoModelError if the project has none of its own."""
    documents = [path for path in tree.paths if path.lower().endswith(markup.SUFFIXES)]
    links = _links(tree)
    named = {path for path in documents if any(word in path.lower() for word in _SUGGESTIVE)}
    candidates = list(_candidates(tree, {*named, *links}, links))
    if all(candidate.is_foreign for candidate in candidates):
        rest = set(documents).difference(candidate.path for candidate in candidates)
        candidates += _candidates(tree, _mentioning_a_model(tree, rest), links)
    # A policy that sends its reader to the model must not stand in for it, least of all if that is empty.
    pointers = {
        one.linked_from for one in candidates if _is_named_as_model(one.path) and not _is_foreign(one.path)
    }
    candidates = [one for one in candidates if one.path not in pointers or one.roles >= _FULL_MODEL]
    candidates.sort(key=lambda candidate: (candidate.is_foreign, candidate.rank))
    if not candidates:
        raise NoModelError
    best, *others = candidates
    if best.is_foreign:
        raise NoModelError(
            f"the only threat model found is {best.path}, which is a sample or another project's"
        )
    rival = next((one for one in others if _is_named_as_model(one.path) and not one.is_foreign), None)
    reason = best.reason
    if rival and best.roles > rival.roles:
        reason = f"it has more of a model's sections than {rival.path}"
    return Found(best.path, reason, tuple(other.path for other in others))


def _links(tree: Tree) -> dict[str, str]:
    """The documents that a signpost names where it speaks of security, each with that signpost."""
    links: dict[str, str] = {}
    for signpost, raw in tree.read_many(filter(tree.is_file, _SIGNPOSTS)):
        lines = _NEW_LINE.split(raw.decode(errors="replace"))
        telling = (line for line in lines if "threat" in line.lower() or "security model" in line.lower())
        for word in re.findall(r"[\w./:-]+", " ".join(telling)):
            if (name := word.rstrip(".:")).lower().endswith(markup.SUFFIXES):
                relative = posixpath.normpath(posixpath.join(posixpath.dirname(signpost), name))
                in_url = name.partition("/blob/")[2].partition("/")[2]
                for path in tree.paths.intersection((relative, name.lstrip("/"), in_url)) - {signpost}:
                    links.setdefault(path, signpost)
    return links


def _mentioning_a_model(tree: Tree, paths: Iterable[str]) -> Iterator[str]:
    own = sorted((path for path in paths if not _is_foreign(path)), key=_promise)
    for path, raw in tree.read_many(own[:_MOST_SEARCHED], limits.MIB):
        if b"threat model" in (text := raw.lower()) or b"security model" in text:
            yield path


def _candidates(tree: Tree, paths: Iterable[str], links: Mapping[str, str]) -> Iterator[_Candidate]:
    likeliest = sorted(paths, key=lambda path: (path not in links, _promise(path)))[:_MOST_PARSED]
    for path in reversed(likeliest):  # whichever is parsed last need not be parsed again
        roles = 0
        # A file with a model's name is kept even if it cannot be read, so that the cause is reported.
        with suppress(InputError):
            roles = _count_roles(tree.read_text(path), path, links)
        if (roles or _is_named_as_model(path)) and not is_result(tree, path):
            yield _Candidate(path, roles, links.get(path, ""))


def _count_roles(text: str, path: str, links: Mapping[str, str]) -> int:
    """How many kinds of section it has, or none if it is not a threat model."""
    document, outline = parse_outline(text, path)
    roles = {section.role for section in outline.sections}
    if _spells_out_a_model(document, outline):
        return max(len(roles), 1)
    expected = path in links or any(word in posixpath.basename(path).lower() for word in _SUGGESTIVE)
    return len(roles) if len(roles & _TELLING) >= (1 if expected else 3) else 0


def _spells_out_a_model(document: Document, outline: Outline) -> bool:
    """Whether what stands under a heading that says "threat model" is more than a pointer to one."""
    parts = (
        part for part in outline.parts if any(contains_phrase(up.title, _MODEL_TITLES) for up in part.lineage)
    )
    blocks = [block for part in parts for block in part.blocks]
    words = sum(len(block.text.split()) for block in blocks)
    if not _FEWEST_WORDS <= words <= _MOST_POINTING_WORDS:
        return words >= _FEWEST_WORDS
    links = [link for link in document.links if blocks[0].line <= link.line <= blocks[-1].end_line]
    return not any(contains_phrase(f"{link.text} {link.target}", "model, threat") for link in links)


def _promise(path: str) -> tuple[bool, bool, int, str]:
    return _is_foreign(path), not _is_named_as_model(path), path.count("/"), path


def _is_named_as_model(path: str) -> bool:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    name = fold(posixpath.basename(folder) if name.lower() in ("readme", "index") else name)
    is_about_one = name.endswith(("modeling", "modelling", "backtest"))
    return name.endswith(_MODEL_NAMES) or ("threatmodel" in name and not is_about_one)


def _is_foreign(path: str) -> bool:
    return any(fold(folder) in _NOT_ITS_OWN for folder in path.split("/")[:-1])
