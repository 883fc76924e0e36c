"""Finding the threat model of a repository, by content and links."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.files import AbsentContentError
from tmbot.base.paths import VENDORED_FOLDERS
from tmbot.base.text import fold
from tmbot.base.tree import Tree
from tmbot.model import markup, other_formats
from tmbot.model.prose import ABOUT_SECURITY, Prose, parse_prose
from tmbot.model.reading import interpret
from tmbot.model.signposts import signposts
from tmbot.model.vocabulary import ClaimKind, Role
from tmbot.text.phrases import contains_phrase

_MOST_PARSED = 40
_MOST_SEARCHED = 2000
_FEWEST_WORDS = 40  # under a heading that says "threat model"; fewer only point elsewhere
_MOST_POINTING_WORDS = 120  # with a link among them, they sum up a model that is elsewhere
_FEWEST_TERMS = 2  # promises or exclusions; a policy that only says where to report can seem to have one
_FEWEST_TELLING = 3  # kinds of section, in a document that nothing else marks as a model
_FULL_MODEL = 5  # kinds of section
_MODEL_NAMES = ("threatmodel", "securitymodel", "trustmodel")
_MODEL_TITLES = "threat model, security model, trust model"
_TOOL_NAMES = r"(?i)threa|model|dragon|(?:^|[/._-])(?:o|py)?tm[._-]|\.otm$"
_ABOUT_THE_WORK = ("contributing", "changelog", "changes", "codeofconduct", "news", "roadmap")
NOT_ITS_OWN = frozenset(
    {"test", "tests", "testdata", "fixture", "fixtures", "example", "examples", "samples"}
    | {"template", "templates", "issuetemplate", "skills"}
    | VENDORED_FOLDERS
)
# Any document may have a scope or list responsibilities. These are what only a threat model has.
_TELLING = frozenset(
    {Role.ADVERSARIES, Role.TRUST_BOUNDARIES, Role.OUT_OF_SCOPE, Role.NON_FINDINGS, Role.DISPOSITIONS}
    | {Role.PROPERTIES_PROVIDED, Role.PROPERTIES_NOT_PROVIDED}
)
_START_ONE = (
    "Start one with `tmbot init`, or have one drafted with `tmbot model draft`. "
    "If there is one, name its file, or run tmbot at the top of the repository."
)
_REPORT_FOOTER = r"<sub>tmbot \d[^<\n]*+</sub>\s*+"
_SCORECARD = "scorecard.json"
_DRAFT = "draft"


class NoModelError(InputError):
    """The repository has no threat model that tmbot reads."""

    def __init__(self, problem: str = "no threat model was found here", remedy: str = _START_ONE) -> None:
        super().__init__(problem, remedy=remedy)


class OtherModel(NamedTuple):
    """A model of the same repository, which is not the one that was chosen."""

    path: str
    tool: str = ""  # whose format it is in, if it is not prose


class Found(NamedTuple):
    path: str
    reason: str  # completes "It was chosen because ..."
    others: tuple[OtherModel, ...] = ()  # best first
    prose: Prose | None = None  # None if the file cannot be read


class _Candidate(NamedTuple):
    path: str
    sections: int  # how many kinds it has: at least one, unless only its name makes it a model
    linked_from: str
    prose: Prose | None

    @property
    def is_foreign(self) -> bool:
        return _is_foreign(self.path) and not self.linked_from

    @property
    def is_weak(self) -> bool:
        """Whether it may only be a page that mentions a model."""
        return self.is_foreign or (self.sections < 2 and not _is_expected(self.path, self.linked_from))

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        # A link or a name breaks a near tie, but never lifts a stub above a real model.
        merit = self.sections and self.sections + 4 * bool(self.linked_from) + 2 * is_named_as_model(
            self.path
        )
        return _is_foreign(self.path), -merit, self.path.count("/"), self.path

    @property
    def reason(self) -> str:
        if self.linked_from:
            return f"{self.linked_from} links to it"
        return "of its name" if is_named_as_model(self.path) else "it reads as a threat model"


def find_model(tree: Tree) -> Found:
    """Raises NoModelError if the project has none of its own."""
    candidates = _ranked(tree)
    is_weak = not candidates or candidates[0].is_weak
    unread = list(_in_other_formats(tree, everywhere=is_weak))
    if unread and is_weak:
        raise NoModelError(other_formats.not_read(unread[0].path, unread[0].tool), other_formats.REMEDY)
    if not candidates:
        raise _absent_document(tree) or NoModelError()
    best, *rest = candidates
    if best.is_foreign:
        raise NoModelError(
            f"the only threat model found is {best.path}, which is a sample or another project's"
        )
    parts = {origin.path for origin in best.prose.document.origins} if best.prose else set()
    rest = [one for one in rest if one.path not in parts and not one.is_foreign]
    rival = next((one for one in rest if is_named_as_model(one.path)), None)
    reason = best.reason
    if rival and best.sections > rival.sections:
        reason = f"it has more of a model's sections than {rival.path}"
    others = (
        one for one in rest if one.sections and (is_named_as_model(one.path) or _name(one.path) == "security")
    )
    return Found(best.path, reason, (*(OtherModel(one.path) for one in others), *unread), best.prose)


def _absent_document(tree: Tree) -> AbsentContentError | None:
    """What may well be the model, if only its content were here."""
    for path in sorted(filter(ABOUT_SECURITY.search, tree.paths), key=_likeliness)[:_MOST_PARSED]:
        try:
            if path.lower().endswith(markup.SUFFIXES):
                tree.read(path)
        except InputError as error:
            if isinstance(error, AbsentContentError):
                return error
    return None


def _ranked(tree: Tree) -> list[_Candidate]:
    documents = {path for path in tree.paths if path.lower().endswith(markup.SUFFIXES)}
    links = {one.path: one.source for one in reversed(list(signposts(tree)))}
    candidates = _candidates(tree, {*filter(ABOUT_SECURITY.search, documents), *links}, links)
    stubs = [one.path for one in candidates if not one.sections and not one.is_foreign]
    if onward := {one.path: one.source for one in signposts(tree, stubs) if one.path not in links}:
        candidates = [one for one in candidates if one.path not in onward] + _candidates(tree, onward, onward)
    if all(one.is_foreign for one in candidates):
        rest = documents.difference(one.path for one in candidates)
        candidates += _candidates(tree, _mentioning_a_model(tree, rest), links)
    wholes = [one for one in candidates if not any(_is_part_of(one, other) for other in candidates)]
    pointers = {one.path for one in wholes if any(_points_to(one, other) for other in wholes)}
    kept = (one for one in wholes if one.path not in pointers or (one.prose and _says_what_counts(one.prose)))
    return sorted(kept, key=lambda one: (one.is_foreign, one.path in pointers, one.rank))


def _is_part_of(page: _Candidate, whole: _Candidate) -> bool:
    if _is_foreign(whole.path) or is_named_as_model(page.path) > is_named_as_model(whole.path):
        return False
    return _has_page(whole, page.path) and not _has_page(page, whole.path)


def _points_to(policy: _Candidate, model: _Candidate) -> bool:
    """A policy that sends its reader to the model must not stand in for it, least of all if that is empty."""
    if model.linked_from != policy.path or policy.linked_from == model.path or _is_foreign(model.path):
        return False
    is_fuller = is_named_as_model(model.path) or model.sections >= policy.sections
    return is_fuller and policy.sections < _FULL_MODEL


def _has_page(candidate: _Candidate, path: str) -> bool:
    return bool(candidate.prose and any(origin.path == path for origin in candidate.prose.document.origins))


def _mentioning_a_model(tree: Tree, paths: Iterable[str]) -> Iterator[str]:
    own = sorted((path for path in paths if not _is_foreign(path)), key=_likeliness)
    for path, raw in tree.read_many(own[:_MOST_SEARCHED], limits.MIB):
        if b"threat model" in (text := raw.lower()) or b"security model" in text:
            yield path


def _in_other_formats(tree: Tree, *, everywhere: bool) -> Iterator[OtherModel]:
    paths = (path for path in tree.paths if path.endswith(other_formats.SUFFIXES))
    own = (path for path in paths if (everywhere or _has_tools_name(path)) and not _is_foreign(path))
    likeliest = sorted(own, key=lambda path: (not _has_tools_name(path), _likeliness(path)))
    for path, raw in tree.read_many(likeliest[: _MOST_SEARCHED if everywhere else _MOST_PARSED], limits.MIB):
        if tool := other_formats.tool_of(path, raw.decode(errors="replace")):
            yield OtherModel(path, tool)


def _candidates(tree: Tree, paths: Iterable[str], links: Mapping[str, str]) -> list[_Candidate]:
    candidates = []
    for index, path in enumerate(sorted(paths, key=lambda path: (path not in links, _likeliness(path)))):
        if index >= _MOST_PARSED and (_is_foreign(path) or not is_named_as_model(path)):
            break
        prose, sections = None, 0
        # A file with a model's name is kept even if it cannot be read, so that the cause is reported.
        with suppress(InputError):
            prose = parse_prose(tree, path)
            sections = _count_sections(prose, is_expected=_is_expected(path, links.get(path, "")))
        if (sections or is_named_as_model(path)) and not _is_result(tree, path):
            candidates.append(_Candidate(path, sections, links.get(path, ""), prose))
    return candidates


def _count_sections(prose: Prose, *, is_expected: bool) -> int:
    """How many kinds of section it has, or none if it is not a threat model."""
    roles = {section.role for section in prose.outline.sections}
    is_expected = is_expected or contains_phrase(prose.title, _MODEL_TITLES)
    if _name(prose.path) in _ABOUT_THE_WORK and len(roles & _TELLING) < _FEWEST_TELLING:
        return 0
    if len(roles & _TELLING) >= (1 if is_expected else _FEWEST_TELLING):
        return len(roles)
    if _spells_out_a_model(prose):
        return max(len(roles), 1)
    is_on_security = is_expected or contains_phrase(prose.title, "secur*")
    return int(is_on_security and _says_what_counts(prose))


def _spells_out_a_model(prose: Prose) -> bool:
    """Whether what stands under a title that says "threat model" is more than a pointer to one."""
    is_titled = contains_phrase(prose.title, _MODEL_TITLES)
    blocks = [
        block
        for part in prose.outline.parts
        if is_titled or any(contains_phrase(above.title, _MODEL_TITLES) for above in part.lineage)
        for block in part.blocks
    ]
    words = sum(len(block.text.split()) for block in blocks)
    if not _FEWEST_WORDS <= words <= _MOST_POINTING_WORDS:
        return words >= _FEWEST_WORDS
    links = [link for link in prose.document.links if blocks[0].line <= link.line <= blocks[-1].end_line]
    return not any(contains_phrase(f"{link.text} {link.target}", "model, threat") for link in links)


def _says_what_counts(prose: Prose) -> bool:
    terms = sum(claim.kind in (ClaimKind.PROPERTY, ClaimKind.CLOSING) for claim in interpret(prose).claims)
    return terms >= (1 if contains_phrase(prose.title, _MODEL_TITLES) else _FEWEST_TERMS)


def _is_expected(path: str, linked_from: str) -> bool:
    return bool(linked_from or ABOUT_SECURITY.search(_name(path)) or is_named_as_model(path))


def _likeliness(path: str) -> tuple[bool, bool, int, str]:
    return _is_foreign(path), not is_named_as_model(path), path.count("/"), path


def _name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return fold(posixpath.basename(folder) if name.lower() in ("readme", "index") else name)


def is_named_as_model(path: str) -> bool:
    name = _name(path)
    is_about_one = name.endswith(("modeling", "modelling", "backtest"))
    return name.endswith(_MODEL_NAMES) or ("threatmodel" in name and not is_about_one)


def _has_tools_name(path: str) -> bool:
    return bool(re.search(_TOOL_NAMES, posixpath.basename(path)))


def _is_foreign(path: str) -> bool:
    return any(fold(folder) in NOT_ITS_OWN for folder in path.split("/")[:-1])


def _is_result(tree: Tree, path: str) -> bool:
    """Whether tmbot wrote it. Results may share a folder with the real model, so that decides nothing."""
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
